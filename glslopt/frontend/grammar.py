"""Declarations and statements. It never backtracks: `-` commits, and choices look ahead."""

from __future__ import annotations

from functools import partial
from typing import Any

import pyparsing as pp

from glslopt.frontend.elements import (
    Build,
    Choose,
    Custom,
    Many,
    Maybe,
    Parsed,
    Separated,
    Take,
    skip,
)
from glslopt.frontend.expressions import ExpressionElement, template_arguments
from glslopt.frontend.recovery import recover
from glslopt.frontend.stream import (
    DIRECTIVE,
    END,
    KINDS,
    MAX_NESTING,
    NAME,
    QUALIFIER,
    RESERVED,
    TYPE,
    Stream,
)
from glslopt.frontend.tokens import HostToken, Marker, spell
from glslopt.language.operators import ASSIGNMENT, COMMA
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, Expression, Statement
from glslopt.tree.source import Span

_STRUCT = KINDS["struct"]
_ARM_ENDS = KINDS["#elif"] + KINDS["#endif"]
_LIST_ENDS = "}" + END + _ARM_ENDS
_AT_GLOBAL_SCOPE = (
    nodes.Declaration,
    nodes.Function,
    nodes.InterfaceBlock,
    nodes.QualifierStatement,
    nodes.DefaultPrecision,
    nodes.Directive,
    nodes.Variant,
    nodes.Verbatim,
)


def parse_statements(stream: Stream) -> tuple[Statement, ...]:
    """The whole file. Syntax errors go to the stream's report."""
    end, [found] = _statements._parse(stream, 0)
    if stream[end] != END:
        raise stream.report.fatal(stream.tokens[end].span, f"unmatched '{stream.tokens[end].text}'")
    return tuple(found)


def _what_starts(stream: Stream, start: int) -> str:
    """Tell the kinds of declaration apart, and from an expression. Else the token's own kind."""
    at = start
    if stream[at] not in (NAME, TYPE, QUALIFIER, _STRUCT):
        return stream[at]
    if stream.tokens[at].text == "nonuniformEXT" and stream[at + 1] == "(":
        return "expression"
    while stream[at] == QUALIFIER:
        at = stream.past_brackets(at + 1) if stream[at + 1] == "(" else at + 1
    qualified = at > start
    is_lone_name = stream[at : at + 2] in (NAME + ";", NAME + ",")
    if is_lone_name and stream.tokens[at].text in stream.struct_names:
        return "variables"
    if qualified and (stream[at] == ";" or is_lone_name):
        return "qualifiers"
    if qualified and stream[at : at + 2] == NAME + "{":
        return "block"
    first = stream[at]
    if first == _STRUCT:
        at = stream.past_brackets(at + 1 + (stream[at + 1] == NAME))
    elif first != END:
        at = stream.past_template(at) if stream.is_template(at) else at + 1
    while stream[at] == "[":
        at = stream.past_brackets(at)
    if stream[at : at + 2] == NAME + "(":
        return "function"
    is_type = first in (TYPE, _STRUCT) and stream[at] != "("
    return "variables" if qualified or is_type or stream[at] in (NAME, RESERVED) else "expression"


def _statement(stream: Stream, at: int) -> Parsed:
    context = stream.context
    try:
        end, found = _any_statement._parse(stream, at)
        if not stream.in_function and found and not isinstance(found[0], _AT_GLOBAL_SCOPE):
            raise stream.expected(at, "a declaration")
        return end, found
    except pp.ParseBaseException as error:
        stream.context = context
        return recover(stream, at, error)


def _function_body(stream: Stream, at: int) -> Parsed:
    outer, stream.in_function = stream.in_function, True
    try:
        return _block._parse(stream, at)
    finally:
        stream.in_function = outer


def _nested(stream: Stream, at: int) -> Parsed:
    """The body of a branch or a loop. A chain of `else if` is flat, however long."""
    outer = stream.depth
    stream.depth += stream[at - 1] != KINDS["else"]
    if stream.depth > MAX_NESTING:
        message = f"statements nest more than {MAX_NESTING:,} deep"
        raise stream.report.fatal(stream.tokens[at].span, message)
    try:
        return _any_statement._parse(stream, at)
    finally:
        stream.depth = outer


def _variant(stream: Stream, start: int) -> Parsed:
    at, arms = start, []
    outer = reached = stream.context
    while isinstance(marker := stream.tokens[at], Marker) and marker.text != "#endif":
        stream.context = reached & marker.condition
        reached &= ~marker.condition
        at, [body] = _statements._parse(stream, at + 1)
        arms.append(nodes.Arm(marker.condition, body, span=marker.span))
    stream.context = outer
    if marker.text != "#endif":
        raise stream.expected(at, "a statement")
    return at + 1, [nodes.Variant(tuple(arms), span=stream.tokens[start].span)]


