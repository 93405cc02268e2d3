"""What a buffer reference points to. Its value is an address in bytes.

Each kind of scalar has its own memory, an array that starts at address 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from glslopt.backends.bytecode.flat import carrier
from glslopt.backends.bytecode.instructions import REFERENCED
from glslopt.language.block_layout import placements, round_up, stride, vectors_of
from glslopt.language.kinds import Kind
from glslopt.language.types import Array, Field, Numeric, Struct, Type, array_of, innermost, numeric
from glslopt.tree.symbols import Storage, Symbol

_USUAL_ALIGNMENT = 16


class Pointee(NamedTuple):
    """The layout of a part of a referenced block. Offsets and steps are in bytes."""

    packing: str
    row_major: bool
    align: int | None
    memory_of: Callable[[Symbol], int]

    @classmethod
    def of(cls, block: Symbol, memory_of: Callable[[Symbol], int]) -> Pointee:
        packing = next((name for name in ("std140", "scalar") if name in block.layout), "std430")
        return cls(packing, "row_major" in block.layout, block.layout.get("align"), memory_of)

    def members(self, struct: Struct) -> Iterator[tuple[Field, int, Pointee]]:
        for member, offset, _, by_rows in placements(struct, *self[:3]):
            yield member, offset, self._replace(row_major=by_rows, align=None)

    def element_step(self, type_: Array | Numeric) -> int:
        """From one element of an array, or one column of a matrix, to the next."""
        if isinstance(type_, Array):
            return stride(type_, self.packing, self.row_major)
        return self._matrix_steps(type_)[self.row_major]

    def component_step(self, type_: Type) -> int:
        """Within the vectors, or the columns, that a member is made of."""
        base = carrier(innermost(type_))
        if not isinstance(base, Numeric):
            return 0
        return (
            self._matrix_steps(base)[not self.row_major] if base.is_matrix else base.kind.bits // 8
        )

    def _matrix_steps(self, matrix: Numeric) -> tuple[int, int]:
        return self.element_step(vectors_of(matrix, self.row_major)), matrix.kind.bits // 8

    def offsets(self, type_: Type, start: int, step: int) -> Iterator[int]:
        """Of each scalar. `step` is the `component_step` of the member that this is part of."""
        type_ = carrier(type_)
        if isinstance(type_, Struct):
            for member, at, inner in self.members(type_):
                yield from inner.offsets(member.type, start + at, inner.component_step(member.type))
        elif isinstance(type_, Array):
            for n in range(type_.size or 1):
                yield from self.offsets(type_.element, start + n * self.element_step(type_), step)
        elif isinstance(type_, Numeric):
            across, rows = self.element_step(type_) if type_.is_matrix else 0, range(type_.rows)
            yield from [
                start + n * across + row * step for n in range(type_.columns) for row in rows
            ]

    def memory(self, kind: Kind) -> int:
        name, type_ = f"{REFERENCED}{kind}", array_of(numeric(kind), None)
        block = Struct(name, (Field(name, type_),), True)
        return self.memory_of(Symbol(name, type_, Storage.BUFFER, block=block, builtin=True))


def reference_stride(block: Symbol) -> int:
    """How far adding 1 moves a reference to it."""
    layout, struct = Pointee.of(block, id), innermost(block.type)
    assert isinstance(struct, Struct)
    end = max([each.offset + each.size for each in placements(struct, *layout[:3])])
    return round_up(end, block.layout.get("buffer_reference_align") or _USUAL_ALIGNMENT)
