"""`glslopt precision`"""

from __future__ import annotations

import argparse
import io
import json
from pathlib import Path

from tqdm import tqdm

from glslopt.backends.bytecode import to_bytecode
from glslopt.cli.arguments import (
    add_options,
    add_source_options,
    given_options,
    new_parser,
    source_options,
)
from glslopt.cli.failures import INPUT_ERROR, OK
from glslopt.cli.files import load, write_whole
from glslopt.cli.running import add_value_options, check_output, given_values
from glslopt.cli.terminal import report
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.interpreter import InputError, Interpreter
from glslopt.options import Goals
from glslopt.precision.advice import PrecisionReport, advise

_SECONDS_WITHOUT_A_BAR = 0.5


def main(words: list[str]) -> int:
    parser = new_parser(
        "precision",
        "Run a shader in 32 bits and in 16. Report where 16 bits harm the result, and where they\n"
        "would not. The status is 1 if they harm it.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="an ES or Vulkan shader, or -")
    add_options(parser, Goals, "ranges", "tolerance")
    add_value_options(parser)
    add("-o", dest="output", metavar="OUT.png", type=Path, help="draw both, and their difference")
    add("--json", action="store_true", help="print the report as JSON")
    add_source_options(parser)
    arguments = parser.parse_intermixed_args(words)
    try:
        found = _analyse(arguments)
        if arguments.output:
            from PIL import Image

            png = io.BytesIO()
            Image.fromarray(found.picture()).save(png, "PNG")
            write_whole(arguments.output, png.getvalue())
    except InputError as error:
        report(f"{arguments.file}: error: {error}")
        return INPUT_ERROR
    for warning in () if arguments.json else found.diagnostics:
        report(warning)
    print(json.dumps(found.to_json(), indent=2) if arguments.json else found)
    return INPUT_ERROR if found.harms else OK


def _analyse(arguments: argparse.Namespace) -> PrecisionReport:
    goals = Goals(**given_options(arguments, Goals))
    program = Pipeline(checking_passes()).run(load(arguments.file, source_options(arguments)))
    for warning in program.diagnostics:
        report(warning)
    if arguments.output:
        if program.dialect.stage != "frag":
            raise InputError("only a fragment shader can be drawn; leave out -o")
        check_output(
            arguments, [path for path, found in program.lookups if found], arguments.output
        )
    fixed = dict(arguments.set)
    if arguments.texture and not program.sections:
        fixed = given_values(Interpreter(to_bytecode(program)), arguments)
    with tqdm(unit=" variables", delay=_SECONDS_WITHOUT_A_BAR, leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return advise(program, goals.ranges, goals.tolerance, fixed, show)
