"""Prototypes, definitions, subroutines and recursion."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.signatures import Formal
from glslopt.language.types import UNKNOWN, VOID, Array, Opaque, contains, is_opaque, is_unsized
from glslopt.passes.resolver import (
    expressions,
    layout_rules,
    names,
    pointers,
    qualifier_rules,
    type_specs,
)
from glslopt.passes.resolver.context import Context
from glslopt.tree import nodes
from glslopt.tree.conditions import NEVER
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

Statements = tuple[nodes.Statement, ...]


def function(
    context: Context,
    node: nodes.Function,
    resolve_body: Callable[[Context, Statements], Statements],
) -> nodes.Function:
    problems = context.problems
    if context.scopes.depth and node.body:
        context.error(node, "a function cannot be defined inside another")
    elif context.scopes.depth:
        context.require(node, "110", "a prototype inside a function")
    qualified = type_specs.Qualified(context, node.qualifiers)
    if node.qualifiers:
        if qualifier_rules.check_on(context, node.qualifiers, qualifier_rules.RESULT):
            layout_rules.check_names(context, qualified, Storage.GLOBAL, "function")
    result = type_specs.type_spec(context, node.result)
    parameters = [_parameter(context, parameter) for parameter in node.parameters]
    symbol = FunctionSymbol(
        node.name,
        result.type,
        tuple([Formal(symbol.type, _direction(symbol)) for _, symbol in parameters]),
        type_specs.precision_of(context, qualified, result),
        tuple([symbol.precision for _, symbol in parameters]),
    )
    _check_signature(context, node, symbol)
    subroutine = next((q for q in node.qualifiers if q.word == "subroutine"), None)
    if subroutine and not subroutine.arguments:
        type_ = Opaque(node.name, "subroutine")
        context.subroutines[type_] = symbol
        names.declare_type(context, nodes.TypeSpec(node.name, span=node.span), type_)
    else:
        symbol = _declare(context, node, symbol)
        if "nonuniformEXT" in qualified.words:
            context.nonuniform_results.add(symbol)
        if context.has_memory_qualifiers:
            context.parameter_qualifiers[symbol] = [each.qualifiers for _, each in parameters]
        if subroutine and not node.body:
            context.error(
                subroutine, f"only the definition of '{node.name}' lists subroutine types"
            )
        for argument in subroutine.arguments if subroutine else ():
            _check_subroutine_type(context, argument, symbol)
    body = node.body
    if body:
        outer, context.function = context.function, symbol
        mark = context.scopes.mark()
        context.scopes.push()
        for parameter, declared in parameters:
            if declared.name:
                names.declare_variable(context, parameter.variable, declared)
        # Only in ES 1.00 may the body declare a parameter's name again.
        if context.dialect.allows("100-100es"):
            context.scopes.push()
        body = nodes.Block(resolve_body(context, body.statements), span=body.span)
        context.scopes.undo(mark)
        context.function = outer
        _check_returns(context, node, symbol)
    return nodes.Function(
        qualified.nodes,
        result,
        node.name,
        tuple([parameter for parameter, _ in parameters]),
        body,
        symbol,
        problems == context.problems,
        (type_specs.default_of(context, "float"), type_specs.default_of(context, "int")),
        node.attributes,
        span=node.span,
        is_opaque=problems != context.problems and not (context.lenient or context.has_verbatim),
    )


def _direction(parameter: Symbol) -> str:
    words = parameter.qualifiers
    if "inout" in words or {"in", "out"} <= words:
        return "inout"
    return "out" if "out" in words else "in"


def _parameter(context: Context, node: nodes.Parameter) -> tuple[nodes.Parameter, Symbol]:
    qualified, spec = (
        type_specs.Qualified(context, node.qualifiers),
        type_specs.type_spec(context, node.spec),
    )
    if node.qualifiers:
        qualifier_rules.check_on(context, node.qualifiers, qualifier_rules.PARAMETER)
    name = node.variable.name
    dimensions, type_ = type_specs.with_dimensions(context, node.variable.dimensions, spec.type)
    if type_ is VOID or (isinstance(type_, Array) and contains(type_, is_unsized)):
        context.error(node, f"a parameter cannot be {type_}")
        type_ = UNKNOWN
    precision = type_specs.precision_of(context, qualified, spec)
    symbol = Symbol(name, type_, Storage.PARAMETER, precision, qualified.words)
    symbol.pinned = pointers.is_marked(symbol)
    if _direction(symbol) != "in" and contains(type_, is_opaque):
        context.doubt(node, f"a {type_} cannot be an {_direction(symbol)} parameter")
    variable = nodes.Variable(name, dimensions, None, symbol, span=node.variable.span)
    return nodes.Parameter(qualified.nodes, spec, variable, span=node.span), symbol


def _check_signature(context: Context, node: nodes.Function, symbol: FunctionSymbol) -> None:
    name, result, dialect = node.name, symbol.result, context.dialect
    names.check_name(context, node, name)
    names.check_not_a_block(context, node, name)
    if name == "main" and (symbol.formals or result not in (VOID, UNKNOWN)):
        context.error(node, "main must be declared as 'void main()'")
    if contains(result, is_opaque) or contains(result, is_unsized):
        context.doubt(node.result, f"a function cannot return {result}")
    elif isinstance(result, Array):
        context.require(node.result, expressions.WHOLE_ARRAYS, "a function that returns an array")
    if dialect.es and (builtins := builtin_functions(name, dialect)):
        if dialect.version > 100 or any(builtin.types == symbol.types for builtin in builtins):
            context.error(node, f"'{name}' is a built-in function, which {dialect} cannot redefine")


def _declare(context: Context, node: nodes.Function, symbol: FunctionSymbol) -> FunctionSymbol:
    """The symbol to use: that of an earlier prototype, or of an equal function in another arm."""
    name = node.name
    for entry in context.scopes.here(name):
        is_variable = isinstance(entry.meaning, Symbol)
        apart = isinstance(entry.meaning, FunctionSymbol) or (
            is_variable and context.dialect.allows("110-110")
        )
        if not apart and names.coexists(context, entry):
            names.clash(context, node, name, entry)
    for earlier in context.functions.setdefault(name, []):
        if earlier.types != symbol.types or UNKNOWN in symbol.types:
            continue
        directions = [[formal.direction for formal in each.formals] for each in (earlier, symbol)]
        if earlier.result == symbol.result and directions[0] == directions[1]:
            symbol = earlier
            break
        entries = [entry for entry in context.scopes.entries(name) if entry.meaning is earlier]
        if UNKNOWN not in (earlier.result, symbol.result) and any(
            names.coexists(context, e) for e in entries
        ):
            context.error(node, f"'{symbol!r}' conflicts with the earlier '{earlier!r}'")
    else:
        context.functions[name].append(symbol)
    if node.body:
        before = context.defined_when.get(symbol, NEVER)
        if (twice := before & context.condition).is_possible:
            context.report.error(node.span, f"'{symbol!r}' is already defined", twice)
        context.defined_when[symbol] = before | context.condition
    context.scopes.declare(name, symbol, context.condition)
    return symbol


def _check_subroutine_type(
    context: Context, node: nodes.QualifierArgument, symbol: FunctionSymbol
) -> None:
    type_ = context.scopes.lookup(node.name, context.condition)
    wanted = context.subroutines.get(type_) if isinstance(type_, Opaque) else None
    if wanted is None:
        context.undeclared(node, node.name, f"'{node.name}' is not a subroutine type")
    elif (wanted.result, wanted.types) != (symbol.result, symbol.types):
        context.error(node, f"'{symbol!r}' does not match the subroutine type '{wanted!r}'")


def _check_returns(context: Context, node: nodes.Function, symbol: FunctionSymbol) -> None:
    if symbol.result not in (VOID, UNKNOWN) and symbol not in context.returning:
        context.error(node, f"'{node.name}' must return a {symbol.result}, but has no return")


def check_recursion(context: Context) -> None:
    is_running: dict[FunctionSymbol, bool] = {}
    for caller in context.defined_when:
        if caller not in is_running:
            _follow_calls(context, caller, is_running)


def _follow_calls(
    context: Context, caller: FunctionSymbol, is_running: dict[FunctionSymbol, bool]
) -> None:
    is_running[caller] = True
    for callee, site in context.calls.get(caller, {}).items():
        if callee not in is_running:
            _follow_calls(context, callee, is_running)
        elif is_running[callee]:
            context.error(site, f"this call makes '{callee.name}' recursive, which GLSL forbids")
    is_running[caller] = False
