"""Compiles a whole program: its globals, and a routine for each function."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from attrs import evolve

from glslopt.analysis.constants import value_of
from glslopt.analysis.evaluation_precision import EvaluationPrecisions, heeds_precision
from glslopt.backends.bytecode import places
from glslopt.backends.bytecode.builtin_calls import BuiltinCallCompiler
from glslopt.backends.bytecode.expressions import direction_of
from glslopt.backends.bytecode.flat import kinds_of, leaves
from glslopt.backends.bytecode.module import Module, Port, Routine, Unsupported
from glslopt.backends.bytecode.places import Place
from glslopt.backends.bytecode.precisions import spelled
from glslopt.backends.bytecode.setting import Setting
from glslopt.backends.bytecode.statements import symbol_of
from glslopt.backends.bytecode.storage import MESH_STAGES, GlobalStorage, Home
from glslopt.language.types import UNKNOWN, VOID, Type
from glslopt.language.values import Value
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Program, Variable
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import GlslError, Span
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_MOST_INVOCATIONS = 1 << 16  # in one group


def to_bytecode(program: Program, defined: Collection[str] | None = None) -> Module:
    """Compile a program that VariableResolver has typed.

    `defined` names the driver's macros that are set, which settles open conditionals. By default
    they are the enabled extensions that glslopt knows, and GL_FRAGMENT_PRECISION_HIGH.

    Raises Unsupported if `main` needs anything that the interpreter cannot run. Any other function
    that does is refused only when it is called.
    """
    return compile_with_names(program, defined)[0]


class Names(NamedTuple):
    """What a module does not record: the names of variables that start unwritten, and nodes."""

    unset: dict[int, str]  # by the address of the instruction
    memories: dict[int, str]
    sites: dict[int, nodes.Node]  # by the address of the instruction that has its precision


def compile_with_names(
    program: Program, defined: Collection[str] | None, constants: Mapping[int, int] | None = None
) -> tuple[Module, Names]:
    """`constants` has values, by id, for the specialization constants that size a work group."""
    if not program.resolved:
        raise ValueError("to_bytecode needs a program that VariableResolver has run on")
    if any(diagnostic.severity == "error" for diagnostic in program.diagnostics):
        raise GlslError(program.diagnostics)
    with deep_recursion():
        compiler = _Compiler(program, Setting(program, defined), constants or {})
        module, homes = compiler.run(), compiler.storage.homes
        sites = compiler.out.sites
        if heeds_precision(program):
            reduced = EvaluationPrecisions(program).reduced
            module = evolve(module, precisions=spelled(len(module.code), sites, reduced))
    memories = {
        home.space: key if isinstance(key, str) else key.name
        for key, home in homes.items()
        if isinstance(home.space, int)
    }
    return module, Names(compiler.unset_names, memories, sites)


class _Compiler(BuiltinCallCompiler):
    def __init__(self, program: Program, setting: Setting, constants: Mapping[int, int]) -> None:
        super().__init__(setting)
        self.program = program
        self.statements = setting.select(program.statements)
        self.layout = dict(self._stage_layout())
        self.group_size_ids = set[int | None]()
        for axis in "xyz":
            if (number := self.layout.get(f"local_size_{axis}_id", -1)) in constants:
                self.layout[f"local_size_{axis}"] = constants[number]
                self.group_size_ids.add(number)
        stage = program.dialect.stage
        self.storage = GlobalStorage(stage, self.statements, self.layout)
        blocks = [s for s in self.statements if isinstance(s, nodes.InterfaceBlock)]
        self.referenced = {block.name: block.pointee for block in blocks if block.pointee}
        self.definitions = {
            s.symbol: s for s in self.statements if isinstance(s, Function) and s.body and s.symbol
        }
        self.numbers: dict[FunctionSymbol, int] = {}
        self.pending: list[FunctionSymbol] = []
        self.routines: dict[int, Routine] = {}
        self.used: set[Symbol | str] = set()
        self.refusals: dict[Symbol, Unsupported] = {}  # raised if the variable is ever used

    def run(self) -> Module:
        initialized = [variable for variable in self._globals() if self._add_global(variable)]
        self.counter_memory = self.storage.counter_memory
        symbols = [variable.symbol for variable in self._globals() if variable.symbol]
        self.payloads = [symbol for symbol in symbols if symbol.storage is Storage.PAYLOAD]
        main = next((f for f in self.definitions if f.name == "main" and not f.formals), None)
        if main is not None:
            self.routine_of(main, self.definitions[main])
        self._initializer(initialized)
        while self.pending:
            self._function(self.pending.pop())
        used = set(self.used)
        for symbol, definition in self.definitions.items():
            self.routine_of(symbol, definition)
        while self.pending:
            self._function_or_refusal(self.pending.pop())
        return Module(
            self.program.dialect.stage,
            tuple(self.out.code),
            tuple([self.routines[number] for number in range(len(self.routines))]),
            None if main is None else self.numbers[main],
            self.storage.kinds,
            tuple(self.storage.memories),
            tuple([p if key in used else evolve(p, used=False) for key, p in self.storage.ports]),
            tuple(self.storage.outputs),
            self._group_size(),
            self.layout.get("max_vertices", 0),
            self.program.dialect.vulkan or "origin_upper_left" in self.layout,
            "pixel_center_integer" in self.layout,
        )

    def home_of(self, symbol: Symbol, node: Expression) -> Home:
        if home := self.locals.get(symbol):
            return home
        key = symbol.name if symbol.builtin else symbol
        self.used.add(key)
        if home := self.storage.homes.get(key):
            return home
        if symbol in self.refusals:
            raise self.refusals[symbol]
        if not symbol.builtin:
            raise Unsupported.at(node.span, f"'{symbol.name}' is not declared with these macros")
        if symbol.name == "gl_LocalGroupSizeARB":
            raise Unsupported.at(node.span, f"the interpreter has no '{symbol.name}'")
        if symbol.name == "gl_GlobalInvocationID" and self.storage.stage in MESH_STAGES:
            self.system_place("gl_WorkGroupID", symbol.type, Storage.IN, node)
        return self.storage.add(symbol, node.span)

    def place(self, node: Expression) -> Place:
        symbol = node.symbol if isinstance(node, nodes.Reference) else None
        if symbol is None or not symbol.builtin:
            return super().place(node)
        if symbol.name == "gl_HelperInvocation":
            self.out.emit("is_helper")
        elif symbol.name == "gl_WorkGroupSize":
            self.out.constant("uint", *self._group_size())
        elif symbol.constant is not None:
            self.out.constant(getattr(node.type, "kind", "int"), *_constant(node))
        else:
            return super().place(node)
        return Place("stack", node.type)

    def type_of(self, symbol: Symbol) -> Type:
        return self.storage.with_sizes(symbol.type, symbol.name)

    def routine_of(self, function: FunctionSymbol, node: nodes.Node) -> int:
        if function not in self.definitions:
            raise Unsupported.at(node.span, f"'{function.name}' has no definition in this shader")
        if function not in self.numbers:
            self.numbers[function] = len(self.numbers) + 1
            self.pending.append(function)
        return self.numbers[function]

    def _stage_layout(self) -> Iterator[tuple[str, int]]:
        for statement in self.statements:
            if isinstance(statement, nodes.QualifierStatement) or (
                isinstance(statement, nodes.Declaration)
                and any(variable.name == "gl_FragCoord" for variable in statement.variables)
            ):
                for argument in [a for q in statement.qualifiers for a in q.arguments]:
                    yield argument.name, int(_constant(argument.value)[0]) if argument.value else 0

    def _group_size(self) -> tuple[int, int, int]:
        x, y, z = [self.layout.get(f"local_size_{axis}", 1) for axis in "xyz"]
        x *= self.layout.get("vertices", 1) * self.layout.get("invocations", 1)
        if not 0 < x * y * z <= _MOST_INVOCATIONS:
            place = Span(self.program.source, 0, 0)
            raise Unsupported.at(place, f"the interpreter cannot run groups of {x * y * z}")
        return x, y, z

    def _globals(self) -> Iterator[Variable]:
        for statement in self.statements:
            if isinstance(statement, nodes.Declaration):
                yield from statement.variables
            elif isinstance(statement, nodes.InterfaceBlock) and statement.instance:
                yield statement.instance
            elif isinstance(statement, nodes.InterfaceBlock) and not statement.pointee:
                yield from [
                    variable for member in statement.members for variable in member.variables
                ]

    def _add_global(self, variable: Variable) -> bool:
        """Whether code must give the variable its first value."""
        symbol, initializer = variable.symbol, variable.initializer
        if symbol is None or symbol.builtin:
            return False
        is_set_by_host = symbol.storage is Storage.UNIFORM or self._may_specialize(symbol)
        if symbol not in self.storage.homes:
            try:
                default = _constant(initializer) if initializer and is_set_by_host else None
                role = "constant" if is_set_by_host and symbol.constant else None
                self.storage.add(symbol, variable.span, default, role)
            except Unsupported as refusal:
                self.refusals[symbol] = refusal
                return False
        is_zeroed = symbol.storage is Storage.SHARED and initializer is not None
        return is_zeroed or (self.storage.is_private(symbol) and not is_set_by_host)

    def _may_specialize(self, symbol: Symbol) -> bool:
        """Sizes are fixed by now, so a constant that one depends on must keep its default."""
        if (
            "constant_id" not in symbol.layout
            or symbol.layout["constant_id"] in self.group_size_ids
        ):
            return False
        sizing: list[nodes.Node] = [
            node
            for node in self.program.walk()
            if isinstance(node, (nodes.Dimension, nodes.QualifierArgument))
        ]
        seen = set()
        while sizing:
            for node in sizing.pop().walk():
                if isinstance(node, nodes.Reference) and node.symbol and node.symbol not in seen:
                    seen.add(node.symbol)
                    source = node.symbol.constant and node.symbol.constant.initializer
                    sizing += [source] if isinstance(source, Expression) else []
        return symbol not in seen

    def _initializer(self, variables: list[Variable]) -> None:
        out = self.out
        out.span = Span(self.program.source, 0, 0)
        if counters := self.storage.counter_addresses:
            out.constant("int", *counters.values())
            out.emit("set", "global", tuple(counters))
        for variable in variables:
            out.span, place = variable.span, Place.of(self.storage.homes[symbol_of(variable)])
            if variable.initializer is None:
                self.unset(place, variable.name)
            else:
                self.value(variable.initializer)
                places.store(out, place, self.depth)
                if not symbol_of(variable).constant:
                    out.completes(variable)
        self.routines[0] = Routine("<globals>", "<globals>", 0, out.here, out.frame_size)

    def _function(self, symbol: FunctionSymbol) -> None:
        out, definition = self.out, self.definitions[symbol]
        assert definition.body is not None
        out.span, out.top, out.frame_size = definition.span, 0, 0
        start, self.depth, self.locals = out.here, 0, {}
        taken, given = self._parameters(definition, symbol)
        self.result_cells = ()
        if symbol.result is not VOID:
            offset = out.top
            self.result_cells = out.allocate(len(kinds_of(symbol.result, definition.span)))
            given.insert(0, ("result", "result", Place("local", symbol.result, offset)))
        for _, _, place in reversed(taken):
            out.emit("set", "local", place.cells)
        for name, direction, place in given:
            if direction != "inout":
                self.unset(place, f"{symbol.name}()" if direction == "result" else name)
        live, body = out.top, out.emit("body")
        self.block(definition.body)
        out.patch(body, live, out.here)
        out.span = definition.span
        returns = bool(self.result_cells)
        for _, _, place in [*given[:returns], *reversed(given[returns:])]:
            places.load(out, place)
        self.routines[self.numbers[symbol]] = Routine(
            symbol.name,
            repr(symbol),
            start,
            out.here,
            out.frame_size,
            tuple([_ports(*part) for part in taken]),
            tuple([_ports(*part) for part in given]),
            returns,
        )

    def _parameters(
        self, definition: Function, symbol: FunctionSymbol
    ) -> tuple[list[tuple[str, str, Place]], list[tuple[str, str, Place]]]:
        """The name, direction and place of those copied in, and of those copied out."""
        parts: list[tuple[str, str, Place]] = []
        for parameter, formal in zip(definition.parameters, symbol.formals, strict=True):
            variable, depth = parameter.variable, 0 if direction_of(formal) == "in" else -1
            local = variable.symbol or Symbol("", formal.type, Storage.PARAMETER)
            name = variable.name or f"argument{len(parts) + 1}"
            parts.append((name, direction_of(formal), self.add_local(local, depth)))
        return [p for p in parts if p[1] != "out"], [p for p in parts if p[1] != "in"]

    def _function_or_refusal(self, symbol: FunctionSymbol) -> None:
        out, start = self.out, self.out.here
        try:
            self._function(symbol)
        except Unsupported as refusal:
            del out.code[start:]
            out.sites = {address: node for address, node in out.sites.items() if address < start}
            out.span = self.definitions[symbol].span
            out.emit("refuse", refusal.diagnostics[0].message)
            directions = list(map(direction_of, symbol.formals))
            returns = symbol.result is not VOID
            takes = ((),) * (len(directions) - directions.count("out"))
            gives = ((),) * (len(directions) - directions.count("in") + returns)
            self.routines[self.numbers[symbol]] = Routine(
                symbol.name, repr(symbol), start, out.here, 0, takes, gives, returns
            )


def _ports(name: str, role: str, place: Place) -> tuple[Port, ...]:
    return tuple([Port(leaf.path, role, *leaf[1:]) for leaf in leaves(place.type, name)])


def _constant(expression: Expression) -> Value:
    value = None if expression.type is UNKNOWN else value_of(expression)
    if value is None:
        raise Unsupported.at(expression.span, "the interpreter cannot work out this constant")
    return value
