"""What stands behind `build`: filling in a template so that each operand is evaluated once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import is_constant, is_open
from glslopt.analysis.effects import Effects
from glslopt.analysis.jumps import escapes
from glslopt.analysis.places import place_of
from glslopt.language.signatures import converts
from glslopt.language.types import BOOL, FLOAT, INT, Numeric, contains, is_opaque
from glslopt.language.values import fit
from glslopt.passes.support import templates
from glslopt.passes.support.additions import Additions
from glslopt.passes.support.substitution import Copier
from glslopt.passes.support.syntax import (
    Holder,
    Statements,
    head_of,
    indices_of,
    root_symbol,
    surely_evaluated,
    with_head,
    with_statements,
)
from glslopt.passes.support.templates import Renamer, TemplateError
from glslopt.passes.support.temporaries import joined
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Expression, Node, Reference, Statement
from glslopt.tree.source import Span
from glslopt.tree.symbols import Constancy, Storage, Symbol
from glslopt.tree.visitor import Transformer

if TYPE_CHECKING:
    from glslopt.passes.support.function_pass import FunctionPass


class Builder:
    def __init__(self, owner: FunctionPass) -> None:
        self.owner = owner
        self.temporaries: set[Symbol] = set()  # stored in an expression, and not yet declared
        self.additions = Additions(owner.program)

    def build(self, text: str, given: Mapping[str, Any]) -> Expression | list[Statement] | None:
        owner = self.owner
        if not owner.ancestors:
            raise TemplateError("build works in a hook; in start, use declare")
        is_expression = not text.rstrip().endswith((";", "}"))
        if is_expression:
            templates.parse_expression(text, owner.dialect)
        parsed = templates.parse(text + ";" * is_expression, owner.dialect)
        nested = {n: s for n, value in given.items() if (s := _statements(value)) is not None}
        values = {name: _expression(name, v) for name, v in given.items() if name not in nested}
        holes = {_hole(name, value): value for name, value in values.items()}
        scope = self.additions.scope(owner.function)
        scope.enter(owner.ancestors)
        aliases = {name: new for name, new in self.additions.aliases.items() if name not in given}
        typed = scope.resolve(_Preparer(aliases, nested).rewrite_all(parsed), holes)
        template = nodes.Block(typed)
        if owner.analyses.hazards.calls_hidden_builtin(owner.function, template):
            return None
        stores = self._evaluate_once(template, holes)
        if stores is None:
            return None
        span = (owner.visited or owner.ancestors[-1]).span
        filled = _Filler(holes, nested, span).transform(template).statements
        if not is_expression:
            return [*[owner.declaration_of(symbol, value) for symbol, value in stores], *filled]
        result = head_of(filled[0])
        if result is None or not isinstance(filled[0], nodes.ExpressionStatement):
            return None  # it depends on an open conditional
        for symbol, value in reversed(stores):
            self.temporaries.add(symbol)
            store = building.assign(building.reference(symbol), value).expression
            result = nodes.Comma(store, result, type=result.type, span=span)
        return result

    def _evaluate_once(
        self, template: Node, holes: dict[Symbol, Expression]
    ) -> list[tuple[Symbol, Expression]] | None:
        """Put a temporary in each hole that needs one, and give what to store in each, in order."""
        owner, stores = self.owner, []
        uses = [(part, is_sure) for part, is_sure in _parts(template) if type(part) is Reference]
        written = {use.symbol for use, _ in uses if use.access is not Access.READ}
        reads, writes, flags = self.additions.effects(owner.effects).of(template)
        flags &= ~fx.READS_MEMORY  # that of the holes is their operands'
        targets = {root_symbol(holes[hole]) for hole in holes if hole in written}
        own = Effects(reads, writes.union(filter(None, targets)), flags)
        replaced = owner.visited or owner.ancestors[-1]
        order = {node: at for at, node in enumerate(replaced.walk())}
        skippable = {use for use, is_sure in _parts(replaced) if not is_sure}
        for hole, value in sorted(holes.items(), key=lambda pair: order.get(pair[1], len(order))):
            sure = [is_sure for use, is_sure in uses if use.symbol is hole]
            effects = owner.effects.of(value)
            if value in skippable and not effects.droppable:
                return None
            if hole in written or contains(value.type, is_opaque):  # so it has to stay a place
                if sure != [True] and not owner.effects.of_all(indices_of(value)).droppable:
                    return None
                continue
            others = [owner.effects.of(other) for other in holes.values() if other is not value]
            is_cheap = is_constant(value) or ((place := place_of(value)) and place.exact)
            is_once = sure == [True] or (effects.droppable and not sure)
            if is_once or (effects.pure and (is_cheap or len(sure) == 1)):
                if not any(map(effects.conflicts, [own, *others])):
                    continue
            fits, precision = owner.precisions.for_temporary(value)
            if not fits or not building.can_spell(value.type):
                return None
            stores.append((building.temporary(joined(hole.name), value.type, precision), value))
        for symbol, value in stores:
            holes.update({h: building.reference(symbol) for h in holes if holes[h] is value})
        return stores

    def with_temporaries(self, holder: Holder) -> Holder:
        """Declare each before the statement that stores it, and move the store there if it can."""
        owner = self.owner
        result: list[Statement] = []
        for statement in holder.statements if self.temporaries else ():
            while (head := head_of(statement)) and (comma := self._first_store(head)):
                assert isinstance(comma.left, nodes.Assign)
                symbol = root_symbol(comma.left.target)
                assert symbol is not None
                self.temporaries.remove(symbol)
                result.append(owner.declaration_of(symbol, comma.left.value))
                statement = with_head(statement, _Swapper(comma, comma.right).transform(head))
            for node in statement.walk():
                if isinstance(node, Reference) and node.symbol in self.temporaries:
                    self.temporaries.remove(node.symbol)
                    result.append(owner.declaration_of(node.symbol))
            result.append(statement)
        return with_statements(holder, result or holder.statements)

    def _first_store(self, head: Expression) -> nodes.Comma | None:
        for node, before in surely_evaluated(head):
            if isinstance(node, nodes.Comma) and isinstance(store := node.left, nodes.Assign):
                inner = self.owner.effects.of(store.value).writes
                is_ready = root_symbol(store.target) in self.temporaries
                if is_ready and inner.isdisjoint(self.temporaries):
                    if self.owner.can_run_first(store, before, head):
                        return node
        return None

    def converted(self, new: object, old: Expression) -> Expression:
        """A hook's result, with the type of the expression that it replaces."""
        name, statement = type(self.owner).__name__, self.owner.ancestors[-1]
        if not isinstance(new, Expression):
            raise TemplateError(f"{name} must give an expression in place of {old!r}, not {new!r}")
        is_unused = isinstance(statement, nodes.ExpressionStatement)
        if new.type == old.type or (is_unused and statement.children()[0].span == old.span):
            return new
        if isinstance(old.type, Numeric) and converts(new.type, old.type, self.owner.dialect):
            return nodes.Convert(new, type=old.type, span=old.span)
        raise TemplateError(f"{name} gives {new.type} in place of {old!r}, which is {old.type}")


