"""Whether stages fit together. Where drivers differ, this follows the more lenient."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from glslopt.analysis.constants import is_open, value_of
from glslopt.language.block_layout import has_conditional_members
from glslopt.language.dialect import STAGE_NAMES
from glslopt.language.types import PRECISIONS, UNKNOWN, Array, Numeric, Struct, Type, innermost
from glslopt.linking.boundary import Boundary
from glslopt.linking.varyings import Side, Varying, location_count
from glslopt.passes.interface_generator import main_of
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import InterfaceBlock, Node, Program
from glslopt.tree.source import Diagnostic, Span
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

Findings = Iterator[Diagnostic]


def _both(here: Span, there: Span, message: str) -> Diagnostic:
    place = f"{there.source.name}:{there.line}:{there.column}"
    return Diagnostic.at(here, f"{message} at {place}")


def _start(program: Program) -> Span:
    return Span(program.source, 0, 0)


def _surely_used(program: Program) -> set[Symbol]:
    """What `main` mentions, itself or through calls, under every setting of the open macros."""
    functions = {
        f.symbol: f for f in program.statements if isinstance(f, nodes.Function) and f.body
    }
    pending: list[Node] = [each for each in functions.values() if each.name == "main"]
    used = set()
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Reference) and node.symbol:
            used.add(node.symbol)
        elif isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
            pending += filter(None, [functions.pop(node.function, None)])
        if not isinstance(node, nodes.Variant):
            pending += node.children()
    return used


def same_type(first: Type, second: Type) -> bool:
    """Each stage has its own Struct objects, and a size that is not settled fits any."""
    if isinstance(first, Array) and isinstance(second, Array):
        is_settled = first.size and second.size and not (first.is_open or second.is_open)
        return (not is_settled or first.size == second.size) and same_type(
            first.element, second.element
        )
    if isinstance(first, Struct) and isinstance(second, Struct):
        if has_conditional_members(first) or has_conditional_members(second):
            return True
        return len(first.fields) == len(second.fields) and all(
            a.name == b.name and same_type(a.type, b.type)
            for a, b in zip(first.fields, second.fields, strict=True)
        )
    return first.name == second.name or UNKNOWN in (first, second)


def _spell(type_: Type) -> str:
    base = innermost(type_)
    if not isinstance(base, Struct):
        return type_.name
    members = " ".join([f"{member.type} {member.name};" for member in base.fields])
    return f"{type_} {{ {members} }}"


def check_program(programs: Sequence[Program]) -> Findings:
    """What all the stages must agree on."""
    for first, second in combinations(programs, 2):
        a, b = first.dialect, second.dialect
        if a.stage == b.stage and (one := main_of(first)) and (two := main_of(second)):
            yield _both(two.span, one.span, f"the {STAGE_NAMES[a.stage]} stage has another 'main'")
        elif "comp" in (a.stage, b.stage):
            continue
        elif not (a.maybe_es or b.maybe_es) and (
            a.es != b.es or (a.version == 100) != (b.version == 100)
        ):
            yield _both(_start(second), _start(first), f"{b} cannot be linked with the {a}")
        elif not (a.vulkan or b.vulkan):  # which binds by number, whatever the names
            yield from _check_uniforms(first, second)


def _resources(program: Program) -> dict[tuple[str, str], nodes.Variable | InterfaceBlock]:
    """Those outside open conditionals."""
    found: dict[tuple[str, str], nodes.Variable | InterfaceBlock] = {}
    for statement in program.statements:
        if isinstance(statement, InterfaceBlock):
            for symbol in statement.symbols[:1]:
                if symbol.storage in (Storage.UNIFORM, Storage.BUFFER) and not symbol.pinned:
                    found[f"{symbol.storage.value} block", statement.name] = statement
        elif isinstance(statement, nodes.Declaration):
            for variable in statement.variables:
                own = variable.symbol
                if own and own.storage is Storage.UNIFORM and "subroutine" not in own.qualifiers:
                    found["uniform", variable.name] = variable
    return found


def _check_uniforms(first: Program, second: Program) -> Findings:
    earlier = _resources(first)
    for (kind, name), node in _resources(second).items():
        if other := earlier.get((kind, name)):
            for ours, theirs in _uniform_differences(node, other, (first, second)):
                message = f"the {kind} '{name}' has {ours} here, but {theirs}"
                yield _both(node.span, other.span, message)
                break


def _uniform_differences(
    node: Node, other: Node, programs: Sequence[Program]
) -> Iterator[tuple[str, str]]:
    if isinstance(node, InterfaceBlock) and isinstance(other, InterfaceBlock):
        ours, theirs = node.symbols[0], other.symbols[0]
        types = [s.block or s.type for s in (ours, theirs)]
        compared = ["binding"]
    else:
        assert isinstance(node, nodes.Variable) and isinstance(other, nodes.Variable)
        assert node.symbol and other.symbol
        ours, theirs = node.symbol, other.symbol
        types, compared = [ours.type, theirs.type], ["binding", "location"]
        written = [each.initializer for each in (node, other)]
        values = [value_of(each) if each and not is_open(each) else None for each in written]
        if all(values) and values[0] != values[1] and same_type(*types):
            yield "one initial value", "another"
        precisions = {ours.precision, theirs.precision}
        if programs[0].dialect.es and len(precisions.intersection(PRECISIONS)) == 2:
            # GLSL ES 1.00 drivers let it pass unless both stages use the uniform.
            if programs[0].dialect.version > 100 or (
                theirs in _surely_used(programs[0]) and ours in _surely_used(programs[1])
            ):
                yield f"the precision {ours.precision}", str(theirs.precision)
    if not same_type(*types):
        yield f"the type '{_spell(types[0])}'", f"'{_spell(types[1])}'"
    for name in compared:
        a, b = ours.layout.get(name), theirs.layout.get(name)
        if None not in (a, b) and a != b:
            yield f"{name} {a}", f"{name} {b}"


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
    blocks_seen, used = set(), _surely_used(inputs.program)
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
                yield from _check_block(inputs.members_of(varying.block), members, version)
        elif output:
            yield from _check_pair(varying, output, version)
        elif varying.symbol in used and varying.block not in blocks_seen:
            yield _missing(varying, outputs, f"'{varying.block or varying.name}'")
        blocks_seen |= {varying.block} - {""}


def _is_uncertain(varying: Varying) -> bool:
    return varying.is_unsure or varying.condition != ALWAYS


def _missing(varying: Varying, outputs: Side, what: str) -> Diagnostic:
    producer = outputs.program
    main = main_of(producer)
    message = (
        f"no output matches the input {what} in the {STAGE_NAMES[producer.dialect.stage]} shader"
    )
    return _both(varying.variable.span, main.span if main else _start(producer), message)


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
        is_covered |= _is_uncertain(output) or 0 <= location - start < location_count(output.type)
    if is_covered or not is_used or "location" in outputs.loose_names:
        return
    if namesake := outputs.by_key.get(varying.key):
        theirs = namesake.layout.get("location", "none")
        message = f"'{varying.name}' has location {location} here, but {theirs}"
        yield _both(varying.variable.span, namesake.variable.span, message)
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


def _check_block(ours: list[Varying], theirs: list[Varying], version: int) -> Findings:
    names = [", ".join([member.name for member in members]) for members in (ours, theirs)]
    if names[0] != names[1]:
        message = f"the block '{ours[0].block}' has the members {names[0]} here, but {names[1]}"
        yield _both(ours[0].statement.span, theirs[0].statement.span, message)
        return
    for varying, output in zip(ours, theirs, strict=True):
        yield from _check_pair(varying, output, version)


def _check_pair(varying: Varying, output: Varying, version: int) -> Findings:
    if _is_uncertain(output):
        return
    here, there, name = varying.variable.span, output.variable.span, varying.name

    def differs(word: str) -> str | None:
        ours, theirs = word in varying.qualifiers, word in output.qualifiers
        if ours == theirs:
            return None
        return f"'{name}' is {'not ' * theirs}{word} here, but is{' not' * ours}"

    if message := differs("patch"):
        yield _both(here, there, message)
    elif not same_type(varying.type, output.type):
        message = (
            f"'{name}' has the type '{_spell(varying.type)}' here, but '{_spell(output.type)}'"
        )
        yield _both(here, there, message)
    elif version < 440 and varying.interpolation != output.interpolation:
        message = f"'{name}' is {varying.interpolation} here, but {output.interpolation}"
        yield _both(here, there, message)
    elif version == 100 and (message := differs("invariant")):
        yield _both(here, there, message)
