"""Watches single instructions in a 32-bit run, to say what 16 bits would make of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import define

from glslopt.backends.bytecode.precisions import ROUNDS_BOTH, ROUNDS_OPERAND
from glslopt.interpreter.control import Step
from glslopt.interpreter.half import narrowed, to_half
from glslopt.interpreter.machine import Machine
from glslopt.precision.experiment import Experiment

_LARGEST = 65504
_SMALLEST_NORMAL = 2.0**-14
_NOTABLE = 0.01  # of the values


@define
class Reading:
    """What one instruction met. The counts are of scalars."""

    values: int = 0
    overflows: int = 0
    underflows: int = 0
    result: float = 0  # the greatest magnitude
    operand: float = 0
    error: float = 0  # the greatest that is typical of one execution
    integer_limit: int = 0  # if integers overflowed

    @property
    def is_out_of_range(self) -> bool:
        return self.overflows > 0 or self.underflows > _NOTABLE * self.values

    def __str__(self) -> str:
        """Words that follow the operation's text."""
        limit = self.integer_limit or _LARGEST
        if self.overflows and max(self.result, self.operand) <= limit:
            return f"reaches {_figure(self.result)} by way of numbers that 16 bits cannot hold"
        is_operand = self.operand > 4 * self.result or self.result <= limit < self.operand
        size = self.operand if is_operand else self.result
        met = f"{'works on' if is_operand else 'reaches'} {_figure(size)}"
        if self.overflows:
            return f"{met}, and 16 bits end at {limit:,}"
        if self.is_out_of_range:
            return f"falls below {_SMALLEST_NORMAL:.1g}, where 16 bits run out of digits"
        step = 2.0 ** (math.floor(math.log2(max(size, _SMALLEST_NORMAL))) - 10)
        return f"{met}, where 16 bits step by {_figure(step)}"


def _figure(number: float) -> str:
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.0f}" if 1000 <= rounded < 1e12 else f"{rounded:g}"


def take_readings(experiment: Experiment, addresses: Iterable[int]) -> dict[int, Reading]:
    steps, readings = list(experiment.bench.steps), {address: Reading() for address in addresses}
    for address, reading in readings.items():
        steps[address] = _probe(experiment, address, reading)
    experiment.run(steps)
    return readings


def _probe(experiment: Experiment, address: int, reading: Reading) -> Step:
    module, step = experiment.bench.module, experiment.bench.steps[address]
    instruction, in_half = module.code[address], narrowed(module, address, step, to_half)
    count = module.stack_effect(instruction)[0] if instruction.op in ROUNDS_BOTH else 0
    depth = ROUNDS_OPERAND.get(instruction.op)

    def run(machine: Machine, *operands: Any) -> None:
        before = list(machine.stack)
        step.handler(machine, *operands)
        exact = before[-depth] if depth else machine.stack[-1]
        rounded = tuple(map(to_half, exact))
        if count:
            after, machine.stack = machine.stack, list(before)
            in_half.handler(machine, *operands)
            rounded, machine.stack = machine.stack[-1], after
        taken = [component for value in before[len(before) - count :] for component in value]
        _record(reading, *[_running(machine, each) for each in (taken, exact, rounded)])
        if any(each.dtype.kind in "iu" for each in exact) and reading.overflows:
            reading.integer_limit = 65535 if exact[0].dtype.kind == "u" else 32767

    return step._replace(handler=run)


def _running(machine: Machine, components: Sequence[Any]) -> Any:
    positions = machine.running()
    rows = [np.broadcast_to(each, machine.lanes.shape)[positions] for each in components]
    return np.array(rows, float).reshape(len(rows), len(positions))


def _record(reading: Reading, operands: Any, exact: Any, rounded: Any) -> None:
    is_finite = np.isfinite(exact) & np.isfinite(operands).all(axis=0)
    if not is_finite.any():
        return
    operand = np.broadcast_to(abs(operands).max(axis=0, initial=0), exact.shape)[is_finite]
    exact, rounded = exact[is_finite], rounded[is_finite]
    error = abs(rounded - exact)
    is_lost = error > abs(exact) / 8
    reading.values += exact.size
    is_beyond = ~np.isfinite(rounded) | (error >= 1 << 15) | (is_lost & (operand > _LARGEST))
    reading.overflows += int(is_beyond.sum())
    is_tiny = (abs(exact) < _SMALLEST_NORMAL) & (exact != 0)
    reading.underflows += int((is_tiny & (error > abs(exact) / 256)).sum())
    reading.result = max(reading.result, abs(exact).max())
    reading.operand = max(reading.operand, operand.max())
    reading.error = max(reading.error, np.quantile(np.nan_to_num(error), 0.9))
