"""What `glslopt precision` reports."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import asdict, field, frozen

from glslopt.analysis.evaluation_precision import Holder, heeds_precision
from glslopt.interpreter import InputError
from glslopt.precision.blame import Fault, as_highp, find_cure, find_faults
from glslopt.precision.declarations import name_of, places
from glslopt.precision.experiment import Bench, Experiment
from glslopt.precision.lowering import as_mediump, choose_lowerings, share_in_half
from glslopt.precision.ranges import Range, check_names
from glslopt.precision.search import Progress
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import Diagnostic, GlslError, Span
from glslopt.tree.symbols import Storage, Symbol

_QUOTED_LENGTH = 60


@frozen
class Harm:
    """An operation at which 16 bits begin to move an output too far."""

    diagnostic: Diagnostic
    operation: str
    cause: str
    cure: tuple[str, ...]  # what to declare highp
    moved: float  # the share of cases that it spoils


@frozen
class Lowering:
    """A highp declaration that could be mediump."""

    name: str
    file: str
    line: int
    column: int
    is_uniform: bool  # then each stage that declares it must say the same


@frozen(eq=False)
class PrecisionReport:
    harms: tuple[Harm, ...]
    lowerings: tuple[Lowering, ...]
    assumed: Mapping[str, str]  # for each input whose range was not stated
    tolerance: float
    cases: int
    moved: float  # the share of cases in which an output moves by more than the tolerance
    share: float  # of the floating-point operations, that run in 16 bits
    share_if_lowered: float
    untested_lines: tuple[int, ...]  # with 16-bit operations that no case reached
    _experiment: Experiment = field(repr=False)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple([harm.diagnostic for harm in self.harms])

    def picture(self) -> Any:
        """(height, width, RGB) bytes: a fragment shader in 32 bits, in 16, and the difference."""
        from glslopt.precision.picture import side_by_side

        return side_by_side(self._experiment)

    def to_json(self) -> dict[str, Any]:
        whole = asdict(self, filter=lambda attribute, _: attribute.name != "_experiment")
        for harm in whole["harms"]:
            place = harm.pop("diagnostic")
            harm |= {key: place[key] for key in ("file", "line", "column", "message")}
        return whole

    def __str__(self) -> str:
        """All but the warnings."""
        lines = []
        if self.assumed:
            lines.append("assumed, for lack of a range:")
            for text in dict.fromkeys(self.assumed.values()):
                names = ", ".join([name for name, own in self.assumed.items() if own == text])
                lines += textwrap.wrap(
                    f"{names}: {text}", 100, initial_indent="  ", subsequent_indent="    "
                )
        lines.append(
            f"16 bits {'harm' if self.harms else 'do not harm'} the result: an output moves by "
            f"more than {self.tolerance:.3g} in {self.moved:.1%} of {self.cases:,} cases"
        )
        if self.untested_lines:
            lines.append(f"  no case reached line {', '.join(map(str, self.untested_lines))}")
        lines += ["could be mediump:"] * bool(self.lowerings)
        for each in self.lowerings:
            note = " (in every stage that declares it)" * each.is_uniform
            lines.append(f"  {each.file}:{each.line}:{each.column}: {each.name}{note}")
        then = f", and {self.share_if_lowered:.0%} would then" * bool(self.lowerings)
        return "\n".join([*lines, f"{self.share:.0%} of the arithmetic runs in 16 bits{then}"])


def advise(
    program: Program,
    ranges: Mapping[str, Range],
    tolerance: float,
    fixed: Mapping[str, Any] | None = None,
    show_progress: Callable[[int, int], object] | None = None,
) -> PrecisionReport:
    """Of a checked program. Raises GlslError, and InputError for ranges that do not fit it."""
    if program.sections:
        start = Span(program.sections[0].source, 0, 0)
        raise GlslError.at(start, "this source has several stages; analyse one at a time")
    if not heeds_precision(program):
        raise InputError(f"precision has no effect in {program.dialect}, only in ES and Vulkan")
    with deep_recursion():
        bench, progress = Bench(program, ranges, tolerance, fixed), Progress(show_progress)
        check_names(ranges, bench.module.inputs)
        experiment = Experiment(bench, 0)
        cure = find_cure(experiment, progress)
        faults = list(find_faults(experiment, cure))
        lowered = choose_lowerings(experiment, as_highp(cure), progress)
        spans = places(program)
        return PrecisionReport(
            tuple(map(_harm, faults)),
            tuple(
                sorted(
                    [_lowering(each, spans[each]) for each in lowered],
                    key=lambda each: (each.file, each.line, each.column),
                )
            ),
            bench.sampling.assumed,
            tolerance,
            int(experiment.is_defined.sum()),
            experiment.moved(bench.letters({})),
            share_in_half(experiment, {}),
            share_in_half(experiment, as_mediump(lowered)),
            _untested_lines(experiment),
            experiment,
        )


def _harm(fault: Fault) -> Harm:
    node = fault.node
    if isinstance(node, nodes.Return) and node.value:
        node = node.value
    text = node.name if isinstance(node, nodes.Variable) else " ".join(node.span.text.split())
    text = text if len(text) <= _QUOTED_LENGTH else f"{text[: _QUOTED_LENGTH - 3]}..."
    message = f"'{text}' {fault.reading}; {_remedy(fault.cure)}"
    names = tuple(dict.fromkeys(map(name_of, fault.cure)))
    return Harm(
        Diagnostic.at(node.span, message, "warning"), text, str(fault.reading), names, fault.moved
    )


def _remedy(cure: Sequence[Holder]) -> str:
    given = [each for each in cure if isinstance(each, Symbol) and each.builtin]
    steps = [f"use a highp variable in place of '{each.name}'" for each in given]
    names = list(dict.fromkeys([f"'{name_of(each)}'" for each in cure if each not in given]))
    if names:
        listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
        steps.append(f"declare {listed} highp")
    return ", and ".join(steps) or "give it a highp operand"


def _lowering(holder: Holder, span: Span) -> Lowering:
    is_uniform = isinstance(holder, Symbol) and holder.storage is Storage.UNIFORM
    is_uniform |= isinstance(holder, tuple) and holder[0].is_block
    return Lowering(name_of(holder), span.source.name, span.line, span.column, is_uniform)


def _untested_lines(experiment: Experiment) -> tuple[int, ...]:
    module, executed = experiment.bench.module, experiment.executed
    letters = module.precisions or ""
    lines = set[int]()
    for routine in module.routines:
        addresses = range(routine.start, routine.end)
        if not executed.keys().isdisjoint(addresses):
            missed = [at for at in addresses if letters[at] != "h" and at not in executed]
            lines.update([module.code[at].span.line for at in missed])
    return tuple(sorted(lines))
