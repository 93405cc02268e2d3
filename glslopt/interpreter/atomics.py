"""Atomic operations, which lanes take turns at in order."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from glslopt.interpreter.lanes import as_word, from_word
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.values import fit

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Min": min,
    "Max": max,
    "And": operator.and_,
    "Or": operator.or_,
    "Xor": operator.xor,
    "Exchange": lambda old, new: new,
    "CompSwap": lambda old, expected, new: new if old == expected else old,
}
_KINDS = {scalar: kind for kind, scalar in DTYPES.items()}


def apply_atomic(words: Any, addresses: Any, operation: str, operands: list[Any]) -> Any:
    """Update a word for each lane, and give what each lane found there."""
    dtype, update = operands[0].dtype, _OPERATIONS[operation]
    kind, before = _KINDS[dtype.type], from_word(words[addresses], dtype.type)
    current: dict[int, Any] = {}
    found = []
    columns = [column.tolist() for column in (addresses, before, *operands)]
    for address, stored, *values in zip(*columns, strict=True):
        old = current.get(address, stored)
        current[address] = fit(update(old, *values), kind)
        found.append(old)
    words[list(current)] = as_word(np.array(list(current.values()), dtype))
    return np.array(found, dtype)
