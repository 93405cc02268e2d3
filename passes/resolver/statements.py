"""Statements, and the open conditionals among them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from attrs import evolve

from glslopt.analysis.constants import is_open
from glslopt.frontend.alignment import MAX_COPIES
from glslopt.language.dialect import DESKTOP_VERSIONS, Dialect
from glslopt.language.signatures import converts
from glslopt.language.types import INT, UINT, UNKNOWN, VOID
from glslopt.passes.resolver import declarations, expressions, functions, storage_rules, type_specs
from glslopt.passes.resolver.context import Context, SwitchLabels, quote
from glslopt.passes.resolver.scopes import Split
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, Condition, atom
from glslopt.tree.nodes import Block, Statement
from glslopt.tree.symbols import Symbol


def resolve_all(context: Context, statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
    return tuple([_resolve(context, statement) for statement in statements])


def _resolve(context: Context, node: Statement) -> Statement:
    mark, breakables, function = context.scopes.mark(), len(context.breakables), context.function
    outer = context.condition
    try:
        if function and isinstance(node, (nodes.ExpressionStatement, nodes.Declaration)):
            return _simple(context, node)
        return _checked(context, node)
    except Split as split:
        context.condition = outer
        condition = split.condition.given(outer)
    context.scopes.undo(mark)
    del context.breakables[breakables:]
    context.function = function
    context.splits[node] = context.splits.get(node, 0) + 1
    if context.splits[node] >= MAX_COPIES:
        return _keep_as_text(context, node)
    arms = nodes.Arm(condition, (node,), span=node.span), nodes.Arm(ALWAYS, (node,), span=node.span)
    return _variant(context, nodes.Variant(arms, span=node.span))


def _checked(context: Context, node: Statement) -> Statement:
    result = _RESOLVERS[type(node)](context, node)
    storage_rules.check(context, result)
    return result


def _simple(context: Context, node: Statement) -> Statement:
    """What cannot be typed here need not keep the rest of the function as written."""
    problems, pins = context.problems, len(context.pinned)
    result = _checked(context, node)
    if problems == context.problems or context.lenient or context.has_verbatim:
        return result
    declared = [each.symbol for each in getattr(result, "variables", ())]
    if isinstance(result, nodes.Declaration):
        if result.spec.members or any(each.type is UNKNOWN for each in declared):
            return result
    context.problems = problems
    for symbol in (*context.pinned[pins:], *declared):
        symbol.pinned = not symbol.is_local or symbol.name in context.open_macros
    context.exposed.update(
        [part.name for part in result.walk() if isinstance(part, nodes.Call) and not part.function]
    )
    return result.replace(is_opaque=True)


def _keep_as_text(context: Context, node: Statement) -> Statement:
    from glslopt.backends.glsl.readable import to_glsl

    context.report.warn(node.span, "too many conditionals affect this statement; kept as written")
    text = to_glsl(nodes.Program((node,), context.dialect, node.span.source)).strip()
    names = frozenset(filter(None, [getattr(part, "name", "") for part in node.walk()]))
    return _verbatim(context, nodes.Verbatim(text, names, span=node.span))


def _variant(context: Context, node: nodes.Variant) -> Statement:
    outer = reached = context.condition
    dialect, arms = context.dialect, []
    for arm in node.arms:
        context.condition = reached & arm.condition
        context.dialect = _dialect_when(dialect, context.condition)
        reached &= ~arm.condition
        arms.append(nodes.Arm(arm.condition, resolve_all(context, arm.statements), span=arm.span))
    context.condition, context.dialect = outer, dialect
    return nodes.Variant(tuple(arms), span=node.span)


def _dialect_when(dialect: Dialect, condition: Condition) -> Dialect:
    """A file with no #version may use newer GLSL under `#if __VERSION__ >= 130`."""
    if dialect.maybe_es and "__VERSION__" in condition.macros:
        for version in reversed(DESKTOP_VERSIONS):
            if version > dialect.version and condition.implies(atom(f"__VERSION__ >= {version}")):
                return evolve(dialect, version=version, profile="compatibility")
    return dialect


def _verbatim(context: Context, node: nodes.Verbatim) -> Statement:
    context.problems += 1
    context.has_verbatim = True
    if node.is_rewritten:
        node = node.replace(names=node.names.union(context.scopes.names()))
        context.exposed |= node.names
        context.lenient = True  # what it declares is unknown too
    else:
        context.unsure_names |= node.names
    context.returning.add(context.function)
    _pin_names(context, node.names)
    return node


def _pin_names(context: Context, names: Iterable[str]) -> None:
    for name in names:
        meanings = [entry.meaning for entry in context.scopes.entries(name)]
        for meaning in (*meanings, context.builtin(name)):
            if isinstance(meaning, Symbol):
                meaning.pinned = True


def _block(context: Context, node: Block) -> Block:
    context.scopes.push()
    statements = resolve_all(context, node.statements)
    context.scopes.pop()
    return node.replace(statements=statements)


def _expression(context: Context, node: nodes.ExpressionStatement) -> Statement:
    return node.replace(expression=expressions.resolve(context, node.expression), is_opaque=False)


