"""`glslopt INPUT... [-o OUTPUT]`"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from attrs import frozen

from glslopt import api
from glslopt.backends.printer import to_glsl
from glslopt.cli.arguments import (
    add_inputs,
    add_source_options,
    comma_list,
    new_parser,
    source_options,
)
from glslopt.cli.batch import run_batch
from glslopt.cli.files import STANDARD_STREAM, encode, find_inputs, load
from glslopt.cli.main import COMMANDS
from glslopt.frontend.parser import ParseOptions
from glslopt.pipeline import HIGHEST_LEVEL
from glslopt.tree.nodes import Program
from glslopt.tree.visitor import Pass
from glslopt.version import __version__


@frozen
class _Optimize:
    options: ParseOptions
    goals: api.Goals
    emit: str
    print_after: tuple[str, ...]
    stats: bool
    verify: bool

    def __call__(self, path: str, log: list[str]) -> bytes:
        def show(step: Pass, before: Program, after: Program) -> None:
            if type(step).__name__ in self.print_after:
                log.append(f"// {path} after {type(step).__name__}\n{to_glsl(after)}")

        result = api.run(load(path, self.options), self.goals, [show])
        log += map(str, result.diagnostics)
        if self.verify:
            log.append(f"{path}: {api.verified(result, self.options).verdict}")
        if self.stats:
            log.append(f"{path}:\n{result.stats}")
        return _emit(result.program, self.emit)


def _emit(program: Program, form: str) -> bytes:
    if form == "ast":
        from glslopt.backends.tree_dump import dump_tree

        return encode(dump_tree(program))
    if form in ("asm", "bytecode"):
        from glslopt.backends.bytecode import disassemble, dumps, to_bytecode

        module = to_bytecode(program)
        return encode(disassemble(module)) if form == "asm" else dumps(module)
    return encode(to_glsl(program))


def main(words: list[str]) -> int:
    parser = _parser()
    arguments = parser.parse_intermixed_args(words)
    goals = api.Goals(
        level=arguments.level,
        fast_math=arguments.fast_math,
        passes=arguments.passes,
        keep=tuple(arguments.keep),
        keep_interface=arguments.keep_interface,
    )
    try:
        running = [type(step).__name__ for step in goals.steps()]
        for name in set(arguments.print_after) - set(running):
            raise ValueError(
                f"{name!r} is not in this pipeline: {', '.join(dict.fromkeys(running))}"
            )
        tasks = _plan(arguments.inputs, arguments.output)
    except ValueError as error:
        parser.error(str(error))
    options = source_options(arguments)
    job = _Optimize(
        options,
        goals,
        arguments.emit,
        tuple(arguments.print_after),
        arguments.stats,
        arguments.verify,
    )
    return run_batch(job, tasks, arguments.jobs)


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("", "Optimize GLSL shaders.")
    commands = [f"  glslopt {name:8} {summary}" for name, summary in COMMANDS.items()]
    parser.epilog = "\n".join(["other commands:", *commands])
    add_inputs(parser)
    parser.add_argument("-o", dest="output", help="a file, or a folder for several inputs")
    parser.add_argument("--version", action="version", version=f"glslopt {__version__}")
    add_source_options(parser)
    add = parser.add_argument_group("optimizing").add_argument
    add(
        "-O",
        dest="level",
        type=int,
        choices=range(HIGHEST_LEVEL + 1),
        default=HIGHEST_LEVEL,
        help="0 reprints; 1 removes what is unused; 2 does everything (the default)",
    )
    add("--fast-math", action="store_true", help="at -O2, also rewrites that change rounding")
    add("--passes", metavar="A,B", type=comma_list, help="run these instead of a level's")
    add("--keep", metavar="NAME", action="append", default=[], help="keep this global (a glob)")
    add("--keep-interface", action="store_true", help="keep every uniform, input and output")
    add("--verify", action="store_true", help="run input and output; write nothing if they differ")
    add = parser.add_argument_group("writing").add_argument
    add("--emit", choices=("glsl", "ast", "asm", "bytecode"), default="glsl", help="what to write")
    add(
        "--print-after",
        metavar="PASS",
        action="append",
        default=[],
        help="show the shader after each run of a pass",
    )
    add("--stats", action="store_true", help="show figures before and after")
    return parser


def _plan(given: list[str], output: str | None) -> list[tuple[str, Path | None]]:
    """Each input with where its output goes."""
    target = None if output in (None, STANDARD_STREAM) else Path(str(output))
    inputs = find_inputs(given, skip=target)
    if not inputs:
        raise ValueError(f"no shaders in {', '.join(given)}")
    is_batch = len(given) > 1 or os.path.isdir(given[0])
    if target is None:
        if is_batch:
            raise ValueError("a folder or several inputs need -o FOLDER")
        return [(inputs[0].path, None)]
    if not (is_batch or target.is_dir() or str(output).endswith(("/", os.sep))):
        return [(inputs[0].path, target)]
    if STANDARD_STREAM in given:
        raise ValueError("standard input has no name to give its output in a folder")
    if target.is_file():
        raise ValueError(f"{output} is a file, but a folder is needed")
    sources: dict[Path, str] = {}
    for path, relative in inputs:
        if (other := sources.setdefault(target / relative, path)) != path:
            raise ValueError(f"{other} and {path} would both be written to {target / relative}")
    return [(path, destination) for destination, path in sources.items()]
