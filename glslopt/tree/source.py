"""Source files, places in them, and messages about those places."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from attrs import field, frozen

_QUOTED_WIDTH = 160
_MOST_NOTES = 8


@frozen(eq=False)
class Source:
    name: str
    text: str = field(repr=False)
    hosted: bool = False  # the host adds this text to the user's, so it is never printed
    included_at: Span | None = None  # the first #include that named it
    # For each use of a macro, the macros that it expanded and where each is defined.
    expansions: dict[Span, dict[str, Span]] = field(factory=dict, repr=False)


class Span(NamedTuple):
    """A range of characters in a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def through(self, last: Span) -> Span:
        """From here to the end of `last`, or just here when a macro or an include split them."""
        if last.source is self.source and last.end > self.end:
            return tuple.__new__(Span, (self.source, self.start, last.end))  # for speed
        return self


NO_SPAN = Span(Source("<generated>", ""), 0, 0)


@frozen
class Diagnostic:
    """An error or a warning. `str()` gives the message, the source line and a caret."""

    severity: Literal["error", "warning"]
    message: str
    file: str
    line: int
    column: int
    source_line: str = field(repr=False)
    notes: tuple[str, ...] = ()  # the macros and includes that led here, a line each

    @classmethod
    def at(
        cls, span: Span, message: str, severity: Literal["error", "warning"] = "error"
    ) -> Diagnostic:
        text, column = span.source.text, span.column
        end = text.find("\n", span.start)
        line = text[span.start - column + 1 : end if end >= 0 else None]
        return cls(severity, message, span.source.name, span.line, column, line, _trail(span))

    def __str__(self) -> str:
        # Minified shaders are one long line, so quote only the part around the caret.
        skipped = self.column - _QUOTED_WIDTH // 2 if self.column > _QUOTED_WIDTH else 0
        quoted = self.source_line[skipped : skipped + _QUOTED_WIDTH]
        quoted = "".join(c if c.isprintable() or c == "\t" else "?" for c in quoted)
        indent = "".join(c if c == "\t" else " " for c in quoted[: self.column - 1 - skipped])
        place = f"{self.file}:{self.line}:{self.column}"
        lines = [f"{place}: {self.severity}: {self.message}", quoted, f"{indent}^", *self.notes]
        return "\n".join(lines)


def _trail(span: Span) -> tuple[str, ...]:
    macros = span.source.expansions.get(span, {})
    steps = [(where, f"in the expansion of '{name}'") for name, where in macros.items()]
    while span.source.included_at:
        span = span.source.included_at
        steps.append((span, "included from here"))
    return tuple(
        [f"{s.source.name}:{s.line}:{s.column}: note: {text}" for s, text in steps[:_MOST_NOTES]]
    )


class GlslError(Exception):
    """The input is not valid. `diagnostics` holds every error and warning found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    @classmethod
    def at(cls, span: Span, message: str) -> GlslError:
        return cls([Diagnostic.at(span, message)])
