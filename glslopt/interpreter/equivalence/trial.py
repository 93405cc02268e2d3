"""Compares two compiled shaders on one set of inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from glslopt.interpreter.equivalence.cases import QUAD
from glslopt.interpreter.equivalence.noise import (
    ROUNDING_NOISE,
    NoisyInterpreter,
    sees_signed_zeros,
)
from glslopt.interpreter.equivalence.observations import (
    DISCARD,
    STRUCTURE,
    Tables,
    distance,
    tables_of,
)
from glslopt.interpreter.errors import DESCRIPTIONS, Hazard
from glslopt.interpreter.interpreter import Interpreter
from glslopt.interpreter.results import Result

# What unwritten storage holds. A result that changes between these is undefined.
FILLS = (7.25, 0.0, -2.5, 1.0, float("nan"))
RELATIVE_TOLERANCE = 1e-5  # these three apply only where rounding may change
ABSOLUTE_TOLERANCE = 1e-6
NOISE_MARGIN = 8
_NOISY_RUNS = 24
# The others only give an undefined value, so code may meet them early if it then drops the value.
_HARMFUL = (Hazard.INDEX, Hazard.DERIVATIVE, Hazard.BARRIER, Hazard.VERTEX_LIMIT, Hazard.STEP_LIMIT)
_REASONS = {
    DISCARD: "one discards and the other does not",
    "#vertices": "they emit different numbers of vertices",
    "#starts_strip": "they end their strips in different places",
    "#stream": "they emit to different streams",
    "#prints": "they print different messages",
}


class Mismatch(NamedTuple):
    row: int
    reason: str


class Run:
    """One shader on one set of inputs."""

    def __init__(
        self, shader: Interpreter, inputs: Mapping[str, Any], rows: int, fill: float
    ) -> None:
        self.shader, self.inputs, self.rows, self.fill = shader, inputs, rows, fill
        self.result: Result = shader.run(inputs, rows=rows, track=True, fill=fill)
        self.is_endless = self.result.hazards & Hazard.STEP_LIMIT != 0
        if shader.has_quads and rows % QUAD == 0:
            self.is_endless = self.is_endless.reshape(-1, QUAD).any(axis=1).repeat(QUAD)
        self.defined = (self.result.hazards == 0) & ~self.is_endless

    def tables(self, most_vertices: int) -> Tables:
        emitted = frozenset(port.name for port in self.shader.outputs if port.role == "output")
        return tables_of(self.result, most_vertices, emitted)

    def with_other_fills(self) -> Iterator[Run]:
        for fill in FILLS:
            if fill != self.fill:
                yield Run(self.shader, self.inputs, self.rows, fill)

    def with_other_sources(self) -> Iterator[Run]:
        """With other fills in the stages that feed this one, if any do."""
        return iter(())

    def with_noise(self, noise: float) -> Iterator[Run]:
        shader = NoisyInterpreter(self.shader.module, self.shader.step_limit, noise)
        for _ in range(_NOISY_RUNS):
            yield Run(shader, self.inputs, self.rows, self.fill)


class Trial:
    """Starts from every entry that differs, and strikes out those that are allowed to."""

    def __init__(self, before: Run, after: Run, exact: bool) -> None:
        self.before, self.after, self.exact = before, after, exact
        self.most_vertices = max(run.shader.module.max_vertices for run in (before, after))
        self.expected = before.tables(self.most_vertices)
        self.found = after.tables(self.most_vertices)
        self.invariant = {p.name for p in before.shader.outputs if "invariant" in p.qualifiers}
        self.open_rows = before.defined.copy()
        self.gaps: Tables = {}
        for name, table in self.expected.items():
            gap = distance(table, self._counterpart(self.found, name, table))
            if table.dtype.kind == "f":
                gap[~np.isfinite(table)] = 0
                if self._may_round(name):
                    gap[gap <= RELATIVE_TOLERANCE * abs(table) + ABSOLUTE_TOLERANCE] = 0
            self.gaps[name] = gap

    def mismatch(self) -> Mismatch | None:
        if self._first():
            self._excuse_unwritten()
        if self._first():
            self._excuse_unwritten_inputs()
        if self._first() and (not self.exact or sees_signed_zeros(self.before.shader.module)):
            noisy = self.before.with_noise(0 if self.exact else ROUNDING_NOISE)
            self._excuse_noise(noisy, self.expected)
        if self._first() and not self.exact:
            self._excuse_noise(self.after.with_noise(ROUNDING_NOISE), self.found)
        return self._first() or self._new_output()

    def _may_round(self, name: str) -> bool:
        return not self.exact and name not in self.invariant

    def _counterpart(self, tables: Tables, name: str, like: Any) -> Any:
        """What a shader lacks, it leaves unwritten."""
        table = tables.get(name, like[:, :0])
        if table.shape == like.shape:
            return table
        padded = np.full(like.shape, self.before.fill).astype(like.dtype)
        padded[self.after.result.discarded] = 0
        padded[:, : table.shape[1]] = table[:, : like.shape[1]]
        return padded

    def _first(self) -> Mismatch | None:
        clean = self.open_rows
        if self.after.shader.has_quads and len(clean) % QUAD == 0:  # hazards spread in a quad
            clean = clean.reshape(-1, QUAD).all(axis=1).repeat(QUAD)
        for hazard in _HARMFUL:
            for row in np.flatnonzero(clean & (self.after.result.hazards & hazard != 0)):
                return Mismatch(int(row), f"only in the second, {DESCRIPTIONS[hazard]}")
        for name, gap in self.gaps.items():
            for row in np.flatnonzero(gap.any(axis=1) & self.open_rows & ~self.after.is_endless):
                return Mismatch(int(row), _REASONS.get(name, f"'{name}' differs"))
        return None

    def _excuse_unwritten(self) -> None:
        for run in self.before.with_other_fills():
            self.open_rows &= run.defined
            for name, table in run.tables(self.most_vertices).items():
                changed = distance(table, self.expected[name]) > 0
                self.gaps[name][changed] = 0
                if name in STRUCTURE:
                    self.open_rows &= ~changed[:, 0]

    def _excuse_unwritten_inputs(self) -> None:
        """Linking may settle one of several, and the new mix can take a branch that no fill did."""
        for run in self.before.with_other_sources():
            for name, table in run.tables(self.most_vertices).items():
                self.open_rows &= ~distance(table, self.expected[name]).any(axis=1)

    def _excuse_noise(self, runs: Iterable[Run], usual: Tables) -> None:
        for run in runs:
            for name, table in run.tables(self.most_vertices).items():
                gap = self.gaps.get(name)
                if gap is None or gap.shape != table.shape:
                    continue
                spread = distance(table, usual[name])
                if name in STRUCTURE:
                    self.open_rows &= spread[:, 0] == 0
                elif self.exact or self._may_round(name):
                    gap[gap <= NOISE_MARGIN * spread] = 0
            if not self._first():
                return

    def _new_output(self) -> Mismatch | None:
        for port in self.after.shader.outputs:
            if port.name not in self.expected and port.role == "output" and port.used:
                table = self.found[port.name]
                written = table != self._counterpart({}, port.name, table)
                for row in np.flatnonzero(written.any(axis=1) & self.open_rows):
                    return Mismatch(int(row), f"only the second writes '{port.name}'")
        return None
