"""VaryingTrimmer: the elements, columns and struct members that the consumer does not read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from glslopt.analysis.constants import fixed_integer
from glslopt.language.types import Array, Numeric, array_of, contains, is_unsized
from glslopt.passes.link.boundary import Boundary, LinkPass
from glslopt.passes.link.varyings import Side, Varying, is_plain
from glslopt.tree import nodes
from glslopt.tree.nodes import Node


class _Access(NamedTuple):
    part: int | str | None  # None if it may reach any
    store: nodes.ExpressionStatement | None  # the statement, if that only stores in the part


class VaryingTrimmer(LinkPass):
    """Drop the stores to parts that nothing reads, and the unread end of an array.

    out vec2 t[3]; t[0] = a; t[1] = b; t[2] = c;  |  t[1]   ->   out vec2 t[2]; t[1] = b;
    """

    def plan(self, boundary: Boundary) -> None:
        pairs = [
            (output, twin)
            for key, output in boundary.outputs.by_key.items()
            if (twin := boundary.inputs.by_key.get(key)) and twin.uses
            if _has_free_parts(output) and _has_free_parts(twin)
        ]
        for output, twin in pairs:
            own = list(_accesses(output, boundary.outputs))
            stores = [each for each in own if each.store]
            reads = {
                each.part for each in (*own, *_accesses(twin, boundary.inputs)) if not each.store
            }
            if None in reads:
                continue
            for part, store in stores:
                if store and part is not None and part not in reads:
                    boundary.producer.replace(store, _without_store)
            if all(each.part is not None for each in stores) and all(
                map(_can_resize, (output, twin))
            ):
                size = 1 + max(map(int, filter(None, reads)), default=0)
                for edit, varying in ((boundary.producer, output), (boundary.consumer, twin)):
                    assert isinstance(varying.type, Array)
                    if size != varying.type.size:
                        edit.retype(varying, array_of(varying.type.element, size))


def _has_free_parts(varying: Varying) -> bool:
    return (
        varying.has_parts
        and not contains(varying.type, is_unsized)  # which takes its size from its indices
        and not (varying.is_kept or varying.has_fixed_shape)
        and len(varying.alternatives) == 1
        and varying.qualifiers.isdisjoint(("invariant", "precise"))
    )


def _can_resize(varying: Varying) -> bool:
    return (
        isinstance(varying.type, Array)
        and isinstance(varying.type.element, Numeric)
        and not (varying.type.is_open or varying.block or varying.declaration.spec.dimensions)
    )


def _accesses(varying: Varying, side: Side) -> Iterator[_Access]:
    """From the top down, as unrolled code has one node in several places."""
    wholes = {use.whole for use in varying.uses}
    pending: list[tuple[Node, Node | None, nodes.ExpressionStatement | None]] = [
        (side.statements[at], None, None) for at in {use.position for use in varying.uses}
    ]
    while pending:
        node, above, store = pending.pop()
        if node in wholes:
            index = fixed_integer(above.index) if isinstance(above, nodes.Index) else None
            yield _Access(above.name if isinstance(above, nodes.Member) else index, store)
        if isinstance(node, nodes.ExpressionStatement) and isinstance(
            node.expression, nodes.Assign
        ):
            target, value = node.expression.target, node.expression.value
            pending += [(target, node, node if is_plain(target) else None), (value, node, None)]
        else:
            base = node.base if isinstance(node, nodes.Accessor) else None
            pending += [(part, node, store if part is base else None) for part in node.children()]


def _without_store(node: nodes.ExpressionStatement) -> nodes.Statement:
    assert isinstance(node.expression, nodes.Assign)
    return node.replace(expression=node.expression.value)
