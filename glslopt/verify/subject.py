"""One stage, compiled to be compared, and how it is launched."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from glslopt.analysis.evaluation_precision import EvaluationPrecisions
from glslopt.backends.bytecode import Port
from glslopt.backends.bytecode.compiler import compile_with_names
from glslopt.backends.bytecode.precisions import spelled
from glslopt.backends.bytecode.storage import INCOMING
from glslopt.interpreter.batch import Batch, Tracker
from glslopt.interpreter.control import Options, Step
from glslopt.interpreter.images import Image
from glslopt.interpreter.inputs import Bindings, cells_of
from glslopt.interpreter.interpreter import Interpreter
from glslopt.interpreter.launch import Launch, word_grid
from glslopt.interpreter.machine import Machine, decode
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.stages import Stage
from glslopt.language.types import Opaque
from glslopt.tree.nodes import Program
from glslopt.verify.cases import QUAD, image_texels
from glslopt.verify.causes import Causes
from glslopt.verify.events import EventTapes
from glslopt.verify.feeding import Feed
from glslopt.verify.hostile import HostileMachine
from glslopt.verify.matching import Key
from glslopt.verify.regions import Regions
from glslopt.verify.sharing import Sharing
from glslopt.verify.tracing import TracingMachine, spoiled, value_of

_ONE = (1, 1, 1)
_SHARED_WORDS = np.random.default_rng(0).integers(0, 4, 251)  # valid as any kind, and as indices


class Conditions(NamedTuple):
    """All about a run but its inputs."""

    rows: int
    fill: float  # what is undefined holds this
    groups: tuple[int, int, int] = _ONE
    # With this, only one invocation of each row runs, or overlapping buffers would make races.
    sharing: Sharing | None = None
    subgroup_size: int = QUAD


class Subject:
    """Raises Unsupported."""

    def __init__(
        self, program: Program, defined: frozenset[str], constants: Mapping[int, int] | None = None
    ) -> None:
        self.module, self.variables = compile_with_names(program, defined, constants)
        self._program, self.shader = program, Interpreter(self.module)
        self.regions = Regions(self.module)
        self.has_subgroups = any(op == "subgroup" for op, _, _ in self.module.code) or any(
            port.used and "Subgroup" in port.name for port in self.module.ports
        )
        # Whether each four rows can see each other.
        self.joins_rows = self.shader.has_quads or (
            self.has_subgroups and not Stage(self.module.stage).has_work_groups
        )
        self.step_limit = 0
        self.names: Mapping[Key, str] = {}  # the first shader's, where this one's are others
        self.feeds: Sequence[Feed] | None = None  # from the stage before, if that is linked to it
        self.fixed: Mapping[str, Any] = {}  # inputs that have the same value in every case

    def name_of(self, port: Port) -> str:
        return self.names.get((port.role == "output", port.name), port.name)

    @cached_property
    def steps(self) -> list[Step]:
        return decode(self.module, HostileMachine)

    @cached_property
    def least_precisions(self) -> str:
        """Those of the instructions on a driver that folds no constant expression."""
        reduced = EvaluationPrecisions(self._program, folds=False).reduced
        return spelled(len(self.module.code), self.variables.sites, reduced)

    @cached_property
    def tracing_steps(self) -> list[Step]:
        return decode(self.module, TracingMachine)


class HostileLaunch(Launch):
    def __init__(
        self, subject: Subject, steps: Sequence[Step], inputs: Mapping[str, Any], under: Conditions
    ) -> None:
        module, self.subject = subject.module, subject
        limit, has_quads = subject.step_limit, subject.shader.has_quads
        options = Options(limit, under.fill, has_quads, Tracker(), under.subgroup_size, True)
        sizes = (_ONE, _ONE) if under.sharing else (under.groups, module.group_size)
        bindings = Bindings(module.inputs, inputs, "the shader")
        super().__init__(module, steps, options, bindings, under.rows, *sizes)
        self.volatile: set[object] = set()
        if under.sharing:
            self._share(under.sharing)
        # Of buffers, images and incoming payloads, to tell what a run changed.
        self.initial = {
            port.name: self._final_value(port)
            for port in module.outputs
            if port.used and port.role != "output"
        }
        for port in module.inputs:
            if port.used and port.qualifiers & INCOMING:
                given = bindings.values.get(port, DTYPES[port.type.kind](0))
                shape = [size or 0 for size in port.shape]
                self.initial[port.name] = np.broadcast_to(given, (self.rows, *shape))
        has_events = any(op == "event" for op, _, _ in module.code)
        invocations = math.prod([*self.groups, *self.group_size])
        self.tapes = EventTapes(self.rows, invocations) if has_events else None

    def _share(self, sharing: Sharing) -> None:
        ports = {self.subject.name_of(port): port for port in self.module.inputs if port.used}
        starts = {
            port.memory: sharing.starts[name]
            for name, port in ports.items()
            if name in sharing.starts and port.memory is not None
        }
        size = max([at + self.banks[n].words.shape[1] for n, at in starts.items()], default=0)
        words = np.tile(np.resize(_SHARED_WORDS, size).astype(float), (self.rows, 1))
        for number, start in starts.items():
            bank = self.banks[number]
            bank.words, bank.start, bank.owner = words, start, "row"
        images: dict[Port, Image] = {}
        for name, port in ports.items():
            if model := sharing.images.get(name):
                assert isinstance(model.type, Opaque)
                if model not in images:
                    texels = np.repeat(image_texels(model.type)[None], self.rows, axis=0)
                    images[model] = Image(texels, model.type, model.format)
                for cell in cells_of(port):
                    self.handles[self.cells[cell]] = images[model]
                if port in self.images:
                    self.images[port] = [images[model]] * len(self.images[port])
            if name in sharing.volatile:
                self.volatile.update(self.images.get(port, [port.memory]))

    def _groups_in_a_batch(self) -> int:
        """A dispatch stays whole, so that both shaders' atomics come in the same order."""
        per_row, count = math.prod(self.groups), super()._groups_in_a_batch()
        return max(count // per_row, 1) * per_row

    def _machine(self, batch: Batch, kind: type[Machine] = HostileMachine) -> Machine:
        machine = super()._machine(batch, kind)
        assert isinstance(machine, HostileMachine)
        machine.volatile, machine.reads = self.volatile, {}
        if self.tapes:
            machine.tapes = self.tapes
            machine.first_invocation = batch.rows[0] * math.prod([*self.groups, *self.group_size])
        return machine


class TracingLaunch(HostileLaunch):
    """Also finds the cause of each undefined result. It is negative if nothing was stored there."""

    def trace(self, causes: Causes, undefined_inputs: Mapping[str, Any]) -> None:
        self._causes, self._undefined_inputs = causes, undefined_inputs
        self._found: dict[Port, Any] = {}
        self.lost, self.strayed = np.zeros(self.rows, np.int32), np.zeros(self.rows, bool)
        texels = [image.texels for image in self.handles if isinstance(image, Image)]
        self._shadows = {id(each): np.zeros(each.shape, np.int32) for each in texels}
        for number, memory in enumerate(self.module.memories):
            self._add_shadow(number, memory.scope != "buffer")
        given = {port.name for port in self.module.inputs}
        for port in self.module.outputs:
            if port.role == "output" and port.memory is None and port.name not in given:
                for cell in cells_of(port):
                    self.cells[cell] = spoiled(self.cells[cell], causes.of_variable(port.name))

    def _add_shadow(self, memory: int, starts_undefined: bool) -> None:
        words = self.banks[memory].words
        cause = self._unwritten(memory) if starts_undefined else 0
        self._shadows[id(words)] = np.full(words.shape, cause, np.int32)

    def _unwritten(self, memory: int) -> Any:
        return self._causes.of_variable(self.subject.variables.memories[memory])

    def _machine(self, batch: Batch, kind: type[Machine] = TracingMachine) -> Machine:
        machine, subject = super()._machine(batch, kind), self.subject
        assert isinstance(machine, TracingMachine)
        machine.trace(self._causes, subject.variables.unset, subject.regions, self._shadows)
        for number, bank in enumerate(self.banks):
            if bank.owner == "group":
                self._add_shadow(number, True)
        cells = machine.spaces["global"]
        for port in self.module.inputs:
            if (causes := self._undefined_inputs.get(port.name)) is not None and causes.any():
                columns = causes.reshape(self.rows, -1)[batch.rows].T
                for cell, cause in zip(cells_of(port, causes.shape[1:]), columns, strict=True):
                    cells[cell] = spoiled(cells[cell], cause)
        return machine

    def _collect(self, machine: Machine, real: int) -> None:
        assert isinstance(machine, TracingMachine)
        rows, cells, outputs = (
            machine.batch.rows,
            machine.spaces["global"],
            self.module.output_cells,
        )
        np.maximum.at(self.lost, rows, machine.lost)
        self.strayed[rows[machine.strayed]] = True
        found = dict(
            zip(outputs, machine.causes_in(tuple([cells[c] for c in outputs])), strict=True)
        )
        for port in self.module.outputs if self.module.stage != "geom" else ():
            if port.role == "output" and port.memory is None:
                table = self._found.setdefault(port, np.zeros(self.kept(port).shape, np.int32))
                for column, cell in enumerate(cells_of(port)):
                    table.reshape(self.rows, -1)[rows, column] = found[cell]
        for cell in outputs:
            cells[cell] = value_of(cells[cell])
        super()._collect(machine, real)

    def _keep_emitted(self, port: Port, vertices: Any, columns: Any) -> None:
        super()._keep_emitted(port, vertices, columns)
        shape = self.outputs[port].shape
        causes = vertices[..., columns + len(self.module.output_cells) * bool(self.emitted)]
        self._found[port] = causes.reshape(shape).astype(np.int32)

    def causes_in(self, port: Port) -> Any:
        """In the shape of the port's result."""
        if isinstance(port.type, Opaque):
            found = [self._shadows[id(i.texels)][..., : len(i.bits)] for i in self.images[port]]
            return found if port.dimensions else found[0]
        if port.memory is None:
            return self._found[port]
        bank = self.banks[port.memory]
        shape = [bank.length if size is None else size for size in port.shape]
        causes = self._shadows[id(bank.words)][:, bank.start + word_grid(port, shape)]
        if port.role == "output":
            causes = np.where(causes == self._unwritten(port.memory), -causes, causes)
        return causes if bank.owner else causes[0]
