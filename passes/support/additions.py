"""The global declarations that a pass adds to a shader."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.globals import declared_by
from glslopt.language.types import contains, is_opaque
from glslopt.passes.support import templates
from glslopt.passes.support.templates import Renamer, Scope, TemplateError
from glslopt.tree import nodes
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.interface import Declared, Interface
from glslopt.tree.nodes import Node, Program, Statement
from glslopt.tree.symbols import Storage, Symbol
from glslopt.tree.visitor import Transformer

_EXTERNAL = frozenset({"uniform", "buffer", "in", "out", "inout", "attribute", "varying"})
_GROUPS = {
    "inputs": Storage.IN,
    "outputs": Storage.OUT,
    "uniforms": Storage.UNIFORM,
    "buffers": Storage.BUFFER,
}


class Additions:
    """They go above the first function.

    What the host sees gets exactly its name: the shader's own is used if it is the same, and a
    private variable of that name gives way. Anything else takes a free name, and is added only
    if it comes to be used.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.aliases: dict[str, str] = {}
        self._external: list[Statement] = []
        self._private: list[Statement] = []
        self._displaced: dict[Symbol, Symbol] = {}
        self._names = FreshNames([program])
        self._existing = {
            item.name: (item, statement)
            for statement in nodes.flatten(program.statements)
            for item, _ in declared_by(statement)
        }

    def scope(self, until: Statement | None, hidden: frozenset[Declared] = frozenset()) -> Scope:
        scope = Scope(self.program, until, hidden.union(self._displaced))
        added = [item for s in (*self._external, *self._private) for item, _ in declared_by(s)]
        scope.add(item for item in added if item not in hidden)
        return scope

    def effects(self, known: EffectAnalysis) -> EffectAnalysis:
        """An analysis that also knows what the added functions do."""
        statements = (*self.program.statements, *self._private)
        return EffectAnalysis(self.program.replace(statements=statements), known)

    def declare(self, text: str) -> list[Symbol]:
        symbols = []
        for statement in templates.parse(text, self.program.dialect, in_function=False):
            words = {qualifier.word for qualifier in getattr(statement, "qualifiers", ())}
            add = self._add_private if words.isdisjoint(_EXTERNAL) else self._add_external
            symbols += [item for item in add(statement) if isinstance(item, Symbol)]
        return symbols

    def _typed(self, parsed: Statement, hidden: frozenset[Declared] = frozenset()) -> Statement:
        statements = self.program.statements
        until = next(filter(_starts_code, nodes.flatten(statements)), None)
        [typed] = self.scope(until, hidden).resolve((Renamer(self.aliases).transform(parsed),))
        return typed

    def _add_private(self, parsed: Statement) -> list[Declared]:
        for name in _names_in(parsed):
            self.aliases.setdefault(name, self._names.like(name))
        self._private.append(typed := self._typed(parsed))
        return [item for item, _ in declared_by(typed)]

    def _add_external(self, parsed: Statement) -> list[Declared]:
        clashes = [self._existing[name] for name in _names_in(parsed) if name in self._existing]
        typed = self._typed(parsed, frozenset([item for item, _ in clashes]))
        ours = [item for item, _ in declared_by(typed)]
        theirs = [item for item, _ in clashes]
        if [*map(_description, ours)] == [*map(_description, theirs)]:
            # It moves up, to where every function can name it.
            for statement in dict.fromkeys(statement for _, statement in clashes):
                if statement not in self._external and not self._is_above_code(statement):
                    self._external.append(self._movable(statement))
            return theirs
        if self.program.dialect.vulkan and _is_loose_uniform(typed):
            if not any(map(_is_loose_uniform, self.program.statements)):  # as some tools allow
                raise TemplateError("in Vulkan GLSL, this uniform has to be in a block")
        for item in theirs:
            if not self._can_give_way(item):
                raise TemplateError(f"the shader already has another '{item.name}'")
            assert isinstance(item, Symbol)
            self._displaced[item] = evolve(item, name=self._names.like(item.name))
        self._external.append(typed)
        self._existing |= {item.name: (item, typed) for item in ours}
        return ours

    def _is_above_code(self, statement: Statement) -> bool:
        statements = self.program.statements
        return statement in statements[: _code_starts_at(statements)]

    def _movable(self, statement: Statement) -> Statement:
        names_others = any(isinstance(node, nodes.Reference) for node in statement.walk())
        if statement not in self.program.statements or names_others:
            name = declared_by(statement)[0][0].name
            raise TemplateError(f"the shader's own '{name}' is not there for all of its code")
        return statement

    def _can_give_way(self, item: Declared) -> bool:
        is_private = isinstance(item, Symbol) and item.storage is Storage.GLOBAL
        return is_private and self.program.require_interface(self).may_drop(item)

    def added_to(self, program: Program) -> Program:
        added = list(self._external)
        declared = {item for each in self._private for item, _ in declared_by(each)}
        if declared and any(_meaning(node) in declared for node in program.walk()):
            added += self._private
        if not added:
            return program
        own = [each for each in program.statements if each not in added]
        at = _code_starts_at(tuple(own))
        program = program.replace(statements=(*own[:at], *added, *own[at:]), unused=frozenset())
        if self._displaced:
            program = _Displacer(self._displaced).transform(program)
        symbols = [item for each in self._external for item, _ in declared_by(each)]
        return program.replace(interface=_extended(program.require_interface(self), symbols))


