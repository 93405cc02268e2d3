"""Nested scopes whose entries each hold under a condition."""

from __future__ import annotations

from typing import NamedTuple

from glslopt.language.types import Type
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.symbols import FunctionSymbol, Symbol

# A variable, a function, a struct or subroutine type, or a default precision.
Meaning = Symbol | FunctionSymbol | Type | str


class Entry(NamedTuple):
    meaning: Meaning
    condition: Condition
    depth: int


class Split(Exception):
    """A name means different things depending on `condition`: resolve the statement for each."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition


class Scopes:
    def __init__(self) -> None:
        self._entries: dict[str, list[Entry]] = {}
        self._declared: list[str] = []
        self._starts: list[int] = []

    @property
    def depth(self) -> int:
        """0 at global scope."""
        return len(self._starts)

    def push(self) -> None:
        self._starts.append(len(self._declared))

    def pop(self) -> None:
        self._forget(self._starts.pop())

    def mark(self) -> tuple[int, int]:
        return len(self._starts), len(self._declared)

    def undo(self, mark: tuple[int, int]) -> None:
        del self._starts[mark[0] :]
        self._forget(mark[1])

    def _forget(self, count: int) -> None:
        while len(self._declared) > count:
            self._entries[self._declared.pop()].pop()

    def declare(self, name: str, meaning: Meaning, condition: Condition) -> None:
        self._entries.setdefault(name, []).append(Entry(meaning, condition, len(self._starts)))
        self._declared.append(name)

    def entries(self, name: str) -> list[Entry]:
        """Everything declared under the name in the open scopes, the innermost last."""
        return self._entries.get(name) or []

    def names(self) -> list[str]:
        return [name for name, entries in self._entries.items() if entries and " " not in name]

    def here(self, name: str) -> list[Entry]:
        return [entry for entry in self.entries(name) if entry.depth == len(self._starts)]

    def visible(self, name: str, context: Condition, functions: bool = True) -> list[Entry]:
        """What the name may mean under a condition, the innermost first. Overloads hide nothing."""
        found = []
        for entry in reversed(self.entries(name)):
            is_function = isinstance(entry.meaning, FunctionSymbol)
            if is_function and not functions:
                continue
            if entry.condition is ALWAYS or (entry.condition & context).is_possible:
                found.append(entry)
                if not is_function:
                    if entry.condition is ALWAYS or context.implies(entry.condition):
                        break
                    context &= ~entry.condition.given(context)
        return found

    def lookup(self, name: str, context: Condition) -> Meaning | None:
        """The variable or type that the name means. Raises Split if that is not just one."""
        entries = self._entries.get(name)
        if not entries:
            return None
        meaning, condition, _ = entries[-1]
        if condition is ALWAYS and not isinstance(meaning, FunctionSymbol):
            return meaning
        found = self.visible(name, context, functions=False)
        if any(entry.meaning is not found[0].meaning for entry in found):
            raise Split(found[0].condition)
        return found[0].meaning if found else None
