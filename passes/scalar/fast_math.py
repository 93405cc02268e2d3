"""FastMath: the algebraic rules that change rounding."""

from __future__ import annotations

from glslopt.analysis.lanes import size
from glslopt.language.precision import may_be_low
from glslopt.language.types import Numeric
from glslopt.passes.scalar.algebraic_simplifier import AlgebraicSimplifier
from glslopt.tree import building
from glslopt.tree.nodes import Binary, Expression


class FastMath(AlgebraicSimplifier):
    """Apply the rules that change rounding: regrouping, reciprocals, small powers, factoring.

    A * B * v / 3.0 * s   ->   A * (B * v) * (0.33333334 * s)
    """

    exact = False

    def leave_binary(self, node: Expression) -> Expression:
        match node:
            case Binary("*", Binary("*", a, b) as pair, v) if _regroup(a, b, v):
                regrouped = _product(a, _product(b, v, pair), node)
            case Binary("*", v, Binary("*", a, b) as pair) if _regroup(a, b, v):
                regrouped = _product(_product(v, a, pair), b, node)
            case _:
                return self.simplify(node)
        precisions = {self.precision_of(part) for part in (a, b, v)}
        return regrouped if len(precisions) == 1 and not may_be_low(*precisions) else node


def _regroup(a: Expression, b: Expression, vector: Expression) -> bool:
    are_matrices = all(isinstance(each.type, Numeric) and each.type.is_matrix for each in (a, b))
    return are_matrices and size(vector) > 1


def _product(left: Expression, right: Expression, was: Expression) -> Expression:
    return building.binary("*", left, right, was.span) or was
