"""The built-in functions. `families` explains the notation, and `textures` lists the rest.

An overload exists where its rule holds and the dialect has all its types, so rules say nothing
of doubles or of sampler types.
"""

from __future__ import annotations

from functools import cache, partial

from glslopt.language.builtins import device_features, explicit, mesh_shading, ray_tracing
from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.builtins.families import Family, both, expand, spell
from glslopt.language.builtins.sparse_textures import SPARSE_FUNCTIONS
from glslopt.language.builtins.textures import TEXTURE_FUNCTIONS
from glslopt.language.dialect import DERIVATIVES, Dialect
from glslopt.language.explicit_types import ANY_EXTENSION, TYPE_KEYWORDS
from glslopt.language.keywords import (
    COMPUTE,
    COUNTERS,
    DOUBLES,
    IMAGES,
    MODERN,
    STORAGE_BUFFERS,
    TESSELLATION,
    WORK_GROUPS,
    words,
)
from glslopt.language.types import builtin_type, innermost

_INTEGERS = f"{MODERN} | GL_EXT_gpu_shader4"
_SHADER5 = "400 | GL_ARB_gpu_shader5"
_BITS = f"{_SHADER5} | 310es | GL_MESA_shader_integer_functions"
_CASTS = "330 | 300es | GL_ARB_shader_bit_encoding | GL_ARB_gpu_shader5"
_INTEGER_MIX = "450 | 310es | GL_EXT_shader_integer_mix | GL_ARB_ES3_1_compatibility"
_PACK = "GL_ARB_shading_language_packing"
_PACK_UNORM = f"{_SHADER5} | 300es | {_PACK}"
_PACK_SIGNED = f"420 | 300es | {_PACK}"
_PACK_BYTES = f"{_SHADER5} | 310es | {_PACK}"
_DERIVATIVES = both(DERIVATIVES, "110 | 300es | GL_OES_standard_derivatives")
_INTERPOLATION = both("frag", f"{_SHADER5} | 320es | GL_OES_shader_multisample_interpolation")
_ATOMICS = f"{STORAGE_BUFFERS} | GL_ARB_compute_shader"
_COUNTER_OPS = "GL_ARB_shader_atomic_counter_ops"
_GROUP = "GL_KHR_shader_subgroup_"
_UPDATES = Effect.READS_MEMORY | Effect.WRITES_MEMORY

_UNARY = "genT (genT)"
_BINARY = "genT (genT, genT)"
_TERNARY = "genT (genT, genT, genT)"
_WITH_SCALAR = f"{_BINARY}; genT (genT, T)"
_CLAMP = f"{_TERNARY}; genT (genT, T, T)"
_COMPARISON = "vecB (vecT, vecT)"

_plain = partial(Family, effects=Effect.NONE)
_pure = partial(_plain, constant=True)
_lanes = partial(_pure, lanewise=True)
_derivative = partial(Family, effects=Effect.CONVERGENT, lanewise=True)
_shared = partial(Family, effects=Effect.COLLECTIVE)
_shared_lanes = partial(_shared, lanewise=True)
_atomic = partial(Family, effects=_UPDATES, precision="highp")
_barrier = partial(Family, effects=Effect.BARRIER)
_interpolate = partial(Family, effects=Effect.CONVERGENT, precision="first", by_reference=True)


def _scans(operations: str) -> str:
    return spell("subgroup* subgroupInclusive* subgroupExclusive*", operations)


_OPERATIONS = "Add Min Max And Or Xor Exchange"

