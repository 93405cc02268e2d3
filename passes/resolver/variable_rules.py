"""Which types a variable may have, given where it is stored."""

from __future__ import annotations

from glslopt.language.dialect import NEVER
from glslopt.language.layout_qualifiers import FORMATS
from glslopt.language.stages import Stage
from glslopt.language.types import (
    UNKNOWN,
    Array,
    Numeric,
    Opaque,
    Pointer,
    Struct,
    Type,
    contains,
    innermost,
    is_cooperative,
    is_opaque,
    is_stateful,
    is_unsized,
)
from glslopt.passes.resolver import payload_rules
from glslopt.passes.resolver.context import Context
from glslopt.passes.resolver.qualifier_rules import MEMORY
from glslopt.passes.resolver.stage_layouts import PER_PRIMITIVE, PER_VERTEX, is_per_vertex
from glslopt.tree.nodes import Node, Text, Variable
from glslopt.tree.symbols import Storage, Symbol

_INTEGERS = "130 | 300es | GL_EXT_gpu_shader4"
# For each kind of interface, the rule under which it may hold each trait. Others are always fine.
_VERTEX_INPUT = {
    "a bool": NEVER,
    "a struct": NEVER,
    "an integer": _INTEGERS,
    "a double": "410 | GL_ARB_vertex_attrib_64bit",
    "an array": "150",
}
_FRAGMENT_OUTPUT = {
    "a bool": NEVER,
    "a struct": NEVER,
    "a matrix": NEVER,
    "a double": NEVER,
    "an array of arrays": "110",
}
_BETWEEN_STAGES = {
    "a bool": NEVER,
    "an integer": _INTEGERS,
    "a struct": "150 | 300es",
}
_NESTED_STRUCT = "a struct nested with arrays or structs"
# ES has these only between the stages that come after the vertex shader and before rasterizing.
_FIRST_OR_LAST = _BETWEEN_STAGES | {"an array of arrays": "110", _NESTED_STRUCT: "110"}
_KIND_TRAITS = {"bool": "a bool", "double": "a double"}
_NOT_INTERPOLATED = ("flat", *PER_VERTEX, *PER_PRIMITIVE)


def check_variable(context: Context, node: Variable, symbol: Symbol) -> None:
    """For a variable outside any block, once its initializer has completed its type."""
    name, type_, storage = symbol.name, symbol.type, symbol.storage
    if type_ is UNKNOWN or name.startswith("gl_"):
        return
    problems = context.problems
    if storage is Storage.BUFFER:
        context.doubt(node, f"the buffer variable '{name}' must be in a block")
    elif is_stateful(type_):
        payload_rules.check_stateful(context, node, symbol)
    elif storage is not Storage.UNIFORM and contains(type_, is_opaque):
        context.doubt(node, f"'{name}' must be a uniform, since {type_} is or holds a handle")
    elif not symbol.is_local and storage is not Storage.GLOBAL and contains(type_, is_cooperative):
        context.doubt(node, f"the {storage.value} variable '{name}' cannot be a cooperative matrix")
    elif storage in (Storage.IN, Storage.OUT):
        check_interface_type(context, node, symbol, in_block=False)
    elif isinstance(handle := innermost(type_), Opaque):
        _check_handle(context, node, symbol, handle)
    if node.initializer and problems == context.problems:
        _check_may_initialize(context, node, symbol)
    if problems == context.problems:
        check_memory(context, node, symbol)
        if "perviewNV" not in symbol.qualifiers:  # which adds a dimension that needs no size
            check_sizes(context, node, type_, is_per_vertex(context.dialect.stage, symbol))


def check_sizes(context: Context, node: Variable, type_: Type, sized_later: bool) -> None:
    if not isinstance(type_, Array):
        return
    inner = type_.element
    while isinstance(inner, Array) and inner.size:
        inner = inner.element
    if is_unsized(inner):
        context.doubt(node, f"only the first dimension of '{node.name}' may be left without a size")
    elif type_.size is None and context.dialect.es and not sized_later:
        if not context.dialect.allows("GL_EXT_nonuniform_qualifier"):
            context.doubt(node, f"the array '{node.name}' needs a size in {context.dialect}")


def check_memory(context: Context, node: Node, symbol: Symbol) -> None:
    base = innermost(symbol.type)
    is_image = base is UNKNOWN or (isinstance(base, Opaque) and base.family == "image")
    is_block = symbol.block is not None or (isinstance(base, Struct) and base.is_block)
    # glslang also takes them on a uniform block, and on a parameter for a member of a buffer.
    if is_image or isinstance(base, Pointer) or (is_block and symbol.storage is Storage.UNIFORM):
        return
    if symbol.is_local and context.dialect.vulkan:
        return
    if symbol.storage not in (Storage.BUFFER, Storage.PARAMETER):
        if words := symbol.qualifiers & MEMORY:
            context.doubt(node, f"'{min(words)}' is only for images and buffers")


