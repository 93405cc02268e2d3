"""Conditions of preprocessor conditionals that stay open, as Boolean formulas."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple


class Condition(NamedTuple):
    """`op` is "&&", "||" or "!" over `parts`, or "" for an atom such as `defined(GL_ES)`.

    Atoms are taken to be independent, which can only make an impossible setting look possible.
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
    def is_possible(self) -> bool:
        return _is_possible(self)

    def implies(self, other: Condition) -> bool:
        return not _is_possible(self & ~other)

    def given(self, context: Condition) -> Condition:
        """A simpler condition that agrees with this one wherever `context` holds."""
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


def _assume(condition: Condition, fact: Condition, truth: Condition) -> Condition:
    if not condition.op:
        return truth if condition == fact else condition
    parts = tuple([_assume(part, fact, truth) for part in condition.parts])
    return ~parts[0] if condition.op == "!" else _join(condition.op, parts)


@lru_cache(maxsize=1 << 16)
def _is_possible(condition: Condition) -> bool:
    if condition in (ALWAYS, NEVER):
        return condition == ALWAYS
    fact = condition
    while fact.op:
        fact = fact.parts[-1]
    return _is_possible(_assume(condition, fact, ALWAYS)) or _is_possible(
        _assume(condition, fact, NEVER)
    )
