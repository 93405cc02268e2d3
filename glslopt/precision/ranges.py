"""What each input can be: as the user states it, or ordinary values for its name and type."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from glslopt.backends.bytecode import Port
from glslopt.interpreter import InputError
from glslopt.language.types import Numeric

Range = tuple[float, float]
SCREEN = (1920, 1080)
_LANES = ("xyzw", "rgba", "stpq")
_LIMITS = {"int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}
_MOST_LISTED = 60


class Guess(NamedTuple):
    """`lanes` has a range for each component, and the last serves for the rest."""

    lanes: Sequence[Range]
    meaning: str = ""


_WIDE, _HIGH = [(side, side) for side in SCREEN]
_UNIT, _SIGNED = Guess([(0, 1)]), Guess([(-1, 1)])
_COUNT = Guess([(0, 4)])
# The first whose pattern is found in a name, once that is in lower case with `_` between words.
_FLOAT_GUESSES = (
    ("^gl_frag_coord$", Guess([(0, SCREEN[0]), (0, SCREEN[1]), (0, 1), (0.1, 1)], "a screen")),
    (
        r"(texel|pixel)_size|\b(inv|inverse|rcp)_(resolution|screen|viewport|frame)",
        Guess([(1 / side,) * 2 for side in SCREEN] + [_WIDE, _HIGH], "one pixel"),
    ),
    (r"resolution|(screen|viewport)_size", Guess([_WIDE, _HIGH, (1, 1)], "a screen")),
    (r"delta|step|life|sin_time|cos_time", _UNIT),
    (r"(^|_)(time|seconds|elapsed)$", Guess([(0, 3600)], "an hour")),
    (r"colou?r|tint|uv|coord", _UNIT),
    (r"normal|tangent|dir|position|(^|_)pos($|_)", _SIGNED),
)


def guess(port: Port) -> Guess:
    if not isinstance(port.type, Numeric):
        return _UNIT if port.type.kind == "float" else Guess([(0, 255)])
    if not port.type.is_floating:
        return _UNIT if port.type.kind == "bool" else _COUNT
    if port.type.is_matrix:
        return _SIGNED
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", port.name.rpartition(".")[2]).lower()
    return next((found for pattern, found in _FLOAT_GUESSES if re.search(pattern, words)), _UNIT)


def described(found: Guess, lanes: int) -> str:
    ranges = [found.lanes[min(lane, len(found.lanes) - 1)] for lane in range(lanes)]
    texts = [f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in ranges]
    text = texts[0] if len(set(texts)) == 1 else f"({', '.join(texts)})"
    return f"{text}, {found.meaning}" if found.meaning else text


def _lanes_named(name: str, port: Port) -> Sequence[int]:
    """A range may name a port, a struct or a block that holds it, or some of its components."""
    size = port.type.size if isinstance(port.type, Numeric) else 1
    member = port.name.partition(".")[2]
    for spelling in (port.name, f"{port.alias}.{member}" if port.alias else port.name):
        if f"{spelling}.".startswith(f"{name}."):
            return range(2 if name == "gl_FragCoord" else size)
        base, _, swizzle = name.rpartition(".")
        for letters in _LANES if base == spelling and 1 < size <= 4 else ():
            if swizzle and set(swizzle) <= set(letters[:size]):
                return [letters.index(letter) for letter in swizzle]
    return ()


def stated_lanes(port: Port, ranges: Mapping[str, Range]) -> dict[int, Range]:
    """The longer name wins. Raises InputError if the port's type has no value in its range."""
    found = {}
    for name in sorted(ranges, key=len):
        (low, high), kind = ranges[name], port.type.kind
        for lane in _lanes_named(name, port):
            least, most = _LIMITS.get(kind, (-3.4e38, 3.4e38))
            is_empty = kind in _LIMITS and high // 1 < low
            if is_empty or low < least or high > most:
                raise InputError(f"'{port}' cannot take the range {low:g} to {high:g}")
            found[lane] = low, high
    return found


def check_names(names: Iterable[str], ports: Sequence[Port]) -> None:
    """Raises InputError for a name that none of the ports has."""
    choices = list(dict.fromkeys([port.name for port in ports]))
    for name in names:
        if not any(_lanes_named(name, port) for port in ports):
            close = difflib.get_close_matches(name, choices, n=1)
            message = f"a range is given for '{name}', which is no input or uniform"
            message += f" (is it '{close[0]}'?)" if close else ""
            listed = ", ".join(choices[:_MOST_LISTED]) + ", ..." * (len(choices) > _MOST_LISTED)
            raise InputError(f"{message}; the shader has: {listed or 'none'}")
