"""From a program to minified text."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from glslopt.backends.glsl.letters import LETTERS
from glslopt.backends.glsl.renaming import NamedPrinter, Renamer
from glslopt.backends.glsl.statements import Mark, for_host
from glslopt.backends.glsl.visibility import Visibility
from glslopt.backends.name_map import NameMap
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion

# Text compresses to about 0.4 of its size, so the compressed size has twice the say of the other.
_COMPRESSED_WEIGHT = 5


class Minified(NamedTuple):
    code: str
    marks: tuple[Mark, ...]  # where each statement starts, in order


def to_minified(
    program: Program,
    *,
    keep: Iterable[str] = (),
    reserved: Iterable[str] = (),
    name_map: NameMap | None = None,
) -> Minified:
    """Print a checked program with short names and nothing to spare.

    `reserved` names are neither changed nor taken. With `name_map`, the names that the host sees
    change as it says, but for those that match a glob in `keep`. Raises NameMapError.
    """
    with deep_recursion():
        visibility = Visibility(program, keep, reserved)
        if name_map:
            name_map.check(visibility.host_names, visibility.fixed)
        renamer = Renamer(program, visibility, name_map.names if name_map else {})
        plain = renamer.by_frequency()
        alphabet = min(renamer.alphabets(), key=lambda each: cost(renamer.filled(plain, each)))
        counts = Counter(renamer.filled({}, alphabet))
        commonest = "".join(sorted(LETTERS, key=lambda letter: -counts[letter]))
        candidates = [
            plain,
            renamer.by_frequency(commonest),
            renamer.by_context(alphabet),
        ]
        names = min(candidates, key=lambda each: cost(renamer.filled(each, alphabet)))
        printer = NamedPrinter(renamer, renamer.polished(names, alphabet, cost), alphabet)
        code, marks = for_host(printer.program(program), printer.marks, program)
        return Minified(code, tuple(marks))


def cost(text: str) -> int:
    """What minifying minimizes: the size as it is and the size once compressed."""
    data = text.encode(errors="replace")
    return len(data) + _COMPRESSED_WEIGHT * len(zlib.compress(data, 9))


def estimated_cost(program: Program, short_interface: bool) -> int:
    """With the names that are quickest to choose."""
    visibility = Visibility(program)
    names = dict(zip(visibility.host_names, LETTERS, strict=False)) if short_interface else {}
    renamer = Renamer(program, visibility, names)
    return cost(renamer.filled(renamer.by_frequency(), None))


def with_host_names(program: Program, host_names: Mapping[str, str]) -> str:
    """The program's text with other names for what the host sees, however long they are."""
    with deep_recursion():
        renamer = Renamer(program, Visibility(program), host_names)
        return NamedPrinter(renamer, renamer.by_frequency(), None).program(program)
