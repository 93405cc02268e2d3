"""Reading a host's description, a TOML file whose keys docs/hosts.md lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from glslopt.frontend.includes import decode
from glslopt.frontend.tokens import is_name
from glslopt.language.dialect import STAGES, parse_version

_FOLDER = Path(__file__).parent
HOSTS = ("shadertoy", "threejs", "threejs-raw", "pixi", "isf", "iris", "unknown")

Section = Mapping[str, Any]


class HostFile(NamedTuple):
    """A description, or a prelude of plain GLSL. It holds its text, so that caches see changes."""

    name: str
    text: str


Given = str | PathLike[str] | HostFile


def load_hosts(given: Given | Iterable[Given] | None) -> str | tuple[str | HostFile, ...] | None:
    """A path is read now, and raises ValueError if it is not a host. Our own names stay names."""
    several = [given] if isinstance(given, (str, PathLike, HostFile)) else given or ()
    hosts = tuple(dict.fromkeys(map(load_host, several)))
    return hosts[0] if len(hosts) == 1 and isinstance(hosts[0], str) else hosts or None


def load_host(given: Given) -> str | HostFile:
    if isinstance(given, HostFile) or (isinstance(given, str) and given in HOSTS):
        return given
    try:
        file = HostFile(str(given), decode(Path(given).read_bytes()))
    except OSError as error:
        choices = f"expected {', '.join(HOSTS)} or a file"
        raise ValueError(f"unknown host {str(given)!r}: {error.strerror}; {choices}") from None
    if file.name.endswith(".toml"):
        description_of(file)
    return file


@lru_cache(maxsize=32)
def description_of(host: str | HostFile) -> Section:
    import tomllib

    if isinstance(host, str):
        host = HostFile(host, (_FOLDER / f"{host}.toml").read_text("utf-8"))
    try:
        description = tomllib.loads(host.text.removeprefix("\ufeff"))
        _check(description, _KEYS | {"extends": ([str], _one_of(HOSTS)), "pieces": (bool, None)})
    except (ValueError, re.error) as error:
        raise ValueError(f"{host.name}: {error}") from None
    return description


def _one_of(choices: Iterable[str]) -> Callable[[str], None]:
    def check(value: str) -> None:
        if value not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}")

    return check


def _name(value: str) -> None:
    if not is_name(value):
        raise ValueError(f"{value!r} is not a name")


# For each key, the form of its value, and a check of the string or strings in it.
_Keys = dict[str, tuple[Any, Callable[[str], object] | None]]
_KEYS: _Keys = {
    "version": (str, parse_version),
    "stages": ([str], _one_of(STAGES)),
    "vertex_signs": (str, re.compile),
    "prelude": (str, None),
    "optional": (str, None),
    "epilogue": (str, None),
    "include_root": (str, None),
    "entry_points": ([str], _name),
    "keep": ([str], None),
    "keep_interface": (bool, None),
    "keep_parameters": (bool, None),
    "keep_ifdefs": (bool, None),
    "keep_defaults": (bool, None),
    "keep_comments": ([str], re.compile),
    "keep_text": ([str], re.compile),
    "open_macros": (dict, None),
    "undeclared_names": (bool, None),
    "chunks": ([str], re.compile),
    "aliases": (dict, _name),
    "separate_declarations": (bool, None),
    "plain_calls": ([str], _name),
    "replace": (dict, re.compile),
    "when": ([dict], None),
}
_CONDITIONS: _Keys = {
    "if_stage": ([str], _one_of(STAGES)),
    "if_version": ([str], parse_version),
    "if_text": (str, re.compile),
    "unless_text": (str, re.compile),
    "for_each": (str, re.compile),
}
_FORMS = {str: "a string", bool: "true or false", dict: "a table"}


def _check(section: Section, keys: _Keys) -> None:
    for key, value in section.items():
        if key not in keys:
            raise ValueError(f"unknown key {key!r}; choose from {', '.join(keys)}")
        form, check = keys[key]
        is_list = isinstance(form, list)
        form = form[0] if is_list else form
        items = value if isinstance(value, list) else [value]
        if is_list != isinstance(value, list) or not all(isinstance(i, form) for i in items):
            raise ValueError(f"{key!r} takes {'a list, each item ' * is_list}{_FORMS[form]}")
        if key == "when":
            for inner in value:
                _check(inner, _KEYS | _CONDITIONS)
            continue
        try:
            if form is dict and not all(isinstance(each, str) for each in value.values()):
                raise ValueError("each value must be a string")
            for item in (value if form is dict else items) if check else ():
                assert check is not None
                check(item)
            for pattern, replacement in value.items() if key == "replace" else ():
                re.sub(pattern, replacement, "")
        except (ValueError, IndexError, re.error) as error:
            raise ValueError(f"{key!r}: {error}") from None
