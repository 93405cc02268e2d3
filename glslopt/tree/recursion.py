"""Room to recurse over deep trees.

Generated shaders have sums of thousands of terms and chains of thousands of `else if`. Since Python
3.11 a call from Python code to Python code takes no C stack, so lifting the limit is safe as long
as recursion does not pass through C: use loops and list comprehensions, never `any(...)`, `map` or
a generator, to recurse into an operand or an else branch.
"""

from __future__ import annotations

import sys
import threading

_LIMIT = 2_000_000
_lock = threading.Lock()
_saved_limits: list[int] = []  # one for each call in progress, on any thread


class deep_recursion:
    """A class, because every run of every pass enters one, and a generator is slower."""

    def __enter__(self) -> None:
        with _lock:
            _saved_limits.append(sys.getrecursionlimit())
            sys.setrecursionlimit(max(_LIMIT, _saved_limits[-1]))

    def __exit__(self, *_: object) -> None:
        with _lock:
            sys.setrecursionlimit(_saved_limits.pop())
