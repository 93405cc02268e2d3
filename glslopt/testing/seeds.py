"""Shaders of the user's own for the fuzzer to start from."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from attrs import evolve

from glslopt.backends.glsl.readable import to_glsl
from glslopt.driver.levels import checking_passes
from glslopt.driver.pipeline import Pipeline
from glslopt.frontend.includes import decode
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.sections import as_one_program, read_sections
from glslopt.options import SourceText
from glslopt.testing.generator import Shader

Seed = str | Shader | PathLike[str] | SourceText


def sources_of(seeds: Seed | Iterable[Seed]) -> list[SourceText]:
    """Raises OSError for a path that cannot be read."""
    given = [seeds] if isinstance(seeds, (str, Shader, PathLike, SourceText)) else seeds
    return [_source(seed, ParseOptions(name=f"seeds[{at}]")) for at, seed in enumerate(given)]


def _source(seed: Seed, options: ParseOptions) -> SourceText:
    match seed:
        case SourceText():
            return seed
        case str():
            return SourceText(seed, options)
        case Shader():
            return SourceText(seed.source, evolve(options, stage=seed.stage))
        case PathLike():
            path = Path(seed)
            return SourceText(
                decode(path.read_bytes()), ParseOptions(name=str(path), folder=path.parent)
            )
    raise TypeError(f"a seed is a shader's text, a Shader or a Path, not {seed!r}")


def shaders_in(source: SourceText) -> list[Shader]:
    """One for each stage, preprocessed so that it stands alone. Raises GlslError."""
    program = Pipeline(checking_passes()).run(as_one_program(read_sections(*source)))
    return [Shader(to_glsl(each), each.dialect.stage) for each in program.sections or [program]]
