"""VaryingMerger: one varying in place of two that always hold the same value."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from glslopt.analysis.effects import EffectAnalysis
from glslopt.language.types import Numeric
from glslopt.passes.link.boundary import Boundary, LinkPass
from glslopt.passes.link.editing import indices_in, place
from glslopt.passes.link.varyings import Use, Varying
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape, shape_key
from glslopt.tree.nodes import Expression, Statement

_LEAVE_THE_ORDER = nodes.Return, nodes.Break, nodes.Continue, nodes.Case, nodes.Verbatim

_Lane = tuple[Expression, int]


class _Stored(NamedTuple):
    """A varying with one store, which sets all of it."""

    at: int  # the store's place in its block
    store: Use
    output: Varying
    input: Varying


class VaryingMerger(LinkPass):
    """Have the consumer read one output in place of another whose lanes it always holds too.

    a = p * 2.0; b = (p * 2.0).zw;  |  f(a, b)   ->   f(a, a.zw)
    """

    def plan(self, boundary: Boundary) -> None:
        producer = boundary.outputs.program
        stored_once = {
            output.writes[0].store: (output.writes[0], output, twin)
            for output, twin in boundary.replaceable_pairs()
            if twin.uses and len(output.alternatives) == len(output.writes) == 1
            if _is_whole_store(output.writes[0])
        }
        # In a control shader, one invocation may store a patch's output while another reads it.
        if len(stored_once) < 2 or producer.dialect.stage.shares_outputs:
            return
        effects, taken, gone = EffectAnalysis(producer), set[Varying](), set[Varying]()
        for block in producer.walk():
            run = block.statements if isinstance(block, (nodes.Block, nodes.Arm)) else ()
            found = [
                _Stored(at, *stored_once[statement])
                for at, statement in enumerate(run)
                if isinstance(statement, nodes.ExpressionStatement) and statement in stored_once
            ]
            for kept, copy in _likely_pairs(found):
                if kept.input in gone or copy.input in gone or copy.input in taken:
                    continue
                if _can_stand_in(kept, copy, boundary):
                    if lanes := _matching_lanes(kept, copy, run, effects):
                        taken.add(kept.input)
                        gone.add(copy.input)
                        for use in copy.input.uses:
                            chosen = [lanes[lane] for lane in use.lanes]
                            boundary.consumer.replace(use.node, partial(_read, kept.input, chosen))


def _likely_pairs(found: Sequence[_Stored]) -> list[tuple[_Stored, _Stored]]:
    """Each kept one and copy where every lane that is read looks like one of the kept one's."""

    def keys(node: Expression) -> list[object]:
        return [(shape_key(source), lane) for source, lane in _lanes_of(node)]

    offering: dict[object, set[int]] = {}
    for at, each in enumerate(found):
        for key in keys(each.store.assignment.value) + keys(each.store.whole):
            offering.setdefault(key, set()).add(at)
    pairs = []
    for at, copy in enumerate(found):
        values, own = keys(copy.store.assignment.value), keys(copy.store.whole)
        read = {lane for use in copy.input.uses for lane in use.lanes}
        offers = [offering[values[lane]] | offering[own[lane]] for lane in read]
        pairs += [(other, at) for other in set.intersection(*offers or [set()]) if other != at]
    return [(found[kept], found[copy]) for kept, copy in sorted(pairs)]


def _is_whole_store(use: Use) -> bool:
    is_plain = use.store is not None and use.assignment.op == "="
    return is_plain and use.node is use.whole and not use.indices


def _can_stand_in(kept: _Stored, copy: _Stored, boundary: Boundary) -> bool:
    """Whether it is interpolated alike, and is there to be read wherever the copy is."""

    def traits(varying: Varying) -> tuple[object, ...]:
        assert isinstance(varying.type, Numeric)
        words = varying.qualifiers & {"centroid", "sample", "patch"}
        return varying.type.kind, varying.precision, varying.interpolation, words, varying.depth

    return all(
        traits(ours) == traits(theirs) and theirs.condition.implies(ours.condition)
        for ours, theirs in ((kept.output, copy.output), (kept.input, copy.input))
    ) and all(
        # The namer moves a local out of the way only in a function that is fully typed.
        use.position > kept.input.position
        and getattr(boundary.inputs.statements[use.position], "fully_typed", True)
        for use in copy.input.uses
    )


def _matching_lanes(
    kept: _Stored, copy: _Stored, run: Sequence[Statement], effects: EffectAnalysis
) -> dict[int, int] | None:
    """For each lane of the copy that is read, the lane of `kept` that holds the same."""
    start, end = sorted((kept.at, copy.at))
    values = [each.store.assignment.value for each in (kept, copy)]
    passed = effects.of_all([*run[start:end], *values])
    if passed.flags or any(
        isinstance(n, _LEAVE_THE_ORDER) for s in run[start:end] for n in s.walk()
    ):
        return None
    offered = [
        (lane, source)
        for lane, source in enumerate(_lanes_of(values[0]))
        if effects.of(source[0]).pure and effects.of(source[0]).reads.isdisjoint(passed.writes)
    ]
    if kept.at < copy.at:
        offered += enumerate(_lanes_of(kept.store.whole))
    wanted, found = _lanes_of(values[1]), {}
    for lane in {lane for use in copy.input.uses for lane in use.lanes}:
        whole, part = wanted[lane]
        matches = [
            at for at, source in offered if source[1] == part and same_shape(source[0], whole)
        ]
        if copy.at < kept.at:
            matches += [
                at
                for at, source in enumerate(_lanes_of(values[0]))
                if source[1] == lane and same_shape(source[0], copy.store.whole)
            ]
        if not matches:
            return None
        found[lane] = lane if lane in matches else matches[0]
    return found


def _lanes_of(node: Expression) -> list[_Lane]:
    """Where each lane comes from, through swizzles and constructors that convert nothing."""
    assert isinstance(node.type, Numeric)
    kind, size = node.type.kind, node.type.size
    if isinstance(node, nodes.Swizzle):
        whole = _lanes_of(node.base)
        return [whole[lane] for lane in node.lanes]
    if isinstance(node, nodes.Construct) and node.type.is_vector:
        types = [argument.type for argument in node.arguments]
        if all(isinstance(t, Numeric) and t.kind == kind and not t.is_matrix for t in types):
            lanes = [lane for argument in node.arguments for lane in _lanes_of(argument)]
            return (lanes * size)[:size]
    return [(node, lane) for lane in range(size)]


def _read(kept: Varying, lanes: list[int], node: Expression) -> Expression:
    vertex = node
    while isinstance(vertex, (nodes.Swizzle, nodes.Construct)):  # a shared base is replaced already
        vertex = vertex.base if isinstance(vertex, nodes.Swizzle) else vertex.arguments[0]
    base = place(kept.symbol, indices_in(vertex))
    whole = building.member(base, kept.name) if kept.has_instance else base
    return building.swizzle(whole, lanes, getattr(node, "alphabet", "xyzw"))
