"""Dependency files, in the part of Make's syntax that Ninja and CMake read too."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from glob import glob

from glslopt.cli.failures import CommandError

# No spelling of these means the same to Make and to Ninja. To Make, a first `~` is a home folder,
# a first `-l` a library, and a last `)` ends the member of an archive.
_UNWRITABLE = r"[\x00-\x1f\x7f;|=*<>^`]|^~|^-l|\\[#:$]|[\\ :)]\Z"
# To Make, a target with `%` is a pattern, and `&:` groups targets.
_UNWRITABLE_IN_TARGET = rf"{_UNWRITABLE}|%|&\Z"


def depfile(rules: Mapping[str, Sequence[str]], inputs: set[str]) -> bytes:
    """`rules` has the files that each output was made from."""
    # With an empty rule, an include that is deleted leads to a rebuild, where Make would stop.
    others = {path: () for each in rules.values() for path in each if path not in inputs}
    return os.fsencode("".join(_rule(*rule) for rule in [*rules.items(), *others.items()]))


def _rule(target: str, sources: Sequence[str]) -> str:
    names = [_escaped(path, _UNWRITABLE) for path in dict.fromkeys(sources)]
    return " \\\n  ".join([_escaped(target, _UNWRITABLE_IN_TARGET) + ":", *names]) + "\n"


def _escaped(path: str, unwritable: str) -> str:
    path = path.replace(os.sep, "/")
    refusal = f"a depfile cannot hold the name {path!r}"
    if found := re.search(unwritable, path):
        raise CommandError(f"{refusal}: Make or Ninja would misread its {found[0]!r}")
    if others := set(glob(path)) - {path}:
        raise CommandError(f"{refusal}: Make would take it for a pattern, and find {min(others)!r}")
    path = path.replace("$", "$$")
    # Backslashes are doubled only before a space. The colon of a Windows drive stays as it is.
    drive = os.path.splitdrive(path)[0]
    rest = path.removeprefix(drive)
    return drive + re.sub(r"(\\*) |[#:]", lambda m: f"{(m[1] or '') * 2}\\{m[0][-1]}", rest)
