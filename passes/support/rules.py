"""Rewrites as data, and the pass that applies them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from glslopt.analysis.constants import may_be_constant, operands_of
from glslopt.language.precision import bounds, may_be_low
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import FunctionPass
from glslopt.passes.support.matching import (
    Bound,
    Pattern,
    build_by_lane,
    compile_pattern,
    matches,
    operation,
    shapes_in,
)
from glslopt.passes.support.templates import TemplateError
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Expression, Statement
from glslopt.tree.visitor import REMOVE, Remove

Test = Callable[[Bound], bool]


class Rule(NamedTuple):
    """In `pattern` a name stands for any expression, `#c` for a constant, and a number for a
    constant with that in every lane. `when` gets the expression that each name stands for.
    """

    pattern: str
    replacement: str
    is_exact: bool
    when: Test | None = None


def exact(pattern: str, replacement: str, when: Test | None = None) -> Rule:
    """A rule that gives the same bits for all inputs, but for the sign of a zero."""
    return Rule(pattern, replacement, True, when)


def inexact(pattern: str, replacement: str, when: Test | None = None) -> Rule:
    """A rule that may change rounding, or takes values to be finite."""
    return Rule(pattern, replacement, False, when)


class RulePass(FunctionPass):
    """Applies to each expression the first of its `rules` that fits there."""

    rules: Sequence[Rule] = ()
    is_local = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "rules" in vars(cls) and "exact" not in vars(cls):
            cls.exact = all(rule.is_exact for rule in cls.rules)

    def simplify(self, node: Expression) -> Expression:
        candidates = self.rules_for(operation(node))
        shapes = shapes_in(node) if candidates else set()
        for rule, pattern in candidates:
            if not pattern.shapes <= shapes:
                continue
            for bound in matches(pattern.tree, node, {}):
                if rule.when is None or rule.when(bound):
                    new = self.replacement(rule, pattern, bound, node)
                    if new is not None and self.accepts(rule, pattern, bound, node, new):
                        return new
        return node

    leave_binary = leave_unary = leave_call = leave_ternary = simplify
    leave_construct = leave_swizzle = simplify

    def rules_for(self, name: str) -> Sequence[tuple[Rule, Pattern]]:
        index: dict[str, list[tuple[Rule, Pattern]]] = self.analyses.memory((self._key, Rule))
        if not index:
            for rule in self.rules:
                pattern = compile_pattern(rule.pattern, rule.replacement)
                index.setdefault(operation(pattern.tree), []).append((rule, pattern))
        return index.get(name, ())

    def replacement(
        self, rule: Rule, pattern: Pattern, bound: Bound, node: Expression
    ) -> Expression | None:
        """Where the operands' types make the replacement invalid, the rule does not apply."""
        new = self.by_lane(pattern, bound, node)
        if new is not None:
            return new
        if any(
            pattern.names.count(n) > 1 and not self.effects.of(bound[n]).droppable
            for n in pattern.names
        ):
            return None  # two evaluations with effects are not one value
        try:
            built: Expression | None = self.build(
                rule.replacement, **{n: bound[n] for n in pattern.names}
            )
        except TemplateError as error:
            if "not declared" in str(error):
                raise
            return None
        if built and built.type is not node.type and isinstance(node.type, Numeric):
            is_lane = built.type is node.type.scalar and node.type.is_vector
            return building.spread(built, node.type) if is_lane else None
        return built

    def by_lane(self, pattern: Pattern, bound: Bound, node: Expression) -> Expression | None:
        """The replacement, if it needs no temporary and works the same on any number of lanes."""
        variables = [name for name in pattern.names if not may_be_constant(bound[name])]
        used = [name for name in pattern.used if name in variables]
        for name in used:
            if used.count(name) > variables.count(name) and self.cost.of(bound[name]):
                return None
        # With effects in it, one operand alone may remain, and has to remain once.
        is_alone = len(variables) == 1 and variables == used and not nodes.short_circuits(node)
        if is_alone or self.effects.of(node).droppable:
            return build_by_lane(pattern.replacement, bound, node, self.lanes)
        return None

    def accepts(
        self, rule: Rule, pattern: Pattern, bound: Bound, old: Expression, new: Expression
    ) -> bool:
        """Operands that meet in other operations than before must all have one precision."""
        if not self.precisions.matters or not pattern.replacement.child_fields:
            return True
        numbers = [each for each in bound.values() if isinstance(each.type, Numeric)]
        precisions = {self.precisions.of(operand) for operand in numbers} - {None}
        inherits = any(map(self.precisions.is_inherited, numbers))
        if len(precisions) > 1 or inherits or not self.precisions.same(old, new):
            return False
        if not rule.is_exact and any(map(may_be_low, precisions)):
            return False  # lowp may end at 2, which almost any new intermediate value can pass
        made = [constant.value for constant in _made_constants(new, bound)]
        return all(bounds(each)[0].holds(made) for each in precisions if each)

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement | Remove:
        """`x *= 1.0;` does nothing, and `x /= 4.0;` is `x *= 0.25;`."""
        store = node.expression
        if not isinstance(store, nodes.Assign) or store.op == "=":
            return node
        if not self.effects.of(store.target).droppable:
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


def _made_constants(root: Expression, bound: Bound) -> Iterator[nodes.Constant]:
    """The numbers in a replacement that the rule wrote or worked out."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node not in bound.values():
            if isinstance(node, nodes.Constant):
                yield node
            pending += operands_of(node)
