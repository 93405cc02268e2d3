"""Making typed nodes, for passes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.dialect import Dialect
from glslopt.language.precision import AnyPrecision
from glslopt.language.types import (
    BOOL,
    INT,
    Array,
    Numeric,
    Pointer,
    Struct,
    Type,
    innermost,
    numeric,
)
from glslopt.language.typing_rules import binary_type
from glslopt.language.values import Scalar, Value
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Constant, Construct, Expression, Reference
from glslopt.tree.source import NO_SPAN, Span
from glslopt.tree.symbols import Storage, Symbol


def temporary(name: str, type_: Type, precision: AnyPrecision) -> Symbol:
    return Symbol(name, type_, Storage.LOCAL, precision, generated=True)


def reference(symbol: Symbol) -> Reference:
    return Reference(symbol.name, symbol, type=symbol.type)


def literal(type_: Numeric, value: Value, span: Span = NO_SPAN) -> Expression:
    scalar = type_.scalar
    if type_.is_scalar:
        return Constant(value[0], type=scalar, span=span)
    spread = [value[0]] * len(value)
    if type_.is_matrix:
        rows = type_.rows
        spread = [value[0] if i // rows == i % rows else 0.0 for i in range(len(value))]
    lanes = value[:1] if all(map(same_scalar, spread, value)) else value
    return construct(type_, [Constant(lane, type=scalar) for lane in lanes], span)


def same_scalar(a: Scalar, b: Scalar) -> bool:
    return a == b and math.copysign(1, a) == math.copysign(1, b)


def is_literal(node: Expression) -> bool:
    """A number, or a constructor of nothing but numbers."""
    if isinstance(node, Construct):
        return isinstance(node.type, Numeric) and all(type(a) is Constant for a in node.arguments)
    return type(node) is Constant


def construct(type_: Type, arguments: Iterable[Expression], span: Span = NO_SPAN) -> Construct:
    return Construct(type_spec(type_), tuple(arguments), type=type_, span=span)


def spread(node: Expression, type_: Numeric) -> Expression:
    """A scalar in every lane of a vector, or the node itself if it has that type already."""
    return node if node.type is type_ else construct(type_, [node], node.span)


def swizzle(base: Expression, lanes: Sequence[int], alphabet: str = "xyzw") -> Expression:
    """Lanes of a vector or a scalar, written as simply as they can be without looking inside."""
    assert isinstance(base.type, Numeric)
    if isinstance(base, nodes.Swizzle):
        return swizzle(base.base, [base.lanes[lane] for lane in lanes], base.alphabet)
    type_ = numeric(base.type.kind, len(lanes))
    if base.type.is_scalar or list(lanes) == list(range(base.type.rows)):
        return spread(base, type_)
    return nodes.Swizzle(base, tuple(lanes), alphabet, type=type_, span=base.span)


def element(base: Expression, position: int) -> nodes.Index:
    whole = base.type
    assert isinstance(whole, (Array, Numeric))
    type_ = whole.element if isinstance(whole, Array) else whole.column
    return nodes.Index(base, Constant(position, type=INT), type=type_, span=base.span)


def member(base: Expression, name: str) -> nodes.Member:
    found = base.type.find(name) if isinstance(base.type, Struct) else None
    assert found is not None
    return nodes.Member(base, name, type=found.type, span=base.span)


def negation(condition: Expression) -> Expression:
    return nodes.Unary("!", condition, type=BOOL, span=condition.span)


def opposite(condition: Expression) -> Expression:
    """The plainest negation. A NaN makes both `a < b` and `a >= b` false, so floats keep a `!`."""
    match condition:
        case nodes.Unary("!", inner):
            return inner
        case nodes.Binary(op, left) if op in _OPPOSITES:
            if op in ("==", "!=") or (isinstance(left.type, Numeric) and left.type.is_integer):
                return condition.replace(op=_OPPOSITES[op])
    return negation(condition)


_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def binary(
    op: str, left: Expression, right: Expression, span: Span = NO_SPAN
) -> nodes.Binary | None:
    type_ = binary_type(op, left.type, right.type)
    return None if type_ is None else nodes.Binary(op, left, right, type=type_, span=span)


def builtin_call(
    name: str, arguments: Sequence[Expression], dialect: Dialect, span: Span = NO_SPAN
) -> nodes.Call | None:
    """None unless the dialect has an overload for exactly these types."""
    types = tuple([argument.type for argument in arguments])
    for builtin in builtin_functions(name, dialect):
        if builtin.types == types:
            return nodes.Call(name, tuple(arguments), builtin, type=builtin.result, span=span)
    return None


def assign(target: Expression, value: Expression, op: str = "=") -> nodes.ExpressionStatement:
    target = nodes.with_access(target, Access.WRITE if op == "=" else Access.READ_WRITE)
    store = nodes.Assign(op, target, value, type=target.type, span=value.span)
    return nodes.ExpressionStatement(store, span=value.span)


def type_spec(type_: Type) -> nodes.TypeSpec:
    return nodes.TypeSpec(innermost(type_).name, (), dimensions_of(type_), type_)


def dimensions_of(type_: Type) -> tuple[nodes.Dimension, ...]:
    if not isinstance(type_, Array):
        return ()
    assert type_.size is not None
    return (nodes.Dimension(Constant(type_.size, type=INT)), *dimensions_of(type_.element))


def can_spell(type_: Type) -> bool:
    """Whether a local of this type can be declared from the type alone."""
    while isinstance(type_, Array):
        if type_.size is None or type_.is_open:
            return False
        type_ = type_.element
    if isinstance(type_, Struct):
        return not type_.is_block and type_.name != "struct" and not type_.name.startswith("gl_")
    return isinstance(type_, (Numeric, Pointer))
