"""VaryingNarrower: the lanes of a varying that the consumer does not read."""

from __future__ import annotations

from functools import partial

from glslopt.language.types import Numeric, numeric
from glslopt.passes.link.boundary import Boundary, LinkPass
from glslopt.passes.link.varyings import Use
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression

_ARRAYS_OF_ARRAYS = "430 | 310es | GL_ARB_arrays_of_arrays"


class VaryingNarrower(LinkPass):
    """Shrink a vector varying to the lanes that are read.

    out vec4 v; v = a * b;  |  v.zw   ->   out vec2 v; v = (a * b).zw;  |  v
    """

    def plan(self, boundary: Boundary) -> None:
        for output, twin in boundary.pairs():
            assert isinstance(output.type, Numeric)
            reads = [*twin.uses, *[use for use in output.uses if not _is_lanewise_store(use)]]
            kept = sorted({lane for use in reads for lane in use.lanes})
            if not twin.uses or len(kept) == output.type.rows:
                continue
            for edit, varying in ((boundary.producer, output), (boundary.consumer, twin)):
                edit.retype(varying, numeric(output.type.kind, len(kept)))
                for use in varying.uses:
                    if use.store and _is_lanewise_store(use):
                        edit.replace(use.store, partial(_narrow_store, use, kept))
                    else:
                        edit.replace(use.node, partial(_narrow_swizzle, kept))


def _is_lanewise_store(use: Use) -> bool:
    type_ = use.assignment.value.type if use.store else None
    return isinstance(type_, Numeric) and not type_.is_matrix


def _narrow_swizzle(kept: list[int], node: nodes.Swizzle) -> Expression:
    return building.swizzle(node.base, [kept.index(lane) for lane in node.lanes], node.alphabet)


def _narrow_store(use: Use, kept: list[int], node: nodes.ExpressionStatement) -> nodes.Statement:
    store = node.expression
    assert isinstance(store, nodes.Assign) and isinstance(store.value.type, Numeric)
    stored = [(at, kept.index(lane)) for at, lane in enumerate(use.lanes) if lane in kept]
    if not stored:
        return node.replace(expression=store.value)
    whole = store.target.base if isinstance(store.target, nodes.Swizzle) else store.target
    value = store.value
    if not store.value.type.is_scalar:
        value = building.swizzle(value, [at for at, _ in stored])
    return building.assign(building.swizzle(whole, [lane for _, lane in stored]), value, store.op)
