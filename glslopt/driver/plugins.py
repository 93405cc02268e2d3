"""Loading a user's passes from `FILE.py` or `MODULE`, with an optional `:Class`."""

from __future__ import annotations

import re
import runpy
import traceback
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from glslopt.tree.visitor import Pass

_OURS = Path(__file__).parent.parent, Path(__file__).parent.parent.with_name("passes")


class PluginError(ValueError):
    """A plugin cannot be loaded."""


def load_plugins(specs: Iterable[str]) -> list[Pass]:
    """New passes each time, so that what one keeps of a shader does not reach the next."""
    steps = []
    for spec in specs:
        for kind in _classes(spec):
            try:
                steps.append(kind())
            except Exception as error:
                raise PluginError(f"{spec}: {kind.__name__}(): {describe(error)}") from None
    return steps


@cache
def _classes(spec: str) -> list[type[Pass]]:
    """With no class named: the public ones that it defines, but for the bases of others."""
    match = re.fullmatch(r"(.+?)(?::(\w+))?", spec, re.S)
    where, wanted = match.groups() if match else ("", None)
    try:
        names: Mapping[str, Any] = (
            runpy.run_path(where, run_name=Path(where).stem)
            if where.endswith(".py")
            else vars(import_module(where))
        )
    except Exception as error:
        raise PluginError(f"{where}: {describe(error)}") from None
    found = {n: v for n, v in names.items() if isinstance(v, type) and issubclass(v, Pass)}
    own = {n: v for n, v in found.items() if v.__module__ == names["__name__"] and n[0] != "_"}
    if wanted in found:
        return [found[wanted]]
    if wanted or not own:
        choices = f"; choose from {', '.join(own)}" if own else ""
        raise PluginError(f"{where} defines no pass{f' named {wanted}' * bool(wanted)}{choices}")
    bases = {base for kind in own.values() for base in kind.__mro__[1:]}
    return [kind for kind in own.values() if kind not in bases]


def describe(error: BaseException) -> str:
    """The error, with the last line of the user's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_users(frame.filename)]
    place = f" ({own[-1].filename}:{own[-1].lineno})" if own else ""
    return f"{type(error).__name__}{place}: {error}"


def _is_users(file: str) -> bool:
    libraries = (*_OURS, Path(traceback.__file__).parent)
    return not file.startswith("<") and not any(map(Path(file).is_relative_to, libraries))
