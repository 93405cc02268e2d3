"""VaryingPruner: the varyings and block members that the consumer does not read."""

from __future__ import annotations

from functools import partial

from glslopt.language.types import Array, Type
from glslopt.passes.link.boundary import Boundary, LinkPass
from glslopt.passes.link.editing import Edit, indices_in, place, with_element
from glslopt.passes.link.varyings import Varying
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
            if all(_can_be_private(alternative, boundary) for alternative in output.alternatives):
                for alternative in output.alternatives:
                    _make_private(boundary.producer, alternative)
                if twin:
                    boundary.consumer.remove(twin)
        for key, unmatched in inputs.by_key.items():
            if not (key in outputs.by_key or _is_used(unmatched) or unmatched.is_kept):
                if not (unmatched.block and outputs.members_of(unmatched.block)):
                    boundary.consumer.remove(unmatched)


def _is_used(varying: Varying) -> bool:
    return any(alternative.uses for alternative in varying.alternatives)


def _private_type(output: Varying) -> Type:
    whole = output.symbol.type
    return with_element(whole, output.type) if output.has_instance else whole


def _can_be_private(output: Varying, boundary: Boundary) -> bool:
    if not output.uses:
        return True
    dialect, type_ = boundary.outputs.program.dialect, _private_type(output)
    # The invocations of a control or mesh shader read each other's outputs.
    if dialect.shares_outputs and any(use.access & Access.READ for use in output.uses):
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
