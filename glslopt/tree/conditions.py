"""Conditions of preprocessor conditionals that stay open, as Boolean formulas."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

_MOST_STEPS = 2_000
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Condition(NamedTuple):
    """`op` is "&&", "||" or "!" over `parts`, or "" for an atom such as `defined(GL_ES)`.

    Atoms that compare one macro with numbers are reasoned about together. Others are taken to be
    independent, which can only make an impossible setting look possible.
    """

    op: str
    parts: tuple[Condition, ...] = ()
    text: str = ""

    def __str__(self) -> str:
        if not self.op:
            return self.text
        if self.op == "!":
            inner = self.parts[0]
            return f"!{inner}" if inner.tested_macro else f"!({inner})"
        if not self.parts:
            return "1" if self.op == "&&" else "0"
        shown = [f"({part})" if part.op == "||" else str(part) for part in self.parts]
        return f" {self.op} ".join(shown)

    def __and__(self, other: Condition) -> Condition:
        return _join("&&", (self, other))

    def __or__(self, other: Condition) -> Condition:
        return _join("||", (self, other))

    def __invert__(self) -> Condition:
        if self in (ALWAYS, NEVER):
            return NEVER if self == ALWAYS else ALWAYS
        return self.parts[0] if self.op == "!" else Condition("!", (self,))

    @property
    def tested_macro(self) -> str | None:
        """NAME, when the condition is just `defined(NAME)`."""
        name = self.text.removeprefix("defined(").removesuffix(")")
        return name if self.text.startswith("defined(") and name.isidentifier() else None

    @property
    def directive(self) -> str:
        """The line that opens a conditional on this."""
        if self.tested_macro:
            return f"#ifdef {self.tested_macro}"
        return f"#ifndef {(~self).tested_macro}" if (~self).tested_macro else f"#if {self}"

    @property
    def atoms(self) -> list[Condition]:
        """In order, with repeats."""
        return [each for part in self.parts for each in part.atoms] if self.op else [self]

    @property
    def macros(self) -> list[str]:
        names = re.findall(r"\b[A-Za-z_]\w*", str(self))
        return [name for name in dict.fromkeys(names) if name != "defined"]

    def example(self) -> dict[str, int | None] | None:
        """A value for each macro that matters, None for undefined, that should make this hold."""
        return _solve(self, iter(range(_MOST_STEPS)))

    @property
    def is_possible(self) -> bool:
        return _is_possible(self)

    def implies(self, other: Condition) -> bool:
        if self.op == other.op == "&&" and self.parts[: len(other.parts)] == other.parts:
            return True  # the usual case: an arm and the conditionals around it
        return not _is_possible(self & ~other)

    def given(self, context: Condition) -> Condition:
        """A simpler condition that agrees with this one wherever `context` holds."""
        if self == ALWAYS:
            return ALWAYS
        if context.implies(self):
            return ALWAYS
        if context.implies(~self):
            return NEVER
        if self.op == "!":
            return ~self.parts[0].given(context)
        if not self.op:
            return self
        kept = []
        for part in self.parts:
            kept.append(part.given(context))
            context &= part if self.op == "&&" else ~part
        return _join(self.op, tuple(kept))

    def minimized(self) -> Condition:
        """Without the atoms that make no difference."""
        result = self
        for fact in dict.fromkeys(self.atoms) if len(set(self.atoms)) < len(self.atoms) else ():
            lacking, having = (_assume(result, {fact: truth}) for truth in (NEVER, ALWAYS))
            if lacking.implies(having) and having.implies(lacking):
                # A test of a value may be valid only after the test that its macro is defined.
                if not fact.tested_macro or fact.tested_macro not in lacking.macros:
                    result = min(lacking, having, key=lambda each: len(each.atoms))
        parts = list(result.parts) if result.op == "||" else []
        for part in sorted(parts, key=lambda each: -len(each.atoms)):
            if part.implies(rest := _join("||", tuple([each for each in parts if each != part]))):
                parts.remove(part)
                result = rest
        return result.given(ALWAYS)


ALWAYS = Condition("&&")
NEVER = Condition("||")


def atom(text: str) -> Condition:
    return Condition("", (), text)


def defined(macro: str) -> Condition:
    return atom(f"defined({macro})")


def _join(op: str, parts: tuple[Condition, ...]) -> Condition:
    decisive = NEVER if op == "&&" else ALWAYS
    flat: dict[Condition, None] = {}
    for part in parts:
        if part == decisive:
            return decisive
        flat.update(dict.fromkeys(part.parts if part.op == op else (part,)))
    if any(part.op == "!" and part.parts[0] in flat for part in flat):
        return decisive
    return next(iter(flat)) if len(flat) == 1 else Condition(op, tuple(flat))


def _assume(condition: Condition, truths: dict[Condition, Condition]) -> Condition:
    if not condition.op:
        return truths.get(condition, condition)
    parts = tuple([_assume(part, truths) for part in condition.parts])
    return ~parts[0] if condition.op == "!" else _join(condition.op, parts)


@lru_cache(maxsize=1 << 16)
def _is_possible(condition: Condition) -> bool:
    return condition == ALWAYS or condition.example() is not None


def _solve(condition: Condition, steps: Iterator[int]) -> dict[str, int | None] | None:
    if condition == NEVER:
        return None
    if condition == ALWAYS or next(steps, None) is None:  # "possible" is always a safe answer
        return {}
    if forced := _forced(condition):
        rest = _solve(_assume(condition, forced), steps)
        named = {
            str(fact.tested_macro): 1 if truth == ALWAYS else None for fact, truth in forced.items()
        }
        return None if rest is None else rest | named
    fact = condition
    while fact.op:  # the simplest part first, as a lone atom leaves no choice
        fact = min(fact.parts, key=lambda part: len(part.parts))
    for setting, truths in _cases(fact, condition):
        if (rest := _solve(_assume(condition, truths), steps)) is not None:
            return rest | setting
    return None


def _forced(condition: Condition) -> dict[Condition, Condition]:
    """The `defined` atoms that a conjunction leaves no choice about, all found in one step."""
    forced = {}
    for part in condition.parts if condition.op == "&&" else ():
        fact = part.parts[0] if part.op == "!" else part
        if fact.tested_macro:
            forced[fact] = ALWAYS if fact is part else NEVER
    for fact in set(condition.atoms) - forced.keys() if forced else ():
        if test := _macro_test(fact):
            forced.pop(defined(test.macro), None)
    return forced


def _cases(
    fact: Condition, condition: Condition
) -> Iterator[tuple[dict[str, int | None], dict[Condition, Condition]]]:
    """Each way that the atom and those on the same macro can come out, and a value that does it."""
    test = _macro_test(fact)
    if test is None:
        yield from (({}, {fact: truth}) for truth in (NEVER, ALWAYS))
        return
    tests = {
        each: other
        for each in condition.atoms
        if (other := _macro_test(each)) and other.macro == test.macro
    }
    limits = [each.limit for each in tests.values()]
    values = dict.fromkeys([None, 1, *[limit + step for limit in limits for step in (0, 1, -1)]])
    seen = []
    for value in values:
        truths = {each: ALWAYS if other.holds(value) else NEVER for each, other in tests.items()}
        if truths not in seen:
            seen.append(truths)
            yield {test.macro: value}, truths


class _MacroTest(NamedTuple):
    macro: str
    op: str  # a comparison, or "" for `defined`
    limit: int

    def holds(self, value: int | None) -> bool:
        return _COMPARISONS[self.op](value or 0, self.limit) if self.op else value is not None


@lru_cache(maxsize=1 << 12)
def _macro_test(fact: Condition) -> _MacroTest | None:
    if fact.tested_macro:
        return _MacroTest(fact.tested_macro, "", 1)
    parts = re.fullmatch(r"([A-Za-z_]\w*)(?: ([<>]=?|[=!]=) (\d+))?", fact.text)
    return _MacroTest(parts[1], parts[2] or "!=", int(parts[3] or 0)) if parts else None
