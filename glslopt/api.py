"""The functions that most Python users need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve

from glslopt.driver.building import build
from glslopt.driver.builds import Result
from glslopt.driver.kept_names import with_keep_warnings
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.sections import as_one_program, read_sections
from glslopt.options import (
    DEFAULT_TOLERANCE,
    Goals,
    Options,
    goals_of,
    keywords_of,
    reading_of,
    texts_of,
)
from glslopt.tree.nodes import Program
from glslopt.tree.report import raise_errors
from glslopt.tree.source import GlslError, Span

if TYPE_CHECKING:
    from glslopt.precision.advice import PrecisionReport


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


def analyze_precision(
    source: str,
    *,
    ranges: Mapping[str, Iterable[float]] | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    inputs: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> PrecisionReport:
    """Run a shader in 32 bits and in 16, to find where 16 harm it and where they would not.

    `ranges` maps a name to its lowest and highest value, and `inputs` to one fixed value or
    texture. `progress` is told how many declarations are decided, and of how many. The other
    options are those of `check`. Raises GlslError, and ValueError for a bad range.
    """
    from glslopt.precision.advice import advise

    goals = Goals(ranges=ranges or {}, tolerance=tolerance)
    return advise(check(source, **options), goals.ranges, goals.tolerance, inputs, progress)
