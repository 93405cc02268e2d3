"""The entry point. It imports the rest only once Ctrl-C can no longer give a traceback."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence

from glslopt.cli.failures import INTERRUPTED


def main(words: Sequence[str] | None = None) -> int:
    # Trees have no cycles to collect, and looking for them takes a quarter of the time.
    gc.set_threshold(500_000, 50, 50)
    # We use no linear algebra library, and its threads spin on the cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from glslopt.cli.dispatch import dispatch

        return dispatch(list(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        return INTERRUPTED
