"""Where a build did less than was asked: functions left as written, and what was not verified."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from glslopt.analysis.analyses import Analyses
from glslopt.driver.builds import Result
from glslopt.tree import nodes
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.source import Diagnostic, Span


def left_as_written(result: Result) -> list[nodes.Function]:
    """The functions that passes could not model. What the source protects itself is not here."""
    goals = result.goals
    if not (goals.level or goals.passes or goals.minify) or not result.program.resolved:
        return []
    with deep_recursion():
        unmodelled = Analyses(result.program).protection.unmodelled
    return [each for each in unmodelled if not nodes.is_hosted(each)]


def with_function_warnings(result: Result) -> Result:
    """Name each function that is left as written, so that the user sees what it costs."""
    report = Report(result.program)
    for function in left_as_written(result):
        report.warn(function.span, f"the function '{function.name}' is left as written")
    return evolve(result, program=report.attach(result.program))


def strict_errors(results: Sequence[Result], warnings: Sequence[Diagnostic]) -> list[Diagnostic]:
    found = list(warnings)
    for result in results:
        for part in getattr(result, "parts", [result]):
            found += with_function_warnings(part).diagnostics
    if verdict := results[0].verdict:
        from glslopt.verify import Unverified

        if isinstance(verdict, Unverified):
            found.append(Diagnostic.at(Span(results[0].program.source, 0, 0), str(verdict)))
    return [
        evolve(each, severity="error", message=f"{each.message} (--strict)")
        for each in dict.fromkeys(found)
    ]
