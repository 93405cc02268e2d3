"""Generated shaders, and checks that passes leave what they compute alone."""

from typing import TYPE_CHECKING

from glslopt.testing.assertions import assert_equivalent, assert_sound
from glslopt.testing.findings import Finding, FuzzReport
from glslopt.testing.fuzzer import fuzz
from glslopt.testing.generator import Shader

if TYPE_CHECKING:
    from glslopt.testing.strategies import shaders
else:

    def __getattr__(name):
        """Only `shaders` needs Hypothesis, which is an extra."""
        if name != "shaders":
            raise AttributeError(f"module 'glslopt.testing' has no attribute {name!r}")
        from glslopt.testing.strategies import shaders

        return shaders


__all__ = [
    "Finding",
    "FuzzReport",
    "Shader",
    "assert_equivalent",
    "assert_sound",
    "fuzz",
    "shaders",
]
