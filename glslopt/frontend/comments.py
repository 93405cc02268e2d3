"""Which comments stay: legal ones, those that the user or the host asks for, and `glslopt off`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*(?:\n[ \t]*//.*)*|/\*(?s:.*?)(?:\*/|\Z)')
_ONE_COMMENT = re.compile(r"//.*|/\*(?s:.*)")
_LICENCE = re.compile(r"\A/\*!|copyright|licen[cs]e|spdx-|@preserve|\(c\) *\d{4}|©", re.I)
_SWITCH = r"//[ \t]*glslopt[ \t]+{}\b.*"
OFF_REGION = rf"{_SWITCH.format('off')}(?s:.*?)(?:{_SWITCH.format('on')}|\Z)"


def legal_part(comment: str) -> str:
    """All of a licence, and of a run of other `//` lines those that start with `//!`."""
    is_block = comment[1] == "*"
    lines = [line.rstrip() if is_block else line.strip() for line in comment.split("\n")]
    if not _LICENCE.search(comment):
        lines = [line for line in lines if line.startswith("//!") and not is_block]
    kept = "\n".join(lines)
    return kept + "\n" * kept.endswith("\\")  # an empty line, for a driver that would continue it


def kept_comments(text: str, patterns: Sequence[str], legal: bool) -> Iterator[re.Match[str]]:
    """Those in which a pattern is found, and with `legal` the licences too."""
    for run in COMMENT.finditer(text) if patterns or legal else ():
        if run[0][0] != '"':
            is_licence = legal and _LICENCE.search(run[0])
            for comment in _ONE_COMMENT.finditer(text, *run.span()):
                is_legal = is_licence or (legal and comment[0].startswith("//!"))
                if is_legal or any(re.search(pattern, comment[0]) for pattern in patterns):
                    yield comment
