"""Which declarations cannot share a name. All others may, by shadowing or overloading."""

from __future__ import annotations

from glslopt.language.types import Numeric, Struct, Type, innermost
from glslopt.tree import nodes
from glslopt.tree.interface import Declared
from glslopt.tree.symbols import FunctionSymbol
from glslopt.tree.visitor import SKIP, Skip, Visitor


class Conflicts(Visitor):
    """Two things conflict if one scope declares both, or if one would hide a use of the other."""

    def start(self, program: nodes.Program) -> None:
        self.rivals: dict[Declared, set[Declared]] = {}  # in the order of declaration
        self.structs: list[Struct] = []
        self._scopes: list[list[Declared]] = [[]]
        self._done: list[dict[Declared, int]] = [{}]  # how much of each scope a use has met
        self._depths: dict[Declared, int] = {}

    def _declare(self, item: Declared | None) -> None:
        if item is None:
            return
        self.rivals.setdefault(item, set())
        self._depths[item] = len(self._scopes) - 1
        scope = self._scopes[-1]
        self._separate(item, [other for other in scope if not _can_overload(item, other)])
        scope.append(item)

    def _use(self, item: object) -> None:
        if item in self._depths:
            assert isinstance(item, Declared)
            for depth in range(self._depths[item] + 1, len(self._scopes)):
                scope, done = self._scopes[depth], self._done[depth]
                self._separate(item, scope[done.get(item, 0) :])
                done[item] = len(scope)

    def _separate(self, item: Declared, others: list[Declared]) -> None:
        rivals = self.rivals[item]
        for other in others:
            if other not in rivals and other is not item:
                rivals.add(other)
                self.rivals[other].add(item)

    def _scoped(self, parts: list[nodes.Node]) -> Skip:
        self._scopes.append([])
        self._done.append({})
        for part in parts:
            self.visit(part)
        self._scopes.pop()
        self._done.pop()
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


def _can_overload(first: Declared, second: Declared) -> bool:
    """Only if no conversion of arguments could make a call of one fit the other."""
    return (
        isinstance(first, FunctionSymbol)
        and isinstance(second, FunctionSymbol)
        and [*map(_shape, first.types)] != [*map(_shape, second.types)]
    )


def _shape(type_: Type) -> object:
    if isinstance(type_, Numeric):
        return type_.rows, type_.columns
    return type(type_)  # Adreno does not tell all the sampler types apart
