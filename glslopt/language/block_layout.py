"""How much room a type takes in a std140 or std430 block."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from glslopt.language.types import Array, Numeric, Struct, Type, array_of, numeric


class Extent(NamedTuple):
    size: int
    alignment: int


def round_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


@lru_cache(maxsize=1024)
def extent(type_: Type, std140: bool, row_major: bool) -> Extent:
    """In bytes. An array with no size counts as one element."""
    least = 16 if std140 else 4  # std140 pads arrays and structs to a vec4
    if isinstance(type_, Numeric) and type_.is_matrix:
        lanes, count = (type_.columns, type_.rows) if row_major else (type_.rows, type_.columns)
        type_ = array_of(numeric(type_.kind, lanes), count)
    if isinstance(type_, Numeric):
        lane = 8 if type_.kind == "double" else 4
        return Extent(lane * type_.rows, lane * (4 if type_.rows == 3 else type_.rows))
    if isinstance(type_, Array):
        size, alignment = extent(type_.element, std140, row_major)
        alignment = max(alignment, least)
        return Extent(round_up(size, alignment) * (type_.size or 1), alignment)
    end = 0
    for member in type_.fields if isinstance(type_, Struct) else ():
        size, alignment = extent(member.type, std140, row_major)
        end, least = round_up(end, alignment) + size, max(least, alignment)
    return Extent(round_up(end, least), least)
