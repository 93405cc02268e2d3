"""Masks and components.

A lane is one invocation. A component is one scalar of a value: an array with an entry for each
lane, or a NumPy scalar while all lanes agree. Components are never changed in place, so values
share them freely, and swizzles, constructors and copies touch no array.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from glslopt.backends.bytecode.instructions import KIND_NAMES
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.builtins.kernels_linear import Component, Components

# ALL, NONE, or an array in which some lanes are set and some are not.
Mask = Any
ALL: Mask = np.True_
NONE: Mask = np.False_
SCALARS = {letter: DTYPES[kind] for letter, kind in KIND_NAMES.items()}
_NARROW = (np.uint32, np.uint16, np.int16, np.uint8, np.int8)
_WIDE = (np.int64, np.uint64)


def split(mask: Mask, condition: Component) -> tuple[Mask, Mask]:
    """The lanes of a mask where a condition holds, and the rest. An undivided mask is itself."""
    if not condition.ndim or mask is NONE:
        return (mask, NONE) if mask is not NONE and condition else (NONE, mask)
    yes = condition if mask is ALL else mask & condition
    if not np.count_nonzero(yes):
        return NONE, mask
    no = ~yes if mask is ALL else mask ^ yes
    return (yes, no) if np.count_nonzero(no) else (mask, NONE)


def union(a: Mask, b: Mask) -> Mask:
    """Of masks that have no lane in common."""
    return b if a is NONE else a if b is NONE else normal(a | b)


def rejoin(entry: Mask, a: Mask, b: Mask) -> Mask:
    """The union of two parts of `entry`, which is that very mask when no lane went missing."""
    joined = union(a, b)
    if joined is entry or not joined.ndim or not entry.ndim:
        return joined
    return entry if np.count_nonzero(joined) == np.count_nonzero(entry) else joined


def normal(lanes: Any) -> Mask:
    count = np.count_nonzero(lanes)
    return NONE if not count else ALL if count == lanes.size else lanes


def gather(components: Sequence[Component], kept: Any) -> list[Component]:
    return [component[kept] if component.ndim else component for component in components]


def scatter(part: Component, kept: Any, rest: Component, width: int) -> Component:
    whole = np.empty(width, part.dtype)
    whole[:] = rest
    whole[kept] = part
    return whole


def select(cells: Sequence[Component], wanted: tuple[int, ...], offset: Component) -> Components:
    """The wanted cells, each lane reading at its own offset from them."""
    if not offset.ndim:
        return tuple([cells[cell + int(offset)] for cell in wanted])
    is_chosen = np.bincount(offset) > 0
    choices = np.flatnonzero(is_chosen).tolist()
    if len(choices) == 1:
        return tuple([cells[cell + choices[0]] for cell in wanted])
    rank, lanes = (np.cumsum(is_chosen) - 1)[offset], np.arange(len(offset))
    selected = []
    for cell in wanted:
        column = [cells[cell + choice] for choice in choices]
        if any(component.ndim for component in column):
            table = np.empty((len(column), len(lanes)), column[0].dtype)
            for row, component in enumerate(column):
                table[row] = component
            selected.append(table[rank, lanes])
        else:
            selected.append(np.array(column)[rank])
    return tuple(selected)


def converted(component: Component, scalar: Any) -> Component:
    """Going through 64 bits makes an out-of-range integer the same on every processor."""
    if scalar in _NARROW and component.dtype.kind == "f":
        component = component.astype(np.int64)
    return component.astype(scalar)


def as_word(component: Component) -> Component:
    """For a memory, which holds doubles. One cannot hold a 64-bit integer, so it takes its bits."""
    return component.view(np.float64) if component.dtype.type in _WIDE else component


def from_word(word: Component, scalar: Any) -> Component:
    return word.view(scalar) if scalar in _WIDE else converted(word, scalar)


@cache
def fillers(fill: float) -> dict[str, Component]:
    """What storage of each kind holds before it is written."""
    with np.errstate(all="ignore"):
        return {kind: converted(np.float64(fill), scalar) for kind, scalar in SCALARS.items()}


def derivative(component: Component, which: str) -> Component:
    """Each four lanes are a quad: two pixels of one row, then the two above them."""
    if not component.ndim:
        return component - component
    quads = component.reshape(-1, 4)
    result = np.empty_like(quads)
    across = 1 if which[-1] == "x" else 2
    if which.startswith("coarse"):
        result[:] = (quads[:, across] - quads[:, 0])[:, None]
    else:
        for first in (0, 3 - across):
            result[:, first] = result[:, first + across] = (
                quads[:, first + across] - quads[:, first]
            )
    return result.ravel()


def whole_quads(lanes: Any) -> Any:
    """Set every lane of each quad in which one is set."""
    return (np.ascontiguousarray(lanes).view(np.uint32) != 0).repeat(4)
