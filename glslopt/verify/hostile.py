"""A machine that uses the freedom that GLSL gives a driver, so that relying on less shows.

An undefined operation gives garbage, a sampler may read an image, and volatile memory drifts.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from attrs import evolve

from glslopt.interpreter import lanes
from glslopt.interpreter.errors import Hazard
from glslopt.interpreter.images import Image
from glslopt.interpreter.lanes import NONE
from glslopt.interpreter.machine import Machine
from glslopt.interpreter.textures import Levels, Sampler, Texture
from glslopt.language.builtins.kernels import DTYPES, KERNELS
from glslopt.language.builtins.kernels_linear import Component, Components, choose
from glslopt.language.types import Opaque
from glslopt.verify.cases import QUAD
from glslopt.verify.events import EventTapes
from glslopt.verify.texels import TextureByRow

_MOST_LISTED = 4096


def _guarded(handler: Callable[..., None], count: int) -> Callable[..., None]:
    def run(self: HostileMachine, *operands: Any) -> None:
        self._run_guarded(handler, operands, count, True)

    return run


class HostileMachine(Machine):
    volatile: Collection[object] = ()  # numbers of memories, and images
    reads: dict[object, Any]  # how often each lane has read each of those
    tapes: EventTapes
    first_invocation = 0  # of the batch, on the tapes
    _hazard = Hazard(0)
    _flagged: Component = NONE  # where the current instruction met that

    op_div = _guarded(Machine.op_div, 2)
    op_idiv = _guarded(Machine.op_idiv, 2)
    op_rem = _guarded(Machine.op_rem, 2)
    op_shl = _guarded(Machine.op_shl, 2)
    op_shr = _guarded(Machine.op_shr, 2)
    op_convert = _guarded(Machine.op_convert, 1)

    def op_builtin(self, name: str, count: int, rows: int) -> None:
        is_componentwise = KERNELS[name].is_componentwise
        self._run_guarded(Machine.op_builtin, (name, count, rows), count, is_componentwise)

    def op_subgroup(self, operation: str, count: int) -> None:
        self._run_guarded(Machine.op_subgroup, (operation, count), count, False)

    def op_event(self, name: str, count: int) -> None:
        self._record(name, count, ())

    def _record(self, name: str, count: int, causes: Components) -> None:
        values, positions = self.pop(count), self.running()
        scalars = self._spread(tuple([x for value in values for x in value]), positions)
        invocations = self.first_invocation + self.lanes[positions]
        self.tapes.record(invocations, name, scalars, self._spread(causes, positions))
        if self.tapes.rows <= QUAD and len(self.batch.events) < _MOST_LISTED:  # for a witness
            self.stack += values
            super().op_event(name, count)

    def flag(self, hazard: Hazard, where: Component) -> None:
        if np.count_nonzero(where) and np.count_nonzero(where & self.mask):
            self._hazard, self._flagged = hazard, self._flagged | where
            super().flag(hazard, where)

    def _narrowed(self, *arguments: Any, **named: Any) -> None:
        self._flagged = NONE  # it has the width of the lanes that ran before
        super()._narrowed(*arguments, **named)
        self._flagged = NONE

    def _run_guarded(
        self, handler: Callable[..., None], operands: Any, count: int, is_componentwise: bool
    ) -> None:
        arguments, self._flagged = self.stack[-count:], NONE
        handler(self, *operands)
        if self._flagged is NONE:
            return
        result = list(self.stack.pop())
        for at, component in enumerate(result):
            if is_componentwise and len(result) > 1:  # to learn which of them are undefined
                self.stack += [(value[at % len(value)],) for value in arguments]
                self._flagged = NONE
                handler(self, *operands)
                self.stack.pop()
            if self._flagged is not NONE:
                result[at] = self._undefined(component)
        self.stack.append(tuple(result))

    def _undefined(self, component: Component) -> Component:
        garbage = lanes.fillers(self.fill)["f"]
        return choose(self._flagged, lanes.converted(garbage, component.dtype.type), component)

    def op_read(self, memory: int, words: tuple[int, ...], kinds: str) -> None:
        super().op_read(memory, words, kinds)
        if memory in self.volatile:
            self.stack[-1] = self._drifted(self.stack[-1], memory)

    def _load_texel(self, image: Image, texel: Component, inside: Component) -> Components:
        value = super()._load_texel(image, texel, inside)
        return (*self._drifted(value[:1], image), *value[1:]) if image in self.volatile else value

    def _drifted(self, value: Components, memory: object) -> Components:
        """Each read gives one more than the last."""
        counts = self.reads.setdefault(memory, np.zeros(len(self.batch.rows), np.int32))
        counts[self.lanes] += self.mask
        drift = counts[self.lanes]
        return tuple(
            [
                x ^ (drift % 2 == 1) if x.dtype == np.bool_ else x + drift.astype(x.dtype)
                for x in value
            ]
        )

    def _texture(self, handle: int, type_: Opaque) -> tuple[Levels, Sampler]:
        image, rows = self.batch.handles[handle], self.batch.rows[self.lanes]
        if isinstance(image, TextureByRow):
            return image.levels_for(type_, rows), image.sampler
        if not isinstance(image, Image):
            return super()._texture(handle, type_)
        first = Texture(image.texels[0]).levels(type_)
        texels = lanes.converted(image.texels.reshape(-1, 4).T, DTYPES[type_.kind])
        return evolve(first, texels=texels, origin=rows * first.texels.shape[1]), Sampler()
