"""The operators and built-in functions that generated shaders use, as data.

Each operand is a letter:

    T  the result's type             S  its scalar            K  a literal of its type
    P  its type, and positive        C  an integer that converts to it, where the dialect does that
    F, I, U, B  as wide as the result, of floats, ints, uints and bools      f, i, u, b  scalars
    V, W, Z     vectors of floats, ints and bools, of one width for the whole operation
    M  a square matrix as wide as the result              c  a column of the result

`@` is the result's type.
"""

from __future__ import annotations

from typing import NamedTuple

from glslopt.testing.generator.context import MODERN


class Operation(NamedTuple):
    weight: int
    pattern: str
    operands: str
    # How large the result is: a "sum", "product" or "max" of the operands, or a fixed bound.
    growth: str | float
    rule: str = ""  # of availability
    shape: str = ""  # "scalar" or "vector", if it is only for those


def _each(
    weight: int, patterns: str, operands: str, growth: str | float, rule: str = "", shape: str = ""
) -> list[Operation]:
    return [
        Operation(weight, pattern.strip(), operands, growth, rule, shape)
        for pattern in patterns.split(";")
    ]


_WRAPS = 2.0**32

FLOATS = [
    *_each(22, "$0 + $1; $0 - $1", "TT", "sum"),
    *_each(24, "$0 * $1", "TT", "product"),
    *_each(7, "$0 * $1; $1 * $0", "TS", "product"),
    *_each(3, "$0 + $1; $1 - $0", "TS", "sum"),
    *_each(5, "$0 * $1; $1 * $0", "TK", "product"),
    *_each(4, "$0 + $1; $1 - $0", "TK", "sum"),
    *_each(8, "$0 / $1", "TP", "max"),
    *_each(3, "$0 + $1; $1 * $0", "TC", "product"),
    *_each(2, "$0 * $1 + $0 * $2; $0 * $1 * $2; $1 * $0 * $2", "TSS", "product"),
    *_each(2, "$0 * $0; -$0 * -$0", "T", "square"),
    *_each(1, "$0 * 1.0; 1.0 * $0; $0 + 0.0; 0.0 + $0; $0 - 0.0; 0.0 - $0; $0 / 1.0", "T", "max"),
    *_each(1, "$0 / 2.0; $0 / 3.0; $0 * -1.0; -(-$0); +$0; $0 * @(1.0); @($0)", "T", "max"),
    *_each(1, "$0 + 0.3 + 0.7; $0 * 0.3 * 3.0; $0 + @(0.0); ($0 + 4096.0) - 4096.0", "T", "max"),
    *_each(1, "$0 * 0.0 + $1; $0 - $0 + $1; $0 - -$1; $0 + -$1; -($0 - $1)", "TT", "sum"),
    # Factors whose reciprocals are beyond the range of lowp or mediump.
    *_each(2, "$0 * 0.25; $0 * 0.125; $0 * (1.0 / 65536.0)", "T", "max"),
    *_each(2, "sin($0) * 0.00003 / 0.0000152587890625", "T", 2),
    *_each(4, "-$0; abs($0)", "T", "max"),
    *_each(3, "min($0, $1); max($0, $1)", "TT", "max"),
    *_each(1, "min($0, $1); max($0, $1)", "TS", "max"),
    *_each(3, "sin($0); cos($0); fract($0); clamp($0, -1.0, 1.5)", "T", 1),
    *_each(1, "sign($0); smoothstep(-2.0, 2.0, $0); exp(sin($0)); exp2(cos($0))", "T", 1.5),
    *_each(1, "clamp($0, 0.0, 1.0); min(max($0, 0.0), 1.0); mod($0, 1.5); atan($0)", "T", 1),
    *_each(1, "floor($0); ceil($0); abs(-$0); abs(abs($0)); radians($0)", "T", "max"),
    *_each(1, "trunc($0); roundEven($0)", "T", "max", MODERN),
    *_each(1, "sqrt($0); inversesqrt($0); log($0); log2($0); 1.0 / $0; 1.0 / sqrt($0)", "P", "max"),
    *_each(1, "pow($0, @(1.0)); pow($0, @(0.5)); pow($0, @(-1.0))", "P", "max"),
    *_each(2, "pow($0, @(2.0))", "P", "square"),
    *_each(2, "step($0, $1)", "TT", 1),
    *_each(2, "mix($0, $1, 0.25); mix($0, $1, fract($2))", "TTS", "max"),
    *_each(1, "mix($0, $1, 0.0); mix($0, $1, 1.0)", "TT", "max"),
    *_each(2, "mix($0, $1, $2)", "TTB", "max", MODERN),
    *_each(2, "fma($0, $1, $2)", "TTT", "product", "400"),
    *_each(4, "@($0) * 0.25", "I", "quarter"),
    *_each(2, "@($0) * 0.25", "U", "quarter", MODERN),
    *_each(2, "@($0)", "B", 1),
    *_each(10, "dot($0, $1)", "VV", "product", shape="scalar"),
    *_each(3, "length($0)", "V", "sum", shape="scalar"),
    *_each(2, "distance($0, $1)", "VV", "sum", shape="scalar"),
    *_each(2, "float($0)", "V", "max", shape="scalar"),
    *_each(4, "normalize($0)", "P", 1, shape="vector"),
    *_each(5, "@($0)", "S", "max", shape="vector"),
    *_each(2, "reflect($0, sin($1))", "TT", "max", shape="vector"),
    *_each(3, "$0 * $1; $1 * $0", "MT", "product", shape="vector"),
    *_each(2, "$0 * $1 * $2", "MMT", "product", shape="vector"),
]

