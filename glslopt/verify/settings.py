"""Chooses settings of the open macros that between them reach every arm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from attrs import evolve

from glslopt.backends.bytecode import Unsupported
from glslopt.backends.bytecode.setting import Setting
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, NEVER, Condition

_MOST_SETTINGS = 32
_MOST_GUESSES = 1024  # for one arm


class Settings(NamedTuple):
    chosen: list[frozenset[str]]  # each holds the macros that are defined
    macros: frozenset[str]  # all that a conditional tests
    missed: list[Condition]


def choose_settings(before: Sequence[nodes.Program], after: Sequence[nodes.Program]) -> Settings:
    """Settings under which `before` is valid. The first is the interpreter's usual one."""
    original, other = _joined(before), _joined(after)
    arms = dict.fromkeys([*arms_of(original), *arms_of(other), other.invalid_when])
    try:
        usual = frozenset(Setting(original, None).defined)
    except Unsupported:
        usual = frozenset()
    chosen: list[frozenset[str]] = []
    missed = []
    for arm in (ALWAYS, *arms):
        goal = arm & ~original.invalid_when
        if any(holds(goal, original, setting) for setting in chosen) or not goal.is_possible:
            continue
        guesses = islice(_near(usual, sorted(goal.macros)), _MOST_GUESSES)
        found = next((guess for guess in guesses if holds(goal, original, guess)), None)
        if found is None or len(chosen) == _MOST_SETTINGS:
            missed.append(arm)
        else:
            chosen.append(found)
    return Settings(chosen, frozenset(name for arm in arms for name in arm.macros), missed)


def _joined(programs: Sequence[nodes.Program]) -> nodes.Program:
    """All the conditionals in one tree."""
    invalid, statements = NEVER, [each for program in programs for each in program.statements]
    for program in programs:
        invalid |= program.invalid_when
    extensions = frozenset[str]().union(*[program.dialect.extensions for program in programs])
    dialect = evolve(programs[-1].dialect, extensions=extensions)
    return programs[-1].replace(statements=tuple(statements), dialect=dialect, invalid_when=invalid)


def holds(condition: Condition, program: nodes.Program, defined: frozenset[str]) -> bool:
    return Setting(program.replace(invalid_when=~ALWAYS), defined).holds(condition)


def _near(usual: frozenset[str], macros: Sequence[str]) -> Iterator[frozenset[str]]:
    for count in range(len(macros) + 1):
        for changed in combinations(macros, count):
            yield usual.symmetric_difference(changed)


def arms_of(program: nodes.Program) -> Iterator[Condition]:
    """When each arm is taken, and when a conditional takes none."""
    pending: list[tuple[nodes.Node, Condition]] = [(program, ALWAYS)]
    while pending:
        node, context = pending.pop()
        if isinstance(node, nodes.Variant):
            for arm in node.arms:
                yield context & arm.condition
                pending.append((arm, context & arm.condition))
                context &= ~arm.condition
            yield context
        elif isinstance(node, nodes.Declaration) and node.condition != ALWAYS:
            yield from (context & node.condition, context & ~node.condition)
        elif not isinstance(node, nodes.Expression):
            pending += [(child, context) for child in node.children()]
