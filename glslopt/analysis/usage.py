"""Liveness for a whole shader: what is reachable from the things that the outside relies on."""

from __future__ import annotations

from glslopt.analysis.analyses import Analyses
from glslopt.analysis.liveness import Liveness
from glslopt.language.types import Struct, innermost
from glslopt.tree import nodes
from glslopt.tree.interface import Declared, Interface
from glslopt.tree.nodes import Declaration, Function, Node
from glslopt.tree.symbols import Storage, Symbol


class Usage:
    def __init__(self, analyses: Analyses, interface: Interface) -> None:
        self.effects = analyses.effects
        self._unoptimized = analyses.unoptimized
        self._earlier: dict[Function, tuple[object, Liveness]] = analyses.memory(Usage)
        self.functions: dict[Function, Liveness] = {}  # those that are reachable
        self.used: set[Node] = set()  # global statements, and the variables in them
        self._mentioned: set[Declared | str] = set()
        self._pending: list[Declared | str] = []
        self._declarers: dict[Declared | str, list[tuple[Node, Node]]] = {}
        self._observed = {item for item in interface.observable if isinstance(item, Symbol)}
        self._read = {symbol for symbol in self._observed if symbol.storage is Storage.GLOBAL}
        statements = list(nodes.flatten(analyses.statements))
        roots = [part for statement in statements for part in self._index(statement)]
        self._mention(interface.observable | interface.active)
        for statement, part in roots:
            self._keep(statement, part)
        self._follow()

    def _index(self, statement: nodes.Statement) -> list[tuple[Node, Node]]:
        """Note what a statement declares. Returns the parts that stay even if nothing uses them."""

        def declares(item: Declared | None, name: str, part: Node) -> None:
            for key in filter(None, (item, name)):
                self._declarers.setdefault(key, []).append((statement, part))

        roots: list[tuple[Node, Node]] = []
        if isinstance(statement, Function):
            declares(statement.symbol, statement.name, statement)
        elif isinstance(statement, nodes.InterfaceBlock):
            for symbol in statement.symbols:
                declares(symbol, symbol.name, statement)
            declares(statement.pointee, statement.name, statement)
        elif isinstance(statement, Declaration):
            for spec in statement.spec.walk() if statement.spec.members else ():
                if isinstance(spec, nodes.TypeSpec) and spec.members:
                    struct = innermost(spec.type)
                    declares(struct if isinstance(struct, Struct) else None, spec.name, statement)
            for variable in statement.variables:
                declares(variable.symbol, variable.name, variable)
                if variable.initializer and not self.effects.of(variable.initializer).droppable:
                    roots.append((statement, variable))
        else:
            roots.append((statement, statement))
        return roots

    def _mention(self, items: frozenset[Declared] | set[Declared | str]) -> None:
        self._pending += items - self._mentioned
        self._mentioned |= items

    def _follow(self) -> None:
        # A store to a global counts only once needed code reads it, so start from none and grow.
        handled: set[Symbol] = set()
        while self._pending or handled != self._read:
            while self._pending:
                for statement, part in self._declarers.get(self._pending.pop(), ()):
                    self._keep(statement, part)
            added, handled = self._read - handled, set(self._read)
            for function, liveness in list(self.functions.items()):
                assert function.symbol is not None
                written = self.effects.of_function(function.symbol).writes & added
                if function.name != "main" and not written <= liveness.read_later:
                    self._analyse(function)

    def _keep(self, statement: Node, part: Node) -> None:
        if part in self.used:
            return
        if isinstance(statement, Function) and statement.body and part not in self._unoptimized:
            self.used.add(statement)
            return self._analyse(statement)
        liveness = Liveness(self.effects, frozenset())
        if isinstance(statement, nodes.Verbatim):
            liveness.statement(statement)
        elif isinstance(statement, Declaration):
            for each in {*statement.qualifiers, statement.spec, part} - {statement}:
                liveness.use_all_of(each)
        else:
            liveness.use_all_of(statement)
        self.used |= {statement, part}
        self._absorb(liveness)

    def _analyse(self, function: Function) -> None:
        assert function.symbol is not None
        written = self.effects.of_function(function.symbol).writes
        read_later = written & (self._observed if function.name == "main" else self._read)
        context = read_later, [*map(self.effects.of_function, self.effects.callees(function))]
        if function not in self._earlier or self._earlier[function][0] != context:
            self._earlier[function] = context, Liveness(self.effects, read_later).analyse(function)
        self.functions[function] = self._earlier[function][1]
        self._absorb(self.functions[function])

    def _absorb(self, liveness: Liveness) -> None:
        self._read |= liveness.globals_read
        self._mention(liveness.mentioned)
