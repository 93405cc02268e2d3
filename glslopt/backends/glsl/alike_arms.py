"""Arms of an open conditional that the tree must keep apart, but that are the same text."""

from __future__ import annotations

from glslopt.backends.glsl.statements import SIMPLE, StatementPrinter, tidy_variants
from glslopt.tree import nodes
from glslopt.tree.nodes import Arm, Node, Statement, Variant
from glslopt.tree.visitor import SKIP, Skip, Transformer


class AlikeArmMerger(Transformer):
    """For printing only: `x = t.x;` has a copy for each declaration of `t` that it may mean."""

    def __init__(self, printer: StatementPrinter) -> None:
        self.printer = printer

    def enter_expression(self, node: Node) -> Skip:
        return SKIP

    def leave_variant(self, node: Variant) -> Statement | list[Statement]:
        if not node.is_exhaustive or nodes.is_hosted(node):
            return node
        *earlier, last = node.arms
        text = self.text_of(last)
        while earlier and self.text_of(earlier[-1]) == text:
            earlier.pop()
        return node.replace(arms=(*earlier, last)) if earlier else [*last.statements]

    def text_of(self, arm: Arm) -> list[object]:
        """A statement that has others within it is only like itself."""
        return [
            self.printer.clause(each) if isinstance(each, (*SIMPLE, nodes.Declaration)) else each
            for each in tidy_variants(arm.statements)
        ]
