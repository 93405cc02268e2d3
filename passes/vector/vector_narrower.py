"""VectorNarrower: local vectors with lanes that nothing reads."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.cost import is_texture_read
from glslopt.analysis.lanes import size
from glslopt.language.types import Numeric, is_vector, numeric
from glslopt.passes.support.syntax import root_symbol, single_variable
from glslopt.passes.support.variable_replacer import VariableReplacer
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Block, Expression, Node, Reference, Statement, Swizzle
from glslopt.tree.symbols import Symbol


class VectorNarrower(VariableReplacer[tuple[Symbol, list[int]]]):
    """Shrink a local vector to the lanes that are used.

    vec4 t = texture(s, uv); x = t.y * t.y;   ->   float t = texture(s, uv).y; x = t * t;
    """

    def rewrite_body(self, body: Block) -> Block:
        self.used: dict[Symbol, set[int]] = {}
        self.values: dict[Symbol | None, list[Expression]] = {}
        self.survey(body)
        self.replacements = {}
        for symbol, lanes in self.used.items():
            assert isinstance(symbol.type, Numeric)
            if 0 < len(lanes) < symbol.type.rows and not self.only_renames(symbol, sorted(lanes)):
                smaller = evolve(symbol, type=numeric(symbol.type.kind, len(lanes)))
                self.replacements[symbol] = smaller, sorted(lanes)
        return self.transform(body) if self.replacements else body

    def only_renames(self, symbol: Symbol, lanes: list[int]) -> bool:
        """Whether a texel's `.b`, say, would be read as `.g`, with no work saved."""
        values = self.values[symbol]
        moves = len(lanes) > 1 and lanes != list(range(len(lanes)))
        return moves and bool(values) and all(map(is_texture_read, values))

    def survey(self, body: Block) -> None:
        pending: list[Node] = [body]
        while pending:
            node = pending.pop()
            if isinstance(node, Expression):
                self.note_reads(node)
                continue
            parts = node.children()
            if isinstance(node, nodes.Loop):
                parts = [*(node.init.children() if node.init else ()), *parts[bool(node.init) :]]
            elif store := _whole_store(node):
                parts = [store.value]
                self.values.setdefault(root_symbol(store.target), []).append(store.value)
            elif isinstance(node, nodes.Declaration) and (variable := single_variable(node)):
                symbol, value = variable.symbol, variable.initializer
                parts = variable.children() + node.spec.children()
                if symbol and is_vector(symbol.type) and "const" not in symbol.qualifiers:
                    if self.is_free(symbol) and not isinstance(value, nodes.InitializerList):
                        self.used[symbol] = set()
                        self.values[symbol] = [value] if value else []
            pending += parts[::-1]

    def note_reads(self, root: Expression) -> None:
        found: list[Node] = [root]
        for node in found:
            if type(node) is Reference:
                if node.symbol in self.used:
                    self.used[node.symbol].update(range(4))
            elif type(node) is Swizzle and type(node.base) is Reference:
                if node.base.symbol in self.used:
                    self.used[node.base.symbol].update(node.lanes)
            elif node.child_fields:
                found += node.children()

    def leave_declaration(self, node: nodes.Declaration) -> Statement:
        variable = single_variable(node)
        if variable is None or variable.symbol not in self.replacements:
            return node
        symbol, lanes = self.replacements[variable.symbol]
        value = variable.initializer and self.lanes.select(variable.initializer, lanes)
        smaller = variable.replace(symbol=symbol, initializer=value)
        return node.replace(spec=building.type_spec(symbol.type), variables=(smaller,))

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement:
        store = _whole_store(node)
        if (
            store is None
            or not isinstance(store.target, Reference)
            or store.target.symbol not in self.replacements
        ):
            return node
        symbol, lanes = self.replacements[store.target.symbol]
        value = store.value if size(store.value) == 1 else self.lanes.select(store.value, lanes)
        return building.assign(building.reference(symbol), value, store.op)

    def leave_swizzle(self, node: Swizzle) -> Expression:
        base = node.base
        if not isinstance(base, Reference) or base.symbol not in self.replacements:
            return node
        symbol, kept = self.replacements[base.symbol]
        whole = nodes.with_access(building.reference(symbol), base.access)
        return building.swizzle(whole, [kept.index(lane) for lane in node.lanes], node.alphabet)


def _whole_store(node: Node) -> nodes.Assign | None:
    """A statement that stores in a whole vector, each lane depending on no other of that vector."""
    store = node.expression if type(node) is nodes.ExpressionStatement else None
    if type(store) is nodes.Assign and type(store.target) is Reference:
        return store if size(store.target) and size(store.value) else None
    return None
