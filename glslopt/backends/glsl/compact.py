"""Statements with no character to spare."""

from __future__ import annotations

import re
from collections.abc import Sequence

from glslopt.backends.glsl.compact_expressions import CompactExpressions, needs_space, squeezed
from glslopt.backends.glsl.statements import (
    SIMPLE,
    Mark,
    StatementPrinter,
    origin,
    own_statements,
    tidy_variants,
)
from glslopt.language.operators import ASSIGNMENT, COMMA
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, Expression, If, Loop, Node, Statement
from glslopt.tree.source import NO_SPAN, Span

_FIRST_WORD = re.compile(r"\A\w*")
_STAND_ALONE = (*SIMPLE, nodes.Switch, If, Loop)


class CompactPrinter(CompactExpressions, StatementPrinter):
    def restart(self) -> None:
        super().restart()
        self._waiting: Span = NO_SPAN
        self._lingering: set[str] = set()

    def program(self, program: nodes.Program) -> str:
        header = filter(None, [program.version_line, *program.licences])
        return self.text_of(own_statements(program), header)

    def write(self, text: str) -> None:
        if self._lingering:
            self.end_scope(only_if=_FIRST_WORD.findall(text)[0] in self._lingering)
        if self.pieces and needs_space(self.pieces[-1], text):
            super().write(" ")
        if self._waiting is not NO_SPAN:
            self.marks.append(Mark(self.written, self._waiting))
            self._waiting = NO_SPAN
        self.pieces.append(text)
        self.written += len(text)

    def end_scope(self, only_if: bool) -> None:
        """After `for(int i...)if(c)x;` glslang and ANGLE bind the next word while they look for
        `else`, when the loop's `i` is still in scope. An empty statement gives them another.
        """
        self._lingering = set()
        if only_if:
            super().write(";")

    def declared_in(self, header: Node) -> set[str]:
        variables = [part for part in header.walk() if isinstance(part, nodes.Variable)]
        return {self.name(each.symbol, each.name) for each in variables}

    def begin(self, node: Node) -> None:
        self._waiting = origin(node)

    def resume(self, node: Node, after_brace: bool) -> None:
        if isinstance(node, If):
            self.begin(node)

    def directive(self, text: str) -> None:
        self.end_scope(only_if=bool(self._lingering))
        if not self.pieces or self.pieces[-1][-1] == "\n":
            text = text.lstrip(" ")
        elif not text.startswith(" "):
            super().write("\n")
        else:
            super().write(" ")
            text = text[1:]
        self.write((text.replace(" : ", ":") if text.startswith("#extension") else text) + "\n")

    def conditional(self, line: str) -> str:
        return squeezed(line)

    def statement(self, node: Statement) -> None:
        """Statements that commas have joined each keep a mark."""
        if not isinstance(node, nodes.ExpressionStatement):
            return super().statement(node)
        first, later = node.expression, []
        while isinstance(first, nodes.Comma):
            later.append(first.right)
            first = first.left
        self.write(self.expression(first))
        for part in reversed(later):
            self.write(",")
            self.begin(part)
            self.write(self.expression(part, ASSIGNMENT))
        self.write(";")

    def result(self, value: Expression) -> str:
        converts = self.converts and self.dialect.allows("420")
        return self.converted(value, COMMA) if converts else self.expression(value)

    def parameter(self, node: nodes.Parameter, function: nodes.Function) -> str:
        if node.variable.name and (function.body or node.variable.dimensions):
            return super().parameter(node, function)
        return self.typed(node.qualifiers, node.spec)

    def body(self, block: Block, braces: bool) -> None:
        if braces:
            self.write("{")
        self.statements(block.statements)
        if braces or not block.statements:
            self.write("}" if braces else ";")

    def braces_for(self, blocks: Sequence[Block]) -> list[bool]:
        return [
            bool(block.statements)
            and (not (only := _only_statement(block)) or (at < len(blocks) and _takes_else(only)))
            for at, block in enumerate(blocks, 1)
        ]

    def loop(self, node: Loop) -> None:
        super().loop(node)
        header = node.condition if isinstance(node.condition, nodes.Binding) else None
        if (node.init or header) and _takes_else(node):
            self._lingering.update(*map(self.declared_in, filter(None, (node.init, header))))


def _only_statement(block: Block) -> Statement | None:
    """The body's one statement, if it can do without braces."""
    statements = block.statements
    return statements[0] if len(statements) == 1 and type(statements[0]) in _STAND_ALONE else None


def _takes_else(node: Statement | None) -> bool:
    """Whether an `else` after the statement would be read as part of it."""
    while True:
        if isinstance(node, If):
            if node.otherwise is None or not tidy_variants(node.otherwise.statements):
                return True
            node = _only_statement(node.otherwise)
        elif isinstance(node, Loop) and node.form != "do":
            node = _only_statement(node.body)
        else:
            return False
