"""What ray tracing, task and mesh stages ask of payloads, shader records and ray queries.

What the specifications forbid but glslang compiles is a warning.
"""

from __future__ import annotations

from glslopt.analysis.constants import is_constant, is_open, value_of
from glslopt.language.builtins.ray_tracing import LOCATION_ARGUMENTS
from glslopt.language.payloads import PAYLOADS, payload_of
from glslopt.language.types import contains, is_unsized
from glslopt.passes.resolver.context import Context
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node
from glslopt.tree.symbols import Storage, Symbol

RECORD_LAYOUTS = frozenset({"shaderrecordext", "shaderrecordnv"})


def declare(context: Context, node: Node, symbol: Symbol, name: str) -> None:
    """Take in a payload variable or block, which `name` stands for in messages."""
    [word] = [word for word in symbol.qualifiers if word in PAYLOADS]
    payload, location = PAYLOADS[word], symbol.layout.get("location")
    if contains(symbol.type, is_unsized):
        context.report.warn(node.span, f"the payload '{name}' needs a size")
    if "location" in symbol.layout and not payload.chosen_by:
        context.doubt(node, f"'location' does not apply to '{word}'")
    for other, other_name, when in context.payloads:
        theirs = payload_of(other.qualifiers)
        if not theirs or not (both := when & context.condition).is_possible:
            continue
        if payload.is_single and theirs.kind == payload.kind:
            context.report.warn(node.span, f"'{other_name}' is already this stage's '{word}'")
        if theirs.chosen_by == payload.chosen_by and location is not None:
            if location == other.layout.get("location"):
                context.problems += 1
                context.report.error(node.span, f"'{other_name}' has location {location} too", both)
    context.payloads.append((symbol, name, context.condition))


def check_location(context: Context, name: str, argument: Expression) -> None:
    """The last argument of a built-in such as `traceRayEXT` chooses a payload."""
    chosen_by = LOCATION_ARGUMENTS.get(name)
    if chosen_by is None or not is_constant(argument) or is_open(argument):
        return
    value = value_of(argument)
    known = [
        symbol.layout.get("location")
        for symbol, _, _ in context.payloads
        if (payload := payload_of(symbol.qualifiers)) and payload.chosen_by == chosen_by
    ]
    if value and value[0] not in known and None not in known and not context.has_verbatim:
        what = {"ray": "ray payload", "callable": "callable data"}.get(chosen_by, "hit attribute")
        context.doubt(argument, f"no {what} has location {value[0]}")


def check_record(context: Context, node: nodes.InterfaceBlock, whole: Symbol) -> None:
    if not RECORD_LAYOUTS.isdisjoint(whole.layout):
        if bound := [name for name in ("set", "binding") if name in whole.layout]:
            context.doubt(node, f"a shader record cannot have a '{bound[0]}'")


def why_read_only(context: Context, symbol: Symbol) -> str | None:
    payload = payload_of(symbol.qualifiers)
    if payload and not context.dialect.allows(payload.writers):
        return f"a {context.dialect.stage.long_name} shader can only read '{symbol.name}'"
    if not RECORD_LAYOUTS.isdisjoint(symbol.layout):
        return "it is in the shader record"
    return None


def check_stateful(context: Context, node: nodes.Variable, symbol: Symbol) -> None:
    """For a ray query or a hit object, which is private, unlike other handles."""
    if symbol.storage not in (Storage.LOCAL, Storage.GLOBAL):
        context.report.warn(node.span, f"a {symbol.type} cannot be '{symbol.storage.value}'")
