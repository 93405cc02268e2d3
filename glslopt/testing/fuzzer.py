"""Tries passes on generated shaders and the user's own, alone and in random orders."""

from __future__ import annotations

import itertools
import signal
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from random import Random
from typing import NamedTuple

from attrs import evolve, frozen

from glslopt.driver.levels import known_passes, named_passes, optimizing_passes
from glslopt.driver.minifier import Minifier
from glslopt.driver.plugins import load_plugins
from glslopt.options import HIGHEST_LEVEL, Goals, SourceText
from glslopt.passes import NodeRemover, UnusedVariableLocator
from glslopt.testing.damage import damaged
from glslopt.testing.findings import Failure, FuzzReport, finding_of
from glslopt.testing.generator import STAGES, VERSIONS, SeededChoices, Shader, generate, targets
from glslopt.testing.mutation import mutated
from glslopt.testing.pairs import check_seeded_pair
from glslopt.testing.properties import (
    QUICK,
    Subject,
    crash,
    crash_on,
    is_exact,
    is_users,
    violation_in,
)
from glslopt.testing.seeds import Seed, shaders_in, sources_of
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass
from glslopt.verify import Agreement, Effort

_SIZES = (4, 8, 12, 16)
_ALONE = 1  # passes that each shader tries alone, out of those that change it
_EXAMPLES_A_TASK = 4
_EXAMPLES_A_PAIR = 10  # a linked vertex and fragment shader come with every tenth
_EXAMPLES_A_DAMAGED_TEXT = 2
_SEED_STEP_LIMIT = 100_000  # real shaders loop for longer than generated ones
# The share of examples that get each of the slower checks.
_SHARES = {"each tree": 0.2, "glslang": 0.4, "minify": 0.4, "fast math": 0.15, "then -O2": 0.3}


@frozen
class _Run:
    """All that a worker needs. Plugins travel by name, since their classes cannot be pickled."""

    passes: tuple[Pass, ...] | None
    plugins: tuple[str, ...]
    seeds: Sequence[SourceText]
    targets: tuple[Sequence[str], Sequence[str]]
    seed: int

    def chosen(self) -> list[Pass] | None:
        """None for all of glslopt's."""
        if self.passes is None and not self.plugins:
            return None
        return _in_order([*load_plugins(self.plugins), *(self.passes or ())])


class _Outcome(NamedTuple):
    fired: frozenset[str] = frozenset()
    was_compared: bool = False
    failure: Failure | None = None
    notes: tuple[str, ...] = ()


def fuzz(
    passes: Iterable[Pass] | None = None,
    *,
    examples: int | None = 100,
    seed: int = 0,
    first: int = 0,
    workers: int = 1,
    shrinks: bool = True,
    goes_on: Callable[[], bool] = lambda: True,
    seeds: Iterable[Seed] = (),
    plugins: Iterable[str] = (),
    versions: Iterable[str] = VERSIONS,
    stages: Iterable[str] = STAGES,
) -> FuzzReport:
    """Fuzz these passes and plugins, or else all of glslopt. Stops at the first finding.

    The first examples are the `seeds`, as texts, Shaders or Paths. Changed copies of them then
    alternate with generated shaders of these `versions` and `stages`.

    Examples are numbered from `first`, and each depends only on the arguments and its number.
    `goes_on` is asked after each. With no count of examples, it alone ends the run.
    """
    goals = Goals(extra_passes=passes or (), plugins=plugins)
    given = None if passes is None else goals.extra_passes
    run = _Run(given, goals.plugins, sources_of(seeds), targets(versions, stages), seed)
    numbers = itertools.count(first) if examples is None else range(first, first + examples)
    chosen = run.chosen()
    fired = Counter({type(step).__name__: 0 for unit in _units(chosen) for step in unit})
    count = compared = 0
    failure = None
    notes: list[str] = []
    example = partial(_example if workers < 2 else _example_in_worker, run)
    with closing(_outcomes(example, numbers, workers)) as outcomes:
        for outcome in outcomes:
            count, compared = count + 1, compared + outcome.was_compared
            fired.update(outcome.fired if chosen is None else outcome.fired & fired.keys())
            notes += outcome.notes
            if (failure := outcome.failure) or not goes_on():
                break
    last = first + count - 1
    if failure and workers > 1:
        failure = _example(run, last).failure or failure
    if not failure and (left := len(run.seeds) - last - 1) > 0:
        notes.append(f"the run ended before the last {left} of the seeds")
    finding = finding_of(failure, seed, last, shrinks) if failure else None
    return FuzzReport(count, compared, dict(fired), finding, tuple(notes))


def _outcomes(
    example: Callable[[int], _Outcome], numbers: Iterable[int], workers: int
) -> Generator[_Outcome, None, None]:
    if workers < 2:
        yield from map(example, numbers)
        return
    from concurrent.futures import ProcessPoolExecutor

    ignore = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=ignore)
    try:
        remaining = iter(numbers)
        while batch := list(itertools.islice(remaining, 32 * workers * _EXAMPLES_A_TASK)):
            yield from pool.map(example, batch, chunksize=_EXAMPLES_A_TASK)
    finally:
        pool.shutdown(cancel_futures=True)


def _units(chosen: list[Pass] | None) -> list[list[Pass]]:
    """Each pass on its own, except that NodeRemover acts only on what the locator just marked."""
    steps = named_passes(known_passes()) if chosen is None else chosen
    pair = (UnusedVariableLocator, NodeRemover)
    units: list[list[Pass]] = [[step] for step in steps if type(step) not in pair]
    if len(units) < len(steps):
        units.append([UnusedVariableLocator(), NodeRemover()])
    return units


