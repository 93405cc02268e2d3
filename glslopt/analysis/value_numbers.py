"""The forward walker's state: a number for the value in each lane of each variable.

Two lanes with one number hold the same value. Branches are explored through an undo log, so their
cost follows what they change and not how much is known.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count, islice

from glslopt.analysis.places import width
from glslopt.analysis.ranges import Range
from glslopt.language.values import RoughFloat, Scalar, Value
from glslopt.tree.symbols import Symbol

Numbers = tuple[int, ...]
Changes = dict[Symbol, Numbers | None]


class ValueNumbers:
    def __init__(self) -> None:
        self.ranges: dict[int, Range] = {}
        self._next = count()
        self._by_key: dict[Hashable, int] = {}
        self._constants: dict[int, Scalar] = {}
        self._current: dict[Symbol, Numbers] = {}
        self._initial: dict[Symbol, Numbers] = {}
        self._holders: dict[int, list[tuple[Symbol, int]]] = defaultdict(list)
        self._log: list[tuple[Symbol, Numbers | None]] = []

    def fresh(self, lanes: int) -> Numbers:
        return tuple(islice(self._next, lanes))

    def number(self, key: Hashable) -> int:
        """The same number for the same operation on the same numbers."""
        return self._by_key.setdefault(key, next(self._next))

    def constant(self, scalar: Scalar, kind: str) -> int:
        if isinstance(scalar, RoughFloat):
            return self.number((RoughFloat, scalar.exact))
        number = self.number((kind, scalar or repr(scalar)))  # -0.0 equals 0.0, but is not it
        self._constants[number] = scalar
        if kind == "float" and math.isfinite(scalar):
            self.ranges[number] = scalar, scalar
        return number

    def value(self, numbers: Numbers) -> Value | None:
        """What the lanes hold, if all are constant."""
        constants = self._constants
        if numbers[0] in constants and all(map(constants.__contains__, numbers)):
            return tuple(map(constants.__getitem__, numbers))
        return None

    def has_constant(self, numbers: Numbers) -> bool:
        return not self._constants.keys().isdisjoint(numbers)

    def read(self, symbol: Symbol) -> Numbers:
        numbers = self._current.get(symbol) or self._initial.get(symbol)
        if numbers is None:
            numbers = self.fresh(width(symbol.type))
            self._hold(symbol, numbers)
            if symbol.is_local:
                self._set(symbol, numbers)
            else:
                self._initial[symbol] = numbers
        return numbers

    def write(self, symbol: Symbol, numbers: Numbers) -> None:
        self._hold(symbol, numbers)
        self._set(symbol, numbers)

    def write_lanes(self, symbol: Symbol, lanes: Sequence[int], numbers: Numbers) -> None:
        merged = list(self.read(symbol))
        for lane, number in zip(lanes, numbers, strict=True):
            merged[lane] = number
            self._holders[number].append((symbol, lane))
        self._set(symbol, tuple(merged))

    def invalidate(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            if symbol in self._current or not symbol.is_local:
                self.write(symbol, self.fresh(width(symbol.type)))

    def forget(self, symbol: Symbol) -> None:
        """It goes out of scope."""
        self._set(symbol, None)

    def holders(self, numbers: Numbers) -> Iterable[tuple[Symbol, list[int]]]:
        """The variables that hold all these values now, the first to get them first."""
        for symbol, lane in self._holders.get(numbers[0], ()):
            held = self._current.get(symbol) or self._initial.get(symbol)
            if held is None or held[lane] != numbers[0]:
                continue
            if held[lane : lane + len(numbers)] == numbers:
                yield symbol, list(range(lane, lane + len(numbers)))
            elif all(number in held for number in numbers):
                yield symbol, [held.index(number) for number in numbers]

    def _hold(self, symbol: Symbol, numbers: Numbers) -> None:
        for lane, number in enumerate(numbers):
            self._holders[number].append((symbol, lane))

    def _set(self, symbol: Symbol, numbers: Numbers | None) -> None:
        self._log.append((symbol, self._current.get(symbol)))
        self._put(symbol, numbers)

    def _put(self, symbol: Symbol, numbers: Numbers | None) -> None:
        if numbers is None:
            self._current.pop(symbol, None)
        else:
            self._current[symbol] = numbers

    def mark(self) -> int:
        return len(self._log)

    def undo(self, mark: int) -> Changes:
        """Go back to a mark. Returns what the variables changed since then had come to hold."""
        changes: Changes = {}
        while len(self._log) > mark:
            symbol, before = self._log.pop()
            changes.setdefault(symbol, self._current.get(symbol))
            self._put(symbol, before)
        return changes

    def join(self, arms: list[Changes]) -> None:
        """Carry on after one of these arms has run. A lane keeps a number that all agree on."""
        for symbol in dict.fromkeys(symbol for arm in arms for symbol in arm):
            if symbol.is_local and symbol not in self._current:
                continue  # declared in an arm
            before = self.read(symbol)
            held = [arm.get(symbol) or before for arm in arms]
            if all(numbers == held[0] for numbers in held):
                self.write(symbol, held[0])
            else:
                lanes = zip(*held, strict=True)
                self.write(
                    symbol, tuple([n[0] if len(set(n)) == 1 else next(self._next) for n in lanes])
                )
