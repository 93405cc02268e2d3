"""Buffer references: their types, conversions and arithmetic, and access through them.

`p.x` becomes `memory[p].x`, where `memory` is a made-up buffer variable that stands for every block
of that type. So the analyses treat it as they treat any buffer, and the printers leave it out.
"""

from __future__ import annotations

from attrs import evolve

from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.precision import Precision
from glslopt.language.signatures import Formal
from glslopt.language.types import (
    UNKNOWN,
    Numeric,
    Pointer,
    Struct,
    Type,
    array_of_unknown_size,
    builtin_type,
    contains,
    is_pointer,
    is_unsized,
)
from glslopt.passes.resolver import names
from glslopt.passes.resolver.context import Context, quote
from glslopt.passes.resolver.qualifier_rules import MEMORY
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.symbols import Symbol

_ACCESS_MARKS = MEMORY - {"restrict", "readonly", "writeonly"}
_ARITHMETIC = "GL_EXT_buffer_reference2"
# The types that an address converts to and from.
_ADDRESSES = {
    builtin_type("uint64_t"): "GL_EXT_buffer_reference",
    builtin_type("uvec2"): "GL_EXT_buffer_reference_uvec2",
}


def declare(context: Context, node: nodes.Node, name: str) -> Pointer:
    """For a forward declaration or a definition. They all mean one type."""
    entries = context.scopes.here(name)
    earlier = next((each.meaning for each in entries if isinstance(each.meaning, Pointer)), None)
    for entry in entries:
        if entry.meaning is not earlier and names.coexists(context, entry):
            names.clash(context, node, name, entry)
    names.check_name(context, node, name)
    pointer = earlier or Pointer(name)
    context.scopes.declare(name, pointer, context.condition)
    return pointer


def define(context: Context, node: nodes.InterfaceBlock, whole: Symbol, block: Struct) -> Symbol:
    """The variable that stands for all the memory behind this block's references."""
    pointer = declare(context, node, node.name)
    memory = evolve(whole, name=node.name, type=array_of_unknown_size(block), builtin=True)
    if earlier := context.pointees.get(pointer):  # in another arm of an open conditional
        earlier.has_alternatives = memory.has_alternatives = True
    context.pointees[pointer] = memory
    context.scopes.declare(f"memory {node.name}", memory, context.condition)
    return memory


def dereference(context: Context, node: Expression) -> Expression:
    """The block that a reference points to."""
    memory = context.scopes.lookup(f"memory {node.type.name}", context.condition)
    if not isinstance(memory, Symbol):
        context.doubt(node, f"{quote(node)} is a {node.type}, whose members are not declared yet")
        return node
    base = building.reference(memory).replace(span=node.span)
    return nodes.Index(base, node, type=getattr(memory.type, "element", UNKNOWN), span=node.span)


def convert(
    context: Context, node: nodes.Construct, to: Type, given: list[Expression]
) -> Expression:
    """`Node(address)` or `uint64_t(node)`. It is a call, as no lane of it is a number to fold."""
    name = node.spec.name
    others = [type_ for type_ in (to, *[each.type for each in given]) if type(type_) is not Pointer]
    if len(given) != 1 or any(type_ not in _ADDRESSES for type_ in others):
        got = ", ".join([str(each.type) for each in given])
        rule = "a reference converts only to and from uint64_t, uvec2 and other references"
        context.doubt(node, f"'{name}({got})' is not possible: {rule}")
    elif all(context.require(node, _ADDRESSES[t], f"a reference as a {t}") for t in others):
        cast = Builtin(name, to, (Formal(given[0].type),), Effect.NONE, Precision.HIGH)
        return nodes.Call(name, tuple(given), cast, type=to, span=node.span)
    return context.untyped(nodes.Call(name, tuple(given), span=node.span))


def check_arithmetic(context: Context, node: Expression, left: Type, right: Type) -> None:
    context.require(node, _ARITHMETIC, "arithmetic on a reference")
    pointer = left if isinstance(left, Pointer) else right
    memory = context.pointees.get(pointer)
    block = getattr(memory and memory.type, "element", None)
    if isinstance(block, Struct) and is_unsized(block.fields[-1].type):
        context.doubt(node, f"{pointer} ends in an array with no size, so it has no stride")


def offset(context: Context, node: nodes.Index, base: Expression, index: Expression) -> Expression:
    """`p[i]` is `p + i`."""
    check_arithmetic(context, node, base.type, index.type)
    if isinstance(index.type, Numeric) and (total := building.binary("+", base, index, node.span)):
        return total
    if index.type is not UNKNOWN:
        context.error(index, f"an index must be an integer, but {quote(index)} is {index.type}")
    return context.untyped(nodes.Index(base, index, span=node.span))


def is_marked(symbol: Symbol) -> bool:
    """Whether it is a reference whose qualifiers say how its memory is accessed, so must stay."""
    return not _ACCESS_MARKS.isdisjoint(symbol.qualifiers) and contains(symbol.type, is_pointer)
