"""Options as fields that carry their flags, so that each is defined once."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

Flags = dict[str, dict[str, dict[str, Any]]]


def flag(spellings: str, help: str, **argparse_keywords: Any) -> Flags:
    """A field's metadata. `type` turns text into a value, and raises ValueError for bad text.

    A field that is a bool gets a switch. `flag(...) | also(...)` gives one field two flags.
    """
    return {"flag": {spellings: {"help": help, **argparse_keywords}}}


def also(spellings: str, help: str, **argparse_keywords: Any) -> Flags:
    return {"second flag": flag(spellings, help, **argparse_keywords)["flag"]}


def strings(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def comma_list(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def named_value(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise ValueError(f"expected a name, '=' and a value, not {text!r}")
    return name, value


def named_numbers(text: str) -> tuple[str, tuple[float, ...]]:
    name, value = named_value(text)
    try:
        return name, tuple([_number(word.strip()) for word in value.split(",")])
    except ValueError:
        raise ValueError(f"expected numbers after '{name}=', not {value!r}") from None


def named_range(text: str) -> tuple[str, tuple[float, float]]:
    name, numbers = named_numbers(text)
    return name, checked_range(name, numbers)


def checked_range(name: str, given: Any) -> tuple[float, float]:
    try:
        low, high = map(float, () if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"the range of '{name}' needs two numbers, LOW,HIGH") from None
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(f"the range of '{name}' must be finite")
    if low > high:
        raise ValueError(f"the range of '{name}' runs backwards, from {low:g} to {high:g}")
    return low, high


def checked_tolerance(given: float | str) -> float:
    """A number, or a fraction such as 1/255."""
    top, _, bottom = str(given).partition("/")
    try:
        tolerance = float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        tolerance = math.nan
    if not 0 < tolerance < math.inf:
        raise ValueError(f"the tolerance must be a number above 0, such as 1/255, not {given!r}")
    return tolerance


def _number(word: str) -> float:
    if word in ("true", "false"):
        return word == "true"
    try:
        return int(word, 0)
    except ValueError:
        return float(word)
