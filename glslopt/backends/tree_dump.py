"""The typed tree as indented text, for `--emit ast`."""

from __future__ import annotations

import hashlib

from glslopt.backends.glsl.literals import spell_constant
from glslopt.language.types import UNKNOWN
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Node
from glslopt.tree.symbols import Symbol

_SCOPES = (nodes.Program, nodes.Function, nodes.Block, nodes.Loop)
_PLAIN_FIELDS = ("op", "form", "word", "keyword", "precision", "name", "text")


def dump_tree(program: nodes.Program) -> str:
    """A line for each node. `#n` numbers the symbols, and each scope lists those it declares."""
    checksum = hashlib.sha256(program.source.text.encode("utf-8", "surrogateescape")).hexdigest()
    lines = [f"; {program.dialect}, {program.dialect.stage}", f"; source sha256 {checksum}"]
    numbers: dict[Symbol, int] = {}
    pending: list[tuple[Node, int]] = [(program, 0)]
    while pending:
        node, depth = pending.pop()
        lines.append("  " * depth + " ".join(_describe(node, numbers)))
        if isinstance(node, _SCOPES) and (declared := _declared_in(node)):
            listed = ", ".join(f"{symbol.type} {_label(symbol, numbers)}" for symbol in declared)
            lines.append(f"{'  ' * depth}  scope: {listed}")
        pending += [(child, depth + 1) for child in reversed(node.children())]
    return "\n".join(lines) + "\n"


def _label(symbol: Symbol, numbers: dict[Symbol, int]) -> str:
    return f"{symbol.name}#{numbers.setdefault(symbol, len(numbers) + 1)}"


def _declared_in(scope: Node) -> list[Symbol]:
    found: dict[Symbol, None] = {}
    pending = scope.children()[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Variable) and node.symbol:
            found[node.symbol] = None
        elif not isinstance(node, _SCOPES):
            pending += node.children()[::-1]
    return list(found)


def _describe(node: Node, numbers: dict[Symbol, int]) -> list[str]:
    words = [type(node).__name__]
    match node:
        case nodes.Reference(symbol=Symbol() as symbol):
            words.append(_label(symbol, numbers))
            words += [] if node.access is Access.READ else [f"({str(node.access.name).lower()})"]
        case nodes.Variable(symbol=Symbol() as symbol):
            words += [_label(symbol, numbers), f"({symbol.storage.value})", ":"]
            words += [*map(str, filter(None, [symbol.precision])), symbol.type.name]
        case nodes.Call(function=function) | nodes.Function(symbol=function) if function:
            words.append(repr(function))
        case nodes.Constant():
            words.append(spell_constant(node.value, node.type))
        case nodes.Swizzle():
            words.append("".join(node.alphabet[lane] for lane in node.lanes))
        case nodes.Assign() if node.self_referencing:
            words += [node.op, "(self-referencing)"]
        case nodes.Arm():
            words.append(str(node.condition))
        case _:
            fields = [getattr(node, name, "") for name in _PLAIN_FIELDS]
            words += [text.replace("\n", " ") for text in fields if text]
    if isinstance(node, nodes.Expression) and node.type is not UNKNOWN:
        words += [":", node.type.name]
    if node.span.end:
        words.append(f"@{node.span.line}:{node.span.column}")
    return words
