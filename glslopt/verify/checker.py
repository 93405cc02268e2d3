"""Runs rounds of cases under each setting of the open macros, and gives the verdict."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from attrs import define, evolve, field, frozen

from glslopt.backends.bytecode import Unsupported
from glslopt.backends.bytecode.setting import Setting
from glslopt.interpreter.errors import InputError
from glslopt.language.stages import Stage
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.verify.cases import QUAD, Cases, Round, rows_of
from glslopt.verify.causes import Causes
from glslopt.verify.devices import DeviceTrial, devices_for
from glslopt.verify.hints import Hints
from glslopt.verify.interface import Interface, interface_of
from glslopt.verify.matching import Key, match
from glslopt.verify.runs import Run, TracedRun
from glslopt.verify.settings import choose_settings, holds
from glslopt.verify.sharing import Sharing, sharing_of
from glslopt.verify.subject import Conditions, Subject
from glslopt.verify.tally import Tally
from glslopt.verify.trial import Trial
from glslopt.verify.verdicts import (
    Agreement,
    Difference,
    Unverified,
    Verdict,
    combined,
)
from glslopt.verify.witness import witness

# A wild input often makes a loop all but endless, so the limit rises only while most rows of the
# first round meet it.
_FIRST_STEP_LIMIT = 16_000
_STEP_ALLOWANCE = 8  # how many times longer than the original the other shader may run
# What is undefined holds these in turn, or dropping a store of the one would go unseen.
_FILLS = (7.25, 0.0)
_ENOUGH_INVOCATIONS = 32
_SHARING_ROWS = 128
# Large work groups with long loops get fewer cases and rounds. Work is counted in instructions,
# and more where thousands of invocations run them.
_LANES_IN_A_LONG_RUN = 2048
_MOST_WORK = 300_000
_PATIENCE = 3  # how many times that much is spent while nothing has been compared


@frozen(kw_only=True)
class Effort:
    """Past `least_rounds`, rounds go on while they reach new branches or too few cases count."""

    rows: int = 1024  # in a round; fewer when the inputs are large
    least_rounds: int = 3
    most_rounds: int = 8
    step_limit: int = 1_000_000
    seed: int = 0
    explains: bool = True  # whether a Difference comes with its inputs and results
    compares_half: bool = True  # whether mediump and lowp are also compared in 16 bits


def compare(
    before: Program, after: Program, *, exact: bool = True, effort: Effort | None = None
) -> Verdict:
    """Compare two typed programs. Without `exact`, they may round differently."""
    return Baseline(before, effort, like=after).compare(after, exact=exact)


class Mismatch(Exception):
    """Under some setting of the open macros, a stage reads what the one before does not write."""


class Links:
    """How stages hang together. Here they do not: each is given made-up inputs."""

    def connect(self, programs: Sequence[Program], stages: list[Subject], is_first: bool) -> None:
        """Set each stage's `feeds` and `fixed` inputs. Raises Mismatch."""

    def free(self, at: int, program: Program, interface: Interface) -> set[Key]:
        """What passes between this stage and a linked one, and so is no part of the interface."""
        return set()

    def hidden(self, before: Subject, after: Subject, free: Collection[Key]) -> Collection[str]:
        """The outputs that count only through the next stage."""
        return ()


class _Round(NamedTuple):
    cases: list[Cases]  # for each stage
    runs: list[TracedRun]


@define
class _Original:
    """The first program under one setting."""

    interfaces: list[Interface]
    stages: list[Subject] = field(factory=list)
    rounds: dict[tuple[int, bool], _Round] = field(factory=dict)


