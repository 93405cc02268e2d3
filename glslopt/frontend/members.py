"""Conditionals around whole members of a struct or a block.

Widening would copy the type once for each setting. Here it stays one type, and each such member
gets its own pair of Markers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from glslopt.frontend.tokens import Item, Marker, Region, Token, is_name, tokens_in
from glslopt.tree.conditions import ALWAYS, Condition

_BEFORE_THE_NAME = ("struct", "uniform", "buffer", "in", "out")

Member = tuple[Condition, list[Token]]


def mark_members(items: list[Item]) -> list[Item]:
    if Region not in map(type, items):
        return items
    return _marked(items, set(pairwise([token.text for token in tokens_in(items)])))


def _marked(items: list[Item], pairs: set[tuple[str, str]]) -> list[Item]:
    texts = [item.text if isinstance(item, Token) else "" for item in items]
    result: list[Item] = []
    at = 0
    while at < len(items):
        item = items[at]
        at += 1
        if isinstance(item, Region):
            item = Region(item.span, [(when, _marked(arm, pairs)) for when, arm in item.arms])
        result.append(item)
        if texts[at - 1] == "{" and at > 2 and texts[at - 3] in _BEFORE_THE_NAME:
            # A constructor would need other arguments for each setting.
            is_built = not pairs.isdisjoint([(texts[at - 2], "("), ("=", "{")])
            end = next((i for i in range(at, len(items)) if texts[i] in ("{", "}")), at)
            if not (is_built and texts[at - 3] == "struct") and texts[end : end + 1] == ["}"]:
                result += _marked_body(items[at:end])
                at = end
    return result


def _marked_body(body: list[Item]) -> list[Item]:
    tokens = list(tokens_in(body))
    if any(token.text[0] in "#{}" for token in tokens):
        return body
    counts = Counter(_names(tokens))
    result: list[Item] = []
    for item in body:
        last = result[-1] if result else None
        starts = last is None or (isinstance(last, Token) and last.text in (";", "#endif"))
        members = _members([item], ALWAYS) if starts and isinstance(item, Region) else None
        if members is None or any(counts[name] > 1 for _, each in members for name in _names(each)):
            result.append(item)
            continue
        for when, member in members:
            result += [Marker.of("#if", item.span, when), *member]
            result.append(Marker.of("#endif", item.span, ALWAYS))
    return result


def _members(items: list[Item], context: Condition) -> list[Member] | None:
    """None if a conditional cuts through one."""
    members: list[Member] = []
    pending: list[Token] = []
    for item in items:
        if isinstance(item, Token):
            pending.append(item)
            if item.text == ";":
                members.append((context, pending))
                pending = []
            continue
        reached = context
        for condition, arm in item.arms:
            inner = _members(arm, reached & condition)
            if pending or inner is None:
                return None
            members += inner
            reached &= ~condition
    return None if pending else members


def _names(tokens: list[Token]) -> Iterator[str]:
    for token, following in pairwise(tokens):
        if following.text in (";", ",", "[") and is_name(token.text):
            yield token.text
