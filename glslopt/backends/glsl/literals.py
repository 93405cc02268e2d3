"""Number literals that read back to the same bits."""

from __future__ import annotations

import math
from functools import lru_cache

from glslopt.language.types import BOOL, DOUBLE, FLOAT, UINT, Type
from glslopt.language.values import Scalar, round_to_float


def spell_constant(value: Scalar, type_: Type, hexadecimal: bool = False) -> str:
    """A negative number comes with its minus sign, so it binds like a prefix operator."""
    if type_ is BOOL:
        return "true" if value else "false"
    if type_ is FLOAT or type_ is DOUBLE:
        sign = "-" if math.copysign(1, value) < 0 else ""
        return sign + (_single(abs(value)) if type_ is FLOAT else _double(abs(value)))
    suffix = "u" if type_ is UINT else ""
    if hexadecimal or value == -(2**31):  # 2147483648 is no int, so it cannot be negated
        return f"0x{int(value) & 0xFFFFFFFF:X}{suffix}"
    return f"{value}{suffix}"


@lru_cache(maxsize=4096)
def _single(value: float) -> str:
    if math.isinf(value):
        return "1e39"
    candidates = (float(f"{value:.{digits}e}") for digits in range(9))
    return _tidy(next(short for short in candidates if round_to_float(short) == value))


def _double(value: float) -> str:
    return "1e309lf" if math.isinf(value) else _tidy(value) + "lf"


def _tidy(value: float) -> str:
    """`repr` gives the fewest digits; this picks the notation that a person would."""
    text = repr(value)
    if value >= 1e7 and "e" not in text:
        digits = text.replace(".", "").rstrip("0")
        scientific = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{text.index('.') - 1}"
        return min(text, scientific, key=len)
    return text.replace("e+", "e").replace("e-0", "e-")
