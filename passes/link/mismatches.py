"""What the checks between stages share. Where drivers differ, those follow the more lenient."""

from __future__ import annotations

from collections.abc import Iterator

from glslopt.language.block_layout import has_conditional_members
from glslopt.language.types import UNKNOWN, Array, Struct, Type, innermost
from glslopt.tree import nodes
from glslopt.tree.nodes import Node, Program
from glslopt.tree.source import Diagnostic, Span
from glslopt.tree.symbols import FunctionSymbol, Symbol

Findings = Iterator[Diagnostic]


def at_both(here: Span, there: Span, message: str) -> Diagnostic:
    place = f"{there.source.name}:{there.line}:{there.column}"
    return Diagnostic.at(here, f"{message} at {place}")


def start_of(program: Program) -> Span:
    return Span(program.source, 0, 0)


def surely_used(program: Program) -> set[Symbol]:
    """What `main` mentions, itself or through calls, under every setting of the open macros."""
    functions = {
        f.symbol: f for f in program.statements if isinstance(f, nodes.Function) and f.body
    }
    pending: list[Node] = [each for each in functions.values() if each.name == "main"]
    used = set()
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Reference) and node.symbol:
            used.add(node.symbol)
        elif isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
            pending += filter(None, [functions.pop(node.function, None)])
        if not isinstance(node, nodes.Variant):
            pending += node.children()
    return used


def same_type(first: Type, second: Type) -> bool:
    """Each stage has its own Struct objects, and a size that is not settled fits any."""
    if isinstance(first, Array) and isinstance(second, Array):
        is_settled = first.size and second.size and not (first.is_open or second.is_open)
        return (not is_settled or first.size == second.size) and same_type(
            first.element, second.element
        )
    if isinstance(first, Struct) and isinstance(second, Struct):
        if has_conditional_members(first) or has_conditional_members(second):
            return True
        return len(first.fields) == len(second.fields) and all(
            a.name == b.name and same_type(a.type, b.type)
            for a, b in zip(first.fields, second.fields, strict=True)
        )
    return first.name == second.name or UNKNOWN in (first, second)


def spell(type_: Type) -> str:
    base = innermost(type_)
    if not isinstance(base, Struct):
        return type_.name
    members = " ".join([f"{member.type} {member.name};" for member in base.fields])
    return f"{type_} {{ {members} }}"
