"""The check that every command makes before it writes: no output replaces what the run reads."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from glslopt.cli.failures import CommandError
from glslopt.cli.files import STANDARD_STREAM, Product
from glslopt.frontend.includes import named_includes
from glslopt.frontend.options import ParseOptions

_Identity = tuple[int, int]


class Sources:
    """The files that a run reads, each known under every name and link that leads to it."""

    def __init__(self, shaders: Sequence[str], options: ParseOptions) -> None:
        self._shaders = _by_identity(shaders)
        preludes = options.host_files
        files = [Path(name) for name in [*shaders, *preludes] if name != STANDARD_STREAM]
        self._others = _by_identity([*preludes, *named_includes(files, options.include_dirs)])

    def add(self, names: Iterable[str]) -> None:
        """Files that are read as something other than a shader of their own."""
        self._others |= _by_identity(names)

    def is_included(self, name: str) -> bool:
        return _identity(name) in self._others

    def check(self, products: Iterable[Product]) -> None:
        """Raises CommandError if a product would replace a source, or another product."""
        planned: dict[str, Product] = {}
        for product in products:
            path = product.path
            if path is None or (os.path.exists(path) and not os.path.isfile(path)):
                continue  # a device or a pipe loses nothing
            identity = _identity(path)
            source = self._others.get(identity)
            if not source and not is_same_file(product.rewrites, path):
                source = self._shaders.get(identity)
            if source:
                which = "it" if Path(source) == path else f"{source}, the same file,"
                raise CommandError(f"will not write {path}, because {which} is an input")
            # Hard links need no thought here, since writing a file parts it from its other names.
            first = planned.setdefault(os.path.normcase(os.path.realpath(path)), product)
            is_twin = first.data == product.data and is_same_file(first.rewrites, product.rewrites)
            if first is not product and not is_twin:
                raise CommandError(f"two outputs would both be written to {path}")


def is_same_file(first: str | Path | None, second: str | Path | None) -> bool:
    identity = _identity(first) if first else None
    return bool(identity and second and identity == _identity(second))


def _by_identity(names: Iterable[str]) -> dict[_Identity | None, str]:
    return {identity: name for name in dict.fromkeys(names) if (identity := _identity(name))}


def _identity(name: str | Path) -> _Identity | None:
    """None unless it is a regular file. Standard input may be one."""
    with suppress(OSError, ValueError):
        status = os.stat(sys.stdin.fileno() if name == STANDARD_STREAM and sys.stdin else name)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
