"""Compares two runs on one set of inputs."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from glslopt.interpreter.errors import DESCRIPTIONS, Hazard
from glslopt.verify.events import ARGUMENTS, CALLS
from glslopt.verify.noise import ROUNDING_NOISE, sees_signed_zeros
from glslopt.verify.observations import (
    DISCARD,
    STRUCTURE,
    Tables,
    columns_of,
    distance,
    initial_tables,
    laid_out,
    most_emitted,
    tables_of,
)
from glslopt.verify.runs import Run, TracedRun

RELATIVE_TOLERANCE = 1e-5  # these three apply only where rounding may change
ABSOLUTE_TOLERANCE = 1e-6
NOISE_MARGIN = 8
PLAIN_GAP = 1e-3  # a witness with a smaller one looks like a matter of rounding
# The others only give an undefined value, so code may meet them early if it then drops the value.
HARMFUL = (Hazard.INDEX, Hazard.DERIVATIVE, Hazard.BARRIER, Hazard.VERTEX_LIMIT, Hazard.STEP_LIMIT)
_REASONS = {
    DISCARD: "one discards and the other does not",
    "#vertices": "they emit different numbers of vertices",
    "#starts_strip": "they end their strips in different places",
    "#stream": "they emit to different streams",
    "#prints": "they print different messages",
    CALLS: "they make different calls out of the shader",
    **dict.fromkeys(ARGUMENTS, "they give different arguments to a call out of the shader"),
}


class Mismatch(NamedTuple):
    row: int
    reason: str


class Trial:
    """Starts from every entry that differs, and strikes out those that are allowed to.

    The `hidden` outputs count only through the next stage.
    """

    notes: tuple[str, ...] = ()  # what a case needs, besides its inputs, to show a mismatch

    def __init__(
        self, before: TracedRun, after: Run, exact: bool, hidden: Collection[str] = ()
    ) -> None:
        self.before, self.after, self.exact, self.hidden = before, after, exact, hidden
        self.most_vertices = most_emitted(before, after)
        self.expected, self.found = self._tables(before), self._tables(after)
        self.initial = initial_tables(before)
        # Positive where an entry is undefined, and negative where nothing was stored in it.
        self.causes = laid_out(before, before.undefined, self.most_vertices, padding=-1)
        self.causes |= before.undefined_arguments
        self.invariant = {
            name for name, column in columns_of(before) if "invariant" in column.port.qualifiers
        }
        self.open_rows = before.defined.copy()
        self.gaps = {name: self._gap(name, table) for name, table in self.expected.items()}
        self._add_new_results()

    def of(self, before: TracedRun, after: Run) -> Trial:
        """The same kind of trial, of other runs."""
        return Trial(before, after, self.exact, self.hidden)

    def _tables(self, run: Run) -> Tables:
        tables = tables_of(run, self.most_vertices)
        return {name: table for name, table in tables.items() if name not in self.hidden}

    def _gap(self, name: str, table: Any) -> Any:
        gap = distance(table, self._counterpart(name, table))
        if not gap.any():
            return gap
        if name in self.causes:
            gap[self.causes[name] != 0] = 0
        if table.dtype.kind == "f":
            gap[~np.isfinite(table)] = 0
            if self._may_round(name):
                gap[gap <= RELATIVE_TOLERANCE * abs(table) + ABSOLUTE_TOLERANCE] = 0
        return gap

    def _counterpart(self, name: str, like: Any) -> Any:
        """What the second shader lacks, it leaves as it was."""
        table = self.found.get(name, like[:, :0])
        if table.shape == like.shape:
            return table
        if name in self.initial and self.before.under.sharing and name not in self.before.events:
            return like  # it may have changed under another name
        padded = self.initial[name].copy() if name in self.initial else self._unwritten(like)
        padded[:, : table.shape[1]] = table[:, : like.shape[1]]
        self.found[name] = padded
        return padded

    def _unwritten(self, like: Any) -> Any:
        table = np.full(like.shape, self.before.under.fill).astype(like.dtype)
        table[self.after.result.discarded] = 0
        if (vertices := self.after.result.vertices) and like.size:
            width = like.shape[1] // self.most_vertices
            table[np.arange(like.shape[1]) // width >= vertices.count[:, None]] = 0
        return table

    def _add_new_results(self) -> None:
        self.new = [name for name in self.found if name not in self.expected]
        initial = initial_tables(self.after) if self.new else {}
        for name in self.new:
            table = self.found[name]
            self.expected[name] = initial[name] if name in initial else self._unwritten(table)
            self.gaps[name] = distance(self.expected[name], table)

    def mismatch(self) -> Mismatch | None:
        if self._first() and (not self.exact or sees_signed_zeros(self.before.subject.module)):
            noisy = self.before.with_noise(0 if self.exact else ROUNDING_NOISE)
            self._excuse_noise(noisy, self.expected)
        if self._first() and not self.exact:
            self._excuse_noise(self.after.with_noise(ROUNDING_NOISE), self.found)
        return self._first()

    def _may_round(self, name: str) -> bool:
        return not self.exact and name not in self.invariant

    def _first(self) -> Mismatch | None:
        before, after = self.before, self.after
        is_excused = ~self.open_rows | before.strayed | (before.result.hazards & sum(HARMFUL) != 0)
        clean = ~after.in_quads(is_excused)  # hazards spread in a quad
        for hazard in HARMFUL:
            for row in np.flatnonzero(clean & (after.result.hazards & hazard != 0)):
                return Mismatch(int(row), f"only in the second, {DESCRIPTIONS[hazard]}")
        for name, gap in self.gaps.items():
            widest = gap.max(axis=1, initial=0)
            widest[~self.open_rows | after.is_endless] = 0
            if widest.any():
                row = np.argmax(np.minimum(widest, PLAIN_GAP))
                return Mismatch(int(row), _REASONS.get(name) or self._reason(name))
        return None

    def _reason(self, name: str) -> str:
        twin = dict(columns_of(self.after)).get(name)
        if twin is None:
            return f"only the first writes '{name}'"
        if name in self.new:
            return f"only the second writes '{twin.name}'"
        return f"'{name}' differs" + f" from '{twin.name}'" * (twin.name != name)

    def _excuse_noise(self, runs: Iterable[Run], usual: Tables) -> None:
        for run in runs:
            for name, table in self._tables(run).items():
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
