"""Constant values, and GLSL's operators and constructors on them.

A value is a flat tuple of Python scalars: matrices by column, arrays and structs in order. Floats
are held already rounded to their type, and integers already wrapped to 32 bits.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from glslopt.language.types import Numeric

Scalar = bool | int | float
Value = tuple[Scalar, ...]

_SINGLE = struct.Struct("f")


class Undefined(Exception):
    """GLSL does not say what this operation gives."""


def round_to_float(number: float) -> float:
    try:
        return float(_SINGLE.unpack(_SINGLE.pack(number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def fit(number: Scalar, kind: str) -> Scalar:
    """Round or wrap an exact result to what the kind can hold."""
    if kind == "float":
        return round_to_float(number)
    if kind == "int":
        return (int(number) + 0x80000000 & 0xFFFFFFFF) - 0x80000000
    if kind == "uint":
        return int(number) & 0xFFFFFFFF
    return bool(number) if kind == "bool" else float(number)


def convert(number: Scalar, kind: str) -> Scalar:
    if isinstance(number, float) and kind in ("int", "uint"):
        fits = -(2**31) <= number < 2**31 if kind == "int" else 0 <= number < 2**32
        if not fits:
            raise Undefined
    return fit(number, kind)


def construct(type_: Numeric, arguments: Sequence[tuple[Numeric, Value]]) -> Value:
    source, value = arguments[0]
    if type_.is_matrix and len(arguments) == 1 and not source.is_vector:
        diagonal = 1 if source.is_matrix else value[0]
        value = tuple(
            value[column * source.rows + row]
            if column < source.columns and row < source.rows
            else diagonal
            if row == column
            else 0
            for column in range(type_.columns)
            for row in range(type_.rows)
        )
    elif len(arguments) == 1 and source.is_scalar:
        value *= type_.size
    else:
        value = tuple(lane for _, part in arguments for lane in part)
    return tuple([convert(lane, type_.kind) for lane in value[: type_.size]])


def unary(op: str, type_: Numeric, value: Value) -> Value:
    return tuple([fit(_UNARY[op](lane), type_.kind) for lane in value])


def binary(op: str, left: Numeric, a: Value, right: Numeric, b: Value) -> Value:
    """Any operator but `==` and `!=`, which are those of Python on whole values."""
    if op in _TO_BOOL:
        return (_TO_BOOL[op](a[0], b[0]),)
    if op == "*" and is_linear_product(left, right):
        return _product(left, a, right, b)
    size = max(len(a), len(b))
    pairs = zip(a * (size // len(a)), b * (size // len(b)), strict=True)
    return tuple([fit(_ARITHMETIC[op](x, y), left.kind) for x, y in pairs])


def is_linear_product(left: Numeric, right: Numeric) -> bool:
    """Whether `*` between these is a matrix product rather than lane by lane."""
    return (left.columns > 1 and right.size > 1) or (right.columns > 1 and left.size > 1)


def _product(left: Numeric, a: Value, right: Numeric, b: Value) -> Value:
    rows = left.rows if left.is_matrix else 1
    result = []
    for column in range(right.columns):
        for row in range(rows):
            terms = [
                fit(a[k * rows + row] * b[column * right.rows + k], left.kind)
                for k in range(right.rows)
            ]
            total = terms[0]
            for term in terms[1:]:
                total = fit(total + term, left.kind)
            result.append(total)
    return tuple(result)


def _divide(a: Scalar, b: Scalar) -> Scalar:
    if b == 0 or (isinstance(a, int) and (a, b) == (-(2**31), -1)):
        raise Undefined
    return a / b if isinstance(a, float) else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _remainder(a: int, b: int) -> int:
    if a < 0 or b <= 0:
        raise Undefined
    return a % b


def _shift_count(count: int) -> int:
    if not 0 <= count < 32:
        raise Undefined
    return count


_UNARY: dict[str, Callable[[Any], Scalar]] = {
    "-": operator.neg,
    "+": operator.pos,
    "!": operator.not_,
    "~": operator.invert,
}
_TO_BOOL: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "&&": operator.and_,
    "||": operator.or_,
    "^^": operator.xor,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Scalar]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": _remainder,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << _shift_count(b),
    ">>": lambda a, b: a >> _shift_count(b),
}
