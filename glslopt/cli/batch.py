"""Running one job for each input, on several processes when that is quicker."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from glslopt.cli.failures import FAULT, INPUT_ERROR, OK, describe_fault, describe_os_error
from glslopt.cli.files import STANDARD_STREAM, write_whole
from glslopt.tree.source import GlslError

_BYTES_WORTH_A_WORKER = 16_000


class Outcome(NamedTuple):
    status: int
    log: list[str]  # for standard error
    output: bytes | None = None


# Takes an input's path and a log to add to, and returns what to write.
Job = Callable[[str, list[str]], bytes | None]


def run_batch(job: Job, tasks: Sequence[tuple[str, Path | None]], workers: int) -> int:
    """Each task is an input and its output, None for standard output. Returns the worst status."""
    # Trees have no cycles to collect, and looking for them takes a quarter of the time.
    gc.freeze()
    gc.set_threshold(200_000, 50, 50)
    worst = OK
    # Reading everything first keeps an output from changing an include that a later input needs.
    outcomes = []
    for outcome in _outcomes(partial(_attempt, job), [path for path, _ in tasks], workers):
        outcomes.append(outcome)
        for entry in outcome.log:
            print(entry, file=sys.stderr)
    for (status, _, output), (_, destination) in zip(outcomes, tasks, strict=True):
        worst = max(worst, status)
        try:
            if output is not None:
                write_whole(destination, output)
        except OSError as error:
            if destination is None:
                raise
            print(describe_os_error(error, destination), file=sys.stderr)
            worst = max(worst, INPUT_ERROR)
    return worst


def _attempt(job: Job, path: str) -> Outcome:
    log: list[str] = []
    try:
        return Outcome(OK, log, job(path, log))
    except GlslError as error:
        return Outcome(INPUT_ERROR, [*log, str(error)])
    except OSError as error:
        return Outcome(INPUT_ERROR, [*log, describe_os_error(error, path)])
    except Exception as error:
        return Outcome(FAULT, [*log, describe_fault(error, path)])


def _outcomes(
    attempt: Callable[[str], Outcome], paths: list[str], workers: int
) -> Iterator[Outcome]:
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    workers = min(workers, len(paths), size // _BYTES_WORTH_A_WORKER)
    if workers < 2 or STANDARD_STREAM in paths:
        yield from map(attempt, paths)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from pool.map(attempt, paths, chunksize=max(1, min(8, len(paths) // (workers * 16))))
    finally:
        pool.shutdown(cancel_futures=True)
