"""Declarations of variables and interface blocks, and statements made of qualifiers."""

from __future__ import annotations

from glslopt.analysis.constants import is_constant, is_open
from glslopt.language.builtins.entries import Builtin
from glslopt.language.payloads import payload_of
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import (
    FLOAT,
    INT,
    UNKNOWN,
    VOID,
    Numeric,
    Opaque,
    Struct,
    Type,
    contains,
    is_unsized,
)
from glslopt.passes.resolver import (
    block_rules,
    calls,
    expressions,
    layout_rules,
    names,
    payload_rules,
    pointers,
    qualifier_rules,
    stage_layouts,
    type_specs,
    variable_rules,
)
from glslopt.passes.resolver.context import Context
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.symbols import Constancy, Storage, Symbol

_RUN_TIME_GLOBALS = "GL_EXT_shader_non_constant_global_initializers"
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
    return Storage.PAYLOAD if payload_of(words) else Storage.GLOBAL


def variables(context: Context, node: nodes.Declaration) -> nodes.Declaration:
    problems = context.problems
    qualified = type_specs.Qualified(context, node.qualifiers)
    spec = type_specs.type_spec(context, node.spec)
    storage = storage_of(context, qualified.words)
    wants_precision = node.variables or qualified.precision
    precision = type_specs.precision_of(context, qualified, spec) if wants_precision else None
    well_qualified = not node.qualifiers or _check_qualifiers(context, qualified, storage)
    is_plain = storage is Storage.LOCAL or not node.qualifiers
    declared = []
    for variable in node.variables:
        dimensions, type_ = type_specs.with_dimensions(context, variable.dimensions, spec.type)
        if type_ is VOID:
            context.error(variable, f"'{variable.name}' cannot be void")
            type_ = UNKNOWN
        symbol = Symbol(variable.name, type_, storage, precision, qualified.words, qualified.layout)
        initializer = _initialize(context, variable, symbol)
        is_simple = is_plain and qualified.words.isdisjoint(qualifier_rules.MEMORY)
        if well_qualified and not (is_simple and type(symbol.type) is Numeric):
            variable_rules.check_variable(context, variable, symbol)
            if symbol.layout:
                layout_rules.check_fit(context, variable, symbol)
            if storage is Storage.PAYLOAD:
                payload_rules.declare(context, variable, symbol, symbol.name)
        elif not well_qualified and not context.lenient and context.condition is ALWAYS:
            symbol.type = UNKNOWN  # what its qualifiers would forbid is not worth an error
        symbol.pinned = problems != context.problems or isinstance(initializer, nodes.Text)
        symbol.pinned |= pointers.is_marked(symbol)
        symbol = names.declare_variable(context, variable, symbol)
        if not is_plain:
            stage_layouts.size_per_vertex(context, variable, symbol)
        declared.append(
            variable.replace(dimensions=dimensions, initializer=initializer, symbol=symbol)
        )
    return nodes.Declaration(qualified.nodes, spec, tuple(declared), span=node.span)


def _check_qualifiers(context: Context, qualified: type_specs.Qualified, storage: Storage) -> bool:
    if storage is Storage.LOCAL:
        return qualifier_rules.check_on(context, qualified.nodes, qualifier_rules.LOCAL)
    return qualifier_rules.check_global(
        context, qualified.nodes, storage
    ) and layout_rules.check_names(context, qualified, storage, "variable")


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
    if isinstance(variable.initializer, nodes.Text) and variable.initializer.text == "{}":
        return _zero(context, variable.initializer, symbol)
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
    elif dialect.es and not dialect.allows(_RUN_TIME_GLOBALS):
        if dialect.version == 100 and all(map(_browsers_allow_in_global, value.walk())):
            message = f"'{name}' starts from a run-time value, which browsers allow in {dialect}"
            context.report.warn(value.span, f"{message} and other drivers may not")
        else:
            context.require(value, _RUN_TIME_GLOBALS, "a global with a run-time initial value")
    return value


def _zero(context: Context, braces: nodes.Text, symbol: Symbol) -> nodes.Expression:
    """`= {}`. It means nothing apart from its variable, so the caller pins that."""
    if context.require(braces, "GL_EXT_null_initializer", "an empty initializer"):
        if contains(symbol.type, is_unsized):
            context.doubt(braces, f"'{symbol.name}' needs a size to start from zero")
    if "const" in symbol.qualifiers:
        symbol.constant = Constancy(is_open=True)
    return braces.replace(type=symbol.type)


def _browsers_allow_in_global(part: nodes.Node) -> bool:
    """Uniforms and other globals, under the operations that a constant expression may have."""
    if isinstance(part, nodes.Reference):
        is_shared = part.symbol and part.symbol.storage in (Storage.UNIFORM, Storage.GLOBAL)
        return bool(is_shared) and part.access is nodes.Access.READ
    if isinstance(part, nodes.Call):
        return isinstance(part.function, Builtin) and part.function.constant
    return True


