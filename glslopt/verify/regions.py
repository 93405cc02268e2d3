"""What a branch decides: the region that holds all its consequences, and what that may change."""

from __future__ import annotations

from typing import NamedTuple

from glslopt.backends.bytecode.module import Module

Cell = tuple[str, int]  # a space, and a place in it

_CATCHES = {"loop": ("break", "continue", "while"), "switch": ("break",), "body": ("return",)}
_JUMPS = ("break", "continue", "while", "return")
# These may change more than a list of cells can say.
_EFFECTS = frozenset(
    "store_at write atomic barrier discard demote emit end_primitive print refuse"
    " event terminate".split()
)


class Region(NamedTuple):
    address: int
    changes: frozenset[Cell]


class Regions:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._by_branch: dict[int, Region | None] = {}
        self._by_routine: dict[int, frozenset[Cell] | None] = {}

    def decided_by(self, branch: int) -> Region | None:
        """The smallest region around it that no jump leaves. None if that has side effects."""
        if branch not in self._by_branch:
            self._by_branch[branch] = None
            for start in range(branch, -1, -1):
                if (end := self._end(start)) > branch and not self._jumps_out_of(start):
                    if (changes := self._changes(start, end)) is not None:
                        self._by_branch[branch] = Region(start, changes)
                    break
        return self._by_branch[branch]

    def _end(self, address: int) -> int:
        """Zero where no region starts."""
        op, operands, _ = self.module.code[address]
        return int(operands[-1]) if op == "if" or op in _CATCHES else 0

    def _jumps_out_of(self, start: int) -> set[str]:
        code, found, address = self.module.code, set(), start + 1
        while address < self._end(start):
            if code[address].op in _JUMPS:
                found.add(code[address].op)
            elif self._end(address):
                found |= self._jumps_out_of(address)
            address = self._end(address) or address + 1
        return found.difference(_CATCHES.get(code[start].op, ()))

    def _changes(self, start: int, end: int) -> frozenset[Cell] | None:
        found: set[Cell] = set()
        for op, operands, _ in self.module.code[start:end]:
            if op in _EFFECTS or (op == "image" and operands[0] not in ("Load", "Size", "Samples")):
                return None
            if op in ("set", "store"):
                found.update((operands[0], cell) for cell in operands[1])
            elif op == "call":
                if (changes := self._changes_of_routine(operands[0])) is None:
                    return None
                found.update(cell for cell in changes if cell[0] == "global")
        return frozenset(found)

    def _changes_of_routine(self, number: int) -> frozenset[Cell] | None:
        if number not in self._by_routine:
            routine = self.module.routines[number]
            self._by_routine[number] = None  # what a recursive call finds
            self._by_routine[number] = self._changes(routine.start, routine.end)
        return self._by_routine[number]
