"""Tries passes on generated shaders, alone and in random orders, and shrinks the first failure."""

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
from glslopt.options import HIGHEST_LEVEL
from glslopt.passes import NodeRemover, UnusedVariableLocator
from glslopt.testing.damage import damaged
from glslopt.testing.generator import SeededChoices, Shader, generate
from glslopt.testing.pairs import check_seeded_pair
from glslopt.testing.properties import QUICK, Subject, Violation, crash_on, is_exact, violation_in
from glslopt.testing.shrinking import shrink
from glslopt.tree.visitor import Pass
from glslopt.verify import Effort

_SIZES = (4, 8, 12, 16)
_ALONE = 1  # passes that each shader tries alone, out of those that change it
_EXAMPLES_A_TASK = 4
_EXAMPLES_A_PAIR = 10  # a linked vertex and fragment shader come with every tenth
_EXAMPLES_A_DAMAGED_TEXT = 2
# The share of examples that get each of the slower checks.
_SHARES = {"each tree": 0.2, "glslang": 0.4, "minify": 0.4, "fast math": 0.15}


@frozen
class Finding:
    problem: str
    shader: Shader
    passes: tuple[str, ...]  # the fewest that still show it, in order
    output: str
    seed: int
    example: int

    def __str__(self) -> str:
        passes = f"passes: {','.join(self.passes)}\n" if self.passes else ""
        output = f"\n// after\n{self.output}" if self.output else ""
        return (
            f"{self.problem}\n{passes}seed {self.seed}, example {self.example}\n\n"
            f"// before ({self.shader.stage})\n{self.shader.source}{output}"
        ).rstrip("\n")


@frozen
class FuzzReport:
    examples: int
    compared: int  # examples that ran in the interpreter and agreed
    fired: dict[str, int]  # for each pass, the examples that it changed
    finding: Finding | None


class _Failure(NamedTuple):
    shader: Shader
    steps: list[Pass] | None  # None when the text is damaged
    violation: Violation
    is_shrunk: bool = False


class _Outcome(NamedTuple):
    fired: set[str]
    was_compared: bool
    failure: _Failure | None


def fuzz(
    passes: Iterable[Pass] | None = None,
    *,
    examples: int | None = 100,
    seed: int = 0,
    first: int = 0,
    workers: int = 1,
    shrinks: bool = True,
    goes_on: Callable[[], bool] = lambda: True,
) -> FuzzReport:
    """Fuzz these passes, or all of glslopt's with its front end. Stops at the first finding.

    Examples are numbered from `first`, and each depends only on the seed and its number. `goes_on`
    is asked after each. With no count of examples, it alone ends the run.
    """
    chosen = None if passes is None else list(passes)
    numbers = itertools.count(first) if examples is None else range(first, first + examples)
    fired = Counter({type(step).__name__: 0 for unit in _units(chosen) for step in unit})
    count = compared = 0
    failure = None
    with closing(_outcomes(partial(_example, chosen, seed), numbers, workers)) as outcomes:
        for outcome in outcomes:
            count, compared = count + 1, compared + outcome.was_compared
            fired.update(outcome.fired)
            if (failure := outcome.failure) or not goes_on():
                break
    finding = _finding(failure, seed, first + count - 1, shrinks) if failure else None
    return FuzzReport(count, compared, dict(fired), finding)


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


def _effort(seed: int, number: int) -> Effort:
    """One round, since a round costs about the same whatever its number of rows."""
    inputs = Random(f"inputs {seed} {number}").getrandbits(32)
    return evolve(QUICK, rows=384, least_rounds=1, most_rounds=1, seed=inputs)


