"""Finding inputs, reading them, and writing outputs whole or not at all."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from glslopt.frontend.detection import STAGE_SUFFIXES
from glslopt.frontend.includes import decode
from glslopt.frontend.parser import ParseOptions, read_program
from glslopt.options import SourceText
from glslopt.tree.nodes import Program
from glslopt.writing import write_file

STANDARD_STREAM = "-"
_SHADER_SUFFIXES = {"glsl", *STAGE_SUFFIXES}


class Input(NamedTuple):
    path: str
    relative: Path  # where it goes under an output folder


def find_inputs(given: Sequence[str], skip: Path | None = None) -> list[Input]:
    """Files as given, and the shaders below folders, apart from those in the folder `skip`."""
    found = []
    for name in given:
        root = Path(name)
        if name == STANDARD_STREAM or not root.is_dir():
            found.append(Input(name, Path(root.name)))
            continue
        inner = _real(skip) if skip and _real(root) in _real(skip).parents else None
        for path in sorted(root.rglob("*")):
            is_shader = path.suffix[1:].lower() in _SHADER_SUFFIXES and path.is_file()
            if is_shader and not (inner and inner in _real(path).parents):
                found.append(Input(str(path), path.relative_to(root)))
    return found


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises RuntimeError on a loop of links


def read_bytes(path: str) -> bytes:
    return sys.stdin.buffer.read() if path == STANDARD_STREAM else Path(path).read_bytes()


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
