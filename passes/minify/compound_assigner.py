"""CompoundAssigner: stores that need not name their target twice."""

from __future__ import annotations

from glslopt.analysis.constants import known_value, may_be_constant
from glslopt.analysis.lanes import size
from glslopt.language.types import Numeric
from glslopt.passes.minify.base import ShorteningPass
from glslopt.tree import nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Access, Assign, Expression
from glslopt.tree.visitor import REMOVE, Remove

_OPERATORS = frozenset({"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"})
_COMMUTATIVE = frozenset({"+", "*", "&", "|", "^"})


class CompoundAssigner(ShorteningPass):
    """Use compound assignments and increments.

    x = y * x; n = n + 1;   ->   x *= y; n++;
    """

    is_local = True

    def leave_assign(self, node: Assign) -> Expression:
        target, value = node.target, node.value
        if node.op != "=" or not isinstance(value, nodes.Binary) or value.op not in _OPERATORS:
            return node
        if same_shape(target, value.left):
            operand = value.right
        elif value.op in _COMMUTATIVE and size(value.left) and size(value.right):
            if not same_shape(target, value.right):
                return node
            operand = value.left
        else:
            return node
        place = self.effects.of(target)
        if not place.droppable or place.conflicts(self.effects.of(operand)):
            return node
        target = nodes.with_access(target, Access.READ_WRITE)
        return node.replace(op=f"{value.op}=", target=target, value=operand)

    def leave_expression_statement(
        self, node: nodes.ExpressionStatement
    ) -> nodes.ExpressionStatement | Remove:
        store = node.expression
        if isinstance(store, Assign) and store.op == "=" and same_shape(store.target, store.value):
            if self.effects.of(store.value).pure:
                return REMOVE
        new = self.incrementing(store)
        return node if new is store else node.replace(expression=new)

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        step = node.step and self.incrementing(node.step)
        return node if step is node.step else node.replace(step=step)

    def incrementing(self, node: Expression) -> Expression:
        """For an expression whose value is not used. All become postfix, which compresses best."""
        if isinstance(node, nodes.Increment) and node.prefix:
            return node.replace(prefix=False)
        if isinstance(node, Assign) and node.op in ("+=", "-=") and may_be_constant(node.value):
            is_one = isinstance(node.type, Numeric) and set(known_value(node.value) or ()) == {1}
            if is_one and not self.precisions.of(node.value):
                return nodes.Increment(node.op[0] * 2, node.target, type=node.type, span=node.span)
        return node
