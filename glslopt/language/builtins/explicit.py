"""The built-in functions of the extensions for explicit types, atomics and memory scopes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.families import Family, both
from glslopt.language.explicit_types import ANY_EXTENSION, FLOAT16, MINIFLOATS
from glslopt.language.kinds import Kind, integer_kind
from glslopt.language.types import numeric

SCOPES = "GL_KHR_memory_scope_semantics"
# An atomic with a scope may acquire or release, and so orders all other accesses.
ORDERED = Effect.READS_MEMORY | Effect.WRITES_MEMORY | Effect.BARRIER

_SMALL_AND_LARGE = "cCsSlL"
_ONLY_32_BITS = frozenset(
    "bitfieldExtract bitfieldInsert bitfieldReverse truncate interpolateAtOffset".split()
)
_COUNTS = "bitCount findLSB findMSB"
_DOT = "GL_EXT_integer_dot_product"
_FLOAT, _FLOAT2 = "GL_EXT_shader_atomic_float", "GL_EXT_shader_atomic_float2"
_INT64 = "GL_EXT_shader_atomic_int64 | GL_NV_shader_atomic_int64"

_pure = partial(Family, rule=ANY_EXTENSION, effects=Effect.NONE, constant=True, precision="highp")
_lanes = partial(_pure, lanewise=True)


def with_explicit_kinds(families: Iterable[Family]) -> Iterator[Family]:
    """What works on floats works on halves too, and what works on integers, on all their sizes."""
    for family in families:
        is_generic = "T" in family.signatures and not family.names.startswith(("atomic", _COUNTS))
        if is_generic and _ONLY_32_BITS.isdisjoint(family.names.split()):
            added = {"F": "H", "I": "csl", "U": "CSL"}
            if kinds := "".join([added.get(letter, "") for letter in family.kinds]):
                yield family._replace(rule=both(family.rule, ANY_EXTENSION), kinds=kinds)


def _packing() -> Iterator[Family]:
    """`pack32(u8vec4)`, `unpack16(int64_t)`, and the older `packInt2x16`."""
    for sign, stem in (("i", "int"), ("u", "uint")):
        for whole, part in ((16, 8), (32, 8), (32, 16), (64, 16), (64, 32)):
            count = whole // part
            scalar, vector = f"{stem}{whole}_t", f"{sign}{part}vec{count}"
            older = f"{stem.title()}{count}x{part}"
            yield _pure(f"pack{whole}" + f" pack{older}" * (part > 8), f"{scalar} ({vector})")
            yield _pure(f"unpack{part}" + f" unpack{older}" * (part > 8), f"{vector} ({scalar})")


def _dot_products() -> Iterator[Family]:
    for a, b in ("uu", "ii", "iu", "ui"):
        result = "uint" if a == b == "u" else "int"
        scalars = ", ".join(["uint" if sign == "u" else "int" for sign in (a, b)])
        yield _pure("dotPacked4x8EXT", f"{result} ({scalars})", rule=_DOT)
        yield _pure("dotPacked4x8AccSatEXT", f"{result} ({scalars}, {result})", rule=_DOT)
        for bits in (32, 8, 16, 64):
            total = f"{result}{max(bits, 32)}_t"
            pairs = [f"{a}{bits}vec{size}, {b}{bits}vec{size}" for size in "234"]
            yield _pure("dotEXT", "; ".join([f"{total} ({p})" for p in pairs]), rule=_DOT)
            sums = [f"{total} ({pair}, {total})" for pair in pairs]
            yield _pure("dotAccSatEXT", "; ".join(sums), rule=_DOT)


def _atomics() -> Iterator[Family]:
    atomic = partial(Family, precision="highp", by_reference=True)
    for operations, kinds, rule in (
        ("Add Min Max And Or Xor Exchange CompSwap Load Store", "IU", ""),
        ("Add Min Max And Or Xor Exchange CompSwap Load Store", "lL", _INT64),
        ("Add Exchange Load Store", "FD", _FLOAT),
        ("Add Exchange Load Store", "H", _FLOAT2),
        ("Min Max", "HFD", _FLOAT2),
    ):
        for operation in operations.split():
            name, data = f"atomic{operation}", "T, T" if operation == "CompSwap" else "T"
            scoped = {
                "Load": "T (T, const int, const int, const int)",
                "Store": "void (out T, T, const int, const int, const int)",
            }.get(operation, f"T (inout T, {data}{scope_parameters(operation)})")
            yield atomic(name, scoped, both(rule, SCOPES), kinds, ORDERED)
            if rule and operation not in ("Load", "Store"):
                yield atomic(name, f"T (inout T, {data})", rule, kinds, ORDERED & ~Effect.BARRIER)
    yield atomic(
        "atomicAdd atomicMin atomicMax atomicExchange",
        "f16vec2 (inout f16vec2, f16vec2); f16vec4 (inout f16vec4, f16vec4)",
        "GL_NV_shader_atomic_fp16_vector",
        effects=ORDERED & ~Effect.BARRIER,
    )


def _minifloats() -> Iterator[Family]:
    """They have no kernels, as NumPy has no such types."""
    for kind, rule in MINIFLOATS.items():
        stem, plain = kind.removesuffix("_t"), partial(Family, rule=rule, effects=Effect.NONE)
        title = "BFloat16" if kind is Kind.BFLOAT16 else stem.title().replace("M", "m")
        for size in range(1, 5):
            own = numeric(kind, size)
            for sign, word in ((True, "int"), (False, "uint")):
                bits = numeric(integer_kind(kind.bits, sign), size)
                yield plain(f"{stem}BitsTo{word.title()}EXT", f"{bits} ({own})")
                yield plain(f"{word}BitsTo{title}EXT", f"{own} ({bits})")
            if kind is Kind.BFLOAT16:
                yield plain("dot", f"{kind} ({own}, {own})")
            else:
                for source in [each for each in Kind if each is not Kind.BOOL]:
                    yield plain("saturatedConvertEXT", f"void (out {own}, {numeric(source, size)})")


def scope_parameters(operation: str) -> str:
    """A scope, then storage classes and semantics: once, or for each outcome of a comparison."""
    return ", const int" * (5 if operation == "CompSwap" else 3)


FAMILIES = (
    _pure("cross", "f16vec3 (f16vec3, f16vec3)"),
    _lanes(_COUNTS, "signedT (genT)", kinds=_SMALL_AND_LARGE),
    # Their kernels take a field to be in range up to bit 32, so these are not folded.
    *[
        _pure(name, signature.replace("int", count), kinds=kinds, constant=False)
        for count, kinds in (("int8_t", "cC"), ("int16_t", "sS"))
        for name, signature in (
            ("bitfieldExtract", "genT (genT, int, int)"),
            ("bitfieldInsert", "genT (genT, genT, int, int)"),
            ("bitfieldReverse", "genT (genT)"),
        )
    ],
    Family(
        "interpolateAtOffset",
        "genH (genH, f16vec2)",
        both("frag", FLOAT16),
        effects=Effect.CONVERGENT,
        by_reference=True,
    ),
    _lanes("ldexp", "genH (genH, gens)"),
    _pure("frexp", "genH (genH, out gens)", constant=False),
    _lanes("halfBitsToInt16 float16BitsToInt16", "gens (genH)"),
    _lanes("halfBitsToUint16 float16BitsToUint16", "genS (genH)"),
    _lanes("int16BitsToHalf int16BitsToFloat16", "genH (gens)"),
    _lanes("uint16BitsToHalf uint16BitsToFloat16", "genH (genS)"),
    _lanes("doubleBitsToInt64", "genl (genD)"),
    _lanes("doubleBitsToUint64", "genL (genD)"),
    _lanes("int64BitsToDouble", "genD (genl)"),
    _lanes("uint64BitsToDouble", "genD (genL)"),
    _pure("packFloat2x16", "uint (f16vec2)"),
    _pure("unpackFloat2x16", "f16vec2 (uint)"),
    *_packing(),
    *_dot_products(),
    *_atomics(),
    *_minifloats(),
    Family("controlBarrier", f"void (const int{scope_parameters('')})", SCOPES, effects=ORDERED),
    Family("memoryBarrier", "void (const int, const int, const int)", SCOPES, effects=ORDERED),
    # No table can list their parameters, which are the checker's business.
    *[
        Family(
            name + vendor, "void ()", f"GL_{vendor or 'KHR'}_cooperative_matrix", effects=effects
        )
        for vendor in ("", "NV")
        for name, effects in (
            ("coopMatLoad", Effect.COLLECTIVE | Effect.READS_MEMORY),
            ("coopMatStore", Effect.COLLECTIVE | Effect.WRITES_MEMORY),
            ("coopMatMulAdd", Effect.COLLECTIVE),
        )
    ],
    # Hints. A promise that stays where it was written cannot come to be false.
    Family("assumeEXT", "void (bool)", "GL_EXT_expect_assume", effects=Effect.WRITES_MEMORY),
    Family(
        "expectEXT",
        "genT (genT, genT)",
        "GL_EXT_expect_assume",
        f"BIU{_SMALL_AND_LARGE}",
        Effect.NONE,
        "first",
    ),
    # GL_AMD_gcn_shader
    Family("cubeFaceIndexAMD", "float (vec3)", "GL_AMD_gcn_shader", effects=Effect.NONE),
    Family("cubeFaceCoordAMD", "vec2 (vec3)", "GL_AMD_gcn_shader", effects=Effect.NONE),
    Family("timeAMD", "uint64_t ()", "GL_AMD_gcn_shader", effects=Effect.WRITES_MEMORY),
)
