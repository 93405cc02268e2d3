"""Comparing a shader with one to which a pass has added uniforms, as for a fade or a tint."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from glslopt.language.types import Numeric
from glslopt.tree.nodes import Program
from glslopt.verify import Baseline, Difference, Verdict
from glslopt.verify.checker import Links
from glslopt.verify.subject import Subject


class _AddedUniforms(Links):
    """Sets every lane of those that only the second shader has."""

    def __init__(self, value: int, original: Program) -> None:
        self.value, self.known, self.names = value, _uniforms(original), set[str]()

    def connect(self, programs: Sequence[Program], stages: list[Subject], is_first: bool) -> None:
        if not is_first:
            self.names = _uniforms(programs[0]) - self.known
            stages[0].fixed = {
                port.name: np.full(port.shape, self.value)
                for port in stages[0].module.inputs
                if (port.alias or port.name.partition(".")[0]) in self.names
                if isinstance(port.type, Numeric)
            }


def _uniforms(program: Program) -> set[str]:
    return {symbol.name for symbol in program.require_interface(program).uniforms}


def compare_when_neutral(baseline: Baseline, other: Program, *, exact: bool) -> Verdict:
    """The two must agree with the added uniforms all at 1, as factors, or all at 0, as terms."""
    usual, differences = baseline.links, []
    try:
        for value in (1, 0):
            baseline.links = added = _AddedUniforms(value, baseline.program)
            verdict = baseline.compare(other, exact=exact)
            if not (added.names and isinstance(verdict, Difference)):
                return verdict
            differences.append(verdict)
    finally:
        baseline.links = usual
    names = ", ".join([f"'{name}'" for name in sorted(added.names)])
    return evolve(differences[0], reason=f"with {names} at 0, and at 1: {differences[0].reason}")
