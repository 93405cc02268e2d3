"""VariableRenamer: new names for globals."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve

from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import Transformer


class VariableRenamer(Transformer):
    """Rename global variables, all at once. Locals that would hide a new name give way.

    VariableRenamer({"tint": "v_tint"}):   in vec3 tint;   ->   in vec3 v_tint;

    No other global may have one of the new names. A variable that code out of our sight may use
    keeps its name. It drops the program's interface, so InterfaceGenerator comes after it.
    """

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    def start(self, program: Program) -> None:
        program.require_resolved(self)
        self.symbols: dict[Symbol, Symbol] = {}
        hosted = [n for s in program.statements if nodes.is_hosted(s) for n in s.walk()]
        self.fixed = program.reserved | {getattr(node, "name", "") for node in hosted}

    def finish(self, program: Program) -> Program:
        return program.replace(interface=None) if self.symbols else program

    def leave_variable(self, node: nodes.Variable | nodes.Reference) -> nodes.Node:
        old = node.symbol
        if old is None or old.name not in self.names or old.is_local or old.builtin or old.block:
            return node
        if old.name in self.fixed or old.pinned:
            return node
        if old not in self.symbols:
            self.symbols[old] = evolve(old, name=self.names[old.name])
        return node.replace(name=self.names[old.name], symbol=self.symbols[old])

    leave_reference = leave_variable
