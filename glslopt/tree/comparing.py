"""Comparing and measuring expressions by their shape."""

from __future__ import annotations

from glslopt.tree import nodes
from glslopt.tree.building import same_scalar
from glslopt.tree.nodes import Expression, Node

_IDENTIFYING = ("op", "symbol", "function", "lanes", "name", "prefix", "type", "text")


def same_shape(first: Expression, second: Expression) -> bool:
    """Whether two expressions do the same to the same variables. Effects are not looked at."""
    pending: list[tuple[Node, Node]] = [(first, second)]
    while pending:
        a, b = pending.pop()
        if a is b:
            continue
        if type(a) is not type(b):
            return False
        if any(getattr(a, name, None) != getattr(b, name, None) for name in _IDENTIFYING):
            return False
        if isinstance(a, nodes.Constant) and isinstance(b, nodes.Constant):
            if not same_scalar(a.value, b.value):
                return False
        parts, others = a.children(), b.children()
        if len(parts) != len(others):
            return False
        pending += zip(parts, others, strict=True)
    return True


def shape_key(node: Expression) -> object:
    """Equal for expressions of the same shape, and seldom for others."""
    leaves = [part for part in node.walk() if not part.child_fields]
    return tuple([getattr(leaf, "symbol", None) or getattr(leaf, "value", None) for leaf in leaves])


def same_code(first: Node, second: Node) -> bool:
    """Whether two nodes differ in nothing but their place in the source."""
    pending: list[tuple[object, object]] = [(first, second)]
    while pending:
        a, b = pending.pop()
        if type(a) is not type(b):
            return False
        if isinstance(a, Node):
            pending += [(getattr(a, name), getattr(b, name)) for name in a.field_names[1:]]
        elif type(a) is tuple and isinstance(b, tuple) and len(a) == len(b):
            pending += zip(a, b, strict=True)
        elif a != b or (isinstance(a, float) and repr(a) != repr(b)):
            return False
    return True


def size_of(node: Node, limit: int = 1 << 30) -> int:
    """How many nodes there are, counting no further than `limit`."""
    count, pending = 0, [node]
    while pending and count < limit:
        count += 1
        pending += pending.pop().children()
    return count
