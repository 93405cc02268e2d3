"""Number literals that read back to the same bits."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import ROUND_UP, Context
from functools import lru_cache

from glslopt.language.kinds import Kind
from glslopt.language.types import Numeric, Type
from glslopt.language.values import RoughFloat, Scalar, round_to_float, round_to_half


def spell_constant(value: Scalar, type_: Type, hexadecimal: bool = False) -> str:
    """A negative number comes with its minus sign, so it binds like a prefix operator."""
    assert isinstance(type_, Numeric)
    kind = type_.kind
    if kind is Kind.BOOL:
        return "true" if value else "false"
    if kind.is_floating:
        value = value.exact if isinstance(value, RoughFloat) else value
        sign = "-" if math.copysign(1, value) < 0 else ""
        return sign + _MAGNITUDES[kind](abs(value)) + kind.suffix
    if kind.bits == 8:  # which has no literals
        return f"{kind}({f'0x{value:X}' if hexadecimal and value >= 0 else value})"
    if hexadecimal or (kind.signed and value == kind.least):  # 2147483648 is no int to negate
        return f"0x{int(value) & (1 << kind.bits) - 1:X}{kind.suffix}"
    return f"{value}{kind.suffix}"


def _half(value: float) -> str:
    """Digits that give this half whether they are rounded to the nearest or towards zero."""
    if (nearest := round_to_half(value)) != value or math.isinf(value):
        return _single(round_to_float(value))
    above = (float(Context(digits, ROUND_UP).create_decimal(value)) for digits in range(1, 25))
    short = _tidy(next(short for short in above if round_to_half(short) == nearest))
    return min(_tidy(value), short, key=len)


@lru_cache(maxsize=4096)
def _single(value: float) -> str:
    if math.isinf(value):
        return "1e39"
    candidates = (float(f"{value:.{digits}e}") for digits in range(9))
    return _tidy(next(short for short in candidates if round_to_float(short) == value))


def _double(value: float) -> str:
    return "1e309" if math.isinf(value) else _tidy(value)


def _tidy(value: float) -> str:
    """`repr` gives the fewest digits; this picks the notation that a person would."""
    text = repr(value)
    if value >= 1e7 and "e" not in text:
        digits = text.replace(".", "").rstrip("0")
        scientific = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{text.index('.') - 1}"
        return min(text, scientific, key=len)
    return text.replace("e+", "e").replace("e-0", "e-")


_MAGNITUDES: dict[Kind, Callable[[float], str]] = {
    Kind.FLOAT16: _half,
    Kind.FLOAT: _single,
    Kind.DOUBLE: _double,
}
