"""Calls, constructors and initializer lists."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from attrs import evolve

from glslopt.analysis.constants import is_constant
from glslopt.language import keywords
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.functions import builtin_functions, function_names, function_rules
from glslopt.language.dialect import unavailable
from glslopt.language.signatures import Signature, best_overloads
from glslopt.language.types import (
    UNKNOWN,
    VOID,
    Array,
    Cooperative,
    Numeric,
    Opaque,
    Pointer,
    Struct,
    Type,
    array_of,
    contains,
    innermost,
    is_opaque,
    is_unsized,
)
from glslopt.passes.resolver import (
    cooperative,
    expressions,
    nonuniform,
    payload_rules,
    pointers,
    type_specs,
)
from glslopt.passes.resolver.context import Context, quote
from glslopt.passes.resolver.places import mark_target, qualifiers_along
from glslopt.passes.resolver.scopes import Entry, Split
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, NEVER, Condition
from glslopt.tree.nodes import Access, Expression
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_LISTED_OVERLOADS = 6
# From SPIR-V 1.5 on their id need not be constant. One that is stays so, for the older targets.
_BROADCASTS = ("subgroupBroadcast", "subgroupQuadBroadcast")
_OFFSETS = "GL_EXT_texture_offset_non_const"
_OF_64_BITS = ("ballotARB", "clockARB", "clockRealtimeEXT", "timeAMD")
_CONFLICTS = {"imageLoad": "writeonly", "imageStore": "readonly"}


def call(context: Context, node: nodes.Call) -> Expression:
    name = node.name
    entries = context.scopes.visible(name, context.condition)
    if node.function and name in keywords.words(context.dialect).types:  # a cast, resolved before
        spec = nodes.TypeSpec(name, span=node.span)
        return construct(context, nodes.Construct(spec, node.arguments, span=node.span))
    if entries and not isinstance(entries[0].meaning, FunctionSymbol):
        meaning = context.scopes.lookup(name, context.condition)
        if isinstance(meaning, (Struct, Pointer)):
            spec = nodes.TypeSpec(name, span=node.span)
            return construct(context, nodes.Construct(spec, node.arguments, span=node.span))
        if isinstance(meaning, Symbol) and meaning.type in context.subroutines:
            selector = nodes.Reference(name, span=node.span)
            return subroutine_call(
                context, nodes.SubroutineCall(selector, node.arguments, span=node.span)
            )
        if context.dialect.allows("110-110"):  # where a variable hides no function
            entries = context.scopes.entries(name)
        elif context.condition.implies(entries[0].condition):
            context.error(node, f"'{name}' is not a function here")
            return _untyped_call(context, node, _arguments(context, node.arguments))
    if name == "debugPrintfEXT" and not entries:
        return _debug_print(context, node)
    arguments = _arguments(context, node.arguments)
    types = tuple([argument.type for argument in arguments])
    generic = builtin_functions(name, context.dialect) if name.startswith("coopMat") else ()
    function: FunctionSymbol | Builtin | None
    if generic and not entries and UNKNOWN not in types:
        function = cooperative.overload(context, node, generic[0], arguments)
        if function and not best_overloads([function], types, context.dialect):
            _report_call(context, node, types, [function], ambiguous=False)
            function = None
    else:
        function = _choose(context, node, entries, types)
    if function is None:
        return _untyped_call(context, node, arguments)
    if isinstance(function, Builtin) and arguments:
        may_vary = name in _BROADCASTS or ("Offset" in name and context.dialect.allows(_OFFSETS))
        pairs = zip(function.formals, arguments, strict=True)
        if may_vary and any(formal.constant and not is_constant(each) for formal, each in pairs):
            function = _with_any_arguments(function)
        payload_rules.check_location(context, name, arguments[-1])
    if isinstance(function, FunctionSymbol):
        context.calls.setdefault(context.function, {}).setdefault(function, node)
        context.problems += function.result is UNKNOWN
    passed = _pass_arguments(context, function, arguments)
    return node.replace(arguments=passed, function=function, type=function.result)


def _arguments(context: Context, arguments: tuple[Expression, ...]) -> list[Expression]:
    return [expressions.resolve(context, argument) for argument in arguments]


def _untyped_call(context: Context, node: nodes.Call, arguments: list[Expression]) -> Expression:
    return context.untyped(nodes.Call(node.name, tuple(arguments), span=node.span))


def _debug_print(context: Context, node: nodes.Call) -> Expression:
    match node.arguments:
        case [nodes.Text() as text, *rest] if builtins := builtin_functions(
            node.name, context.dialect
        ):
            arguments = [expressions.value(context, argument) for argument in rest]
            passed = (text.replace(type=VOID), *arguments)
            return nodes.Call(node.name, passed, builtins[0], type=VOID, span=node.span)
    context.doubt(node, "debugPrintfEXT needs GL_EXT_debug_printf, and a string to start with")
    return context.untyped(node)


def _choose(
    context: Context, node: nodes.Call, entries: list[Entry], types: tuple[Type, ...]
) -> FunctionSymbol | Builtin | None:
    if UNKNOWN in types:
        return None
    if node.name in ("min", "max") and not entries and _drivers_disagree(context, types):
        return None
    builtins = builtin_functions(node.name, context.dialect)
    if node.name == "nonuniformEXT" and builtins and len(types) == 1:
        if not isinstance(types[0], Numeric) and types[0] is not VOID:
            return nonuniform.overload_for(builtins[0], types[0])
    declared: dict[FunctionSymbol, Condition] = {}
    for meaning, condition, _ in entries:
        if isinstance(meaning, FunctionSymbol) and (condition & context.condition).is_possible:
            declared[meaning] = declared.get(meaning, NEVER) | condition
    candidates: list[FunctionSymbol | Builtin] = [*declared, *builtins]
    found = best_overloads(candidates, types, context.dialect)
    if len(found) > 1 and declared:  # ours hide the built-ins with the same parameters
        hidden = {function.types for function in declared}
        unhidden = [builtin for builtin in builtins if builtin.types not in hidden]
        found = best_overloads([*declared, *unhidden], types, context.dialect)
    for function in found:
        when = declared[function] if isinstance(function, FunctionSymbol) else ALWAYS
        if when is not ALWAYS and not context.condition.implies(when):
            others = [other for other in candidates if other is not function]
            if best_overloads(others, types, context.dialect):
                raise Split(when)
    # An overload whose parameters we could not type may be the better match.
    is_sure = not any(UNKNOWN in function.types for function in declared)
    if len(found) == 1 and (is_sure or found[0].types == types):
        return found[0]
    if is_sure:
        _report_call(context, node, types, found or candidates, ambiguous=bool(found))
    return None


@cache
def _with_any_arguments(builtin: Builtin) -> Builtin:
    return evolve(builtin, formals=tuple([evolve(f, constant=False) for f in builtin.formals]))


def _drivers_disagree(context: Context, types: tuple[Type, ...]) -> bool:
    """Before 1.30, min and max of integers give an integer on Mesa and a float elsewhere."""
    are_integers = all(isinstance(type_, Numeric) and type_.kind == "int" for type_ in types)
    return (
        len(types) == 2 and are_integers and context.dialect.allows("110-120 !GL_EXT_gpu_shader4")
    )


def _report_call(
    context: Context,
    node: nodes.Call,
    types: tuple[Type, ...],
    candidates: Sequence[Signature],
    ambiguous: bool,
) -> None:
    name = node.name
    if candidates:
        near = [c for c in candidates if len(c.formals) == len(types)] or candidates
        listed = "; ".join(map(repr, near[:_LISTED_OVERLOADS])) + "; ..." * (
            len(near) > _LISTED_OVERLOADS
        )
        problem = "is ambiguous" if ambiguous else "matches no overload"
        if name not in context.unsure_names or not context.functions.get(name):
            context.doubt(
                node, f"'{name}({', '.join(map(repr, types))})' {problem}; there is: {listed}"
            )
    elif name in _OF_64_BITS and any(map(context.dialect.allows, function_rules(name))):
        context.problems += 1  # it is valid, but no pass may write the type that it gives
    elif rules := function_rules(name) or tuple(filter(None, [keywords.needs(name)])):
        context.undeclared(node, name, f"'{name}' {unavailable(context.dialect, rules)}")
    else:
        context.undeclared(
            node,
            name,
            f"the function '{name}' is not declared",
            [*function_names(), *keywords.words(context.dialect).types],
        )


def _pass_arguments(
    context: Context, function: Signature, arguments: list[Expression]
) -> tuple[Expression, ...]:
    if isinstance(function, Builtin) and function.by_reference:
        _check_reference(context, function, arguments[0])
    if context.has_memory_qualifiers:
        _check_memory_access(context, function, arguments)
    passed = []
    for formal, argument in zip(function.formals, arguments, strict=True):
        if formal.direction != "in":
            access = Access.WRITE if formal.direction == "out" else Access.READ_WRITE
            passed.append(mark_target(context, argument, access))
            continue
        if formal.constant and not is_constant(argument):
            context.doubt(argument, f"this argument of '{function.name}' must be a constant")
        passed.append(expressions.convert(argument, formal.type))
    return tuple(passed)


def _check_memory_access(
    context: Context, function: Signature, arguments: list[Expression]
) -> None:
    """A function may do with an image only what the argument's qualifiers allow."""
    for at, (formal, argument) in enumerate(zip(function.formals, arguments, strict=True)):
        if not is_opaque(innermost(formal.type)):
            continue
        forbidden = qualifiers_along(argument) & {"readonly", "writeonly"}
        if isinstance(function, FunctionSymbol):
            declared = context.parameter_qualifiers.get(function)
            forbidden -= declared[at] if declared else set()
        elif not function.name.startswith("imageAtomic"):
            forbidden &= {_CONFLICTS.get(function.name)}
        root = nodes.root_of(argument)
        if forbidden and not (root and root.symbol and root.symbol.has_alternatives):
            context.doubt(
                argument,
                f"'{function.name}' cannot take {quote(argument)}, which is {min(forbidden)}",
            )


