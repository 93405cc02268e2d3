"""The declarations that carry a precision, and which of them must keep it."""

from __future__ import annotations

from collections.abc import Iterator

from glslopt.analysis.analyses import Analyses
from glslopt.analysis.constants import is_constant
from glslopt.analysis.evaluation_precision import Holder, declared_precision, holder_of
from glslopt.analysis.protection import outside_expressions
from glslopt.analysis.value_flow import holders_read
from glslopt.language.builtins.entries import Builtin
from glslopt.language.precision import Precision, bounds
from glslopt.language.types import Numeric, Opaque, Struct, Type, innermost
from glslopt.precision.experiment import Experiment
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node, Program
from glslopt.tree.source import Span
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_COLOURS = ("gl_FragColor", "gl_FragData")


def name_of(holder: Holder) -> str:
    if isinstance(holder, tuple):
        return f"{holder[0].name}.{holder[1]}"
    return f"{holder.name}()" if isinstance(holder, FunctionSymbol) else holder.name


def type_of(holder: Holder) -> Type:
    if isinstance(holder, tuple):
        return next(member.type for member in holder[0].fields if member.name == holder[1])
    return holder.result if isinstance(holder, FunctionSymbol) else holder.type


def is_reduced(holder: Holder) -> bool:
    precision = declared_precision(holder)
    return precision is not None and bounds(precision)[1] is not Precision.HIGH


def places(program: Program) -> dict[Holder, Span]:
    """Each that has a precision and is mentioned, with its declaration or else its first use."""
    declared: dict[Holder, Span] = {}
    used: dict[Holder, Span] = {}
    for node in program.walk():
        if isinstance(node, Expression):
            if (holder := holder_of(node)) and declared_precision(holder):
                used.setdefault(holder, node.span)
        elif isinstance(node, (nodes.Variable, Function)) and node.symbol:
            declared[node.symbol] = node.span
        elif isinstance(node, (nodes.TypeSpec, nodes.InterfaceBlock)) and node.members:
            struct = innermost(node.type) if node.type else None
            for variable in [each for member in node.members for each in member.variables]:
                if isinstance(struct, Struct):
                    declared[struct, variable.name] = variable.span
    return {holder: span for holder, span in (used | declared).items() if holder in used}


def lowerable(experiment: Experiment) -> list[Holder]:
    """The highp floats, and the samplers that give them, which nothing needs to stay so."""
    bench = experiment.bench
    held = bench.flow.upstream(_must_stay(experiment))
    return [
        holder
        for holder in places(bench.program)
        if not is_reduced(holder)
        and holder not in held
        and isinstance(base := innermost(type_of(holder)), (Numeric, Opaque))
        and base.kind == "float"
        and not (isinstance(holder, Symbol) and holder.builtin)
    ]


def _must_stay(experiment: Experiment) -> Iterator[Holder]:
    program = experiment.bench.program
    analyses = Analyses(program)
    protection = analyses.protection
    yield from protection.symbols
    for node in protection.nodes:
        yield from _mentioned(node)
    for statement in nodes.flatten(program.statements):
        if isinstance(statement, Function) and statement.symbol in analyses.abandoned:
            continue
        for node in statement.walk():
            yield from _needed_by(node, program)
        for node in outside_expressions(statement):
            if _is_untested(node, experiment):
                yield from _mentioned(node)
    for statement in program.statements:
        if isinstance(statement, nodes.Variant):
            yield from _mentioned(statement)


def _needed_by(node: Node, program: Program) -> Iterator[Holder]:
    match node:
        case nodes.Call(function=Builtin() as builtin, arguments=(first, *others)):
            # Coordinates, and the operands of what takes bits apart or needs a real variable.
            if isinstance(first.type, Opaque):
                yield from [holder for each in others for holder in holders_read(each)]
            elif builtin.precision is Precision.HIGH or builtin.by_reference:
                yield from holders_read(node)
        case nodes.Loop(step=Expression() as step):
            yield from _mentioned(step)  # how a device rounds would decide how often it runs
        case nodes.Assign() | nodes.Increment():
            root, holder = nodes.root_of(node.target), holder_of(node.target)
            if root and root.symbol and holder and _is_exact_result(root.symbol, holder, program):
                yield holder
        case nodes.Call(function=FunctionSymbol()):
            for argument in node.arguments:
                root, holder = nodes.root_of(argument), holder_of(argument)
                if root and root.symbol and holder and root.access & nodes.Access.WRITE:
                    yield from [holder] * _is_exact_result(root.symbol, holder, program)
        case nodes.Reference(symbol=Symbol() as symbol) if symbol.pinned or symbol.has_alternatives:
            yield symbol


def _is_exact_result(symbol: Symbol, holder: Holder, program: Program) -> bool:
    """Any highp result but a colour may be a position, a depth or a texture coordinate."""
    if symbol.storage not in (Storage.OUT, Storage.BUFFER, Storage.SHARED):
        return False
    if symbol.builtin:
        return symbol.name not in _COLOURS
    is_colour = program.dialect.stage == "frag" and symbol.storage is Storage.OUT
    return not is_colour and not is_reduced(holder)


def _is_untested(node: Node, experiment: Experiment) -> bool:
    """Whether no case ran it, or other settings of the open macros would run something else."""
    if not isinstance(node, (nodes.ExpressionStatement, nodes.Return, nodes.If, nodes.Variable)):
        return isinstance(node, nodes.Variant)
    parts = [each for each in node.children() if isinstance(each, Expression)]
    values = [each.value if isinstance(each, nodes.Assign) else each for each in parts]
    if all(map(is_constant, values)):
        return False
    return not any(inner in experiment.weights for each in parts for inner in each.walk())


def _mentioned(root: Node) -> Iterator[Holder]:
    for node in root.walk():
        if holder := node.symbol if isinstance(node, Function) else holder_of(node):
            yield holder
