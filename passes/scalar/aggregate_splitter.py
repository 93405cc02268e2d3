"""AggregateSplitter: local structs and small arrays as separate variables."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.constants import fixed_integer, operands_of
from glslopt.analysis.places import place_of
from glslopt.language.types import Array, Struct, Type, contains, is_array
from glslopt.passes.support.syntax import plain_store, root_symbol, single_variable, with_head
from glslopt.passes.support.temporaries import joined
from glslopt.passes.support.variable_replacer import VariableReplacer
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Block, Expression, Node, Reference, Statement
from glslopt.tree.symbols import Symbol

_MAX_ELEMENTS = 16


class AggregateSplitter(VariableReplacer[list[Symbol]]):
    """Split a local struct, or a small array with constant indices, into a variable for each part.

    Hit h; h.t = d; h.id = 2; f(h.t);   ->   float h_t; int h_id; h_t = d; h_id = 2; f(h_t);
    """

    def rewrite_body(self, body: Block) -> Block:
        self.replacements = {}
        written = self.effects.of(body).writes
        has_any = any(symbol.is_local and _can_divide(symbol.type) for symbol in written)
        pending: list[Node] = [body] if has_any else []
        while pending:
            pending += self.survey(pending.pop())[::-1]
        return self.transform(body) if self.replacements else body

    def survey(self, node: Node) -> list[Node]:
        """Note what a node rules in or out, and return what below it is still to be looked at."""
        if isinstance(node, Reference):
            self.replacements.pop(node.symbol, None)
        elif isinstance(node, (nodes.Member, nodes.Index)) and isinstance(node.base, Reference):
            if node.base.symbol in self.replacements and _position(node) is not None:
                return []
        elif isinstance(node, nodes.Loop) and node.init:
            return [*node.init.children(), *node.children()[1:]]
        elif isinstance(node, (nodes.Declaration, nodes.ExpressionStatement)):
            copy, variable = self.whole_copy(node), single_variable(node)
            if variable and (copy or variable.initializer is None):
                self.consider(variable.symbol)
            if copy and (variable is None or variable.symbol in self.replacements):
                return [side for side in copy if not isinstance(side, Reference)]
            if not self.effects.of(node).names_any(self.replacements):
                return []
        return node.children()

    def consider(self, symbol: Symbol | None) -> None:
        if symbol is None or not _can_divide(symbol.type) or not building.can_spell(symbol.type):
            return
        if not self.is_free(symbol) or "const" in symbol.qualifiers:
            return
        parts: list[Symbol] = []
        for part in _divide(building.reference(symbol)):
            label = part.name if isinstance(part, nodes.Member) else str(len(parts))
            precision = self.precisions.of(part)
            if not building.can_spell(part.type) or not self.precisions.can_declare(
                precision, part.type
            ):
                return
            name = joined(symbol.name, label)
            parts.append(
                evolve(symbol, name=name, type=part.type, precision=precision, generated=True)
            )
        self.replacements[symbol] = parts

    def whole_copy(self, node: Statement) -> tuple[Expression, Expression] | None:
        """The two sides of a store of a whole aggregate that can be done a part at a time."""
        store, variable = plain_store(node), single_variable(node)
        if store:
            target, value = store.target, store.value
        elif variable and variable.symbol and variable.initializer:
            if not _can_divide(variable.symbol.type):
                return None
            target, value = building.reference(variable.symbol), variable.initializer
        else:
            return None
        if (
            not _can_divide(target.type)
            or target.type != value.type
            or node in self.protection.nodes
        ):
            return None
        if contains(target.type, is_array) and not self.dialect.allows("120 | 300es"):
            return None
        effects = self.effects.of(target).union(self.effects.of(value))
        is_list = isinstance(value, (nodes.Construct, nodes.InitializerList))
        if is_list and any(isinstance(item, nodes.InitializerList) for item in operands_of(value)):
            return None
        places = [place_of(side) for side in ((target,) if is_list else (target, value))]
        if not effects.droppable or not all(place and place.exact for place in places):
            return None
        if root_symbol(target) in self.effects.of(value).reads:
            return None
        return target, value

    def leave_declaration(self, node: nodes.Declaration) -> Statement | list[Statement]:
        variable = single_variable(node)
        if variable is None or variable.symbol is None:
            return node
        symbol, value = variable.symbol, variable.initializer
        if symbol in self.replacements:
            values = self.divided(value) if value else [None] * len(self.replacements[symbol])
            return [
                self.declaration_of(part, each)
                for part, each in zip(self.replacements[symbol], values, strict=True)
            ]
        if value and self.is_split(value):
            gathered = building.construct(symbol.type, self.divided(value), value.span)
            return with_head(node, gathered)
        return node

    def leave_expression_statement(
        self, node: nodes.ExpressionStatement
    ) -> Statement | list[Statement]:
        store = plain_store(node)
        if store and (self.is_split(store.target) or self.is_split(store.value)):
            return self.stores(store.target, store.value)
        return node

    def is_split(self, node: Expression) -> bool:
        return isinstance(node, Reference) and node.symbol in self.replacements

    def divided(self, node: Expression) -> list[Expression]:
        if isinstance(node, Reference) and node.symbol in self.replacements:
            return [building.reference(part) for part in self.replacements[node.symbol]]
        return operands_of(node) if place_of(node) is None else _divide(node)

    def stores(self, target: Expression, value: Expression) -> list[Statement]:
        return list(map(building.assign, self.divided(target), self.divided(value)))

    def leave_member(self, node: nodes.Member | nodes.Index) -> Expression:
        base = node.base
        if not isinstance(base, Reference) or base.symbol not in self.replacements:
            return node
        position = _position(node)
        assert position is not None
        return nodes.with_access(
            building.reference(self.replacements[base.symbol][position]), base.access
        )

    leave_index = leave_member


def _can_divide(type_: Type) -> bool:
    if isinstance(type_, Array):
        return not type_.is_open and (type_.size or _MAX_ELEMENTS + 1) <= _MAX_ELEMENTS
    return isinstance(type_, Struct) and not any(member.conditional for member in type_.fields)


def _divide(whole: Expression) -> list[Expression]:
    type_ = whole.type
    if isinstance(type_, Struct):
        return [building.member(whole, member.name) for member in type_.fields]
    assert isinstance(type_, Array) and type_.size is not None
    return [building.element(whole, position) for position in range(type_.size)]


def _position(node: nodes.Member | nodes.Index) -> int | None:
    whole = node.base.type
    if isinstance(node, nodes.Member):
        return (
            [member.name for member in whole.fields].index(node.name)
            if isinstance(whole, Struct)
            else None
        )
    return fixed_integer(node.index)
