"""Runs one stage on one set of inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from glslopt.interpreter.control import Step
from glslopt.interpreter.errors import Hazard
from glslopt.interpreter.interpreter import running
from glslopt.interpreter.results import Result
from glslopt.verify.cases import QUAD
from glslopt.verify.causes import Causes
from glslopt.verify.noise import with_noise
from glslopt.verify.subject import (
    Conditions,
    HostileLaunch,
    Subject,
    TracingLaunch,
)

_NOISY_RUNS = 24
_FATAL = Hazard.BARRIER | Hazard.VERTEX_LIMIT  # with the step limit, these spoil a whole row


class Run:
    """`upstream` is the run of the stage that feeds this one, and `sources` picks its rows."""

    result: Result

    def __init__(
        self,
        subject: Subject,
        inputs: Mapping[str, Any],
        under: Conditions,
        upstream: Run | None = None,
        sources: Any = slice(None),
        steps: Sequence[Step] | None = None,
    ) -> None:
        self.subject, self.under, self.upstream, self.sources = subject, under, upstream, sources
        self.inputs = dict(inputs)
        for feed in subject.feeds or () if upstream else ():
            assert upstream is not None
            value = upstream.result[feed.output.name]
            self.inputs[feed.input.name] = feed.deliver(value, upstream.result, sources)
        assert subject.module.main is not None
        self.work = 0
        with running():
            launch = self._launch(steps or subject.steps)
            for machine in launch.machines():
                machine.call(subject.module.main)
                # Up to some thousand lanes, an instruction takes about as long as for one.
                self.work += machine.steps_taken * (1 + len(machine.batch.rows) // 4096)
            self.result, self.initial = launch.result(), launch.initial
        self.events = launch.tapes.tables() if launch.tapes else {}
        self.is_endless = self.in_quads(self.result.hazards & Hazard.STEP_LIMIT != 0)

    def _launch(self, steps: Sequence[Step]) -> HostileLaunch:
        return HostileLaunch(self.subject, steps, {**self.inputs, **self.subject.fixed}, self.under)

    def in_quads(self, flags: Any) -> Any:
        """Set for each row that can see a flagged one."""
        if self.subject.joins_rows and len(flags) % QUAD == 0:
            return flags.reshape(-1, QUAD).any(axis=1).repeat(QUAD)
        return flags

    def again(self, steps_of: Callable[[Subject], Sequence[Step]]) -> Run:
        """With other steps, for this stage and for those that feed it."""
        upstream, steps = self.upstream and self.upstream.again(steps_of), steps_of(self.subject)
        return Run(self.subject, self.inputs, self.under, upstream, self.sources, steps)

    def with_noise(self, noise: float) -> Iterator[Run]:
        steps = with_noise(self.subject.module, self.subject.steps, noise)
        earlier = self.upstream.with_noise(noise) if self.upstream else repeat(None, _NOISY_RUNS)
        for upstream in earlier:
            yield Run(self.subject, self.inputs, self.under, upstream, self.sources, steps)


class TracedRun(Run):
    """A run of the first shader, which sets the standard: it knows what is undefined."""

    def __init__(
        self,
        subject: Subject,
        inputs: Mapping[str, Any],
        under: Conditions,
        causes: Causes,
        upstream: TracedRun | None = None,
        undefined_inputs: Mapping[str, Any] | None = None,
    ) -> None:
        self.causes, self.undefined_inputs = causes, dict(undefined_inputs or {})
        sources = upstream.usable_rows() if upstream else slice(None)
        for feed in subject.feeds or () if upstream else ():
            assert upstream is not None
            passed = upstream.passed_on(feed.output.name)
            self.undefined_inputs[feed.input.name] = feed.deliver(passed, upstream.result, sources)
        super().__init__(subject, inputs, under, upstream, sources, subject.tracing_steps)
        launch = self._traced
        self.undefined = {p.name: launch.causes_in(p) for p in subject.module.outputs if p.used}
        self.undefined_arguments = launch.tapes.causes() if launch.tapes else {}
        self.lost, self.strayed = launch.lost, self.in_quads(launch.strayed)
        self.defined = (self.result.hazards & _FATAL == 0) & (self.lost == 0) & ~self.is_endless
        if upstream and not upstream.is_usable().any():
            self.defined[:] = False
        del self._traced

    def _launch(self, steps: Sequence[Step]) -> HostileLaunch:
        inputs = {**self.inputs, **self.subject.fixed}
        self._traced = TracingLaunch(self.subject, steps, inputs, self.under)
        self._traced.trace(self.causes, self.undefined_inputs)
        return self._traced

    def is_usable(self) -> Any:
        vertices = self.result.vertices
        return self.defined & (vertices.count > 0 if vertices else True)

    def usable_rows(self) -> Any:
        """Each row, or a defined one in its place, so that few are lost from stage to stage."""
        rows, is_usable = np.arange(self.under.rows), self.is_usable()
        usable = rows[is_usable]
        return np.where(is_usable, rows, usable[rows % len(usable)]) if len(usable) else rows

    def passed_on(self, name: str) -> Any:
        """The causes in an output, for the next stage. An overflow may come out in either way."""
        causes = (
            abs(self.undefined[name]) if name in self.undefined else self.causes.of_variable(name)
        )
        return np.maximum(causes, ~np.isfinite(self.result[name]) * self.causes.overflow)
