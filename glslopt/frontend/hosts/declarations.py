"""Which of a host's optional declarations apply, and which of a shader's names the host reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from glslopt.frontend.hosts.combining import Host
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, Directive, Function, InterfaceBlock, Statement
from glslopt.tree.source import Source

Statements = tuple[Statement, ...]


def give_way(
    statements: Statements, optional: Sequence[Source], words: frozenset[str]
) -> tuple[Statements, frozenset[str]]:
    """Drop the optional declarations that the shader replaces. Also gives the others' names.

    Functions that are not among the shader's `words` go too, so that they hinder no pass.
    """
    own: set[str] = set()
    signatures: set[tuple[str, ...]] = set()
    offered: set[str] = set()
    for statement in nodes.flatten(statements):
        if statement.span.source in optional:
            offered.update(_names_declared(statement))
        else:
            own.update(_names_declared(statement))
            signatures.update(_signatures(statement))

    def applies(node: Statement) -> bool:
        if isinstance(node, Function):
            return node.name in words and signatures.isdisjoint([*_signatures(node), (node.name,)])
        return own.isdisjoint(_names_declared(node))

    def without_taken(statements: Statements) -> Iterator[Statement]:
        for each in statements:
            if each.span.source in optional and isinstance(each, nodes.Variant):
                arms = [a.replace(statements=(*without_taken(a.statements),)) for a in each.arms]
                yield each.replace(arms=tuple(arms))
            elif each.span.source not in optional or applies(each):
                yield each

    return tuple(without_taken(statements)), frozenset(offered - own)


def names_read(statements: Statements, host: Host, has_kept_text: bool) -> Iterator[str]:
    """The names that must stay for the host's parser, or for the comments that speak of them."""
    own = [each for each in nodes.flatten(statements) if not nodes.is_hosted(each)]
    for statement in own:
        for name in _names_declared(statement) if host.keep else ():
            if any(fnmatchcase(name, glob) for glob in host.keep):
                yield name
        if host.keep_interface and nodes.declares_interface(statement):
            yield from _names_declared(statement)
        if isinstance(statement, Function):
            if host.keep_parameters:
                yield from [each.variable.name for each in statement.parameters]
            if has_kept_text and any(map(_is_kept_text, statement.walk())):
                yield statement.name
    for pair in pairwise(own):
        if any(map(_is_kept_text, pair)):
            for neighbour in filter(nodes.declares_interface, pair):
                yield from _names_declared(neighbour)


def _is_kept_text(node: nodes.Node) -> bool:
    return isinstance(node, Directive) and not node.text.startswith(("#pragma", "#e"))


def _signatures(node: Statement) -> list[tuple[str, ...]]:
    """A name alone stands for something that is not a function, and so clashes with them all."""
    if isinstance(node, Function):
        return [(node.name, "(", *[each.spec.name for each in node.parameters])]
    return [(name,) for name in _names_declared(node)]


def _names_declared(node: Statement) -> list[str]:
    if isinstance(node, Declaration):
        return [each.name for each in node.variables] + [node.spec.name] * bool(node.spec.members)
    if isinstance(node, InterfaceBlock):
        members = [each for member in node.members for each in member.variables]
        return [node.name, *[each.name for each in ([node.instance] if node.instance else members)]]
    return [node.name] if isinstance(node, Function) else []
