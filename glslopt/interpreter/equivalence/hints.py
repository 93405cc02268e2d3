"""Finds the constants that a shader compares with, and which variables meet each."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from glslopt.analysis.constants import is_constant, value_of
from glslopt.language.types import Numeric
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node
from glslopt.tree.symbols import FunctionSymbol

_COMPARISONS = frozenset(
    "== != < <= > >= equal notEqual lessThan lessThanEqual greaterThan greaterThanEqual "
    "step smoothstep min max clamp".split()
)
_MOST_FOR_A_NAME = 64


class Hints:
    """Goes by names, so it serves both shaders. A wrong guess only wastes a case."""

    def __init__(self, programs: Iterable[nodes.Program]) -> None:
        self._by_name: defaultdict[str, set[float]] = defaultdict(set)
        self._sources: defaultdict[str, set[str]] = defaultdict(set)
        self._parameters: dict[object, list[str]] = {}
        for program in programs:
            for statement in nodes.flatten(program.statements):
                if isinstance(statement, nodes.Function) and statement.body:
                    names = [parameter.variable.name for parameter in statement.parameters]
                    self._parameters[statement.symbol] = names
            for node in program.walk():
                self._note(node)
        self.everything = sorted(set().union(*self._by_name.values()))
        self._inherited: defaultdict[str, set[float]] = defaultdict(set)
        for name, values in self._by_name.items():
            for source in self._feeding(name):
                if len(self._inherited[source]) < _MOST_FOR_A_NAME:
                    self._inherited[source] |= values

    def for_port(self, name: str) -> list[float]:
        """Constants that the variable itself meets are listed more often than those further on."""
        member = name.rpartition(".")[2]
        return sorted(self._by_name[member]) * 3 + sorted(self._inherited[member])

    def _note(self, node: Node) -> None:
        if isinstance(node, nodes.Binary) and node.op in _COMPARISONS:
            self._compared([node.left, node.right])
        elif isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
            names = self._parameters.get(node.function, [])
            for name, argument in zip(names, node.arguments, strict=False):
                self._sources[name].update(_names(argument))
        elif isinstance(node, nodes.Call) and node.name in _COMPARISONS:
            self._compared(list(node.arguments))
        elif isinstance(node, nodes.Switch):
            cases = nodes.flatten(node.body.statements)
            labels = [case.value for case in cases if isinstance(case, nodes.Case) and case.value]
            self._compared([node.selector, *labels])
        elif isinstance(node, nodes.Variable) and node.initializer:
            self._sources[node.name].update(_names(node.initializer))
        elif isinstance(node, nodes.Assign) and (root := nodes.root_of(node.target)):
            value = node.value  # in `a = b = c`, b will lead on to c
            self._sources[root.name].update(_names(getattr(value, "target", value)))

    def _compared(self, operands: list[Expression]) -> None:
        constants = [_numbers(operand) for operand in operands]
        values = {value for found in constants for value in found}
        for operand, found in zip(operands, constants, strict=True):
            if values and not found:
                solved = {_solve(operand, value) for value in values}
                for name in _names(operand):
                    self._by_name[name].update(filter(math.isfinite, solved))

    def _feeding(self, name: str) -> set[str]:
        found, pending = {name}, [name]
        while pending:
            fresh = self._sources[pending.pop()] - found
            found |= fresh
            pending += fresh
        return found


def _names(expression: Expression) -> Iterator[str]:
    for node in expression.walk():
        if isinstance(node, nodes.Reference | nodes.Member):
            yield node.name


def _numbers(expression: Expression) -> list[float]:
    if not isinstance(expression.type, Numeric) or not is_constant(expression):
        return []
    return [float(scalar) for scalar in value_of(expression) or ()]


def _solve(expression: Expression, value: float) -> float:
    """The `x` for which `x * 2 + 1` and the like have this value."""
    while isinstance(expression, nodes.Binary):
        op, left, right = expression.op, _numbers(expression.left), _numbers(expression.right)
        if not (left or right):
            break
        known = (right or left)[0]
        if op == "+":
            value -= known
        elif op == "-":
            value = value + known if right else known - value
        elif op == "*" and known:
            value /= known
        elif op == "/" and right:
            value *= known
        elif op == ">>" and right and 0 <= known < 32:
            value *= 2**known
        elif op != "&":
            break
        expression = expression.left if right else expression.right
    return value
