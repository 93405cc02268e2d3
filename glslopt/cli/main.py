"""The entry point. It imports the rest only once Ctrl-C can no longer give a traceback."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from glslopt.cli.failures import INTERRUPTED


def main(words: Sequence[str] | None = None) -> int:
    try:
        from glslopt.cli.dispatch import dispatch

        return dispatch(list(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        return INTERRUPTED
