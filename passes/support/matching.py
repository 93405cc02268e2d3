"""Matching a rule's pattern against typed expressions, and building its replacement."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from attrs import frozen

from glslopt.analysis.constants import known_value, may_be_constant, operands_of
from glslopt.analysis.lanes import Lanes, size
from glslopt.language import values
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.dialect import Dialect
from glslopt.language.types import BOOL, UNKNOWN, Numeric, numeric
from glslopt.passes.support.templates import TemplateError, parse_expression
from glslopt.tree import building, nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Expression
from glslopt.tree.source import Span

_COMMUTATIVE = frozenset({"+", "*", "&", "|", "^", "==", "!=", "dot", "min", "max"})
_CONSTANT = "constant_"
_DIALECT = Dialect(460)
_TO_XYZW = str.maketrans("rgbastpq", "xyzwxyzw")


Bound = Mapping[str, Expression]


@frozen
class Pattern:
    tree: Expression
    replacement: Expression
    names: list[str]  # in the pattern, in order, with repeats
    used: list[str]  # likewise in the replacement
    shapes: set[str]  # what the pattern's operands must be: an operation, "#", or ""


def shapes_in(node: Expression) -> set[str]:
    """A rule can match only if these include its own, which rules out most nodes quickly."""
    shapes = {""}
    for operand in operands_of(node):
        shapes.add(operation(operand))
        if may_be_constant(operand):
            shapes.add("#")
    return shapes


@cache
def compile_pattern(pattern: str, replacement: str) -> Pattern:
    """Raises TemplateError."""
    tree = parse_expression(pattern.replace("#", _CONSTANT), _DIALECT)
    if not operation(tree):
        raise TemplateError(f"{pattern!r} must be an operator, a call, a constructor or a swizzle")
    shapes = {
        "#"
        if _number(part) is not None or _CONSTANT in getattr(part, "name", "")
        else operation(part)
        for part in operands_of(tree)
    }
    new = parse_expression(replacement, _DIALECT)
    return Pattern(tree, new, _names(tree), _names(new), shapes)


def _names(pattern: Expression) -> list[str]:
    return [
        n.name.removeprefix(_CONSTANT) for n in pattern.walk() if isinstance(n, nodes.Reference)
    ]


def operation(node: Expression) -> str:
    """What rules are looked up by. Empty for a node that no rule is about."""
    if isinstance(node, nodes.Binary):
        return node.op
    if isinstance(node, nodes.Unary):
        return f"{node.op}x"
    if isinstance(node, nodes.Call):
        return node.name if node.function is None or isinstance(node.function, Builtin) else ""
    if isinstance(node, nodes.Construct):
        return node.spec.name if not node.spec.dimensions else ""
    if isinstance(node, nodes.Swizzle) or (type(node) is nodes.Member and node.type is UNKNOWN):
        return "."  # in a pattern, a swizzle is still a Member
    return "?" if isinstance(node, nodes.Ternary) else ""


def _number(pattern: Expression) -> values.Scalar | None:
    if isinstance(pattern, nodes.Unary) and isinstance(pattern.operand, nodes.Constant):
        return -pattern.operand.value
    return pattern.value if isinstance(pattern, nodes.Constant) else None


def matches(pattern: Expression, node: Expression, bound: Bound) -> Iterator[Bound]:
    """Every way to bind the names. An operator matches only on scalars and vectors."""
    if isinstance(pattern, nodes.Reference):
        name = pattern.name.removeprefix(_CONSTANT)
        if name != pattern.name and not (may_be_constant(node) and known_value(node)):
            return
        if name not in bound:
            yield {**bound, name: node}
        elif same_shape(bound[name], node):
            yield bound
    elif (number := _number(pattern)) is not None:
        value = known_value(node) if may_be_constant(node) else None
        if value and all(
            lane == number and (type(lane) is bool) == (type(number) is bool) for lane in value
        ):
            yield {**bound, f"={len(bound)}": node}
    elif (name := operation(pattern)) == operation(node) and _picks_alike(pattern, node):
        wanted, found = operands_of(pattern), operands_of(node)
        takes_any = isinstance(node, (nodes.Call, nodes.Construct))
        if len(wanted) == len(found) and (takes_any or all(map(size, (node, *found)))):
            yield from _match_all(wanted, found, bound)
            if name in _COMMUTATIVE:
                yield from _match_all(wanted, found[::-1], bound)


def _picks_alike(pattern: Expression, node: Expression) -> bool:
    if not (isinstance(pattern, nodes.Member) and isinstance(node, nodes.Swizzle)):
        return True
    return pattern.name.translate(_TO_XYZW) == "".join(["xyzw"[lane] for lane in node.lanes])


def _match_all(
    patterns: list[Expression], found: list[Expression], bound: Bound
) -> Iterator[Bound]:
    if not patterns:
        yield bound
        return
    for more in matches(patterns[0], found[0], bound):
        yield from _match_all(patterns[1:], found[1:], more)


def build_by_lane(
    template: Expression, bound: Bound, original: Expression, lanes: Lanes
) -> Expression | None:
    """The replacement, with the original's type. None if this dialect cannot write it."""
    if not isinstance(original.type, Numeric) or not all(map(size, bound.values())):
        return None
    kinds = [node.type.kind for node in bound.values() if isinstance(node.type, Numeric)]
    kind = next((kind for kind in (original.type.kind, *kinds) if kind != "bool"), "bool")
    result = _filled(template, bound, numeric(kind), original.span, lanes)
    if (
        result is None
        or not isinstance(result.type, Numeric)
        or result.type.kind != original.type.kind
    ):
        return None
    return building.spread(result, original.type) if size(result) in (1, size(original)) else None


def _filled(
    part: Expression, bound: Bound, numbers: Numeric, span: Span, lanes: Lanes
) -> Expression | None:
    """A part of a template with its names replaced, and `numbers` as the type of its literals."""
    if isinstance(part, nodes.Reference):
        return bound.get(part.name)
    if isinstance(part, nodes.Constant):
        scalar = BOOL if part.type is BOOL else numbers
        return nodes.Constant(values.fit(part.value, scalar.kind), type=scalar)
    filled = [_filled(each, bound, numbers, span, lanes) for each in operands_of(part)]
    operands = [each for each in filled if each is not None]
    if len(operands) < len(filled):
        return None
    made = _operate(part.replace(span=span), operands, lanes)
    if made is None or not all(map(may_be_constant, operands)):
        return made
    value = known_value(made)
    return building.literal(made.type, value) if value and type(made.type) is Numeric else None


def _operate(part: Expression, operands: list[Expression], lanes: Lanes) -> Expression | None:
    if isinstance(part, nodes.Ternary):
        test, then, otherwise = operands
        fits = test.type is BOOL and then.type is otherwise.type
        return nodes.Ternary(*operands, type=then.type, span=part.span) if fits else None
    if not isinstance(part, (nodes.Call, nodes.Binary, nodes.Unary)):
        return None
    if isinstance(part, nodes.Call):
        if not any(each.lanewise for each in builtin_functions(part.name, lanes.dialect)[:1]):
            return building.builtin_call(part.name, operands, lanes.dialect, part.span)
    return lanes.redo(part, operands)
