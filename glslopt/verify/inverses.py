"""What an operand must be for an operation to give a value. The answer may be wrong, or NaN."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable

_WORD = 1 << 32
_INVERSES: dict[str, Callable[[float], float]] = {
    "sqrt": lambda y: y * y,
    "inversesqrt": lambda y: 1 / (y * y),
    "exp": math.log,
    "exp2": math.log2,
    "log": math.exp,
    "log2": math.exp2,
    "radians": math.degrees,
    "degrees": math.radians,
    "bitCount": lambda y: (1 << int(y) % 33) - 1,
    "findLSB": lambda y: 1 << int(y) % 32,
    "findMSB": lambda y: 1 << int(y) % 32,
    "bitfieldReverse": lambda y: int(f"{int(y) % _WORD:032b}"[::-1], 2),
    **dict.fromkeys(
        ("floatBitsToInt", "floatBitsToUint"),
        lambda y: struct.unpack("f", struct.pack("I", int(y) % _WORD))[0],
    ),
    **dict.fromkeys(
        ("intBitsToFloat", "uintBitsToFloat"), lambda y: struct.unpack("I", struct.pack("f", y))[0]
    ),
}


def argument_for(function: str, result: float) -> float:
    try:
        return float(_INVERSES.get(function, float)(result))
    except (ArithmeticError, ValueError):
        return math.nan


def operand_for(op: str, kind: str, result: float, known: float, side: int) -> float:
    """`side` is 0 for the left operand and 1 for the right."""
    if not math.isfinite(known):
        return math.nan
    if kind in ("int", "uint"):
        return _as(kind, _word_for(op, int(result), int(known), side))
    if op == "+":
        return result - known
    if op == "-":
        return known - result if side else result + known
    if op == "/" and not side:
        return result * known
    if op in ("*", "/"):
        dividend, divisor = (result, known) if op == "*" else (known, result)
        return dividend / divisor if divisor else math.nan
    return result


def _word_for(op: str, result: int, known: int, side: int) -> int:
    if op == "+":
        return result - known
    if op == "-":
        return known - result if side else result + known
    if op == "^":
        return result ^ known
    if op == "*" and known % _WORD:
        if result % known == 0:
            return result // known
        twos = known & -known  # the product wraps, and an odd factor has an inverse
        return result // twos * pow(known // twos, -1, _WORD)
    if op == "/":
        return known // (result or 1) if side else result * known
    if op == "<<" and side:
        return result.bit_length() - known.bit_length()
    if op in ("<<", ">>") and not side:
        return result >> known % 32 if op == "<<" else result << known % 32
    return result


def unshifted(op: str, count: int, kind: str, result: float) -> float:
    """The `x` for which `x ^ (x op count)` is the result."""
    word = x = int(result) % _WORD
    for _ in range(32):
        x = word ^ (x >> count if op == ">>" else (x << count % 32) % _WORD)
    return _as(kind, x)


def _as(kind: str, word: int) -> float:
    word %= _WORD
    return float(word - _WORD if kind == "int" and word >= _WORD // 2 else word)
