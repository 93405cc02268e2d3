"""What each pure built-in function computes, and where GLSL leaves its result undefined.

The constant folder and the interpreter share these. A kernel works on flat values: a tuple with one
component for each scalar, matrices by column. A component is a NumPy scalar, or an array with an
entry for each invocation. Run kernels under `numpy.errstate(all="ignore")`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from glslopt.language.builtins import kernels_bits as bits
from glslopt.language.builtins import kernels_explicit as explicit
from glslopt.language.builtins import kernels_linear as linear
from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.kernels_linear import Component, Components
from glslopt.language.explicit_types import ARITHMETIC
from glslopt.language.kinds import Kind
from glslopt.language.types import Numeric
from glslopt.language.values import Undefined, Value, round_to_half

DTYPES: dict[str, Any] = {
    "bool": np.bool_,
    "int": np.int32,
    "uint": np.uint32,
    "float": np.float32,
    "double": np.float64,
    **{kind.value: getattr(np, kind.removesuffix("_t")) for kind in ARITHMETIC},
}


class Kernel(NamedTuple):
    """`compute` takes the in-arguments, and gives the result followed by the out-arguments."""

    compute: Callable[..., Components]
    undefined: Callable[..., Component] | None = None  # true where the arguments are off the domain
    needs_rows: bool = False  # `compute` also takes `rows`, the height of the first argument
    is_componentwise: bool = False


def evaluate_builtin(builtin: Builtin, arguments: Sequence[Value]) -> Value:
    """Call a built-in on constants. Raises Undefined off its domain, or for a non-finite result."""
    kernel = KERNELS.get(builtin.name)
    types = [formal.type for formal in builtin.formals if isinstance(formal.type, Numeric)]
    if kernel is None:
        raise Undefined
    # Halves are worked as floats, so that the one rounding at the end can be looked at.
    on_halves = types[0].kind is Kind.FLOAT16 is getattr(builtin.result, "kind", None)
    dtypes = DTYPES | {"float16_t": np.float32} if on_halves else DTYPES
    with np.errstate(all="ignore"):
        values = [
            tuple(map(dtypes[type_.kind], value))
            for type_, value in zip(types, arguments, strict=True)
        ]
        if kernel.undefined and kernel.undefined(*values):
            raise Undefined
        shape = {"rows": types[0].rows} if kernel.needs_rows else {}
        result = tuple([component.item() for component in kernel.compute(*values, **shape)])
    if getattr(builtin.result, "kind", None) is Kind.FLOAT16:
        result = tuple(map(round_to_half, result))
    if not all(map(math.isfinite, result)):
        raise Undefined
    return result


def _each(function: Callable[..., Component]) -> Callable[..., Components]:
    """Apply a scalar function to each component. A scalar argument serves them all."""

    def compute(*values: Components) -> Components:
        size = max(map(len, values))
        return tuple(map(function, *[v if len(v) == size else v * size for v in values]))

    return compute


def _lanewise(
    function: Callable[..., Component], undefined: Callable[..., Component] | None = None
) -> Kernel:
    if undefined is None:
        return Kernel(_each(function), is_componentwise=True)
    each_undefined = _each(undefined)
    return Kernel(
        _each(function),
        lambda *values: reduce(operator.or_, each_undefined(*values)),
        is_componentwise=True,
    )


def _with_outputs(
    function: Callable[..., Components], undefined: Callable[..., Component] | None = None
) -> Kernel:
    """For a scalar function with several results."""
    scalars = _lanewise(function, undefined)
    return Kernel(
        lambda *values: sum(zip(*scalars.compute(*values), strict=True), ()), scalars.undefined
    )


def _rounded_once(
    function: Callable[..., Component], undefined: Callable[..., Component] | None = None
) -> Kernel:
    """Work in double precision: NumPy's single-precision routines differ between processors."""
    return _lanewise(
        lambda *xs: function(*[x.astype(np.float64) for x in xs]).astype(xs[0].dtype), undefined
    )


def _atan(y: Component, x: Component | None = None) -> Component:
    return np.arctan(y) if x is None else np.arctan2(y, x)


def _clamp(x: Component, low: Component, high: Component) -> Component:
    return np.fmin(np.fmax(x, low), high)


def _mix(x: Component, y: Component, a: Component) -> Component:
    return linear.choose(a, y, x) if a.dtype == np.bool_ else x * (1 - a) + y * a


