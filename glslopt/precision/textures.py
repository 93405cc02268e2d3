"""Made-up textures: ramps that change by 2/255 of their range from one texel to the next.

So at the default tolerance, a coordinate harms a result once it is about half a texel off.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen

from glslopt.analysis.constants import value_of
from glslopt.analysis.cost import is_texture_read
from glslopt.analysis.evaluation_precision import Holder
from glslopt.analysis.value_flow import ValueFlow, holders_read
from glslopt.interpreter.textures import Levels, Texture, texel_axes
from glslopt.language.types import Opaque
from glslopt.precision.ranges import Range
from glslopt.tree import nodes
from glslopt.tree.nodes import Call, Program

PERIOD = 256  # texels, and the side of a texture of which nothing more is known
_LARGE_SIDES = [1 << bits for bits in range(9, 15)]
_SMALL_SIDE = 16  # of a volume or an image
_OTHER_AXES = {"faces": 6, "layers": 2, "samples": 4}


def ramps(type_: Opaque, bounds: Range, random: np.random.Generator) -> Any:
    is_small = type_.dimension == "3D" or type_.family == "image"
    side = _SMALL_SIDE if is_small else PERIOD
    shape = [_OTHER_AXES.get(axis, side) for axis in texel_axes(type_)]
    *outer, along = np.indices(shape, np.float32, sparse=True)
    across = sum(outer, np.float32(0))

    def ramp(place: Any) -> Any:
        return np.broadcast_to(abs((place / side + random.random()) % 1 * 2 - 1), shape)

    channels = [ramp(along), ramp(across), (ramp(along) + ramp(across)) / 2, ramp(across)]
    texels = bounds[0] + (bounds[1] - bounds[0]) * np.stack(channels, axis=-1)
    return texels if type_.kind == "float" else np.rint(texels)


@frozen(eq=False)
class _TiledChannel:
    tile: Any
    side: int

    def __getitem__(self, address: Any) -> Any:
        return self.tile[address // self.side % PERIOD * PERIOD + address % PERIOD]


@frozen(eq=False, kw_only=True)
class TiledTexture(Texture):
    """A large square of copies of one tile, which takes only the tile's memory."""

    side: int

    def _prepare(self, type_: Opaque) -> Levels:
        levels = super()._prepare(type_)
        channels = [_TiledChannel(channel, self.side) for channel in levels.texels]
        return evolve(levels, texels=channels, sizes=np.full((2, 1), self.side, np.int32))


def implied_sides(program: Program, flow: ValueFlow, ranges: Mapping[str, Range]) -> dict[str, int]:
    """For each sampler, a large power of two that its coordinates are scaled or stepped by."""
    sides: dict[str, int] = {}
    for call in program.walk():
        if isinstance(call, Call) and is_texture_read(call) and len(call.arguments) > 1:
            feeding = flow.upstream(holders_read(call.arguments[1]))
            values = [call.arguments[1], *[v for each in feeding for v in flow.values[each]]]
            numbers = {ranges[name][1] for name in map(_name, feeding) if name in ranges}
            for node in [node for value in values for node in value.walk()]:
                numbers.update(value_of(node) or () if isinstance(node, nodes.Constant) else ())
            side = max([s for s in _LARGE_SIDES if {s, 1 / s} & numbers], default=0)
            for name in map(_name, flow.upstream(holders_read(call.arguments[0]))) if side else ():
                sides[name] = max(side, sides.get(name, 0))
    return sides


def _name(holder: Holder) -> str:
    return holder[1] if isinstance(holder, tuple) else holder.name
