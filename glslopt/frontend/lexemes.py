"""Any text as lines of lexemes, with no preprocessing and no way to fail."""

from __future__ import annotations

import re
from collections.abc import Container
from enum import Enum, auto

from attrs import define

from glslopt.frontend.comments import OFF_REGION
from glslopt.frontend.tokens import TOKEN_PATTERN

# What a template engine fills in. A bundler writes `${...}` in the first form.
HOLE = re.compile(r"__hole\d+__|\{\{[^{};\n]*\}\}|\{\w+\}|\[\[\w+\]\]")
_LEXEME = re.compile(
    rf"""(?P<space>(?:\s|\\\n)+)
    | (?P<fixed>{OFF_REGION})
    | (?P<comment>//(?:\\\n|.)* | /\*(?s:.*?)\*/)
    | (?P<rest>/\*(?s:.*))
    | (?P<hole>{HOLE.pattern}(?!\w))
    | (?P<foreign>[<{{]% | %[>}}])
    | {TOKEN_PATTERN}""",
    re.VERBOSE | re.ASCII,
)
_FOREIGN = re.compile(r"[^\w!%&()*+,\-./:;<=>?\[\]^{|}~]", re.ASCII)


class Kind(Enum):
    TOKEN = auto()
    HOLE = auto()  # or a token with one in it
    FOREIGN = auto()  # GLSL code has no such character
    COMMENT = auto()  # or other text that stays as it is


@define
class Lexeme:
    text: str
    start: int
    end: int
    gap: str  # the white space and dropped comments before it: nothing, a space or a line break
    kind: Kind = Kind.TOKEN


Line = list[Lexeme]


def is_directive(line: Line) -> bool:
    return next((each.text for each in line if each.kind is not Kind.COMMENT), "") == "#"


def read_lines(text: str, kept_comments: Container[int]) -> tuple[list[Line], str]:
    """The lines that hold something, and the gap at the end. Comments are given by offset."""
    lines: list[Line] = []
    gap = ""
    for match in _LEXEME.finditer(text):
        word, group = match[0], match.lastgroup
        if group == "space":
            if word.replace("\\\n", ""):
                gap = "\n" if "\n" in word.replace("\\\n", "") else gap or " "
                continue
            kind = Kind.FOREIGN  # a continuation that may be in the middle of a token
        elif group == "comment":
            kind = Kind.COMMENT
            # Whether a backslash continues a comment depends on the version.
            if not (match.start() in kept_comments or "__hole" in word or _is_continued(word)):
                if word[1] == "*" or match.end() < len(text):
                    gap = gap or " "
                    continue
                word = "//"  # it is still open, and hides the first line of the next piece
        elif group in ("fixed", "rest"):
            kind = Kind.COMMENT
        elif group == "hole" or "__hole" in word:
            kind = Kind.HOLE
        else:
            kind = Kind.FOREIGN if group or _FOREIGN.match(word) else Kind.TOKEN
        if gap == "\n" or not lines:
            lines.append([])
        lines[-1].append(Lexeme(word, *match.span(), gap, kind))
        gap = ""
    return lines, gap


def _is_continued(comment: str) -> bool:
    return comment.startswith("//") and "\n" in comment
