"""Entering names into a scope: clashes, redeclarations, and alternatives in open conditionals."""

from __future__ import annotations

from glslopt.language.types import UNKNOWN, Array, Pointer, Struct, Type, innermost
from glslopt.passes.resolver.context import Context
from glslopt.passes.resolver.scopes import Entry
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import InterfaceBlock, Node, TypeSpec
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_REDECLARABLE = """
    gl_FragCoord gl_FragDepth gl_TexCoord gl_ClipDistance gl_CullDistance gl_Color
    gl_SecondaryColor gl_FrontColor gl_BackColor gl_FrontSecondaryColor gl_BackSecondaryColor
    gl_LastFragData gl_Layer gl_SampleMask gl_Position gl_PointSize gl_ClipVertex
    gl_FogFragCoord gl_TessLevelOuter gl_TessLevelInner gl_ViewportIndex gl_PrimitiveID
    gl_FragStencilRefARB gl_PrimitiveIndicesNV gl_PrimitivePointIndicesEXT
    gl_PrimitiveLineIndicesEXT gl_PrimitiveTriangleIndicesEXT gl_PrimitiveShadingRateEXT
""".split()


def check_name(context: Context, node: Node, name: str) -> None:
    if name.startswith("gl_"):
        context.doubt(node, f"names that start with 'gl_', like '{name}', are reserved")


def clash(context: Context, node: Node, name: str, entry: Entry) -> None:
    """Report a second declaration, for the settings under which both exist."""
    when = context.condition & entry.condition
    context.problems += 1
    context.report.error(node.span, _redeclared(name), when)


def _redeclared(name: str) -> str:
    return f"'{name}' is already declared in this scope"


def coexists(context: Context, entry: Entry) -> bool:
    return entry.condition is ALWAYS or (entry.condition & context.condition).is_possible


def declare_block(context: Context, node: InterfaceBlock, storage: Storage) -> None:
    """A block's name may be used again only by a block of another kind."""
    entries = [e for e in context.scopes.here(node.name) if not isinstance(e.meaning, Pointer)]
    for kind, condition in context.blocks.get(node.name, ()):
        if kind is storage:
            entries.append(Entry(node.name, condition, 0))
    for entry in entries:
        if coexists(context, entry):
            clash(context, node, node.name, entry)
    context.blocks.setdefault(node.name, []).append((storage, context.condition))


def check_not_a_block(context: Context, node: Node, name: str) -> None:
    for _, condition in () if context.scopes.depth else context.blocks.get(name, ()):
        if (condition & context.condition).is_possible:
            return clash(context, node, name, Entry(name, condition, 0))


def declare_type(context: Context, spec: TypeSpec, type_: Type) -> Type:
    """The type to use: an equal one from another arm stands for both."""
    check_name(context, spec, spec.name)
    check_not_a_block(context, spec, spec.name)
    for entry in context.scopes.here(spec.name):
        if coexists(context, entry):
            clash(context, spec, spec.name, entry)
        elif isinstance(entry.meaning, Struct) and _same_members(entry.meaning, type_):
            type_ = entry.meaning
    context.scopes.declare(spec.name, type_, context.condition)
    return type_


def _same_members(first: Struct, second: Type) -> bool:
    def describe(struct: Struct) -> list[tuple[str, Type, object]]:
        return [(member.name, member.type, member.precision) for member in struct.fields]

    return isinstance(second, Struct) and describe(first) == describe(second)


