"""What can go wrong in a run."""

from __future__ import annotations

from enum import IntFlag

from glslopt.tree.source import GlslError


class InputError(ValueError):
    """An input has a name that the shader does not take, or a value that does not fit."""


class StepLimitExceeded(GlslError):
    """The shader was still running after the most instructions allowed."""


class Hazard(IntFlag):
    """Something whose result GLSL leaves undefined."""

    INDEX = 1
    INTEGER_DIVISION = 2
    FLOAT_DIVISION = 4
    SHIFT = 8
    CONVERSION = 16
    DOMAIN = 32
    DERIVATIVE = 64
    BARRIER = 128
    VERTEX_LIMIT = 256
    STEP_LIMIT = 512
    SUBGROUP = 1024


DESCRIPTIONS = {
    Hazard.INDEX: "an index is out of range",
    Hazard.INTEGER_DIVISION: "an integer is divided by zero, overflows, or is negative in '%'",
    Hazard.FLOAT_DIVISION: "a float is divided by zero",
    Hazard.SHIFT: "a shift count is negative, or not less than the number of bits",
    Hazard.CONVERSION: "a float does not fit the integer type that it is converted to",
    Hazard.DOMAIN: "a built-in function is called outside its domain",
    Hazard.DERIVATIVE: "a derivative is taken where only part of the quad is running",
    Hazard.BARRIER: "only part of the group reaches a barrier",
    Hazard.VERTEX_LIMIT: "more vertices are emitted than 'max_vertices' allows",
    Hazard.STEP_LIMIT: "still running at the step limit; is this an endless loop?",
    Hazard.SUBGROUP: "a subgroup operation reads an invocation that is not running it",
}
