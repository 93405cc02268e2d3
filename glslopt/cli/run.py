"""`glslopt run`"""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from attrs import evolve

from glslopt.cli.arguments import new_parser, positive
from glslopt.cli.files import read_bytes
from glslopt.cli.running import add_running_options, with_shader
from glslopt.cli.terminal import report
from glslopt.flags import comma_list
from glslopt.interpreter import Hazard, InputError, Interpreter, StepLimitExceeded
from glslopt.interpreter.plain import plain, plain_result


def main(words: list[str]) -> int:
    parser = new_parser("run", "Run a shader in the interpreter, and print its results as JSON.")
    add_running_options(parser)
    add = parser.add_argument
    add("--inputs", metavar="CASES.json", help='a list of cases, each {"name": value, ...}')
    add("--function", metavar="NAME", help="call this function; the inputs name its parameters")
    add("--groups", metavar="X[,Y,Z]", type=_groups, default=(1,), help="work groups to dispatch")
    return with_shader(parser.parse_intermixed_args(words), _run)


def _run(shader: Interpreter, common: dict[str, Any], arguments: argparse.Namespace) -> None:
    cases = _read_cases(arguments.inputs) if arguments.inputs else [{}]
    lines, warned = [], set[str]()
    for number, case in enumerate(cases, 1):
        try:
            if arguments.function:
                shown = plain(shader.call_by_name(arguments.function, common | case))
            else:
                shown = _run_main(shader, common | case, arguments.groups, warned)
        except InputError as error:
            if not arguments.inputs:
                raise
            raise InputError(f"in case {number} of {arguments.inputs}: {error}") from None
        lines.append(json.dumps(shown))
    print("[" + ",\n ".join(lines) + "]")


def _run_main(
    shader: Interpreter, inputs: dict[str, Any], groups: tuple[int, ...], warned: set[str]
) -> dict[str, Any]:
    result = shader.run(inputs, groups=groups, track=True)
    if stopped := result.warnings.get(Hazard.STEP_LIMIT):
        raise StepLimitExceeded([evolve(stopped, severity="error")])
    for warning in map(str, result.warnings.values()):
        if warning not in warned:
            warned.add(warning)
            report(warning)
    for _, message in result.prints:
        print(message.removesuffix("\n"), file=sys.stderr)
    return plain_result(shader.module, result)


def _read_cases(path: str) -> list[dict[str, Any]]:
    try:
        cases = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(cases, list) or not all(isinstance(case, dict) for case in cases):
        raise InputError(f'{path} must hold a list of cases, each {{"name": value, ...}}')
    return cases


def _groups(text: str) -> tuple[int, ...]:
    return tuple(map(positive, comma_list(text)))
