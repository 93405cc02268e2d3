"""`glslopt.optimize_many`"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from glslopt.backends.name_map import NameMap
from glslopt.driver.batch.cache import Cache
from glslopt.driver.batch.naming import Register, renamed_outcomes
from glslopt.driver.batch.outcomes import Outcome
from glslopt.driver.batch.runner import Runner
from glslopt.driver.batch.tasks import Task, Wanted, unmatched_in_batch
from glslopt.driver.kept_names import unmatched_warning
from glslopt.driver.levels import passes_for
from glslopt.frontend.includes import make_source
from glslopt.options import CACHE_MEGABYTES, goals_of, texts_of

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Job:
    """A shader, or a program as `glslopt.link` takes one, with options of its own."""

    def __init__(self, source: str | Mapping[str, str], **options: Any) -> None:
        for name in sorted(options.keys() & {"rename_interface", "name_map"}):
            raise TypeError(f"{name!r} applies to a whole batch; pass it to optimize_many")
        self.source = source
        self.options = options


@frozen
class Batch:
    """An outcome for each job, in their order."""

    outcomes: Sequence[Outcome]
    name_map: NameMap | None  # the one that was given, extended, when the interface was renamed

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes)


def optimize_many(
    jobs: Iterable[str | Job],
    *,
    executor: Executor | None = None,
    cache_dir: str | PathLike[str] | None = None,
    cache_size: float = CACHE_MEGABYTES,
    progress: Callable[[], object] | None = None,
    reflection: bool = False,
    source_map: bool = False,
    **options: Any,
) -> Batch:
    """Optimize each job, on `executor` if there is one. A job with errors stops no other.

    `options` apply to every job that does not give its own. `progress` is called once a job.
    """
    if isinstance(jobs, str):
        raise TypeError("expected several sources; glslopt.optimize takes one")
    wanted = Wanted(reflection=reflection, source_map=source_map)
    tasks = [_task(job if isinstance(job, Job) else Job(job), options, wanted) for job in jobs]
    cache = None if cache_dir is None else Cache(Path(cache_dir), cache_size)
    runner, goals = Runner(executor, cache), goals_of(options)
    register = Register(goals.name_map or NameMap()) if goals.rename_interface else None
    arriving = renamed_outcomes(tasks, runner, register) if register else runner.outcomes(tasks)
    outcomes = []
    try:
        for each in arriving:
            outcomes.append(each)
            if progress:
                progress()
    finally:
        runner.cancel()
    if cache and cache.complaint:
        warnings.warn(cache.complaint, RuntimeWarning, stacklevel=2)
    for glob in unmatched_in_batch(tasks, outcomes):
        at = next(at for at, task in enumerate(tasks) if glob in task.goals.keep)
        text, reading = tasks[at].sources[0]
        warning = unmatched_warning(glob, make_source(reading.name, text))
        outcomes[at] = evolve(outcomes[at], diagnostics=(*outcomes[at].diagnostics, warning))
    return Batch(outcomes, register.name_map if register else None)


def _task(job: Job, shared: dict[str, Any], wanted: Wanted) -> Task:
    options = shared | job.options
    options["defines"] = {**shared.get("defines", {}), **job.options.get("defines", {})}
    texts, goals = texts_of(job.source, options), goals_of(options)
    passes_for(goals)  # a wrong level or pass is the caller's error, so raise it here
    return Task(tuple(texts), goals, wanted)
