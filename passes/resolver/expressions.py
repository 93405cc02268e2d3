"""Binding and typing expressions. An operand of unknown type silences errors about its parent."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from glslopt.analysis.constants import fixed_integer, is_constant
from glslopt.language import typing_rules as rules
from glslopt.language.builtins.variables import variable_names, variable_rules
from glslopt.language.dialect import unavailable
from glslopt.language.signatures import converts
from glslopt.language.types import (
    BOOL,
    INT,
    UNKNOWN,
    VOID,
    Array,
    Cooperative,
    Numeric,
    Opaque,
    Pointer,
    Struct,
    Type,
    contains,
    innermost,
    is_array,
    is_cooperative,
    is_opaque,
    is_pointer,
    is_unsized,
    numeric,
)
from glslopt.passes.resolver import calls, declarations, nonuniform, pointers
from glslopt.passes.resolver.context import Context, quote, suggestion
from glslopt.passes.resolver.places import check_readable, mark_target
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression
from glslopt.tree.symbols import Storage, Symbol

_ALPHABETS = ("xyzw", "rgba", "stpq")
_READ = Access.READ
_INTEGER_OPERATORS = "130 | 300es | GL_EXT_gpu_shader4"
WHOLE_ARRAYS = "120 | 300es"
_PACK_420 = "420 | GL_ARB_shading_language_420pack"
_DYNAMIC_HANDLES = "400 | 320es | GL_ARB_gpu_shader5 | GL_EXT_gpu_shader5"


def resolve(context: Context, node: Expression) -> Expression:
    """Resolve an expression that may be only written to, or only passed on."""
    return _RESOLVERS[type(node)](context, node)


def value(context: Context, node: Expression) -> Expression:
    """Resolve an expression whose value is read."""
    result = _RESOLVERS[type(node)](context, node)
    if context.has_memory_qualifiers:
        check_readable(context, result)
    return result


def convert(node: Expression, type_: Type) -> Expression:
    if node.type == type_ or not isinstance(type_, Numeric):
        return node
    return nodes.Convert(node, type=type_, span=node.span)


def coerce(context: Context, node: Expression, type_: Type, what: str) -> Expression:
    """Convert a resolved expression to the type that its place needs, or report that it is not."""
    if converts(node.type, type_, context.dialect) or _may_match(node.type, type_):
        return convert(node, type_)
    if node.type is not UNKNOWN and type_ is not UNKNOWN:
        context.error(node, f"{what} must be {type_}, but {quote(node)} is {node.type}")
    context.problems += 1
    context.pin(nodes.ExpressionStatement(node))
    return node


def _may_match(first: Type, second: Type) -> bool:
    """Arrays with open sizes may be equal under the real values, if not under the defaults."""
    if isinstance(first, Array) and isinstance(second, Array):
        sizes_fit = first.size == second.size or first.is_open or second.is_open
        return sizes_fit and _may_match(first.element, second.element)
    return first == second or (isinstance(first, Cooperative) and first.may_equal(second))


def condition(context: Context, node: Expression) -> Expression:
    return coerce(context, value(context, node), BOOL, "a condition")


def _same(context: Context, node: Expression) -> Expression:
    return node


def _reference(context: Context, node: nodes.Reference) -> Expression:
    name = node.name
    symbol = context.scopes.lookup(name, context.condition)
    if symbol is None:
        symbol = context.builtin(name) if name.startswith("gl_") else context.open_value(name)
    if not isinstance(symbol, Symbol):
        if symbol is None and not context.scopes.visible(name, context.condition):
            _report_undeclared(context, node)
        else:
            context.exposed.add(name)  # an extension may take a function as an argument
            context.doubt(node, f"'{name}' is a {'type' if symbol else 'function'}, not a variable")
        return nodes.Reference(name, span=node.span)
    context.used.add(symbol)
    if name == "gl_WorkGroupSize" and symbol.builtin and not context.has_group_size:
        if not context.dialect.vulkan:
            context.doubt(node, f"'{name}' needs 'layout(local_size_x = ...) in;' before it")
    if symbol.type is UNKNOWN:
        context.problems += 1
    return node.replace(symbol=symbol, type=symbol.type, access=_READ)


def _report_undeclared(context: Context, node: nodes.Reference) -> None:
    name = node.name
    if availability := variable_rules(name):
        context.undeclared(node, name, f"'{name}' {unavailable(context.dialect, availability)}")
    else:
        known = variable_names() if name.startswith("gl") else ()
        context.undeclared(node, name, f"'{name}' is not declared", known)


def _unary(context: Context, node: nodes.Unary) -> Expression:
    operand = value(context, node.operand)
    type_ = rules.unary_type(node.op, operand.type)
    if node.op == "~":
        context.require(node, _INTEGER_OPERATORS, "the operator '~'")
    if type_ is None and operand.type is not UNKNOWN:
        context.error(node, f"'{node.op}' cannot be applied to {operand.type}")
    result = node.replace(operand=operand, type=type_ or UNKNOWN)
    return result if type_ else context.untyped(result)


def _increment(context: Context, node: nodes.Increment) -> Expression:
    target = value(context, node.target)
    type_ = rules.unary_type("-", target.type)
    if type_:
        target = mark_target(context, target, Access.READ_WRITE)
    elif target.type is not UNKNOWN:
        context.error(node, f"'{node.op}' cannot be applied to {target.type}")
    result = nodes.Increment(node.op, target, node.prefix, type=type_ or UNKNOWN, span=node.span)
    return result if type_ else context.untyped(result)


def _balance(
    context: Context, left: Expression, right: Expression
) -> tuple[Expression, Expression]:
    """Convert one operand to the other's kind, where the dialect allows it."""
    a, b = left.type, right.type
    if isinstance(a, Numeric) and isinstance(b, Numeric) and a.kind != b.kind:
        kind = rules.common_kind(a, b, context.dialect)
        if kind is not None:
            return convert(left, a.of_kind(kind)), convert(right, b.of_kind(kind))
    return left, right


