"""Conditions of preprocessor conditionals that stay open, as Boolean formulas."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from glslopt.tree import decisions
from glslopt.tree.decisions import Diagram
from glslopt.tree.recursion import deep_recursion

_LARGEST_SIMPLIFIED = 32  # in atoms; nobody reads a longer one, and each costs its square
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Condition:
    """`op` is "&&", "||" or "!" over `parts`, or "" for an atom such as `defined(GL_ES)`.

    Atoms that compare one macro with numbers are reasoned about together. Others are taken to be
    independent, which can only make an impossible setting look possible. Conditions that are
    written alike are one object.
    """

    op: str
    parts: tuple[Condition, ...]
    text: str
    _diagram: Diagram | None  # None if it would be too large, and then anything is possible

    def __new__(
        cls,
        op: str,
        parts: tuple[Condition, ...] = (),
        text: str = "",
        made_of: Sequence[Condition] = (),
    ) -> Condition:
        """`made_of` has larger parts that come to the same, whose diagrams save work."""
        self = _conditions.get((op, parts, text))
        if self is None:
            self = super().__new__(cls)
            self.op, self.parts, self.text = op, parts, text
            self._diagram = _diagram_of(op, made_of or parts) if op else _diagram_of_atom(self)
            self = _conditions.setdefault((op, parts, text), self)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, (self.op, self.parts, self.text)

    def __repr__(self) -> str:
        return f"<Condition {self}>"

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
        return self.parts[0] if self.op == "!" else self._negation

    @cached_property
    def _negation(self) -> Condition:
        if self in (ALWAYS, NEVER):
            return NEVER if self == ALWAYS else ALWAYS
        return Condition("!", (self,))

    @cached_property
    def size(self) -> int:
        """How many atoms it has, with repeats."""
        return sum([part.size for part in self.parts]) if self.op else 1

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
        if not self.is_possible:
            return None
        found = decisions.example(self._diagram or True)
        return {name: value for name, value in found.items() if name.isidentifier()}

    @property
    def is_possible(self) -> bool:
        return self._diagram is not False

    def implies(self, other: Condition) -> bool:
        if self._diagram is None or other._diagram is None:
            return not (self & ~other).is_possible
        if self.op == other.op == "&&" and self.parts[: len(other.parts)] == other.parts:
            return True  # the usual case: an arm and the conditionals around it
        return decisions.implies(self._diagram, other._diagram)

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
        if not self.op or self.size > _LARGEST_SIMPLIFIED:
            return self
        kept = []
        for part in self.parts:
            kept.append(part.given(context))
            context &= part if self.op == "&&" else ~part
        return _join(self.op, tuple(kept))

    def minimized(self) -> Condition:
        """Without the atoms that make no difference."""
        result = self
        for fact in dict.fromkeys(self.atoms) if len(set(self.atoms)) < self.size else ():
            lacking, having = (_assume(result, {fact: truth}) for truth in (NEVER, ALWAYS))
            if lacking.implies(having) and having.implies(lacking):
                # A test of a value may be valid only after the test that its macro is defined.
                if not fact.tested_macro or fact.tested_macro not in lacking.macros:
                    result = min(lacking, having, key=lambda each: each.size)
        parts = list(result.parts) if result.op == "||" else []
        for part in sorted(parts, key=lambda each: -each.size):
            if part.implies(rest := _join("||", tuple([each for each in parts if each != part]))):
                parts.remove(part)
                result = rest
        return result.given(ALWAYS)


def _diagram_of(op: str, parts: Sequence[Condition]) -> Diagram | None:
    known = [part._diagram for part in parts if part._diagram is not None]
    with suppress(decisions.TooLarge), deep_recursion():
        if op == "!":
            return decisions.combined("!=", known[0], True) if known else None
        whole: Diagram = op == "&&"
        for each in known:
            whole = decisions.combined(op, whole, each)
        return whole if len(known) == len(parts) or whole is (op == "||") else None
    return None


def _diagram_of_atom(fact: Condition) -> Diagram:
    test = re.fullmatch(r"([A-Za-z_]\w*)(?: ([<>]=?|[=!]=) (\d+))?", fact.text)
    if test is None:  # any other test counts as a macro of its own
        return decisions.on_macro(fact.tested_macro or fact.text, (), (False, True))
    holds, limit = _COMPARISONS[test[2] or "!="], int(test[3] or 0)
    outcomes = [holds(value, limit) for value in (0, limit - 1, limit, limit + 1)]
    return decisions.on_macro(test[1], (limit, limit + 1), outcomes)


_conditions: WeakValueDictionary[Any, Condition] = WeakValueDictionary()
ALWAYS = Condition("&&")
NEVER = Condition("||")


def atom(text: str) -> Condition:
    return Condition("", (), text)


def defined(macro: str) -> Condition:
    return atom(f"defined({macro})")


def _join(op: str, given: tuple[Condition, ...]) -> Condition:
    decisive = NEVER if op == "&&" else ALWAYS
    if decisive in given:
        return decisive
    flat: tuple[Condition, ...] = ()
    for each in given:
        parts = each.parts if each.op == op else (each,)
        for part in parts if flat else ():
            opposite = part.parts[0] if part.op == "!" else _conditions.get(("!", (part,), ""))
            if opposite in flat:
                return decisive
        flat += tuple([part for part in parts if part not in flat]) if flat else parts
    return flat[0] if len(flat) == 1 else Condition(op, flat, made_of=given)


def _assume(condition: Condition, truths: dict[Condition, Condition]) -> Condition:
    if not condition.op:
        return truths.get(condition, condition)
    parts = tuple([_assume(part, truths) for part in condition.parts])
    return ~parts[0] if condition.op == "!" else _join(condition.op, parts)
