"""Finding variables that are read and never written. It is quick enough for every build."""

from __future__ import annotations

from glslopt.passes.interface_generator import main_of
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
    bodies: dict[FunctionSymbol | None, list[Node]] = {}
    for statement in statements:
        if isinstance(statement, Function) and statement.body:
            bodies.setdefault(statement.symbol, []).append(statement)
    main = main_of(program)
    entered = {main.symbol} if main else set(bodies)
    pending: list[Node] = [body for each in bodies if each in entered for body in bodies[each]]
    pending += [each for each in statements if not isinstance(each, Function)]
    sees_all = main is not None  # whether no code out of our sight can write a global
    empty, written, reads = set[Symbol](), set[Symbol | None](), dict[Symbol | None, Reference]()
    while pending:
        node = pending.pop()
        if type(node) is Reference:
            if node.access is Access.READ:
                reads[node.symbol] = node  # the walk runs backwards, so the first read stays
            else:
                written.add(node.symbol)
            continue
        if type(node) is nodes.Call:
            if isinstance(node.function, FunctionSymbol) and node.function not in entered:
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
    found = [
        read
        for symbol, read in reads.items()
        if symbol in empty and symbol not in written and _starts_undefined(symbol)
        if (sees_all or symbol.is_local) and symbol.name not in program.reserved
        if not read.span.source.hosted
    ]
    return sorted(found, key=lambda read: (read.span.source.name, read.span.start))


def _starts_undefined(symbol: Symbol) -> bool:
    if symbol.pinned or symbol.builtin or symbol.has_rivals:
        return False
    if symbol.storage is Storage.PARAMETER or symbol.storage is Storage.OUT:
        return symbol.qualifiers & {"in", "out", "inout"} == {"out"}
    if symbol.storage is Storage.SHARED:
        return symbol.block is None  # shared blocks lie over each other
    is_private = symbol.storage is Storage.GLOBAL and symbol.qualifiers <= _PRIVATE_QUALIFIERS
    return is_private or symbol.storage is Storage.LOCAL
