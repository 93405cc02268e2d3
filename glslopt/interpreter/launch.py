"""One run: lays the inputs out, cuts the invocations into batches, and collects what they give."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import PATCH_CAPACITY, Module, Port
from glslopt.interpreter import lanes
from glslopt.interpreter.batch import Bank, Batch
from glslopt.interpreter.control import Options, Step
from glslopt.interpreter.errors import DESCRIPTIONS, InputError
from glslopt.interpreter.images import Image
from glslopt.interpreter.inputs import Bindings, cells_of, handle_for
from glslopt.interpreter.machine import Machine
from glslopt.interpreter.results import Event, Result, Vertices
from glslopt.interpreter.subgroups import system_value
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.builtins.kernels_linear import Component
from glslopt.language.stages import Stage
from glslopt.language.types import Numeric, Opaque
from glslopt.tree.source import Diagnostic

# Wider batches spread Python's cost for each instruction, and narrower ones stay in the cache.
BATCH_WIDTH = 1 << 14
_CELL_BUDGET = 1 << 25  # scalars that a batch may hold in variables
_ROW_NUMBERS = (
    *("gl_VertexID", "gl_VertexIndex", "gl_PrimitiveID", "gl_PrimitiveIDIn"),
    *("gl_WorkGroupID", "gl_LaunchIDEXT", "gl_LaunchIDNV"),
)
_ROW_COUNTS = ("gl_NumWorkGroups", "gl_LaunchSizeEXT", "gl_LaunchSizeNV")
_DEFAULTS = {
    "gl_FragCoord": (0.5, 0.5, 0.5, 1.0),
    "gl_FrontFacing": (True,),
    "gl_SampleMaskIn": (1,),
    "gl_SamplePosition": (0.5, 0.5),
    "gl_NumSamples": (1,),
    "gl_DepthRange.far": (1.0,),
    "gl_DepthRange.diff": (1.0,),
}


class Launch:
    """A row is one invocation, or one primitive, patch or dispatch with all its invocations."""

    def __init__(
        self,
        module: Module,
        steps: Sequence[Step],
        options: Options,
        bindings: Bindings,
        rows: int,
        groups: tuple[int, int, int],
        group_size: tuple[int, int, int],
    ) -> None:
        self.module, self.steps, self.options, self.bindings = module, steps, options, bindings
        self.rows, self.groups, self.group_size = rows, groups, group_size
        self.handles: list[Any] = [None]  # so that handle 0 can mean "the texture's own sampler"
        self.images: dict[Port, list[Image]] = {}
        self.varying: list[tuple[list[int], Any]] = []  # cells, and a row of values for each
        zeros, unset = lanes.fillers(0.0), lanes.fillers(options.fill)
        self.cells = [zeros[kind] for kind in module.global_kinds]
        for cell in module.output_cells:
            self.cells[cell] = unset[module.global_kinds[cell]]
        for port in module.inputs:
            if port.memory is None:
                self.place(port, bindings, self.cells, self.varying)
        self.banks = [self._bank(number) for number in range(len(module.memories))]
        self.outputs: dict[Port, Any] = {}
        self.discarded, self.hazards = np.zeros(rows, bool), np.zeros(rows, np.uint16)
        self.prints: list[tuple[int, str]] = []
        self.events: list[Event] = []
        self.emitted: list[Any] = []  # tables of the row, the stream, the strip flag, the outputs

    def place(
        self,
        port: Port,
        bindings: Bindings,
        cells: list[Component],
        varying: list[tuple[list[int], Any]],
    ) -> None:
        """Put a port's value in its cells, or in `varying` if it differs between rows."""
        value = bindings.values.get(port)
        if isinstance(port.type, Opaque):
            targets = cells_of(port)
            objects = value or [handle_for(port, None) for _ in targets]
            if port.type.family == "image":
                self.images[port] = objects
            value = np.arange(len(objects), dtype=np.int32) + len(self.handles)
            self.handles += objects
        elif value is not None:
            targets = cells_of(port, value.shape[bindings.has_rows(port) :])
            if bindings.has_rows(port) and len(value) != 1:
                varying.append((targets, value.reshape(len(value), len(targets)).T))
                return
        elif port.name in _ROW_NUMBERS and self.rows > 1:
            varying.append(
                ([port.offset], np.arange(self.rows, dtype=DTYPES[port.type.kind])[None])
            )
            return
        elif default := port.default or self._default(port.name):
            targets, value = cells_of(port), np.array(default, DTYPES[port.type.kind])
        else:
            return
        for cell, component in zip(targets, value.flat, strict=False):
            cells[cell] = component

    def _default(self, name: str) -> tuple[float, ...] | None:
        if name in _ROW_COUNTS:
            return self.rows, 1, 1
        if name != "gl_PatchVerticesIn":
            return _DEFAULTS.get(name)
        lengths = [
            value.shape[self.bindings.has_rows(port)]
            for port, value in self.bindings.values.items()
            if port.role == "input" and port.dimensions[:1] == (None,)
        ]
        return (max(lengths, default=PATCH_CAPACITY),)

    def _bank(self, number: int) -> Bank:
        memory, bindings = self.module.memories[number], self.bindings
        if memory.scope != "buffer":
            copies = self.rows if memory.scope == "patch" else 0
            owner = "row" if memory.scope == "patch" else "group"
            return Bank(np.full((copies, memory.size), float(self.options.fill)), 0, owner)
        given = {port: value for port, value in bindings.values.items() if port.memory == number}
        lengths = {
            value.shape[bindings.has_rows(port) + port.dimensions.index(None)]
            for port, value in given.items()
            if None in port.dimensions
        }
        length, has_rows = max(lengths, default=0), any(map(bindings.has_rows, given))
        size = memory.size + (length + 1) * memory.tail_stride
        words = np.zeros((self.rows if has_rows else 1, size))
        for port, value in given.items():
            shape = value.shape[bindings.has_rows(port) :]
            words[:, word_grid(port, shape)] = lanes.as_word(value)
        return Bank(words, length, "row" if has_rows else "")

    def machines(self) -> Iterator[Machine]:
        """A machine for each batch, with its globals initialized. Run it before taking the next."""
        size, per_row = math.prod(self.group_size), math.prod(self.groups)
        count = self._groups_in_a_batch()
        for first in range(0, self.rows * per_row, count):
            numbers = np.arange(first * size, min(first + count, self.rows * per_row) * size)
            real = len(numbers)
            if self.options.has_quads and real % 4:
                numbers = np.append(numbers, [numbers[-1]] * (-real % 4))
            batch = Batch.of(numbers // (size * per_row), size, self.banks, self.handles)
            batch.helpers[real:] = True
            for bank in self.banks:
                if bank.owner == "group":
                    bank.words = np.full(
                        (real // size, bank.words.shape[1]), float(self.options.fill)
                    )
            machine = self._machine(batch)
            self._set_system_values(machine.spaces["global"], numbers)
            machine.call(0)
            yield machine
            self._collect(machine, real)

    def _groups_in_a_batch(self) -> int:
        module, size = self.module, math.prod(self.group_size)
        cells = len(module.global_kinds) + sum([routine.frame_size for routine in module.routines])
        cells += 2 * sum([m.size for m in module.memories if m.scope == "group"]) // size
        width = min(BATCH_WIDTH, _CELL_BUDGET // max(cells, 1))
        return max(width // size // 4 * 4, 4 if size == 1 else 1)

    def _machine(self, batch: Batch, kind: type[Machine] = Machine) -> Machine:
        machine = kind(self.module, self.steps, batch, list(self.cells), self.options)
        machine.unwritten_outputs = tuple([self.cells[cell] for cell in self.module.output_cells])
        spread(self.varying, batch.rows, machine.spaces["global"])
        return machine

    def _set_system_values(self, cells: list[Component], numbers: Any) -> None:
        ports = [port for port in self.module.ports if port.role == "system"]
        if not ports:
            return
        size = math.prod(self.group_size)
        local = np.unravel_index(numbers % size, self.group_size, "F")
        group = np.unravel_index(numbers // size % math.prod(self.groups), self.groups, "F")
        for port in self.module.inputs:
            if port.name == "gl_WorkGroupID":
                group = tuple([cells[cell] for cell in cells_of(port)])
        values: dict[str, Any] = {
            "gl_NumWorkGroups": np.array(self.groups),
            "gl_WorkGroupID": group,
            "gl_LocalInvocationID": local,
            "gl_GlobalInvocationID": [group[i] * self.group_size[i] + local[i] for i in range(3)],
            "gl_LocalInvocationIndex": [numbers % size],
            "gl_InvocationID": [numbers % size],
        }
        is_grouped = size > 1 or Stage(self.module.stage).has_work_groups
        index = numbers % size if is_grouped else np.arange(len(numbers))
        for port in ports:
            if port.name not in values:
                values[port.name] = system_value(port.name, self.options.subgroup_size, index, size)
            for cell, component in zip(cells_of(port), values[port.name], strict=True):
                cells[cell] = component.astype(DTYPES[port.type.kind])

    def keep(self, port: Port, cells: Sequence[Component], rows: Any) -> None:
        """Copy a port's value out of a batch in which each lane is one of these rows."""
        start, count = int(rows[0]), int(rows[-1] - rows[0]) + 1
        table = self.kept(port).reshape(self.rows, -1)[start : start + count]
        for column, cell in enumerate(cells_of(port)):
            table[:, column] = cells[cell][:count] if cells[cell].ndim else cells[cell]

    def kept(self, port: Port) -> Any:
        if port not in self.outputs:
            shape = [size or 0 for size in port.shape]
            self.outputs[port] = np.zeros((self.rows, *shape), DTYPES[port.type.kind])
        return self.outputs[port]

    def _collect(self, machine: Machine, real: int) -> None:
        batch = machine.batch
        self.discarded[batch.rows[:real][batch.discarded[:real]]] = True
        if self.options.tracker:
            np.bitwise_or.at(self.hazards, batch.rows[:real], batch.hazards[:real])
        for lane, message in sorted(batch.prints, key=lambda pair: pair[0]):
            self.prints.append((int(batch.rows[lane]), message))
        for lane, name, arguments in sorted(batch.events, key=lambda event: event[0]):
            self.events.append(Event(int(batch.rows[lane]), name, arguments))
        if batch.emissions:
            tables = [
                np.array([batch.rows[ids], np.full(len(ids), stream), starts, *values], float).T
                for ids, stream, starts, values in batch.emissions
            ]
            emitters = np.concatenate([emission.lanes for emission in batch.emissions])
            self.emitted.append(np.concatenate(tables)[np.argsort(emitters, kind="stable")])
        if self.module.stage != "geom":
            for port in self.module.ports:
                if port.role == "output" and port.memory is None:
                    self.keep(port, machine.spaces["global"], batch.rows)

    def result(self) -> Result:
        vertices = self._vertices() if self.module.stage == "geom" else None
        tracker, code = self.options.tracker, self.module.code
        first_addresses = tracker.first_addresses if tracker else {}
        return Result(
            {port.name: self._final_value(port) for port in self.module.outputs},
            self.rows,
            self.discarded,
            vertices,
            tuple(self.prints),
            self.hazards,
            {
                hazard: Diagnostic.at(code[address].span, DESCRIPTIONS[hazard], "warning")
                for hazard, address in first_addresses.items()
            },
            frozenset(tracker.reached if tracker else ()),
            tuple(self.events),
        )

    def _final_value(self, port: Port) -> Any:
        if isinstance(port.type, Opaque):
            contents = [image.contents() for image in self.images[port]]
            return contents if port.dimensions else contents[0]
        if port.memory is not None:
            bank = self.banks[port.memory]
            shape = [bank.length if size is None else size for size in port.shape]
            words = bank.words[:, bank.start + word_grid(port, shape)]
            return lanes.from_word(words if bank.owner else words[0], DTYPES[port.type.kind])
        value = self.kept(port)
        value[self.discarded] = 0
        return value

    def _vertices(self) -> Vertices:
        cells = self.module.output_cells
        table = np.concatenate(self.emitted or [np.zeros((0, 3 + len(cells)))])
        rows = table[:, 0].astype(int)
        count = np.bincount(rows, minlength=self.rows)
        padded = np.zeros((self.rows, count.max(initial=0), table.shape[1]))
        padded[rows, np.arange(len(rows)) - (np.cumsum(count) - count)[rows]] = table
        columns = {cell: 3 + number for number, cell in enumerate(cells)}
        for port in self.module.ports:
            if port.role == "output":
                self._keep_emitted(port, padded, np.array([columns[c] for c in cells_of(port)]))
        return Vertices(count, padded[..., 1].astype(int), padded[..., 2].astype(bool))

    def _keep_emitted(self, port: Port, vertices: Any, columns: Any) -> None:
        shape = (*vertices.shape[:2], *[size or 0 for size in port.shape])
        value = vertices[..., columns].reshape(shape)
        self.outputs[port] = lanes.from_word(value, DTYPES[port.type.kind])


def spread(varying: list[tuple[list[int], Any]], rows: Any, cells: list[Component]) -> None:
    """Give each lane the values of its row."""
    for targets, table in varying:
        for cell, component in zip(targets, table.take(rows, axis=1), strict=True):
            cells[cell] = component


def count_rows(asked: int | None, *bindings: Bindings) -> int:
    counts = {each.rows for each in bindings if each.rows != 1}
    if asked is not None:
        if asked < 0:
            raise InputError(f"cannot run {asked} rows")
        counts.add(asked)
    if len(counts) > 1:
        raise InputError(f"the numbers of rows differ: {' and '.join(map(str, sorted(counts)))}")
    return counts.pop() if counts else 1


def word_grid(port: Port, shape: Sequence[int]) -> Any:
    """The word of each scalar, in an array of this shape."""
    assert isinstance(port.type, Numeric)
    counts = (*shape[: len(port.dimensions)], port.type.size)
    grid = np.array(port.offset)
    for count, stride in zip(counts, port.strides, strict=True):
        grid = grid[..., None] + np.arange(count) * stride
    return grid.reshape(shape)
