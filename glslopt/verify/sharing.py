"""Binds a shader's resources to the same memory, wherever nothing says that a host may not."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from glslopt.backends.bytecode import Module, Port
from glslopt.backends.bytecode.instructions import REFERENCED
from glslopt.language.types import Opaque
from glslopt.verify.interface import Interface, Leaf


class Sharing(NamedTuple):
    """By the names of the first shader's ports."""

    starts: Mapping[str, int]  # the first word of each buffer's memory among the common words
    images: Mapping[str, Port]  # the image that each image or sampler is
    volatile: frozenset[str]

    def __str__(self) -> str:
        def listed(names: list[str]) -> str:
            return ", ".join([f"'{name}'" for name in names])

        sets = [list(self.starts)] if self.starts else []
        for image in dict.fromkeys(self.images.values()):
            sets.append([name for name, each in self.images.items() if each is image])
        parts = [f"{listed(names)} are in the same memory" for names in sets]
        if self.volatile:
            parts.append(f"each read of {listed(sorted(self.volatile))} gives one more")
        return "; ".join(parts)


def sharing_of(module: Module, interface: Interface) -> Sharing | None:
    """None if no two resources may overlap and none is volatile."""
    leaves = {leaf.name: leaf for leaf in interface.leaves if leaf.storage in ("uniform", "buffer")}
    # A reference may point into any buffer. Words line up only for scalars of one size.
    for name in [REFERENCED + kind for kind in ("float", "int", "uint")]:
        leaves[name] = Leaf(name, "buffer", None, {}, block=name)
    used = [(p, leaves[p.name]) for p in module.inputs if p.used and p.name in leaves]
    free = [(port, leaf) for port, leaf in used if "restrict" not in leaf.words]
    buffers = [(port, leaf) for port, leaf in free if leaf.storage == "buffer"]
    if len({leaf.block for _, leaf in buffers}) < 2 or not _uses(module, "write", "atomic"):
        buffers = []
    handles = [port for port, _ in free if isinstance(port.type, Opaque)]
    images: dict[str, Port] = {}
    for image in handles if _uses(module, "image") else ():
        if image.name not in images and _may_be(image, image):
            same = [port for port in handles if port.name not in images and _may_be(port, image)]
            if len(same) > 1 and "readonly" not in leaves[image.name].words:
                images |= {port.name: image for port in same}
    volatile = frozenset(port.name for port, leaf in used if "volatile" in leaf.words)
    starts = {port.name: leaf.start for port, leaf in buffers}
    return Sharing(starts, images, volatile) if starts or images or volatile else None


def _uses(module: Module, *ops: str) -> bool:
    return any(instruction.op in ops for instruction in module.code)


def _may_be(port: Port, image: Port) -> bool:
    a, b = port.type, image.type
    assert isinstance(a, Opaque) and isinstance(b, Opaque)
    is_alike = all(
        getattr(a, trait) == getattr(b, trait)
        for trait in ("kind", "dimension", "arrayed", "multisample", "shadow")
    )
    is_readable = a.family in ("sampler", "texture") or port.format == image.format
    return b.family == "image" and a.family != "state" and is_alike and is_readable
