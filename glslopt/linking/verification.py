"""Tests a linked or specialized program against its original."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve

from glslopt.builds import History, Result
from glslopt.frontend.parser import ParseOptions
from glslopt.interpreter.equivalence import Baseline, Difference, Effort, Verdict
from glslopt.language.dialect import STAGES
from glslopt.linking import fitting
from glslopt.linking.boundary import Boundary, LinkPass
from glslopt.linking.comparison import compare_programs
from glslopt.linking.linker import producers
from glslopt.linking.program_fit import check_program
from glslopt.specialization import Specializer
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import GlslError
from glslopt.verification import VerificationError, read_back


def verify_program(
    results: Sequence[Result], options: ParseOptions, effort: Effort | None = None
) -> Verdict:
    """Raises VerificationError.

    The printed stages run one after another. As that feeds a stage only what the one before happens
    to give, what the ordinary passes did to each is also tested on inputs made up for it alone.
    """
    ordered = sorted(results, key=lambda result: STAGES.index(result.stage))
    before, goals = [result.history[0][1] for result in ordered], ordered[0].goals
    for result in ordered:
        for stretch in _stretches(result.history):
            if difference := _difference_in(stretch, effort):
                raise VerificationError(result.history[0][1], difference)
    steps = [step for result in ordered for step, _ in result.history]
    verdict: Verdict
    try:
        after = [read_back(result, options) for result in ordered]
        _check_fit(before, after)
    except GlslError as error:
        verdict = Difference(f"the output is not valid\n{error}")
    else:
        exact = all(getattr(step, "exact", True) for step in steps)
        verdict = compare_programs(
            before, after, keep=goals.keep, uniforms=goals.uniforms, exact=exact, effort=effort
        )
    if isinstance(verdict, Difference):
        suspects = dict.fromkeys([type(s).__name__ for s in steps if _changes_interface(s)])
        culprit = " or ".join([*suspects, "the printer"])
        raise VerificationError(before[-1], evolve(verdict, culprit=culprit))
    return verdict


def _changes_interface(step: object) -> bool:
    return isinstance(step, LinkPass | Specializer)


def _stretches(history: History) -> Iterator[History]:
    """The runs of states that share an interface, each with more than one state."""
    starts = [0, *[at for at, (step, _) in enumerate(history) if _changes_interface(step)]]
    for start, end in zip(starts, [*starts[1:], len(history)], strict=True):
        if end - start > 1:
            yield history[start:end]


def _difference_in(stretch: History, effort: Effort | None) -> Difference | None:
    baseline = Baseline(stretch[0][1], effort)

    def judge(end: int) -> Verdict:
        exact = all(getattr(step, "exact", True) for step, _ in stretch[1 : end + 1])
        return baseline.compare(stretch[end][1], exact=exact)

    verdict = judge(len(stretch) - 1)
    if not isinstance(verdict, Difference):
        return None
    first = next(at for at in range(1, len(stretch)) if isinstance(judge(at), Difference))
    return evolve(verdict, culprit=type(stretch[first][0]).__name__)


def _check_fit(before: Sequence[Program], after: Sequence[Program]) -> None:
    with deep_recursion():
        problems = list(check_program(after))
        for at in producers(before):
            if not fitting.fits_only_by_position(Boundary(before[at], before[at + 1])):
                problems += fitting.check_boundary(Boundary(after[at], after[at + 1]))
    if problems:
        raise GlslError(problems)
