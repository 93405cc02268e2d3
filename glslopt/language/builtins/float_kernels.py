"""The commonest built-ins on 32-bit floats, in plain Python, since NumPy is slow to load.

They give the bits that `kernels` gives, which a test checks, and leave every hard case to it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import cycle, islice

from glslopt.language.builtins.entries import Builtin
from glslopt.language.values import Value
from glslopt.language.values import round_to_float as f32


def _dot(a: Value, b: Value) -> float:
    return reduce(lambda x, y: f32(x + y), [f32(x * y) for x, y in zip(a, b, strict=True)])


def _length(v: Value) -> float:
    return f32(math.sqrt(_dot(v, v)))


# The result is rounded to 32 bits. NaN stands for undefined.
_LANEWISE: dict[str, Callable[..., float]] = {
    **{
        name: getattr(math, name) for name in "sin cos tan asin acos exp exp2 log log2 sqrt".split()
    },
    "radians": lambda x: x * f32(math.pi / 180),
    "degrees": lambda x: x * f32(180 / math.pi),
    "atan": lambda y, x=1.0: math.atan2(y, x) if x or y else math.nan,
    "pow": lambda x, y: math.pow(x, y) if x > 0 else math.nan,
    "inversesqrt": lambda x: 1 / f32(math.sqrt(x)),
    "abs": abs,
    "floor": lambda x: math.copysign(math.floor(x), x),
    "ceil": lambda x: math.copysign(math.ceil(x), x),
    "fract": lambda x: x - math.floor(x) if x else 0.0,
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high) if low <= high else math.nan,
    "mix": lambda x, y, a: f32(x * f32(1 - a)) + f32(y * a),
    "step": lambda edge, x: float(x >= edge),
}
_WHOLE: dict[str, Callable[..., Sequence[float]]] = {
    "dot": lambda a, b: [_dot(a, b)],
    "length": lambda v: [_length(v)],
    "normalize": lambda v: [x / _length(v) for x in v],
}
NAMES = (*_LANEWISE, *_WHOLE)


def evaluate_on_floats(builtin: Builtin, arguments: Sequence[Value]) -> Value | None:
    """None for any other built-in or type, and for a result that is undefined or not finite."""
    if builtin.name not in NAMES or any(getattr(t, "kind", "") != "float" for t in builtin.types):
        return None
    try:
        if builtin.name in _WHOLE:
            lanes = _WHOLE[builtin.name](*arguments)
        else:
            size = max(map(len, arguments))
            lanes = list(islice(map(_LANEWISE[builtin.name], *map(cycle, arguments)), size))
        result = tuple(map(f32, lanes))
    except (ArithmeticError, ValueError):
        return None
    are_finite = all(math.isfinite(lane) for value in (result, *arguments) for lane in value)
    return result if are_finite else None
