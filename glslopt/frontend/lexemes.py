"""Any text as lines of lexemes, with no preprocessing and no way to fail."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from attrs import define

from glslopt.frontend.comments import OFF_REGION
from glslopt.frontend.tokens import TOKEN_PATTERN

_LEXEME = rf"""(?P<space>(?:\s|\\\n)+)
    | (?P<fixed>{OFF_REGION})
    | (?P<comment>//(?:\\\n|.)* | /\*(?s:.*?)\*/)
    | (?P<rest>/\*(?s:.*))"""
# What a template engine fills in. A bundler writes `${...}` as a word like `__hole0__`.
_TEMPLATE = r"""(?P<hole>(?: \{\{[^{};\n]*\}\} | \{\w+\} | \[\[\w+\]\] )(?!\w))
    | (?P<foreign>[<{]% | %[>}])"""
_PLAIN = re.compile(f"{_LEXEME} | {TOKEN_PATTERN}", re.VERBOSE | re.ASCII)
_WITH_HOLES = re.compile(f"{_LEXEME} | {_TEMPLATE} | {TOKEN_PATTERN}", re.VERBOSE | re.ASCII)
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


def code_of(lines: Sequence[Line]) -> list[Lexeme]:
    """All but directives and comments."""
    code = [each for line in lines if not is_directive(line) for each in line]
    return [each for each in code if each.kind is not Kind.COMMENT]


def read_lines(text: str, kept: Mapping[int, int], has_holes: bool) -> tuple[list[Line], str]:
    """The lines that hold something, and the gap at the end.

    `kept` has the start and the end of each comment or other text that stays as written.
    """
    lines: list[Line] = []
    gap, end, pattern = "", 0, _WITH_HOLES if has_holes else _PLAIN
    while match := pattern.match(text, start := end):
        word, group, end = match[0], match.lastgroup, match.end()
        if kept.get(start, 0) >= end:
            word, kind = text[start : (end := kept[start])], Kind.COMMENT
        elif group == "space":
            if word.replace("\\\n", ""):
                gap = "\n" if "\n" in word.replace("\\\n", "") else gap or " "
                continue
            kind = Kind.FOREIGN  # a continuation that may be in the middle of a token
        elif group == "comment":
            kind = Kind.COMMENT
            # Whether a backslash continues a comment depends on the version.
            if not ("__hole" in word or _is_continued(word)):
                if word[1] == "*" or end < len(text) or not has_holes:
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
        lines[-1].append(Lexeme(word, start, end, gap, kind))
        gap = ""
    return lines, gap


def _is_continued(comment: str) -> bool:
    return comment.startswith("//") and "\n" in comment
