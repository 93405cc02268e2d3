"""What a program declares at its top level."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from glslopt.language.types import Struct, innermost
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.interface import Declared
from glslopt.tree.nodes import Function, Program, Statement


def with_conditions(
    statements: Sequence[Statement], outer: Condition = ALWAYS
) -> Iterator[tuple[Statement, Condition]]:
    """As `nodes.flatten`, with the settings under which each statement is there."""
    for statement in statements:
        if isinstance(statement, nodes.Variant):
            reached = outer
            for arm in statement.arms:
                yield from with_conditions(arm.statements, reached & arm.condition)
                reached &= ~arm.condition
        else:
            yield statement, outer


def main_of(program: Program) -> Function | None:
    functions = (each for each in nodes.flatten(program.statements) if isinstance(each, Function))
    return next((each for each in functions if each.name == "main" and each.body), None)


def is_whole_stage(program: Program) -> bool:
    """Whether no other compilation unit is needed to complete the stage."""
    functions = [each for each in nodes.flatten(program.statements) if isinstance(each, Function)]
    return main_of(program) is not None and not calls_elsewhere(program, functions)


def declared_by(statement: nodes.Statement) -> list[tuple[Declared, nodes.Node]]:
    """Each thing that a global statement declares, with the node that says most about it."""
    found: list[tuple[Declared, nodes.Node]] = []
    if isinstance(statement, Function) and statement.symbol:
        found.append((statement.symbol, statement))
    elif isinstance(statement, nodes.Declaration):
        if statement.spec.members and isinstance(struct := innermost(statement.spec.type), Struct):
            found.append((struct, statement))
        found += [(each.symbol, each) for each in statement.variables if each.symbol]
    elif isinstance(statement, nodes.InterfaceBlock):
        found += [(symbol, statement) for symbol in statement.symbols]
    return found


def calls_elsewhere(program: Program, functions: list[Function]) -> bool:
    """Whether this is one of several units of a stage, which all share its global names."""
    missing = {function.symbol for function in functions if not nodes.is_hosted(function)}
    missing -= {
        f.symbol for f in functions if f.body or any(q.word == "subroutine" for q in f.qualifiers)
    }
    return bool(missing) and any(
        isinstance(node, nodes.Call) and node.function in missing for node in program.walk()
    )
