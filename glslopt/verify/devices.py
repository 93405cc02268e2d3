"""Compares two shaders as a phone runs them. The second may be more precise, and never less.

Both are judged against the first one's 32-bit results. The second may be as far from those as the
first gets when its roundings fall badly.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from glslopt.backends.bytecode.module import Module
from glslopt.backends.bytecode.precisions import LETTERS
from glslopt.interpreter.control import Step
from glslopt.interpreter.errors import Hazard
from glslopt.interpreter.half import Narrow, in_half, to_half
from glslopt.interpreter.machine import Machine
from glslopt.language.builtins.kernels_linear import Component, Components, choose
from glslopt.language.precision import Precision
from glslopt.verify.cases import QUAD
from glslopt.verify.noise import ROUNDING_NOISE, with_noise
from glslopt.verify.observations import STRUCTURE, distance
from glslopt.verify.runs import Run, TracedRun
from glslopt.verify.subject import Subject
from glslopt.verify.trial import HARMFUL, NOISE_MARGIN, Mismatch, Trial

_DECIDING = ("lt", "le", "gt", "ge", "eq", "ne", "convert", "builtin", "texture")
_LOST_NAN = 2 * max(Hazard)  # a bit that no real hazard has
# By how many units in the last place each is off, and whether it keeps more bits than 16.
_NOISY_RUNS = [(units, more) for more in (False, True) for units in (1, 2, 4)]
_WHOLE_NUMBERS = 256  # up to here they get no noise, or counters and flags would hide all faults


class Device(NamedTuple):
    description: str
    lowp_limit: float | None = None

    def steps(self, subject: Subject) -> list[Step]:
        return in_half(subject.module, subject.steps, lowp=self._in_lowp(to_half, np.clip))

    def noisy_steps(
        self, subject: Subject, narrow: Narrow, shaker: np.random.Generator | None
    ) -> list[Step]:
        """What passes lowp's limit is undefined, or a later limit would hide that it did.

        With `shaker`, the 32-bit operations get noise too.
        """
        steps = subject.steps
        if shaker:
            steps = with_noise(subject.module, steps, ROUNDING_NOISE, shaker)
        lowp = self._in_lowp(narrow, lambda x, _, most: choose(abs(x) <= most, x, np.nan))
        steps = [_noting_lost_nans(subject.module, *each) for each in enumerate(steps)]
        return in_half(subject.module, steps, subject.least_precisions, narrow, lowp)

    def _in_lowp(self, narrow: Narrow, limited: Callable[..., Component]) -> Narrow:
        most = self.lowp_limit
        if most is None:
            return narrow
        return lambda x: narrow(limited(x, -most, most) if x.dtype.kind == "f" else x)


_HALF = Device("--precision half")
_NARROW_LOWP = Device("--precision half, on a device whose lowp ends at 2", 2)


def devices_for(
    before: Sequence[Subject], after: Sequence[Subject], is_first: bool
) -> list[Device]:
    """Those on which the second could lose something. The rarer one gets only the first round."""
    letters = "".join([stage.module.precisions or "" for stage in after])
    if not set(letters) - {"h"} or any(stage.module.precisions is None for stage in before):
        return []
    return [_HALF, _NARROW_LOWP] if is_first and LETTERS[Precision.LOW] in letters else [_HALF]


class DeviceTrial(Trial):
    """`after` is a run in 32 bits, which is made again on the device."""

    turns = 32  # through the noisy runs. They stop once all is explained, which may need luck.

    def __init__(
        self, before: TracedRun, after: Run, exact: bool, hidden: Collection[str], device: Device
    ) -> None:
        super().__init__(before, after.again(device.steps), exact, hidden)
        self.device, self.notes, self._in_full = device, (device.description,), after

    def of(self, before: TracedRun, after: Run) -> Trial:
        trial = DeviceTrial(before, after, self.exact, self.hidden, self.device)
        trial.turns = 4  # it only shrinks a case that has been through them all
        return trial

    def mismatch(self) -> Mismatch | None:
        runs = self._excusing_runs()
        while found := self._first():
            if (run := next(runs, None)) is None:
                return found._replace(
                    reason=f"in 16 bits the second is less precise: {found.reason}"
                )
            self._excuse(run)
        return None

    def _excusing_runs(self) -> Iterator[Run]:
        yield self._in_full
        yield self.before.again(self.device.steps)
        random = np.random.default_rng(0)
        noisy = partial(self.device.noisy_steps, shaker=None if self.exact else random)
        yield self.before.again(partial(noisy, narrow=_only_in_range))
        for units, has_more_bits in _NOISY_RUNS * self.turns:
            kind = np.float32 if has_more_bits else np.float16
            narrow = partial(_rounded_badly, units=units, kind=kind, random=random)
            yield self.before.again(partial(noisy, narrow=narrow))

    def _excuse(self, run: Run) -> None:
        self.open_rows &= ~_may_be_anything(run)
        for name, table in self._tables(run).items():
            gap = self.gaps.get(name)
            if gap is not None and gap.shape == table.shape:
                spread = distance(table, self.expected[name])
                if name in STRUCTURE:
                    self.open_rows &= spread[:, 0] == 0
                else:
                    gap[gap <= NOISE_MARGIN * spread] = 0


def _may_be_anything(run: Run) -> Component:
    """For each row, whether it or a vertex that feeds it has gone wrong without a trace."""
    rows = run.in_quads(run.result.hazards & (sum(HARMFUL) | _LOST_NAN) != 0)
    if run.upstream is None:
        return rows
    quads = np.arange(len(rows)) // QUAD
    return rows | np.isin(quads, quads[_may_be_anything(run.upstream)[run.sources]])


def _only_in_range(component: Component) -> Component:
    """A device may keep more bits, and so reach an overflow that rounding would have missed."""
    if component.dtype != np.float32:
        return component
    return choose(np.isinf(to_half(component)), np.float32(np.nan), component)


def _rounded_badly(
    component: Component, units: int, kind: type[np.floating], random: np.random.Generator
) -> Component:
    """As `to_half`, but some units off, and with anything at all where it overflows."""
    short, shake = to_half(component), random.uniform(-1, 1, component.shape)
    if component.dtype.kind in "iu":
        garbage = to_half(np.int64(shake * 2**15).astype(component.dtype))
        return choose(short == component, short, garbage)
    if short.dtype != np.float16:
        return short
    if component.dtype == np.float16:  # a result, whose exact value is gone
        is_exact = (abs(short) <= _WHOLE_NUMBERS) & (short == np.floor(short))
    else:
        is_exact = short == component
    moved = (component + shake * units * np.spacing(abs(short))).astype(kind)
    return choose(is_exact, short, choose(np.isinf(short) & (shake > 0), short, moved))


def _noting_lost_nans(module: Module, address: int, step: Step) -> Step:
    """An overflow stands as NaN for any value. What decides by one could have gone either way."""
    instruction = module.code[address]
    if instruction.op not in _DECIDING:
        return step
    count = module.stack_effect(instruction)[0]

    def nans(values: Sequence[Components]) -> Component:
        found = [np.isnan(each) for value in values for each in value if each.dtype.kind == "f"]
        return reduce(np.logical_or, found, np.False_)

    def run(machine: Machine, *operands: object) -> None:
        given = nans(machine.stack[-count:])
        step.handler(machine, *operands)
        lost = given & ~nans(machine.stack[-1:]) & machine.mask
        machine.batch.hazards[machine.lanes] |= lost * np.uint16(_LOST_NAN)

    return step._replace(handler=run)