def declare_variable(context: Context, node: Node, symbol: Symbol) -> Symbol:
    """The symbol to use, which is an earlier one for a redeclaration or an alternative."""
    name = symbol.name
    if name.startswith("gl_") and not node.span.source.hosted:
        if context.scopes.depth == 0 and (builtin := context.builtin(name)):
            return _redeclare_builtin(context, node, builtin, symbol)
        check_name(context, node, name)
        symbol.pinned = True
    # Mesa lets a block's instance, or one of its members, share the block's name.
    if name in context.blocks and not symbol.block and innermost(symbol.type).name != name:
        check_not_a_block(context, node, name)
    for entry in reversed(context.scopes.here(name)):
        earlier = entry.meaning
        is_alternative = isinstance(earlier, Symbol) and _are_alternatives(earlier, symbol)
        if not coexists(context, entry):
            if is_alternative and isinstance(earlier, Symbol):
                symbol = _merge_alternatives(earlier, symbol)
        elif isinstance(earlier, Symbol) and _gives_size(earlier, symbol):
            resize(context, node, earlier, symbol.type)
            return earlier
        elif not (isinstance(earlier, FunctionSymbol) and context.dialect.allows("110-110")):
            when = context.condition & entry.condition
            if is_alternative and isinstance(earlier, Symbol) and when != ALWAYS:
                # Where only one of them exists they are alternatives. Elsewhere nothing matters.
                context.report.error(node.span, _redeclared(name), when)
                symbol = _merge_alternatives(earlier, symbol)
                continue
            clash(context, node, name, entry)
            symbol.pinned = True
            if isinstance(earlier, Symbol):
                earlier.pinned = True
                symbol.type = (
                    UNKNOWN if symbol.type != earlier.type and when == ALWAYS else symbol.type
                )
            break
    symbol.pinned = symbol.pinned or symbol.type is UNKNOWN or name in context.unsure_names
    if symbol.constant and name in context.open_macros:  # as in `#ifndef PI`, `const float PI`
        symbol.constant.is_open = True
    context.scopes.declare(name, symbol, context.condition)
    return symbol


def _are_alternatives(first: Symbol, second: Symbol) -> bool:
    """Declarations that differ by no more than qualifiers and values can share one symbol."""
    return (
        (first.type, first.storage) == (second.type, second.storage)
        and bool(first.constant) == bool(second.constant)
        and ("const" in first.qualifiers) == ("const" in second.qualifiers)
    )


def _merge_alternatives(earlier: Symbol, later: Symbol) -> Symbol:
    earlier.has_alternatives = True
    earlier.pinned = earlier.pinned or later.pinned
    earlier.qualifiers |= later.qualifiers
    earlier.layout = {**later.layout, **earlier.layout}
    if earlier.constant:
        earlier.constant.is_open = True
    return earlier


def _gives_size(earlier: Symbol, later: Symbol) -> bool:
    before, after = earlier.type, later.type
    return (
        isinstance(before, Array)
        and isinstance(after, Array)
        and before.size is None
        and before.element == after.element
        and earlier.storage is later.storage
    )


def resize(context: Context, node: Node, symbol: Symbol, type_: Type) -> None:
    highest = context.highest_index.get(symbol, 0)
    if isinstance(type_, Array) and type_.size and not type_.is_open and highest >= type_.size:
        context.error(
            node, f"'{symbol.name}' was used with index {highest}, so {type_} is too small"
        )
    symbol.type = type_


def _check_layout_is_settled(
    context: Context, node: Node, builtin: Symbol, layout: frozenset[str]
) -> None:
    """The layout changes what the variable means, so every use must see the same one."""
    before, condition = context.redeclared.get(builtin, (None, ALWAYS))
    if before is None and builtin in context.used:
        context.error(node, f"'{builtin.name}' must be redeclared before it is used")
    elif before not in (None, layout) and context.condition.implies(condition):
        context.error(node, f"'{builtin.name}' was redeclared before with another layout")
    context.redeclared[builtin] = layout, context.condition


def _redeclare_builtin(context: Context, node: Node, builtin: Symbol, written: Symbol) -> Symbol:
    name, before, after = builtin.name, builtin.type, written.type
    is_block = isinstance(innermost(after), Struct)
    if isinstance(before, Array) and isinstance(after, Array):
        same = before.element == after.element or is_block
    else:
        same = before == after
    # gl_LastFragData is redeclared with no storage qualifier.
    same_storage = written.storage is builtin.storage or name == "gl_LastFragData"
    if name not in _REDECLARABLE and not (is_block or written.block):
        context.doubt(node, f"'{name}' cannot be redeclared")
    elif after is not UNKNOWN and not (same and same_storage):
        context.doubt(node, f"'{name}' must be redeclared as '{builtin.storage.value} {before}'")
    else:
        if name in ("gl_FragCoord", "gl_FragDepth"):
            _check_layout_is_settled(context, node, builtin, frozenset(written.layout))
        if is_block or (isinstance(after, Array) and after.size):
            resize(context, node, builtin, after)
        builtin.qualifiers |= written.qualifiers
        builtin.layout = {**builtin.layout, **written.layout}
        builtin.precision = written.precision or builtin.precision
    return builtin
