"""The functions that most Python users need."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from glslopt.driver.building import build
from glslopt.driver.builds import Result
from glslopt.driver.kept_names import with_keep_warnings
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.sections import as_one_program, read_sections
from glslopt.options import (
    Options,
    goals_of,
    keywords_of,
    reading_of,
    texts_of,
)
from glslopt.tree.nodes import Program
from glslopt.tree.report import raise_errors
from glslopt.tree.source import GlslError, Span


@keywords_of(ParseOptions)
def parse(source: str, **options: Any) -> Program:
    """Preprocess and parse, giving a tree with no types or symbols yet. Raises GlslError."""
    program = as_one_program(read_sections(source, reading_of(options)))
    raise_errors(program)
    return program


@keywords_of(ParseOptions)
def check(source: str, **options: Any) -> Program:
    """Parse and check, giving the typed tree. Raises GlslError with every error found."""
    program = as_one_program(read_sections(source, reading_of(options)))
    return Pipeline(checking_passes()).run(program)


@keywords_of(Options)
def optimize(source: str, **options: Any) -> Result:
    """Check and optimize a shader. Raises GlslError with every error found."""
    [results] = build(texts_of(source, options), goals_of(options))
    if len(results) > 1:
        start = Span(results[0].program.source, 0, 0)
        raise GlslError.at(start, "this source has several stages; pass it to glslopt.link")
    return with_keep_warnings(results)[0]


@keywords_of(Options)
def link(sources: str | Mapping[str, str], **options: Any) -> dict[str, Result]:
    """Optimize a whole program, giving a result for each stage, such as "vert" and "frag".

    It takes one source with several stages, or a source for each stage or file name.
    """
    built = build(texts_of(sources, options), evolve(goals_of(options), link=True))
    results = [each for stages in built for each in stages]
    parts = [part for result in results for part in getattr(result, "parts", [result])]
    return {part.stage: part for part in with_keep_warnings(parts)}