def _operate(
    context: Context, node: Expression, op: str, left: Expression, right: Expression
) -> tuple[Expression, Expression, Type | None]:
    if op in rules.INTEGER_OPERATORS:
        context.require(node, _INTEGER_OPERATORS, f"the operator '{op}'")
    a, b = (left, right) if op in rules.SHIFTS else _balance(context, left, right)
    type_ = rules.binary_type(op, a.type, b.type)
    if a.type is UNKNOWN or b.type is UNKNOWN:
        return left, right, None
    if type_ is None:
        context.error(node, f"'{op}' cannot be applied to {left.type} and {right.type}")
        return left, right, None
    if op in rules.EQUALITY and not isinstance(a.type, Numeric):
        _check_whole_value(context, node, a.type, "compared")
        if contains(a.type, is_pointer) or contains(a.type, is_cooperative):
            context.doubt(node, f"a value of type {a.type} cannot be compared")
    elif is_pointer(a.type) or is_pointer(b.type):
        pointers.check_arithmetic(context, node, a.type, b.type)
    return a, b, type_


def _check_whole_value(context: Context, node: Expression, type_: Type, verb: str) -> None:
    if type_ is VOID or contains(type_, is_opaque) or contains(type_, is_unsized):
        context.doubt(node, f"a value of type {type_} cannot be {verb}")
    elif isinstance(type_, Array) or (context.dialect.es and contains(type_, is_array)):
        context.require(node, WHOLE_ARRAYS, f"an array that is {verb} as a whole")


def _binary(context: Context, node: nodes.Binary) -> Expression:
    left, right = value(context, node.left), value(context, node.right)
    left, right, type_ = _operate(context, node, node.op, left, right)
    result = node.replace(left=left, right=right, type=type_ or UNKNOWN)
    return result if type_ else context.untyped(result)


def _assign(context: Context, node: nodes.Assign) -> Expression:
    problems = context.problems
    target = (resolve if node.op == "=" else value)(context, node.target)
    stored = value(context, node.value)
    if node.op == "=":
        if stored.type is not target.type:
            stored = coerce(context, stored, target.type, f"a value assigned to {quote(target)}")
        if not isinstance(target.type, Numeric) and problems == context.problems:
            _check_whole_value(context, node, target.type, "assigned")
    else:
        _, stored, type_ = _operate(context, node, node.op[:-1], target, stored)
        if type_ and type_ != target.type:
            context.error(
                node, f"'{node.op}' gives {type_}, which cannot be stored in {target.type}"
            )
    target = mark_target(context, target, Access.WRITE if node.op == "=" else Access.READ_WRITE)
    result = node.replace(target=target, value=stored, type=target.type)
    return result if problems == context.problems else context.untyped(result)


