"""Stretches of global statements within which the order is free, given what each one names."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.analysis.cost import is_own_call
from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.types import UNKNOWN
from glslopt.passes.support.syntax import Statements, with_statements
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, Function, Statement


def map_runs(
    statements: Statements, change: Callable[[list[Statement]], list[Statement]]
) -> Statements:
    """Replace each run, those in the arms of Variants too. What ends a run stays in place."""
    result: list[Statement] = []
    run: list[Statement] = []
    for statement in statements:
        if _can_move(statement):
            run.append(statement)
            continue
        if isinstance(statement, nodes.Variant):
            arms = [with_statements(a, map_runs(a.statements, change)) for a in statement.arms]
            if tuple(arms) != statement.arms:
                statement = statement.replace(arms=tuple(arms))
        result += [*change(run), statement]
        run = []
    result += change(run)
    return statements if tuple(result) == statements else tuple(result)


def _can_move(node: Statement) -> bool:
    """A name that a built-in function also has would hide it from the code that it passed."""
    if nodes.is_hosted(node):
        return False
    if isinstance(node, Function):
        is_plain = node.fully_typed and all(each.word != "subroutine" for each in node.qualifiers)
        return is_plain and not node.result.members and not is_builtin_function(node.name)
    if not isinstance(node, (Declaration, nodes.InterfaceBlock)) or getattr(node, "pointee", None):
        return False
    for part in node.walk():
        if is_own_call(part) or getattr(part, "type", None) is UNKNOWN:
            return False
        if isinstance(part, (nodes.Variable, nodes.TypeSpec)):
            if is_builtin_function(part.name) or part.name.startswith("gl_"):
                return False
        if isinstance(part, nodes.Variable) and part.symbol:
            if part.symbol.pinned or part.symbol.has_alternatives:
                return False
    return True
