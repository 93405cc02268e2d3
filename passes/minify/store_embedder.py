"""StoreEmbedder: a store written where its value is first read."""

from __future__ import annotations

from attrs import evolve

from glslopt.analysis.constants import operands_of
from glslopt.language.types import Numeric
from glslopt.passes.minify.base import LONGEST_EXPRESSION, ShorteningPass, whole_store
from glslopt.passes.support.syntax import Holder, head_of, with_head, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Reference, Statement
from glslopt.tree.symbols import Storage, Symbol


class StoreEmbedder(ShorteningPass):
    """Move a store into the next statement, if that reads the variable exactly once.

    d = map(p); t += d;   ->   t += d = map(p);
    """

    is_local = True
    sees_expressions = False

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement] = []
        for statement in node.statements:
            if result and self.can_change(result[-1], statement):
                if joined := self.joined(result[-1], statement):
                    result.pop()
                    statement = joined
            result.append(statement)
        return with_statements(node, result)

    leave_arm = leave_block

    def joined(self, first: Statement, second: Statement) -> Statement | None:
        found, head = whole_store(first), head_of(second)
        if found is None or head is None:
            return None
        symbol, store = found
        if not (symbol.is_local or symbol.storage is Storage.GLOBAL):
            return None
        if not isinstance(symbol.type, Numeric) or self.protection.covers(symbol):
            return None
        read = _sure_read(head, symbol)
        if read is None or self.size_model.width(store) > LONGEST_EXPRESSION:
            return None
        stand_in = building.reference(evolve(symbol))
        rest = self.effects.of(self.replace_within(head, {read: stand_in}))
        if self.effects.of(store).conflicts(rest):
            return None
        new = self.replace_within(head, {read: store})
        if self.size_model.width(new) > self.size_model.width(head) + self.size_model.width(store):
            return None
        return None if new is head else with_head(second, new)


def _sure_read(head: Expression, symbol: Symbol) -> Reference | None:
    """The variable's only mention, if it is a read that surely happens, and in no index."""
    found, pending = [], [(head, True)]
    while pending:
        node, is_sure = pending.pop()
        if isinstance(node, Reference) and node.symbol is symbol:
            if not is_sure or node.access is not nodes.Access.READ:
                return None
            found.append(node)
        only_first = nodes.short_circuits(node) or isinstance(node, nodes.Index)
        is_sure = is_sure and not isinstance(node, (nodes.Length, nodes.Comma))
        for position, operand in enumerate(operands_of(node)):
            pending.append((operand, is_sure and not (only_first and position)))
    return found[0] if len(found) == 1 else None
