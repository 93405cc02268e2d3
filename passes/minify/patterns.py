"""Finding the expressions of a program that are alike but for some of their parts."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import define

from glslopt.tree.nodes import Expression

_MOST_GROUPS = 400  # that one search looks at
_MOST_VISITS = 25  # to each term, on average
_PARAMETER = len("float a,")
_FUNCTION = len("float a(){return ;}")
_VARIABLE = len("vec3 a=;")


@define(eq=False)
class Term:
    """One place where an expression is written."""

    node: Expression
    label: object  # equal for the same operation on the same types; None if it cannot be moved
    shape: int  # equal for the same text
    parts: list[Term]
    width: int
    is_closed: bool  # it means the same in any function
    is_constant: bool
    can_be_passed: bool


class Hole(NamedTuple):
    number: int


class Fixed(NamedTuple):
    """The operation of `term`, on `parts`, or the whole term if there are none."""

    term: Term
    parts: tuple[Fixed | Hole, ...]


class Pattern(NamedTuple):
    saving: int  # an estimate, in characters
    body: Fixed
    places: list[Term]
    arguments: list[list[Term]]  # for each hole, what fills it at each place


def patterns_among(terms: Sequence[Term]) -> list[Pattern]:
    """The best first. Each group of like terms is narrowed down by what fills one of its holes."""
    pending: list[tuple[int, int, list[Term]]] = []
    seen: set[tuple[Term, ...]] = set()

    def consider(group: list[Term]) -> None:
        widths = [term.width for term in group]
        most = sum(widths) - max(widths) - len(group)
        if most > _VARIABLE and tuple(group) not in seen:
            seen.add(tuple(group))
            # Long terms come first: the groups of short ones are many, and narrow down to little.
            heapq.heappush(pending, (-most // (len(group) + 4), len(seen), group))

    for key in ("label", "shape"):
        for group in _grouped(terms, terms, key):
            consider(group)
    found, visits = [], 0
    for _ in range(_MOST_GROUPS):
        if not pending or visits > _MOST_VISITS * max(len(terms), _MOST_GROUPS):
            break
        group = heapq.heappop(pending)[2]
        generalizer = _Generalizer()
        if (pattern := generalizer.pattern(group)) and pattern.saving > 0:
            found.append(pattern)
        visits += generalizer.visits
        for fillers in generalizer.differences:
            for narrower in _grouped(group, fillers, "label"):
                consider(narrower)
    return sorted(found, key=lambda pattern: -pattern.saving)


def _grouped(terms: Sequence[Term], by: Sequence[Term], key: str) -> Iterator[list[Term]]:
    groups: dict[object, list[Term]] = {}
    for term, other in zip(terms, by, strict=True):
        if other.label is not None:
            groups.setdefault(getattr(other, key), []).append(term)
    return (group for group in groups.values() if len(group) > 1)


class _Generalizer:
    def __init__(self) -> None:
        self.holes: dict[tuple[int, ...], list[Term]] = {}
        self.differences: list[list[Term]] = []
        self.visits = 0

    def pattern(self, group: list[Term]) -> Pattern | None:
        found = self.shared(group)
        if found is None:
            return None
        body, cost = found
        is_variable = not self.holes and group[0].is_constant
        calls = len(group) * (1 if is_variable else len("a()") - bool(self.holes))
        cost += calls + (_VARIABLE if is_variable else _FUNCTION)
        return Pattern(
            sum([term.width for term in group]) - cost, body, group, [*self.holes.values()]
        )

    def shared(self, terms: list[Term]) -> tuple[Fixed, int] | None:
        """What the terms have in common, and all the text that it and its arguments take."""
        first = terms[0]
        self.visits += len(terms)
        if first.is_closed and all(term.shape == first.shape for term in terms):
            return Fixed(first, ()), first.width
        if first.label is None or any(t.label != first.label or not t.parts for t in terms):
            self.differences.append(terms)
            return None
        parts, cost = [], first.width - sum([part.width for part in first.parts])
        for position in range(len(first.parts)):
            found = self.part([term.parts[position] for term in terms])
            if found is None:
                return None
            parts.append(found[0])
            cost += found[1]
        return Fixed(first, tuple(parts)), cost

    def part(self, terms: list[Term]) -> tuple[Fixed | Hole, int] | None:
        key = tuple([term.shape for term in terms])
        if key in self.holes:
            return Hole([*self.holes].index(key)), 1
        before = dict(self.holes)
        inside = self.shared(terms)
        if not all(term.can_be_passed for term in terms):
            return inside
        passed = sum([term.width + 1 for term in terms]) + _PARAMETER + 1
        if inside and inside[1] <= passed:
            return inside
        self.holes = before | {key: terms}
        return Hole(len(before)), passed
