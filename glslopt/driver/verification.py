"""Tests optimized stages against their originals, and finds the pass at fault if they differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from attrs import evolve

from glslopt.backends.glsl.readable import to_glsl
from glslopt.driver.builds import History, Result
from glslopt.driver.levels import checking_passes
from glslopt.driver.linker import check_sources
from glslopt.driver.pipeline import Pipeline
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.parser import read_program
from glslopt.language.dialect import STAGES
from glslopt.passes.link import fitting
from glslopt.passes.link.boundary import Boundary, LinkPass, producers
from glslopt.passes.link.program_fit import check_program
from glslopt.passes.link.specializer import Specializer
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import Diagnostic, GlslError, Span
from glslopt.tree.visitor import Pass
from glslopt.verify import Baseline, Difference, Effort, Verdict
from glslopt.verify.open_macros import Defines, has_settings, under_each_setting, with_defines
from glslopt.verify.programs import comparison_with


class VerificationError(GlslError):
    """The optimized shader does not compute what the original does."""

    def __init__(self, program: Program, difference: Difference) -> None:
        message = f"optimizing changed this shader: {difference}"
        super().__init__([Diagnostic.at(Span(program.source, 0, 0), message)])
        self.difference = difference

    def __str__(self) -> str:
        return f"{self.diagnostics[0].file}: error: {self.diagnostics[0].message}"


def verify_program(
    results: Sequence[Result],
    options: ParseOptions,
    effort: Effort | None = None,
    read_with: Callable[[Defines], list[list[Program]]] | None = None,
) -> Verdict:
    """Of one stage, or of several that were linked. Raises VerificationError.

    `read_with` gives the untyped stages of each source, with the open macros set as asked.
    """
    ordered = sorted(results, key=lambda result: STAGES.index(result.stage))
    originals = [result.history[0][1] for result in ordered]
    if ordered[0].goals.lower_precision:
        effort = evolve(effort or Effort(), compares_half=False)

    def under(defines: Defines) -> Verdict | None:
        assert read_with is not None
        try:
            before = check_sources(read_with(defines))
        except GlslError:
            return None
        before.sort(key=lambda each: STAGES.index(each.dialect.stage))
        return _verdict(before, ordered, with_defines(options, defines), effort)

    if read_with and any(map(has_settings, originals)):
        verdict = under_each_setting([*originals, *[each.program for each in ordered]], under)
    else:
        if not _is_one_shader(ordered):
            _verify_each_stage(ordered, effort)
        verdict = _verdict(originals, ordered, options, effort)
    if isinstance(verdict, Difference):
        raise VerificationError(originals[-1], verdict)
    return verdict


def _verdict(
    before: Sequence[Program],
    results: Sequence[Result],
    options: ParseOptions,
    effort: Effort | None,
) -> Verdict:
    """What runs is the code read back, so a fault in printing shows."""
    goals, steps = results[0].goals, [entry for result in results for entry in result.history]
    comparison = comparison_with(before, goals.keep, goals.uniforms, effort)

    def judge(read: Callable[[], list[Program]], history: History) -> Verdict:
        try:
            after = read()
            if len(after) > 1 and (mismatchs := _mismatchs(before, after)):
                if not _mismatchs(before, before):
                    raise GlslError(mismatchs)
        except GlslError as error:
            return Difference(f"the output is not valid\n{error}")
        return comparison.compare_stages(after, _is_exact(history))

    verdict = judge(lambda: [read_back(result, options) for result in results], steps)
    if not isinstance(verdict, Difference):
        return verdict
    suspects = [type(step).__name__ for step, _ in steps if _changes_interface(step)]
    steps = list(_in_detail(steps)) if _is_one_shader(results) else []
    for number, (step, program) in enumerate(steps):
        read = partial(_read_state, program, results[0].program, options)
        if isinstance(judge(read, steps[: number + 1]), Difference):
            return evolve(verdict, culprit=type(step).__name__ if number else "the printer")
    return evolve(verdict, culprit=" or ".join(dict.fromkeys([*suspects, "the printer"])))


def _read_state(program: Program, like: Program, options: ParseOptions) -> list[Program]:
    return [_checked(to_glsl(program), like, options)]


def _is_exact(history: History) -> bool:
    return all(getattr(step, "exact", True) for step, _ in history)


def _is_one_shader(results: Sequence[Result]) -> bool:
    return len(results) == 1 and not any(_changes_interface(s) for s, _ in results[0].history)


def _verify_each_stage(results: Sequence[Result], effort: Effort | None) -> None:
    """Test what the ordinary passes did on inputs made up for one stage alone.

    In a program, a stage gets only what the one before happens to give.
    """
    for result in results:
        for stretch in _stretches(result.history):
            baseline = Baseline(stretch[0][1], effort)
            if isinstance(
                baseline.compare(stretch[-1][1], exact=_is_exact(stretch[1:])), Difference
            ):
                for number, (step, program) in enumerate(stretch[1:], 2):
                    verdict = baseline.compare(program, exact=_is_exact(stretch[1:number]))
                    if isinstance(verdict, Difference):
                        found = evolve(verdict, culprit=type(step).__name__)
                        raise VerificationError(result.history[0][1], found)


def _changes_interface(step: object) -> bool:
    return isinstance(step, (LinkPass, Specializer))


def _stretches(history: History) -> Iterator[History]:
    """The runs of states that share an interface, each with more than one state."""
    starts = [0, *[at for at, (step, _) in enumerate(history) if _changes_interface(step)]]
    for start, end in zip(starts, [*starts[1:], len(history)], strict=True):
        if end - start > 1:
            yield history[start:end]


def _mismatchs(before: Sequence[Program], after: Sequence[Program]) -> list[Diagnostic]:
    with deep_recursion():
        problems = list(check_program(after))
        for at in producers(before):
            if not fitting.fits_only_by_position(Boundary(before[at], before[at + 1])):
                problems += fitting.check_boundary(Boundary(after[at], after[at + 1]))
    return problems


def _in_detail(history: History) -> Iterator[tuple[Pass, Program]]:
    """With the passes inside a search before the search itself."""
    for number, (step, program) in enumerate(history):
        if number and hasattr(step, "history_of"):
            yield from step.history_of(history[number - 1][1].replace(interface=program.interface))
        yield step, program


def read_back(result: Result, options: ParseOptions) -> Program:
    """The result's code, parsed and checked, with the host's old names. Raises GlslError."""
    program = _checked(result.code, result.program, options)
    old_names = {new: old for old, new in result.names.items() if new != old}
    if not old_names:
        return program
    from glslopt.backends.glsl.minified import with_host_names

    # Inputs and outputs are matched by name, so this also tests that the map tells the truth.
    return _checked(with_host_names(program, old_names), result.program, options)


def _checked(text: str, like: Program, options: ParseOptions) -> Program:
    dialect = like.dialect
    # The other macros are gone from the output, where one of them could now be a variable's name.
    defines = {name: value for name, value in options.defines.items() if name in like.open_macros}
    options = evolve(
        options, name="<output>", stage=dialect.stage, vulkan=dialect.vulkan, defines=defines
    )
    return Pipeline(checking_passes()).run(read_program(text, options))
