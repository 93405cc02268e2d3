"""What a fuzz run reports, and how a failure is cut down for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from attrs import evolve, frozen

from glslopt.passes import NodeRemover
from glslopt.testing.generator import Shader
from glslopt.testing.properties import Violation, crash_on, violation_in
from glslopt.testing.shrinking import shrink
from glslopt.tree.visitor import Pass
from glslopt.verify import Effort


@frozen
class Finding:
    problem: str
    shader: Shader
    passes: tuple[str, ...]  # the fewest that still show it, in order
    output: str
    seed: int
    example: int
    origin: str = ""  # the user's shader that it comes from, if it was not generated

    def __str__(self) -> str:
        passes = f"passes: {','.join(self.passes)}\n" if self.passes else ""
        origin = f", from {self.origin}" if self.origin else ""
        output = f"\n// after\n{self.output}" if self.output else ""
        return (
            f"{self.problem}\n{passes}seed {self.seed}, example {self.example}{origin}\n\n"
            f"// before ({self.shader.stage})\n{self.shader.source}{output}"
        ).rstrip("\n")


@frozen
class FuzzReport:
    examples: int
    compared: int  # examples that ran in the interpreter and agreed
    fired: dict[str, int]  # for each pass, the examples that it changed or warned of
    finding: Finding | None
    notes: tuple[str, ...] = ()  # on seeds that are invalid, cannot run or were not reached

    @property
    def never_fired(self) -> list[str]:
        """The passes of which the run shows nothing."""
        return [name for name, count in self.fired.items() if not count]

    def __str__(self) -> str:
        summary = f"nothing found in {self.examples:,} shaders; {self.compared:,} were compared"
        idle = [f"{name} never fired, so it was not tested" for name in self.never_fired]
        return "\n".join(
            [*self.notes, *([str(self.finding)] if self.finding else [summary, *idle])]
        )


class Failure(NamedTuple):
    shader: Shader
    steps: list[Pass] | None  # None when the text is damaged
    violation: Violation
    effort: Effort | None  # None if it cannot be tried again
    origin: str = ""


def finding_of(failure: Failure, seed: int, number: int, shrinks: bool) -> Finding:
    shader, steps, violation, effort, origin = failure
    if effort is None:
        return Finding(str(violation), shader, (), violation.output, seed, number, origin)

    def test(candidate: Shader, steps: list[Pass] | None, explains: bool) -> Violation | None:
        if steps is None:
            return crash_on(candidate)
        return violation_in(
            candidate,
            steps,
            evolve(effort, explains=explains),
            each_tree=each_tree,
            asks_glslang=violation.kind.startswith("glslang"),
        )

    def fails(candidate: Shader, steps: list[Pass] | None) -> bool:
        found = test(candidate, steps, False)
        return found is not None and found.kind == violation.kind

    # Validating each tree names the pass at fault, unless only the whole run shows the fault.
    each_tree = violation.kind == "invalid tree"
    if each_tree and not fails(shader, steps):
        each_tree = False
    if shrinks:
        steps = steps and _fewest(steps, partial(fails, shader))
        # Any cut can make a shader invalid, so that failure would shrink to another one.
        if violation.kind != "input refused":
            shader = shrink(shader, lambda candidate: fails(candidate, steps))
        steps = steps and _fewest(steps, partial(fails, shader))
    violation = test(shader, steps, True) or violation
    names = tuple([type(step).__name__ for step in steps or ()])
    return Finding(str(violation), shader, names, violation.output, seed, number, origin)


def _fewest(steps: Sequence[Pass], fails: Callable[[list[Pass]], bool]) -> list[Pass]:
    kept: list[list[Pass]] = []
    for step in steps:
        if kept and isinstance(step, NodeRemover):
            kept[-1].append(step)
        else:
            kept.append([step])
    for unit in [[], *kept]:
        if fails(unit):
            return unit
    for number in reversed(range(len(kept))):
        fewer = kept[:number] + kept[number + 1 :]
        if fails([step for unit in fewer for step in unit]):
            kept = fewer
    return [step for unit in kept for step in unit]
