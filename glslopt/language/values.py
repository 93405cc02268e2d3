"""Constant values, and GLSL's operators and constructors on them.

A value is a flat tuple of Python scalars: matrices by column, arrays and structs in order. Floats
are held already rounded to their type, and integers already wrapped to their width.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from glslopt.language.kinds import KINDS, Kind
from glslopt.language.types import Numeric

Scalar = bool | int | float
Value = tuple[Scalar, ...]

_SINGLE, _HALF = struct.Struct("f"), struct.Struct("e")


class Undefined(Exception):
    """GLSL does not say what this operation gives."""


class RoughFloat(float):
    """A narrow float that compilers do not agree on, so it is never folded.

    A half holds the nearest value, as GPUs give; glslang rounds a constant towards zero, and a GPU
    may flush a subnormal. A minifloat is not rounded at all. `exact` is the number before
    rounding, which is what gets printed.
    """

    exact: float

    @classmethod
    def of(cls, nearest: float, exact: float) -> RoughFloat:
        made = cls(nearest)
        made.exact = exact
        return made


def round_to_half(number: float) -> float:
    nearest = _rounded(number, _HALF)
    is_sure = number == 0 or 2**-14 <= abs(nearest) <= abs(number)
    return nearest if is_sure else RoughFloat.of(nearest, number)


def round_to_float(number: float) -> float:
    return _rounded(number, _SINGLE)


def _rounded(number: float, format_: struct.Struct) -> float:
    try:
        return float(format_.unpack(format_.pack(number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def _keep_bits(number: int, count: int) -> int:
    """Round to `count` significant bits. By way of a double, a 64-bit integer would round twice."""
    from fractions import Fraction  # slow to load, and seldom needed

    return round(Fraction(number, unit := 1 << max(number.bit_length() - count, 0))) * unit


def fit(number: Scalar, kind: str) -> Scalar:
    """Round or wrap an exact result to what the kind can hold."""
    facts = KINDS[kind]
    if facts.is_integer:
        return (int(number) - facts.least & (1 << facts.bits) - 1) + facts.least
    if not facts.is_floating:
        return bool(number)
    if isinstance(number, int) and number.bit_length() > 53:
        number = _keep_bits(number, facts.mantissa)
    if facts.is_minifloat:
        return RoughFloat.of(number, number)
    if facts is Kind.DOUBLE:
        return float(number)
    return round_to_float(number) if facts is Kind.FLOAT else round_to_half(float(number))


def convert(number: Scalar, kind: str) -> Scalar:
    facts = KINDS[kind]
    if isinstance(number, float) and facts.is_integer:
        if not facts.least <= number < facts.most + 1:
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
    pairs = list(zip(a * (size // len(a)), b * (size // len(b)), strict=True))
    if op in ("<<", ">>") and not all(0 <= count < left.kind.bits for count in b):
        raise Undefined
    if op == "/" and left.is_integer and (left.kind.least, -1) in pairs:
        raise Undefined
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
    if b == 0:
        raise Undefined
    return a / b if isinstance(a, float) else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _remainder(a: int, b: int) -> int:
    if a < 0 or b <= 0:
        raise Undefined
    return a % b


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
    "<<": operator.lshift,
    ">>": operator.rshift,
}
