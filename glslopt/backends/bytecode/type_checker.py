"""Follows the types of the stack and of the frame through code whose form the validator has passed.

An offset is known by the values that it can have, so every access is proved to be in range.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from typing import Any

from glslopt.backends.bytecode import operation_types as rules
from glslopt.backends.bytecode.instructions import INTEGERS, opaque_type, region_ends
from glslopt.backends.bytecode.module import PATCH_CAPACITY, Memory, Module, Routine
from glslopt.backends.bytecode.slots import (
    HANDLE,
    Handle,
    Malformed,
    Scalar,
    Slot,
    cells_of,
    handle_of,
    join,
    kinds_in,
    parameter_slot,
    require,
    scalar_of,
    slot_of,
)

_COUNTER = handle_of(opaque_type("atomic_uint"))
_STATE = handle_of(opaque_type("sampler"))
_SHIFTED_STATE = Scalar(HANDLE, Handle("shifted state"))
_STATE_SHIFT = Scalar("i", terms=((16,),))
_INTEGERS = set(INTEGERS)


def check_types(module: Module) -> None:
    """Raises Malformed."""
    cells = list(slot_of(module.global_kinds))
    for port in module.ports:
        for cell in cells_of(port, PATCH_CAPACITY) if port.memory is None else ():
            scalar = scalar_of(port.type)
            stored = Scalar("i") if scalar.handle else scalar
            require(cells[cell] == stored, f"the port '{port.path}' differs from its storage")
            cells[cell] = scalar
    # Code opens by giving each counter its address, which is also how `int n = 0;` looks.
    counters = _counter_cells(module, cells)
    if not counters or Memory("buffer", len(counters)) not in module.memories:
        return _check_routines(module, cells, 0)
    try:
        typed = [_COUNTER if cell in counters else scalar for cell, scalar in enumerate(cells)]
        return _check_routines(module, typed, len(counters))
    except Malformed:
        with suppress(Malformed):
            return _check_routines(module, cells, 0)
        raise


def _counter_cells(module: Module, cells: Sequence[Scalar]) -> set[int]:
    first = module.routines[0]
    match [instruction[:2] for instruction in module.code[first.start : first.end][:2]]:
        case [("const", (kinds, values)), ("set", ("global", targets))]:
            is_numbering = values == tuple(range(len(set(targets)))) and len(targets) == len(values)
            if is_numbering and slot_of(kinds) == tuple([cells[cell] for cell in targets]):
                return set(targets) if set(kinds) == {"i"} else set()
    return set()


def _check_routines(module: Module, cells: list[Scalar], counters: int) -> None:
    require(not any(cells[cell].handle for cell in module.output_cells), "a bad output")
    signatures = [
        ([*map(parameter_slot, each.takes)], _in_stack_order(each)) for each in module.routines
    ]
    for number, (routine, (takes, gives)) in enumerate(
        zip(module.routines, signatures, strict=True)
    ):
        start = routine.start + (2 if counters and not number else 0)
        stack = list(takes)
        checker = _RoutineChecker(module, signatures, cells, counters, routine.frame_size)
        if checker.region(start, routine.end, stack):
            require(_plain(stack) == gives, f"'{routine.name}' gives values of the wrong types")


def _in_stack_order(routine: Routine) -> list[Slot]:
    gives = [*map(parameter_slot, routine.gives)]
    return [*gives[: routine.returns], *reversed(gives[routine.returns :])]


def _plain(values: Sequence[Slot]) -> list[Slot]:
    return [tuple([scalar.plain for scalar in value]) for value in values]


class _RoutineChecker:
    """Any region may be skipped or left early, so each state of the frame in it can outlast it."""

    def __init__(
        self,
        module: Module,
        signatures: Sequence[tuple[list[Slot], list[Slot]]],
        global_cells: Sequence[Scalar],
        counters: int,
        frame_size: int,
    ) -> None:
        self.module, self.signatures, self.counters = module, signatures, counters
        self.global_cells, self.frame_size = global_cells, frame_size
        self.frame: dict[int, Scalar | None] = {}  # None where a cell holds nothing usable
        self.journal: list[tuple[int, Scalar | None]] = []  # each change, with the earlier type
        self.carried = 0  # the cells below this keep their type through the loops around here
        self.continued: int | None = None  # the journal's length at this loop's first `continue`

    def region(self, address: int, end: int, stack: list[Slot]) -> bool:
        """False if it stops at a refusal, whose values have no types."""
        module = self.module
        while address < end:
            op, operands, _ = instruction = module.code[address]
            callee = module.routines[operands[0]] if op == "call" else None
            if op == "refuse" or (callee and module.refuses(callee)):
                return False
            height = len(stack) - module.stack_effect(instruction)[0]
            values, stack[height:] = stack[height:], []
            try:
                pushed = self._results(op, operands, values)
                require(pushed is not None, "values of the wrong types")
            except Malformed as error:
                raise Malformed(f"{error} for '{op}' at instruction {address}") from None
            stack += pushed or ()
            cuts = [address + 1, *region_ends(op, operands)]
            if op == "loop":
                self._loop(operands[0], *cuts)
            elif op == "body":
                self._forget_from(operands[0])
                self._regions(cuts)
                self._forget_from(operands[0])
            else:
                self._regions(cuts)
            address = cuts[-1]
        return True

    def _regions(self, cuts: Sequence[int]) -> None:
        for start, stop in pairwise(cuts):
            mark = len(self.journal)
            self.region(start, stop, [])
            self._merge(mark)

    def _loop(self, live: int, start: int, step: int, end: int) -> None:
        outer = self.carried, self.continued
        self._forget_from(live)
        for cell, scalar in self.frame.items():
            self._put(cell, scalar and scalar.plain)
        self.carried, self.continued, mark = live, None, len(self.journal)
        is_passed = self.region(start, step, [])
        if self.continued is not None:
            self._merge(self.continued)
        if is_passed or self.continued is not None:
            self.region(step, end, [])
        self._merge(mark)
        self.carried, self.continued = outer

    def _put(self, cell: int, scalar: Scalar | None) -> None:
        if (old := self.frame.get(cell)) != scalar:
            self.journal.append((cell, old))
            self.frame[cell] = scalar

    def _merge(self, mark: int) -> None:
        """Keep only what has been true of each cell ever since the journal had this length."""
        for cell, old in self.journal[mark:]:
            self._put(cell, join(old, self.frame[cell]))

    def _forget_from(self, live: int) -> None:
        require(live >= self.carried, "a region drops the variables of a loop")
        for cell in [cell for cell in self.frame if cell >= live]:
            self._put(cell, None)

    def _results(self, op: str, operands: tuple[Any, ...], values: list[Slot]) -> list[Slot] | None:
        """What the instruction pushes, or None if it cannot take these values."""
        match op:
            case "const":
                return [tuple(map(_literal, *operands))]
            case "dup":
                return values * 2
            case "swap":
                return values[::-1]
            case "join":
                return [tuple([scalar for value in values for scalar in value])]
            case "pick" | "pick_at":
                return [self._pick(operands[0], *values)]
            case "load" | "load_at":
                columns = self._columns(*operands, *values)
                return [tuple([self._load(operands[0], column) for column in columns])]
            case "set" | "store" | "store_at":
                self._store(op, operands[0], values[0], self._columns(*operands, *values[1:]))
                return []
            case "call":
                takes, gives = self.signatures[operands[0]]
                return gives if _plain(values) == takes else None
            case "index" if kinds_in(values[0]) in _INTEGERS and all(operands):
                stride, count = operands
                return [(Scalar("i", terms=(range(0, stride * count, stride),)),)]
            case "index_tail" if kinds_in(values[0]) in _INTEGERS:
                return [(Scalar("i", terms=((0,),), tail=operands[0]),)]
            case "locate" if kinds_in(values[0]) == "L" and operands[1]:
                return [(Scalar("i", terms=((0,),), tail=operands[0]),)]
            case "continue" if self.continued is None:
                self.continued = len(self.journal)
        if len(values) == 2 and (address := _address(op, *values)):
            return [(address,)]
        if op in ("read", "write", "atomic"):
            words = (0,) if op == "atomic" else operands[1]
            self._check_words(operands[0], words, values.pop(-1 if op == "write" else 0))
        elif op in ("texture", "image"):
            require(values.pop(0) == (handle_of(opaque_type(operands[1])),), "no such handle")
        result = rules.result_of(op, operands, list(map(kinds_in, values)))
        return None if result is None else list(map(slot_of, result))

    def _pick(self, components: Sequence[int], value: Slot, *offset: Slot) -> Slot:
        columns = _columns(components, len(value), *offset)
        return tuple([_one_of([value[at] for at in column]) for column in columns])

    def _columns(self, space: str, cells: Sequence[int], *offset: Slot) -> list[list[int]]:
        size = self.frame_size if space == "local" else len(self.global_cells)
        return _columns(cells, size, *offset)

    def _load(self, space: str, column: Sequence[int]) -> Scalar:
        read = self.frame.get if space == "local" else self.global_cells.__getitem__
        return _one_of([read(cell) for cell in column])

    def _store(self, op: str, space: str, value: Slot, columns: list[list[int]]) -> None:
        require(len(value) == len(columns), "a value of the wrong size")
        for scalar, column in zip(value, columns, strict=True):
            for cell in column:
                if space == "global":
                    kept = join(self.global_cells[cell], scalar)
                elif op == "set" and (cell >= self.carried or not self.frame.get(cell)):
                    kept = scalar
                else:
                    kept = join(self.frame.get(cell), scalar)
                require(kept, "a value of another type than its variable")
                if space == "local":
                    self._put(cell, kept)

    def _check_words(self, number: int, words: Sequence[int], offset: Slot) -> None:
        if offset == (_COUNTER,):
            offset = (Scalar("i", terms=(range(self.counters or 1),)),)
        memory = self.module.memories[number]
        reach = _reach(offset, tail=number) + max(words, default=0)
        require(reach < memory.size + memory.tail_stride, "an offset out of range")


def _literal(kind: str, value: Any) -> Scalar:
    return Scalar(kind, terms=((value,),) if kind == "i" and value >= 0 else ())


def _address(op: str, left: Slot, right: Slot) -> Scalar | None:
    """The arithmetic that makes an offset, or that pairs a texture with a sampler's state."""
    if len(left) != 1 or len(right) != 1:
        return None
    [a], [b] = left, right
    if op == "add" and a.terms and b.terms and None in (a.tail, b.tail):
        return Scalar("i", terms=a.terms + b.terms, tail=b.tail if a.tail is None else a.tail)
    if op == "shl" and (a, b) == (_STATE, _STATE_SHIFT):
        return _SHIFTED_STATE
    if op == "or" and a.handle and a.handle.family == "texture" and b == _SHIFTED_STATE:
        return Scalar(HANDLE, a.handle._replace(family="sampler"))
    return None


