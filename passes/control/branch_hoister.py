"""BranchHoister: work that is done whichever way a branch goes."""

from __future__ import annotations

from collections.abc import Iterator

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.cost import is_fused, is_own_call, is_texture_read
from glslopt.analysis.jumps import escapes
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import Holder, Statements, head_of, with_head, with_statements
from glslopt.passes.support.temporaries import name_for
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Block, Expression, Node, Statement

_MOST_STATEMENTS = 12  # of each arm, and after it; later ones seldom have anything in common
_LEAST_COST = 3  # of a value that is kept until after the branch, or splits a chain

_ByKind = dict[object, list[Expression]]


class BranchHoister(Optimization):
    """Compute before a branch what one arm computes, and the other arm or the code after it too.

    if (c) x = sin(a) + p; else x = sin(a) * q;   ->   t = sin(a); if (c) x = t + p; else x = t * q;

    A texture read stays, and so does a product that is added: drivers make more code otherwise.
    """

    is_local = True
    sees_expressions = False

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        for after, statement in enumerate(node.statements, 1):
            if isinstance(statement, nodes.If) and statement not in self.protection.nodes:
                following = node.statements[after : after + _MOST_STATEMENTS]
                # Alone in its block it may be an `else if`, whose chain a variable would break.
                least = _LEAST_COST if len(node.statements) == 1 else 0
                repeats = self.repeats_in(statement, following)
                found = (self.hoisted(statement, p) for p in repeats if self.cost.of(p[0]) >= least)
                result += next(filter(None, found), [statement])
            else:
                result.append(statement)
        return with_statements(node, result)

    leave_arm = leave_block

    def repeats_in(self, node: nodes.If, following: Statements) -> Iterator[list[Expression]]:
        """Each operation that every path has, as it stands in one arm or in both."""
        then = [*self.surely_computed(node.then.statements)]
        otherwise = [*self.surely_computed((node.otherwise or Block()).statements)]
        others = _by_kind(otherwise)
        for part in then if others else ():
            if twin := _twin(part, others):
                yield [part, twin]
        later = _by_kind([*self.surely_computed(following)]) if then or otherwise else None
        if not later or self.effects.of(node).flags & fx.VISIBLE or escapes(node):
            return
        for part in then + otherwise:
            if _twin(part, later) and self.cost.of(part) >= _LEAST_COST:
                if not self.effects.of(part).conflicts(self.effects.of_all(following)):
                    yield [part]  # the Propagator finds the variable for the later one

    def surely_computed(self, statements: Statements) -> Iterator[Expression]:
        """The operations that run whenever the first statement does, the outer ones first."""
        for statement in statements[:_MOST_STATEMENTS]:
            head = None if statement.is_opaque else head_of(statement)
            pending: list[tuple[Expression, Node]] = [(head, statement)] if head else []
            while pending:
                node, parent = pending.pop()
                if isinstance(node, (nodes.Binary, nodes.Call)) and isinstance(node.type, Numeric):
                    if not is_fused(node, parent):
                        yield node
                if not (isinstance(node, nodes.Index) and self.dialect.allows("100-100es")):
                    operands = operands_of(node)[: 1 if nodes.short_circuits(node) else None]
                    pending += [(operand, node) for operand in operands]
            if not isinstance(statement, (nodes.ExpressionStatement, nodes.Declaration)):
                return  # it may jump

    def hoisted(self, node: nodes.If, parts: list[Expression]) -> list[Statement] | None:
        part = parts[0]
        effects = self.effects.of(part)
        if not effects.pure or effects.conflicts(self.effects.of(node)):
            return None
        if not self.effects.of(node.condition).droppable or any(map(is_texture_read, part.walk())):
            return None
        fits, precision = self.precisions.for_temporary(part)
        if not fits or not (self.cost.own(part) or is_own_call(part)) or is_constant(part):
            return None
        symbol = building.temporary(name_for(part), part.type, precision)
        new: dict[Node, Expression] = dict.fromkeys(parts, building.reference(symbol))
        then = self.replaced(node.then, new)
        otherwise = node.otherwise and self.replaced(node.otherwise, new)
        if (then is not node.then) + (otherwise is not node.otherwise) < len(parts):
            return None
        return [self.declaration_of(symbol, part), node.replace(then=then, otherwise=otherwise)]

    def replaced(self, arm: Block, new: dict[Node, Expression]) -> Block:
        statements = list(arm.statements)
        for at, statement in enumerate(statements[:_MOST_STATEMENTS]):
            if not statement.is_opaque and (head := head_of(statement)):
                statements[at] = with_head(statement, self.replace_within(head, new))
        return with_statements(arm, statements)


def _by_kind(parts: list[Expression]) -> _ByKind:
    found: _ByKind = {}
    for part in parts:
        found.setdefault(_kind(part), []).append(part)
    return found


def _twin(part: Expression, others: _ByKind) -> Expression | None:
    return next((other for other in others.get(_kind(part), ()) if same_shape(part, other)), None)


def _kind(node: Expression) -> object:
    return getattr(node, "op", None) or getattr(node, "name", None), node.type
