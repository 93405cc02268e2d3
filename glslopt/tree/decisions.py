"""Decision diagrams over macros, which tell whether a condition can hold.

A macro is undefined or a number, so a node has a branch for "undefined" and one for each range of
values. Equal diagrams are one object. The macro that was met last is tested first, so that one more
`#if` costs one more node.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

_MOST_STEPS = 20_000  # some formulas need a diagram of exponential size


class TooLarge(Exception):
    pass


class Macro:
    __slots__ = ("__weakref__", "name", "rank")

    def __init__(self, name: str) -> None:
        self.name, self.rank = name, next(_ranks)


class Decision:
    """`branches` has the undefined case, then the values below each of `limits`, then the rest."""

    __slots__ = ("__weakref__", "branches", "limits", "macro")

    def __init__(
        self, macro: Macro, limits: tuple[int, ...], branches: tuple[Diagram, ...]
    ) -> None:
        self.macro, self.limits, self.branches = macro, limits, branches


Diagram = Decision | bool

_ranks = count()
_macros: WeakValueDictionary[str, Macro] = WeakValueDictionary()
_decisions: WeakValueDictionary[Any, Decision] = WeakValueDictionary()


def on_macro(name: str, limits: Sequence[int], outcomes: Sequence[bool]) -> Diagram:
    return _decision(_macros.setdefault(name, Macro(name)), limits, outcomes)


def _decision(macro: Macro, limits: Sequence[int], branches: Sequence[Diagram]) -> Diagram:
    kept = [at for at in range(len(limits)) if branches[at + 1] is not branches[at + 2]]
    if not kept and branches[0] is branches[1]:
        return branches[0]
    key = (
        macro,
        tuple([limits[at] for at in kept]),
        (*branches[:2], *[branches[at + 2] for at in kept]),
    )
    return _decisions.get(key) or _decisions.setdefault(key, Decision(*key))


def _split(a: Decision, b: Diagram) -> tuple[Macro, Sequence[int], list[tuple[Diagram, Diagram]]]:
    """The macro to test first, and what each diagram comes to on each of its branches."""
    if isinstance(b, bool) or b.macro.rank < a.macro.rank:
        return a.macro, a.limits, [(each, b) for each in a.branches]
    if b.macro is not a.macro:
        return b.macro, b.limits, [(a, each) for each in b.branches]
    limits = sorted({*a.limits, *b.limits})
    pairs = [
        (a.branches[bisect_right(a.limits, at) + 1], b.branches[bisect_right(b.limits, at) + 1])
        for at in (-math.inf, *limits)
    ]
    return a.macro, limits, [(a.branches[0], b.branches[0]), *pairs]


def combined(
    op: str, a: Diagram, b: Diagram, done: dict[tuple[Diagram, Diagram], Diagram] | None = None
) -> Diagram:
    """`op` is "&&", "||", or "!=", which with True negates. Raises TooLarge."""
    if a is (op == "&&") or b is (op == "&&"):
        return b if a is (op == "&&") else a
    if a is b:
        return op != "!=" and a
    if isinstance(a, bool) or (isinstance(b, bool) and op != "!="):
        return op == "||" if op != "!=" else combined(op, b, a, done)
    done = {} if done is None else done
    if (a, b) not in done:
        if len(done) > _MOST_STEPS:
            raise TooLarge
        macro, limits, pairs = _split(a, b)
        done[a, b] = _decision(macro, limits, [combined(op, x, y, done) for x, y in pairs])
    return done[a, b]


def implies(first: Diagram, second: Diagram) -> bool:
    """False is always a safe answer, and is given where the search takes too long."""
    seen: set[tuple[Diagram, Diagram]] = set()
    pending = [(first, second)]
    while pending:
        a, b = pair = pending.pop()
        if a is False or b is True or a is b or pair in seen:
            continue
        if isinstance(a, bool) or b is False or len(seen) > _MOST_STEPS:
            return False
        seen.add(pair)
        pending += _split(a, b)[2]
    return True


def example(diagram: Diagram) -> dict[str, int | None]:
    """A setting under which it holds: undefined where that will do, else a small value."""
    setting: dict[str, int | None] = {}
    while isinstance(diagram, Decision):
        node = diagram
        near = sorted(
            [1, *node.limits, *[n - 1 for n in node.limits]], key=lambda n: (n < 1, abs(n))
        )
        for value in (None, *near):
            diagram = node.branches[0 if value is None else bisect_right(node.limits, value) + 1]
            if diagram is not False:
                setting[node.macro.name] = value
                break
    return setting
