"""Building the programs that a command was given, and reporting on each as it ends."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve, frozen

from glslopt.cli.failures import FAULT, INPUT_ERROR, OK, CommandError, describe_os_error
from glslopt.cli.files import Input, read_source
from glslopt.cli.terminal import progress, report
from glslopt.cli.warnings import Warnings
from glslopt.cli.workers import workers_for
from glslopt.driver.batch.outcomes import Outcome, Output
from glslopt.driver.batch.runner import Runner
from glslopt.driver.batch.tasks import Task, Wanted, unmatched_in_batch
from glslopt.driver.kept_names import describe_unmatched
from glslopt.frontend.options import ParseOptions
from glslopt.options import Goals


class Built(NamedTuple):
    inputs: Sequence[Input]
    outcome: Outcome

    def keeping(self, is_kept: Callable[[Input, Output], bool]) -> Built:
        kept = [each for each in self.outcome.outputs if is_kept(self.inputs[each.source], each)]
        return self._replace(outcome=evolve(self.outcome, outputs=tuple(kept)))


@frozen(kw_only=True)
class Builder:
    options: ParseOptions
    goals: Goals
    wanted: Wanted
    workers: int
    warnings: Warnings
    cache_dir: Path | None = None
    cache_size: int
    name_map: Path | None = None
    headers: frozenset[str] = frozenset()  # inputs that need not be valid on their own

    def build(self, programs: Sequence[Sequence[Input]]) -> tuple[list[Built], int]:
        """The programs that came out well, and the worst status."""
        gc.freeze()  # so that workers go on sharing these pages
        readable = [(inputs, task) for inputs in programs if (task := self._task(inputs))]
        tasks = [task for _, task in readable]
        built, status = [], OK if len(tasks) == len(programs) else INPUT_ERROR
        warned: set[str] = set()
        with workers_for(tasks, self.workers) as executor, progress(len(tasks)) as shown:
            runner = Runner(executor)
            if self.cache_dir:
                from glslopt.driver.batch.cache import Cache

                runner.cache = Cache(self.cache_dir, self.cache_size)
            for (inputs, _), outcome in zip(readable, self._outcomes(tasks, runner), strict=True):
                if outcome.error and not outcome.is_fault and self.is_header(inputs):
                    shown.advance()  # the shaders that include it have checked it
                    continue
                messages = [*outcome.notes, *self.warnings.messages_of(outcome)]
                if variant := inputs[0].variant:  # a warning that variants share is shown once
                    messages = [each for each in messages if each not in warned]
                    warned.update(map(str, () if outcome.error else outcome.diagnostics))
                    title = f"{inputs[0].path}: note: in the variant '{variant.name}':"
                    messages = [title, *messages] if messages else []
                for message in messages:
                    shown.report(message)
                shown.advance()
                if outcome.error:
                    status = max(status, FAULT if outcome.is_fault else INPUT_ERROR)
                else:
                    built.append(Built(inputs, outcome))
        if runner.cache and runner.cache.complaint:
            self.warnings.warn("glslopt", runner.cache.complaint)
        if status == OK:
            for glob in unmatched_in_batch(tasks, [each.outcome for each in built]):
                self.warnings.warn("glslopt", f"--keep: {describe_unmatched(glob)}")
        return built, max(status, self.warnings.status)

    def is_header(self, inputs: Sequence[Input]) -> bool:
        return all(each.path in self.headers for each in inputs)

    def _task(self, inputs: Sequence[Input]) -> Task | None:
        options = self.options
        if variant := inputs[0].variant:
            options = evolve(options, defines={**options.defines, **dict(variant.defines)})
        try:
            sources = [read_source(each.path, options) for each in inputs]
        except OSError as error:
            report(describe_os_error(error))
            return None
        return Task(tuple(sources), self.goals, self.wanted)

    def _outcomes(self, tasks: list[Task], runner: Runner) -> Iterator[Outcome]:
        if not self.goals.rename_interface:
            yield from runner.outcomes(tasks)
            return
        from glslopt.backends.name_map import NameMap, NameMapError
        from glslopt.driver.batch.naming import FileRegister, Register, renamed_outcomes

        try:
            register = FileRegister(self.name_map) if self.name_map else Register(NameMap())
            yield from renamed_outcomes(tasks, runner, register)
        except NameMapError as error:
            raise CommandError(error) from None
