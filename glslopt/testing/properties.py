"""What must hold whenever passes run on a shader."""

from __future__ import annotations

import traceback
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from attrs import evolve

from glslopt.analysis.precision_check import check_precision_kept
from glslopt.api import check, optimize, parse
from glslopt.backends.glsl.minified import to_minified
from glslopt.backends.glsl.readable import to_glsl
from glslopt.driver.levels import checking_passes
from glslopt.driver.minifier import Minifier
from glslopt.driver.pipeline import Pipeline, validate_after
from glslopt.driver.plugins import describe
from glslopt.driver.scheduler import MAX_ROUNDS
from glslopt.testing.added_uniforms import compare_when_neutral
from glslopt.testing.generator import Shader
from glslopt.testing.glslang import glslang_refusal
from glslopt.testing.portability import lost_range, new_form
from glslopt.testing.stand_ins import with_stand_ins
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import GlslError
from glslopt.tree.validator import InvalidTree, validate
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
        self.effort, self._has_switches = effort, bool(shader.switches)
        options: dict[str, Any] = {"stage": shader.stage, "vulkan": shader.is_vulkan}
        read = partial(check, shader.source, keep_ifdefs=self._has_switches)
        try:
            self.program = read(webgl=shader.is_webgl, **options)
            options["webgl"] = shader.is_webgl
        except GlslError:
            if shader.is_generated or not shader.is_webgl:
                raise
            self.program = read(**options)  # a user's ES 1.00 may go beyond WebGL's limits
        self._is_vulkan = options["vulkan"] = self.program.dialect.vulkan
        self._parse, self._check = partial(parse, **options), partial(check, **options)
        self.fired: set[str] = set()  # the passes that have changed it
        self.was_compared = False
        self._passed: set[str] = set()

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline(self.program, self.effort)

    @cached_property
    def _settings(self) -> list[tuple[dict[str, int], Baseline]]:
        """With switches, each setting is chosen in the text, so the front end is tested too."""
        text = with_stand_ins(self.shader.source, self.shader)
        settings = _settings(self.shader.switches, self.effort.seed)
        return [
            (defines, Baseline(self._check(text, defines=defines), self.effort))
            for defines in settings or [{}] * (text != self.shader.source)
        ]

    def violation(
        self, steps: Sequence[Pass], *, each_tree: bool = True, asks_glslang: bool = True
    ) -> Violation | None:
        """Without `each_tree`, only the last tree is validated, which is much quicker."""
        try:
            with deep_recursion():
                return self._try(steps, each_tree, asks_glslang)
        except InvalidTree as error:
            return Violation("invalid tree", str(error))
        except Exception as error:
            violation = crash(error)
            is_ours = not any(map(is_users, steps))
            return violation if is_ours else violation._replace(detail=describe(error))

    def _try(self, steps: Sequence[Pass], each_tree: bool, asks_glslang: bool) -> Violation | None:
        runs: Counter[int] = Counter()
        changers: list[str] = []

        def observe(step: Pass, before: Program, after: Program) -> None:
            runs[id(step)] += 1
            if each_tree:
                validate_after(step, before, after)
            if after.statements is not before.statements or after.unused - before.unused:
                changers.append(type(step).__name__)
            elif len(after.diagnostics) > len(before.diagnostics):  # all that a lint does
                self.fired.add(type(step).__name__)

        result = Pipeline(steps, observers=[observe]).run(self.program)
        self.fired.update(changers)
        if steps and not changers:
            return None
        if not each_tree:
            validate(result)
            check_precision_kept(self.program, result)
        is_minified, exact = any(isinstance(step, Minifier) for step in steps), is_exact(steps)
        text = to_minified(result).code if is_minified else to_glsl(result)
        if any(runs[id(step)] >= MAX_ROUNDS * steps.count(step) for step in steps):
            busy = ", ".join(sorted(set(changers[-MAX_ROUNDS // 5 :])))
            return Violation("does not settle", f"still changed by {busy}", text)
        if text in self._passed:
            return None
        users = [step for step in steps if is_users(step)]
        counts = {} if users else _unoptimized(self.program)  # theirs need not be optimizations
        if any(counts.get(span, count) != count for span, count in _unoptimized(result).items()):
            return Violation("pragma ignored", "a function under optimize(off) has changed", text)
        if exact and (problem := lost_range(self.program, result)):
            return Violation("not portable", problem, text)
        violation = self._judge(text, exact, is_minified, users)
        if violation is None and asks_glslang:
            refusal = glslang_refusal(text, self.shader.stage, self._is_vulkan)
            if refusal and self._glslang_accepts_input:
                return Violation("glslang refuses the output", refusal, text)
        if violation is None and exact:
            self._passed.add(text)
        return violation

    @cached_property
    def _glslang_accepts_input(self) -> bool:
        return not glslang_refusal(self.shader.source, self.shader.stage, self._is_vulkan)

    def _judge(
        self, text: str, exact: bool, is_minified: bool, users: Sequence[Pass]
    ) -> Violation | None:
        has_switches, settings = self._has_switches, self._settings
        runnable = with_stand_ins(text, self.shader)
        try:
            parsed = self._parse(text, keep_ifdefs=has_switches)
            pairs = [
                (baseline, self._check(runnable, defines=defines), defines)
                for defines, baseline in settings
            ] or [(self.baseline, Pipeline(checking_passes()).run(parsed), {})]
        except GlslError as error:
            return Violation("invalid output", str(error), text)
        if not is_minified:
            printed = text
            if parsed.conditionals or has_switches:
                # Reading settles what the conditionals around decide, but only once.
                parsed = self._parse(printed := to_glsl(parsed), keep_ifdefs=has_switches)
            if (again := to_glsl(parsed)) != printed:
                return Violation("unstable printing", f"read back, it prints as\n{again}", text)
        for baseline, reread, defines in pairs:
            if form := new_form(baseline.program, reread):
                return Violation("not portable", form, text)
            if any(getattr(step, "changes_behaviour", False) for step in users):
                continue
            compare = compare_when_neutral if users else Baseline.compare
            verdict = compare(baseline, reread, exact=exact)
            self.was_compared |= isinstance(verdict, Agreement)
            if isinstance(verdict, Difference):
                flags = [f"-D{name}={value}" for name, value in defines.items()]
                verdict = evolve(verdict, macros=(*flags, *verdict.macros))
                return Violation("different behaviour", str(verdict), text)
            if not isinstance(verdict, Agreement) or verdict.gaps:
                own = baseline.compare(baseline.program)
                if isinstance(own, Agreement):
                    if not isinstance(verdict, Agreement) or len(verdict.gaps) > len(own.gaps):
                        return Violation("output cannot run", str(verdict), text)
        return None


def _unoptimized(program: Program) -> dict[object, int]:
    """The number of operators in each function that comes right after `#pragma optimize(off)`."""
    return {
        function.span: sum([isinstance(node, nodes.Binary) for node in function.walk()])
        for before, function in pairwise(program.statements)
        if isinstance(before, nodes.Directive) and "optimize(off)" in before.text
        if isinstance(function, nodes.Function)
    }


def _settings(switches: Sequence[str], seed: int) -> list[dict[str, int]]:
    """A setting and its opposite, which between them take each `#ifdef` both ways."""
    random = Random(seed)
    first = {name for name in switches if random.random() < 0.5}
    chosen = [first, set(switches) - first] if switches else []
    return [{name: random.choice((1, 2)) for name in sorted(names)} for names in chosen]


def violation_in(
    shader: Shader, steps: Sequence[Pass], effort: Effort = QUICK, **how: bool
) -> Violation | None:
    """`how` is as for `Subject.violation`."""
    try:
        return Subject(shader, effort).violation(steps, **how)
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


def is_users(step: Pass) -> bool:
    if isinstance(step, Pipeline):
        return any(map(is_users, step.passes))
    return not type(step).__module__.startswith("glslopt.")


def is_exact(steps: Sequence[Pass]) -> bool:
    """A pass that may change rounding says so with the class attribute `exact = False`."""
    return all(
        is_exact(step.passes) if isinstance(step, Pipeline) else getattr(step, "exact", True)
        for step in steps
    )
