"""Widening open conditionals until each arm holds whole statements.

    a = 1.0                #if defined(X)
    #if defined(X)         a = 1.0 + b;
      + b            ->    #else
    #endif                 a = 1.0;
    ;                      #endif

This needs only the skeleton of the grammar: brackets, semicolons and the control keywords.
"""

from __future__ import annotations

from itertools import dropwhile
from typing import cast

from attrs import Factory, define

from glslopt.frontend.tokens import DirectiveToken, Item, KeptToken, Marker, Region, Token
from glslopt.tree.conditions import ALWAYS, Condition

MAX_COPIES = 256  # of one statement; past that its text is kept


class _Cut(Exception):
    """The region at `index` does not fit in the statement being read."""

    def __init__(self, index: int) -> None:
        self.index = index


class _TooManyCopies(Exception):
    pass


@define
class _Branch:
    """One arm of a region, with what follows it, being read as statements."""

    condition: Condition
    context: Condition
    items: list[Item]
    at: int = 0
    output: list[Token] = Factory(list)

    @property
    def unread(self) -> int:
        return len(self.items) - self.at


def align(items: list[Item]) -> list[Token]:
    """A flat stream in which Markers and directives stand only between statements."""
    code = dropwhile(_is_line, items)
    if {Region, DirectiveToken, KeptToken}.isdisjoint(map(type, code)):
        return cast("list[Token]", items)
    aligner, at = _Aligner(), 0
    output: list[Token] = []
    while at < len(items):
        try:
            at = aligner.unit(items, at, ALWAYS, output)
        except _Cut:  # an arm has a stray brace, which the parser will report
            return output + _unaligned(items[at:])
    return output


def _is_line(item: Item) -> bool:
    """Whether it is no part of any statement."""
    return type(item) in (DirectiveToken, KeptToken)


def _text(items: list[Item], at: int) -> str:
    if at >= len(items):
        return ""
    item = items[at]
    if isinstance(item, Region):
        raise _Cut(at)
    return item.text


def _unaligned(items: list[Item]) -> list[Token]:
    output: list[Token] = []
    for item in items:
        if isinstance(item, Token):
            output.append(item)
        else:
            output += _with_markers(item, [(c, _unaligned(arm)) for c, arm in item.arms])
    return output


def _with_markers(region: Region, arms: list[tuple[Condition, list[Token]]]) -> list[Token]:
    output: list[Token] = []
    for condition, tokens in arms:
        output += [Marker.of("#elif" if output else "#if", region.span, condition), *tokens]
    return [*output, Marker.of("#endif", region.span, ALWAYS)]


def _may_start_with_else(items: list[Item], at: int) -> bool:
    while at < len(items):
        item = items[at]
        if isinstance(item, Region):
            if any(_may_start_with_else(arm, 0) for _, arm in item.arms):
                return True
        elif not _is_line(item):
            return item.text == "else"
        at += 1
    return False


