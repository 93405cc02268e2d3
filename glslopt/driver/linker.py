"""Checks the stages of a program against each other, and optimizes them together."""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.driver.builds import Build, Result
from glslopt.driver.levels import checking_passes, optimizing_passes, passes_for, users_passes
from glslopt.driver.scheduler import Observer, fixed_point
from glslopt.driver.specialization import specialize, with_parameter_defaults
from glslopt.frontend.sections import as_one_program
from glslopt.language.dialect import STAGES
from glslopt.options import Goals
from glslopt.passes.interface_generator import InterfaceGenerator
from glslopt.passes.link import fitting
from glslopt.passes.link.boundary import Boundary, LinkPass, producers
from glslopt.passes.link.constant_forwarder import ConstantForwarder
from glslopt.passes.link.program_fit import check_program
from glslopt.passes.link.specialization_constants import with_constants
from glslopt.passes.link.varying_merger import VaryingMerger
from glslopt.passes.link.varying_narrower import VaryingNarrower
from glslopt.passes.link.varying_pruner import VaryingPruner
from glslopt.passes.link.varying_trimmer import VaryingTrimmer
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import Diagnostic, GlslError
from glslopt.tree.visitor import Pass


def link_sources(
    sources: Sequence[Sequence[Program]], goals: Goals, observers: Sequence[Observer] = ()
) -> list[Result]:
    """Each source is its untyped stages. Gives a result for each stage, in the same order."""
    with deep_recursion():
        builds = _checked(sources, goals, observers)
        ordered = sorted(builds, key=lambda build: STAGES.index(build.program.dialect.stage))
        consumers = _links(ordered)
        goals = with_parameter_defaults(builds, goals)
        specialize(builds, goals, [p for source in sources for p in source])
        _Optimizer(ordered, consumers, goals).run()
    return [build.result(goals) for build in builds]


def check_sources(sources: Sequence[Sequence[Program]]) -> list[Program]:
    """The typed stages, each with its warnings. Raises GlslError unless they are valid and fit."""
    return [result.program for result in link_sources(sources, Goals(level=0))]


def _checked(
    sources: Sequence[Sequence[Program]], goals: Goals, observers: Sequence[Observer]
) -> list[Build]:
    builds: list[Build] = []
    problems: list[Diagnostic] = []
    for source in sources:
        try:
            stages = [with_constants(each, goals.uniforms) for each in source]
            if len(stages) == 1:
                builds.append(
                    Build(stages[0], checking_passes(goals.keep, goals.keep_interface), observers)
                )
            else:
                generator = InterfaceGenerator(goals.keep, goals.keep_interface)
                sections = generator.run(as_one_program(stages)).sections
                builds += [Build(program, [generator], observers) for program in sections]
        except GlslError as error:
            problems += error.diagnostics
    if problems:
        raise GlslError(problems)
    for build in builds:
        build.run_users(users_passes(goals, repeats=False))
    return builds


def _links(ordered: list[Build]) -> dict[Build, Build]:
    """The consumer of each producer. Raises GlslError if the stages do not fit."""
    programs = [build.program for build in ordered]
    problems = list(check_program(programs))
    consumers = {}
    for at in producers(programs):
        producer, consumer = ordered[at : at + 2]
        boundary = Boundary(producer.program, consumer.program)
        if fitting.fits_only_by_position(boundary):
            message = "no input has an output's name, so these stages fit only as separable ones"
            consumer.warn(boundary.inputs.varyings[0].variable.span, message)
        else:
            problems += fitting.check_boundary(boundary)
            consumers[producer] = consumer
            for unset in fitting.unwritten_inputs(boundary):
                message = f"'{unset.name}' is read here, but the stage before never writes it"
                consumer.warn(unset.uses[0].node.span, message)
    if problems:
        raise GlslError(problems)
    return consumers


class _Optimizer:
    """What is unread flows back from consumer to producer, and what is known flows forward."""

    def __init__(self, ordered: list[Build], consumers: dict[Build, Build], goals: Goals) -> None:
        self.ordered, self.consumers, self.goals = ordered, consumers, goals
        level = 0 if goals.keep_interface else goals.level
        self.backward: list[LinkPass] = [VaryingPruner()] if level else []
        self.forward: list[LinkPass] = []
        if level > 1:  # two varyings that are narrowed apart would no longer look alike
            self.backward = [VaryingMerger(), VaryingPruner(), VaryingNarrower(), VaryingTrimmer()]
            self.forward = [ConstantForwarder()]
        self.stale = set(ordered)

    def run(self) -> None:
        goals = self.goals
        if not (goals.minify and goals.passes is None):
            return self.repeat(passes_for(goals))
        # The search for the smallest form is slow, and does best on code that is not yet unrolled.
        self.repeat(optimizing_passes(min(goals.level, 1)))
        self.stale.update(self.ordered)
        self.sweep_back(passes_for(goals))

    def repeat(self, steps: list[Pass]) -> None:
        def one_round() -> bool:
            self.sweep_back(steps)
            for producer in self.consumers:
                self.edit(producer, self.backward + self.forward)
            return bool(self.stale)

        fixed_point([one_round])

    def sweep_back(self, steps: list[Pass]) -> None:
        for build in reversed(self.ordered):
            if build in self.consumers:
                self.edit(build, self.backward)
            if build in self.stale:
                self.stale.remove(build)
                build.run(steps)

    def edit(self, producer: Build, steps: list[LinkPass]) -> None:
        consumer, boundary = self.consumers[producer], None
        generator = InterfaceGenerator(self.goals.keep, self.goals.keep_interface)
        for step in steps:
            boundary = boundary or Boundary(producer.program, consumer.program, self.goals.keep)
            step.plan(boundary)
            for build, edit in ((producer, boundary.producer), (consumer, boundary.consumer)):
                if (program := edit.apply()) is not build.program:
                    build.record(step, generator.run(program))
                    self.stale.add(build)
                    boundary = None