def _example(chosen: list[Pass] | None, seed: int, number: int) -> _Outcome:
    random = Random(f"passes {seed} {number}")
    shader = generate(SeededChoices(f"{seed} {number}"), size=_SIZES[number % len(_SIZES)])
    effort = evolve(_effort(seed, number), explains=False)
    try:
        subject = Subject(shader, effort)
    except Exception:
        violation = violation_in(shader, [], effort)
        assert violation is not None
        return _Outcome(set(), False, _Failure(shader, [], violation))
    failure = _try_passes(subject, chosen, random)
    if failure is None and chosen is None and number % _EXAMPLES_A_DAMAGED_TEXT:
        text = Shader(damaged(shader.source, random), shader.stage)
        if crash := crash_on(text):
            failure = _Failure(text, None, crash)
    if failure is None and chosen is None and number % _EXAMPLES_A_PAIR == 0:
        pair = check_seeded_pair(seed, number // _EXAMPLES_A_PAIR)
        subject.fired.update(pair.fired)
        if pair.violation:
            failure = _Failure(Shader(str(pair.pair), "vert and frag"), [], pair.violation, True)
    return _Outcome(subject.fired, subject.was_compared, failure)


def _try_passes(subject: Subject, chosen: list[Pass] | None, random: Random) -> _Failure | None:
    each_tree = random.random() < _SHARES["each tree"]
    for steps, share in _orders(subject, chosen, random):
        asks = random.random() < share
        if violation := subject.violation(steps, each_tree=each_tree, asks_glslang=asks):
            return _Failure(subject.shader, steps, violation)
    return None


def _orders(
    subject: Subject, chosen: list[Pass] | None, random: Random
) -> Iterator[tuple[list[Pass], float]]:
    """Each with the chance that glslang sees the output."""
    units = _units(chosen)
    random.shuffle(units)
    yield optimizing_passes(HIGHEST_LEVEL) if chosen is None else chosen, _SHARES["glslang"]
    if len(units) < 2:
        return
    if chosen is None and random.random() < _SHARES["minify"]:
        yield [Minifier()], 1
    else:
        # One inexact pass loosens the comparison for all the others, so mostly they stay out.
        mixed = [unit for unit in units if is_exact(unit) or random.random() < 0.25]
        yield [step for unit in mixed[: random.randint(2, 24)] for step in unit], _SHARES["glslang"]
    if chosen is None and random.random() < _SHARES["fast math"]:
        yield optimizing_passes(HIGHEST_LEVEL, fast_math=True), 0
    busy = [unit for unit in units if type(unit[0]).__name__ in subject.fired or not is_exact(unit)]
    for unit in busy[:_ALONE]:
        yield unit, 0


def _finding(failure: _Failure, seed: int, number: int, shrinks: bool) -> Finding:
    shader, steps, violation, is_shrunk = failure
    if is_shrunk:
        return Finding(str(violation), shader, (), violation.output, seed, number)
    effort = _effort(seed, number)

    def test(candidate: Shader, steps: list[Pass] | None, explains: bool) -> Violation | None:
        if steps is None:
            return crash_on(candidate)
        return violation_in(
            candidate,
            steps,
            evolve(effort, explains=explains),
            each_tree=each_tree,
            asks_glslang=violation.kind.startswith("glslang"),
        )

    def fails(candidate: Shader, steps: list[Pass] | None) -> bool:
        found = test(candidate, steps, False)
        return found is not None and found.kind == violation.kind

    # Validating each tree names the pass at fault, unless only the whole run shows the fault.
    each_tree = violation.kind == "invalid tree"
    if each_tree and not fails(shader, steps):
        each_tree = False
    if shrinks:
        steps = steps and _fewest(steps, partial(fails, shader))
        # Any cut can make a shader invalid, so that failure would shrink to another one.
        if violation.kind != "input refused":
            shader = shrink(shader, lambda candidate: fails(candidate, steps))
        steps = steps and _fewest(steps, partial(fails, shader))
    violation = test(shader, steps, True) or violation
    names = tuple([type(step).__name__ for step in steps or ()])
    return Finding(str(violation), shader, names, violation.output, seed, number)


def _fewest(steps: Sequence[Pass], fails: Callable[[list[Pass]], bool]) -> list[Pass]:
    kept: list[list[Pass]] = []
    for step in steps:
        if kept and isinstance(step, NodeRemover):
            kept[-1].append(step)
        else:
            kept.append([step])
    for unit in [[], *kept]:
        if fails(unit):
            return unit
    for number in reversed(range(len(kept))):
        fewer = kept[:number] + kept[number + 1 :]
        if fails([step for unit in fewer for step in unit]):
            kept = fewer
    return [step for unit in kept for step in unit]
