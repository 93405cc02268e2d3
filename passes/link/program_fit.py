"""What all the stages of a program must agree on: versions, uniforms and blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from glslopt.analysis.constants import is_open, value_of
from glslopt.analysis.globals import main_of
from glslopt.backends.reflection import Entry, reflect
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import Array
from glslopt.passes.link.mismatches import (
    Findings,
    at_both,
    same_type,
    spell,
    start_of,
    surely_used,
)
from glslopt.tree import nodes
from glslopt.tree.nodes import InterfaceBlock, Node, Program
from glslopt.tree.symbols import Storage


def check_program(programs: Sequence[Program]) -> Findings:
    for first, second in combinations(programs, 2):
        a, b = first.dialect, second.dialect
        if a.stage.is_ray_tracing or b.stage.is_ray_tracing:
            continue  # a pipeline may have many of each, and they share nothing by name
        if a.stage == b.stage and (one := main_of(first)) and (two := main_of(second)):
            yield at_both(two.span, one.span, f"the {a.stage.long_name} stage has another 'main'")
        elif not (a.stage.has_varyings and b.stage.has_varyings):
            continue
        elif not (a.maybe_es or b.maybe_es) and (
            a.es != b.es or (a.version == 100) != (b.version == 100)
        ):
            yield at_both(start_of(second), start_of(first), f"{b} cannot be linked with the {a}")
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
    placed = {place: node for node in earlier.values() for place in _locations(node)}
    layouts = [{b["name"]: b for b in reflect(p, p, {})["blocks"]} for p in (second, first)]
    for (kind, name), node in _resources(second).items():
        if other := earlier.get((kind, name)):
            differences = _uniform_differences(node, other, (first, second))
            if isinstance(node, InterfaceBlock) and all(name in each for each in layouts):
                differences = chain(differences, _layout_differences(*[e[name] for e in layouts]))
            for ours, theirs in differences:
                message = f"the {kind} '{name}' has {ours} here, but {theirs}"
                yield at_both(node.span, other.span, message)
                break
        elif shared := sorted(placed.keys() & _locations(node)):
            alternative = placed[shared[0]]
            message = (
                f"the uniform '{name}' takes location {shared[0]}, as does '{alternative.name}'"
            )
            yield at_both(node.span, alternative.span, message)


def _locations(node: nodes.Variable | InterfaceBlock) -> range:
    symbol = node.symbol if isinstance(node, nodes.Variable) else None
    start = symbol.layout.get("location") if symbol else None
    if symbol is None or start is None:
        return range(0)
    count = symbol.type.size if isinstance(symbol.type, Array) and not symbol.type.is_open else 1
    return range(start, start + (count or 1))


def _layout_differences(ours: Entry, theirs: Entry) -> Iterator[tuple[str, str]]:
    """Between two blocks with the same members, as reflection describes them."""
    if ours.get("size") is None or theirs.get("size") is None or "when" in ours | theirs:
        return
    if ours["packing"] != theirs["packing"]:
        yield f"the layout {ours['packing']}", theirs["packing"]
    for a, b in zip(ours["members"], theirs["members"], strict=False):
        if a.get("row_major") != b.get("row_major"):
            orders = [("column_major", "row_major")[each["row_major"]] for each in (a, b)]
            yield f"'{a['name']}' {orders[0]}", orders[1]
        if a["offset"] != b["offset"]:
            yield f"'{a['name']}' at offset {a['offset']}", f"at offset {b['offset']}"
        if "array_is_default" in a | b:
            return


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
                theirs in surely_used(programs[0]) and ours in surely_used(programs[1])
            ):
                yield f"the precision {ours.precision}", str(theirs.precision)
    if not same_type(*types):
        yield f"the type '{spell(types[0])}'", f"'{spell(types[1])}'"
    for name in compared:
        a, b = ours.layout.get(name), theirs.layout.get(name)
        if None not in (a, b) and a != b:
            yield f"{name} {a}", f"{name} {b}"
