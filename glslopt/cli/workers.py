"""The command line's worker processes, none of which outlives it."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from glslopt.cli.failures import FAULT, CommandError
from glslopt.driver.batch.tasks import Task

if TYPE_CHECKING:
    from concurrent.futures import Executor

_BYTES_WORTH_A_WORKER = 16_000
_HEAVY_WORK = 8  # about how many times longer a byte takes to minify or verify


@contextmanager
def workers_for(tasks: Sequence[Task], most: int) -> Iterator[Executor | None]:
    """None when starting workers would cost more than they save."""
    work = sum(
        len(source.text) * (_HEAVY_WORK if task.goals.minify or task.goals.verify else 1)
        for task in tasks
        for source in task.sources
    )
    count = min(most, len(tasks), work // _BYTES_WORTH_A_WORKER)
    if count < 2:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    with ProcessPoolExecutor(count, initializer=_start_worker) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise CommandError(
                "a worker was killed, so no shader was written. If memory ran out, try a lower -j;"
                " if not, please report it.",
                FAULT,
            ) from None
        except BaseException:
            for worker in set(active_children()) - others:  # or leaving would wait for their work
                worker.kill()
            raise


def _start_worker() -> None:
    from multiprocessing import parent_process
    from threading import Thread

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent acts
    Thread(target=follow_parent, daemon=True).start()
