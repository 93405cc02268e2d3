"""Kernels for packing and dot products on integers of any width."""

from __future__ import annotations

from typing import Any

import numpy as np

from glslopt.language.builtins.kernels_linear import Component, Components, choose


def _integer(bits: int, like: Component) -> Any:
    """The type of this width that is signed if `like` is."""
    return np.dtype(f"{'i' if like.dtype.kind == 'i' else 'u'}{bits // 8}")


def _pattern(value: Component) -> Component:
    return value.view(f"u{value.itemsize}").astype(np.uint64)


def pack(parts: Components) -> Components:
    """The first part goes lowest."""
    width, word = 8 * parts[0].itemsize, np.uint64(0)
    for index, part in enumerate(parts):
        word = word | _pattern(part) << (index * width)
    return (word.astype(_integer(width * len(parts), parts[0])),)


def unpack(word: Components, width: int) -> Components:
    shifts = range(0, 8 * word[0].itemsize, width)
    return tuple([(word[0] >> shift).astype(_integer(width, word[0])) for shift in shifts])


def count_set(value: Component) -> Component:
    return _as_count(np.bitwise_count(_pattern(value)), value)


def highest_set(value: Component) -> Component:
    """The number of the highest bit that is 1, or -1."""
    filled = _pattern(value)
    for shift in (1, 2, 4, 8, 16, 32):
        filled = filled | filled >> shift
    return _as_count(np.bitwise_count(filled), value) - 1


def _as_count(count: Component, of: Component) -> Component:
    return count.astype(f"i{of.itemsize}")


def dot(a: Components, b: Components) -> Components:
    """Signed if either vector is, and at least 32 bits wide."""
    sign = "u" if a[0].dtype.kind == b[0].dtype.kind == "u" else "i"
    wide = f"{sign}{max(a[0].itemsize, 4)}"
    products = [x.astype(wide) * y.astype(wide) for x, y in zip(a, b, strict=True)]
    return (sum(products[1:], products[0]),)


def dot_overflows(a: Components, b: Components, total: Components) -> Component:
    """Before the last addition, which saturates. Near the limit this errs towards yes."""
    limits, exact = np.iinfo(total[0].dtype), 0.0
    overflows: Component = np.False_
    for x, y in zip(a, b, strict=True):
        product = x.astype(np.float64) * y
        exact = exact + product
        overflows = overflows | (np.fmax(abs(product), abs(exact)) >= limits.max)
    return overflows


def add_saturating(x: Component, y: Component) -> Component:
    limits, total = np.iinfo(x.dtype), x + y
    low, high = x.dtype.type(limits.min), x.dtype.type(limits.max)
    return choose((y > 0) & (total < x), high, choose((y < 0) & (total > x), low, total))