MATRICES = [
    *_each(3, "$0 + $1; $0 - $1", "TT", "sum"),
    *_each(3, "$0 * $1; matrixCompMult($0, $1)", "TT", "product"),
    *_each(2, "$0 * $1; $1 * $0", "TS", "product"),
    *_each(1, "$0 * $1; $1 * $0", "TK", "product"),
    *_each(1, "-$0; $0 * 1.0; $0 * @(1.0); $0 + @(0.0); $0 + 1.0; $0 / 2.0", "T", "max"),
    *_each(2, "@($0)", "S", "max"),
    *_each(2, "transpose($0); @(mat4($0)); @(mat2($0))", "T", "max", "120 | 300es"),
    *_each(2, "outerProduct($0, $1)", "cc", "product", "120 | 300es"),
]

_INTEGERS = [
    *_each(12, "$0 + $1", "TT", "sum"),
    *_each(6, "$0 + $1", "TK", "sum"),
    *_each(4, "$0 * $1", "TT", "product"),
    *_each(3, "$0 * $1", "TS", "product"),
    *_each(3, "$0 / $1", "TP", "max"),
    *_each(1, "$0 * @(1); $0 + @(0); $0 / @(1); $0 / @(2); $0 / @(4); @($0)", "T", "max"),
    *_each(1, "$0 * @(0) + $1; $0 - $0 + $1", "TT", "sum"),
    *_each(2, "$0 & $1; $0 | $1; $0 ^ $1", "TT", "sum", MODERN),
    *_each(2, "min($0, $1); max($0, $1)", "TT", "max", MODERN),
    *_each(1, "$0 >> 1; $0 >> 0; $0 << 0; $0 | @(0); $0 & $0; ~(~$0)", "T", "max", MODERN),
    *_each(2, "$0 << ($1 & 3); $0 >> ($1 & 3)", "Ti", 4096, MODERN),
    *_each(2, "@($0)", "B", 1),
    *_each(3, "@($0)", "S", "max", shape="vector"),
]

INTS = [
    *_INTEGERS,
    *_each(8, "$0 - $1", "TT", "sum"),
    *_each(3, "-$0", "T", "max"),
    *_each(2, "($0 - 5) / 2; -$0 / 4; $0 * 2; $0 * -1", "T", "sum"),
    *_each(4, "@(sin($0) * 4.0); @(clamp($0 * 2.0, -6.0, 6.0))", "F", 6),
    *_each(1, "abs($0); sign($0); ~$0; clamp($0, -2, 5)", "T", "max", MODERN),
    *_each(1, "bitCount($0); findLSB($0); findMSB($0)", "T", 32, "400 | 310es"),
    *_each(2, "abs($0) % $1", "TP", "max", MODERN),
    *_each(2, "@($0)", "U", "max", MODERN),
]

UINTS = [
    *_INTEGERS,
    *_each(3, "$0 - $1", "TT", _WRAPS),
    *_each(2, "~$0; $0 * 2654435761u; ($0 - 3u) / 4u; ($0 - 9u) >> 28", "T", _WRAPS),
    *_each(3, "$0 % $1", "TP", "max"),
    *_each(4, "@($0)", "I", _WRAPS),
    *_each(4, "@(abs(sin($0)) * 6.0)", "F", 6),
]

BOOLS = [
    *_each(8, "$0 < $1; $0 > $1", "ff", 1, shape="scalar"),
    *_each(3, "$0 <= $1; $0 >= $1; !($0 < $1)", "ff", 1, shape="scalar"),
    *_each(4, "$0 > 0.5; $0 < 0.25", "f", 1, shape="scalar"),
    *_each(2, "$0 < $1; $0 >= $1; $0 == $1; $0 != $1; !($0 <= $1)", "ii", 1, shape="scalar"),
    *_each(1, "$0 < $1; $0 == $1", "uu", 1, MODERN, "scalar"),
    *_each(1, "$0 == $0; $0 < $0; $0 == 1; bool($0)", "i", 1, shape="scalar"),
    *_each(1, "$0 == $1; $0 != $1", "WW", 1, shape="scalar"),
    *_each(1, "$0 == $1; $0 != $1; $0 ^^ $1", "TT", 1, shape="scalar"),
    *_each(1, "!$0; !(!$0); $0 == true; $0 != true; $0 ^^ false", "T", 1, shape="scalar"),
    *_each(2, "any($0); all($0)", "Z", 1, shape="scalar"),
    *_each(3, "lessThan($0, $1); greaterThanEqual($0, $1)", "FF", 1, shape="vector"),
    *_each(1, "equal($0, $1); notEqual($0, $1)", "II", 1, shape="vector"),
    *_each(2, "not($0)", "T", 1, shape="vector"),
    *_each(1, "@($0)", "I", 1, shape="vector"),
]

BY_KIND = {"float": FLOATS, "int": INTS, "uint": UINTS, "bool": BOOLS}
