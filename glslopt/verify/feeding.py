"""Gives a stage what the one before it wrote."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from glslopt.backends.bytecode.module import PATCH_CAPACITY, Port
from glslopt.interpreter.results import Result
from glslopt.verify.cases import QUAD

# Each way of interpolating takes its value from another vertex, so that a mix-up shows.
_SHUFFLES = {"noperspective": 1, "centroid": 2, "sample": 3}


class Feed(NamedTuple):
    output: Port
    input: Port
    stages: tuple[str, str]  # the producer and the consumer
    qualifiers: frozenset[str]  # as the consumer declares it

    def deliver(self, value: Any, result: Result, sources: Any) -> Any:
        """The input for each row, from a table like the output's. See `Run.sources`."""
        rows, (producer, consumer) = np.arange(result.rows), self.stages
        if vertices := result.vertices:
            if not value.shape[1]:
                value = np.zeros((result.rows, 1, *value.shape[2:]), value.dtype)
            value = value[rows, rows // QUAD % np.maximum(vertices.count, 1)]
        value = value[sources]
        if consumer != "frag" and "patch" not in self.qualifiers:
            count = np.arange(self.input.shape[0] or PATCH_CAPACITY)
            if producer == "tesc":
                return value[:, count % value.shape[1]]
            return value[rows[:, None] // QUAD * QUAD + (rows[:, None] + count) % QUAD]
        if consumer == "frag" and "flat" in self.qualifiers:
            rows = rows // QUAD * QUAD
        elif consumer == "frag":
            for word in self.qualifiers & _SHUFFLES.keys():
                rows = rows ^ _SHUFFLES[word]
        return value[rows]
