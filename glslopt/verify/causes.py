"""Numbers the reasons why a value may be undefined, so that an array can hold one for each lane."""

from __future__ import annotations

from typing import Any

import numpy as np

from glslopt.interpreter.errors import DESCRIPTIONS, Hazard
from glslopt.tree.source import Diagnostic, Span

Cause = Any  # a number for all lanes, or an array of them
DEFINED: Cause = np.int32(0)


class Causes:
    def __init__(self) -> None:
        self._numbers: dict[str | tuple[Hazard, Span], Cause] = {}
        self.overflow = self.of_variable("")

    def of_variable(self, name: str) -> Cause:
        return self._numbers.setdefault(name, np.int32(len(self._numbers) + 1))

    def of_hazard(self, hazard: Hazard, span: Span) -> Cause:
        return self._numbers.setdefault((hazard, span), np.int32(len(self._numbers) + 1))

    def describe(self, number: int) -> str:
        """Words that follow "depends on"."""
        cause = list(self._numbers)[number - 1]
        if isinstance(cause, str):
            return f"'{cause}', which was never written" if cause else "a number that is not finite"
        place = Diagnostic.at(cause[1], "")
        return f"an undefined value: {DESCRIPTIONS[cause[0]]} ({place.file}:{place.line})"
