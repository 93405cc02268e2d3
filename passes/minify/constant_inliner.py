"""ConstantInliner: named constants that are shorter without their names."""

from __future__ import annotations

from collections import Counter

from glslopt.analysis.constants import is_constant, is_open
from glslopt.language.operators import BINARY_PRECEDENCE
from glslopt.language.types import Numeric
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.support.syntax import Statements, map_flat
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node, Reference, Statement
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import Transformer

_DECLARATION = len("T a=;")
# A compressor stores a repeated number almost as cheaply as a name.
_ALLOWANCE = 1


class ConstantInliner(ShorteningPass):
    """Put a constant's value in place of its name, where that is shorter than declaring it.

    const int STEPS = 64; for (int i = 0; i < STEPS; i++)   ->   for (int i = 0; i < 64; i++)

    The declaration is left for NodeRemover.
    """

    def rewrite_globals(self, statements: Statements) -> Statements:
        self.counts: Counter[Symbol] = Counter()
        for statement in nodes.flatten(statements):
            if statement not in self._unchanged:
                self._unchanged[statement] = _constants_in(statement)
            self.counts.update(self._unchanged[statement])
        if not self.counts:
            return statements
        self.values: dict[Symbol, Expression] = {}
        return map_flat(statements, lambda statement: [self.within(statement)])

    def within(self, node: Statement) -> Statement:
        if nodes.is_hosted(node) or not self.can_change(node):
            return node
        if isinstance(node, Function) and node.body:
            if not self._unchanged[node]:
                return node
            self.focus(node)
        elif isinstance(node, nodes.Declaration):
            if not all(each.symbol and not each.symbol.pinned for each in node.variables):
                return node
            self.focus(Function((), node.spec, ""))
        else:
            return node
        return self.transform(node)

    def rewrite(self, node: Node) -> Node:
        """Unlike other passes, this goes into the sizes of arrays too."""
        if isinstance(node, Expression):
            return self.rewrite_expression(node)
        if node in self.protection.nodes:
            return node
        result = Transformer.rewrite(self, node)
        assert isinstance(result, Node)
        return result

    def leave_variable(self, node: nodes.Variable) -> None:
        symbol, value = node.symbol, node.initializer
        if symbol is None or value is None or symbol.constant is None or symbol.constant.is_open:
            return
        if not isinstance(symbol.type, Numeric) or isinstance(value, nodes.InitializerList):
            return
        if self.analyses.hazards.calls_hidden_builtin(nodes.Block(), value):
            return
        if self.is_private(symbol) and is_constant(value) and not is_open(value):
            uses, width = self.counts[symbol], self.size_model.width(value)
            growth = self.size_model.width(value, BINARY_PRECEDENCE["*"]) - 1 - _ALLOWANCE
            if uses == 1 or uses * growth <= width + _DECLARATION:
                self.values[symbol] = value

    def leave_reference(self, node: Reference) -> Expression:
        value = self.values.get(node.symbol) if node.symbol else None
        return node if value is None else value.replace()


def _constants_in(statement: Statement) -> list[Symbol]:
    """One for each mention."""
    return [
        node.symbol
        for node in statement.walk()
        if type(node) is Reference and node.symbol and node.symbol.constant
    ]
