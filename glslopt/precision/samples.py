"""Draws a shader's inputs from their ranges."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from glslopt.backends.bytecode import Module, Port
from glslopt.interpreter import InputError, Texture
from glslopt.interpreter.inputs import Bindings
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.types import Numeric, Opaque
from glslopt.precision import textures
from glslopt.precision.ranges import Range, described, guess, stated_lanes

QUAD = 4
_ROWS = 2048
_SCALAR_BUDGET = 1 << 21
_UNSIZED_LENGTH = 32
_PIXELS_ACROSS = 256  # over which an interpolated input may run through its range


class Sampling:
    """`fixed` has the inputs that the user gave values for. Raises InputError."""

    def __init__(
        self,
        module: Module,
        ranges: Mapping[str, Range],
        fixed: Mapping[str, Any],
        sides: Mapping[str, int],
    ) -> None:
        given = Bindings(module.inputs, fixed, "the shader")
        if given.rows != 1:
            raise InputError("a fixed input takes one value; give the others a range")
        self.module, self._sides = module, sides
        self._fixed = dict(fixed) | {  # so that mipmaps are made once
            port.name: value[0]
            for port, value in given.values.items()
            if isinstance(value, list) and isinstance(value[0], Texture) and not port.dimensions
        }
        self.assumed: dict[str, str] = {}
        self._bounds: dict[Port, Any] = {}  # the lows and the highs of its components
        for port in module.inputs:
            stated = stated_lanes(port, ranges)
            is_open = port not in given.values and (stated or port.default is None)
            if port.used and is_open and port.name != "gl_PatchVerticesIn":
                self._add(port, stated)
        numbers = [port for port in self._bounds if isinstance(port.type, Numeric)]
        self._invocations = math.prod(module.group_size)
        scalars = sum([math.prod(self._shape(port)) for port in numbers])
        rows = min(_ROWS * 4 // max(self._invocations, 4), _SCALAR_BUDGET // (scalars + 1))
        self.rows = max(rows // QUAD, 8) * QUAD

    def _add(self, port: Port, stated: Mapping[int, Range]) -> None:
        if isinstance(port.type, Opaque) and port.type.family == "state":
            return
        found, size = guess(port), port.type.size if isinstance(port.type, Numeric) else 1
        lanes = [stated.get(at, found.lanes[min(at, len(found.lanes) - 1)]) for at in range(size)]
        self._bounds[port] = np.array(lanes, float).T
        if isinstance(port.type, Opaque):
            kind = "a smooth texture" if port.type.family != "image" else "a smooth image"
            side = f", {self._side(port)} texels wide" * (port.type.dimension == "2D")
            values = described(found._replace(lanes=lanes), 1)
            self.assumed[port.name] = f"{kind} of {values}{side * (port.type.family != 'image')}"
        elif len(stated) < (2 if port.name == "gl_FragCoord" else size):
            self.assumed[port.name] = described(found._replace(lanes=lanes), size)

    def _side(self, port: Port) -> int:
        assert isinstance(port.type, Opaque)
        is_plain = port.type.dimension == "2D" and not (port.type.arrayed or port.type.multisample)
        stated = self._sides.get(port.name.rpartition(".")[2])
        return stated if stated and is_plain else textures.PERIOD

    def _shape(self, port: Port) -> tuple[int, ...]:
        length = _UNSIZED_LENGTH if port.memory is None else max(self._invocations, _UNSIZED_LENGTH)
        return tuple([length if size is None else size for size in port.shape])

    def draw(self, seed: int) -> dict[str, Any]:
        """Each array has a first axis of rows."""
        values = dict(self._fixed)
        for port in self._bounds:
            random = np.random.default_rng([seed, zlib.crc32(port.name.encode())])
            if isinstance(port.type, Opaque):
                values[port.name] = self._handles(port, port.shape, random)
            else:
                values[port.name] = self._scaled(port, self._fractions(port, random))
        return values

    def across(self, inputs: Mapping[str, Any], row: int, u: Any, v: Any) -> dict[str, Any]:
        """For a picture: one row's uniforms, with the other inputs running through their ranges."""
        values = dict(inputs)
        for port in self._bounds:
            if self._is_interpolated(port):
                lanes = np.stack([u, v, (u + v) / 2, 1 - v], axis=1)
                shape = self._shape(port) or (1,)
                fractions = lanes[:, np.arange(math.prod(shape)) % shape[-1]]
                values[port.name] = self._scaled(port, fractions)
            elif isinstance(values[port.name], np.ndarray):
                values[port.name] = values[port.name][row]
        return values

    def _is_interpolated(self, port: Port) -> bool:
        is_float = isinstance(port.type, Numeric) and port.type.is_floating
        is_input = self.module.stage == "frag" and port.role == "input"
        return is_float and is_input and "flat" not in port.qualifiers

    def _fractions(self, port: Port, random: np.random.Generator) -> Any:
        """From 0 to 1. The fragments of a quad share all but what is interpolated."""
        count = math.prod(self._shape(port))
        if self.module.stage != "frag":
            return random.random((self.rows, count))
        corner, *slopes = random.random((3, self.rows // QUAD, count)).repeat(QUAD, axis=1)
        if not self._is_interpolated(port):
            return corner
        steps = np.arange(self.rows)[:, None] % 2, np.arange(self.rows)[:, None] // 2 % 2
        if port.name == "gl_FragCoord":
            low, high = self._bounds[port][:, :2]
            corner[:, :2] += np.hstack(steps) / np.maximum(high - low, 1)
            return np.minimum(corner, 1)
        moves = [(2 * slope - 1) * step for slope, step in zip(slopes, steps, strict=True)]
        return 1 - abs(1 - abs(corner + sum(moves) / _PIXELS_ACROSS))

    def _scaled(self, port: Port, fractions: Any) -> Any:
        assert isinstance(port.type, Numeric)
        low, high = self._bounds[port]
        by_lane = fractions.reshape(len(fractions), -1, port.type.size)
        if port.type.is_floating:
            values = low + by_lane * (high - low)
        else:
            values = np.floor(np.ceil(low) + by_lane * (np.floor(high) - np.ceil(low) + 1))
        if port.name == "gl_FragCoord":
            values[..., :2] = np.floor(values[..., :2]) + 0.5
        return values.astype(DTYPES[port.type.kind]).reshape(len(values), *self._shape(port))

    def _handles(
        self, port: Port, counts: tuple[int | None, ...], random: np.random.Generator
    ) -> Any:
        assert isinstance(port.type, Opaque)
        if counts:
            return [self._handles(port, counts[1:], random) for _ in range(counts[0] or 1)]
        texels = textures.ramps(port.type, tuple(self._bounds[port][:, 0]), random)
        if port.type.family == "image":
            return np.repeat(texels[None], self.rows, axis=0)
        side = self._side(port)
        return (
            textures.TiledTexture(texels, side=side) if side > textures.PERIOD else Texture(texels)
        )
