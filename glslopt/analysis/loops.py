"""Loops of the form `for (int i = A; i < B; i += C)`, whose body leaves `i` and B alone."""

from __future__ import annotations

from attrs import frozen

from glslopt.analysis.constants import is_constant, is_open, value_of
from glslopt.analysis.effects import EffectAnalysis
from glslopt.language import values
from glslopt.language.types import Numeric
from glslopt.language.values import Scalar
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Loop, Reference
from glslopt.tree.symbols import Symbol

_SIMULATED_ITERATIONS = 4096


@frozen
class Counter:
    index: Symbol
    start: Expression
    comparison: str
    bound: Expression
    step_op: str  # + or -
    step: Expression | None  # None for ++ and --

    def iterations(self, limit: int) -> list[Scalar] | None:
        """The index in each pass, if that is known and there are no more passes than `limit`."""
        type_ = self.index.type
        start, bound = _fixed(self.start), _fixed(self.bound)
        step = _fixed(self.step) if self.step else (1,)
        if start is None or bound is None or step is None or not isinstance(type_, Numeric):
            return None
        found: list[Scalar] = []
        while self._goes_on(type_, start, bound):
            if len(found) == limit:
                return None
            found.append(start[0])
            start = values.binary(self.step_op, type_, start, type_, step)
        return found

    def _goes_on(self, type_: Numeric, index: values.Value, bound: values.Value) -> bool:
        if self.comparison in ("==", "!="):
            return (index == bound) == (self.comparison == "==")
        return bool(values.binary(self.comparison, type_, index, type_, bound)[0])

    def terminates(self) -> bool:
        type_ = self.index.type
        by_one = self.step is None or _fixed(self.step) == (1,)
        towards_bound = (self.comparison, self.step_op) in (("<", "+"), (">", "-"))
        if by_one and towards_bound and isinstance(type_, Numeric) and type_.is_integer:
            return True
        return self.iterations(_SIMULATED_ITERATIONS) is not None


def _fixed(node: Expression) -> values.Value | None:
    return value_of(node) if is_constant(node) and not is_open(node) else None


def counter_in_header(loop: Loop) -> Counter | None:
    """What the header says, whatever the body does."""
    match loop.init, loop.condition:
        case (
            nodes.Declaration(
                variables=[nodes.Variable(initializer=Expression() as start) as declared]
            ),
            nodes.Binary(
                "<" | ">" | "<=" | ">=" | "==" | "!=" as comparison, Reference() as tested, bound
            ),
        ) if declared.symbol and tested.symbol is declared.symbol:
            index = declared.symbol
        case _:
            return None
    if not (isinstance(index.type, Numeric) and index.type.is_scalar):
        return None
    match loop.step:
        case nodes.Increment(op, Reference(symbol=stepped)) if stepped is index:
            return Counter(index, start, comparison, bound, op[0], None)
        case nodes.Assign("+=" | "-=" as op, Reference(symbol=stepped), step) if stepped is index:
            return Counter(index, start, comparison, bound, op[0], step)
    return None


def counter_of(loop: Loop, effects: EffectAnalysis) -> Counter | None:
    counter = counter_in_header(loop)
    if counter is None or counter.index.pinned or not effects.of(counter.start).droppable:
        return None
    body = effects.of(loop.body)
    for part in filter(None, (counter.bound, counter.step)):
        own = effects.of(part)
        if not own.pure or counter.index in own.reads or own.conflicts(body):
            return None
    return None if counter.index in body.writes else counter
