"""DeclarationMerger: each type written as few times as possible in a function."""

from __future__ import annotations

from attrs import define

from glslopt.analysis.jumps import escapes
from glslopt.analysis.protection import outside_expressions
from glslopt.language.types import Array
from glslopt.passes.minify.base import ShorteningPass, has_labels
from glslopt.passes.minify.lifetimes import Lifetimes
from glslopt.passes.support.syntax import Holder, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Block, Declaration, Statement, Variable

_FARTHEST = 30  # statements that a declaration may pass


@define(eq=False)
class _Group:
    """A declaration that later variables can still join."""

    first: Declaration
    kind: object
    variables: list[Variable]

    def finished(self) -> Declaration:
        same = tuple(self.variables) == self.first.variables
        return self.first if same else self.first.replace(variables=tuple(self.variables))


_Item = Statement | _Group


class DeclarationMerger(ShorteningPass):
    """Declare the variables of one type together, and store their values where they were.

    float a = f(); g(a); float b = h();   ->   float a = f(), b; g(a); b = h();

    Without `hoists`, a declaration joins another only if it can take its value along.
    """

    def __init__(self, hoists: bool = True) -> None:
        self.hoists = hoists

    def rewrite_body(self, body: Block) -> Block:
        lifetimes = Lifetimes(self.effects, self.function)
        # WebGL sets a variable with no value to zero each time that it is declared.
        self.read_unset = {
            variable.symbol
            for node in outside_expressions(body)
            if isinstance(node, Declaration)
            for variable in node.variables
            if variable.symbol
            and not variable.initializer
            and (len(node.variables) > 1 or lifetimes.is_read_after(node, variable.symbol))
        }
        return self.block(body, {})

    def kind_of(self, node: Statement | None) -> object:
        """Equal for declarations that can be one, and None for any other statement."""
        if not isinstance(node, Declaration) or node.spec.members or not node.variables:
            return None
        if node.spec.dimensions or not self.can_change(node):
            return None
        if not all(each.symbol and not each.symbol.has_alternatives for each in node.variables):
            return None
        return node.spec.type, tuple([qualifier.word for qualifier in node.qualifiers])

    def block(self, node: Holder, outer: dict[object, _Group]) -> Holder:
        """`outer` has the last group of each kind in the blocks around."""
        if has_labels(node.statements):
            outer = {}
        items: list[_Item] = []
        for statement in node.statements:
            self.gather(statement, items, outer)
        groups, result = dict(outer), list[_Item]()
        for item in items:
            if not isinstance(item, _Group):
                result.append(self.within(item, groups) if self.can_change(item) else item)
                if isinstance(item, nodes.Case):
                    groups.clear()
            elif item.kind in groups and self.can_hoist(item, item.kind in outer):
                result += self.hoisted(item, groups[item.kind])
            else:
                groups[item.kind] = item
                result.append(item)
        return with_statements(node, [i.finished() if isinstance(i, _Group) else i for i in result])

    def within(self, node: Statement, groups: dict[object, _Group]) -> Statement:
        if isinstance(node, Block):
            return self.block(node, groups)
        if isinstance(node, nodes.Variant):  # nothing may leave its condition
            arms = tuple([self.block(arm, {}) for arm in node.arms])
            return node if arms == node.arms else node.replace(arms=arms)
        changes = {}
        for name in node.child_fields:
            part = getattr(node, name)
            if isinstance(part, Block) and (new := self.block(part, groups)) is not part:
                changes[name] = new
        return node.replace(**changes) if changes else node

    def gather(self, node: Statement, items: list[_Item], outer: dict[object, _Group]) -> None:
        """Add a statement, joining a declaration to an earlier one if either can move."""
        if isinstance(node, nodes.Loop) and (kind := self.index_kind(node)):
            if kind in outer or any(isinstance(i, _Group) and i.kind == kind for i in items):
                assert node.init is not None
                self.gather(node.init, items, outer)
                node = node.replace(init=None)
        kind = self.kind_of(node)
        if kind is None or not isinstance(node, Declaration):
            return items.append(node)
        for position in reversed(range(max(len(items) - _FARTHEST, 0), len(items))):
            group, between = items[position], items[position + 1 :]
            if not isinstance(group, _Group) or group.kind != kind:
                continue
            if self.can_pass(node, between):
                return group.variables.extend(node.variables)
            if self.can_pass(group.finished(), between):
                items.append(items.pop(position))
                return group.variables.extend(node.variables)
            break
        items.append(_Group(node, kind, list(node.variables)))

    def index_kind(self, node: nodes.Loop) -> object:
        is_free = not self.has_plain_loops and not node.attributes and self.can_change(node)
        return self.kind_of(node.init) if is_free and self.hoists else None

    def can_pass(self, node: Declaration, others: list[_Item]) -> bool:
        effects = self.effects.of(node)
        has_values = any(variable.initializer for variable in node.variables)
        for other in others:
            parts = other.variables if isinstance(other, _Group) else [other]
            if any(effects.conflicts(self.effects.of(part)) for part in parts):
                return False
            if isinstance(other, _Group):
                continue
            if isinstance(other, (nodes.Case, nodes.Directive, nodes.Variant, Declaration)):
                return False
            if not self.can_change(other) or (has_values and escapes(other)):
                return False
        return True

    def can_hoist(self, group: _Group, may_leave_block: bool) -> bool:
        cost = 0
        for variable in group.variables:
            symbol, value = variable.symbol, variable.initializer
            assert symbol is not None
            if "const" in symbol.qualifiers or not self.is_private(symbol):
                return False
            if isinstance(symbol.type, Array) or isinstance(value, nodes.InitializerList):
                return False
            if may_leave_block and symbol in self.read_unset:
                return False
            cost += len(",a") if value else 0
        saved = len(self.size_model.typed(group.first.qualifiers, group.first.spec))
        return cost <= (saved if self.hoists else 0)

    def hoisted(self, group: _Group, into: _Group) -> list[Statement]:
        stores: list[Statement] = []
        for variable in group.variables:
            assert variable.symbol is not None
            into.variables.append(variable.replace(initializer=None))
            if variable.initializer:
                store = building.assign(building.reference(variable.symbol), variable.initializer)
                stores.append(store.replace(span=variable.span))
        return stores
