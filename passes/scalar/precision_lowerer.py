"""PrecisionLowerer: gives chosen declarations 16 bits."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import groupby

from attrs import evolve

from glslopt.analysis.constants import operands_of
from glslopt.analysis.cost import is_texture_read
from glslopt.analysis.evaluation_precision import (
    EvaluationPrecisions,
    Holder,
    holder_of,
    is_arithmetic,
)
from glslopt.language.precision import PRECISIONS, Precision
from glslopt.language.signatures import Formal
from glslopt.language.types import Numeric, Opaque, Type, innermost
from glslopt.tree import building, nodes
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import Declaration, Expression, Function, Node, Program, Qualifier
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol
from glslopt.tree.visitor import Transformer

_MEDIUMP = Qualifier("mediump")
# From ES 3.10 on a stage may be a program of its own, whose inputs must match in precision too.
_INPUTS_MAY_DIFFER = "frag 100-300es | frag vulkan"


class PrecisionLowerer(Transformer):
    """Declare these variables, results and members mediump. This changes what a shader computes.

    uniform vec4 tint; ... vec4 c = v * tint;
    ->   uniform vec4 tint; ... mediump vec4 c = v * toMediump(tint);

    What another stage or the host may declare too keeps its precision, and is converted as it is
    read. The conversion is a function, which needs no statement of its own and is inlined later.
    """

    def __init__(self, holders: Collection[Holder] = ()) -> None:
        self.holders = holders

    def start(self, program: Program) -> None:
        own = set(self.holders).intersection(_redeclarable(program))
        self.symbols = {s: evolve(s, precision=Precision.MEDIUM) for s in own if type(s) is Symbol}
        self.functions = {
            each.symbol: self._lowered_function(each, own)
            for each in program.statements
            if isinstance(each, Function) and each.symbol and each.body
        }
        changed = dict.fromkeys(self.holders, Precision.MEDIUM)
        reduced = EvaluationPrecisions(program, changed).reduced
        bodies = [s for s in program.statements if isinstance(s, Function)]
        self.converted = {
            read
            for body in bodies
            for node in body.walk()
            if isinstance(node, Expression) and node in reduced and is_arithmetic(node)
            for read, holder in _reads(node)
            if holder in changed and holder not in own
        }
        self.entered: list[Node] = []
        self.converters: dict[Type, Function] = {}
        self.name = FreshNames([program]).like("toMediump")

    def _lowered_function(self, node: Function, own: set[Holder]) -> FunctionSymbol:
        symbol = node.symbol
        assert symbol is not None
        parameters = zip(node.parameters, symbol.formal_precisions, strict=True)
        formals = [Precision.MEDIUM if p.variable.symbol in own else old for p, old in parameters]
        result = Precision.MEDIUM if symbol in own else symbol.precision
        if (result, *formals) == (symbol.precision, *symbol.formal_precisions):
            return symbol
        return evolve(symbol, precision=result, formal_precisions=tuple(formals))

    def enter_expression(self, node: Expression) -> None:
        self.entered.append(node)

    def leave_expression(self, node: Expression) -> Expression:
        if isinstance(node, nodes.Reference) and node.symbol in self.symbols:
            node = node.replace(symbol=self.symbols[node.symbol])
        elif isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol):
            node = node.replace(function=self.functions.get(node.function, node.function))
        if self.entered.pop() not in self.converted:
            return node
        if node.type not in self.converters:
            self.converters[node.type] = _converter(self.name, node.type)
        function = self.converters[node.type].symbol
        return nodes.Call(self.name, (node,), function, type=node.type, span=node.span)

    def leave_declaration(self, node: Declaration) -> Declaration | list[Declaration]:
        if not any(variable.symbol in self.symbols for variable in node.variables):
            return node
        return [
            node.replace(
                qualifiers=_lowered(node.qualifiers) if is_lowered else node.qualifiers,
                variables=tuple(map(self._variable, group)),
            )
            for is_lowered, group in groupby(node.variables, lambda v: v.symbol in self.symbols)
        ]

    def _variable(self, node: nodes.Variable) -> nodes.Variable:
        return node.replace(
            symbol=self.symbols.get(node.symbol, node.symbol) if node.symbol else None
        )

    def leave_function(self, node: Function) -> Function:
        """A prototype must say the same as the definition."""
        old = node.symbol
        if old is None or (new := self.functions.get(old, old)) is old:
            return node
        parameters = [
            each.replace(
                qualifiers=_lowered(each.qualifiers), variable=self._variable(each.variable)
            )
            if now != was
            else each
            for each, was, now in zip(
                node.parameters, old.formal_precisions, new.formal_precisions, strict=True
            )
        ]
        qualifiers = (
            node.qualifiers if new.precision == old.precision else _lowered(node.qualifiers)
        )
        return node.replace(qualifiers=qualifiers, parameters=tuple(parameters), symbol=new)

    def finish(self, program: Program) -> Program:
        if not self.converters:
            return program
        statements = program.statements
        first = next(
            at
            for at, each in enumerate(statements)
            if isinstance(each, Function) and not nodes.is_hosted(each)
        )
        added = tuple(self.converters.values())
        return program.replace(statements=statements[:first] + added + statements[first:])


def _lowered(qualifiers: tuple[Qualifier, ...]) -> tuple[Qualifier, ...]:
    return (*[each for each in qualifiers if each.word not in PRECISIONS], _MEDIUMP)


def _converter(name: str, type_: Type) -> Function:
    medium, spec = Precision.MEDIUM, building.type_spec(type_)
    value = Symbol("value", type_, Storage.PARAMETER, medium, generated=True)
    parameter = nodes.Parameter((_MEDIUMP,), spec, nodes.Variable(value.name, symbol=value))
    body = nodes.Block((nodes.Return(building.reference(value)),))
    symbol = FunctionSymbol(name, type_, (Formal(type_),), medium, (medium,))
    return Function((_MEDIUMP,), spec, name, (parameter,), body, symbol)


def _reads(operation: Expression) -> Iterator[tuple[Expression, Holder | None]]:
    """The reads that an operation has its precision from, through whatever only moves them."""
    pending = operands_of(operation)
    while pending:
        node = pending.pop()
        root = nodes.root_of(node)
        if not isinstance(node.type, Numeric) or (root and root.access & nodes.Access.WRITE):
            continue
        if isinstance(node, nodes.Call) and is_texture_read(node):
            yield node, holder_of(node.arguments[0])
        elif holder := holder_of(node):
            yield node, holder
        elif not is_arithmetic(node) and not isinstance(node, nodes.Assign):
            pending += operands_of(node)


def _redeclarable(program: Program) -> Iterator[Holder]:
    """What only this stage declares, in a place where a qualifier can be put on it alone."""
    dialect, statements = program.dialect, program.statements
    observable = program.require_interface(program).observable
    hosted = {s.symbol for s in statements if isinstance(s, Function) and nodes.is_hosted(s)}
    storages = {Storage.LOCAL, Storage.GLOBAL}
    storages |= {Storage.IN} if dialect.allows(_INPUTS_MAY_DIFFER) else set()
    storages |= {Storage.OUT} if dialect.stage == "frag" else set()
    for statement in statements:
        if nodes.is_hosted(statement) or isinstance(statement, nodes.InterfaceBlock):
            continue
        if isinstance(statement, Function) and statement.symbol and statement.body:
            if statement.symbol not in observable and statement.symbol not in hosted:
                yield statement.symbol
                symbols = [each.variable.symbol for each in statement.parameters]
                yield from [s for s in symbols if s and not isinstance(innermost(s.type), Opaque)]
        headers = [node.init for node in statement.walk() if isinstance(node, nodes.Loop)]
        for node in statement.walk():
            if isinstance(node, Declaration) and (node not in headers or len(node.variables) < 2):
                for symbol in filter(None, [variable.symbol for variable in node.variables]):
                    is_seen = symbol in observable and symbol.storage is Storage.GLOBAL
                    if symbol.storage in storages and not (
                        is_seen or "constant_id" in symbol.layout
                    ):
                        yield symbol
