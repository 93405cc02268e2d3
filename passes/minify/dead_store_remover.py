"""DeadStoreRemover: unused code, judged one function at a time."""

from __future__ import annotations

from glslopt.analysis.liveness import Liveness
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.node_remover import NodeRemover
from glslopt.tree.nodes import Block


class DeadStoreRemover(ShorteningPass):
    """Remove unused locals and dead stores, taking every global to be read later.

    float a = f(x); float b = a; return x;   ->   return x;

    What it leaves of one function is right beside any version of the others.
    """

    def rewrite_body(self, body: Block) -> Block:
        assert self.function.symbol is not None
        written = self.effects.of_function(self.function.symbol).writes
        liveness = Liveness(self.effects, written).analyse(self.function)
        remover = NodeRemover()
        remover.unused = frozenset(liveness.droppable - liveness.needed)
        return remover.transform(body) if remover.unused else body
