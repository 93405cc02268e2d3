"""Which extensions bring the 8, 16 and 64-bit kinds, and how much each lets a shader do."""

from __future__ import annotations

from functools import cache

from attrs import evolve

from glslopt.language.dialect import Dialect
from glslopt.language.extensions import EXPLICIT, PARTS
from glslopt.language.kinds import Kind

AMD_INT16, AMD_HALF = "GL_AMD_gpu_shader_int16", "GL_AMD_gpu_shader_half_float"
ARB_INT64 = "GL_ARB_gpu_shader_int64"

INT8 = f"{EXPLICIT}_int8"
INT16 = f"{EXPLICIT}_int16 | {AMD_INT16}"
INT64 = f"{EXPLICIT}_int64 | {ARB_INT64}"
FLOAT16 = f"{EXPLICIT}_float16 | {AMD_HALF}"
_STORAGE_8, _STORAGE_16 = "GL_EXT_shader_8bit_storage", "GL_EXT_shader_16bit_storage"

# Any one part turns on all the implicit conversions, and their way of ranking overloads.
ANY_PART = " | ".join([f"{EXPLICIT}_{part}" for part in PARTS])

# The rule under which a shader may compute with each kind.
ARITHMETIC = {
    **dict.fromkeys((Kind.INT8, Kind.UINT8), INT8),
    **dict.fromkeys((Kind.INT16, Kind.UINT16), INT16),
    **dict.fromkeys((Kind.INT64, Kind.UINT64), INT64),
    Kind.FLOAT16: FLOAT16,
}
MINIFLOATS = {
    Kind.BFLOAT16: "GL_EXT_bfloat16",
    Kind.FLOAT_E5M2: "GL_EXT_float_e5m2",
    Kind.FLOAT_E4M3: "GL_EXT_float_e4m3",
}
# Each of these lets a shader get hold of a value of some explicit kind.
ANY_EXTENSION = " | ".join(
    [
        *(ANY_PART, AMD_INT16, AMD_HALF, ARB_INT64, _STORAGE_8, _STORAGE_16),
        *(*MINIFLOATS.values(), "GL_AMD_gcn_shader", "GL_EXT_shader_image_int64"),
    ]
)


def _vectors(*stems: str) -> str:
    """`int8` stands for `int8_t i8vec2 i8vec3 i8vec4`."""
    return " ".join(
        [f"{stem}_t" for stem in stems]
        + [f"{stem[0]}{stem.lstrip('uintfloa')}vec{size}" for stem in stems for size in "234"]
    )


def _matrices(bits: int) -> str:
    shapes = [columns + rows for columns in "234" for rows in ("", "x2", "x3", "x4")]
    return " ".join([f"f{bits}mat{shape}" for shape in shapes])


TYPE_KEYWORDS = {
    _vectors("int8", "uint8"): f"{INT8} | {_STORAGE_8}",
    _vectors("int16", "uint16"): f"{INT16} | {_STORAGE_16}",
    _vectors("int32", "uint32"): f"{EXPLICIT}_int32",
    _vectors("int64", "uint64"): INT64,
    _vectors("float16"): f"{FLOAT16} | {_STORAGE_16}",
    _matrices(16): FLOAT16,
    f"{_vectors('float32')} {_matrices(32)}": f"{EXPLICIT}_float32",
    f"{_vectors('float64')} {_matrices(64)}": f"{EXPLICIT}_float64",
    **{
        " ".join([kind, *[f"{kind.prefix}vec{size}" for size in "234"]]): rule
        for kind, rule in MINIFLOATS.items()
    },
}


@cache
def storage_only_kinds(dialect: Dialect) -> frozenset[Kind]:
    """The kinds that a shader may come by, from memory or a built-in, but not compute with."""
    return _lacking_arithmetic(dialect, dialect)


@cache
def maybe_storage_only_kinds(dialect: Dialect) -> frozenset[Kind]:
    """Under any setting of the open macros, which may decide whether an extension is enabled."""
    least = evolve(dialect, extensions=dialect.extensions - dialect.conditional_extensions)
    return _lacking_arithmetic(dialect, least)


def _lacking_arithmetic(most: Dialect, least: Dialect) -> frozenset[Kind]:
    if not most.allows(ANY_EXTENSION):
        return frozenset()
    kinds = [kind for kind, rule in ARITHMETIC.items() if not least.allows(rule)]
    return frozenset(kinds + [kind for kind, rule in MINIFLOATS.items() if most.allows(rule)])
