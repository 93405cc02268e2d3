"""Records the calls that leave a shader, such as traces, as tables of a fixed size."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from glslopt.language.builtins.kernels_linear import Component

CALLS, INTEGERS, FLOATS = "#calls", "#integer arguments", "#float arguments"
ARGUMENTS = (INTEGERS, FLOATS)
_ROW_LENGTH, _LEAST_LENGTH = 256, 32  # of the tapes of one row together, and of each


class EventTapes:
    """Each invocation writes its arguments along a tape. Past the end it adds to what is there."""

    def __init__(self, rows: int, invocations: int) -> None:
        self.rows = rows
        shape = rows * invocations, max(_ROW_LENGTH // invocations, _LEAST_LENGTH)
        self._names = np.zeros(shape[0], np.uint32)
        self._values = {INTEGERS: np.zeros(shape, np.int64), FLOATS: np.zeros(shape)}
        self._causes = {name: np.zeros(shape, np.int32) for name in ARGUMENTS}
        self._written = {name: np.zeros(shape[0], int) for name in ARGUMENTS}

    def record(
        self, invocations: Any, name: str, scalars: Sequence[Component], causes: Sequence[Any]
    ) -> None:
        """`causes` tells where each scalar is undefined. It may be empty."""
        self._names[invocations] = self._names[invocations] * 31 + zlib.crc32(name.encode())
        for number, scalar in enumerate(scalars):
            tape = FLOATS if scalar.dtype.kind == "f" else INTEGERS
            values = self._values[tape]
            laps, column = np.divmod(self._written[tape][invocations], values.shape[1])
            at = invocations, column
            values[at] += scalar.astype(values.dtype) * (2 * laps + 1)
            self._written[tape][invocations] += 1
            if causes:
                self._causes[tape][at] = np.maximum(self._causes[tape][at], causes[number])

    def tables(self) -> dict[str, Any]:
        names = self._names.reshape(self.rows, -1)
        digests = (names * (2 * np.arange(names.shape[1]) + 1)).sum(axis=1, keepdims=True)
        return {CALLS: digests, **self._by_row(self._values)}

    def causes(self) -> dict[str, Any]:
        return self._by_row(self._causes)

    def _by_row(self, tapes: dict[str, Any]) -> dict[str, Any]:
        return {name: tape.reshape(self.rows, -1) for name, tape in tapes.items()}
