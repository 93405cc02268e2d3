"""The algebraic rules, as data. `p` and `q` are truth values, and `s` and `t` scalars."""

from __future__ import annotations

import math

from glslopt.analysis.constants import known_value, operands_of
from glslopt.analysis.lanes import size
from glslopt.language.builtins.entries import Builtin
from glslopt.language.types import Numeric
from glslopt.passes.support.matching import Bound
from glslopt.passes.support.rules import exact, inexact
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression


def _type(node: Expression) -> Numeric:
    assert isinstance(node.type, Numeric)
    return node.type


def is_integer(bound: Bound) -> bool:
    return _type(bound["x"]).is_integer


def is_float(bound: Bound) -> bool:
    return _type(bound["x"]).is_floating


def is_scalar(bound: Bound) -> bool:
    return size(bound["x"]) == 1


def is_one_truth(bound: Bound) -> bool:
    return all(size(bound[name]) == 1 for name in "pq" if name in bound)


def is_finite(bound: Bound) -> bool:
    """A float could be infinite or NaN, and then neither `x * 0` nor `x - x` is 0."""
    return is_integer(bound) or _is_bounded(bound["x"])


def _is_bounded(node: Expression) -> bool:
    if isinstance(node, nodes.Call) and isinstance(node.function, Builtin):
        limits = node.arguments[1:] if node.name == "clamp" else ()
        return node.name in ("step", "sign") or (bool(limits) and all(map(known_value, limits)))
    if isinstance(node, (nodes.Construct, nodes.Convert, nodes.Swizzle)):
        return all(not _type(part).is_floating or _is_bounded(part) for part in operands_of(node))
    return known_value(node) is not None


def by_power_of_two(bound: Bound) -> bool:
    lanes = known_value(bound["c"]) or (0,)
    return is_float(bound) and all(abs(math.frexp(lane)[0]) == 0.5 for lane in lanes)


def is_negative(bound: Bound) -> bool:
    return is_float(bound) and all(lane < 0 for lane in known_value(bound["c"]) or (0,))


def scalars_meet_later(bound: Bound) -> bool:
    """`x` is a vector, and `s` and `t` are scalars that could have been combined first."""
    return is_float(bound) and size(bound["x"]) > 1 and size(bound["s"]) == size(bound["t"]) == 1


def divides_vector(bound: Bound) -> bool:
    return is_float(bound) and size(bound["x"]) > 1 and size(bound["s"]) == 1


