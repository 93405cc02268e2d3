"""Draws two forms of an ES fragment shader on llvmpipe, which computes mediump in 16 bits."""

import re

import numpy as np

import glslopt
from glslopt.interpreter import Texture, texel_axes
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.types import Opaque
from glslopt.precision.experiment import distance
from glslopt.precision.ranges import guess
from tests.mesa_drawing import draw

SIZE = 64
_DEFAULTS = "precision highp int; precision highp sampler2D; precision highp samplerCube;"
# The drawing helper fills plain uniforms only.
_BLOCK = re.compile(r"(?:layout\(.*\) )?uniform \w+ {([^}]*)};")


def raised(source):
    """With highp everywhere. Lines keep their numbers."""
    source = re.sub(r"\b(lowp|mediump)\b", "highp", source)
    return re.sub(r"precision\s+highp\s+float\s*;", rf"\g<0> {_DEFAULTS}", source)


def pixel_errors(expected, found, draws, texture_width=16):
    """How far each pixel moves, on inputs in their assumed ranges and on textures of noise."""
    module = glslopt.to_bytecode(glslopt.check(expected, stage="frag"))
    random, errors = np.random.default_rng(1), []
    sources = [_BLOCK.sub(_as_plain_uniforms, each) for each in (expected, found)]
    for _ in range(draws):
        uniforms, planes = _inputs(module, random, texture_width)
        before, after = [
            draw(text, (SIZE, SIZE), uniforms, _declared(planes, text))[0] for text in sources
        ]
        errors.append(distance(before, after).max(axis=2))
    return np.array(errors)


def _as_plain_uniforms(block):
    return re.sub(r"(?m)^[ \t]+(?=\w)", "uniform ", block[1])


def _declared(planes, source):
    return {name: plane for name, plane in planes.items() if re.search(rf"\b{name}\b", source)}


def _inputs(module, random, texture_width):
    uniforms, planes = {}, {}
    for port in [port for port in module.inputs if port.used and not port.name.startswith("gl_")]:
        if isinstance(port.type, Opaque):
            sides = {"faces": 6, "width": 16 if port.type.dimension == "Cube" else texture_width}
            shape = [sides.get(axis, 16) for axis in texel_axes(port.type)]
            uniforms[port.name] = port.type, Texture(random.random((*shape, 4)))
            continue
        lanes = guess(port).lanes
        low, high = np.array([lanes[min(at, len(lanes) - 1)] for at in range(port.type.size)]).T
        if port.role == "input":
            # A plane through the middle of the range, which touches its ends at two corners.
            share = random.uniform(-1, 1, port.type.size)
            slopes = (high - low) * [share, (1 - abs(share)) * random.choice([-1, 1], len(share))]
            start = (low + high - slopes.sum(axis=0)) / 2
            planes[port.name] = port.type.name, list(zip(start, *slopes, strict=True))
        else:
            values = random.uniform(
                low, high + (not port.type.is_floating), (*port.dimensions, len(low))
            )
            values = values if port.type.is_floating else np.floor(values)
            uniforms[port.name] = values.astype(DTYPES[port.type.kind])
    return uniforms, planes
