"""Counts how much of a stage's results was really compared."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from glslopt.interpreter.errors import DESCRIPTIONS, Hazard
from glslopt.verify.causes import Causes
from glslopt.verify.trial import Trial


class Tally:
    def __init__(self, causes: Causes) -> None:
        self.cases = self.left_out = self.values = self.undefined_values = 0
        self._causes = causes
        # Results that were wholly defined in some case, or whose defined part varies. A constant
        # alpha beside three undefined channels says next to nothing.
        self._tested: set[str] = set()
        self._spoiled_by: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._fatal: Counter[str | int] = Counter()  # what spoiled whole cases

    def add(self, trial: Trial) -> None:
        before = trial.before
        has_defined, has_undefined = np.zeros((2, before.under.rows), bool)
        for name, causes in trial.causes.items():
            if name not in trial.hidden:
                defined, undefined = self._add_result(trial, name, causes)
                has_defined |= defined
                has_undefined |= undefined
        counted = int(np.count_nonzero(trial.open_rows & (has_defined | ~has_undefined)))
        self.cases += counted
        self.left_out += before.under.rows - counted
        self._fatal.update(before.lost[before.lost != 0].tolist())
        for hazard in (Hazard.BARRIER, Hazard.VERTEX_LIMIT, Hazard.STEP_LIMIT):
            if place := before.result.warnings.get(hazard):
                reason = f"{DESCRIPTIONS[hazard]} ({place.file}:{place.line})"
                self._fatal[reason] += int(np.count_nonzero(before.result.hazards & hazard))

    def _add_result(self, trial: Trial, name: str, causes: Any) -> tuple[Any, Any]:
        """Which rows have a defined value of it, and which an undefined one."""
        table, rows = trial.expected[name], trial.open_rows
        if name in trial.initial:
            is_written = (causes > 0) | (table != trial.initial[name])
        else:
            is_written = (causes >= 0) & ~trial.before.result.discarded[:, None]
        is_written &= rows[:, None]
        is_undefined = is_written & ((causes > 0) | ~np.isfinite(table))
        is_defined = is_written & ~is_undefined
        self.values += int(np.count_nonzero(is_defined))
        self.undefined_values += int(np.count_nonzero(is_undefined))
        counts = np.bincount(np.maximum(causes[is_undefined], self._causes.overflow))
        self._spoiled_by[name].update({int(n): int(counts[n]) for n in np.flatnonzero(counts)})
        has_defined, has_undefined = is_defined.any(axis=1), is_undefined.any(axis=1)
        if (has_defined & ~has_undefined).any() or _varies(table, is_defined):
            self._tested.add(name)
        return has_defined, has_undefined

    def failure(self) -> str | None:
        """Why nothing worth the name was compared, if so."""
        spoiled = sum(self._spoiled_by.values(), Counter[int]())
        if spoiled and not self._tested:
            return f"every output depends on {self._commonest(spoiled)}"
        # Cases that leave at once prove nothing if those that do the work are all undefined.
        is_idle = self._spoiled_by and self._fatal and not self.values
        if self.cases and not is_idle:
            return None
        ((reason, _),) = self._fatal.most_common(1) or [("the stage before gives nothing", 0)]
        if isinstance(reason, str):
            return f"every case that has results is undefined: {reason}"
        return f"every output depends on {self._causes.describe(reason)}"

    def untested(self) -> list[str]:
        return [
            f"'{name}' always depends on {self._commonest(causes)}"
            for name, causes in self._spoiled_by.items()
            if causes and name not in self._tested
        ]

    def _commonest(self, causes: Counter[int]) -> str:
        return self._causes.describe(causes.most_common(1)[0][0])


def _varies(table: Any, is_defined: Any) -> bool:
    first = table[is_defined.argmax(axis=0), np.arange(table.shape[1])]
    return bool((is_defined & (table != first)).any())
