"""Outcomes kept on disk, one file for each task.

An entry is a checksum and then JSON. It is never a pickle, since a folder may be shared.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import asdict, has

from glslopt.driver.batch.outcomes import Outcome, Output
from glslopt.driver.batch.tasks import Task, digest
from glslopt.driver.emitting import encode
from glslopt.frontend.includes import decode, make_source
from glslopt.tree.source import Diagnostic
from glslopt.version import __version__
from glslopt.writing import write_file


class Cache:
    """For one run: each included file is read once, however many entries depend on it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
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
            return outcome if is_fresh and entry["same"] == _aliases(outcome.includes) else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def store(self, task: Task, outcome: Outcome) -> None:
        # A failure does not say which includes it read, nor a user's pass what it depends on.
        if outcome.error or self.complaint or task.goals.has_users_passes:
            return
        entry = {"outcome": asdict(outcome), "same": _aliases(outcome.includes)}
        text = json.dumps(entry, default=decode)
        try:
            write_file(self._path(task), f"{digest(text)}\n{text}".encode())
        except OSError as error:
            self.complaint = f"cannot write to the cache in {self.folder}: {error.strerror}"

    def _path(self, task: Task) -> Path:
        key = digest(json.dumps([__version__, task], default=_plain))
        return self.folder / key[:2] / key[2:]

    def _digest(self, name: str) -> str | None:
        if name not in self._digests:
            path = Path(name)
            source = make_source(name, decode(path.read_bytes())) if path.is_file() else None
            self._digests[name] = digest(source.text) if source else None
        return self._digests[name]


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
