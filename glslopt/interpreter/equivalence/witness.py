"""Turns a row that differs into the smallest case that shows it, in the form that `run` reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from glslopt.interpreter.equivalence.cases import QUAD, rows_of
from glslopt.interpreter.equivalence.trial import Mismatch, Run, Trial
from glslopt.interpreter.equivalence.verdicts import Difference
from glslopt.interpreter.plain import plain, plain_result
from glslopt.interpreter.textures import Sampler, Texture

_MOST_INPUTS_DROPPED = 24


def witness(trial: Trial, mismatch: Mismatch) -> Difference:
    def narrowed(
        choose: Callable[[Mapping[str, Any]], Mapping[str, Any]],
        rows: int,
        fill: float | None = None,
    ) -> bool:
        nonlocal trial, mismatch
        before, after = [
            Run(run.shader, choose(run.inputs), rows, run.fill if fill is None else fill)
            for run in (trial.before, trial.after)
        ]
        smaller = Trial(before, after, trial.exact)
        if found := smaller.mismatch():
            trial, mismatch = smaller, found
        return found is not None

    row, corner = mismatch.row, mismatch.row // QUAD * QUAD
    if not narrowed(lambda inputs: rows_of(inputs, slice(row, row + 1)), 1):
        narrowed(lambda inputs: rows_of(inputs, slice(corner, corner + QUAD)), QUAD)
    narrowed(dict, trial.before.rows, 0.0)  # as `glslopt run` fills unwritten storage
    # An input that is left out is zero. Results are laid out by row only if they were given so.
    results = {port.name for run in (trial.before, trial.after) for port in run.shader.outputs}
    names = [name for name in trial.before.inputs if name not in results]
    for name in names[:_MOST_INPUTS_DROPPED]:
        narrowed(_without(name), trial.before.rows)
    before, after = trial.before, trial.after
    inputs = {**after.inputs, **before.inputs}
    return Difference(
        mismatch.reason,
        {
            name: _plain(value)
            for name, value in (rows_of(inputs, 0) if before.rows == 1 else inputs).items()
        },
        _shown(before),
        _shown(after),
    )


def _without(name: str) -> Callable[[Mapping[str, Any]], Mapping[str, Any]]:
    return lambda inputs: {key: value for key, value in inputs.items() if key != name}


def _shown(run: Run) -> dict[str, Any]:
    inputs = rows_of(run.inputs, 0) if run.rows == 1 else run.inputs
    result = run.shader.run(inputs, rows=run.rows, track=True, fill=run.fill)
    return plain_result(run.shader.module, result)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(element) for element in value]
    if isinstance(value, Texture):
        return {"texels": plain(value.texels), "mipmaps": True}
    return {"wrap": value.wrap} if isinstance(value, Sampler) else plain(value)
