"""Declarations of variables and interface blocks, and statements made of qualifiers."""

from __future__ import annotations

from glslopt.analysis.constants import is_constant, is_open
from glslopt.language.types import (
    FLOAT,
    INT,
    PRECISIONS,
    UNKNOWN,
    VOID,
    Opaque,
    Struct,
    Type,
    contains,
    is_unsized,
)
from glslopt.passes.resolver import calls, expressions, names, stage_layouts, type_specs
from glslopt.passes.resolver.context import Context
from glslopt.tree import nodes
from glslopt.tree.symbols import Constancy, Storage, Symbol

_STORAGES = {storage.value: storage for storage in Storage} | {
    "attribute": Storage.IN,
    "inout": Storage.OUT,  # framebuffer fetch
}


def storage_of(context: Context, words: frozenset[str]) -> Storage:
    if context.scopes.depth:
        return Storage.LOCAL
    for word in ("in", "out", "inout", "uniform", "buffer", "shared", "attribute"):
        if word in words:
            return _STORAGES[word]
    if "varying" in words:
        return Storage.IN if context.dialect.stage == "frag" else Storage.OUT
    return Storage.GLOBAL


def variables(context: Context, node: nodes.Declaration) -> nodes.Declaration:
    problems = context.problems
    qualified = type_specs.Qualified(context, node.qualifiers)
    spec = type_specs.type_spec(context, node.spec)
    storage = storage_of(context, qualified.words)
    precision = type_specs.precision_of(context, qualified, spec) if node.variables else None
    declared = []
    for variable in node.variables:
        dimensions, type_ = type_specs.with_dimensions(context, variable.dimensions, spec.type)
        if type_ is VOID:
            context.error(variable, f"'{variable.name}' cannot be void")
            type_ = UNKNOWN
        symbol = Symbol(variable.name, type_, storage, precision, qualified.words, qualified.layout)
        initializer = _initialize(context, variable, symbol)
        symbol.pinned = problems != context.problems
        symbol = names.declare_variable(context, variable, symbol)
        stage_layouts.size_per_vertex(context, variable, symbol)
        declared.append(
            nodes.Variable(variable.name, dimensions, initializer, symbol, span=variable.span)
        )
    return nodes.Declaration(qualified.nodes, spec, tuple(declared), span=node.span)


def _initialize(
    context: Context, variable: nodes.Variable, symbol: Symbol
) -> nodes.Expression | None:
    """Resolve the initializer, before the name is in scope, and complete the symbol from it."""
    name, dialect, is_const = variable.name, context.dialect, "const" in symbol.qualifiers
    if variable.initializer is None:
        if is_const:
            context.error(variable, f"the constant '{name}' needs a value")
            symbol.type = UNKNOWN
        return None
    problems = context.problems
    value = calls.initializer(context, variable.initializer, symbol.type)
    if value.type is not symbol.type:
        symbol.type = type_specs.sized_like(symbol.type, value.type)
        value = expressions.coerce(context, value, symbol.type, f"the initial value of '{name}'")
        if variable.dimensions:
            context.require(variable, expressions.WHOLE_ARRAYS, "an array's initializer")
    if problems != context.problems:
        if is_const or contains(symbol.type, is_unsized):
            symbol.type = UNKNOWN  # so that its uses draw no further errors
        return value
    if symbol.storage is Storage.LOCAL and not is_const:
        return value
    if is_constant(value, commas=dialect.allows("110-420 | 100-100es")):
        if is_const:
            specialized = "constant_id" in symbol.layout
            symbol.constant = Constancy(value, None, specialized or is_open(value))
    elif symbol.storage is Storage.LOCAL:
        context.require(
            value, "420 | GL_ARB_shading_language_420pack", "a const with a run-time value"
        )
    elif is_const or symbol.storage is Storage.UNIFORM:
        context.doubt(value, f"the initial value of '{name}' must be a constant expression")
    elif dialect.es:
        rule = "GL_EXT_shader_non_constant_global_initializers"
        context.require(value, rule, "a global with a run-time initial value")
    return value


def interface_block(context: Context, node: nodes.InterfaceBlock) -> nodes.InterfaceBlock:
    qualified = type_specs.Qualified(context, node.qualifiers)
    members, fields = type_specs.members_of(context, node.members)
    block, storage = Struct(node.name, fields, is_block=True), storage_of(context, qualified.words)
    if context.scopes.depth:
        context.error(node, "an interface block must be at global scope")
    elif storage in (Storage.GLOBAL, Storage.SHARED):
        context.doubt(node, f"the block '{node.name}' must be in, out, uniform or buffer")
    for entry in context.scopes.here(node.name):
        if names.coexists(context, entry):
            names.clash(context, node, node.name, entry)

    def declare(variable: nodes.Variable, symbol: Symbol) -> nodes.Variable:
        symbol.pinned = contains(symbol.type, _is_unknown)
        symbol = names.declare_variable(context, variable, symbol)
        if (symbol.block is None and not symbol.builtin) or node.instance:
            stage_layouts.size_per_vertex(context, variable, symbol)
        return variable.replace(symbol=symbol)

    def declare_member(variable: nodes.Variable) -> nodes.Variable:
        member = block.find(variable.name)
        assert member is not None
        words = qualified.words | member.qualifiers
        layout = {**qualified.layout, **member.layout}
        symbol = Symbol(
            member.name, member.type, storage, member.precision, words, layout, block=block
        )
        return declare(variable, symbol)

    instance = node.instance
    if instance:
        dimensions, type_ = type_specs.with_dimensions(context, instance.dimensions, block)
        symbol = Symbol(instance.name, type_, storage, None, qualified.words, qualified.layout)
        instance = declare(instance.replace(dimensions=dimensions), symbol)
    else:
        members = tuple(
            m.replace(variables=tuple(map(declare_member, m.variables))) for m in members
        )
    return nodes.InterfaceBlock(
        qualified.nodes, node.name, members, instance, block, span=node.span
    )


def _is_unknown(type_: Type) -> bool:
    return type_ is UNKNOWN


def qualifier_statement(
    context: Context, node: nodes.QualifierStatement
) -> nodes.QualifierStatement:
    qualified = type_specs.Qualified(context, node.qualifiers)
    targets = []
    for written in node.targets:
        was_used = context.used.copy() if "invariant" in qualified.words else set()
        target = expressions.resolve(context, written)
        assert isinstance(target, nodes.Reference)
        if target.symbol in was_used and "invariant" not in target.symbol.qualifiers:
            context.error(target, f"'{target.name}' must be made invariant before it is used")
        if target.symbol:
            target.symbol.qualifiers |= qualified.words
        targets.append(target)
    if not node.targets:
        stage_layouts.apply(context, node, qualified, storage_of(context, qualified.words))
    return nodes.QualifierStatement(qualified.nodes, tuple(targets), span=node.span)


def default_precision(context: Context, node: nodes.DefaultPrecision) -> nodes.DefaultPrecision:
    spec = type_specs.type_spec(context, node.spec)
    if node.precision not in PRECISIONS:
        context.error(node, f"expected lowp, mediump or highp, found '{node.precision}'")
    elif spec.type in (FLOAT, INT) or isinstance(spec.type, Opaque):
        context.scopes.declare(f"precision {spec.type.name}", node.precision, context.condition)
    elif spec.type is not UNKNOWN:
        context.error(spec, f"a default precision is for float, int or a handle, not {spec.type}")
    return node.replace(spec=spec)
