"""Expressions, types and qualifiers as text, with the parentheses that a reader needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from glslopt.backends.glsl.literals import spell_constant
from glslopt.language import values
from glslopt.language.operators import (
    ASSIGNMENT,
    BINARY_PRECEDENCE,
    COMMA,
    POSTFIX,
    PREFIX,
    TERNARY,
)
from glslopt.language.types import INT, UINT, Numeric, Pointer, Struct, Type, innermost
from glslopt.tree import nodes
from glslopt.tree.interface import Declared
from glslopt.tree.nodes import Constant, Convert, Expression
from glslopt.tree.symbols import FunctionSymbol

Printed = tuple[str, int]  # the text, and how tightly its outermost operator binds


class ExpressionPrinter:
    gap = " "  # where a space is only for the eye

    def __init__(self, names: dict[Declared, str] | None = None) -> None:
        """`names` replaces the names of some variables, functions and structs."""
        self.names = names or {}

    def name(self, declared: Any, written: str) -> str:
        return self.names.get(declared, written) if self.names else written

    def expression(self, node: Expression, floor: int = COMMA) -> str:
        text, level = self._METHODS[type(node)](self, node)
        return text if level >= floor else f"({text})"

    def converted(self, node: Expression, floor: int) -> str:
        """An expression in a place that converts it anyway, so the conversion stays implicit."""
        if isinstance(node, Convert) and _converted_literal(node) is None:
            node = node.operand
        return self.expression(node, floor)

    def arguments(self, arguments: Iterable[Expression]) -> str:
        return f"({self.listed([self.expression(each, ASSIGNMENT) for each in arguments])})"

    def listed(self, parts: Iterable[str]) -> str:
        return f",{self.gap}".join(parts)

    def dimensions(self, dimensions: tuple[nodes.Dimension, ...]) -> str:
        sizes = [self.expression(d.size, TERNARY) if d.size else "" for d in dimensions]
        return "".join([f"[{size}]" for size in sizes])

    def spaced(self, left: str, right: str) -> str:
        return f"{left} {right}" if left and right else left + right

    def qualifiers(self, qualifiers: tuple[nodes.Qualifier, ...]) -> str:
        text, gap = "", self.gap
        for qualifier in qualifiers:
            arguments = [
                f"{a.name}{gap}={gap}{self.expression(a.value, TERNARY)}" if a.value else a.name
                for a in qualifier.arguments
            ]
            text = self.spaced(text, qualifier.word)
            text += f"({self.listed(arguments)})" if arguments else ""
        return text

    def typed(self, qualifiers: tuple[nodes.Qualifier, ...], spec: nodes.TypeSpec) -> str:
        return self.spaced(self.qualifiers(qualifiers), self.type_spec(spec))

    def type_name(self, spec: nodes.TypeSpec) -> str:
        base = innermost(spec.type)
        return self.name(base, spec.name) if isinstance(base, Struct) else spec.name

    def template_arguments(self, spec: nodes.TypeSpec) -> str:
        if not spec.arguments:
            return ""
        texts = [  # glslang takes no binary operator there without parentheses
            self.expression(each, PREFIX) if isinstance(each, Expression) else each.name
            for each in spec.arguments
        ]
        return f"<{self.listed(texts)}>"

    def type_spec(self, spec: nodes.TypeSpec) -> str:
        name = self.type_name(spec) + self.template_arguments(spec)
        if spec.members:
            name = self.spaced("struct", name) + self.gap
            name += self.members(spec.members, innermost(spec.type))
        return name + self.dimensions(spec.dimensions) if spec.dimensions else name

    def members(self, members: tuple[nodes.Declaration, ...], owner: Type | None) -> str:
        return "{ " + "".join([f"{self.declaration(member)}; " for member in members]) + "}"

    def variable(self, node: nodes.Variable, owner: Struct | None = None) -> str:
        text = self.name(node.symbol, node.name)
        if node.dimensions:
            text += self.dimensions(node.dimensions)
        if node.initializer:
            text += f" = {self.converted(node.initializer, ASSIGNMENT)}"
        return text

    def declaration(self, node: nodes.Declaration, owner: Struct | None = None) -> str:
        variables = self.listed([self.variable(variable, owner) for variable in node.variables])
        return self.spaced(self.typed(node.qualifiers, node.spec), variables)

    def _constant(self, node: Constant) -> Printed:
        text = spell_constant(node.value, node.type, node.hexadecimal)
        return text, PREFIX if text[0] == "-" else POSTFIX

    def _reference(self, node: nodes.Reference) -> Printed:
        return self.name(node.symbol, node.name), POSTFIX

    def _prefixed(self, op: str, operand: Expression) -> Printed:
        text = self.expression(operand, PREFIX)
        would_fuse = op[0] in "+-" and text[0] == op[0]
        return f"{op}({text})" if would_fuse else op + text, PREFIX

    def _unary(self, node: nodes.Unary) -> Printed:
        return self._prefixed(node.op, node.operand)

    def _increment(self, node: nodes.Increment) -> Printed:
        if node.prefix:
            return self._prefixed(node.op, node.target)
        return self.expression(node.target, POSTFIX) + node.op, POSTFIX

    def _binary(self, node: nodes.Binary) -> Printed:
        level = BINARY_PRECEDENCE[node.op]
        # One operand can make the other convert, unless it needs converting itself.
        both = isinstance(node.left, Convert) and isinstance(node.right, Convert)
        operand = self.expression if both or node.op in ("<<", ">>") else self.converted
        left = operand(node.left, PREFIX if _is_unclear(node.left, node.op) else level)
        right = operand(node.right, PREFIX if _is_unclear(node.right, node.op) else level + 1)
        return f"{left} {node.op} {right}", level

    def _assign(self, node: nodes.Assign) -> Printed:
        value = (self.expression if node.op in ("<<=", ">>=") else self.converted)(
            node.value, ASSIGNMENT
        )
        return f"{self.expression(node.target, PREFIX)} {node.op} {value}", ASSIGNMENT

    def _ternary(self, node: nodes.Ternary) -> Printed:
        condition = self.expression(node.condition, TERNARY + 1)
        then, otherwise = (
            self.expression(node.then, TERNARY + 1),
            self.expression(node.otherwise, TERNARY),
        )
        return f"{condition} ? {then} : {otherwise}", TERNARY

    def _comma(self, node: nodes.Comma) -> Printed:
        return (
            f"{self.expression(node.left)},{self.gap}{self.expression(node.right, ASSIGNMENT)}",
            COMMA,
        )

    def _call(self, node: nodes.Call) -> Printed:
        is_ours = isinstance(node.function, FunctionSymbol)
        name = self.name(node.function, node.name) if is_ours else node.name
        return name + self.arguments(node.arguments), POSTFIX

    def _subroutine_call(self, node: nodes.SubroutineCall) -> Printed:
        return self.expression(node.selector, POSTFIX) + self.arguments(node.arguments), POSTFIX

    def _construct(self, node: nodes.Construct) -> Printed:
        arguments = node.arguments
        if isinstance(node.type, Numeric):  # `u8vec2(1, 2)`, not `u8vec2(uint8_t(1), uint8_t(2))`
            arguments = tuple([_as_int(each) if _is_byte(each) else each for each in arguments])
        return self.type_spec(node.spec) + self.arguments(arguments), POSTFIX

    def _convert(self, node: Convert) -> Printed:
        literal = _converted_literal(node)
        if literal is not None:
            return self._constant(literal)
        return node.type.name + self.arguments([node.operand]), POSTFIX

    def _initializer_list(self, node: nodes.InitializerList) -> Printed:
        return "{" + ", ".join([self.converted(i, ASSIGNMENT) for i in node.items]) + "}", POSTFIX

    def _base(self, node: Expression) -> str:
        text = self.expression(node, POSTFIX)
        return f"({text})" if text[0].isdigit() else text  # `1.x` would read as a float

    def _member(self, node: nodes.Member) -> Printed:
        return f"{self._base(node.base)}.{node.name}", POSTFIX

    def _swizzle(self, node: nodes.Swizzle) -> Printed:
        letters = "".join([node.alphabet[lane] for lane in node.lanes])
        return f"{self._base(node.base)}.{letters}", POSTFIX

    def _index(self, node: nodes.Index) -> Printed:
        match nodes.pointer_of(node):
            case nodes.Binary("+", Expression(type=Pointer()) as start, count) if count.type in (
                INT,
                UINT,
            ):
                return f"{self._base(start)}[{self.expression(count)}]", POSTFIX
            case Expression() as pointer:
                return self._base(pointer), POSTFIX
        return f"{self._base(node.base)}[{self.expression(node.index)}]", POSTFIX

    def _length(self, node: nodes.Length) -> Printed:
        return f"{self._base(node.base)}.length()", POSTFIX

    def _binding(self, node: nodes.Binding) -> Printed:
        return self.declaration(node.declaration), COMMA

    def _text(self, node: nodes.Text) -> Printed:
        return node.text, POSTFIX

    _METHODS: ClassVar[dict[type, Callable[[Any, Any], Printed]]] = {
        Constant: _constant,
        nodes.Reference: _reference,
        nodes.Unary: _unary,
        nodes.Increment: _increment,
        nodes.Binary: _binary,
        nodes.Assign: _assign,
        nodes.Ternary: _ternary,
        nodes.Comma: _comma,
        nodes.Call: _call,
        nodes.SubroutineCall: _subroutine_call,
        nodes.Construct: _construct,
        Convert: _convert,
        nodes.InitializerList: _initializer_list,
        nodes.Member: _member,
        nodes.Swizzle: _swizzle,
        nodes.Index: _index,
        nodes.Length: _length,
        nodes.Binding: _binding,
        nodes.Text: _text,
    }


def _is_byte(node: Expression) -> bool:
    return type(node) is Constant and isinstance(node.type, Numeric) and node.type.kind.bits == 8


def _as_int(node: Expression) -> Expression:
    return node.replace(type=INT)


def _converted_literal(node: Convert) -> Constant | None:
    """`2` used as a float reads best as `2.0`. `0.1` used as a double is not `0.1lf`."""
    literal = node.operand
    if not isinstance(literal, Constant) or getattr(literal.type, "is_floating", False):
        return None
    assert isinstance(node.type, Numeric)
    return Constant(
        values.convert(literal.value, node.type.kind), literal.hexadecimal, type=node.type
    )


def _is_unclear(operand: Expression, outer: str) -> bool:
    """Whether it is one of the mixtures that C compilers warn of, as `a && b || c` is."""
    operand = operand.operand if isinstance(operand, Convert) else operand
    if not isinstance(operand, nodes.Binary) or operand.op == outer:
        return False
    if outer in ("||", "^^"):
        return operand.op in ("&&", "^^")
    return operand.op in ("<<", ">>") or outer in ("&", "|", "^", "<<", ">>")