def _ternary(context: Context, node: nodes.Ternary) -> Expression:
    test = condition(context, node.condition)
    then, otherwise = value(context, node.then), value(context, node.otherwise)
    a, b = _balance(context, then, otherwise)
    if UNKNOWN not in (a.type, b.type):
        if a.type != b.type:
            context.error(
                node, f"the arms of '?:' differ in type: {then.type} and {otherwise.type}"
            )
        elif not isinstance(a.type, Numeric) and a.type is not VOID:
            _check_whole_value(context, node, a.type, "chosen by '?:'")
    if a.type != b.type or test.type is not BOOL:
        return context.untyped(nodes.Ternary(test, then, otherwise, span=node.span))
    return nodes.Ternary(test, a, b, type=a.type, span=node.span)


def _comma(context: Context, node: nodes.Comma) -> Expression:
    left, right = resolve(context, node.left), value(context, node.right)
    return nodes.Comma(left, right, type=right.type, span=node.span)


def _member(context: Context, node: nodes.Member) -> Expression:
    base = resolve(context, node.base)
    if isinstance(base.type, Pointer):
        base = pointers.dereference(context, base)
    type_ = base.type
    if isinstance(type_, Struct):
        if member := type_.find(node.name):
            context.problems += member.type is UNKNOWN
            return node.replace(base=base, type=member.type)
        near = suggestion(node.name, [field.name for field in type_.fields])
        context.doubt(node, f"{type_} has no member '{node.name}'{near}")
    elif isinstance(type_, Numeric) and not type_.is_matrix:
        if swizzle := _swizzle_of(type_, node.name):
            if type_.is_scalar:
                context.require(node, _PACK_420, "a swizzle of a scalar")
            return swizzle.replace(base=base, span=node.span)
        context.error(node, f"'{node.name}' is not a swizzle of {type_}")
    elif type_ is not UNKNOWN and not isinstance(type_, Pointer):
        context.error(node, f"{quote(base)} is {type_}, which has no member '{node.name}'")
    return context.untyped(nodes.Member(base, node.name, span=node.span))


@lru_cache(maxsize=1024)
def _swizzle_of(vector: Numeric, name: str) -> nodes.Swizzle | None:
    """With a stand-in for its base."""
    for alphabet in _ALPHABETS:
        lanes = tuple([alphabet.find(letter, 0, vector.rows) for letter in name])
        if -1 not in lanes and len(lanes) <= 4:
            return nodes.Swizzle(
                Expression(), lanes, alphabet, type=numeric(vector.kind, len(lanes))
            )
    return None


def _swizzle(context: Context, node: nodes.Swizzle) -> Expression:
    name = "".join([node.alphabet[lane] for lane in node.lanes])
    return _member(context, nodes.Member(node.base, name, span=node.span))


def _index(context: Context, node: nodes.Index) -> Expression:
    if pointer := nodes.pointer_of(node):  # resolved before
        return value(context, pointer)
    base, index = resolve(context, node.base), value(context, node.index)
    if isinstance(base.type, Pointer):
        return pointers.offset(context, node, base, index)
    whole, element, size = base.type, None, None
    if isinstance(whole, Array):
        element, size = whole.element, None if whole.is_open else whole.size
    elif isinstance(whole, Numeric) and whole.is_matrix:
        element, size = whole.column, whole.columns
    elif isinstance(whole, Numeric) and whole.is_vector:
        element, size = whole.scalar, whole.rows
    elif isinstance(whole, Cooperative):
        element = whole.element
    elif whole is not UNKNOWN:
        context.error(node, f"{quote(base)} is {whole}, which cannot be indexed")
    is_integer = isinstance(index.type, Numeric) and index.type.is_integer and index.type.is_scalar
    if not is_integer and index.type is not UNKNOWN:
        context.error(index, f"an index must be an integer, but {quote(index)} is {index.type}")
    if element is None or not is_integer:
        return context.untyped(nodes.Index(base, index, span=node.span))
    position = fixed_integer(index)
    if position is None:
        if isinstance(whole, Array) and not is_constant(index):
            _check_dynamic_index(context, base, whole, index)
            index = nonuniform.marked_index(context, whole, index)
    elif position < 0 or (size is not None and position >= size):
        context.error(
            index, f"index {position} is out of range for {quote(base)}, which is {whole}"
        )
    elif size is None and isinstance(base, nodes.Reference) and base.symbol:
        context.highest_index[base.symbol] = max(
            position, context.highest_index.get(base.symbol, 0)
        )
    return node.replace(base=base, index=index, type=element)


