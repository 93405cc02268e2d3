"""Results made from the input's own text: for an unknown host, or where that is the shortest."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from attrs import evolve, frozen

from glslopt.backends.glsl.minified import Minified
from glslopt.backends.glsl.respacing import respaced, without_comments
from glslopt.driver.builds import Build, Result
from glslopt.driver.levels import checking_passes
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.parser import kept_spans, read_program
from glslopt.options import Goals, SourceText
from glslopt.tree.source import GlslError, Span
from glslopt.tree.text_needs import NO_NEEDS


@frozen(eq=False, kw_only=True)
class PieceResult(Result):
    kept: Mapping[int, int]  # where each comment that stays starts and ends

    @cached_property
    def minified(self) -> Minified:
        shorten = respaced if self.goals.minify else without_comments
        return Minified(*shorten(self.program.source, self.kept))

    @cached_property
    def code(self) -> str:
        return self.minified.code

    @property
    def marks(self) -> tuple[tuple[int, Span], ...]:
        return self.minified.marks

    @property
    def reflection(self) -> dict[str, Any]:
        start = Span(self.program.source, 0, 0)
        raise GlslError.at(start, "text for an unknown host is not parsed, so it has no reflection")


def build_piece(source: SourceText, goals: Goals) -> Result:
    build = Build(read_program(*source), checking_passes())
    if goals.lower_precision:
        start = Span(build.program.source, 0, 0)
        build.warn(start, "no precision was lowered: text for an unknown host cannot be run")
    verdict = None
    if goals.verify:
        from glslopt.verify import Unverified

        verdict = Unverified("text for an unknown host cannot be run")
    kept = kept_spans(build.program.source, source.options)
    return PieceResult(build.program, tuple(build.history), goals, verdict, kept=kept)


def with_respaced_input(result: Result, options: ParseOptions) -> Result:
    """Offer the input as an output, unless that must differ from it by more than its size."""
    program, source = result.program, result.program.source
    plain = evolve(result.goals, level=0, fast_math=False, keep=(), keep_interface=False)
    if plain != Goals(level=0, minify=True, verify=plain.verify):
        return result
    if program.lookups or any(name.partition("(")[0] in source.text for name in options.defines):
        return result
    text = respaced(source, kept_spans(source, options), is_piece=program.needs != NO_NEEDS)
    return evolve(result, respaced=Minified(*text))
