"""LoopUnroller: short constant loops whose work folds away once the index is known."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.folding import folded_share
from glslopt.analysis.jumps import escapes
from glslopt.analysis.loops import counter_of
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.substitution import Copier
from glslopt.passes.support.syntax import is_bad_index
from glslopt.tree import building, nodes
from glslopt.tree.comparing import size_of
from glslopt.tree.nodes import Block, Statement
from glslopt.tree.symbols import Constancy

_MAX_ITERATIONS = 16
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
        index, iterations = counter.index, counter.iterations(_MAX_ITERATIONS)
        if not iterations or escapes(node.body, (nodes.Break, nodes.Continue)):
            return node
        if len(iterations) > 1 and (
            size_of(node.body) * len(iterations) > _MAX_NODES
            or folded_share(node.body, [index], self.cost) < _WORTHWHILE
        ):
            return node
        if not self.precisions.can_declare(index.precision, index.type):
            return node
        assert isinstance(index.type, Numeric)
        copies: list[Statement] = []
        for value in iterations:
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
