"""SignatureTrimmer: parameters and results that the calls of a function make pointless."""

from __future__ import annotations

from collections import Counter

from attrs import evolve, frozen

from glslopt.analysis.constants import is_constant, known_value
from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.types import VOID, Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.substitution import Substituter
from glslopt.passes.support.syntax import Statements, map_flat, root_symbol
from glslopt.tree import building, nodes
from glslopt.tree.comparing import nodes_in
from glslopt.tree.nodes import Block, Call, Expression, Function, Node, Statement
from glslopt.tree.symbols import FunctionSymbol, Symbol
from glslopt.tree.visitor import Transformer


@frozen
class _Trim:
    symbol: FunctionSymbol
    kept: list[int]  # the positions of the parameters that stay
    locals: dict[Symbol, tuple[Symbol, Expression | None]]  # for parameters that become locals


class SignatureTrimmer(Optimization):
    """Drop unused parameters and results, and specialize on a constant that every call passes.

    float f(float x, int n, float spare) {...}  f(a, 4, b) + f(c, 4, d)
    ->   float f(float x) { int n = 4; ... }  f(a) + f(c)
    """

    def rewrite_globals(self, statements: Statements) -> Statements:
        if len(self.effects.definitions) < 2:
            return statements
        flat = list(nodes.flatten(statements))
        self.calls: dict[object, list[Call]] = {}
        # How often each call's result is not used. One node may stand in several places.
        self.ignored: Counter[Node] = Counter()
        self.fixed: set[object] = set()
        for statement in flat:
            self.survey(statement)
        names = [
            each.name
            for each in dict.fromkeys(s.symbol for s in flat if isinstance(s, Function))
            if each
        ]
        trims = {}
        for symbol, definitions in self.effects.definitions.items():
            # With overloads, a shorter signature might be another's, or steal its calls.
            is_alone = names.count(symbol.name) == 1 and not is_builtin_function(symbol.name)
            if is_alone and len(definitions) == 1 and (trim := self.plan(definitions[0])):
                trims[symbol] = trim
        if not trims:
            return statements
        applier = _Applier(self, trims)
        return map_flat(statements, lambda statement: [applier.transform(statement)])

    def survey(self, statement: Statement) -> None:
        if isinstance(statement, Function) and not self.effects.callees(statement):
            return
        is_fixed = statement in self.protection.nodes or not isinstance(statement, Function)
        for node in nodes_in(statement):
            if type(node) is nodes.ExpressionStatement:
                self.ignored[node.expression] += 1
            elif type(node) is Call:
                self.calls.setdefault(node.function, []).append(node)
                if is_fixed:
                    self.fixed |= {node.function, node.name}
            elif type(node) is nodes.Verbatim:
                self.fixed |= node.names

    def plan(self, function: Function) -> _Trim | None:
        symbol, calls = function.symbol, self.calls.get(function.symbol, [])
        assert (
            symbol is not None and function.body is not None and self.program.interface is not None
        )
        if not calls or function in self.protection.nodes or {symbol, symbol.name} & self.fixed:
            return None
        if not self.program.interface.may_drop(symbol):
            return None
        self.focus(function)
        body = self.effects.of(function.body)
        kept, made = [], {}
        for position, parameter in enumerate(function.parameters):
            old, arguments = parameter.variable.symbol, [call.arguments[position] for call in calls]
            assert old is not None
            is_input = symbol.formals[position].direction == "in"
            if old not in body.reads | body.writes and symbol.formals[position].direction != "out":
                if all(self.can_leave_out(call, position) for call in calls):
                    continue
            can_be_local = isinstance(old.type, Numeric) and self.precisions.can_declare(
                old.precision, old.type
            )
            if (
                is_input
                and can_be_local
                and not self.protection.covers(old)
                and (value := _common(arguments))
            ):
                assert isinstance(old.type, Numeric)
                local = building.temporary(old.name, old.type, old.precision)
                made[old] = evolve(local, generated=False), building.literal(old.type, value)
            else:
                kept.append(position)
        result = (
            VOID
            if not Counter[Node](calls) - self.ignored and not function.result.members
            else symbol.result
        )
        if len(kept) == len(symbol.formals) and result is symbol.result:
            return None
        trimmed = evolve(
            symbol,
            result=result,
            formals=tuple(symbol.formals[i] for i in kept),
            precision=None if result is VOID else symbol.precision,
            formal_precisions=tuple(symbol.formal_precisions[i] for i in kept),
        )
        return _Trim(trimmed, kept, dict(made))

    def can_leave_out(self, call: Call, position: int) -> bool:
        argument = call.arguments[position]
        assert call.function is not None
        if call.function.formals[position].direction != "in":
            # Copying back would undo whatever else the call stores in that variable.
            root, others = (
                root_symbol(argument),
                call.arguments[:position] + call.arguments[position + 1 :],
            )
            if root is None or not root.is_local or root in map(root_symbol, others):
                return False
            if root in self.effects.of_all(others).writes:
                return False
        return self.effects.of(argument).droppable


def _common(arguments: list[Expression]) -> tuple[bool | int | float, ...] | None:
    if not all(map(is_constant, arguments)):
        return None
    values = [known_value(argument) for argument in arguments]
    return values[0] if len(set(map(repr, values))) == 1 else None


class _Applier(Transformer):
    def __init__(self, owner: Optimization, trims: dict[FunctionSymbol, _Trim]) -> None:
        self.owner, self.trims = owner, trims
        self.loses_result = False

    def enter_function(self, node: Function) -> None:
        trim = self.trims.get(node.symbol) if node.symbol else None
        self.loses_result = trim is not None and trim.symbol.result is not node.result.type

    def leave_return(self, node: nodes.Return) -> Statement | list[Statement]:
        if not (self.loses_result and node.value):
            return node
        return [nodes.ExpressionStatement(node.value, span=node.span), nodes.Return(span=node.span)]

    def leave_call(self, node: Call) -> Call:
        trim = self.trims.get(node.function) if isinstance(node.function, FunctionSymbol) else None
        if trim is None:
            return node
        arguments = tuple(node.arguments[position] for position in trim.kept)
        return node.replace(arguments=arguments, function=trim.symbol, type=trim.symbol.result)

    def leave_function(self, node: Function) -> Function:
        trim = self.trims.get(node.symbol) if node.symbol else None
        if trim is None:
            return node
        if self.loses_result:
            node = node.replace(qualifiers=(), result=building.type_spec(VOID))
        body = node.body
        if body and trim.locals:
            self.owner.focus(node)
            places = {old: building.reference(new) for old, (new, _) in trim.locals.items()}
            start = [self.owner.declaration_of(new, value) for new, value in trim.locals.values()]
            body = Block((*start, *Substituter(places).transform(body).statements), span=body.span)
        parameters = tuple(node.parameters[position] for position in trim.kept)
        return node.replace(parameters=parameters, body=body, symbol=trim.symbol)
