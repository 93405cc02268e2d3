"""The code that optimizing passes must leave as it is written."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glslopt.analysis.effects import ANYTHING, OPAQUE, EffectAnalysis
from glslopt.language.dialect import Dialect
from glslopt.language.payloads import REORDERING
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import Opaque, Struct, innermost, is_stateful
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_EXACT = frozenset({"precise", "invariant"})
# In a function, these have a scope or a flow of control that the passes do not follow.
_UNMODELLED = frozenset({"precision", "prototype", "conditional label", "binding", "marked handle"})
_OPTIMIZE = re.compile(r"#\s*pragma\s+optimize\s*\(\s*(on|off)\s*\)")


def outside_expressions(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if type(node) is not nodes.ExpressionStatement:
            for child in node.children():
                if not isinstance(child, Expression):
                    pending.append(child)


def words_in(statement: Node) -> frozenset[str]:
    """The qualifiers in a global statement, and a word for each thing in it that passes avoid."""
    found = set()
    for node in outside_expressions(statement):
        if isinstance(node, nodes.Qualifier):
            found.add(node.word)
        elif isinstance(node, nodes.DefaultPrecision):
            found |= {"precision", node.precision}
        elif isinstance(node, nodes.Directive) and "invariant" in node.text:
            found |= {"invariant", "all outputs"}
        elif isinstance(node, nodes.Arm) and nodes.Case in map(type, node.statements):
            found.add("conditional label")
        elif isinstance(node, nodes.Loop) and isinstance(node.condition, nodes.Binding):
            found.add("binding")
        elif isinstance(node, nodes.Function) and node is not statement:
            found.add("prototype")
        elif isinstance(node, nodes.Parameter) and isinstance(innermost(node.spec.type), Opaque):
            if any(each.word == "nonuniformEXT" for each in node.qualifiers):
                found.add("marked handle")
    return frozenset(found)


class Protection:
    """Whatever feeds `precise` or `invariant`, and the functions that passes cannot model.

    In `main` the unit is a statement of its body, and elsewhere it is the whole function.
    """

    def __init__(
        self,
        program: tuple[nodes.Statement, ...],
        dialect: Dialect,
        effects: EffectAnalysis,
        known_words: dict[object, frozenset[str]],
    ) -> None:
        self._known_words = known_words
        self.nodes: set[Node] = set(after_optimize_off(program))
        self.symbols: set[Symbol] = set()
        self.in_opaque: set[Symbol] = set()  # these must keep their types
        self._effects = effects
        self._has_queries = dialect.allows(f"GL_EXT_ray_query | {REORDERING}")
        self._closed: set[FunctionSymbol] = set()
        statements = list(nodes.flatten(program))
        words = frozenset[str]().union(*map(self._words, statements))
        # A precision that was in a function which has gone may live on where that was inlined.
        words |= known_words.setdefault(PRECISIONS, words.intersection(PRECISIONS))
        # With no qualifier anywhere, only in ES can two things differ in precision.
        es = dialect.es or (dialect.maybe_es and dialect.stage != "frag")
        self.precision_matters = es or (dialect.has_precision and not words.isdisjoint(PRECISIONS))
        functions = [each for each in statements if isinstance(each, Function) and each.body]
        self.unmodelled = [each for each in functions if not self._can_model(each)]
        for function in functions:
            if function in self.unmodelled:
                self.nodes.add(function)
            elif effects.globals_used_by(function).flags & OPAQUE:
                for node in outside_expressions(function):
                    if isinstance(node, nodes.Statement) and node.is_opaque:
                        self.nodes.add(node)
                        self.in_opaque |= effects.of(node).writes
        if words & _EXACT:
            self._protect_exact(statements, functions, "all outputs" in words)

    def _words(self, statement: Node) -> frozenset[str]:
        # No pass brings such words into a function, so its first state speaks for the later ones.
        key: object = statement
        if isinstance(statement, Function) and statement.fully_typed:
            key = statement.symbol, statement.span, statement.qualifiers, statement.parameters
        if key not in self._known_words:
            self._known_words[key] = words_in(statement)
        return self._known_words[key]

    def _can_model(self, function: Function) -> bool:
        assert function.symbol is not None
        if not function.fully_typed or nodes.is_hosted(function):
            return False
        if self._words(function) & _UNMODELLED:
            return False
        return not self._effects.of_function(function.symbol).flags & ANYTHING

    def _protect_exact(
        self, statements: list[nodes.Statement], functions: list[Function], all_outputs: bool
    ) -> None:
        units: list[Node] = [s for s in statements if isinstance(s, nodes.Declaration)]
        for function in functions:
            assert function.body is not None
            units += function.body.statements if function.name == "main" else [function]
            if function.name != "main" and self._words(function) & _EXACT:
                self._protect(function)
        for unit in units:
            self.symbols.update(
                s for s in self._effects.of(unit).writes if _is_exact(s, all_outputs)
            )
        count = -1
        while count != len(self.nodes):
            count = len(self.nodes)
            for unit in reversed(units):
                if unit not in self.nodes and self._feeds(unit):
                    self._protect(unit)

    def _feeds(self, unit: Node) -> bool:
        if not self.symbols.isdisjoint(self._effects.of(unit).writes):
            return True
        for node in unit.walk():
            if isinstance(node, nodes.Return) and self.symbols and not isinstance(unit, Function):
                return True  # it decides whether later stores happen
            if isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
                if any(
                    self._words(each) & _EXACT
                    for each in self._effects.definitions.get(node.function, ())
                ):
                    return True
        return False

    def _protect(self, unit: Node) -> None:
        self.nodes.add(unit)
        effects = self._effects.of(unit)
        self.symbols |= effects.reads | effects.writes
        for node in unit.walk():
            callee = node.function if isinstance(node, nodes.Call) else None
            if isinstance(callee, FunctionSymbol) and callee not in self._closed:
                self._closed.add(callee)
                for definition in self._effects.definitions.get(callee, ()):
                    self._protect(definition)

    def covers(self, symbol: Symbol) -> bool:
        """Whether a variable must keep its declaration, and every read and write of it."""
        if self._has_queries and symbol.storage is not Storage.PARAMETER:
            if is_stateful(symbol.type):  # no store shows when it changes
                return True
        return symbol.pinned or symbol.has_alternatives or symbol in self.symbols


def after_optimize_off(program: tuple[nodes.Statement, ...]) -> Iterator[Function]:
    """The functions that `#pragma optimize(off)` covers under any setting of the open macros."""
    is_off = False
    for outer in program:
        for statement in nodes.flatten((outer,)):
            if type(statement) is nodes.Directive and (pragma := _OPTIMIZE.match(statement.text)):
                is_off = pragma[1] == "off" or (is_off and statement is not outer)
            elif is_off and isinstance(statement, Function):
                yield statement


def _is_exact(symbol: Symbol, all_outputs: bool) -> bool:
    base = innermost(symbol.type)
    members = base.fields if isinstance(base, Struct) else ()
    if all_outputs and symbol.storage is Storage.OUT:
        return True
    return bool(symbol.qualifiers & _EXACT) or any(each.qualifiers & _EXACT for each in members)
