"""ShortFolder: constant folding, where the result is no longer than the sum."""

from __future__ import annotations

from glslopt.analysis.constants import is_constant, known_value, operands_of
from glslopt.passes.minify.base import LONGEST_EXPRESSION, ShorteningPass
from glslopt.passes.scalar.constant_folder import ConstantFolder, as_literal
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression


class ShortFolder(ShorteningPass, ConstantFolder):
    """Fold the constant expressions whose values are no longer than they are.

    x * (2.0 * 4.0) + 1.0 / 3.0   ->   x * 8.0 + 1.0 / 3.0
    """

    def fold_global(self, node: nodes.Statement) -> nodes.Statement:
        return node if nodes.is_hosted(node) else super().fold_global(node)

    def leave_expression(self, node: Expression) -> Expression | None:
        if isinstance(node, nodes.Length):
            return super().leave_expression(node)
        operands = operands_of(node)
        # Constant parts have folded already, so a long operand is not worth going through.
        if not operands or not is_constant(operands[-1]):
            return None
        return (
            self.folded(node) if self.size_model.width(operands[0]) < LONGEST_EXPRESSION else None
        )

    def folded(self, node: Expression) -> Expression | None:
        value = known_value(node)
        if value is None:
            return None
        new = as_literal(node, value)
        saving = self.size_model.width(node) - self.size_model.width(new)
        # A known condition takes a whole branch with it.
        return new if saving >= 0 or type(value[0]) is bool else None
