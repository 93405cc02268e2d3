"""ConstantFolder: operations on constants, done now."""

from __future__ import annotations

from glslopt.analysis import constants
from glslopt.analysis.constants import known_value, may_be_constant
from glslopt.language.types import Numeric
from glslopt.language.values import Value
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import Statements, map_flat
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Statement

_NEVER_CONSTANT = (nodes.Assign, nodes.Increment, nodes.Comma, nodes.Text, nodes.InitializerList)


class ConstantFolder(Optimization):
    """Evaluate operators, constructors and built-ins whose operands are constant.

    x * (2.0 * PI) + cos(0.0) * PI   ->   x * 6.2831855 + 3.1415927

    A named constant on its own keeps its name. Specialization constants are not constants, and a
    result that is undefined or not finite is left for the driver.
    """

    is_local = True

    def rewrite_globals(self, statements: Statements) -> Statements:
        return map_flat(super().rewrite_globals(statements), lambda each: [self.fold_global(each)])

    def fold_global(self, node: Statement) -> Statement:
        if not isinstance(node, nodes.Declaration) or not any(
            v.initializer for v in node.variables
        ):
            return node
        if any(v.symbol is None or self.protection.covers(v.symbol) for v in node.variables):
            return node
        self.focus(nodes.Function((), node.spec, ""))
        return self.transform(node)

    def leave_constant(self, node: Expression) -> None:
        return None

    def leave_reference(self, node: nodes.Reference) -> Expression | None:
        return (
            self.folded(node)
            if node.symbol and node.symbol.generated and node.symbol.constant
            else None
        )

    def leave_expression(self, node: Expression) -> Expression | None:
        if isinstance(node, nodes.Length):
            return self.folded(node) if self.effects.of(node).droppable else None
        if isinstance(node, _NEVER_CONSTANT):
            return None
        for operand in constants.operands_of(node):
            if not may_be_constant(operand):
                return None
        return self.folded(node)

    def folded(self, node: Expression) -> Expression | None:
        value = known_value(node)
        return None if value is None else as_literal(node, value)


def as_literal(node: Expression, value: Value) -> Expression:
    """The literal for an expression's value, or the expression if it reads as well already."""
    assert isinstance(node.type, Numeric)
    new = building.literal(node.type, value, node.span)
    if isinstance(node, nodes.Convert) and node.type.kind == "double":
        return node  # 0.1 as a double is 0.10000000149011612lf
    if building.is_literal(node) and len(new.children()) >= len(node.children()):
        return node
    return new
