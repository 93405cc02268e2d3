"""From a source's text to its untyped Program."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path, PurePath

from attrs import evolve, field, frozen

from glslopt.frontend import detection
from glslopt.frontend.alignment import align
from glslopt.frontend.grammar import parse_statements
from glslopt.frontend.includes import Includes, make_source
from glslopt.frontend.preprocessor import Preprocessor
from glslopt.frontend.stream import MAX_NESTING, Stream
from glslopt.frontend.tokens import strip
from glslopt.language.dialect import STAGES, Dialect, parse_version
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.source import GlslError, Source, Span

HOSTS = ("shadertoy", "threejs")

_VERSION = re.compile(r"\s*(#[ \t]*version\b(.*))")


@frozen(kw_only=True)
class ParseOptions:
    """How to read a source. In `defines`, None undefines a macro."""

    name: str = "<source>"
    folder: Path | None = None  # where the file is, for `#include "..."`
    stage: str | None = field(default=None)
    defines: Mapping[str, str | None] = field(factory=dict)
    include_dirs: tuple[Path, ...] = ()
    glsl_version: str | None = None
    vulkan: bool = False
    webgl: bool = False
    host: str | None = None  # the name of one that we know
    prelude: tuple[str, str] | None = None  # the file name and the text of any other host's
    keep_ifdefs: bool = False
    keep_macros: tuple[str, ...] = ()
    stage_macros: Mapping[str, str] = field(factory=dict)  # the stage that each macro chooses

    @stage.validator
    def _check_stage(self, _: object, stage: str | None) -> None:
        if stage is not None and stage not in STAGES:
            raise ValueError(f"unknown stage {stage!r}; choose from {', '.join(STAGES)}")


def read_program(text: str, options: ParseOptions) -> Program:
    """Errors that we can recover from are left in the Program's diagnostics; others are raised."""
    source = make_source(options.name, text)
    stripped = strip(source)
    dialect, version_line, start = _read_version(source, stripped[0], options)

    def preprocess(dialect: Dialect) -> tuple[Preprocessor, Report]:
        report, includes = Report(), Includes(options.include_dirs, source, options.folder)
        preprocessor = Preprocessor(dialect, options.defines, includes, report)
        preprocessor.read(source, stripped, start)
        return preprocessor, report

    with deep_recursion():
        preprocessor, report = preprocess(dialect)
        may_be_vulkan = dialect.allows("140 !vulkan | 310es !vulkan")
        if may_be_vulkan and detection.looks_like_vulkan(preprocessor.output):
            dialect = evolve(dialect, vulkan=True)
            preprocessor, report = preprocess(dialect)
        tokens = align(preprocessor.output)
        stage, guessed = options.stage or detection.stage_of_name(options.name), False
        if stage is None:
            stage, guessed = detection.stage_of_text(tokens, dialect.es)
        extensions = frozenset(preprocessor.extensions)
        dialect = evolve(dialect, stage=stage, stage_is_guess=guessed, extensions=extensions)
        if dialect.webgl:
            from glslopt.frontend import webgl

            webgl.check(
                tokens, dialect, Span(source, max(start - len(version_line), 0), start), report
            )
        end = len(source.text.rstrip())
        stream = Stream.of(tokens, Span(source, end, end), dialect, report)
        _check_nesting(stream)
        statements = parse_statements(stream)
    licences = tuple(preprocessor.licences)
    span = Span(source, 0, end)
    return report.attach(Program(statements, dialect, source, version_line, licences, span=span))


def _read_version(source: Source, text: str, options: ParseOptions) -> tuple[Dialect, str, int]:
    """The dialect so far, the #version line to print, and where the rest of the text starts."""
    vulkan = options.vulkan or ".vk." in PurePath(options.name).name
    dialect = Dialect(vulkan=vulkan, webgl=options.webgl)
    line = _VERSION.match(text)
    if not line:
        given = options.glsl_version or ("450" if vulkan else "100" if options.webgl else None)
        if given is None:
            return evolve(dialect, maybe_es=True), "", 0
        version, es = parse_version(given)
        return evolve(dialect, version=version, es=es), "", 0
    span, words = Span(source, *line.span(1)), line[2].split()
    try:
        version, es = parse_version(words[0] if words else "")
    except ValueError as error:
        raise GlslError.at(span, str(error)) from None
    profile = " ".join(words[1:])
    allowed = ["es"] if es and version > 100 else [""]
    if not es and version >= 150:
        allowed += ["core", "compatibility"]
    if profile not in allowed:
        choices = " or ".join(f"'#version {version} {word}".rstrip() + "'" for word in allowed)
        raise GlslError.at(span, f"expected {choices}")
    dialect = evolve(dialect, version=version, es=es, profile="" if es else profile)
    return dialect, f"#version {version} {profile}".rstrip(), line.end()


def _check_nesting(stream: Stream) -> None:
    if sum(map(stream.count, "([{")) > MAX_NESTING:
        for at, depth in enumerate(accumulate((k in "([{") - (k in ")]}") for k in stream)):
            if depth > MAX_NESTING:
                message = f"brackets nest more than {MAX_NESTING:,} deep"
                raise stream.report.fatal(stream.tokens[at].span, message)
