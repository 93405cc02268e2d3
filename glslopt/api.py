"""The functions that most Python users need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from attrs import evolve, field, frozen

from glslopt.backends.printer import to_glsl
from glslopt.frontend.parser import ParseOptions, read_program
from glslopt.pipeline import (
    HIGHEST_LEVEL,
    Observer,
    Pipeline,
    checking_passes,
    named_passes,
    optimizing_passes,
)
from glslopt.tree.nodes import Program
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import raise_errors
from glslopt.tree.source import Diagnostic
from glslopt.tree.visitor import Pass

if TYPE_CHECKING:
    from glslopt.interpreter.equivalence import Verdict
    from glslopt.stats import Stats


class SourceOptions(TypedDict, total=False):
    """How to read a source. See the options of the same names on the command line."""

    name: str  # for messages, and to tell the stage
    stage: str | None
    defines: Mapping[str, str | int | None]  # None undefines
    include_dirs: Iterable[str | PathLike[str]]
    glsl_version: str | int | None
    vulkan: bool
    webgl: bool


@frozen(eq=False)
class Result:
    program: Program = field(repr=False)
    _history: list[tuple[Pass, Program]] = field(repr=False)
    verdict: Verdict | None = None  # an Agreement or Unverified, when verifying was asked for

    @property
    def code(self) -> str:
        return to_glsl(self.program)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The warnings. Errors are raised instead."""
        return self.program.diagnostics

    @property
    def stats(self) -> Stats:
        from glslopt.stats import measure

        with deep_recursion():
            return measure(self._history)


@frozen(kw_only=True)
class Goals:
    """What to do to a shader once it is read."""

    level: int = HIGHEST_LEVEL
    fast_math: bool = False
    passes: tuple[str, ...] | None = None
    keep: tuple[str, ...] = ()
    keep_interface: bool = False

    def steps(self) -> list[Pass]:
        if self.passes is None:
            rest = optimizing_passes(self.level, self.fast_math)
        else:
            rest = named_passes(self.passes)
        return checking_passes(self.keep, self.keep_interface) + rest


def parse(source: str, **options: Unpack[SourceOptions]) -> Program:
    """Preprocess and parse, giving a tree with no types or symbols yet. Raises GlslError."""
    program = read_program(source, _parse_options(options))
    raise_errors(program)
    return program


def check(source: str, **options: Unpack[SourceOptions]) -> Program:
    """Parse and check, giving the typed tree. Raises GlslError with every error found."""
    return Pipeline(checking_passes()).run(read_program(source, _parse_options(options)))


def optimize(
    source: str,
    *,
    level: int = HIGHEST_LEVEL,
    fast_math: bool = False,
    passes: Iterable[str] | None = None,
    keep: Iterable[str] = (),
    keep_interface: bool = False,
    verify: bool = False,
    **options: Unpack[SourceOptions],
) -> Result:
    """Check and optimize a shader. Raises GlslError with every error found."""
    goals = Goals(
        level=level,
        fast_math=fast_math,
        passes=None if passes is None else _strings(passes),
        keep=_strings(keep),
        keep_interface=keep_interface,
    )
    reading = _parse_options(options)
    result = run(read_program(source, reading), goals)
    return verified(result, reading) if verify else result


def verified(result: Result, reading: ParseOptions) -> Result:
    """The result with its verdict. Raises GlslError if the output behaves differently."""
    from glslopt.verification import verify_output

    return evolve(result, verdict=verify_output(result._history, result.code, reading))


def run(program: Program, goals: Goals, observers: Sequence[Observer] = ()) -> Result:
    history: list[tuple[Pass, Program]] = []

    def record(step: Pass, before: Program, after: Program) -> None:
        if after.resolved and (not history or after.statements is not before.statements):
            history.append((step, after))

    return Result(Pipeline(goals.steps(), observers=[record, *observers]).run(program), history)


def _strings(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _parse_options(options: SourceOptions) -> ParseOptions:
    if unknown := options.keys() - SourceOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    defines, version = options.get("defines", {}), options.get("glsl_version")
    directories = options.get("include_dirs", ())
    if isinstance(directories, str | PathLike):  # or "/a" would be the folders "/" and "a"
        directories = [directories]
    return ParseOptions(
        name=options.get("name", "<source>"),
        stage=options.get("stage"),
        defines={name: _macro_value(value) for name, value in defines.items()},
        include_dirs=tuple(map(Path, directories)),
        glsl_version=None if version is None else str(version),
        vulkan=options.get("vulkan", False),
        webgl=options.get("webgl", False),
    )


def _macro_value(value: str | int | None) -> str | None:
    return None if value is None else str(int(value) if isinstance(value, bool) else value)