def _reach(offset: Slot, tail: int | None = None) -> int:
    """The highest value of an offset, apart from an index into the tail of that memory."""
    is_checked = len(offset) == 1 and offset[0].terms and offset[0].tail in (None, tail)
    require(is_checked, "an offset that was not checked")
    return sum([term[-1] for term in offset[0].terms])


def _columns(cells: Sequence[int], size: int, offset: Slot | None = None) -> list[list[int]]:
    """For each of the cells, all those that it stands for at some value of the offset."""
    reach = 0 if offset is None else _reach(offset)
    require(all(cell + reach < size for cell in cells), "an offset out of range")
    shifts = {0}
    for term in offset[0].terms if offset and cells else ():
        shifts = {shift + step for shift in shifts for step in term}
    return [[cell + shift for shift in shifts] for cell in cells]


def _one_of(choices: Sequence[Scalar | None]) -> Scalar:
    """The type of whichever is chosen. A choice among known ints is still a known offset."""
    found = reduce(join, choices)
    if found is None:
        raise Malformed("a variable that has no value, or no one type")
    if all(each and [*map(len, each.terms)] == [1] and each.tail is None for each in choices):
        values = {each.terms[0][0] for each in choices if each}
        return Scalar("i", terms=(tuple(sorted(values)),))
    return found
