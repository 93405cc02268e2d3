"""Making the part of a source that all stages share valid in each of them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from glslopt.language.precision import PRECISIONS
from glslopt.language.types import builtin_type
from glslopt.passes.interface_generator import declaring
from glslopt.passes.resolver.type_specs import precision_family
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, Program, Qualifier, Statement


def fit_shared_part(sections: Sequence[Program]) -> list[Program]:
    """The sections are untyped, and in pipeline order."""
    shared = {_place(statement) for statement in sections[0].statements}
    return [
        _with_extensions_first(_with_uniform_precisions(program, shared))
        for program in _without_idle_functions(sections)
    ]


def _place(statement: Statement) -> tuple[str, int]:
    return statement.span.source.name, statement.span.start


def _without_idle_functions(sections: Sequence[Program]) -> list[Program]:
    """A shared function may use `discard`, say, if only the fragment stage calls it."""
    reached = [_reached_functions(program) for program in sections]
    defined = [declaring.global_names(program) for program in sections]
    shared = set.intersection(*defined) & set[str]().union(*reached)
    return [
        program.replace(
            statements=tuple(
                statement
                for statement in program.statements
                if not (isinstance(statement, nodes.Function) and statement.name in shared - own)
            )
        )
        for program, own in zip(sections, reached, strict=True)
    ]


def _reached_functions(program: Program) -> set[str]:
    """From `main`, or from any function that is not itself left out of some stage."""
    calls: dict[str, set[str]] = {}
    for statement in program.statements:
        is_plain = isinstance(statement, nodes.Function) and not any(
            qualifier.word == "subroutine" for qualifier in statement.qualifiers
        )
        found = calls.setdefault(getattr(statement, "name", "") if is_plain else "main", set())
        for node in statement.walk():
            if isinstance(node, (nodes.Call, nodes.Function)):
                found.add(node.name)
            elif isinstance(node, nodes.Verbatim):
                found |= node.names
    reached, pending = set(), ["main"]
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += calls.get(name, ())
    return reached


def _with_extensions_first(program: Program) -> Program:
    """Drivers want `#extension` before any declaration, and a section comes after shared ones."""

    def is_extension(node: Statement) -> bool:
        if isinstance(node, nodes.Variant):
            return all(map(is_extension, nodes.flatten((node,))))
        return isinstance(node, nodes.Directive) and bool(re.match(r"#\s*extension", node.text))

    statements = sorted(program.statements, key=lambda node: not is_extension(node))
    return program.replace(statements=tuple(statements))


def _with_uniform_precisions(program: Program, shared: set[tuple[str, int]]) -> Program:
    """In ES a uniform has one precision in all stages, but a fragment stage has other defaults."""
    if not (program.dialect.es and program.dialect.stage == "frag"):
        return program
    families = {"float", "int"}  # those with no default written so far

    def highp(line: Declaration) -> Declaration:
        if line.spec.members:
            return line.replace(
                spec=line.spec.replace(members=tuple(map(highp, line.spec.members)))
            )
        is_open = declaring.words_of(line).isdisjoint(PRECISIONS)
        if is_open and precision_family(builtin_type(line.spec.name)) in families:
            return line.replace(qualifiers=(*line.qualifiers, Qualifier("highp")))
        return line

    statements = []
    for node in program.statements:
        for part in nodes.flatten((node,)):
            if isinstance(part, nodes.DefaultPrecision):
                families.discard(part.spec.name)
        if _place(node) in shared and isinstance(node, nodes.InterfaceBlock):
            node = node.replace(members=tuple(map(highp, node.members)))
        elif _place(node) in shared and isinstance(node, Declaration):
            is_needed = node.spec.members or "uniform" in declaring.words_of(node)
            lacks_default = precision_family(builtin_type(node.spec.name)) == "float"
            node = highp(node) if is_needed or lacks_default else node
        statements.append(node)
    return program.replace(statements=tuple(statements))