def _check_reference(context: Context, function: Builtin, place: Expression) -> None:
    root = nodes.root_of(place)
    storage = root.symbol.storage if root and root.symbol else None
    if function.name.startswith("interpolateAt"):
        if storage is not Storage.IN:
            context.doubt(place, f"'{function.name}' needs an input, but got {quote(place)}")
    elif function.name.startswith("atomic") and storage not in (
        Storage.BUFFER,
        Storage.SHARED,
    ):
        if not (storage is Storage.PAYLOAD and context.dialect.stage == "task"):
            context.doubt(place, f"'{function.name}' needs a buffer or shared variable")


def subroutine_call(context: Context, node: nodes.SubroutineCall) -> Expression:
    selector = expressions.value(context, node.selector)
    arguments = _arguments(context, node.arguments)
    function, types = context.subroutines.get(selector.type), tuple(a.type for a in arguments)
    if function and best_overloads([function], types, context.dialect):
        passed = _pass_arguments(context, function, arguments)
        return nodes.SubroutineCall(
            selector, passed, function, type=function.result, span=node.span
        )
    if UNKNOWN not in (selector.type, *types):
        context.error(node, f"{quote(selector)} cannot be called with these arguments")
    return context.untyped(nodes.SubroutineCall(selector, tuple(arguments), span=node.span))


