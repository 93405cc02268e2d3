"""Plain GLSL in place of what running a shader would not show. Both compared texts get it."""

from __future__ import annotations

import re
from typing import NamedTuple

from glslopt.testing.generator import Shader


class _StandIn(NamedTuple):
    sign: str  # in a generated shader that needs it
    use: str
    replacement: str
    prelude: str


_STAND_INS = (
    # Each volatile read is counted in a buffer, so one that is dropped or merged shows.
    _StandIn(
        "volatile buffer Clock",
        r"(?<!float )\bticks\b",
        "counted_read(ticks)",
        """layout(std430, binding = 20) buffer CountedReads { highp int read_count; };
        highp float counted_read(highp float x) { atomicAdd(read_count, 1); return x; }""",
    ),
    # The sampler is on the texture behind the image, so a fetch that passes a store shows.
    _StandIn(
        "sampler2D mirror",
        r"\btexelFetch\(mirror,",
        "FETCH_CANVAS(",
        "#define FETCH_CANVAS(place, level) imageLoad(canvas, place)",
    ),
    # Sampling in a derivative group needs all its members there, as a barrier does.
    _StandIn(
        "GL_NV_compute_shader_derivatives",
        r"\btexture\(",
        "SAMPLE_TOGETHER(",
        "#define SAMPLE_TOGETHER(image, place) (barrier(), textureLod(image, place, 0.0))",
    ),
)
_HEADER = re.compile(r"(\s*#\s*(version|extension)\b.*\n)*")


def with_stand_ins(text: str, original: Shader) -> str:
    """`text` is the original shader, or what passes made of it."""
    for each in _STAND_INS if original.is_generated else ():
        if each.sign in original.source and (header := _HEADER.match(text)):
            code = re.sub(each.use, each.replacement, text[header.end() :])
            text = f"{header[0]}{each.prelude}\n{code}"
    return text
