"""The options of `glslopt INPUT...`, and what they ask for."""

from __future__ import annotations

import argparse
from pathlib import Path

from glslopt import passes
from glslopt.batch.tasks import Wanted
from glslopt.builds import Goals
from glslopt.cli.arguments import (
    add_inputs,
    add_plugins,
    add_source_options,
    comma_list,
    named_numbers,
    new_parser,
)
from glslopt.cli.dispatch import COMMANDS
from glslopt.cli.files import STANDARD_STREAM
from glslopt.emitting import FORMS
from glslopt.pipeline import HIGHEST_LEVEL
from glslopt.version import __version__


def optimize_parser() -> argparse.ArgumentParser:
    parser = new_parser("", "Optimize GLSL shaders.")
    commands = [f"  glslopt {name:8} {summary}" for name, summary in COMMANDS.items()]
    parser.epilog = "\n".join(["other commands:", *commands])
    add_inputs(parser)
    parser.add_argument("-o", dest="output", help="a file, or a folder for several inputs")
    parser.add_argument("--version", action="version", version=f"glslopt {__version__}")
    add_source_options(parser)
    optimizing = parser.add_argument_group("optimizing")
    add = optimizing.add_argument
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
    add_plugins(optimizing, "also run the passes in this file or module")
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
    add(
        "--name-map",
        metavar="FILE",
        type=Path,
        help="rename the interface as this JSON file says, and add to it",
    )
    add("--verify", action="store_true", help="run input and output; write nothing if they differ")
    add = parser.add_argument_group("writing").add_argument
    add(
        "--emit",
        choices=FORMS,
        default="glsl",
        help="what to write",
    )
    add(
        "--format",
        choices=("text", "c", "js", "rust", "python"),
        default="text",
        help="wrap the GLSL as string constants",
    )
    add("--source-map", action="store_true", help="write a Source Map v3 beside each output")
    add("--depfile", metavar="FILE", type=Path, help="list what each output depends on, for Make")
    add(
        "--print-after",
        metavar="PASS",
        action="append",
        default=[],
        help="show the shader after each run of a pass",
    )
    add("--stats", action="store_true", help="show figures before and after")
    return parser


def goals_of(arguments: argparse.Namespace) -> Goals:
    renames = arguments.rename_interface or arguments.name_map is not None
    return Goals(
        level=arguments.level,
        fast_math=arguments.fast_math,
        passes=arguments.passes,
        plugins=tuple(arguments.plugins),
        keep=tuple(arguments.keep),
        keep_interface=arguments.keep_interface,
        uniforms=dict(arguments.uniform),
        minify=arguments.minify or renames,
        rename_interface=renames,
        verify=arguments.verify,
        link=arguments.link,
    )


def wanted_of(arguments: argparse.Namespace, goals: Goals) -> Wanted:
    """Raises ValueError for options that do not go together."""
    steps = goals.checking() + goals.users_passes(repeats=False) + goals.optimizing()
    running = dict.fromkeys(type(step).__name__ for step in steps)
    for name in arguments.print_after:
        if name not in running and name not in passes.registry("link"):
            raise ValueError(f"{name!r} is not in this pipeline: {', '.join(running)}")
    if arguments.emit != "glsl" and (arguments.source_map or arguments.format != "text"):
        raise ValueError(f"--format and --source-map are for GLSL, not for --emit {arguments.emit}")
    if arguments.output in (None, STANDARD_STREAM) and (arguments.source_map or arguments.depfile):
        raise ValueError(f"{'--depfile' if arguments.depfile else '--source-map'} needs -o OUTPUT")
    return Wanted(
        form=arguments.emit,
        source_map=arguments.source_map,
        stats=arguments.stats,
        print_after=tuple(arguments.print_after),
    )
