"""Makes up the results of a function that we cannot compute, the same for the same arguments.

Integers are hashed. Floats move the results smoothly, so that other rounding hardly shows.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import numpy as np

from glslopt.interpreter.lanes import SCALARS
from glslopt.language.builtins.kernels_linear import Component, Components

_CHOICES = 4  # small integers are valid indices, and meet each value of an enumeration


def made_up(name: str, kinds: str, arguments: Sequence[Components]) -> Components:
    digest, drift = np.uint64(zlib.crc32(name.encode())), np.float64(0)
    for at, x in enumerate([x for argument in arguments for x in argument]):
        if x.dtype.kind == "f":
            drift = drift + np.nan_to_num(np.arctan(x.astype(np.float64))) / (2 + at * 0.618 % 1)
        else:
            digest = _mixed(digest + x.astype(np.uint64))
    return tuple([_scalar(_mixed(digest + at), drift, kind) for at, kind in enumerate(kinds)])


def _scalar(digest: Component, drift: Component, kind: str) -> Component:
    share = abs((digest / 2.0**63 + drift) % 2 - 1)  # from 0 to 1 and back
    scalar = SCALARS[kind]
    if kind == "b":
        return share < 0.5
    if np.dtype(scalar).kind == "f":
        return (share * 2 - 0.5).astype(scalar)
    choice = np.minimum(share * _CHOICES, _CHOICES - 1).astype(scalar)
    return digest + choice if kind == "L" else choice  # that holds addresses and states


def _mixed(x: Component) -> Component:
    """The finalizer of SplitMix64."""
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
    x = (x ^ x >> 27) * 0x94D049BB133111EB
    return x ^ x >> 31