def construct(context: Context, node: nodes.Construct) -> Expression:
    if selector := _subroutine_selector(context, node.spec):
        return subroutine_call(
            context, nodes.SubroutineCall(selector, node.arguments, span=node.span)
        )
    problems = context.problems
    spec = type_specs.type_spec(context, node.spec)
    arguments = [expressions.value(context, argument) for argument in node.arguments]
    type_ = spec.type
    if type_ is UNKNOWN or any(argument.type is UNKNOWN for argument in arguments):
        context.problems += 1
    elif isinstance(type_, Pointer) or (
        isinstance(type_, Numeric) and any(isinstance(a.type, Pointer) for a in arguments)
    ):
        return pointers.convert(context, node, type_, arguments)
    elif isinstance(type_, Cooperative):
        if problem := cooperative.constructor_problem(type_, arguments):
            context.doubt(node, f"this {type_} constructor {problem}")
    elif isinstance(type_, Numeric):
        if problem := _numeric_problem(context, type_, arguments):
            context.doubt(node, f"this {type_} constructor {problem}")
    elif isinstance(type_, Opaque) and type_.family == "sampler" and context.dialect.vulkan:
        families = [a.type.family if isinstance(a.type, Opaque) else "" for a in arguments]
        if families != ["texture", "state"]:
            context.doubt(node, f"a {type_} is made from a texture and a sampler")
    elif isinstance(type_, Opaque) and type_.family == "scene":
        if [each.type.name for each in arguments] not in (["uvec2"], ["uint64_t"]):
            context.doubt(node, f"an {type_} is made from an address: a uvec2 or a uint64_t")
    elif isinstance(type_, (Array, Struct)) and not contains(type_, is_opaque):
        if isinstance(type_, Array):
            context.require(node, expressions.WHOLE_ARRAYS, "an array constructor")
        type_, arguments = _fill(context, node, type_, arguments)
    else:
        context.doubt(node, f"a {type_} cannot be constructed")
    result = nodes.Construct(spec, tuple(arguments), type=type_, span=node.span)
    return result if problems == context.problems else context.untyped(result)


