"""`--lower-precision`: the search, the rewrite, and the passes once more."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from glslopt.backends.bytecode import Unsupported, to_bytecode
from glslopt.driver.builds import Build, Result
from glslopt.driver.levels import passes_for
from glslopt.driver.scheduler import Observer
from glslopt.interpreter import InputError, StepLimitExceeded
from glslopt.options import Goals
from glslopt.passes import InterfaceGenerator
from glslopt.passes.scalar.precision_lowerer import PrecisionLowerer
from glslopt.precision.blame import as_highp, find_cure
from glslopt.precision.experiment import Bench, Experiment
from glslopt.precision.lowering import choose_lowerings
from glslopt.precision.ranges import check_names, stated_lanes
from glslopt.precision.search import Progress
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import GlslError, Span


def before_lowering(goals: Goals) -> Goals:
    """Minifying comes afterwards, since it lets unrelated values share a variable."""
    return evolve(goals, minify=False, rename_interface=False, name_map=None)


def lowered(results: Sequence[Result], goals: Goals, observers: Sequence[Observer]) -> list[Result]:
    """For the optimized stages of one program. Raises GlslError for ranges that do not fit it."""
    _check_ranges([result.history[0][1] for result in results], goals)
    finished = []
    for result in results:
        build = Build(result.program, [], observers)
        build.history[:] = result.history
        with deep_recursion():
            _lower(build, goals)
        build.run(passes_for(goals))
        finished.append(build.result(goals))
    return finished


def _check_ranges(stages: Sequence[Program], goals: Goals) -> None:
    try:
        ports = [port for stage in stages if goals.ranges for port in to_bytecode(stage).inputs]
        check_names(goals.ranges, ports)
        for port in ports:
            stated_lanes(port, goals.ranges)
    except InputError as error:
        raise GlslError.at(Span(stages[0].source, 0, 0), str(error)) from None
    except Unsupported:
        pass  # the stage gets a warning


def _lower(build: Build, goals: Goals) -> None:
    program, dialect = build.program, build.program.dialect
    try:
        if not (dialect.es or dialect.vulkan):
            raise InputError(f"it is {dialect}, and only ES and Vulkan have precisions")
        experiment = Experiment(Bench(program, goals.ranges, goals.tolerance), 0)
        cure = as_highp(find_cure(experiment, Progress()))
        holders = choose_lowerings(experiment, cure, Progress(), must_pay=True)
    except (InputError, Unsupported, StepLimitExceeded) as error:
        reason = error.diagnostics[0].message if isinstance(error, GlslError) else error
        return build.warn(Span(program.source, 0, 0), f"no precision was lowered: {reason}")
    if holders:
        step = PrecisionLowerer(holders)
        generator = InterfaceGenerator(goals.keep, goals.keep_interface)
        build.record(step, generator.run(step.run(program)))
