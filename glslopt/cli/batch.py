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


class Target(NamedTuple):
    path: str
    destination: Path | None  # None for standard output


class Output(NamedTuple):
    destination: Path | None
    data: bytes


Task = Sequence[Target]


class Outcome(NamedTuple):
    status: int
    log: list[str]  # for standard error
    outputs: Sequence[Output] = ()


# Takes the files of one program and a log to add to, and returns what to write.
Job = Callable[[Task, list[str]], Sequence[Output]]


def run_batch(job: Job, tasks: Sequence[Task], workers: int) -> int:
    """Returns the worst status."""
    # Trees have no cycles to collect, and looking for them takes a quarter of the time.
    gc.freeze()
    gc.set_threshold(200_000, 50, 50)
    worst = OK
    # Reading everything first keeps an output from changing an include that a later input needs.
    outcomes = []
    for outcome in _outcomes(partial(_attempt, job), tasks, workers):
        outcomes.append(outcome)
        worst = max(worst, outcome.status)
        for entry in outcome.log:
            print(entry, file=sys.stderr)
    for destination, data in (output for outcome in outcomes for output in outcome.outputs):
        try:
            write_whole(destination, data)
        except OSError as error:
            if destination is None:
                raise
            print(describe_os_error(error, destination), file=sys.stderr)
            worst = max(worst, INPUT_ERROR)
    return worst


def _attempt(job: Job, task: Task) -> Outcome:
    path = task[0].path
    log: list[str] = []
    try:
        return Outcome(OK, log, job(task, log))
    except GlslError as error:
        return Outcome(INPUT_ERROR, [*log, str(error)])
    except OSError as error:
        return Outcome(INPUT_ERROR, [*log, describe_os_error(error, error.filename or path)])
    except Exception as error:
        return Outcome(FAULT, [*log, describe_fault(error, path)])


def _outcomes(
    attempt: Callable[[Task], Outcome], tasks: Sequence[Task], workers: int
) -> Iterator[Outcome]:
    paths = [target.path for task in tasks for target in task]
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    workers = min(workers, len(tasks), size // _BYTES_WORTH_A_WORKER)
    if workers < 2 or STANDARD_STREAM in paths:
        yield from map(attempt, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from pool.map(attempt, tasks, chunksize=max(1, min(8, len(tasks) // (workers * 16))))
    finally:
        pool.shutdown(cancel_futures=True)
