"""What a source does not say, and is told by which reading of it has no errors."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from attrs import evolve

from glslopt.language.builtins.limits import GEOMETRY
from glslopt.language.keywords import ALWAYS, COMPUTE, TESSELLATION
from glslopt.tree import nodes
from glslopt.tree.nodes import Program

Guess = Callable[[Program], Program]

_PLAUSIBLE_STAGES = {
    "frag": ALWAYS,
    "vert": ALWAYS,
    "comp": COMPUTE,
    "geom": GEOMETRY,
    "tese": TESSELLATION,
    "tesc": TESSELLATION,
}


def alternatives(program: Program) -> Iterator[Guess]:
    """Each changes one thing that was only assumed."""
    dialect = program.dialect
    for stage, rule in _PLAUSIBLE_STAGES.items() if dialect.stage_is_guess else ():
        if stage != dialect.stage and dialect.allows(rule):
            yield _in_stage(stage)
    for position, statement in enumerate(program.statements):
        if _is_channel(statement):
            yield _with_sampler(position, "samplerCube")
            yield _with_sampler(position, "sampler3D")


def _in_stage(stage: str) -> Guess:
    return lambda program: program.replace(dialect=evolve(program.dialect, stage=stage))


def _is_channel(statement: nodes.Statement) -> bool:
    """On Shadertoy the page, not the text, says what kind of texture each channel is."""
    return (
        statement.span.source.name == "<shadertoy>"
        and isinstance(statement, nodes.Declaration)
        and statement.spec.name == "sampler2D"
    )


def _with_sampler(position: int, name: str) -> Guess:
    def guess(program: Program) -> Program:
        statements = list(program.statements)
        channel = statements[position]
        assert isinstance(channel, nodes.Declaration)
        statements[position] = channel.replace(spec=channel.spec.replace(name=name))
        return program.replace(statements=tuple(statements))

    return guess
