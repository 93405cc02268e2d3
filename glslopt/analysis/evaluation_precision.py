"""The precision at which a device that heeds qualifiers evaluates each part of a shader.

An operation whose operands have no precision takes it from what consumes its result, and in the
end from the default. Constant expressions are folded at full precision.
"""

from __future__ import annotations

from collections.abc import Mapping

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.precision import Precisions, deciding_operands, has_precision
from glslopt.analysis.protection import outside_expressions, words_in
from glslopt.language.builtins.entries import Builtin
from glslopt.language.precision import (
    PRECISIONS,
    AnyPrecision,
    OpenPrecision,
    Precision,
    at_least,
    bounds,
    highest,
)
from glslopt.language.types import Struct, Type
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node, Program
from glslopt.tree.symbols import FunctionSymbol, Symbol

# What a precision qualifier can be written on: a variable, a function's result, or a member.
Holder = Symbol | FunctionSymbol | tuple[Struct, str]


def heeds_precision(program: Program) -> bool:
    """A fragment shader with no version and no qualifier can only be meant for the desktop."""
    dialect = program.dialect
    if dialect.maybe_es and dialect.stage == "frag":
        return any(not words_in(each).isdisjoint(PRECISIONS) for each in program.statements)
    return dialect.has_precision


def holder_of(node: Node) -> Holder | None:
    """The declaration that a read, a call or a declared name has its precision from."""
    while isinstance(node, (nodes.Swizzle, nodes.Index)):
        node = node.base
    match node:
        case nodes.Reference() | nodes.Variable():
            return node.symbol
        case nodes.Member(base=Expression(type=Struct() as struct)):
            return struct, node.name
        case nodes.Call(function=FunctionSymbol() as function):
            return function
    return None


def declared_precision(holder: Holder) -> AnyPrecision:
    if not isinstance(holder, tuple):
        return holder.precision
    member = holder[0].find(holder[1])
    return member.precision if member else None


def is_arithmetic(node: Node) -> bool:
    """Whether it computes from its operands at one precision, and does not just move values."""
    if isinstance(node, nodes.Call):
        return isinstance(node.function, Builtin) and node.function.constant
    if isinstance(node, nodes.Assign):
        return node.op != "="
    if isinstance(node, nodes.Unary):
        return node.op != "+"
    return isinstance(node, (nodes.Binary, nodes.Increment))


def _agreed_precisions(program: Program) -> dict[Holder, Precision]:
    """Of the variables that several arms declare, where all of those write one precision."""
    written: dict[Symbol, set[Precision | None]] = {}
    for node in outside_expressions(program) if program.conditionals else ():
        if isinstance(node, nodes.Declaration):
            words = [Precision(each.word) for each in node.qualifiers if each.word in PRECISIONS]
            for variable in node.variables:
                if variable.symbol and variable.symbol.has_alternatives:
                    written.setdefault(variable.symbol, set()).update(words or [None])
    return {symbol: only for symbol, (only, *others) in written.items() if only and not others}


def _bits(precision: Precision | OpenPrecision) -> int:
    return bounds(precision)[1].bits


