"""MistakeFinder: valid code that is seldom what its author meant."""

from __future__ import annotations

from glslopt.analysis import effects as fx
from glslopt.analysis.cost import is_texture_read
from glslopt.passes.lint.unwritten_reads import warn_of_empty_read
from glslopt.tree import nodes
from glslopt.tree.nodes import Access, Expression, Function, Node, Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol
from glslopt.tree.visitor import SKIP, Pass, Skip, Visitor


class MistakeFinder(Pass):
    """Warn of a read before any write, an output never written, and a divergent derivative.

    float t; color = vec4(t);   ->   warning: 't' is read before anything is stored in it
    """

    def run(self, program: Program) -> Program:
        program.require_resolved(self)
        report, effects = Report(program), fx.EffectAnalysis(program)
        functions = [
            function
            for definitions in effects.definitions.values()
            for function in definitions
            if function.fully_typed and not nodes.is_hosted(function)
        ]
        with deep_recursion():
            for function in functions:
                _EarlyReads(effects, report).visit(function)
            _check_outputs(program, effects, report)
            if program.dialect.stage == "frag":
                _Divergence(effects, report).check(functions)
        return report.attach(program)


def _check_outputs(program: Program, effects: fx.EffectAnalysis, report: Report) -> None:
    main = next((function for function in effects.definitions if function.name == "main"), None)
    _, written, flags = effects.of_function(main) if main else fx.Effects(flags=fx.ANYTHING)
    for statement in () if flags & fx.ANYTHING else nodes.flatten(program.statements):
        if isinstance(statement, nodes.Declaration) and not nodes.is_hosted(statement):
            for variable in statement.variables:
                symbol = variable.symbol
                if symbol and symbol.storage is Storage.OUT and not symbol.builtin:
                    if symbol not in written and "inout" not in symbol.qualifiers:
                        report.warn(variable.span, f"the output '{symbol.name}' is never written")


class _EarlyReads(Visitor):
    """Only what is wrong on every path: no store comes before, not even in an earlier pass."""

    def __init__(self, effects: fx.EffectAnalysis, report: Report) -> None:
        self.effects, self.report = effects, report
        self.empty: set[Symbol | None] = set()

    def leave_variable(self, node: nodes.Variable) -> None:
        symbol = node.symbol
        if symbol and node.initializer is None and not symbol.has_alternatives:
            if symbol.storage is Storage.LOCAL or symbol.qualifiers & {"in", "out"} == {"out"}:
                self.empty.add(symbol)

    def enter_loop(self, node: nodes.Loop) -> None:
        self.empty -= self.effects.of(node).writes

    def enter_function(self, node: Function) -> Skip | None:
        return None if node.body else SKIP

    def enter_length(self, node: nodes.Length) -> Skip:
        return SKIP

    def enter_assign(self, node: nodes.Assign) -> Skip:
        self.visit(node.value)
        self.visit(node.target)
        return SKIP

    def enter_reference(self, node: nodes.Reference) -> None:
        if node.symbol in self.empty and node.access is not Access.WRITE:
            warn_of_empty_read(self.report, node)
        self.empty.discard(node.symbol)


class _Divergence:
    """A variable is varying if neighbouring fragments may hold different values in it."""

    def __init__(self, effects: fx.EffectAnalysis, report: Report) -> None:
        self.effects, self.report = effects, report
        self.varying: set[Symbol] = set()
        self.found: dict[nodes.Call, None] = {}

    def check(self, functions: list[Function]) -> None:
        count = -1
        while count != len(self.varying):
            count = len(self.varying)
            for function in reversed(functions):
                self.visit(function, False)
        for call in self.found:
            needs = "takes a level of detail" if is_texture_read(call) else "takes a derivative"
            where = "where neighbouring fragments may not be running, so its result is undefined"
            self.report.warn(call.span, f"'{call.name}' {needs} {where}")

    def varies(self, node: Node) -> bool:
        return any(
            symbol in self.varying or (symbol.storage is Storage.IN and not _is_flat(symbol))
            for symbol in self.effects.of(node).reads
        )

    def visit(self, node: Node, is_divergent: bool) -> None:
        if isinstance(node, (Expression, nodes.Variable)):
            self.expression(node, is_divergent)
            return
        for part in node.children():
            self.visit(part, is_divergent)
            if part is getattr(node, "condition", None) or part is getattr(node, "selector", None):
                is_divergent = is_divergent or self.varies(part)

    def expression(self, root: Node, is_divergent: bool) -> None:
        if is_divergent or self.varies(root):
            self.varying |= self.effects.of(root).writes
        for call in root.walk():
            if not isinstance(call, nodes.Call) or call.function is None:
                continue
            if is_divergent and self.effects.of_call(call).flags == fx.CONVERGENT:
                if not call.name.startswith("interpolateAt"):
                    self.found[call] = None
            if isinstance(call.function, FunctionSymbol):
                for definition in self.effects.definitions.get(call.function, ()):
                    for parameter, given in zip(definition.parameters, call.arguments, strict=True):
                        if parameter.variable.symbol and self.varies(given):
                            self.varying.add(parameter.variable.symbol)


def _is_flat(symbol: Symbol) -> bool:
    return "flat" in symbol.qualifiers or symbol.name in ("gl_FrontFacing", "gl_PrimitiveID")
