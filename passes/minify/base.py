"""What the shortening passes share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce

from glslopt.backends.glsl.size_model import SizeModel
from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.types import Numeric
from glslopt.passes.support.context import Context
from glslopt.passes.support.function_pass import Optimization
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node, Program, Statement
from glslopt.tree.symbols import Symbol

# In characters. Drivers limit how deep an expression may be, so none is grown past this.
LONGEST_EXPRESSION = 400


class ShorteningPass(Optimization):
    """A Optimization that is judged by the length of the text."""

    repeats = False  # many of these undo what the optimizing passes do

    def prepare(self, program: Program, context: Context) -> None:
        super().prepare(program, context)
        self.size_model = context.size = context.size or SizeModel(program.dialect)
        self.has_plain_loops = self.dialect.allows("100-100es")  # as WebGL 1 demands

    def can_change(self, *statements: Statement) -> bool:
        return self.protection.nodes.isdisjoint(statements)

    def is_private(self, symbol: Symbol | None) -> bool:
        """Whether only this shader's own code, all of which may change, knows of the variable."""
        return (
            symbol is not None
            and not self.protection.covers(symbol)
            and symbol not in self.protection.in_opaque
            and self.program.require_interface(self).may_drop(symbol)
            and (symbol.generated or symbol.name not in self.program.reserved)
        )

    def can_join(self, node: Expression) -> bool:
        """Whether it may stand beside a comma. WebGL 2 forbids that to void and to arrays."""
        if isinstance(node, nodes.Call) and isinstance(node.function, Builtin):
            if node.function.effects & Effect.DISCARDS:
                return False
        return isinstance(node.type, Numeric) or not self.dialect.has_precision

    def expressions_in(self, statements: Iterable[Statement]) -> list[Expression] | None:
        """The statements as operands for commas, if all of them can be that."""
        found = []
        for statement in statements:
            if not isinstance(statement, nodes.ExpressionStatement):
                return None
            if not self.can_change(statement) or not self.can_join(statement.expression):
                return None
            found.append(statement.expression)
        return found if len(found) <= _MOST_COMMAS else None


_MOST_COMMAS = 40


def sequence(parts: Sequence[Expression]) -> Expression:
    """The parts with commas between them, and no parentheses."""
    flat: list[Expression] = []
    pending = list(reversed(parts))
    while pending:
        part = pending.pop()
        if isinstance(part, nodes.Comma):
            pending += [part.right, part.left]
        else:
            flat.append(part)
    return reduce(lambda a, b: nodes.Comma(a, b, type=b.type, span=a.span), flat)


def as_statement(node: Expression) -> nodes.ExpressionStatement:
    return nodes.ExpressionStatement(node, span=node.span)


def logical(op: str, left: Expression, right: Expression) -> Expression:
    """`a && (b && c)` needs no parentheses."""
    if isinstance(right, nodes.Binary) and right.op == op:
        left, right = logical(op, left, right.left), right.right
    return nodes.Binary(op, left, right, type=left.type, span=left.span)


def whole_store(statement: Statement) -> tuple[Symbol, nodes.Assign] | None:
    """Of `x = ...;` or `x += ...;`."""
    match statement:
        case nodes.ExpressionStatement(
            nodes.Assign(target=nodes.Reference(symbol=Symbol() as symbol)) as store
        ):
            return symbol, store
    return None


def wants_constants(node: Node) -> bool:
    """Whether it is a call with an argument that some driver takes only as it is written."""
    if not isinstance(node, nodes.Call) or not isinstance(node.function, Builtin):
        return False
    return (
        node.function.by_reference
        or node.name.startswith(("textureGather", "subgroup", "EmitStream", "EndStream"))
        or any(formal.constant for formal in node.function.formals)
    )


def has_labels(statements: Iterable[Statement]) -> bool:
    return nodes.Case in map(type, statements)
