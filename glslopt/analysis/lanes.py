"""Computing only some lanes of a vector expression, and the operations that allow it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from attrs import frozen

from glslopt.analysis.constants import operands_of, value_of
from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.precision import Precisions
from glslopt.language.builtins.entries import Builtin
from glslopt.language.dialect import Dialect
from glslopt.language.types import Numeric, numeric
from glslopt.language.typing_rules import EQUALITY, LOGICAL, RELATIONAL
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Construct, Expression

_SCALAR_FORMS = {
    "lessThan": "<",
    "lessThanEqual": "<=",
    "greaterThan": ">",
    "greaterThanEqual": ">=",
    "equal": "==",
    "notEqual": "!=",
}


def size(node: Expression) -> int:
    """The lanes of a scalar or a vector, and 0 for anything else."""
    type_ = node.type
    return type_.rows if isinstance(type_, Numeric) and type_.columns == 1 else 0


def is_lanewise(node: Expression) -> bool:
    """Whether each lane of a scalar or vector result needs only that lane of the operands."""
    if isinstance(node, nodes.Binary):
        whole = node.op in EQUALITY or node.op in RELATIONAL or node.op in LOGICAL
        return not whole and size(node.left) > 0 and size(node.right) > 0
    if isinstance(node, nodes.Call):
        return isinstance(node.function, Builtin) and node.function.lanewise and size(node) > 0
    return isinstance(node, nodes.Unary) and node.op != "!" and size(node) > 0


def splatted(node: Expression) -> Expression | None:
    """The scalar that fills every lane of a vector, where that is plain to see."""
    if size(node) < 2:
        return None
    if isinstance(node, nodes.Swizzle) and len(set(node.lanes)) == 1:
        return building.swizzle(node, [0])
    if isinstance(node, Construct) and len(node.arguments) == 1 and size(node.arguments[0]) == 1:
        assert isinstance(node.type, Numeric)
        return building.spread(node.arguments[0], node.type.scalar)
    return None


@frozen
class Lanes:
    dialect: Dialect
    effects: EffectAnalysis
    precisions: Precisions

    def redo(self, node: Expression, operands: Sequence[Expression]) -> Expression | None:
        """A lanewise operation on other operands. It is as wide as the widest of them."""
        if isinstance(node, nodes.Binary):
            widest = max(map(size, operands))
            left = _widened(operands[0], widest) if node.op in ("<<", ">>") else operands[0]
            return building.binary(node.op, left, operands[1], node.span)
        if isinstance(node, nodes.Unary):
            return nodes.Unary(node.op, operands[0], type=operands[0].type, span=node.span)
        assert isinstance(node, nodes.Call)
        widest = max(map(size, operands))
        if widest == 1 and node.name in _SCALAR_FORMS:
            return building.binary(_SCALAR_FORMS[node.name], operands[0], operands[1], node.span)
        if widest == 1 and node.name == "not":
            return building.negation(operands[0])
        # Keep as many operands scalar as some overload allows: the last, or the first, or none.
        count = len(operands)
        spans = [range(n) for n in range(count + 1)]
        for widen in (*spans[:-1], range(count - 1, count), spans[-1]):
            tried = [_widened(o, widest) if i in widen else o for i, o in enumerate(operands)]
            if call := building.builtin_call(node.name, tried, self.dialect, node.span):
                return call
        return None

    def select(self, node: Expression, lanes: Sequence[int]) -> Expression:
        """An expression for `node.<lanes>` that leaves out the work for the other lanes."""
        assert isinstance(node.type, Numeric)
        distinct = list(dict.fromkeys(lanes))
        if isinstance(node, nodes.Swizzle):
            inner = [node.lanes[lane] for lane in lanes]
            narrow = self.select(node.base, inner)
            if isinstance(narrow, nodes.Swizzle) and narrow.base is node.base:
                return narrow.replace(alphabet=node.alphabet)
            return narrow
        if building.is_literal(node) and (value := value_of(node)):
            return building.literal(
                numeric(node.type.kind, len(lanes)), tuple(value[i] for i in lanes)
            )
        if isinstance(node, (Construct, nodes.Convert)):
            picked = self._from_parts(node, lanes)
        elif len(distinct) == node.type.rows:
            picked = None
        elif picked := self._computed(node, distinct):
            repeats = [distinct.index(lane) for lane in lanes]
            picked = building.swizzle(picked, repeats)
        if picked is None or not self.precisions.same(node, picked):
            return building.swizzle(node, lanes)
        return picked

    def _computed(self, node: Expression, lanes: list[int]) -> Expression | None:
        if is_lanewise(node):
            operands = [o if size(o) == 1 else self.select(o, lanes) for o in operands_of(node)]
            return self.redo(node, operands)
        if isinstance(node, nodes.Ternary):
            then, otherwise = self.select(node.then, lanes), self.select(node.otherwise, lanes)
            if not (_wraps(then, node.then) and _wraps(otherwise, node.otherwise)):
                return node.replace(then=then, otherwise=otherwise, type=then.type)
        # Several lanes would need a smaller matrix, for which drivers make more code.
        if isinstance(node, nodes.Binary) and (node.op, len(lanes)) == ("*", 1) and size(node.left):
            column = building.element(node.right, lanes[0])
            return building.builtin_call("dot", [node.left, column], self.dialect, node.span)
        return None

    def _from_parts(
        self, node: Construct | nodes.Convert, lanes: Sequence[int]
    ) -> Expression | None:
        assert isinstance(node.type, Numeric)
        parts, type_ = operands_of(node), numeric(node.type.kind, len(lanes))
        if not all(map(size, parts)):
            return None
        if len(parts) == 1 and size(parts[0]) == 1:
            return building.spread(parts[0], type_)
        sources = [(index, lane) for index, part in enumerate(parts) for lane in range(size(part))]
        groups = [
            (index, [lane for _, lane in group])
            for index, group in groupby([sources[lane] for lane in lanes], key=lambda pair: pair[0])
        ]
        order = [index for index, _ in groups]
        if order != list(range(len(parts))):
            if len(set(order)) < len(order) or not self.effects.of(node).droppable:
                return None
        picked = [self.select(parts[index], wanted) for index, wanted in groups]
        if len(picked) == 1 and picked[0].type is type_:
            return picked[0]
        return building.construct(type_, picked, node.span)


def _widened(node: Expression, lanes: int) -> Expression:
    assert isinstance(node.type, Numeric)
    return building.spread(node, numeric(node.type.kind, lanes))


def _wraps(selected: Expression, whole: Expression) -> bool:
    return isinstance(selected, nodes.Swizzle) and selected.base is whole
