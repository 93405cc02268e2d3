"""What an interface block and its members may be."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from glslopt.language.block_layout import extent, round_up
from glslopt.language.builtins.variables import builtin_variable
from glslopt.language.layout_qualifiers import PACKINGS
from glslopt.language.types import (
    Array,
    Struct,
    Type,
    contains,
    innermost,
    is_cooperative,
    is_opaque,
)
from glslopt.passes.resolver import layout_rules, qualifier_rules, stage_layouts, variable_rules
from glslopt.passes.resolver.context import Context
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import InterfaceBlock, Variable
from glslopt.tree.symbols import Storage, Symbol

if TYPE_CHECKING:
    from glslopt.passes.resolver.type_specs import Qualified

_IO_BLOCKS = "150 | 320es | GL_EXT_shader_io_blocks"
_RULES = {
    Storage.UNIFORM: "140 | 300es | GL_ARB_uniform_buffer_object",
    Storage.IN: _IO_BLOCKS,
    Storage.OUT: _IO_BLOCKS,
    Storage.SHARED: "GL_EXT_shared_memory_block",
}
_STORAGE_WORDS = frozenset("const in out inout attribute varying uniform buffer shared".split())
# The instance that each built-in block is redeclared with, where it is an array.
_INSTANCES = {
    f"gl_MeshPer{block}{vendor}": f"gl_Mesh{instance}{vendor}"
    for block, instance in (("Vertex", "Vertices"), ("Primitive", "Primitives"))
    for vendor in ("EXT", "NV")
}


class Member(NamedTuple):
    node: Variable
    qualified: Qualified  # its own
    symbol: Symbol  # with the block's qualifiers and layout too


def check_head(
    context: Context, node: InterfaceBlock, qualified: Qualified, storage: Storage
) -> bool:
    """Whether there may be such a block here at all."""
    stage, kind = context.dialect.stage, storage.value
    if context.scopes.depth:
        context.error(node, "an interface block must be at global scope")
    elif storage is Storage.GLOBAL or "varying" in qualified.words:
        context.doubt(node, f"the block '{node.name}' must be in, out, uniform or buffer")
    elif (stage, storage) in (("vert", Storage.IN), ("frag", Storage.OUT)) or (
        variable_rules.lacks_varyings(stage, storage, qualified.words)
    ):
        context.doubt(node, f"a {stage.long_name} shader cannot have an '{kind}' block")
    else:
        return (
            (storage not in _RULES or context.require(node, _RULES[storage], f"this {kind} block"))
            and qualifier_rules.check_global(context, node.qualifiers, storage)
            and layout_rules.check_names(context, qualified, storage, "block")
        )
    return False


def check_body(
    context: Context, node: InterfaceBlock, whole: Symbol, members: list[Member]
) -> None:
    """`whole` has the block's type and qualifiers, whether or not it has an instance name."""
    is_per_vertex = stage_layouts.is_per_vertex(context.dialect.stage, whole)
    if node.name.startswith("gl_"):
        _check_builtin(context, node, whole, members)
    elif node.instance:
        variable_rules.check_sizes(context, node.instance, whole.type, is_per_vertex)
    elif is_per_vertex and not all("patch" in each.qualified.words for each in members):
        context.doubt(node, f"'{node.name}' must be an array, with an element for each vertex")
    packing = _packing(context, whole)
    if packing == "std430" and whole.storage is Storage.UNIFORM:
        if "push_constant" not in whole.layout:
            context.require(node, "GL_EXT_scalar_block_layout", "std430 on a uniform block")
    variable_rules.check_memory(context, node, whole)
    layout_rules.check_capture(context, node, whole)
    problems = context.problems
    for member in members:
        _check_member(context, whole, member, is_last=member is members[-1])
    if problems == context.problems:
        _check_locations(context, node, whole, members, is_per_vertex)
        if not context.dialect.vulkan:  # which lets members come in any order
            _check_offsets(context, node, whole, members, packing)


