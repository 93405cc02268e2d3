"""Dependency files, in the part of Make's syntax that Ninja and CMake read too."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from glslopt.cli.failures import CommandError


def depfile(rules: Mapping[str, Sequence[str]], inputs: set[str]) -> bytes:
    """`rules` has the files that each output was made from."""
    lines = [
        " \\\n  ".join([f"{_escaped(target)}:", *map(_escaped, dict.fromkeys(sources))])
        for target, sources in rules.items()
    ]
    # With an empty rule, an include that is deleted leads to a rebuild, where Make would stop.
    others = dict.fromkeys(path for each in rules.values() for path in each if path not in inputs)
    lines += [f"{_escaped(path)}:" for path in others]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _escaped(path: str) -> str:
    if re.search(r"[\n\r\t]", path):
        raise CommandError(f"a depfile cannot hold the name {path!r}")
    path = path.replace(os.sep, "/").replace("$", "$$")
    # Backslashes are doubled only before a space. The colon of a Windows drive stays as it is.
    return re.sub(r"(\\*) |#|:(?!/)", lambda m: f"{(m[1] or '') * 2}\\{m[0][-1]}", path)