_FAMILIES = (
    # Angles and exponentials
    _lanes("radians degrees sin cos tan asin acos atan exp log exp2 log2", _UNARY),
    _lanes("atan pow", _BINARY),
    _lanes("sinh cosh tanh asinh acosh atanh", _UNARY, MODERN),
    _lanes("sqrt inversesqrt", _UNARY, kinds="FD"),
    # Common
    _lanes("abs sign floor ceil fract", _UNARY, kinds="FD"),
    _lanes("abs sign", _UNARY, _INTEGERS, "I"),
    _lanes("trunc roundEven", _UNARY, MODERN, "FD"),
    _lanes("round", _UNARY, _INTEGERS, "FD"),
    _lanes("truncate", _UNARY, "GL_EXT_gpu_shader4"),
    _lanes("mod min max", _WITH_SCALAR, kinds="FD"),
    _lanes("min max", _WITH_SCALAR, _INTEGERS, "IU"),
    _lanes("min3 max3 mid3", _TERNARY, "GL_AMD_shader_trinary_minmax", "FIU"),
    _lanes("clamp", _CLAMP, kinds="FD"),
    _lanes("clamp", _CLAMP, _INTEGERS, "IU"),
    _lanes("mix", f"{_TERNARY}; genT (genT, genT, T)", kinds="FD"),
    _lanes("mix", "genT (genT, genT, genB)", MODERN, "FD"),
    _lanes("mix", "genT (genT, genT, genB)", _INTEGER_MIX, "IUB"),
    _lanes("step", f"{_BINARY}; genT (T, genT)", kinds="FD"),
    _lanes("smoothstep", f"{_TERNARY}; genT (T, T, genT)", kinds="FD"),
    _lanes("isnan isinf", "genB (genT)", MODERN, "FD"),
    _lanes("fma", _TERNARY, f"{_SHADER5} | 320es | GL_EXT_gpu_shader5"),
    _lanes("fma", _TERNARY, DOUBLES, "D"),
    _plain("modf", "genT (genT, out genT)", MODERN, "FD"),
    _plain("frexp", "genT (genT, out genI)", _BITS, precision="highp"),
    _plain("frexp", "genT (genT, out genI)", DOUBLES, "D", precision="highp"),
    _lanes("ldexp", "genT (genT, genI)", _BITS, precision="highp"),
    _lanes("ldexp", "genT (genT, genI)", DOUBLES, "D", precision="highp"),
    _lanes("floatBitsToInt", "genI (genF)", _CASTS, precision="highp"),
    _lanes("floatBitsToUint", "genU (genF)", _CASTS, precision="highp"),
    _lanes("intBitsToFloat", "genF (genI)", _CASTS, precision="highp"),
    _lanes("uintBitsToFloat", "genF (genU)", _CASTS, precision="highp"),
    # Packing
    _pure("packUnorm2x16", "uint (vec2)", _PACK_UNORM, precision="highp"),
    _pure("packSnorm2x16 packHalf2x16", "uint (vec2)", _PACK_SIGNED, precision="highp"),
    _pure("packUnorm4x8 packSnorm4x8", "uint (vec4)", _PACK_BYTES, precision="highp"),
    _pure("unpackUnorm2x16", "vec2 (uint)", _PACK_UNORM, precision="highp"),
    _pure("unpackSnorm2x16", "vec2 (uint)", _PACK_SIGNED, precision="highp"),
    _pure("unpackHalf2x16", "vec2 (uint)", _PACK_SIGNED, precision="mediump"),
    _pure("unpackUnorm4x8 unpackSnorm4x8", "vec4 (uint)", _PACK_BYTES, precision="mediump"),
    _pure("packDouble2x32", "double (uvec2)", DOUBLES, precision="highp"),
    _pure("unpackDouble2x32", "uvec2 (double)", DOUBLES, precision="highp"),
    # Geometry
    _pure("length", "T (genT)", kinds="FD"),
    _pure("distance dot", "T (genT, genT)", kinds="FD"),
    _pure("cross", "vec3 (vec3, vec3); dvec3 (dvec3, dvec3)"),
    _pure("normalize", _UNARY, kinds="FD"),
    _pure("faceforward", _TERNARY, kinds="FD"),
    _pure("reflect", _BINARY, kinds="FD"),
    _pure("refract", "genT (genT, genT, T)", kinds="FD"),
    _plain("ftransform", "vec4 ()", "vert compat | vert GL_ARB_compatibility"),
    # Matrices
    _lanes("matrixCompMult", "matT (matT, matT)", kinds="FD"),
    _pure("outerProduct", "matT (columnT, rowT)", "120 | 300es", "FD"),
    _pure("transpose", "transposedT (matT)", "120 | 300es", "FD"),
    _pure("determinant", "T (squareT)", "150 | 300es", "FD"),
    _pure("inverse", "squareT (squareT)", "140 | 300es", "FD"),
    # Relations
    _lanes("lessThan lessThanEqual greaterThan greaterThanEqual", _COMPARISON, kinds="FDIU"),
    _lanes("equal notEqual", _COMPARISON, kinds="FDIUB"),
    _pure("any all", "bool (vecB)"),
    _lanes("not", "vecB (vecB)"),
    # Integers
    _plain("uaddCarry usubBorrow", "genU (genU, genU, out genU)", _BITS, precision="highp"),
    _plain("umulExtended", "void (genU, genU, out genU, out genU)", _BITS, precision="highp"),
    _plain("imulExtended", "void (genI, genI, out genI, out genI)", _BITS, precision="highp"),
    _lanes("bitfieldExtract", "genT (genT, int, int)", _BITS, "IU", precision="first"),
    _lanes("bitfieldInsert", "genT (genT, genT, int, int)", _BITS, "IU"),
    _lanes("bitfieldReverse", _UNARY, _BITS, "IU", precision="highp"),
    _lanes("bitCount findLSB findMSB", "genI (genT)", _BITS, "IU", precision="lowp"),
    # Noise
    _plain("noise1", "float (genF)", "110 !vulkan"),
    _plain("noise2", "vec2 (genF)", "110 !vulkan"),
    _plain("noise3", "vec3 (genF)", "110 !vulkan"),
    _plain("noise4", "vec4 (genF)", "110 !vulkan"),
    # Fragments
    _derivative("dFdx dFdy fwidth", _UNARY, _DERIVATIVES),
    _derivative(
        spell("*Fine *Coarse", "dFdx dFdy fwidth"),
        _UNARY,
        both(DERIVATIVES, "450 | GL_ARB_derivative_control"),
    ),
    _interpolate("interpolateAtCentroid", _UNARY, _INTERPOLATION),
    _interpolate("interpolateAtSample", "genT (genT, int)", _INTERPOLATION),
    _interpolate("interpolateAtOffset", "genT (genT, vec2)", _INTERPOLATION),
    Family(
        "helperInvocationEXT",
        "bool ()",
        "frag GL_EXT_demote_to_helper_invocation",
        effects=Effect.READS_MEMORY,
    ),
    Family(
        "texture4",
        "vec4 (sampler2D, vec2)",
        "GL_AMD_texture_texture4",
        effects=Effect.READS_TEXELS,
        precision="first",
    ),
    # Primitives
    Family("EmitVertex EndPrimitive", "void ()", "geom", effects=Effect.EMITS),
    Family(
        "EmitStreamVertex EndStreamPrimitive",
        "void (const int)",
        both("geom", _SHADER5),
        effects=Effect.EMITS,
    ),
    # Atomics
    _atomic(spell("atomic*", _OPERATIONS), "T (inout T, T)", _ATOMICS, "IU", by_reference=True),
    _atomic("atomicCompSwap", "T (inout T, T, T)", _ATOMICS, "IU", by_reference=True),
    _atomic("atomicCounter", "uint (atomic_uint)", COUNTERS, effects=Effect.READS_MEMORY),
    _atomic("atomicCounterIncrement atomicCounterDecrement", "uint (atomic_uint)", COUNTERS),
    _atomic(spell("atomicCounter*", _OPERATIONS, "Subtract"), "uint (atomic_uint, uint)", "460"),
    _atomic("atomicCounterCompSwap", "uint (atomic_uint, uint, uint)", "460"),
    _atomic(
        spell("atomicCounter*ARB", _OPERATIONS, "Subtract"),
        "uint (atomic_uint, uint)",
        _COUNTER_OPS,
    ),
    _atomic("atomicCounterCompSwapARB", "uint (atomic_uint, uint, uint)", _COUNTER_OPS),
    # Barriers
    _barrier("barrier", "void ()", f"{both('tesc', TESSELLATION)} | {both(WORK_GROUPS, COMPUTE)}"),
    _barrier("memoryBarrier", "void ()", f"{IMAGES} | GL_ARB_compute_shader"),
    _barrier("memoryBarrierBuffer memoryBarrierImage", "void ()", COMPUTE),
    _barrier("memoryBarrierAtomicCounter", "void ()", both(COMPUTE, "!vulkan")),
    _barrier("memoryBarrierShared groupMemoryBarrier", "void ()", both(WORK_GROUPS, COMPUTE)),
    _barrier(
        "beginInvocationInterlockARB endInvocationInterlockARB",
        "void ()",
        "frag GL_ARB_fragment_shader_interlock",
    ),
    _barrier(
        "beginInvocationInterlockNV endInvocationInterlockNV",
        "void ()",
        "frag GL_NV_fragment_shader_interlock",
    ),
    # Votes
    _shared("anyInvocation allInvocations allInvocationsEqual", "bool (bool)", "460"),
    _shared(
        "anyInvocationARB allInvocationsARB allInvocationsEqualARB",
        "bool (bool)",
        "GL_ARB_shader_group_vote",
    ),
    _shared(
        "anyInvocationEXT allInvocationsEXT allInvocationsEqualEXT",
        "bool (bool)",
        "GL_EXT_shader_group_vote",
    ),
    # Subgroups
    _barrier(
        "subgroupBarrier subgroupMemoryBarrier " + spell("subgroupMemoryBarrier*", "Buffer Image"),
        "void ()",
        f"{_GROUP}basic",
    ),
    _barrier("subgroupMemoryBarrierShared", "void ()", f"{WORK_GROUPS} {_GROUP}basic"),
    _shared("subgroupElect", "bool ()", f"{_GROUP}basic"),
    _shared("subgroupAll subgroupAny", "bool (bool)", f"{_GROUP}vote"),
    _shared("subgroupAllEqual", "bool (genT)", f"{_GROUP}vote", "FDIUB"),
    _shared("subgroupBallot", "uvec4 (bool)", f"{_GROUP}ballot", precision="highp"),
    _shared("subgroupInverseBallot", "bool (uvec4)", f"{_GROUP}ballot"),
    _shared("subgroupBallotBitExtract", "bool (uvec4, uint)", f"{_GROUP}ballot"),
    _shared(
        spell("subgroupBallot*", "BitCount InclusiveBitCount ExclusiveBitCount FindLSB FindMSB"),
        "uint (uvec4)",
        f"{_GROUP}ballot",
        precision="highp",
    ),
    *[
        _shared_lanes(names, signature, _GROUP + feature, kinds, precision="first")
        for names, signature, feature, kinds in (
            ("subgroupBroadcast", "genT (genT, const uint)", "ballot", "FDIUB"),
            ("subgroupBroadcastFirst", _UNARY, "ballot", "FDIUB"),
            ("subgroupShuffle subgroupShuffleXor", "genT (genT, uint)", "shuffle", "FDIUB"),
            ("subgroupShuffleUp", "genT (genT, uint)", "shuffle_relative", "FDIUB"),
            ("subgroupShuffleDown", "genT (genT, uint)", "shuffle_relative", "FDIUB"),
            (_scans("Add Mul Min Max"), _UNARY, "arithmetic", "FDIU"),
            (_scans("And Or Xor"), _UNARY, "arithmetic", "IUB"),
            (
                spell("subgroupClustered*", "Add Mul Min Max"),
                "genT (genT, const uint)",
                "clustered",
                "FDIU",
            ),
            (
                spell("subgroupClustered*", "And Or Xor"),
                "genT (genT, const uint)",
                "clustered",
                "IUB",
            ),
            ("subgroupQuadBroadcast", "genT (genT, const uint)", "quad", "FDIUB"),
            (spell("subgroupQuadSwap*", "Horizontal Vertical Diagonal"), _UNARY, "quad", "FDIUB"),
        )
    ],
    # The checker gives it an effect where the mark matters.
    _plain("nonuniformEXT", _UNARY, "GL_EXT_nonuniform_qualifier", "FDIUB"),
    _plain("nonuniformEXT", "matT (matT)", "GL_EXT_nonuniform_qualifier", "FD"),
    # Variadic: its arguments are the checker's business.
    Family("debugPrintfEXT", "void ()", "GL_EXT_debug_printf", effects=Effect.WRITES_MEMORY),
    *device_features.FUNCTIONS,
    *mesh_shading.FUNCTIONS,
    *ray_tracing.FUNCTIONS,
)
_DERIVED = TEXTURE_FUNCTIONS | SPARSE_FUNCTIONS

