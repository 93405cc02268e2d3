"""Variables and their parts: members, elements, columns, swizzles and dynamic indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from glslopt.language.types import INT, Array, Numeric, Struct, Type, numeric
from glslopt.testing.generator.context import Context, parts_of
from glslopt.testing.generator.model import Value, Variable, combine, kind_of, slots


class Place(NamedTuple):
    value: Value
    root: Variable
    indices: Value  # all that is evaluated to find the place


class PlaceWriter(Context):
    def expression(self, type_: Type, depth: int) -> Value:
        raise NotImplementedError

    def with_side_effect(self, type_: Type) -> Value:
        raise NotImplementedError

    def recent(self, variables: Sequence[Variable]) -> Variable:
        """Favours new variables, so that stores and reads meet."""
        return self.choose.pick(variables[:3] if self.choose.chance(55) else variables)

    def read(self, type_: Type, depth: int = 0) -> Value:
        """Part of a variable, or something made from one if none has this type."""
        if found := [v for v in self.visible() if _holds(v.type, type_, False)]:
            return self.part_of(self.recent(found), type_, depth).value
        if self.at.is_constant or not isinstance(type_, (Numeric, Struct, Array)):
            return self.literal(type_)
        if isinstance(type_, (Struct, Array)):
            parts = [self.read(part, -1) for part in parts_of(type_)]
            return combine(f"{type_}({slots(len(parts))})", type_, parts)
        floats = numeric("float", type_.rows)
        if type_.is_matrix:
            columns = [self.read(floats, -1) for _ in range(type_.columns)]
            return combine(f"{type_}({slots(len(columns))})", type_, columns)
        if type_.kind == "float":
            return self.literal(type_)
        if type_.kind == "bool":
            pattern = "$0 < 0.5" if type_.is_scalar else f"lessThan($0, {floats}(0.5))"
        else:
            pattern = f"{type_}(abs(sin($0)) * 5.0)"
        return combine(pattern, type_, [self.read(floats, -1)], 5, 0)

    def target(self, type_: Type, depth: int, avoid: Sequence[Variable] = ()) -> Place | None:
        found = [v for v in self.writable() if v not in avoid and _holds(v.type, type_, True)]
        return self.part_of(self.recent(found), type_, depth, True) if found else None

    def any_target(self, depth: int) -> Place | None:
        found = self.writable()
        return self.place_in(self.recent(found), depth) if found else None

    def place_in(self, root: Variable, depth: int) -> Place:
        type_ = root.type
        while isinstance(type_, (Struct, Array)):
            if self.is_copyable(type_) and self.choose.chance(20):
                return self.part_of(root, type_, depth, True)
            type_ = self.choose.pick(parts_of(type_))
        assert isinstance(type_, Numeric)
        if not type_.is_scalar and self.choose.chance(55):
            type_ = numeric(type_.kind, 1 + self.choose.below(type_.rows))
        return self.part_of(root, type_, depth, True)

    def writable(self) -> list[Variable]:
        return [variable for variable in self.visible() if variable.is_writable]

    def is_copyable(self, type_: Type) -> bool:
        return not (isinstance(type_, Array) and self.dialect.version == 100)

    def part_of(self, root: Variable, wanted: Type, depth: int, writing: bool = False) -> Place:
        value, indices = self.reference(root), Value("", INT)
        if writing:
            self.writes.add(root)
        while (type_ := value.type) != wanted:
            if isinstance(type_, Struct):
                members = [m for m in type_.fields if _holds(m.type, wanted, writing)]
                member = self.choose.pick(members)
                value = evolve(value, text=f"{value.text}.{member.name}", type=member.type)
                continue
            if isinstance(type_, Array):
                element, count = type_.element, type_.size or 1
            else:
                assert isinstance(type_, Numeric) and isinstance(wanted, Numeric)
                if not (
                    type_.is_matrix
                    or (wanted.is_scalar and self.choose.chance(30 if depth > 0 else 15))
                ):
                    value = self.swizzled(value, wanted, writing)
                    break
                element = numeric(type_.kind, type_.rows if type_.is_matrix else 1)
                count = type_.rows
            index = self.index(count, depth)
            if index.clashes_with(value) or (index.reads and not root.takes_dynamic_index):
                index = Value("0", INT)
            indices = combine("", INT, [indices, index])
            value = combine("$0[$1]", element, [value, index], degree=value.degree)
        else:
            if isinstance(wanted, Numeric) and wanted.is_vector and self.choose.chance(15):
                value = self.swizzled(value, wanted, writing)
        size = 16 if kind_of(wanted) in ("int", "uint") else 1.5
        return Place(evolve(value, size=size), root, indices)

    def swizzled(self, base: Value, wanted: Numeric, writing: bool = False) -> Value:
        assert isinstance(base.type, Numeric)
        lanes = list(self.choose.weighted([(5, "xyzw"), (1, "rgba")])[: base.type.rows])
        is_distinct = writing or (wanted.rows <= len(lanes) and self.choose.chance(70))
        letters = ""
        for _ in range(wanted.rows):
            letters += self.choose.pick(lanes)
            if is_distinct:
                lanes.remove(letters[-1])
        return combine(f"$0.{letters}", wanted, [base], base.size)

    def lane(self, vector: Value, letter: str) -> str:
        """`v.z` and not `v.zw.x`."""
        base, dot, letters = vector.operand.rpartition(".")
        if dot and len(letters) > 1 and set(letters) <= set("xyzwrgba"):
            return f"{base}.{letters['xyzw'.index(letter)]}"
        return f"{vector.operand}.{letter}"

    def index(self, count: int, depth: int) -> Value:
        """A negative depth, here and in the callers, rules out side effects."""
        counters = [v for v in self.visible() if v.limit is not None and v.limit <= count]
        if counters and self.choose.chance(70):
            return self.reference(self.choose.pick(counters))
        is_free = self.dialect.version != 100 and not self.at.is_constant
        if depth < 0 or not is_free or not self.choose.chance(40):
            return Value(str(self.choose.below(count)), INT)
        if depth and self.choose.chance(35):
            return self.in_range(self.with_side_effect(INT), count)
        return self.in_range(self.expression(INT, self.choose.below(2) if depth else 0), count)

    def in_range(self, value: Value, count: int) -> Value:
        """From 0 to `count - 1`."""
        patterns = [f"int(clamp(float($0), 0.0, {count - 1}.0))"]
        if self.is_modern:
            patterns = [f"clamp($0, 0, {count - 1})", f"abs($0) % {count}"]
            patterns.append("$0 & 3" if count >= 4 else "$0 & 1")
        return value.wrapped(self.choose.pick(patterns), count)


def _holds(whole: Type, wanted: Type, writing: bool) -> bool:
    if whole == wanted:
        return True
    if isinstance(whole, (Struct, Array)):
        return any(_holds(part, wanted, writing) for part in dict.fromkeys(parts_of(whole)))
    return (
        isinstance(whole, Numeric)
        and isinstance(wanted, Numeric)
        and whole.kind == wanted.kind
        and not (whole.is_scalar or wanted.is_matrix)
        and (wanted.rows <= whole.rows or not writing)
    )
