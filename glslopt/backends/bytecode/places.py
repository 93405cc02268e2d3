"""Addresses: reading and writing a part of a variable."""

from __future__ import annotations

from typing import NamedTuple

from glslopt.backends.bytecode.assembler import Assembler
from glslopt.backends.bytecode.flat import carrier, kinds_of
from glslopt.backends.bytecode.instructions import KIND_NAMES
from glslopt.backends.bytecode.references import Pointee
from glslopt.backends.bytecode.storage import Home, interleaved_blocks
from glslopt.language.types import Array, Numeric, Struct, Type, lane_count, lane_offset, numeric


class Place(NamedTuple):
    """A part of a variable, or with the space "stack" a part of the value on the stack."""

    space: str | int
    type: Type
    offset: int = 0
    depth: int = -1  # see Home
    step: int = 1  # between one scalar and the next
    swizzle: tuple[int, ...] | None = None
    is_dynamic: bool = False  # a further offset was computed, and is on the stack
    saved: tuple[int, ...] = ()  # or else in this cell
    # Behind a buffer reference, what was computed is an address, and offsets are in bytes.
    pointee: Pointee | None = None

    @classmethod
    def of(cls, home: Home) -> Place:
        step = interleaved_blocks(home.type) if isinstance(home.space, int) else 1
        return cls(home.space, home.type, home.offset, home.depth, step)

    @property
    def cells(self) -> tuple[int, ...]:
        if self.swizzle is not None:
            return tuple([self.offset + lane * self.step for lane in self.swizzle])
        if self.pointee:
            return tuple(self.pointee.offsets(self.type, self.offset, self.step))
        return tuple(range(self.offset, self.offset + lane_count(self.type) * self.step, self.step))

    def member(self, name: str) -> Place:
        assert isinstance(self.type, Struct)
        for field, at, inner in self.pointee.members(self.type) if self.pointee else ():
            if field.name == name:
                at, step = self.offset + at, inner.component_step(field.type)
                return self._replace(type=field.type, offset=at, step=step, pointee=inner)
        member = self.type.find(name)
        assert member is not None
        offset = self.offset + lane_offset(self.type, name) * self.step
        return self._replace(type=member.type, offset=offset)

    def swizzled(self, lanes: tuple[int, ...]) -> Place:
        assert isinstance(self.type, Numeric)
        if self.swizzle is not None:
            lanes = tuple([self.swizzle[lane] for lane in lanes])
        return self._replace(type=numeric(self.type.kind, len(lanes)), swizzle=lanes)

    def elements(self) -> tuple[Type, int | None, int]:
        """What indexing selects: its type, how many there are, and the offset between two."""
        whole = carrier(self.type)
        if isinstance(whole, Numeric):
            if whole.is_matrix:
                step = self.pointee.element_step(whole) if self.pointee else whole.rows * self.step
                return whole.column, whole.columns, step
            return whole.scalar, whole.rows, self.step
        assert isinstance(whole, Array)
        if self.pointee:
            return whole.element, whole.size, self.pointee.element_step(whole)
        if self.step > 1 and interleaved_blocks(whole) > 1:
            return whole.element, whole.size, interleaved_blocks(whole.element)
        return whole.element, whole.size, lane_count(whole.element) * self.step


def save(out: Assembler, place: Place) -> Place:
    """Move the computed offset off the stack, so that the place can be used later, or twice."""
    if not place.is_dynamic:
        return place
    cell = out.allocate(1)
    out.emit("set", "local", cell)
    return place._replace(saved=cell)


def push_offset(out: Assembler, place: Place) -> None:
    if place.saved:
        out.emit("load", "local", place.saved)
    elif not place.is_dynamic:
        out.constant("int", 0)


def push_word(out: Assembler, place: Place, scalar: int) -> int:
    """Push the offset of one scalar of a saved place in a memory, and give that memory."""
    if place.pointee:
        return _locate(out, place, kinds_of(place.type, out.span)[scalar], place.cells[scalar])
    assert isinstance(place.space, int)
    push_offset(out, place)
    out.constant("int", place.cells[scalar])
    out.emit("add")
    return place.space


def _locate(out: Assembler, place: Place, letter: str, offset: int) -> int:
    assert place.pointee is not None
    kind = KIND_NAMES[letter]
    push_offset(out, place)
    out.emit("locate", memory := place.pointee.memory(kind), kind.bits // 8, offset)
    return memory


def load(out: Assembler, place: Place) -> None:
    if place.pointee:
        place, kinds = place if place.saved else save(out, place), kinds_of(place.type, out.span)
        for letter, offset in zip(kinds, place.cells, strict=True):
            out.emit("read", _locate(out, place, letter, offset), (0,), letter)
        out.join(len(kinds))
        return
    if place.is_dynamic or isinstance(place.space, int):
        push_offset(out, place)
    if isinstance(place.space, int):
        out.emit("read", place.space, place.cells, kinds_of(place.type, out.span))
    elif place.space != "stack":
        out.emit("load_at" if place.is_dynamic else "load", place.space, place.cells)
    elif place.is_dynamic:
        out.emit("pick_at", place.cells)
    else:
        out.pick(place.cells)


def store(out: Assembler, place: Place, depth: int) -> None:
    """Pop a value into a place that has been saved."""
    if place.pointee:
        kinds = kinds_of(place.type, out.span)
        for at, offset in enumerate(place.cells):
            out.emit("dup")
            out.pick((at,))
            out.emit("write", _locate(out, place, kinds[at], offset), (0,))
        out.emit("pop")
    elif isinstance(place.space, int):
        push_offset(out, place)
        out.emit("write", place.space, place.cells)
    elif place.is_dynamic:
        push_offset(out, place)
        out.emit("store_at", place.space, place.cells)
    else:
        # At the depth of its declaration, every lane that is not running has left the variable's
        # scope. Writing those too is cheaper, and keeps a loop's counter one scalar for all lanes.
        out.emit("set" if place.depth == depth else "store", place.space, place.cells)
