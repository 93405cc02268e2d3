"""BranchJoiner: neighbouring branches on one condition."""

from __future__ import annotations

from glslopt.analysis import effects as fx
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import Holder, single_variable, with_statements
from glslopt.tree import building
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Block, If, Statement


class BranchJoiner(Optimization):
    """Test a condition once for neighbouring branches, if the first cannot change it.

    if (c) a(); if (c) b(); if (!c) d();   ->   if (c) { a(); b(); } else d();
    """

    is_local = True
    sees_expressions = False

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        last = None  # where the last branch is, while only bare declarations have followed it
        for statement in node.statements:
            if last is not None and (joined := self.joined(result[last], statement)):
                del result[last]
                statement = joined
            if isinstance(statement, If):
                last = len(result)
            elif (
                (variable := single_variable(statement)) is None
                or variable.initializer
                or not self.is_free(variable.symbol)
            ):
                last = None
            result.append(statement)
        return with_statements(node, result)

    leave_arm = leave_block

    def joined(self, first: Statement, second: Statement) -> If | None:
        if not (isinstance(first, If) and isinstance(second, If)):
            return None
        if same_shape(first.condition, second.condition):
            then, otherwise = second.then, second.otherwise or Block()
        elif same_shape(building.opposite(first.condition), second.condition):
            then, otherwise = second.otherwise or Block(), second.then
        else:
            return None
        test, earlier = self.effects.of(first.condition), self.effects.of(first)
        if not test.pure or test.conflicts(earlier) or first.attributes != second.attributes:
            return None
        if (earlier.flags | self.effects.of(second).flags) & fx.OPAQUE:
            return None
        rest = (*(first.otherwise or Block()).statements, *otherwise.statements)
        # Invocations in one arm would no longer wait for what those in the other arm store.
        if rest and earlier.flags & fx.VISIBLE & ~fx.DISCARDS:
            return None
        return first.replace(
            then=with_statements(first.then, first.then.statements + then.statements),
            otherwise=Block(rest) if rest else None,
        )
