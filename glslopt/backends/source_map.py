"""Source Map v3: from a place in the output to the statement that the user wrote."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from typing import Any

from glslopt.tree.source import NO_SPAN, Source, Span

_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def source_map(code: str, marks: Iterable[tuple[int, Span]]) -> dict[str, Any]:
    """`marks` pairs offsets into `code`, in order, with the text that each came from."""
    output, lines_of = _Lines(code), cache(lambda source: _Lines(source.text))
    sources: dict[str, tuple[int, Source]] = {}
    segments: list[list[str]] = [[] for _ in output.starts]
    last_column, last_origin = 0, (0, 0, 0)
    for offset, span in marks:
        if span is NO_SPAN:
            continue
        line, column = output.place(offset)
        index, _ = sources.setdefault(span.source.name, (len(sources), span.source))
        origin = (index, *lines_of(span.source).place(span.start))
        steps = [column - (last_column if segments[line] else 0)]
        steps += [new - old for new, old in zip(origin, last_origin, strict=True)]
        segments[line].append("".join(map(_vlq, steps)))
        last_column, last_origin = column, origin
    return {
        "version": 3,
        "sources": list(sources),
        "sourcesContent": [source.text for _, source in sources.values()],
        "names": [],
        "mappings": ";".join(map(",".join, segments)),
    }


class _Lines:
    def __init__(self, text: str) -> None:
        self.starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]

    def place(self, offset: int) -> tuple[int, int]:
        """Line and column from 0. The format counts UTF-16 units, so some characters are two."""
        line = bisect_right(self.starts, offset) - 1
        start = self.starts[line]
        wide = bisect_right(self._wide, offset - 1) - bisect_right(self._wide, start - 1)
        return line, offset - start + wide


def _vlq(number: int) -> str:
    """The sign in the lowest bit, then five bits a digit, the sixth saying that more follow."""
    bits, text = abs(number) << 1 | (number < 0), ""
    while bits >= 32:
        text += _BASE64[bits & 31 | 32]
        bits >>= 5
    return text + _BASE64[bits]
