"""Atomic operations, which lanes take turns at in order."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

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
_KINDS = {"i": "int", "u": "uint", "f": "float"}


def apply_atomic(words: Any, addresses: Any, operation: str, operands: list[Any]) -> Any:
    """Update a word for each lane, and give what each lane found there."""
    dtype, update = operands[0].dtype, _OPERATIONS[operation]
    kind = _KINDS[dtype.kind]
    current: dict[int, Any] = {}
    found = []
    columns = [column.tolist() for column in (addresses, words[addresses], *operands)]
    for address, stored, *values in zip(*columns, strict=True):
        old = current[address] if address in current else fit(stored, kind)
        current[address] = fit(update(old, *values), kind)
        found.append(old)
    words[list(current)] = list(current.values())
    return np.array(found, dtype)
