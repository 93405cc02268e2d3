"""Runs of statements that tempt a pass into a wrong rewrite, and that chance seldom makes."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.language.types import BOOL, FLOAT, INT, Array, Numeric, Type, numeric
from glslopt.testing.generator.context import parts_of
from glslopt.testing.generator.model import Function, Value, Variable, combine, kind_of
from glslopt.testing.generator.places import Place
from glslopt.testing.generator.statements import WEIGHTS, Lines, StatementWriter, braced

_SPELT_OUT = (
    "{0} = {1}.yzx * {2}.zxy - {1}.zxy * {2}.yzx;",
    "{0} = {1}.yzx * {2}.zxy - {1}.zxy * {2}.zyx;",
    "{0} = {1} * {2}.y + {1}.zxy * {2}.x + {2}.z * {2};",
    "{0}.xz = {1}.xy * 0.5; {0}.y = dot({0}.xz, {2}.yz);",
    "if ({1}.x < 0.5) {0} = ({1} - {2}) * 0.5; else {0} = 1.0 - abs({1} - {2});",
    "{0} = {1}; if ({2}.x < 0.5) {0}.x = {2}.y; if ({2}.x < 0.5) {0}.y = {2}.z; else {0}.z = 0.5;",
    "{0} = {1}; if ({0}.x < 0.5) {0}.x += 1.0; if ({0}.x < 0.5) {0}.y = {2}.z;",
    "for ({0} = {1}; {0}.x < 2.0 && {0}.x > -2.0; {0}.x += 1.5) {0}.yz += {2}.xy;",
)


class TrapWriter(StatementWriter):
    getters: dict[Variable, Function]  # each only returns a part of its global

    def traps(self, may_declare: bool) -> list[tuple[int, Callable[[], Lines]]]:
        return [
            (5, self._lane_stores),
            (7 * may_declare, self._across_a_store),
            ((20 if self.has_neighbours else 9) * may_declare, self._used_once),
            (4 * (self.dialect.version != 100), self._indexed_store),
            (3 * may_declare, self._spelt_out),
            (4 * (may_declare and self.is_modern and bool(self.precisions)), self._shift_count),
            (12 * (may_declare and bool(self.functions)), self._beside_a_call),
        ]

    @property
    def has_neighbours(self) -> bool:
        return self.samples_implicitly and self.may_take_derivatives

    def _beside_a_call(self) -> Lines:
        """Arguments go left to right, so a copy of a global may come before a call that sets it."""
        writable = self.writable()
        found = [
            (function, root)
            for function in self.functions
            if kind_of(function.result) == "float" and self.may_call(function)
            for root in writable
            if root in function.writes and kind_of(root.type) == "float"
        ]
        if not found:
            return []
        function, root = self.choose.pick(found)
        lines: Lines = []
        if (getter := self.getters.get(root)) and self.may_call(getter):
            first = self.call(getter, 0)
        else:
            value, name = self.part_of(root, FLOAT, -1).value, f"kept{next(self.numbers)}"
            lines.append(f"{self.declarator(FLOAT, name)} = {value.operand} * 0.75;")
            first = Value(name, FLOAT, degree=1)
        # In an arm of `?:`, a call cannot become the statements before it.
        guard = self.read(BOOL, -1) if self.choose.chance(60) else None
        with self.within(is_uniform=self.at.is_uniform and not guard):
            call = self.call(function, 0) if self.may_call(function) else None
        if first is None or call is None:
            return lines
        pair = combine("dot(vec2($0, float($1)), vec2(0.5, -0.375))", FLOAT, [first, call])
        return lines + self.added(combine("$0 ? $1 : 0.5", FLOAT, [guard, pair]) if guard else pair)

    def _shift_count(self) -> Lines:
        """A variable that is all that gives the shift of a literal a precision."""
        value, name = self.small(self.expression(INT, 1)), self.fresh_name()
        if self.dialect.allows("400 | 310es"):
            value = value.wrapped(self.choose.pick(("$0", "bitCount($0)", "findMSB($0 | 1)")), 7)
        line = f"{self.declarator(INT, name)} = {value.text};"
        count = self.reference(self.declare(Variable(name, INT, False, False, degree=0)))
        return [line, *self.added(combine("float(1 << $0) * 0.03125", FLOAT, [count]))]

    def _spelt_out(self) -> Lines:
        """What a compiler writes: products term by term, and a vector filled in two steps."""
        vec3 = numeric("float", 3)
        lines, names = [], []
        for _ in range(2):
            value, name = self.tamed(self.expression(vec3, 1)), self.fresh_name()
            lines.append(f"{self.declarator(vec3, name)} = {value.text};")
            names.append(self.declare(Variable(name, vec3, is_writable=False)).name)
        patterns = [text for text in _SPELT_OUT if "for" not in text or self.dialect.version != 100]
        result = self.declare(Variable(self.fresh_name(), vec3, degree=2, is_writable=False))
        lines += [f"{self.declarator(vec3, result.name)};"]
        lines += [self.choose.pick(patterns).format(result.name, *names)]
        return lines + self.passed_on([result])

    def _indexed_store(self) -> Lines:
        """`a[i++] += x`, whose index must be evaluated exactly once."""
        found = [v for v in self.writable() if v.takes_dynamic_index and _elements(v.type)]
        if not found:
            return []
        root = self.recent(found)
        elements = _elements(root.type)
        whole = self.part_of(root, root.type, -1, writing=True).value
        if self.choose.chance(50):
            start, cursor = self.choose.below(len(elements) - 1), f"cursor{next(self.numbers)}"
            index = Value(f"{cursor}++", INT, degree=0)
            element = combine(f"{root.name}[$1]", elements[0], [whole, index])
            store = self.assignment(Place(element, root, index), 1).text
            return braced("", [f"int {cursor} = {start};", f"{store};", *self.passed_on([root])])
        index = self.in_range(self.with_side_effect(INT), len(elements))
        if index.clashes_with(whole):
            index = self.index(len(elements), 0)
        if index.clashes_with(whole):
            return []
        element = combine(f"{root.name}[$1]", elements[0], [whole, index])
        return [f"{self.assignment(Place(element, root, index), 1).text};"]

    def _across_a_store(self) -> Lines:
        """Save an expression, change something that it reads, and use the copy and itself."""
        if not (writable := self.writable()):
            return []
        hidden = [v for v in writable if any(v in f.writes for f in self.functions)]
        root = self.recent(hidden if hidden and self.choose.chance(50) else writable)
        part = self.place_in(root, 0).value
        value = part
        if kind_of(part.type) in ("float", "int") and self.choose.chance(70):
            other = self.expression(part.type, 0)
            if not other.clashes_with(part):
                pattern = self.choose.pick(("$0 + $1", "$0 * $1", "$1 - $0"))
                value = self.tamed(combine(pattern, part.type, [part, other], 2 * part.size))
        lines, copies = [], []
        for turn in range(2):
            name = self.fresh_name()
            if self.may_repeat(value):
                lines.append(f"{self.declarator(value.type, name)} = {value.text};")
                copies.append(self.declare(Variable(name, value.type, is_writable=False)))
            if turn == 0 and self.lookup(root.name) is root:
                lines += self._store_to(root)
        return lines + (self.passed_on(copies) if self.choose.chance(50) else [])

    def _used_once(self) -> Lines:
        """A temporary that cannot always move to its one use: past a store, or into a branch."""
        type_ = numeric("float", 1 + self.choose.below(4))
        make: Callable[[], Value] = self.choose.weighted(
            [
                (3, lambda: self.expression(type_, 2)),
                (1, lambda: self.with_side_effect(type_)),
                (8 if self.has_neighbours else 2, lambda: self.from_neighbours(type_)),
            ]
        )
        value, name = self.tamed(make()), self.fresh_name()
        lines = [f"{self.declarator(type_, name)} = {value.text};"]
        temporary = self.declare(Variable(name, type_, is_writable=False, is_readable=False))
        stale = [variable for variable in self.writable() if variable in value.reads]
        if stale and self.choose.chance(40):
            lines += self._store_to(self.choose.pick(stale))
        elif self.choose.chance(25):
            lines += self.statement(may_declare=False)
        if (place := self.target(type_, -1)) is None:
            return lines
        store = self.store(place, "+=", self.reference(temporary)).text
        form, condition = self.choose.below(4), self.condition()
        if form == 1 and not condition.writes:
            return [*lines, f"{place.value.text} += {condition.operand} ? {name} : {type_}(0.5);"]
        return [*lines, f"if ({condition.text}) {store};" if form > 1 else f"{store};"]

    def _store_to(self, root: Variable) -> Lines:
        """Plainly, in a branch, or hidden in a call."""
        writers = [f for f in self.functions if root in f.writes and self.may_call(f)]
        if writers and self.choose.chance(75):
            return self.call_and_keep(self.choose.pick(writers))
        header = f"if ({self.condition().text}) " if self.choose.chance(35) else ""
        with self.within(is_uniform=self.at.is_uniform and not header):
            return [f"{header}{self.assignment(self.place_in(root, 1), 1).text};"]

    def _lane_stores(self) -> Lines:
        """`v.x = a.x + b.x; v.y = a.y + b.y;`, where `v` may be among the operands."""
        type_ = numeric("float", 2 + self.choose.below(3))
        if (place := self.target(type_, -1)) is None:
            return []
        left = place.value if self.choose.chance(35) else self.tamed(self.read(type_, -1))
        right = self.tamed(self.read(type_, -1))
        lines = []
        pattern = self.choose.pick(("$0 + $1", "$0 * sin($1)", "$0 - $1", "$0 * #", "max($0, $1)"))
        op = self.choose.weighted([(3, "="), (1, "+=")])
        for lane in "xyzw"[: type_.rows]:
            text = pattern.replace("#", self.choose.pick(WEIGHTS))
            for slot, operand in (("$0", left), ("$1", right)):
                text = text.replace(slot, self.lane(operand, self.stray_lane(lane, type_)))
            lines.append(f"{self.lane(place.value, lane)} {op} {text};")
        return lines


def _elements(type_: Type) -> list[Type]:
    if isinstance(type_, Numeric) and not type_.is_scalar:
        return [numeric(type_.kind, type_.rows if type_.is_matrix else 1)] * type_.rows
    return parts_of(type_) if isinstance(type_, Array) else []
