"""Shortening text that need not be a whole shader, by leaving out comments and white space.

No space is ever put in, so what touches in the input touches in the output.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from glslopt.backends.glsl.local_names import shorten_locals
from glslopt.backends.glsl.short_literals import shortest_notation
from glslopt.backends.glsl.statements import Mark
from glslopt.frontend.lexemes import Kind, Lexeme, Line, code_of, is_directive, read_lines
from glslopt.tree.source import Source, Span

# Engines find the statements that start with these by regular expressions, often line by line.
_SCANNED = frozenset(
    "uniform attribute varying in out buffer layout precision flat smooth centroid noperspective"
    " invariant".split()
)
_PLAIN_FLOAT = re.compile(r"\d{1,20}\.\d{0,20}|\.\d{1,20}")
_MARKER = re.compile(r"[A-Z_][A-Z\d_]+")
_SEPARATORS = frozenset("()[]{},;")
_CLOSE_TO_HOLES = _SEPARATORS | frozenset("=*?:")
_WOULD_JOIN = frozenset("++ -- << >> && || ^^ // /* */ ##".split())
_OF_TEMPLATES = ("{{", "[[")


def respaced(
    source: Source, kept: Mapping[int, int], is_piece: bool = True
) -> tuple[str, tuple[Mark, ...]]:
    """A piece may be joined to others, and is read by an engine before any compiler."""
    lines, end = read_lines(source.text, kept, is_piece)
    lexemes = [lexeme for line in lines for lexeme in line]
    if _must_stay(lexemes):
        return source.text, ()
    scanned = interface_declarations(code_of(lines), and_main=True) if is_piece else ()
    spacer = _Spacer(is_piece, {lexeme.start for statement in scanned for lexeme in statement})
    for line in lines:
        if is_directive(line):
            spacer.squeeze_directive(line)
        elif not any(each.kind is Kind.FOREIGN for each in line):
            spacer.squeeze(line)
            _shorten_numbers(line, spacer.shaped, source.text)
    for above, line in pairwise(lines):
        # A piece's first line may be the end of a directive.
        if not (is_piece and above is lines[0] and above[0].gap != "\n"):
            spacer.join(above, line)
    if is_piece:
        shorten_locals(lines)
    if lines and not is_piece:
        lines[0][0].gap, end = "", end.strip(" ") * spacer.stands_alone(lines[-1])
    return _joined(lexemes, source, end * bool(lines or is_piece))


def without_comments(source: Source, kept: Mapping[int, int]) -> tuple[str, tuple[Mark, ...]]:
    """The text as it is written, less its comments and the lines that only they were on."""
    lexemes = [lexeme for line in read_lines(source.text, kept, True)[0] for lexeme in line]
    if _must_stay(lexemes):
        return source.text, ()
    closing, at = Lexeme("", len(source.text), 0, ""), 0
    for lexeme in [*lexemes, closing]:
        gap = re.sub(
            r"(?m)^[ \t]*//.*\n|//.*|/\*(?s:.*?)\*/", _blank, source.text[at : lexeme.start]
        )
        lexeme.gap = re.sub(r"\n{3,}", "\n\n", re.sub(r"[ \t]+\n", "\n", gap))
        at = lexeme.end
    return _joined(lexemes, source, closing.gap)


def _blank(comment: re.Match[str]) -> str:
    """The first line of a gap is the end of a line of code, and must keep its line break."""
    return " " if not comment[0].endswith("\n") else "\n" * (comment.start() == 0)


def _joined(lexemes: Sequence[Lexeme], source: Source, end: str) -> tuple[str, tuple[Mark, ...]]:
    pieces: list[str] = []
    marks, written, last = [], 0, ";"
    for lexeme in lexemes:
        written += len(lexeme.gap)
        if last in ";{}" or "\n" in lexeme.gap:
            marks.append(Mark(written, Span(source, lexeme.start, lexeme.start + 1)))
        pieces += lexeme.gap, (last := lexeme.text)
        written += len(last)
    return "".join(pieces) + end, tuple(marks)


def _must_stay(lexemes: Sequence[Lexeme]) -> bool:
    """Whether the text counts its own lines, or starts in the middle of a comment."""
    return any(each.text == "__LINE__" for each in lexemes) or any(
        a.text == "*" and b.text[0] == "/" and not b.gap for a, b in pairwise(lexemes)
    )


def interface_declarations(code: Sequence[Lexeme], and_main: bool = False) -> Iterator[Line]:
    """The lexemes of each, and on request those of the head of `main`."""
    statement: Line = []
    depth = brackets = 0
    for at, lexeme in enumerate(code):
        is_main = and_main and [each.text for each in code[at : at + 2]] == ["void", "main"]
        if statement or is_main or (lexeme.text in _SCANNED and brackets <= 0):
            statement.append(lexeme)
            depth += (lexeme.text == "{") - (lexeme.text == "}")
            if (lexeme.text == ";" and depth <= 0) or (depth and statement[0].text == "void"):
                yield statement
                statement, depth = [], 0
        brackets = (brackets + (lexeme.text == "(") - (lexeme.text == ")")) * (lexeme.text != ";")
    if statement:
        yield statement


class _Spacer(NamedTuple):
    is_piece: bool
    shaped: Container[int]  # the offsets of the lexemes whose spaces and lines stay

    def stands_alone(self, line: Line) -> bool:
        is_marker = self.is_piece and len(line) == 1 and _MARKER.fullmatch(line[0].text)
        is_odd = any(each.kind in (Kind.FOREIGN, Kind.COMMENT) for each in line)
        return bool(is_marker) or is_odd or is_directive(line)

    def join(self, above: Line, line: Line) -> None:
        # A hole may be a directive, or end in one.
        if any(each.kind is Kind.HOLE for each in (*above, line[0])):
            return
        is_shaped = above[-1].start in self.shaped or line[0].start in self.shaped
        if not (is_shaped or self.stands_alone(above) or self.stands_alone(line)):
            line[0].gap = " " * self.needs_space(above[-1], line[0])

    def squeeze(self, line: Line) -> None:
        for at, (left, right) in enumerate(pairwise(line)):
            # A hole that starts a line may be `#define NAME`, and a bracket would add parameters.
            may_define = not at and left.kind is Kind.HOLE and right.text == "("
            if not (may_define or (left.start in self.shaped and right.start in self.shaped)):
                right.gap *= self.needs_space(left, right)

    def squeeze_directive(self, line: Line) -> None:
        """Engines read conditions with parsers of their own, and other lines by their spelling."""
        words = [each.text for each in line]
        if any(each.kind is not Kind.TOKEN for each in line[1:]) or len(line) < 4:
            return
        if words[1] == "define":
            has_parameters = words[3] == "(" and not line[3].gap and ")" in words
            body = words.index(")") + 1 if has_parameters else 3
            self.squeeze(line[2 : body + (has_parameters and not self.is_piece)])
            self.squeeze(line[body:])
        elif words[1] in ("if", "elif", "extension") and not self.is_piece:
            self.squeeze(line[2:])
        elif words[1] in ("if", "elif"):
            for left, right in pairwise(line[2:]):
                if left.text == "(" or right.text == ")" or left.text + right.text == "!defined":
                    right.gap = ""

    def needs_space(self, left: Lexeme, right: Lexeme) -> bool:
        last, first = left.text[-1], right.text[0]
        if Kind.COMMENT in (left.kind, right.kind) or last + first in _WOULD_JOIN:
            return True
        if self.is_piece and (last + first in _OF_TEMPLATES or "%" in (last, first)):
            return True
        if Kind.HOLE in (left.kind, right.kind):
            return not any(
                e.kind is Kind.TOKEN and e.text in _CLOSE_TO_HOLES for e in (left, right)
            )
        if last in _SEPARATORS or first in _SEPARATORS:
            return False
        if _is_word(left.text):
            is_exponent = left.text[0].isdigit() and last in "eE" and first in "+-"
            return _is_word(right.text) or is_exponent or (first == "." and left.text[0].isdigit())
        return first == "=" or (last == "." and first.isdigit())


def _is_word(text: str) -> bool:
    return text[0].isalnum() or text[0] == "_" or (text[0] == "." and len(text) > 1)


def _shorten_numbers(line: Line, shaped: Container[int], text: str) -> None:
    for lexeme in line:
        start, end = lexeme.start, lexeme.end
        if _PLAIN_FLOAT.fullmatch(lexeme.text) and start not in shaped:
            # At an edge of the piece, or against a hole, it may be only a part of a number.
            is_whole = start and end < len(text) and not re.match(r"[\w.}\]]", text[start - 1])
            if is_whole and text[end] not in ".{[":
                lexeme.text = min(lexeme.text, shortest_notation(lexeme.text), key=len)
