"""Runs bytecode on the CPU, many invocations at once."""

from glslopt.backends.bytecode import Port, Unsupported
from glslopt.interpreter.errors import Hazard, InputError, StepLimitExceeded
from glslopt.interpreter.interpreter import Interpreter
from glslopt.interpreter.rendering import render
from glslopt.interpreter.results import Event, Result, Vertices
from glslopt.interpreter.textures import Sampler, Texture, texel_axes

__all__ = [
    "Event",
    "Hazard",
    "InputError",
    "Interpreter",
    "Port",
    "Result",
    "Sampler",
    "StepLimitExceeded",
    "Texture",
    "Unsupported",
    "Vertices",
    "render",
    "texel_axes",
]
