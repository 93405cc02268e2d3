"""Running passes in order. Nothing else repeats a pass or tells observers of one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from glslopt import passes
from glslopt.passes.support.context import Context
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import raise_errors
from glslopt.tree.visitor import Pass

MAX_ROUNDS = 50  # every state on the way is right, so stopping early is safe

Observer = Callable[[Pass, Program, Program], None]


def fixed_point(
    actions: Sequence[Callable[[], bool]],
    rounds: int = MAX_ROUNDS,
    has_work_left: Callable[[], bool] = bool,
) -> None:
    """Go round until all in a row have changed nothing. Each returns whether it did."""
    idle = 0
    for action in [*actions] * rounds:
        idle = 0 if action() else idle + 1
        if idle >= len(actions) and not has_work_left():
            return


class Scheduler:
    """For one shader. Each observer gets every pass, with the program before and after it."""

    def __init__(self, observers: Sequence[Observer] = (), context: Context | None = None) -> None:
        self.observers = observers
        self.context = context or Context()

    def run(self, steps: Sequence[Pass], program: Program) -> Program:
        """Neighbours that set `repeats` run to a fixed point. Raises GlslError."""
        with deep_recursion():
            if program.sections:
                return self._run_sections(steps, program)
            for repeats, group in groupby(steps, key=lambda step: step.repeats):
                program = (self.repeat if repeats else self.once)(list(group), program)
            if program.interface and program.interface.static_uses:
                program = self.once([passes.StaticUseKeeper()], program)
        raise_errors(program)
        return program

    def _run_sections(self, steps: Sequence[Pass], program: Program) -> Program:
        for sees_all, group in groupby(steps, key=lambda step: step.sees_all_sections):
            if sees_all:
                program = self.once(list(group), program)
            else:
                run = partial(Scheduler(self.observers).run, list(group))
                program = program.with_sections([run(each) for each in program.sections])
        return program

    def once(self, steps: Sequence[Pass], program: Program) -> Program:
        for step in steps:
            if not step.tolerates_errors:
                raise_errors(program)
            run: Any = step.run
            result: Program = run(program, self.context) if step.takes_context else run(program)
            self.record(step, program, result)
            program = result
        return program

    def repeat(self, steps: Sequence[Pass], program: Program, rounds: int = MAX_ROUNDS) -> Program:
        def run(step: Pass) -> bool:
            nonlocal program
            before, program = program, self.once([step], program)
            return program.statements is not before.statements

        fixed_point([partial(run, step) for step in steps], rounds, lambda: bool(program.unused))
        return program

    def record(self, step: Pass, before: Program, after: Program) -> None:
        for observer in self.observers:
            observer(step, before, after)