def interface_block(context: Context, node: nodes.InterfaceBlock) -> nodes.InterfaceBlock:
    problems = context.problems
    qualified = type_specs.Qualified(context, node.qualifiers)
    members, fields, member_qualifiers = type_specs.members_of(context, node.members)
    block, storage = Struct(node.name, fields, is_block=True), storage_of(context, qualified.words)
    instance = node.instance
    dimensions, type_ = type_specs.with_dimensions(
        context, instance.dimensions if instance else (), block
    )
    whole = Symbol(
        instance.name if instance else "", type_, storage, None, qualified.words, qualified.layout
    )
    parts = {
        variable: block_rules.Member(variable, own, _member_symbol(whole, block, variable.name))
        for member, own in zip(members, member_qualifiers, strict=True)
        for variable in member.variables
    }
    if block_rules.check_head(context, node, qualified, storage):
        sure = [parts[v] for each in members if each.condition == ALWAYS for v in each.variables]
        block_rules.check_body(context, node, whole, sure)
        payload_rules.check_record(context, node, whole)
        if storage is Storage.PAYLOAD:
            payload_rules.declare(context, node, whole, node.name)
    names.declare_block(context, node, storage)
    is_doubtful = problems != context.problems

    def declare(variable: nodes.Variable, symbol: Symbol) -> nodes.Variable:
        symbol.pinned = is_doubtful or contains(symbol.type, _is_unknown)
        return variable.replace(symbol=names.declare_variable(context, variable, symbol))

    pointee = None
    if "buffer_reference" in qualified.layout:
        pointee = pointers.define(context, node, whole, block)
    if instance:
        instance = declare(instance.replace(dimensions=dimensions), whole)
        assert instance.symbol is not None
        stage_layouts.size_per_vertex(context, instance, instance.symbol)
    elif not pointee:
        outer, declared = context.condition, []
        for member in members:
            context.condition = outer if member.condition == ALWAYS else outer & member.condition
            variables = tuple([declare(v, parts[v].symbol) for v in member.variables])
            declared.append(member.replace(variables=variables))
        context.condition, members = outer, tuple(declared)
    return nodes.InterfaceBlock(
        qualified.nodes, node.name, members, instance, block, pointee, span=node.span
    )


def _member_symbol(whole: Symbol, block: Struct, name: str) -> Symbol:
    member = block.find(name)
    assert member is not None
    words, layout = whole.qualifiers | member.qualifiers, {**whole.layout, **member.layout}
    return Symbol(name, member.type, whole.storage, member.precision, words, layout, block=block)


def _is_unknown(type_: Type) -> bool:
    return type_ is UNKNOWN


def qualifier_statement(
    context: Context, node: nodes.QualifierStatement
) -> nodes.QualifierStatement:
    qualified = type_specs.Qualified(context, node.qualifiers)
    if "buffer_reference" in qualified.layout and node.targets:  # a forward declaration
        layout_rules.check_names(context, qualified, storage_of(context, qualified.words), "block")
        for target in node.targets:
            pointers.declare(context, target, target.name)
        return node.replace(qualifiers=qualified.nodes)
    targets = tuple([_requalify(context, qualified, target) for target in node.targets])
    if context.scopes.depth and (qualified.words != {"precise"} or not targets):
        context.error(node, f"this '{node.qualifiers[0].word}' statement must be at global scope")
    elif not targets:
        storage = storage_of(context, qualified.words)
        if qualifier_rules.check_defaults(context, qualified.nodes, storage):
            layout_rules.check_names(context, qualified, storage, "default")
            stage_layouts.apply(context, node, qualified, storage)
    return nodes.QualifierStatement(qualified.nodes, targets, span=node.span)


def _requalify(
    context: Context, qualified: type_specs.Qualified, written: nodes.Reference
) -> nodes.Reference:
    """One name in `invariant a, b;`."""
    name = written.name
    earlier = context.scopes.lookup(name, context.condition) or context.builtin(name)
    was_used = earlier in context.used
    target = expressions.resolve(context, written)
    assert isinstance(target, nodes.Reference)
    symbol = target.symbol
    if symbol is None:
        return target
    if other := qualified.words - {"invariant", "precise"}:
        context.doubt(target, f"'{min(other)}' cannot be added to '{name}' after it is declared")
        symbol.pinned = True
        return target
    if not context.scopes.depth and symbol.type is not UNKNOWN:
        qualifier_rules.check_global(context, qualified.nodes, symbol.storage)
    if was_used and "invariant" in qualified.words - symbol.qualifiers:
        context.error(target, f"'{name}' must be made invariant before it is used")
    symbol.qualifiers |= qualified.words
    return target


def default_precision(context: Context, node: nodes.DefaultPrecision) -> nodes.DefaultPrecision:
    spec = type_specs.type_spec(context, node.spec)
    if node.precision not in PRECISIONS:
        context.error(node, f"expected lowp, mediump or highp, found '{node.precision}'")
    elif spec.type in (FLOAT, INT) or isinstance(spec.type, Opaque):
        context.scopes.declare(f"precision {spec.type.name}", node.precision, context.condition)
    elif spec.type is not UNKNOWN:
        context.error(spec, f"a default precision is for float, int or a handle, not {spec.type}")
    return node.replace(spec=spec)
