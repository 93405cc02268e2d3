"""How a value of any type is laid out as a row of scalars."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from glslopt.backends.bytecode.instructions import LETTERS
from glslopt.backends.bytecode.module import Unsupported
from glslopt.language.types import (
    Array,
    Cooperative,
    Numeric,
    Opaque,
    Pointer,
    Struct,
    Type,
    lane_count,
    numeric,
)
from glslopt.tree.source import Span

MOST_CELLS = 1 << 20
_NUMBERED = ("scene", "query", "hit", "subpass")  # families that only made-up results depend on


class Leaf(NamedTuple):
    """A member that is not a struct, with all the arrays that lie around it."""

    path: str
    type: Numeric | Opaque
    dimensions: tuple[int | None, ...]
    offset: int
    strides: tuple[int, ...]


def carrier(type_: Type) -> Type:
    """The type that holds a value of this one, if the machine has no such values."""
    if isinstance(type_, Cooperative):
        return type_.element  # how many elements an invocation holds is the driver's choice
    if isinstance(type_, Pointer) or getattr(type_, "family", "") in _NUMBERED:
        return numeric("uint64_t")
    return type_


def kinds_of(type_: Type, span: Span) -> str:
    """A letter for each scalar. An unsized array counts as one element."""
    type_ = carrier(type_)
    if isinstance(type_, Numeric) and type_.kind in LETTERS:
        return LETTERS[type_.kind] * type_.size
    if isinstance(type_, Opaque) and type_.family != "subroutine":
        return "i"
    if not isinstance(type_, (Array, Struct)):
        raise Unsupported.at(span, f"the interpreter cannot hold a value of type '{type_}'")
    if lane_count(type_) > MOST_CELLS:
        raise Unsupported.at(span, f"'{type_}' is too large for the interpreter")
    if isinstance(type_, Array):
        return kinds_of(type_.element, span) * (type_.size or 1)
    return "".join([kinds_of(member.type, span) for member in type_.fields])


def leaves(
    type_: Type,
    path: str,
    offset: int = 0,
    dimensions: tuple[int | None, ...] = (),
    strides: tuple[int, ...] = (),
) -> Iterator[Leaf]:
    while isinstance(type_, Array):
        path, dimensions = f"{path}[]", (*dimensions, type_.size)
        type_ = type_.element
        strides = (*strides, lane_count(type_))
    type_ = carrier(type_)
    if isinstance(type_, Struct):
        for member in type_.fields:
            yield from leaves(member.type, f"{path}.{member.name}", offset, dimensions, strides)
            offset += lane_count(member.type)
    elif isinstance(type_, (Numeric, Opaque)):
        yield Leaf(path, type_, dimensions, offset, (*strides, 1))


def offsets_of(offset: int, counts: tuple[int, ...], strides: tuple[int, ...]) -> list[int]:
    """Where each scalar of a leaf lies, last axis fastest."""
    found = [offset]
    for count, stride in zip(counts, strides, strict=True):
        found = [start + step * stride for start in found for step in range(count)]
    return found
