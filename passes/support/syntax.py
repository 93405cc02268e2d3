"""Taking statements and places apart, and putting them together again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from glslopt.analysis import constants
from glslopt.analysis.protection import outside_expressions
from glslopt.language.types import Array, Numeric
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node, Statement
from glslopt.tree.symbols import Symbol

Statements = tuple[Statement, ...]
Holder = TypeVar("Holder", nodes.Block, nodes.Arm)


def map_flat(
    statements: Statements, change: Callable[[Statement], Sequence[Statement]]
) -> Statements:
    """Replace each statement of a scope, those in the arms of Variants too."""
    result: list[Statement] = []
    for statement in statements:
        if isinstance(statement, nodes.Variant):
            arms = tuple(
                with_statements(arm, map_flat(arm.statements, change)) for arm in statement.arms
            )
            result.append(statement if arms == statement.arms else statement.replace(arms=arms))
        else:
            result += change(statement)
    return statements if tuple(result) == statements else tuple(result)


def with_statements(holder: Holder, statements: Sequence[Statement]) -> Holder:
    new = tuple(statements)
    return holder if new == holder.statements else holder.replace(statements=new)


def has_return(node: Node) -> bool:
    return any(type(part) is nodes.Return for part in outside_expressions(node))


def root_symbol(place: Expression) -> Symbol | None:
    root = nodes.root_of(place)
    return root.symbol if root else None


def indices_of(place: Expression) -> list[Expression]:
    found = []
    while isinstance(place, nodes.Accessor):
        if isinstance(place, nodes.Index):
            found.append(place.index)
        place = place.base
    return found[::-1]


def is_bad_index(base: Expression, index: Expression) -> bool:
    """A variable index out of range is fine where it never runs; a constant does not compile."""
    if not constants.is_constant(index, commas=True):
        return False
    value, whole = constants.value_of(index), base.type
    if value is None or constants.is_open(index):
        return True
    if isinstance(whole, Array):
        is_runtime_sized = whole.size is None and not whole.is_open
        return value[0] < 0 or (not is_runtime_sized and value[0] >= (whole.size or 0))
    if not isinstance(whole, Numeric):  # only the driver knows a cooperative matrix's length
        return value[0] < 0
    return not 0 <= value[0] < (whole.columns if whole.is_matrix else whole.rows)


def head_of(statement: Statement) -> Expression | None:
    """The expression that a statement evaluates first, and exactly once."""
    if type(statement) is nodes.ExpressionStatement:
        return statement.expression
    if type(statement) is nodes.Declaration:
        return statement.variables[0].initializer if len(statement.variables) == 1 else None
    match statement:
        case nodes.If():
            return statement.condition
        case nodes.Return():
            return statement.value
        case nodes.Switch():
            return statement.selector
    return None


def with_head(statement: Statement, head: Expression) -> Statement:
    if head is head_of(statement):
        return statement
    if isinstance(statement, nodes.Declaration):
        return statement.replace(variables=(statement.variables[0].replace(initializer=head),))
    return statement.replace(**{statement.child_fields[0]: head})


def single_variable(statement: Statement) -> nodes.Variable | None:
    """The variable of a declaration that declares one and defines no struct."""
    if type(statement) is nodes.Declaration and not statement.spec.members:
        return statement.variables[0] if len(statement.variables) == 1 else None
    return None


def plain_store(statement: Statement) -> nodes.Assign | None:
    store = statement.expression if type(statement) is nodes.ExpressionStatement else None
    return store if type(store) is nodes.Assign and store.op == "=" else None


def surely_evaluated(head: Expression) -> Iterator[tuple[Expression, tuple[Expression, ...]]]:
    """The operations that run whenever `head` does, each with what is evaluated before it."""
    pending: list[tuple[Expression, tuple[Expression, ...]]] = [(head, ())]
    while pending:
        node, before = pending.pop()
        yield node, before
        operands = constants.operands_of(node)[: 1 if nodes.short_circuits(node) else None]
        if isinstance(node, nodes.Assign) and node.op == "=":
            operands = [*indices_of(node.target), node.value]
        elif isinstance(node, nodes.Length):
            operands = []
        for position in reversed(range(len(operands))):
            if operands[position].child_fields:
                pending.append((operands[position], (*before, *operands[:position])))
