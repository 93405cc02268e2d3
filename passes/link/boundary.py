"""Two neighbouring stages, and the shape of a rewrite that changes both."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from glslopt.analysis.analyses import Analyses
from glslopt.analysis.globals import is_whole_stage
from glslopt.passes.link.editing import Edit
from glslopt.passes.link.locations import match_locations
from glslopt.passes.link.varyings import Side, Varying
from glslopt.tree.nodes import Program, Verbatim
from glslopt.tree.symbols import Storage
from glslopt.tree.visitor import Pass


class Boundary:
    """A producer's outputs and a consumer's inputs, with the edits planned for each."""

    def __init__(self, producer: Program, consumer: Program, keep: Sequence[str] = ()) -> None:
        self.outputs = Side(producer, Storage.OUT, keep)
        self.inputs = Side(consumer, Storage.IN, keep)
        self.producer, self.consumer = Edit(producer), Edit(consumer)
        both = [*self.outputs.varyings, *self.inputs.varyings]
        loose = self.outputs.loose_names | self.inputs.loose_names
        unpaired = set(match_locations(self.outputs, self.inputs))
        kept = {
            each.key
            for each in both
            if each.is_kept or each in unpaired or not loose.isdisjoint(each.key)
        }
        # Code that we cannot read may declare an input at any location.
        is_open = "location" in loose or any(
            isinstance(node, Verbatim) for node in self.inputs.statements
        )
        for each in both:
            each.is_kept = each.key in kept or (is_open and "location" in each.layout)

    def pairs(self) -> list[tuple[Varying, Varying]]:
        """The outputs and inputs that may be reshaped together."""
        return [
            (output, twin)
            for output in self.outputs.by_key.values()
            if (twin := self.inputs.by_key.get(output.key))
            and output.is_reshapable
            and twin.is_reshapable
            and output.type is twin.type
        ]

    def replaceable_pairs(self) -> list[tuple[Varying, Varying]]:
        """Less those that feed `invariant` or `precise`, which must not depend on the partner."""
        protection = Analyses(self.inputs.program).protection
        return [pair for pair in self.pairs() if not protection.covers(pair[1].symbol)]


class LinkPass(Pass):
    """A rewrite that needs both sides of a boundary, so the linker runs it and no Pipeline can."""

    def plan(self, boundary: Boundary) -> None:
        """Add edits to `boundary.producer` and `boundary.consumer`."""
        raise NotImplementedError


def producers(ordered: Sequence[Program]) -> list[int]:
    """The places of the stages that feed the next one, with both sides known in full."""
    stages = [program.dialect.stage for program in ordered]
    return [
        at
        for at, (first, second) in enumerate(pairwise(stages))
        if stages.count(first) == stages.count(second) == 1
        and second.has_varyings
        and second not in ("task", "mesh")
        and first != "task"
        and (first != "tesc" or second == "tese")
        and is_whole_stage(ordered[at])
        and is_whole_stage(ordered[at + 1])
    ]
