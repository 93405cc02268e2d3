"""Runs rounds of cases under each setting of the open macros, and gives the verdict."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import define, evolve, field, frozen

from glslopt.backends.bytecode import Module, Port, Unsupported, to_bytecode
from glslopt.interpreter.equivalence.cases import Cases, rows_of
from glslopt.interpreter.equivalence.hints import Hints
from glslopt.interpreter.equivalence.settings import choose_settings, holds
from glslopt.interpreter.equivalence.trial import FILLS, Run, Trial
from glslopt.interpreter.equivalence.verdicts import (
    Agreement,
    Difference,
    Unverified,
    Verdict,
    combined,
)
from glslopt.interpreter.equivalence.witness import witness
from glslopt.interpreter.errors import DESCRIPTIONS, Hazard, InputError
from glslopt.interpreter.interpreter import Interpreter
from glslopt.language.dialect import STAGE_NAMES
from glslopt.language.types import Numeric
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion

# A wild input often makes a loop all but endless, so the limit rises only while most rows meet it.
_FIRST_STEP_LIMIT = 16_000
_STEP_ALLOWANCE = 8  # how many times longer than the original the other shader may run


@frozen(kw_only=True)
class Effort:
    """Past `least_rounds`, rounds go on while they reach new branches or too few cases count."""

    rows: int = 1024  # in a round; fewer when the inputs are large
    least_rounds: int = 3
    most_rounds: int = 8
    step_limit: int = 1_000_000
    seed: int = 0
    explains: bool = True  # whether a Difference comes with its inputs and results


def compare(
    before: Program, after: Program, *, exact: bool = True, effort: Effort | None = None
) -> Verdict:
    """Compare two typed programs. Without `exact`, they may round differently."""
    return Baseline(before, effort, like=after).compare(after, exact=exact)


@define
class _Compiled:
    shader: Interpreter
    rounds: list[tuple[Cases, Run]] = field(factory=list)


class Baseline:
    """A shader to compare others with. It runs once, however many they are.

    The inputs also draw on the constants in `like`.
    """

    def __init__(
        self, program: Program, effort: Effort | None = None, like: Program | None = None
    ) -> None:
        self.program, self.effort = program, effort or Effort()
        with deep_recursion():
            self._hints = Hints([program, like] if like else [program])
        self._compiled: dict[frozenset[str], _Compiled] = {}

    def compare(self, other: Program, *, exact: bool = True) -> Verdict:
        stages = [STAGE_NAMES[program.dialect.stage] for program in (self.program, other)]
        if stages[0] != stages[1]:
            return Difference(f"the first is a {stages[0]} shader and the second a {stages[1]} one")
        settings = choose_settings(self.program, other)
        verdicts: list[tuple[str, Verdict]] = []
        for defined in settings.chosen:
            macros = tuple([f"-{'UD'[name in defined]}{name}" for name in sorted(settings.macros)])
            verdict = self._compare_under(defined, other, exact)
            if isinstance(verdict, Difference):
                return evolve(verdict, macros=macros)
            verdicts.append((" ".join(macros), verdict))
        return combined(verdicts, settings.missed)

    def _compare_under(self, defined: frozenset[str], other: Program, exact: bool) -> Verdict:
        limit = min(self.effort.step_limit, _FIRST_STEP_LIMIT)
        try:
            if defined not in self._compiled:
                module = to_bytecode(self.program, defined)
                self._compiled[defined] = _Compiled(Interpreter(module, limit))
            original = self._compiled[defined]
            if holds(other.invalid_when, other, defined):
                return Difference(f"only the second is invalid when {other.invalid_when}")
            shader = Interpreter(to_bytecode(other, defined))
            if original.shader.module.main is None or shader.module.main is None:
                return Unverified("there is no 'main' to run")
            clash = _interface_clash(original.shader.module, shader.module)
            return clash or self._run_rounds(original, shader, exact)
        except Unsupported as refusal:
            cause = refusal.diagnostics[0]
            return Unverified(f"{cause.message} ({cause.file}:{cause.line})")
        except InputError as error:
            return Unverified(str(error).partition("\n")[0])

    def _round(self, original: _Compiled, number: int) -> tuple[Cases, Run]:
        if number == len(original.rounds):
            shader, effort = original.shader, self.effort
            cases = Cases(shader.module, self._hints, effort.seed, number, effort.rows)
            # Two fills take turns, or dropping a store of the one would go unseen.
            fill = FILLS[(number + effort.seed) % 2]
            run = Run(shader, cases.values(shader.inputs), cases.rows, fill)
            while run.is_endless.mean() > 0.5 and shader.step_limit < effort.step_limit:
                shader.step_limit = min(4 * shader.step_limit, effort.step_limit)
                run = Run(shader, run.inputs, cases.rows, fill)
            original.rounds.append((cases, run))
        return original.rounds[number]

    def _run_rounds(self, original: _Compiled, shader: Interpreter, exact: bool) -> Verdict:
        counted = left_out = 0
        reached: frozenset[tuple[int, int]] = frozenset()
        for number in range(self.effort.most_rounds):
            cases, before = self._round(original, number)
            if before.defined.any():
                shader.step_limit = original.shader.step_limit * _STEP_ALLOWANCE
                inputs = _fitted(cases.values(shader.inputs), shader.inputs)
                if before.is_endless.any():  # so as not to wait for those rows again
                    stand_in = np.argmax(before.defined)
                    inputs = rows_of(
                        inputs, np.where(before.is_endless, stand_in, range(cases.rows))
                    )
                trial = Trial(before, Run(shader, inputs, cases.rows, before.fill), exact)
                if mismatch := trial.mismatch():
                    explains = self.effort.explains
                    return witness(trial, mismatch) if explains else Difference(mismatch.reason)
                counted += int(np.count_nonzero(trial.open_rows))
                left_out -= int(np.count_nonzero(trial.open_rows))
            left_out += cases.rows
            if before.is_endless.all():
                break
            is_learning = not before.result.branches <= reached
            reached |= before.result.branches
            has_more = is_learning and reached < original.shader.branches
            if number + 1 >= self.effort.least_rounds and counted >= 32 and not has_more:
                break
        if not counted:
            return Unverified(f"every case is undefined: {_commonest_hazard(before)}")
        return Agreement(counted, left_out, len(reached), len(original.shader.branches))


def _interface_clash(before: Module, after: Module) -> Difference | None:
    if before.group_size != after.group_size:
        return Difference(f"groups have the sizes {before.group_size} and {after.group_size}")
    for ours, theirs in ((before.inputs, after.inputs), (before.outputs, after.outputs)):
        by_name = {port.name: port for port in theirs}
        for port in ours:
            twin = by_name.get(port.name, port)
            if twin.type != port.type or len(twin.shape) != len(port.shape):
                return Difference(f"the first has '{port}' and the second '{twin}'")
    return None


def _fitted(values: dict[str, Any], ports: tuple[Port, ...]) -> dict[str, Any]:
    """An array that is sized by its highest index may be shorter in one shader."""
    for port in ports:
        if isinstance(port.type, Numeric) and port.dimensions and port.name in values:
            values[port.name] = values[port.name][(slice(None), *map(slice, port.shape))]
    return values


def _commonest_hazard(run: Run) -> str:
    if not run.result.warnings:
        return "it reads a variable before writing it"
    hazard: Hazard = max(
        run.result.warnings, key=lambda h: np.count_nonzero(run.result.hazards & h)
    )
    place = run.result.warnings[hazard]
    return f"{DESCRIPTIONS[hazard]} ({place.file}:{place.line})"
