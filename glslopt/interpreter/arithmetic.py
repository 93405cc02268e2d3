"""The instructions that compute values, and that move them to and from variables."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from glslopt.backends.bytecode.instructions import KIND_NAMES
from glslopt.backends.bytecode.module import Unsupported
from glslopt.interpreter import lanes
from glslopt.interpreter.control import ControlUnit
from glslopt.interpreter.errors import Hazard
from glslopt.interpreter.lanes import ALL, NONE, SCALARS
from glslopt.language.builtins import kernels_linear
from glslopt.language.builtins.kernels import KERNELS
from glslopt.language.builtins.kernels_linear import Component, Components

_Binary = Callable[[Any, Any], Component]


def _binary(
    function: _Binary, hazard: Hazard | None = None, is_undefined: _Binary | None = None
) -> Callable[[ArithmeticUnit], None]:
    def run(self: ArithmeticUnit) -> None:
        stack = self.stack
        right = stack.pop()
        left = stack[-1]
        if len(left) < len(right):
            left *= len(right)
        elif len(right) < len(left):
            right *= len(left)
        if hazard and is_undefined and self.tracker:
            self.flag(hazard, reduce(operator.or_, map(is_undefined, left, right)))
        stack[-1] = tuple(map(function, left, right))

    return run


def _quotient(a: Component, b: Component) -> Component:
    return (a - np.fmod(a, b)) // b


def _is_bad_quotient(a: Component, b: Component) -> Component:
    return (b == 0) | ((a == np.iinfo(a.dtype).min) & (b == -1))


def _is_bad_shift(a: Component, count: Component) -> Component:
    return (count < 0) | (count >= 8 * a.itemsize)


def _count(count: Component, shifted: Component) -> Component:
    return count.astype(shifted.dtype) & 8 * shifted.itemsize - 1


class ArithmeticUnit(ControlUnit):
    op_add = _binary(operator.add)
    op_sub = _binary(operator.sub)
    op_mul = _binary(operator.mul)
    op_div = _binary(operator.truediv, Hazard.FLOAT_DIVISION, lambda a, b: b == 0)
    op_idiv = _binary(_quotient, Hazard.INTEGER_DIVISION, _is_bad_quotient)
    op_rem = _binary(np.fmod, Hazard.INTEGER_DIVISION, lambda a, b: (a < 0) | (b <= 0))
    op_shl = _binary(lambda a, b: a << _count(b, a), Hazard.SHIFT, _is_bad_shift)
    op_shr = _binary(lambda a, b: a >> _count(b, a), Hazard.SHIFT, _is_bad_shift)
    op_and = _binary(operator.and_)
    op_or = _binary(operator.or_)
    op_xor = _binary(operator.xor)
    op_lt = _binary(operator.lt)
    op_le = _binary(operator.le)
    op_gt = _binary(operator.gt)
    op_ge = _binary(operator.ge)

    def op_eq(self) -> None:
        right = self.stack.pop()
        self.stack[-1] = (reduce(operator.and_, map(operator.eq, self.stack[-1], right)),)

    def op_ne(self) -> None:
        self.op_eq()
        self.op_not()

    def op_neg(self) -> None:
        self.stack[-1] = tuple(map(operator.neg, self.stack[-1]))

    def op_not(self) -> None:
        self.stack[-1] = tuple(map(operator.invert, self.stack[-1]))

    def op_product(self, inner: int) -> None:
        right = self.stack.pop()
        self.stack[-1] = kernels_linear.product(self.stack[-1], right, inner)

    def op_builtin(self, name: str, count: int, rows: int) -> None:
        compute, undefined, needs_rows, _ = KERNELS[name]
        arguments = self.pop(count)
        if self.tracker and undefined:
            self.flag(Hazard.DOMAIN, undefined(*arguments))
        self.stack.append(compute(*arguments, rows=rows) if needs_rows else compute(*arguments))

    def op_convert(self, kind: str) -> None:
        value, scalar = self.stack[-1], SCALARS[kind]
        if self.tracker and (facts := KIND_NAMES[kind]).is_integer:
            low, high = np.float64(facts.least), np.float64(facts.most + 1)
            for x in value:
                if x.dtype.kind == "f":
                    self.flag(Hazard.CONVERSION, ~((x >= low) & (x < high)))
        self.stack[-1] = tuple(
            [x if x.dtype == scalar else lanes.converted(x, scalar) for x in value]
        )

    def pop(self, count: int) -> list[Components]:
        start = len(self.stack) - count
        values = self.stack[start:]
        del self.stack[start:]
        return values

    def op_const(self, value: Components) -> None:
        self.stack.append(value)

    def op_unset(self, kinds: str) -> None:
        self.stack.append(tuple(map(lanes.fillers(self.fill).__getitem__, kinds)))

    def op_dup(self) -> None:
        self.stack.append(self.stack[-1])

    def op_swap(self) -> None:
        self.stack[-2:] = self.stack[-1], self.stack[-2]

    def op_pop(self) -> None:
        self.stack.pop()

    def op_pick(self, components: tuple[int, ...]) -> None:
        value = self.stack[-1]
        self.stack[-1] = tuple([value[index] for index in components])

    def op_pick_at(self, components: tuple[int, ...]) -> None:
        (offset,) = self.stack.pop()
        self.stack[-1] = lanes.select(self.stack[-1], components, offset)

    def op_join(self, count: int) -> None:
        self.stack.append(tuple([component for value in self.pop(count) for component in value]))

    def op_index(self, stride: int, count: int) -> None:
        self.stack[-1] = (self.checked_index(count, count - 1) * stride,)

    def checked_index(self, count: int, instead: int) -> Component:
        """The index on the stack as an int, with another in place of any that is out of range."""
        (index,) = self.stack[-1]
        index = index.astype(np.uint64 if index.itemsize == 8 else np.uint32)
        if self.tracker:
            self.flag(Hazard.INDEX, index >= count)
        return np.minimum(index, instead).astype(np.int32)

    def op_load(self, space: str, wanted: tuple[int, ...]) -> None:
        cells = self.spaces[space]
        self.stack.append(tuple([cells[cell] for cell in wanted]))

    def op_load_at(self, space: str, wanted: tuple[int, ...]) -> None:
        self.stack[-1] = lanes.select(self.spaces[space], wanted, self.stack[-1][0])

    def op_set(self, space: str, targets: tuple[int, ...]) -> None:
        cells = self.spaces[space]
        for cell, component in zip(targets, self.stack.pop(), strict=True):
            cells[cell] = component

    def op_store(self, space: str, targets: tuple[int, ...]) -> None:
        self._store(space, targets, 0, self.stack.pop(), self.mask)

    def op_store_at(self, space: str, targets: tuple[int, ...]) -> None:
        (offsets,), value = self.stack.pop(), self.stack.pop()
        if not offsets.ndim:
            self._store(space, targets, int(offsets), value, self.mask)
            return
        for offset in np.flatnonzero(np.bincount(offsets)).tolist():
            mask, _ = lanes.split(self.mask, offsets == offset)
            if mask is not NONE:
                self._store(space, targets, offset, value, mask)

    def _store(
        self, space: str, targets: tuple[int, ...], offset: int, value: Components, mask: lanes.Mask
    ) -> None:
        cells = self.spaces[space]
        # Lanes that never entered this function cannot see its frame.
        is_whole = mask is ALL or (mask is self.entry and space == "local")
        for target, new in zip(targets, value, strict=True):
            old = cells[target + offset]
            cells[target + offset] = new if is_whole or new is old else self._merged(mask, new, old)

    def _merged(self, mask: lanes.Mask, new: Component, old: Component) -> Component:
        return np.where(mask, new, old)

    def op_refuse(self, message: str) -> None:
        raise Unsupported.at(self.module.code[self.address].span, message)
