"""The options that say how to read a source, for the command line, the API and the cache."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from attrs import field, frozen

from glslopt.flags import also, comma_list, flag, strings
from glslopt.frontend.hosts.combining import descriptions
from glslopt.frontend.hosts.description import HOSTS, HostFile, load_host, load_hosts
from glslopt.frontend.tokens import is_name
from glslopt.language.dialect import STAGES, parse_version

_LEGAL_COMMENTS = ("inline", "none", "external")
_Macros = Mapping[str, str | int | None]
_Folder = str | PathLike[str]


def _macros(given: _Macros | Iterable[tuple[str, str | None]]) -> dict[str, str | None]:
    return {
        name: None if value is None else str(int(value) if isinstance(value, bool) else value)
        for name, value in dict[str, str | int | None](given).items()
    }


def _folders(given: _Folder | Iterable[_Folder]) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, (str, PathLike)) else tuple(map(Path, given))


def _version(given: str | int | None) -> str | None:
    if given is not None:
        parse_version(str(given))
    return None if given is None else str(given)


def _prelude(given: str | tuple[str, str] | None) -> tuple[str, str] | None:
    return ("<prelude>", given) if isinstance(given, str) else given


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None


def _patterns(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(_pattern, strings(given)))


def read_define(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, ]*\))?", name, re.ASCII):
        raise ValueError(f"{name!r} is not a macro's name")
    return name, value if equals else "1"


def _undefine(text: str) -> tuple[str, None]:
    return read_define(text)[0], None


def _macro_name(text: str) -> str:
    if not is_name(text):
        raise ValueError(f"{text!r} is not a macro's name")
    return text


def _stage_macros(text: str) -> dict[str, str]:
    pairs = [each.partition("=") for each in comma_list(text)]
    stages = {_macro_name(name): stage for name, _, stage in pairs}
    if not stages or len(set(stages.values()) & set(STAGES)) != len(stages):
        raise ValueError(f"give each macro a stage of its own, from {', '.join(STAGES)}")
    return stages


@frozen(kw_only=True, slots=False)
class ParseOptions:
    name: str = "<source>"  # for messages, and to tell the stage
    folder: Path | None = None  # where the file is, for `#include "..."`
    stage: str | None = field(
        default=None,
        metadata=flag("-S --stage", "default: from the file's name, or its text", choices=STAGES),
    )
    defines: Mapping[str, str | None] = field(  # None undefines
        factory=dict,
        converter=_macros,
        metadata=flag("-D", "define a macro", metavar="NAME[=V]", type=read_define, action="append")
        | also("-U", "undefine a macro", metavar="NAME", type=_undefine, action="append"),
    )
    include_dirs: tuple[Path, ...] = field(
        default=(),
        converter=_folders,
        metadata=flag("-I", "search DIR for includes", metavar="DIR", action="append"),
    )
    glsl_version: str | None = field(
        default=None,
        converter=_version,
        metadata=flag(
            "--glsl-version",
            "330, 300es...: for a file with no #version",
            metavar="V",
            type=_version,
        ),
    )
    vulkan: bool = field(default=False, metadata=flag("--vulkan", "Vulkan GLSL"))
    webgl: bool = field(default=False, metadata=flag("--webgl", "also enforce WebGL's limits"))
    host: str | tuple[str | HostFile, ...] | None = field(
        default=None,
        converter=load_hosts,
        metadata=flag(
            "--host",
            f"{', '.join(HOSTS)}, a .toml description, or a file of what it adds",
            metavar="HOST",
            type=load_host,
            action="append",
        ),
    )
    # The file name and the text of what any other host puts in front.
    prelude: tuple[str, str] | None = field(default=None, converter=_prelude)
    keep_ifdefs: bool = field(
        default=False, metadata=flag("--keep-ifdefs", "leave open each macro that nothing settles")
    )
    keep_macros: tuple[str, ...] = field(
        default=(),
        converter=strings,
        metadata=flag(
            "--keep-macro",
            "leave this macro open, also as a value",
            metavar="NAME",
            type=_macro_name,
            action="append",
        ),
    )
    stage_macros: Mapping[str, str] = field(  # the stage that each macro chooses
        factory=dict,
        metadata=flag(
            "--stage-macros",
            "one file holds several stages, chosen by these macros",
            metavar="M=STAGE,...",
            type=_stage_macros,
        ),
    )
    keep_comments: tuple[str, ...] = field(
        default=(),
        converter=_patterns,
        metadata=flag(
            "--keep-comments",
            "comments in which this is found stay, where they are",
            metavar="REGEX",
            type=_pattern,
            action="append",
        ),
    )
    legal_comments: str = field(
        default="inline",
        metadata=flag(
            "--legal-comments",
            "licences stay (the default), go, or go to OUTPUT.LEGAL.txt",
            choices=_LEGAL_COMMENTS,
        ),
    )

    def __attrs_post_init__(self) -> None:
        for what, known in (("stage", STAGES), ("legal_comments", _LEGAL_COMMENTS)):
            if (given := getattr(self, what)) is not None and given not in known:
                raise ValueError(f"unknown {what} {given!r}; choose from {', '.join(known)}")

    @property
    def hosts(self) -> tuple[str | HostFile, ...]:
        named = (self.host,) if isinstance(self.host, str) else self.host or ()
        return (*named, HostFile(*self.prelude)) if self.prelude else named

    @property
    def host_files(self) -> list[str]:
        return [host.name for host in self.hosts if isinstance(host, HostFile)]

    @property
    def takes_pieces(self) -> bool:
        """Whether the text may be any piece of a shader, and so is not parsed."""
        return any(each.get("pieces") for each in descriptions(self.hosts).values())
