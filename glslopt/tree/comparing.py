"""Comparing and measuring expressions by their shape."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import attrgetter

from glslopt.tree import nodes
from glslopt.tree.building import same_scalar
from glslopt.tree.nodes import Expression, Node

_IDENTIFYING = ("op", "symbol", "function", "lanes", "name", "prefix", "type", "text")


@cache
def _identity(fields: tuple[str, ...]) -> Callable[[Node], object]:
    return attrgetter("__class__", *[name for name in fields if name in _IDENTIFYING])


def same_shape(first: Expression, second: Expression) -> bool:
    """Whether two expressions do the same to the same variables. Effects are not looked at."""
    pending: list[tuple[Node, Node]] = [(first, second)]
    while pending:
        a, b = pending.pop()
        if a is b:
            continue
        if type(a) is not type(b) or (identity := _identity(a.field_names))(a) != identity(b):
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
    return min(len(nodes_in(node, limit)), limit)


def nodes_in(root: Node, enough: int = 1 << 30) -> list[Node]:
    """Level by level, which is three times as fast as `walk`. It stops once it has `enough`."""
    found = [root]
    for node in found:
        if node.child_fields:
            found += node.children()
            if len(found) >= enough:
                break
    return found
