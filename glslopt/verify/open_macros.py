"""Chooses the settings under which a shader that keeps its `#ifdef`s is tested."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import filterfalse

from attrs import evolve

from glslopt.frontend.if_expression import holds
from glslopt.frontend.options import ParseOptions
from glslopt.language.dialect import DESKTOP_VERSIONS
from glslopt.language.types import INT, Numeric, Type
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.nodes import Program, Reference, is_hosted
from glslopt.verify import Difference, Verdict
from glslopt.verify.settings import arms_of
from glslopt.verify.verdicts import combined

Defines = dict[str, str | None]
# Compares input and output with the macros settled. None if the input is not valid with them.
Trial = Callable[[Defines], Verdict | None]

_MOST_SETTINGS = 64
_SAMPLES = {"bool": "true", "int": "3", "uint": "3u", "float": "0.75", "double": "0.75lf"}


def has_settings(program: Program) -> bool:
    """Whether it tests or uses a macro that is set at run time."""
    own = program.replace(statements=tuple(filterfalse(is_hosted, program.statements)))
    names = {node.name for node in own.walk() if isinstance(node, Reference)}
    names.update(name for arm in arms_of(own) for name in arm.macros)
    return not names.isdisjoint([*program.open_macros, "__VERSION__"])


def with_defines(options: ParseOptions, defines: Mapping[str, str | None]) -> ParseOptions:
    defines = {**options.defines, **defines}
    version = defines.pop("__VERSION__", options.glsl_version)
    return evolve(options, defines=defines, glsl_version=version, keep_ifdefs=False, keep_macros=())


def under_each_setting(programs: Sequence[Program], trial: Trial) -> Verdict:
    """`programs` are the inputs and outputs with their macros open, and so have every arm."""
    types = {name: type_ for each in programs for name, type_ in each.open_macros.items()}
    used = {n.name for each in programs for n in each.walk() if isinstance(n, Reference)}
    valued = {name: types[name] for name in types if name in used}
    valid = ALWAYS
    for program in programs:
        valid &= ~program.invalid_when
    arms = dict.fromkeys([ALWAYS, *[arm for program in programs for arm in arms_of(program)]])
    pending = [arm for arm in arms if (arm & valid).is_possible]
    tests_version = any("__VERSION__" in arm.macros for arm in arms)
    verdicts: list[tuple[str, Verdict]] = []
    missed: list[Condition] = []
    while pending and len(verdicts) < _MOST_SETTINGS:
        for attempt in _attempts(pending, valid, types):
            numbers: dict[str, int | None] = {**dict.fromkeys(valued, 3), **attempt}
            defines = {name: _text(numbers.get(name), valued.get(name)) for name in types}
            if tests_version:
                least = numbers.get("__VERSION__") or 0
                number = next((v for v in DESKTOP_VERSIONS if v >= least), DESKTOP_VERSIONS[-1])
                numbers["__VERSION__"], defines["__VERSION__"] = number, str(number)
            if holds(pending[0], numbers) and (verdict := trial(defines)):
                break
        else:
            missed.append(pending.pop(0))
            continue
        flags = [f"-D{name}={value}" for name, value in defines.items() if value]
        if isinstance(verdict, Difference):
            return evolve(verdict, macros=(*flags, *verdict.macros))
        verdicts.append((" ".join(flags), verdict))
        pending = [arm for arm in pending if not holds(arm, numbers)]
    return combined(verdicts, missed + pending)


def _attempts(
    arms: list[Condition], valid: Condition, macros: Mapping[str, Type]
) -> Iterator[dict[str, int | None]]:
    """Settings that reach the first arm: with many others, alone, or with one more macro."""
    many = alone = arms[0] & valid
    for arm in arms[1:]:
        if (both := many & arm).is_possible:
            many = both
    yield many.example() or {}
    yield (least := alone.example() or {})
    for name in macros:  # an arm often uses what another declares
        if name not in least:
            yield least | {name: 1}


def _text(number: int | None, type_: Type | None) -> str | None:
    if number is None or type_ is INT or not isinstance(type_, Numeric):
        return None if number is None else str(number)
    sample = _SAMPLES[type_.kind]
    return sample if type_.is_scalar else f"{type_}({sample})"
