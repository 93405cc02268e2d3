"""Checks that a loaded module's ports describe its storage, as the host takes them to."""

from __future__ import annotations

import math
import re

from glslopt.backends.bytecode.flat import MOST_CELLS
from glslopt.backends.bytecode.module import PATCH_CAPACITY, Module, Port
from glslopt.backends.bytecode.slots import are_below, are_text, cells_of, require
from glslopt.backends.bytecode.storage import IMAGE_FORMAT, SYSTEM_VALUES
from glslopt.language.types import Numeric, Opaque
from glslopt.language.values import fit

_PATH = re.compile(r"#?[\w.\[\]]*")
_ROLES = ("input", "uniform", "constant", "output")  # of a port in cells


def check_ports(module: Module) -> None:
    """Raises Malformed."""
    outputs = set(module.output_cells)
    for port in module.ports:
        require(_is_described(port) and _suits_role(module, port), "a bad port")
        require(_fits(module, port), f"the port '{port.path}' lies outside its storage")
        if port.role == "output" and port.memory is None:
            require(outputs.issuperset(cells_of(port)), f"'{port.path}' is not among the outputs")
    for routine in module.routines:
        values = routine.takes + routine.gives
        are_good = all(
            _is_described(port) and None not in port.dimensions and port.memory is None
            for value in values
            for port in value
        )
        are_whole = all(values) or module.refuses(routine)
        require(are_good and are_whole, f"'{routine.name}' has a bad port")


def _is_described(port: Port) -> bool:
    sizes = [size for size in port.dimensions if size is not None]
    return (
        are_text([port.path, port.role, port.alias, port.format, *port.qualifiers])
        and isinstance(port.type, (Numeric, Opaque))
        and _PATH.fullmatch(port.path) is not None
        and (not port.format or IMAGE_FORMAT.fullmatch(port.format) is not None)
        and port.path.count("[]") == len(port.dimensions) == len(port.strides) - 1
        and are_below([*sizes, *port.strides, port.offset, port.memory or 0], 1 << 31)
        and 0 < math.prod(sizes) <= MOST_CELLS
        and (port.default is None or _is_value_of(port))
    )


def _is_value_of(port: Port) -> bool:
    type_, values = port.type, port.default
    return (
        isinstance(type_, Numeric)
        and isinstance(values, tuple)
        and all(isinstance(value, (int, float)) for value in values)
        and all(type_.is_floating or fit(v, type_.kind) == v for v in values)
    )


def _suits_role(module: Module, port: Port) -> bool:
    unsized = port.dimensions.count(None)
    if port.memory is not None:
        memory = module.memories[port.memory]
        role = {"buffer": "buffer", "patch": "output"}.get(memory.scope)
        is_sized = unsized <= bool(memory.tail_stride)
        return port.role == role and is_sized and isinstance(port.type, Numeric)
    if port.role == "system":
        size = port.type.size if isinstance(port.type, Numeric) else None
        return SYSTEM_VALUES.get(port.path, 0) == size
    if isinstance(port.type, Opaque):
        return port.role in ("uniform", "input") and not unsized
    is_sized = unsized == (port.role == "input" and port.dimensions[:1] == (None,))
    return port.role in _ROLES and is_sized


def _fits(module: Module, port: Port) -> bool:
    if port.memory is None:
        unsized, size = PATCH_CAPACITY, len(module.global_kinds)
    else:
        memory = module.memories[port.memory]
        unsized, size = 1, memory.size + memory.tail_stride
        steps = [step for n, step in zip(port.dimensions, port.strides, strict=False) if n is None]
        if steps not in ([], [memory.tail_stride]):
            return False
    counts = [count or unsized for count in port.dimensions]
    counts.append(port.type.size if isinstance(port.type, Numeric) else 1)
    last = port.offset + sum([(n - 1) * step for n, step in zip(counts, port.strides, strict=True)])
    return last < size
