"""`--variants FILE`: each input is built once for each named set of macros."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from glslopt.cli.failures import CommandError, describe_os_error
from glslopt.cli.files import Input, Variant
from glslopt.frontend.options import read_define

_FORM = 'such as {"foggy": {"FOG": 1, "SHADOWS": null}}'


def read_variants(path: Path | None) -> list[Variant]:
    """Raises CommandError."""
    if path is None:
        return []
    import json

    try:
        # A number keeps its spelling, since `1.0` and `1` differ in GLSL.
        found = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats, parse_float=str)
        if not isinstance(found, dict) or not found:
            raise ValueError(f"expected an object from names to macros, {_FORM}")
        return [_variant(name, macros) for name, macros in found.items()]
    except OSError as error:
        raise CommandError(describe_os_error(error, path)) from None
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path}: {error}") from None


def with_variants(inputs: Sequence[Input], variants: Sequence[Variant]) -> list[Input]:
    if not variants:
        return list(inputs)
    return [
        Input(each.path, each.relative.with_stem(f"{each.relative.stem}.{variant.name}"), variant)
        for each in inputs
        for variant in variants
    ]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter([name for name, _ in pairs]).items():
        if count > 1:
            raise ValueError(f"{name!r} is given twice")
    return dict(pairs)


def _variant(name: str, macros: object) -> Variant:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError(f"the name {name!r} cannot be part of a file's name")
    if isinstance(macros, list) and all(isinstance(each, str) for each in macros):
        macros = dict(map(read_define, macros))
    if not isinstance(macros, Mapping):
        raise ValueError(f"the variant {name!r} must be an object of macros, {_FORM}")
    defines = []
    for macro, value in macros.items():
        if read_define(macro)[0] != macro:
            raise ValueError(f"{macro!r} is not a macro's name")
        if not isinstance(value, str | int | None) or "\n" in str(value):
            raise ValueError(f"{macro!r} in {name!r} must be a number, a line of text, or null")
        text = str(int(value) if isinstance(value, bool) else value)
        defines.append((macro, None if value is None else text))
    return Variant(name, tuple(defines))
