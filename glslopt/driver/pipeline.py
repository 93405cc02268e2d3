"""Pipeline: passes in order, for users, with a check of each tree if they ask."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from glslopt.driver.levels import checking_passes
from glslopt.driver.scheduler import Observer, Scheduler
from glslopt.language.builtins.entries import Builtin
from glslopt.language.types import Numeric, Opaque
from glslopt.tree.nodes import Call, Program
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Pass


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
    from glslopt.backends.glsl.readable import to_glsl
    from glslopt.frontend.options import ParseOptions
    from glslopt.frontend.parser import read_program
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


def _builtins_called(program: Program) -> set[tuple[object, ...]]:
    """Each by its name and built-in types, as other types are made anew in each reading."""
    called = [node.function for node in program.walk() if isinstance(node, Call)]
    return {
        (
            function.name,
            *[type_ for type_ in function.types if isinstance(type_, (Numeric, Opaque))],
        )
        for function in called
        if isinstance(function, Builtin)
    }
