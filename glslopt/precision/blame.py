"""Finds the declarations that must be highp, and for each fault the operation where it begins."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from glslopt.analysis.constants import operands_of
from glslopt.analysis.evaluation_precision import Holder, holder_of, is_arithmetic
from glslopt.analysis.value_flow import holders_read
from glslopt.language.precision import Precision
from glslopt.precision.declarations import is_reduced, places
from glslopt.precision.experiment import Experiment
from glslopt.precision.probes import Reading, take_readings
from glslopt.precision.search import Progress, safe_subset
from glslopt.tree.nodes import Expression, Node

# A few cases in any shader lie so close to an edge that rounding puts them on its other side.
HARMFUL_SHARE = 0.01
_GROSS = 4  # tolerances: an operation that is this far off is wrong in itself


class Fault(NamedTuple):
    node: Node
    reading: Reading
    cure: list[Holder]  # what to declare highp
    moved: float  # the share of cases that it spoils by itself


def as_highp(holders: Iterable[Holder]) -> dict[Holder, Precision]:
    return dict.fromkeys(holders, Precision.HIGH)


def find_cure(experiment: Experiment, progress: Progress) -> list[Holder]:
    """Few mediump and lowp declarations that, made highp, leave no harm."""
    bench = experiment.bench
    if experiment.moved(bench.letters({})) <= HARMFUL_SHARE:
        return []
    reduced = list(filter(is_reduced, places(bench.program)))

    def moved(kept: Sequence[Holder]) -> float:
        return experiment.moved(bench.letters(as_highp(set(reduced) - set(kept))))

    most = moved([]) + HARMFUL_SHARE  # an operation may have its precision from the default alone
    kept = set(safe_subset(reduced, lambda some: moved(some) <= most, progress))
    return [holder for holder in reduced if holder not in kept]


def find_faults(experiment: Experiment, cure: Sequence[Holder]) -> Iterator[Fault]:
    """In the order in which they run. What follows from a fault is part of it."""
    bench, left = experiment.bench, list(cure)
    letters, cured = bench.letters({}), bench.letters(as_highp(cure))
    if experiment.moved(cured) > HARMFUL_SHARE:
        cured = "h" * len(cured)
    while experiment.moved(letters) > HARMFUL_SHARE:
        suspects = [at for at in experiment.executed if letters[at] != cured[at]]

        def with_only(addresses: Sequence[int], now: str = letters) -> float:
            chosen = set(addresses)
            mixed = [now[at] if at in chosen else cured[at] for at in range(len(now))]
            return experiment.moved("".join(mixed))

        first = bisect_left(
            range(len(suspects) - 1),
            True,
            key=lambda last, at=suspects: with_only(at[: last + 1]) > HARMFUL_SHARE,  # type: ignore[misc]
        )
        own = _own_cure(experiment, bench.sites[suspects[first]], left)
        left = [holder for holder in left if holder not in own]
        following = bench.letters(as_highp(set(cure) - set(left)))
        if following[suspects[first]] == letters[suspects[first]]:  # nothing less cures it
            own, left, following = own + left, [], cured
        mended = [at for at in suspects if following[at] != letters[at]]
        chain = [at for at in suspects[first:] if at in mended]
        readings = take_readings(experiment, chain)
        wrong = [
            at
            for at in chain
            if readings[at].is_out_of_range or readings[at].error > _GROSS * bench.tolerance
        ]
        blamed = (wrong or chain)[0]
        yield Fault(bench.sites[blamed], readings[blamed], own, with_only(mended))
        letters = following


def _own_cure(experiment: Experiment, node: Node, cure: Sequence[Holder]) -> list[Holder]:
    """The part of the cure that feeds the node, that it feeds, or that is combined with those."""
    flow = experiment.bench.flow
    related = flow.upstream(holders_read(node)) | flow.downstream(flow.sinks[node])
    own = related.intersection(cure)
    for other in experiment.weights:
        if isinstance(other, Expression) and is_arithmetic(other):
            if not own.isdisjoint(holders_read(other)) or node in other.walk():
                related.update(filter(None, map(holder_of, operands_of(other))))
    return [holder for holder in cure if holder in related]
