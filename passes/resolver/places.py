"""Which expressions may be written to, and which may be read."""

from __future__ import annotations

from glslopt.language.types import UNKNOWN, Opaque, Struct, innermost
from glslopt.passes.resolver import payload_rules
from glslopt.passes.resolver.context import Context, quote
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression
from glslopt.tree.symbols import Storage


def mark_target(context: Context, place: Expression, access: Access) -> Expression:
    """Check that a resolved expression is an l-value, and mark its root as written."""
    if place.type is not UNKNOWN and (problem := _why_read_only(context, place)):
        context.error(place, f"cannot write to {quote(place)}: {problem}")
    elif context.dialect.stage == "tesc":
        _check_own_vertex(context, place)
    return nodes.with_access(place, access)


def _check_own_vertex(context: Context, place: Expression) -> None:
    """A control shader's invocation writes only the vertex that it stands for."""
    while isinstance(place, (nodes.Member, nodes.Swizzle, nodes.Index)):
        array = place.base
        if isinstance(place, nodes.Index) and isinstance(array, nodes.Reference):
            index = place.index
            is_own = isinstance(index, nodes.Reference) and index.name == "gl_InvocationID"
            if array.symbol in context.per_vertex and not is_own:
                context.doubt(index, f"'{array.name}' can be written only at gl_InvocationID")
        place = array


def check_readable(context: Context, place: Expression) -> None:
    is_image = isinstance(innermost(place.type), Opaque)
    if not is_image and "writeonly" in qualifiers_along(place):
        context.error(place, f"cannot read {quote(place)}: it is writeonly")


def qualifiers_along(place: Expression) -> frozenset[str]:
    """Those of the variable, and of each member on the way from it to this place."""
    found: frozenset[str] = frozenset()
    while isinstance(place, (nodes.Member, nodes.Swizzle, nodes.Index)):
        whole = place.base.type
        if isinstance(place, nodes.Member) and isinstance(whole, Struct):
            member = whole.find(place.name)
            found |= member.qualifiers if member else found
        place = place.base
    if isinstance(place, nodes.Reference) and place.symbol:
        found |= place.symbol.qualifiers
    return found


def _why_read_only(context: Context, place: Expression) -> str | None:
    part = place
    while isinstance(part, (nodes.Member, nodes.Swizzle, nodes.Index)):
        if isinstance(part, nodes.Swizzle) and len(set(part.lanes)) < len(part.lanes):
            return "the swizzle repeats a component"
        part = part.base
    if not isinstance(part, nodes.Reference) or part.symbol is None:
        return "it is not a variable"
    symbol = part.symbol
    if "const" in symbol.qualifiers or symbol.constant:
        return f"'{symbol.name}' is constant"
    if symbol.storage is Storage.IN:
        return f"'{symbol.name}' is an input"
    if symbol.storage is Storage.UNIFORM:
        return f"'{symbol.name}' is a uniform"
    is_pointee = symbol.builtin  # glslang lets a reference write to its readonly block
    if (
        symbol.storage is Storage.BUFFER
        and not is_pointee
        and "readonly" in qualifiers_along(place)
    ):
        return "it is readonly"
    return payload_rules.why_read_only(context, symbol)
