"""Kernels for geometry and matrices, in the order of operations that the specification writes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

# One scalar of a GLSL value: a NumPy scalar that all invocations share, or an array of one each.
Component = Any
Components = tuple[Component, ...]


def choose(condition: Component, yes: Component, no: Component) -> Component:
    chosen: Component = np.where(condition, yes, no)
    return chosen if chosen.ndim else chosen[()]


def dot(a: Components, b: Components) -> Component:
    total = a[0] * b[0]
    for index in range(1, len(a)):
        total = total + a[index] * b[index]
    return total


def length(vector: Components) -> Component:
    return abs(vector[0]) if len(vector) == 1 else np.sqrt(dot(vector, vector))


def cross(a: Components, b: Components) -> Components:
    return a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]


def normalize(vector: Components) -> Components:
    size = length(vector)
    return tuple([x / size for x in vector])


def faceforward(normal: Components, incident: Components, reference: Components) -> Components:
    facing = dot(reference, incident) < 0
    return tuple([choose(facing, x, -x) for x in normal])


def reflect(incident: Components, normal: Components) -> Components:
    scale = 2 * dot(normal, incident)
    return tuple([i - scale * n for i, n in zip(incident, normal, strict=True)])


def refract(incident: Components, normal: Components, ratio: Components) -> Components:
    eta, cosine = ratio[0], dot(normal, incident)
    k = 1 - eta * eta * (1 - cosine * cosine)
    scale = eta * cosine + np.sqrt(k)
    pairs = zip(incident, normal, strict=True)
    return tuple([choose(k < 0, 0, eta * i - scale * n) for i, n in pairs])


def product(left: Components, right: Components, inner: int) -> Components:
    """The linear-algebraic product, where `left` has `inner` columns and `right` as many rows."""
    rows = len(left) // inner
    return tuple(
        [
            dot(left[row::rows], right[start : start + inner])
            for start in range(0, len(right), inner)
            for row in range(rows)
        ]
    )


def transpose(matrix: Components, rows: int) -> Components:
    return tuple([x for row in range(rows) for x in matrix[row::rows]])


def determinant(matrix: Components) -> Component:
    size = math.isqrt(len(matrix))
    if size == 1:
        return matrix[0]
    return dot(matrix[:size], tuple([_cofactor(matrix, 0, row) for row in range(size)]))


def inverse(matrix: Components) -> Components:
    size = math.isqrt(len(matrix))
    adjugate = tuple([_cofactor(matrix, j, i) for i in range(size) for j in range(size)])
    scale = dot(matrix[:size], adjugate[::size])
    return tuple([x / scale for x in adjugate])


def _cofactor(matrix: Components, column: int, row: int) -> Component:
    size = math.isqrt(len(matrix))
    minor = tuple([x for i, x in enumerate(matrix) if i // size != column and i % size != row])
    return -determinant(minor) if (column + row) % 2 else determinant(minor)
