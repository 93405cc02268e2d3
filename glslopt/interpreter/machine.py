"""The instructions that reach beyond one lane: memory, textures, images, quads and primitives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import Module, Unsupported
from glslopt.interpreter import lanes
from glslopt.interpreter.arithmetic import ArithmeticUnit
from glslopt.interpreter.atomics import apply_atomic
from glslopt.interpreter.batch import Bank, Emission
from glslopt.interpreter.control import Step
from glslopt.interpreter.errors import Hazard
from glslopt.interpreter.images import Image
from glslopt.interpreter.lanes import ALL, SCALARS
from glslopt.interpreter.printing import format_message
from glslopt.interpreter.sampling import Lookup
from glslopt.interpreter.subgroups import Subgroups
from glslopt.interpreter.textures import Levels, Sampler
from glslopt.interpreter.uninterpreted import made_up
from glslopt.language.builtins.kernels_linear import Component, Components
from glslopt.language.stages import Stage
from glslopt.language.types import Opaque, builtin_type

_STREAMS = 4


def decode(module: Module, machine: type) -> list[Step]:
    """For Machine, or a class derived from it."""
    steps, handlers = [], _handlers(machine)
    for op, operands, _ in module.code:
        if op == "const":
            operands = (tuple([SCALARS[k](value) for k, value in zip(*operands, strict=True)]),)
        handler, is_control = handlers[op]
        steps.append(Step(handler, operands, is_control))
    return steps


class Machine(ArithmeticUnit):
    # For each lane of a geometry shader: how many vertices it has emitted, and for each stream
    # whether a strip is under way.
    _vertex_counts: Any = None
    _open_strips: Any = None
    unwritten_outputs: Components = ()  # what they hold at first, and after each vertex

    def _copies(self, bank: Bank) -> Component:
        if not bank.owner:
            return np.intp(0)
        return (self.batch.rows if bank.owner == "row" else self.batch.groups)[self.lanes]

    def _spread(self, components: Components, positions: Any) -> list[Any]:
        """Each component as an array over these lanes."""
        return [c[positions] if c.ndim else np.full(len(positions), c) for c in components]

    def op_read(self, memory: int, words: tuple[int, ...], kinds: str) -> None:
        bank, (offset,) = self.batch.banks[memory], self.stack.pop()
        copies, offset = self._copies(bank), offset + bank.start
        found = [bank.words[copies, offset + word] for word in words]
        self.stack.append(tuple(map(lanes.from_word, found, map(SCALARS.__getitem__, kinds))))

    def op_write(self, memory: int, words: tuple[int, ...]) -> None:
        bank, (offset,), value = self.batch.banks[memory], self.stack.pop(), self.stack.pop()
        copies, offsets, *value_ = self._spread(
            (self._copies(bank), offset + bank.start, *value), self.running()
        )
        for word, component in zip(words, value_, strict=True):
            bank.words[copies, offsets + word] = lanes.as_word(component)

    def op_length(self, memory: int) -> None:
        self.stack.append((np.int32(self.batch.banks[memory].length),))

    def op_index_tail(self, memory: int) -> None:
        length = self.batch.banks[memory].length
        stride = self.module.memories[memory].tail_stride
        self.stack[-1] = (self.checked_index(length, length) * stride,)

    def op_locate(self, memory: int, size: int, displacement: int) -> None:
        """Made-up memory repeats without end, so that any address is a valid one."""
        length, index = self.batch.banks[memory].length, (self.stack[-1][0] + displacement) // size
        self.stack[-1] = (index % length if self.options.makes_up and length else index,)
        self.op_index_tail(memory)

    def op_atomic(self, memory: int, operation: str, count: int) -> None:
        bank, operands, (offset,) = self.batch.banks[memory], self.pop(count), self.stack.pop()
        addresses = self._copies(bank) * bank.words.shape[1] + bank.start + offset
        self.stack.append(self._atomic(bank.words, addresses, operation, operands, self.running()))

    def _atomic(
        self, words: Any, addresses: Any, operation: str, operands: list[Components], positions: Any
    ) -> Components:
        addresses, *values = self._spread((addresses, *[v[0] for v in operands]), positions)
        old = apply_atomic(words.reshape(-1), addresses, operation, values)
        return (lanes.scatter(old, positions, np.int32(0), len(self.lanes)),)

    def op_barrier(self) -> None:
        """Lanes run in step, so there is nothing to wait for."""
        if self.tracker:
            groups = self.batch.groups[self.lanes]
            arrived = np.bincount(groups[self.running()], minlength=groups[-1] + 1)
            self.flag(Hazard.BARRIER, arrived[groups] != self.batch.group_size)

    def op_derivative(self, which: str) -> None:
        if len(self.lanes) % 4:
            raise Unsupported.at(self.module.code[self.address].span, "a derivative needs quads")
        self._note_derivative(ALL)
        self.stack[-1] = tuple([lanes.derivative(x, which) for x in self.stack[-1]])

    def _note_derivative(self, where: Component) -> None:
        if not self.tracker:
            return
        if self.mask is not ALL:
            self.flag(Hazard.DERIVATIVE, lanes.whole_quads(~self.mask) & where)
        # What is undefined on one lane now reaches the others of its quad.
        hazards = self.batch.hazards
        quads = np.bitwise_or.reduce(hazards[self.lanes].reshape(-1, 4), axis=1)
        hazards[self.lanes] |= quads.repeat(4) * (self.mask & where)

    def op_subgroup(self, operation: str, count: int) -> None:
        subgroups = self._subgroups(with_helpers=operation.startswith("Quad"))
        self.stack.append(subgroups.run(operation, *self.pop(count)))
        self.flag(Hazard.SUBGROUP, subgroups.undefined)

    def _subgroups(self, with_helpers: bool) -> Subgroups:
        active = (with_helpers | ~self.batch.helpers[self.lanes]) & self.mask
        return Subgroups(self.options.subgroup_size, *self._in_subgroups(self.lanes), active)

    def _in_subgroups(self, lanes_: Any) -> tuple[Any, Any]:
        """Each lane's subgroup and its number there. Without groups, rows make up subgroups."""
        size, span = self.options.subgroup_size, self.batch.group_size
        if span == 1 and not Stage(self.module.stage).has_work_groups:
            span = len(self.batch.rows)
        group, index = np.divmod(lanes_, span)
        return group * -(-span // size) + index // size, index % size

    def op_is_helper(self) -> None:
        self.stack.append((self.batch.helpers[self.lanes],))

    def _for_each_handle(
        self, handles: Component, run: Callable[[int, Component], Components]
    ) -> Components:
        """Lanes may index an array of samplers differently. `run` is told which are its own."""
        if not handles.ndim:
            return run(int(handles), ALL)
        result: Components = ()
        for handle in np.unique(handles if self.mask is ALL else handles[self.mask]).tolist():
            own = handles == handle
            part = run(handle, own)
            result = tuple(
                [np.where(own, *pair) for pair in zip(part, result or part, strict=True)]
            )
        return result

    def _texture(self, handle: int, type_: Opaque) -> tuple[Levels, Sampler]:
        texture = self.batch.handles[handle]
        return texture.levels(type_), texture.sampler

    def op_texture(self, action: str, type_name: str, names: tuple[str, ...]) -> None:
        arguments = dict(zip(names, self.pop(len(names)), strict=True))
        type_, table = _opaque(type_name), self.batch.handles

        def run(handle: int, own: Component) -> Components:
            levels, sampler = self._texture(handle & 0xFFFF, type_)
            is_fragment = self.module.stage == "frag"
            lookup = Lookup(levels, table[handle >> 16] or sampler, arguments, is_fragment)
            result = lookup.run(action)
            if lookup.took_derivatives:
                self._note_derivative(own)
            if self.tracker:
                self.flag(Hazard.INDEX, lookup.out_of_range & own)
            return result

        self.stack[-1] = self._for_each_handle(self.stack[-1][0], run)

    def op_image(self, action: str, type_name: str, count: int) -> None:
        arguments = self.pop(count)

        def run(handle: int, own: Component) -> Components:
            image = self.batch.handles[handle]
            if action in ("Size", "Samples"):
                return tuple(image.size() if action == "Size" else image.samples())
            located = 1 + image.type.multisample
            texel, inside = image.locate(self.batch.rows[self.lanes], *arguments[:located])
            if action == "Load":
                return self._load_texel(image, texel, inside)
            positions = self.running()
            positions = positions[np.broadcast_to(inside & own, self.lanes.shape)[positions]]
            if action != "Store":
                return self._atomic(image.texels, texel * 4, action, arguments[located:], positions)
            self._store_texel(
                image, *self._spread((texel, *arguments[-1]), positions), at=positions
            )
            return ()

        self.stack[-1] = self._for_each_handle(self.stack[-1][0], run)

    def _load_texel(self, image: Image, texel: Component, inside: Component) -> Components:
        return image.load(texel, inside)

    def _store_texel(self, image: Image, texel: Any, *channels: Any, at: Any) -> None:
        image.store(texel, *channels)

    def _stream(self) -> int:
        if self._vertex_counts is None:
            self._vertex_counts = np.zeros(len(self.batch.rows), int)
            self._open_strips = np.zeros((_STREAMS, len(self.batch.rows)), bool)
        return int(np.ravel(self.stack.pop()[0])[0]) % _STREAMS

    def op_emit(self) -> None:
        stream, positions = self._stream(), self.running()
        is_full = self._vertex_counts[self.lanes] >= self.module.max_vertices
        self.flag(Hazard.VERTEX_LIMIT, is_full)
        positions = positions[~is_full[positions]]
        emitting, values = self.lanes[positions], self._spread(self._vertex(), positions)
        starts = ~self._open_strips[stream, emitting]
        words = tuple(map(lanes.as_word, values))
        self.batch.emissions.append(Emission(emitting, stream, starts, words))
        self._vertex_counts[emitting] += 1
        self._open_strips[stream, emitting] = True
        self.stack.append(self.unwritten_outputs)
        self.op_store("global", self.module.output_cells)

    def _vertex(self) -> Components:
        return tuple([self.spaces["global"][cell] for cell in self.module.output_cells])

    def op_end_primitive(self) -> None:
        stream = self._stream()
        self._open_strips[stream, self.lanes[self.running()]] = False

    def op_print(self, text: str, count: int) -> None:
        for lane, values in self._by_lane(self.pop(count)):
            numbers = [[scalar.item() for scalar in value] for value in values]
            self.batch.prints.append((lane, format_message(text, numbers)))

    def op_event(self, name: str, count: int) -> None:
        for lane, values in self._by_lane(self.pop(count)):
            self.batch.events.append((lane, name, values))

    def _by_lane(self, values: list[Components]) -> Iterator[tuple[int, tuple[Components, ...]]]:
        positions = self.running()
        columns = [self._spread(value, positions) for value in values]
        for number, lane in enumerate(self.lanes[positions].tolist()):
            yield lane, tuple([tuple([x[number] for x in value]) for value in columns])

    def op_uninterpreted(self, name: str, kinds: str, count: int) -> None:
        if not self.options.makes_up:
            message = f"the interpreter cannot compute '{name}', but --make-up invents its results"
            raise Unsupported.at(self.module.code[self.address].span, message)
        self.stack.append(made_up(name, kinds, self.pop(count)))


def _opaque(name: str) -> Opaque:
    type_ = builtin_type(name)
    assert isinstance(type_, Opaque)
    return type_


@cache
def _handlers(machine: type) -> dict[str, tuple[Callable[..., Any], bool]]:
    return {
        name.partition("_")[2]: (getattr(machine, name), name.startswith("control_"))
        for name in dir(machine)
        if name.startswith(("op_", "control_"))
    }
