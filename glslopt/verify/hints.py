"""Finds the constants that a shader compares with, and the inputs that lead to each."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glslopt.analysis.constants import is_constant, value_of
from glslopt.language.types import Numeric
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node
from glslopt.tree.symbols import FunctionSymbol, Storage
from glslopt.verify.inverses import argument_for, operand_for, unshifted

_COMPARISONS = frozenset(
    "== != < <= > >= equal notEqual lessThan lessThanEqual greaterThan greaterThanEqual "
    "step smoothstep min max clamp".split()
)
_MOST_FOR_A_NAME = 64
_MOST_STEPS = 96  # in following one constant back
_MOST_DEFINITIONS = 3  # of one variable, the latest first


class _Definition(NamedTuple):
    position: int  # in the text; what its value reads was defined before this
    value: Expression
    lanes: tuple[int, ...] | None = None  # those that it sets, if not all


class _Goal(NamedTuple):
    expression: Expression
    lane: int
    value: float
    position: int


class Hints:
    """Works each comparison back to the variables, so `(key ^ 90) * 3 == 7341` gives a `key`.

    It goes by names, so it serves both shaders. A wrong guess only wastes a case.
    """

    def __init__(self, programs: Iterable[nodes.Program]) -> None:
        self._solutions: defaultdict[str, dict[tuple[int, float], None]] = defaultdict(dict)
        self._constants: set[float] = set()
        for program in programs:
            self._definitions: defaultdict[object, list[_Definition]] = defaultdict(list)
            self._parameters: dict[object, list[object]] = {}
            self._function: object = None
            self._comparisons: list[tuple[list[Expression], int]] = []
            for each in nodes.flatten(program.statements):
                if isinstance(each, nodes.Function) and each.body:
                    self._parameters[each.symbol] = [p.variable.symbol for p in each.parameters]
            for position, node in enumerate(program.walk()):
                self._note(node, position)
            for operands, position in self._comparisons:
                self._compared(operands, position)
        self.everything = sorted(self._constants)

    def for_port(self, name: str, lane: int) -> list[float]:
        """Those meant for this component are listed more often than those for the others."""
        solutions = self._solutions[name.rpartition(".")[2]]
        return [value for at, value in solutions for _ in range(8 if at == lane else 1)]

    def _note(self, node: Node, position: int) -> None:
        if isinstance(node, nodes.Function):
            self._function = node.symbol
        elif isinstance(node, nodes.Binary) and node.op in _COMPARISONS:
            self._comparisons.append(([node.left, node.right], position))
        elif isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
            parameters = self._parameters.get(node.function, [])
            for symbol, argument in zip(parameters, node.arguments, strict=False):
                self._definitions["argument", symbol].append(_Definition(position, argument))
        elif isinstance(node, nodes.Call) and node.name in _COMPARISONS:
            self._comparisons.append((list(node.arguments), position))
        elif isinstance(node, nodes.Switch):
            cases = nodes.flatten(node.body.statements)
            labels = [case.value for case in cases if isinstance(case, nodes.Case) and case.value]
            self._comparisons.append(([node.selector, *labels], position))
        elif isinstance(node, nodes.Return) and node.value:
            self._definitions[self._function].append(_Definition(position, node.value))
        elif isinstance(node, nodes.Variable) and node.initializer:
            self._definitions[node.symbol].append(_Definition(position, node.initializer))
        elif isinstance(node, nodes.Increment) and (root := nodes.root_of(node.target)):
            self._definitions[root.symbol].append(_Definition(position, node.target))
        elif isinstance(node, nodes.Assign) and (root := nodes.root_of(node.target)):
            lanes = node.target.lanes if isinstance(node.target, nodes.Swizzle) else None
            self._definitions[root.symbol].append(_Definition(position, _stored(node), lanes))

    def _compared(self, operands: list[Expression], position: int) -> None:
        constants = [self._numbers(operand) for operand in operands]
        for operand in [each for each, found in zip(operands, constants, strict=True) if not found]:
            size = operand.type.size if isinstance(operand.type, Numeric) else 0
            for found in filter(None, constants):
                self._constants.update(filter(math.isfinite, found))
                for lane in range(size):
                    self._follow(_Goal(operand, lane, found[lane % len(found)], position))

    def _numbers(self, expression: Expression) -> list[float]:
        """Its value if that is constant, as is that of a local variable with one definition."""
        if isinstance(expression, nodes.Reference) and expression.symbol:
            definitions = self._definitions.get(expression.symbol, [])
            if len(definitions) == 1 and expression.symbol.storage is Storage.LOCAL:
                expression = definitions[0].value
        if not isinstance(expression.type, Numeric) or not is_constant(expression):
            return []
        return [float(scalar) for scalar in value_of(expression) or ()]

    def _follow(self, first: _Goal) -> None:
        pending, seen = [first], {first}
        for goal in pending:  # breadth first, so the nearest inputs are served first
            for earlier in self._earlier(goal):
                if math.isfinite(earlier.value) and earlier not in seen and len(seen) < _MOST_STEPS:
                    seen.add(earlier)
                    pending.append(earlier)

    def _earlier(self, goal: _Goal) -> Iterator[_Goal]:
        """What the parts of an expression could be, for it to have the wanted value."""
        node, lane, value, position = goal

        def part(expression: Expression, wanted: float = value, at: int = lane) -> _Goal:
            size = expression.type.size if isinstance(expression.type, Numeric) else 4
            return _Goal(expression, at % size, wanted, position)

        if isinstance(node, (nodes.Reference, nodes.Member)):
            if len(self._solutions[node.name]) < _MOST_FOR_A_NAME:
                self._solutions[node.name][lane, value] = None
        if isinstance(node, nodes.Reference):
            before = [d for d in self._definitions.get(node.symbol, []) if d.position < position]
            if len(before) < _MOST_DEFINITIONS:
                before[:0] = self._definitions.get(("argument", node.symbol), [])
            yield from _defined_by(before, goal)
        elif isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
            yield from _defined_by(self._definitions.get(node.function, []), goal)
        elif isinstance(node, nodes.Call):
            yield from [part(*each) for each in self._arguments(node, lane, value)]
        elif isinstance(node, nodes.Swizzle):
            yield part(node.base, at=node.lanes[lane % len(node.lanes)])
        elif isinstance(node, nodes.Index) and getattr(node.base.type, "is_vector", False):
            yield part(node.base, at=int((self._numbers(node.index) or [0])[0]))
        elif isinstance(node, nodes.Construct):
            parts = [
                (a, at) for a in node.arguments for at in range(getattr(a.type, "size", 0) or 1)
            ]
            yield from [part(each, at=at) for each, at in parts[lane % len(parts) :][:1]]
        elif isinstance(node, nodes.Unary):
            yield part(node.operand, {"-": -value, "~": -value - 1}.get(node.op, value))
        elif isinstance(node, nodes.Binary) and isinstance(node.type, Numeric):
            yield from [part(*each) for each in self._operands(node, lane, value)]
        elif isinstance(node, nodes.Assign):
            yield part(_stored(node))
        else:
            yield from [part(each) for each in node.children() if isinstance(each, Expression)]

    def _arguments(
        self, node: nodes.Call, lane: int, value: float
    ) -> Iterator[tuple[Expression, float, int]]:
        constants = [found for found in map(self._numbers, node.arguments) if found]
        if node.name == "bitfieldExtract" and len(constants) == 2:
            value = operand_for(">>", "uint", value, constants[0][0], 0)
        for argument in node.arguments:
            yield argument, argument_for(node.name, value), lane
            if node.name in ("abs", "length", "distance"):  # often tested for being near a point
                centre = constants[0] if constants else [0.0]
                for at in range(getattr(argument.type, "size", 0)):
                    yield argument, centre[at % len(centre)], at

    def _operands(
        self, node: nodes.Binary, lane: int, value: float
    ) -> Iterator[tuple[Expression, float]]:
        assert isinstance(node.type, Numeric)
        kind, operands = node.type.kind, (node.left, node.right)
        for side, (unknown, other) in enumerate((operands, operands[::-1])):
            if self._numbers(unknown):
                continue
            if known := self._numbers(other):
                yield unknown, operand_for(node.op, kind, value, known[lane % len(known)], side)
            elif node.op == "*" and _is_same(unknown, other):
                yield unknown, math.sqrt(abs(value))
            elif node.op == "^" and (shift := self._shift_of(other, unknown)):
                yield unknown, unshifted(*shift, kind, value)
            elif not (node.op == "^" and self._shift_of(unknown, other)):
                neutral = float(node.op in ("*", "/"))  # one does all, and the other nothing
                yield unknown, operand_for(node.op, kind, value, neutral, side)
                yield unknown, neutral

    def _shift_of(self, node: Expression, shifted: Expression) -> tuple[str, int] | None:
        """The way and the count, if `node` shifts that same variable by a constant."""
        if isinstance(node, nodes.Binary) and node.op in ("<<", ">>"):
            count = self._numbers(node.right)
            if _is_same(node.left, shifted) and count and count[0] > 0:
                return node.op, int(count[0])
        return None


def _is_same(a: Expression, b: Expression) -> bool:
    return getattr(a, "name", a) == getattr(b, "name", b)


def _stored(node: nodes.Assign) -> Expression:
    if node.op == "=":
        return node.value
    return nodes.Binary(op=node.op[:-1], left=node.target, right=node.value, type=node.type)


def _defined_by(definitions: list[_Definition], goal: _Goal) -> Iterator[_Goal]:
    fitting = [each for each in definitions if goal.lane in (each.lanes or (goal.lane,))]
    for position, value, lanes in fitting[::-1][:_MOST_DEFINITIONS]:
        yield _Goal(value, lanes.index(goal.lane) if lanes else goal.lane, goal.value, position)
