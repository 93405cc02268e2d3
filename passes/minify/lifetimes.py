"""Which variables may still be read after each statement of a function."""

from __future__ import annotations

from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.liveness import ALL, Liveness
from glslopt.analysis.places import Place
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Statement
from glslopt.tree.symbols import Symbol


class Lifetimes(Liveness):
    """Liveness that takes all code to be needed, so that a read counts even in dead code."""

    def __init__(self, effects: EffectAnalysis, function: Function) -> None:
        assert function.symbol is not None
        super().__init__(effects, effects.of_function(function.symbol).writes)
        self._after: dict[Statement, int] = {}
        self.analyse(function)

    def is_read_after(self, statement: Statement, symbol: Symbol) -> bool:
        return bool(self._after.get(statement, ALL) & self.bits(symbol))

    def statement(self, node: Statement) -> bool:
        self._after[node] = self._after.get(node, 0) | self.live
        super().statement(node)
        return True

    def statements(self, statements: tuple[Statement, ...]) -> bool:
        super().statements(statements)
        return True

    def lanes_read(self, place: Place | None) -> int:
        return ALL

    def drop(self, node: Expression) -> bool:
        if isinstance(node, nodes.Assign):
            return self.store(node)
        self.use(node)
        return True
