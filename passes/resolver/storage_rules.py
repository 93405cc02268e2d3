"""Reporting what a shader does with a kind that it may only store."""

from __future__ import annotations

from glslopt.analysis.storage_only import forbidden_use
from glslopt.language.dialect import unavailable
from glslopt.language.explicit_types import ARITHMETIC, storage_only_kinds
from glslopt.passes.resolver.context import Context
from glslopt.tree import nodes


def check(context: Context, statement: nodes.Node) -> None:
    """For a resolved statement, apart from the statements within it."""
    kinds = storage_only_kinds(context.dialect)
    pending = statement.children() if kinds and not context.lenient else []
    while pending:
        node = pending.pop()
        if found := forbidden_use(node, kinds):
            what, kind = found
            rule = ARITHMETIC.get(kind)
            remedy = unavailable(context.dialect, [rule]) if rule else "is not possible"
            return context.error(node, f"{what} {kind} {remedy}; convert it to 32 bits first")
        if not isinstance(node, (nodes.Statement, nodes.Arm)):
            pending += node.children()
