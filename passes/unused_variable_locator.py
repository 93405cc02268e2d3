"""UnusedVariableLocator: marks what NodeRemover may take out."""

from __future__ import annotations

from glslopt.analysis.usage import Usage
from glslopt.passes.support.context import Context
from glslopt.tree import nodes
from glslopt.tree.nodes import Node, Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.visitor import Pass


class UnusedVariableLocator(Pass):
    """Find unused variables, structs, functions and blocks, and dead stores.

    float a = 1.0; a = x; float b = a; b += 1.0; color = vec4(a);
              ^^^               ^^^^^  ^^^^^^^^                       go into `program.unused`
    """

    repeats = True

    def run(self, program: Program, context: Context | None = None) -> Program:
        with deep_recursion():
            usage = Usage(
                (context or Context()).analyses(program, self), program.require_interface(self)
            )
        unused: set[Node] = set()
        for statement in nodes.flatten(program.statements):
            variables = statement.variables if isinstance(statement, nodes.Declaration) else ()
            unused.update(part for part in (statement, *variables) if part not in usage.used)
        needed: set[Node] = set()
        for liveness in usage.functions.values():
            unused |= liveness.droppable
            needed |= liveness.needed
        unused -= needed
        return program if unused == program.unused else program.replace(unused=frozenset(unused))