class EvaluationPrecisions(Precisions):
    """For a whole program, as if the holders in `changed` were declared with those precisions.

    A precision that is left open counts as the highest that it can be. Without `folds`, a constant
    expression has the precision of the constants that it names, as GLSL allows.
    """

    def __init__(
        self,
        program: Program,
        changed: Mapping[Holder, Precision] | None = None,
        folds: bool = True,
    ) -> None:
        super().__init__(program.dialect, heeds_precision(program), (None, None))
        self._changed: Mapping[Holder, Precision] = changed or {}
        self._folds = folds
        # The nodes that lose bits, each with its precision. A store goes by its target, its
        # declared name or its `return`. A move is left out when its neighbour loses the same bits.
        self.reduced: dict[Node, Precision] = {}
        self.conversions: list[Expression] = []  # values that go from 32 bits to 16, or back
        self._result: AnyPrecision = None
        self._formals = {
            each.symbol: [parameter.variable.symbol for parameter in each.parameters]
            for each in nodes.flatten(program.statements)
            if isinstance(each, nodes.Function) and each.body
        }
        if self.matters:
            self._changed = {**_agreed_precisions(program), **self._changed}
            self._visit(program)

    def of_symbol(self, symbol: Symbol) -> AnyPrecision:
        return self._changed.get(symbol) or super().of_symbol(symbol)

    def _work_out(self, node: Expression) -> AnyPrecision:
        holder = holder_of(node) if self._changed else None
        return (holder and self._changed.get(holder)) or super()._work_out(node)

    def _visit(self, node: Node) -> None:
        if isinstance(node, nodes.Function):
            self._defaults, symbol = node.default_precisions, node.symbol
            self._result = self._changed.get(symbol, symbol.precision) if symbol else None
        if isinstance(node, nodes.Variable) and node.symbol and node.initializer:
            self._store(node, self.of_symbol(node.symbol), node.initializer)
        elif isinstance(node, nodes.Return) and node.value:
            self._store(node, self._result, node.value)
        elif isinstance(node, Expression) and not isinstance(node, nodes.Binding):
            self._expression(node, None)
        else:
            for child in node.children():
                self._visit(child)

    def _note(self, node: Node, precision: AnyPrecision) -> None:
        if precision and (most := bounds(precision)[1]) is not Precision.HIGH:
            self.reduced[node] = most

    def _store(self, site: Node, precision: AnyPrecision, value: Expression) -> None:
        self._expression(value, precision)
        if has_precision(value.type):
            if not at_least(precision, self.reduced.get(value, Precision.HIGH)):
                self._note(site, precision)

    def _expression(self, node: Expression, consumer: AnyPrecision, rounds: bool = False) -> None:
        """`rounds` tells that the consumer cuts its operands to its own precision."""
        if not is_constant(node) or (not self._folds and self.of(node)):
            precision = self._of_operation(node, consumer)
            if is_arithmetic(node) or not (rounds and precision == consumer):
                self._note(node, precision)
            if consumer and has_precision(node.type):
                if _bits(precision or self.of(node) or consumer) != _bits(consumer):
                    self.conversions.append(node)
            self._operands(node, precision, consumer)

    def _of_operation(self, node: Expression, consumer: AnyPrecision) -> AnyPrecision:
        type_: Type = node.type
        match node:
            case nodes.Call(function=Builtin(precision=Precision())):
                return Precision.HIGH  # whatever the result is declared as, it needs all the bits
            case nodes.Call(function=FunctionSymbol()) | nodes.Assign(op="="):
                return None  # the `return` or the store is what rounds
            case nodes.Binary() | nodes.Call() if not has_precision(type_):
                type_ = next(iter(operands_of(node)), node).type  # a comparison
            case nodes.Binary(op="<<" | ">>") if not self.of(node.left):
                # Drivers go by the count, although the specification lets only the left decide.
                consumer = self.of(node.right) or consumer
        if not has_precision(type_):
            return None
        own = self.evaluated_at(node) if deciding_operands(node) else self.of(node)
        return own or consumer or self.default_for(type_)

    def _operands(self, node: Expression, precision: AnyPrecision, consumer: AnyPrecision) -> None:
        match node:
            case nodes.Assign(op="="):
                self._indices(node.target)
                self._store(node.target, self.of(node.target), node.value)
            case nodes.Assign() | nodes.Increment():
                self._indices(node.target)
                if not at_least(self.of(node.target), precision):
                    self._note(node.target, self.of(node.target))
                if isinstance(node, nodes.Assign):
                    self._expression(node.value, precision, rounds=True)
            case nodes.Swizzle() | nodes.Index() | nodes.Member():
                self._indices(node, precision)
            case nodes.Call(function=FunctionSymbol() as function):
                symbols = self._formals.get(function) or [None] * len(node.arguments)
                for argument, symbol in zip(node.arguments, symbols, strict=True):
                    self._argument(argument, self.of_symbol(symbol) if symbol else None)
            case nodes.Construct(type=Struct() as struct):
                for argument, member in zip(node.arguments, struct.fields, strict=False):
                    held = self._changed.get((struct, member.name), member.precision)
                    self._expression(argument, held)
                    if not self._folds and not at_least(held, self.of(argument)):
                        self._note(argument, held)  # elsewhere, reading the member rounds it
            case nodes.Binding():
                self._visit(node.declaration)
            case _:
                self._plain_operands(node, precision or consumer)

    def _argument(self, argument: Expression, formal: AnyPrecision) -> None:
        """One that is copied back has been through both precisions."""
        self._expression(argument, formal)
        root = nodes.root_of(argument)
        if root and root.access & nodes.Access.WRITE and not at_least(formal, self.of(argument)):
            self._note(argument, formal)

    def _plain_operands(self, node: Expression, precision: AnyPrecision) -> None:
        function = node.function if isinstance(node, nodes.Call) else None
        has_outputs = function and any(each.direction != "in" for each in function.formals)
        rounds = is_arithmetic(node) and not has_outputs
        operands = operands_of(node)
        if function and operands and not has_precision(operands[0].type):
            precision = highest(map(self.of, operands[1:])) or Precision.HIGH  # of coordinates
        for operand in operands:
            self._expression(operand, precision if has_precision(operand.type) else None, rounds)

    def _indices(self, place: Expression, precision: AnyPrecision = None) -> None:
        while isinstance(place, nodes.Accessor):
            if isinstance(place, nodes.Index):
                self._expression(place.index, None)
            place = place.base
        if not isinstance(place, nodes.Reference):
            self._expression(place, precision)
