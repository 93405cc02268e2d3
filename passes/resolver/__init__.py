"""VariableResolver: binding and type checking, done together."""

from __future__ import annotations

from contextlib import suppress

from glslopt.backends.glsl.naming import with_distinct_names
from glslopt.passes.resolver import channels, functions, stage_layouts, statements, type_specs
from glslopt.passes.resolver.context import Context
from glslopt.passes.resolver.guesses import alternatives
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass


class VariableResolver(Pass):
    """Bind every name, member and call, and type every expression.

    It marks the targets of assignments, makes implicit conversions visible, and adds every error
    that it finds to the program's diagnostics.

    float y = x.r * 2;   ->   float y = Swizzle(Reference(<in vec4 x>)) * Convert(2);
    """

    tolerates_errors = True

    def run(self, program: Program) -> Program:
        if program.lacks_declarations:
            return program  # InterfaceGenerator has it resolved, once they are there
        if program.resolved:
            program = with_distinct_names(program)
        best, least = _resolve(program), _errors(program)
        for guess in alternatives(program) if _errors(best) > least else ():
            with suppress(GlslError):  # too many errors
                if _errors(other := _resolve(guess(program))) < _errors(best):
                    program, best = guess(program), other
            if _errors(best) == least:
                break
        return channels.keep_open(best)


def _errors(program: Program) -> int:
    return sum(diagnostic.severity == "error" for diagnostic in program.diagnostics)


def _resolve(program: Program) -> Program:
    context = Context(program)
    with deep_recursion():
        type_specs.set_default_precisions(context)
        stage_layouts.start(context, program)
        resolved = statements.resolve_all(context, program.statements)
        functions.check_recursion(context)
        if program.dialect.webgl:
            from glslopt.passes.resolver import webgl

            webgl.check(context, resolved)
    program = program.replace(
        statements=resolved,
        resolved=True,
        interface=None,
        unused=frozenset(),
        reserved=program.reserved | context.exposed,
    )
    return context.report.attach(program)
