"""Matches what the host gives with the shader's ports, and checks its shapes."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from glslopt.backends.bytecode.flat import offsets_of
from glslopt.backends.bytecode.module import PATCH_CAPACITY, Port
from glslopt.interpreter.errors import InputError
from glslopt.interpreter.images import Image
from glslopt.interpreter.numbers import as_numbers, checked
from glslopt.interpreter.textures import Sampler, Texture, blank_texels
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.types import Numeric, Opaque

_SUBSCRIPT = re.compile(r"\[(\d{1,7})\]")
_MOST_LISTED = 60
_Part = tuple[tuple[int, ...], Any]  # subscripts, and the value of what they select


class Bindings:
    """The values given for some ports. A numeric one has a first axis of rows if `has_rows`."""

    def __init__(self, ports: Sequence[Port], given: Mapping[str, Any], owner: str) -> None:
        self.ports = ports
        self.values: dict[Port, Any] = {}
        self.row_counts: dict[Port, int] = {}
        self.rows = 1
        self._by_name = {port.name: port for port in ports}
        self._parts: dict[Port, list[_Part]] = {}
        try:
            for name, value in given.items():
                self._assign(self._without_alias(str(name)), value)
            for port, parts in self._parts.items():
                bind = self._bind_numbers if isinstance(port.type, Numeric) else self._bind_handles
                self.values[port] = bind(port, parts)
        except InputError as error:
            listed = [str(port) for port in ports[:_MOST_LISTED]]
            listed += [f"and {len(ports) - _MOST_LISTED} more"] * (len(ports) > _MOST_LISTED)
            raise InputError(f"{error}\n{owner} takes: {', '.join(listed) or 'nothing'}") from None

    def has_rows(self, port: Port) -> bool:
        return port in self.row_counts

    def _note_rows(self, port: Port, count: int) -> None:
        """One row serves for any number of them."""
        if count == 1:
            self.row_counts.setdefault(port, 1)
            return
        for other, known in self.row_counts.items() if count != self.rows else ():
            if known != 1:
                raise InputError(
                    "the inputs differ in their number of rows: "
                    f"'{other.name}' has {known} but '{port.name}' has {count}"
                )
        self.rows = self.row_counts[port] = count

    def _without_alias(self, name: str) -> str:
        if name in self._by_name:
            return name
        root = re.split(r"[.\[]", name)[0]
        for port in self.ports:
            if root and port.alias == root:
                return port.name.partition(".")[0] + name[len(root) :]
        return name

    def _assign(self, name: str, value: Any) -> None:
        path, subscripts = _SUBSCRIPT.sub("[]", name), tuple(map(int, _SUBSCRIPT.findall(name)))
        port = self._by_name.get(path.replace("[]", ""))
        members = [] if port else self._members(path)
        if port and (not subscripts or port.path.startswith(path)):
            self._parts.setdefault(port, []).append((subscripts, value))
        elif not members:
            close = difflib.get_close_matches(name, self._by_name, n=1)
            raise InputError(
                f"nothing is named '{name}'" + (f"; is it '{close[0]}'?" if close else "")
            )
        elif isinstance(value, Mapping):
            for member, part in value.items():
                self._assign(f"{name}.{member}", part)
        elif _holds_mappings(value):
            for index, element in enumerate(value):
                self._assign(f"{name}[{index}]", element)
        else:
            for member, part in _unflattened(name, members, len(subscripts), value):
                self._parts.setdefault(member, []).append((subscripts, part))

    def _members(self, path: str) -> list[Port]:
        if "[" in path:
            return [port for port in self.ports if port.path.startswith((f"{path}.", f"{path}["))]
        return [port for port in self.ports if port.name.startswith(f"{path}.")]

    def _bind_numbers(self, port: Port, parts: list[_Part]) -> Any:
        assert isinstance(port.type, Numeric)
        what = f"'{port}'"
        shaped = []
        for subscripts, value in parts:
            array = checked(as_numbers(value, what), port.type.kind, what)
            wanted = port.shape[len(subscripts) :]
            if not wanted and array.shape == (1,) and not isinstance(value, np.ndarray):
                array = array[0, ...]  # a flat list of one number, not one row
            array = _shaped(array, wanted, what)
            if array.ndim > len(wanted):
                self._note_rows(port, len(array))
            shaped.append((subscripts, array, array.shape[array.ndim - len(wanted) :]))
        shape: list[Any] = list(port.shape)
        for axis in [axis for axis, size in enumerate(shape) if size is None]:
            ends = [[*[i + 1 for i in subscripts], *rest] for subscripts, _, rest in shaped]
            shape[axis] = max([end[axis] for end in ends])
            if port.memory is None and shape[axis] > PATCH_CAPACITY:
                raise InputError(f"{what} has more than a patch's {PATCH_CAPACITY} vertices")
        if len(shaped) == 1 and not shaped[0][0]:
            return shaped[0][1]
        rows = (self.row_counts[port],) if self.has_rows(port) else ()
        whole: Any = np.zeros((*rows, *shape), DTYPES[port.type.kind])
        if port.default is not None:
            whole[...] = np.array(port.default).reshape(shape)
        for subscripts, array, rest in shaped:
            _check_subscripts(port, subscripts)
            whole[(..., *subscripts, *map(slice, rest))] = array
        return whole

    def _bind_handles(self, port: Port, parts: list[_Part]) -> list[Any]:
        """An object for each element, last axis fastest."""
        shape = tuple([size or 1 for size in port.dimensions])
        given: dict[tuple[int, ...], Any] = {}
        while parts:
            subscripts, value = parts.pop(0)
            _check_subscripts(port, subscripts)
            if len(subscripts) == len(shape):
                given[subscripts] = value
                continue
            count = shape[len(subscripts)]
            elements = [value] * count if isinstance(value, (Texture, Sampler, Mapping)) else value
            if not isinstance(elements, (list, tuple)) or len(elements) != count:
                raise InputError(f"'{port}' needs a list of {count}")
            parts[:0] = [((*subscripts, index), each) for index, each in enumerate(elements)]
        try:
            handles = [handle_for(port, given.get(index)) for index in np.ndindex(shape)]
        except InputError as error:
            raise InputError(f"'{port.name}': {error}") from None
        for handle in handles:
            if isinstance(handle, Image) and handle.rows is not None:
                self._note_rows(port, handle.rows)
        return handles


def handle_for(port: Port, given: Any) -> Texture | Sampler | Image:
    """What a sampler or an image stands for. A mapping holds the fields of Texture and Sampler."""
    type_ = port.type
    assert isinstance(type_, Opaque)
    if type_.family == "image":
        return Image(blank_texels(type_) if given is None else given, type_, port.format)
    if isinstance(given, Mapping):
        options = dict(given)
        texels, mipmaps = options.pop("texels", None), options.pop("mipmaps", False)
        if unknown := set(options) - {"filter", "mip_filter", "wrap", "compare", "border"}:
            raise InputError(f"a texture has no setting '{min(map(str, unknown))}'")
        if not isinstance(mipmaps, (bool, list)):
            raise InputError("'mipmaps' is true, false or a list of levels")
        given = Sampler(**options)
        if type_.family != "state":
            given = Texture(blank_texels(type_) if texels is None else texels, given, mipmaps)
    if type_.family == "state":
        if given is not None and not isinstance(given, Sampler):
            raise InputError("it needs a Sampler")
        return given or Sampler()
    if not isinstance(given, Texture):
        given = Texture(blank_texels(type_) if given is None else given)
    given.levels(type_)
    return given  # type: ignore[no-any-return]


def cells_of(port: Port, shape: Sequence[int | None] | None = None) -> list[int]:
    """Where each scalar of a value of this shape goes."""
    counts = [size or 0 for size in (shape or port.shape)[: len(port.dimensions)]]
    size = port.type.size if isinstance(port.type, Numeric) else 1
    return offsets_of(port.offset, (*counts, size), port.strides)


def _check_subscripts(port: Port, subscripts: tuple[int, ...]) -> None:
    for index, size in zip(subscripts, port.dimensions, strict=False):
        if size is not None and index >= size:
            raise InputError(f"'{port}' has no element {index}")


def _shaped(array: Any, wanted: tuple[int | None, ...], what: str) -> Any:
    """The array in the wanted shape, perhaps after an axis of rows. It may come flat."""
    given, known = array.shape, math.prod([size for size in wanted if size is not None])
    is_open = None in wanted
    for rows in (0, 1):
        rest = given[rows:]
        if len(given) == rows + len(wanted) and all(
            size in (None, length) for size, length in zip(wanted, rest, strict=True)
        ):
            return array
        is_flat = len(given) == rows + 1 or not given
        length = math.prod(rest)
        if is_flat and (length == known or (is_open and length % known == 0)):
            shape = [length // known if size is None else size for size in wanted]
            return array.reshape((*given[:rows], *shape))
    shown = ", ".join(["any" if size is None else str(size) for size in wanted])
    one = f"the shape ({shown})" if wanted else "one number"
    raise InputError(f"{what} needs {one}, or that for each row, and not the shape {given}")


def _holds_mappings(value: Any) -> bool:
    while isinstance(value, (list, tuple)) and value:
        value = value[0]
    return isinstance(value, Mapping)


def _unflattened(
    name: str, members: list[Port], used: int, value: Any
) -> Iterator[tuple[Port, Any]]:
    """Share out a struct's scalars, given in order of declaration. `used` counts subscripts."""
    array = as_numbers(value, f"'{name}'")
    if any(isinstance(port.type, Opaque) or None in port.shape[used:] for port in members):
        raise InputError(f"give '{name}' member by member")
    cells = [cells_of(port, (1,) * used + port.shape[used:]) for port in members]
    order = {cell: at for at, cell in enumerate(sorted([c for part in cells for c in part]))}
    array = _shaped(array, (len(order),), f"'{name}'")
    for port, part in zip(members, cells, strict=True):
        picked = array[..., [order[cell] for cell in part]]
        yield port, picked.reshape((*array.shape[:-1], *port.shape[used:]))
