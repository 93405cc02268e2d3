"""Vectorizer: the same operation on neighbouring lanes, written once."""

from __future__ import annotations

from glslopt.analysis.constants import operands_of, value_of
from glslopt.analysis.lanes import is_lanewise, size
from glslopt.analysis.places import place_of
from glslopt.language.types import Numeric, numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import Holder, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Assign, Expression, Statement, Swizzle


class Vectorizer(Optimization):
    """Join scalar operations on neighbouring lanes into vector ones.

    p.x = a.x * s; p.y = a.y * s;   ->   p.xy = a.xy * s;
    """

    is_local = True

    def leave_construct(self, node: nodes.Construct) -> Expression:
        if (
            not size(node)
            or len(node.arguments) < 2
            or sum(map(size, node.arguments)) != size(node)
        ):
            return node
        parts = [node.arguments[0]]
        for part in node.arguments[1:]:
            last = parts[-1]
            does_work = is_lanewise(last) and self.effects.of(node).droppable
            joined = self.join(last, size(last), part, size(part)) if does_work else None
            if joined and size(joined) == size(last) + size(part):
                parts[-1] = joined
            else:
                parts.append(part)
        return node if len(parts) == len(node.arguments) else node.replace(arguments=tuple(parts))

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        run: list[Assign] = []  # the last statements of `result`: stores to one vector
        for statement in node.statements:
            store = self.partial_store(statement)
            if store is None or (run and not self.can_follow(run, store)):
                run = []
            result.append(statement)
            if store is not None:
                run.append(store)
            if len(run) > 1 and (merged := self.side_by_side(run[-2:])):
                result[-2:] = [merged]
                again = self.partial_store(merged)
                run = [*run[:-2], again] if again else []
        return with_statements(node, result)

    leave_arm = leave_block

    def partial_store(self, node: Statement) -> Assign | None:
        match node:
            case nodes.ExpressionStatement(Assign(_, Swizzle() as target, value) as store):
                plain = size(value) and self.effects.of_all([target, value]).droppable
                return (
                    store
                    if plain and place_of(target) and node not in self.protection.nodes
                    else None
                )
        return None

    def can_follow(self, run: list[Assign], store: Assign) -> bool:
        """Whether a store is to other lanes of the same vector, and reads none of those written."""
        target = _target(store)
        if store.op != run[0].op or not same_shape(target.base, _target(run[0]).base):
            return False
        if any(lane in _target(earlier).lanes for earlier in run for lane in target.lanes):
            return False
        before, own = self.effects.of(run[0]), self.effects_before_store(store)
        return before.writes.isdisjoint(own.reads) and not (own.flags and before.flags & ~own.flags)

    def side_by_side(self, stores: list[Assign]) -> Statement | None:
        first, second = sorted(stores, key=lambda store: _target(store).lanes)
        a, b = _target(first), _target(second)
        value = self.join(first.value, len(a.lanes), second.value, len(b.lanes))
        if value is None:
            return None
        target = building.swizzle(a.base, a.lanes + b.lanes, a.alphabet)
        assert isinstance(target.type, Numeric)
        return building.assign(
            target, building.spread(value, target.type) if first.op == "=" else value, first.op
        )

    def join(self, a: Expression, a_lanes: int, b: Expression, b_lanes: int) -> Expression | None:
        """Both side by side. A scalar, given or returned, stands for itself in every lane."""
        if not (
            size(a) and size(b) and isinstance(a.type, Numeric) and isinstance(b.type, Numeric)
        ):
            return None
        if a.type.kind != b.type.kind or not self.precisions.same(a, b):
            return None
        if size(a) == size(b) == 1 and same_shape(a, b):
            return a
        if isinstance(a, Swizzle) and isinstance(b, Swizzle) and same_shape(a.base, b.base):
            lanes = a.lanes * (a_lanes // size(a)) + b.lanes * (b_lanes // size(b))
            return building.swizzle(a.base, lanes, a.alphabet)
        if building.is_literal(a) and building.is_literal(b):
            first, second = value_of(a), value_of(b)
            if first and second:
                value = first * (a_lanes // size(a)) + second * (b_lanes // size(b))
                return building.literal(numeric(a.type.kind, len(value)), value)
        if size(a) != a_lanes or size(b) != b_lanes:
            return None  # joining would repeat a scalar's work in every lane
        if (
            type(a) is not type(b)
            or not (is_lanewise(a) and is_lanewise(b))
            or _name(a) != _name(b)
        ):
            return None
        operands = []
        for x, y in zip(operands_of(a), operands_of(b), strict=False):
            if (joined := self.join(x, a_lanes, y, b_lanes)) is None:
                return None
            operands.append(joined)
        same_arity = len(operands_of(a)) == len(operands_of(b))
        return self.lanes.redo(a, operands) if same_arity else None


def _target(store: Assign) -> Swizzle:
    assert isinstance(store.target, Swizzle)
    return store.target


def _name(operation: Expression) -> str:
    return operation.name if isinstance(operation, nodes.Call) else getattr(operation, "op", "")
