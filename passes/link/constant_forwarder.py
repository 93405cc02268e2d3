"""ConstantForwarder: telling the consumer which lanes the producer only ever sets to a constant."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from glslopt.analysis.constants import is_constant, is_open, value_of
from glslopt.language.types import Numeric
from glslopt.language.values import Scalar, Undefined, convert, fit
from glslopt.passes.link.boundary import Boundary, LinkPass
from glslopt.passes.link.varyings import Varying
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.symbols import Symbol


class ConstantForwarder(LinkPass):
    """Have the consumer read a constant for each lane that the producer only ever sets to it.

    v = vec4(uv, 0.0, 1.0);  |  m * v   ->   m * vec4(v.xy, 0.0, 1.0)
    """

    def plan(self, boundary: Boundary) -> None:
        for output, twin in boundary.replaceable_pairs():
            known, type_ = _constant_lanes(output), twin.type
            uses = [use for use in twin.uses if not known.keys().isdisjoint(use.lanes)]
            if not uses:
                continue
            assert isinstance(type_, Numeric)
            value = tuple([known.get(lane, fit(0, type_.kind)) for lane in range(type_.rows)])
            # A variable, as a literal would not have the input's precision.
            edit = boundary.consumer
            name = edit.names.like(f"{twin.name}_value")
            symbol = edit.add_global(twin, name, type_, building.literal(type_, value))
            for use in uses:
                edit.replace(use.node, partial(_with_constants, symbol, set(known), use.lanes))


def _constant_lanes(output: Varying) -> dict[int, Scalar]:
    """Where no store runs the lane is undefined, so the constant serves there too."""
    stored: dict[int, list[Scalar | None]] = {}
    for use in output.writes:
        is_plain = use.store and use.assignment.op == "="
        values = _known_lanes(use.assignment.value) if is_plain else [None] * len(use.lanes)
        for lane, value in zip(use.lanes, values, strict=True):
            stored.setdefault(lane, []).append(value)
    return {
        lane: first
        for lane, (first, *rest) in stored.items()
        if first is not None
        and math.isfinite(first)
        and all(other is not None and building.same_scalar(first, other) for other in rest)
    }


def _known_lanes(node: Expression) -> list[Scalar | None]:
    assert isinstance(node.type, Numeric)
    if is_constant(node) and not is_open(node) and (value := value_of(node)):
        return list(value)
    lanes: list[Scalar | None] = []
    if isinstance(node, nodes.Construct) and len(node.arguments) > 1 and node.type.is_vector:
        for part in node.arguments:
            if not isinstance(part.type, Numeric):
                break
            lanes += [_converted(lane, node.type.kind) for lane in _known_lanes(part)]
    return (lanes + [None] * node.type.size)[: node.type.size]


def _converted(lane: Scalar | None, kind: str) -> Scalar | None:
    try:
        return None if lane is None else convert(lane, kind)
    except Undefined:
        return None


def _with_constants(
    symbol: Symbol, known: set[int], lanes: Sequence[int], node: Expression
) -> Expression:
    whole = node.base if isinstance(node, nodes.Swizzle) else node
    parts = [
        building.swizzle(building.reference(symbol) if is_known else whole, list(run))
        for is_known, run in groupby(lanes, known.__contains__)
    ]
    return parts[0] if len(parts) == 1 else building.construct(node.type, parts, node.span)