def _check_may_initialize(context: Context, node: Variable, symbol: Symbol) -> None:
    if symbol.storage is Storage.SHARED and isinstance(node.initializer, Text):
        return  # `= {}`
    if symbol.storage in (Storage.IN, Storage.OUT, Storage.SHARED, Storage.PAYLOAD):
        what = f"the '{symbol.storage.value}' variable '{symbol.name}'"
        context.doubt(node, f"{what} cannot have an initial value")
    elif contains(symbol.type, is_opaque):
        context.doubt(node, f"a {symbol.type} cannot have an initial value")
    elif symbol.storage is Storage.UNIFORM:
        context.require(node, "120", f"an initial value for the uniform '{symbol.name}'")


def _check_handle(context: Context, node: Variable, symbol: Symbol, handle: Opaque) -> None:
    name, words = symbol.name, symbol.qualifiers
    if handle.family == "atomic" and "binding" not in symbol.layout:
        context.error(node, f"the counter '{name}' needs 'layout(binding = ...)'")
    elif handle.family == "subroutine" and "subroutine" not in words:
        context.error(node, f"'{name}' must be declared 'subroutine uniform'")
    elif handle.family == "image" and context.dialect.es and "writeonly" not in words:
        formats = FORMATS.keys() & symbol.layout
        if not formats and not context.dialect.allows("GL_EXT_shader_image_load_formatted"):
            context.doubt(node, f"the image '{name}' needs a format, as in 'layout(rgba8)'")
        elif formats - {"r32f", "r32i", "r32ui"} and "readonly" not in words:
            context.doubt(node, f"the {min(formats)} image '{name}' must be readonly or writeonly")


def lacks_varyings(stage: Stage, storage: Storage, block_words: frozenset[str]) -> bool:
    """Whether the stage can have no inputs, or no outputs, of its own."""
    if storage not in (Storage.IN, Storage.OUT) or "taskNV" in block_words:
        return False
    return not stage.has_varyings or stage == "task" or (stage == "mesh" and storage is Storage.IN)


def check_interface_type(context: Context, node: Variable, symbol: Symbol, in_block: bool) -> None:
    """For an input or output of the shader's own."""
    stage, is_input = context.dialect.stage, symbol.storage is Storage.IN
    role = f"{'input' if is_input else 'output'} '{symbol.name}'"
    what = f"the {stage.long_name} {role}"
    if lacks_varyings(stage, symbol.storage, symbol.qualifiers if in_block else frozenset()):
        message = f"a {stage.long_name} shader cannot declare the {role}"
        if stage == "comp":
            return context.doubt(node, message)
        return context.report.warn(node.span, message)  # glslang compiles it
    if stage == ("vert" if is_input else "frag"):
        rules = _VERTEX_INPUT if is_input else _FRAGMENT_OUTPUT
    elif in_block:
        rules = {}
    else:
        rules = _FIRST_OR_LAST if stage in ("vert", "frag") else _BETWEEN_STAGES
    traits = _traits(symbol.type)
    for trait, rule in rules.items():
        if trait in traits and not context.dialect.allows(rule):
            if rule == NEVER:
                return context.doubt(node, f"{what} cannot be or hold {trait}")
            context.require(node, rule, f"{trait} as {what}")
            return
    if stage == "frag" and is_input and symbol.qualifiers.isdisjoint(_NOT_INTERPOLATED):
        if exact := traits & {"an integer", "a double"}:
            context.doubt(node, f"{what} must be 'flat', since it is or holds {min(exact)}")
    elif "inout" in symbol.qualifiers and "noncoherent" not in symbol.layout:
        rule = "GL_EXT_shader_framebuffer_fetch"
        context.require(node, rule, "'inout' without 'layout(noncoherent)'")


def _traits(type_: Type) -> set[str]:
    found = set()

    def note(part: Type) -> bool:
        if isinstance(part, Numeric):
            found.add("an integer" if part.is_integer else _KIND_TRAITS.get(part.kind, "a float"))
            if part.is_matrix:
                found.add("a matrix")
        elif isinstance(part, Array):
            found.add("an array")
            if isinstance(part.element, Array):
                found.add("an array of arrays")
        elif isinstance(part, Struct):
            found.add("a struct")
            if part is not type_ or any(isinstance(m.type, Array) for m in part.fields):
                found.add(_NESTED_STRUCT)
        return False

    contains(type_, note)
    return found