def _directive(stream: Stream, at: int) -> Parsed:
    text, span = token = stream.tokens[at]
    if not isinstance(token, HostToken):
        return at + 1, [nodes.Directive(text, span=span)]
    if stream[at - 1] in (")", KINDS["else"], KINDS["do"]):
        raise stream.report.fatal(span, "a chunk under a branch or a loop needs braces around it")
    return at + 1, [nodes.Verbatim(text, frozenset(), True, span=span)]


def _empty_statement(stream: Stream, start: int) -> Parsed:
    """Nothing, except as all that follows the last label of a switch, which needs a statement."""
    at = start + 1
    while stream[start - 1] == ":" and stream[at] == ";":
        at += 1
    is_needed = stream[start - 1] == ":" and stream[at] == "}"
    return at, [nodes.Break(span=stream.span(start, at))] if is_needed else []


def _any_member(stream: Stream, start: int) -> Parsed:
    marker = stream.tokens[start]
    if not isinstance(marker, Marker):
        return _plain_member._parse(stream, start)
    at, [member] = _plain_member._parse(stream, start + 1)
    if stream[at] != KINDS["#endif"]:
        raise stream.expected(start, "a member")
    return at + 1, [member.replace(condition=marker.condition)]


def _attributes(stream: Stream, start: int) -> Parsed:
    """`[[unroll]] for ...`"""
    at = stream.past_brackets(start)
    fits = stream.tokens[at].text in _TAKE_ATTRIBUTES or _what_starts(stream, at) == "function"
    if stream[start + 1] != "[" or not fits:
        raise stream.expected(start, "a statement")
    end, [target] = _any_statement._parse(stream, at)
    text = spell(stream.tokens[start:at])
    if target.attributes:  # a function may also have some after its parameters
        text = f"{text.removesuffix(']]')}, {target.attributes.removeprefix('[[')}"
    return end, [target.replace(attributes=text)]


def _function_attributes(stream: Stream, start: int) -> Parsed:
    at = stream.past_brackets(start) if stream[start : start + 2] == "[[" else start
    return at, [spell(stream.tokens[start:at]) if at > start else ""]


def _as_block(*found: Statement, span: Span) -> Block:
    return found[0] if found and isinstance(found[0], Block) else Block(found, span=span)


def _type_spec(name: str, arguments: Any, dimensions: Any, span: Span) -> nodes.TypeSpec:
    return nodes.TypeSpec(name, (), dimensions, arguments=arguments, span=span)


def _struct(name: str | None, members: Any, dimensions: Any, span: Span) -> nodes.TypeSpec:
    return nodes.TypeSpec(name or "", members, dimensions, span=span)


def _members(first: nodes.Declaration, others: Any, span: Span) -> tuple[nodes.Declaration, ...]:
    return (first, *others)


def _qualifier(word: str, arguments: Any, span: Span) -> nodes.Qualifier:
    return nodes.Qualifier(word, arguments or (), span=span)


def _parameter(
    qualifiers: Any, spec: nodes.TypeSpec, variable: nodes.Variable | None, span: Span
) -> nodes.Parameter:
    return nodes.Parameter(qualifiers, spec, variable or nodes.Variable("", span=span), span=span)


def _function(
    qualifiers: Any,
    result: Any,
    name: str,
    parameters: Any,
    attributes: str,
    body: Block | None = None,
    *,
    span: Span,
) -> nodes.Function:
    match parameters:
        case [nodes.Parameter((), nodes.TypeSpec("void", (), ()), nodes.Variable(""))] | None:
            parameters = ()
    return nodes.Function(
        qualifiers, result, name, parameters, body, attributes=attributes, span=span
    )


def _declaration(qualifiers: Any, spec: Any, variables: Any, span: Span) -> nodes.Declaration:
    return nodes.Declaration(qualifiers, spec, variables or (), span=span)


def _binding(qualifiers: Any, spec: Any, variable: nodes.Variable, span: Span) -> nodes.Binding:
    return nodes.Binding(nodes.Declaration(qualifiers, spec, (variable,), span=span), span=span)


def _qualifier_statement(qualifiers: Any, targets: Any, span: Span) -> nodes.QualifierStatement:
    return nodes.QualifierStatement(qualifiers, targets or (), span=span)


def _while(condition: Expression, body: Block, span: Span) -> nodes.Loop:
    return nodes.Loop("while", None, condition, None, body, span=span)


def _do(body: Block, condition: Expression, span: Span) -> nodes.Loop:
    return nodes.Loop("do", None, condition, None, body, span=span)


_ENDING_WORDS = "discard demote terminateInvocation ignoreIntersectionEXT terminateRayEXT".split()
_TAKE_ATTRIBUTES = ("if", "for", "while", "do", "switch")
_open, _close, _semicolon = skip("("), skip(")"), skip(";")
_name = Take(NAME, "a name")
_expression = ExpressionElement(COMMA)
_operand = ExpressionElement(ASSIGNMENT)

# Declarations

