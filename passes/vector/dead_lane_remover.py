"""DeadLaneRemover: lanes that are computed and stored, but never read."""

from __future__ import annotations

from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.lanes import Lanes, size
from glslopt.analysis.liveness import ALL, Liveness
from glslopt.analysis.places import lanes_in, place_of
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import root_symbol, single_variable
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Assign, Block, Expression, Statement
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Skip


def _live_lanes(node: Expression, mask: int) -> list[int] | None:
    """The lanes in the mask, if they are some but not all of a vector's."""
    every = (1 << size(node)) - 1
    return lanes_in(mask & every) if 0 < mask & every < every else None


def _is_by_lane(store: Assign) -> bool:
    return size(store.target) > 0 and size(store.value) > 0


class _NarrowLiveness(Liveness):
    """Liveness as it will be once each store computes only its live lanes."""

    def __init__(
        self, effects: EffectAnalysis, read_later: frozenset[Symbol], lanes: Lanes
    ) -> None:
        super().__init__(effects, read_later)
        self.lanes = lanes

    def use_stored(self, value: Expression, mask: int) -> None:
        live = _live_lanes(value, mask)
        self.use(self.lanes.select(value, live) if live else value)

    def use_update(self, node: Assign, mask: int) -> None:
        self.use_stored(node.target, mask if _is_by_lane(node) else ALL)
        self.use_stored(node.value, mask if _is_by_lane(node) else ALL)


class DeadLaneRemover(Optimization):
    """Narrow each store to the lanes that are read later.

    c = a * b; c.w = 1.0;   ->   c.xyz = a.xyz * b.xyz; c.w = 1.0;
    """

    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        assert self.function.symbol is not None
        written = self.effects.of_function(self.function.symbol).writes
        self.live = (
            _NarrowLiveness(self.effects, written, self.lanes).analyse(self.function).stored_lanes
        )
        return self.transform(body)

    def enter_loop(self, node: nodes.Loop) -> Skip:
        return SKIP

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        body = self.transform(node.body)
        return node if body is node.body else node.replace(body=body)

    def narrowed(self, value: Expression, live: list[int]) -> Expression | None:
        """None if all of the value has to be computed anyway."""
        narrow = self.lanes.select(value, live)
        if isinstance(narrow, nodes.Swizzle) and narrow.base is value and place_of(value) is None:
            return None
        return None if building.is_literal(value) else narrow

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement:
        store = node.expression
        if not isinstance(store, Assign) or not _is_by_lane(store):
            return node
        live, symbol = (
            _live_lanes(store.target, self.live.get(store, ALL)),
            root_symbol(store.target),
        )
        if live is None or symbol is None or self.protection.covers(symbol):
            return node
        if store.op == "=":
            value = self.narrowed(store.value, live)
        else:
            value = store.value if size(store.value) == 1 else self.lanes.select(store.value, live)
        return (
            building.assign(building.swizzle(store.target, live), value, store.op)
            if value
            else node
        )

    def leave_declaration(self, node: nodes.Declaration) -> Statement | list[Statement]:
        variable = single_variable(node)
        if variable is None or variable.symbol is None or variable.initializer is None:
            return node
        symbol, whole = variable.symbol, variable.initializer
        live = _live_lanes(whole, self.live.get(variable, ALL))
        if live is None or not self.is_free(symbol) or "const" in symbol.qualifiers:
            return node
        value = None if isinstance(whole, nodes.InitializerList) else self.narrowed(whole, live)
        if value is None:
            return node
        bare = node.replace(variables=(variable.replace(initializer=None),))
        return [bare, building.assign(building.swizzle(building.reference(symbol), live), value)]
