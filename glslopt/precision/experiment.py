"""Runs one shader on one set of inputs, with one choice of precisions after another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from glslopt.analysis.evaluation_precision import EvaluationPrecisions, Holder
from glslopt.analysis.value_flow import ValueFlow
from glslopt.backends.bytecode import Module
from glslopt.backends.bytecode.compiler import compile_with_names
from glslopt.backends.bytecode.precisions import spelled
from glslopt.interpreter import InputError, Interpreter, Result, StepLimitExceeded
from glslopt.interpreter.control import Step
from glslopt.interpreter.half import in_half
from glslopt.interpreter.interpreter import DEFAULT_STEP_LIMIT
from glslopt.interpreter.machine import Machine, decode
from glslopt.language.precision import Precision
from glslopt.precision.ranges import Range
from glslopt.precision.samples import Sampling
from glslopt.precision.textures import implied_sides
from glslopt.tree.nodes import Node, Program

Changes = Mapping[Holder, Precision]
_STEP_ALLOWANCE = 4  # a loop whose counter is stuck in 16 bits never ends
_LEAST_DEFINED = 0.05  # of the cases


class Bench:
    """A compiled shader and the ranges of its inputs. Raises Unsupported and InputError."""

    def __init__(
        self,
        program: Program,
        ranges: Mapping[str, Range],
        tolerance: float,
        fixed: Mapping[str, Any] | None = None,
    ) -> None:
        self.program, self.tolerance = program, tolerance
        self.module, names = compile_with_names(program, None)
        if self.module.main is None:
            raise InputError("the shader has no 'main' to run")
        self.sites, self.flow = names.sites, ValueFlow(program)
        self.steps = decode(self.module, Machine)
        sides = implied_sides(program, self.flow, ranges)
        self.sampling = Sampling(self.module, ranges, fixed or {}, sides)

    def precisions(self, changes: Changes) -> EvaluationPrecisions:
        return EvaluationPrecisions(self.program, changes)

    def letters(self, changes: Changes) -> str:
        """The precision of each instruction, were these declarations changed."""
        return spelled(len(self.steps), self.sites, self.precisions(changes).reduced)


class SteppedInterpreter(Interpreter):
    def __init__(self, module: Module, steps: Sequence[Step], step_limit: int) -> None:
        super().__init__(module, step_limit)
        self._steps = list(steps)


class Experiment:
    """The 32-bit results for some inputs, to judge others by."""

    def __init__(self, bench: Bench, seed: int) -> None:
        self.bench, self.inputs = bench, bench.sampling.draw(seed)
        self.executed: Counter[int] = Counter()  # by address, in the order first reached
        self._step_limit = DEFAULT_STEP_LIMIT
        self.expected = self.run([self._counted(*pair) for pair in enumerate(bench.steps)])
        self._step_limit = _STEP_ALLOWANCE * self.executed.total() + 1000
        self._known: dict[str, Any] = {}
        self.is_defined = np.zeros(self.expected.rows, bool) | self.expected.discarded
        tables = [table for table in self._tables(self.expected) if table.size]
        self.is_defined |= np.all([np.isfinite(table).all(axis=1) for table in tables], axis=0)
        if self.is_defined.mean() < _LEAST_DEFINED:
            raise InputError(
                "even in 32 bits the results are not finite for these inputs; state their ranges"
            )

    def _counted(self, address: int, step: Step) -> Step:
        handler: Callable[..., Any] = step.handler

        def run(*arguments: Any) -> Any:
            self.executed[address] += 1
            return handler(*arguments)

        # Control recurses, and a call with `*` takes C stack.
        return step if step.is_control else step._replace(handler=run)

    @cached_property
    def weights(self) -> dict[Node, int]:
        """How often each node ran."""
        sites = self.bench.sites
        return {sites[at]: count for at, count in self.executed.items() if at in sites}

    def run(self, steps: Sequence[Step]) -> Result:
        shader = SteppedInterpreter(self.bench.module, steps, self._step_limit)
        return shader.run(self.inputs, rows=self.bench.sampling.rows)

    def errors(self, letters: str) -> Any:
        """For each case, the most that an output moves. Beyond 1 that is relative to its size."""
        if letters not in self._known:
            try:
                found = self.run(in_half(self.bench.module, self.bench.steps, letters))
                errors = self._errors_in(found)
            except StepLimitExceeded:
                errors = np.inf
            self._known[letters] = np.where(self.is_defined, errors, 0)
        return self._known[letters]

    def moved(self, letters: str) -> float:
        """The share of cases in which an output moves by more than the tolerance."""
        count = np.count_nonzero(self.errors(letters) > self.bench.tolerance)
        return float(count / np.count_nonzero(self.is_defined))

    def _errors_in(self, found: Result) -> Any:
        always = 1 + self.bench.tolerance
        errors = (found.discarded != self.expected.discarded) * always
        for old, new in zip(self._tables(self.expected), self._tables(found), strict=True):
            if old.shape != new.shape:  # they emit different numbers of vertices
                return np.inf
            gaps = distance(old, new) if old.dtype.kind == "f" else (old != new) * always
            errors = np.maximum(errors, gaps.max(axis=1, initial=0))
        return errors

    def _tables(self, result: Result) -> list[Any]:
        values = [result[port.name] for port in self.bench.module.outputs if port.used]
        arrays = [each for v in values for each in (v if isinstance(v, list) else [v])]
        return [
            each.reshape(result.rows, -1)
            if each.shape[:1] == (result.rows,)
            else np.broadcast_to(each.reshape(-1), (result.rows, each.size))
            for each in map(np.asarray, arrays)
        ]


def distance(expected: Any, found: Any) -> Any:
    """Absolute up to 1 and relative beyond it. Infinite where only `found` is not finite."""
    with np.errstate(all="ignore"):
        gaps = abs(found - expected) / np.maximum(abs(expected), 1)
    return np.where(np.isfinite(expected), np.nan_to_num(gaps, nan=np.inf, posinf=np.inf), 0)
