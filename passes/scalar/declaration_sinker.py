"""DeclarationSinker: each variable declared where it is first needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import (
    Holder,
    plain_store,
    single_variable,
    with_head,
    with_statements,
)
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, Statement
from glslopt.tree.symbols import Symbol

_Pending = dict[Symbol, nodes.Declaration]


class DeclarationSinker(Optimization):
    """Move a declaration that has no value down to its first use, and join it with a store there.

    float t; f(); if (c) { t = a * b; g(t); }   ->   f(); if (c) { float t = a * b; g(t); }
    """

    def rewrite_body(self, body: Block) -> Block:
        return self.block(body, {})

    def block(self, node: Holder, inherited: _Pending, later: Container[Symbol] = ()) -> Holder:
        """`later` has what is named after an arm, which is no scope."""
        if not inherited and not any(map(_may_hold_work, node.statements)):
            return node
        pending: _Pending = dict(inherited)
        order = {symbol: position for position, symbol in enumerate(pending)}
        mentioned = [self.mentions(statement) for statement in node.statements]
        last_mention = {symbol: i for i, symbols in enumerate(mentioned) for symbol in symbols}
        last_mention |= {symbol: len(mentioned) for symbol in last_mention if symbol in later}
        result: list[Statement] = []
        for index, statement in enumerate(node.statements):
            variable = single_variable(statement)
            if (
                variable
                and variable.symbol
                and not variable.initializer
                and self.is_free(variable.symbol)
            ):
                is_named = last_mention[variable.symbol] > index
                if is_named and isinstance(statement, nodes.Declaration):
                    pending[variable.symbol], order[variable.symbol] = statement, len(order)
                    continue
            named = pending.keys() & mentioned[index]
            if not named and not _may_hold_work(statement):
                result.append(statement)
                continue
            due: _Pending = {s: pending.pop(s) for s in sorted(named, key=order.__getitem__)}
            only_here = {symbol: due[symbol] for symbol in due if last_mention[symbol] == index}
            if isinstance(statement, nodes.Variant) and statement not in self.protection.nodes:
                beyond = {symbol for symbol in mentioned[index] if last_mention[symbol] > index}
                statement, taken = self.variant(statement, only_here, beyond)
                due = {symbol: due[symbol] for symbol in due if symbol not in taken}
            elif statement not in self.protection.nodes:
                statement, taken = self.receive(statement, due, only_here)
                due = {symbol: due[symbol] for symbol in due if symbol not in taken}
            result += [*due.values(), statement]
        return with_statements(
            node, [*result, *pending.values()] if later else [*pending.values(), *result]
        )

    def variant(
        self, node: nodes.Variant, only_here: _Pending, later: set[Symbol]
    ) -> tuple[Statement, set[Symbol]]:
        counts = Counter([symbol for arm in node.arms for symbol in self.mentions(arm)])
        taken = {symbol for symbol in only_here if counts[symbol] == 1}
        arms = []
        for arm in node.arms:
            given = {s: each for s, each in only_here.items() if s in taken & self.mentions(arm)}
            arms.append(self.block(arm, given, later))
        return node if tuple(arms) == node.arms else node.replace(arms=tuple(arms)), taken

    def receive(
        self, node: Statement, due: _Pending, only_here: _Pending
    ) -> tuple[Statement, set[Symbol]]:
        """The statement with the declarations that can go inside it, and which those are."""
        if (store := plain_store(node)) and isinstance(store.target, nodes.Reference):
            symbol = store.target.symbol
            if symbol in due and symbol not in self.mentions(store.value):
                return with_head(due[symbol], store.value), {symbol}
        if not isinstance(node, (nodes.If, nodes.Loop)):
            return node, set()
        parts = node.children()
        changes, taken = {}, set[Symbol]()
        for name in ("then", "otherwise", "body"):
            inner = getattr(node, name, None)
            if inner is None:
                continue
            others = (
                [self.mentions(part) for part in parts if part is not inner] if only_here else []
            )
            given = {
                symbol: declaration
                for symbol, declaration in only_here.items()
                if not any(symbol in symbols for symbols in others)
                and (name != "body" or self.starts_afresh(inner, symbol))
                and (name != "otherwise" or [type(each) for each in inner.statements] != [nodes.If])
            }
            taken |= given.keys()
            if (new := self.block(inner, given)) is not inner:
                changes[name] = new
        return node.replace(**changes) if changes else node, taken

    def starts_afresh(self, body: Block, symbol: Symbol) -> bool:
        """Whether each iteration of a loop stores the whole variable before it uses it."""
        first = next(s for s in body.statements if symbol in self.mentions(s))
        store = plain_store(first)
        if store is None or not isinstance(store.target, nodes.Reference):
            return False
        return store.target.symbol is symbol and symbol not in self.mentions(store.value)


def _may_hold_work(statement: Statement) -> bool:
    if type(statement) is nodes.Declaration:
        return len(statement.variables) == 1 and statement.variables[0].initializer is None
    return type(statement) is not nodes.ExpressionStatement
