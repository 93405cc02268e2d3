"""Lays out all that a run shows as tables with a line for each row, and compares such tables."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from glslopt.backends.bytecode import Port
from glslopt.verify.events import CALLS
from glslopt.verify.runs import Run

Tables = dict[str, Any]
DISCARD, VERTEX_COUNT = "#discarded", "#vertices"
# What decides which other results exist at all.
STRUCTURE = (DISCARD, VERTEX_COUNT, CALLS)


class Column(NamedTuple):
    """Where a table comes from: a port, or one of a fragment shader's array of colours."""

    port: Port
    element: int | None = None

    @property
    def name(self) -> str:
        return self.port.name if self.element is None else f"{self.port.name}[{self.element}]"


def columns_of(run: Run) -> Iterator[tuple[str, Column]]:
    """By the first shader's names. What a shader does not mention shows nothing."""
    module = run.subject.module
    for port in [port for port in module.outputs if port.used]:
        is_output = port.role == "output"
        is_split = module.stage == "frag" and is_output and port.name != "gl_SampleMask"
        for element in range(port.dimensions[0] or 0) if is_split and port.dimensions else [None]:
            column = Column(port, element)
            yield run.subject.names.get((is_output, column.name), column.name), column


def laid_out(run: Run, values: Mapping[str, Any], most_vertices: int, padding: int = 0) -> Tables:
    """`values` are shaped like results. `padding` stands for vertices that were not emitted."""
    tables = {}
    for name, (port, element) in columns_of(run):
        if (value := values.get(port.name)) is not None:
            if element is not None:
                value = value[:, element]
            elif port.role == "output":
                value = _by_vertex(run, value, most_vertices, padding)
            tables[name] = _joined(value, run.under.rows)
    return tables


def tables_of(run: Run, most_vertices: int) -> Tables:
    result = run.result
    found: Tables = {DISCARD: result.discarded[:, None]}
    if vertices := result.vertices:
        found[VERTEX_COUNT] = vertices.count[:, None]
        found["#starts_strip"] = _by_vertex(run, vertices.starts_strip, most_vertices, 0)
        found["#stream"] = _by_vertex(run, vertices.stream, most_vertices, 0)
    found |= run.events | laid_out(run, result, most_vertices)
    digests = found["#prints"] = np.zeros((result.rows, 1), np.uint32)
    for row, message in result.prints:
        digests[row] = zlib.crc32(message.encode(errors="replace"), int(digests[row, 0]))
    return found


def initial_tables(run: Run) -> Tables:
    """What would show if the run did nothing, where that is defined."""
    nothing = {name: np.zeros_like(table) for name, table in run.events.items()}
    return laid_out(run, run.initial, 0) | nothing


def most_emitted(*runs: Run) -> int:
    return max([int(run.result.vertices.count.max()) for run in runs if run.result.vertices] or [0])


def _by_vertex(run: Run, value: Any, most: int, padding: int) -> Any:
    if not (vertices := run.result.vertices):
        return value
    padded = np.zeros((len(value), most, *value.shape[2:]), value.dtype)
    padded[:, : value.shape[1]] = value[:, :most]
    padded[np.arange(most) >= vertices.count[:, None]] = padding
    return padded


def _joined(value: Any, rows: int) -> Any:
    if isinstance(value, list):
        return np.hstack([_joined(element, rows) for element in value])
    return value.reshape(rows, value.size // rows)


def distance(a: Any, b: Any) -> Any:
    """Zero where they are the same, as any two NaNs are, and infinite where only one is finite."""
    gap = np.zeros(a.shape)
    if (differs := a != b).any():
        with np.errstate(all="ignore"):
            least = float(a.dtype.kind != "f")  # as doubles, large integers may be equal
            a, b = a[differs].astype(np.float64), b[differs].astype(np.float64)
            apart = np.nan_to_num(np.maximum(abs(a - b), least), nan=np.inf, posinf=np.inf)
        gap[differs] = np.where(np.isnan(a) & np.isnan(b), 0.0, apart)
    return gap
