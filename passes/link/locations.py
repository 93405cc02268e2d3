"""Matching the varyings that have a location, which need not have the same name on both sides."""

from __future__ import annotations

from glslopt.analysis.constants import is_open
from glslopt.language.block_layout import location_count
from glslopt.language.types import Array, Type, contains
from glslopt.passes.link.mismatches import same_type
from glslopt.passes.link.varyings import Side, Varying
from glslopt.tree.nodes import Node, QualifierArgument

_Slots = dict[Varying, range | None]  # None where we cannot tell which locations it takes


def match_locations(outputs: Side, inputs: Side) -> list[Varying]:
    """Give each input the key of the output at its location.

    Returns the varyings with a location that do not pair off one to one, and so must stay.
    """
    written, read = _slots(outputs), _slots(inputs)
    for varying, slots in read.items():
        same = [each for each in written if slots and written[each] == slots]
        if len(same) == len(varying.alternatives) == 1 and not (varying.block or same[0].block):
            varying.matched_key = same[0].key
    inputs.index()
    unpaired = [
        varying
        for own, others, other_side in ((written, read, inputs), (read, written, outputs))
        for varying, slots in own.items()
        if not _pairs_off(varying, slots, others, other_side)
    ]
    # Taking a member out of a block moves the later ones, which must happen on both sides.
    blocks = {each.block for each in unpaired}
    for side, other in ((outputs, inputs), (inputs, outputs)):
        for each in side.varyings:
            if each.block and each.key not in other.by_key and other.members_of(each.block):
                blocks.add(each.block)
    return unpaired + [each for each in (*written, *read) if each.block and each.block in blocks]


def _pairs_off(varying: Varying, slots: range | None, others: _Slots, other_side: Side) -> bool:
    """Whether those at its locations are just those with its key, and are all like it."""
    if slots is None or None in others.values():
        return False
    twin = other_side.by_key.get(varying.key)
    meeting = [
        other
        for other, theirs in others.items()
        if theirs and theirs.start < slots.stop and slots.start < theirs.stop
    ]
    return meeting == (twin.alternatives if twin else []) and all(
        others[other] == slots
        and same_type(other.type, varying.type)
        and ("patch" in other.qualifiers) == ("patch" in varying.qualifiers)
        for other in meeting
    )


def _slots(side: Side) -> _Slots:
    found: _Slots = {}
    end: int | None = None
    for at, varying in enumerate(side.varyings):
        if "location" not in varying.layout:
            continue
        follows = varying.block and at and side.varyings[at - 1].statement is varying.statement
        own = [a.name.lower() for q in varying.declaration.qualifiers for a in q.arguments]
        start = end if follows and "location" not in own else varying.layout["location"]
        is_known = not (varying.is_unsure or contains(varying.type, _is_unsettled))
        is_known &= not any(_is_open_value(part) for part in varying.statement.walk())
        if start is None or not is_known or (varying.block and varying.depth > side.depth(varying)):
            found[varying] = end = None
        else:
            end = start + location_count(varying.type)
            found[varying] = range(start, end)
    return found


def _is_open_value(node: Node) -> bool:
    return isinstance(node, QualifierArgument) and node.value is not None and is_open(node.value)


def _is_unsettled(type_: Type) -> bool:
    return isinstance(type_, Array) and (type_.size is None or type_.is_open)
