"""The options that say what to do to a shader, for the command line, the API and the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from attrs import evolve, field, fields_dict, frozen

from glslopt.flags import (
    checked_range,
    checked_tolerance,
    comma_list,
    flag,
    named_numbers,
    named_range,
    strings,
)
from glslopt.frontend.options import ParseOptions
from glslopt.tree.visitor import Pass

if TYPE_CHECKING:
    from glslopt.backends.name_map import NameMap

HIGHEST_LEVEL = 2
CACHE_MEGABYTES = 256
DEFAULT_TOLERANCE = 1 / 255

_Uniforms = Mapping[str, float | Iterable[Any]]
_Ranges = Mapping[str, Iterable[float]]
P = ParamSpec("P")
S = TypeVar("S")
R = TypeVar("R")


def _names(given: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if given is None else strings(given)


def _passes(given: Iterable[Pass]) -> tuple[Pass, ...]:
    steps: tuple[Any, ...] = tuple(given)
    for step in steps:
        if not isinstance(step, Pass):
            raise TypeError(f"extra_passes takes instances of passes, not {step!r}")
    return steps


def _uniforms(given: _Uniforms | Iterable[tuple[str, Any]]) -> dict[str, tuple[float, ...]]:
    return {name: _numbers(value) for name, value in dict[str, Any](given).items()}


def _ranges(given: _Ranges | Iterable[tuple[str, Any]]) -> dict[str, tuple[float, float]]:
    return {name: checked_range(name, ends) for name, ends in dict[str, Any](given).items()}


def _numbers(given: object) -> tuple[float, ...]:
    """A number, or lists or NumPy arrays of them to any depth."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, (int, float)):
        return (given,)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"a uniform takes numbers, not {given!r}")
    return tuple([number for part in given for number in _numbers(part)])


@frozen(kw_only=True, slots=False)
class Goals:
    level: int = field(
        default=HIGHEST_LEVEL,
        metadata=flag(
            "-O",
            "0 reprints; 1 removes what is unused; 2 does everything (the default)",
            type=int,
            choices=range(HIGHEST_LEVEL + 1),
        ),
    )
    fast_math: bool = field(
        default=False, metadata=flag("--fast-math", "at -O2, also rewrites that change rounding")
    )
    passes: tuple[str, ...] | None = field(
        default=None,
        converter=_names,
        metadata=flag("--passes", "run these instead of a level's", metavar="A,B", type=comma_list),
    )
    extra_passes: tuple[Pass, ...] = field(default=(), converter=_passes)
    plugins: tuple[str, ...] = field(  # where to load more of those from
        default=(),
        converter=strings,
        metadata=flag(
            "--plugin",
            "also take the passes in this file or module",
            metavar="FILE.py[:CLASS]",
            action="append",
        ),
    )
    keep: tuple[str, ...] = field(
        default=(),
        converter=strings,
        metadata=flag("--keep", "keep this global (a glob)", metavar="NAME", action="append"),
    )
    keep_interface: bool = field(
        default=False, metadata=flag("--keep-interface", "keep every uniform, input and output")
    )
    link: bool = field(  # in the API, for the stages that macros choose in one file
        default=False,
        metadata=flag("--link", "the files, or those that share a stem, are one program"),
    )
    uniforms: Mapping[str, tuple[float, ...]] = field(
        factory=dict,
        converter=_uniforms,
        metadata=flag(
            "--uniform",
            "specialize on a value",
            metavar="NAME=V,V...",
            type=named_numbers,
            action="append",
        ),
    )
    default_parameters: bool = field(
        default=False,
        metadata=flag("--default-parameters", "specialize on each #pragma parameter's default"),
    )
    lower_precision: bool = field(
        default=False,
        metadata=flag("--lower-precision", "make mediump what testing within the ranges allows"),
    )
    ranges: Mapping[str, tuple[float, float]] = field(
        factory=dict,
        converter=_ranges,
        metadata=flag(
            "--range",
            "what an input, a uniform or a texture's texels can be",
            metavar="NAME=LOW,HIGH",
            type=named_range,
            action="append",
        ),
    )
    tolerance: float = field(
        default=DEFAULT_TOLERANCE,
        converter=checked_tolerance,
        metadata=flag(
            "--tolerance",
            "how far 16 bits may move an output (default: 1/255)",
            metavar="X",
            type=checked_tolerance,
        ),
    )
    minify: bool = field(
        default=False,
        metadata=flag("--minify", "the smallest output; names that the host sees stay"),
    )
    rename_interface: bool = field(
        default=False, metadata=flag("--rename-interface", "shorten those names too")
    )
    name_map: NameMap | None = None  # the names to use; those that it lacks are made up
    verify: bool = field(
        default=False,
        metadata=flag("--verify", "run input and output; write nothing if they differ"),
    )

    def __attrs_post_init__(self) -> None:
        """A name map implies renaming, and that implies minifying."""
        renames = self.rename_interface or self.name_map is not None
        vars(self).update(rename_interface=renames, minify=self.minify or renames)

    @property
    def has_users_passes(self) -> bool:
        return bool(self.extra_passes or self.plugins)


@frozen(kw_only=True, slots=False)
class Options(Goals, ParseOptions):
    """The keywords of the API. It is here for type checkers."""


def keywords_of(
    options: Callable[P, object],
) -> Callable[[Callable[Concatenate[S, ...], R]], Callable[Concatenate[S, P], R]]:
    """Tells a type checker that a function's `**options` are those of this class."""
    return lambda function: function


class SourceText(NamedTuple):
    text: str
    options: ParseOptions


def reading_of(options: Mapping[str, Any], with_goals: bool = False) -> ParseOptions:
    own = fields_dict(ParseOptions)
    if unknown := options.keys() - fields_dict(Options if with_goals else ParseOptions).keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    return ParseOptions(**{name: value for name, value in options.items() if name in own})


def goals_of(options: Mapping[str, Any]) -> Goals:
    return Goals(**{name: value for name, value in options.items() if name in fields_dict(Goals)})


def texts_of(sources: str | Mapping[str, str], options: Mapping[str, Any]) -> list[SourceText]:
    """From one source, or from a source for each stage or file name."""
    reading = reading_of(options, with_goals=True)
    if isinstance(sources, str):
        return [SourceText(sources, reading)]
    return [
        SourceText(text, evolve(reading, name=name if "." in name else f"<source>.{name}"))
        for name, text in sources.items()
    ]
