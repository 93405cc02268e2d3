"""Values and results as JSON can hold them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import Module
from glslopt.interpreter.results import Event, Result
from glslopt.language.types import Numeric

_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def plain(value: Any) -> Any:
    """Nested lists. A float has the fewest digits that read back the same, or else its name."""
    if isinstance(value, Mapping):
        return {name: plain(part) for name, part in value.items()}
    if isinstance(value, (list, tuple)) or np.ndim(value):
        return [plain(part) for part in value]
    if np.asarray(value).dtype.kind == "f":
        return float(str(value)) if math.isfinite(value) else _NOT_FINITE[str(value)]
    return np.asarray(value).item()


def plain_result(module: Module, result: Result) -> dict[str, Any]:
    """Matrices are flat, and a run of one row has no axis of rows."""
    by_row: dict[str, Any] = {}
    shared: dict[str, Any] = {}
    for port in module.outputs:
        value = result[port.name]
        if isinstance(port.type, Numeric) and port.type.is_matrix:
            value = value.reshape((*value.shape[:-2], port.type.size))
        (by_row if port.role == "output" else shared)[port.name] = value
    if result.discarded.any():
        by_row["#discarded"] = result.discarded
    if result.vertices is not None:
        by_row["#vertices"] = result.vertices.count
        by_row["#starts_strip"] = result.vertices.starts_strip
        by_row["#stream"] = result.vertices.stream
    if result.rows == 1:
        by_row = {name: value[0] for name, value in by_row.items()}
    shown = {name: plain(value) for name, value in (by_row | shared).items()}
    return shown | ({"#events": list(map(plain_event, result.events))} if result.events else {})


def plain_event(event: Event) -> dict[str, Any]:
    arguments = [value if len(value) > 1 else value[0] for value in event.arguments]
    return {"row": event.row, "call": event.name, "arguments": plain(arguments)}
