"""Statements on the 8, 16 and 64-bit types, fed by the other variables and added back to them."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.language.kinds import Kind
from glslopt.language.types import FLOAT, INT, Numeric, numeric
from glslopt.testing.generator.effects import EffectWriter
from glslopt.testing.generator.model import Value
from glslopt.testing.generator.statements import Lines, braced, if_else

ARITHMETIC = ("GL_EXT_shader_explicit_arithmetic_types",)
STORAGE = ("GL_EXT_shader_16bit_storage", "GL_EXT_shader_8bit_storage")
STORED_MEMBERS = "f16vec4 halves; u8vec4 bytes; int16_t short0; float16_t half0;"

_INTEGERS = [kind for kind in Kind if kind.is_integer and kind.is_explicit]
# Around the limits of each width.
_NUMBERS = (1, 0, 2, 3, 7, 100, 127, 128, 255, 256, 32767, 40000, 2**31 - 1, -1, -128)
_HALVES = "1.0 0.5 0.0 2.0 0.25 -1.5 0.3 0.1 0.999 0.001".split()
# `a` and `b` are operands, `k` is a literal, and `@` is their type.
_ON_INTEGERS = """
    {a} + {b}; {a} - {b}; {a} * {b}; {a} & {b}; {a} | {b}; {a} ^ {b}; ~{a}; -{a}; {a} >> 3; {a} << 5
    ; {a} + {k} + {k}; {a} * {k} * {k}; {a} * @(1); {a} - {a}; {a} / @(3); ({a} & @(63)) % @(5)
    ; min({a}, {b}); max({a}, {k}); @(findMSB({a})); @(bitCount({a}))
"""
_ON_HALVES = """
    {a} + {b}; {a} - {k}; {a} * {k}; sin({a}) * {b}; {a} * 1.0hf; {a} / 2.0hf; {a} / 3.0hf; -{a}
    ; abs({a}); min({a}, {b}); clamp({a}, 0.0hf, 1.0hf); mix({a}, {b}, 0.25hf); floor({a})
    ; ({a} + 512.0hf) - 512.0hf
"""
# Each is a float. They tempt a pass to swizzle, compute with or hold what can only be stored.
_STORED_READS = """
    float(half0); float(halves.y); vec4(halves).z; dot(vec4(halves).xy, vec4(halves).wz)
    ; float(int(short0) & 7); float(uvec4(bytes).w & 3u); float(uint(bytes.x) >> 6)
    ; float(float16_t(0.5)); vec2(float(half0), float(halves.x)).y; (vec4(halves) * 2.0).x
"""


class ExplicitWriter(EffectWriter):
    explicit_extensions: tuple[str, ...] = ()

    def effectful_statements(self, may_declare: bool) -> list[tuple[int, Callable[[], Lines]]]:
        return [
            *super().effectful_statements(may_declare),
            (45 * (self.explicit_extensions == ARITHMETIC), self._explicit_arithmetic),
            (30 * (self.explicit_extensions == STORAGE), self._stored_reads),
        ]

    def _pattern(self, patterns: str) -> str:
        return self.choose.pick(patterns.split(";")).strip()

    def _stored_reads(self) -> Lines:
        terms = [self._pattern(_STORED_READS) for _ in range(1 + self.choose.below(3))]
        return self.added(Value(f"clamp({' + '.join(terms)}, -2.0, 2.0)", FLOAT))

    def _explicit_arithmetic(self) -> Lines:
        kind = Kind.FLOAT16 if self.choose.chance(30) else self.choose.pick(_INTEGERS)
        type_ = numeric(kind, self.choose.pick((1, 1, 2, 4)))
        names: list[str] = []
        lines: Lines = []
        for _ in range(1 + self.choose.below(3)):
            value = self._explicit(type_, names, self.choose.below(3))
            names.append(f"e{next(self.numbers)}")
            lines.append(f"{type_} {names[-1]} = {value};")

        def update() -> Lines:
            op = self.choose.pick(("=", "+=", "-="))
            return [f"{self.choose.pick(names)} {op} {self._explicit(type_, names, 1)};"]

        if self.choose.chance(40):
            lines += if_else(f"if ({names[0]} == {names[-1]})", update(), update())
        if self.choose.chance(25):
            count = f"e{next(self.numbers)}"
            header = f"for (uint8_t {count} = uint8_t(254); {count} != uint8_t(0); {count}++)"
            lines += braced(header, update())
        lane = "".join([self.choose.pick(names), *[".y"] * type_.is_vector])
        # All the bits of an integer count, and a half is scaled so that its rounding stays small.
        digest = (
            f"float({lane}) * 0.125" if type_.is_floating else f"float(uint64_t({lane}) % 13ul)"
        )
        return braced("", lines + self.added(Value(f"({digest}) * 0.25", FLOAT, is_primary=False)))

    def _explicit(self, type_: Numeric, names: list[str], depth: int) -> str:
        """An expression that needs no parentheses around it."""
        if depth > 0 and type_.is_integer and self.choose.chance(20):
            other = type_.of_kind(self.choose.pick(_INTEGERS))
            return f"{type_}({self._explicit(other, [], depth - 1)})"
        if depth > 0:
            a, b = [self._explicit(type_, names, depth - 1) for _ in range(2)]
            pattern = self._pattern(_ON_HALVES if type_.is_floating else _ON_INTEGERS)
            if self.calls_hidden_function(pattern):
                return a
            return f"({pattern.replace('@', type_.name).format(a=a, b=b, k=self._number(type_))})"
        form = self.choose.weighted([(2, "number"), (3, "outside"), (5 * bool(names), "name")])
        if form == "outside":
            value = self.read(FLOAT if type_.is_floating else INT, -1)
            return f"{type_}({f'sin({value.text})' if type_.is_floating else value.text})"
        return self.choose.pick(names) if form == "name" else self._number(type_)

    def _number(self, type_: Numeric) -> str:
        if type_.is_integer:
            return f"{type_}({self.choose.pick(_NUMBERS)})"
        text = self.choose.pick(_HALVES)
        return f"({text}hf)" if type_.is_scalar and self.choose.chance(70) else f"{type_}({text})"
