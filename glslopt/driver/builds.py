"""One shader on its way through the passes, and what comes out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from glslopt.backends.glsl.readable import statement_marks, to_glsl
from glslopt.driver.pipeline import validate_after
from glslopt.driver.scheduler import Observer, Scheduler
from glslopt.options import Goals
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.source import Diagnostic, Span
from glslopt.tree.visitor import Pass

if TYPE_CHECKING:
    from glslopt.backends.glsl.minified import Minified
    from glslopt.backends.name_map import InterfaceNames
    from glslopt.driver.stats import Stats
    from glslopt.verify import Verdict

History = Sequence[tuple[Pass, Program]]


@frozen(eq=False)
class Result:
    """One optimized stage."""

    program: Program = field(repr=False)
    history: History = field(repr=False)  # the typed input, then each pass that changed it
    goals: Goals = field(repr=False)
    verdict: Verdict | None = None  # an Agreement or Unverified, when verifying was asked for
    respaced: Minified | None = field(default=None, repr=False)  # the input, if it could serve

    @cached_property
    def code(self) -> str:
        return self.minified.code if self.goals.minify else to_glsl(self.program)

    @cached_property
    def minified(self) -> Minified:
        from glslopt.backends.glsl.minified import to_minified

        printed = to_minified(self.program, keep=self.goals.keep, name_map=self.goals.name_map)
        # The input's macros can make it shorter than anything that we print.
        return min(printed, self.respaced or printed, key=lambda each: len(each.code))

    @property
    def marks(self) -> Sequence[tuple[int, Span]]:
        """Where each statement starts in `code`, with the text that it came from."""
        return self.minified.marks if self.goals.minify else statement_marks(self.program)

    @property
    def legal_comments(self) -> str:
        """What `legal_comments="external"` took out of the code."""
        return "".join([f"{licence}\n" for licence in self.program.external_licences])

    @property
    def stage(self) -> str:
        return self.program.dialect.stage

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The warnings. Errors are raised instead."""
        return self.program.diagnostics

    @property
    def interface_names(self) -> InterfaceNames:
        from glslopt.backends.name_map import interface_names

        with deep_recursion():
            return interface_names(self.program, keep=self.goals.keep)

    @property
    def names(self) -> dict[str, str]:
        """The new name of each name that the host sees. Empty without `rename_interface`."""
        if self.goals.name_map is None:
            return {}
        used = self.interface_names.uses
        return {old: new for old, new in sorted(self.goals.name_map.names.items()) if old in used}

    @property
    def reflection(self) -> dict[str, Any]:
        from glslopt.backends.reflection import reflect

        original = self.history[0][1]
        is_input = self.respaced is not None and self.minified is self.respaced
        with deep_recursion():
            return reflect(original, original if is_input else self.program, self.names)

    @property
    def stats(self) -> Stats:
        from glslopt.driver.shortfalls import left_as_written
        from glslopt.driver.stats import measure

        names = tuple([function.name for function in left_as_written(self)])
        with deep_recursion():
            return evolve(measure(self.history, self.code), as_written=names)


class Build:
    """A shader being optimized, with each state that it has been in."""

    def __init__(
        self, program: Program, steps: Sequence[Pass], observers: Sequence[Observer] = ()
    ) -> None:
        self.program = program
        self.history: list[tuple[Pass, Program]] = []
        # Not a method: the cycle would keep every tree until the collector ran.
        self._scheduler = Scheduler([partial(_note, self.history), *observers])
        self.run(steps)

    def run(self, steps: Sequence[Pass]) -> None:
        self.program = self._scheduler.run(steps, self.program)

    def run_users(self, steps: Sequence[Pass]) -> None:
        """Raises InvalidTree, naming the pass, where one of ours would fail on what it left."""
        for step in steps:
            before = self.program
            self.run([step])
            validate_after(step, before, self.program, checks_precision=False)

    def record(self, step: Pass, program: Program) -> None:
        """Take a change that was made outside a pipeline."""
        self._scheduler.record(step, self.program, program)
        self.program = program

    def warn(self, span: Span, message: str) -> None:
        report = Report(self.program)
        report.warn(span, message)
        self.program = report.attach(self.program)

    def result(self, goals: Goals) -> Result:
        return Result(self.program, tuple(self.history), goals)


def _note(history: list[tuple[Pass, Program]], step: Pass, before: Program, after: Program) -> None:
    if after.resolved and (not history or after.statements is not before.statements):
        history.append((step, after))
