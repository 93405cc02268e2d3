"""Rewriting a function's body so that it runs to its end instead of returning."""

from __future__ import annotations

from glslopt.analysis.jumps import always_jumps, escapes
from glslopt.language.types import BOOL
from glslopt.passes.support.syntax import Statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Block, Statement
from glslopt.tree.symbols import Symbol

_RETURN = (nodes.Return,)


class ReturnLowering:
    """`if (c) return a; return b;` becomes `if (c) result = a; else result = b;`

    Where nesting cannot say it, as for a return in a loop, a flag does; `needs_flag` tells.
    """

    def __init__(self, result: Symbol | None, flag: Symbol) -> None:
        self.result = result
        self.flag = flag
        self.needs_flag = False

    def lower(
        self, statements: Statements, breaks: bool = False, flagged: bool = False
    ) -> list[Statement]:
        """`breaks`: inside a loop or switch. `flagged`: code after these tests the flag."""
        result: list[Statement] = []
        for position, statement in enumerate(statements):
            if not escapes(statement, _RETURN):
                result.append(statement)
                continue
            rest = statements[position + 1 :]
            if breaks:
                result += self.statement(statement, breaks, flagged)
                if isinstance(statement, (nodes.Loop, nodes.Switch)):
                    result.append(nodes.If(self.test(), Block((nodes.Break(),))))
                continue
            if not rest or isinstance(statement, nodes.Return):
                return result + self.statement(statement, breaks, flagged)
            if isinstance(statement, nodes.If) and (nested := _with_rest(statement, rest)):
                return result + self.statement(nested, breaks, flagged)
            result += self.statement(statement, breaks, True)
            remainder = Block(tuple(self.lower(rest, breaks, flagged)))
            return [*result, nodes.If(building.negation(self.test()), remainder)]
        return result

    def test(self) -> nodes.Expression:
        self.needs_flag = True
        return building.reference(self.flag)

    def statement(self, node: Statement, breaks: bool, flagged: bool) -> list[Statement]:
        if isinstance(node, nodes.Return):
            lowered: list[Statement] = []
            if node.value and self.result:
                lowered.append(building.assign(building.reference(self.result), node.value))
            if flagged:
                lowered.append(building.assign(self.test(), nodes.Constant(True, type=BOOL)))
            return [*lowered, nodes.Break()] if breaks else lowered
        if isinstance(node, Block):
            return [Block(tuple(self.lower(node.statements, breaks, flagged)))]
        if isinstance(node, nodes.Variant):
            arms = [
                arm.replace(statements=tuple(self.lower(arm.statements, breaks, flagged)))
                for arm in node.arms
            ]
            return [node.replace(arms=tuple(arms))]
        if isinstance(node, (nodes.Loop, nodes.Switch)):
            return [node.replace(body=self.statement(node.body, True, flagged or breaks)[0])]
        assert isinstance(node, nodes.If)
        then = self.statement(node.then, breaks, flagged)[0]
        otherwise = node.otherwise and self.statement(node.otherwise, breaks, flagged)[0]
        return [node.replace(then=then, otherwise=otherwise)]


def _with_rest(node: nodes.If, rest: Statements) -> nodes.If | None:
    """Move what follows an `if` into its one arm that does not return."""
    otherwise = node.otherwise or Block()
    if always_jumps(node.then, _RETURN):
        return node.replace(otherwise=Block(otherwise.statements + rest))
    if always_jumps(otherwise, _RETURN):
        return node.replace(then=Block(node.then.statements + rest))
    return None
