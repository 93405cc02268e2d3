"""Kernels for bit fields and packing. Fields are worked in 64 bits, where a shift by 32 is safe."""

from __future__ import annotations

import numpy as np

from glslopt.language.builtins.kernels_linear import Component, Components


def is_bad_field(offset: Component, width: Component) -> Component:
    return (offset < 0) | (width < 0) | (offset.astype(np.int64) + width > 32)


def extract(value: Component, offset: Component, width: Component) -> Component:
    span = np.int64(1) << width
    field = (value.astype(np.int64) >> offset) & (span - 1)
    if value.dtype.kind == "i":
        field = field - ((field << 1) & span)
    return field.astype(value.dtype)


def insert(base: Component, field: Component, offset: Component, width: Component) -> Component:
    mask = ((np.int64(1) << width) - 1) << offset
    return ((base & ~mask) | ((field.astype(np.int64) << offset) & mask)).astype(base.dtype)


def reverse(value: Component) -> Component:
    x = value.astype(np.uint32)
    for shift, mask in enumerate((0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF)):
        x = ((x >> (1 << shift)) & mask) | ((x & mask) << (1 << shift))
    return (x >> 32 - 8 * value.itemsize).astype(value.dtype)


def multiply_extended(x: Component, y: Component) -> Components:
    wide = x.astype(np.int64 if x.dtype == np.int32 else np.uint64) * y
    return (wide >> 32).astype(x.dtype), wide.astype(x.dtype)


def pack_normalized(vector: Components, signed: bool) -> Components:
    scale = (1 << (32 // len(vector) - signed)) - 1
    clamped = [np.fmin(np.fmax(x, -1 if signed else 0), 1) for x in vector]
    return (_join([np.rint(x * scale).astype(np.int32) for x in clamped]),)


def unpack_normalized(packed: Component, count: int, signed: bool) -> Components:
    width = 32 // count
    scale = (1 << (width - signed)) - 1
    word = packed.astype(np.int32) if signed else packed
    fields = [extract(word, index * width, width) for index in range(count)]
    return tuple([np.fmax(field.astype(np.float32) / scale, -1) for field in fields])


def pack_half(vector: Components) -> Components:
    return (_join([x.astype(np.float16).view(np.uint16) for x in vector]),)


def unpack_half(packed: Components) -> Components:
    halves = [(packed[0] >> shift).astype(np.uint16) for shift in (0, 16)]
    return tuple([half.view(np.float16).astype(np.float32) for half in halves])


def pack_double(words: Components) -> Components:
    return ((words[1].astype(np.uint64) << 32 | words[0]).view(np.float64),)


def unpack_double(number: Components) -> Components:
    pattern = number[0].view(np.uint64)
    return pattern.astype(np.uint32), (pattern >> 32).astype(np.uint32)


def _join(fields: list[Component]) -> Component:
    """Equal fields in one word, the first lowest."""
    width = 32 // len(fields)
    word = np.uint32(0)
    for index, field in enumerate(fields):
        word = word | (field.astype(np.uint32) & ((1 << width) - 1)) << (index * width)
    return word
