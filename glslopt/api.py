"""The functions that most Python users need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack, cast

from attrs import evolve

from glslopt.builds import Build, Goals, Result
from glslopt.frontend.parser import ParseOptions, read_program
from glslopt.pipeline import HIGHEST_LEVEL, Observer, Pipeline, checking_passes
from glslopt.tree.nodes import Program
from glslopt.tree.report import raise_errors
from glslopt.tree.source import GlslError, Span

if TYPE_CHECKING:
    from glslopt.minify import NameMap


class SourceOptions(TypedDict, total=False):
    """How to read a source. See the options of the same names on the command line."""

    name: str  # for messages, and to tell the stage
    stage: str | None
    defines: Mapping[str, str | int | None]  # None undefines
    include_dirs: Iterable[str | PathLike[str]]
    glsl_version: str | int | None
    vulkan: bool
    webgl: bool
    host: str | None  # "shadertoy" or "threejs"
    prelude: str | None  # the text that any other host puts in front
    keep_ifdefs: bool
    keep_macros: Iterable[str]
    stage_macros: Mapping[str, str]


class Options(SourceOptions, total=False):
    """Those, and what to do to it."""

    level: int
    fast_math: bool
    passes: Iterable[str] | None
    keep: Iterable[str]
    keep_interface: bool
    uniforms: Mapping[str, float | Iterable[Any]]
    minify: bool
    rename_interface: bool
    name_map: NameMap | None
    verify: bool
    link: bool  # with `stage_macros`


class SourceText(NamedTuple):
    text: str
    options: ParseOptions


def parse(source: str, **options: Unpack[SourceOptions]) -> Program:
    """Preprocess and parse, giving a tree with no types or symbols yet. Raises GlslError."""
    program = read_program(source, _parse_options(options, SourceOptions))
    raise_errors(program)
    return program


def check(source: str, **options: Unpack[SourceOptions]) -> Program:
    """Parse and check, giving the typed tree. Raises GlslError with every error found."""
    program = read_program(source, _parse_options(options, SourceOptions))
    return Pipeline(checking_passes()).run(program)


def optimize(source: str, **options: Unpack[Options]) -> Result:
    """Check and optimize a shader. Raises GlslError with every error found."""
    [results] = build([SourceText(source, _parse_options(options, Options))], _goals(options))
    if len(results) > 1:
        start = Span(results[0].program.source, 0, 0)
        raise GlslError.at(start, "this source has several stages; pass it to glslopt.link")
    return results[0]


def link(sources: str | Mapping[str, str], **options: Unpack[Options]) -> dict[str, Result]:
    """Optimize a whole program, giving a result for each stage, such as "vert" and "frag".

    It takes one source with several stages, or a source for each stage or file name.
    """
    reading = _parse_options(options, Options)
    if isinstance(sources, str):
        texts = [SourceText(sources, reading)]
    else:
        texts = [
            SourceText(text, evolve(reading, name=name if "." in name else f"<source>.{name}"))
            for name, text in sources.items()
        ]
    built = [
        each for results in build(texts, evolve(_goals(options), link=True)) for each in results
    ]
    return {part.stage: part for result in built for part in getattr(result, "parts", [result])}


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
        only = Build(stages[0][0], goals.checking() + goals.optimizing(), observers)
        results = [only.result(goals)]
    else:
        from glslopt.linking.linker import link_sources

        results = link_sources(stages, goals, observers)
    if goals.rename_interface:
        from glslopt.minify import NameMap

        names = (goals.name_map or NameMap()).extended(each.interface_names for each in results)
        results = [evolve(each, goals=evolve(each.goals, name_map=names)) for each in results]
    if goals.verify:
        results = _verified(results, sources, is_one_shader)
    remaining = iter(results)
    return [[next(remaining) for _ in programs] for programs in stages]


def read_stages(source: SourceText) -> list[Program]:
    if source.text.count("shader_stage") < 2:
        return [read_program(*source)]
    from glslopt.linking.sections import read_sections

    return read_sections(*source)


def _build_joined(source: SourceText, goals: Goals, observers: Sequence[Observer]) -> Result:
    from glslopt.stage_macros import JoinedResult, for_each_stage

    stages = [SourceText(source.text, options) for options in for_each_stage(source.options)]
    results: list[Result] = []
    for group in [stages] if goals.link or goals.uniforms else [[stage] for stage in stages]:
        results += [result for [result] in build(group, goals, observers)]
        goals = evolve(goals, name_map=results[-1].goals.name_map)
    return JoinedResult.of(dict(zip(source.options.stage_macros, results, strict=True)))


def _verified(
    results: list[Result], sources: Sequence[SourceText], is_one_shader: bool
) -> list[Result]:
    """Raises GlslError if the output behaves differently."""
    from glslopt import settings_verification
    from glslopt.linking.verification import verify_program
    from glslopt.verification import verify_output

    def read_settled(defines: Mapping[str, str | None]) -> list[list[Program]]:
        settle = settings_verification.settled
        return [
            read_stages(SourceText(text, settle(options, defines))) for text, options in sources
        ]

    options = sources[0].options
    if any(settings_verification.has_settings(result.history[0][1]) for result in results):
        verdict = settings_verification.verify_settings(results, options, read_settled)
    elif is_one_shader:
        verdict = verify_output(results[0], options)
    else:
        verdict = verify_program(results, options)
    return [evolve(result, verdict=verdict) for result in results]


def _goals(options: Options) -> Goals:
    passes, name_map = options.get("passes"), options.get("name_map")
    rename_interface = options.get("rename_interface", False) or name_map is not None
    return Goals(
        level=options.get("level", HIGHEST_LEVEL),
        fast_math=options.get("fast_math", False),
        passes=None if passes is None else _strings(passes),
        keep=_strings(options.get("keep", ())),
        keep_interface=options.get("keep_interface", False),
        uniforms={name: _numbers(value) for name, value in options.get("uniforms", {}).items()},
        minify=options.get("minify", False) or rename_interface,
        rename_interface=rename_interface,
        name_map=name_map,
        verify=options.get("verify", False),
        link=options.get("link", False),
    )


def _numbers(given: object) -> tuple[float, ...]:
    """A number, or lists or NumPy arrays of them to any depth."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, int | float):
        return (given,)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"a uniform takes numbers, not {given!r}")
    return tuple([number for part in given for number in _numbers(part)])


def _strings(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _parse_options(options: SourceOptions, allowed: object) -> ParseOptions:
    if unknown := options.keys() - cast(type, allowed).__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    defines, version = options.get("defines", {}), options.get("glsl_version")
    directories = options.get("include_dirs", ())
    if isinstance(directories, str | PathLike):  # or "/a" would be the folders "/" and "a"
        directories = [directories]
    prelude = options.get("prelude")
    return ParseOptions(
        name=options.get("name", "<source>"),
        stage=options.get("stage"),
        defines={name: _macro_value(value) for name, value in defines.items()},
        include_dirs=tuple(map(Path, directories)),
        glsl_version=None if version is None else str(version),
        vulkan=options.get("vulkan", False),
        webgl=options.get("webgl", False),
        host=options.get("host"),
        prelude=None if prelude is None else ("<prelude>", prelude),
        keep_ifdefs=options.get("keep_ifdefs", False),
        keep_macros=_strings(options.get("keep_macros", ())),
        stage_macros=dict(options.get("stage_macros", {})),
    )


def _macro_value(value: str | int | None) -> str | None:
    return None if value is None else str(int(value) if isinstance(value, bool) else value)
