"""QualifierTrimmer: qualifiers that say what holds anyway."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from glslopt.language.precision import PRECISIONS
from glslopt.language.types import Array
from glslopt.passes.minify.base import ShorteningPass, wants_constants
from glslopt.passes.support.substitution import Substituter
from glslopt.passes.support.syntax import Statements, map_flat
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Declaration, Expression, Node, Statement
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Skip


class QualifierTrimmer(ShorteningPass):
    """Drop `in` from parameters, `const` where nothing needs it, and precision on the desktop.

    const float k = 0.3; float f(const in float x) {...}
    ->   float k = 0.3; float f(float x) {...}
    """

    def rewrite_globals(self, statements: Statements) -> Statements:
        self.needed: set[Symbol | None] = set()  # the constants that have to stay constants
        variables: list[nodes.Variable] = []
        for statement in nodes.flatten(statements):
            is_kept = nodes.is_hosted(statement) or not self.can_change(statement)
            is_shared = _is_shared(statement, self.program)
            for node in statement.walk():
                if isinstance(node, nodes.Variable):
                    variables.append(node)
                    if is_kept or (is_shared and node.symbol and not self.is_free(node.symbol)):
                        self.needed.add(node.symbol)
                elif isinstance(node, Declaration) and node.spec.members:
                    self.needed.update(variable.symbol for variable in node.variables)
                for part in [node] if is_kept else self.constant_parts(node):
                    self.need(part)
        places: dict[Symbol, Expression] = {}
        for variable in reversed(variables):
            symbol = variable.symbol
            if symbol is None or "const" not in symbol.qualifiers:
                continue
            if symbol in self.needed or not self.can_vary(symbol):
                self.need(variable)
            else:
                plain = evolve(symbol, qualifiers=symbol.qualifiers - {"const"}, constant=None)
                places[symbol] = building.reference(plain)
        trimmer = _Trimmer(places, self.program)
        return map_flat(statements, trimmer.of_global)

    def need(self, root: Node) -> None:
        self.needed.update(n.symbol for n in root.walk() if isinstance(n, nodes.Reference))

    def can_vary(self, symbol: Symbol) -> bool:
        # A driver keeps a constant table in one place, and would copy a variable one.
        is_table = isinstance(symbol.type, Array) and symbol.constant is not None
        is_open = symbol.constant is not None and symbol.constant.is_open
        return not is_table and not is_open and self.is_private(symbol)

    def constant_parts(self, node: Node) -> Iterator[Node]:
        """The parts of a node that GLSL may require to be constant."""
        match node:
            case nodes.Dimension() | nodes.Case() | nodes.QualifierArgument():
                yield node
            case nodes.TypeSpec():
                yield from node.arguments
            case nodes.Index():
                yield node.index
            case nodes.Variable(initializer=Expression() as value, symbol=symbol):
                if symbol is None or not symbol.is_local:
                    yield value
            case nodes.Loop() if self.has_plain_loops:
                yield from node.children()[:-1]
            case nodes.Call() if wants_constants(node):
                yield node
            case nodes.Statement() if not self.can_change(node):
                yield node


def _is_shared(node: Statement, program: nodes.Program) -> bool:
    """Whether it is a function that other code may declare too, with the same qualifiers."""
    observable = program.require_interface(node).observable
    return isinstance(node, nodes.Function) and node.symbol in observable


class _Trimmer(Substituter):
    def __init__(self, places: dict[Symbol, Expression], program: nodes.Program) -> None:
        super().__init__(places)
        self.program, self.drops_precision = program, not program.dialect.has_precision

    def of_global(self, node: Statement) -> list[Statement]:
        self.idle = ("in",) if _is_shared(node, self.program) else ("in", "const")
        return [node] if nodes.is_hosted(node) else list(self.rewrite_all((node,)))

    def enter_expression(self, node: Expression) -> Skip | None:
        return None if self.places else SKIP

    def leave_default_precision(self, node: nodes.DefaultPrecision) -> list[Statement]:
        return [] if self.drops_precision else [node]

    def leave_qualifier(self, node: nodes.Qualifier) -> list[nodes.Qualifier]:
        return [] if self.drops_precision and node.word in PRECISIONS else [node]

    def plain(self, node: nodes.Variable) -> nodes.Variable:
        place = self.places.get(node.symbol) if node.symbol else None
        return node.replace(symbol=place.symbol) if isinstance(place, nodes.Reference) else node

    def leave_parameter(self, node: nodes.Parameter) -> nodes.Parameter:
        # A prototype has to agree on `const`, so it goes from both whatever the symbol says.
        kept = tuple([each for each in node.qualifiers if each.word not in self.idle])
        if any(each.word == "out" for each in kept):  # as in `in out`
            return node
        variable = self.plain(node.variable)
        if (kept, variable) == (node.qualifiers, node.variable):
            return node
        return node.replace(qualifiers=kept, variable=variable)

    def leave_declaration(self, node: Declaration) -> list[Statement]:
        if not any(variable.symbol in self.places for variable in node.variables):
            return [node]
        rest = tuple([each for each in node.qualifiers if each.word != "const"])
        return [
            node.replace(
                qualifiers=rest if variable.symbol in self.places else node.qualifiers,
                variables=(self.plain(variable),),
            )
            for variable in node.variables
        ]
