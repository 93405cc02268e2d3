"""Constant expressions, and their values."""

from __future__ import annotations

import math

from glslopt.language import values
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.float_kernels import evaluate_on_floats
from glslopt.language.types import Array, Numeric, Struct, Type, lane_count, lane_offset
from glslopt.language.values import RoughFloat, Undefined, Value
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression

_FROM_OPERANDS = (
    nodes.Unary,
    nodes.Binary,
    nodes.Ternary,
    nodes.Convert,
    nodes.InitializerList,
    nodes.Member,
    nodes.Swizzle,
    nodes.Index,
)
_SMALLEST_NORMAL = 2.0**-126
_SLOPES = ("dFdx", "dFdy", "fwidth")  # of a constant, these are a constant zero


def is_constant(expression: Expression, commas: bool = False) -> bool:
    """Whether GLSL counts it as a constant expression. Old versions count `commas` too."""
    pending: list[nodes.Node] = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Reference):
            if node.symbol is None or node.symbol.constant is None:
                return False
        elif isinstance(node, _FROM_OPERANDS) or (commas and isinstance(node, nodes.Comma)):
            pending += node.children()
        elif isinstance(node, nodes.Construct):
            pending += node.arguments
        elif isinstance(node, nodes.Call):
            function = node.function
            if not (isinstance(function, Builtin) and (function.constant or node.name in _SLOPES)):
                return False
            pending += node.arguments
        elif isinstance(node, nodes.Length):
            if _length(node.base.type) is None:
                return False
        elif not isinstance(node, nodes.Constant):
            return False
    return True


def is_open(expression: Expression) -> bool:
    """Whether the value of a constant expression is only a default, which must not be folded."""
    for node in expression.walk():
        if isinstance(node, nodes.Reference):
            if node.symbol and node.symbol.constant and node.symbol.constant.is_open:
                return True
        elif isinstance(node, nodes.Length):
            if isinstance(node.base.type, Array) and node.base.type.is_open:
                return True
        elif isinstance(node, Expression) and _is_narrow_float(node.type):
            if RoughFloat in map(type, value_of(node) or ()):
                return True
    return False


def _is_narrow_float(type_: Type) -> bool:
    return type(type_) is Numeric and type_.kind.bits < 32 and type_.kind.is_floating


def value_of(expression: Expression) -> Value | None:
    """None when the expression is not constant, or its value is undefined or not known."""
    try:
        return _evaluate(expression)
    except Undefined:
        return None


def fixed_integer(expression: Expression) -> int | None:
    """The value of an integer constant that nothing can change later."""
    if isinstance(expression, nodes.Constant):
        return int(expression.value)
    if not is_constant(expression) or is_open(expression):
        return None
    value = value_of(expression)
    return None if value is None else int(value[0])


def _length(type_: Type) -> int | None:
    if isinstance(type_, Numeric):
        return type_.columns if type_.is_matrix else type_.rows
    return type_.size if isinstance(type_, Array) else None


def _evaluate(node: Expression) -> Value:
    if isinstance(node, nodes.Constant):
        return (node.value,)
    if isinstance(node, nodes.Reference):
        constant = node.symbol and node.symbol.constant
        if constant and constant.value is None and isinstance(constant.initializer, Expression):
            constant.value = _evaluate(constant.initializer)
        if not constant or constant.value is None:
            raise Undefined
        return constant.value
    if isinstance(node, nodes.Length):
        length = _length(node.base.type)
        if length is None:
            raise Undefined
        return (length,)
    if isinstance(node, nodes.Ternary) and is_constant(node, commas=True):
        return _evaluate(node.then if _evaluate(node.condition)[0] else node.otherwise)
    return apply(node, [_evaluate(operand) for operand in operands_of(node)])


def operands_of(node: Expression) -> list[Expression]:
    """The expressions directly below, in the order they are written."""
    if type(node) is nodes.Construct:
        return list(node.arguments)
    return [] if type(node) is nodes.Binding else node.children()  # type: ignore[return-value]


def apply(node: Expression, operands: list[Value]) -> Value:
    """What one operation gives for these values of its operands. Raises Undefined."""
    type_ = node.type
    match node:
        case nodes.Binary(op="==" | "!="):
            return ((operands[0] == operands[1]) == (node.op == "=="),)
        case nodes.Binary() if isinstance(type_, Numeric):
            left, right = _numeric(node.left), _numeric(node.right)
            return values.binary(node.op, left, operands[0], right, operands[1])
        case nodes.Unary() if isinstance(type_, Numeric):
            return values.unary(node.op, type_, operands[0])
        case nodes.Construct() | nodes.Convert() if isinstance(type_, Numeric):
            types = map(_numeric, operands_of(node))
            return values.construct(type_, list(zip(types, operands, strict=True)))
        case nodes.Construct() | nodes.InitializerList() if isinstance(
            type_, (Numeric, Array, Struct)
        ):
            return tuple([lane for operand in operands for lane in operand])
        case nodes.Swizzle():
            return tuple([operands[0][lane] for lane in node.lanes])
        case nodes.Member() if isinstance(node.base.type, Struct):
            start = lane_offset(node.base.type, node.name)
            return operands[0][start : start + lane_count(type_)]
        case nodes.Index() if 0 <= operands[1][0] < (_length(node.base.type) or 0):
            start = int(operands[1][0]) * lane_count(type_)
            return operands[0][start : start + lane_count(type_)]
        case nodes.Comma():
            return operands[1]
        case nodes.Call(name=name, function=Builtin()) if name in _SLOPES:
            return (0.0,) * lane_count(type_)
        case nodes.Call(function=Builtin(constant=True) as builtin):
            if value := evaluate_on_floats(builtin, operands):
                return value
            from glslopt.language.builtins.kernels import evaluate_builtin  # NumPy is slow to load

            return evaluate_builtin(builtin, operands)
    raise Undefined


def _numeric(node: Expression) -> Numeric:
    if not isinstance(node.type, Numeric):
        raise Undefined
    return node.type


def may_be_constant(node: Expression) -> bool:
    """A quick test, right for operands that have been folded already."""
    while isinstance(node, (nodes.Member, nodes.Index)):
        node = node.base
    if isinstance(node, nodes.Reference):
        return node.symbol is not None and node.symbol.constant is not None
    if isinstance(node, (nodes.Construct, nodes.Convert)):
        return all(map(may_be_constant, operands_of(node)))
    return type(node) is nodes.Constant


def known_value(node: Expression) -> Value | None:
    if type(node) is nodes.Constant:
        return None if type(node.value) is RoughFloat else (node.value,)
    if not isinstance(node.type, Numeric) or not is_constant(node) or is_open(node):
        return None
    value = value_of(node)
    return value if value is not None and is_foldable(value) else None


def is_foldable(value: Value) -> bool:
    """Not infinite, and not so small that some GPUs flush it to zero."""
    return all(
        not isinstance(lane, float)
        or (
            type(lane) is not RoughFloat and (lane == 0 or _SMALLEST_NORMAL <= abs(lane) < math.inf)
        )
        for lane in value
    )
