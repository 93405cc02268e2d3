"""Whether two programs draw the same, whatever passes between their stages. This is testing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from glslopt.backends.bytecode import Module, Unsupported, to_bytecode
from glslopt.interpreter import Interpreter
from glslopt.interpreter.equivalence import Agreement, Difference, Effort, Unverified, Verdict
from glslopt.interpreter.equivalence.cases import Cases, rows_of
from glslopt.interpreter.equivalence.hints import Hints
from glslopt.interpreter.equivalence.settings import choose_settings, holds
from glslopt.interpreter.equivalence.trial import FILLS, Mismatch, Trial
from glslopt.interpreter.errors import InputError
from glslopt.interpreter.plain import plain
from glslopt.language.dialect import STAGE_NAMES
from glslopt.language.types import Numeric
from glslopt.linking.chain import Feed, Stage, StageRun, ports_of, vertex_shape
from glslopt.linking.linker import producers
from glslopt.linking.varyings import Side
from glslopt.specialization import fixed_leaves
from glslopt.specialization.numbers import Uniforms
from glslopt.specialization.targets import spell
from glslopt.tree.conditions import NEVER
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.symbols import Storage

_FIRST_STEP_LIMIT = 16_000
_STEP_ALLOWANCE = 8  # how many times longer than the original the other stage may run


def compare_programs(
    before: Sequence[Program],
    after: Sequence[Program],
    *,
    keep: Sequence[str] = (),
    uniforms: Uniforms | None = None,
    exact: bool = True,
    effort: Effort | None = None,
) -> Verdict:
    """Each is its typed stages in pipeline order. Only `before` is given the `uniforms`."""
    with deep_recursion():
        return _Comparison(before, after, keep, uniforms or {}, exact, effort or Effort()).verdict()


class _Misfit(Exception):
    """Under some setting of the open macros, a stage reads what the one before does not write."""


class _Comparison:
    def __init__(
        self,
        before: Sequence[Program],
        after: Sequence[Program],
        keep: Sequence[str],
        uniforms: Uniforms,
        exact: bool,
        effort: Effort,
    ) -> None:
        self.before, self.after, self.keep = before, after, keep
        self.uniforms, self.exact, self.effort = uniforms, exact, effort
        self.producers = producers(before)
        self.hints = Hints(before)

    def verdict(self) -> Verdict:
        settings = choose_settings(_joined(self.before), _joined(self.after))
        agreements, refusals = [], []
        gaps = [f"the code under '#if {arm}'" for arm in settings.missed]
        for defined in settings.chosen:
            macros = tuple([f"-{'UD'[name in defined]}{name}" for name in sorted(settings.macros)])
            verdict = self.under(defined)
            if isinstance(verdict, Difference):
                return evolve(verdict, macros=macros)
            if isinstance(verdict, Agreement):
                agreements.append(verdict)
            else:
                refusals.append(verdict)
                gaps.append(f"{' '.join(macros)}: {verdict.reason}")
        if not agreements:
            return refusals[0] if refusals else Unverified("no setting of its macros is valid")
        return Agreement(
            sum([each.cases for each in agreements]),
            sum([each.left_out for each in agreements]),
            sum([each.branches_reached for each in agreements]),
            sum([each.branches for each in agreements]),
            len(agreements),
            tuple(gaps),
        )

    def under(self, defined: frozenset[str]) -> Verdict:
        try:
            try:
                before = self.stages(self.before, defined)
            except _Misfit as misfit:
                return Unverified(str(misfit))
            for program in self.after:
                if holds(program.invalid_when, program, defined):
                    return Difference(f"only the second is invalid when {program.invalid_when}")
            after = self.stages(self.after, defined)
            if any(stage.shader.module.main is None for stage in before):
                return Unverified("there is no 'main' to run")
            for at, (old, new) in enumerate(zip(before, after, strict=True)):
                hidden = self.hidden(at, old.shader.module, new.shader.module)
                fixed = self.fixed(self.before[at], old.shader.module)
                before[at] = old._replace(hidden=hidden, fixed=fixed)
                after[at] = new._replace(hidden=hidden)
                if clash := _clash(before[at], after[at]):
                    return clash
            return self.rounds(before, after)
        except _Misfit as misfit:
            return Difference(f"only in the second, {misfit}")
        except Unsupported as refusal:
            cause = refusal.diagnostics[0]
            return Unverified(f"{cause.message} ({cause.file}:{cause.line})")
        except InputError as error:
            return Unverified(str(error).partition("\n")[0])

    def stages(self, programs: Sequence[Program], defined: frozenset[str]) -> list[Stage]:
        modules = [to_bytecode(program, defined) for program in programs]
        limit = min(self.effort.step_limit, _FIRST_STEP_LIMIT)
        stages = [Stage(Interpreter(module, limit)) for module in modules]
        for at in self.producers:
            outputs, inputs = Side(programs[at], Storage.OUT), Side(programs[at + 1], Storage.IN)
            written, feeds = ports_of(outputs, modules[at]), []
            for key, (port, varying) in ports_of(inputs, modules[at + 1]).items():
                source = written.get(key)
                location = varying.layout.get("location")
                if source and location not in (None, source[1].layout.get("location")):
                    source = None
                if not port.used:
                    continue
                if source and vertex_shape(*source, outputs) == vertex_shape(port, varying, inputs):
                    feeds.append(Feed(source[0], port, varying))
                # What fits in any other way is never changed, so each side is tested on its own.
                elif location is None and not (source and port.dimensions):
                    raise _Misfit(f"no output matches the input '{port}'")
            stages[at + 1] = stages[at + 1]._replace(feeds=tuple(feeds))
        return stages

    def hidden(self, at: int, before: Module, after: Module) -> frozenset[str]:
        """The outputs that linking dropped or reshaped, or may have left partly unwritten."""
        if at not in self.producers:
            return frozenset()
        same = set(map(str, before.outputs)) & set(map(str, after.outputs))
        return frozenset(
            port.name
            for program, module in ((self.before[at], before), (self.after[at], after))
            for port, varying in ports_of(Side(program, Storage.OUT, self.keep), module).values()
            if not varying.is_bound and (str(port) not in same or varying.has_parts)
        )

    def fixed(self, program: Program, module: Module) -> dict[str, Any]:
        roots = {port.alias or port.name.partition(".")[0] for port in module.inputs}
        return {
            spell(symbol.name, path): list(value)
            for symbol, leaves in fixed_leaves(program, self.uniforms).items()
            for path, value in leaves.items()
            if symbol.name in roots
        }

    def rounds(self, before: list[Stage], after: list[Stage]) -> Verdict:
        counted = total = 0
        reached: set[tuple[int, tuple[int, int]]] = set()
        branches = sum([len(stage.shader.branches) for stage in before])
        for number in range(self.effort.most_rounds):
            known, fill = len(reached), FILLS[(number + self.effort.seed) % 2]
            old: StageRun | None = None
            new: StageRun | None = None
            for at, cases in enumerate(self.cases(before, number)):
                is_fed = at - 1 in self.producers
                if old and is_fed:
                    for stages in (before, after):
                        stages[at] = stages[at]._replace(sources=old.defined_rows())
                old = self.original_run(before[at], cases, old if is_fed else None, fill)
                after[at].shader.step_limit = old.shader.step_limit * _STEP_ALLOWANCE
                new = StageRun(after[at], cases, new if is_fed else None, fill)
                trial = Trial(old, new, self.exact)
                if mismatch := trial.mismatch():
                    return _difference(old, new, mismatch)
                reached |= {(at, branch) for branch in old.result.branches}
            counted, total = counted + int(np.count_nonzero(trial.open_rows)), total + cases.rows
            has_more = known < len(reached) < branches
            if number + 1 >= self.effort.least_rounds and counted >= 32 and not has_more:
                break
        if not counted:
            return Unverified("every case is undefined")
        return Agreement(counted, total - counted, len(reached), branches)

    def cases(self, stages: list[Stage], number: int) -> list[Cases]:
        def of(rows: int) -> list[Cases]:
            seed = self.effort.seed
            return [Cases(each.shader.module, self.hints, seed, number, rows) for each in stages]

        return of(min([each.rows for each in of(self.effort.rows)]))

    def original_run(
        self, stage: Stage, cases: Cases, upstream: StageRun | None, fill: float
    ) -> StageRun:
        shader, run = stage.shader, StageRun(stage, cases, upstream, fill)
        while run.is_endless.mean() > 0.5 and shader.step_limit < self.effort.step_limit:
            shader.step_limit = min(4 * shader.step_limit, self.effort.step_limit)
            run = StageRun(stage, cases, upstream, fill)
        return run


def _joined(programs: Sequence[Program]) -> Program:
    """All the conditionals in one tree, to choose settings for."""
    invalid, statements = NEVER, [each for program in programs for each in program.statements]
    for program in programs:
        invalid |= program.invalid_when
    extensions = frozenset[str]().union(*[program.dialect.extensions for program in programs])
    dialect = evolve(programs[-1].dialect, extensions=extensions)
    return programs[-1].replace(statements=tuple(statements), dialect=dialect, invalid_when=invalid)


def _clash(before: Stage, after: Stage) -> Difference | None:
    old, new = before.shader.module, after.shader.module
    if old.group_size != new.group_size:
        return Difference(f"groups have the sizes {old.group_size} and {new.group_size}")
    fed = {feed.input.name for feed in before.feeds + after.feeds}
    for ours, theirs, free in (
        (old.inputs, new.inputs, fed),
        (old.outputs, new.outputs, before.hidden),
    ):
        by_name = {port.name: port for port in theirs}
        for port in ours:
            twin = by_name.get(port.name, port)
            is_same = twin.type == port.type and len(twin.shape) == len(port.shape)
            if not is_same and port.name not in free and (port.used or twin.used):
                return Difference(f"the first has '{port}' and the second '{twin}'")
    return None


def _difference(before: StageRun, after: StageRun, mismatch: Mismatch) -> Difference:
    """The inputs are those of the stage that differs, as the original gave them to it."""
    module, row = before.shader.module, mismatch.row
    numbers = {port.name for port in module.inputs if isinstance(port.type, Numeric)}
    inputs = {name: value for name, value in before.inputs.items() if name in numbers}

    def shown(run: StageRun) -> dict[str, Any]:
        names = [port.name for port in run.shader.outputs if port.role == "output"]
        return {
            name: plain(run.result[name][row]) for name in names if name not in run.stage.hidden
        }

    reason = f"in the {STAGE_NAMES[module.stage]} stage, {mismatch.reason}"
    return Difference(reason, plain(rows_of(inputs, row)), shown(before), shown(after))