class Comparison:
    """The stages of a program, in pipeline order, to compare others with. They run only once."""

    def __init__(
        self,
        programs: Sequence[Program],
        effort: Effort | None = None,
        like: Sequence[Program] = (),
        links: Links | None = None,
    ) -> None:
        self.programs, self.effort, self.links = programs, effort or Effort(), links or Links()
        with deep_recursion():
            self._hints = Hints([*programs, *like])
        self._causes = Causes()
        self._originals: dict[frozenset[str], _Original] = {}

    def compare_stages(self, others: Sequence[Program], exact: bool) -> Verdict:
        for pair in zip(self.programs, others, strict=True):
            first, second = [program.dialect.stage.long_name for program in pair]
            if first != second:
                return Difference(f"the first is a {first} shader and the second a {second} one")
        settings = choose_settings(self.programs, others)
        verdicts: list[tuple[str, Verdict]] = []
        for defined in settings.chosen:
            macros = tuple([f"-{'UD'[name in defined]}{name}" for name in sorted(settings.macros)])
            try:
                with deep_recursion():
                    verdict = self._compare_under(defined, others, exact)
            except Unsupported as refusal:
                cause = refusal.diagnostics[0]
                verdict = Unverified(f"{cause.message} ({cause.file}:{cause.line})")
            except (InputError, Mismatch) as error:
                verdict = Unverified(str(error).partition("\n")[0])
            if isinstance(verdict, Difference):
                return evolve(verdict, macros=macros)
            verdicts.append((" ".join(macros), verdict))
        return combined(verdicts, settings.missed)

    def _compare_under(
        self, defined: frozenset[str], others: Sequence[Program], exact: bool
    ) -> Verdict:
        def interfaces(programs: Sequence[Program]) -> list[Interface]:
            return [interface_of(program, Setting(program, defined)) for program in programs]

        if defined not in self._originals:
            self._originals[defined] = _Original(interfaces(self.programs))
        original = self._originals[defined]
        for other in others:
            if holds(other.invalid_when, other, defined):
                return Difference(f"only the second is invalid when {other.invalid_when}")
        # Interfaces come first, as they can be compared even where the code cannot run.
        ours, theirs = original.interfaces, interfaces(others)
        free = [
            self.links.free(at, self.programs[at], ours[at])
            | self.links.free(at, other, theirs[at])
            for at, other in enumerate(others)
        ]
        matchings = list(map(match, ours, theirs, free))
        for at, matching in enumerate(matchings):
            if matching.clash:
                return Difference(self._in_stage(at, matching.clash))
        original.stages = original.stages or self._compile(self.programs, defined, True)
        try:
            stages = self._compile(others, defined, False)
        except Mismatch as mismatch:
            return Difference(f"only in the second, {mismatch}")
        if any(stage.module.main is None for stage in (*original.stages, *stages)):
            return Unverified("there is no 'main' to run")
        for stage, matching in zip(stages, matchings, strict=True):
            stage.names = matching.names
        hidden = list(map(self.links.hidden, original.stages, stages, free))
        return self._run_rounds(original, stages, hidden, exact)

    def _compile(
        self, programs: Sequence[Program], defined: frozenset[str], is_first: bool
    ) -> list[Subject]:
        # A host that sizes a group by a constant's id gives both the same value.
        pairs = zip(programs, self._originals[defined].interfaces, strict=True)
        stages = [Subject(program, defined, first.counts()) for program, first in pairs]
        for stage in stages:
            stage.step_limit = min(self.effort.step_limit, _FIRST_STEP_LIMIT)
        self.links.connect(programs, stages, is_first)
        return stages

    def _in_stage(self, at: int, reason: str) -> str:
        stage = self.programs[at].dialect.stage.long_name
        return f"in the {stage} stage, {reason}" if len(self.programs) > 1 else reason

    def _run_rounds(
        self, original: _Original, stages: list[Subject], hidden: list[Collection[str]], exact: bool
    ) -> Verdict:
        tallies = [Tally(self._causes) for _ in stages]
        reached: set[tuple[int, tuple[int, int]]] = set()
        for number, (cases, runs) in enumerate(self._rounds(original, tallies[-1], reached)):
            after: Run | None = None
            devices = devices_for(original.stages, stages, number == 0) * self.effort.compares_half
            for at, (stage, before) in enumerate(zip(stages, runs, strict=True)):
                after = _second_run(stage, cases[at], before, after)
                trial = Trial(before, after, exact, hidden[at])
                on_devices = map(partial(DeviceTrial, before, after, exact, hidden[at]), devices)
                if found := self._first_difference(chain([trial], on_devices)):
                    return evolve(found, reason=self._in_stage(at, found.reason))
                if not before.under.sharing:  # there a store shows under several names
                    tallies[at].add(trial)
        if failure := tallies[-1].failure():
            return Unverified(failure)
        return Agreement(
            tallies[-1].cases,
            tallies[-1].left_out,
            len(reached),
            sum([len(stage.shader.branches) for stage in original.stages]),
            values=sum([tally.values for tally in tallies]),
            undefined_values=sum([tally.undefined_values for tally in tallies]),
            untested=tuple([result for tally in tallies for result in tally.untested()]),
        )

    def _first_difference(self, trials: Iterable[Trial]) -> Difference | None:
        for trial in trials:
            if mismatch := trial.mismatch():
                explains = self.effort.explains
                return witness(trial, mismatch) if explains else Difference(mismatch.reason)
        return None

    def _rounds(
        self, original: _Original, tally: Tally, reached: set[tuple[int, tuple[int, int]]]
    ) -> Iterator[_Round]:
        """As many as are worth it, going by the tally, and one with resources that overlap."""
        stages = original.stages
        branches = sum([len(stage.shader.branches) for stage in stages])
        work = 0
        for number in range(self.effort.most_rounds):
            yield (last := self._round(original, number))
            known = len(reached)
            reached |= {
                (at, way) for at, run in enumerate(last.runs) for way in run.result.branches
            }
            if any(run.is_endless.all() for run in last.runs):
                return
            work += sum(
                [r.work for r in last.runs if Stage(r.subject.module.stage).has_work_groups]
            )
            if work > _MOST_WORK and not tally.failure():
                break
            if work > _MOST_WORK * _PATIENCE:
                return
            invocations = tally.cases * math.prod(stages[-1].module.group_size)
            has_more = known < len(reached) < branches or invocations < _ENOUGH_INVOCATIONS
            if number + 1 >= self.effort.least_rounds and not has_more:
                break
        sharings = list(map(sharing_of, [stage.module for stage in stages], original.interfaces))
        if any(sharings):
            yield self._round(original, 0, sharings)

    def _round(
        self, original: _Original, number: int, sharings: Sequence[Sharing | None] = ()
    ) -> _Round:
        key, effort, stages = (number, bool(sharings)), self.effort, original.stages
        if key not in original.rounds:
            plan = Round(effort.seed, number, self._hints)
            rows = min(effort.rows, _SHARING_ROWS) if sharings else effort.rows
            rows = min([plan.affordable_rows(stage.module, rows) for stage in stages])
            made = self._first_runs(stages, plan, rows, sharings)
            while not number and (slow := [r.subject for r in made.runs if self._needs_time(r)]):
                for stage in slow:
                    stage.step_limit = min(4 * stage.step_limit, effort.step_limit)
                made = self._first_runs(stages, plan, rows, sharings)
            original.rounds[key] = made
        return original.rounds[key]

    def _needs_time(self, run: Run) -> bool:
        return run.is_endless.mean() > 0.5 and run.subject.step_limit < self.effort.step_limit

    def _first_runs(
        self, stages: list[Subject], plan: Round, rows: int, sharings: Sequence[Sharing | None]
    ) -> _Round:
        for stage in stages:
            if stage.step_limit > _FIRST_STEP_LIMIT:
                affordable = _LANES_IN_A_LONG_RUN // Cases(plan, stage.module, QUAD).invocations
                rows = min(rows, max(affordable // QUAD, 2) * QUAD)
        made = _Round([Cases(plan, stage.module, rows) for stage in stages], [])
        for at, (stage, cases) in enumerate(zip(stages, made.cases, strict=True)):
            fill, sharing = _FILLS[(plan.number + plan.seed) % 2], sharings and sharings[at]
            under = Conditions(rows, fill, cases.groups, sharing or None, cases.subgroup_size)
            upstream = made.runs[-1] if stage.feeds is not None else None
            made.runs.append(TracedRun(stage, _inputs(stage, cases), under, self._causes, upstream))
        return made


class Baseline(Comparison):
    """A shader to compare others with. The inputs also draw on the constants in `like`."""

    def __init__(
        self, program: Program, effort: Effort | None = None, like: Program | None = None
    ) -> None:
        super().__init__([program], effort, [like] if like else [])
        self.program = program

    def compare(self, other: Program, *, exact: bool = True) -> Verdict:
        return self.compare_stages([other], exact)


def _inputs(stage: Subject, cases: Cases) -> dict[str, object]:
    fed = {feed.input for feed in stage.feeds or ()}
    ports = [port for port in stage.module.inputs if port not in fed]
    return cases.values({port: stage.name_of(port) for port in ports})


def _second_run(stage: Subject, cases: Cases, before: TracedRun, earlier: Run | None) -> Run:
    inputs, upstream = _inputs(stage, cases), earlier if stage.feeds is not None else None
    stage.step_limit = before.subject.step_limit * (_STEP_ALLOWANCE if before.defined.any() else 0)
    if before.is_endless.any():  # so as not to wait for those rows again
        rows = np.where(before.is_endless, np.argmax(before.defined), range(cases.rows))
        inputs = rows_of(inputs, rows)
    return Run(stage, inputs, before.under, upstream, before.sources)
