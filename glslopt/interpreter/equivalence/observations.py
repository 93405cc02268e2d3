"""Lays out all that a run shows as tables with a line for each row, and compares such tables."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from glslopt.interpreter.results import Result

Tables = dict[str, Any]
DISCARD, VERTEX_COUNT = "#discarded", "#vertices"
# What decides which other results exist at all.
STRUCTURE = (DISCARD, VERTEX_COUNT)


def tables_of(result: Result, most_vertices: int, emitted: frozenset[str]) -> Tables:
    """`emitted` names the outputs that have an axis of vertices, if any are emitted."""
    found: Tables = {DISCARD: result.discarded}
    by_vertex: Tables = {}
    if vertices := result.vertices:
        found[VERTEX_COUNT] = vertices.count
        by_vertex = {"#starts_strip": vertices.starts_strip, "#stream": vertices.stream}
        by_vertex |= {name: result[name] for name in emitted}
    for name, value in result.items():
        found[name] = _joined(value, result.rows)
    for name, value in by_vertex.items():
        found[name] = np.zeros((result.rows, most_vertices, *value.shape[2:]), value.dtype)
        found[name][:, : value.shape[1]] = value[:, :most_vertices]
    digests = found["#prints"] = np.zeros(result.rows, np.uint32)
    for row, message in result.prints:
        digests[row] = zlib.crc32(message.encode(errors="replace"), int(digests[row]))
    return {name: _joined(value, result.rows) for name, value in found.items()}


def _joined(value: Any, rows: int) -> Any:
    if isinstance(value, list):
        return np.hstack([_joined(element, rows) for element in value])
    return value.reshape(rows, -1)


def distance(a: Any, b: Any) -> Any:
    """Zero where they are the same, as any two NaNs are, and infinite where only one is finite."""
    with np.errstate(all="ignore"):
        a, b = a.astype(np.float64), b.astype(np.float64)
        gap = np.nan_to_num(abs(a - b), nan=np.inf, posinf=np.inf)
        return np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0.0, gap)
