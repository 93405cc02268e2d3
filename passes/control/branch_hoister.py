"""BranchHoister: work that both arms of a branch do."""

from __future__ import annotations

from collections.abc import Iterator

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import head_of, with_head, with_statements
from glslopt.passes.support.temporaries import name_for
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Block, Expression, Node, Statement

_MOST_STATEMENTS = 12  # of each arm; later ones seldom have anything in common


class BranchHoister(Optimization):
    """Compute before a branch what each of its arms would compute.

    if (c) x = a * b + p; else x = a * b - q;   ->   t = a * b; if (c) x = t + p; else x = t - q;
    """

    is_local = True
    sees_expressions = False

    def leave_if(self, node: nodes.If) -> Statement | list[Statement]:
        if node.otherwise is None or not self.effects.of(node.condition).droppable:
            return node
        others: dict[object, list[Expression]] = {}
        for part in self.surely_computed(node.otherwise):
            others.setdefault(_kind(part), []).append(part)
        for part in self.surely_computed(node.then) if others else ():
            twins = [other for other in others.get(_kind(part), ()) if same_shape(part, other)]
            if twins and (hoisted := self.hoisted(node, part, twins[0])):
                return hoisted
        return node

    def surely_computed(self, arm: Block) -> Iterator[Expression]:
        """The operations that run whenever the arm does, the outer ones first."""
        for statement in arm.statements[:_MOST_STATEMENTS]:
            head = None if statement.is_opaque else head_of(statement)
            pending = [head] if head else []
            while pending:
                node = pending.pop()
                if isinstance(node, nodes.Binary | nodes.Call) and isinstance(node.type, Numeric):
                    yield node
                if not (isinstance(node, nodes.Index) and self.dialect.allows("100-100es")):
                    pending += operands_of(node)[: 1 if nodes.short_circuits(node) else None]
            if not isinstance(statement, nodes.ExpressionStatement | nodes.Declaration):
                return  # it may jump

    def hoisted(self, node: nodes.If, part: Expression, twin: Expression) -> list[Statement] | None:
        assert node.otherwise is not None
        effects = self.effects.of(part)
        if not effects.pure or effects.conflicts(self.effects.of(node)):
            return None
        fits, precision = self.precisions.for_temporary(part)
        if not fits or not self.cost.own(part) or is_constant(part):
            return None
        symbol = building.temporary(name_for(part), part.type, precision)
        then = self.replaced(node.then, part, building.reference(symbol))
        otherwise = self.replaced(node.otherwise, twin, building.reference(symbol))
        if then is node.then or otherwise is node.otherwise:
            return None
        return [self.declaration_of(symbol, part), node.replace(then=then, otherwise=otherwise)]

    def replaced(self, arm: Block, old: Node, new: Expression) -> Block:
        statements = list(arm.statements)
        for at, statement in enumerate(statements[:_MOST_STATEMENTS]):
            if not statement.is_opaque and (head := head_of(statement)):
                statements[at] = with_head(statement, self.replace_within(head, {old: new}))
        return with_statements(arm, statements)


def _kind(node: Expression) -> object:
    return getattr(node, "op", None) or getattr(node, "name", None), node.type
