"""Settles the conditionals that the preprocessor left open, as one driver would."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from glslopt.backends.bytecode.module import Unsupported
from glslopt.frontend import if_expression
from glslopt.language.extensions import KNOWN
from glslopt.tree.conditions import Condition
from glslopt.tree.nodes import Directive, Program, Statement, Variant, Verbatim
from glslopt.tree.source import Span


class Setting:
    """Each macro in `defined` is 1, and every other is not defined."""

    def __init__(self, program: Program, defined: Collection[str] | None) -> None:
        self.defined = set(defined or ())
        if defined is None:
            self.defined = {"GL_FRAGMENT_PRECISION_HIGH", *(program.dialect.extensions & KNOWN)}
            if program.dialect.maybe_es and self.holds(program.invalid_when):
                self.defined.add("GL_ES")
        if self.holds(program.invalid_when):
            message = f"the shader is not valid when {program.invalid_when}"
            raise Unsupported.at(Span(program.source, 0, 0), message)

    def holds(self, condition: Condition) -> bool:
        return if_expression.holds(condition, dict.fromkeys(self.defined, 1))

    def select(self, statements: Iterable[Statement]) -> list[Statement]:
        """The statements of one scope, with the chosen arm in place of each Variant."""
        chosen = []
        for statement in statements:
            if isinstance(statement, Variant):
                arm = next((arm for arm in statement.arms if self.holds(arm.condition)), None)
                chosen += self.select(arm.statements) if arm else []
            elif isinstance(statement, Verbatim):
                quoted = " ".join(statement.text.split())[:40]
                raise Unsupported.at(statement.span, f"the interpreter cannot run '{quoted}'")
            elif isinstance(statement, Directive) and re.match(r"#\s*error", statement.text):
                raise Unsupported.at(statement.span, f"the shader stops at '{statement.text}'")
            else:
                chosen.append(statement)
        return chosen
