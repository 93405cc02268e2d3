"""Changing a stage's varyings: their declarations, and the code that uses them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from glslopt.language.precision import PRECISIONS
from glslopt.language.types import Array, Struct, Type, array_of, innermost
from glslopt.passes.link.varyings import Varying
from glslopt.tree import building, nodes
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import Declaration, Expression, InterfaceBlock, Node, Program, Statement
from glslopt.tree.symbols import Storage, Symbol
from glslopt.tree.visitor import REMOVE, Remove, Transformer


class Edit(Transformer):
    """Collects changes to one program, then makes them all in one walk."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.names = FreshNames([program])
        # Each is given its node with the changes below it already made.
        self._rewrites: dict[Node, Callable[[Any], Node]] = {}
        self._types: dict[Varying, Type | None] = {}
        self._redeclared: dict[Node, Sequence[Statement]] = {}
        self._added: dict[Node, list[Statement]] = {}
        self._symbols: dict[Symbol | None, Symbol] = {}
        self._removed: set[Symbol | None] = set()

    def replace(self, node: Node, make: Callable[[Any], Node]) -> None:
        self._rewrites[node] = make

    def retype(self, varying: Varying, type_: Type) -> None:
        self._types |= dict.fromkeys(varying.alternatives, type_)

    def remove(self, varying: Varying) -> None:
        self._types |= dict.fromkeys(varying.alternatives)

    def add_global(
        self, like: Varying, name: str, type_: Type, value: Expression | None = None
    ) -> Symbol:
        """A private variable beside each declaration of a varying, with the same precision."""
        places = [
            alternative for alternative in like.alternatives if alternative.symbol is like.symbol
        ]
        words = like.qualifiers & {*PRECISIONS, "precise"}
        symbol = Symbol(name, type_, Storage.GLOBAL, like.precision, words, generated=True)
        symbol.has_alternatives = len(places) > 1
        for alternative in places:
            written = [nodes.Qualifier("precise")] * ("precise" in words)
            written += [q for q in alternative.declaration.qualifiers if q.word in PRECISIONS]
            variable = nodes.Variable(name, building.dimensions_of(type_), value, symbol)
            spec = building.type_spec(innermost(type_))
            declaration = Declaration(
                tuple(written), spec, (variable,), span=alternative.variable.span
            )
            self._added.setdefault(alternative.statement, []).append(declaration)
        return symbol

    def apply(self) -> Program:
        if not (self._rewrites or self._types):
            return self.program
        for statement in dict.fromkeys(varying.statement for varying in self._types):
            changes = {v.variable: t for v, t in self._types.items() if v.statement is statement}
            if isinstance(statement, InterfaceBlock):
                self._redeclared[statement] = self._block(statement, changes)
            else:
                self._redeclared[statement] = self._lines([statement], changes)
        return self.run(self.program)

    def _lines(
        self, lines: Sequence[Declaration], changes: dict[nodes.Variable, Type | None]
    ) -> list[Declaration]:
        result = []
        for line in lines:
            for variable in line.variables:
                symbol, spec = variable.symbol, line.spec
                if variable in changes:
                    if (type_ := changes[variable]) is None:
                        self._removed.add(symbol)
                        continue
                    if isinstance(type_, Array):
                        sizes = variable.dimensions[:-1] + building.dimensions_of(type_)
                        variable = variable.replace(dimensions=sizes)
                    else:
                        spec = spec.replace(name=type_.name, type=with_element(spec.type, type_))
                    if symbol:
                        new = evolve(symbol, type=with_element(symbol.type, type_))
                        variable = self._rebind(variable, self._symbols.get(symbol, new))
                result.append(line.replace(spec=spec, variables=(variable,)))
        return result

    def _block(
        self, node: InterfaceBlock, changes: dict[nodes.Variable, Type | None]
    ) -> list[InterfaceBlock]:
        assert node.type is not None
        types = {variable.name: type_ for variable, type_ in changes.items()}
        fields = [
            evolve(member, type=type_)
            for member in node.type.fields
            if (type_ := types.get(member.name, member.type))
        ]
        block = Struct(node.name, tuple(fields), is_block=True)
        lines, instance = self._lines(node.members, changes), node.instance
        if instance and instance.symbol:
            whole = evolve(instance.symbol, type=with_element(instance.symbol.type, block))
            instance = self._rebind(instance, whole)
        for at, line in enumerate(lines):
            [variable] = line.variables
            if symbol := variable.symbol:
                new = evolve(symbol, block=block)
                self._symbols |= {old: new for old, now in self._symbols.items() if now is symbol}
                lines[at] = line.replace(variables=(self._rebind(variable, new),))
        return [node.replace(members=tuple(lines), instance=instance, type=block)] if lines else []

    def _rebind(self, variable: nodes.Variable, symbol: Symbol) -> nodes.Variable:
        self._symbols[variable.symbol] = symbol
        return variable.replace(symbol=symbol)

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if node in self._redeclared or node in self._added:
            return [*self._redeclared.get(node, [node]), *self._added.get(node, ())]
        result, make = super().rewrite(node), self._rewrites.get(node)
        return make(result) if make else result

    def leave_reference(self, node: nodes.Reference) -> Expression:
        symbol = self._symbols.get(node.symbol)
        return node.replace(symbol=symbol, type=symbol.type) if symbol else node

    def leave_index(self, node: nodes.Index) -> Expression:
        whole = node.base.type
        if isinstance(whole, Array) and whole.element != node.type:
            return node.replace(type=whole.element)
        return node

    def leave_member(self, node: nodes.Member) -> Expression:
        found = node.base.type.find(node.name) if isinstance(node.base.type, Struct) else None
        return node.replace(type=found.type) if found and found.type != node.type else node

    def leave_qualifier_statement(self, node: nodes.QualifierStatement) -> Statement | Remove:
        targets = tuple([t for t in node.targets if not t.symbol or t.symbol not in self._removed])
        if len(targets) == len(node.targets):
            return node
        return node.replace(targets=targets) if targets else REMOVE


def with_element(type_: Type, element: Type) -> Type:
    """The same array dimensions around another type, but for those that it has itself."""
    if isinstance(type_, Array) and type_.name.count("[") > element.name.count("["):
        return array_of(with_element(type_.element, element), type_.size, type_.is_open)
    return element


def indices_in(whole: Expression) -> list[Expression]:
    found: list[Expression] = []
    while isinstance(whole, (nodes.Member, nodes.Index)):
        found[:0] = [whole.index] if isinstance(whole, nodes.Index) else []
        whole = whole.base
    return found


def place(symbol: Symbol, indices: Sequence[Expression]) -> Expression:
    node: Expression = building.reference(symbol)
    for index in indices:
        assert isinstance(node.type, Array)
        node = nodes.Index(node, index, type=node.type.element)
    return node
