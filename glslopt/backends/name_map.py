"""Short names for what the host sees, the same in every file and every build."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from attrs import field, frozen

from glslopt.backends.glsl.letters import is_available, short_names
from glslopt.backends.glsl.visibility import Visibility
from glslopt.tree.nodes import Program

FORMAT_VERSION = 1


class NameMapError(ValueError):
    """A name map that cannot be read, or that cannot be applied to a shader."""


class InterfaceNames(NamedTuple):
    """What one shader asks of a name map. It is plain data, so a worker can send it back."""

    uses: dict[str, int]  # the names that the host or another stage sees
    fixed: frozenset[str]  # the names that this shader can neither change nor take


def interface_names(
    program: Program, *, keep: Iterable[str] = (), reserved: Iterable[str] = ()
) -> InterfaceNames:
    """Of a program that has been through the checking passes."""
    visibility = Visibility(program, keep, reserved)
    return InterfaceNames(dict(visibility.host_names), frozenset(visibility.fixed))


@frozen
class NameMap:
    """The name in the output for each name in the source. An entry never changes once made."""

    names: Mapping[str, str] = field(factory=dict)

    def extended(self, shaders: Iterable[InterfaceNames]) -> NameMap:
        """With an entry for every name of the batch, whatever the order of its shaders."""
        uses: Counter[str] = Counter()
        fixed: set[str] = set()
        for shader in shaders:
            uses.update(shader.uses)
            fixed |= shader.fixed
        self.check(uses, fixed)
        names = dict(self.names)
        fresh = short_names(fixed | set(names.values()))
        for name in sorted(uses.keys() - names.keys(), key=lambda name: (-uses[name], name)):
            if name not in fixed:
                names[name] = next(fresh)
        return NameMap(names)

    def check(self, used: Iterable[str], fixed: set[str]) -> None:
        """Raise NameMapError if an entry for a used name clashes with a name that must stay."""
        used = set(used)
        staying = fixed | (used - self.names.keys())
        for name in sorted(used & self.names.keys()):
            short = self.names[name]
            if short != name and (name in fixed or short in staying):
                raise NameMapError(
                    f"the name map turns '{name}' into '{short}', but "
                    f"'{name if name in fixed else short}' has to stay as it is; "
                    "remove that entry"
                )

    def dumps(self) -> str:
        content = {"version": FORMAT_VERSION, "names": dict(sorted(self.names.items()))}
        return json.dumps(content, indent=2) + "\n"

    @classmethod
    def loads(cls, text: str | bytes, origin: str = "the name map") -> NameMap:
        def damaged(problem: str) -> NameMapError:
            return NameMapError(f"{origin} is damaged: {problem}")

        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise damaged(f"it is not JSON ({error})") from None
        version = content.get("version") if isinstance(content, dict) else None
        if type(version) is not int or version < 1:
            raise damaged('it has no "version" that is a whole number, such as 1')
        if version > FORMAT_VERSION:
            raise NameMapError(
                f"{origin} has version {version}, and this glslopt reads up to {FORMAT_VERSION}"
            )
        names = content.get("names")
        if not isinstance(names, dict):
            raise damaged('it has no "names"')
        owners: dict[str, str] = {}
        for name, short in names.items():
            if not isinstance(short, str) or not (short == name or is_available(short)):
                raise damaged(f"{json.dumps(short)}, for '{name}', is not a name that GLSL allows")
            if owners.setdefault(short, name) != name:
                raise damaged(f"'{owners[short]}' and '{name}' both become '{short}'")
        return cls(names)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> NameMap:
        """An empty map if there is no such file."""
        try:
            return cls.loads(Path(path).read_bytes(), str(path))
        except FileNotFoundError:
            return cls()
        except OSError as error:
            raise NameMapError(f"cannot read {path}: {error.strerror}") from None

    def dump(self, path: str | os.PathLike[str]) -> None:
        """Replaces the file in one step, so that no reader ever sees half a map."""
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            draft.write_text(self.dumps(), encoding="utf-8")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
