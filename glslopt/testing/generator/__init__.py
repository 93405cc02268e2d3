"""Writes well-typed, terminating shaders with no undefined behaviour, from a stream of choices."""

from glslopt.testing.generator.choices import Choices, SeededChoices
from glslopt.testing.generator.program import STAGES, VERSIONS, Shader, dialects, generate, targets

__all__ = [
    "STAGES",
    "VERSIONS",
    "Choices",
    "SeededChoices",
    "Shader",
    "dialects",
    "generate",
    "targets",
]
