"""The machine's control flow: one instruction stream, and a mask of the lanes that follow it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from glslopt.backends.bytecode.module import Module, Unsupported
from glslopt.interpreter import lanes
from glslopt.interpreter.batch import Batch, Tracker
from glslopt.interpreter.errors import DESCRIPTIONS, Hazard, StepLimitExceeded
from glslopt.interpreter.lanes import ALL, NONE, Mask, rejoin, split, union
from glslopt.interpreter.subgroups import DEFAULT_SUBGROUP_SIZE
from glslopt.language.builtins.kernels_linear import Component, Components

# Lanes that are not running cost as much as those that are, so a loop or a long function goes on
# with only the running ones once they are few enough to repay the copying.
_NARROWEST = 512
_LOOP_SHARE = 0.7
_BODY_SHARE = 0.5
_LONG_BODY = 48


class Step(NamedTuple):
    """A decoded instruction. A control handler also takes its address, and gives the next."""

    handler: Callable[..., Any]
    operands: tuple[Any, ...]
    is_control: bool


class Options(NamedTuple):
    step_limit: int
    fill: float
    has_quads: bool  # whether any instruction looks at neighbouring lanes
    tracker: Tracker | None
    subgroup_size: int = DEFAULT_SUBGROUP_SIZE
    makes_up: bool = False  # the results of what it cannot compute


class ControlUnit:
    """Regions run by recursion. A jump parks its lanes in a mask until their region ends."""

    def __init__(
        self,
        module: Module,
        steps: Sequence[Step],
        batch: Batch,
        cells: list[Component],
        options: Options,
    ) -> None:
        self.module = module
        self.steps = steps
        self.batch = batch
        self.step_limit, self.fill, self.has_quads, self.tracker = options[:4]
        self.options = options
        self.spaces = {"global": cells, "local": []}
        self.stack: list[Components] = []
        self.lanes = np.arange(len(batch.rows))  # which of the batch's lanes the components hold
        self.mask = self.entry = ALL  # `entry` is the mask that the current function began with
        self.broken = self.continued = self.returned = NONE
        self.address = 0
        self.steps_left = self.grace = self.step_limit
        self.call_depth = 0
        self.has_helpers = bool(batch.helpers.any())

    def call(self, number: int) -> None:
        routine = self.module.routines[number]
        self.call_depth += 1
        if self.call_depth > len(self.module.routines):
            raise Unsupported.at(self.module.code[self.address].span, "GLSL has no recursion")
        caller = self.spaces["local"]
        self.spaces["local"] = [NONE] * routine.frame_size
        self.execute(routine.start, routine.end)
        self.spaces["local"] = caller
        self.call_depth -= 1

    def execute(self, address: int, end: int) -> None:
        """Run a region, or as much of it as any lane reaches."""
        if self.mask is NONE:
            return
        steps, height = self.steps, len(self.stack)
        while address < end:
            handler, operands, is_control = steps[address]
            self.address = address
            self.steps_left -= 1
            if not is_control:
                handler(self, *operands)
                address += 1
                continue
            # A call with fixed arguments takes no C stack, however deep the regions nest.
            address = handler(self, address, operands)
            if self.mask is NONE:
                del self.stack[height:]
                return

    @property
    def steps_taken(self) -> int:
        """Counting those that the lanes which went on past the step limit were granted."""
        return 2 * self.step_limit - self.grace - self.steps_left

    def running(self) -> Any:
        """The positions of the running lanes, less the helpers, which have no effects."""
        real = ~self.batch.helpers[self.lanes]
        return np.flatnonzero(real if self.mask is ALL else real & self.mask)

    def flag(self, hazard: Hazard, where: Component) -> None:
        """Note that something undefined happens on the running lanes among these."""
        if self.tracker is None or not np.count_nonzero(where):
            return
        positions = self.running()
        if where.ndim:
            positions = positions[where[positions]]
        if len(positions):
            self.batch.hazards[self.lanes[positions]] |= int(hazard)
            self.tracker.first_addresses.setdefault(hazard, self.address)

    def control_if(self, address: int, operands: tuple[int, int]) -> int:
        otherwise, end = operands
        entry = self.mask
        yes, no = self._branch(address)
        self.mask = yes
        self.execute(address + 1, otherwise)
        after_yes, self.mask = self.mask, no
        self.execute(otherwise, end)
        is_whole = after_yes is yes and self.mask is no
        self.mask = entry if is_whole else rejoin(entry, after_yes, self.mask)
        return end

    def control_while(self, address: int, operands: tuple[()]) -> int:
        self.mask, done = self._branch(address)
        self.broken = union(self.broken, done)
        return address + 1

    def _branch(self, address: int) -> tuple[Mask, Mask]:
        yes, no = split(self.mask, self.stack.pop()[0])
        if self.tracker is not None:
            for direction, mask in ((True, yes), (False, no)):
                if mask is not NONE:
                    self.tracker.reached.add((address, direction))
        return yes, no

    def control_loop(self, address: int, operands: tuple[int, int, int]) -> int:
        live, step, end = operands
        entry, outer = self.mask, (self.broken, self.continued)
        self.broken = NONE
        while self._may_repeat(address):
            if (kept := self._worth_keeping(_LOOP_SHARE)) is not None:
                self._narrowed(kept, live, ControlUnit.control_loop, address, operands)
                break
            repeating, self.continued = self.mask, NONE
            self.execute(address + 1, step)
            self.mask = rejoin(repeating, self.mask, self.continued)
            self.execute(step, end)
        self.mask = rejoin(entry, self.mask, self.broken)
        self.broken, self.continued = outer
        return end

    def _may_repeat(self, address: int) -> bool:
        if self.has_helpers:
            # A helper may never meet the loop's condition, so it leaves with its quad.
            living = ~self.batch.helpers[self.lanes] & self.mask
            self.mask, done = split(self.mask, lanes.whole_quads(living))
            self.broken = union(self.broken, done)
        self.steps_left -= 1
        if self.steps_left < 0 and self.mask is not NONE:
            self._stop(address)
        return self.mask is not NONE

    def _stop(self, address: int) -> None:
        if self.tracker is None:
            message = f"{DESCRIPTIONS[Hazard.STEP_LIMIT]} ({self.step_limit:,} instructions)"
            raise StepLimitExceeded.at(self.module.code[address].span, message)
        self.address = address
        self.flag(Hazard.STEP_LIMIT, ALL)
        self.mask = NONE
        # The lanes that wait elsewhere go on, with ever less, so that the total stays bounded.
        self.steps_left = self.grace = self.grace // 2

    def control_switch(self, address: int, operands: tuple[tuple[int, ...], int, int]) -> int:
        targets, default, end = operands
        labels, (selector,) = self.stack.pop(), self.stack.pop()
        entry = rest = self.mask
        entering: dict[int, Mask] = {}
        for label, target in zip(labels, targets, strict=True):
            chosen, rest = split(rest, selector == label)
            entering[target] = union(entering.get(target, NONE), chosen)
        entering[default] = union(entering.get(default, NONE), rest)
        outer, self.broken, self.mask = self.broken, NONE, NONE
        starts = sorted(entering)
        for number, start in enumerate(starts):
            if self.tracker is not None and entering[start] is not NONE:
                self.tracker.reached.add((address, start))
            self.mask = union(self.mask, entering[start])
            self.execute(start, starts[number + 1] if number + 1 < len(starts) else end)
        self.mask, self.broken = rejoin(entry, self.mask, self.broken), outer
        return end

    def control_body(self, address: int, operands: tuple[int, int]) -> int:
        live, end = operands
        if end - address > _LONG_BODY and (kept := self._worth_keeping(_BODY_SHARE)) is not None:
            entry = self.mask
            self._narrowed(kept, live, ControlUnit.control_body, address, operands)
            self.mask = rejoin(entry, self.mask, NONE)
            return end
        outer = self.entry, self.returned
        self.entry, self.returned = self.mask, NONE
        self.execute(address + 1, end)
        self.mask = rejoin(self.entry, self.mask, self.returned)
        self.entry, self.returned = outer
        return end

    def control_call(self, address: int, operands: tuple[int]) -> int:
        if self.steps_left < 0:
            self._stop(address)
        else:
            self.call(operands[0])
        return address + 1

    def control_break(self, address: int, operands: tuple[()]) -> int:
        self.broken, self.mask = union(self.broken, self.mask), NONE
        return address + 1

    def control_continue(self, address: int, operands: tuple[()]) -> int:
        self.continued, self.mask = union(self.continued, self.mask), NONE
        return address + 1

    def control_return(self, address: int, operands: tuple[()]) -> int:
        self.returned, self.mask = union(self.returned, self.mask), NONE
        return address + 1

    def control_discard(self, address: int, operands: tuple[()]) -> int:
        self.control_demote(address, operands)
        # GLSL ends the lane here. GPUs keep it for its neighbours' derivatives, and so do we,
        # unless asked to find where a shader relies on that.
        if self.tracker is not None:
            self.mask = NONE
        return address + 1

    def control_terminate(self, address: int, operands: tuple[()]) -> int:
        self.mask = NONE
        return address + 1

    def control_demote(self, address: int, operands: tuple[()]) -> int:
        batch, ended = self.batch, self.lanes if self.mask is ALL else self.lanes[self.mask]
        batch.discarded[ended] = batch.helpers[ended] = True
        if self.has_quads:
            self.has_helpers = True
            self.mask, _ = split(self.mask, lanes.whole_quads(~batch.helpers[self.lanes]))
        else:
            self.mask = NONE
        return address + 1

    def _worth_keeping(self, share: float) -> Any:
        """The positions to go on with, or None if too few would be dropped."""
        if self.mask is ALL or len(self.lanes) < _NARROWEST:
            return None
        needed = lanes.whole_quads(self.mask) if self.has_quads else self.mask
        return np.flatnonzero(needed) if np.count_nonzero(needed) <= share * len(needed) else None

    def _gather(self, cells: list[Component], kept: Any) -> list[Component]:
        return lanes.gather(cells, kept)

    def _scatter(self, part: Component, kept: Any, rest: Component, width: int) -> Component:
        return lanes.scatter(part, kept, rest, width)

    def _narrowed(
        self, kept: Any, live: int, run: Callable[..., int], address: int, operands: Any
    ) -> None:
        """Run a region on only some lanes. The frame's cells from `live` on hold nothing needed."""
        wide, all_lanes, entry, returned = self.spaces, self.lanes, self.entry, self.returned
        width = len(all_lanes)
        before = {
            "global": self._gather(wide["global"], kept),
            "local": self._gather(wide["local"][:live], kept),
        }
        spare = [NONE] * (len(wide["local"]) - live)
        self.spaces = {"global": list(before["global"]), "local": before["local"] + spare}
        self.lanes, self.mask = all_lanes[kept], lanes.normal(self.mask[kept])
        self.entry, self.returned = ALL, NONE
        run(self, address, operands)
        for space, cells in wide.items():
            for cell, (old, new) in enumerate(zip(before[space], self.spaces[space], strict=False)):
                if new is not old:
                    cells[cell] = self._scatter(new, kept, cells[cell], width)
        self.mask, narrow_returned = [
            mask if mask is NONE else lanes.scatter(mask, kept, NONE, width)
            for mask in (self.mask, self.returned)
        ]
        self.spaces, self.lanes, self.entry = wide, all_lanes, entry
        self.returned = union(returned, narrow_returned)
