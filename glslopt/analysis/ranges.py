"""What is known of the range of a float, and the operations that this makes pointless.

A lane with a range is never NaN. `clamp` with constant limits gives one, as it does on GPUs.
"""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.language.values import round_to_float

Range = tuple[float, float]

_UNIT = (0.0, 1.0)
_LARGEST = 2.0**14  # beyond this a mediump value may be infinite


def range_of(name: str, operands: Sequence[Range | None]) -> Range | None:
    """The range of one lane of an operator or a built-in, given those of its operands."""
    match name, operands:
        case "step", _:
            return _UNIT
        case "clamp", [_, (low, _), (_, high)] if low <= high:
            return low, high
        case "-", [(low, high)]:
            return -high, -low
        case "+", [(a, b), (c, d)]:
            return _around(a + c, b + d)
        case "-", [(a, b), (c, d)]:
            return _around(a - d, b - c)
        case "*", [(a, b), (c, d)]:
            return _around(a * c, a * d, b * c, b * d)
        case "min", [(a, b), (c, d)]:
            return min(a, c), min(b, d)
        case "max", [(a, b), (c, d)]:
            return max(a, c), max(b, d)
    return None


def _around(*limits: float) -> Range | None:
    """Limits that had to be rounded are given up on, as drivers round in their own ways."""
    exact = all(abs(limit) <= _LARGEST and round_to_float(limit) == limit for limit in limits)
    return (min(limits), max(limits)) if exact else None


def passed_through(name: str, operands: Sequence[Range | None]) -> int | None:
    """The position of an operand that is sure to be the result as well."""
    match name, operands:
        case "clamp", [(a, b), (_, low), (high, _)] if low <= a and b <= high:
            return 0
        case "abs", [(low, _)] if low >= 0:
            return 0
        case "min" | "max", [(a, b), (c, d)] if b <= c or d <= a:
            return int((b <= c) == (name == "max"))
        case "*", [(0.0, 0.0), (_, _)] | [_, (1.0, 1.0)]:
            return 0
        case "*", [(_, _), (0.0, 0.0)] | [(1.0, 1.0), _]:
            return 1
        case "+" | "-", [_, (0.0, 0.0)]:
            return 0
        case "+", [(0.0, 0.0), _]:
            return 1
    return None
