"""Which declarations a value passes through, without regard to order or to conditions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from glslopt.analysis.evaluation_precision import Holder, holder_of
from glslopt.language.types import Struct, innermost
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression, Node, Program
from glslopt.tree.symbols import FunctionSymbol


def holders_read(root: Node) -> set[Holder]:
    """A struct counts by its members, and a call of the shader's own function by its result."""
    found, pending = set[Holder](), [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Expression) and not isinstance(innermost(node.type), Struct):
            is_overwritten = isinstance(node, nodes.Reference) and node.access is Access.WRITE
            if not is_overwritten and (holder := holder_of(node)):
                found.add(holder)
        if not (isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol)):
            pending += node.children()
    return found


class ValueFlow:
    def __init__(self, program: Program) -> None:
        self._sources: defaultdict[Holder, set[Holder]] = defaultdict(set)
        self._uses: defaultdict[Holder, set[Holder]] = defaultdict(set)
        self.sinks: defaultdict[Node, set[Holder]] = defaultdict(set)  # where its value is stored
        self.values: defaultdict[Holder, list[Expression]] = defaultdict(list)  # what it is given
        statements = list(nodes.flatten(program.statements))
        self._formals = {
            each.symbol: [parameter.variable.symbol for parameter in each.parameters]
            for each in statements
            if isinstance(each, nodes.Function) and each.body
        }
        for statement in statements:
            for node in statement.walk():
                self._visit(node, statement)

    def upstream(self, holders: Iterable[Holder]) -> set[Holder]:
        """These, and all that feeds them."""
        return _closure(holders, self._sources)

    def downstream(self, holders: Iterable[Holder]) -> set[Holder]:
        """These, and all that they feed."""
        return _closure(holders, self._uses)

    def _visit(self, node: Node, statement: Node) -> None:
        match node:
            case nodes.Variable(initializer=Expression() as value):
                self._store(node, node.symbol, value)
            case nodes.Return(value=Expression() as value) if isinstance(statement, nodes.Function):
                self._store(node, statement.symbol, value)
            case nodes.Assign() | nodes.Increment():
                self._store(node.target, holder_of(node.target), node)
            case nodes.Construct(type=Struct() as struct):
                for member, value in zip(struct.fields, node.arguments, strict=False):
                    self._store(value, (struct, member.name), value)
            case nodes.Call(function=function) if function:
                formals = self._formals.get(function) if type(function) is FunctionSymbol else None
                for at, formal in enumerate(function.formals[: len(node.arguments)]):
                    argument, symbol = node.arguments[at], formals[at] if formals else None
                    if formal.direction != "out":
                        self._store(argument, symbol, argument)
                    if formal.direction != "in" and (target := holder_of(argument)):
                        self._link(target, {symbol} if symbol else holders_read(node))

    def _store(self, site: Node, target: Holder | None, value: Expression) -> None:
        if target is not None:
            self._link(target, holders_read(value))
            self.values[target].append(value)
            for node in (site, *value.walk()):
                self.sinks[node].add(target)

    def _link(self, target: Holder, sources: set[Holder]) -> None:
        self._sources[target] |= sources
        for source in sources:
            self._uses[source].add(target)


def _closure(start: Iterable[Holder], edges: Mapping[Holder, set[Holder]]) -> set[Holder]:
    found = set(start)
    pending = list(found)
    while pending:
        pending += (new := edges.get(pending.pop(), set()) - found)
        found |= new
    return found
