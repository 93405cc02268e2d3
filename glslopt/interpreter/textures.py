"""Textures and samplers as the host gives them, and laid out for lookups."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from glslopt.interpreter.errors import InputError
from glslopt.interpreter.numbers import as_numbers, checked
from glslopt.language.types import Opaque

COMPARISONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}
_FILTERS = ("nearest", "linear")
_WRAPS = ("repeat", "mirror", "clamp", "border")
_SPATIAL_AXES = {"1D": 1, "Buffer": 1, "3D": 3}


@frozen
class Sampler:
    """How a texture is read. `wrap` is one mode, or one for each of s, t and r."""

    filter: str = "linear"
    mip_filter: str = "linear"
    wrap: str | Sequence[str] = "repeat"
    compare: str = "<="  # a shadow lookup passes when `reference <= depth`
    border: Sequence[float] = (0.0, 0.0, 0.0, 0.0)

    def __attrs_post_init__(self) -> None:
        for what, choices, given in (
            ("filter", _FILTERS, (self.filter, self.mip_filter)),
            ("wrap mode", _WRAPS, self.wraps),
            ("comparison", tuple(COMPARISONS), (self.compare,)),
        ):
            for word in given:
                if word not in choices:
                    raise InputError(f"unknown {what} {word!r}; choose from {', '.join(choices)}")
        if as_numbers(self.border, "a border colour").shape != (4,):
            raise InputError("a border colour has four numbers")

    @property
    def wraps(self) -> tuple[str, ...]:
        given = tuple(self.wrap) if isinstance(self.wrap, (list, tuple)) else (str(self.wrap),)
        return (*given, *(given[-1:] or ("",)) * 3)[:3]


@frozen(eq=False)
class Levels:
    """Every level of a texture in one table, so that each lane can read its own."""

    type: Opaque
    texels: Any  # (4, texels)
    starts: Any  # (levels,)
    sizes: Any  # (spatial axes, levels), width first
    layers: int  # with each face of a cube counted
    samples: int
    origin: Any = 0  # where each lane's copy starts, if the table holds several


@frozen(eq=False)
class Texture:
    """Texels with the axes that `texel_axes` names, then one to four channels. Row 0 is t = 0.

    Bytes (uint8) stand for 0 to 1 in a float sampler. `mipmaps` is True to make the smaller levels
    by averaging, or lists them.
    """

    texels: ArrayLike
    sampler: Sampler = Sampler()
    mipmaps: bool | Sequence[ArrayLike] = False
    _prepared: dict[tuple[object, ...], Levels] = field(factory=dict, init=False, repr=False)

    def levels(self, type_: Opaque) -> Levels:
        key = (type_.kind, type_.dimension, type_.arrayed, type_.multisample, type_.shadow)
        if key not in self._prepared:
            self._prepared[key] = self._prepare(type_)
        return self._prepared[key]

    def _prepare(self, type_: Opaque) -> Levels:
        axes = spatial_axes(type_)
        chain = [rgba_texels(self.texels, type_)]
        given = [] if isinstance(self.mipmaps, bool) else list(self.mipmaps)
        if type_.multisample or type_.dimension in ("2DRect", "Buffer"):
            given = []
        elif self.mipmaps is True:
            while max(chain[-1].shape[-1 - axes : -1]) > 1:
                chain.append(_halved(chain[-1], axes))
        for level in given:
            *layers, _ = above = chain[-1].shape
            layers[-axes:] = [max(size // 2, 1) for size in layers[-axes:]]
            chain.append(rgba_texels(level, type_))
            if list(chain[-1].shape[:-1]) != layers or chain[-1].shape == above:
                raise InputError(f"mipmap level {len(chain) - 1} is not half of the level above")
        outer = chain[0].shape[: -1 - axes]
        samples = outer[-1] if type_.multisample else 1
        return Levels(
            type_,
            np.concatenate([level.reshape(-1, 4) for level in chain]).T.copy(),
            np.cumsum([0] + [level.size // 4 for level in chain[:-1]]),
            np.array([level.shape[-2 : -2 - axes : -1] for level in chain], np.int32).T,
            int(np.prod(outer)) // samples,
            samples,
        )


def texel_axes(type_: Opaque) -> tuple[str, ...]:
    """The axes of a texture's or an image's array, before that of its channels.

    The faces of a cube are +x, -x, +y, -y, +z, -z, and a cube array has six for each layer.
    """
    outer = ("faces",) if type_.dimension == "Cube" else ("layers",) * type_.arrayed
    spatial = ("depth", "height", "width")[-spatial_axes(type_) :]
    return (*outer, *("samples",) * type_.multisample, *spatial)


def spatial_axes(type_: Opaque) -> int:
    return _SPATIAL_AXES.get(type_.dimension, 2)


def blank_texels(type_: Opaque) -> Any:
    """What an unbound unit reads as: opaque black."""
    shape = [6 if axis == "faces" else 1 for axis in texel_axes(type_)]
    return np.broadcast_to([0, 0, 0, 1], (*shape, 4))


def rgba_texels(given: ArrayLike, type_: Opaque, may_have_rows: bool = False) -> Any:
    axes = texel_axes(type_)
    texels = as_numbers(given, f"a {type_}")
    if texels.ndim == len(axes):
        texels = texels[..., None]
    extra = texels.ndim - len(axes) - 1
    if not (0 <= extra <= may_have_rows and texels.size and texels.shape[-1] <= 4):
        wanted = ", ".join([*axes, "1 to 4 channels"])
        raise InputError(f"a {type_} needs the shape ({wanted}), not {np.shape(given)}")
    if type_.dimension == "Cube":
        faces, height, width, _ = texels.shape[extra:]
        if faces % 6 or (faces > 6 and not type_.arrayed) or height != width:
            raise InputError(f"a {type_} needs six square faces, not the shape {texels.shape}")
    if type_.kind == "float" and texels.dtype == np.uint8:
        texels = texels / np.float32(255)
    texels = checked(texels, type_.kind, f"a {type_}")
    rgba = np.zeros((*texels.shape[:-1], 4), texels.dtype)
    rgba[..., 3] = 1
    rgba[..., : texels.shape[-1]] = texels
    return rgba


def _halved(level: Any, axes: int) -> Any:
    """Each new texel is a linear lookup at its centre, which for an even size averages two."""
    smaller = level
    for axis in range(-1 - axes, -1):
        size = level.shape[axis]
        centres = (np.arange(max(size // 2, 1)) + 0.5) * size / max(size // 2, 1) - 0.5
        low = centres.astype(int)
        weight = (centres - low).reshape(-1, *[1] * (-1 - axis))
        high = np.minimum(low + 1, size - 1)
        smaller = smaller.take(low, axis) * (1 - weight) + smaller.take(high, axis) * weight
    return smaller.astype(level.dtype)