def _subroutine_selector(context: Context, spec: nodes.TypeSpec) -> Expression | None:
    """`name[i](...)` reads like an array constructor."""
    symbol = context.subroutines and context.scopes.lookup(spec.name, context.condition)
    if not isinstance(symbol, Symbol) or innermost(symbol.type) not in context.subroutines:
        return None
    selector: Expression = nodes.Reference(spec.name, span=spec.span)
    for dimension in spec.dimensions:
        if dimension.size is None:
            return None
        selector = nodes.Index(selector, dimension.size, span=spec.span)
    return selector


def _numeric_problem(context: Context, type_: Numeric, arguments: list[Expression]) -> str | None:
    lanes = 0
    for argument in arguments:
        if not isinstance(argument.type, Numeric):
            return f"cannot take {quote(argument)}, which is {argument.type}"
        if lanes >= type_.size:
            return "has too many arguments"
        if argument.type.is_matrix and type_.is_matrix:
            if not context.dialect.allows("120 | 100es"):
                return "cannot take a matrix before GLSL 1.20"
            return "cannot take a matrix and other arguments" if len(arguments) > 1 else None
        lanes += argument.type.size
    if lanes < type_.size and lanes != 1:
        return f"needs {type_.size} components, but got {lanes}"
    return None


def _part_count(type_: Type, given: int) -> int | None:
    """How many items a constructor or an initializer list for this type must have."""
    if isinstance(type_, Array):
        return given if type_.size is None or type_.is_open else type_.size
    if isinstance(type_, Struct):
        return len(type_.fields)
    if isinstance(type_, Numeric) and not type_.is_scalar:
        return type_.columns if type_.is_matrix else type_.rows
    return None


def _part_type(type_: Type, at: int) -> Type:
    if isinstance(type_, Array):
        return type_.element
    if isinstance(type_, Struct) and at < len(type_.fields):
        return type_.fields[at].type
    if isinstance(type_, Numeric):
        return type_.column if type_.is_matrix else type_.scalar
    return UNKNOWN


def _fill(
    context: Context, node: Expression, type_: Type, items: list[Expression]
) -> tuple[Type, list[Expression]]:
    """Match items with an aggregate's parts. An unsized array takes its size from them."""
    if isinstance(type_, Array) and items:
        element = type_specs.sized_like(type_.element, items[0].type)
        type_ = array_of(element, type_.size or len(items), type_.is_open)
    count = _part_count(type_, len(items))
    if not items or count != len(items):
        wanted = f"takes {count} values" if count else "cannot be made from a list"
        context.error(node, f"{type_} {wanted}, but got {len(items)}")
        return UNKNOWN, items
    what = f"this part of a {type_}"
    return type_, [
        expressions.coerce(context, item, _part_type(type_, at), what)
        for at, item in enumerate(items)
    ]


def initializer(context: Context, node: Expression, type_: Type) -> Expression:
    """Resolve an initializer, which only its variable's type can give a type if it is a list."""
    if not isinstance(node, nodes.InitializerList):
        return expressions.value(context, node)
    context.require(node, "420 | GL_ARB_shading_language_420pack", "an initializer list")
    items = [
        initializer(context, item, _part_type(type_, at)) for at, item in enumerate(node.items)
    ]
    if type_ is not UNKNOWN:
        type_, items = _fill(context, node, type_, items)
    result = nodes.InitializerList(tuple(items), type=type_, span=node.span)
    return context.untyped(result) if type_ is UNKNOWN or contains(type_, is_unsized) else result
