"""The precisions of GLSL ES and Vulkan, and those that only the driver or a macro settles."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from attrs import frozen


class Precision(StrEnum):
    LOW = "lowp"
    MEDIUM = "mediump"
    HIGH = "highp"

    def __init__(self, word: str) -> None:
        self.rank = len(type(self).__members__)
        self.bits = 32 if word == "highp" else 16  # on a device that heeds it

    def holds(self, value: Iterable[float]) -> bool:
        """Whether these numbers are in the range that GLSL ES 1.00 promises on every device."""
        if self is Precision.HIGH:
            return True
        least, most, integers = (
            (2**-8, 2, 2**8) if self is Precision.LOW else (2**-14, 2**14, 2**10)
        )
        return all(
            not lane or least <= abs(lane) < most if type(lane) is float else abs(lane) < integers
            for lane in value
        )


class Choice(NamedTuple):
    """A precision that something out of our sight picks. Two with one `decider` are the same."""

    least: Precision
    most: Precision
    decider: object = None


@frozen(cache_hash=True)
class OpenPrecision:
    """The highest of some choices."""

    choices: frozenset[Choice]

    @classmethod
    def between(cls, least: Precision, most: Precision, decider: object) -> OpenPrecision:
        return cls(frozenset([Choice(least, most, decider)]))

    def __str__(self) -> str:
        return "{}..{}".format(*bounds(self))


AnyPrecision = Precision | OpenPrecision | None  # None where precision has no meaning
PRECISIONS = tuple(Precision)


def _choices(precision: Precision | OpenPrecision) -> frozenset[Choice]:
    if isinstance(precision, OpenPrecision):
        return precision.choices
    return frozenset([Choice(precision, precision)])


def may_be_low(precision: AnyPrecision) -> bool:
    return precision is not None and bounds(precision)[0] is Precision.LOW


def bounds(precision: Precision | OpenPrecision) -> tuple[Precision, Precision]:
    """The lowest and the highest that it may turn out to be."""
    if isinstance(precision, Precision):
        return precision, precision
    least = max([choice.least.rank for choice in precision.choices])
    return PRECISIONS[least], PRECISIONS[max([choice.most.rank for choice in precision.choices])]


def at_least(first: AnyPrecision, second: AnyPrecision) -> bool:
    """Whether `first` is as high as `second` on every driver."""
    if first == second or second is None:
        return True
    if first is None:
        return False
    return bounds(first)[0].rank >= bounds(second)[1].rank or _choices(second) <= _choices(first)


def highest(precisions: Iterable[AnyPrecision]) -> AnyPrecision:
    result: AnyPrecision = None
    for precision in precisions:
        if precision is not None and not at_least(result, precision):
            if result is None or at_least(precision, result):
                result = precision
            else:
                result = OpenPrecision(_choices(precision) | _choices(result))
    return result
