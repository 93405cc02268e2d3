"""What the scheduler hands to each pass along with the program."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glslopt.analysis.analyses import Analyses
from glslopt.analysis.cost import CostModel, OperationCount
from glslopt.tree.interface import Interface
from glslopt.tree.nodes import Program

if TYPE_CHECKING:
    from glslopt.backends.glsl.size_model import SizeModel


class Context:
    """The analyses and the cost models for one shader, from the first pass to the last.

    `time` judges the optimizing passes, and `size` the minifying ones.
    """

    def __init__(self, time: CostModel | None = None, size: SizeModel | None = None) -> None:
        self.time = time or OperationCount()
        self.size = size
        self._interface: Interface | None = None
        self._latest: Analyses | None = None

    def analyses(self, program: Program, user: object) -> Analyses:
        """Of this state of the program, reusing what earlier states showed of unchanged code."""
        interface = program.require_interface(user)
        if interface is not self._interface:
            self._interface, self._latest = interface, None
        if self._latest is None or self._latest.statements is not program.statements:
            self._latest = Analyses(program, self._latest)
        return self._latest
