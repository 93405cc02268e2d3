"""Expressions, by precedence climbing. To pyparsing they are a single element."""

from __future__ import annotations

from typing import Any

import pyparsing as pp

from glslopt.frontend.elements import Element
from glslopt.frontend.numbers import read_number
from glslopt.frontend.stream import KINDS, NAME, NUMBER, OPERATOR, QUALIFIER, STRING, TYPE, Stream
from glslopt.language.extensions import KNOWN
from glslopt.language.operators import ASSIGNMENT, ASSIGNMENTS, BINARY_PRECEDENCE, COMMA, TERNARY
from glslopt.language.types import BOOL
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.source import GlslError

_LEVELS = {**BINARY_PRECEDENCE, **dict.fromkeys(ASSIGNMENTS, ASSIGNMENT), "?": TERNARY, ",": COMMA}
_LONGEST_CHAIN = 256  # of selections after an operand, or of operators before it
_TRUTHS = KINDS["true"] + KINDS["false"]


class ExpressionElement(Element):
    """An expression whose operators all bind at least as tightly as `level`."""

    def __init__(self, level: int) -> None:
        super().__init__()
        self.level = level

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> tuple[int, Any]:
        climber = _Climber(instring, loc)
        expression = climber.expression(self.level)
        return climber.at, [expression]


def template_arguments(stream: Stream, at: int) -> tuple[int, Any]:
    """What stands in angle brackets after the name of a type, which ends at `at`."""
    climber = _Climber(stream, at)
    arguments = climber.template_arguments()
    return climber.at, [arguments]


