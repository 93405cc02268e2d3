"""From characters to tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from glslopt.frontend.comments import COMMENT
from glslopt.language.dialect import Dialect
from glslopt.tree.conditions import Condition
from glslopt.tree.source import GlslError, Source, Span

TOKEN_PATTERN = r"""[A-Za-z_]\w*
    | 0[xX]\w* | (?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*
    | <<=? | >>=? | \+\+ | -- | && | \|\| | \^\^ | \#\# | [-+*/%&|^<>=!]=
    | "(?:[^"\\\n]|\\.)*"
    | \S"""
_TOKEN = re.compile(TOKEN_PATTERN, re.VERBOSE | re.ASCII)
DIRECTIVE_LINE = re.compile(r"^[ \t\f\v]*(#)[ \t]*(\w*)(.*)", re.MULTILINE)
_CONTINUATION = re.compile(r"(?:\\\n[^\s\\]*)+")
_CONTINUES_COMMENTS = "420 | 300es | GL_ARB_shading_language_420pack"
_ENABLES_420 = re.compile(r"#\s*extension\s+GL_ARB_shading_language_420pack\s*:\s*(?!\s|disable)")


class Token(NamedTuple):
    text: str
    span: Span


class DirectiveToken(Token):
    """A whole preprocessor line that stays in the output."""


class KeptToken(DirectiveToken):
    """A comment, or other text that stays as written and is not read as code."""


class HostToken(DirectiveToken):
    """Lines that the host replaces before it compiles, such as `#include <chunk>` in three.js."""


class Marker(Token):
    """`#if`, `#elif` or `#endif` of an open conditional. An `#else` is an `#elif` that holds."""

    condition: Condition

    @classmethod
    def of(cls, text: str, span: Span, condition: Condition) -> Marker:
        marker = cls(text, span)
        marker.condition = condition
        return marker


@frozen(eq=False)
class Region:
    """An open conditional in a token stream. The first arm whose condition holds is taken."""

    span: Span
    arms: list[tuple[Condition, list[Token | Region]]]


Item = Token | Region


def tokens_in(items: list[Item]) -> Iterator[Token]:
    """With those of every arm in place of each Region."""
    for item in items:
        if isinstance(item, Region):
            for _, arm in item.arms:
                yield from tokens_in(arm)
        else:
            yield item


def is_name(text: str) -> bool:
    return text.isidentifier() and text.isascii()


def tokenize(source: Source, text: str, start: int, end: int) -> list[Token]:
    """The tokens in a range of `text`, which is the source's text after `strip`."""
    new = tuple.__new__  # a third faster than the constructors, and this is the hottest loop
    return [
        new(Token, (match[0], new(Span, (source, match.start(), match.end()))))
        for match in _TOKEN.finditer(text, start, end)
    ]


def inert_backslashes(text: str, dialect: Dialect) -> list[int]:
    """The offsets of backslashes that end a `//` comment where the dialect continues no line."""
    if "\\\n" not in text or dialect.allows(_CONTINUES_COMMENTS):
        return []
    enabled = _ENABLES_420.search(text)
    return [
        comment.start() + backslash.start()
        for comment in COMMENT.finditer(text, 0, enabled.start() if enabled else len(text))
        if comment[0].startswith("//")
        for backslash in re.finditer(r"(?m)\\$", comment[0])
    ]


def strip(source: Source, dialect: Dialect | None = None) -> str:
    """The text without comments and continuations.

    What is taken out is made up for with spaces, so an offset in the result is one in the source.
    """

    def join(match: re.Match[str]) -> str:
        return match[0].replace("\\\n", "").ljust(len(match[0]))

    def blank(match: re.Match[str]) -> str:
        comment = match[0]
        if comment[0] == '"':
            return comment
        if comment[1] == "*" and not comment.endswith("*/", 2):
            raise GlslError.at(Span(source, match.start(), match.end()), "unterminated comment")
        return " " * len(comment)

    text = source.text
    if inert := inert_backslashes(text, dialect) if dialect else None:
        # A source holds no carriage return, so one can stand for each until the lines are joined.
        text = "\r".join([text[a + 1 : b] for a, b in pairwise([-1, *inert, len(text)])])
    joined = _CONTINUATION.sub(join, text) if "\\\n" in text else text
    return COMMENT.sub(blank, joined)


def spell(tokens: list[Token]) -> str:
    """Tokens as text that reads back as the same tokens."""
    text = ""
    for token in tokens:
        if isinstance(token, Marker):
            condition = "" if token.text == "#endif" else f" {token.condition}"
            text += f"\n{token.text}{condition}\n"
        elif isinstance(token, DirectiveToken):
            text += f"\n{token.text}\n"
        else:
            after_name = text[-1:].isalpha() and token.text in "([."
            tight = text[-1:] in "([\n" or token.text in ")],;" or after_name
            tight = tight or (text[-2:-1].isalpha() and text[-1] == "." and is_name(token.text))
            text += token.text if tight else f" {token.text}"
    return text.replace("\n\n", "\n").strip("\n")
