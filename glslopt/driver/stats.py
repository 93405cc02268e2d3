"""Figures on a shader before and after, and which passes made the difference."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import astuple, evolve, frozen

from glslopt.analysis.cost import Cost, program_cost
from glslopt.analysis.protection import outside_expressions
from glslopt.backends.glsl.readable import to_glsl
from glslopt.tree.nodes import Function, Program, Verbatim
from glslopt.tree.source import Span
from glslopt.tree.visitor import Pass


@frozen
class Figures:
    """Work as written, from `main`: both arms of a branch, a loop's body once, a call in full."""

    operations: int
    texture_reads: int
    bytes: int


@frozen
class Stats:
    before: Figures
    after: Figures
    saved_by: dict[str, Figures]  # for each pass that changed something; negative if it added
    conditionals: int = 0  # those of the input that stay open
    kept_as_text: int = 0  # of those, the ones that are or hold code that could not be modelled
    as_written: tuple[str, ...] = ()  # the functions that could not be modelled

    def __str__(self) -> str:
        rows = {"before": self.before, **self.saved_by, "after": self.after}
        lines = [f"{'':28}{'operations':>11}{'texture reads':>15}{'bytes':>9}"]
        for name, row in rows.items():
            sign, form = (-1, "+") if name in self.saved_by else (1, "")
            cells = (row.operations, 11), (row.texture_reads, 15), (row.bytes, 9)
            lines.append(f"{name:28}" + "".join(f"{sign * n:>{form}{size}}" for n, size in cells))
        if self.conditionals:
            lines.append(
                f"open conditionals: {self.conditionals}, kept as text: {self.kept_as_text}"
            )
        if self.as_written:
            lines.append(f"left as written: {', '.join(self.as_written)}")
        return "\n".join(lines)


def measure(history: Sequence[tuple[Pass, Program]], code: str) -> Stats:
    """`history` has each pass that changed the typed tree with its result, the resolver first."""
    source = history[0][1].source.text
    figures = [_figures(program_cost(program), to_glsl(program)) for _, program in history]
    before = _figures(program_cost(history[0][1]), source)
    names = ["(reprinting)", *(type(step).__name__ for step, _ in history[1:])]
    if (last := _figures(program_cost(history[-1][1]), code)) != figures[-1]:
        names, figures = [*names, "(minifying)"], [*figures, last]
    saved: dict[str, Figures] = {}
    for name, old, new in zip(names, [before, *figures], figures, strict=False):
        total = saved.get(name, Figures(0, 0, 0))
        saved[name] = Figures(
            total.operations + old.operations - new.operations,
            total.texture_reads + old.texture_reads - new.texture_reads,
            total.bytes + old.bytes - new.bytes,
        )
    original = history[0][1]
    return Stats(before, figures[-1], saved, len(set(original.conditionals)), _kept(original))


def total(parts: Sequence[Stats], code: str) -> Stats:
    """Of the stages of one file. Each pass's bytes count shared text once for each stage."""

    def add(rows: Sequence[Figures]) -> Figures:
        return Figures(*map(sum, zip(*map(astuple, rows), strict=True)))

    names = dict.fromkeys(name for part in parts for name in part.saved_by)
    return Stats(
        evolve(add([part.before for part in parts]), bytes=parts[0].before.bytes),
        evolve(add([part.after for part in parts]), bytes=_figures(Cost(), code).bytes),
        {n: add([part.saved_by[n] for part in parts if n in part.saved_by]) for n in names},
        sum(part.conditionals for part in parts),
        sum(part.kept_as_text for part in parts),
        tuple([name for part in parts for name in part.as_written]),
    )


def _kept(program: Program) -> int:
    """The conditionals that kept code overlaps, and the innermost one around each piece of it."""
    kept: set[Span] = set()
    for node in outside_expressions(program):
        is_untyped = isinstance(node, Function) and not node.fully_typed
        if is_untyped or isinstance(node, Verbatim) or getattr(node, "is_opaque", False):
            source, start, end = node.span
            near = [
                s
                for s in program.conditionals
                if s.source is source and s.start < end and start < s.end
            ]
            around = [span for span in near if span.start <= start and end <= span.end]
            kept.update(set(near) - set(around), sorted(around, key=lambda span: span.start)[-1:])
    return len(kept)


def _figures(cost: Cost, text: str) -> Figures:
    return Figures(cost.operations, cost.texture_reads, len(text.encode("utf-8", "replace")))