RULES = [
    # Identities
    exact("x * 1", "x"),
    exact("x / 1", "x"),
    exact("x + 0", "x"),
    exact("x - 0", "x"),
    exact("0 - x", "-x"),
    exact("x * -1", "-x"),
    exact("+x", "x"),
    exact("x * 0", "0", when=is_finite),
    exact("x - x", "0", when=is_finite),
    exact("x / #c", "x * (1 / c)", when=by_power_of_two),
    exact("pow(x, 1)", "x"),
    # Signs
    exact("- -x", "x"),
    exact("x + -y", "x - y"),
    exact("x - -y", "x + y"),
    exact("x + #c", "x - -c", when=is_negative),
    exact("x - #c", "x + -c", when=is_negative),
    exact("-(x - y)", "y - x"),
    exact("-x * -y", "x * y"),
    exact("-x / -y", "x / y", when=is_float),
    exact("-x * #c", "x * -c"),
    exact("-x / #c", "x / -c", when=is_float),
    exact("#c / -x", "-c / x", when=is_float),
    exact("-(x * #c)", "x * -c"),
    exact("-(x / #c)", "x / -c", when=is_float),
    exact("-(x + #c)", "-c - x"),
    exact("-x - #c", "-c - x"),
    exact("z + -x * y", "z - x * y"),
    exact("z - -x * y", "z + x * y"),
    exact("z + -x / y", "z - x / y", when=is_float),
    exact("(x - y) * -z", "(y - x) * z"),
    exact("dot(-x, -y)", "dot(x, y)"),
    exact("dot(-x, y)", "-dot(x, y)"),
    exact("normalize(-x)", "-normalize(x)"),
    exact("-normalize(x - y)", "normalize(y - x)"),
    exact("x - 2 * (dot(y, x) * y)", "reflect(x, y)"),
    exact("x - 2 * dot(y, x) * y", "reflect(x, y)"),
    exact("length(-x)", "length(x)"),
    exact("abs(-x)", "abs(x)"),
    exact("abs(abs(x))", "abs(x)"),
    exact("abs(x) * abs(x)", "x * x"),
    exact("abs(x * x)", "x * x", when=is_float),
    # Limits and rounding
    exact("min(x, x)", "x"),
    exact("max(x, x)", "x"),
    exact("max(max(x, #a), #b)", "max(x, max(a, b))"),
    exact("min(min(x, #a), #b)", "min(x, min(a, b))"),
    exact("clamp(clamp(x, 0, 1), 0, 1)", "clamp(x, 0, 1)"),
    exact("clamp(max(x, 0), 0, 1)", "clamp(x, 0, 1)"),
    exact("max(clamp(x, 0, 1), 0)", "clamp(x, 0, 1)"),
    exact("min(clamp(x, 0, 1), 1)", "clamp(x, 0, 1)"),
    exact("max(abs(x), 0)", "abs(x)", when=is_float),
    exact("floor(floor(x))", "floor(x)"),
    exact("dot(x, y)", "x * y", when=is_scalar),
    # Integers, whose arithmetic wraps and so may be regrouped
    exact("(x + #a) + #b", "x + (a + b)", when=is_integer),
    exact("(x + #a) - #b", "x + (a - b)", when=is_integer),
    exact("(x - #a) + #b", "x + (b - a)", when=is_integer),
    exact("(x - #a) - #b", "x - (a + b)", when=is_integer),
    exact("(x * #a) * #b", "x * (a * b)", when=is_integer),
    exact("(x & #a) & #b", "x & (a & b)"),
    exact("x & 0", "0"),
    exact("x & x", "x"),
    exact("x | 0", "x"),
    exact("x | x", "x"),
    exact("x ^ 0", "x"),
    exact("x ^ x", "0"),
    exact("x << 0", "x"),
    exact("x >> 0", "x"),
    exact("~ ~x", "x"),
    # Truth
    exact("! !p", "p"),
    exact("!(x == y)", "x != y"),
    exact("!(x != y)", "x == y"),
    exact("!(x < y)", "x >= y", when=is_integer),  # with a NaN both are false
    exact("!(x > y)", "x <= y", when=is_integer),
    exact("!(x <= y)", "x > y", when=is_integer),
    exact("!(x >= y)", "x < y", when=is_integer),
    exact("x - y < 0", "x < y", when=is_float),
    exact("x - y > 0", "x > y", when=is_float),
    exact("p && true", "p"),
    exact("true && p", "p"),
    exact("p && false", "false"),
    exact("false && p", "false"),
    exact("p || false", "p"),
    exact("false || p", "p"),
    exact("p || true", "true"),
    exact("true || p", "true"),
    exact("p == true", "p", when=is_one_truth),
    exact("p != false", "p", when=is_one_truth),
    exact("p == false", "!p", when=is_one_truth),
    exact("p ? true : false", "p"),
    exact("p ? false : true", "!p"),
    exact("p ? x : x", "x"),
    exact("!p ? x : y", "p ? y : x"),
    # Only with --fast-math: taking every value to be finite
    inexact("x * 0", "0"),
    inexact("0 / x", "0"),
    inexact("x - x", "0"),
    inexact("dot(x, 0)", "0"),
    inexact("mix(x, y, 0)", "x"),
    inexact("mix(x, y, 1)", "y"),
    inexact("mix(x, x, y)", "x"),
    inexact("mix(0, x, y)", "x * y"),
    # Constants and scalars combine before vectors
    inexact("(x * #a) * #b", "x * (a * b)"),
    inexact("(x + #a) + #b", "x + (a + b)"),
    inexact("(x + #a) - #b", "x + (a - b)"),
    inexact("(x - #a) + #b", "x + (b - a)"),
    inexact("(x - #a) - #b", "x - (a + b)"),
    inexact("#a - (#b - x)", "x + (a - b)"),
    inexact("(x * #a + #b) * #c", "x * (a * c) + b * c"),
    inexact("(x * s) * t", "x * (s * t)", when=scalars_meet_later),
    inexact("(x + s) + t", "x + (s + t)", when=scalars_meet_later),
    inexact("(x * s) / t", "x * (s / t)", when=scalars_meet_later),
    inexact("dot(x * s, y)", "dot(x, y) * s", when=divides_vector),
    # Reciprocals, powers and factors
    inexact("x / #c", "x * (1 / c)", when=is_float),
    inexact("x / s", "x * (1 / s)", when=divides_vector),
    inexact("x / sqrt(y)", "x * inversesqrt(y)"),
    inexact("x / length(x)", "normalize(x)"),
    inexact("pow(x, 2)", "x * x"),
    inexact("pow(x, 3)", "x * x * x"),
    inexact("pow(x, 0.5)", "sqrt(x)"),
    inexact("pow(2, x)", "exp2(x)"),
    inexact("length(x) * length(x)", "dot(x, x)"),
    inexact("normalize(normalize(x))", "normalize(x)"),
    inexact("x * y + x * z", "x * (y + z)", when=is_float),
    inexact("x * y - x * z", "x * (y - z)", when=is_float),
]
