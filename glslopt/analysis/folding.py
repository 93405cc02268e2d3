"""How much of some code would fold away if certain variables were constants."""

from __future__ import annotations

from collections.abc import Iterable

from glslopt.analysis.constants import is_constant, is_open, operands_of
from glslopt.analysis.cost import CALL, CostModel, is_own_call
from glslopt.language.builtins.entries import Builtin
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression, Node
from glslopt.tree.symbols import Symbol

_BRANCH = 2


def folded_share(code: Node, constants: Iterable[Symbol], cost: CostModel) -> float:
    """The part of its work that would go, from 0 to 1. It is an estimate: no value is looked at."""
    estimate = _Estimate(code, constants, cost)
    whole, left = estimate.work(code)
    return 1 - left / whole if whole else 0.0


class _Estimate:
    def __init__(self, code: Node, constants: Iterable[Symbol], cost: CostModel) -> None:
        self.cost = cost
        self.written = {
            node.symbol
            for node in code.walk()
            if isinstance(node, nodes.Reference) and node.access is not Access.READ
        }
        self.known: set[Node | Symbol | None] = {c for c in constants if c not in self.written}

    def work(self, node: Node) -> tuple[float, float]:
        """As the node stands, and once it has been folded."""
        parts = [self.work(part) for part in node.children()]
        whole, left = sum(part[0] for part in parts), sum(part[1] for part in parts)
        if isinstance(node, nodes.Variable) and node.initializer in self.known:
            self.known |= {node.symbol} - self.written
        own = CALL if is_own_call(node) else self.cost.own(node)
        if isinstance(node, Expression) and self.becomes_constant(node):
            self.known.add(node)
            return whole + own, 0
        if isinstance(node, (nodes.If, nodes.Ternary, nodes.Switch)):
            own = _BRANCH
            if node.children()[0] in self.known:
                return whole + own, left / _arm_count(node)
        return whole + own, left + own

    def becomes_constant(self, node: Expression) -> bool:
        if isinstance(node, nodes.Reference):
            return node.symbol in self.known
        if isinstance(node, nodes.Call):
            if not (isinstance(node.function, Builtin) and node.function.constant):
                return False
        operands = operands_of(node)
        others = [each for each in operands if each not in self.known]
        return len(others) < len(operands) and all(
            is_constant(each) and not is_open(each) for each in others
        )


def _arm_count(node: Node) -> int:
    labels = node.body.statements if isinstance(node, nodes.Switch) else ()
    return max(2, sum(isinstance(each, nodes.Case) for each in labels))
