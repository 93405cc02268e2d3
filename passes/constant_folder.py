"""ConstantFolder: operations on constants, done now."""

from __future__ import annotations

from glslopt.analysis import constants
from glslopt.analysis.numbering import is_foldable
from glslopt.language.types import Numeric
from glslopt.language.values import Value
from glslopt.passes.base import FunctionPass, Statements, map_flat
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Statement

_NEVER_CONSTANT = (nodes.Assign, nodes.Increment, nodes.Comma, nodes.Text, nodes.InitializerList)


class ConstantFolder(FunctionPass):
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


def may_be_constant(node: Expression) -> bool:
    """A quick test, right for operands that have been folded already."""
    while isinstance(node, nodes.Member | nodes.Index):
        node = node.base
    if isinstance(node, nodes.Reference):
        return node.symbol is not None and node.symbol.constant is not None
    if isinstance(node, nodes.Construct | nodes.Convert):
        return all(map(may_be_constant, constants.operands_of(node)))
    return type(node) is nodes.Constant


def known_value(node: Expression) -> Value | None:
    if type(node) is nodes.Constant:
        return (node.value,)
    if (
        not isinstance(node.type, Numeric)
        or not constants.is_constant(node)
        or constants.is_open(node)
    ):
        return None
    value = constants.value_of(node)
    return value if value is not None and is_foldable(value) else None


def as_literal(node: Expression, value: Value) -> Expression:
    """The literal for an expression's value, or the expression if it reads as well already."""
    assert isinstance(node.type, Numeric)
    new = building.literal(node.type, value, node.span)
    if isinstance(node, nodes.Convert) and node.type.kind == "double":
        return node  # 0.1 as a double is 0.10000000149011612lf
    if building.is_literal(node) and len(new.children()) >= len(node.children()):
        return node
    return new
