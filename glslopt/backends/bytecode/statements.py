"""Compiles the statements of a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from glslopt.backends.bytecode import places
from glslopt.backends.bytecode.expressions import ExpressionCompiler
from glslopt.backends.bytecode.flat import kinds_of
from glslopt.backends.bytecode.module import Unsupported
from glslopt.backends.bytecode.places import Place
from glslopt.backends.bytecode.setting import Setting
from glslopt.backends.bytecode.storage import Home
from glslopt.language.types import Type
from glslopt.tree import nodes
from glslopt.tree.nodes import Statement
from glslopt.tree.symbols import Symbol


class StatementCompiler(ExpressionCompiler):
    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting
        self.locals: dict[Symbol, Home] = {}
        self.result_cells: tuple[int, ...] = ()

    def type_of(self, symbol: Symbol) -> Type:
        raise NotImplementedError

    def block(self, block: nodes.Block) -> None:
        top = self.out.top
        self._statements(self.setting.select(block.statements))
        self.out.top = top

    def add_local(self, symbol: Symbol, depth: int) -> Place:
        type_ = self.type_of(symbol)
        cells = self.out.allocate(len(kinds_of(type_, self.out.span)))
        self.locals[symbol] = Home("local", cells[0], type_, depth)
        return Place.of(self.locals[symbol])

    def unset(self, place: Place, name: str) -> None:
        self.unset_names[self.out.here] = name
        self.out.emit("unset", kinds_of(place.type, self.out.span))
        self.out.emit("set", place.space, place.cells)

    def declare(self, declaration: nodes.Declaration) -> None:
        for variable in declaration.variables:
            place = self.add_local(symbol_of(variable), self.depth)
            if variable.initializer is None:
                self.unset(place, variable.name)
            else:
                self._initialize(place, variable.initializer)
                self.out.completes(variable)

    def _initialize(self, place: Place, initializer: nodes.Expression) -> None:
        top = self.out.top
        self.value(initializer)
        places.store(self.out, place, self.depth)
        self.out.top = top

    def _statements(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            self.out.span = statement.span
            if compile_ := self._STATEMENTS.get(type(statement)):
                compile_(self, statement)

    def _nested(self, block: nodes.Block) -> None:
        self.depth += 1
        self.block(block)
        self.depth -= 1

    def _expression(self, node: nodes.ExpressionStatement) -> None:
        top = self.out.top
        self.effect(node.expression)
        self.out.top = top

    def _if(self, node: nodes.If) -> None:
        out = self.out
        self.value(node.condition)
        branch = out.emit("if")
        self._nested(node.then)
        otherwise = out.here
        if node.otherwise is not None:
            self._nested(node.otherwise)
        out.patch(branch, otherwise, out.here)

    def _loop(self, node: nodes.Loop) -> None:
        out, top = self.out, self.out.top
        self.depth += 1
        if isinstance(node.init, nodes.Block):
            self._statements(self.setting.select(node.init.statements))
        elif node.init is not None:
            self._statements(self.setting.select([node.init]))
        out.span = node.span
        live, loop = out.top, out.emit("loop")
        if node.condition is not None and node.form != "do":
            self.value(node.condition)
            out.emit("while")
        self._nested(node.body)
        step = out.here
        out.span = node.span
        if node.step is not None:
            self.effect(node.step)
        if node.condition is not None and node.form == "do":
            self.value(node.condition)
            out.emit("while")
        out.patch(loop, live, step, out.here)
        self.depth -= 1
        out.top = top

    def _switch(self, node: nodes.Switch) -> None:
        out, top = self.out, self.out.top
        statements = self.setting.select(node.body.statements)
        labels = [s.value for s in statements if isinstance(s, nodes.Case) and s.value is not None]
        self.value(node.selector)
        for label in labels:
            self.value(label)
            self.coerce(label.type, node.selector.type)
        if labels:
            out.join(len(labels))
        else:
            out.constant("int")
        # A later label may jump past a declaration, so these variables exist from the start.
        for statement in statements:
            for variable in statement.variables if isinstance(statement, nodes.Declaration) else ():
                self.unset(self.add_local(symbol_of(variable), -1), variable.name)
        switch = out.emit("switch")
        self.depth += 1
        targets, default = self._cases(statements)
        self.depth -= 1
        out.patch(switch, targets, out.here if default is None else default, out.here)
        out.top = top

    def _cases(self, statements: Sequence[Statement]) -> tuple[tuple[int, ...], int | None]:
        targets, default = [], None
        for statement in statements:
            if isinstance(statement, nodes.Declaration):
                self.out.span = statement.span
                for variable in statement.variables:
                    if variable.initializer is not None:
                        place = Place.of(self.locals[symbol_of(variable)])
                        self._initialize(place, variable.initializer)
            elif not isinstance(statement, nodes.Case):
                self._statements([statement])
            elif statement.value is None:
                default = self.out.here
            else:
                targets.append(self.out.here)
        return tuple(targets), default

    def _return(self, node: nodes.Return) -> None:
        if node.value is not None:
            self.value(node.value)
            if self.result_cells:
                self.out.emit("store", "local", self.result_cells)
                self.out.completes(node)
        self.out.emit("return")

    def _break(self, node: nodes.Break) -> None:
        self.out.emit("break")

    def _continue(self, node: nodes.Continue) -> None:
        self.out.emit("continue")

    def _discard(self, node: nodes.Discard) -> None:
        if node.keyword in ("ignoreIntersectionEXT", "terminateRayEXT"):
            self.out.emit("event", node.keyword, 0)
            self.out.emit("terminate")
        else:
            self.out.emit("demote" if node.keyword == "demote" else "discard")

    # What is not here declares things and does nothing.
    _STATEMENTS: ClassVar[dict[type[Statement], Callable[[Any, Any], None]]] = {
        nodes.Block: block,
        nodes.Declaration: declare,
        nodes.ExpressionStatement: _expression,
        nodes.If: _if,
        nodes.Loop: _loop,
        nodes.Switch: _switch,
        nodes.Return: _return,
        nodes.Break: _break,
        nodes.Continue: _continue,
        nodes.Discard: _discard,
    }


def symbol_of(variable: nodes.Variable) -> Symbol:
    if variable.symbol is None:
        raise Unsupported.at(variable.span, f"the interpreter does not know '{variable.name}'")
    return variable.symbol
