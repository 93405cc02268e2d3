"""What a stage's own layouts decide: the sizes of per-vertex arrays, and of the work group."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glslopt.language.types import UNKNOWN, Array, array_of
from glslopt.passes.resolver import names
from glslopt.passes.resolver.context import Context
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import Node
from glslopt.tree.symbols import Storage, Symbol

if TYPE_CHECKING:
    from glslopt.passes.resolver.type_specs import Qualified

PRIMITIVE_VERTICES = {
    "points": 1,
    "lines": 2,
    "triangles": 3,
    "lines_adjacency": 4,
    "triangles_adjacency": 6,
}
_MAX_PATCH_VERTICES = 32


def is_per_vertex(stage: str, symbol: Symbol) -> bool:
    if "patch" in symbol.qualifiers or (symbol.builtin and symbol.name not in ("gl_in", "gl_out")):
        return False
    if symbol.storage is Storage.IN:
        return stage in ("tesc", "tese", "geom")
    return symbol.storage is Storage.OUT and stage == "tesc"


def start(context: Context, program: Node) -> None:
    for name in ("gl_in", "gl_out"):
        if symbol := context.builtin(name):
            size_per_vertex(context, program, symbol)


def size_per_vertex(context: Context, node: Node, symbol: Symbol) -> None:
    """Size a newly declared input or output, now or when the layout comes."""
    stage, type_ = context.dialect.stage, symbol.type
    if not is_per_vertex(stage, symbol) or type_ is UNKNOWN:
        return
    if not isinstance(type_, Array):
        return context.doubt(
            node, f"'{symbol.name}' must be an array, with an element for each vertex"
        )
    if symbol not in context.per_vertex:
        context.per_vertex.append(symbol)
    if symbol.storage is Storage.IN and stage != "geom":
        symbol.type = array_of(type_.element, type_.size or _MAX_PATCH_VERTICES, is_open=True)
    elif count := context.vertex_counts.get(symbol.storage):
        _fit(context, node, symbol, *count)


def _fit(context: Context, node: Node, symbol: Symbol, count: int, is_open: bool) -> None:
    type_ = symbol.type
    if not isinstance(type_, Array):
        return
    if type_.size is None:
        names.resize(context, node, symbol, array_of(type_.element, count, is_open))
    elif type_.size != count and not (is_open or type_.is_open):
        context.error(
            node, f"'{symbol.name}' has {type_.size} vertices, but the layout has {count}"
        )


def apply(context: Context, node: Node, qualified: Qualified, storage: Storage) -> None:
    """Take in a statement such as `layout(triangles) in;`."""
    layout, stage = qualified.layout, context.dialect.stage
    is_open = qualified.open_layout or context.condition is not ALWAYS
    count = None
    if stage == "geom" and storage is Storage.IN:
        count = next(
            (PRIMITIVE_VERTICES[name] for name in layout if name in PRIMITIVE_VERTICES), None
        )
    elif stage == "tesc" and storage is Storage.OUT:
        count = layout.get("vertices")
    elif stage == "comp" and any(name.startswith("local_size_") for name in layout):
        symbol = context.builtin("gl_WorkGroupSize")
        if symbol and symbol.constant:
            constant = symbol.constant
            is_open = is_open or any(name.endswith("_id") for name in layout)
            constant.is_open = is_open or (constant.value is not None and constant.is_open)
            before = zip("xyz", constant.value or (1, 1, 1), strict=True)
            constant.value = tuple(layout.get(f"local_size_{axis}") or old for axis, old in before)
    if count and count > 0:
        context.vertex_counts[storage] = count, is_open
        for symbol in context.per_vertex:
            if symbol.storage is storage:
                _fit(context, node, symbol, count, is_open)
