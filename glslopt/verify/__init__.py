"""Runs two shaders on the same inputs and compares all that can be observed. This is testing."""

from glslopt.verify.checker import Baseline, Effort, compare
from glslopt.verify.verdicts import Agreement, Difference, Unverified, Verdict

__all__ = ["Agreement", "Baseline", "Difference", "Effort", "Unverified", "Verdict", "compare"]
