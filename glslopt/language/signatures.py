"""Function signatures, implicit conversions, and the choice among overloads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from attrs import frozen

from glslopt.language.dialect import Dialect
from glslopt.language.explicit_types import AMD_HALF, AMD_INT16, ANY_PART, ARB_INT64
from glslopt.language.kinds import KINDS, Kind
from glslopt.language.types import Cooperative, Numeric, Type

_RANKED_OVERLOADS = (
    "400 | GL_ARB_gpu_shader5 | GL_ARB_gpu_shader_fp64 | GL_EXT_shader_implicit_conversions"
    f" | GL_MESA_shader_integer_functions | {ANY_PART}"
)
_CONVERSIONS = {
    ("int", "uint"): "400 | GL_ARB_gpu_shader5 | GL_EXT_shader_implicit_conversions"
    " | GL_MESA_shader_integer_functions",
    ("int", "float"): "120 | GL_EXT_shader_implicit_conversions",
    ("uint", "float"): "120 | GL_EXT_shader_implicit_conversions",
    ("int", "double"): "400 | GL_ARB_gpu_shader_fp64",
    ("uint", "double"): "400 | GL_ARB_gpu_shader_fp64",
    ("float", "double"): "400 | GL_ARB_gpu_shader_fp64",
    **{
        (source, target): rule
        for sources, targets, rule in (
            ("int", "int64_t", ARB_INT64),
            ("int uint int64_t", "uint64_t", ARB_INT64),
            ("int64_t uint64_t", "double", ARB_INT64),
            ("int16_t", "uint16_t int int64_t", AMD_INT16),
            ("int16_t uint16_t", "uint uint64_t float16_t float double", AMD_INT16),
            ("float16_t", "float double", AMD_HALF),
        )
        for source in sources.split()
        for target in targets.split()
    },
}


@frozen(eq=False)
class Formal:
    """A parameter as callers see it."""

    type: Type
    direction: str = "in"  # in, out or inout
    constant: bool = False  # the argument must be a constant expression, as a texel offset must


@frozen(eq=False, repr=False)
class Signature:
    name: str
    result: Type
    formals: tuple[Formal, ...]

    def __repr__(self) -> str:
        formals = (f"{f.direction} {f.type}".removeprefix("in ") for f in self.formals)
        return f"{self.result} {self.name}({', '.join(formals)})"

    @cached_property
    def types(self) -> tuple[Type, ...]:
        return tuple([formal.type for formal in self.formals])


S = TypeVar("S", bound=Signature)


def converts_kind(source: str, target: str, dialect: Dialect) -> bool:
    rule = _CONVERSIONS.get((source, target))
    if rule is not None and dialect.allows(rule):
        return True
    narrow, wide = KINDS[source], KINDS[target]
    return (narrow.is_minifloat or dialect.allows(ANY_PART)) and _widens(narrow, wide)


def _widens(source: Kind, target: Kind) -> bool:
    """The conversions of GL_EXT_shader_explicit_arithmetic_types: none makes a value narrower."""
    if target.is_minifloat:
        return source.is_minifloat and source.bits < target.bits
    if source.is_integer and target.is_integer:
        return (source.bits, not source.signed) < (target.bits, not target.signed)
    if source.is_integer:
        return target.is_floating and source.bits <= target.bits
    return source.is_floating and target.is_floating and source.bits < target.bits


def converts(source: Type, target: Type, dialect: Dialect) -> bool:
    """Whether a value of one type may stand where the other is wanted."""
    if source == target or (isinstance(source, Cooperative) and source.may_equal(target)):
        return True
    return (
        isinstance(source, Numeric)
        and isinstance(target, Numeric)
        and (source.rows, source.columns) == (target.rows, target.columns)
        and converts_kind(source.kind, target.kind, dialect)
    )


def best_overloads(
    candidates: Sequence[S], arguments: tuple[Type, ...], dialect: Dialect
) -> list[S]:
    """The overload that a call selects: none when nothing fits, several when it is ambiguous."""
    for candidate in candidates:
        if candidate.types == arguments:
            return [candidate]
    viable = [c for c in candidates if _accepts(c, arguments, dialect)]
    if len(viable) > 1 and dialect.allows(_RANKED_OVERLOADS):
        step = _explicit_step if dialect.allows(ANY_PART) else _step
        for candidate in viable:
            if all(
                each is candidate or _beats(candidate, each, arguments, step) for each in viable
            ):
                return [candidate]
    return viable


def _accepts(candidate: Signature, arguments: tuple[Type, ...], dialect: Dialect) -> bool:
    return len(candidate.formals) == len(arguments) and all(
        (formal.direction == "out" or converts(argument, formal.type, dialect))
        and (formal.direction == "in" or converts(formal.type, argument, dialect))
        for formal, argument in zip(candidate.formals, arguments, strict=True)
    )


def _beats(
    first: Signature,
    second: Signature,
    arguments: tuple[Type, ...],
    step: Callable[[Kind, Kind], str],
) -> bool:
    def step_to(formal: Formal, argument: Type) -> str:
        if not (isinstance(argument, Numeric) and isinstance(formal.type, Numeric)):
            return "exact"
        source, target = argument.kind, formal.type.kind
        if source is target:
            return "exact"
        return step(target, source) if formal.direction == "out" else step(source, target)

    pairs = [
        (step_to(a, argument), step_to(b, argument))
        for a, b, argument in zip(first.formals, second.formals, arguments, strict=True)
    ]
    return any(_better(a, b) for a, b in pairs) and not any(_better(b, a) for a, b in pairs)


def _step(source: Kind, target: Kind) -> str:
    return "promotion" if source is Kind.FLOAT else target


def _explicit_step(source: Kind, target: Kind) -> str:
    """With explicit types, one conversion is as good as another."""
    promoted = Kind.DOUBLE if source.is_floating else Kind.INT
    return "promotion" if target is promoted else "conversion"


def _better(a: str, b: str) -> bool:
    """The specification's partial order: exact, then a promotion, and float before double."""
    if a == b or b == "exact":
        return False
    return a in ("exact", "promotion") or (a, b) == ("float", "double")
