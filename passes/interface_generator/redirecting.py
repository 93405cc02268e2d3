"""Replacing names before they are bound."""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node
from glslopt.tree.visitor import SKIP, Remove, Skip, Transformer

_SCOPES = nodes.Block, nodes.Loop, Function


class Redirecter(Transformer):
    """Puts an expression in place of a name, wherever no local hides that name."""

    scopes: list[dict[str, Expression | None]]

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if not isinstance(node, _SCOPES):
            return super().rewrite(node)
        self.scopes.append({})
        result = super().rewrite(node)
        self.scopes.pop()
        return result

    def meaning(self, name: str) -> Expression | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def leave_variable(self, node: nodes.Variable) -> None:
        if self.scopes:
            self.scopes[-1][node.name] = None

    def leave_reference(self, node: nodes.Reference) -> Expression:
        meant = self.meaning(node.name)
        return meant.replace(span=node.span) if meant else node

    def enter_type_spec(self, node: nodes.TypeSpec) -> Skip | None:
        return SKIP if node.members else None  # a member hides nothing
