"""What the lanes that run together share, and what they leave behind."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from attrs import define, field

from glslopt.interpreter.errors import Hazard
from glslopt.language.builtins.kernels_linear import Components


@define
class Bank:
    """One memory. Its words are doubles, whatever they stand for: see `lanes.as_word`."""

    words: Any  # a row for each copy: one, or one for each row, group or patch
    length: int = 0  # of a final array that the host sized; a spare element follows it
    owner: str = ""  # what picks a lane's copy: row, group, or nothing when there is one
    start: int = 0  # its first word, where several share their words


@define
class Tracker:
    reached: set[tuple[int, int]] = field(factory=set)
    first_addresses: dict[Hazard, int] = field(factory=dict)


class Emission(NamedTuple):
    lanes: Any
    stream: int
    starts_strip: Any
    outputs: Components


@define
class Batch:
    """Every array has an entry for each lane."""

    rows: Any
    groups: Any  # numbered from the batch's first
    group_size: int
    helpers: Any  # lanes that run only so that their quad has derivatives
    discarded: Any
    hazards: Any
    banks: list[Bank]
    handles: list[Any]  # the textures, samplers and images that handles stand for
    emissions: list[Emission] = field(factory=list)
    prints: list[tuple[int, str]] = field(factory=list)  # each with its lane
    events: list[tuple[int, str, tuple[Components, ...]]] = field(factory=list)

    @classmethod
    def of(cls, rows: Any, group_size: int, banks: list[Bank], handles: list[Any]) -> Batch:
        width = len(rows)
        groups = np.arange(width) // group_size
        helpers, discarded = np.zeros(width, bool), np.zeros(width, bool)
        hazards = np.zeros(width, np.uint16)
        return cls(rows, groups, group_size, helpers, discarded, hazards, banks, handles)
