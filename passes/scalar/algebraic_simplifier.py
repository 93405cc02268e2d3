"""AlgebraicSimplifier: the algebraic rules that keep every bit."""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.passes.scalar.algebraic_rules import RULES
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.matching import Bound, Pattern
from glslopt.passes.support.rules import Rule, RulePass
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.visitor import SKIP, Skip


class AlgebraicSimplifier(RulePass, Optimization):
    """Apply the algebraic rules that keep every bit of the result.

    x * 1.0 + -y / 4.0   ->   x - y * 0.25
    """

    leave_construct = leave_swizzle = None  # type: ignore[assignment]  # no rule is about them

    def __init__(self, rules: Sequence[Rule] = RULES) -> None:
        self.rules = [rule for rule in rules if rule.is_exact == self.exact]

    def replacement(
        self, rule: Rule, pattern: Pattern, bound: Bound, node: Expression
    ) -> Expression | None:
        return self.by_lane(pattern, bound, node)  # a temporary would cost what a rule saves

    def enter_loop(self, node: nodes.Loop) -> Skip | None:
        return SKIP if self.dialect.allows("100-100es") else None  # WebGL 1 fixes a header's form

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        body = self.transform(node.body) if self.dialect.allows("100-100es") else node.body
        return node if body is node.body else node.replace(body=body)
