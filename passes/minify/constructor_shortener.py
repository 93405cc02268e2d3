"""ConstructorShortener: constructors and swizzles with no more lanes spelled out than needed."""

from __future__ import annotations

from glslopt.analysis.constants import operands_of
from glslopt.analysis.lanes import size
from glslopt.language.types import Numeric
from glslopt.passes.minify.base import ShorteningPass
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Construct, Expression, Swizzle


class ConstructorShortener(ShorteningPass):
    """Leave to a constructor what it does anyway: converting, and dropping spare lanes.

    vec4(float(n), u.xyz)   ->   vec4(n, u)          mat2(vec2(a, b), v)   ->   mat2(a, b, v)
    """

    is_local = True

    def leave_construct(self, node: Construct) -> Expression:
        if not isinstance(node.type, Numeric) or not all(map(size, node.arguments)):
            return node
        parts = list(node.arguments)
        if len(parts) == 1 and node.type.is_matrix:
            return node
        if len(parts) == 1:
            # A cast of the one argument is implied, but only a scalar is spread.
            inner = _pieces(parts[0], node.type)
            parts = inner if len(inner) == 1 else parts
        else:
            parts = [piece for part in parts for piece in _pieces(part, node.type)]
        last = parts[-1]
        if isinstance(last, Swizzle) and last.lanes == tuple(range(len(last.lanes))):
            if sum(map(size, parts)) == node.type.size:
                parts[-1] = last.base
        if tuple(parts) == node.arguments:
            return node
        new = node.replace(arguments=tuple(parts))
        return (
            new
            if self.size_model.saving(node, new) > 0 and self.precisions.same(node, new)
            else node
        )


def _pieces(part: Expression, whole: Numeric) -> list[Expression]:
    if isinstance(part, (Construct, nodes.Convert)) and isinstance(part.type, Numeric):
        inner = operands_of(part)
        if part.type.kind == whole.kind and all(map(size, inner)):
            if sum(map(size, inner)) == size(part):
                return inner
            if len(inner) == 1 and building.is_literal(part):
                return inner * size(part)
    return [part]
