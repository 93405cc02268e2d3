"""Giving value numbers to expressions, lane by lane."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from glslopt.analysis import constants, ranges
from glslopt.analysis import effects as fx
from glslopt.analysis.constants import is_foldable
from glslopt.analysis.cost import CALL, CostModel
from glslopt.analysis.lanes import is_lanewise, size
from glslopt.analysis.places import width
from glslopt.analysis.precision import Precisions
from glslopt.analysis.protection import Protection
from glslopt.analysis.value_numbers import Numbers, ValueNumbers
from glslopt.language import values
from glslopt.language.builtins.entries import Builtin
from glslopt.language.precision import AnyPrecision, at_least
from glslopt.language.types import Array, Numeric, Struct, Type, lane_count, lane_offset
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.symbols import FunctionSymbol, Symbol

_COMMUTATIVE = ("+", "*", "&", "|", "^", "==", "!=", "^^", "dot", "distance")
_new = tuple.__new__  # twice as fast as the constructor


class Numbered(NamedTuple):
    numbers: Numbers
    cost: int  # of the whole expression
    constant: bool  # GLSL counts it as a constant expression, whether or not we know its value


def kinds_of(type_: Type) -> list[str]:
    if isinstance(type_, Array):
        return kinds_of(type_.element) * (type_.size or 0)
    if isinstance(type_, Struct):
        return [kind for member in type_.fields for kind in kinds_of(member.type)]
    return [type_.kind] * type_.size if isinstance(type_, Numeric) else []


def _repeated_in(expression: Expression) -> set[nodes.Node]:
    return {node for node, count in Counter(expression.walk()).items() if count > 1}


class Numbering:
    """Numbers the expressions of one statement at a time, against the state before it."""

    def __init__(
        self,
        effects: fx.EffectAnalysis,
        precisions: Precisions,
        protection: Protection,
        cost: CostModel,
    ) -> None:
        self._own_cost = cost.own
        self.state = ValueNumbers()
        self._effects = effects
        self._precisions = precisions
        self._protection = protection
        self._known: dict[Expression, Numbered] = {}
        self._unstable: frozenset[Symbol] = frozenset()
        self._repeated: set[nodes.Node] = set()
        self._ranges = self.state.ranges

    def start_statement(self, expression: Expression, inside: fx.Effects) -> None:
        """`inside` has what happens within the expression, before any store that ends it."""
        self._known = {}
        self._unstable = inside.writes
        # Passes put one node in several places, and an effect between them can change its value.
        self._repeated = set() if inside.droppable else _repeated_in(expression)

    def tracks(self, symbol: Symbol) -> bool:
        """Whether the variable changes only where this function can see it change."""
        if symbol in self._unstable or symbol.pinned or symbol in self._protection.symbols:
            return False
        if symbol.has_alternatives and (self._precisions.matters or symbol.constant):
            return False
        return symbol.is_local or not self._effects.read_flags(symbol)

    def stored(self, value: Expression, precision: AnyPrecision) -> Numbers:
        """What a variable holds once given this value, which a lower precision may round."""
        numbers = self.of(value).numbers
        if at_least(precision, self._precisions.of(value)) or self.state.value(numbers):
            return numbers
        return tuple([self.state.number(("round", precision, number)) for number in numbers])

    def of(self, node: Expression) -> Numbered:
        known = self._known.get(node)
        if known is None:
            known = _new(Numbered, self._number(node))
            if node not in self._repeated:
                self._known[node] = known
        return known

    def _number(self, node: Expression) -> tuple[Numbers, int, bool]:
        state = self.state
        if type(node) is nodes.Reference:
            return self._variable(node)
        if type(node) is nodes.Constant:
            assert isinstance(node.type, Numeric)
            return (state.constant(node.value, node.type.kind),), 0, True
        if type(node) is nodes.Swizzle:
            whole, cost, constant = self.of(node.base)
            return tuple(map(whole.__getitem__, node.lanes)), cost, constant
        operands, parts = constants.operands_of(node), []
        cost, constant = self._own_cost(node), True
        for operand in operands:
            parts.append(part := self.of(operand))
            cost, constant = cost + part.cost, constant and part.constant
        if type(node) is not nodes.Binary and (numbers := self._moved(node, operands, parts)):
            return numbers, cost, constant
        if isinstance(node, nodes.Call):
            constant = constant and constants.is_constant(node)
            cost += CALL * isinstance(node.function, FunctionSymbol)
        elif isinstance(node, nodes.Length):
            constant = constants.is_constant(node)
        elif isinstance(node, (nodes.Assign, nodes.Increment, nodes.Comma, nodes.Text)):
            return state.fresh(width(node.type)), cost, False
        return self._folded(node, parts) or self._computed(node, parts, constant), cost, constant

    def _variable(self, node: nodes.Reference) -> tuple[Numbers, int, bool]:
        symbol, state = node.symbol, self.state
        assert symbol is not None
        constant = symbol.constant
        if constant and not constant.is_open and width(symbol.type) == lane_count(symbol.type):
            if value := constants.value_of(node):
                return self._constants(value, symbol.type), 0, True
        numbers = state.read(symbol) if self.tracks(symbol) else state.fresh(width(symbol.type))
        if node.type is not symbol.type and len(numbers) != width(node.type):  # sized since
            numbers = state.fresh(width(node.type))
        return numbers, 0, constant is not None

    def _constants(self, value: values.Value, type_: Type) -> Numbers:
        return tuple(map(self.state.constant, value, kinds_of(type_)))

    def _moved(
        self, node: Expression, operands: list[Expression], parts: list[Numbered]
    ) -> Numbers | None:
        """The numbers of an expression that only picks or gathers lanes."""
        if isinstance(node, (nodes.Member, nodes.Index)):
            whole, lanes = node.base.type, width(node.type)
            if width(whole) == 1:
                return None
            if isinstance(node, nodes.Member):
                assert isinstance(whole, Struct)
                start = lane_offset(whole, node.name)
            elif index := self.state.value(parts[1].numbers):
                start = int(index[0]) * lanes
            else:
                return None
            return parts[0].numbers[start : start + lanes] if 0 <= start < width(whole) else None
        if isinstance(node, (nodes.Construct, nodes.Convert, nodes.InitializerList)):
            return self._gathered(node, operands, parts)
        if isinstance(node, nodes.Ternary) and (chosen := self.state.value(parts[0].numbers)):
            return parts[1 if chosen[0] else 2].numbers
        return None

    def _gathered(
        self, node: Expression, operands: list[Expression], parts: list[Numbered]
    ) -> Numbers | None:
        type_ = node.type
        if isinstance(type_, (Struct, Array)) and width(type_) > 1:
            fields = type_.fields if isinstance(type_, Struct) else ()
            lanes = [self.stored(o, f.precision) for o, f in zip(operands, fields, strict=False)]
            return tuple([n for part in lanes or [p.numbers for p in parts] for n in part])
        if not isinstance(type_, Numeric) or (type_.is_matrix and len(parts) == 1):
            return None
        numbers: list[int] = []
        for operand, part in zip(operands, parts, strict=True):
            assert isinstance(operand.type, Numeric)
            if operand.type.kind == type_.kind:
                numbers += part.numbers
            else:
                numbers += [self._converted(number, type_.kind, node) for number in part.numbers]
        return tuple(numbers * type_.size if len(numbers) == 1 else numbers[: type_.size])

    def _converted(self, number: int, kind: str, node: Expression) -> int:
        if value := self.state.value((number,)):
            try:
                converted = values.convert(value[0], kind)
            except values.Undefined:
                return self.state.fresh(1)[0]
            if is_foldable((converted,)):
                return self.state.constant(converted, kind)
        return self.state.number((kind, self._precisions.of(node), number))

    def _folded(self, node: Expression, parts: list[Numbered]) -> Numbers | None:
        operands = []
        for part in parts:
            operand = self.state.value(part.numbers)
            if operand is None:
                return None
            operands.append(operand)
        if not isinstance(node.type, Numeric):
            return None
        try:
            value = constants.apply(node, operands)
        except values.Undefined:
            return None
        return self._constants(value, node.type) if is_foldable(value) else None

    def _computed(self, node: Expression, parts: list[Numbered], constant: bool) -> Numbers:
        state, lanes = self.state, width(node.type)
        inputs = [part.numbers for part in parts]
        name = getattr(node, "op", None) or getattr(node, "name", type(node).__name__)
        operation: Hashable = name
        if isinstance(node, nodes.Call):
            effects = self._effects.of_call(node)
            if not self._is_repeatable(node, effects):
                return state.fresh(lanes)
            if isinstance(node.function, FunctionSymbol):
                operation = node.function
            inputs += [state.read(symbol) for symbol in sorted(effects.reads, key=id)]
        if not constant and self._precisions.is_inherited(node):
            return state.fresh(lanes)
        operation = operation, self._precisions.evaluated_at(node)
        commutes = name in _COMMUTATIVE and not isinstance(
            getattr(node, "function", None), FunctionSymbol
        )
        if is_lanewise(node):
            if lanes == 1:
                return (self._lane(operation, name, sum(inputs, ()), commutes),)
            columns = zip(
                *[numbers * lanes if len(numbers) == 1 else numbers for numbers in inputs],
                strict=True,
            )
            return tuple([self._lane(operation, name, c, commutes) for c in columns])
        if commutes and all(map(size, constants.operands_of(node))):
            inputs.sort()
        shapes = tuple([operand.type for operand in constants.operands_of(node)])
        whole = state.number((operation, node.type, shapes, *inputs))
        return tuple([state.number((whole, lane)) for lane in range(lanes)])

    def _lane(self, operation: Hashable, name: str, inputs: Numbers, commutes: bool) -> int:
        key = operation, *(sorted(inputs) if commutes else inputs)
        if self._ranges.keys().isdisjoint(inputs):
            return self.state.number(key)
        known = [self._ranges.get(number) for number in inputs]
        if (position := ranges.passed_through(name, known)) is not None:
            return inputs[position]
        number = self.state.number(key)
        if limits := ranges.range_of(name, known):
            self._ranges[number] = limits
        return number

    def _is_repeatable(self, call: nodes.Call, effects: fx.Effects) -> bool:
        """Whether the same inputs give the same result again, in code that this call dominates."""
        function = call.function
        if function is None or any(formal.direction != "in" for formal in function.formals):
            return False
        if not all(map(self.tracks, effects.reads)):
            return False
        if isinstance(function, Builtin):
            return not function.by_reference and effects.flags in (0, fx.CONVERGENT)
        return not effects.writes and effects.flags in (0, fx.CONVERGENT)
