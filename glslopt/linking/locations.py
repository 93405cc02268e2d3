"""Vulkan matches stages by location alone, so outputs that have none are given one."""

from __future__ import annotations

from glslopt.language.types import Array
from glslopt.linking import declaring
from glslopt.linking.varyings import Side, Varying, location_count
from glslopt.passes import VariableResolver
from glslopt.passes.base import map_flat
from glslopt.tree.nodes import InterfaceBlock, Program, Statement
from glslopt.tree.symbols import Storage


def with_locations(program: Program) -> Program:
    """Number an untyped stage's outputs in order, after the last location that is written."""
    stage = program.dialect.stage
    sizes: dict[str, int] = {}
    free = 0
    for output in Side(VariableResolver().run(program), Storage.OUT).varyings:
        name, size = output.block or output.name, _size(output, stage)
        sizes[name] = max(size, sizes.get(name, 0))
        if (start := output.layout.get("location")) is not None:
            free = max(free, start + size)
    chosen: dict[str, int] = {}  # the arms of an open conditional agree

    def place(node: Statement) -> list[Statement]:
        nonlocal free
        if declaring.direction_of(node, stage) != "out":
            return [node]
        assert isinstance(node, declaring.Interfacing)
        if declaring.has_location(node):
            return [node]
        parts: dict[str, declaring.Interfacing] = (
            {node.name: node}
            if isinstance(node, InterfaceBlock)
            else {each.name: node.replace(variables=(each,)) for each in node.variables}
        )
        placed: list[Statement] = []
        for name, part in parts.items():
            if name not in chosen:
                chosen[name], free = free, free + sizes.get(name, 1)
            layout = declaring.placed({"location": chosen[name]})
            placed.append(part.replace(qualifiers=(*layout, *part.qualifiers)))
        return placed

    return program.replace(statements=map_flat(program.statements, place))


def _size(output: Varying, stage: str) -> int:
    """Of the variable, or of the whole block that it is a member of."""
    if not output.block:
        return location_count(output.type)
    whole = output.symbol.block or output.symbol.type
    is_per_vertex = stage == "tesc" and "patch" not in output.qualifiers
    return location_count(whole.element if is_per_vertex and isinstance(whole, Array) else whole)