_EXPLICIT_NAMES = frozenset(
    name for names in TYPE_KEYWORDS for name in names.split() if builtin_type(name).name == name
)
_BY_NAME: dict[str, list[Family]] = {}
for _family in (*_FAMILIES, *explicit.with_explicit_kinds(_FAMILIES), *explicit.FAMILIES):
    for _name in _family.names.split():
        _BY_NAME.setdefault(_name, []).append(_family)


def builtin_functions(name: str, dialect: Dialect) -> tuple[Builtin, ...]:
    """The overloads of a name in a dialect and stage. No two have the same parameter types."""
    return _available(name, dialect) if is_builtin_function(name) else ()


def every_overload(name: str) -> list[Builtin]:
    """Those of all dialects together."""
    families = _families(name) if is_builtin_function(name) else ()
    return [overload for family in families for overload in _overloads(name, family)]


def function_rules(name: str) -> tuple[str, ...]:
    """The distinct availability rules of a name's overloads."""
    families = _families(name) if is_builtin_function(name) else ()
    return tuple(dict.fromkeys([family.rule for family in families]))


def is_builtin_function(name: str) -> bool:
    """Whether any dialect has a function of this name."""
    return name in _BY_NAME or (name in _DERIVED and bool(_families(name)))


def function_names() -> list[str]:
    """Every name that is a function in some dialect."""
    return [*_BY_NAME, *filter(is_builtin_function, _DERIVED)]


@cache
def _families(name: str) -> list[Family]:
    return _BY_NAME.get(name) or list(_DERIVED[name]())


@cache
def _overloads(name: str, family: Family) -> list[Builtin]:
    return list(expand(name, family))


@cache
def _available(name: str, dialect: Dialect) -> tuple[Builtin, ...]:
    type_names = words(dialect).types
    if dialect.allows(ANY_EXTENSION):
        type_names |= _EXPLICIT_NAMES  # a built-in may give a type that the shader cannot name
    found: dict[object, Builtin] = {}
    for family in _families(name):
        if dialect.allows(family.rule):
            for overload in _overloads(name, family):
                types = overload.types
                if all(innermost(type_).name in type_names for type_ in (overload.result, *types)):
                    found.setdefault(types, overload)
    return tuple(found.values())
