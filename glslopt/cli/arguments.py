"""Turning classes of options into flags, and the flags that several commands share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from attrs import fields

from glslopt.frontend.options import ParseOptions
from glslopt.options import CACHE_MEGABYTES

T = TypeVar("T")


def new_parser(command: str, description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"glslopt {command}".strip(),
        description=description,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def add_options(parser: argparse._ActionsContainer, options: type, *only: str) -> None:
    """The flags of a class of options, or of some of its fields."""
    for field in fields(options):
        for flags in field.metadata.values() if field.name in (only or [field.name]) else ():
            for spellings, keywords in flags.items():
                keywords = {"action": "store_true"} | keywords if field.type == "bool" else keywords
                if "type" in keywords:
                    keywords = keywords | {"type": checked(keywords["type"])}
                parser.add_argument(*spellings.split(), dest=field.name, default=None, **keywords)


def given_options(arguments: argparse.Namespace, options: type) -> dict[str, Any]:
    values = {f.name: getattr(arguments, f.name, None) for f in fields(options) if f.metadata}
    return {name: value for name, value in values.items() if value is not None}


def checked(read: Callable[[str], T]) -> Callable[[str], T]:
    """For `type=`, so that argparse shows the message of a ValueError."""

    def parse(text: str) -> T:
        try:
            return read(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("reading"), ParseOptions)
    parser.set_defaults(usage_error=parser.error)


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
    parser.add_argument(
        "--cache-size",
        metavar="MB",
        type=positive,
        default=CACHE_MEGABYTES,
        help=f"keep DIR below this (default: {CACHE_MEGABYTES})",
    )


def add_variants(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--variants",
        metavar="FILE",
        type=Path,
        help="build each input once for each named set of macros in this JSON file",
    )


def source_options(arguments: argparse.Namespace) -> ParseOptions:
    return ParseOptions(**given_options(arguments, ParseOptions))


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not {text!r}")
    return int(text)
