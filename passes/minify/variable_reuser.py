"""VariableReuser: a variable that is finished with serves in place of a new one."""

from __future__ import annotations

from glslopt.language.types import Numeric, Struct
from glslopt.passes.minify.base import ShorteningPass, has_labels
from glslopt.passes.minify.lifetimes import Lifetimes
from glslopt.passes.support.substitution import Substituter
from glslopt.passes.support.syntax import plain_store, root_symbol, single_variable
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Block, Expression, Statement
from glslopt.tree.symbols import Symbol


class VariableReuser(ShorteningPass):
    """Store into a dead variable of the same type and precision, and declare no new one.

    vec3 q = p * 2.0; q.y -= t; return length(q);   ->   p *= 2.0; p.y -= t; return length(p);
    """

    def rewrite_body(self, body: Block) -> Block:
        self.lifetimes = Lifetimes(self.effects, self.function)
        self.tenants: dict[Symbol, list[Symbol]] = {}  # of each variable that stays, itself first
        self.places: dict[Symbol, Expression] = {}
        parameters = [each.variable.symbol for each in self.function.parameters]
        self.plan(body.statements, [each for each in parameters if each and self.is_usable(each)])
        return _Applier(self.places).transform(body) if self.places else body

    def is_usable(self, symbol: Symbol) -> bool:
        return (
            bool(symbol.name)
            and isinstance(symbol.type, (Numeric, Struct))
            and symbol.qualifiers.isdisjoint({"const", "out", "inout"})
            and self.is_private(symbol)
        )

    def plan(self, statements: tuple[Statement, ...], outer: list[Symbol]) -> None:
        if has_labels(statements):
            return
        available = list(outer)
        mentioned = [self.mentions(statement) for statement in statements]
        last = {symbol: index for index, symbols in enumerate(mentioned) for symbol in symbols}
        previous: Symbol | None = None  # declared by the statement before
        for index, statement in enumerate(statements):
            variable = single_variable(statement)
            symbol = variable.symbol if variable and self.can_change(statement) else None
            if symbol is None or not self.is_usable(symbol):
                previous = None
                for block in _blocks_in(statement) if self.can_change(statement) else ():
                    self.plan(block.statements, available)
                continue
            assert variable is not None
            host = None
            # Joining the declaration before costs nothing, and leaves it open for the next.
            is_free_already = previous is not None and _are_alike(previous, symbol)
            if self.can_move_in(statement, variable) and not (
                is_free_already and not self.is_copy(variable)
            ):
                span = range(index + 1, last[symbol] + 1)
                hosts = [
                    each
                    for each in available
                    if _are_alike(each, symbol)
                    and self.is_vacant(each, statement, [statements[i] for i in span])
                ]
                # `a = f(a)` may become a compound assignment, or vanish.
                host = max(hosts[::-1], key=lambda h: self.is_in(h, mentioned[index]), default=None)
            if host:
                self.tenants.setdefault(host, [host]).append(symbol)
                self.places[symbol], previous = building.reference(host), None
            else:
                available.append(symbol)
                previous = symbol

    def is_copy(self, variable: nodes.Variable) -> bool:
        return isinstance(variable.initializer, nodes.Reference)

    def is_in(self, host: Symbol, symbols: frozenset[Symbol]) -> bool:
        return not symbols.isdisjoint(self.tenants.get(host, (host,)))

    def can_move_in(self, statement: Statement, variable: nodes.Variable) -> bool:
        assert variable.symbol is not None
        if variable.initializer is None:  # WebGL fills it with zeros, and shaders rely on that
            return not self.lifetimes.is_read_after(statement, variable.symbol)
        return not isinstance(variable.initializer, nodes.InitializerList)

    def is_vacant(self, host: Symbol, start: Statement, during: list[Statement]) -> bool:
        tenants = self.tenants.get(host, (host,))
        if any(self.lifetimes.is_read_after(start, each) for each in tenants):
            return False
        for statement in during:
            if self.is_in(host, self.mentions(statement)):
                # The newcomer's last read may be in the store that gives the host its next value.
                store = plain_store(statement) if statement is during[-1] else None
                if store is None or not isinstance(store.target, nodes.Reference):
                    return False
                if root_symbol(store.target) not in tenants:
                    return False
                return not self.is_in(host, self.mentions(store.value))
        return True


def _are_alike(first: Symbol, second: Symbol) -> bool:
    return first.type == second.type and first.precision == second.precision


def _blocks_in(statement: Statement) -> list[Block]:
    if isinstance(statement, Block):
        return [statement]
    return [part for part in statement.children() if isinstance(part, Block)]


class _Applier(Substituter):
    def leave_declaration(self, node: nodes.Declaration) -> Statement | list[Statement]:
        variable = single_variable(node)
        if variable is None or variable.symbol not in self.places:
            return node
        assert variable.symbol is not None
        if variable.initializer is None:
            return []
        store = building.assign(self.places[variable.symbol], variable.initializer)
        return store.replace(span=node.span)
