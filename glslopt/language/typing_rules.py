"""The types that GLSL's operators give."""

from __future__ import annotations

from glslopt.language.dialect import Dialect
from glslopt.language.signatures import converts_kind
from glslopt.language.types import BOOL, Cooperative, Numeric, Pointer, Type, numeric
from glslopt.language.values import is_linear_product

INTEGER_OPERATORS = frozenset({"%", "&", "|", "^", "<<", ">>", "~"})
SHIFTS = ("<<", ">>")
LOGICAL = ("&&", "||", "^^")
RELATIONAL = ("<", ">", "<=", ">=")
EQUALITY = ("==", "!=")


def common_kind(left: Numeric, right: Numeric, dialect: Dialect) -> str | None:
    """The kind that both operands have once one of them is converted."""
    if left.kind == right.kind or converts_kind(right.kind, left.kind, dialect):
        return left.kind
    return right.kind if converts_kind(left.kind, right.kind, dialect) else None


def unary_type(op: str, operand: Type) -> Type | None:
    if not isinstance(operand, Numeric):
        return operand if isinstance(operand, Cooperative) and op in ("+", "-") else None
    fits = (
        operand is BOOL
        if op == "!"
        else operand.is_integer
        if op == "~"
        else operand.kind != "bool"
    )
    return operand if fits else None


def binary_type(op: str, left: Type, right: Type) -> Type | None:
    """For operands that are already converted. None when the operator does not take them."""
    if op in EQUALITY:
        return BOOL if left == right else None
    if not (isinstance(left, Numeric) and isinstance(right, Numeric)):
        return _pointer_type(op, left, right) or _cooperative_type(op, left, right)
    if op in LOGICAL:
        return BOOL if left is right is BOOL else None
    if op in INTEGER_OPERATORS and not (left.is_integer and right.is_integer):
        return None
    if op in SHIFTS:
        return left if right.size in (1, left.size) else None
    if left.kind != right.kind or left.kind == "bool":
        return None
    if op in RELATIONAL:
        return BOOL if left.size == right.size == 1 else None
    if op == "*" and is_linear_product(left, right):
        if left.columns == 1:
            return numeric(left.kind, right.columns) if left.rows == right.rows else None
        return numeric(left.kind, left.rows, right.columns) if left.columns == right.rows else None
    return left if left is right or right.size == 1 else right if left.size == 1 else None


def _pointer_type(op: str, left: Type, right: Type) -> Type | None:
    if isinstance(left, Pointer) and left is right:
        return numeric("int64_t") if op == "-" else None
    pointer, count = (right, left) if op == "+" and isinstance(right, Pointer) else (left, right)
    is_count = isinstance(count, Numeric) and count.is_integer and count.is_scalar
    return pointer if isinstance(pointer, Pointer) and is_count and op in ("+", "-") else None


def _cooperative_type(op: str, left: Type, right: Type) -> Type | None:
    """Element by element, or scaled by one number."""
    matrix, other = (left, right) if isinstance(left, Cooperative) else (right, left)
    if not isinstance(matrix, Cooperative):
        return None
    if matrix.may_equal(other):
        return matrix if op in ("+", "-", "*", "/") else None
    return matrix if op == "*" and other is matrix.element else None
