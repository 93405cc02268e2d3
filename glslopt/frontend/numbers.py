"""Reading number literals."""

from __future__ import annotations

import re

from glslopt.language.dialect import Dialect
from glslopt.language.types import DOUBLE, FLOAT, INT, UINT
from glslopt.language.values import fit, round_to_float
from glslopt.tree.nodes import Constant
from glslopt.tree.source import Span

_INTEGER = re.compile(r"0[xX][0-9a-fA-F]{1,99}|0[0-7]{0,99}|[1-9][0-9]{0,99}")
_FLOAT = re.compile(r"((?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)([fF]|lf|LF|)")


def integer_value(digits: str) -> int | None:
    if not _INTEGER.fullmatch(digits):
        return None
    return int(digits, 16 if digits[1:2] in ("x", "X") else 8 if digits[0] == "0" else 10)


def read_number(text: str, span: Span, dialect: Dialect) -> Constant:
    """Raises ValueError, with a message for the user, when the dialect has no such literal."""
    if parts := _FLOAT.fullmatch(text):
        if len(parts[2]) == 2:
            if not dialect.allows("400 | GL_ARB_gpu_shader_fp64"):
                raise ValueError(f"'{text}' is a double, and {dialect} has none")
            return Constant(float(parts[1]), type=DOUBLE, span=span)
        if parts[2] and not dialect.allows("110 | 300es"):
            raise ValueError(f"{dialect} allows no suffix on a float: write '{parts[1]}'")
        return Constant(round_to_float(float(parts[1])), type=FLOAT, span=span)
    unsigned = text[-1] in "uU"
    value = integer_value(text[:-1] if unsigned else text)
    if value is None:
        raise ValueError(f"'{text}' is not a valid number")
    if unsigned and not dialect.allows("130 | 300es | GL_EXT_gpu_shader4"):
        raise ValueError(f"'{text}' is unsigned, and {dialect} has no unsigned integers")
    if value >= 2**32:
        raise ValueError(f"'{text}' does not fit in 32 bits")
    type_ = UINT if unsigned else INT
    return Constant(fit(value, type_.kind), "x" in text or "X" in text, type=type_, span=span)
