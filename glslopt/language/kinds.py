"""The kinds of scalar, each with its width and range."""

from __future__ import annotations

from enum import StrEnum


class Kind(StrEnum):
    """Its value is the scalar's name. `int32_t`, `float32_t` and their like are only spellings."""

    bits: int  # in memory, where a bool takes 32
    prefix: str  # of its vectors and matrices: `u16` in `u16vec4`
    suffix: str  # of its literals, if it has any
    mantissa: int  # the bits of precision in a floating kind, with the leading one
    is_integer: bool
    is_floating: bool
    signed: bool
    is_explicit: bool  # only an extension for explicit sizes has it
    has_precision: bool  # `lowp`, `mediump` and `highp` apply to it
    least: int  # the range of an integer or a bool
    most: int

    BOOL = "bool", 32, "b", ""
    INT = "int", 32, "i", ""
    UINT = "uint", 32, "u", "u"
    FLOAT = "float", 32, "", "", 24
    DOUBLE = "double", 64, "d", "lf", 53
    INT8 = "int8_t", 8, "i8", ""
    UINT8 = "uint8_t", 8, "u8", ""
    INT16 = "int16_t", 16, "i16", "s"
    UINT16 = "uint16_t", 16, "u16", "us"
    INT64 = "int64_t", 64, "i64", "l"
    UINT64 = "uint64_t", 64, "u64", "ul"
    FLOAT16 = "float16_t", 16, "f16", "hf", 11
    BFLOAT16 = "bfloat16_t", 16, "bf16", "", 8
    FLOAT_E5M2 = "floate5m2_t", 8, "fe5m2", "", 3
    FLOAT_E4M3 = "floate4m3_t", 8, "fe4m3", "", 4

    def __new__(
        cls, name: str, bits: int = 0, prefix: str = "", suffix: str = "", mantissa: int = 0
    ) -> Kind:
        kind = str.__new__(cls, name)
        kind._value_ = name
        kind.bits, kind.prefix, kind.suffix, kind.mantissa = bits, prefix, suffix, mantissa
        kind.is_integer, kind.is_floating = "int" in name, mantissa > 0
        kind.signed = kind.is_floating or name.startswith("int")
        kind.is_explicit = name.endswith("_t")
        kind.has_precision = bits == 32 and name != "bool"
        kind.least = -(1 << bits - 1) if kind.signed else 0
        kind.most = 1 if name == "bool" else kind.least + (1 << bits) - 1
        return kind

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def is_minifloat(self) -> bool:
        """Whether it is a format for machine learning, which has conversions but no arithmetic."""
        return 0 < self.mantissa < Kind.FLOAT16.mantissa


# Faster than `Kind(name)`. A kind is its own key, so this takes either.
KINDS: dict[str, Kind] = {kind.value: kind for kind in Kind}


def integer_kind(bits: int, signed: bool) -> Kind:
    return KINDS[("int" if signed else "uint") + ("" if bits == 32 else f"{bits}_t")]
