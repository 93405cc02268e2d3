"""Reading sources, and finding the files that `#include` names."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from glslopt.tree.source import GlslError, Source, Span

MAX_CHARACTERS = 4_000_000


def make_source(
    name: str, text: str, hosted: bool = False, included_at: Span | None = None
) -> Source:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = Source(name, text[: MAX_CHARACTERS + 1], hosted, included_at)
    if len(text) > MAX_CHARACTERS:
        span = Span(source, MAX_CHARACTERS, MAX_CHARACTERS)
        raise GlslError.at(span, f"the file is longer than {MAX_CHARACTERS:,} characters")
    return source


def decode(data: bytes) -> str:
    # Bytes that are not UTF-8, such as Latin-1 accents in a comment, survive to the output.
    return data.decode("utf-8", "surrogateescape")


class Includes:
    """A source with no `folder` of its own, given as a string, reads only below `directories`."""

    def __init__(self, directories: Sequence[Path], main: Source, folder: Path | None) -> None:
        self._directories = directories
        self._confined = folder is None
        self._folders = {main: folder}
        self._sources: dict[Path, Source] = {}
        self.lookups: dict[str, Source | None] = {}  # each path tried, and what was there

    def load(self, written: str, span: Span) -> Source:
        """`written` is the operand with its quotes or angle brackets. One file is one Source."""
        if written[:1] + written[-1:] not in ('""', "<>") or not written[1:-1].isprintable():
            raise GlslError.at(span, '#include needs a file name, as "name" or <name>')
        own = self._folders.get(span.source) if written[0] == '"' else None
        folders = [own, *self._directories] if own else self._directories
        try:
            for folder in folders:
                path = folder / written[1:-1]
                if path.is_file() and self._may_read(real := path.resolve()):
                    if real not in self._sources:
                        self._sources[real] = make_source(
                            str(path), decode(path.read_bytes()), span.source.hosted, span
                        )
                        self._folders[self._sources[real]] = path.parent
                    self.lookups[str(path)] = self._sources[real]
                    return self._sources[real]
                self.lookups[str(path)] = None
        except OSError as error:
            raise GlslError.at(span, f"cannot read {written}: {error.strerror}") from None
        searched = f"in {', '.join(map(str, folders))}" if folders else "with no include folder"
        raise GlslError.at(span, f"cannot find {written} {searched}")

    def _may_read(self, real: Path) -> bool:
        below = (real.is_relative_to(directory.resolve()) for directory in self._directories)
        return not self._confined or any(below)
