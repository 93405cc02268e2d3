"""Getting each task's outcome: from the cache, from an executor, or here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from glslopt.driver.batch.outcomes import Outcome
from glslopt.driver.batch.tasks import Task, perform, perform_all

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from glslopt.driver.batch.cache import Cache

# Tasks travel in groups to spread the cost of a trip, while there are enough to keep workers even.
_LARGEST_GROUP = 8
_FEWEST_GROUPS = 64


class Runner:
    """Only this process uses the cache, so a hit costs no trip and workers need not see it."""

    def __init__(self, executor: Executor | None = None, cache: Cache | None = None) -> None:
        self.executor = executor
        self.cache = cache
        self._futures: list[Future[list[Outcome]]] = []

    def outcomes(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        """In the order of the tasks, whichever finishes first."""
        hits = [self.cache.load(task) if self.cache else None for task in tasks]
        fresh = self._perform([task for task, hit in zip(tasks, hits, strict=True) if not hit])
        for task, outcome in zip(tasks, hits, strict=True):
            if outcome is None:
                outcome = next(fresh)
                if self.cache:
                    self.cache.store(task, outcome)
            yield outcome

    def cancel(self) -> None:
        """Withdraw what the executor has not begun."""
        for future in self._futures:
            future.cancel()

    def _perform(self, tasks: list[Task]) -> Iterator[Outcome]:
        if self.executor is None:
            yield from map(perform, tasks)
            return
        size = max(1, min(_LARGEST_GROUP, len(tasks) // _FEWEST_GROUPS))
        groups = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        futures = {}
        # The largest go first, or one of them may be left running alone at the end.
        for at in sorted(range(len(groups)), key=lambda at: -_bytes_in(groups[at])):
            futures[at] = self.executor.submit(perform_all, groups[at])
            self._futures.append(futures[at])
        for at in range(len(groups)):
            yield from futures[at].result()


def _bytes_in(tasks: list[Task]) -> int:
    return sum(len(source.text) for task in tasks for source in task.sources)
