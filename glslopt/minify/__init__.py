"""The smallest output: passes that shorten a program, and a printer that wastes nothing."""

from __future__ import annotations

from glslopt.backends.statement_printer import Mark
from glslopt.minify.name_map import InterfaceNames, NameMap, NameMapError, interface_names
from glslopt.minify.output import Minified, to_minified
from glslopt.tree.visitor import Pass

__all__ = [
    "InterfaceNames",
    "Mark",
    "Minified",
    "NameMap",
    "NameMapError",
    "interface_names",
    "minifying_passes",
    "to_minified",
]


def minifying_passes(fast_math: bool = False, rename_interface: bool = False) -> list[Pass]:
    """What to run after the checking passes, in place of a level's."""
    from glslopt.minify.search import Minifier  # the passes measure with this package's printer

    return [Minifier(fast_math=fast_math, short_interface=rename_interface)]