def _if(context: Context, node: nodes.If) -> Statement:
    condition = expressions.condition(context, node.condition)
    then = _block(context, node.then)
    otherwise = node.otherwise and _block(context, node.otherwise)
    return node.replace(condition=condition, then=then, otherwise=otherwise)


def _loop(context: Context, node: nodes.Loop) -> Statement:
    _pin_names(context, re.findall(r"\w+", node.attributes.partition("(")[2]))  # their arguments
    context.scopes.push()
    init = node.init and _RESOLVERS[type(node.init)](context, node.init)
    condition = node.condition and expressions.condition(context, node.condition)
    step = node.step and expressions.resolve(context, node.step)
    context.breakables.append(None)
    # The specifications put the body in the header's scope, but some drivers give it its own.
    if context.dialect.allows("300es") or isinstance(node.condition, nodes.Binding):
        body = Block(resolve_all(context, node.body.statements), span=node.body.span)
    else:
        body = _block(context, node.body)
    context.breakables.pop()
    context.scopes.pop()
    return nodes.Loop(node.form, init, condition, step, body, node.attributes, span=node.span)


def _switch(context: Context, node: nodes.Switch) -> Statement:
    selector = expressions.value(context, node.selector)
    if selector.type not in (INT, UINT, UNKNOWN):
        context.error(
            selector, f"a switch needs an integer, but {quote(selector)} is {selector.type}"
        )
    direct = list(nodes.flatten(node.body.statements))
    code = [each for each in direct if not isinstance(each, (nodes.Directive, nodes.Verbatim))]
    if code and code[0] is direct[0] and not isinstance(code[0], nodes.Case):
        context.error(code[0], "a switch must start with a label")
    if direct and isinstance(node.body.statements[-1], nodes.Case):
        if not context.dialect.allows("440-450 | 310-310es"):  # where glslang only warns
            context.error(direct[-1], "the last label of a switch needs a statement after it")
    labels = SwitchLabels(selector.type if selector.type in (INT, UINT) else UNKNOWN, direct)
    context.breakables.append(labels)
    body = _block(context, node.body)
    context.breakables.pop()
    return nodes.Switch(selector, body, node.attributes, span=node.span)


def _case(context: Context, node: nodes.Case) -> Statement:
    labels = context.breakables[-1] if context.breakables else None
    value = node.value and expressions.value(context, node.value)
    if value and converts(value.type, INT, context.dialect):
        value = expressions.convert(value, INT)
    number = type_specs.integer_constant(context, value, "a case label") if value else None
    if labels is None or node not in labels.statements:
        context.error(node, "a label must stand directly in a switch")
    elif value is None or (number is not None and not is_open(value)):
        if value and labels.selector is not UNKNOWN:
            types = value.type, labels.selector
            if not (converts(*types, context.dialect) or converts(*types[::-1], context.dialect)):
                context.error(
                    value, f"this label is {value.type}, but the switch is on {labels.selector}"
                )
        for earlier, when in labels.seen:
            if earlier == number and (when & context.condition).is_possible:
                context.error(node, "this label repeats an earlier one")
        labels.seen.append((number, context.condition))
    return nodes.Case(value, span=node.span)


def _break(context: Context, node: nodes.Break) -> Statement:
    if not context.breakables:
        context.error(node, "'break' must be in a loop or a switch")
    return node


def _continue(context: Context, node: nodes.Continue) -> Statement:
    if None not in context.breakables:
        context.error(node, "'continue' must be in a loop")
    return node


def _discard(context: Context, node: nodes.Discard) -> Statement:
    is_for_rays = node.keyword in ("ignoreIntersectionEXT", "terminateRayEXT")
    context.require(node, "rahit" if is_for_rays else "frag", f"'{node.keyword}'")
    return node


def _return(context: Context, node: nodes.Return) -> Statement:
    assert context.function is not None
    context.returning.add(context.function)
    name, result = context.function.name, context.function.result
    value = node.value and expressions.value(context, node.value)
    if value is None:
        if result not in (VOID, UNKNOWN):
            context.error(node, f"'{name}' must return a {result}")
    elif result is VOID:
        context.error(value, f"'{name}' is void, so it cannot return a value")
    elif value.type is not result:
        value = expressions.coerce(context, value, result, f"the result of '{name}'")
    return nodes.Return(value, span=node.span)


_RESOLVERS: dict[type, Callable[[Context, Any], Statement]] = {
    Block: _block,
    nodes.ExpressionStatement: _expression,
    nodes.If: _if,
    nodes.Loop: _loop,
    nodes.Switch: _switch,
    nodes.Case: _case,
    nodes.Break: _break,
    nodes.Continue: _continue,
    nodes.Discard: _discard,
    nodes.Return: _return,
    nodes.Declaration: declarations.variables,
    nodes.Function: lambda context, node: functions.function(context, node, resolve_all),
    nodes.InterfaceBlock: declarations.interface_block,
    nodes.QualifierStatement: declarations.qualifier_statement,
    nodes.DefaultPrecision: declarations.default_precision,
    nodes.Directive: lambda context, node: node,
    nodes.Variant: _variant,
    nodes.Verbatim: _verbatim,
}
