"""What a source does not say, and is told by which reading of it has no errors."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from attrs import evolve

from glslopt.language.builtins.limits import GEOMETRY
from glslopt.language.keywords import ALWAYS, COMPUTE, TESSELLATION
from glslopt.language.payloads import RAY_TRACING
from glslopt.passes.resolver import channels
from glslopt.tree.nodes import Program

Guess = Callable[[Program], Program]

_PLAUSIBLE_STAGES = {
    "frag": ALWAYS,
    "vert": ALWAYS,
    "comp": COMPUTE,
    "geom": GEOMETRY,
    "tese": TESSELLATION,
    "tesc": TESSELLATION,
    **dict.fromkeys(("rgen", "rmiss", "rchit", "rahit", "rint", "rcall"), RAY_TRACING),
}


def alternatives(program: Program) -> Iterator[Guess]:
    """Each changes one thing that was only assumed."""
    dialect = program.dialect
    for stage, rule in _PLAUSIBLE_STAGES.items() if dialect.stage_is_guess else ():
        if stage != dialect.stage and dialect.allows(rule):
            yield _in_stage(stage)
    yield from channels.alternatives(program)


def _in_stage(stage: str) -> Guess:
    return lambda program: program.replace(dialect=evolve(program.dialect, stage=stage))
