"""LoopUnroller: short constant loops whose work folds away once the index is known."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.constants import operands_of
from glslopt.analysis.cost import CostModel
from glslopt.analysis.jumps import escapes
from glslopt.analysis.loops import counter_of
from glslopt.language.builtins.entries import Builtin
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.substitution import Copier
from glslopt.passes.support.syntax import is_bad_index, root_symbol
from glslopt.tree import building, nodes
from glslopt.tree.comparing import size_of
from glslopt.tree.nodes import Block, Expression, Node, Statement
from glslopt.tree.symbols import Constancy, Symbol

_MAX_PASSES = 16
_MAX_NODES = 700  # of all the copies together
_WORTHWHILE = 0.25  # the share of the body's work that has to fold


class LoopUnroller(Optimization):
    """Unroll a short loop with constant bounds, if folding then pays for the longer text.

    for (int i = 0; i < 2; i++) s += x * exp2(float(i));   ->   s += x * 1.0; s += x * 2.0;
    """

    is_local = True
    sees_expressions = False

    def leave_loop(self, node: nodes.Loop) -> Statement:
        counter = counter_of(node, self.effects)
        if counter is None or node.attributes or not self.is_free(counter.index):
            return node
        index, passes = counter.index, counter.passes(_MAX_PASSES)
        if not passes or escapes(node.body, (nodes.Break, nodes.Continue)):
            return node
        if len(passes) > 1 and not (
            size_of(node.body) * len(passes) <= _MAX_NODES and _pays(node.body, index, self.cost)
        ):
            return node
        if not self.precisions.can_declare(index.precision, index.type):
            return node
        assert isinstance(index.type, Numeric)
        copies: list[Statement] = []
        for value in passes:
            # A constant keeps the index's precision, and is an index that WebGL 1 accepts.
            start = building.literal(index.type, (value,))
            constant = evolve(
                index, qualifiers=frozenset({"const"}), constant=Constancy(start), generated=True
            )
            body = Copier({index: building.reference(constant)}).transform(node.body)
            copies += [self.declaration_of(constant, start), body]
        result = Block(tuple(copies), span=node.span)
        for part in result.walk():
            if isinstance(part, nodes.TypeSpec) and part.members:
                return node
            if isinstance(part, nodes.Index) and is_bad_index(part.base, part.index):
                return node
        return result


def _pays(body: Block, index: Symbol, cost: CostModel) -> bool:
    known: set[Node | Symbol] = {index}
    total = folded = 0

    def visit(node: Node) -> bool:
        """Count the work below a node. Returns whether a branch or a local array would go."""
        nonlocal total, folded
        gains = any([visit(part) for part in node.children()])  # noqa: C419 (all must be visited)
        if isinstance(node, nodes.Variable) and node.symbol and node.initializer in known:
            known.add(node.symbol)
        if not isinstance(node, Expression):
            return gains or (
                isinstance(node, nodes.If | nodes.Switch) and node.children()[0] in known
            )
        if _would_fold(node, known):
            known.add(node)
            folded += cost.own(node)
        total += cost.own(node)
        if (
            isinstance(node, nodes.Index)
            and node.index in known
            and type(node.index) is not nodes.Constant
        ):
            array = root_symbol(node.base)
            gains = gains or bool(array and array.is_local and not array.constant)
        return gains

    return visit(body) or (folded > 0 and folded >= total * _WORTHWHILE)


def _would_fold(node: Expression, known: set[Node | Symbol]) -> bool:
    if isinstance(node, nodes.Reference):
        symbol = node.symbol
        return symbol in known or bool(symbol and symbol.constant and not symbol.constant.is_open)
    if isinstance(node, nodes.Call) and not (
        isinstance(node.function, Builtin) and node.function.constant
    ):
        return False
    return not isinstance(node, nodes.Assign | nodes.Increment) and all(
        o in known for o in operands_of(node)
    )
