"""The algebraic rules that shorten the text, and the passes that apply them."""

from __future__ import annotations

from glslopt.analysis.constants import known_value
from glslopt.analysis.lanes import size
from glslopt.language.types import Numeric
from glslopt.passes.minify.base import LONGEST_EXPRESSION, ShorteningPass
from glslopt.passes.scalar.algebraic_rules import (
    RULES,
    by_power_of_two,
    is_float,
    is_integer,
    is_one_truth,
)
from glslopt.passes.scalar.algebraic_simplifier import AlgebraicSimplifier
from glslopt.passes.support.matching import Bound, Pattern
from glslopt.passes.support.rules import Rule, exact, inexact
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Statement
from glslopt.tree.visitor import Remove


def _are_in_order(bound: Bound) -> bool:
    low, high = known_value(bound["a"]), known_value(bound["b"])
    return low is not None and high is not None and max(low) <= min(high)


def _is_small_integer(bound: Bound) -> bool:
    """So that one more or less neither wraps nor leaves the range of lowp."""
    return is_integer(bound) and all(0 < lane < 255 for lane in known_value(bound["c"]) or (0,))


def _are_alike(bound: Bound) -> bool:
    return size(bound["x"]) == size(bound["y"])


# These only matter for size, so each applies only where it saves a character.
SHORTER = [
    # Floating-point sums and products commute, though they do not associate.
    exact("x * (y * z)", "y * z * x"),
    exact("x * (y / z)", "y / z * x"),
    exact("x + (y + z)", "y + z + x"),
    exact("x + (y - z)", "y - z + x"),
    exact("x - (y - z)", "z - y + x"),
    exact("-(x * y)", "-x * y"),
    exact("-(x / y)", "-x / y", when=is_float),
    exact("#c + x", "x - -c", when=is_float),
    exact("-x * y + z", "z - x * y"),
    exact("#c * x + z", "z - -c * x", when=is_float),
    exact("z + x * #c", "z - x * -c", when=is_float),
    exact("z - x * #c", "z + x * -c", when=is_float),
    exact("(x - y) * #c", "(y - x) * -c", when=is_float),
    exact("(x - y) / #c", "(y - x) / -c", when=is_float),
    exact("x - #c", "x + -c", when=is_float),
    exact("x * #c", "x / (1 / c)", when=by_power_of_two),
    # The specification defines these built-ins by the other side.
    exact("distance(x, y)", "length(x - y)"),
    exact("min(max(x, #a), #b)", "clamp(x, a, b)", when=_are_in_order),
    exact("x <= #c", "x < c + 1", when=_is_small_integer),
    exact("x >= #c", "x > c - 1", when=_is_small_integer),
    exact("p ? x : q ? x : y", "p || q ? x : y"),
    exact("p ? (q ? x : y) : y", "p && q ? x : y"),
    exact("p ? q : false", "p && q", when=is_one_truth),
    exact("p ? true : q", "p || q", when=is_one_truth),
    exact("p ? false : q", "!p && q", when=is_one_truth),
    exact("p ? q : true", "!p || q", when=is_one_truth),
    inexact("y < x ? y : x", "min(x, y)"),  # the same but for a NaN
    inexact("x < y ? y : x", "max(x, y)"),
    inexact("x * (y * z)", "x * y * z"),
    inexact("x - (y + z)", "x - y - z"),
    inexact("x / (y * z)", "x / y / z", when=is_float),
    inexact("x * (1 / y)", "x / y", when=is_float),
    inexact("sqrt(dot(x, x))", "length(x)"),
    inexact("inversesqrt(x)", "1 / sqrt(x)"),
    inexact("x + (y - x) * z", "mix(x, y, z)", when=_are_alike),
]


class ShortAlgebra(ShorteningPass, AlgebraicSimplifier):
    """Apply the exact algebraic rules that make the text no longer.

    a * (b * c) * 0.25 + distance(p, q)   ->   b * c * a / 4.0 + length(p - q)
    """

    def __init__(self) -> None:
        super().__init__(RULES + SHORTER)

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement | Remove:
        new = super().leave_expression_statement(node)
        if new is node or not isinstance(new, Statement):
            return new
        return new if self.size_model.length(new) < self.size_model.length(node) else node

    def leave_binary(self, node: Expression) -> Expression:
        """`a + -b * c * d` is `a - b * c * d`, however many factors there are."""
        if self.size_model.width(node) > 2 * LONGEST_EXPRESSION:
            return node  # to look at each partial sum of a huge one would take quadratic time
        if isinstance(node, nodes.Binary) and node.op in "+-":
            if right := _without_sign(node.right):
                return node.replace(op="-" if node.op == "+" else "+", right=right)
        return self.simplify(node)

    def accepts(
        self, rule: Rule, pattern: Pattern, bound: Bound, old: Expression, new: Expression
    ) -> bool:
        """The last word on a match, and the first time that the replacement can be measured."""
        is_enough = self.size_model.saving(old, new) >= (rule in _ONLY_FOR_SIZE)
        return is_enough and super().accepts(rule, pattern, bound, old, new)


def _without_sign(node: Expression) -> Expression | None:
    """The negation of a product of floats that starts with a minus sign."""
    if not (isinstance(node.type, Numeric) and node.type.is_floating):
        return None
    match node:
        case nodes.Unary("-", operand):
            return operand
        case nodes.Constant(value) if value < 0:
            return node.replace(value=-value)
        case nodes.Binary("*" | "/", left):
            new = _without_sign(left)
            return new and node.replace(left=new)
    return None


_ONLY_FOR_SIZE = frozenset(SHORTER)
