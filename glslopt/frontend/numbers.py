"""Reading number literals."""

from __future__ import annotations

import re
from functools import lru_cache

from glslopt.language.dialect import Dialect, unavailable
from glslopt.language.explicit_types import ARITHMETIC
from glslopt.language.extensions import EXPLICIT
from glslopt.language.kinds import Kind
from glslopt.language.types import numeric
from glslopt.language.values import fit
from glslopt.tree.nodes import Constant
from glslopt.tree.source import Span

_INTEGER = re.compile(r"0[xX][0-9a-fA-F]{1,99}|0[0-7]{0,99}|[1-9][0-9]{0,99}")
_FLOAT = re.compile(r"((?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)([hHlL]?[fF]|)")
_FLOAT_KINDS = {"": Kind.FLOAT, "f": Kind.FLOAT, "lf": Kind.DOUBLE, "hf": Kind.FLOAT16}
_INTEGER_KINDS = {kind.suffix: kind for kind in Kind if kind.is_integer and kind.bits > 8}
_DOUBLES = f"400 | GL_ARB_gpu_shader_fp64 | {EXPLICIT}_float64"


def integer_value(digits: str) -> int | None:
    if not _INTEGER.fullmatch(digits):
        return None
    return int(digits, 16 if digits[1:2] in ("x", "X") else 8 if digits[0] == "0" else 10)


def read_number(text: str, span: Span, dialect: Dialect) -> Constant:
    """Raises ValueError, with a message for the user, when the dialect has no such literal."""
    return _number(text, dialect).replace(span=span)


@lru_cache(maxsize=4096)
def _number(text: str, dialect: Dialect) -> Constant:
    if parts := _FLOAT.fullmatch(text):
        kind = _FLOAT_KINDS[parts[2].lower()]
        if kind is Kind.DOUBLE and not dialect.allows(_DOUBLES):
            raise ValueError(f"'{text}' is a double, and {dialect} has none")
        if parts[2] and not dialect.allows("110 | 300es"):
            raise ValueError(f"{dialect} allows no suffix on a float: write '{parts[1]}'")
        _check_explicit(text, kind, dialect)
        return Constant(fit(float(parts[1]), kind), type=numeric(kind))
    digits = text.rstrip("uUsSlL")
    value, integer = integer_value(digits), _INTEGER_KINDS.get(text[len(digits) :].lower())
    if value is None or integer is None:
        raise ValueError(f"'{text}' is not a valid number")
    if integer is Kind.UINT and not dialect.allows("130 | 300es | GL_EXT_gpu_shader4"):
        raise ValueError(f"'{text}' is unsigned, and {dialect} has no unsigned integers")
    _check_explicit(text, integer, dialect)
    if value >> integer.bits:
        raise ValueError(f"'{text}' does not fit in {integer.bits} bits")
    return Constant(fit(value, integer), "x" in text.lower(), type=numeric(integer))


def _check_explicit(text: str, kind: Kind, dialect: Dialect) -> None:
    if kind.is_explicit and not dialect.allows(ARITHMETIC[kind]):
        raise ValueError(f"the {kind} '{text}' {unavailable(dialect, [ARITHMETIC[kind]])}")
