"""Function signatures, implicit conversions, and the choice among overloads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from attrs import frozen

from glslopt.language.dialect import Dialect
from glslopt.language.types import Numeric, Type

_RANKED_OVERLOADS = (
    "400 | GL_ARB_gpu_shader5 | GL_ARB_gpu_shader_fp64 | GL_EXT_shader_implicit_conversions"
    " | GL_MESA_shader_integer_functions"
)
_CONVERSIONS = {
    ("int", "uint"): "400 | GL_ARB_gpu_shader5 | GL_EXT_shader_implicit_conversions"
    " | GL_MESA_shader_integer_functions",
    ("int", "float"): "120 | GL_EXT_shader_implicit_conversions",
    ("uint", "float"): "120 | GL_EXT_shader_implicit_conversions",
    ("int", "double"): "400 | GL_ARB_gpu_shader_fp64",
    ("uint", "double"): "400 | GL_ARB_gpu_shader_fp64",
    ("float", "double"): "400 | GL_ARB_gpu_shader_fp64",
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

    @property
    def types(self) -> tuple[Type, ...]:
        return tuple([formal.type for formal in self.formals])


S = TypeVar("S", bound=Signature)


def converts_kind(source: str, target: str, dialect: Dialect) -> bool:
    rule = _CONVERSIONS.get((source, target))
    return rule is not None and dialect.allows(rule)


def converts(source: Type, target: Type, dialect: Dialect) -> bool:
    """Whether a value of one type may stand where the other is wanted."""
    if source == target:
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
        for candidate in viable:
            if all(other is candidate or _beats(candidate, other, arguments) for other in viable):
                return [candidate]
    return viable


def _accepts(candidate: Signature, arguments: tuple[Type, ...], dialect: Dialect) -> bool:
    return len(candidate.formals) == len(arguments) and all(
        (formal.direction == "out" or converts(argument, formal.type, dialect))
        and (formal.direction == "in" or converts(formal.type, argument, dialect))
        for formal, argument in zip(candidate.formals, arguments, strict=True)
    )


def _beats(first: Signature, second: Signature, arguments: tuple[Type, ...]) -> bool:
    pairs = [
        (_step(a, argument), _step(b, argument))
        for a, b, argument in zip(first.formals, second.formals, arguments, strict=True)
    ]
    return any(_better(a, b) for a, b in pairs) and not any(_better(b, a) for a, b in pairs)


def _step(formal: Formal, argument: Type) -> str:
    if not (isinstance(argument, Numeric) and isinstance(formal.type, Numeric)):
        return "exact"
    source, target = argument.kind, formal.type.kind
    if formal.direction == "out":
        source, target = target, source
    return "exact" if source == target else "widen" if source == "float" else target


def _better(a: str, b: str) -> bool:
    """The specification's partial order: exact, then float to double, and float before double."""
    if a == b or b == "exact":
        return False
    return a in ("exact", "widen") or (a, b) == ("float", "double")
