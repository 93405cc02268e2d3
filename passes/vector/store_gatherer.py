"""StoreGatherer: a vector or a matrix that is filled a part at a time."""

from __future__ import annotations

from typing import NamedTuple

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import fixed_integer
from glslopt.analysis.jumps import escapes
from glslopt.analysis.lanes import size
from glslopt.analysis.places import place_of
from glslopt.language.precision import at_least
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import Holder, plain_store, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape, size_of
from glslopt.tree.nodes import Expression, Statement
from glslopt.tree.symbols import Symbol

_LONGEST = 40  # in nodes, of the values together
_FURTHEST = 32  # in statements, from the first store to the last


class _Part(NamedTuple):
    position: int
    whole: Expression
    lanes: list[int]
    value: Expression


class StoreGatherer(Optimization):
    """Join the stores that between them fill a variable, at the place of the last.

    c.w = 1.0; t = f(p); c.xyz = t * k;   ->   t = f(p); c = vec4(t * k, 1.0);
    """

    is_local = True
    sees_expressions = False

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement | None] = []
        filling: dict[Symbol, list[_Part]] = {}
        for statement in node.statements:
            symbol, part = self.partial_store(statement, len(result))
            if filling:
                effects = self.effects.of(statement)
                is_barrier = isinstance(statement, nodes.Case) or effects.flags & fx.VISIBLE
                if is_barrier or escapes(statement):
                    filling.clear()
                for other, held in list(filling.items()):
                    is_named = other in effects.reads or (
                        other in effects.writes and other is not symbol
                    )
                    is_stale = any(
                        not self.effects.of(p.value).reads.isdisjoint(effects.writes) for p in held
                    )
                    if is_named or is_stale or len(result) - held[0].position > _FURTHEST:
                        del filling[other]
            result.append(statement)
            if symbol and part:
                parts: list[_Part] = filling.get(symbol, [])
                if not all(_go_together(earlier, part) for earlier in parts):
                    parts = []
                filling[symbol] = [*parts, part]
                if whole := self.gathered(filling[symbol]):
                    for each in filling.pop(symbol):
                        result[each.position] = None
                    result[-1] = whole
        return with_statements(node, [statement for statement in result if statement])

    leave_arm = leave_block

    def partial_store(self, node: Statement, position: int) -> tuple[Symbol | None, _Part | None]:
        store = None if node in self.protection.nodes else plain_store(node)
        if store is None or not isinstance(store.target, (nodes.Swizzle, nodes.Index)):
            return None, None
        whole, place = store.target.base, place_of(store.target)
        if not (place and isinstance(whole.type, Numeric)) or self.protection.covers(place.symbol):
            return None, None
        if not all(fixed_integer(index) is not None for index in place.indices):
            return None, None
        if (
            not self.effects.of(store.value).droppable
            or self.effects.of(store).flags & ~fx.CONVERGENT
        ):
            return None, None
        if isinstance(store.target, nodes.Swizzle):
            lanes = list(store.target.lanes)
        else:
            count = size(store.target)
            lanes = [(fixed_integer(store.target.index) or 0) * count + n for n in range(count)]
        return place.symbol, _Part(position, whole, lanes, store.value)

    def gathered(self, parts: list[_Part]) -> Statement | None:
        parts, whole = sorted(parts, key=lambda part: part.lanes), parts[0].whole
        assert isinstance(whole.type, Numeric)
        values = [part.value for part in parts]
        lanes = [lane for part in parts for lane in part.lanes]
        if len(parts) < 2 or lanes != list(range(whole.type.size)):
            return None
        if sum(size_of(value, _LONGEST) for value in values) > _LONGEST:
            return None
        value = building.construct(whole.type, values, values[0].span)
        precision = self.precisions.of(value)
        # In a constructor, a part with no precision of its own takes that of the others.
        if precision and not at_least(precision, self.precisions.of(whole)):
            if any(self.precisions.of(part) is None for part in values):
                return None
        return building.assign(whole, value)


def _go_together(first: _Part, second: _Part) -> bool:
    return same_shape(first.whole, second.whole) and set(first.lanes).isdisjoint(second.lanes)
