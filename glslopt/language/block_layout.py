"""How much room a type takes in a block, and where its members go."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from glslopt.language.types import (
    Array,
    Field,
    Numeric,
    Pointer,
    Struct,
    Type,
    array_of,
    contains,
    numeric,
)


class Extent(NamedTuple):
    size: int
    alignment: int


class Placement(NamedTuple):
    member: Field
    offset: int
    size: int
    row_major: bool


def round_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


@lru_cache(maxsize=1024)
def extent(type_: Type, std140: bool, row_major: bool, scalar: bool = False) -> Extent:
    """In bytes, under std140, std430 or `scalar`. An array with no size counts as one element."""
    least = 16 if std140 else 1  # std140 pads arrays and structs to a vec4
    if isinstance(type_, Numeric) and type_.is_matrix:
        type_ = vectors_of(type_, row_major)
    if isinstance(type_, Numeric):
        lane = type_.kind.bits // 8
        return Extent(
            lane * type_.rows, lane * (1 if scalar else 4 if type_.rows == 3 else type_.rows)
        )
    if isinstance(type_, Pointer):
        return Extent(8, 8)
    if isinstance(type_, Array):
        size, alignment = extent(type_.element, std140, row_major, scalar)
        alignment = max(alignment, least)
        step = round_up(size, alignment)
        return Extent(step * ((type_.size or 1) - 1) + (size if scalar else step), alignment)
    end = 0
    for member in type_.fields if isinstance(type_, Struct) else ():
        size, alignment = extent(member.type, std140, row_major, scalar)
        end, least = round_up(end, alignment) + size, max(least, alignment)
    return Extent(end if scalar else round_up(end, least), least)


def has_conditional_members(type_: Type) -> bool:
    """Whether open macros decide which members there are."""
    return isinstance(type_, Struct) and any(member.conditional for member in type_.fields)


def can_place(member: Field) -> bool:
    """Whether all is known that decides a member's offset and size."""
    if member.conditional or None in (
        member.layout.get("offset", 0),
        member.layout.get("align", 1),
    ):
        return False
    return not contains(
        member.type,
        lambda part: has_conditional_members(part) or (isinstance(part, Array) and part.is_unknown),
    )


def vectors_of(matrix: Numeric, row_major: bool) -> Array:
    """The array that a matrix is stored as."""
    lanes, count = (matrix.columns, matrix.rows) if row_major else (matrix.rows, matrix.columns)
    return array_of(numeric(matrix.kind, lanes), count)


def stride(array: Array, packing: str, row_major: bool) -> int:
    rules = packing == "std140", row_major, packing == "scalar"
    return round_up(extent(array.element, *rules).size, extent(array, *rules).alignment)


def placements(
    struct: Struct, packing: str, row_major: bool, align: int | None = None
) -> Iterator[Placement]:
    """Where each member goes. A member's own layout overrides `row_major` and `align`."""
    end = 0
    for member in struct.fields:
        orders = [name for name in member.layout if name.endswith("_major")]
        by_rows = orders[-1] == "row_major" if orders else row_major
        size, alignment = extent(member.type, packing == "std140", by_rows, packing == "scalar")
        written, least = member.layout.get("offset"), member.layout.get("align") or align or 1
        start = round_up(end, alignment) if written is None else written
        start = round_up(start, least)
        end = start + size
        yield Placement(member, start, size, by_rows)


def location_count(type_: Type) -> int:
    """How many locations a value takes up between stages."""
    if isinstance(type_, Array):
        return (type_.size or 1) * location_count(type_.element)
    if isinstance(type_, Struct):
        return sum([location_count(member.type) for member in type_.fields])
    if isinstance(type_, Numeric):
        return type_.columns * (2 if type_.kind.bits == 64 and type_.rows > 2 else 1)
    return 1
