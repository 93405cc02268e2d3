"""The passes that apply the algebraic rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from glslopt.analysis.constants import operands_of
from glslopt.analysis.lanes import size
from glslopt.analysis.precision import highest, holds
from glslopt.language.types import Numeric
from glslopt.language.values import Value
from glslopt.passes.algebra.matching import (
    Compiled,
    build,
    compile_rule,
    matches,
    operation,
    shapes_in,
)
from glslopt.passes.algebra.rules import RULES, Bound, Rule
from glslopt.passes.base import FunctionPass
from glslopt.passes.constant_folder import may_be_constant
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Expression, Statement
from glslopt.tree.visitor import REMOVE, SKIP, Remove, Skip


@cache
def _index(rules: tuple[Rule, ...]) -> dict[str, list[Compiled]]:
    by_operation: dict[str, list[Compiled]] = {}
    for compiled in map(compile_rule, rules):
        by_operation.setdefault(operation(compiled.pattern), []).append(compiled)
    return by_operation


class AlgebraicSimplifier(FunctionPass):
    """Apply the algebraic rules that keep every bit of the result.

    x * 1.0 + -y / 4.0   ->   x - y * 0.25
    """

    is_local = True

    def __init__(self, rules: list[Rule] = RULES) -> None:
        self.rules = tuple(rule for rule in rules if rule.is_exact == self.exact)

    def start(self, program: nodes.Program) -> None:
        self.index = _index(self.rules)

    def enter_loop(self, node: nodes.Loop) -> Skip | None:
        return SKIP if self.dialect.allows("100-100es") else None  # WebGL 1 fixes a header's form

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        body = self.transform(node.body) if self.dialect.allows("100-100es") else node.body
        return node if body is node.body else node.replace(body=body)

    def simplify(self, node: Expression) -> Expression:
        candidates = self.index.get(operation(node), ())
        shapes = shapes_in(node) if candidates else set()
        for compiled in candidates:
            if not compiled.shapes <= shapes:
                continue
            for bound in matches(compiled.pattern, node, {}):
                if self.allows(compiled, bound, node):
                    new = build(compiled.replacement, bound, node, self.lanes)
                    if new is not None and self.keeps_precision(compiled, bound, node, new):
                        return new
        return node

    leave_binary = leave_unary = leave_call = leave_ternary = simplify

    def allows(self, compiled: Compiled, bound: Bound, node: Expression) -> bool:
        if compiled.rule.when and not compiled.rule.when(bound):
            return False
        variables = [name for name in compiled.names if not may_be_constant(bound[name])]
        used = [name for name in compiled.used if name in variables]
        for name in used:
            if used.count(name) > variables.count(name) and self.cost.of(bound[name]):
                return False
        # With effects in it, one operand alone may remain, and has to remain once.
        return (
            len(variables) == 1 and variables == used and not nodes.short_circuits(node)
        ) or self.effects.of(node).droppable

    def keeps_precision(
        self, compiled: Compiled, bound: Bound, old: Expression, new: Expression
    ) -> bool:
        """Operands that meet in other operations than before must all have one precision."""
        if not self.precisions.matters or not compiled.replacement.child_fields:
            return True
        precisions = {self.precisions.of(operand) for operand in bound.values()} - {None}
        inherits = any(map(self.precisions.is_inherited, bound.values()))
        if len(precisions) > 1 or inherits or not self.precisions.same(old, new):
            return False
        return all(holds(highest(precisions), value) for value in _made_constants(new, bound))

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement | Remove:
        """`x *= 1.0;` does nothing, and `x /= 4.0;` is `x *= 0.25;`."""
        store = node.expression
        if (
            not isinstance(store, nodes.Assign)
            or store.op == "="
            or not self.effects.of(store.target).droppable
        ):
            return node
        current = nodes.with_access(store.target, Access.READ)
        value = building.binary(store.op[:-1], current, store.value, store.span)
        new = value and self.simplify(value)
        if new is None or new is value:
            return node
        if new is current:
            return REMOVE
        if isinstance(new, nodes.Binary) and new.left is current:
            return building.assign(current, new.right, f"{new.op}=")
        return building.assign(current, new)


class FastMath(AlgebraicSimplifier):
    """Apply the rules that change rounding: regrouping, reciprocals, small powers, factoring.

    A * B * v / 3.0 * s   ->   A * (B * v) * (0.33333334 * s)
    """

    exact = False

    def leave_binary(self, node: Expression) -> Expression:
        match node:
            case nodes.Binary("*", nodes.Binary("*", a, b) as pair, v) if size(
                v
            ) > 1 and _are_matrices(a, b):
                regrouped = self.product(a, self.product(b, v, pair), node)
            case nodes.Binary("*", v, nodes.Binary("*", a, b) as pair) if size(
                v
            ) > 1 and _are_matrices(a, b):
                regrouped = self.product(self.product(v, a, pair), b, node)
            case _:
                return self.simplify(node)
        is_uniform = len({self.precisions.of(part) for part in (a, b, v)}) == 1
        return regrouped if is_uniform else node

    def product(self, left: Expression, right: Expression, was: Expression) -> Expression:
        result = building.binary("*", left, right, was.span)
        assert result is not None
        return result


def _made_constants(root: Expression, bound: Bound) -> Iterator[Value]:
    """The numbers in a replacement that the rule wrote or worked out."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node not in bound.values():
            if isinstance(node, nodes.Constant):
                yield (node.value,)
            pending += operands_of(node)


def _are_matrices(*operands: Expression) -> bool:
    return all(isinstance(each.type, Numeric) and each.type.is_matrix for each in operands)
