"""Standard error: colour and progress on a terminal, and plain messages anywhere else."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_COLOURS = {"error": "31", "internal error": "31", "warning": "35", "note": "36"}
# A quoted line is matched with its caret, so that what it says is never taken for a message.
_MESSAGE = r"^(?:(.*\n[ \t]*)(\^~*)$|(.*?:) (error|internal error|warning|note):(.*))"


class Progress(NamedTuple):
    advance: Callable[[], object]
    report: Callable[[object], None]  # prints above the bar


def report(message: object) -> None:
    print(_coloured(str(message)), file=sys.stderr)


@contextmanager
def progress(total: int) -> Iterator[Progress]:
    if total < 2 or not _is_terminal():
        yield Progress(lambda: None, report)
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # or it starts a thread, and workers are about to be forked
    with tqdm(total=total, unit=" shaders", leave=False, miniters=1) as bar:
        yield Progress(bar.update, lambda text: bar.write(_coloured(str(text)), file=sys.stderr))


def _is_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _coloured(text: str) -> str:
    if os.environ.get("NO_COLOR") or not _is_terminal():
        return text

    def paint(match: re.Match[str]) -> str:
        quoted, caret, place, severity, message = match.groups()
        if caret:
            return quoted + _bold(caret, "32")
        return f"{_bold(place)} {_bold(severity + ':', _COLOURS[severity])}{_bold(message)}"

    return re.sub(_MESSAGE, paint, text, flags=re.MULTILINE)


def _bold(text: str, colour: str = "39") -> str:
    return f"\x1b[1;{colour}m{text}\x1b[0m"
