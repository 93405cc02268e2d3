"""Turns what the host gives into arrays of GLSL's scalars."""

from __future__ import annotations

from typing import Any

import numpy as np

from glslopt.interpreter.errors import InputError
from glslopt.language.builtins.kernels import DTYPES


def as_numbers(given: Any, what: str) -> Any:
    """JSON has no NaN or infinity, so their names may come as strings."""
    try:
        array = np.asarray(given)
        if array.dtype.kind == "U":
            array = array.astype(np.float64)
    except (ValueError, TypeError):
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} needs a number, or lists of numbers that are equally long")
    return array


def checked(array: Any, kind: str, what: str) -> Any:
    """Floats are rounded to fit, but an integer or a Boolean must be exact."""
    if array.dtype == DTYPES[kind]:
        return array
    with np.errstate(all="ignore"):
        result = array.astype(DTYPES[kind])
    if result.dtype.kind != "f" and (wrong := array[result != array]).size:
        raise InputError(f"{what} cannot hold {wrong.flat[0]}")
    return result
