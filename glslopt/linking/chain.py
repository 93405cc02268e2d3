"""Running the stages of a program in the interpreter, each on what the one before gave."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from glslopt.backends.bytecode import Module, Port
from glslopt.backends.bytecode.module import PATCH_CAPACITY
from glslopt.interpreter import Interpreter
from glslopt.interpreter.equivalence.cases import QUAD, Cases
from glslopt.interpreter.equivalence.noise import NoisyInterpreter
from glslopt.interpreter.equivalence.observations import Tables
from glslopt.interpreter.equivalence.trial import FILLS, Run
from glslopt.linking.varyings import Side, Varying

_NOISY_RUNS = 24
# Each way of interpolating takes its value from another vertex, so that a mix-up shows.
_SHUFFLES = {"noperspective": 1, "centroid": 2, "sample": 3}


class Feed(NamedTuple):
    output: Port
    input: Port
    varying: Varying  # as the consumer declares it


class Stage(NamedTuple):
    shader: Interpreter
    feeds: tuple[Feed, ...] = ()
    hidden: frozenset[str] = frozenset()  # outputs that count only through the next stage
    fixed: Mapping[str, Any] = {}
    sources: Any = slice(None)  # the row of the stage before that stands for each of its rows


def ports_of(side: Side, module: Module) -> dict[tuple[str, str, str], tuple[Port, Varying]]:
    """By block, name and the members below, which is how two stages agree on them."""
    role = "input" if side.storage.value == "in" else "output"
    found = {}
    for varying in side.varyings:
        roots = [varying.name]
        if varying.has_instance:
            roots = [f"{owner}.{varying.name}" for owner in (varying.block, varying.symbol.name)]
        for port in module.ports:
            for root in roots:
                if port.role == role and f"{port.name}.".startswith(f"{root}."):
                    found[(*varying.key, port.name[len(root) :])] = port, varying
    return found


def vertex_shape(port: Port, varying: Varying, side: Side) -> tuple[object, ...]:
    return port.type, port.shape[
        _is_arrayed(varying, side.program.dialect.stage, side.storage.value) :
    ]


def _is_arrayed(varying: Varying, stage: str, direction: str) -> bool:
    stages = ("tesc", "tese", "geom") if direction == "in" else ("tesc",)
    return stage in stages and "patch" not in varying.qualifiers


class StageRun(Run):
    """A row is undefined if any vertex that it is made from is."""

    def __init__(self, stage: Stage, cases: Cases, upstream: StageRun | None, fill: float) -> None:
        self.stage, self.cases, self.upstream = stage, cases, upstream
        fed = {feed.input for feed in stage.feeds}
        inputs = cases.values([port for port in stage.shader.inputs if port not in fed])
        for port in stage.shader.inputs:  # one that is sized by its highest index may have shrunk
            if port.dimensions and isinstance(value := inputs.get(port.name), np.ndarray):
                inputs[port.name] = value[(slice(None), *map(slice, port.shape))]
        sound = np.ones(cases.rows, bool)
        for feed in stage.feeds if upstream else ():
            assert upstream is not None
            inputs[feed.input.name], is_sound = upstream.deliver(feed, stage)
            sound &= is_sound
        if stage.shader.has_quads:
            sound = sound.reshape(-1, QUAD).all(axis=1).repeat(QUAD)
        super().__init__(stage.shader, inputs | dict(stage.fixed), cases.rows, fill)
        self.defined &= sound

    def deliver(self, feed: Feed, receiver: Stage) -> tuple[Any, Any]:
        """The value of a consumer's input for each row, and which rows are defined."""
        rows, value, sound = np.arange(self.rows), self.result[feed.output.name], self.defined
        if vertices := self.result.vertices:
            sound = sound & (vertices.count > 0)
            if not value.shape[1]:
                value = np.zeros((self.rows, 1, *value.shape[2:]), value.dtype)
            value = value[rows, rows // QUAD % np.maximum(vertices.count, 1)]
        if math.isfinite(self.fill):  # an overflow may come out in either way
            sound = sound & np.isfinite(value).reshape(self.rows, -1).all(axis=1)
        value, sound = value[receiver.sources], sound[receiver.sources]
        words, consumer = feed.varying.qualifiers, receiver.shader.module.stage
        if _is_arrayed(feed.varying, consumer, "in"):
            count = np.arange(feed.input.shape[0] or PATCH_CAPACITY)
            if self.shader.module.stage == "tesc":
                return value[:, count % value.shape[1]], sound
            picked = rows[:, None] // QUAD * QUAD + (rows[:, None] + count) % QUAD
            return value[picked], sound[picked].all(axis=1)
        if consumer == "frag" and "flat" in words:
            rows = rows // QUAD * QUAD
        elif consumer == "frag":
            for word in words & _SHUFFLES.keys():
                rows = rows ^ _SHUFFLES[word]
        return value[rows], sound[rows]

    def defined_rows(self) -> Any:
        """Each row, or a defined one in its place, so that few are lost from stage to stage."""
        rows, vertices = np.arange(self.rows), self.result.vertices
        is_usable = self.defined & (vertices.count > 0 if vertices else True)
        usable = rows[is_usable]
        return np.where(is_usable, rows, usable[rows % len(usable)]) if len(usable) else rows

    def tables(self, most_vertices: int) -> Tables:
        tables = super().tables(most_vertices)
        return {name: t[:, :0] if name in self.stage.hidden else t for name, t in tables.items()}

    def with_fill(self, fill: float) -> StageRun:
        return StageRun(
            self.stage, self.cases, self.upstream and self.upstream.with_fill(fill), fill
        )

    def with_other_fills(self) -> Iterator[StageRun]:
        return (self.with_fill(fill) for fill in FILLS if fill != self.fill)

    def with_other_sources(self) -> Iterator[StageRun]:
        for source in self.upstream.with_other_fills() if self.upstream else ():
            yield StageRun(self.stage, self.cases, source, self.fill)

    def with_noise(self, noise: float) -> Iterator[StageRun]:
        shader = NoisyInterpreter(self.shader.module, self.shader.step_limit, noise)
        earlier = self.upstream.with_noise(noise) if self.upstream else repeat(None, _NOISY_RUNS)
        for upstream in earlier:
            yield StageRun(self.stage._replace(shader=shader), self.cases, upstream, self.fill)
