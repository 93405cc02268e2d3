"""Chooses the highp declarations that can be mediump, and those of them that pay."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from glslopt.analysis.constants import is_constant
from glslopt.analysis.cost import is_texture_read, own_cost
from glslopt.analysis.evaluation_precision import EvaluationPrecisions, Holder, is_arithmetic
from glslopt.language.precision import Precision
from glslopt.language.types import Numeric, lane_count
from glslopt.precision.declarations import lowerable
from glslopt.precision.experiment import Changes, Experiment
from glslopt.precision.search import Progress, safe_subset
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node
from glslopt.tree.symbols import Storage

# The share of cases that may newly move too far, as some do at any edge that a shader draws. On
# fresh inputs twice as many may, since the search has spent the first allowance on its own.
_MOST_MOVED = 0.002
_CONFIRMATIONS = 4


def as_mediump(holders: Iterable[Holder]) -> dict[Holder, Precision]:
    return dict.fromkeys(holders, Precision.MEDIUM)


def choose_lowerings(
    experiment: Experiment, cure: Changes, progress: Progress, must_pay: bool = False
) -> list[Holder]:
    """They are judged with the `cure` in place, or harm that is there already would hide more."""
    bench, chosen = experiment.bench, lowerable(experiment)

    def is_safe(holders: Sequence[Holder], most: float = _MOST_MOVED) -> bool:
        before = experiment.errors(bench.letters(cure))
        after = experiment.errors(bench.letters({**cure, **as_mediump(holders)}))
        newly_moved = (after > bench.tolerance) & (before <= bench.tolerance)
        is_finite = not (np.isinf(after) & np.isfinite(before)).any()
        return bool(is_finite and newly_moved.sum() <= most * experiment.is_defined.sum())

    for seed in range(1, _CONFIRMATIONS + 1):
        chosen = safe_subset(chosen, is_safe, progress)
        chosen = _paying(chosen, experiment) if must_pay else chosen
        if not chosen:
            break
        experiment = Experiment(bench, seed)
        if is_safe(chosen, 2 * _MOST_MOVED):
            return chosen
    return []


def _paying(holders: list[Holder], experiment: Experiment) -> list[Holder]:
    """Without each whose conversions cost as much as it gains, or none if all together do."""

    def gain(some: Iterable[Holder]) -> int:
        return _gain(experiment.bench.precisions(as_mediump(some)), experiment)

    best = gain(holders)
    for holder in holders[::-1]:
        fewer = [each for each in holders if each != holder]
        if (without := gain(fewer)) >= best:
            holders, best = fewer, without
    return holders if best > gain(()) else []


def _gain(precisions: EvaluationPrecisions, experiment: Experiment) -> int:
    """Two 16-bit operations take the time of one, and so do two conversions."""
    weights = experiment.weights
    saved = [_float_cost(node) * weights.get(node, 0) for node in precisions.reduced]
    paid = [
        lane_count(node.type) * weights.get(node, 1)
        for node in precisions.conversions
        if not _converts_for_free(node, experiment)
    ]
    return sum(saved) - sum(paid)


def _converts_for_free(node: Expression, experiment: Experiment) -> bool:
    """Uniforms are converted once for a draw. Samplers, inputs and outputs take either size."""
    while isinstance(node, nodes.Swizzle):
        node = node.base
    root = nodes.root_of(node)
    if root and root.symbol and root.symbol.storage in (Storage.UNIFORM, Storage.IN):
        return True
    sinks = experiment.bench.flow.sinks.get(node, ())
    values = experiment.bench.flow.values
    return is_texture_read(node) or any(
        getattr(sink, "storage", None) is Storage.OUT
        and any(isinstance(store, nodes.Assign) and store.value is node for store in values[sink])
        for sink in sinks
    )


def _float_cost(node: Node) -> int:
    if not (isinstance(node, Expression) and is_arithmetic(node)):
        return 0
    first = next(iter(node.children()), node)
    type_ = first.type if isinstance(first, Expression) else node.type
    is_float = isinstance(type_, Numeric) and type_.kind == "float"
    return own_cost(node) if is_float and not is_constant(node) else 0


def operations_in_half(experiment: Experiment, changes: Changes) -> tuple[int, int]:
    """How many scalar floating-point operations that ran have 16 bits, and how many there are."""
    reduced = experiment.bench.precisions(changes).reduced
    costs = {node: _float_cost(node) for node in experiment.weights}
    return sum([cost for node, cost in costs.items() if node in reduced]), sum(costs.values())


def share_in_half(experiment: Experiment, changes: Changes) -> float:
    half, total = operations_in_half(experiment, changes)
    return half / (total or 1)
