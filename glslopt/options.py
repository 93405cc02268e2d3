"""The Python API's keyword options, and what they come to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, cast

from attrs import evolve

from glslopt.builds import Goals
from glslopt.frontend.parser import ParseOptions
from glslopt.pipeline import HIGHEST_LEVEL
from glslopt.tree.visitor import Pass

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
    extra_passes: Iterable[Pass]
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


def texts_of(sources: str | Mapping[str, str], options: Options) -> list[SourceText]:
    """From one source, or from a source for each stage or file name."""
    reading = reading_of(options, Options)
    if isinstance(sources, str):
        return [SourceText(sources, reading)]
    return [
        SourceText(text, evolve(reading, name=name if "." in name else f"<source>.{name}"))
        for name, text in sources.items()
    ]


def goals_of(options: Options) -> Goals:
    passes, name_map = options.get("passes"), options.get("name_map")
    rename_interface = options.get("rename_interface", False) or name_map is not None
    return Goals(
        level=options.get("level", HIGHEST_LEVEL),
        fast_math=options.get("fast_math", False),
        passes=None if passes is None else _strings(passes),
        extra_passes=tuple(map(_pass, options.get("extra_passes", ()))),
        keep=_strings(options.get("keep", ())),
        keep_interface=options.get("keep_interface", False),
        uniforms={name: _numbers(value) for name, value in options.get("uniforms", {}).items()},
        minify=options.get("minify", False) or rename_interface,
        rename_interface=rename_interface,
        name_map=name_map,
        verify=options.get("verify", False),
        link=options.get("link", False),
    )


def _pass(given: object) -> Pass:
    if not isinstance(given, Pass):
        raise TypeError(f"extra_passes takes instances of passes, not {given!r}")
    return given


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


def reading_of(options: SourceOptions, allowed: object) -> ParseOptions:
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
