"""VariableResolver: binding and type checking, done together."""

from __future__ import annotations

from glslopt.passes.resolver import functions, stage_layouts, statements, type_specs
from glslopt.passes.resolver.context import Context
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.visitor import Pass


class VariableResolver(Pass):
    """Bind every name, member and call, and type every expression.

    It marks the targets of assignments, makes implicit conversions visible, and adds every error
    that it finds to the program's diagnostics.

    float y = x.r * 2;   ->   float y = Swizzle(Reference(<in vec4 x>)) * Convert(2);
    """

    tolerates_errors = True

    def run(self, program: Program) -> Program:
        context = Context(program)
        with deep_recursion():
            type_specs.set_default_precisions(context)
            stage_layouts.start(context, program)
            resolved = statements.resolve_all(context, program.statements)
            functions.check_recursion(context)
        program = program.replace(
            statements=resolved, resolved=True, interface=None, unused=frozenset()
        )
        return context.report.attach(program)
