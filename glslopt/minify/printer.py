"""Statements with no character to spare, and where each one starts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple

from glslopt.backends.printer import _arm_line, _may_end_with_label, _tidy_variants
from glslopt.language.dialect import Dialect
from glslopt.language.operators import ASSIGNMENT, COMMA
from glslopt.minify.expressions import CompactExpressions, needs_space, spaced, squeezed
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, If, Loop, Statement
from glslopt.tree.source import NO_SPAN, Span

_FIRST_WORD = re.compile(r"\A\w*")
_STAND_ALONE = (
    nodes.ExpressionStatement,
    nodes.Return,
    nodes.Break,
    nodes.Continue,
    nodes.Discard,
    nodes.Switch,
    If,
    Loop,
)


class Mark(NamedTuple):
    """The statement that the user wrote at `span` starts `offset` characters into the output."""

    offset: int
    span: Span


class CompactPrinter(CompactExpressions):
    def __init__(
        self, dialect: Dialect, overloaded: frozenset[str] = frozenset(), trusts_types: bool = True
    ) -> None:
        super().__init__(dialect, overloaded, trusts_types)
        self.converts_results = self.converts and dialect.allows("420")
        self.restart()

    def restart(self) -> None:
        self.marks: list[Mark] = []
        self._pieces: list[str] = []
        self._written = 0
        self._waiting: Span = NO_SPAN
        self._lingering: set[str] = set()

    def program(self, program: nodes.Program) -> str:
        self.restart()
        if program.version_line:
            self.line(program.version_line)
        for licence in program.licences:
            self.line(licence)
        self.statements(own_statements(program))
        return "".join(self._pieces)

    def text_of(self, statements: Iterable[Statement]) -> str:
        self.restart()
        self.statements(tuple(statements))
        return "".join(self._pieces)

    def block_name(self, node: nodes.InterfaceBlock) -> str:
        return node.name

    def write(self, text: str) -> None:
        if not text:
            return
        if self._lingering:
            self.end_scope(only_if=_FIRST_WORD.findall(text)[0] in self._lingering)
        if self._pieces and needs_space(self._pieces[-1], text):
            self._pieces.append(" ")
            self._written += 1
        if self._waiting is not NO_SPAN:
            self.marks.append(Mark(self._written, self._waiting))
            self._waiting = NO_SPAN
        self._pieces.append(text)
        self._written += len(text)

    def end_scope(self, only_if: bool) -> None:
        """After `for(int i...)if(c)x;` glslang and ANGLE bind the next word while they look for
        `else`, when the loop's `i` is still in scope. An empty statement gives them another.
        """
        self._lingering = set()
        if only_if:
            self._pieces.append(";")
            self._written += 1

    def declared_in(self, header: nodes.Node) -> set[str]:
        variables = [part for part in header.walk() if isinstance(part, nodes.Variable)]
        return {self.name(each.symbol, each.name) for each in variables}

    def line(self, text: str) -> None:
        self.end_scope(only_if=bool(self._lingering))
        if self._pieces and self._pieces[-1][-1] != "\n":
            self._pieces.append("\n")
            self._written += 1
        self.write(text + "\n")

    def statements(self, statements: tuple[Statement, ...]) -> None:
        for statement in _tidy_variants(statements):
            self.statement(statement)

    def statement(self, node: Statement) -> None:
        self._waiting = _origin(node)
        match node:
            case nodes.ExpressionStatement():
                self.sequence(node.expression)
                self.write(";")
            case If():
                self.branch(node)
            case Loop():
                self.loop(node)
            case Block():
                self.braced(node.statements)
            case nodes.Function():
                self.function(node)
            case nodes.Switch():
                self.write(f"{node.attributes}switch({self.expression(node.selector)})")
                is_open = _may_end_with_label(_tidy_variants(node.body.statements))
                self.braced(node.body.statements + (nodes.Break(),) * is_open)
            case nodes.Case():
                label = spaced("case", self.expression(node.value)) if node.value else "default"
                self.write(label + ":")
            case nodes.Variant():
                for index, arm in enumerate(node.arms):
                    line = _arm_line(arm.condition, first=index == 0)
                    self.line(squeezed(line))
                    self.statements(arm.statements)
                self.line("#endif")
            case nodes.Directive() if node.text.startswith("#extension"):
                self.line(node.text.replace(" : ", ":"))
            case nodes.Directive() | nodes.Verbatim():
                self.line(node.text)
            case _:
                self.write(self.clause(node) + ";")

    def sequence(self, node: nodes.Expression) -> None:
        """Statements that commas have joined each keep a mark."""
        later = []
        while isinstance(node, nodes.Comma):
            later.append(node.right)
            node = node.left
        self.write(self.expression(node))
        for part in reversed(later):
            self.write(",")
            self._waiting = _origin(part)
            self.write(self.expression(part, ASSIGNMENT))

    def clause(self, node: Statement | None) -> str:
        """A statement that ends in a semicolon, without it."""
        match node:
            case nodes.ExpressionStatement():
                return self.expression(node.expression)
            case nodes.Declaration():
                return self.declaration(node)
            case nodes.Return():
                spell = self.converted if self.converts_results else self.expression
                return spaced("return", spell(node.value, COMMA) if node.value else "")
            case nodes.Break():
                return "break"
            case nodes.Continue():
                return "continue"
            case nodes.Discard():
                return node.keyword
            case nodes.DefaultPrecision():
                return f"precision {node.precision} {self.type_spec(node.spec)}"
            case nodes.QualifierStatement():
                targets = ",".join(map(self.expression, node.targets))
                return spaced(self.qualifiers(node.qualifiers), targets)
            case nodes.InterfaceBlock():
                head = spaced(self.qualifiers(node.qualifiers), self.block_name(node))
                instance = self.variable(node.instance) if node.instance else ""
                return head + self.members_of(node.type, node.members) + instance
            case None:
                return ""
        raise TypeError(f"{node!r} cannot be printed here")

    def braced(self, statements: tuple[Statement, ...]) -> None:
        self.write("{")
        self.statements(statements)
        self.write("}")

    def body(self, block: Block, before_else: bool = False) -> None:
        only = _only_statement(block)
        if not block.statements:
            self.write(";")
        elif only is None or (before_else and _takes_else(only)):
            self.braced(block.statements)
        else:
            self.statement(only)

    def branch(self, node: If) -> None:
        self.write(f"{node.attributes}if({self.expression(node.condition)})")
        self.body(node.then, before_else=_has_else(node))
        if node.otherwise and _has_else(node):
            self.write("else")
            self.body(node.otherwise)

    def loop(self, node: Loop) -> None:
        condition = self.expression(node.condition) if node.condition else ""
        if node.form == "do":
            self.write(f"{node.attributes}do")
            self.body(node.body)
            self.write(f"while({condition});")
            return
        if node.form == "for":
            step = self.expression(node.step) if node.step else ""
            condition = f"{self.clause(node.init)};{condition};{step}"
        self.write(f"{node.attributes}{node.form}({condition})")
        self.body(node.body)
        header = node.condition if isinstance(node.condition, nodes.Binding) else None
        if (node.init or header) and _takes_else(node):
            self._lingering.update(*map(self.declared_in, filter(None, (node.init, header))))

    def function(self, node: nodes.Function) -> None:
        parameters = []
        for each in node.parameters:
            is_named = each.variable.name and (node.body or each.variable.dimensions)
            rest = self.variable(each.variable) if is_named else ""
            parameters.append(spaced(self.typed(each.qualifiers, each.spec), rest))
        head = spaced(self.typed(node.qualifiers, node.result), self.name(node.symbol, node.name))
        self.write(f"{head}({','.join(parameters)})")
        if node.body:
            self.braced(node.body.statements)
        else:
            self.write(";")


def own_statements(program: nodes.Program) -> tuple[Statement, ...]:
    return tuple(filterfalse(nodes.is_hosted, program.statements))


def _origin(node: nodes.Node) -> Span:
    """What a pass made up is traced to the first part of it that the user wrote."""
    if node.span is not NO_SPAN:
        return node.span
    return next((part.span for part in node.walk() if part.span is not NO_SPAN), NO_SPAN)


def _only_statement(block: Block) -> Statement | None:
    """The body's one statement, if it can do without braces."""
    statements = block.statements
    return statements[0] if len(statements) == 1 and type(statements[0]) in _STAND_ALONE else None


def _has_else(node: If) -> bool:
    return bool(node.otherwise and node.otherwise.statements)


def _takes_else(node: Statement | None) -> bool:
    """Whether an `else` after the statement would be read as part of it."""
    while True:
        if isinstance(node, If):
            if node.otherwise is None or not _has_else(node):
                return True
            node = _only_statement(node.otherwise)
        elif isinstance(node, Loop) and node.form != "do":
            node = _only_statement(node.body)
        else:
            return False
