"""Dropping the varyings, block members and lanes that the consumer does not read."""

from __future__ import annotations

from functools import partial

from glslopt.language.types import Array, Numeric, Type, numeric
from glslopt.linking.boundary import Boundary, LinkPass
from glslopt.linking.editing import Edit, indices_in, place, with_element
from glslopt.linking.varyings import Use, Varying
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Expression
from glslopt.tree.symbols import Symbol

_ARRAYS_OF_ARRAYS = "430 | 310es | GL_ARB_arrays_of_arrays"


class VaryingPruner(LinkPass):
    """Make an output that the next stage does not read private, for the other passes to remove.

    out float height;   ->   float height;
    """

    def plan(self, boundary: Boundary) -> None:
        inputs, outputs = boundary.inputs, boundary.outputs
        for key, output in outputs.by_key.items():
            twin = inputs.by_key.get(key)
            if output.is_kept or (twin and _is_used(twin)):
                continue
            if all(_can_be_private(rival, boundary) for rival in output.rivals):
                for rival in output.rivals:
                    _make_private(boundary.producer, rival)
                if twin:
                    boundary.consumer.remove(twin)
        for key, unmatched in inputs.by_key.items():
            if not (key in outputs.by_key or _is_used(unmatched) or unmatched.is_kept):
                if not (unmatched.block and outputs.members_of(unmatched.block)):
                    boundary.consumer.remove(unmatched)


def _is_used(varying: Varying) -> bool:
    return any(rival.uses for rival in varying.rivals)


def _private_type(output: Varying) -> Type:
    whole = output.symbol.type
    return with_element(whole, output.type) if output.has_instance else whole


def _can_be_private(output: Varying, boundary: Boundary) -> bool:
    if not output.uses:
        return True
    dialect, type_ = boundary.outputs.program.dialect, _private_type(output)
    # A control shader's invocations read each other's outputs.
    if dialect.stage == "tesc" and any(use.access & Access.READ for use in output.uses):
        return False
    is_nested = isinstance(type_, Array) and isinstance(type_.element, Array)
    return building.can_spell(type_) and (not is_nested or dialect.allows(_ARRAYS_OF_ARRAYS))


def _make_private(edit: Edit, output: Varying) -> None:
    edit.remove(output)
    if output.uses:
        name = output.name
        if output.has_instance:
            name = edit.names.like(f"{output.symbol.name}_{name}")
        symbol = edit.add_global(output, name, _private_type(output))
        for use in output.uses:
            edit.replace(use.whole, partial(_in_private, symbol, use.access))


def _in_private(symbol: Symbol, access: Access, whole: Expression) -> Expression:
    return nodes.with_access(place(symbol, indices_in(whole)), access)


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