def _statements(operand: object) -> Statements | None:
    items = tuple(operand) if isinstance(operand, (list, tuple)) else (operand,)
    return items if all(isinstance(item, Statement) for item in items) else None


def _expression(name: str, operand: object) -> Expression:
    if isinstance(operand, Symbol):
        return building.reference(operand)
    if isinstance(operand, (int, float)):
        type_ = BOOL if isinstance(operand, bool) else INT if isinstance(operand, int) else FLOAT
        return nodes.Constant(fit(operand, type_.kind), type=type_)
    if not isinstance(operand, Expression):
        raise TemplateError(f"'{name}' must be a node, a variable or a number, not {operand!r}")
    return nodes.with_access(operand, Access.READ)


def _hole(name: str, value: Expression) -> Symbol:
    """A variable that the checker treats as it would the operand."""
    if is_constant(value):
        constant = Constancy(value, None, is_open(value))
        return Symbol(name, value.type, Storage.LOCAL, constant=constant)
    root = root_symbol(value)
    if root is None:
        return Symbol(name, value.type, Storage.LOCAL, qualifiers=frozenset({"const"}))
    return evolve(root, name=name, type=value.type, builtin=False)


def _parts(root: Node, is_sure: bool = True) -> Iterator[tuple[Node, bool]]:
    """Each node, with whether it is evaluated exactly once when the root is."""
    yield root, is_sure
    branches = isinstance(root, (nodes.If, nodes.Switch))
    branches |= isinstance(root, Expression) and nodes.short_circuits(root)
    for position, part in enumerate(root.children()):
        is_once = not (branches and position) and not isinstance(root, (nodes.Loop, nodes.Length))
        yield from _parts(part, is_sure and is_once)
        is_sure = is_sure and not (isinstance(part, Statement) and escapes(part))


class _Preparer(Renamer):
    """The checker passes over a Directive, so one keeps the place of each statement operand."""

    def __init__(self, aliases: Mapping[str, str], nested: Mapping[str, Statements]) -> None:
        super().__init__(aliases)
        self.nested = nested

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement:
        named = node.expression
        is_operand = isinstance(named, Reference) and named.name in self.nested
        return nodes.Directive(named.name) if is_operand else node  # type: ignore[attr-defined]


class _Filler(Transformer):
    def __init__(
        self, holes: Mapping[Symbol, Expression], nested: Mapping[str, Statements], span: Span
    ) -> None:
        self.holes, self.nested, self.span = holes, nested, span
        self.placed: set[str] = set()

    def leave_node(self, node: Node) -> Node:
        return node.replace(span=self.span)

    def leave_variable(self, node: nodes.Variable) -> Node:
        if node.symbol:
            node.symbol.generated = True
        return self.leave_node(node)

    def leave_reference(self, node: Reference) -> Node:
        value = self.holes.get(node.symbol) if node.symbol else None
        return nodes.with_access(value.replace(), node.access) if value else self.leave_node(node)

    def leave_directive(self, node: nodes.Directive) -> Statements:
        statements = self.nested[node.text]
        if node.text in self.placed:  # each copy declares variables of its own
            return Copier({}).rewrite_all(statements)
        self.placed.add(node.text)
        return statements


class _Swapper(Transformer):
    def __init__(self, old: Node, new: Node) -> None:
        self.old, self.new = old, new

    def leave_comma(self, node: Node) -> Node:
        return self.new if node is self.old else node
