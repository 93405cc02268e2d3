"""Parsing a pass's own GLSL, and typing it in the scope where it will stand."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from glslopt.analysis.globals import declared_by, with_conditions
from glslopt.frontend.grammar import parse_statements
from glslopt.frontend.stream import Stream
from glslopt.frontend.tokens import tokenize
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.dialect import Dialect
from glslopt.passes.resolver import declarations, statements, type_specs
from glslopt.passes.resolver.context import Context
from glslopt.passes.support.syntax import Statements
from glslopt.tree import nodes
from glslopt.tree.interface import Declared
from glslopt.tree.nodes import Function, Node, Program, Statement
from glslopt.tree.report import Report
from glslopt.tree.source import Diagnostic, GlslError, Source, Span
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import Transformer


class TemplateError(ValueError):
    """A pass asked for GLSL that is not valid where it would stand. The shader is not at fault."""


@lru_cache(maxsize=1024)
def parse(text: str, dialect: Dialect, in_function: bool = True) -> Statements:
    source, report = Source("<template>", text), Report()
    end = Span(source, len(text), len(text))
    stream = Stream.of(tokenize(source, text, 0, len(text)), end, dialect, report)
    stream.in_function = in_function
    try:
        found = parse_statements(stream)
    except GlslError as error:
        raise TemplateError(str(error)) from None
    _raise_any(report.diagnostics)
    return found


def parse_expression(text: str, dialect: Dialect) -> nodes.Expression:
    match parse(f"{text};", dialect):
        case [nodes.ExpressionStatement(expression)]:
            return expression
    raise TemplateError(f"{text!r} is not an expression; statements end in ';' or '}}'")


def _raise_any(diagnostics: Iterable[Diagnostic]) -> None:
    if problems := list(diagnostics):
        raise TemplateError(str(GlslError(problems)))


class Renamer(Transformer):
    """Respells names in a template that has not been resolved."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    def leave_reference(self, node: Any) -> Node | None:
        return node.replace(name=self.names[node.name]) if node.name in self.names else None

    leave_variable = leave_function = leave_call = leave_type_spec = leave_reference


class Scope:
    """What a template can name: built-ins first, then globals, and only then locals.

    So a template means the same in every shader. The namer later renames a local that hides one.
    """

    def __init__(
        self, program: Program, until: Statement | None, hidden: Container[Declared]
    ) -> None:
        """It has the globals above the statement `until`."""
        self._context = context = Context(program.replace(diagnostics=()))
        context.lenient = False
        type_specs.set_default_precisions(context)
        for statement, context.condition in with_conditions(program.statements):
            if statement is until:
                break
            if isinstance(statement, nodes.DefaultPrecision):
                declarations.default_precision(context, statement)
            self.add(item for item, _ in declared_by(statement) if item not in hidden)

    def add(self, items: Iterable[Declared]) -> None:
        context = self._context
        for item in items:
            if not builtin_functions(item.name, context.dialect):
                context.scopes.declare(item.name, item, context.condition)

    def enter(self, ancestors: Sequence[Node]) -> None:
        """Go into a function, and down through these statements of it."""
        context, function = self._context, ancestors[0]
        assert isinstance(function, Function)
        context.function = function.symbol
        found: dict[str, Symbol] = {}
        for parent, child in zip(ancestors, [*ancestors[1:], None], strict=True):
            parts = parent.children()
            for part in parts[: parts.index(child)] if child in parts else function.parameters:
                found |= {symbol.name: symbol for symbol in _declared_in(part)}
            if isinstance(parent, nodes.Loop) and child:
                context.breakables.append(None)
        self.add(symbol for name, symbol in found.items() if not context.scopes.entries(name))

    def resolve(self, template: Statements, operands: Iterable[Symbol] = ()) -> Statements:
        """Raises TemplateError."""
        context = self._context
        if context.function:
            context.scopes.push()
        for symbol in operands:
            context.scopes.declare(symbol.name, symbol, context.condition)
        typed = statements.resolve_all(context, template)
        _raise_any(context.report.diagnostics)
        return typed


def _declared_in(node: Node) -> list[Symbol]:
    variables = [node.variable] if isinstance(node, nodes.Parameter) else []
    variables += node.variables if isinstance(node, nodes.Declaration) else ()
    return [variable.symbol for variable in variables if variable.symbol]
