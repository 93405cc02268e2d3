"""Reading inputs, and writing outputs whole or not at all."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from glslopt.cli.failures import USAGE, CommandError
from glslopt.frontend.includes import decode
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.parser import read_program
from glslopt.options import SourceText
from glslopt.tree.nodes import Program
from glslopt.writing import write_file

STANDARD_STREAM = "-"


class Variant(NamedTuple):
    name: str
    defines: tuple[tuple[str, str | None], ...]  # these override the command line's


class Input(NamedTuple):
    path: str
    relative: Path  # where it goes under an output folder
    variant: Variant | None = None


class Product(NamedTuple):
    """A file to write."""

    path: Path | None  # None for standard output
    data: bytes
    dependencies: Sequence[str] | None = None  # None if builds need not know of it
    rewrites: str | None = None  # the input of which it is the whole GLSL, and so may replace


def read_bytes(path: str) -> bytes:
    if path == STANDARD_STREAM:
        if sys.stdin is None:
            raise CommandError("'-' names standard input, which is closed", USAGE)
        return sys.stdin.buffer.read()
    try:
        return Path(path).read_bytes()
    except OSError as error:
        error.strerror = describe_dangling(Path(path)) or error.strerror
        raise


def describe_dangling(path: Path) -> str | None:
    """None unless it is a symbolic link that leads to no file."""
    if os.path.islink(path) and not os.path.exists(path):
        return f"a dangling link to {os.readlink(path)}"
    return None


def read_source(path: str, options: ParseOptions, data: bytes | None = None) -> SourceText:
    name, folder = ("<stdin>", Path()) if path == STANDARD_STREAM else (path, Path(path).parent)
    text = decode(read_bytes(path) if data is None else data)
    return SourceText(text, evolve(options, name=name, folder=folder))


def load(path: str, options: ParseOptions, data: bytes | None = None) -> Program:
    """Parse a file. Errors that the parser recovers from are left in the Program."""
    return read_program(*read_source(path, options, data))


def write_whole(path: Path | None, data: bytes) -> None:
    """To standard output when there is no path."""
    if path is None:
        sys.stdout.buffer.write(data)
    else:
        write_file(path, data)
