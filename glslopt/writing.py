"""Writing a file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def write_file(path: Path, data: bytes) -> None:
    """A reader, or another run that writes the same file, never sees a part of it."""
    with drafted(path, data) as publish:
        publish()


@contextmanager
def drafted(path: Path, data: bytes) -> Iterator[Callable[[], object]]:
    """Write the data beside its place, and give a function that moves it there."""
    if path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
        path.write_bytes(data)
        yield lambda: None
        return
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    draft = real.with_name(f".glslopt-{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        if real.exists():
            draft.chmod(real.stat().st_mode)
        yield lambda: draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)
