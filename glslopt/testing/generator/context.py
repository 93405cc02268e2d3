"""Scopes, names, types and literals: the state that every part of the generator shares."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager

from attrs import evolve, frozen

from glslopt.language.dialect import Dialect
from glslopt.language.types import (
    INT,
    Array,
    Field,
    Numeric,
    Opaque,
    Struct,
    Type,
    array_of,
    numeric,
)
from glslopt.testing.generator.choices import Choices
from glslopt.testing.generator.model import QUAD, Function, Value, Variable, combine, kind_of, slots

MODERN = "130 | 300es"
MOST_REPEATS = 32
# Few, so that they often shadow each other. The last ones hide functions.
_NAMES = "a b c t v x y i n p g0 tint step length mix f".split()
# Built-in functions that only an operation calls, so that a global may take their name.
HIDEABLE = "step length mix min floor sign sqrt inversesqrt pow normalize distance cross".split()
HIDEABLE_CALL = re.compile(rf"\b({'|'.join(HIDEABLE)}|f)\(")
_FLOATS = "1.0 0.5 2.0 0.0 0.25 1.5 0.75 0.3 -1.0 3.0 -0.5 1.1 0.1 -1.7 0.7 1.25".split()
_INTEGERS = (1, 0, 2, 3, 4, 5, 7, -1, -3)


@frozen
class Situation:
    """Where in a function the generator is writing."""

    result: Type | None = None
    is_uniform: bool = True  # whether all of a quad or a work group get here together
    must_stay_uniform: bool = False  # in a loop that may take derivatives, so no jumps
    is_constant: bool = False  # in a constant expression
    sees_inputs: bool = False  # which widens a constant expression to one that never changes
    may_call: bool = True  # not while a global that a function may read is undefined
    in_loop: bool = False
    may_break: bool = False
    repeats: int = 1
    nesting: int = 0


class Context:
    def __init__(self, choices: Choices, dialect: Dialect) -> None:
        self.choose, self.dialect = choices, dialect
        self.is_modern = dialect.allows(MODERN)
        self.scopes: list[dict[str, Variable]] = [{}]
        self.structs: list[Struct] = []
        self.functions: list[Function] = []
        self.function_name = ""  # of the one being written, whose own overload is in scope too
        self.called: set[Function] = set()
        self.precisions: tuple[str, ...] = ()
        self.has_derivatives = False
        self.samples_implicitly = dialect.stage == "frag"
        self.numbers = itertools.count()  # for names that are never reused
        self.at = Situation()
        self.begin_function()

    def begin_function(self) -> None:
        self.earlier: list[Value] = []  # expressions to repeat
        self.reads: set[Variable] = set()
        self.writes: set[Variable] = set()
        self.most_repeats = 1
        self.has_diverged = False  # some fragments may have returned or been discarded

    @contextmanager
    def within(self, **changes: object) -> Iterator[None]:
        outer, self.at = self.at, evolve(self.at, **changes)  # type: ignore[arg-type]
        self.most_repeats = max(self.most_repeats, self.at.repeats)
        yield
        self.at = outer

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.scopes.append({})
        outer = len(self.structs)
        yield
        self.scopes.pop()
        for struct in self.structs[outer:]:
            self.earlier = [value for value in self.earlier if struct.name not in value.text]
        del self.structs[outer:]

    @property
    def may_take_derivatives(self) -> bool:
        return self.at.is_uniform and not self.has_diverged and not self.at.is_constant

    def lookup(self, name: str) -> Variable | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def visible(self) -> list[Variable]:
        """Those that may be read here, newest first."""
        merged: dict[str, Variable] = {}
        for scope in reversed(self.scopes):
            for name in reversed(scope):
                merged.setdefault(name, scope[name])
        found = [v for v in merged.values() if v.is_readable]
        if self.at.is_constant:
            return [v for v in found if v.is_constant or (v.is_input and self.at.sees_inputs)]
        return found

    def may_call(self, function: Function) -> bool:
        return not (
            self.at.is_constant
            or not self.at.may_call
            or self.lookup(function.name)
            or self.at.repeats * function.repeats > MOST_REPEATS
            or (QUAD in function.reads and not self.may_take_derivatives)
            or (QUAD in function.writes and self.at.must_stay_uniform)
        )

    def may_repeat(self, value: Value) -> bool:
        """Whether an earlier expression means the same here, and is allowed."""
        if self.at.is_constant or (QUAD in value.reads and not self.may_take_derivatives):
            return False
        return not self.calls_hidden_function(value.text) and all(
            self.may_call(each)
            if isinstance(each, Function)
            else each.is_readable and self.lookup(each.name) is each
            for each in value.mentions
        )

    def calls_hidden_function(self, text: str) -> bool:
        return any(map(self.lookup, HIDEABLE_CALL.findall(text)))

    def fresh_name(self) -> str:
        free = [name for name in _NAMES if name not in self.scopes[-1]]
        return self.choose.pick(free) if free else f"v{len(self.scopes[-1])}"

    def declare(self, variable: Variable) -> Variable:
        self.scopes[-1][variable.name] = variable
        return variable

    def declarator(self, type_: Type, name: str) -> str:
        if isinstance(type_, Array):
            size = f"N{type_.size}" if self.lookup(f"N{type_.size}") else type_.size
            return self.declarator(type_.element, f"{name}[{size}]")
        is_handle = isinstance(type_, Opaque)
        has_precision = self.precisions and (is_handle or kind_of(type_) not in ("", "bool"))
        if has_precision and self.choose.chance(60 if is_handle else 30):
            return f"{self.choose.pick(self.precisions)} {type_} {name}"
        return f"{type_} {name}"

    def size_constant(self, size: int) -> list[str]:
        """While it is in scope, it spells the size of arrays."""
        if self.lookup(f"N{size}"):
            return []
        self.declare(Variable(f"N{size}", INT, False, True, True, 0))
        return [f"const int N{size} = {size};"]

    def struct(self, name: str) -> list[str]:
        members = [
            Field(each, self._member_type(each)) for each in "abc"[: 1 + self.choose.below(3)]
        ]
        self.structs.append(Struct(name, tuple(members)))
        text = " ".join([f"{self.declarator(member.type, member.name)};" for member in members])
        return [f"struct {name} {{ {text} }};"]

    def _member_type(self, name: str) -> Type:
        if name != "c":
            return self.any_type(arrays=False)
        has_arrays = self.is_modern and self.choose.chance(50)
        return array_of(self.numeric_type(), 2) if has_arrays else self.numeric_type()

    def numeric_type(self) -> Numeric:
        kinds = [(12, "float"), (4, "int"), (2, "bool"), (int(self.is_modern), "uint"), (1, "mat")]
        kind = self.choose.weighted(kinds)
        if kind == "mat":
            rows = 2 + self.choose.below(2)
            return numeric("float", rows, rows)
        is_vector = self.choose.chance(60 if kind == "float" else 20)
        return numeric(kind, 2 + self.choose.below(3) if is_vector else 1)

    def any_type(self, arrays: bool = True) -> Type:
        form = self.choose.weighted(
            [(14, ""), (2 * bool(self.structs), "struct"), (2 * arrays, "[]")]
        )
        if form == "struct":
            return self.choose.pick(self.structs)
        if form == "[]":
            return array_of(self.any_type(arrays=False), 2 + self.choose.below(3))
        return self.numeric_type()

    def reference(self, variable: Variable) -> Value:
        self.reads.add(variable)
        size = 16 if kind_of(variable.type) in ("int", "uint") else 1.5
        only = frozenset([variable])
        degree = 0 if isinstance(variable.type, Opaque) else variable.degree
        text = variable.alias if variable.alias and self.choose.chance(30) else variable.name
        return Value(text, variable.type, size, degree, reads=only, mentions=only)

    def literal(self, type_: Type) -> Value:
        if isinstance(type_, (Struct, Array)):
            parts = [self.literal(part) for part in parts_of(type_)]
            return combine(f"{type_}({slots(len(parts))})", type_, parts)
        assert isinstance(type_, Numeric)
        if not type_.is_scalar:
            count = type_.size if self.choose.chance(65) else 1
            parts = [self.literal(numeric(type_.kind)) for _ in range(count)]
            return combine(f"{type_}({slots(count)})", type_, parts, max(p.size for p in parts))
        if type_.kind == "bool":
            return Value(self.choose.pick(("true", "false")), type_)
        if type_.kind == "float":
            text = self.choose.pick(_FLOATS)
            return Value(text, type_, abs(float(text)), is_primary=text[0] != "-")
        number = self.choose.pick(_INTEGERS)
        text = f"{abs(number)}u" if type_.kind == "uint" else str(number)
        return Value(text, type_, abs(number), is_primary=text[0] != "-")

    def tamed(self, value: Value, degree: int = 1) -> Value:
        """Fit to be stored: neither large nor of a higher degree, yet still not constant."""
        type_, kind = value.type, kind_of(value.type)
        if kind in ("int", "uint"):
            return self.small(value) if value.size > 24 or value.degree > degree else value
        if not isinstance(type_, Numeric) or kind == "bool":
            return value
        if value.degree > degree:
            if type_.is_matrix:
                return self.literal(type_)
            return value.wrapped(self.choose.pick(("sin($0)", "cos($0)", "atan($0)")), 1)
        if value.size > 4:
            factor = 0.25 if value.size < 12 else 0.0625
            return value.wrapped(f"$0 * {factor}", value.size * factor, value.degree)
        return value

    def small(self, value: Value) -> Value:
        """An integer from 0 to 7."""
        type_ = value.type
        assert isinstance(type_, Numeric)
        if self.is_modern:
            return value.wrapped("$0 & 7u" if type_.kind == "uint" else "$0 & 7", 7)
        return value.wrapped(f"{type_}(mod({numeric('float', type_.rows)}($0), 8.0))", 7)


def parts_of(type_: Struct | Array) -> list[Type]:
    if isinstance(type_, Struct):
        return [member.type for member in type_.fields]
    return [type_.element] * (type_.size or 0)
