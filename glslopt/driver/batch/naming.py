"""One name map for a whole batch, whatever the order in which its workers finish."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from attrs import evolve

from glslopt.backends.name_map import InterfaceNames, NameMap, NameMapError
from glslopt.driver.batch.outcomes import Outcome
from glslopt.driver.batch.runner import Runner
from glslopt.driver.batch.tasks import Task, Wanted
from glslopt.writing import write_file


class Register:
    """Hands out names, and never changes one that it has given."""

    def __init__(self, name_map: NameMap) -> None:
        self.name_map = name_map

    def enter(self, outcomes: Iterable[Outcome]) -> None:
        """Raises NameMapError."""
        shaders = [InterfaceNames(dict(each.uses), frozenset(each.fixed)) for each in outcomes]
        names = dict(self.name_map.extended(shaders).names)
        # A name that one shader must keep gets an entry too, or another would shorten it.
        kept = {name for shader in shaders for name in shader.uses}
        kept -= {*names, *names.values()}
        names |= {name: name for name in sorted(kept) if not name.startswith("gl_")}
        self.name_map = NameMap(names)

    def share(self, used: Iterable[str]) -> NameMap:
        names = self.name_map.names
        return NameMap({name: names[name] for name in sorted(used) if name in names})

    def knows(self, outcome: Outcome) -> bool:
        return all(name in self.name_map.names or name.startswith("gl_") for name in outcome.uses)


class FileRegister(Register):
    """Runs that share the file, as under `make -j`, take turns to add to it."""

    def __init__(self, path: Path) -> None:
        super().__init__(NameMap.load(path))
        self._path = Path(os.path.realpath(path))

    def enter(self, outcomes: Iterable[Outcome]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with _locked(self._path.parent):
                self.name_map = before = NameMap.load(self._path)
                super().enter(outcomes)
                if self.name_map != before or not self._path.exists():
                    write_file(self._path, self.name_map.dumps().encode())
        except OSError as error:
            raise NameMapError(f"cannot write {self._path}: {error.strerror}") from None


def renamed_outcomes(
    tasks: Sequence[Task], runner: Runner, register: Register
) -> Iterator[Outcome]:
    """Like `runner.outcomes`, for tasks that rename their interface. Raises NameMapError.

    A quick survey finds the names first, since keeping every tree until the map is known would
    take too much memory, and optimizing twice too much time.
    """
    surveys = list(runner.outcomes([_survey(task) for task in tasks])) if len(tasks) > 1 else []
    register.enter(surveys)
    # Each gets only its own entries, so that a new name in one shader leaves the others cached.
    shares = [register.share(survey.uses) for survey in surveys] or [register.name_map]
    named = list(map(_with_names, tasks, shares))
    for task, outcome in zip(tasks, runner.outcomes(named), strict=True):
        if not register.knows(outcome):
            register.enter([outcome])
        # A build makes up the names that its map lacks, and another may have taken them since.
        given = register.name_map.names.items()
        if not all(output.names.items() <= given for output in outcome.outputs):
            [outcome] = runner.outcomes([_with_names(task, register.share(outcome.uses))])
        yield outcome


def _survey(task: Task) -> Task:
    goals = task.goals
    level = min(goals.level, 1) if goals.passes is None else 0
    goals = evolve(
        goals, level=level, passes=None, minify=False, rename_interface=False, verify=False
    )
    return Task(task.sources, evolve(goals, name_map=None), Wanted(form=None), surveys_names=True)


def _with_names(task: Task, name_map: NameMap) -> Task:
    return evolve(task, goals=evolve(task.goals, name_map=name_map))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock is on the folder, because the file is replaced. Windows has no such lock."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
