"""The sources of one program, through reading, the passes, linking and verifying."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import evolve

from glslopt.driver.builds import Build, Result
from glslopt.driver.levels import checking_passes, passes_for, users_passes
from glslopt.driver.scheduler import Observer
from glslopt.driver.shortfalls import with_function_warnings
from glslopt.frontend import slang
from glslopt.frontend.sections import read_sections
from glslopt.options import (
    Goals,
    SourceText,
)
from glslopt.passes.lint.unwritten_reads import unwritten_reads, warn_of_empty_read
from glslopt.tree.nodes import Program
from glslopt.tree.report import Report


def build(
    sources: Sequence[SourceText],
    goals: Goals,
    observers: Sequence[Observer] = (),
) -> list[list[Result]]:
    """The results for each source of one program: one, or one for each of its stages."""
    if sources[0].options.takes_pieces:
        from glslopt.driver.pieces import build_piece

        return [[build_piece(source, goals)] for source in sources]
    if any(map(_is_joined, sources)):
        return [
            [_build_joined(source, goals, observers)]
            if _is_joined(source)
            else build([source], goals, observers)[0]
            for source in sources
        ]
    stages = [read_stages(source) for source in sources]
    if goals.lower_precision:
        from glslopt.driver.lowering import before_lowering, lowered

        results = lowered(_optimized(stages, before_lowering(goals), observers), goals, observers)
    else:
        results = _optimized(stages, goals, observers)
    results = [_with_read_warnings(each) for each in results]
    if goals.minify and len(results) == 1 and not slang.is_slang(*sources[0]):
        from glslopt.driver.pieces import with_respaced_input

        results = [with_respaced_input(results[0], sources[0].options)]
    results = [
        with_function_warnings(each) if each.program.dialect.has_unknown_extension else each
        for each in results
    ]
    if goals.rename_interface:
        from glslopt.backends.name_map import NameMap

        names = (goals.name_map or NameMap()).extended(each.interface_names for each in results)
        results = [evolve(each, goals=evolve(each.goals, name_map=names)) for each in results]
    if goals.verify:
        results = _verified(results, sources)
    remaining = iter(results)
    return [[next(remaining) for _ in programs] for programs in stages]


def _optimized(
    stages: Sequence[Sequence[Program]], goals: Goals, observers: Sequence[Observer]
) -> list[Result]:
    if len(stages) == len(stages[0]) == 1 and not (goals.uniforms or goals.default_parameters):
        only = Build(stages[0][0], checking_passes(goals.keep, goals.keep_interface), observers)
        only.run_users(users_passes(goals, repeats=False))
        only.run(passes_for(goals))
        return [only.result(goals)]
    from glslopt.driver.linker import link_sources

    return link_sources(stages, goals, observers)


def read_stages(source: SourceText) -> list[Program]:
    return read_sections(*source)


def _with_read_warnings(result: Result) -> Result:
    """They come from the input, since the passes may remove or move the read."""
    report = Report(result.program)
    for read in unwritten_reads(result.history[0][1]):
        warn_of_empty_read(report, read)
    return evolve(result, program=report.attach(result.program))


def _is_joined(source: SourceText) -> bool:
    """Whether it holds several stages, and is written as one file again."""
    text, options = source
    return bool(options.stage_macros) or (options.stage is None and slang.is_slang(text, options))


def _build_joined(source: SourceText, goals: Goals, observers: Sequence[Observer]) -> Result:
    from glslopt.driver.stage_macros import JoinedResult, SlangResult, for_each_stage

    readings = for_each_stage(source.options)
    stages = [SourceText(source.text, options) for options in readings.values()]
    results: list[Result] = []
    for group in [stages] if goals.link or goals.uniforms else [[stage] for stage in stages]:
        results += [result for [result] in build(group, goals, observers)]
        goals = evolve(goals, name_map=results[-1].goals.name_map)
    kind = JoinedResult if source.options.stage_macros else SlangResult
    return kind.of(dict(zip(readings, results, strict=True)))


def _verified(results: list[Result], sources: Sequence[SourceText]) -> list[Result]:
    """Raises GlslError if the output behaves differently."""
    from glslopt.driver.verification import verify_program
    from glslopt.verify.open_macros import with_defines

    def read_with(defines: Mapping[str, str | None]) -> list[list[Program]]:
        return [
            read_stages(SourceText(text, with_defines(options, defines)))
            for text, options in sources
        ]

    verdict = verify_program(results, sources[0].options, read_with=read_with)
    return [evolve(result, verdict=verdict) for result in results]
