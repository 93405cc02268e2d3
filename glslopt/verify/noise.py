"""Instructions that round differently each time, to show which results hang on rounding."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import Module
from glslopt.interpreter.control import Step
from glslopt.interpreter.machine import Machine

ROUNDING_NOISE = 2.0**-21  # four units in the last place
_ROUNDING = ("add", "sub", "mul", "div", "product", "builtin", "texture", "subgroup")
# Their terms may cancel, so the error goes with the size of the terms and not of the result.
_SUMS = ("dot", "cross", "mix", "mod", "reflect", "fma", "distance", "determinant")
_WHOLE = ("floor", "ceil", "trunc", "round", "roundEven", "sign", "step")  # these never round
_SEES_BITS = re.compile(r"(float|double|half)\d*BitsTo|pack(Half|Float)|unpackDouble")
_HALF_SCALE = 2.0**13  # a float16 has this much larger units in the last place


def sees_signed_zeros(module: Module) -> bool:
    """Whether the sign of a zero could change a defined result by more than that."""
    return any(
        (op == "builtin" and (_SEES_BITS.match(operands[0]) or operands[:2] == ("atan", 2)))
        or (op == "texture" and "Cube" in operands[1])
        for op, operands, _ in module.code
    )


def with_noise(
    module: Module, steps: Sequence[Step], noise: float, random: np.random.Generator | None = None
) -> list[Step]:
    """Steps that give each zero a random sign, and move each float by up to `noise` of its size."""
    shaker = _Shaker(noise, random or np.random.default_rng(0))
    made = list(steps)
    for address, (op, operands, _) in enumerate(module.code):
        if noise and op == "builtin" and operands[0] in _WHOLE:
            continue
        if op in _ROUNDING:
            made[address] = shaker.noisy(steps[address], op)
        elif noise and op in ("eq", "ne"):
            made[address] = shaker.unequal(steps[address])
    return made


class _Shaker:
    def __init__(self, noise: float, random: np.random.Generator) -> None:
        self._noise = noise
        self._random = random

    def noisy(self, step: Step, op: str) -> Step:
        is_sum = op in ("add", "sub", "product") or (op == "builtin" and step.operands[0] in _SUMS)
        count = step.operands[1] if op == "builtin" else 2

        def run(machine: Machine, *operands: Any) -> None:
            if op == "builtin" and not self._noise:  # an argument may be a bare input or literal
                stack, width = machine.stack, len(machine.lanes)
                stack[-count:] = [
                    tuple([self._moved(c, 0, width) for c in v]) for v in stack[-count:]
                ]
            terms = [c for value in machine.stack[-count:] for c in value] if is_sum else []
            step.handler(machine, *operands)
            floats = [abs(term) for term in terms if term.dtype.kind == "f"]
            floor = reduce(np.maximum, floats, 0.0)
            width = len(machine.lanes)
            machine.stack[-1] = tuple([self._moved(c, floor, width) for c in machine.stack[-1]])

        return step._replace(handler=run)

    def unequal(self, step: Step) -> Step:
        """Fractions that are equal only because a rounding has gone may as well not be."""

        def run(machine: Machine, *operands: Any) -> None:
            width = len(machine.lanes)
            machine.stack[-1] = tuple(
                np.where(x % 1 == 0, x, self._moved(x, 0, width)) if x.dtype.kind == "f" else x
                for x in machine.stack[-1]
            )
            step.handler(machine, *operands)

        return step._replace(handler=run)

    def _moved(self, component: Any, floor: Any, width: int) -> Any:
        if component.dtype.kind != "f":
            return component
        shake = self._random.uniform(-1, 1, width)
        moved = component
        if self._noise:
            noise = self._noise * (_HALF_SCALE if component.dtype == np.float16 else 1)
            moved = component + shake * noise * (abs(component) + floor)
        return np.where(moved == 0, np.copysign(0, shake), moved).astype(component.dtype)
