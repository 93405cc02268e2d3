"""The base of passes that put other variables in place of some locals."""

from __future__ import annotations

from typing import Generic, TypeVar

from glslopt.passes.support.function_pass import Optimization
from glslopt.tree.nodes import Statement
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Skip

Replacement = TypeVar("Replacement")


class VariableReplacer(Optimization, Generic[Replacement]):
    """It does not look into a simple statement that names none of those locals."""

    replacements: dict[Symbol | None, Replacement]

    def enter_declaration(self, node: Statement) -> Skip | None:
        return None if self.effects.of(node).names_any(self.replacements) else SKIP

    enter_expression_statement = enter_declaration
