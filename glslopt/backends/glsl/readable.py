"""Readable GLSL. Printing what this prints, once parsed, gives the same text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from glslopt.backends.glsl.alike_arms import AlikeArmMerger
from glslopt.backends.glsl.naming import resolve_clashes
from glslopt.backends.glsl.statements import (
    SIMPLE,
    Mark,
    StatementPrinter,
    for_host,
    member_groups,
    origin,
    own_statements,
    tidy_variants,
)
from glslopt.frontend.detection import PRAGMA_NAMES
from glslopt.language.types import Type
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, Node
from glslopt.tree.recursion import deep_recursion

_INDENT = "\t"


def to_glsl(program: nodes.Program) -> str:
    """The program as GLSL source."""
    if program.sections:
        head = program.replace(sections=())
        return to_glsl(head).lstrip() + "".join(map(_section, program.sections))
    return _printed(program)[0].strip("\n") + "\n"


def _section(program: nodes.Program) -> str:
    body = to_glsl(program.replace(version_line="", licences=()))
    return f"#pragma shader_stage({PRAGMA_NAMES[program.dialect.stage]})\n{body}"


def statement_marks(program: nodes.Program) -> list[Mark]:
    """Where each statement starts in `to_glsl(program)`, and where the user wrote it."""
    return _printed(program)[1]


def _printed(program: nodes.Program) -> tuple[str, list[Mark]]:
    header = [program.version_line] if program.version_line else []
    header += [line for licence in program.licences for line in (licence, "")]
    with deep_recursion():
        printer = _ReadablePrinter(resolve_clashes(program))
        if program.conditionals:
            program = AlikeArmMerger(printer).transform(program)
        text = printer.text_of(own_statements(program), header)
    text, marks = for_host(text, printer.marks, program)
    return text, list(marks)


class _ReadablePrinter(StatementPrinter):
    indent = ""
    _line_start = 0  # the first of the pieces on the last line
    _started: Node | None = None  # the statement that the next line is a part of

    def new_line(self, indent: str) -> None:
        if self.pieces:
            super().write("\n")
        self._line_start = len(self.pieces)
        super().write(indent)

    def write(self, text: str) -> None:
        """A struct is several lines, and each gets a mark."""
        for start in re.finditer(r"(?m)^\t*", text) if self._started else ():
            assert self._started is not None
            self.marks.append(Mark(self.written + start.end(), origin(self._started)))
        self._started = None
        super().write(text)

    def begin(self, node: Node) -> None:
        last = "".join(self.pieces[self._line_start :]) if not self.indent else ""
        defines = isinstance(node, nodes.Function) and node.body is not None
        trails = isinstance(node, nodes.Directive) and node.text.startswith(" ")
        if (last == "}" and not trails) or (
            defines and last and not last.startswith(("#if", "#el", "/"))
        ):
            self.new_line("")  # a blank line before and after each function definition
        if not isinstance(node, (nodes.Variant, nodes.Directive, nodes.Verbatim)):
            self.new_line(self.indent[isinstance(node, nodes.Case) :])
        self._started = node

    def directive(self, text: str) -> None:
        started = self._started
        last = "".join(self.pieces[self._line_start :])
        if text.startswith(" ") and last.endswith((";", "{", "}")) and "//" not in last:
            return self.write(text)
        text = text.lstrip(" ")
        for line in text.split("\n") if isinstance(started, nodes.Verbatim) else [text]:
            self.new_line("" if line.startswith("#") else self.indent)
            self._started = started
            self.write(line)

    def body(self, block: Block, braces: bool) -> None:
        if braces:
            self.write(" {" if "".join(self.pieces[self._line_start :]).strip() else "{")
        outer, self.indent = self.indent, self.indent + _INDENT
        self.statements(block.statements)
        self.indent = outer
        if braces:
            self.new_line(outer)
            self.write("}")

    def resume(self, node: Node, after_brace: bool) -> None:
        if after_brace:
            self.marks.append(Mark(self.written - 1, origin(node)))
            self.write(" ")
        else:
            self.new_line(self.indent)
            self._started = node

    def braces_for(self, blocks: Sequence[Block]) -> list[bool]:
        """All with braces, or all without."""
        bodies = [tidy_variants(block.statements) for block in blocks]
        are_simple = all(len(body) == 1 and isinstance(body[0], SIMPLE) for body in bodies)
        return [not are_simple] * len(blocks)

    def members(self, members: tuple[nodes.Declaration, ...], owner: Type | None) -> str:
        outer = self.indent
        self.indent += _INDENT
        text = ""
        for line, group in member_groups(members):
            text += f"{line}\n" if line else ""
            text += "".join([f"{self.indent}{self.declaration(member)};\n" for member in group])
        self.indent = outer
        return f"{{\n{text}{outer}}}"
