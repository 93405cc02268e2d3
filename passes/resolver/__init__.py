"""VariableResolver: binding and type checking, done together."""

from __future__ import annotations

from contextlib import suppress

from attrs import evolve

from glslopt.language.builtins.limits import GEOMETRY
from glslopt.language.keywords import ALWAYS, COMPUTE, TESSELLATION
from glslopt.passes.resolver import functions, stage_layouts, statements, type_specs
from glslopt.passes.resolver.context import Context
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass

# When nothing tells the stage, a shader that is invalid in the one guessed is tried in these.
_PLAUSIBLE_STAGES = {
    "frag": ALWAYS,
    "vert": ALWAYS,
    "comp": COMPUTE,
    "geom": GEOMETRY,
    "tese": TESSELLATION,
    "tesc": TESSELLATION,
}


class VariableResolver(Pass):
    """Bind every name, member and call, and type every expression.

    It marks the targets of assignments, makes implicit conversions visible, and adds every error
    that it finds to the program's diagnostics.

    float y = x.r * 2;   ->   float y = Swizzle(Reference(<in vec4 x>)) * Convert(2);
    """

    tolerates_errors = True

    def run(self, program: Program) -> Program:
        best, dialect = _resolve(program), program.dialect
        for stage, rule in _PLAUSIBLE_STAGES.items() if dialect.stage_is_guess else ():
            if _errors(best) > _errors(program) and stage != dialect.stage and dialect.allows(rule):
                with suppress(GlslError):  # too many errors
                    other = _resolve(program.replace(dialect=evolve(dialect, stage=stage)))
                    best = min(best, other, key=_errors)
        return best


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
        statements=resolved, resolved=True, interface=None, unused=frozenset()
    )
    return context.report.attach(program)
