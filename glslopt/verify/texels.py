"""Makes up the contents of textures and images."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from glslopt.interpreter.textures import Levels, Texture
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.types import Opaque

STYLES = ("colours", "signed", "large", "negative", "special")


def texels_in_style(
    style: str,
    kind: str,
    shape: Sequence[int],
    special: Sequence[float],
    random: np.random.Generator,
) -> Any:
    """All are of one style, so that even a shader that reads a single texel meets each."""
    shape, scale = (*shape, 4), 16 if kind == "float" else 1
    if style == "special":
        texels = np.clip(special, -(2**31), 2**31 - 1)[random.integers(0, len(special), shape)]
    elif style in ("large", "negative"):
        texels = np.round(2 ** random.uniform(0, 20 if kind == "float" else 31, shape), 1) + 0.5
        texels = np.minimum(texels, 2**31 - 1) if style == "large" else 1 - texels
    else:
        texels = random.integers(*(0, 17) if style == "colours" else (-32, 33), shape) / scale
    return (abs(texels) if kind == "uint" else texels).astype(DTYPES[kind])


@frozen(eq=False)
class TextureByRow(Texture):
    """Textures of one shape, of which each row has one."""

    variants: Sequence[Texture] = field(kw_only=True)
    choices: Any = field(kw_only=True)

    def of_rows(self, rows: Any) -> Texture:
        choices = self.choices[rows]
        if np.ptp(choices) == 0:
            return self.variants[int(np.ravel(choices)[0])]
        return evolve(self, choices=choices)

    def _prepare(self, type_: Opaque) -> Levels:
        each = [variant.levels(type_) for variant in self.variants]
        return evolve(each[0], texels=np.hstack([levels.texels for levels in each]))

    def levels_for(self, type_: Opaque, rows: Any) -> Levels:
        levels = self.levels(type_)
        size = levels.texels.shape[1] // len(self.variants)
        return evolve(levels, origin=self.choices[rows] * size)
