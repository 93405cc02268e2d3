"""What a stage's own layouts decide: the sizes of per-vertex arrays, and of the work group."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from glslopt.language.layout_qualifiers import MODES, PACKINGS, PRIMITIVE_VERTICES
from glslopt.language.stages import Stage
from glslopt.language.types import UNKNOWN, Array, array_of, array_of_unknown_size, innermost
from glslopt.passes.resolver import names
from glslopt.passes.resolver.context import Context
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import Node
from glslopt.tree.symbols import Storage, Symbol

if TYPE_CHECKING:
    from glslopt.passes.resolver.type_specs import Qualified

PER_VERTEX = ("pervertexEXT", "pervertexNV")
PER_PRIMITIVE = ("perprimitiveEXT", "perprimitiveNV")
_ARRAYED = """
    gl_in gl_out gl_MeshVerticesEXT gl_MeshVerticesNV gl_MeshPrimitivesEXT gl_MeshPrimitivesNV
    gl_PrimitivePointIndicesEXT gl_PrimitiveLineIndicesEXT gl_PrimitiveTriangleIndicesEXT
""".split()
_MAX_PATCH_VERTICES = 32
# The setting that each name chooses a value for, where that is not the name itself.
_SETTINGS = {
    **{name: modes[0] for modes in MODES for name in modes},
    **dict.fromkeys(PACKINGS, "packing"),
    **dict.fromkeys(("row_major", "column_major"), "order"),
}
_CHANGEABLE = ("packing", "order", "align", "stream", "xfb_buffer", "xfb_stride")


def is_per_vertex(stage: Stage, symbol: Symbol) -> bool:
    """Whether its outer dimension has an element for each vertex, or each primitive of a mesh."""
    if symbol.qualifiers & {"patch", "taskNV"} or (symbol.builtin and symbol.name not in _ARRAYED):
        return False
    if symbol.storage is Storage.IN:
        return stage.has_arrayed_inputs or not symbol.qualifiers.isdisjoint(PER_VERTEX)
    return symbol.storage is Storage.OUT and stage.has_arrayed_outputs


def counted_by(symbol: Symbol) -> str:
    """Which of the stage's numbers gives such an array its size."""
    if symbol.storage is Storage.IN:
        return "inputs"
    return "outputs" if symbol.qualifiers.isdisjoint(PER_PRIMITIVE) else "primitives"


def start(context: Context, program: Node) -> None:
    if context.dialect.stage is Stage.FRAGMENT:
        context.vertex_counts["inputs"] = 3, True  # a line or a point has fewer
    if indices := context.builtin("gl_PrimitiveIndicesNV"):
        indices.type = array_of_unknown_size(innermost(indices.type))
    for name in _ARRAYED:
        if symbol := context.builtin(name):
            size_per_vertex(context, program, symbol)


def size_per_vertex(context: Context, node: Node, symbol: Symbol) -> None:
    """Size a newly declared input or output, now or when the layout comes."""
    stage, type_ = context.dialect.stage, symbol.type
    if not is_per_vertex(stage, symbol) or type_ is UNKNOWN:
        return
    if not isinstance(type_, Array):
        each = "primitive" if counted_by(symbol) == "primitives" else "vertex"
        return context.doubt(
            node, f"'{symbol.name}' must be an array, with an element for each {each}"
        )
    if symbol not in context.per_vertex:
        context.per_vertex.append(symbol)
    if symbol.storage is Storage.IN and stage in ("tesc", "tese"):
        symbol.type = array_of(type_.element, type_.size or _MAX_PATCH_VERTICES, is_open=True)
    elif count := context.vertex_counts.get(counted_by(symbol)):
        _fit(context, node, symbol, *count)
    elif type_.size and not type_.is_open:
        _check_sizes_agree(context, node, symbol, type_.size)


