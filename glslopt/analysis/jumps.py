"""Where control can go from a statement."""

from __future__ import annotations

from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node, Statement

JUMPS = (nodes.Return, nodes.Break, nodes.Continue)


def escapes(root: Node, kinds: tuple[type[Statement], ...] = JUMPS) -> bool:
    """Whether it holds a jump of one of these kinds whose target is outside it."""
    if type(root) is nodes.ExpressionStatement or type(root) is nodes.Declaration:
        return False
    pending = [(root, kinds)]
    while pending:
        node, wanted = pending.pop()
        if isinstance(node, wanted):
            return True
        if isinstance(node, (nodes.Loop, nodes.Switch)):
            caught = (
                (nodes.Break, nodes.Continue) if isinstance(node, nodes.Loop) else (nodes.Break,)
            )
            wanted = tuple(kind for kind in wanted if kind not in caught)
        if wanted and not isinstance(node, (nodes.ExpressionStatement, nodes.Declaration)):
            parts = node.children()[::-1]  # so that the rest of an `else if` chain comes last
            pending += [(part, wanted) for part in parts if not isinstance(part, Expression)]
    return False


def always_jumps(node: Statement, kinds: tuple[type[Statement], ...] = JUMPS) -> bool:
    """Whether every path through it ends in a jump of these kinds, judging by last statements."""
    if isinstance(node, nodes.Block):
        return bool(node.statements) and always_jumps(node.statements[-1], kinds)
    if isinstance(node, nodes.If):
        return (
            node.otherwise is not None
            and always_jumps(node.then, kinds)
            and always_jumps(node.otherwise, kinds)
        )
    return isinstance(node, kinds)
