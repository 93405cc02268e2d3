"""Telling the consumer what the producer always writes: constants, and copies of other outputs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import combinations, groupby

from glslopt.analysis.constants import value_of
from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.facts import Facts
from glslopt.language.types import Numeric
from glslopt.language.values import Scalar, fit
from glslopt.linking.boundary import Boundary, LinkPass
from glslopt.linking.editing import indices_in, place
from glslopt.linking.varyings import Use, Varying
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Access, Expression
from glslopt.tree.symbols import Symbol

_LEAVE_THE_ORDER = nodes.Return, nodes.Break, nodes.Continue, nodes.Case, nodes.Verbatim


class ConstantForwarder(LinkPass):
    """Have the consumer read a constant for each lane that the producer only ever sets to it.

    v = vec4(uv, 0.0, 1.0);  |  m * v   ->   m * vec4(v.xy, 0.0, 1.0)
    """

    def plan(self, boundary: Boundary) -> None:
        for output, twin in _free_pairs(boundary, self):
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


def _free_pairs(boundary: Boundary, user: LinkPass) -> list[tuple[Varying, Varying]]:
    """What feeds `invariant` or `precise` must be computed alike with every producer."""
    protection = Facts.of(boundary.inputs.program, user).protection
    return [pair for pair in boundary.pairs() if not protection.covers(pair[1].symbol)]


def _writes(output: Varying) -> list[Use]:
    return [use for use in output.uses if use.access & Access.WRITE]


def _constant_lanes(output: Varying) -> dict[int, Scalar]:
    """Where no store runs the lane is undefined, so the constant serves there too."""
    stored: dict[int, list[Scalar | None]] = {}
    for use in _writes(output):
        is_plain = use.store and use.assignment.op == "="
        values = _literal_lanes(use.assignment.value) if is_plain else [None] * len(use.lanes)
        for lane, value in zip(use.lanes, values, strict=True):
            stored.setdefault(lane, []).append(value)
    return {
        lane: first
        for lane, (first, *rest) in stored.items()
        if first is not None
        and math.isfinite(first)
        and all(other is not None and building.same_scalar(first, other) for other in rest)
    }


def _literal_lanes(node: Expression) -> list[Scalar | None]:
    assert isinstance(node.type, Numeric)
    if building.is_literal(node) and (value := value_of(node)):
        return list(value)
    kind, lanes = node.type.kind, list[Scalar | None]()
    if isinstance(node, nodes.Construct) and len(node.arguments) > 1 and node.type.is_vector:
        for part in node.arguments:
            if not isinstance(part.type, Numeric):
                break
            lanes += _literal_lanes(part) if part.type.kind == kind else [None] * part.type.size
    return (lanes + [None] * node.type.size)[: node.type.size]


def _with_constants(
    symbol: Symbol, known: set[int], lanes: Sequence[int], node: Expression
) -> Expression:
    whole = node.base if isinstance(node, nodes.Swizzle) else node
    parts = [
        building.swizzle(building.reference(symbol) if is_known else whole, list(run))
        for is_known, run in groupby(lanes, known.__contains__)
    ]
    return parts[0] if len(parts) == 1 else building.construct(node.type, parts, node.span)


class VaryingMerger(LinkPass):
    """Have the consumer read one of two outputs that always hold the same value.

    a = uv * 2.0; b = uv * 2.0;  |  f(a, b)   ->   f(a, a)
    """

    def plan(self, boundary: Boundary) -> None:
        producer = boundary.outputs.program
        if producer.dialect.stage == "tesc":
            return
        stored_once = {
            writes[0].store: (output, twin, writes[0])
            for output, twin in _free_pairs(boundary, self)
            if twin.uses and len(output.rivals) == 1
            if len(writes := _writes(output)) == 1 and _is_whole_store(writes[0])
        }
        if len(stored_once) < 2:
            return
        effects, merged = Facts.of(producer, self).effects, set[Varying]()
        for block in producer.walk():
            run = block.statements if isinstance(block, nodes.Block | nodes.Arm) else ()
            found = [
                (at, *stored_once[statement])
                for at, statement in enumerate(run)
                if isinstance(statement, nodes.ExpressionStatement) and statement in stored_once
            ]
            for (start, a, kept, first), (end, b, copy, second) in combinations(found, 2):
                if (
                    merged.isdisjoint((kept, copy))
                    and _are_alike(a, b)
                    and _are_alike(kept, copy)
                    and all(_is_visible(kept, use, boundary) for use in copy.uses)
                    and _store_the_same(first, second, run[start:end], effects)
                ):
                    merged.add(copy)
                    for use in copy.uses:
                        boundary.consumer.replace(use.whole, partial(_read_instead, kept))


def _is_whole_store(use: Use) -> bool:
    return (
        bool(use.store) and use.assignment.op == "=" and use.node is use.whole and not use.indices
    )


def _is_visible(varying: Varying, use: Use, boundary: Boundary) -> bool:
    """Whether the consumer may name this input where it has that use."""
    function = boundary.inputs.statements[use.position]
    return varying.position < use.position and getattr(function, "fully_typed", True)


def _are_alike(first: Varying, second: Varying) -> bool:
    """Whether the first is there under every setting that the second is, and behaves the same."""

    def traits(varying: Varying) -> tuple[object, ...]:
        words = varying.qualifiers & {"centroid", "sample", "patch"}
        return varying.type, varying.precision, varying.interpolation, words, varying.depth

    return traits(first) == traits(second) and second.condition.implies(first.condition)


def _store_the_same(
    first: Use, second: Use, between: Sequence[nodes.Statement], effects: EffectAnalysis
) -> bool:
    """`between` starts with the first store and ends just before the second."""
    passed = effects.of_all(between)
    if passed.flags or any(isinstance(n, _LEAVE_THE_ORDER) for s in between for n in s.walk()):
        return False
    value = second.assignment.value
    if same_shape(value, first.whole):
        return True
    own = effects.of(value)
    return (
        own.pure
        and own.reads.isdisjoint(passed.writes)
        and same_shape(value, first.assignment.value)
    )


def _read_instead(kept: Varying, whole: Expression) -> Expression:
    base = place(kept.symbol, indices_in(whole))
    return building.member(base, kept.name) if kept.has_instance else base
