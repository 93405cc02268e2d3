"""The search for the shortest program: safe steps, then trials, then the finishing rewrites."""

from __future__ import annotations

from collections.abc import Sequence

from glslopt import passes
from glslopt.backends.glsl.minified import estimated_cost
from glslopt.backends.glsl.size_model import SizeModel, Sketch
from glslopt.driver.scheduler import Observer, Scheduler
from glslopt.passes.support.context import Context
from glslopt.passes.support.syntax import map_flat
from glslopt.tree import nodes
from glslopt.tree.nodes import Program, Statement
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.visitor import Pass

_MOST_ROUNDS = 8
_OUTLINING_ROUNDS = 2


class Minifier(Pass):
    """Optimize for size: keep a rewrite only where the minified text gets shorter."""

    def __init__(
        self,
        fast_math: bool = False,
        short_interface: bool = False,
        observer: Observer | None = None,
    ) -> None:
        """`observer` is told of each pass inside, those of trials that are dropped too."""
        self.exact = not fast_math
        self.short_interface = short_interface
        self.observer = observer

    def run(self, program: Program) -> Program:
        with deep_recursion():
            result = _Search(self, program).best(program)
        return program if result.statements is program.statements else result

    def history_of(self, program: Program) -> list[tuple[Pass, Program]]:
        """Each pass inside that changes something, with its result."""
        history = []

        def note(step: Pass, before: Program, after: Program) -> None:
            if after.statements is not before.statements:
                history.append((step, after))

        Minifier(not self.exact, self.short_interface, note).run(program)
        return history


class _Search:
    def __init__(self, options: Minifier, program: Program) -> None:
        self.short = short = options.short_interface
        context = Context(size=SizeModel(program.dialect, short))
        self.scheduler = Scheduler([options.observer] if options.observer else [], context)
        self.once = self.scheduler.once
        self.sketch = Sketch(program.dialect, short)
        self.lengths: dict[Statement, int] = {}
        self.cleaning = [passes.UnusedVariableLocator(), passes.NodeRemover()]
        self.flattener = passes.StatementFlattener()
        # Each of these keeps every function's behaviour, so their work can be judged one by one.
        self.tidying: list[Pass] = [
            self.flattener,
            passes.DeclarationSinker(),
            passes.ShortFolder(),
            passes.VariableInliner(),
            passes.ShortPropagator(),
            passes.SwizzleSimplifier(),
            passes.ShortAlgebra(),
            *([] if options.exact else [passes.ShortFastMath()]),
            passes.DeadBranchRemover(),
            passes.UnreachableCodeRemover(),
            passes.DeadStoreRemover(),
            passes.LaneGatherer(),
            passes.CompoundAssigner(),
            passes.BranchShortener(),
        ]
        self.inliner = passes.ShortInliner()
        self.global_steps: list[Pass] = [
            passes.ConstantInliner(),
            self.inliner,
            passes.GlobalLocalizer(),
            passes.SignatureTrimmer(),
        ]

    def repeat(self, steps: Sequence[Pass], program: Program) -> Program:
        return self.scheduler.repeat(steps, program, _MOST_ROUNDS)

    def length(self, statement: Statement) -> int:
        if statement not in self.lengths:
            self.lengths[statement] = self.sketch.length(statement)
        return self.lengths[statement]

    def total(self, program: Program) -> int:
        return sum(map(self.length, nodes.flatten(program.statements)))

    def tried(self, steps: Sequence[Pass], program: Program) -> Program:
        """Run passes that change only bodies, and keep each function that ends up shorter."""
        trial = self.once(steps, program)
        if trial.statements is program.statements:
            return program
        trial = self.repeat(self.tidying, trial)
        new = nodes.flatten(trial.statements)

        def shorter(old: Statement) -> list[Statement]:
            other = next(new)
            return [other if other is not old and self.length(other) < self.length(old) else old]

        return program.replace(statements=map_flat(program.statements, shorter))

    def cost(self, program: Program) -> int:
        return estimated_cost(program, self.short)

    def best(self, program: Program) -> Program:
        splitter = passes.AggregateSplitter()
        everything = [*self.tidying, *self.global_steps, *self.cleaning]
        opening = [passes.FunctionOrderer(), passes.LoopOpener(), self.flattener]
        program = self.once([*self.cleaning, *opening, self.inliner], program)
        program = self.repeat(everything, program)
        split = self.once([splitter], program)
        if split.statements is not program.statements:
            program = min(program, self.repeat([splitter, *everything], split), key=self.total)
        for _ in range(_OUTLINING_ROUNDS):
            before, program = program, self.once([passes.Outliner(self.cost)], program)
            if program is before:
                break
            program = self.repeat(self.tidying, program)
        for steps in (
            [passes.ShortPropagator(is_bold=True)],
            [passes.Vectorizer()],
            [passes.DeadLaneRemover(), passes.VectorNarrower(), passes.SwizzleSimplifier()],
            [
                passes.Propagator(),
                passes.ConstantFolder(),
                passes.DeadLaneRemover(),
                passes.Vectorizer(),
            ],
            [passes.LoopUnroller()],
        ):
            program = self.tried(steps, program)
        return self.finished(self.repeat([*self.tidying, *self.cleaning], program))

    def finished(self, program: Program) -> Program:
        """These leave code in a form that the other passes cannot see through."""
        plain = [
            passes.JumpShortener(),
            passes.BranchShortener(),
            passes.QualifierTrimmer(),
            passes.PrecisionChooser(keeps_defaults=True),
            passes.VariableReuser(),
            passes.CompoundAssigner(),
            passes.ConstructorShortener(),
            passes.FunctionOrderer(),
            passes.GlobalMerger(),
        ]
        joining = [
            passes.StoreEmbedder(),
            passes.LoopShortener(),
            passes.CommaJoiner(),
            passes.PrecisionChooser(),
        ]
        program = self.once(plain, program)
        mergers = [passes.DeclarationMerger(hoists) for hoists in (True, False)]
        program = min([self.once([each, *joining], program) for each in mergers], key=self.cost)
        other = self.once([passes.FunctionOrderer(by_likeness=True)], program)
        return program if other is program else min(program, other, key=self.cost)
