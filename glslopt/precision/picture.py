"""Draws a fragment shader in 32 bits and in 16, and where the two differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from glslopt.interpreter import Interpreter
from glslopt.interpreter.rendering import colour_port, quad_order, rgba
from glslopt.precision.experiment import Experiment, distance

_WIDTH, _HEIGHT = 480, 270
_GAP = 4


def side_by_side(experiment: Experiment) -> Any:
    """The uniforms are those of the worst case. Grey is within the tolerance, and red beyond."""
    bench = experiment.bench
    errors = experiment.errors(bench.letters({}))
    x, y = quad_order(_HEIGHT, _WIDTH)
    inputs = bench.sampling.across(
        experiment.inputs, int(np.argmax(errors)), (x + 0.5) / _WIDTH, (y + 0.5) / _HEIGHT
    )
    colours = []
    for mode in ("full", "half"):
        shader = Interpreter(bench.module, precision=mode)
        port, result = colour_port(shader, None), shader.run(inputs, rows=len(x))
        colours.append(rgba(result[port.name], port, np.float32))
    moved = distance(*colours).max(axis=1, keepdims=True) / bench.tolerance
    colours.append(np.where(moved > 1, [1, 0, 0], np.minimum(moved, 1) * [0.5, 0.5, 0.5]))
    picture = np.full((_HEIGHT, 3 * _WIDTH + 2 * _GAP, 3), 255, np.uint8)
    for number, panel in enumerate(colours):
        levels = np.fmin(np.fmax(panel[:, :3], 0), 1)
        picture[_HEIGHT - 1 - y, x + number * (_WIDTH + _GAP)] = np.rint(levels * 255)
    return picture
