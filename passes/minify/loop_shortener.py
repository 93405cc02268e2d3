"""LoopShortener: a `for` loop's header put to full use."""

from __future__ import annotations

from glslopt.analysis import effects as fx
from glslopt.analysis.jumps import escapes
from glslopt.passes.minify.base import ShorteningPass, has_labels, logical, sequence
from glslopt.passes.support.syntax import Holder, with_statements
from glslopt.tree import nodes
from glslopt.tree.building import opposite
from glslopt.tree.nodes import Block, Declaration, If, Loop, Statement

_BRACELESS = (If, Loop, nodes.Switch, nodes.ExpressionStatement)


class LoopShortener(ShorteningPass):
    """Move the statement before a loop, a first `break` and the last statements into its header.

    t = 0.0; while (true) { if (n == 0) break; if (f(t)) n--; t += d; }
    ->   for (t = 0.0; n != 0; t += d) if (f(t)) n--;

    GLSL ES 1.00 loops keep their form, which WebGL 1 fixes.
    """

    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        return body if self.has_plain_loops else self.transform(body)

    def leave_loop(self, node: Loop) -> Loop:
        if node.form == "do" or node.attributes:
            return node
        condition, step, body = node.condition, node.step, node.body.statements
        if isinstance(condition, nodes.Constant) and condition.value:
            condition = None
        while body and self.can_change(body[0]) and (test := _break_test(body[0])):
            condition = logical("&&", condition, opposite(test)) if condition else opposite(test)
            body = body[1:]
        if count := self.movable(body, step):
            last = self.expressions_in(body[-count:])
            assert last is not None
            step, body = sequence([*last, step] if step else last), body[:-count]
        if ("for", condition, step, body) == (
            node.form,
            node.condition,
            node.step,
            node.body.statements,
        ):
            return node
        return Loop("for", node.init, condition, step, Block(body), span=node.span)

    def movable(self, body: tuple[Statement, ...], step: nodes.Expression | None) -> int:
        """How many last statements should go into the step: to drop braces, or a semicolon."""
        count = 0
        while count < len(body) - 1 and self.expressions_in(body[-count - 1 :]):
            count += 1
        rest = body[: len(body) - count]
        if not count or (step and not self.can_join(step)):
            return 0
        if escapes(Block(rest), (nodes.Continue,)):
            return 0
        if len(rest) == 1 and isinstance(rest[0], nodes.ExpressionStatement):
            return 0 if step else 1
        # CommaJoiner can put expressions in front of an `if`'s condition.
        before = rest[:-1]
        is_one = not before or (isinstance(rest[-1], If) and self.expressions_in(before))
        if is_one and isinstance(rest[-1], _BRACELESS):
            return count
        declarations = [each for each in nodes.flatten(rest) if isinstance(each, Declaration)]
        own = self.effects.of_all(declarations).writes  # a struct counts, as well as a variable
        return int(not step and own.isdisjoint(self.mentions(body[-1])))

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        for position, statement in enumerate(node.statements):
            is_open = isinstance(statement, Loop) and statement.form == "for" and not statement.init
            if is_open and result and self.can_change(result[-1], statement):
                if self.can_start(result[-1], node, position):
                    statement = statement.replace(init=result.pop())
            result.append(statement)
        return with_statements(node, result)

    leave_arm = leave_block

    def can_start(self, first: Statement, holder: Holder, position: int) -> bool:
        if self.effects.of(first).flags & fx.BARRIER:
            return False  # it may be one that has to stand outside all control flow
        if isinstance(first, nodes.ExpressionStatement):
            return True
        if not isinstance(first, Declaration) or first.spec.members:
            return False
        if not isinstance(holder, Block) or has_labels(holder.statements):
            return False
        later = holder.statements[position + 1 :]
        declared = {variable.symbol for variable in first.variables}
        # A constant may give an array its size, and no effect tells of that.
        if any(symbol is None or symbol.constant or symbol.pinned for symbol in declared):
            return False
        return all(declared.isdisjoint(self.mentions(statement)) for statement in later)


def _break_test(statement: Statement) -> nodes.Expression | None:
    match statement:
        case If(condition, Block([nodes.Break()]), None, ""):
            return condition
    return None
