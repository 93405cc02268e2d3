"""What must hold whenever passes run on a shader."""

from __future__ import annotations

import traceback
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from attrs import evolve

from glslopt.api import check, optimize, parse
from glslopt.backends.glsl.readable import to_glsl
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.driver.scheduler import MAX_ROUNDS
from glslopt.testing.generator import Shader
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError
from glslopt.tree.validator import InvalidTree
from glslopt.tree.visitor import Pass
from glslopt.verify import Agreement, Baseline, Difference, Effort

QUICK = Effort(rows=256, least_rounds=2, most_rounds=2, step_limit=8_000)


class Violation(NamedTuple):
    kind: str  # stays the same while the shader is shrunk
    detail: str
    output: str = ""  # what the passes made of the shader

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


class Subject:
    """A shader on which to try passes. Raises GlslError if it is not valid."""

    def __init__(self, shader: Shader, effort: Effort = QUICK) -> None:
        self.shader = shader
        self._parse = partial(parse, stage=shader.stage, webgl=shader.is_webgl)
        self._check = partial(check, stage=shader.stage, webgl=shader.is_webgl)
        self.program = self._check(shader.source, keep_ifdefs=bool(shader.switches))
        self.baseline = Baseline(self.program, effort)
        # With switches, each setting is chosen in the text, so that the front end is tested too.
        self._settings = [
            (defines, Baseline(self._check(shader.source, defines=defines), effort))
            for defines in _settings(shader.switches, effort.seed)
        ]
        self.fired: set[str] = set()  # the passes that have changed it
        self.was_compared = False
        self._passed: set[str] = set()

    def violation(self, steps: Sequence[Pass]) -> Violation | None:
        try:
            return self._try(steps)
        except InvalidTree as error:
            return Violation("invalid tree", str(error))
        except Exception as error:
            return crash(error)

    def _try(self, steps: Sequence[Pass]) -> Violation | None:
        runs: Counter[int] = Counter()
        changers: list[str] = []

        def observe(step: Pass, before: Program, after: Program) -> None:
            runs[id(step)] += 1
            if after.statements is not before.statements or after.unused - before.unused:
                changers.append(type(step).__name__)

        result = Pipeline(steps, observers=[observe], validate=True).run(self.program)
        self.fired.update(changers)
        if steps and not changers:
            return None
        text = to_glsl(result)
        if any(runs[id(step)] >= MAX_ROUNDS * steps.count(step) for step in steps):
            busy = ", ".join(sorted(set(changers[-MAX_ROUNDS // 5 :])))
            return Violation("does not settle", f"still changed by {busy}", text)
        if text in self._passed:
            return None
        violation = self._judge(text, is_exact(steps))
        if violation is None and is_exact(steps):
            self._passed.add(text)
        return violation

    def _judge(self, text: str, exact: bool) -> Violation | None:
        try:
            parsed = self._parse(text, keep_ifdefs=bool(self._settings))
            pairs = [
                (baseline, self._check(text, defines=defines), defines)
                for defines, baseline in self._settings
            ] or [(self.baseline, Pipeline(checking_passes()).run(parsed), {})]
        except GlslError as error:
            return Violation("invalid output", str(error), text)
        printed = text
        if self._settings:  # reading settles what the conditionals around decide, but only once
            parsed = self._parse(printed := to_glsl(parsed), keep_ifdefs=True)
        if (again := to_glsl(parsed)) != printed:
            return Violation("unstable printing", f"read back, it prints as\n{again}", text)
        for baseline, reread, defines in pairs:
            verdict = baseline.compare(reread, exact=exact)
            self.was_compared |= isinstance(verdict, Agreement)
            if isinstance(verdict, Difference):
                flags = [f"-D{name}={value}" for name, value in defines.items()]
                verdict = evolve(verdict, macros=(*flags, *verdict.macros))
                return Violation("different behaviour", str(verdict), text)
            if not isinstance(verdict, Agreement) or verdict.gaps:
                own = baseline.compare(baseline.program)
                if verdict != own and getattr(verdict, "gaps", 1) != getattr(own, "gaps", 0):
                    return Violation("output cannot run", str(verdict), text)
        return None


def _settings(switches: Sequence[str], seed: int) -> list[dict[str, int]]:
    """A setting and its opposite, which between them take each `#ifdef` both ways, and one more."""
    random = Random(seed)
    first, other = [{name for name in switches if random.random() < 0.5} for _ in range(2)]
    chosen = (
        dict.fromkeys(map(frozenset, [first, set(switches) - first, other])) if switches else ()
    )
    return [{name: random.choice((1, 2)) for name in sorted(names)} for names in chosen]


def violation_in(
    shader: Shader, steps: Sequence[Pass], effort: Effort = QUICK, explains: bool = True
) -> Violation | None:
    try:
        return Subject(shader, evolve(effort, explains=explains)).violation(steps)
    except GlslError as error:
        return Violation("input refused", str(error))
    except Exception as error:
        return crash(error)


def crash_on(text: Shader) -> Violation | None:
    """Any text at all must give a result or a GlslError."""
    try:
        to_glsl(optimize(text.source, stage=text.stage, keep_ifdefs=bool(text.switches)).program)
    except GlslError:
        pass
    except Exception as error:
        return crash(error)
    return None


def crash(error: Exception) -> Violation:
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    trail = " < ".join([f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames)])
    return Violation(f"{type(error).__name__} in {frames[-1].name}", f"{error} ({trail})")


def is_exact(steps: Sequence[Pass]) -> bool:
    """A pass that may change rounding says so with the class attribute `exact = False`."""
    return all(
        is_exact(step.passes) if isinstance(step, Pipeline) else getattr(step, "exact", True)
        for step in steps
    )
