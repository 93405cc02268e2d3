"""The options that say how to read a shader, which every command shares."""

from __future__ import annotations

import argparse
import os
import re
from pathlib import Path

from glslopt.frontend.includes import decode
from glslopt.frontend.parser import HOSTS, ParseOptions
from glslopt.frontend.tokens import is_name
from glslopt.language.dialect import STAGES, parse_version


def new_parser(command: str, description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"glslopt {command}".strip(),
        description=description,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("-S", "--stage", choices=STAGES, help="default: from the file's name, or its text")
    macros = {"dest": "defines", "action": "append", "default": []}
    add("-D", metavar="NAME[=V]", type=_define, help="define a macro", **macros)  # type: ignore[arg-type]
    add("-U", metavar="NAME", type=_undefine, help="undefine a macro", **macros)  # type: ignore[arg-type]
    add(
        "-I",
        dest="include_dirs",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="search DIR for includes",
    )
    add(
        "--glsl-version",
        metavar="V",
        type=_version,
        help="330, 300es...: for a file with no #version",
    )
    add("--vulkan", action="store_true", help="Vulkan GLSL")
    add("--webgl", action="store_true", help="also enforce WebGL's limits")
    add(
        "--host",
        metavar="HOST",
        type=_host,
        default={},
        help=f"{', '.join(HOSTS)}, or a file of what it adds",
    )
    add("--keep-ifdefs", action="store_true", help="leave open each macro that nothing settles")
    add(
        "--keep-macro",
        metavar="NAME",
        type=_macro_name,
        action="append",
        default=[],
        help="leave this macro open, also as a value",
    )
    add(
        "--stage-macros",
        metavar="M=STAGE,...",
        type=_stage_macros,
        default={},
        help="one file holds several stages, chosen by these macros",
    )


def add_plugins(parser: argparse._ActionsContainer, help: str) -> None:
    parser.add_argument(
        "--plugin",
        dest="plugins",
        metavar="FILE.py[:CLASS]",
        type=_plugin,
        action="append",
        default=[],
        help=help,
    )


def _plugin(text: str) -> str:
    from glslopt.plugins import PluginError, load_plugins

    try:
        load_plugins([text])
    except PluginError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, a folder, or -")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser.add_argument(
        "-j",
        dest="jobs",
        metavar="N",
        type=positive,
        default=cores or 1,
        help="workers (default: all cores)",
    )
    parser.add_argument("--cache-dir", metavar="DIR", type=Path, help="reuse results kept in DIR")


def source_options(arguments: argparse.Namespace) -> ParseOptions:
    return ParseOptions(
        stage=arguments.stage,
        defines=dict(arguments.defines),
        include_dirs=tuple(arguments.include_dirs),
        glsl_version=arguments.glsl_version,
        vulkan=arguments.vulkan,
        webgl=arguments.webgl,
        keep_ifdefs=arguments.keep_ifdefs,
        keep_macros=tuple(arguments.keep_macro),
        stage_macros=arguments.stage_macros,
        **arguments.host,
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not {text!r}")
    return int(text)


def comma_list(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _define(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, ]*\))?", name, re.ASCII):
        raise argparse.ArgumentTypeError(f"{name!r} is not a macro's name")
    return name, value if equals else "1"


def _undefine(text: str) -> tuple[str, None]:
    return _define(text)[0], None


def _macro_name(text: str) -> str:
    if not is_name(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a macro's name")
    return text


def _stage_macros(text: str) -> dict[str, str]:
    stages = {
        _macro_name(name): stage
        for name, _, stage in (each.partition("=") for each in comma_list(text))
    }
    if not stages or len(set(stages.values()) & set(STAGES)) != len(stages):
        raise argparse.ArgumentTypeError(
            f"give each macro a stage of its own, from {', '.join(STAGES)}"
        )
    return stages


def _host(text: str) -> dict[str, object]:
    if text in HOSTS:
        return {"host": text}
    try:
        return {"prelude": (text, decode(Path(text).read_bytes()))}
    except OSError as error:
        problem = f"{text}: {error.strerror}; expected {', '.join(HOSTS)} or a file"
        raise argparse.ArgumentTypeError(problem) from None


def named_value(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"expected a name, '=' and a value, not {text!r}")
    return name, value


def named_numbers(text: str) -> tuple[str, tuple[float, ...]]:
    name, value = named_value(text)
    try:
        return name, tuple([_number(word.strip()) for word in value.split(",")])
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected numbers after '{name}=', not {value!r}"
        ) from None


def _number(word: str) -> float:
    if word in ("true", "false"):
        return word == "true"
    try:
        return int(word, 0)
    except ValueError:
        return float(word)


def _version(text: str) -> str:
    try:
        parse_version(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text
