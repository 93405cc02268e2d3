"""Texture lookups, as the OpenGL specification's chapter on texturing defines them."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from glslopt.interpreter.lanes import NONE, derivative
from glslopt.interpreter.textures import COMPARISONS, Levels, Sampler
from glslopt.language.builtins.kernels_linear import Component, Components, choose, dot

# For each face of a cube, the axis and the sign of its s, its t and its outward direction.
_FACE_AXES = np.array([[2, 1, 0], [2, 1, 0], [0, 2, 1], [0, 2, 1], [0, 1, 2], [0, 1, 2]])
_FACE_SIGNS = np.array(
    [[-1, -1, 1], [1, -1, -1], [1, 1, 1], [1, -1, -1], [1, -1, 1], [-1, -1, -1]], np.float32
)
_GATHERED_CORNERS = ((0, 1), (1, 1), (1, 0), (0, 0))
_ZERO = np.int32(0)


class Lookup:
    """One texture instruction on one texture. `arguments` are named as in the instruction."""

    def __init__(
        self, levels: Levels, sampler: Sampler, arguments: Mapping[str, Components], has_quads: bool
    ) -> None:
        self.levels = levels
        self.type = levels.type
        self.sampler = sampler
        self.arguments = arguments
        self.has_quads = has_quads
        self.axes = len(levels.sizes)
        self.last_level = len(levels.starts) - 1
        self.is_cube = self.type.dimension == "Cube"
        self.is_rectangle = self.type.dimension == "2DRect"
        self.took_derivatives = False
        self.out_of_range: Component = NONE
        # Set by `_locate`.
        self.point: Components = ()  # the position without its layer or reference
        self.coordinates: Components = ()  # within the face, for a cube
        self.layer: Component = _ZERO
        self.face: Component = _ZERO
        self.reference: Component = None

    def run(self, action: str) -> Components:
        if action == "levels":
            return (np.int32(self.last_level + 1),)
        if action == "samples":
            return (np.int32(self.levels.samples),)
        if action == "size":
            return self._size()
        if action == "fetch":
            return self._fetch()
        self._locate(action)
        if action == "gather":
            return self._gather()
        if action == "lod":
            lod = self._lod()
            level = np.clip(lod, 0, self.last_level)
            return level if self.sampler.mip_filter == "linear" else np.ceil(level - 0.5), lod
        return self._sample()

    def _checked(self, index: Component, count: Component) -> Component:
        self.out_of_range = self.out_of_range | (index < 0) | (index >= count)
        return np.minimum(np.maximum(index, 0), count - 1)

    def _whole_level(self) -> Component:
        return self._checked(self.arguments.get("level", (_ZERO,))[0], self.last_level + 1)

    def _size(self) -> Components:
        layers = np.int32(self.levels.layers // (6 if self.is_cube else 1))
        return (*self.levels.sizes[:, self._whole_level()], *[layers] * self.type.arrayed)

    def _fetch(self) -> Components:
        position, level, levels = self.arguments["position"], self._whole_level(), self.levels
        offset = self.arguments.get("offset", (_ZERO,) * self.axes)
        indices = [
            self._checked(position[axis] + offset[axis], levels.sizes[axis, level])
            for axis in range(self.axes)
        ]
        layer = self._checked(position[-1], levels.layers) if self.type.arrayed else _ZERO
        sample = self._checked(self.arguments.get("sample", (_ZERO,))[0], levels.samples)
        texel = self._address(level, layer * levels.samples + sample, indices)
        return tuple([choose(self.out_of_range, 0, channel[texel]) for channel in levels.texels])

    def _address(self, level: Component, layer: Component, indices: Sequence[Any]) -> Component:
        address = layer
        for axis in reversed(range(self.axes)):
            address = address * self.levels.sizes[axis, level] + indices[axis]
        return self.levels.starts[level] + self.levels.origin + address

    def _locate(self, action: str) -> None:
        position = self.arguments["position"]
        if action == "project":
            position = tuple([x / position[-1] for x in position[:-1]])
        self.point = self.coordinates = position[: self.axes + self.is_cube]
        if action != "lod" and self.type.shadow:
            self.reference = self.arguments.get("reference", position)[-1]
        if action != "lod" and self.type.arrayed:
            count = self.levels.layers // (6 if self.is_cube else 1)
            self.layer = np.clip(_floor(position[len(self.point)] + 0.5), 0, count - 1)
        if self.is_cube:
            self.face = _major_face(self.point)
            s, t, depth = _on_face(self.point, self.face)
            self.coordinates = (s / depth * 0.5 + 0.5, t / depth * 0.5 + 0.5)

    def _lod(self) -> Component:
        arguments = self.arguments
        if "level" in arguments:
            return arguments["level"][0]
        if "dx" in arguments:
            slopes = [arguments["dx"], arguments["dy"]]
        elif self.has_quads:
            self.took_derivatives = True
            slopes = [tuple([derivative(x, f"coarse_{by}") for x in self.point]) for by in "xy"]
        else:
            return np.float32(0)
        if self.is_cube:
            slopes = [self._slope_on_face(slope) for slope in slopes]
        sizes = self.levels.sizes[:, 0].tolist()
        across, up = [tuple(map(operator.mul, slope, sizes)) for slope in slopes]
        lod = 0.5 * np.log2(np.fmax(dot(across, across), dot(up, up)))
        return lod + arguments["bias"][0] if "bias" in arguments else lod

    def _slope_on_face(self, slope: Components) -> Components:
        *across, depth = _on_face(self.point, self.face)
        *changes, deeper = _on_face(slope, self.face)
        pairs = zip(across, changes, strict=True)
        return tuple([0.5 * (change * depth - x * deeper) / (depth * depth) for x, change in pairs])

    def _sample(self) -> Components:
        if not self.last_level:
            return self._filtered(_ZERO)
        lod = np.fmin(np.fmax(self._lod(), 0), self.last_level)
        if self.sampler.mip_filter == "nearest" or self.type.kind != "float":
            return self._filtered(np.ceil(lod - 0.5).astype(np.int32))
        level, weight = _floor(lod), lod - np.floor(lod)
        sharper = self._filtered(level)
        if not np.count_nonzero(weight):
            return sharper
        return _blend(sharper, self._filtered(np.minimum(level + 1, self.last_level)), weight)

    def _scaled(self, level: Component) -> list[Component]:
        """The position in texels."""
        if self.is_rectangle:
            return list(self.coordinates)
        sizes = self.levels.sizes[:, level].astype(np.float32)
        return list(map(operator.mul, self.coordinates, sizes))

    def _filtered(self, level: Component) -> Components:
        scaled, offset = self._scaled(level), self.arguments.get("offset", (0,) * self.axes)
        if self.sampler.filter == "nearest" or self.type.kind != "float":
            indices = [_floor(x) + shift for x, shift in zip(scaled, offset, strict=True)]
            if self.is_cube:
                indices = [np.minimum(index, self.levels.sizes[0, level] - 1) for index in indices]
            return self._texel(level, indices)
        scaled = [x - 0.5 for x in scaled]
        lows = [_floor(x) + shift for x, shift in zip(scaled, offset, strict=True)]
        corners = itertools.product(*[(low, low + 1) for low in lows])
        texels = [self._texel(level, corner) for corner in corners]
        for x in reversed(scaled):
            weight = x - np.floor(x)
            texels = [_blend(a, b, weight) for a, b in zip(texels[::2], texels[1::2], strict=True)]
        return texels[0]

    def _gather(self) -> Components:
        lows = [_floor(x - 0.5) for x in self._scaled(_ZERO)]
        if offsets := self.arguments.get("offsets"):
            shifts = [offsets[at : at + 2] for at in range(0, 8, 2)]
        else:
            x, y = self.arguments.get("offset", (0, 0))
            shifts = [(x + right, y + up) for right, up in _GATHERED_CORNERS]
        channel = int(np.ravel(self.arguments.get("channel", (0,))[0])[0]) % 4
        corners = [list(map(operator.add, lows, shift)) for shift in shifts]
        return tuple([self._texel(_ZERO, corner)[channel] for corner in corners])

    def _texel(self, level: Component, indices: Sequence[Component]) -> Components:
        """The four channels, or the one result of comparing a depth."""
        sizes, layer, outside = self.levels.sizes[:, level], self.layer, NONE
        if self.is_cube:
            face, indices = _across_edges(self.face, indices, sizes[0])
            layer = layer * 6 + face
        else:
            axes = list(zip(self.sampler.wraps, indices, sizes, strict=False))
            beyond = [(i < 0) | (i >= size) for mode, i, size in axes if mode == "border"]
            outside = reduce(operator.or_, beyond, NONE)
            indices = [_wrap("clamp" if self.is_rectangle else m, i, size) for m, i, size in axes]
        address = self._address(level, layer, indices)
        channels = [
            channel[address] for channel in self.levels.texels[: 1 if self.type.shadow else 4]
        ]
        if outside is not NONE:
            pairs = zip(self.sampler.border, channels, strict=False)
            channels = [choose(outside, np.array(b).astype(x.dtype), x) for b, x in pairs]
        if self.type.shadow:
            passes = COMPARISONS[self.sampler.compare](self.reference, channels[0])
            return (passes.astype(np.float32),)
        return tuple(channels)


def _floor(x: Component) -> Component:
    return np.floor(x).astype(np.int32)


def _blend(a: Components, b: Components, weight: Component) -> Components:
    return tuple([x + (y - x) * weight for x, y in zip(a, b, strict=True)])


def _wrap(mode: str, index: Component, size: Component) -> Component:
    if mode == "repeat":
        return index % size
    if mode == "mirror":
        index = index % (2 * size)
        return np.minimum(index, 2 * size - 1 - index)
    return np.minimum(np.maximum(index, 0), size - 1)


def _major_face(direction: Components) -> Component:
    x, y, z = direction
    sideways = choose(abs(y) >= abs(x), 2 + (y < 0), 0 + (x < 0))
    return choose(abs(z) >= np.maximum(abs(x), abs(y)), 4 + (z < 0), sideways)


def _on_face(vector: Components, face: Component) -> Components:
    """A vector along a face's s, its t and its outward direction."""
    return tuple([np.choose(_FACE_AXES[face, k], vector) * _FACE_SIGNS[face, k] for k in range(3)])


def _across_edges(face: Component, indices: Sequence[Any], size: Any) -> tuple[Any, list[Any]]:
    """The face and indices of a texel that may lie just off its face, on the next one."""
    local = [*[(2.0 * index + 1) / size - 1 for index in indices], 1.0]
    direction = tuple(
        [
            sum([(_FACE_AXES[face, k] == axis) * _FACE_SIGNS[face, k] * local[k] for k in range(3)])
            for axis in range(3)
        ]
    )
    face = _major_face(direction)
    *across, depth = _on_face(direction, face)
    return face, [_wrap("clamp", _floor((x / depth + 1) * size / 2), size) for x in across]
