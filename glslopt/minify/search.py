"""The search for the shortest program: safe steps, then trials, then the finishing rewrites."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from glslopt import passes
from glslopt.minify.ruler import Ruler, Sketch
from glslopt.passes import minify
from glslopt.passes.base import map_flat
from glslopt.tree import nodes
from glslopt.tree.nodes import Program, Statement
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.visitor import Pass

_MOST_ROUNDS = 12
Observer = Callable[[Pass, Program, Program], None]


def shortening_passes() -> list[Pass]:
    return [getattr(minify, name)() for name in minify.__all__]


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


class _Search:
    def __init__(self, options: Minifier, program: Program) -> None:
        self.observer = options.observer
        self.short = short = options.short_interface
        self.sketch = Sketch(program.dialect, short)
        self.ruler = Ruler(program.dialect, short)
        self.lengths: dict[Statement, int] = {}
        self.cleaning = [passes.UnusedVariableLocator(), passes.NodeRemover()]
        self.flattener = passes.StatementFlattener()
        # Each of these keeps every function's behaviour, so their work can be judged one by one.
        self.tidying: list[Pass] = [
            self.flattener,
            passes.DeclarationSinker(),
            minify.ShortFolder(short),
            minify.VariableInliner(short),
            passes.SwizzleSimplifier(),
            minify.ShortAlgebra(short),
            *([] if options.exact else [minify.ShortFastMath(short)]),
            passes.DeadBranchRemover(),
            passes.UnreachableCodeRemover(),
            minify.DeadStoreRemover(short),
            minify.CompoundAssigner(short),
            minify.BranchShortener(short),
        ]
        self.inliner = minify.ShortInliner(short)
        self.global_steps: list[Pass] = [
            minify.ConstantInliner(short),
            self.inliner,
            passes.GlobalLocalizer(),
            passes.SignatureTrimmer(),
        ]

    def step(self, step: Pass, program: Program) -> Program:
        result = step.run(program)
        if self.observer:
            self.observer(step, program, result)
        return result

    def once(self, steps: Sequence[Pass], program: Program) -> Program:
        for step in steps:
            program = self.step(step, program)
        return program

    def settled(self, steps: Sequence[Pass], program: Program) -> Program:
        idle = 0
        for step in [*steps] * _MOST_ROUNDS:
            before, program = program, self.step(step, program)
            idle = idle + 1 if program.statements is before.statements else 0
            if idle >= len(steps) and not program.unused:
                break
        return program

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
        trial = self.settled(self.tidying, trial)
        new = nodes.flatten(trial.statements)

        def shorter(old: Statement) -> list[Statement]:
            other = next(new)
            return [other if other is not old and self.length(other) < self.length(old) else old]

        return program.replace(statements=map_flat(program.statements, shorter))

    def best(self, program: Program) -> Program:
        short = self.short
        program = self.once([*self.cleaning, self.flattener, self.inliner], program)
        everything = [*self.tidying, *self.global_steps, *self.cleaning]
        program = self.settled(
            [passes.AggregateSplitter(), minify.ShortPropagator(short), *everything], program
        )
        for steps in (
            [passes.Propagator(), passes.ConstantFolder()],
            [passes.DeadLaneRemover(), passes.VectorNarrower()],
            [passes.Vectorizer()],
            [passes.LoopUnroller(), passes.ConstantFolder(), passes.Propagator()],
        ):
            program = self.tried(steps, program)
        program = self.settled(everything, program)
        return self.finished(program)

    def finished(self, program: Program) -> Program:
        short = self.short
        branches = minify.BranchShortener(short)
        return self.once(
            [
                minify.JumpShortener(short),
                branches,
                minify.QualifierTrimmer(short),
                minify.PrecisionChooser(short, keeps_defaults=True),
                minify.VariableReuser(short),
                minify.CompoundAssigner(short),
                minify.ConstructorShortener(short),
                minify.DeclarationMerger(short),
                minify.StoreEmbedder(short),
                minify.LoopShortener(short),
                minify.CommaJoiner(short),
                minify.FunctionOrderer(short),
                minify.GlobalMerger(short),
                minify.PrecisionChooser(short),
            ],
            program,
        )