class _Displacer(Transformer):
    def __init__(self, symbols: Mapping[Symbol, Symbol]) -> None:
        self.symbols = symbols

    def leave_variable(self, node: nodes.Variable | nodes.Reference) -> Node | None:
        new = self.symbols.get(node.symbol) if node.symbol else None
        return node.replace(name=new.name, symbol=new) if new else None

    leave_reference = leave_variable


def _extended(interface: Interface, items: list[Declared]) -> Interface:
    """What a pass declares stays, used or not, so that the host can count on it."""
    groups: dict[str, Any] = {}
    for name, storage in _GROUPS.items():
        new = [item for item in items if isinstance(item, Symbol) and item.storage is storage]
        groups[name] = tuple(dict.fromkeys([*getattr(interface, name), *new]))
    return evolve(interface, **groups, observable=interface.observable.union(items))


def _is_loose_uniform(statement: Statement) -> bool:
    variables = statement.variables if isinstance(statement, nodes.Declaration) else ()
    symbols = [each.symbol for each in variables if each.symbol]
    return any(s.storage is Storage.UNIFORM and not contains(s.type, is_opaque) for s in symbols)


def _starts_code(statement: Statement) -> bool:
    return isinstance(statement, nodes.Function) and not nodes.is_hosted(statement)


def _code_starts_at(statements: tuple[Statement, ...]) -> int:
    starts = (at for at, s in enumerate(statements) if any(map(_starts_code, nodes.flatten((s,)))))
    return next(starts, len(statements))


def _names_in(parsed: Statement) -> list[str]:
    match parsed:
        case nodes.Function():
            return [parsed.name]
        case nodes.InterfaceBlock():
            variables = [parsed.instance] if parsed.instance else []
            return [v.name for v in variables or [v for m in parsed.members for v in m.variables]]
        case nodes.Declaration():
            struct = [parsed.spec.name] if parsed.spec.members and parsed.spec.name else []
            return struct + [variable.name for variable in parsed.variables]
    raise TemplateError("declare takes variables, blocks, structs and functions")


def _description(item: Declared) -> object:
    return (item.name, item.type.name, item.storage) if isinstance(item, Symbol) else item


def _meaning(node: Node) -> object:
    if isinstance(node, nodes.TypeSpec):
        return node.type
    return getattr(node, "symbol", None) or getattr(node, "function", None)