def _smoothstep(low: Component, high: Component, x: Component) -> Component:
    t = _clamp((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _fma(a: Component, b: Component, c: Component) -> Component:
    wide = np.longdouble if a.dtype == np.float64 else np.float64
    return (a.astype(wide) * b + c).astype(a.dtype)


def _ldexp_leaves_range(x: Component, exponent: Component) -> Component:
    limits, result = np.finfo(x.dtype), np.ldexp(x, exponent)
    may_be_flushed = (x != 0) & (np.abs(result) < limits.smallest_normal)
    return (exponent > limits.maxexp) | np.isinf(result) | may_be_flushed


def _median(a: Component, b: Component, c: Component) -> Component:
    return np.fmax(np.fmin(a, b), np.fmin(np.fmax(a, b), c))


def _bits_as(dtype: Any) -> Kernel:
    """The same bits as another type. Drivers need not keep those of a NaN or an infinity."""
    is_special = (lambda x: ~np.isfinite(x.view(dtype))) if np.dtype(dtype).kind == "f" else None
    return _lanewise(lambda x: x.view(dtype), is_special)


def _bytes_dot(a: Components, b: Components) -> Components:
    return explicit.dot(explicit.unpack(a, 8), explicit.unpack(b, 8))


_INTEGER_LAYOUTS = "Int2x16 Uint2x16 Int4x16 Uint4x16 Int2x32 Uint2x32".split()

KERNELS: dict[str, Kernel] = {
    "radians": _lanewise(lambda x: x * (math.pi / 180)),
    "degrees": _lanewise(lambda x: x * (180 / math.pi)),
    "sin": _rounded_once(np.sin),
    "cos": _rounded_once(np.cos),
    "tan": _rounded_once(np.tan),
    "asin": _rounded_once(np.arcsin, lambda x: abs(x) > 1),
    "acos": _rounded_once(np.arccos, lambda x: abs(x) > 1),
    "atan": _rounded_once(_atan, lambda y, x=1: (y == 0) & (x == 0)),
    "sinh": _rounded_once(np.sinh),
    "cosh": _rounded_once(np.cosh),
    "tanh": _rounded_once(np.tanh),
    "asinh": _rounded_once(np.arcsinh),
    "acosh": _rounded_once(np.arccosh, lambda x: x < 1),
    "atanh": _rounded_once(np.arctanh, lambda x: abs(x) >= 1),
    "pow": _rounded_once(np.power, lambda x, y: (x < 0) | ((x == 0) & (y <= 0))),
    "exp": _rounded_once(np.exp),
    "exp2": _rounded_once(np.exp2),
    "log": _rounded_once(np.log, lambda x: x <= 0),
    "log2": _rounded_once(np.log2, lambda x: x <= 0),
    "sqrt": _lanewise(np.sqrt, lambda x: x < 0),
    "inversesqrt": _lanewise(lambda x: 1 / np.sqrt(x), lambda x: x <= 0),
    "abs": _lanewise(np.abs),
    "sign": _lanewise(np.sign),
    "floor": _lanewise(np.floor),
    "ceil": _lanewise(np.ceil),
    "trunc": _lanewise(np.trunc),
    "truncate": _lanewise(np.trunc),
    # Which way a half goes is the driver's choice.
    "round": _lanewise(np.rint, lambda x: x - np.floor(x) == 0.5),
    "roundEven": _lanewise(np.rint),
    "fract": _lanewise(lambda x: x - np.floor(x)),
    "mod": _lanewise(lambda x, y: x - y * np.floor(x / y), lambda x, y: y == 0),
    "modf": _with_outputs(np.modf),
    "min": _lanewise(np.fmin),
    "max": _lanewise(np.fmax),
    "min3": _lanewise(lambda a, b, c: np.fmin(np.fmin(a, b), c)),
    "max3": _lanewise(lambda a, b, c: np.fmax(np.fmax(a, b), c)),
    "mid3": _lanewise(_median),
    "clamp": _lanewise(_clamp, lambda x, low, high: low > high),
    "mix": _lanewise(_mix),
    "step": _lanewise(lambda edge, x: (~(x < edge)).astype(x.dtype)),
    "smoothstep": _lanewise(_smoothstep, lambda low, high, x: low >= high),
    "isnan": _lanewise(np.isnan),
    "isinf": _lanewise(np.isinf),
    "fma": _lanewise(_fma),
    "frexp": _with_outputs(np.frexp, lambda x: ~np.isfinite(x)),
    "ldexp": _lanewise(np.ldexp, _ldexp_leaves_range),
    **{
        name: _bits_as(dtype)
        for names, dtype in {
            "floatBitsToInt": np.int32,
            "floatBitsToUint": np.uint32,
            "intBitsToFloat uintBitsToFloat": np.float32,
            "halfBitsToInt16 float16BitsToInt16": np.int16,
            "halfBitsToUint16 float16BitsToUint16": np.uint16,
            "int16BitsToHalf int16BitsToFloat16 uint16BitsToHalf uint16BitsToFloat16": np.float16,
            "doubleBitsToInt64": np.int64,
            "doubleBitsToUint64": np.uint64,
            "int64BitsToDouble uint64BitsToDouble": np.float64,
        }.items()
        for name in names.split()
    },
    **{f"pack{width}": Kernel(explicit.pack) for width in (16, 32, 64)},
    **{f"unpack{width}": Kernel(partial(explicit.unpack, width=width)) for width in (8, 16, 32)},
    **{f"pack{layout}": Kernel(explicit.pack) for layout in _INTEGER_LAYOUTS},
    **{
        f"unpack{layout}": Kernel(partial(explicit.unpack, width=int(layout[-2:])))
        for layout in _INTEGER_LAYOUTS
    },
    "packFloat2x16": Kernel(explicit.pack),
    "unpackFloat2x16": Kernel(
        lambda p: tuple([x.view(np.float16) for x in explicit.unpack(p, 16)])
    ),
    "dotEXT": Kernel(explicit.dot),
    "dotPacked4x8EXT": Kernel(_bytes_dot),
    "dotAccSatEXT": Kernel(
        lambda a, b, c: (explicit.add_saturating(*explicit.dot(a, b), *c),), explicit.dot_overflows
    ),
    "dotPacked4x8AccSatEXT": Kernel(
        lambda a, b, c: (explicit.add_saturating(*_bytes_dot(a, b), *c),)
    ),
    "expectEXT": _lanewise(lambda value, expected: value),
    "packUnorm2x16": Kernel(lambda v: bits.pack_normalized(v, signed=False)),
    "packSnorm2x16": Kernel(lambda v: bits.pack_normalized(v, signed=True)),
    "packUnorm4x8": Kernel(lambda v: bits.pack_normalized(v, signed=False)),
    "packSnorm4x8": Kernel(lambda v: bits.pack_normalized(v, signed=True)),
    "unpackUnorm2x16": Kernel(lambda p: bits.unpack_normalized(p[0], 2, signed=False)),
    "unpackSnorm2x16": Kernel(lambda p: bits.unpack_normalized(p[0], 2, signed=True)),
    "unpackUnorm4x8": Kernel(lambda p: bits.unpack_normalized(p[0], 4, signed=False)),
    "unpackSnorm4x8": Kernel(lambda p: bits.unpack_normalized(p[0], 4, signed=True)),
    "packHalf2x16": Kernel(bits.pack_half),
    "unpackHalf2x16": Kernel(bits.unpack_half),
    "packDouble2x32": Kernel(bits.pack_double, lambda v: ~np.isfinite(bits.pack_double(v)[0])),
    "unpackDouble2x32": Kernel(bits.unpack_double),
    "length": Kernel(lambda v: (linear.length(v),)),
    "distance": Kernel(lambda a, b: (linear.length(tuple(map(operator.sub, a, b))),)),
    "dot": Kernel(lambda a, b: (linear.dot(a, b),)),
    "cross": Kernel(linear.cross),
    "normalize": Kernel(linear.normalize, lambda v: linear.dot(v, v) == 0),
    "faceforward": Kernel(linear.faceforward),
    "reflect": Kernel(linear.reflect),
    "refract": Kernel(linear.refract),
    "matrixCompMult": _lanewise(operator.mul),
    "outerProduct": Kernel(lambda column, row: tuple([c * r for r in row for c in column])),
    "transpose": Kernel(linear.transpose, needs_rows=True),
    "determinant": Kernel(lambda m: (linear.determinant(m),)),
    "inverse": Kernel(linear.inverse, lambda m: linear.determinant(m) == 0),
    "lessThan": _lanewise(operator.lt),
    "lessThanEqual": _lanewise(operator.le),
    "greaterThan": _lanewise(operator.gt),
    "greaterThanEqual": _lanewise(operator.ge),
    "equal": _lanewise(operator.eq),
    "notEqual": _lanewise(operator.ne),
    "any": Kernel(lambda v: (reduce(operator.or_, v),)),
    "all": Kernel(lambda v: (reduce(operator.and_, v),)),
    "not": _lanewise(operator.invert),
    "uaddCarry": _with_outputs(lambda x, y: (x + y, (x + y < x).astype(np.uint32))),
    "usubBorrow": _with_outputs(lambda x, y: (x - y, (x < y).astype(np.uint32))),
    "umulExtended": _with_outputs(bits.multiply_extended),
    "imulExtended": _with_outputs(bits.multiply_extended),
    "bitfieldExtract": _lanewise(bits.extract, lambda _, *field: bits.is_bad_field(*field)),
    "bitfieldInsert": _lanewise(bits.insert, lambda _, __, *field: bits.is_bad_field(*field)),
    "bitfieldReverse": _lanewise(bits.reverse),
    "bitCount": _lanewise(explicit.count_set),
    "findLSB": _lanewise(lambda x: explicit.highest_set(x & -x)),
    "findMSB": _lanewise(lambda x: explicit.highest_set(linear.choose(x < 0, ~x, x))),
}
