"""The functions that most Python users need."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Unpack

from attrs import evolve

from glslopt.builds import Build, Goals, Result
from glslopt.frontend.sections import as_one_program, read_sections
from glslopt.kept_names import with_keep_warnings
from glslopt.options import Options, SourceOptions, SourceText, goals_of, reading_of, texts_of
from glslopt.passes.lint.unwritten_reads import unwritten_reads, warn_of_empty_read
from glslopt.pipeline import Observer, Pipeline, checking_passes
from glslopt.tree.nodes import Program
from glslopt.tree.report import Report, raise_errors
from glslopt.tree.source import GlslError, Span


def parse(source: str, **options: Unpack[SourceOptions]) -> Program:
    """Preprocess and parse, giving a tree with no types or symbols yet. Raises GlslError."""
    program = as_one_program(read_sections(source, reading_of(options, SourceOptions)))
    raise_errors(program)
    return program


def check(source: str, **options: Unpack[SourceOptions]) -> Program:
    """Parse and check, giving the typed tree. Raises GlslError with every error found."""
    program = as_one_program(read_sections(source, reading_of(options, SourceOptions)))
    return Pipeline(checking_passes()).run(program)


def optimize(source: str, **options: Unpack[Options]) -> Result:
    """Check and optimize a shader. Raises GlslError with every error found."""
    [results] = build(texts_of(source, options), goals_of(options))
    if len(results) > 1:
        start = Span(results[0].program.source, 0, 0)
        raise GlslError.at(start, "this source has several stages; pass it to glslopt.link")
    return with_keep_warnings(results)[0]


def link(sources: str | Mapping[str, str], **options: Unpack[Options]) -> dict[str, Result]:
    """Optimize a whole program, giving a result for each stage, such as "vert" and "frag".

    It takes one source with several stages, or a source for each stage or file name.
    """
    built = build(texts_of(sources, options), evolve(goals_of(options), link=True))
    results = [each for stages in built for each in stages]
    parts = [part for result in results for part in getattr(result, "parts", [result])]
    return {part.stage: part for part in with_keep_warnings(parts)}


def build(
    sources: Sequence[SourceText],
    goals: Goals,
    observers: Sequence[Observer] = (),
) -> list[list[Result]]:
    """The results for each source of one program: one, or one for each of its stages."""
    if sources[0].options.stage_macros:
        return [[_build_joined(source, goals, observers)] for source in sources]
    stages = [read_stages(source) for source in sources]
    is_one_shader = len(stages) == len(stages[0]) == 1 and not goals.uniforms
    if is_one_shader:
        only = Build(stages[0][0], goals.checking(), observers)
        only.run_users(goals.users_passes(repeats=False))
        only.run(goals.optimizing())
        results = [only.result(goals)]
    else:
        from glslopt.linking.linker import link_sources

        results = link_sources(stages, goals, observers)
    results = [_with_read_warnings(each) for each in results]
    if goals.rename_interface:
        from glslopt.minify import NameMap

        names = (goals.name_map or NameMap()).extended(each.interface_names for each in results)
        results = [evolve(each, goals=evolve(each.goals, name_map=names)) for each in results]
    if goals.verify:
        results = _verified(results, sources)
    remaining = iter(results)
    return [[next(remaining) for _ in programs] for programs in stages]


def read_stages(source: SourceText) -> list[Program]:
    return read_sections(*source)


def _with_read_warnings(result: Result) -> Result:
    """They come from the input, since the passes may remove or move the read."""
    report = Report(result.program)
    for read in unwritten_reads(result.history[0][1]):
        warn_of_empty_read(report, read)
    return evolve(result, program=report.attach(result.program))


def _build_joined(source: SourceText, goals: Goals, observers: Sequence[Observer]) -> Result:
    from glslopt.stage_macros import JoinedResult, for_each_stage

    stages = [SourceText(source.text, options) for options in for_each_stage(source.options)]
    results: list[Result] = []
    for group in [stages] if goals.link or goals.uniforms else [[stage] for stage in stages]:
        results += [result for [result] in build(group, goals, observers)]
        goals = evolve(goals, name_map=results[-1].goals.name_map)
    return JoinedResult.of(dict(zip(source.options.stage_macros, results, strict=True)))


def _verified(results: list[Result], sources: Sequence[SourceText]) -> list[Result]:
    """Raises GlslError if the output behaves differently."""
    from glslopt.settings_verification import settled
    from glslopt.verification import verify_program

    def read_settled(defines: Mapping[str, str | None]) -> list[list[Program]]:
        return [
            read_stages(SourceText(text, settled(options, defines))) for text, options in sources
        ]

    verdict = verify_program(results, sources[0].options, read_settled=read_settled)
    return [evolve(result, verdict=verdict) for result in results]
