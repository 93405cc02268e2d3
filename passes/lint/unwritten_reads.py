"""Finding variables that are read and never written. It is quick enough for every build."""

from __future__ import annotations

from glslopt.analysis.globals import main_of
from glslopt.language.types import innermost, is_stateful
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Function, Node, Program, Reference
from glslopt.tree.report import Report
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

# Any other qualifier on a global may mean that something outside the shader writes it.
_PRIVATE_QUALIFIERS = {"lowp", "mediump", "highp", "precise"}


def warn_of_empty_read(report: Report, read: Reference) -> None:
    report.warn(read.span, f"'{read.name}' is read before anything is stored in it")


def unwritten_reads(program: Program) -> list[Reference]:
    """The first read of each such variable, in the code that `main` can reach."""
    statements = list(nodes.flatten(program.statements))
    bodies: dict[FunctionSymbol | None, list[Function]] = {}
    for statement in statements:
        if isinstance(statement, Function) and statement.body:
            bodies.setdefault(statement.symbol, []).append(statement)
    main = main_of(program)
    entered = {main.symbol} if main else set(bodies)
    pending: list[Node] = [body for each in bodies if each in entered for body in bodies[each]]
    pending += [each for each in statements if not isinstance(each, Function)]
    sees_all = main is not None  # whether no code out of our sight can write a global
    empty, written, reads = set[Symbol](), set[Symbol | None](), list[Reference]()
    calls: list[nodes.Call] = []
    while pending:
        node = pending.pop()
        if type(node) is Reference:
            if node.access is Access.READ:
                reads.append(node)
            else:
                written.add(node.symbol)
            continue
        if type(node) is nodes.Call and isinstance(node.function, FunctionSymbol):
            calls.append(node)
            if node.function not in entered:
                entered.add(node.function)
                pending += bodies.get(node.function, ())
                sees_all &= node.function in bodies
        elif type(node) is nodes.Variable and node.symbol:
            if node.initializer is None and not node.span.source.hosted:
                empty.add(node.symbol)
            else:
                written.add(node.symbol)
        elif type(node) is Function and not node.fully_typed:
            sees_all = False
            continue
        elif type(node) is nodes.Length:
            continue
        elif type(node) is nodes.Verbatim or type(node) is nodes.SubroutineCall:
            sees_all = False
        pending += node.children()
    empty = {each for each in empty - written if _starts_undefined(each)}
    empty = {s for s in empty if (sees_all or s.is_local) and s.name not in program.reserved}
    if not empty:
        return []
    ignored = _ignored_arguments(calls, bodies, {read.symbol for read in reads} | written)
    found = [read for read in reads if read.symbol in empty and read not in ignored]
    found.sort(key=lambda read: (read.span.source.name, read.span.start))
    first: dict[Symbol | None, Reference] = {}
    return [read for read in found if first.setdefault(read.symbol, read) is read]


def _ignored_arguments(
    calls: list[nodes.Call],
    bodies: dict[FunctionSymbol | None, list[Function]],
    mentioned: set[Symbol | None],
) -> set[Node]:
    """Generated code often passes an empty struct to a function that never looks at it."""
    return {
        argument
        for call in calls
        if isinstance(call.function, FunctionSymbol)
        for definition in bodies.get(call.function, ())
        for parameter, argument in zip(definition.parameters, call.arguments, strict=False)
        if parameter.variable.symbol not in mentioned
    }


def _starts_undefined(symbol: Symbol) -> bool:
    if symbol.pinned or symbol.builtin or symbol.has_alternatives or is_stateful(symbol.type):
        return False
    if symbol.storage is Storage.PARAMETER or symbol.storage is Storage.OUT:
        return symbol.qualifiers & {"in", "out", "inout"} == {"out"}
    if symbol.storage is Storage.SHARED:
        is_block = symbol.block or getattr(innermost(symbol.type), "is_block", False)
        return not is_block  # shared blocks lie over each other
    is_private = symbol.storage is Storage.GLOBAL and symbol.qualifiers <= _PRIVATE_QUALIFIERS
    return is_private or symbol.storage is Storage.LOCAL
