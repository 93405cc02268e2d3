"""StaticUseKeeper: puts back a mention that counts even where it never runs."""

from __future__ import annotations

from glslopt.analysis.static_uses import static_uses
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, NEVER
from glslopt.tree.interface import StaticUse
from glslopt.tree.nodes import Function, Program, Statement
from glslopt.tree.visitor import Pass


class StaticUseKeeper(Pass):
    """Mention again what went with dead code, if the mention alone tells the driver something.

    uniform vec4 a[]; ... if (false) color = a[3];   ->   a[3];

    Writing the size into the declaration would not do, as another stage may make it larger.
    """

    def run(self, program: Program) -> Program:
        wanted = program.require_interface(self).static_uses
        present = static_uses(program)
        for use in sorted(wanted, key=lambda use: -use.index):
            covered = NEVER
            for other in present:
                if other.subject == use.subject and other.index >= use.index:
                    covered |= other.when
            if not use.when.implies(covered):
                program = program.replace(statements=_with_mention(program.statements, use))
                present.append(use)
        return program


def _with_mention(statements: tuple[Statement, ...], use: StaticUse) -> tuple[Statement, ...]:
    """At the start of the last function, which is most often `main`, and sees most globals."""
    assert isinstance(use.expression, nodes.Expression)
    root = nodes.root_of(use.expression)
    assert root is not None and root.symbol is not None
    is_declared, last = root.symbol.builtin, None
    for node in nodes.flatten(statements):
        if isinstance(node, nodes.InterfaceBlock):
            is_declared = is_declared or root.symbol in node.symbols
        elif isinstance(node, nodes.Declaration):
            is_declared = is_declared or root.symbol in [each.symbol for each in node.variables]
        elif isinstance(node, Function) and node.body and is_declared and not nodes.is_hosted(node):
            last = node.symbol
    mention: Statement = nodes.ExpressionStatement(use.expression, is_opaque=True)
    if use.when != ALWAYS:
        mention = nodes.Variant((nodes.Arm(use.when, (mention,)),))

    def extended(node: Statement) -> Statement:
        if isinstance(node, nodes.Variant):
            arms = [a.replace(statements=tuple(map(extended, a.statements))) for a in node.arms]
            return node.replace(arms=tuple(arms))
        if isinstance(node, Function) and node.body and node.symbol is last:
            body = node.body.replace(statements=(mention, *node.body.statements))
            return node.replace(body=body)
        return node

    return tuple(map(extended, statements)) if last else statements
