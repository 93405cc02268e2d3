"""Splitting a source at its `#pragma shader_stage(...)` lines."""

from __future__ import annotations

import re
from collections.abc import Sequence

from attrs import evolve

from glslopt.frontend import slang
from glslopt.frontend.detection import PRAGMA_NAMES, PRAGMA_STAGES
from glslopt.frontend.includes import make_source
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.parser import read_program
from glslopt.frontend.tokens import strip
from glslopt.language.dialect import STAGES
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError, Source, Span

_LINE = re.compile(
    r"^[ \t]*#[ \t]*(?:(if)(?:n?def)?\b|(endif)\b"
    r"|pragma[ \t]+shader_stage[ \t]*\([ \t]*(\w+)[ \t]*\))",
    re.M,
)


def as_one_program(stages: Sequence[Program]) -> Program:
    if len(stages) == 1:
        return stages[0]
    return stages[0].with_sections([each.replace(lacks_declarations=True) for each in stages])


def read_sections(text: str, options: ParseOptions) -> list[Program]:
    """The untyped stages, in pipeline order. A source with fewer than two is read as usual."""
    source = make_source(options.name, text)
    if options.stage is None and slang.is_slang(source.text, options):
        return [read_program(text, evolve(options, stage=stage)) for stage in slang.SECTIONS]
    marks = _marks(source) if text.count("shader_stage") > 1 and not options.takes_pieces else []
    named = {stage for stage, _ in marks}
    if len(named) < 2:
        return [read_program(text, options)]
    for stage, span in marks:
        if stage not in PRAGMA_STAGES:
            choices = ", ".join(PRAGMA_NAMES.values())
            raise GlslError.at(span, f"unknown stage '{stage}'; choose from {choices}")
    stages = sorted({PRAGMA_STAGES[name] for name in named}, key=STAGES.index)
    texts = {stage: _only(stage, source.text, marks) for stage in stages}

    def read(options: ParseOptions) -> list[Program]:
        return [read_program(texts[stage], evolve(options, stage=stage)) for stage in stages]

    programs = read(options)
    if (
        len({program.dialect.vulkan for program in programs}) > 1
    ):  # one stage's syntax tells for all
        return read(evolve(options, vulkan=True))
    return programs


def _marks(source: Source) -> list[tuple[str, Span]]:
    """Within a conditional a pragma only names the stage that the macros have chosen."""
    marks, depth = [], 0
    for line in _LINE.finditer(strip(source)):
        depth += bool(line[1]) - bool(line[2])
        if line[3] and not depth:
            marks.append((line[3], Span(source, *line.span())))
    return marks


def _only(stage: str, text: str, marks: list[tuple[str, Span]]) -> str:
    """The shared part and one stage's sections, each still on its own lines."""
    kept = [text[: marks[0][1].start]]
    ends = [span.start for _, span in marks[1:]] + [len(text)]
    for (name, span), end in zip(marks, ends, strict=True):
        if PRAGMA_STAGES[name] == stage:
            kept += [re.sub(".", " ", span.text), text[span.end : end]]
        else:
            kept.append("\n" * text.count("\n", span.start, end))
    return "".join(kept)
