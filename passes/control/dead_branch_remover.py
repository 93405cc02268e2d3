"""DeadBranchRemover: branches and loops whose condition is known."""

from __future__ import annotations

from glslopt.analysis.constants import fixed_integer, known_value, may_be_constant
from glslopt.analysis.jumps import escapes
from glslopt.analysis.loops import counter_of
from glslopt.passes.support.function_pass import Optimization
from glslopt.tree import nodes
from glslopt.tree.building import opposite
from glslopt.tree.nodes import Block, Expression, Statement
from glslopt.tree.visitor import REMOVE, Remove


class DeadBranchRemover(Optimization):
    """Keep only the code that a constant condition selects, and no empty arm.

    if (false) a(); else b();   ->   b();              if (c) {} else b();   ->   if (!c) b();
    """

    is_local = True

    def leave_if(self, node: nodes.If) -> Statement | Remove:
        truth = _truth(node.condition)
        if truth is not None:
            return (node.then if truth else node.otherwise) or REMOVE
        if node.otherwise and not node.otherwise.statements:
            return node.replace(otherwise=None)
        match node:
            case nodes.If(test, Block(()), Block() as otherwise):
                return node.replace(condition=opposite(test), then=otherwise, otherwise=None)
            case nodes.If(nodes.Unary("!", inner), then, Block() as otherwise):
                if [type(each) for each in otherwise.statements] != [nodes.If]:
                    return node.replace(condition=inner, then=otherwise, otherwise=then)
        return node

    def leave_ternary(self, node: nodes.Ternary) -> Expression:
        truth = _truth(node.condition)
        return node if truth is None else node.then if truth else node.otherwise

    def leave_loop(self, node: nodes.Loop) -> Statement | Remove:
        counter = counter_of(node, self.effects)
        if counter and counter.iterations(0) == []:
            return REMOVE
        if node.condition is None or _truth(node.condition) is not False:
            return node
        if node.form == "do":
            return node if escapes(node.body, (nodes.Break, nodes.Continue)) else node.body
        return Block((node.init,)) if node.init else REMOVE

    def leave_switch(self, node: nodes.Switch) -> Statement | Remove:
        statements = node.body.statements
        labels = {i: s.value for i, s in enumerate(statements) if isinstance(s, nodes.Case)}
        numbers = {i: fixed_integer(value) for i, value in labels.items() if value}
        selected = fixed_integer(node.selector)
        if selected is None or None in numbers.values():
            return node
        starts = [
            i
            for i, number in numbers.items()
            if number is not None and (number - selected) % 2**32 == 0
        ]
        starts += [i for i, value in labels.items() if value is None]
        if not starts:
            return REMOVE
        kept: list[Statement] = []
        for skipped in nodes.flatten(statements[: starts[0]]):
            if isinstance(skipped, nodes.Declaration):  # still in scope below
                return node
        for statement in statements[starts[0] :]:
            if isinstance(statement, nodes.Break):
                break
            if escapes(statement, (nodes.Break,)):
                return node
            if not isinstance(statement, nodes.Case):
                kept.append(statement)
        return Block(tuple(kept))


def _truth(condition: Expression) -> bool | None:
    value = known_value(condition) if may_be_constant(condition) else None
    return None if value is None else bool(value[0])
