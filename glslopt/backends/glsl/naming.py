"""The namer. Passes move code and make symbols freely; this settles the clashes before printing."""

from __future__ import annotations

from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.keywords import ALL_WORDS
from glslopt.language.types import Pointer, Struct, innermost
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.interface import Declared
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Skip, Transformer, Visitor


def resolve_clashes(program: nodes.Program) -> dict[Declared, str]:
    """New names for the locals that would clash with another name, or capture a use of one."""
    if not program.resolved:
        return {}
    namer = _Namer(program)
    for statement in nodes.flatten(program.statements):
        if isinstance(statement, nodes.Function) and statement.body and statement.fully_typed:
            namer.function(statement)
    return namer.names


def with_distinct_names(program: nodes.Program) -> nodes.Program:
    """The program with those names written into it, so that they can be bound again."""
    names = resolve_clashes(program)
    return _Respeller(names).run(program) if names else program


class _Respeller(Transformer):
    def __init__(self, names: dict[Declared, str]) -> None:
        self.names = names

    def leave_reference(self, node: nodes.Reference | nodes.Variable) -> nodes.Node | None:
        return node.replace(name=self.names[node.symbol]) if node.symbol in self.names else None

    leave_variable = leave_reference

    def leave_type_spec(self, node: nodes.TypeSpec) -> nodes.Node | None:
        base = innermost(node.type)
        return node.replace(name=self.names[base]) if base in self.names else None


class _Namer(Visitor):
    def __init__(self, program: nodes.Program) -> None:
        self.program = program
        self.names: dict[Declared, str] = {}
        self.taken: set[str] = set()
        self.next_suffix: dict[str, int] = {}
        self.condition = ALWAYS
        self.in_opaque = False
        self.scopes: list[list[str]] = []
        # The locals in scope that still go by each name, with their depth and condition.
        self.holders: dict[str, list[tuple[Declared, int, Condition]]] = {}

    def rename(self, declared: Declared, written: str) -> None:
        if not self.taken:
            self.taken = {getattr(node, "name", "") for node in self.program.walk()} | ALL_WORDS
            self.taken |= self.program.reserved
        stem = written.rstrip("_") or "v"  # two underscores in a row are reserved
        name = written
        while name in self.taken or is_builtin_function(name):
            suffix = self.next_suffix[stem] = self.next_suffix.get(stem, 1) + 1
            name = f"{stem}_{suffix}"
        self.taken.add(name)
        self.names[declared] = name

    def declare(self, declared: Declared, name: str) -> None:
        if not name or declared in self.names:
            return
        holders = self.holders.setdefault(name, [])
        gives_way = isinstance(declared, Symbol) and declared.generated
        for other, depth, condition in holders:
            if other is declared or other in self.names:
                continue
            if (gives_way or depth == len(self.scopes)) and (
                condition & self.condition
            ).is_possible:
                if gives_way or not (isinstance(other, Symbol) and other.generated):
                    return self.rename(declared, name)
                self.rename(other, name)
        holders.append((declared, len(self.scopes), self.condition))
        self.scopes[-1].append(name)

    def use(self, meant: object, name: str) -> None:
        if meant in self.names:
            return
        for other, _, condition in reversed(self.holders.get(name) or ()):
            if other is meant:
                if self.condition.implies(condition):
                    return
            elif other not in self.names and (condition & self.condition).is_possible:
                self.rename(other, name)

    def scoped(self, parts: list[nodes.Node]) -> Skip:
        self.scopes.append([])
        for part in parts:
            self.visit(part)
        for name in self.scopes.pop():
            self.holders[name].pop()
        return SKIP

    def function(self, node: nodes.Function) -> None:
        assert node.body is not None
        self.scoped([*node.parameters, *node.body.statements])

    def enter_function(self, node: nodes.Function) -> Skip:
        return SKIP

    def enter_block(self, node: nodes.Block) -> Skip:
        return self.scoped([*node.statements])

    def enter_loop(self, node: nodes.Loop) -> Skip:
        if node.form == "do":
            return self.scoped(node.children()[::-1])
        return self.scoped([*node.children()[:-1], *node.body.statements])

    def enter_variant(self, node: nodes.Variant) -> Skip:
        outer = reached = self.condition
        for arm in node.arms:
            self.condition = reached & arm.condition
            reached &= ~arm.condition
            self.visit(arm)
        self.condition = outer
        return SKIP

    def enter_variable(self, node: nodes.Variable) -> None:
        if node.symbol and node.symbol.generated:  # so that it is never `float x = x;`
            self.declare(node.symbol, node.name)

    def leave_variable(self, node: nodes.Variable) -> None:
        if node.symbol and not node.symbol.generated:
            self.declare(node.symbol, node.name)

    def leave_type_spec(self, node: nodes.TypeSpec) -> None:
        base = innermost(node.type)
        if isinstance(base, Struct) and node.members:
            self.declare(base, node.name)
        elif isinstance(base, (Struct, Pointer)):
            self.use(base, node.name)

    def enter_expression_statement(self, node: nodes.Statement) -> None:
        self.in_opaque = node.is_opaque

    def leave_expression_statement(self, node: nodes.Statement) -> None:
        self.in_opaque = False

    enter_declaration, leave_declaration = enter_expression_statement, leave_expression_statement

    def enter_reference(self, node: nodes.Reference) -> None:
        if node.symbol or self.in_opaque:  # else a pass has written a name for the resolver to bind
            self.use(node.symbol, node.name)

    def enter_call(self, node: nodes.Call) -> None:
        self.use(node.function, node.name)