def _check_member(context: Context, whole: Symbol, member: Member, is_last: bool) -> None:
    node, qualified, symbol = member
    storage = whole.storage
    if other := (qualified.words & _STORAGE_WORDS) - {storage.value}:
        message = f"'{node.name}' cannot be '{min(other)}' in this {storage.value} block"
        return context.doubt(node, message)
    if not qualifier_rules.check_global(context, qualified.nodes, storage):
        return
    if qualified.layout and layout_rules.check_names(context, qualified, storage, "member"):
        for name in ("stream", "xfb_buffer"):
            inherited = whole.layout.get(name, _default(context, storage, name))
            if inherited is not None and qualified.layout.get(name) not in (None, inherited):
                context.doubt(node, f"'{name}' must be {inherited}, as it is for the block")
        location = {"location": None} if "location" in whole.layout else {}
        own = Symbol(node.name, symbol.type, storage, layout=location | qualified.layout)
        own.block = symbol.block
        layout_rules.check_fit(context, node, own)
    if contains(symbol.type, is_opaque) or contains(symbol.type, is_cooperative):
        context.doubt(node, f"a block cannot hold a {symbol.type}")
    elif not node.name.startswith("gl_"):
        if storage in (Storage.IN, Storage.OUT):
            variable_rules.check_interface_type(context, node, symbol, in_block=True)
        if qualified.words:
            variable_rules.check_memory(context, node, symbol)
        if "perviewNV" not in symbol.qualifiers:
            is_run_time = storage is Storage.BUFFER and is_last
            variable_rules.check_sizes(context, node, symbol.type, is_run_time)


def _default(context: Context, storage: Storage, name: str) -> int | None:
    """What a statement like `layout(stream = 1) out;` has set. None if that depends on macros."""
    settings = context.stage_layouts.get((storage, name))
    if not settings:
        return 0
    value, condition = settings[-1]
    return value if condition is ALWAYS and isinstance(value, int) else None


def _packing(context: Context, whole: Symbol) -> str | None:
    if written := [name for name in whole.layout if name in PACKINGS]:
        return written[-1]
    value, condition = context.stage_layouts.get((whole.storage, "packing"), [("shared", ALWAYS)])[
        -1
    ]
    return str(value) if condition is ALWAYS else None


def _check_locations(
    context: Context, node: InterfaceBlock, whole: Symbol, members: list[Member], per_vertex: bool
) -> None:
    located = [member for member in members if "location" in member.qualified.layout]
    if not located:
        return
    if len(located) < len(members) and "location" not in whole.layout:
        context.doubt(node, f"'{node.name}' needs a location, or each of its members does")
    one = whole.type.element if per_vertex and isinstance(whole.type, Array) else whole.type
    if isinstance(one, Array):
        context.doubt(located[0].node, "a member of an array of blocks cannot have a location")


def _check_offsets(
    context: Context,
    node: InterfaceBlock,
    whole: Symbol,
    members: list[Member],
    packing: str | None,
) -> None:
    if not any("offset" in m.symbol.layout or "align" in m.symbol.layout for m in members):
        return
    if packing in ("shared", "packed"):
        return context.doubt(
            node, f"'offset' and 'align' need '{node.name}' to be std140 or std430"
        )
    if packing not in ("std140", "std430") or (whole.storage, "order") in context.stage_layouts:
        return
    end = 0
    for variable, qualified, symbol in members:
        if qualified.open_layout or contains(symbol.type, _has_open_size):
            return
        orders = [n for n in (*whole.layout, *qualified.layout) if n.endswith("_major")]
        size, alignment = extent(symbol.type, packing == "std140", orders[-1:] == ["row_major"])
        offset = qualified.layout.get("offset")
        if offset is not None and offset % alignment:
            problem = f"must be a multiple of {alignment}"
        elif offset is not None and offset < end:
            problem = f"must be at least {end}, where the member before it ends"
        else:
            end = round_up(offset or end, max(alignment, symbol.layout.get("align") or 1)) + size
            continue
        return context.doubt(variable, f"the offset of '{variable.name}' {problem}")


def _has_open_size(type_: Type) -> bool:
    return isinstance(type_, Array) and type_.is_open


def _check_builtin(
    context: Context, node: InterfaceBlock, whole: Symbol, members: list[Member]
) -> None:
    if node.name == "gl_PerFragment" and context.dialect.stage == "frag":
        return
    if node.name not in ("gl_PerVertex", *_INSTANCES) or whole.storage not in (
        Storage.IN,
        Storage.OUT,
    ):
        return context.doubt(node, f"names that start with 'gl_', like '{node.name}', are reserved")
    is_array = stage_layouts.is_per_vertex(context.dialect.stage, whole)
    wanted = _INSTANCES.get(node.name, f"gl_{whole.storage.value}" if is_array else "")
    is_nested = isinstance(whole.type, Array) and isinstance(whole.type.element, Array)
    if (node.instance.name if node.instance else "") != wanted or is_nested:
        form = f"as '{wanted}[]'" if wanted else "with no instance name"
        return context.doubt(node, f"this {node.name} must be redeclared {form}")
    builtin = builtin_variable(wanted, context.dialect)
    original = innermost(builtin.type) if builtin else None
    for variable, _, _ in members:
        if not variable.name.startswith("gl_") or (
            isinstance(original, Struct) and not original.find(variable.name)
        ):
            context.doubt(variable, f"{node.name} has no member '{variable.name}'")
