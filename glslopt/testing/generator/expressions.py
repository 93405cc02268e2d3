"""Expressions. Side effects meet only where GLSL defines their order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

from attrs import evolve

from glslopt.language.dialect import Dialect
from glslopt.language.types import BOOL, FLOAT, INT, Array, Numeric, Opaque, Struct, Type, numeric
from glslopt.testing.generator.context import parts_of
from glslopt.testing.generator.model import QUAD, Function, Value, Variable, combine, kind_of, slots
from glslopt.testing.generator.operations import BY_KIND, MATRICES, Operation
from glslopt.testing.generator.places import Place, PlaceWriter

_KINDS = {"f": "float", "i": "int", "u": "uint", "b": "bool", "v": "float", "w": "int", "z": "bool"}
_LARGEST_INTEGER_OPERAND = 4096
_NOT_FOLDED = ("matrixCompMult", "bitCount", "find", "fma")  # by glslang, so no constants there
Maker = Callable[[Type, int], Value | None]


class ExpressionWriter(PlaceWriter):
    def expression(self, type_: Type, depth: int) -> Value:
        return self.choose.part(lambda: self._expression(type_, depth))

    def effectful_values(self, type_: Type) -> list[tuple[int, Maker]]:
        raise NotImplementedError

    def _expression(self, type_: Type, depth: int) -> Value:
        value = self.choose.weighted(self._makers(type_, depth))(type_, depth - 1)
        if value is None or self.calls_hidden_function(value.text):
            return self.read(type_)
        if kind_of(type_) in ("int", "uint") and value.size > _LARGEST_INTEGER_OPERAND:
            value = self.small(value)
        if depth > 0 and "(" in value.operand and value.reads:
            self.earlier.append(value)
        return value

    def _makers(self, type_: Type, depth: int) -> list[tuple[int, Maker]]:
        leaves: list[tuple[int, Maker]] = [(12, self._variable), (2, self._literal)]
        if depth <= 0:
            return [*leaves, (2, self._again)]
        is_free, is_array = not self.at.is_constant, isinstance(type_, Array)
        is_numeric = isinstance(type_, Numeric)
        is_plain = isinstance(type_, Numeric) and not type_.is_matrix
        is_vector = isinstance(type_, Numeric) and type_.is_vector
        is_float = is_plain and is_free and kind_of(type_) == "float"
        return [
            *leaves,
            (44 * is_numeric, self._operation),
            (10 * is_free, self._again),
            (9 * (is_vector or not is_plain), self.constructed),
            (4 * (is_vector and kind_of(type_) != "bool"), self._lane_by_lane),
            (4 * is_plain, self._extracted),
            (4 * (not is_array), self._selected),
            (14 * (type_ == BOOL), self._logical),
            (3 * (type_ == BOOL), self._equality),
            (3 * (type_ == INT and self.is_modern), self._length),
            (12 * is_free, self._call),
            (3 * (is_free and is_numeric), self.invariant),
            *(self.effectful_values(type_) if is_free else ()),
            ((8 if type_ == INT else 4) * (is_free and not is_array), self._stored),
            (1 * (is_free and not is_array), self._sequence),
            ((9 if self.may_take_derivatives else 4) * is_float, self._texture_read),
            (1 * (is_float and self.is_modern), self._split),
            (
                5 * (is_float and self.has_derivatives and self.may_take_derivatives),
                self._derivative,
            ),
        ]

    def unordered(self, values: Sequence[Value]) -> list[Value]:
        """Operands that may be evaluated in any order. A literal replaces one that clashes."""
        kept: list[Value] = []
        for value in values:
            kept.append(self.literal(value.type) if any(map(value.clashes_with, kept)) else value)
        return kept

    def _variable(self, type_: Type, depth: int) -> Value:
        return self.read(type_, max(depth, 0))

    def _literal(self, type_: Type, depth: int) -> Value:
        return self.literal(type_)

    def _again(self, type_: Type, depth: int) -> Value | None:
        found = [v for v in self.earlier[:-25:-1] if v.type == type_ and self.may_repeat(v)]
        return self.choose.pick(found) if found else None

    def invariant(self, type_: Type, depth: int) -> Value:
        """Of constants and inputs only, so it may start a global or leave a loop."""
        with self.within(is_constant=True, sees_inputs=True):
            return self.expression(type_, depth + 1)

    def _operation(self, type_: Type, depth: int) -> Value | None:
        assert isinstance(type_, Numeric)
        operation = self.choose.weighted(_operations(type_, self.dialect))
        must_fold = self.at.is_constant and not self.at.sees_inputs
        if must_fold and operation.pattern.startswith(_NOT_FOLDED):
            return None
        width = 2 + self.choose.below(3) if set(operation.operands) & set("VWZ") else 0
        parts = [self._operand(letter, type_, width, depth) for letter in operation.operands]
        repeated = parts[:1] * (operation.pattern.count("$0") > 1)
        others = [(a, b) for n, a in enumerate(parts) for b in parts[:n] + repeated[: n == 0]]
        if any(a.clashes_with(b) for a, b in others):
            return next((part for part in parts if part.type == type_), None)
        pattern = operation.pattern.replace("@", str(type_))
        return combine(pattern, type_, parts, *_growth(operation.growth, type_, parts))

    def _operand(self, letter: str, type_: Numeric, width: int, depth: int) -> Value:
        if letter == "K":
            return self.literal(type_)
        if letter == "P":
            return self._positive(type_, depth)
        if letter == "C":
            return self.convertible(type_, depth)
        if letter in "TSMc":
            rows = 1 if letter == "S" else type_.rows
            wanted = type_ if letter == "T" else numeric(type_.kind, rows, rows ** (letter == "M"))
        else:
            rows = width if letter in "VWZ" else type_.rows if letter.isupper() else 1
            wanted = numeric(_KINDS[letter.lower()], rows)
        return self.expression(wanted, depth)

    def _positive(self, type_: Numeric, depth: int) -> Value:
        value = self.expression(type_, depth)
        if type_.kind == "float":
            pattern = self.choose.pick(("abs($0) + 0.5", "max($0, 0.75)"))
            return value.wrapped(pattern, value.size + 0.5, value.degree)
        return self.small(value).wrapped(f"$0 + {type_}(1)", 8)

    def convertible(self, type_: Type, depth: int) -> Value:
        """Integers where floats are wanted, if the dialect converts them."""
        if isinstance(type_, Numeric) and type_.kind == "float" and not type_.is_matrix:
            if not self.dialect.es:
                value = self.tamed(self.expression(numeric("int", type_.rows), depth))
                return evolve(value, type=type_, size=min(value.size, 4))
        return self.expression(type_, depth)

    def constructed(self, type_: Type, depth: int) -> Value:
        if isinstance(type_, (Struct, Array)):
            parts = [self.tamed(self.expression(part, depth)) for part in parts_of(type_)]
        else:
            assert isinstance(type_, Numeric)
            parts, missing = [], type_.size
            while missing:
                rows = type_.rows if type_.is_matrix else 1 + self.choose.below(min(missing, 3))
                kind = "bool" if self.choose.chance(5) else type_.kind
                parts.append(self.expression(numeric(kind, rows), depth))
                missing -= rows
        size = max([part.size for part in parts])
        return combine(f"{type_}({slots(len(parts))})", type_, self.unordered(parts), size)

    def _lane_by_lane(self, type_: Type, depth: int) -> Value:
        """`vec2(a.x * b.x, a.y * b.y)`"""
        assert isinstance(type_, Numeric)
        operands = [self.read(type_, -1), self.read(type_, -1)]
        op = self.choose.pick("+*")
        lanes = [
            f"{self.lane(operands[0], x)} {op} {self.lane(operands[1], self.stray_lane(x, type_))}"
            for x in "xyzw"[: type_.rows]
        ]
        growth = _growth("sum" if op == "+" else "product", type_, operands)
        return combine(f"{type_}({', '.join(lanes)})", type_, operands, *growth)

    def stray_lane(self, usual: str, type_: Numeric) -> str:
        return self.choose.pick("xyzw"[: type_.rows]) if self.choose.chance(20) else usual

    def _extracted(self, type_: Type, depth: int) -> Value:
        """Part of something that is not a variable."""
        assert isinstance(type_, Numeric)
        owners = [(s, m.name) for s in self.structs for m in s.fields if m.type == type_]
        if owners and self.choose.chance(40):
            struct, name = self.choose.pick(owners)
            return combine(f"$0.{name}", type_, [self.expression(struct, depth + 1)], 16)
        base = self.expression(numeric(type_.kind, 2 + self.choose.below(3)), depth + 1)
        assert isinstance(base.type, Numeric)
        if type_.is_scalar and self.choose.chance(20):
            index = self.index(base.type.rows, depth)
            if not index.clashes_with(base):
                return combine("$0[$1]", type_, [base, index], base.size, base.degree)
        return self.swizzled(base, type_)

    def _selected(self, type_: Type, depth: int) -> Value:
        condition = self.expression(BOOL, depth + 1 if depth < 1 else depth)
        with self.within(is_uniform=False):
            arms = [self._guarded(type_, depth), self._guarded(type_, depth)]
        if self.choose.chance(10):
            arms[1] = arms[0]
        size, degree = _growth("max", type_, arms)
        return combine("$0 ? $1 : $2", type_, [condition, *arms], size, degree)

    def _logical(self, type_: Type, depth: int) -> Value:
        left = self.expression(BOOL, depth)
        with self.within(is_uniform=False):
            right = self._guarded(BOOL, depth + self.choose.chance(30))
        return combine(self.choose.pick(("$0 && $1", "$0 || $1")), BOOL, [left, right], degree=0)

    def _guarded(self, type_: Type, depth: int) -> Value:
        """An operand that may not be evaluated, which a side effect makes plain."""
        if self.at.is_constant or not self.choose.chance(25):
            return self.expression(type_, depth)
        return self.with_side_effect(type_)

    def with_side_effect(self, type_: Type) -> Value:
        if store := self._call(type_, 0) or self._stored(type_, 0):
            return store
        if type_ in (BOOL, INT) and (store := self._stored(FLOAT, 0)):
            pattern = "$0 > 0.5" if type_ == BOOL else "int(sin($0) * 4.0)"
            return combine(pattern, type_, [store], 4, 0)
        return self.expression(type_, 0)

    def _equality(self, type_: Type, depth: int) -> Value | None:
        """Of matrices, structs and arrays too."""
        found = [v.type for v in self.visible() if not isinstance(v.type, Opaque)]
        if not found or not self.is_copyable(compared := self.choose.pick(found)):
            return None
        sides = self.unordered([self.read(compared), self.expression(compared, depth)])
        return combine(self.choose.pick(("$0 == $1", "$0 != $1")), BOOL, sides, degree=0)

    def _length(self, type_: Type, depth: int) -> Value | None:
        found = [v for v in self.visible() if isinstance(v.type, Array)]
        if not found:
            return None
        return combine("$0.length()", INT, [self.reference(self.choose.pick(found))], 4, 0)

    def _split(self, type_: Type, depth: int) -> Value | None:
        """A built-in function with an out parameter."""
        value, place = self.tamed(self.expression(type_, depth)), self.target(type_, -1)
        if place is None or value.writes:
            return value
        result = combine("modf($0, $1)", type_, [value, place.value], degree=0)
        return evolve(result, writes=frozenset([place.root]))

    def _sequence(self, type_: Type, depth: int) -> Value | None:
        if (first := self._stored(self.numeric_type(), depth)) is None:
            return None
        last = self.expression(type_, depth)
        return combine("($0, $1)", type_, [first, last], last.size, last.degree)

    def _stored(self, type_: Type, depth: int) -> Value | None:
        place = self.target(type_, depth)
        return self.assignment(place, depth) if place else None

    def assignment(self, place: Place, depth: int) -> Value:
        type_, kind = place.value.type, kind_of(place.value.type)
        is_number, has_bits = kind not in ("", "bool"), kind in ("int", "uint") and self.is_modern
        op = self.choose.weighted(
            [
                (8 * is_number, "+="),
                (9, "="),
                (2 * (kind in ("float", "int")), "-="),
                (2 * (kind == "float"), "*="),
                (1 * (kind == "float"), "/="),
                (2 * has_bits, "^="),
                (2 * is_number, "++"),
                (1 * (kind in ("float", "int")), "--"),
            ]
        )
        if op in ("++", "--"):
            result = place.value.wrapped(
                self.choose.pick((f"$0{op}", f"{op}$0")), place.value.size, 1
            )
            return evolve(result, writes=result.writes | {place.root})
        if op == "/=":
            value = Value(self.choose.pick(("2.0", "1.5", "1.0")), FLOAT)
        else:
            make = self.convertible if self.choose.chance(5) else self.expression
            is_linear = op == "=" or (kind == "float" and op != "*=")
            value = self.tamed(make(type_, depth), int(is_linear))
        if value.clashes_with(place.indices) or place.root in value.writes:
            value = self.literal(type_)
        return self.store(place, op, value)

    def store(self, place: Place, op: str, value: Value) -> Value:
        pattern = f"$0 {op} $1"
        result = combine(pattern, place.value.type, [place.value, value], place.value.size, 1)
        text = f"{place.value.text} {op} {value.text}"
        return evolve(result, text=text, writes=result.writes | {place.root})

    def _call(self, type_: Type, depth: int) -> Value | None:
        found = [f for f in self.functions if f.result == type_ and self.may_call(f)]
        return self.call(self.choose.pick(found), depth) if found else None

    def call(self, function: Function, depth: int) -> Value | None:
        """Arguments go left to right. Copying back has no set order, so its targets are apart."""
        names = [self.function_name, *[other.name for other in self.functions]]
        is_overloaded = names.count(function.name) > 1
        arguments: list[Value] = []
        places: list[Place] = []
        for direction, type_ in function.parameters:
            if isinstance(type_, Opaque):
                if not (samplers := [v for v in self.visible() if v.type == type_]):
                    return None
                argument = self.reference(self.choose.pick(samplers))
            elif direction == "in":
                converts = not is_overloaded and self.choose.chance(10)
                make = self.convertible if converts else self.expression
                is_fixed = self.choose.chance(15)
                argument = self.literal(type_) if is_fixed else self.tamed(make(type_, depth))
                if twin := self._same_as(places, type_):
                    argument = twin
            elif place := self._copied_back(function, type_, max(depth, 0), places):
                places.append(place)
                argument = place.value
            else:
                return None
            arguments.append(argument)
        if QUAD in function.reads and not self.may_take_derivatives:  # an argument may discard
            return None
        self.called.add(function)
        self.reads |= function.reads
        self.writes |= function.writes
        self.has_diverged |= QUAD in function.writes
        self.most_repeats = max(self.most_repeats, self.at.repeats * function.repeats)
        size = 16 if kind_of(function.result) in ("int", "uint") else 2
        pattern = f"{function.name}({slots(len(arguments))})"
        value = combine(pattern, function.result, arguments, size, 1)
        return evolve(
            value,
            reads=value.reads | function.reads,
            writes=value.writes | function.writes | {place.root for place in places},
            mentions=value.mentions | {function},
        )

    def _same_as(self, places: list[Place], type_: Type) -> Value | None:
        """An input that is also an output of the call."""
        found = [p.value for p in places if p.value.type == type_ and not p.value.writes]
        return self.choose.pick(found) if found and self.choose.chance(40) else None

    def _copied_back(
        self, function: Function, type_: Type, depth: int, earlier: list[Place]
    ) -> Place | None:
        """Often a global that the function also uses by name, or lanes beside another output's."""
        taken = [place.root for place in earlier]
        if len(earlier) == 1 and (beside := self._other_lanes(earlier[0], type_)):
            if self.choose.chance(60):
                return beside
        unrelated = [v for v in self.writable() if v not in function.reads]
        aliased = self.choose.chance(40) and self.target(type_, depth, taken + unrelated)
        return aliased or self.target(type_, depth, taken)

    def _other_lanes(self, place: Place, type_: Type) -> Place | None:
        whole, (name, _, used) = place.root.type, place.value.text.partition(".")
        if not (isinstance(whole, Numeric) and isinstance(type_, Numeric) and used.isalpha()):
            return None
        lanes = zip("xyzw"[: whole.rows], "rgba", strict=False)
        free = "".join([x for x, r in lanes if x not in used and r not in used])[: type_.rows]
        if name != place.root.name or not free or type_ != numeric(whole.kind, len(free)):
            return None
        return place._replace(value=evolve(place.value, text=f"{name}.{free}", type=type_))

    def _texture_read(self, type_: Type, depth: int) -> Value | None:
        samplers = [v for v in self.visible() if isinstance(v.type, Opaque)]
        return self.sampled(self.recent(samplers), type_, depth) if samplers else None

    def sampled(self, sampler: Variable, type_: Type, depth: int) -> Value | None:
        assert isinstance(type_, Numeric) and isinstance(sampler.type, Opaque)
        place = self.expression(numeric("float", 3 if sampler.type.dimension == "3D" else 2), depth)
        parts = [self.reference(sampler), place]
        name = "texture" if self.is_modern else "texture2D"
        is_fragment = self.dialect.stage == "frag"
        if self.samples_implicitly and self.may_take_derivatives and self.choose.chance(75):
            bias = ", 0.5" * (
                is_fragment and "OES" not in sampler.type.name and self.choose.chance(20)
            )
            pattern = f"{name}($0, $1{bias})"
            value = self._across_quad(combine(pattern, numeric("float", 4), parts, degree=0))
        elif self.is_modern or (self.dialect.es and not is_fragment):
            pattern = f"{name}Lod($0, $1, {self.choose.pick(('0.0', '1.0', '0.5'))})"
            value = combine(pattern, numeric("float", 4), parts, degree=0)
        else:
            return None
        return value if type_.rows == 4 else self.swizzled(value, type_)

    def _derivative(self, type_: Type, depth: int) -> Value | None:
        value = self.expression(type_, depth)
        if not self.may_take_derivatives:
            return value
        pattern = self.choose.pick(("dFdx($0)", "dFdy($0)", "fwidth($0)"))
        return self._across_quad(value.wrapped(pattern, value.size, value.degree))

    def from_neighbours(self, type_: Type) -> Value:
        """A derivative or a texture read, where the shader may have one."""
        make = (
            self._derivative
            if self.has_derivatives and self.choose.chance(40)
            else self._texture_read
        )
        return make(type_, 1) or self.expression(type_, 1)

    def _across_quad(self, value: Value) -> Value:
        self.reads.add(QUAD)
        return evolve(value, reads=value.reads | {QUAD})

    def condition(self) -> Value:
        counters = [v for v in self.visible() if v.limit]
        if counters and self.choose.chance(25):
            return self.on_some_round(self.choose.pick(counters))
        is_fixed = self.choose.chance(10)
        with self.within(is_constant=is_fixed):
            return self.expression(BOOL, 1 + self.choose.below(2))

    def on_some_round(self, counter: Variable) -> Value:
        op = self.choose.pick(("==", "==", "!=", ">"))
        test = f"$0 {op} {self.choose.below(counter.limit or 1)}"
        return combine(test, BOOL, [self.reference(counter)], degree=0)

    def selector(self, count: int) -> Value:
        return self.in_range(self.expression(INT, 1), count)


@cache
def _operations(type_: Numeric, dialect: Dialect) -> list[tuple[int, Operation]]:
    other_shape = "vector" if type_.is_scalar else "scalar"
    return [
        (operation.weight, operation)
        for operation in (MATRICES if type_.is_matrix else BY_KIND[type_.kind])
        if operation.shape != other_shape and dialect.allows(operation.rule)
    ]


def _growth(growth: str | float, type_: Type, parts: list[Value]) -> tuple[float, int]:
    """The size and the degree of a result. An integer's size is a bound, and a float's typical."""
    sizes, degrees = [part.size for part in parts], [part.degree for part in parts]
    if not isinstance(growth, str):
        return growth, 0
    if growth == "product":
        return math.prod([max(size, 1) for size in sizes]), sum(degrees)
    if growth == "square":
        return sizes[0] ** 2, 2 * degrees[0]
    if growth == "sum":
        return (math.hypot(*sizes) if kind_of(type_) == "float" else sum(sizes)), max(degrees)
    return max(sizes) / (4 if growth == "quarter" else 1), max(degrees)