class _Aligner:
    def __init__(self) -> None:
        self.copies_left: int | None = None  # None while no statement is being widened

    def unit(self, items: list[Item], start: int, context: Condition, output: list[Token]) -> int:
        """Read a statement, or a region and the statements that it touches."""
        mark = len(output)
        try:
            return self.statement(items, start, context, output)
        except _Cut as cut:
            index = cut.index
        del output[mark:]
        if index == start or self.copies_left is not None:
            return self.fork(items, start, index, context, output)
        self.copies_left = MAX_COPIES
        try:
            return self.fork(items, start, index, context, output)
        except _TooManyCopies:
            output += _unaligned(items[start : index + 1])
            return self.rest_unaligned(items, index + 1, output)
        finally:
            self.copies_left = None

    def rest_unaligned(self, items: list[Item], at: int, output: list[Token]) -> int:
        while at < len(items) and output[-1].text != ";":
            output += _unaligned([items[at]])
            at += 1
        return at

    def fork(
        self, items: list[Item], start: int, index: int, context: Condition, output: list[Token]
    ) -> int:
        """Read on from `start` once for each arm of a region, until all stop at the same place."""
        region, head, tail = items[index], items[start:index], items[index + 1 :]
        assert isinstance(region, Region)
        branches, reached = [], context
        for condition, arm in [*region.arms, (ALWAYS, [])]:
            if (reached & condition).is_possible:
                stream = [*head, *arm, *tail]
                branches.append(_Branch(condition.given(reached), reached & condition, stream))
            reached &= ~condition
        if self.copies_left is not None and head:
            self.copies_left -= len(branches) - 1
            if self.copies_left < 0:
                raise _TooManyCopies
        unread = len(tail)
        while any(branch.unread != unread for branch in branches):
            for branch in branches:
                while branch.unread > unread:
                    following = branch.items[branch.at]
                    try:
                        if isinstance(following, Token) and following.text == "}":
                            raise _Cut(index)
                        branch.at = self.unit(
                            branch.items, branch.at, branch.context, branch.output
                        )
                    except _Cut:
                        raise _Cut(index) from None  # the arm closes the block that it started in
                unread = branch.unread
        arms = [(branch.condition, branch.output) for branch in branches]
        output += arms[0][1] if len(arms) == 1 else _with_markers(region, arms)
        return len(items) - unread

    def statement(self, items: list[Item], at: int, context: Condition, output: list[Token]) -> int:
        first = _text(items, at)
        if first == "{":
            return self.block(items, at, context, output)
        if first == "[":  # attributes
            return self.nested(items, self.copy(items, at, "]", output), context, output)
        if first in ("if", "for", "while", "switch"):
            at = self.nested(items, self.copy(items, at, ")", output), context, output)
            if first == "if" and _may_start_with_else(items, at):
                at = self.nested(items, self.copy(items, at, "else", output), context, output)
            return at
        if first == "do":
            at = self.nested(items, self.copy(items, at, "do", output), context, output)
            return self.copy(items, at, ";", output)
        if (
            first == "}"
            or (first and isinstance(items[at], DirectiveToken))
            or first.startswith("#")
        ):
            output += _unaligned(items[at : at + 1])
            return at + 1
        at = self.copy(items, at, ":" if first in ("case", "default") else ";", output)
        if at < len(items) and output[-1].text == ")" and _text(items, at) == "{":
            return self.block(items, at, context, output)
        return at

    def nested(self, items: list[Item], at: int, context: Condition, output: list[Token]) -> int:
        """The statement under a keyword. Braces keep a directive before it in the same place."""
        start = at
        while _text(items, at) and _is_line(items[at]):
            at += 1
        if at == start or at == len(items):
            return self.statement(items, at, context, output) if at < len(items) else at
        span = items[start].span
        output += [Token("{", span), *_unaligned(items[start:at])]
        at = self.statement(items, at, context, output)
        output.append(Token("}", span))
        return at

    def block(self, items: list[Item], at: int, context: Condition, output: list[Token]) -> int:
        output += _unaligned(items[at : at + 1])
        at += 1
        while at < len(items):
            item = items[at]
            if isinstance(item, Token) and item.text == "}":
                output.append(item)
                return at + 1
            at = self.unit(items, at, context, output)
        return at

    def copy(self, items: list[Item], at: int, last: str, output: list[Token]) -> int:
        """Copy tokens through `last` outside brackets, or up to a function's body."""
        depth, previous = 0, ""
        while text := _text(items, at):
            if depth == 0 and (text == "}" or (text == "{" and previous == ")")):
                break
            token = items[at]
            assert isinstance(token, Token)
            at += 1
            if _is_line(token):
                output.insert(_statement_start(output), token)
                continue
            output.append(token)
            depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
            if depth <= 0 and text == last:
                break
            previous = text
        return at


def _statement_start(output: list[Token]) -> int:
    """Where a directive from the middle of a statement can go: after the last one, or first."""
    for at in reversed(range(len(output))):
        if output[at].text.startswith("#"):
            return at + 1
    return 0
