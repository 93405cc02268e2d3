"""A machine that knows which values are undefined, and why. Each spoils what depends on it.

It errs towards calling a value undefined, which costs a comparison and raises no alarm.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from glslopt.interpreter import lanes
from glslopt.interpreter.images import Image
from glslopt.interpreter.lanes import NONE, Mask
from glslopt.interpreter.textures import Levels, Sampler
from glslopt.language.builtins.kernels import KERNELS
from glslopt.language.builtins.kernels_linear import Component, Components, choose
from glslopt.language.types import Opaque
from glslopt.verify.causes import DEFINED, Cause, Causes
from glslopt.verify.hostile import HostileMachine
from glslopt.verify.regions import Region, Regions

_Handler = Callable[..., Any]
_Operands = list[tuple[Cause, ...]]  # the cause for each component of each operand


class Spoiled:
    """A component that is undefined on the lanes where `cause` is not zero."""

    __slots__ = ("cause", "value")

    def __init__(self, value: Component, cause: Cause) -> None:
        self.value, self.cause = value, cause


def value_of(component: Component) -> Component:
    return component.value if type(component) is Spoiled else component


def cause_of(component: Component) -> Cause:
    return component.cause if type(component) is Spoiled else DEFINED


def spoiled(component: Component, cause: Cause) -> Component:
    if cause is DEFINED or not np.count_nonzero(cause):
        return component
    return Spoiled(value_of(component), _either(cause_of(component), cause))


def _either(a: Cause, b: Cause) -> Cause:
    return b if a is DEFINED or a is b else a if b is DEFINED else np.maximum(a, b)


def _any(operands: Iterable[Iterable[Cause]]) -> Cause:
    return reduce(_either, [cause for causes in operands for cause in causes], DEFINED)


def _in_quads(cause: Cause) -> Cause:
    return cause.reshape(-1, 4).max(axis=1).repeat(4) if cause.ndim else cause


def _arithmetic(handler: _Handler, count: int, is_componentwise: bool = True) -> _Handler:
    def run(self: TracingMachine, *operands: Any) -> None:
        causes = self._unwrap(count)
        handler(self, *operands)
        if causes:
            self._spoil_each(causes if is_componentwise else [(_any(causes),)])

    return run


def _region(handler: _Handler, condition_depth: int = 0) -> _Handler:
    def run(self: TracingMachine, address: int, operands: Any) -> Any:
        if condition_depth:
            self._note_condition(address, condition_depth)
        following = handler(self, address, operands)
        if address in self._doubts:
            region, cause = self._doubts.pop(address)
            cause = cause[self.lanes]
            for space, cell in region.changes:
                self.spaces[space][cell] = spoiled(self.spaces[space][cell], cause)
        return following

    return run


class TracingMachine(HostileMachine):
    def trace(
        self, causes: Causes, names: dict[int, str], regions: Regions, shadows: dict[int, Any]
    ) -> None:
        """`shadows` has the causes for each array of words or texels, by its id."""
        self._causes, self._names, self._regions, self._shadows = causes, names, regions, shadows
        # For each lane: why nothing that it does is defined, and whether an undefined value ever
        # chose its path or an address.
        self.lost = np.zeros(len(self.lanes), np.int32)
        self.strayed = np.zeros(len(self.lanes), bool)
        # The regions that lanes are in on an undefined condition, by address.
        self._doubts: dict[int, tuple[Region, Cause]] = {}
        # What the current instruction's hooks need of its operands, and add to its result.
        self._operands: _Operands = []
        self._found: Cause = DEFINED

    def _unwrap(self, count: int) -> _Operands:
        """Leave plain values on the stack. The list is empty if all are defined."""
        stack, start = self.stack, len(self.stack) - count
        for value in stack[start:]:
            if Spoiled in map(type, value):
                break
        else:
            return []
        causes = [tuple(map(cause_of, value)) for value in stack[start:]]
        stack[start:] = [tuple(map(value_of, value)) for value in stack[start:]]
        return causes

    def _spoil_each(self, operands: _Operands) -> None:
        result = list(self.stack[-1])
        for causes in operands:
            for at, component in enumerate(result):
                if (cause := causes[at % len(causes)]) is not DEFINED:
                    result[at] = Spoiled(value_of(component), _either(cause_of(component), cause))
        self.stack[-1] = tuple(result)

    def _spoil(self, cause: Cause) -> None:
        if np.count_nonzero(cause):
            self._spoil_each([(cause,)])

    def _flagged_cause(self) -> Cause:
        if self._flagged is NONE:
            return DEFINED
        span = self.module.code[self.address].span
        return self._flagged * self._causes.of_hazard(self._hazard, span)

    def _undefined(self, component: Component) -> Component:
        return Spoiled(super()._undefined(component), self._flagged_cause())

    def _stray(self, cause: Cause) -> None:
        if cause is not DEFINED:
            self.strayed[self.lanes] |= (cause != 0) & self.mask

    def _lose(self, cause: Cause) -> None:
        if cause is not DEFINED:
            self.lost[self.lanes] = np.maximum(self.lost[self.lanes], cause * self.mask)

    # Values

    op_add = _arithmetic(HostileMachine.op_add, 2)
    op_sub = _arithmetic(HostileMachine.op_sub, 2)
    op_mul = _arithmetic(HostileMachine.op_mul, 2)
    op_div = _arithmetic(HostileMachine.op_div, 2)
    op_idiv = _arithmetic(HostileMachine.op_idiv, 2)
    op_rem = _arithmetic(HostileMachine.op_rem, 2)
    op_shl = _arithmetic(HostileMachine.op_shl, 2)
    op_shr = _arithmetic(HostileMachine.op_shr, 2)
    op_and = _arithmetic(HostileMachine.op_and, 2)
    op_or = _arithmetic(HostileMachine.op_or, 2)
    op_xor = _arithmetic(HostileMachine.op_xor, 2)
    op_lt = _arithmetic(HostileMachine.op_lt, 2)
    op_le = _arithmetic(HostileMachine.op_le, 2)
    op_gt = _arithmetic(HostileMachine.op_gt, 2)
    op_ge = _arithmetic(HostileMachine.op_ge, 2)
    op_neg = _arithmetic(HostileMachine.op_neg, 1)
    op_not = _arithmetic(HostileMachine.op_not, 1)
    op_convert = _arithmetic(HostileMachine.op_convert, 1)
    op_eq = _arithmetic(HostileMachine.op_eq, 2, is_componentwise=False)
    op_product = _arithmetic(HostileMachine.op_product, 2, is_componentwise=False)

    def op_builtin(self, name: str, count: int, rows: int) -> None:
        causes, last = self._unwrap(count), self.stack[-1]
        super().op_builtin(name, count, rows)
        if causes and name == "mix" and last[0].dtype == np.bool_:
            causes[:2] = [tuple(map(choose, last, causes[1], causes[0]))]
        if causes:
            self._spoil_each(causes if KERNELS[name].is_componentwise else [(_any(causes),)])

    def op_unset(self, kinds: str) -> None:
        super().op_unset(kinds)
        self._spoil(self._causes.of_variable(self._names.get(self.address, "")))

    # Variables

    def checked_index(self, count: int, instead: int) -> Component:
        cause, self._flagged = _any(self._unwrap(1)), NONE
        self._stray(cause)
        index = super().checked_index(count, instead)
        self._found = _either(cause, self._flagged_cause())
        return index

    def op_index(self, stride: int, count: int) -> None:
        super().op_index(stride, count)
        self._spoil(self._found)

    def op_index_tail(self, memory: int) -> None:
        super().op_index_tail(memory)
        self._spoil(self._found)

    def op_locate(self, memory: int, size: int, displacement: int) -> None:
        cause = _any(self._unwrap(1))
        self._stray(cause)
        super().op_locate(memory, size, displacement)
        self._spoil(cause)

    def op_pick_at(self, components: tuple[int, ...]) -> None:
        (offset,) = self.stack.pop()
        self.stack[-1] = _select(self.stack[-1], components, offset)

    def op_load_at(self, space: str, wanted: tuple[int, ...]) -> None:
        self.stack[-1] = _select(self.spaces[space], wanted, self.stack[-1][0])

    def op_store_at(self, space: str, targets: tuple[int, ...]) -> None:
        self._lose(_any(self._unwrap(1)))
        super().op_store_at(space, targets)

    def _merged(self, mask: Mask, new: Component, old: Component) -> Component:
        if type(new) is not Spoiled and type(old) is not Spoiled:
            return np.where(mask, new, old)
        value = np.where(mask, value_of(new), value_of(old))
        return spoiled(value, np.where(mask, cause_of(new), cause_of(old)))

    def _gather(self, cells: list[Component], kept: Any) -> list[Component]:
        values, causes = [lanes.gather(list(map(f, cells)), kept) for f in (value_of, cause_of)]
        return list(map(spoiled, values, causes))

    def _scatter(self, part: Component, kept: Any, rest: Component, width: int) -> Component:
        value = lanes.scatter(value_of(part), kept, value_of(rest), width)
        if type(part) is not Spoiled and type(rest) is not Spoiled:
            return value
        return spoiled(value, lanes.scatter(cause_of(part), kept, cause_of(rest), width))

    # Control

    control_if = _region(HostileMachine.control_if, 1)
    control_while = _region(HostileMachine.control_while, 1)
    control_switch = _region(HostileMachine.control_switch, 2)
    control_loop = _region(HostileMachine.control_loop)
    control_body = _region(HostileMachine.control_body)

    def _note_condition(self, address: int, depth: int) -> None:
        """All that the branch may change is undefined once its paths meet again."""
        if not (causes := self._unwrap(depth)):
            return
        cause = _any(causes) * self.mask
        if not np.count_nonzero(cause):
            return
        self._stray(cause)
        if region := self._regions.decided_by(address):
            _, doubt = self._doubts.setdefault(region.address, (region, np.zeros_like(self.lost)))
            doubt[self.lanes] = np.maximum(doubt[self.lanes], cause)
        else:
            self._lose(cause)

    # Memory

    def op_read(self, memory: int, words: tuple[int, ...], kinds: str) -> None:
        cause, bank = _any(self._unwrap(1)), self.batch.banks[memory]
        at, shadow = self.stack[-1][0] + bank.start, self._shadows[id(bank.words)]
        super().op_read(memory, words, kinds)
        copies = self._copies(bank)
        found = [_either(cause, shadow[copies, at + word]) for word in words]
        if sum(other.words is bank.words for other in self.batch.banks) > 1:
            # Overlapping buffers convert where a device would reinterpret, and that may lose bits.
            held = [bank.words[copies, at + word] for word in words]
            lost = [lanes.as_word(x) != word for x, word in zip(self.stack[-1], held, strict=True)]
            found = list(map(_either, found, [each * self._causes.overflow for each in lost]))
        self.stack[-1] = tuple(map(spoiled, self.stack[-1], found))

    def op_write(self, memory: int, words: tuple[int, ...]) -> None:
        self._lose(_any(self._unwrap(1)))
        causes, bank = tuple(map(cause_of, self.stack[-2])), self.batch.banks[memory]
        self._unwrap(2)
        parts = self._copies(bank), self.stack[-1][0] + bank.start, *causes
        copies, at, *written = self._spread(parts, self.running())
        super().op_write(memory, words)
        for word, cause in zip(words, written, strict=True):
            self._shadows[id(bank.words)][copies, at + word] = cause

    def op_atomic(self, memory: int, operation: str, count: int) -> None:
        self._operands, self._found = self._unwrap(count + 1), DEFINED
        self._lose(_any(self._operands[:1]))
        super().op_atomic(memory, operation, count)
        self._spoil(self._found)

    def _atomic(
        self, words: Any, addresses: Any, operation: str, operands: list[Components], positions: Any
    ) -> Components:
        shadow = self._shadows[id(words)].reshape(-1)
        if self._operands:
            np.maximum.at(shadow, *self._spread((addresses, _any(self._operands)), positions))
        self._found = _either(self._found, shadow[addresses])
        return super()._atomic(words, addresses, operation, operands, positions)

    def op_image(self, action: str, type_name: str, count: int) -> None:
        self._operands, self._found = self._unwrap(count + 1), DEFINED
        place = _any(self._operands[: 2 + ("MS" in type_name)])
        if action not in ("Load", "Size", "Samples"):
            self._lose(place)
        super().op_image(action, type_name, count)
        self._spoil(_either(place, self._found))

    def _load_texel(self, image: Image, texel: Component, inside: Component) -> Components:
        causes = self._shadows[id(image.texels)].reshape(-1, 4)[texel]
        self._found = _either(self._found, causes.max(axis=-1))
        return super()._load_texel(image, texel, inside)

    def _store_texel(self, image: Image, texel: Any, *channels: Any, at: Any) -> None:
        causes = self._spread(self._operands[-1] if self._operands else (DEFINED,) * 4, at)
        for channel in range(len(image.bits)):
            self._shadows[id(image.texels)].reshape(-1, 4)[texel, channel] = causes[channel]
        super()._store_texel(image, texel, *channels, at=at)

    # The rest of the pipeline

    def op_texture(self, action: str, type_name: str, names: tuple[str, ...]) -> None:
        self._operands, self._found, self._flagged = self._unwrap(len(names) + 1), DEFINED, NONE
        cause = _any(self._operands)
        if action in ("fetch", "size"):
            self._stray(cause)
        super().op_texture(action, type_name, names)
        self._spoil(_any([(cause, self._found, self._flagged_cause())]))

    def _texture(self, handle: int, type_: Opaque) -> tuple[Levels, Sampler]:
        if isinstance(image := self.batch.handles[handle], Image):
            by_row = self._shadows[id(image.texels)].reshape(len(image.texels), -1).max(axis=1)
            self._found = _either(self._found, by_row[self.batch.rows[self.lanes]])
        return super()._texture(handle, type_)

    def op_derivative(self, which: str) -> None:
        causes = self._unwrap(1)
        self._operands, self._found, self._flagged = [], DEFINED, NONE
        super().op_derivative(which)
        self._spoil_each([tuple(map(_in_quads, each)) for each in causes])
        self._spoil(_either(self._found, self._flagged_cause()))

    def _note_derivative(self, where: Component) -> None:
        """A neighbour counts too: its operands, and whether it should be here at all."""
        super()._note_derivative(where)
        astray = self._astray()[self.lanes]
        cause = _either(astray, _any(self._operands))
        if np.count_nonzero(cause):
            self._found = _either(self._found, _in_quads(cause))
            self._stray(_in_quads(astray))

    def _astray(self) -> Cause:
        """For each lane of the batch, why it may belong elsewhere."""
        return _any([(self.lost, *[doubt for _, doubt in self._doubts.values()])])

    def op_subgroup(self, operation: str, count: int) -> None:
        operands, causes = self._unwrap(count), self._astray().copy()
        super().op_subgroup(operation, count)
        causes[self.lanes] = np.maximum(causes[self.lanes], _any(operands) * self.mask)
        if np.count_nonzero(causes):
            numbers, _ = self._in_subgroups(np.arange(len(causes)))
            worst = np.zeros(numbers[-1] + 1, np.int32)
            np.maximum.at(worst, numbers, causes)
            self._spoil(worst[numbers[self.lanes]])

    def _vertex(self) -> Components:
        """The values, then their causes, which are negative where nothing was stored."""
        outputs = super()._vertex()
        return *map(value_of, outputs), *self.causes_in(outputs)

    def causes_in(self, outputs: Components) -> list[Cause]:
        pairs = zip(outputs, self.unwritten_outputs, strict=True)
        return [-cause_of(now) if now is first else cause_of(now) for now, first in pairs]

    def op_event(self, name: str, count: int) -> None:
        causes = self._unwrap(count)
        self._record(name, count, tuple([cause for each in causes for cause in each]))

    def op_uninterpreted(self, name: str, kinds: str, count: int) -> None:
        cause = _any(self._unwrap(count))
        super().op_uninterpreted(name, kinds, count)
        self._spoil(cause)

    def op_print(self, text: str, count: int) -> None:
        self._lose(_any(self._unwrap(count)))
        super().op_print(text, count)


def _select(cells: Sequence[Component], wanted: tuple[int, ...], offset: Component) -> Components:
    at = value_of(offset)
    if not at.ndim:
        found = lanes.select(cells, wanted, at)
    else:
        reach = cells[min(wanted) : max(wanted) + int(at.max()) + 1]
        if Spoiled in map(type, reach):
            wanted = tuple([cell - min(wanted) for cell in wanted])
            values, causes = [
                lanes.select(list(map(part, reach)), wanted, at) for part in (value_of, cause_of)
            ]
            found = tuple(map(spoiled, values, causes))
        else:
            found = lanes.select(cells, wanted, at)
    return tuple([spoiled(component, cause_of(offset)) for component in found])