def _check_sizes_agree(context: Context, node: Node, symbol: Symbol, size: int) -> None:
    for other in context.per_vertex:
        before = other.type
        if (
            counted_by(other) == counted_by(symbol)
            and isinstance(before, Array)
            and not before.is_open
        ):
            entries = context.scopes.entries(other.name)
            if before.size not in (None, size) and any(e.condition is ALWAYS for e in entries):
                counts = f"has {size} vertices, but '{other.name}' has {before.size}"
                return context.error(node, f"'{symbol.name}' {counts}")


def _fit(context: Context, node: Node, symbol: Symbol, count: int | None, is_open: bool) -> None:
    type_ = symbol.type
    if not isinstance(type_, Array):
        return
    if type_.size is None:
        sized = array_of(type_.element, count, is_open)
        names.resize(
            context, node, symbol, sized if count else array_of_unknown_size(sized.element)
        )
    elif type_.size != count and not (is_open or type_.is_open):
        what = "primitives" if counted_by(symbol) == "primitives" else "vertices"
        context.error(node, f"'{symbol.name}' has {type_.size} {what}, but the layout has {count}")


def _record(context: Context, node: Node, qualified: Qualified, storage: Storage) -> bool:
    """Whether the layout agrees with the earlier ones."""
    chosen = {
        _SETTINGS.get(name, name): name if name in _SETTINGS else value
        for name, value in qualified.layout.items()
    }
    for setting, value in chosen.items():
        value = None if qualified.open_layout and isinstance(value, int) else value
        history = context.stage_layouts.setdefault((storage, setting), [])
        for before, condition in () if setting in _CHANGEABLE else history:
            when = condition & context.condition
            if None not in (before, value) and before != value and when.is_possible:
                prefix = f"{setting} = " if isinstance(value, int) else ""
                message = f"'{prefix}{value}' conflicts with the earlier '{prefix}{before}'"
                context.problems += 1
                context.report.error(node.span, message, when)
                return False
        history.append((value, context.condition))
    return True


def apply(context: Context, node: Node, qualified: Qualified, storage: Storage) -> None:
    """Take in a statement such as `layout(triangles) in;`."""
    layout, stage = qualified.layout, context.dialect.stage
    is_open = qualified.open_layout or context.condition is not ALWAYS
    if not _record(context, node, qualified, storage):
        return
    if stage == "geom" and storage is Storage.IN:
        if count := next(filter(None, map(PRIMITIVE_VERTICES.get, reversed(layout))), None):
            _set_vertex_count(context, node, "inputs", count, context.condition is not ALWAYS)
    elif stage == "tesc" and storage is Storage.OUT and "vertices" in layout:
        if (count := layout["vertices"]) is None or count > 0:
            _set_vertex_count(context, node, "outputs", count, is_open)
    elif stage == "mesh" and storage is Storage.OUT:
        for name, counted in (("max_vertices", "outputs"), ("max_primitives", "primitives")):
            if name in layout:
                _set_vertex_count(context, node, counted, layout[name], is_open)
    elif stage.has_work_groups and any(name.startswith("local_size_") for name in layout):
        _set_group_size(context, layout, is_open or any(name.endswith("_id") for name in layout))


def _set_vertex_count(
    context: Context, node: Node, counted: str, count: int | None, is_open: bool
) -> None:
    context.vertex_counts[counted] = count, is_open
    for symbol in context.per_vertex:
        if counted_by(symbol) == counted:
            _fit(context, node, symbol, count, is_open)


def _set_group_size(context: Context, layout: Mapping[str, int | None], is_open: bool) -> None:
    """An axis that no layout names is 1. One that we could not evaluate makes the size unknown."""
    symbol = context.builtin("gl_WorkGroupSize")
    if symbol is None or (constant := symbol.constant) is None:
        return
    if not context.has_group_size:
        constant.value, constant.is_open, context.has_group_size = (1, 1, 1), False, True
    before = zip("xyz", constant.value or (), strict=False)
    sizes = [layout.get(f"local_size_{axis}", old) for axis, old in before]
    known = tuple([size for size in sizes if size is not None])
    constant.value = known if len(known) == 3 else None
    constant.is_open = constant.is_open or is_open
