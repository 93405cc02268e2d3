"""`glslopt verify BEFORE AFTER`"""

from __future__ import annotations

import sys

from attrs import evolve

from glslopt.cli.arguments import add_source_options, new_parser, positive, source_options
from glslopt.cli.failures import INPUT_ERROR, OK, UNVERIFIED
from glslopt.cli.files import STANDARD_STREAM, load
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.verify import Agreement, Difference, Effort, compare


def main(words: list[str]) -> int:
    parser = new_parser("verify", "Run two shaders on the same inputs, and compare their results.")
    usual, add = Effort(), parser.add_argument
    add("before", metavar="BEFORE", help="the original: what it leaves undefined is not compared")
    add("after", metavar="AFTER")
    add("--fast-math", action="store_true", help="allow differences that rounding explains")
    add("--seed", metavar="N", type=positive, default=usual.seed, help="try other inputs")
    add(
        "--rounds",
        metavar="N",
        type=positive,
        default=usual.least_rounds,
        help=f"at least N rounds of up to {usual.rows:,} cases (default: {usual.least_rounds})",
    )
    add(
        "--step-limit",
        metavar="N",
        type=positive,
        default=usual.step_limit,
        help=f"instructions that the original may run (default: {usual.step_limit:,})",
    )
    add_source_options(parser)
    arguments = parser.parse_intermixed_args(words)
    if arguments.before == arguments.after == STANDARD_STREAM:
        parser.error("only one of the shaders can come from standard input")
    options = source_options(arguments)
    before = Pipeline(checking_passes()).run(load(arguments.before, options))
    # The second is often called out.glsl, or has lost all that told its stage.
    options = evolve(options, stage=before.dialect.stage, vulkan=before.dialect.vulkan)
    after = Pipeline(checking_passes()).run(load(arguments.after, options))
    effort = Effort(
        least_rounds=arguments.rounds,
        most_rounds=max(arguments.rounds, usual.most_rounds),
        step_limit=arguments.step_limit,
        seed=arguments.seed,
    )
    verdict = compare(before, after, exact=not arguments.fast_math, effort=effort)
    if isinstance(verdict, (Agreement, Difference)):
        print(verdict)
        return OK if isinstance(verdict, Agreement) else INPUT_ERROR
    print(verdict, file=sys.stderr)
    return UNVERIFIED
