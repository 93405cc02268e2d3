"""Checking one `layout(...)`: its names, its values, and the type that it is put on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from glslopt.language.builtins.families import both
from glslopt.language.dialect import unavailable
from glslopt.language.layout_qualifiers import (
    DEPTH_LAYOUTS,
    FORMATS,
    ORIGIN_LAYOUTS,
    RANGES,
    USES,
)
from glslopt.language.types import (
    UNKNOWN,
    Numeric,
    Opaque,
    Type,
    contains,
    innermost,
    is_opaque,
    is_unsized,
)
from glslopt.passes.resolver.context import Context, suggestion
from glslopt.tree.nodes import Node, QualifierArgument, Variable
from glslopt.tree.symbols import Storage, Symbol

if TYPE_CHECKING:
    from glslopt.passes.resolver.type_specs import Qualified

_FORMS = {
    "variable": "'{}' variables",
    "block": "'{}' blocks",
    "member": "the members of '{}' blocks",
    "default": "the defaults for '{}'",
    "function": "functions",
}


def _arguments(qualified: Qualified) -> Iterator[tuple[str, QualifierArgument]]:
    for qualifier in qualified.nodes:
        if qualifier.word == "layout":
            for argument in qualifier.arguments:
                yield argument.name.lower(), argument


def check_names(context: Context, qualified: Qualified, storage: Storage, form: str) -> bool:
    """Whether each name may stand on this form of declaration, with the value that it has."""
    problems = context.problems
    for name, argument in _arguments(qualified):
        if name not in USES:
            message = f"unknown layout qualifier '{argument.name}'{suggestion(name, USES)}"
            context.doubt(argument, message)
            continue
        uses = [use for use in USES[name] if use.fits(storage.value, form)]
        rules = [both(use.stages, use.rule) for use in uses]
        if not uses:
            place = _FORMS[form].format(storage.value)
            context.doubt(argument, f"'{argument.name}' does not apply to {place}")
        elif not any(map(context.dialect.allows, rules)):
            context.doubt(argument, f"'{argument.name}' here {unavailable(context.dialect, rules)}")
        elif problem := _bad_value(name, argument, qualified):
            context.error(argument, f"'{argument.name}' {problem}")
    return problems == context.problems


def _bad_value(name: str, argument: QualifierArgument, qualified: Qualified) -> str | None:
    if (name in RANGES) != (argument.value is not None):
        return "needs a value" if name in RANGES else "takes no value"
    value = qualified.layout[name]
    if value is None or qualified.open_layout:
        return None
    least, most = RANGES[name]
    if value < least or (most is not None and value > most):
        wanted = f"at least {least}" if most is None else f"{least} to {most}"
        return f"must be {wanted}, but is {value}"
    if name.endswith("align") and value & (value - 1):
        return f"must be a power of two, but is {value}"
    return None


def check_fit(context: Context, node: Variable, symbol: Symbol) -> None:
    """Whether a variable or member is what its layout is meant for."""
    if symbol.type is not UNKNOWN:
        for name in symbol.layout:
            if problem := _mismatch(name, symbol):
                return context.doubt(node, f"'{name}' {problem}")
        check_capture(context, node, symbol)


def _mismatch(name: str, symbol: Symbol) -> str | None:
    base, layout = innermost(symbol.type), symbol.layout
    family = base.family if isinstance(base, Opaque) else None
    if name in ("component", "index") and "location" not in layout:
        return "needs a 'location' with it"
    if name == "component":
        return _component_mismatch(base, layout[name] or 0)
    if name == "index" and (layout[name] or 0) > 1:
        return "must be 0 or 1"
    if name in FORMATS:
        if not (isinstance(base, Opaque) and family == "image"):
            return "is only for images"
        is_overridden = name != [each for each in layout if each in FORMATS][-1]
        return None if is_overridden or base.kind == FORMATS[name] else f"is no format for {base}"
    if name in ORIGIN_LAYOUTS and symbol.name != "gl_FragCoord":
        return "is only for gl_FragCoord"
    if name in DEPTH_LAYOUTS and not symbol.name.startswith("gl_FragDepth"):
        return "is only for gl_FragDepth"
    if name == "constant_id":
        is_scalar = isinstance(symbol.type, Numeric) and symbol.type.is_scalar
        return None if is_scalar and "const" in symbol.qualifiers else "is only for const scalars"
    if symbol.block is None:
        if name == "binding" and not contains(base, is_opaque):
            return "is only for blocks, samplers, images and counters"
        if name == "offset" and family != "atomic":
            return "is only for counters and the members of blocks"
        if name == "offset" and (layout[name] or 0) % 4:
            return "must be a multiple of 4"
    return None


def _component_mismatch(base: Type, first: int) -> str | None:
    if not isinstance(base, Numeric) or base.is_matrix:
        return "is only for scalars, vectors and arrays of them"
    width = 2 if base.kind.bits == 64 else 1
    if first + base.rows * width > 4:
        return f"{first} leaves no room for a {base}"
    return f"must be 0 or 2 for a {base}" if first % width else None


def check_capture(context: Context, node: Node, symbol: Symbol) -> None:
    """Transform feedback writes each component at a multiple of its size."""
    layout, type_ = symbol.layout, symbol.type
    if offset := layout.get("xfb_offset"):
        size = next((n for n in (8, 4, 2) if contains(type_, partial(_has_width, n))), 1)
        if offset % size:
            context.doubt(node, f"'xfb_offset' must be a multiple of {size}, but is {offset}")
    if (stride := layout.get("xfb_stride")) and stride % 4:
        context.doubt(node, f"'xfb_stride' must be a multiple of 4, but is {stride}")
    if "xfb_offset" in layout and is_unsized(type_) and context.dialect.stage != "tesc":
        if not symbol.name.startswith("gl_"):
            context.doubt(node, "'xfb_offset' needs an array with a size")


def _has_width(size: int, type_: Type) -> bool:
    return isinstance(type_, Numeric) and type_.kind.bits == 8 * size
