"""`--strict` and `-w`: what a command does about warnings."""

from __future__ import annotations

import argparse

from attrs import define

from glslopt.cli.failures import INPUT_ERROR, OK
from glslopt.cli.terminal import report
from glslopt.driver.batch.outcomes import Outcome


def add_warning_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("warnings").add_argument
    add(
        "--strict",
        action="store_true",
        help='a warning, a function left as written, or "could not verify" is an error',
    )
    add("-w", dest="quiet", action="store_true", help="no warnings")


@define
class Warnings:
    """A worker applies `strict` to a shader's own warnings. This has those of the whole run."""

    strict: bool = False
    quiet: bool = False
    status: int = OK

    def warn(self, place: object, message: str) -> None:
        if self.strict:
            self.status = INPUT_ERROR
            report(f"{place}: error: {message} (--strict)")
        elif not self.quiet:
            report(f"{place}: warning: {message}")

    def messages_of(self, outcome: Outcome) -> list[str]:
        shown = [d for d in outcome.diagnostics if d.severity == "error" or not self.quiet]
        if outcome.error and len(shown) == len(outcome.diagnostics):
            return [outcome.error]
        return [*map(str, shown)]
