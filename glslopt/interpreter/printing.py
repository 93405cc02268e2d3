"""The format strings of `debugPrintfEXT`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from glslopt.language.values import Scalar

_PIECE = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(?:v[234])?l?([diuoxXaAeEfFgG])|%%|\\(.)")
_ESCAPES = {"n": "\n", "t": "\t"}


def format_message(text: str, values: Sequence[Sequence[Scalar]]) -> str:
    """C's printf, where `%v3f` prints a vector. A conversion with no value stays as written."""
    pending = list(reversed(values))

    def replace(piece: re.Match[str]) -> str:
        flags, conversion, escaped = piece.groups()
        if escaped:
            return _ESCAPES.get(escaped, escaped)
        if not conversion or not pending:
            return piece[0].replace("%%", "%")
        return ", ".join([_number(flags, conversion, number) for number in pending.pop()])

    return _PIECE.sub(replace, text)


def _number(flags: str, conversion: str, number: Scalar) -> str:
    if conversion in "aA":
        return float(number).hex()
    if conversion in "diuoxX":
        if not math.isfinite(number):
            return str(number)
        number = int(number) if conversion in "di" else int(number) & 0xFFFFFFFF
    return f"%{flags}{conversion}" % number
