"""Running passes in order, and the pipelines behind the optimization levels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from glslopt import passes
from glslopt.language.builtins.entries import Builtin
from glslopt.scheduler import MAX_ROUNDS as MAX_ROUNDS
from glslopt.scheduler import Observer as Observer
from glslopt.scheduler import Scheduler
from glslopt.tree.nodes import Call, Program
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass

HIGHEST_LEVEL = 2


class Pipeline(Pass):
    """Passes in order. Neighbours that set `repeats` go round until none changes anything.

    `observers` are called after each pass, with it and the program before and after. With
    `validate`, each new tree is checked, and InvalidTree names the pass that broke it.
    """

    tolerates_errors = True
    sees_all_sections = True

    def __init__(
        self, steps: Iterable[Pass], *, observers: Sequence[Observer] = (), validate: bool = False
    ) -> None:
        self.passes = list(steps)
        self.observers = [validate_after, *observers] if validate else list(observers)

    def run(self, program: Program) -> Program:
        """Raises GlslError if the shader has errors."""
        program = Scheduler(self.observers).run(self.passes, program)
        for each in program.sections or [program] if validate_after in self.observers else ():
            _read_back(each)
        return program


def validate_after(
    step: Pass, before: Program, after: Program, checks_precision: bool = True
) -> None:
    from glslopt.analysis.precision_check import check_precision_kept
    from glslopt.tree.validator import InvalidTree, validate

    if after is not before and all(d.severity != "error" for d in after.diagnostics):
        try:
            validate(after)
            if checks_precision:
                check_precision_kept(before, after)
        except InvalidTree as error:
            raise InvalidTree(f"after {type(step).__name__}: {error}") from None


def _read_back(program: Program) -> None:
    """A tree can be right by its symbols, and its text wrong by its names."""
    from glslopt.backends.printer import to_glsl
    from glslopt.frontend.parser import ParseOptions, read_program
    from glslopt.tree.validator import InvalidTree

    is_whole = not (program.conditionals or program.open_macros or program.reserved)
    if not (program.resolved and is_whole and program.version_line):
        return
    dialect = program.dialect
    options = ParseOptions(stage=dialect.stage, vulkan=dialect.vulkan)
    try:
        again = Pipeline(checking_passes()).run(read_program(to_glsl(program), options))
    except GlslError as error:
        raise InvalidTree(f"its text does not compile: {error}") from None
    if _builtins_called(again) != _builtins_called(program):
        raise InvalidTree("its text calls other functions than its tree does")


def _builtins_called(program: Program) -> set[Builtin]:
    called = [node.function for node in program.walk() if isinstance(node, Call)]
    return {function for function in called if isinstance(function, Builtin)}


def known_passes() -> dict[str, type[Pass]]:
    """Those that work on one stage, in the order of the fullest pipeline."""
    steps = checking_passes() + optimizing_passes(HIGHEST_LEVEL, fast_math=True)
    return {type(step).__name__: type(step) for step in steps} | passes.registry("minify")


def checking_passes(keep: Iterable[str] = (), keep_interface: bool = False) -> list[Pass]:
    """What every pipeline starts with."""
    generator = passes.InterfaceGenerator(tuple(keep), keep_interface)
    return [passes.DeclarationCombiner(), passes.VariableResolver(), generator]


def optimizing_passes(level: int, fast_math: bool = False) -> list[Pass]:
    if level not in range(HIGHEST_LEVEL + 1):
        raise ValueError(f"the level must be 0 to {HIGHEST_LEVEL}, not {level!r}")
    cleaning = [passes.UnusedVariableLocator(), passes.NodeRemover()]
    if level < 2:
        return cleaning * level
    return [
        *cleaning,
        # First expose the work: flat statements, no calls, no aggregates.
        passes.StatementFlattener(),
        passes.VariantSimplifier(),
        passes.Inliner(),
        passes.GlobalLocalizer(),
        passes.AggregateSplitter(),
        passes.DeclarationSinker(),
        # Before propagation, so that of two names for a value the caller's is the one that stays.
        passes.TemporaryFolder(),
        passes.ConstantFolder(),
        passes.Propagator(),
        passes.SwizzleSimplifier(),
        passes.AlgebraicSimplifier(),
        *([passes.FastMath()] if fast_math else []),
        passes.DeadBranchRemover(),
        passes.UnreachableCodeRemover(),
        *cleaning,
        passes.DeadLaneRemover(),
        passes.VectorNarrower(),
        passes.Vectorizer(),
        passes.StoreGatherer(),
        passes.VectorSplitter(),
        passes.ProductRecognizer(),
        passes.BranchHoister(),
        passes.LoopUnroller(),
        passes.InvariantHoister(),
        passes.SignatureTrimmer(),
        passes.ConditionSinker(),
        passes.VariantSimplifier(),
    ]


def named_passes(names: Iterable[str]) -> list[Pass]:
    """The passes to run after the checking ones, which run whether they are named or not."""
    known, always = known_passes(), [type(step) for step in checking_passes()]
    steps: list[Pass] = []
    for name in names:
        if name not in known:
            raise ValueError(f"unknown pass {name!r}; choose from {', '.join(known)}")
        if known[name] not in always:
            steps.append(known[name]())
    return steps