def _in_order(steps: Iterable[Pass]) -> list[Pass]:
    """A user's pass that runs once does so before any other."""
    return sorted(steps, key=lambda step: step.repeats or not is_users(step))


def _effort(seed: int, number: int) -> Effort:
    """One round, since a round costs about the same whatever its number of rows."""
    inputs = Random(f"inputs {seed} {number}").getrandbits(32)
    return evolve(QUICK, rows=384, least_rounds=1, most_rounds=1, seed=inputs, explains=False)


def _example_in_worker(run: _Run, number: int) -> _Outcome:
    """A failure goes back without its passes, which may not survive pickling."""
    outcome = _example(run, number)
    return outcome._replace(
        failure=outcome.failure and outcome.failure._replace(steps=[], effort=None)
    )


def _example(run: _Run, number: int) -> _Outcome:
    random = Random(f"passes {run.seed} {number}")
    if number in range(len(run.seeds)):
        return _seed_example(run, number, run.seeds[number], random, mutates=False)
    if run.seeds and (number - len(run.seeds)) % 2 == 0:
        outcome = _seed_example(run, number, random.choice(run.seeds), random, mutates=True)
        if not outcome.notes:
            return outcome
    return _generated_example(run, number, random)


def _seed_example(
    run: _Run, number: int, source: SourceText, random: Random, mutates: bool
) -> _Outcome:
    name, effort = (
        source.options.name,
        evolve(_effort(run.seed, number), step_limit=_SEED_STEP_LIMIT),
    )
    origin, notes = f"a changed copy of {name}" if mutates else name, []
    try:
        shaders = [mutated(each, random) if mutates else each for each in shaders_in(source)]
        subjects = [Subject(shader, effort) for shader in shaders]
        for subject in () if mutates else subjects:
            if not isinstance(own := subject.baseline.compare(subject.program), Agreement):
                notes.append(f"{name} is checked without being run: {own}")
    except GlslError as error:
        cause = str(error).partition("\n")[0]
        return _Outcome(notes=(f"{name} is left out, as it is not valid: {cause}",))
    except Exception as error:
        shader = Shader(source.text, source.options.stage or "as given")
        return _Outcome(failure=Failure(shader, [], crash(error), None, origin))
    failure = None
    for subject in subjects:
        failure = failure or _try_passes(subject, run.chosen(), random)
    return _Outcome(
        frozenset([name for subject in subjects for name in subject.fired]),
        any(subject.was_compared for subject in subjects),
        failure and failure._replace(origin=origin),
        tuple(notes),
    )


def _generated_example(run: _Run, number: int, random: Random) -> _Outcome:
    size, effort, chosen = _SIZES[number % len(_SIZES)], _effort(run.seed, number), run.chosen()
    shader = generate(SeededChoices(f"{run.seed} {number}"), *run.targets, size)
    try:
        subject = Subject(shader, effort)
    except Exception:
        violation = violation_in(shader, [], effort)
        assert violation is not None
        return _Outcome(failure=Failure(shader, [], violation, effort))
    failure = _try_passes(subject, chosen, random)
    if failure is None and chosen is None and number % _EXAMPLES_A_DAMAGED_TEXT:
        text = Shader(damaged(shader.source, random), shader.stage)
        if violation := crash_on(text):
            failure = Failure(text, None, violation, effort)
    if failure is None and chosen is None and number % _EXAMPLES_A_PAIR == 0:
        pair = check_seeded_pair(run.seed, number // _EXAMPLES_A_PAIR)
        subject.fired.update(pair.fired)
        if pair.violation:
            failure = Failure(Shader(str(pair.pair), "vert and frag"), [], pair.violation, None)
    return _Outcome(frozenset(subject.fired), subject.was_compared, failure)


def _try_passes(subject: Subject, chosen: list[Pass] | None, random: Random) -> Failure | None:
    each_tree = random.random() < _SHARES["each tree"]
    for steps, share in _orders(subject, chosen, random):
        asks = random.random() < share
        if violation := subject.violation(steps, each_tree=each_tree, asks_glslang=asks):
            return Failure(subject.shader, steps, violation, subject.effort)
    return None


def _orders(
    subject: Subject, chosen: list[Pass] | None, random: Random
) -> Iterator[tuple[list[Pass], float]]:
    """Each with the chance that glslang sees the output."""
    units = _units(chosen)
    random.shuffle(units)
    if chosen is not None and len(units) == 1:
        chosen = units[0]
    yield optimizing_passes(HIGHEST_LEVEL) if chosen is None else chosen, _SHARES["glslang"]
    if chosen and any(map(is_users, chosen)) and subject.fired:
        if random.random() < _SHARES["then -O2"]:  # as `--plugin` runs them
            yield [*chosen, *optimizing_passes(HIGHEST_LEVEL)], 0
    if len(units) < 2:
        return
    if chosen is None and random.random() < _SHARES["minify"]:
        yield [Minifier()], 1
    else:
        # One inexact pass loosens the comparison for all the others, so mostly they stay out.
        mixed = [unit for unit in units if is_exact(unit) or random.random() < 0.25]
        some = mixed[: random.randint(2, 24)]
        yield _in_order([step for unit in some for step in unit]), _SHARES["glslang"]
    if chosen is None and random.random() < _SHARES["fast math"]:
        yield optimizing_passes(HIGHEST_LEVEL, fast_math=True), 0
    busy = [unit for unit in units if type(unit[0]).__name__ in subject.fired or not is_exact(unit)]
    for unit in busy[:_ALONE]:
        yield unit, 0
