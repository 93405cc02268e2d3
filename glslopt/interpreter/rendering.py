"""Runs a fragment shader over a rectangle of pixels, a tile at a time."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import Port
from glslopt.interpreter.errors import InputError
from glslopt.interpreter.inputs import Bindings
from glslopt.interpreter.interpreter import Interpreter
from glslopt.language.types import Numeric, Opaque

# Pixels that are close take the same branches, so a tile is square. It fills one batch.
_TILE = 128
_RESOLUTIONS = ("resolution", "iResolution", "u_resolution", "uResolution")


def render(
    shader: Interpreter,
    size: tuple[int, int],
    inputs: Mapping[str, Any] | None = None,
    *,
    output: str | None = None,
    dtype: Any = np.float32,
    progress: Callable[[int], object] | None = None,
) -> Any:
    """The colours of (height, width, RGBA) pixels, with the bottom row first as in OpenGL.

    A float input of the stage that is not given gets (u, v, 0, 1), with u and v running from 0 to
    1 across the picture, and a uniform named `resolution`, `iResolution`, `u_resolution` or
    `uResolution` gets the size. Discarded pixels are transparent black. With the `dtype` uint8,
    colours are clamped and scaled to 255. `progress` is told how many pixels each tile held.
    """
    width, height = size
    if width < 1 or height < 1:
        raise InputError(f"cannot render {width}x{height} pixels")
    colour = colour_port(shader, output)
    bindings = Bindings(shader.inputs, inputs or {}, "the shader")
    if bindings.rows != 1:
        name = next(port.name for port, count in bindings.row_counts.items() if count != 1)
        raise InputError(f"'{name}' has {bindings.rows} rows, and a picture takes one value")
    constant = dict(inputs or {})
    unset = [port for port in shader.inputs if port not in bindings.values]
    for port, value in bindings.values.items():  # so that mipmaps are made once, not for each tile
        if isinstance(port.type, Opaque) and port.type.family != "image" and not port.dimensions:
            constant[port.name] = value[0]
    for port in filter(_is_float_vector, unset):
        if port.role == "uniform" and port.name in _RESOLUTIONS and not port.dimensions:
            constant[port.name] = (width, height, 1, 1)[: port.shape[0] if port.shape else 1]
    varying = [port for port in unset if port.role == "input" and port.used]
    picture = np.zeros((height, width, 4), dtype)
    # An endless loop reaches the step limit far sooner on one quad than on a whole tile.
    x, y = quad_order(1, 1)
    middle = _interpolated(shader, varying, width // 4 * 2 + x, height // 4 * 2 + y, size)
    shader.run(constant | middle, rows=len(x))
    for bottom, left in itertools.product(range(0, height, _TILE), range(0, width, _TILE)):
        tile = picture[bottom : bottom + _TILE, left : left + _TILE]
        x, y = quad_order(*tile.shape[:2])
        tile_inputs = _interpolated(shader, varying, left + x, bottom + y, size)
        result = shader.run(constant | tile_inputs, rows=len(x))
        colours = rgba(result[colour.name], colour, dtype)
        colours[result.discarded] = 0
        inside = (y < tile.shape[0]) & (x < tile.shape[1])
        tile[y[inside], x[inside]] = colours[inside]
        if progress:
            progress(tile.shape[0] * tile.shape[1])
    return picture


def colour_port(shader: Interpreter, name: str | None) -> Port:
    if shader.module.stage != "frag":
        raise InputError("only a fragment shader can be rendered")
    outputs = [port for port in shader.outputs if port.role == "output"]
    for port in outputs:
        is_colour = not port.name.startswith("gl_") or port.name in ("gl_FragColor", "gl_FragData")
        if port.name == name or (name is None and is_colour):
            return port
    listed = ", ".join([port.name for port in outputs]) or "none"
    missing = "colour output" if name is None else f"output named '{name}'"
    raise InputError(f"the shader has no {missing}; its outputs are: {listed}")


def _is_float_vector(port: Port) -> bool:
    return isinstance(port.type, Numeric) and port.type.is_floating and not port.type.is_matrix


def quad_order(height: int, width: int) -> tuple[Any, Any]:
    """The pixels of a tile, a quad at a time. An odd size gains a row or a column."""
    quad_y, quad_x, y, x = np.indices(((height + 1) // 2, (width + 1) // 2, 2, 2)).reshape(4, -1)
    return 2 * quad_x + x, 2 * quad_y + y


def _interpolated(
    shader: Interpreter, ports: list[Port], x: Any, y: Any, size: tuple[int, int]
) -> dict[str, Any]:
    module, zeros, values = shader.module, np.zeros(len(x)), {}
    for port in filter(_is_float_vector, ports):
        assert isinstance(port.type, Numeric)
        if port.name == "gl_FragCoord":
            centre = 0.0 if module.integer_centers else 0.5
            window_y = size[1] - 1 - y if module.upper_left else y
            columns = [x + centre, window_y + centre, zeros + 0.5, zeros + 1]
        elif port.name.startswith(("gl_Last", "gl_Sample")) or "inout" in port.qualifiers:
            continue
        else:
            columns = [(x + 0.5) / size[0], (y + 0.5) / size[1], zeros, zeros + 1]
        table = np.array(columns[: port.type.size], np.float32).T
        copies = int(np.prod([length or 1 for length in port.dimensions]))
        values[port.name] = np.tile(table, copies) if copies > 1 else table
    return values


def rgba(values: Any, port: Port, dtype: Any) -> Any:
    assert isinstance(port.type, Numeric)
    colours = np.zeros((len(values), 4), np.float32)
    colours[:, 3] = 1 if port.type.is_floating or dtype != np.uint8 else 255
    colours[:, : port.type.rows] = values.reshape(len(values), -1)[:, : port.type.rows]
    if dtype != np.uint8:
        return colours
    scale = 255 if port.type.is_floating else 1
    return np.rint(np.fmin(np.fmax(colours, 0), 255 / scale) * scale)
