"""One program's share of a batch, and what a worker does with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from attrs import evolve, frozen

from glslopt.analysis.globals import main_of
from glslopt.backends.glsl.readable import to_glsl
from glslopt.driver.batch.outcomes import Outcome, Output
from glslopt.driver.building import build
from glslopt.driver.builds import Result
from glslopt.driver.emitting import emit, encode, to_source_map
from glslopt.driver.faults import describe_fault
from glslopt.driver.kept_names import unmatched_globs
from glslopt.driver.shortfalls import strict_errors
from glslopt.options import Goals, SourceText
from glslopt.passes import MistakeFinder
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass


@frozen(kw_only=True)
class Wanted:
    """What to keep of each result, before its tree is dropped."""

    form: str | None = "glsl"  # None for no output at all
    reflection: bool = False
    source_map: bool = False
    stats: bool = False
    mistakes: bool = False  # also warn of what is valid but seldom meant
    strict: bool = False  # a warning or a shortfall is an error
    print_after: tuple[str, ...] = ()


@frozen
class Task:
    """Everything that an outcome depends on, but for the files that the sources include."""

    sources: tuple[SourceText, ...]
    goals: Goals
    wanted: Wanted = Wanted()
    surveys_names: bool = False  # report the interface's names even without renaming them

    @property
    def name(self) -> str:
        return ", ".join(source.options.name for source in self.sources)


def perform_all(tasks: Sequence[Task]) -> list[Outcome]:
    return [perform(task) for task in tasks]


def perform(task: Task) -> Outcome:
    """Never raises, so that one bad shader stops no other."""
    notes: list[str] = []
    try:
        outcome = _perform(task, notes)
    except GlslError as error:
        outcome = Outcome(error=str(error), diagnostics=error.diagnostics)
    except Exception as error:
        from glslopt.backends.name_map import NameMapError

        if isinstance(error, NameMapError):
            outcome = Outcome(error=f"{task.name}: error: {error}")
        elif task.goals.has_users_passes:
            from glslopt.driver.plugins import describe

            outcome = Outcome(error=f"{task.name}: error: with the extra passes: {describe(error)}")
        else:
            outcome = Outcome(error=describe_fault(error, task.name), is_fault=True)
    return evolve(outcome, notes=tuple(notes))


def unmatched_in_batch(tasks: Sequence[Task], outcomes: Sequence[Outcome]) -> list[str]:
    """The `keep` globs that match in no program. One that failed may have held a match."""
    asked = Counter(glob for task in tasks for glob in dict.fromkeys(task.goals.keep))
    missed = Counter(glob for outcome in outcomes for glob in set(outcome.unmatched_globs))
    return [glob for glob in asked if missed[glob] == asked[glob]]


def digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(encode(text)).hexdigest()


def _perform(task: Task, notes: list[str]) -> Outcome:
    def show(step: Pass, before: Program, after: Program) -> None:
        if type(step).__name__ in task.wanted.print_after:
            notes.append(f"// {after.source.name} after {type(step).__name__}\n{to_glsl(after)}")

    built = build(task.sources, task.goals, [show])
    numbered = [(number, result) for number, results in enumerate(built) for result in results]
    results = [result for _, result in numbered]
    if task.wanted.stats:
        notes += [f"{result.program.source.name}:\n{result.stats}" for result in results]
    if task.goals.verify:
        notes.append(f"{task.name}: {results[0].verdict}")
    programs = [result.program for result in results]
    if task.wanted.mistakes:
        programs = [MistakeFinder().run(program) for program in programs]
    diagnostics = tuple(dict.fromkeys(each for program in programs for each in program.diagnostics))
    if task.wanted.strict and (errors := strict_errors(results, diagnostics)):
        raise GlslError(errors)
    uses, fixed = Counter[str](), set[str]()
    if task.surveys_names or task.goals.rename_interface:
        for names in [result.interface_names for result in results]:
            uses.update(names.uses)
            fixed |= names.fixed
    return Outcome(
        outputs=tuple(_output(number, result, task.wanted) for number, result in numbered),
        diagnostics=diagnostics,
        lookups={
            path: digest(source.text) if source else None
            for result in results
            for path, source in result.program.lookups
        },
        uses=dict(uses),
        fixed=tuple(sorted(fixed)),
        unmatched_globs=unmatched_globs(task.goals.keep, results),
    )


def _output(number: int, result: Result, wanted: Wanted) -> Output:
    return Output(
        source=number,
        stage=result.stage,
        data=emit(result, wanted.form) if wanted.form else b"",
        names=result.names,
        reflection=result.reflection if wanted.reflection else None,
        source_map=to_source_map(result) if wanted.source_map else None,
        has_main=main_of(result.program) is not None,
        legal_comments=result.legal_comments,
    )
