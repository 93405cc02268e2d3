"""VectorSplitter: local vectors that only hold unrelated parts side by side."""

from __future__ import annotations

from itertools import groupby

from attrs import evolve

from glslopt.analysis.lanes import size
from glslopt.language.types import Numeric, is_vector, numeric
from glslopt.passes.support.syntax import single_variable
from glslopt.passes.support.temporaries import joined
from glslopt.passes.support.variable_replacer import VariableReplacer
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Block, Expression, Node, Reference, Statement, Swizzle
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Skip

_Lanes = tuple[int, ...]


class VectorSplitter(VariableReplacer[dict[_Lanes, Symbol]]):
    """Give each part of a vector its own variable, if it is only ever stored a part at a time.

    vec3 n; n.xy = t * 2.0; n.z = f(n.xy); g(n);   ->   vec2 n_xy = t * 2.0; ... g(vec3(n_xy, n_z));
    """

    def rewrite_body(self, body: Block) -> Block:
        self.stored: dict[Symbol, dict[_Lanes, str]] = {}  # with the alphabet of each
        self.read: dict[Symbol, set[int]] = {}
        pending: list[Node] = [body]
        while pending:
            pending += self.survey(pending.pop())[::-1]
        self.replacements = {}
        for symbol, groups in self.stored.items():
            lanes = [lane for group in groups for lane in group]
            if (
                len(groups) > 1
                and len(set(lanes)) == len(lanes)
                and self.read[symbol] <= set(lanes)
            ):
                self.replacements[symbol] = {
                    g: _part(symbol, g, letters) for g, letters in groups.items()
                }
        return self.transform(body) if self.replacements else body

    def survey(self, node: Node) -> list[Node]:
        """Note what a node rules in or out, and return what below it is still to be looked at."""
        if isinstance(node, nodes.Declaration) and (variable := single_variable(node)):
            symbol = variable.symbol
            if symbol and not variable.initializer and is_vector(symbol.type):
                if self.is_free(symbol):
                    self.stored[symbol], self.read[symbol] = {}, set()
            return node.children() if self.effects.of(node).names_any(self.stored) else []
        if type(node) is nodes.ExpressionStatement:
            return node.children() if self.effects.of(node).names_any(self.stored) else []
        if isinstance(node, Expression) and not self.stored:
            return []
        if isinstance(node, nodes.Loop) and node.init:
            return [*node.init.children(), *node.children()[1:]]
        if isinstance(node, (Reference, Swizzle, nodes.Index)):
            base = node if isinstance(node, Reference) else node.base
            root = nodes.root_of(node)
            if root and root.symbol and root is not base and root.access is not Access.READ:
                self.stored.pop(root.symbol, None)  # as in `v.xy.x = 1.0`
            if isinstance(base, Reference) and base.symbol in self.stored:
                lanes = node.lanes if isinstance(node, Swizzle) else tuple(range(size(base)))
                if base.access is not Access.WRITE:
                    self.read[base.symbol].update(lanes)
                if isinstance(node, Swizzle) and base.access is not Access.READ:
                    self.stored[base.symbol][lanes] = node.alphabet
                elif isinstance(node, nodes.Index) or base.access is not Access.READ:
                    del self.stored[base.symbol]
                return node.children()[1:]
        return node.children()

    def leave_declaration(self, node: nodes.Declaration) -> Statement | list[Statement]:
        variable = single_variable(node)
        if variable is None or variable.symbol not in self.replacements:
            return node
        return [
            node.replace(
                spec=building.type_spec(part.type),
                variables=(variable.replace(name=part.name, symbol=part),),
            )
            for part in self.replacements[variable.symbol].values()
        ]

    def enter_swizzle(self, node: Swizzle) -> Skip | None:
        return SKIP if isinstance(node.base, Reference) else None

    def leave_swizzle(self, node: Swizzle) -> Expression:
        return (isinstance(node.base, Reference) and self.picked(node.base, node.lanes)) or node

    def leave_reference(self, node: Reference) -> Expression:
        return self.picked(node, tuple(range(size(node)))) or node

    def picked(self, whole: Reference, lanes: _Lanes) -> Expression | None:
        parts = self.replacements.get(whole.symbol)
        if parts is None:
            return None
        if lanes in parts:
            return nodes.with_access(building.reference(parts[lanes]), whole.access)
        homes = {lane: group for group in parts for lane in group}
        pieces = [
            building.swizzle(building.reference(parts[group]), [group.index(lane) for lane in run])
            for group, run in groupby(lanes, homes.__getitem__)
        ]
        assert isinstance(whole.type, Numeric)
        type_ = numeric(whole.type.kind, len(lanes))
        return pieces[0] if len(pieces) == 1 else building.construct(type_, pieces, whole.span)


def _part(symbol: Symbol, lanes: _Lanes, alphabet: str) -> Symbol:
    assert isinstance(symbol.type, Numeric)
    name = joined(symbol.name, "".join([alphabet[lane] for lane in lanes]))
    return evolve(symbol, name=name, type=numeric(symbol.type.kind, len(lanes)), generated=True)
