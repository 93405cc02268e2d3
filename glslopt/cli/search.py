"""Finding the shaders that a command was given, by name or below a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from glslopt.cli.files import STANDARD_STREAM, Input, describe_dangling
from glslopt.cli.warnings import Warnings
from glslopt.frontend.detection import STAGE_SUFFIXES

_SHADER_SUFFIXES = {"glsl", *STAGE_SUFFIXES}
# Named after a shader, and lying beside it: macOS's metadata, and Emacs's lock.
_COMPANION_PREFIXES = ("._", ".#")


def find_inputs(given: Sequence[str], warnings: Warnings, skip: Path | None = None) -> list[Input]:
    """Files as given, and the shaders below folders, apart from those in the folder `skip`."""
    found = []
    for name in given:
        root = Path(name)
        if name == STANDARD_STREAM or not os.path.isdir(root):
            found.append(Input(name, Path(root.name)))
        else:
            paths = _shaders_below(root, [_real(root)], skip and _real(skip), warnings)
            found += [Input(str(path), path.relative_to(root)) for path in paths]
    return found


def _shaders_below(
    folder: Path, entered: list[Path], skip: Path | None, warnings: Warnings
) -> Iterator[Path]:
    """`entered` has the real path of each folder on the way here."""
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        yield folder  # so that reading it reports the error, and the other inputs go on
        return
    for path in paths:
        is_shader = path.suffix[1:].lower() in _SHADER_SUFFIXES or _is_retroarch(path)
        if path.name.startswith(_COMPANION_PREFIXES):
            continue
        if os.path.isdir(path):
            real = _real(path)
            is_cycle = any(outer.is_relative_to(real) for outer in entered)
            if real != skip and not is_cycle:
                yield from _shaders_below(path, [*entered, real], skip, warnings)
        elif is_shader:
            if os.path.isfile(path) or not os.path.exists(path):  # a pipe would never end
                yield path
        elif problem := describe_dangling(path):  # it may have been a folder of shaders
            warnings.warn(path, problem)


def _is_retroarch(path: Path) -> bool:
    """The Slang language has the same extension as RetroArch's shaders, but no `#version`."""
    if path.suffix.lower() != ".slang" or not os.path.isfile(path):
        return False
    try:
        return re.search(rb"^\W*#[ \t]*version\b", path.read_bytes(), re.MULTILINE) is not None
    except OSError:
        return True  # so that reading it reports the error


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises RuntimeError on a loop of links
