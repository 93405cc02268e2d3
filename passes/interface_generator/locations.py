"""Vulkan matches stages by location alone, so outputs that have none are given one."""

from __future__ import annotations

from collections.abc import Mapping

from glslopt.language.block_layout import location_count
from glslopt.language.types import Array
from glslopt.passes import VariableResolver
from glslopt.passes.interface_generator import declaring
from glslopt.passes.link.varyings import Side, Varying
from glslopt.passes.support.syntax import map_flat
from glslopt.tree import nodes
from glslopt.tree.nodes import InterfaceBlock, Program, Statement
from glslopt.tree.symbols import Storage


def written_locations(program: Program) -> dict[str, int]:
    """Of an untyped stage's inputs, as far as they are plain numbers."""
    found: dict[str, int] = {}
    for node in nodes.flatten(program.statements):
        if isinstance(node, declaring.Interfacing) and "in" in declaring.words_of(node):
            names = [node.name] if isinstance(node, InterfaceBlock) else declaring.names_of(node)
            for each in [each for qualifier in node.qualifiers for each in qualifier.arguments]:
                if each.name == "location" and isinstance(each.value, nodes.Constant):
                    found |= dict.fromkeys(names[:1], int(each.value.value))
    return found


def with_locations(
    program: Program, asked: Mapping[str, int], known_as: Mapping[str, str]
) -> Program:
    """Give an untyped stage's outputs the locations that the next stage asks for, or free ones."""
    stage = program.dialect.stage
    sizes: dict[str, int] = {}
    chosen: dict[str, int] = {}  # by name, so the arms of an open conditional agree
    free = 0
    for output in Side(VariableResolver().run(program), Storage.OUT).varyings:
        name, size = output.block or output.name, _size(output, stage)
        sizes[name] = max(size, sizes.get(name, 0))
        start = output.layout.get("location", asked.get(known_as.get(name, name)))
        if start is not None:
            chosen[name], free = start, max(free, start + size)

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
