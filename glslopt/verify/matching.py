"""Pairs up the variables of two shaders as a host would, and finds where their interfaces clash."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from glslopt.verify.interface import Facts, Interface, Leaf

Key = tuple[bool, str]  # whether it is an output of the stage, and its name

# Strongest first. Several variables may have one binding.
_WAYS: tuple[Callable[[Leaf], object], ...] = (
    lambda leaf: leaf.slot and (leaf.storage, leaf.slot, leaf.name),
    lambda leaf: leaf.slot and (leaf.storage, leaf.slot),
    lambda leaf: (leaf.storage, leaf.name),
)


class Matching(NamedTuple):
    names: dict[Key, str]  # the first shader's name for what the second has
    clash: str | None


def match(before: Interface, after: Interface, free: Collection[Key] = ()) -> Matching:
    """The `free` variables pass between linked stages, which may change them in any way."""
    ours, theirs = [
        {_key(leaf): leaf for leaf in each.leaves if _key(leaf) not in free}
        for each in (before, after)
    ]
    names: dict[Key, str] = {}
    clashes = [_clash("", before.stage, after.stage)]
    for way in _WAYS:
        waiting = {way(leaf): leaf for leaf in sorted(ours.values(), key=lambda leaf: leaf.used)}
        for key, twin in list(theirs.items()):
            if way(twin) and (leaf := waiting.pop(way(twin), None)):
                del ours[_key(leaf)], theirs[key]
                names[key] = leaf.name
                if (leaf.used and twin.used) or (
                    leaf.storage == "out" and (leaf.used or twin.used)
                ):
                    clashes.append(_clash_of(leaf, twin))
    for side, leaves in (("first", ours), ("second", theirs)):
        captured = [leaf.name for leaf in leaves.values() if "xfb_offset" in leaf.facts]
        clashes += [f"only the {side} captures '{name}'" for name in captured]
    # What has no match must not pass for something of the same name.
    taken = {_key(leaf) for leaf in before.leaves}
    names |= {key: f"{key[1]} in the second" for key in theirs if key in taken}
    return Matching(names, next(filter(None, clashes), None))


def _key(leaf: Leaf) -> Key:
    return leaf.storage == "out", leaf.name


def _clash_of(leaf: Leaf, twin: Leaf) -> str | None:
    subject = f" for '{leaf.name}'" + (f" ('{twin.name}')" if twin.name != leaf.name else "")
    sizes = zip(leaf.dimensions, twin.dimensions, strict=False)
    if len(leaf.dimensions) == len(twin.dimensions) and all(
        a == b or not a or not b for a, b in sizes
    ):
        return _clash(subject, leaf.facts, twin.facts)
    first, second = [
        {"type": str(each.facts["type"]) + "".join([f"[{n or ''}]" for n in each.dimensions])}
        for each in (leaf, twin)
    ]
    return _clash(subject, dict(first), dict(second))


def _clash(subject: str, first: Facts, second: Facts) -> str | None:
    def differing(facts: Facts, others: Facts) -> str:
        found = [item for item in facts.items() if item not in others.items()]
        return ", ".join([name if value is None else f"{name} = {value}" for name, value in found])

    ours, theirs = differing(first, second), differing(second, first)
    if ours and theirs:
        return f"the interfaces differ{subject}: the first has {ours} and the second {theirs}"
    if ours or theirs:
        side = "first" if ours else "second"
        return f"the interfaces differ{subject}: only the {side} has {ours or theirs}"
    return None
