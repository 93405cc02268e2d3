"""Whether a stage's inputs fit the outputs of the stage before."""

from __future__ import annotations

from glslopt.analysis.globals import main_of
from glslopt.language.block_layout import location_count
from glslopt.language.types import (
    VOID,
    Array,
    Numeric,
    Type,
)
from glslopt.passes.link.boundary import Boundary
from glslopt.passes.link.editing import with_element
from glslopt.passes.link.mismatches import (
    Findings,
    at_both,
    same_type,
    spell,
    start_of,
    surely_used,
)
from glslopt.passes.link.varyings import Side, Varying
from glslopt.passes.resolver.stage_layouts import is_per_vertex
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.source import Diagnostic


def fits_only_by_position(boundary: Boundary) -> bool:
    """Separable programs may match varyings by their order, with no name in common."""
    inputs, outputs = boundary.inputs, boundary.outputs
    interface = inputs.program.interface
    return (
        interface is not None
        and 1 < len(inputs.varyings) <= len(outputs.varyings)
        and inputs.by_key.keys().isdisjoint(outputs.by_key)
        and all(
            not (a.layout or b.layout or interface.may_drop(a.symbol)) and same_type(a.type, b.type)
            for a, b in zip(inputs.varyings, outputs.varyings, strict=False)
        )
    )


def check_boundary(boundary: Boundary) -> Findings:
    inputs, outputs = boundary.inputs, boundary.outputs
    version = max(side.program.dialect.version for side in (inputs, outputs))
    # Members of blocks with locations are matched one by one, and may meet plain variables.
    has_placed_blocks = any(
        each.block and "location" in each.layout for each in inputs.varyings + outputs.varyings
    )
    blocks_seen, used = set(), surely_used(inputs.program)
    for varying in inputs.varyings:
        if _is_uncertain(varying) or not outputs.loose_names.isdisjoint(varying.key):
            continue
        output = outputs.by_key.get(varying.key)
        if has_placed_blocks and ("location" in varying.layout or varying.block):
            continue
        if "location" in varying.layout:
            yield from _check_located(varying, outputs, version, varying.symbol in used)
        elif varying.block and (members := outputs.members_of(varying.block)):
            if varying.block not in blocks_seen and not any(map(_is_uncertain, members)):
                yield from _check_block(varying.block, inputs, outputs, version)
        elif output:
            yield from _check_pair(varying, output, version)
        elif varying.symbol in used and varying.block not in blocks_seen:
            yield _missing(varying, outputs, f"'{varying.block or varying.name}'")
        blocks_seen |= {varying.block} - {""}


def unwritten_inputs(boundary: Boundary) -> list[Varying]:
    """Those that are read, though nothing ever sets their output. Only some drivers object."""
    used = surely_used(boundary.inputs.program)
    return [
        twin
        for output in boundary.outputs.by_key.values()
        if not output.is_kept and not any(alternative.writes for alternative in output.alternatives)
        if (twin := boundary.inputs.by_key.get(output.key)) and twin.uses and twin.symbol in used
    ]


def _is_uncertain(varying: Varying) -> bool:
    return varying.is_unsure or varying.condition != ALWAYS


def _missing(varying: Varying, outputs: Side, what: str) -> Diagnostic:
    producer = outputs.program
    main = main_of(producer)
    message = f"no output matches the input {what} in the {producer.dialect.stage.long_name} shader"
    return at_both(varying.variable.span, main.span if main else start_of(producer), message)


def _check_located(varying: Varying, outputs: Side, version: int, is_used: bool) -> Findings:
    location = varying.layout["location"]
    is_covered = False
    for output in outputs.varyings:
        start = output.layout.get("location")
        if start is None or location is None:
            continue
        components = [each.layout.get("component") or 0 for each in (varying, output)]
        is_patch = ["patch" in each.qualifiers for each in (varying, output)]
        if start == location and components[0] == components[1] and is_patch[0] == is_patch[1]:
            if not outputs.program.dialect.vulkan or not _is_shorter(varying.type, output.type):
                yield from _check_pair(varying, output, version)
            return
        room = location_count(output.type) - location_count(varying.type)
        is_covered |= _is_uncertain(output) or 0 <= location - start <= room
    if is_covered or not is_used or "location" in outputs.loose_names:
        return
    if namesake := outputs.by_key.get(varying.key):
        theirs = namesake.layout.get("location", "none")
        message = f"'{varying.name}' has location {location} here, but {theirs}"
        yield at_both(varying.variable.span, namesake.variable.span, message)
    else:
        yield _missing(varying, outputs, f"'{varying.name}' (location {location})")


def _is_shorter(first: Type, second: Type) -> bool:
    """Vulkan lets an input take the first lanes of a longer vector."""
    return (
        isinstance(first, Numeric)
        and isinstance(second, Numeric)
        and (first.kind, first.columns, second.columns) == (second.kind, 1, 1)
        and first.rows < second.rows
    )


def _check_block(block: str, inputs: Side, outputs: Side, version: int) -> Findings:
    ours, theirs = inputs.members_of(block), outputs.members_of(block)
    shapes = [_instances(ours[0], inputs), _instances(theirs[0], outputs)]
    if not same_type(*shapes):
        sizes = [each.name.removeprefix(block) or "no size" for each in shapes]
        message = f"the block '{block}' has {sizes[0]} here, but {sizes[1]}"
        yield at_both(ours[0].statement.span, theirs[0].statement.span, message)
    names = [", ".join([member.name for member in members]) for members in (ours, theirs)]
    if names[0] != names[1]:
        message = f"the block '{ours[0].block}' has the members {names[0]} here, but {names[1]}"
        yield at_both(ours[0].statement.span, theirs[0].statement.span, message)
        return
    for varying, output in zip(ours, theirs, strict=True):
        yield from _check_pair(varying, output, version)


def _instances(member: Varying, side: Side) -> Type:
    """The array that a block is for one vertex, with no regard to its members."""
    whole = member.symbol.type if member.has_instance else VOID
    if isinstance(whole, Array) and is_per_vertex(side.program.dialect.stage, member.symbol):
        whole = whole.element
    return with_element(whole, Type(member.block))


def _check_pair(varying: Varying, output: Varying, version: int) -> Findings:
    if _is_uncertain(output):
        return
    here, there, name = varying.variable.span, output.variable.span, varying.name

    def differs(word: str) -> str | None:
        ours, theirs = word in varying.qualifiers, word in output.qualifiers
        if ours == theirs:
            return None
        return f"'{name}' is {'not ' * theirs}{word} here, but is{' not' * ours}"

    if message := differs("patch") or differs("perprimitiveEXT") or differs("perprimitiveNV"):
        yield at_both(here, there, message)
    elif not same_type(varying.type, output.type):
        message = f"'{name}' has the type '{spell(varying.type)}' here, but '{spell(output.type)}'"
        yield at_both(here, there, message)
    elif version < 440 and varying.interpolation != output.interpolation:
        message = f"'{name}' is {varying.interpolation} here, but {output.interpolation}"
        yield at_both(here, there, message)
    elif version == 100 and (message := differs("invariant")):
        yield at_both(here, there, message)
