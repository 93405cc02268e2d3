"""Subgroup operations. Each lays its operands out as a table with a line for each subgroup."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from glslopt.backends.bytecode.instructions import SUBGROUP_REDUCTION
from glslopt.interpreter.lanes import NONE
from glslopt.language.builtins.kernels_linear import Component, Components

DEFAULT_SUBGROUP_SIZE = 32
SUBGROUP_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)
_BALLOT_BITS = np.arange(128)
_UFUNCS: dict[str, Any] = {
    "Add": np.add,
    "Mul": np.multiply,
    "Min": np.fmin,
    "Max": np.fmax,
    "And": np.bitwise_and,
    "Or": np.bitwise_or,
    "Xor": np.bitwise_xor,
}
# Which invocation each one reads, from its own number and the arguments after the value.
_SOURCES: dict[str, Callable[..., Any]] = {
    "Broadcast": lambda own, index: index,
    "Shuffle": lambda own, index: index,
    "ShuffleXor": operator.xor,
    "ShuffleUp": operator.sub,
    "ShuffleDown": operator.add,
    "Rotate": lambda own, delta, cluster: own - own % cluster + (own + delta) % cluster,
    "QuadBroadcast": lambda own, index: np.where(index < 4, own - own % 4 + index, -1),
    "QuadSwapHorizontal": lambda own: own ^ 1,
    "QuadSwapVertical": lambda own: own ^ 2,
    "QuadSwapDiagonal": lambda own: own ^ 3,
}
_MASKS = {"Eq": np.equal, "Ge": np.greater_equal, "Gt": np.greater, "Le": np.less_equal}
_MASKS |= {"Lt": np.less}


class Subgroups:
    """For each lane: the number of its subgroup, its own number in that, and whether it runs."""

    def __init__(self, size: int, numbers: Any, own: Any, active: Any) -> None:
        self.size, self.numbers, self.own, self.active = size, numbers, own, active
        self.undefined: Component = NONE  # where the last operation had no defined result

    def table(self, component: Component, absent: Any) -> Any:
        table = np.full((self.numbers[-1] + 1, self.size), absent, component.dtype)
        at = self.numbers[self.active], self.own[self.active]
        table[at] = component[self.active] if component.ndim else component
        return table

    def run(self, operation: str, *arguments: Components) -> Components:
        value = arguments[0] if arguments else ()
        indices = [each[0].astype(np.int64) for each in arguments[1:]]
        if match := SUBGROUP_REDUCTION.fullmatch(operation):
            return tuple([self._combined(match[1], match[2], x, *indices) for x in value])
        if operation.endswith("Rotate"):
            cluster = self._cluster(*indices[1:])
            return self._read(value, _SOURCES["Rotate"](self.own, indices[0], cluster))
        if operation in _SOURCES:
            return self._read(value, _SOURCES[operation](self.own, *indices))
        match operation:
            case "Elect":
                return (self.own == self._first(),)
            case "BroadcastFirst":
                return self._read(value, self._first())
            case "All" | "Any" | "QuadAll" | "QuadAny":
                quad = [np.int64(4)] if operation.startswith("Quad") else []
                return (self._combined("", "And" if "All" in operation else "Or", *value, *quad),)
            case "AllEqual":
                same = map(operator.eq, value, self._read(value, self._first()))
                return (self._combined("", "And", reduce(operator.and_, same)),)
            case "Ballot":
                return tuple([word[self.numbers] for word in _words(self.table(value[0], False))])
        return (self._from_ballot(operation, value, *indices),)

    def _first(self) -> Any:
        return self.table(np.True_, False).argmax(axis=1)[self.numbers]

    def _read(self, value: Components, sources: Any) -> Components:
        at = self.numbers, sources % self.size
        self.undefined |= (sources != at[1]) | ~self.table(np.True_, False)[at]
        return tuple([self.table(x, 0)[at] for x in value])

    def _cluster(self, count: Component | None = None) -> int:
        size = self.size if count is None else int(count.flat[0])
        if size not in SUBGROUP_SIZES or size > self.size:
            self.undefined = np.True_
            return self.size
        return size

    def _combined(self, scan: str, name: str, x: Component, count: Component = None) -> Component:
        """In order of invocation, rounding at each step."""
        identity, cluster = _identity(name, x.dtype), self._cluster(count)
        table = self.table(x, identity).reshape(-1, cluster)
        totals = _UFUNCS[name].accumulate(table, axis=1, dtype=x.dtype)
        if scan == "Exclusive":
            totals = np.insert(totals[:, :-1], 0, identity, axis=1)
        elif scan != "Inclusive":
            totals[:] = totals[:, -1:]
        return totals.reshape(-1, self.size)[self.numbers, self.own]

    def _from_ballot(self, operation: str, ballot: Components, index: Component = None) -> Any:
        words = np.stack([np.broadcast_to(word, self.own.shape) for word in ballot], axis=1)
        bits = np.unpackbits(words.astype("<u4").view(np.uint8), axis=1, bitorder="little")
        bits = bits[:, : self.size].astype(bool)
        if operation in ("InverseBallot", "BallotBitExtract"):
            index = self.own if index is None else index
            self.undefined = index >= self.size
            return bits[np.arange(len(bits)), index % self.size]
        if operation.endswith("BitCount"):
            last = self.own - ("Exclusive" in operation) if "clusive" in operation else self.size
            counted = _BALLOT_BITS[: self.size] <= np.reshape(last, (-1, 1))
            return (bits & counted).sum(axis=1, dtype=np.uint32)
        self.undefined = ~bits.any(axis=1)
        if operation == "BallotFindLSB":
            return bits.argmax(axis=1).astype(np.uint32)
        return (self.size - 1 - bits[:, ::-1].argmax(axis=1)).astype(np.uint32)


def system_value(name: str, size: int, index: Any, group_size: int) -> Any:
    """The components of a built-in variable, for invocations with this index in their group."""
    if name.endswith("Mask"):
        masks = _MASKS[name[-6:-4]](_BALLOT_BITS[:size], _BALLOT_BITS[:size, None])
        return [word[index % size] for word in _words(masks)]
    values = {
        "gl_SubgroupSize": size,
        "gl_NumSubgroups": -(-group_size // size),
        "gl_SubgroupID": index // size,
        "gl_SubgroupInvocationID": index % size,
    }
    return [np.array(values[name])[()]]


def _words(bits: Any) -> Any:
    """The four words of a ballot, for each line of flags."""
    padded = np.pad(bits, ((0, 0), (0, len(_BALLOT_BITS) - bits.shape[1])))
    return np.packbits(padded, axis=1, bitorder="little").view("<u4").astype(np.uint32).T


def _identity(name: str, dtype: Any) -> Any:
    if name in ("Min", "Max"):
        limits = np.iinfo(dtype) if dtype.kind != "f" else None
        least, most = (limits.min, limits.max) if limits else (-np.inf, np.inf)
        return most if name == "Min" else least
    return ~dtype.type(0) if name == "And" else int(name == "Mul")
