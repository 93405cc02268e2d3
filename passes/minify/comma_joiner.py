"""CommaJoiner: bodies that become one statement, and so need no braces."""

from __future__ import annotations

from glslopt.language.types import Numeric
from glslopt.passes.minify.base import ShorteningPass, as_statement, sequence
from glslopt.tree import nodes
from glslopt.tree.building import opposite
from glslopt.tree.nodes import Block, Expression, If, Loop, Statement


class CommaJoiner(ShorteningPass):
    """Join statements with commas where that saves braces, and a whole `if` with `?:`.

    if (c) { a = 1.0; return b; }   ->   if (c) return a = 1.0, b;
    if (c) a = 1.0; else b = 2.0;   ->   c ? a = 1.0 : b = 2.0;
    """

    is_local = True
    sees_expressions = False

    def leave_loop(self, node: Loop) -> Loop:
        body = self.joined(node.body)
        return node if body is node.body else node.replace(body=body)

    def leave_if(self, node: If) -> Statement:
        then, otherwise = self.joined(node.then), node.otherwise and self.joined(node.otherwise)
        choices: list[Statement] = [node]
        if (then, otherwise) != (node.then, node.otherwise):
            choices.append(node.replace(then=then, otherwise=otherwise))
        # The oldest drivers are known to run both sides of `?:`.
        if otherwise and not node.attributes and not self.has_plain_loops:
            arms = self.expressions_in([*then.statements, *otherwise.statements]) or []
            if len(then.statements) == len(otherwise.statements) == 1 and arms:
                a, b = arms
                if isinstance(a.type, Numeric) and a.type is b.type:
                    choices.append(_either(node.condition, a, b, node))
                    choices.append(_either(opposite(node.condition), b, a, node))
        return min(choices, key=self.size_model.length) if len(choices) > 1 else node

    def joined(self, block: Block) -> Block:
        if len(block.statements) < 2:
            return block
        *others, last = block.statements
        before = self.expressions_in(others)
        if before is None or not self.can_change(last):
            return block
        match last:
            case nodes.ExpressionStatement(value) if self.can_join(value):
                last = as_statement(sequence([*before, value]))
            case nodes.Return(Expression() as value) if isinstance(value.type, Numeric):
                last = nodes.Return(sequence([*before, value]), span=others[0].span)
            case If(condition):
                last = last.replace(condition=sequence([*before, condition]))
            case Loop("for", None | nodes.ExpressionStatement() as init) if (
                not self.has_plain_loops
            ):
                if init and not self.can_join(init.expression):
                    return block
                start = sequence([*before, init.expression] if init else before)
                last = last.replace(init=as_statement(start))
            case _:
                return block
        return Block((last,), span=block.span)


def _either(condition: Expression, a: Expression, b: Expression, was: If) -> Statement:
    return as_statement(nodes.Ternary(condition, a, b, type=a.type, span=was.span))
