"""ProductRecognizer: cross and matrix products that are spelt out."""

from __future__ import annotations

from glslopt.analysis.lanes import size
from glslopt.language.types import Numeric, numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Binary, Expression, Swizzle

_YZX, _ZXY = (1, 2, 0), (2, 0, 1)


class ProductRecognizer(Optimization):
    """Write a product as one operation, where the text is just how GLSL defines that operation.

    t * n.x + b * n.y + c * n.z   ->   mat3(t, b, c) * n
    a.yzx * b.zxy - a.zxy * b.yzx   ->   cross(a, b)

    A sum of scalar products stays, since drivers add up the terms of `dot` in any order.
    """

    is_local = True

    def leave_binary(self, node: Binary) -> Expression:
        if node.op not in ("+", "-") or size(node) < 3 or type(node.right) is not Binary:
            return node
        assert isinstance(node.type, Numeric)
        if not node.type.is_floating:
            return node
        new = self.cross(node) if node.op == "-" else self.matrix_product(node)
        return new if new and self.effects.of(node).droppable else node

    def cross(self, node: Binary) -> Expression | None:
        for first, second in _factors(node.left):
            for third, fourth in _factors(node.right):
                a, b = _rotated(first, _YZX, third, _ZXY), _rotated(second, _ZXY, fourth, _YZX)
                if a and b and self.agree([a, b]):
                    return building.builtin_call("cross", [a, b], self.dialect, node.span)
        return None

    def matrix_product(self, node: Binary) -> Expression | None:
        terms: list[Expression] = []
        rest: Expression = node
        while isinstance(rest, Binary) and rest.op == "+" and len(terms) < size(node):
            terms.insert(0, rest.right)
            rest = rest.left
        columns, lanes = [], []
        for term in (rest, *terms):
            for column, weight in _factors(term):
                if column.type is node.type and isinstance(weight, Swizzle) and size(weight) == 1:
                    columns.append(column)
                    lanes.append(weight)
        if not len(columns) == len(terms) + 1 == size(node) or not self.agree([*columns, *lanes]):
            return None
        if not all(same_shape(lanes[0].base, lane.base) for lane in lanes):
            return None
        assert isinstance(node.type, Numeric)
        matrix = building.construct(numeric(node.type.kind, size(node), size(node)), columns)
        vector = building.swizzle(
            lanes[0].base, [each.lanes[0] for each in lanes], lanes[0].alphabet
        )
        return building.binary("*", _whole(matrix), vector, node.span)

    def agree(self, operands: list[Expression]) -> bool:
        """Operands that now meet in one operation must have had one precision."""
        precisions = {self.precisions.of(operand) for operand in operands}
        return len(precisions) == 1 and not any(map(self.precisions.is_inherited, operands))


def _factors(node: Expression) -> list[tuple[Expression, Expression]]:
    if isinstance(node, Binary) and node.op == "*":
        return [(node.left, node.right), (node.right, node.left)]
    return []


def _rotated(
    first: Expression,
    first_order: tuple[int, ...],
    second: Expression,
    second_order: tuple[int, ...],
) -> Expression | None:
    """The vector that the two swizzles are these rotations of."""
    if not (isinstance(first, Swizzle) and isinstance(second, Swizzle) and size(first) == 3):
        return None
    lanes = [first.lanes[first_order.index(lane)] for lane in range(3)]
    if second.lanes != tuple([lanes[lane] for lane in second_order]):
        return None
    return (
        building.swizzle(first.base, lanes, first.alphabet)
        if same_shape(first.base, second.base)
        else None
    )


def _whole(matrix: nodes.Construct) -> Expression:
    """`mat3(m[0], m[1], m[2])` is `m`."""
    first = matrix.arguments[0]
    if isinstance(first, nodes.Index) and first.base.type is matrix.type:
        columns = [building.element(first.base, at) for at in range(len(matrix.arguments))]
        if all(map(same_shape, columns, matrix.arguments)):
            return first.base
    return matrix
