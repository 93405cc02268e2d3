"""Images: texels that a shader loads and stores, rounded to the declared format."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glslopt.interpreter.lanes import ALL, converted
from glslopt.interpreter.textures import rgba_texels, spatial_axes, texel_axes
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.builtins.kernels_linear import Component, Components, choose
from glslopt.language.types import Opaque

# The bits of each channel, where they are not all the same. A small float has no sign.
_PACKED_FORMATS = {"rgb10_a2": (10, 10, 10, 2), "r11f_g11f_b10f": (11, 11, 10)}


class Image:
    def __init__(self, given: ArrayLike, type_: Opaque, format_: str) -> None:
        self.type = type_
        self.format = format_ or "rgba32f"
        self.bits = _channel_bits(self.format)
        self.texels = rgba_texels(given, type_, may_have_rows=True).astype(np.float64)
        self.shape = self.texels.shape[-1 - len(texel_axes(type_)) : -1]
        self.rows = len(self.texels) if self.texels.ndim > len(self.shape) + 1 else None
        self.texels[..., len(self.bits) :] = (0, 0, 0, 1)[len(self.bits) :]
        with np.errstate(all="ignore"):
            self.store(slice(None), *self.texels.reshape(-1, 4).T)

    def contents(self) -> Any:
        return self.texels[..., : len(self.bits)].astype(DTYPES[self.type.kind])

    def size(self) -> Components:
        sizes = self.shape[: -1 - spatial_axes(self.type) : -1]
        if self.type.arrayed:
            sizes += (self.shape[0] // (6 if self.type.dimension == "Cube" else 1),)
        return tuple(map(np.int32, sizes))

    def samples(self) -> Components:
        return (np.int32(self.shape[-3]),)

    def locate(self, rows: Any, position: Components, sample: Components = ()) -> tuple[Any, Any]:
        """Each lane's texel, and whether it lies inside the image."""
        indices = [*position[:2], *sample, *position[2:]][::-1]
        texel, inside = rows if (self.rows or 1) > 1 else np.intp(0), ALL
        for index, size in zip(indices, self.shape, strict=True):
            inside = inside & (index >= 0) & (index < size)
            texel = texel * size + np.minimum(np.maximum(index, 0), size - 1)
        return texel, inside

    def load(self, texel: Component, inside: Component) -> Components:
        scalar = DTYPES[self.type.kind]
        channels = self.texels.reshape(-1, 4).T
        return tuple([converted(choose(inside, channel[texel], 0), scalar) for channel in channels])

    def store(self, texel: Any, *channels: Any) -> None:
        for number, bits in enumerate(self.bits):
            self.texels.reshape(-1, 4)[texel, number] = self._rounded(channels[number], bits)

    def _rounded(self, x: Any, bits: int) -> Any:
        if bits == 32:
            return x
        if self.type.kind != "float":
            low = -(1 << bits - 1) if self.type.kind == "int" else 0
            return np.clip(x, low, low + (1 << bits) - 1)
        if self.format.endswith("f"):
            if bits == 16:
                return x.astype(np.float16)
            pattern = np.maximum(x, 0).astype(np.float16).view(np.uint16)
            return (pattern >> 15 - bits << 15 - bits).view(np.float16)
        is_signed = self.format.endswith("snorm")
        scale = (1 << bits - is_signed) - 1
        return np.rint(np.fmin(np.fmax(x, -1.0 * is_signed), 1) * scale) / scale


def _channel_bits(format_: str) -> tuple[int, ...]:
    if packed := _PACKED_FORMATS.get(format_.removesuffix("ui")):
        return packed
    parts = re.match(r"(r|rg|rgba)(8|16)", format_)
    return (int(parts[2]),) * len(parts[1]) if parts else (32,) * len(re.split(r"\d", format_)[0])
