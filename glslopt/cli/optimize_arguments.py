"""The options of `glslopt INPUT...`, and what they ask for."""

from __future__ import annotations

import argparse
from pathlib import Path

from glslopt import passes
from glslopt.cli.arguments import (
    add_inputs,
    add_options,
    add_source_options,
    add_variants,
    given_options,
    new_parser,
)
from glslopt.cli.dispatch import COMMANDS
from glslopt.cli.files import STANDARD_STREAM
from glslopt.cli.warnings import add_warning_options
from glslopt.driver.batch.tasks import Wanted
from glslopt.driver.emitting import FORMS
from glslopt.driver.levels import checking_passes, passes_for, users_passes
from glslopt.options import Goals
from glslopt.version import __version__


def optimize_parser() -> argparse.ArgumentParser:
    parser = new_parser("", "Optimize GLSL shaders.")
    commands = [f"  glslopt {name:9} {summary}" for name, summary in COMMANDS.items()]
    parser.epilog = "\n".join(["other commands:", *commands])
    add_inputs(parser)
    parser.add_argument("-o", dest="output", help="a file, or a folder for several inputs")
    parser.add_argument("--version", action="version", version=f"glslopt {__version__}")
    add_variants(parser)
    add_source_options(parser)
    optimizing = parser.add_argument_group("optimizing")
    add_options(optimizing, Goals)
    add = optimizing.add_argument
    add(
        "--name-map",
        metavar="FILE",
        type=Path,
        help="rename the interface as this JSON file says, and add to it",
    )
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
    add_warning_options(parser)
    return parser


def goals_of(arguments: argparse.Namespace) -> Goals:
    given = given_options(arguments, Goals)
    if arguments.name_map:
        given["rename_interface"] = True
    return Goals(**given)


def wanted_of(arguments: argparse.Namespace, goals: Goals) -> Wanted:
    """Raises ValueError for options that do not go together."""
    steps = (
        checking_passes(goals.keep, goals.keep_interface)
        + users_passes(goals, repeats=False)
        + passes_for(goals)
    )
    running = dict.fromkeys(type(step).__name__ for step in steps)
    for name in arguments.print_after:
        if name not in running and name not in passes.registry("link"):
            raise ValueError(f"{name!r} is not in this pipeline: {', '.join(running)}")
    if (arguments.ranges or arguments.tolerance) and not goals.lower_precision:
        raise ValueError("--range and --tolerance are for --lower-precision")
    if arguments.emit != "glsl" and (arguments.source_map or arguments.format != "text"):
        raise ValueError(f"--format and --source-map are for GLSL, not for --emit {arguments.emit}")
    if arguments.output in (None, STANDARD_STREAM) and (arguments.source_map or arguments.depfile):
        raise ValueError(f"{'--depfile' if arguments.depfile else '--source-map'} needs -o OUTPUT")
    if arguments.output in (None, STANDARD_STREAM) and arguments.legal_comments == "external":
        raise ValueError("--legal-comments external needs -o OUTPUT")
    return Wanted(
        form=arguments.emit,
        source_map=arguments.source_map,
        stats=arguments.stats,
        strict=arguments.strict,
        print_after=tuple(arguments.print_after),
    )
