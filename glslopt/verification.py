"""Tests an optimized shader against its original, and finds the pass at fault if they differ."""

from __future__ import annotations

from attrs import evolve

from glslopt.backends.printer import to_glsl
from glslopt.builds import Result
from glslopt.frontend.parser import ParseOptions, read_program
from glslopt.interpreter.equivalence import Baseline, Difference, Verdict
from glslopt.pipeline import Pipeline, checking_passes
from glslopt.tree.nodes import Program
from glslopt.tree.source import Diagnostic, GlslError, Span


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
    history, code = result.history, result.code
    original = history[0][1]
    dialect = original.dialect
    options = evolve(
        options, name="<output>", stage=dialect.stage, vulkan=dialect.vulkan, defines={}
    )
    baseline = Baseline(original)

    def judge(text: str, steps: int) -> Verdict:
        try:
            program = Pipeline(checking_passes()).run(read_program(text, options))
        except GlslError as error:
            return Difference(f"the output is not valid\n{error}")
        exact = all(getattr(step, "exact", True) for step, _ in history[:steps])
        return baseline.compare(program, exact=exact)

    verdict = judge(code, len(history))
    if not isinstance(verdict, Difference):
        return verdict
    culprit = "the printer"
    for number, (step, program) in enumerate(history):
        if isinstance(judge(to_glsl(program), number + 1), Difference):
            culprit = type(step).__name__ if number else culprit
            break
    raise VerificationError(original, evolve(verdict, culprit=culprit))
