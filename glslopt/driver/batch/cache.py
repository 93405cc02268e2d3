"""Outcomes kept on disk, one file for each task.

An entry is a checksum and then JSON. It is never a pickle, since a folder may be shared.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import asdict, has

from glslopt.driver.batch.outcomes import Outcome, Output
from glslopt.driver.batch.tasks import Task, digest
from glslopt.driver.emitting import encode
from glslopt.frontend.includes import decode, make_source
from glslopt.options import CACHE_MEGABYTES
from glslopt.tree.source import Diagnostic
from glslopt.version import __version__
from glslopt.writing import write_file

_HEX = "[0-9a-f]"
_ENTRY = _HEX * 62
_TRIMMED = 0.8  # of the limit, so that the next few entries need no room made


class Cache:
    """For one run: each included file is read once, however many entries depend on it."""

    def __init__(self, folder: Path, megabytes: float = CACHE_MEGABYTES) -> None:
        self.folder, self.limit = folder, megabytes * 1e6
        self._size: int | None = None  # in bytes, once it has been added up
        self.complaint = ""  # set when an entry cannot be stored, which does not fail a build
        self._digests: dict[str, str | None] = {}

    def load(self, task: Task) -> Outcome | None:
        """None if the entry is absent, damaged, or made from other includes."""
        if task.goals.has_users_passes:
            return None
        try:
            checksum, _, text = self._path(task).read_text("ascii").partition("\n")
            if checksum != digest(text):
                return None
            entry = json.loads(text)
            outcome = _outcome(entry["outcome"])
            is_fresh = all(self._digest(path) == old for path, old in outcome.lookups.items())
            if not is_fresh or entry["same"] != _aliases(outcome.includes):
                return None
        except (OSError, ValueError, LookupError, TypeError):
            return None
        with suppress(OSError):  # a cache may be read-only
            os.utime(self._path(task))
        return outcome

    def store(self, task: Task, outcome: Outcome) -> None:
        # A failure does not say which includes it read, nor a user's pass what it depends on.
        if outcome.error or self.complaint or task.goals.has_users_passes:
            return
        entry = {"outcome": asdict(outcome), "same": _aliases(outcome.includes)}
        text = json.dumps(entry, default=decode)
        try:
            write_file(path := self._path(task), f"{digest(text)}\n{text}".encode())
            self._trim(path)
        except OSError as error:
            self.complaint = f"cannot write to the cache in {self.folder}: {error.strerror}"

    def _trim(self, newest: Path) -> None:
        """Past the limit, drop the entries that were used least recently."""
        if self._size is not None:
            self._size += newest.stat().st_size
        # Keys spread evenly, so one folder of the 256 tells whether to add up all the others.
        estimate = self._size or 256 * sum(size for _, size, _ in _entries(newest.parent, _ENTRY))
        if estimate > self.limit:
            entries = sorted(_entries(self.folder, f"{_HEX * 2}/{_ENTRY}"), reverse=True)
            self._size = sum(size for _, size, _ in entries)
            goal = self.limit * _TRIMMED if self._size > self.limit else self._size
            while self._size > goal:
                _, size, path = entries.pop()
                path.unlink(missing_ok=True)
                self._size -= size

    def _path(self, task: Task) -> Path:
        key = digest(json.dumps([__version__, task], default=_plain))
        return self.folder / key[:2] / key[2:]

    def _digest(self, name: str) -> str | None:
        if name not in self._digests:
            path = Path(name)
            source = make_source(name, decode(path.read_bytes())) if path.is_file() else None
            self._digests[name] = digest(source.text) if source else None
        return self._digests[name]


def _entries(folder: Path, pattern: str) -> Iterator[tuple[int, int, Path]]:
    """When each was last used, and its size. The pattern keeps out any file that is not ours."""
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):  # another run has just dropped it
            status = path.stat()
            yield status.st_mtime_ns, status.st_size, path


def _plain(value: Any) -> object:
    """Going by the fields puts a new option in the key without anyone having to think of it."""
    return asdict(value, recurse=False) if has(type(value)) else repr(value)


def _aliases(paths: Iterable[str]) -> list[int]:
    """Which of the paths are one file, as `#pragma once` tells a link from a copy."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(os.path.realpath(path), len(numbers)) for path in paths]


def _outcome(fields: dict[str, Any]) -> Outcome:
    fields["outputs"] = [
        Output(**each | {"data": encode(each["data"])}) for each in fields["outputs"]
    ]
    fields["diagnostics"] = [Diagnostic(**_with_tuples(each)) for each in fields["diagnostics"]]
    return Outcome(**_with_tuples(fields))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}
