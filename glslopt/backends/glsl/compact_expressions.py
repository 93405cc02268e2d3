"""Expressions, types and qualifiers with no character to spare."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, ClassVar

from glslopt.backends.glsl.expressions import ExpressionPrinter, Printed
from glslopt.backends.glsl.short_literals import as_integer, shortest
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.dialect import Dialect
from glslopt.language.explicit_types import maybe_storage_only_kinds
from glslopt.language.operators import (
    ASSIGNMENT,
    BINARY_PRECEDENCE,
    COMMA,
    POSTFIX,
    PREFIX,
    TERNARY,
)
from glslopt.language.signatures import best_overloads, converts
from glslopt.language.types import (
    FLOAT,
    INT,
    UINT,
    UNKNOWN,
    Array,
    Numeric,
    Struct,
    Type,
    innermost,
)
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import Constant, Construct, Convert, Expression

_SEPARATE = frozenset(string.punctuation + "\n") - {"_"}


def needs_space(left: str, right: str) -> bool:
    return bool(left and right) and left[-1] not in _SEPARATE and right[0] not in _SEPARATE


def squeezed(line: str) -> str:
    """`#if defined(A) && B > 1` is `#if defined(A)&&B>1`. Some engines need the brackets."""
    keyword, _, condition = line.partition(" ")
    # A space stays between two words, and between two signs that could be read as one.
    condition = re.sub(r"(?<=[\w()]) +(?=\W)|(?<=\W) +(?=[\w(!])", "", condition)
    return f"{keyword} {condition}".rstrip()


class CompactExpressions(ExpressionPrinter):
    """Subclasses choose the names, through `name`, `field` and `letters`."""

    gap = ""

    def __init__(
        self, dialect: Dialect, overloaded: frozenset[str] = frozenset(), trusts_types: bool = True
    ) -> None:
        """Calls of the `overloaded` names keep the exact types of their arguments.

        The type of an open macro is a guess, and `SCALE/2` is not `SCALE/2.` if it is an int.
        """
        super().__init__()
        self.dialect = dialect
        self.overloaded = overloaded
        self.storage_only = maybe_storage_only_kinds(dialect)
        self.converts = trusts_types and dialect.allows("120")
        # An int literal may be as narrow as the operands beside it.
        self.largest_integer = 255 if dialect.has_precision else 1 << 24

    def spaced(self, left: str, right: str) -> str:
        return f"{left} {right}" if needs_space(left, right) else left + right

    def field(self, struct: Struct, name: str) -> str:
        return name

    def letters(self, node: nodes.Swizzle) -> str:
        return node.alphabet

    def printed(self, node: Expression) -> Printed:
        return self._METHODS[type(node)](self, node)

    def expression(self, node: Expression, floor: int = COMMA) -> str:
        text, level = self.printed(node)
        return text if level >= floor else f"({text})"

    # Conversions that need not be written

    def integer(self, node: Expression) -> Printed | None:
        """A literal as an int, for a place that converts it."""
        if isinstance(node, Convert):
            node = node.operand
        sign = 1
        if type(node) is nodes.Unary and node.op == "-" and node.type is FLOAT:
            node, sign = node.operand, -1
        if type(node) is not Constant:
            return None
        text = as_integer(sign * node.value, node.type, self.largest_integer)
        return (text, PREFIX if text[0] == "-" else POSTFIX) if text else None

    def unconverted(self, node: Expression) -> tuple[Printed, Type] | None:
        """A shorter expression, with its type, that GLSL converts to this one by itself."""
        if node.type is FLOAT and self.converts and (literal := self.integer(node)):
            return literal, INT
        if isinstance(node, Convert):
            inner = node.operand
        elif isinstance(node, Construct) and self.converts and len(node.arguments) == 1:
            inner = node.arguments[0]
            # Drivers disagree about int to uint, so only conversions to float are left out.
            if not (isinstance(node.type, Numeric) and node.type.kind == "float"):
                return None
            if inner.type is node.type or not converts(inner.type, node.type, self.dialect):
                return None
            if isinstance(inner.type, Numeric) and inner.type.kind in self.storage_only:
                return None
        else:
            return None
        return self.printed(inner), inner.type

    def converted(self, node: Expression, floor: int) -> str:
        bare = self.unconverted(node)
        return _within(bare[0], floor) if bare else self.expression(node, floor)

    def pair(
        self, left: Expression, left_floor: int, right: Expression, right_floor: int
    ) -> tuple[str, str]:
        """Two operands of one kind, of which either can make the other convert."""
        if not (isinstance(left.type, Numeric) and isinstance(right.type, Numeric)):
            return self.expression(left, left_floor), self.expression(right, right_floor)
        if type(right) is Constant and (bare := self.unconverted(left)):  # a cast saves more
            return _within(bare[0], left_floor), self.expression(right, right_floor)
        if bare := self.unconverted(right):
            return self.expression(left, left_floor), _within(bare[0], right_floor)
        return self.converted(left, left_floor), self.expression(right, right_floor)

    def shift(self, node: Expression, floor: int) -> str:
        """The count of a shift need not be unsigned when what is shifted is."""
        literal = (
            self.integer(node) if node.type is UINT and self.dialect.allows("130 | 300es") else None
        )
        return literal[0] if literal else self.expression(node, floor)

    def call_arguments(self, node: nodes.Call) -> str:
        function, arguments = node.function, node.arguments
        texts = [self.expression(argument, ASSIGNMENT) for argument in arguments]
        if self.converts and function and node.name not in self.overloaded:
            types = [argument.type for argument in arguments]
            for position, argument in enumerate(arguments[: len(function.formals)]):
                if argument.type is FLOAT and (literal := self.integer(argument)):
                    types[position] = INT
                    if not isinstance(function, Builtin) or self.selects(function, types):
                        texts[position] = literal[0]
                    else:
                        types[position] = FLOAT
        return f"({','.join(texts)})"

    def selects(self, builtin: Builtin, types: Sequence[Type]) -> bool:
        """Whether these arguments mean this overload, also on a driver that has more of them."""
        has_float = any(isinstance(each, Numeric) and each.kind == "float" for each in types)
        if not has_float or self.dialect.has_unknown_extension:
            return False
        overloads = builtin_functions(builtin.name, self.dialect)
        given, dialect = tuple(types), self.dialect
        if dialect.allows("400"):
            return best_overloads(overloads, given, dialect) == [builtin]
        # Some extensions add overloads, and no rule to rank them.
        return [each for each in overloads if best_overloads([each], given, dialect)] == [builtin]

    # Parts of declarations

    def type_name(self, spec: nodes.TypeSpec) -> str:
        base = innermost(spec.type)
        if isinstance(base, Numeric) and base.is_matrix:
            return base.name  # mat2x2 is mat2
        return super().type_name(spec)

    def members(self, members: tuple[nodes.Declaration, ...], owner: Type | None) -> str:
        struct = owner if isinstance(owner, Struct) else None
        text = "{"
        for condition, group in groupby(members, key=lambda member: member.condition):
            lines = "".join([f"{self.declaration(each, struct)};" for each in group])
            if condition != ALWAYS:
                text = text.removesuffix("\n") + f"\n{squeezed(condition.directive)}\n"
                lines += "\n#endif\n"
            text += lines
        return text + "}"

    def variable(self, node: nodes.Variable, owner: Struct | None = None) -> str:
        if owner and not node.symbol:
            text = self.field(owner, node.name)
        else:
            text = self.name(node.symbol, node.name)
        if node.dimensions:
            is_implied = isinstance(node.initializer, Construct) and _is_plain(node.dimensions)
            text += "[]" if is_implied and self.can_omit_size else self.dimensions(node.dimensions)
        if node.initializer:
            is_typed = node.symbol is not None and node.symbol.type is not UNKNOWN
            spell = self.converted if is_typed else self.expression
            text += f"={spell(node.initializer, ASSIGNMENT)}"
        return text

    @property
    def can_omit_size(self) -> bool:
        return self.dialect.allows("120 | 300es")

    # Expressions

    def _constant(self, node: Constant) -> Printed:
        text = shortest(node.value, node.type)
        return text, PREFIX if text[0] == "-" else POSTFIX

    def _prefixed(self, op: str, operand: Expression) -> Printed:
        return _operated("", op, self.expression(operand, PREFIX)), PREFIX

    def _binary(self, node: nodes.Binary) -> Printed:
        level = BINARY_PRECEDENCE[node.op]
        if node.op in ("<<", ">>"):
            left, right = self.expression(node.left, level), self.shift(node.right, level + 1)
        else:
            left, right = self.pair(node.left, level, node.right, level + 1)
        return _operated(left, node.op, right), level

    def _assign(self, node: nodes.Assign) -> Printed:
        spell = self.shift if node.op in ("<<=", ">>=") else self.converted
        value = (spell if isinstance(node.target.type, Numeric) else self.expression)(
            node.value, ASSIGNMENT
        )
        return f"{self.expression(node.target, PREFIX)}{node.op}{value}", ASSIGNMENT

    def _ternary(self, node: nodes.Ternary) -> Printed:
        then, otherwise = self.pair(node.then, COMMA, node.otherwise, ASSIGNMENT)
        return f"{self.expression(node.condition, TERNARY + 1)}?{then}:{otherwise}", TERNARY

    def _call(self, node: nodes.Call) -> Printed:
        is_ours = node.function is not None and not isinstance(node.function, Builtin)
        name = self.name(node.function, node.name) if is_ours else node.name
        return name + self.call_arguments(node), POSTFIX

    def _construct(self, node: Construct) -> Printed:
        if isinstance(node.type, Numeric):
            texts = [
                literal[0] if (literal := self.integer(each)) else self.expression(each, ASSIGNMENT)
                for each in node.arguments
            ]
            return f"{self.type_spec(node.spec)}({','.join(texts)})", POSTFIX
        name = self.type_spec(node.spec)
        if isinstance(node.type, Array) and _is_plain(node.spec.dimensions):
            name = self.type_spec(node.spec.replace(dimensions=())) + "[]"
        return name + self.arguments(node.arguments), POSTFIX

    def _initializer_list(self, node: nodes.InitializerList) -> Printed:
        return "{" + ",".join([self.expression(i, ASSIGNMENT) for i in node.items]) + "}", POSTFIX

    def _base(self, node: Expression) -> str:
        text = self.expression(node, POSTFIX)
        return f"({text})" if text[0] in "0123456789." else text

    def _member(self, node: nodes.Member) -> Printed:
        owner = node.base.type
        name = self.field(owner, node.name) if isinstance(owner, Struct) else node.name
        return f"{self._base(node.base)}.{name}", POSTFIX

    def _swizzle(self, node: nodes.Swizzle) -> Printed:
        letters = self.letters(node)
        return f"{self._base(node.base)}.{''.join([letters[i] for i in node.lanes])}", POSTFIX

    _METHODS: ClassVar[dict[type, Callable[[Any, Any], Printed]]] = {
        **ExpressionPrinter._METHODS,
        Constant: _constant,
        nodes.Binary: _binary,
        nodes.Assign: _assign,
        nodes.Ternary: _ternary,
        nodes.Call: _call,
        Construct: _construct,
        nodes.InitializerList: _initializer_list,
        nodes.Member: _member,
        nodes.Swizzle: _swizzle,
    }


def _within(printed: Printed, floor: int) -> str:
    return printed[0] if printed[1] >= floor else f"({printed[0]})"


def _operated(left: str, op: str, right: str) -> str:
    would_fuse = op[-1] in "+-" and right[0] == op[-1]
    return f"{left}{op} {right}" if would_fuse else left + op + right


def _is_plain(dimensions: tuple[nodes.Dimension, ...]) -> bool:
    return len(dimensions) == 1 and type(dimensions[0].size) is Constant
