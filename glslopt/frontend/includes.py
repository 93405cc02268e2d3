"""Reading sources, and finding the files that `#include` names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from glslopt.tree.source import GlslError, Source, Span

MAX_CHARACTERS = 4_000_000
_DIRECTIVE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)


def make_source(
    name: str, text: str, hosted: bool = False, included_at: Span | None = None
) -> Source:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # A shader that was saved from a C string, or captured from a driver, ends in its terminator.
    end = len(text.rstrip("\0\n\t "))
    text = text[:end] + text[end:].replace("\0", "")
    source = Source(name, text[: MAX_CHARACTERS + 1], hosted, included_at)
    if len(text) > MAX_CHARACTERS:
        span = Span(source, MAX_CHARACTERS, MAX_CHARACTERS)
        raise GlslError.at(span, f"the file is longer than {MAX_CHARACTERS:,} characters")
    return source


def decode(data: bytes) -> str:
    # Bytes that are not UTF-8, such as Latin-1 accents in a comment, survive to the output.
    return data.decode("utf-8", "surrogateescape")


def named_includes(files: Iterable[Path], directories: Sequence[Path]) -> list[str]:
    """Each file that an `#include` in these may lead to, under any macros and despite any error."""
    found: dict[str, Path] = {}
    pending = list(files)
    while pending:
        file, text = pending.pop(), ""
        with suppress(OSError, GlslError):  # reported if the file is really read
            if file.is_file() and b"include" in (data := file.read_bytes()):  # a pipe is read once
                text = make_source(str(file), decode(data)).text
        for name in _DIRECTIVE.findall(text):
            for path in filter(os.path.isfile, _candidates(name, [file.parent, *directories])):
                if found.setdefault(os.path.realpath(path), path) is path:
                    pending.append(path)
    return list(map(str, found.values()))


def _candidates(name: str, folders: Sequence[Path]) -> list[Path]:
    """In the order to try them. Shaders written on Windows have backslashes between folders."""
    spellings = dict.fromkeys([name, name.replace("\\", "/")])
    return [folder / spelling for folder in folders for spelling in spellings]


class Includes:
    """A source with no `folder` of its own, given as a string, reads only below `directories`."""

    def __init__(
        self,
        directories: Sequence[Path],
        main: Source,
        folder: Path | None,
        root: str | None = None,
    ) -> None:
        """A name that starts with a slash is found below the nearest folder called `root`."""
        self._root = root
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
        name = written[1:-1]
        if self._root and name.startswith("/"):
            above = [own, *Path(os.path.abspath(own)).parents] if own else []
            roots = [
                folder for folder in above if os.path.abspath(folder).endswith(os.sep + self._root)
            ]
            name, folders = name.lstrip("/"), [*roots[:1], *self._directories] or folders
        try:
            for path in _candidates(name, folders):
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