class _Climber:
    __slots__ = ("at", "kinds", "tokens")

    def __init__(self, stream: Stream, at: int) -> None:
        self.kinds = stream
        self.tokens = stream.tokens
        self.at = at

    def expect(self, kind: str) -> None:
        if self.kinds[self.at] != kind:
            raise self.kinds.expected(self.at, f"'{kind}'")
        self.at += 1

    def expression(self, floor: int) -> Expression:
        start = self.at
        left = self.operand()
        while (level := _LEVELS.get(op := self.tokens[self.at].text, 0)) >= floor:
            self.at += 1
            if level > TERNARY:
                right = self.expression(level + 1)
                left = nodes.Binary(op, left, right, span=self.kinds.span(start, self.at))
            elif level == ASSIGNMENT:
                right = self.expression(ASSIGNMENT)
                left = nodes.Assign(op, left, right, span=self.kinds.span(start, self.at))
            elif level == TERNARY:
                then = self.expression(COMMA)
                self.expect(":")
                right = self.expression(ASSIGNMENT)
                left = nodes.Ternary(left, then, right, span=self.kinds.span(start, self.at))
            else:
                right = self.expression(ASSIGNMENT)
                left = nodes.Comma(left, right, span=self.kinds.span(start, self.at))
        return left

    def operand(self) -> Expression:
        kinds, start = self.kinds, self.at
        kind, (text, span) = kinds[start], self.tokens[start]
        self.at += 1
        node: Expression
        if kind == NAME and kinds[start + 1] not in "([":
            node = nodes.Reference(text, span=span)
        elif kind in (NAME, TYPE) or text == "nonuniformEXT":
            node = self.named(start)
        elif kind == NUMBER:
            node = self.number(start)
        elif kind == "(":
            node = self.expression(COMMA)
            self.expect(")")
        elif kind in _TRUTHS:
            node = nodes.Constant(text == "true", type=BOOL, span=span)
        elif kind == STRING:
            node = nodes.Text(text, span=span)
        elif kind == OPERATOR and kinds.startswith(OPERATOR * (_LONGEST_CHAIN + 1), start):
            raise self.too_long(start)
        elif text in ("-", "+", "!", "~"):
            return nodes.Unary(text, self.operand(), span=kinds.span(start, self.at))
        elif text in ("++", "--"):
            return nodes.Increment(text, self.operand(), True, span=kinds.span(start, self.at))
        else:
            raise kinds.expected(start, "an expression")
        return self.postfix(node, start)

    def number(self, at: int) -> Expression:
        text, span = self.tokens[at]
        try:
            return read_number(text, span, self.kinds.dialect)
        except ValueError as error:
            if self.kinds.dialect.extensions <= KNOWN:
                raise pp.ParseSyntaxException(self.kinds, at, str(error)) from None
            return nodes.Text(text, span=span)

    def named(self, start: int) -> Expression:
        """A call, a constructor, or a variable with an index to come."""
        kinds, (text, span) = self.kinds, self.tokens[start]
        if kinds[start] == NAME:
            after = self.at
            while kinds[after] == "[":
                after = kinds.past_brackets(after)
            if kinds[after] != "(":
                return nodes.Reference(text, span=span)
        if kinds[start] in (NAME, QUALIFIER) and kinds[self.at] == "(":
            return nodes.Call(text, self.arguments(), span=kinds.span(start, self.at))
        arguments, dimensions = self.template_arguments(), []
        while kinds[self.at] == "[":
            opening = self.at
            self.at += 1
            size = None if kinds[self.at] == "]" else self.expression(ASSIGNMENT)
            self.expect("]")
            dimensions.append(nodes.Dimension(size, span=kinds.span(opening, self.at)))
        spec = nodes.TypeSpec(text, (), tuple(dimensions), arguments=arguments, span=span)
        return nodes.Construct(spec, self.arguments(), span=kinds.span(start, self.at))

    def template_arguments(self) -> tuple[nodes.TypeSpec | Expression, ...]:
        if not self.kinds.is_template(self.at - 1):
            return ()
        arguments: list[nodes.TypeSpec | Expression] = []
        while not arguments or self.kinds[self.at] == ",":
            self.at += 1
            text, span = self.tokens[self.at]
            if self.kinds[self.at] == TYPE and self.kinds[self.at + 1] != "(":
                self.at += 1
                arguments.append(nodes.TypeSpec(text, span=span))
            else:
                arguments.append(self.expression(BINARY_PRECEDENCE["+"]))
        if self.tokens[self.at].text != ">":
            raise self.kinds.expected(self.at, "'>'")
        self.at += 1
        return tuple(arguments)

    def arguments(self) -> tuple[Expression, ...]:
        self.expect("(")
        arguments = []
        if self.tokens[self.at].text == "void" and self.kinds[self.at + 1] == ")":
            self.at += 1
        elif self.kinds[self.at] != ")":
            arguments.append(self.expression(ASSIGNMENT))
            while self.kinds[self.at] == ",":
                self.at += 1
                arguments.append(self.expression(ASSIGNMENT))
        self.expect(")")
        return tuple(arguments)

    def postfix(self, node: Expression, start: int) -> Expression:
        kinds = self.kinds
        for _ in range(_LONGEST_CHAIN + 1):
            kind = kinds[self.at]
            if kind == ".":
                if kinds[self.at + 1] != NAME:
                    raise kinds.expected(self.at + 1, "the name of a member")
                name = self.tokens[self.at + 1].text
                self.at += 2
                if name == "length" and kinds[self.at] == "(":
                    self.at += 1
                    self.expect(")")
                    node = nodes.Length(node, span=kinds.span(start, self.at))
                else:
                    node = nodes.Member(node, name, span=kinds.span(start, self.at))
            elif kind == "[":
                self.at += 1
                index = self.expression(COMMA)
                self.expect("]")
                node = nodes.Index(node, index, span=kinds.span(start, self.at))
            elif kind == OPERATOR and (op := self.tokens[self.at].text) in ("++", "--"):
                self.at += 1
                node = nodes.Increment(op, node, span=kinds.span(start, self.at))
            else:
                return node
        raise self.too_long(start)

    def too_long(self, start: int) -> GlslError:
        message = f"an operand has more than {_LONGEST_CHAIN} selections or prefixes in a row"
        return self.kinds.report.fatal(self.tokens[start].span, message)