_dimensions = Many(
    Build(nodes.Dimension, skip("[") - Maybe(_operand, unless="]") - skip("]")), first="["
)
_layout_word = Take(NAME + TYPE + QUALIFIER + RESERVED, "the name of a layout qualifier")
_argument = Build(nodes.QualifierArgument, _layout_word - Maybe(skip("=") - _operand, first="="))
_qualifiers = Many(
    Build(
        _qualifier,
        Take(QUALIFIER, "a qualifier") - Maybe(_open - Separated(_argument) - _close, first="("),
    ),
    first=QUALIFIER,
)

_item = Custom(lambda stream, at: _initializer._parse(stream, at))
_initializer: Choose = Choose(
    {"{": Build(nodes.InitializerList, skip("{") - Separated(_item, "}") - skip("}"))},
    _operand,
)
_whole_initializer = Choose(
    {"{}": Build(partial(nodes.Text, "{}"), skip("{") - skip("}"))},
    _initializer,
    lambda stream, at: stream[at : at + 2],
)
_bare_variable = Build(nodes.Variable, _name - _dimensions)
_variable = Build(
    nodes.Variable, _name - _dimensions - Maybe(skip("=") - _whole_initializer, first="=")
)

_member = Custom(_any_member)
_member_list = Build(_members, skip("{") - _member - Many(_member, unless="}") - skip("}"))
_type = Choose(
    {_STRUCT: Build(_struct, skip("struct") - Maybe(_name, NAME) - _member_list - _dimensions)},
    Build(_type_spec, Take(TYPE + NAME, "a type") - Custom(template_arguments) - _dimensions),
)
_plain_member = Build(
    nodes.Declaration, _qualifiers - _type - Separated(_bare_variable) - _semicolon
)

_declarators = Choose(  # the first may be left out, as in `float, x;`
    {",": skip(",") - Separated(_variable)}, Maybe(Separated(_variable), unless=";")
)
_variables = Build(_declaration, _qualifiers - _type - _declarators - _semicolon)
_interface_block = Build(
    nodes.InterfaceBlock,
    _qualifiers - _name - _member_list - Maybe(_bare_variable, unless=";") - _semicolon,
)
_requalification = Build(
    _qualifier_statement,
    _qualifiers - Maybe(Separated(Build(nodes.Reference, _name)), first=NAME) - _semicolon,
)
_default_precision = Build(
    nodes.DefaultPrecision,
    skip("precision") - Take(QUALIFIER, "lowp, mediump or highp") - _type - _semicolon,
)

# Statements

_statements = Many(Custom(_statement), unless=_LIST_ENDS)
_block = Build(Block, skip("{") - _statements - skip("}"))
_body = Build(_as_block, Custom(_nested))
_parameters = Separated(Build(_parameter, _qualifiers - _type - Maybe(_bare_variable, unless=",)")))
_function_head = _qualifiers - _type - _name - _open - Maybe(_parameters, unless=")") - _close

_expression_statement = Build(nodes.ExpressionStatement, _expression - _semicolon)
_test = _open - _expression - _close
_declared_condition = Build(
    _binding,
    _qualifiers - _type - Build(nodes.Variable, _name - _dimensions - skip("=") - _operand),
)
_condition = Choose({"variables": _declared_condition}, _expression, _what_starts)
_for_init = Choose(
    {"variables": _variables, ";": Custom(lambda _, at: (at + 1, [None]))},
    _expression_statement,
    _what_starts,
)
_for_head = _for_init - Maybe(_condition, unless=";") - _semicolon - Maybe(_expression, unless=")")

_KEYWORD_STATEMENTS = {
    "if": Build(nodes.If, skip("if") - _test - _body - Maybe(skip("else") - _body, KINDS["else"])),
    "for": Build(partial(nodes.Loop, "for"), skip("for") - _open - _for_head - _close - _body),
    "while": Build(_while, skip("while") - _open - _condition - _close - _body),
    "do": Build(_do, skip("do") - _body - skip("while") - _test - _semicolon),
    "switch": Build(nodes.Switch, skip("switch") - _test - _block),
    "case": Build(nodes.Case, skip("case") - _expression - skip(":")),
    "default": Build(nodes.Case, skip("default") - skip(":")),
    "break": Build(nodes.Break, skip("break") - _semicolon),
    "continue": Build(nodes.Continue, skip("continue") - _semicolon),
    "return": Build(nodes.Return, skip("return") - Maybe(_expression, unless=";") - _semicolon),
    **{word: Build(nodes.Discard, Take(KINDS[word], word) - _semicolon) for word in _ENDING_WORDS},
    "precision": _default_precision,
    "#if": Custom(_variant),
    "{": _block,
    "[": Custom(_attributes),
    ";": Custom(_empty_statement),
}
_any_statement: pp.ParserElement = Choose(
    {
        **{KINDS[word]: element for word, element in _KEYWORD_STATEMENTS.items()},
        DIRECTIVE: Custom(_directive),
        "variables": _variables,
        "function": Build(
            _function,
            _function_head
            - Custom(_function_attributes)
            - Choose({"{": Custom(_function_body)}, _semicolon),
        ),
        "block": _interface_block,
        "qualifiers": _requalification,
    },
    _expression_statement,
    _what_starts,
)
