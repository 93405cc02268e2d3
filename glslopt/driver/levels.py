"""Which passes run, and in what order, for each level and for the options that replace one."""

from __future__ import annotations

from collections.abc import Iterable

from glslopt import passes
from glslopt.options import HIGHEST_LEVEL, Goals
from glslopt.tree.visitor import Pass


def users_passes(goals: Goals, repeats: bool) -> list[Pass]:
    steps = list(goals.extra_passes)
    if goals.plugins:
        from glslopt.driver.plugins import load_plugins

        steps += load_plugins(goals.plugins)
    return [step for step in steps if step.repeats == repeats]


def passes_for(goals: Goals) -> list[Pass]:
    """What runs after the checking passes, and after those of the user's that run once."""
    steps = users_passes(goals, repeats=True)
    if goals.passes is not None:
        return steps + named_passes(goals.passes)
    if goals.minify and goals.level == HIGHEST_LEVEL:
        from glslopt.driver.minifier import Minifier

        return [*steps, Minifier(goals.fast_math, goals.rename_interface)]
    return steps + optimizing_passes(goals.level, goals.fast_math)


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
        passes.BranchJoiner(),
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
