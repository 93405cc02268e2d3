"""Collecting diagnostics, so that one run reports every independent error."""

from __future__ import annotations

from glslopt.tree.conditions import ALWAYS, NEVER, Condition
from glslopt.tree.nodes import Program
from glslopt.tree.source import Diagnostic, GlslError, Span

_MAX_ERRORS = 200


class Report:
    """An error in an arm of an open conditional is only a warning while some setting is valid."""

    def __init__(self, program: Program | None = None) -> None:
        self.diagnostics = dict.fromkeys(program.diagnostics if program else ())
        self.invalid_when = program.invalid_when if program else NEVER
        self._errors = 0
        self._excused: set[tuple[Span, str]] = set()

    def warn(self, span: Span, message: str) -> None:
        self.diagnostics[Diagnostic.at(span, message, "warning")] = None

    def error(
        self, span: Span, message: str, when: Condition = ALWAYS, outcome: str = "kept as written"
    ) -> None:
        if self.rule_out(when):
            if (span, message) not in self._excused:  # one setting is enough to show
                self._excused.add((span, message))
                self.warn(span, f"{message} (only when {when.given(ALWAYS)}; {outcome})")
            return
        self.diagnostics[Diagnostic.at(span, message)] = None
        self._errors += 1
        if self._errors == _MAX_ERRORS:
            raise self.fatal(span, "too many errors; stopping here")

    def rule_out(self, when: Condition) -> bool:
        """Note settings as invalid, unless that would leave no valid one."""
        invalid = self.invalid_when | when
        if not (~invalid).is_possible:
            return False
        self.invalid_when = invalid
        return True

    def fatal(self, span: Span, message: str) -> GlslError:
        return GlslError([*self.diagnostics, Diagnostic.at(span, message)])

    def attach(self, program: Program) -> Program:
        diagnostics = tuple(self.diagnostics)
        if diagnostics == program.diagnostics and self.invalid_when == program.invalid_when:
            return program
        return program.replace(diagnostics=diagnostics, invalid_when=self.invalid_when)


def raise_errors(program: Program) -> None:
    """Raise GlslError, with the diagnostics in source order, if any of them is an error."""
    if any(diagnostic.severity == "error" for diagnostic in program.diagnostics):
        files = list(dict.fromkeys(diagnostic.file for diagnostic in program.diagnostics))
        raise GlslError(
            sorted(program.diagnostics, key=lambda d: (files.index(d.file), d.line, d.column))
        )
