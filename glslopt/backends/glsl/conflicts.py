"""Which declarations cannot share a name. All others may, by shadowing or overloading."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import or_
from typing import Any

from glslopt.language.types import Numeric, Struct, Type, innermost
from glslopt.tree import nodes
from glslopt.tree.interface import Declared
from glslopt.tree.symbols import FunctionSymbol
from glslopt.tree.visitor import SKIP, Skip, Visitor


class Interference:
    """A graph of things that need different names. A set of them is an integer, a bit for each."""

    def __init__(self) -> None:
        self.bits: dict[Any, int] = {}  # in the order of declaration
        self.edges: dict[Any, int] = {}  # each is noted at one of its ends, or at both

    def add(self, item: object, others: int = 0) -> int:
        bit = self.bits.setdefault(item, 1 << len(self.bits))
        self.edges[item] = (self.edges.get(item, 0) | others) & ~bit
        return bit


class Coloring:
    """Names for the things in a graph, given one at a time."""

    def __init__(self, graph: Interference, names: Mapping[Any, str]) -> None:
        self.graph = graph
        self.names: dict[Any, str] = {}
        self._holders: dict[str, list[object]] = {}
        self._held: dict[str, int] = {}  # the same, as a set
        self._barred: dict[str, int] = {}  # what those have an edge to
        for item, name in names.items():
            self.give(item, name)

    def give(self, item: object, name: str) -> None:
        old, self.names[item] = self.names.get(item), name
        self.graph.add(item)
        if old is not None:
            others = [each for each in self._holders.pop(old) if each != item]
            self._held[old] = self._barred[old] = 0
            for each in others:
                self._hold(each, old)
        self._hold(item, name)

    def _hold(self, item: object, name: str) -> None:
        self._holders.setdefault(name, []).append(item)
        self._held[name] = self._held.get(name, 0) | self.graph.bits[item]
        self._barred[name] = self._barred.get(name, 0) | self.graph.edges[item]

    def allowed(self, item: object, names: Iterable[str]) -> Iterator[str]:
        bit, edges, held = self.graph.bits[item], self.graph.edges[item], self._held
        return (n for n in names if n not in held or not (held[n] & edges or self._barred[n] & bit))


class Conflicts(Visitor):
    """Two things conflict if one scope declares both, or if one would hide a use of the other."""

    def start(self, program: nodes.Program) -> None:
        self.graph = Interference()
        self.structs: list[Struct] = []
        self._scopes = [0]
        self._depths: dict[object, int] = {}
        self._functions = 0
        self._by_shape: dict[object, int] = {}

    def _declare(self, item: Declared | None) -> None:
        if item is None:
            return
        self._depths[item] = len(self._scopes) - 1
        others, bit = self._scopes[-1], self.graph.add(item)
        if isinstance(item, FunctionSymbol):
            # Two may be overloads if no conversion could make a call of one fit the other.
            shape = tuple(map(_shape, item.types))
            self._by_shape[shape] = self._by_shape.get(shape, 0) | bit
            self._functions |= bit
            others &= ~self._functions | self._by_shape[shape]
        self.graph.add(item, others)
        self._scopes[-1] |= bit

    def _use(self, item: object) -> None:
        if item in self._depths:
            self.graph.add(item, reduce(or_, self._scopes[self._depths[item] + 1 :], 0))

    def _scoped(self, parts: list[nodes.Node]) -> Skip:
        self._scopes.append(0)
        for part in parts:
            self.visit(part)
        self._scopes.pop()
        return SKIP

    def enter_function(self, node: nodes.Function) -> Skip:
        self.visit(node.result)
        self._declare(node.symbol)
        return self._scoped([*node.parameters, *(node.body.statements if node.body else ())])

    def enter_block(self, node: nodes.Block) -> Skip | None:
        # Each use goes through the scopes around it, and an `else if` chain has thousands.
        is_link = [*map(type, node.statements)] == [nodes.If]
        return None if is_link else self._scoped([*node.statements])

    def enter_loop(self, node: nodes.Loop) -> Skip:
        header = node.children()[:-1]
        # Compilers disagree on whether the body's variables reach the condition or the step.
        return self._scoped([*header, *node.body.statements, *header[bool(node.init) :]])

    def enter_variable(self, node: nodes.Variable) -> None:
        self._declare(node.symbol)  # before its initializer: some drivers misread `float a=a;`

    def enter_type_spec(self, node: nodes.TypeSpec) -> None:
        struct = innermost(node.type)
        if node.members and isinstance(struct, Struct):
            self.structs.append(struct)

    def enter_reference(self, node: nodes.Reference) -> None:
        self._use(node.symbol)

    def enter_call(self, node: nodes.Call) -> None:
        self._use(node.function)


def _shape(type_: Type) -> object:
    if isinstance(type_, Numeric):
        return type_.rows, type_.columns
    return type(type_)  # Adreno does not tell all the sampler types apart
