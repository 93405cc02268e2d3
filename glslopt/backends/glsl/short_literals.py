"""The shortest spelling of a number that reads back to the same bits."""

from __future__ import annotations

import math
from decimal import Decimal
from functools import lru_cache

from glslopt.backends.glsl.literals import spell_constant
from glslopt.language.types import Numeric, Type
from glslopt.language.values import RoughFloat, Scalar


def shortest(value: Scalar, type_: Type) -> str:
    """`0.5` is `.5`, `1000.0` is `1e3`, and `0.000015` is `15e-6`."""
    text = spell_constant(value, type_)
    if not (isinstance(type_, Numeric) and type_.is_floating):
        return text
    sign, suffix = "-" * text.startswith("-"), type_.kind.suffix
    return sign + shortest_notation(text.removeprefix("-").removesuffix(suffix)) + suffix


@lru_cache(maxsize=4096)
def shortest_notation(text: str) -> str:
    number = Decimal(text).normalize()
    whole, _, fraction = f"{number:f}".partition(".")
    plain = f"{whole.lstrip('0') if fraction else whole}.{fraction}"
    _, digits, exponent = number.as_tuple()
    return min(plain, f"{''.join(map(str, digits))}e{exponent}", key=len)


def as_integer(value: Scalar, type_: Type, limit: int) -> str | None:
    """An int literal that converts to exactly this value, if that is shorter."""
    if not abs(value) <= limit or value != int(value) or isinstance(value, RoughFloat):
        return None
    if value == 0 and math.copysign(1, value) < 0:
        return None
    text = str(int(value))
    return text if len(text) < len(shortest(value, type_)) else None
