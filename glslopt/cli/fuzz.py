"""`glslopt fuzz`"""

from __future__ import annotations

import argparse
import gc
import random
import sys
import time

from tqdm import tqdm

from glslopt.cli.arguments import new_parser, positive
from glslopt.cli.failures import FAULT, OK
from glslopt.driver.levels import named_passes
from glslopt.flags import comma_list
from glslopt.testing.fuzzer import FuzzReport, fuzz

_USUAL_EXAMPLES = 200


def main(words: list[str]) -> int:
    parser = _parser()
    arguments = parser.parse_args(words)
    try:
        passes = None if arguments.passes is None else named_passes(arguments.passes)
    except ValueError as error:
        parser.error(str(error))
    seed = random.randrange(1_000_000) if arguments.seed is None else arguments.seed
    examples = arguments.examples or (None if arguments.minutes else _USUAL_EXAMPLES)
    deadline = time.monotonic() + 60 * (arguments.minutes or float("inf"))
    gc.set_threshold(200_000, 50, 50)  # trees have no cycles to collect
    with tqdm(desc=f"seed {seed}", total=examples, unit=" shaders", disable=None) as bar:

        def goes_on() -> bool:
            bar.update()
            return time.monotonic() < deadline

        report = fuzz(
            passes,
            examples=examples,
            seed=seed,
            first=arguments.first,
            workers=arguments.jobs,
            goes_on=goes_on,
        )
    if arguments.stats:
        print(_table(report))
    if finding := report.finding:
        print(finding)
        chosen = "" if passes is None else f" --passes {','.join(arguments.passes)}"
        again = f"glslopt fuzz --seed {seed} --first {finding.example} --examples 1{chosen}"
        print(
            f"\nThis is a fault in glslopt. Please report it. To repeat: {again}", file=sys.stderr
        )
        return FAULT
    print(f"nothing found in {report.examples:,} shaders with seed {seed}")
    return OK


def _table(report: FuzzReport) -> str:
    rows = {"(generated)": report.examples, "(run and compared)": report.compared, **report.fired}
    return "\n".join([f"{name:28}{count:>8,}" for name, count in rows.items()])


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("fuzz", "Try the passes on generated shaders, and shrink a failure.")
    add = parser.add_argument
    add("--seed", metavar="N", type=int, help="default: a new one each time")
    add("--examples", metavar="N", type=positive, help=f"shaders (default: {_USUAL_EXAMPLES})")
    add("--minutes", metavar="N", type=positive, help="stop after this long")
    add("--first", metavar="N", type=int, default=0, help="the number of the first example")
    add("--passes", metavar="A,B", type=comma_list, help="only these (default: all)")
    add("--stats", action="store_true", help="show how many shaders each pass changed")
    add("-j", dest="jobs", metavar="N", type=positive, default=1, help="workers (default: 1)")
    return parser
