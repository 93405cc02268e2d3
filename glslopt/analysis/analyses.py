"""The analyses of a program, shared by the passes that run on it and its later states."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.hazards import Hazards
from glslopt.analysis.lanes import Lanes
from glslopt.analysis.precision import Precisions
from glslopt.analysis.protection import Protection, after_optimize_off
from glslopt.tree.nodes import Function, Program
from glslopt.tree.symbols import FunctionSymbol


class Analyses:
    """Nodes never change, so what is known of a node alone is handed on from state to state."""

    def __init__(self, program: Program, earlier: Analyses | None = None) -> None:
        self.statements, self._dialect = program.statements, program.dialect
        self._observable = program.interface.observable if program.interface else frozenset()
        self.effects: EffectAnalysis = EffectAnalysis(program, earlier.effects if earlier else None)
        self.hazards: Hazards = earlier.hazards if earlier else Hazards(program)
        self._memories: dict[object, dict[Any, Any]] = earlier._memories if earlier else {}
        self._lanes: dict[object, Lanes] = {}

    def memory(self, owner: object) -> dict[Any, Any]:
        """A table of the owner's own, which lasts through the later states of this program."""
        return self._memories.setdefault(owner, {})

    @cached_property
    def protection(self) -> Protection:
        return Protection(self.statements, self._dialect, self.effects, self.memory(Protection))

    @cached_property
    def unoptimized(self) -> set[Function]:
        return set(after_optimize_off(self.statements))

    @cached_property
    def abandoned(self) -> set[FunctionSymbol]:
        """Functions that no needed function calls, as after inlining. Work on them is wasted."""
        definitions = self.effects.definitions
        left = definitions.keys() - self._observable
        pending = list(definitions.keys() - left)
        while pending and left:
            for definition in definitions[pending.pop()]:
                pending += (called := left.intersection(self.effects.callees(definition)))
                left -= called
        return left

    def lanes(self, function: Function) -> Lanes:
        """With the precisions that hold in the function."""
        key = function.default_precisions
        if key not in self._lanes:
            self._lanes[key] = Lanes(self._dialect, self.effects, self._precisions(function))
        return self._lanes[key]

    def _precisions(self, function: Function) -> Precisions:
        known: dict[object, Precisions] = self.memory(Precisions)
        key = self.protection.precision_matters, function.default_precisions
        if key not in known:
            known[key] = Precisions(self._dialect, *key)
        return known[key]
