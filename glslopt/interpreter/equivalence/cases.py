"""Makes up inputs: random values, edge values, and the constants that a shader compares with."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import PATCH_CAPACITY, Module, Port
from glslopt.interpreter.equivalence.hints import Hints
from glslopt.interpreter.textures import Sampler, Texture, texel_axes
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.types import Numeric, Opaque

QUAD = 4
_FLOAT_EDGES = (0.0, 0.0, 1.0, 1.0, -1.0, 0.5, -0.5, 2.0, 0.25, 3.0, 0.001, 255.0, -100.0)
_INTEGER_EDGES = (0, 0, 1, 1, -1, 2, 7, 8, 15, 16, 31, 32, 255, 256, 65535)
# Each four rows have one temper. Tame ones keep most shaders inside their functions' domains,
# and wild ones get into the rare branches. The columns: the lowest float, the highest, the
# highest integer, and the shares of edge values and of hints.
_TEMPERS = np.array(
    [
        (0.05, 1.0, 1, 0.0, 0.0),
        (0.05, 1.0, 3, 0.0, 0.5),
        (-1.0, 1.0, 3, 0.0, 0.0),
        (-2.0, 2.0, 4, 0.0, 0.3),
        (-2.0, 2.0, 7, 0.2, 0.2),
        (0.0, 4.0, 2, 0.1, 0.8),
        (-1.0, 1.0, 2, 0.6, 0.3),
        (-12.0, 12.0, 40, 0.05, 0.1),
    ]
)
_SLOPES = (0.001, 0.01, 0.1, 1.0)  # across a quad: its lanes branch alike, or go their own ways
_TEXTURE_SIZES = (4, 16, 8, 64)
_LEFT_TO_THE_INTERPRETER = ("gl_PatchVerticesIn",)
_SCALAR_BUDGET = 1 << 20


class Cases:
    """One round of inputs. A port's values depend only on its name, type and the round."""

    def __init__(self, module: Module, hints: Hints, seed: int, number: int, rows: int) -> None:
        self.hints, self.seed, self.number = hints, seed, number
        self.is_fragment = module.stage == "frag"
        self.invocations = math.prod(module.group_size)
        self.texture_size = _TEXTURE_SIZES[number % len(_TEXTURE_SIZES)]
        scalars = sum([math.prod(self._shape(port)) for port in module.inputs if port.used])
        affordable = _SCALAR_BUDGET // (scalars + 64 * self.invocations)
        self.rows = max(min(rows, affordable) // QUAD, 2) * QUAD
        self.tempers = _TEMPERS[np.arange(self.rows) // QUAD % len(_TEMPERS)]
        self.slopes = self._random("").choice(_SLOPES, self.rows // QUAD).repeat(QUAD)
        self._made: dict[str, Any] = {}

    def values(self, ports: Iterable[Port]) -> dict[str, Any]:
        """Arrays have a first axis of rows. Textures serve all the rows."""
        return {
            port.name: self._value(port)
            for port in ports
            if (port.used or port.role == "buffer")
            and port.name not in _LEFT_TO_THE_INTERPRETER
            # Every other round leaves initializers in force, so that they are compared too.
            and (port.default is None or self.number % 2 == 0)
        }

    def _random(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.number, zlib.crc32(name.encode())])

    def _shape(self, port: Port) -> tuple[int, ...]:
        if isinstance(port.type, Opaque):
            is_image = port.type.family == "image"
            return (*self._extent(port.type, 16), 4) if is_image else ()
        length = PATCH_CAPACITY if port.memory is None else max(self.invocations, 16)
        return tuple([length if size is None else size for size in port.shape])

    def _extent(self, type_: Opaque, size: int) -> tuple[int, ...]:
        fixed = {"faces": 6, "layers": 3, "samples": 4, "depth": 4}
        return tuple([fixed.get(axis, size) for axis in texel_axes(type_)])

    def _value(self, port: Port) -> Any:
        if port.name not in self._made:
            random = self._random(port.name)
            if isinstance(port.type, Numeric):
                self._made[port.name] = self._numbers(port, random)
            else:
                self._made[port.name] = self._handles(port.type, port.shape, random)
        return self._made[port.name]

    def _numbers(self, port: Port, random: np.random.Generator) -> Any:
        kind, shape = port.type.kind, (self.rows, math.prod(self._shape(port)))
        low, high, most, edges, hinted = self.tempers.T[..., None]
        if kind == "bool":
            values: Any = random.random(shape) < 0.5
        elif kind in ("int", "uint"):
            values = np.floor(random.random(shape) * (most + 1))
            values = np.where((low < -1) & (random.random(shape) < 0.2), -values, values)
            values = _mixed(random, values, _INTEGER_EDGES, edges)
            # Whole words, for flags and packed fields. As a loop's bound one takes a long time.
            if self.number % 4 == 2:
                words = random.integers(0, 1 << 32, shape)
                values = np.where(random.random(shape) < edges + hinted / 2, words, values)
        else:
            values = np.round(low + random.random(shape) * (high - low), 3)
            values = _mixed(random, values, _FLOAT_EDGES, edges)
        if kind != "bool":
            values = _mixed(random, values, _around(self.hints.everything, kind), hinted / 8)
            values = _mixed(random, values, _around(self.hints.for_port(port.name), kind), hinted)
        if self.is_fragment:
            values = self._in_quads(port, values, random)
        if kind in ("int", "uint"):
            values = np.clip(values, -(2**31), 2**32 - 1).astype(np.int64)
            values = abs(values) if kind == "uint" else values
        with np.errstate(over="ignore"):
            return values.astype(DTYPES[kind]).reshape(self.rows, *self._shape(port))

    def _in_quads(self, port: Port, values: Any, random: np.random.Generator) -> Any:
        """Only interpolated inputs differ between the fragments of a quad."""
        corner = values[::QUAD].repeat(QUAD, axis=0)
        is_flat = "flat" in port.qualifiers or port.type.kind != "float"
        if port.role != "input" or is_flat:
            return corner
        across, up = np.arange(self.rows)[:, None] % 2, np.arange(self.rows)[:, None] // 2 % 2
        if port.name == "gl_FragCoord":
            pixel = np.floor(abs(corner[:, :2]) * 2) * 2 + np.hstack([across, up]) + 0.5
            return np.hstack([pixel, abs(corner[:, 2:3]) % 1, abs(corner[:, 3:]) + 0.25])
        slopes = random.uniform(-1, 1, (2, *values[::QUAD].shape)).repeat(QUAD, axis=1)
        return corner + np.round((slopes[0] * across + slopes[1] * up) * self.slopes[:, None], 5)

    def _handles(
        self, type_: Opaque, counts: tuple[int | None, ...], random: np.random.Generator
    ) -> Any:
        if counts:
            return [self._handles(type_, counts[1:], random) for _ in range(counts[0] or 1)]
        if type_.family == "state":
            return Sampler(wrap=str(random.choice(["repeat", "mirror"])))
        if type_.family == "image":
            shape = (self.rows, *self._extent(type_, 16), 4)
        else:
            shape = (*self._extent(type_, self.texture_size), 4)
        texels = random.integers(0, 17, shape)
        scaled = texels / np.float32(16) if type_.kind == "float" else texels
        return scaled if type_.family == "image" else Texture(scaled, mipmaps=True)


def _mixed(random: np.random.Generator, values: Any, others: Any, share: Any) -> Any:
    if not len(others):
        return values
    chosen = np.asarray(others)[random.integers(0, len(others), values.shape)]
    return np.where(random.random(values.shape) < share, chosen, values)


def _around(constants: list[float], kind: str) -> Any:
    """Each constant, mostly as it is, and a value on either side."""
    exact = np.clip(np.array(constants, float), -1e30, 1e30)
    gap = 1 if kind in ("int", "uint") else np.maximum(abs(exact), 1) / 64
    return np.concatenate([exact, exact, exact, exact - gap, exact + gap])


def rows_of(values: Mapping[str, Any], rows: Any) -> dict[str, Any]:
    """The inputs of some rows. Those of one row have no axis of rows."""

    def cut(value: Any) -> Any:
        if isinstance(value, list):
            return [cut(element) for element in value]
        return value[rows] if isinstance(value, np.ndarray) else value

    return {name: cut(value) for name, value in values.items()}
