"""`glslopt fuzz`"""

from __future__ import annotations

import argparse
import gc
import random
import shlex
import time

from tqdm import tqdm

from glslopt.cli.arguments import add_options, new_parser, positive, source_options
from glslopt.cli.failures import FAULT, INPUT_ERROR, OK, UNVERIFIED, describe_os_error
from glslopt.cli.files import read_source
from glslopt.cli.search import find_inputs
from glslopt.cli.terminal import report
from glslopt.cli.warnings import Warnings
from glslopt.driver.levels import named_passes
from glslopt.driver.plugins import load_plugins
from glslopt.flags import comma_list
from glslopt.frontend.options import ParseOptions
from glslopt.options import Goals, SourceText
from glslopt.testing import Finding, FuzzReport, fuzz
from glslopt.testing.generator import STAGES, VERSIONS, targets

_USUAL_EXAMPLES = 200


def main(words: list[str]) -> int:
    parser = _parser()
    arguments = parser.parse_args(words)
    plugins = arguments.plugins or ()
    try:
        passes = None if arguments.passes is None else named_passes(arguments.passes)
        plugged = {type(step).__name__ for step in load_plugins(plugins)}
        versions, stages = targets(arguments.versions, arguments.stages)
    except ValueError as error:
        parser.error(str(error))
    seeds = _seeds(arguments)
    if arguments.seeds and not seeds:
        parser.error(f"no shaders in {', '.join(arguments.seeds)}")
    seed = random.randrange(1_000_000) if arguments.seed is None else arguments.seed
    examples = arguments.examples or (None if arguments.minutes else _USUAL_EXAMPLES + len(seeds))
    deadline = time.monotonic() + 60 * (arguments.minutes or float("inf"))
    gc.set_threshold(200_000, 50, 50)  # trees have no cycles to collect
    with tqdm(desc=f"seed {seed}", total=examples, unit=" shaders", disable=None) as bar:

        def goes_on() -> bool:
            bar.update()
            return time.monotonic() < deadline

        result = fuzz(
            passes,
            examples=examples,
            seed=seed,
            first=arguments.first,
            workers=arguments.jobs,
            goes_on=goes_on,
            seeds=seeds,
            plugins=plugins,
            versions=versions,
            stages=stages,
        )
    for note in result.notes:
        report(f"glslopt: warning: {note}")
    if arguments.stats:
        print(_table(result))
    if finding := result.finding:
        print(finding)
        is_ours = plugged.isdisjoint(finding.passes)
        advice = "This is a fault in glslopt. Please report it." if is_ours else _advice(finding)
        report(f"\n{advice}\nTo repeat: {_repetition(words, finding)}")
        return FAULT if is_ours else INPUT_ERROR
    if result.never_fired and (passes or plugins):
        report(
            f"glslopt: error: {', '.join(result.never_fired)} never fired in {result.examples:,} "
            f"shaders with seed {seed}; give --seeds a folder of shaders that have work for it"
        )
        return UNVERIFIED
    print(f"nothing found in {result.examples:,} shaders with seed {seed}")
    return OK


def _seeds(arguments: argparse.Namespace) -> list[SourceText]:
    sources = []
    for each in find_inputs(arguments.seeds, Warnings()):
        try:
            sources.append(read_source(each.path, source_options(arguments)))
        except OSError as error:
            report(describe_os_error(error, each.path).replace(": error: ", ": warning: "))
    return sources


def _advice(finding: Finding) -> str:
    if not finding.problem.startswith("different behaviour"):
        return "It comes with your pass."
    return (
        "It comes with your pass. One that may round differently sets `exact = False`, and one "
        "that is meant to change results sets `changes_behaviour = True`."
    )


def _repetition(words: list[str], finding: Finding) -> str:
    """The command for that example alone."""
    extent = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--seed", "--first", "--examples", "--minutes", "-j"):
        extent.add_argument(flag)
    one = f"glslopt fuzz --seed {finding.seed} --first {finding.example} --examples 1"
    return shlex.join([*one.split(), *extent.parse_known_args(words)[1]])


def _table(result: FuzzReport) -> str:
    rows = {"(generated)": result.examples, "(run and compared)": result.compared, **result.fired}
    return "\n".join([f"{name:28}{count:>8,}" for name, count in rows.items()])


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("fuzz", "Try the passes on generated shaders, and shrink a failure.")
    add = parser.add_argument
    add("--seed", metavar="N", type=int, help="default: a new one each time")
    add("--examples", metavar="N", type=positive, help=f"default: {_USUAL_EXAMPLES} and the seeds")
    add("--minutes", metavar="N", type=positive, help="stop after this long")
    add("--first", metavar="N", type=int, default=0, help="the number of the first example")
    add("--passes", metavar="A,B", type=comma_list, help="only these (default: all, or a plugin's)")
    add_options(parser, Goals, "plugins")
    for name, known in (("versions", VERSIONS), ("stages", STAGES)):
        only = f"generate only some of {', '.join(known)}"
        add(f"--{name}", metavar="A,B", type=comma_list, default=known, help=only)
    add("--stats", action="store_true", help="show how many shaders each pass changed")
    add("-j", dest="jobs", metavar="N", type=positive, default=1, help="workers (default: 1)")
    seeds = parser.add_argument_group("your own shaders")
    also = "also start from these shaders, and from changed copies of them"
    seeds.add_argument("--seeds", metavar="FOLDER", action="append", default=[], help=also)
    add_options(seeds, ParseOptions, "defines", "include_dirs")
    return parser
