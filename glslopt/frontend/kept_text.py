"""The parts of a source that go to the output as they are written, and where they can stand."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from glslopt.frontend.comments import OFF_REGION, comments_in, matching_comments
from glslopt.frontend.tokens import DIRECTIVE_LINE, DirectiveToken, Item, KeptToken, Region
from glslopt.tree.conditions import Condition
from glslopt.tree.source import Source

_SKELETON = re.compile(rf"{DIRECTIVE_LINE.pattern}|(\)\s*)?\{{|[;}}]", re.MULTILINE)


class Why(Enum):
    COMMENT = auto()
    HOST = auto()  # it matches a host's `keep_text`, and is not read as code
    OFF = auto()  # whole global statements, around `// glslopt off`


class Kept(NamedTuple):
    start: int
    end: int
    why: Why
    groups: Mapping[str, str | None] = {}


class Keeping(NamedTuple):
    comments: Sequence[str] = ()
    text: Sequence[str] = ()

    def find(self, source: Source, code: str, start: int = 0) -> list[Kept]:
        """In order, and apart. `code` is the text with its comments blanked."""
        found = [*_off_regions(source.text, code, start), *self.host_text(source.text, code)]
        for comment in matching_comments(source.text, self.comments):
            found.append(Kept(*comment.span(), Why.COMMENT))
        apart: list[Kept] = []
        for kept in sorted(found, key=lambda each: (each.start, -each.end)):
            if not apart or kept.start >= apart[-1].end:
                apart.append(kept)
            elif kept.why is apart[-1].why is Why.OFF:
                apart[-1] = apart[-1]._replace(end=max(kept.end, apart[-1].end))
        return apart

    def host_text(self, text: str, code: str) -> Iterator[Kept]:
        comments = {each.start() for each in comments_in(text)} if self.text else ()
        for pattern in self.text:
            for match in re.finditer(pattern, text):
                start = match.end() - len(match[0].lstrip())
                if match[0].strip() and (code[start] == text[start] or start in comments):
                    yield Kept(start, match.end(), Why.HOST, match.groupdict())


def _off_regions(text: str, code: str, start: int) -> Iterator[Kept]:
    if "glslopt" not in text:
        return
    comments = {each.start() for each in comments_in(text)}
    regions = [each for each in re.finditer(OFF_REGION, text) if each.start() in comments]
    boundaries = [*_boundaries(code, start)] if regions else []
    for region in regions:
        first, last = max(region.start(), start), max(region.end(), start)
        last_code = len(code[:last].rstrip())
        before = [each for each in boundaries if each[0] <= first]
        after = [each for each in boundaries if each[0] >= last_code]
        begin, end = next((a, b) for a, arm in before[::-1] for b, same in after if arm == same)
        begin = min(first, len(code) - len(code[begin:].lstrip()))
        yield Kept(begin, max(last, end), Why.OFF)


def _boundaries(code: str, start: int) -> Iterator[tuple[int, int]]:
    """The offsets between global statements, each with that of the conditional arm it is in."""
    arms: list[tuple[int, list[bool]]] = [(-1, [])]
    braces: list[bool] = []  # for each that is open, whether it may be a function's
    last = start
    yield start, -1
    for match in _SKELETON.finditer(code, start):
        ends = match[0] == ";"
        if match[1]:
            ends = not code[last : match.start()].strip()
            if match[2].startswith("if"):
                arms.append((match.start(), braces[:]))
            elif match[2] in ("else", "elif", "endif") and len(arms) > 1:
                outer = arms.pop()[1]
                if match[2] != "endif":
                    arms.append((match.start(), outer))
                    braces = outer[:]
        elif match[0].endswith("{"):
            braces.append(match[0] != "{")
        elif match[0] == "}" and braces:
            ends = braces.pop()
        if ends and not braces:
            yield (last := match.end()), arms[-1][0]
    yield len(code), -1


class Placer:
    """Moves each kept comment from the middle of a statement to its end."""

    def __init__(self) -> None:
        self._waiting: list[Item] = []
        self._brackets: list[bool] = []  # for each that is open, whether statements stand in it
        self._last = ";"
        self._is_between = True

    def place(self, items: list[Item]) -> list[Item]:
        return self._placed(items) + self._waiting

    def _placed(self, items: list[Item]) -> list[Item]:
        output: list[Item] = []
        for item in items:
            goes_on = not isinstance(item, Region) and item.text == "else"
            if isinstance(item, KeptToken):
                self._waiting.append(item)
                continue
            if self._is_between and not (goes_on or self._ends_do(item)):
                output += self._waiting
                self._waiting = []
            if isinstance(item, Region):
                item = Region(item.span, [*self._arms(item)])
            elif not isinstance(item, DirectiveToken):
                self._note(item.text)
            output.append(item)
        return output

    def _arms(self, region: Region) -> Iterator[tuple[Condition, list[Item]]]:
        """A comment never enters or leaves an arm."""
        waiting, state = self._waiting, (self._brackets, self._last, self._is_between)
        for condition, arm in region.arms:
            self._brackets, self._last, self._is_between = state[0][:], *state[1:]
            self._waiting = []
            yield condition, self.place(arm)
        self._waiting = waiting

    def _ends_do(self, item: Item) -> bool:
        """A `while` may be the end of a `do`."""
        return not isinstance(item, Region) and item.text == "while" and self._last == "}"

    def _note(self, text: str) -> None:
        holds_statements = all(self._brackets)
        if text in ("(", "[", "{"):
            opens_block = self._is_between or self._last in (")", "else", "do", ":")
            self._brackets.append(holds_statements := text == "{" and opens_block)
        elif text in (")", "]", "}"):
            del self._brackets[-1:]
        self._is_between = holds_statements and text in ("{", "}", ";")
        self._last = text
