"""Outliner: one function or variable for an expression that is written many times."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import known_value, operands_of
from glslopt.analysis.precision import deciding_operands, has_precision
from glslopt.language.signatures import Formal
from glslopt.language.types import FLOAT, Numeric
from glslopt.passes.minify.base import ShorteningPass, wants_constants
from glslopt.passes.minify.patterns import Fixed, Hole, Pattern, Term, patterns_among
from glslopt.passes.support.syntax import Statements
from glslopt.tree import building, nodes
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import Expression, Function, Node, Program, Statement
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_SHORTEST, _LONGEST = 7, 250  # characters of an expression that is worth a look
_LEAST_SAVING = 8
_MOST_TRIES = 16
_MOVABLE = (nodes.Binary, nodes.Unary, nodes.Call, nodes.Construct, nodes.Convert, nodes.Swizzle)


class Outliner(ShorteningPass):
    """Make a function of what a macro has left in many places, and a variable of a constant.

    p *= mat2(cos(a), sin(a), -sin(a), cos(a)); q *= mat2(cos(b), sin(b), -sin(b), cos(b));
    ->   mat2 f(float x) { return mat2(cos(x), sin(x), -sin(x), cos(x)); }  p *= f(a); q *= f(b);

    A change stays if it lowers `measure`, which by default is the length of the text.
    """

    def __init__(self, measure: Callable[[Program], int] | None = None) -> None:
        self.measure = measure or self.length

    def length(self, program: Program) -> int:
        return self.size_model.length(*program.statements)

    def rewrite_globals(self, statements: Statements) -> Statements:
        observable = self.program.require_interface(self).observable
        if any(isinstance(item, FunctionSymbol) and item.name != "main" for item in observable):
            return statements  # it is compiled with other code, whose names a new one could take
        self.new: dict[Expression, Expression] = {}
        self.names = FreshNames([self.program])
        self.shapes: dict[object, int] = {}
        self.owners: dict[Term, int] = {}  # the position of the function that each is in
        functions = [s for s in statements if isinstance(s, Function) and self.can_change(s)]
        functions = [each for each in functions if each.body]
        for position, function in enumerate(statements):
            if function in functions:
                assert isinstance(function, Function) and function.body is not None
                if function.default_precisions == functions[0].default_precisions:
                    self.focus(function)
                    self.collect(function.body, position)
        patterns = [p for p in patterns_among([*self.owners]) if p.saving >= _LEAST_SAVING]
        return self.applied(patterns, statements) if patterns else statements

    def applied(self, patterns: list[Pattern], statements: Statements) -> Statements:
        rows = [[statement] for statement in statements]  # each, after what is put before it
        best, tries = self.measure(self.program), 0
        spent: set[Term] = set()
        parents = {part: term for term in self.owners for part in term.parts}
        for pattern in patterns:
            if sum([place in spent for place in pattern.places]) * 3 > len(pattern.places):
                continue
            new = self.with_pattern(pattern, rows)
            flat = tuple([statement for row in new for statement in row])
            cost = self.measure(self.program.replace(statements=flat))
            for place in pattern.places:
                spent.update(_covered(pattern.body, place) if cost < best else [place])
                while cost < best and place in parents and parents[place] not in spent:
                    spent.add(place := parents[place])  # its node has been rebuilt
            if cost < best:
                best, rows = cost, new
            if (tries := tries + 1) == _MOST_TRIES:
                break
        result = tuple([statement for row in rows for statement in row])
        return statements if result == statements else result

    # Finding

    def collect(self, node: Node, position: int) -> None:
        """Go over the expressions that need not be constant, and are under no open condition."""
        if isinstance(node, Expression):
            self.term(node, position)
        elif isinstance(node, nodes.Loop) and self.has_plain_loops:
            self.collect(node.body, position)
        elif isinstance(node, nodes.Variable):
            if node.initializer and node.symbol and "const" not in node.symbol.qualifiers:
                self.collect(node.initializer, position)
        elif isinstance(node, Statement) and self.can_change(node):
            if not isinstance(node, (nodes.Variant, nodes.Case)):
                for part in node.children():
                    self.collect(part, position)

    def term(self, node: Expression, position: int | None) -> Term:
        """Without a position, it is only described, and will not be replaced."""
        is_whole = isinstance(node, (nodes.Index, nodes.Length)) or wants_constants(node)
        operands = operands_of(node)
        parts = [self.term(operand, None if is_whole else position) for operand in operands]
        own = _own_part(node)
        shape = self.shapes.setdefault((own, *[part.shape for part in parts]), len(self.shapes))
        is_closed = all(part.is_closed for part in parts) and _is_global(node)
        is_harmless = all(part.label is not None for part in parts) and self.is_harmless(node)
        term = Term(
            node,
            (own, *[part.node.type for part in parts]) if is_harmless else None,
            shape,
            parts if self.can_take_apart(node) and not is_whole else [],
            self.size_model.width(node),
            is_closed and is_harmless,
            type(node) is nodes.Constant
            or (isinstance(node, _MOVABLE) and all(part.is_constant for part in parts)),
            is_harmless and self.can_hold(node),
        )
        if isinstance(node, nodes.Call) and not getattr(node.function, "constant", False):
            term.is_constant = False
        if position is not None and term.can_be_passed and _SHORTEST <= term.width <= _LONGEST:
            if self.keeps_value(node) if term.is_constant else self.has_own_precision(node):
                self.owners[term] = position
        return term

    def has_own_precision(self, node: Expression) -> bool:
        return not self.precisions.matters or self.precisions.of(node) is not None

    def keeps_value(self, constant: Expression) -> bool:
        """Whether a variable of the default precision holds it as well as any operation would."""
        default = self.precisions.default_for(FLOAT)
        if not self.precisions.matters or default == "highp":
            return True
        lanes = known_value(constant) or (0.1,)
        return default == "mediump" and all(abs(n) <= 1024 and n == int(n) for n in lanes)

    def is_harmless(self, node: Expression) -> bool:
        """Whether it may be evaluated once in place of twice, and a little earlier."""
        if isinstance(node, nodes.Reference):
            is_read = node.access is nodes.Access.READ
            return is_read and self.effects.of(node).pure
        if isinstance(node, nodes.Call):
            effects = self.effects.of_call(node)
            return not effects.writes and not effects.flags & ~fx.CONVERGENT
        return isinstance(node, (*_MOVABLE, nodes.Constant, nodes.Ternary, nodes.Accessor))

    def can_take_apart(self, node: Expression) -> bool:
        if not isinstance(node, _MOVABLE) or nodes.short_circuits(node):
            return False
        if isinstance(node, nodes.Construct) and not isinstance(node.type, Numeric):
            return False
        if not self.precisions.matters:
            return True
        # Parameters get the default precision, which has to be what the operation ran at.
        default = self.precisions.default_for(FLOAT)
        if deciding_operands(node) and isinstance(operands_of(node)[0].type, Numeric):
            return self.precisions.evaluated_at(node) == default
        return all(self.precisions.of(operand) for operand in operands_of(node))

    def can_hold(self, node: Expression) -> bool:
        if not isinstance(node.type, Numeric):
            return False
        if not self.precisions.matters or not has_precision(node.type):
            return self.precisions.can_declare(None, node.type)
        default = self.precisions.default_for(FLOAT)
        if default is None or not node.type.is_floating or self.precisions.is_inherited(node):
            return False
        return self.precisions.of(node) in (default, None)

    # Replacing

    def with_pattern(self, pattern: Pattern, rows: list[list[Statement]]) -> list[list[Statement]]:
        first = pattern.places[0]
        if first.is_constant and not pattern.arguments:
            symbol = self.variable("shared_value", first.node, Storage.GLOBAL)
            definition: Statement = self.declaration_of(symbol, first.node)
            self.new = {place.node: building.reference(symbol) for place in pattern.places}
        else:
            definition = self.function_for(pattern)
            self.new = {
                place.node: nodes.Call(
                    definition.name,
                    tuple([fillers[index].node for fillers in pattern.arguments]),
                    definition.symbol,
                    type=place.node.type,
                    span=place.node.span,
                )
                for index, place in enumerate(pattern.places)
            }
        rows = list(rows)
        positions = sorted({self.owners[place] for place in pattern.places})
        for position in positions:
            *before, function = rows[position]
            assert isinstance(function, Function) and function.body is not None
            function = function.replace(body=self.transform(function.body))
            rows[position] = [*before, *[definition] * (position == positions[0]), function]
        return rows

    def rewrite(self, node: Node) -> Node:
        is_closed = isinstance(node, (nodes.Variant, nodes.Case))
        if isinstance(node, nodes.Variable) and node.symbol:
            is_closed = "const" in node.symbol.qualifiers
        if isinstance(node, nodes.Loop) and self.has_plain_loops and self.can_change(node):
            return node.replace(body=self.transform(node.body))
        result = node if is_closed else super().rewrite(node)
        assert isinstance(result, Node)
        return result

    def rewrite_expression(self, node: Expression) -> Expression:
        """One node may stand in several places, so this keeps to those that `collect` saw."""
        node = self.new.get(node, node)
        is_whole = isinstance(node, (nodes.Index, nodes.Length)) or wants_constants(node)
        return node if is_whole else super().rewrite_expression(node)

    def variable(self, name: str, value: Expression, storage: Storage) -> Symbol:
        matters = self.precisions.matters and has_precision(value.type)
        precision = self.precisions.default_for(value.type) if matters else None
        return Symbol(self.names.like(name), value.type, storage, precision, generated=True)

    def function_for(self, pattern: Pattern) -> Function:
        symbols = [
            self.variable("x", each[0].node, Storage.PARAMETER) for each in pattern.arguments
        ]

        def build(part: Fixed | Hole) -> Expression:
            if isinstance(part, Hole):
                return building.reference(symbols[part.number])
            node, operands = part.term.node, [*map(build, part.parts)]
            return nodes.with_operands(node, operands) if operands else node

        value = build(pattern.body)
        result = self.variable("shared_part", value, Storage.LOCAL)
        formals = tuple([Formal(symbol.type) for symbol in symbols])
        precisions = tuple([symbol.precision for symbol in symbols])
        return Function(
            (),
            building.type_spec(value.type),
            result.name,
            tuple(
                nodes.Parameter((), building.type_spec(s.type), nodes.Variable(s.name, symbol=s))
                for s in symbols
            ),
            nodes.Block((nodes.Return(value, span=value.span),)),
            FunctionSymbol(result.name, value.type, formals, result.precision, precisions),
            default_precisions=self.function.default_precisions,
            span=value.span,
        )


def _own_part(node: Expression) -> object:
    """What tells a node from others, its operands aside."""
    if isinstance(node, nodes.Constant):
        return node.type, repr(node.value)
    names = ("op", "symbol", "function", "lanes", "name")
    return type(node), node.type, *[getattr(node, name, None) for name in names]


def _is_global(node: Expression) -> bool:
    if isinstance(node, nodes.Reference):
        return node.symbol is not None and not node.symbol.is_local
    return not isinstance(node, nodes.Construct) or isinstance(node.type, Numeric)


def _covered(body: Fixed | Hole, term: Term) -> list[Term]:
    """The terms at one place that the pattern takes in."""
    if isinstance(body, Hole):
        return []
    parts = body.parts or [Fixed(part, ()) for part in term.parts]
    pairs = zip(parts, term.parts, strict=True)
    return [term, *[each for part, inner in pairs for each in _covered(part, inner)]]
