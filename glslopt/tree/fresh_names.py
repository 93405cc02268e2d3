"""Names for new globals, which the namer does not settle."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.keywords import ALL_WORDS
from glslopt.tree.nodes import Program, Verbatim


class FreshNames:
    """Hands out names that none of the programs has."""

    def __init__(self, programs: Sequence[Program]) -> None:
        self._programs = programs

    @cached_property
    def _taken(self) -> set[str]:
        taken = set(ALL_WORDS)
        for program in self._programs:
            taken |= program.reserved
            for node in program.walk():
                taken |= node.names if isinstance(node, Verbatim) else {getattr(node, "name", "")}
        return taken

    def like(self, hint: str) -> str:
        # Two underscores in a row are reserved, and so is the prefix gl_.
        stem = name = re.sub(r"[\W_]+", "_", hint).rstrip("_").removeprefix("gl_") or "v"
        suffix = 1
        while name in self._taken or is_builtin_function(name):
            suffix += 1
            name = f"{stem}_{suffix}"
        self._taken.add(name)
        return name
