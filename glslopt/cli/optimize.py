"""`glslopt INPUT... [-o OUTPUT]`"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from attrs import frozen

from glslopt.api import build
from glslopt.backends.printer import to_glsl
from glslopt.builds import Goals, Result
from glslopt.cli.arguments import (
    add_inputs,
    add_source_options,
    comma_list,
    named_numbers,
    new_parser,
    source_options,
)
from glslopt.cli.batch import Output, Target, Task, run_batch
from glslopt.cli.files import STANDARD_STREAM, encode, find_inputs, read_source
from glslopt.cli.main import COMMANDS
from glslopt.frontend.detection import stage_of_name
from glslopt.frontend.parser import ParseOptions
from glslopt.pipeline import HIGHEST_LEVEL
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError, Span
from glslopt.tree.visitor import Pass
from glslopt.version import __version__


@frozen
class _Optimize:
    options: ParseOptions
    goals: Goals
    emit: str
    print_after: tuple[str, ...]
    stats: bool
    into_folder: bool

    def __call__(self, task: Task, log: list[str]) -> list[Output]:
        def show(step: Pass, before: Program, after: Program) -> None:
            if type(step).__name__ in self.print_after:
                log.append(f"// {after.source.name} after {type(step).__name__}\n{to_glsl(after)}")

        built = build([read_source(each.path, self.options) for each in task], self.goals, [show])
        outputs = []
        for (path, destination), results in zip(task, built, strict=True):
            log += map(str, dict.fromkeys(d for result in results for d in result.diagnostics))
            for result in results:
                if self.stats:
                    log.append(f"{path}:\n{result.stats}")
                if len(results) > 1:
                    if destination is None or not self.into_folder:
                        start = Span(result.program.source, 0, 0)
                        raise GlslError.at(start, "a source with several stages needs -o FOLDER/")
                    outputs.append(
                        Output(
                            destination.with_suffix(f".{result.stage}"), _emit(result, self.emit)
                        )
                    )
                else:
                    outputs.append(Output(destination, _emit(result, self.emit)))
        if self.goals.verify:
            log.append(f"{', '.join(each.path for each in task)}: {built[0][0].verdict}")
        return outputs


def _emit(result: Result, form: str) -> bytes:
    if form == "ast":
        from glslopt.backends.tree_dump import dump_tree

        return encode(dump_tree(result.program))
    if form in ("asm", "bytecode"):
        from glslopt.backends.bytecode import disassemble, dumps, to_bytecode

        module = to_bytecode(result.program)
        return encode(disassemble(module)) if form == "asm" else dumps(module)
    if form == "reflect":
        import json

        return encode(json.dumps(result.reflection, indent=2) + "\n")
    return encode(result.code)


def main(words: list[str]) -> int:
    parser = _parser()
    arguments = parser.parse_intermixed_args(words)
    goals = Goals(
        level=arguments.level,
        fast_math=arguments.fast_math,
        passes=arguments.passes,
        keep=tuple(arguments.keep),
        keep_interface=arguments.keep_interface,
        uniforms=dict(arguments.uniform),
        minify=arguments.minify or arguments.rename_interface,
        rename_interface=arguments.rename_interface,
        verify=arguments.verify,
    )
    try:
        running = [type(step).__name__ for step in goals.checking() + goals.optimizing()]
        for name in set(arguments.print_after) - set(running):
            raise ValueError(
                f"{name!r} is not in this pipeline: {', '.join(dict.fromkeys(running))}"
            )
        targets, into_folder = _plan(arguments.inputs, arguments.output)
    except ValueError as error:
        parser.error(str(error))
    options = source_options(arguments)
    job = _Optimize(
        options, goals, arguments.emit, tuple(arguments.print_after), arguments.stats, into_folder
    )
    tasks = _programs(targets, arguments.inputs) if arguments.link else [[each] for each in targets]
    return run_batch(job, tasks, arguments.jobs)


def _programs(targets: list[Target], given: list[str]) -> list[list[Target]]:
    """Files that were named are one program, and in a folder the files that share a stem are."""
    programs: dict[object, list[Target]] = {}
    for target in targets:
        path = Path(target.path)
        stem = path.with_suffix("") if path.suffix == ".glsl" and stage_of_name(path.name) else path
        programs.setdefault(target.path in given or stem.with_suffix(""), []).append(target)
    return list(programs.values())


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
    add(
        "--link", action="store_true", help="the files, or those that share a stem, are one program"
    )
    add(
        "--uniform",
        metavar="NAME=V,V...",
        type=named_numbers,
        action="append",
        default=[],
        help="specialize on a value",
    )
    add("--minify", action="store_true", help="the smallest output; names that the host sees stay")
    add("--rename-interface", action="store_true", help="shorten those names too")
    add("--verify", action="store_true", help="run input and output; write nothing if they differ")
    add = parser.add_argument_group("writing").add_argument
    add(
        "--emit",
        choices=("glsl", "ast", "asm", "bytecode", "reflect"),
        default="glsl",
        help="what to write",
    )
    add(
        "--print-after",
        metavar="PASS",
        action="append",
        default=[],
        help="show the shader after each run of a pass",
    )
    add("--stats", action="store_true", help="show figures before and after")
    return parser


def _plan(given: list[str], output: str | None) -> tuple[list[Target], bool]:
    """Each input with where its output goes, and whether that is into a folder."""
    target = None if output in (None, STANDARD_STREAM) else Path(str(output))
    inputs = find_inputs(given, skip=target)
    if not inputs:
        raise ValueError(f"no shaders in {', '.join(given)}")
    is_batch = len(given) > 1 or os.path.isdir(given[0])
    if target is None:
        if is_batch:
            raise ValueError("a folder or several inputs need -o FOLDER")
        return [Target(inputs[0].path, None)], False
    if not (is_batch or target.is_dir() or str(output).endswith(("/", os.sep))):
        return [Target(inputs[0].path, target)], False
    if STANDARD_STREAM in given:
        raise ValueError("standard input has no name to give its output in a folder")
    if target.is_file():
        raise ValueError(f"{output} is a file, but a folder is needed")
    sources: dict[Path, str] = {}
    for path, relative in inputs:
        if (other := sources.setdefault(target / relative, path)) != path:
            raise ValueError(f"{other} and {path} would both be written to {target / relative}")
    return [Target(path, destination) for destination, path in sources.items()], True
