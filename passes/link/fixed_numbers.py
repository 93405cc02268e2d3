"""Checking the numbers that a user gives against the types that they are for."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from glslopt.language.types import Numeric
from glslopt.language.values import Value, fit
from glslopt.tree.source import GlslError, Span

Uniforms = Mapping[str, Sequence[float]]

_RANGES = {"bool": (0, 1), "int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1)}


def check_count(name: str, type_name: str, wanted: int, given: Sequence[float], at: Span) -> None:
    if len(given) != wanted:
        count = f"{wanted} value{'s' * (wanted != 1)}"
        raise GlslError.at(
            at, f"'{name}' is of type {type_name} and takes {count}, not {len(given)}"
        )


def as_value(name: str, type_: Numeric, given: Sequence[float], at: Span) -> Value:
    for number in given:
        if type_.is_floating:
            if abs(number) > 1.797e308 or not math.isfinite(fit(number, type_.kind)):
                raise GlslError.at(at, f"'{name}' takes finite {type_.kind}s, not {number}")
        else:
            least, most = _RANGES[type_.kind]
            if not least <= number <= most or number != int(number):
                wanted = f"whole numbers from {least} to {most}"
                raise GlslError.at(at, f"'{name}' ({type_}) takes {wanted}, not {number}")
    return tuple([fit(number, type_.kind) for number in given])
