"""Copying code with other variables, or expressions, in place of some of its variables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import evolve

from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Node
from glslopt.tree.symbols import Storage, Symbol
from glslopt.tree.visitor import Remove, Transformer


class Copier(Transformer):
    """Gives every variable declared in the code a new symbol, and puts `places` for others.

    Each of `places` must have the type and precision of the variable that it stands for.
    """

    def __init__(self, places: Mapping[Symbol, Expression]) -> None:
        self.places = dict(places)

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if type(node) is nodes.Reference:  # the commonest node by far
            return self.leave_reference(node)
        return super().rewrite(node) if node.child_fields else node

    def leave_variable(self, node: nodes.Variable) -> nodes.Variable:
        if node.symbol is None:
            return node
        if node.symbol not in self.places:  # else it is an alternative of one that has been seen
            copy = evolve(node.symbol, storage=Storage.LOCAL, generated=True)
            self.places[node.symbol] = building.reference(copy)
        place = self.places[node.symbol]
        assert isinstance(place, nodes.Reference)
        return node.replace(symbol=place.symbol)

    def leave_reference(self, node: nodes.Reference) -> Expression:
        place = self.places.get(node.symbol) if node.symbol else None
        return node if place is None else nodes.with_access(place, node.access)

    def leave_swizzle(self, node: nodes.Swizzle) -> Expression:
        return (
            building.swizzle(node.base, node.lanes)
            if isinstance(node.base, nodes.Swizzle)
            else node
        )


class Substituter(Transformer):
    """Puts `places` for variables that the code does not declare."""

    def __init__(self, places: Mapping[Symbol, Expression]) -> None:
        self.places = places

    leave_reference = Copier.leave_reference