def _is_runtime_sized(array: Expression) -> bool:
    while isinstance(array, nodes.Accessor):
        array = array.base
    if isinstance(array, nodes.Call) and array.name == "nonuniformEXT":
        return _is_runtime_sized(array.arguments[0])
    symbol = array.symbol if isinstance(array, nodes.Reference) else None
    return bool(symbol and (symbol.storage is Storage.BUFFER or symbol.has_alternatives))


def _check_dynamic_index(
    context: Context, base: Expression, whole: Array, index: Expression
) -> None:
    symbol = base.symbol if isinstance(base, nodes.Reference) else None
    element = innermost(whole)
    if whole.size is None and not _is_runtime_sized(base):
        is_descriptors = context.dialect.allows("GL_EXT_nonuniform_qualifier")
        is_views = context.dialect.allows("mesh GL_NV_mesh_shader")  # as many as the driver has
        if not (is_descriptors or is_views) and not (
            symbol in context.per_vertex and context.dialect.stage != "geom"
        ):
            context.doubt(index, f"{quote(base)} has no size, so its index must be constant")
    elif isinstance(element, Opaque) and element.family == "sampler":
        context.require(
            index, f"110-120 | 100-100es | {_DYNAMIC_HANDLES}", "a variable sampler index"
        )
    elif isinstance(element, Struct) and element.is_block and symbol:
        if symbol.storage is Storage.UNIFORM:
            context.require(index, _DYNAMIC_HANDLES, "a variable index into uniform blocks")


def _length(context: Context, node: nodes.Length) -> Expression:
    base = resolve(context, node.base)
    if isinstance(base.type, Array):
        context.require(node, WHOLE_ARRAYS, "length()")
        if base.type.size is None and not _is_runtime_sized(base):
            _length_at_link_time(context, node, base)
    elif isinstance(base.type, Numeric) and not base.type.is_scalar:
        context.require(node, f"{_PACK_420} | 300es", "length() of a vector or matrix")
    elif not isinstance(base.type, Cooperative):
        if base.type is not UNKNOWN:
            context.error(node, f"{quote(base)} is {base.type}, which has no length()")
        return context.untyped(nodes.Length(base, span=node.span))
    return nodes.Length(base, type=INT, span=node.span)


def _length_at_link_time(context: Context, node: nodes.Length, array: Expression) -> None:
    """The linker takes the length from the highest index used, so every use has to stay."""
    symbol = array.symbol if isinstance(array, nodes.Reference) else None
    late = context.dialect.allows("430 | GL_ARB_shader_storage_buffer_object")
    if symbol and late and symbol not in context.per_vertex:
        symbol.pinned = True
    else:
        context.doubt(node, f"{quote(array)} has no size yet")


def _binding(context: Context, node: nodes.Binding) -> Expression:
    declaration = declarations.variables(context, node.declaration)
    symbol = declaration.variables[0].symbol
    assert symbol is not None
    symbol.pinned = True
    return nodes.Binding(declaration, type=symbol.type, span=node.span)


def _text(context: Context, node: nodes.Text) -> Expression:
    if node.text.startswith('"'):
        context.doubt(node, "GLSL has no strings")
    return context.untyped(node)


_RESOLVERS: dict[type, Callable[[Context, Any], Expression]] = {
    nodes.Constant: _same,
    nodes.Reference: _reference,
    nodes.Unary: _unary,
    nodes.Increment: _increment,
    nodes.Binary: _binary,
    nodes.Assign: _assign,
    nodes.Ternary: _ternary,
    nodes.Comma: _comma,
    nodes.Call: lambda context, node: calls.call(context, node),
    nodes.SubroutineCall: lambda context, node: calls.subroutine_call(context, node),
    nodes.Construct: lambda context, node: calls.construct(context, node),
    nodes.Convert: lambda context, node: convert(value(context, node.operand), node.type),
    nodes.Member: _member,
    nodes.Swizzle: _swizzle,
    nodes.Index: _index,
    nodes.Length: _length,
    nodes.Binding: _binding,
    nodes.Text: _text,
}
