"""Which comments stay: legal ones, those that the user or the host asks for, and `glslopt off`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*(?:\n[ \t]*//.*)*|/\*(?s:.*?)(?:\*/|\Z)')
_ONE_COMMENT = re.compile(r"//.*|/\*(?s:.*)")
_LICENCE = re.compile(r"\A/\*!|copyright|licen[cs]e|spdx-|@preserve|\(c\) *\d{4}|©", re.I)
_SWITCH = r"//[ \t]*glslopt[ \t]+{}\b.*"
OFF_REGION = rf"{_SWITCH.format('off')}(?s:.*?)(?:{_SWITCH.format('on')}|\Z)"


def comments_in(text: str) -> Iterator[re.Match[str]]:
    for run in COMMENT.finditer(text):
        if run[0][0] != '"':
            yield from _ONE_COMMENT.finditer(text, *run.span())


def matching_comments(text: str, patterns: Sequence[str]) -> Iterator[re.Match[str]]:
    for comment in comments_in(text) if patterns else ():
        if any(re.search(pattern, comment[0]) for pattern in patterns):
            yield comment


def legal_comments(text: str) -> Iterator[list[re.Match[str]]]:
    """Each licence, as its comments: a run of `//` lines, or those in one that start `//!`."""
    for run in COMMENT.finditer(text) if "/" in text else ():
        is_licence = run[0][0] == "/" and _LICENCE.search(run[0])
        if is_licence or (run[0].startswith("//") and "//!" in run[0]):
            comments = _ONE_COMMENT.finditer(text, *run.span())
            if legal := [each for each in comments if is_licence or each[0].startswith("//!")]:
                yield legal


def as_written(comments: Sequence[str]) -> str:
    text = re.sub(r"(?m)[ \t]+$", "", "\n".join(comments))
    return text + "\n" * text.endswith("\\")  # an empty line, for a driver that would continue it
