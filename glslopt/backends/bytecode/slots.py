"""What the loader can know of a value without running the code that makes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from glslopt.backends.bytecode.flat import offsets_of
from glslopt.backends.bytecode.instructions import LETTERS
from glslopt.backends.bytecode.module import Port
from glslopt.language.types import Numeric, Opaque

HANDLE = "h"  # a kind of its own here, so that no arithmetic makes one


class Malformed(Exception):
    pass


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Malformed(fault)


def are_below(numbers: Any, limit: int) -> bool:
    return all(type(number) is int and 0 <= number < limit for number in numbers)


def are_text(values: list[Any]) -> bool:
    return all(isinstance(value, str) for value in values)


class Handle(NamedTuple):
    """An opaque type. Whether a lookup compares depths is up to the instruction."""

    family: str
    shape: tuple[object, ...] = ()


class Scalar(NamedTuple):
    """The type of one component."""

    kind: str
    handle: Handle | None = None
    # For an int that may serve as an offset: it is a sum of one number from each of these.
    terms: tuple[Sequence[int], ...] = ()
    tail: int | None = None  # plus a checked index into the unsized array of this memory

    @property
    def plain(self) -> Scalar:
        """Without what is known of its value."""
        return Scalar(self.kind, self.handle) if self.terms else self


Slot = tuple[Scalar, ...]


def slot_of(kinds: str) -> Slot:
    return tuple(map(Scalar, kinds))


def kinds_in(slot: Slot) -> str:
    return "".join([scalar.kind for scalar in slot])


def handle_of(type_: Opaque) -> Scalar:
    shape = type_.kind, type_.dimension, type_.arrayed, type_.multisample
    return Scalar(HANDLE, Handle(type_.family, shape))


def scalar_of(type_: Numeric | Opaque) -> Scalar:
    return Scalar(LETTERS[type_.kind]) if isinstance(type_, Numeric) else handle_of(type_)


def join(first: Scalar | None, second: Scalar | None) -> Scalar | None:
    """What holds for both, or None if their types differ."""
    if first == second:
        return first
    return first.plain if first and second and first.plain == second.plain else None


def cells_of(port: Port, unsized: int = 1) -> list[int]:
    counts = [unsized if size is None else size for size in port.dimensions]
    size = port.type.size if isinstance(port.type, Numeric) else 1
    return offsets_of(port.offset, (*counts, size), port.strides)


def parameter_slot(ports: Sequence[Port]) -> Slot:
    """The value that a routine takes or gives, of which these are the leaves."""
    cells = [(cell, scalar_of(port.type)) for port in ports for cell in cells_of(port)]
    cells.sort(key=lambda pair: pair[0])
    require([cell for cell, _ in cells] == list(range(len(cells))), "a parameter with gaps")
    return tuple([scalar for _, scalar in cells])
