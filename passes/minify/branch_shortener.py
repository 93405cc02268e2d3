"""BranchShortener: `if` statements that an operator says in fewer characters."""

from __future__ import annotations

from glslopt.language.precision import AnyPrecision, at_least
from glslopt.language.types import Numeric
from glslopt.passes.minify.base import (
    LONGEST_EXPRESSION,
    ShorteningPass,
    logical,
    whole_store,
)
from glslopt.passes.support.syntax import Holder, single_variable, with_head, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.building import opposite
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Assign, Block, Expression, If, Return, Statement


class BranchShortener(ShorteningPass):
    """Turn an `if` into `?:`, `&&` or `||`.

    if (c) x = a; else x = b;   ->   x = c ? a : b;
    if (c) return a; return b;   ->   return c ? a : b;
    if (c) { if (d) f(); }   ->   if (c && d) f();
    """

    is_local = True
    sees_expressions = False

    def leave_if(self, node: If) -> Statement:
        if node.attributes:
            return node
        otherwise = node.otherwise.statements if node.otherwise else ()
        if not self.can_change(*node.then.statements, *otherwise):
            return node
        match node.then.statements, otherwise:
            case [], [_, *_]:
                assert node.otherwise is not None
                return self.leave_if(If(opposite(node.condition), node.otherwise, span=node.span))
            case [If(condition, then, None, "")], []:
                return If(logical("&&", node.condition, condition), then, span=node.span)
            case [first], [second]:
                return self.either(node.condition, first, second, node) or node
        return node

    def either(
        self, condition: Expression, first: Statement, second: Statement, was: If
    ) -> Statement | None:
        match first, second:
            case Return(Expression() as a), Return(Expression() as b):
                assert self.function.symbol is not None
                value = self.choice(condition, a, b, self.function.symbol.precision)
                return Return(value, span=was.span) if value else None
            case nodes.ExpressionStatement(Assign() as x), nodes.ExpressionStatement(Assign() as y):
                if x.op != y.op or not same_shape(x.target, y.target):
                    return None
                place = self.effects.of(x.target)
                if not place.droppable or place.conflicts(self.effects.of(condition)):
                    return None
                if x.op != "=" and not self.precisions.same(x.value, y.value):
                    return None
                value = self.choice(condition, x.value, y.value, self.precisions.of(x.target))
                if value:
                    return nodes.ExpressionStatement(x.replace(value=value), span=was.span)
        return None

    def choice(
        self, condition: Expression, a: Expression, b: Expression, wanted: AnyPrecision
    ) -> Expression | None:
        """`condition ? a : b`, for a place with the precision `wanted`."""
        if not isinstance(a.type, Numeric) or a.type is not b.type:
            return None  # WebGL allows no structs or arrays there
        new = nodes.Ternary(condition, a, b, type=a.type, span=condition.span)
        if self.size_model.width(new) > 2 * LONGEST_EXPRESSION:
            return None
        # An arm with no precision of its own would now take that of the other.
        precision = self.precisions.of(new)
        for arm in (a, b):
            if precision is None or self.precisions.of(arm) or _fits_any_precision(arm):
                continue
            if not at_least(precision, wanted):
                return None
        flipped = new.replace(condition=opposite(condition), then=b, otherwise=a)
        return min(new, flipped, key=self.size_model.width)

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        for statement in node.statements:
            while result and self.can_change(result[-1], statement):
                joined = self.joined(result[-1], statement)
                if joined is None:
                    break
                result.pop()
                statement = joined
            result.append(statement)
        return with_statements(node, result)

    leave_arm = leave_block

    def joined(self, first: Statement, second: Statement) -> Statement | None:
        inner = [
            s for each in (first, second) if isinstance(each, If) for s in each.then.statements
        ]
        if not self.can_change(*inner):
            return None
        match first, second:
            case If(condition, Block([Return() as early]), None, ""), Return():
                assert isinstance(first, If)
                return self.either(condition, early, second, first)
            case If(condition, Block([jump]), None, ""), If(other, Block([again]), None, ""):
                if _is_same_jump(jump, again) and self.effects.of(jump).droppable:
                    return first.replace(condition=logical("||", condition, other))
            case _, If(condition, Block([store]), None, ""):
                return self.with_default(first, condition, store)
        return None

    def with_default(
        self, first: Statement, condition: Expression, second: Statement
    ) -> Statement | None:
        """`x = a; if (c) x = b;` is `x = c ? b : a;`."""
        variable, earlier, later = single_variable(first), whole_store(first), whole_store(second)
        if later is None or later[1].op != "=" or not later[0].is_local:
            return None
        symbol, store = later
        if variable and variable.symbol is symbol and variable.initializer:
            default = variable.initializer
        elif earlier and earlier[0] is symbol and earlier[1].op == "=":
            default = earlier[1].value
        else:
            return None
        rest, own = self.effects.of_all([condition, store.value]), self.effects.of(default)
        if symbol in rest.reads | rest.writes or not own.pure or own.conflicts(rest):
            return None
        if isinstance(default, nodes.InitializerList) or self.protection.covers(symbol):
            return None
        value = self.choice(condition, store.value, default, self.precisions.of_symbol(symbol))
        if value is None:
            return None
        return with_head(first, value) if variable else building.assign(store.target, value)


def _fits_any_precision(node: Expression) -> bool:
    parts = node.arguments if isinstance(node, nodes.Construct) else (node,)
    return all(type(part) is nodes.Constant and part.value in (0, 1, -1, 0.5) for part in parts)


def _is_same_jump(first: Statement, second: Statement) -> bool:
    if isinstance(first, Return) and isinstance(second, Return) and first.value and second.value:
        return same_shape(first.value, second.value)
    if isinstance(first, nodes.Discard) and isinstance(second, nodes.Discard):
        return False  # a discarded fragment may still be needed for the second condition
    return type(first) is type(second) and isinstance(first, (Return, nodes.Break, nodes.Continue))
