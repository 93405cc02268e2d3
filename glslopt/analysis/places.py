"""Which scalars of which variable an expression such as `lights[1].color.xy` stands for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from glslopt.analysis.constants import fixed_integer
from glslopt.language.types import (
    Array,
    Numeric,
    Struct,
    Type,
    contains,
    lane_count,
    lane_offset,
)
from glslopt.tree import building
from glslopt.tree.nodes import Expression, Index, Member, Reference, Swizzle
from glslopt.tree.symbols import Symbol

_MAX_LANES = 512
_ACCESSORS = (Swizzle, Index, Member)
_new = tuple.__new__  # twice as fast as the constructor


class Place(NamedTuple):
    """When `exact`, lane i of the expression is `lanes[i]` of the variable; else one of them."""

    symbol: Symbol
    lanes: Sequence[int]
    exact: bool
    indices: tuple[Expression, ...]  # every index on the way, in the order they are evaluated


def width(type_: Type) -> int:
    """How many lanes the analyses tell apart. A large or loosely sized value counts as one."""
    return type_.size if isinstance(type_, Numeric) else _aggregate_width(type_)


@lru_cache(maxsize=1024)
def _aggregate_width(type_: Type) -> int:
    if contains(type_, lambda part: isinstance(part, Array) and (part.is_open or not part.size)):
        return 1
    return lanes if (lanes := lane_count(type_)) <= _MAX_LANES else 1


def place_of(node: Expression) -> Place | None:
    """None unless the expression is a variable, or members, swizzles and elements of one."""
    if type(node) is Reference:
        symbol = node.symbol
        return _new(Place, (symbol, range(width(symbol.type)), True, ())) if symbol else None
    if type(node) is Swizzle and type(node.base) is Reference and node.base.symbol:
        return _new(Place, (node.base.symbol, node.lanes, True, ()))
    if not isinstance(node, _ACCESSORS) or (outer := place_of(node.base)) is None:
        return None
    symbol, lanes, exact, indices = outer
    whole = node.base.type
    if isinstance(node, Swizzle):
        picked = [lanes[i] for i in node.lanes] if exact else lanes
        return _new(Place, (symbol, picked, exact, indices))
    size, start = width(node.type), None
    if isinstance(node, Index):
        indices += (node.index,)
        position = fixed_integer(node.index)
        start = None if position is None else position * size
    elif isinstance(whole, Struct) and whole.find(node.name):
        start = lane_offset(whole, node.name)
    if exact and start is not None and 0 <= start <= len(lanes) - size and _is_laid_out(whole):
        return _new(Place, (symbol, lanes[start : start + size], True, indices))
    return Place(symbol, lanes, False, indices)


def _is_laid_out(type_: Type) -> bool:
    return isinstance(type_, Numeric) or width(type_) > 1


def mask_of(lanes: Sequence[int]) -> int:
    if type(lanes) is range:
        return (1 << len(lanes)) - 1 << lanes.start
    mask = 0
    for lane in lanes:
        mask |= 1 << lane
    return mask


def lanes_in(mask: int) -> list[int]:
    return [lane for lane in range(mask.bit_length()) if mask >> lane & 1]


def expression_for(
    symbol: Symbol, lanes: Sequence[int], wanted: Type, alphabet: str = "xyzw"
) -> Expression | None:
    """The reverse of `place_of`. None when no one member, element or swizzle has these lanes."""
    node: Expression = building.reference(symbol)
    while not (node.type == wanted and list(lanes) == list(range(width(wanted)))):
        whole = node.type
        if isinstance(whole, Numeric) and not whole.is_matrix:
            is_vector = isinstance(wanted, Numeric) and not wanted.is_matrix
            return building.swizzle(node, lanes, alphabet) if is_vector else None
        if not _is_laid_out(whole):
            return None
        if isinstance(whole, Struct):
            name = [m.name for m in whole.fields if lane_offset(whole, m.name) <= lanes[0]][-1]
            node, start = building.member(node, name), lane_offset(whole, name)
        else:
            step = width(building.element(node, 0).type)
            node, start = building.element(node, lanes[0] // step), lanes[0] // step * step
        lanes = [lane - start for lane in lanes]
        if not 0 <= min(lanes) <= max(lanes) < width(node.type):
            return None
    return node
