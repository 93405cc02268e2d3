"""RetroArch's slang shaders: one file, cut at `#pragma stage vertex` and `#pragma stage fragment`.

RetroArch expands includes, finds its pragmas and cuts the text before anything is preprocessed. So
a section may start in an include, and a parameter counts under any `#if` and in either stage.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from glslopt.frontend.keeper import Keeper
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.preprocessor import MAX_INCLUDE_DEPTH
from glslopt.frontend.tokens import DIRECTIVE_LINE, DirectiveToken, strip
from glslopt.language.stages import Stage
from glslopt.tree import nodes
from glslopt.tree.conditions import NEVER
from glslopt.tree.source import Source, Span

SECTIONS = (Stage.VERTEX, Stage.FRAGMENT)
_STAGE_LINE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+stage[ \t]+(vertex|fragment)\b", re.MULTILINE)
_FOR_THE_ENGINE = ("parameter", "name", "format")


def is_slang(text: str, options: ParseOptions) -> bool:
    if options.takes_pieces or options.stage_macros:
        return False
    if options.name.lower().endswith(".slang"):
        return True
    return "pragma" in text and len(set(_STAGE_LINE.findall(text))) == len(SECTIONS)


def vertex_inputs(statements: Sequence[nodes.Statement]) -> Iterator[str]:
    """RetroArch refuses a vertex stage that does not declare both, even if it uses only one."""
    for each in nodes.flatten(tuple(statements)):
        if isinstance(each, nodes.Declaration) and "in" in [q.word for q in each.qualifiers]:
            yield from [variable.name for variable in each.variables]


class SectionReader(Keeper):
    """Reads the shared part and one stage's sections."""

    def __init__(self, stage: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._own, self._is_elsewhere = Stage(stage).long_name, False
        self.has_section = False

    def _read_lines(self, source: Source, text: str, at: int, stop: int) -> int:
        for line in DIRECTIVE_LINE.finditer(text, at):
            if line.start(1) >= stop:
                break
            first, *rest = line[3].split() or [""]
            is_pragma = line[2] == "pragma" and first in ("stage", *_FOR_THE_ENGINE)
            if not is_pragma and line[2] != "include":
                continue
            if not self._is_elsewhere:
                super()._read_lines(source, text, at, line.start())
            span, at = Span(source, line.start(1), line.end()), line.end()
            if not is_pragma and not (self._is_elsewhere or self._context is NEVER):
                super()._read_lines(source, text, line.start(), at)
            elif not is_pragma:
                self._scan(line[3].strip(), span)
            elif first == "stage":
                self._enter(" ".join(rest), span)
            else:
                pragma = DirectiveToken(f"#pragma {line[3].strip()}", span)
                if pragma.text not in [getattr(each, "text", "") for each in self.defaults]:
                    self.defaults.append(pragma)
        if self._is_elsewhere or at >= stop:
            return max(at, stop)
        return super()._read_lines(source, text, at, stop)

    def _enter(self, name: str, span: Span) -> None:
        if name not in [stage.long_name for stage in SECTIONS]:
            raise self._report.fatal(span, f"unknown stage '{name}'; choose vertex or fragment")
        self._is_elsewhere = name != self._own
        self.has_section |= name == self._own

    def _scan(self, written: str, span: Span) -> None:
        """Go through an include whose code is skipped, for its pragmas."""
        if self._depth == MAX_INCLUDE_DEPTH:
            raise self._report.fatal(span, "includes nest too deep; is there a cycle?")
        source = self._includes.load(written, span)
        self._depth += 1
        self.read(source, strip(source, self._dialect))
        self._depth -= 1
