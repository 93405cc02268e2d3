"""Tests an optimized shader against its original, and finds the pass at fault if they differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from attrs import evolve

from glslopt.backends.printer import to_glsl
from glslopt.builds import History, Result
from glslopt.frontend.parser import ParseOptions, read_program
from glslopt.interpreter.equivalence import Baseline, Difference, Verdict
from glslopt.pipeline import Pipeline, checking_passes
from glslopt.tree.nodes import Program
from glslopt.tree.source import Diagnostic, GlslError, Span
from glslopt.tree.visitor import Pass


class VerificationError(GlslError):
    """The optimized shader does not compute what the original does."""

    def __init__(self, program: Program, difference: Difference) -> None:
        message = f"optimizing changed this shader: {difference}"
        super().__init__([Diagnostic.at(Span(program.source, 0, 0), message)])
        self.difference = difference

    def __str__(self) -> str:
        return f"{self.diagnostics[0].file}: error: {self.diagnostics[0].message}"


def verify_output(result: Result, options: ParseOptions) -> Verdict:
    """Raises VerificationError. What runs is the code read back, so a fault in printing shows."""
    history = result.history
    original = history[0][1]
    baseline = Baseline(original)

    def judge(read: Callable[[], Program], steps: History) -> Verdict:
        try:
            program = read()
        except GlslError as error:
            return Difference(f"the output is not valid\n{error}")
        exact = all(getattr(step, "exact", True) for step, _ in steps)
        return baseline.compare(program, exact=exact)

    verdict = judge(partial(read_back, result, options), history)
    if not isinstance(verdict, Difference):
        return verdict
    culprit = "the printer"
    history = list(_in_detail(history))
    for number, (step, program) in enumerate(history):
        read = partial(_checked, to_glsl(program), original, options)
        if isinstance(judge(read, history[: number + 1]), Difference):
            culprit = type(step).__name__ if number else culprit
            break
    raise VerificationError(original, evolve(verdict, culprit=culprit))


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
    from glslopt.minify.output import with_host_names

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
