"""LoopOpener: the stores that start a loop, where the other passes can see them."""

from __future__ import annotations

from glslopt.passes.minify.base import ShorteningPass
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, Loop, Statement


class LoopOpener(ShorteningPass):
    """Take an expression out of the start of a `for` header. LoopShortener puts one back.

    int i = 0; for (i = 1; i < n; i++) f();   ->   int i = 0; i = 1; for (; i < n; i++) f();
    """

    is_local = True
    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        return body if self.has_plain_loops else self.transform(body)

    def leave_loop(self, node: Loop) -> Statement | list[Statement]:
        if isinstance(node.init, nodes.ExpressionStatement) and not node.attributes:
            return [node.init, node.replace(init=None)]
        return node
