"""Makes up inputs: random values, edge values, and the constants that a shader compares with."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from glslopt.backends.bytecode.instructions import EVENT_COUNTER, REFERENCED
from glslopt.backends.bytecode.module import PATCH_CAPACITY, Module, Port
from glslopt.interpreter.textures import Sampler, Texture, spatial_axes, texel_axes
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.kinds import Kind
from glslopt.language.stages import Stage
from glslopt.language.types import Numeric, Opaque
from glslopt.verify.hints import Hints
from glslopt.verify.texels import STYLES, TextureByRow, texels_in_style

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
# For each round. A shader with arrays of fixed size may stay inside them only as one group.
_DISPATCHES = ((1, 1, 1), (3, 2, 1), (2, 1, 3), (2, 1, 1))
_SUBGROUP_SIZES = (32, 8, 64, 16)  # in work groups; elsewhere a subgroup is four rows
_TEXTURE_SIZES = (8, 16, 5, 24)  # of the shorter side, at least
_IMAGE_SIZE = 12
_IMAGES_IN_A_STYLE = 4
_LEFT_TO_THE_INTERPRETER = ("gl_PatchVerticesIn",)
_REFERENCED_LENGTH = 1021  # a prime, so that no stride soon meets itself
_SCALAR_BUDGET = 1 << 20


class Round(NamedTuple):
    seed: int
    number: int
    hints: Hints

    def affordable_rows(self, module: Module, rows: int) -> int:
        cases = Cases(self, module, QUAD)
        scalars = sum([math.prod(cases._shape(p, p.name)) for p in module.inputs if p.used])
        scalars += sum([memory.size for memory in module.memories if memory.scope == "patch"])
        affordable = _SCALAR_BUDGET // (scalars + 64 * cases.invocations)
        return max(min(rows, affordable) // QUAD, 2) * QUAD


class Cases:
    """One round of inputs. A port's values depend only on its name, its type and the round."""

    def __init__(self, round_: Round, module: Module, rows: int) -> None:
        self.round, self.rows, self.is_fragment = round_, rows, module.stage == "frag"
        is_compute = module.stage == "comp"
        self.groups = _DISPATCHES[round_.number % len(_DISPATCHES) if is_compute else 0]
        self.invocations = math.prod(module.group_size) * math.prod(self.groups)
        has_groups = Stage(module.stage).has_work_groups
        sizes = _SUBGROUP_SIZES if has_groups else (QUAD,)
        self.subgroup_size = sizes[round_.number % len(sizes)]
        self.turns = np.arange(rows) // (1 if has_groups else QUAD)
        self.tempers = _TEMPERS[self.turns % len(_TEMPERS)]
        self.slopes = self._random("").choice(_SLOPES, rows // QUAD).repeat(QUAD)
        self._made: dict[tuple[object, ...], Any] = {}

    def values(self, names: Mapping[Port, str]) -> dict[str, Any]:
        """Ports that are given one name get the same values, as far as their sizes go.

        Arrays have a first axis of rows.
        """
        return {
            port.name: self._value(port, name)
            for port, name in names.items()
            if port.used
            and port.name not in _LEFT_TO_THE_INTERPRETER
            and not self._keeps_default(port)
        }

    def _keeps_default(self, port: Port) -> bool:
        """Some rounds do, so that initializers are compared too.

        Specialization constants often depend on each other, so the first round trusts theirs.
        """
        number = self.round.number
        return port.default is not None and (
            number % 3 == 0 if port.role == "constant" else number % 2 == 1
        )

    def _random(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self.round.seed, self.round.number, _hash(name)])

    def _shape(self, port: Port, name: str) -> tuple[int, ...]:
        if isinstance(port.type, Opaque):
            is_image = port.type.family == "image"
            return (*self._extent(port.type, name, _IMAGE_SIZE), 4) if is_image else ()
        length = PATCH_CAPACITY
        if port.memory is not None:  # the members of one array must agree on its length
            variable = name.partition(".")[0]
            length = max(self.invocations, 16) + self._quirk(variable) % 4
        if port.name.startswith(REFERENCED):
            length = _REFERENCED_LENGTH
        return tuple([length if size is None else size for size in port.shape])

    def _quirk(self, name: str) -> int:
        """A number that differs between resources and between rounds, so that their sizes do."""
        return _hash(name) >> 3 * (self.round.number % 8)

    def _extent(self, type_: Opaque, name: str, least: int) -> tuple[int, ...]:
        quirk = self._quirk(name)
        sides = [least + quirk % 4, least + 4 + quirk // 4 % 2 * least // 2]
        width, height = sides[:: 1 if self.round.number % 2 else -1]
        if type_.dimension == "Cube":
            height = width
        layers = 2 + (quirk + self.round.number) % 3
        sizes = {"width": width, "height": height, "depth": 4 + self.round.number % 2 * 2}
        sizes |= {"layers": layers, "faces": 6 * (layers if type_.arrayed else 1)}
        return tuple([sizes.get(axis, 4 >> self.round.number % 2) for axis in texel_axes(type_)])

    def _value(self, port: Port, name: str) -> Any:
        key = name, port.type, len(port.dimensions)
        if key not in self._made:
            random = self._random(name)
            if isinstance(port.type, Numeric):
                self._made[key] = self._numbers(port, name, random)
            else:
                self._made[key] = self._handles(port.type, name, port.shape, random)
        return _fitted(self._made[key], port.dimensions)

    def _numbers(self, port: Port, name: str, random: np.random.Generator) -> Any:
        assert isinstance(port.type, Numeric)
        kind, shape = port.type.kind, (self.rows, math.prod(self._shape(port, name)))
        low, high, most, edges, hinted = self.tempers.T[..., None]
        if kind == "bool":
            values: Any = random.random(shape) < 0.5
        elif port.name == EVENT_COUNTER:
            values = random.integers(0, 1 << 16, shape)
        elif kind.is_integer:
            values = np.floor(random.random(shape) * (most + 1))
            values = np.where((low < -1) & (random.random(shape) < 0.2), -values, values)
            values = _mixed(random, values, _INTEGER_EDGES, edges)
            # Whole words, for flags and packed fields. As a loop's bound one takes a long time.
            if self.round.number % 4 == 2:
                words = random.integers(0, 1 << 32, shape)
                values = np.where(random.random(shape) < edges + hinted / 2, words, values)
        else:
            values = np.round(low + random.random(shape) * (high - low), 3)
            values = _mixed(random, values, _FLOAT_EDGES, edges)
        if kind != "bool":
            hints, size = self.round.hints, port.type.size
            values = _mixed(random, values, _around(hints.everything, kind), hinted / 8)
            for lane in range(size):
                own = _around(hints.for_port(port.name, lane), kind)
                values[:, lane::size] = _mixed(random, values[:, lane::size], own, hinted)
        if self.is_fragment:
            values = self._in_quads(port, values, random)
        if kind.is_integer:
            bounds = (-(2**62), 2**62) if kind.bits == 64 else (-(2**31), 2**32 - 1)
            values = np.clip(values, *bounds)
            values = (values if kind.signed else abs(values)).astype(np.int64)
            if kind.bits == 64 and self.round.number % 4 == 2:  # a whole word fills both halves
                values = np.where(values >> 16 > 0, values << 32 | values, values)
        with np.errstate(over="ignore"):
            return values.astype(DTYPES[kind]).reshape(self.rows, *self._shape(port, name))

    def _in_quads(self, port: Port, values: Any, random: np.random.Generator) -> Any:
        """Only interpolated inputs differ between the fragments of a quad."""
        corner = values[::QUAD].repeat(QUAD, axis=0)
        is_flat = "flat" in port.qualifiers or port.type.kind not in (Kind.FLOAT, Kind.FLOAT16)
        if port.role != "input" or is_flat:
            return corner
        across, up = np.arange(self.rows)[:, None] % 2, np.arange(self.rows)[:, None] // 2 % 2
        if port.name == "gl_FragCoord":
            place = abs(corner[:, :2])  # a large one is a hint, and so must stay in its quad
            pixel = np.floor(np.where(place > 12, place / 2, place * 2)) * 2 + 0.5
            pixel += np.hstack([across, up])
            return np.hstack([pixel, abs(corner[:, 2:3]) % 1, abs(corner[:, 3:]) + 0.25])
        slopes = random.uniform(-1, 1, (2, *values[::QUAD].shape)).repeat(QUAD, axis=1)
        return corner + np.round((slopes[0] * across + slopes[1] * up) * self.slopes[:, None], 5)

    def _handles(
        self, type_: Opaque, name: str, counts: tuple[int | None, ...], random: np.random.Generator
    ) -> Any:
        if counts:
            names = [f"{name}[{at}]" for at in range(counts[0] or 1)]
            return [self._handles(type_, each, counts[1:], random) for each in names]
        number = self.round.number
        sampler = Sampler(wrap=("repeat", "clamp", "mirror")[(number + _hash(name)) % 3])
        if type_.family == "state":
            return sampler
        special = [*(_FLOAT_EDGES if type_.kind == "float" else _INTEGER_EDGES)]
        special += self.round.hints.everything[:32]

        def texels(style: str, shape: Sequence[int]) -> Any:
            return texels_in_style(style, type_.kind, shape, special, random)

        # Half of the cases have plain colours, and the others each style in turn.
        turns = self.turns + self.turns // len(_TEMPERS) + number + _hash(name) // 2 * 2
        styles = np.where(turns % 2, 1 + turns // 2 % (len(STYLES) - 1), 0)
        styles[self.turns % len(_TEMPERS) == 0] = 0
        if type_.family == "image":
            shape = self._extent(type_, name, _IMAGE_SIZE)
            by_style = [texels(style, (_IMAGES_IN_A_STYLE, *shape)) for style in STYLES]
            return np.array(by_style)[styles, random.integers(0, _IMAGES_IN_A_STYLE, self.rows)]
        shapes = [self._extent(type_, name, _TEXTURE_SIZES[number % len(_TEXTURE_SIZES)])]
        axes = spatial_axes(type_)
        while max(shapes[-1][-axes:]) > 1 and (number % 4 != 2 or len(shapes) < 2):
            halved = [max(size // 2, 1) for size in shapes[-1][-axes:]]
            shapes.append((*shapes[-1][:-axes], *halved))
        chains = [[texels(style, shape) for shape in shapes] for style in STYLES]
        variants = [Texture(levels[0], sampler, levels[1:]) for levels in chains]
        return TextureByRow(chains[0][0], sampler, variants=variants, choices=styles)


def image_texels(type_: Opaque) -> Any:
    """For an image that several resources share."""
    sizes = {"faces": 6, "height": 8, "width": 8}
    shape = [sizes.get(axis, 2) for axis in texel_axes(type_)]
    texels = np.random.default_rng(0).integers(0, 17, (*shape, 4))
    return texels / 16 if type_.kind == "float" else texels


def _hash(name: str) -> int:
    return zlib.crc32(name.encode())


def _fitted(value: Any, dimensions: tuple[int | None, ...]) -> Any:
    """An array that is sized by its highest index may be shorter or longer in one shader."""
    if isinstance(value, list):
        count = dimensions[0] or 1
        return [_fitted(value[at % len(value)], dimensions[1:]) for at in range(count)]
    for axis, size in enumerate(dimensions, 1):
        if size is not None and size != value.shape[axis]:
            value = value.take(range(size), axis, mode="wrap")
    return value


def _mixed(random: np.random.Generator, values: Any, others: Any, share: Any) -> Any:
    if not len(others):
        return values
    chosen = np.asarray(others)[random.integers(0, len(others), values.shape)]
    return np.where(random.random(values.shape) < share, chosen, values)


def _around(constants: list[float], kind: Kind) -> Any:
    """Each constant, mostly as it is, and a value on either side."""
    exact = np.clip(np.array(constants, float), -1e30, 1e30)
    gap = 1 if kind.is_integer else np.maximum(abs(exact), 1) / 64
    return np.concatenate([exact, exact, exact, exact - gap, exact + gap])


def rows_of(values: Mapping[str, Any], rows: Any) -> dict[str, Any]:
    """The inputs of some rows. Those of one row have no axis of rows."""

    def cut(value: Any) -> Any:
        if isinstance(value, list):
            return [cut(element) for element in value]
        if isinstance(value, TextureByRow):
            return value.of_rows(rows)
        return value[rows] if isinstance(value, np.ndarray) else value

    return {name: cut(value) for name, value in values.items()}
