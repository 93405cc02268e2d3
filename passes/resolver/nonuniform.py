"""`nonuniformEXT`, brought into the one form that passes have to keep.

The mark flows from a call or a variable through operators, and matters where it reaches the index
of a descriptor. There it is stated again, around the whole index, and becomes an effect:

    textures[base + nonuniformEXT(i)]   ->   textures[nonuniformEXT(base + i)]

Any other mark on a number then says nothing more, and passes may move it as they like.
"""

from __future__ import annotations

from functools import cache

from attrs import evolve

from glslopt.analysis.constants import operands_of
from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.signatures import Formal
from glslopt.language.types import Array, Opaque, Struct, Type, innermost
from glslopt.passes.resolver.context import Context
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node

MARK = "nonuniformEXT"


@cache
def overload_for(builtin: Builtin, type_: Type) -> Builtin:
    """That of a mark which matters: on an index, or on a handle, an array or a struct."""
    formals = (Formal(type_),)
    return evolve(builtin, result=type_, formals=formals, effects=Effect.MARKS, lanewise=False)


def marked_index(context: Context, array: Type, index: Expression) -> Expression:
    base = innermost(array)
    is_descriptor = isinstance(base, Opaque) or (isinstance(base, Struct) and base.is_block)
    builtins = (
        is_descriptor and isinstance(array, Array) and builtin_functions(MARK, context.dialect)
    )
    if not builtins or not any(_is_marked(context, part) for part in index.walk()):
        return index
    function = overload_for(builtins[0], index.type)
    return nodes.Call(MARK, (_bare(index),), function, type=index.type, span=index.span)


def _is_marked(context: Context, node: Node) -> bool:
    if isinstance(node, nodes.Call):
        return node.name == MARK or node.function in context.nonuniform_results
    symbol = node.symbol if isinstance(node, nodes.Reference) else None
    return symbol is not None and MARK in symbol.qualifiers


def _bare(node: Expression) -> Expression:
    """Without the marks that the one around it makes idle."""
    if isinstance(node, nodes.Call) and node.name == MARK and node.function:
        return _bare(node.arguments[0])
    if isinstance(node, (nodes.Binary, nodes.Unary, nodes.Convert)):
        return nodes.with_operands(node, [*map(_bare, operands_of(node))])
    return node
