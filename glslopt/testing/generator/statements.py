"""Declarations, stores, calls, branches and jumps. Each method gives lines of source."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from glslopt.language.types import (
    FLOAT,
    VOID,
    Array,
    Numeric,
    Opaque,
    Struct,
    Type,
    array_of,
    numeric,
)
from glslopt.testing.generator.context import parts_of
from glslopt.testing.generator.expressions import ExpressionWriter
from glslopt.testing.generator.model import QUAD, Function, Value, Variable, combine, kind_of

Lines = list[str]
WEIGHTS = ("0.5", "-0.375", "0.25", "0.625", "-0.125", "0.4375", "-0.3125")
_DEEPEST = 3


class StatementWriter(ExpressionWriter):
    budget = 0  # statements left for the current function
    open_macros: tuple[str, ...] = ()
    uniform_integer: Variable | None = None

    def effectful_statements(self, may_declare: bool) -> list[tuple[int, Callable[[], Lines]]]:
        raise NotImplementedError

    def loop(self, lead: Sequence[str] = ()) -> Lines:
        raise NotImplementedError

    def traps(self, may_declare: bool) -> list[tuple[int, Callable[[], Lines]]]:
        raise NotImplementedError

    def open_conditional(self, may_declare: bool) -> Lines:
        raise NotImplementedError

    def statements(self, percent: int, may_declare: bool = True) -> Lines:
        """Each further statement comes with this chance."""

        def another() -> Lines | None:
            return self.statement(may_declare) if self.choose.chance(percent) else None

        lines: Lines = []
        while self.budget > 0 and (more := self.choose.part(another)) is not None:
            lines += more
        return lines

    def statement(self, may_declare: bool = True) -> Lines:
        self.budget -= 1
        nests = self.at.nesting < _DEEPEST and self.budget > 0
        makers: list[tuple[int, Callable[[], Lines]]] = [
            (28, self._assignment),
            (24 * may_declare, self.declaration),
            (10 * bool(self.functions), self._call_statement),
            (2 * may_declare, self._local_struct),
            (1 * may_declare, self._local_size),
            *self.traps(may_declare),
            *self.effectful_statements(may_declare),
            (13 * nests, self._if),
            (10 * nests, self.loop),
            (4 * (nests and self.is_modern), self._switch),
            (1 * nests, lambda: braced("", self.body())),
            (
                (8 if self.at.in_loop or self.at.result else 3) * (not self.at.must_stay_uniform),
                self._guarded_jump,
            ),
            (14 * (nests and bool(self.open_macros)), lambda: self.open_conditional(may_declare)),
            (1, lambda: [f"{self.expression(self.numeric_type(), 2).text};"]),
        ]
        return self.choose.weighted(makers)()

    def body(self, may_jump: bool = False) -> Lines:
        with self.scope():
            return self.body_in_scope(may_jump)

    def body_in_scope(self, may_jump: bool = False) -> Lines:
        with self.within(nesting=self.at.nesting + 1):
            lines = self.statement() + self.statements(55)
            lines += self.passed_on(self.scopes[-1].values(), outside=True)
            if may_jump and not self.at.must_stay_uniform and self.choose.chance(20):
                lines.append(self.jump())
                lines += self._assignment() if self.choose.chance(10) else []
        return lines

    def depth(self) -> int:
        return self.choose.weighted([(2, 0), (5, 1), (5, 2), (1, 3)])

    def declaration(self) -> Lines:
        type_, name = self.any_type(), self.fresh_name()
        if isinstance(type_, Array) and (not self.is_copyable(type_) or self.choose.chance(40)):
            return self._declared_then_set(type_, name)
        form = self.choose.weighted([(14, ""), (2, "const "), (2, "later"), (1, "precise ")])
        if form == "later":
            return self._declared_then_set(type_, name)
        if form == "precise " and not (self.dialect.allows("400") and kind_of(type_) == "float"):
            form = ""
        with self.within(is_constant=form == "const "):
            make = self.convertible if self.choose.chance(5) else self.expression
            value = self.tamed(make(type_, self.depth()), 3)
        text = f"{form}{self.declarator(type_, name)} = {value.text}"
        is_writable = form != "const " and self.choose.chance(75)
        degree = max(value.degree, int(is_writable))
        self.declare(Variable(name, type_, is_writable, True, form == "const ", degree))
        if not form and not isinstance(type_, Array) and self.choose.chance(10):
            name, value = self.fresh_name(), self.tamed(self.expression(type_, 1))
            text += f", {name} = {value.text}"
            self.declare(Variable(name, type_))
        return [f"{text};"]

    def _local_struct(self) -> Lines:
        """With a use that names the type and no variable of it, which must stay in its scope."""
        lines = self.struct(f"L{next(self.numbers)}_")
        struct, is_fixed = self.structs[-1], self.choose.chance(60)
        with self.within(is_constant=is_fixed, sees_inputs=is_fixed):
            sides = self.unordered([self.constructed(struct, 1) for _ in range(2)])
        if self.choose.chance(50):
            value = combine("float($0 == $1)", FLOAT, sides, degree=0)
        else:
            value = self.tamed(combine(" + ".join(self._terms("$0", struct)[:1]), FLOAT, sides[:1]))
        return lines + self.added(value)

    def _local_size(self) -> Lines:
        """A constant that only the type of an array names, so the array must stay in its scope."""
        size = 2 + self.choose.below(3)
        lines, type_ = self.size_constant(size), array_of(FLOAT, size)
        if not self.is_copyable(type_):
            return lines
        with self.within(is_constant=True, sees_inputs=True):
            value = self.constructed(type_, 1)
        array = self.declare(Variable(self.fresh_name(), type_, is_writable=False))
        return [*lines, f"{self.declarator(type_, array.name)} = {value.text};"]

    def added(self, value: Value, avoid: Sequence[Variable] = ()) -> Lines:
        """Add a float to something, so that a fault in it shows."""
        place = self.target(FLOAT, -1, [*avoid, *value.writes])
        if place is None or value.clashes_with(place.indices):
            return []
        return [f"{self.store(place, '+=', value).text};"]

    def _declared_then_set(self, type_: Type, name: str) -> Lines:
        variable = self.declare(Variable(name, type_, is_readable=False))
        return [f"{self.declarator(type_, name)};", *self.first_stores(variable)]

    def first_stores(self, variable: Variable) -> Lines:
        """Write all of a variable, whole or part by part, after which it may be read."""

        def stores(path: str, type_: Type) -> Lines:
            parts: list[tuple[str, Type]] = []
            if isinstance(type_, Array):
                parts = [(f"[{n}]", part) for n, part in enumerate(parts_of(type_))]
            elif isinstance(type_, Struct) and self.choose.chance(50):
                parts = [(f".{member.name}", member.type) for member in type_.fields]
            elif isinstance(type_, Numeric) and type_.is_vector and self.choose.chance(25):
                rest = numeric(type_.kind, type_.rows - 1)
                parts = [(".x", numeric(type_.kind)), ("." + "yzw"[: rest.rows], rest)]
            if parts:
                return [line for suffix, part in parts for line in stores(path + suffix, part)]
            return [f"{path} = {self.tamed(self.expression(type_, 1)).text};"]

        lines = stores(variable.name, variable.type)
        if self.at.nesting < _DEEPEST and len(lines) == 1 and self.choose.chance(20):
            header = f"if ({self.condition().text})"
            with self.within(is_uniform=False):
                arms = [stores(variable.name, variable.type) for _ in range(2)]
            lines = if_else(header, *arms)
        variable.is_readable = True
        self.writes.add(variable)
        return lines

    def _assignment(self) -> Lines:
        place = self.any_target(1)
        return [f"{self.assignment(place, self.depth()).text};"] if place else []

    def _call_statement(self) -> Lines:
        found = [function for function in self.functions if self.may_call(function)]
        return self.call_and_keep(self.choose.pick(found)) if found else self._assignment()

    def call_and_keep(self, function: Function) -> Lines:
        """The result may go to a variable that the call itself writes."""
        if (call := self.call(function, self.depth() - 1)) is None:
            return []
        if function.result == VOID or not self.choose.chance(85):
            return [f"{call.text};"]
        place = self.target(function.result, -1)
        if place and not call.clashes_with(place.indices):
            adds = kind_of(function.result) == "float" and place.root not in call.writes
            return [f"{self.store(place, '+=' if adds else '=', call).text};"]
        with self.scope():
            result = self.declare(Variable("result", function.result))
            line = f"{self.declarator(function.result, result.name)} = {call.text};"
            return braced("", [line, *self.passed_on([result], outside=True)])

    def _if(self) -> Lines:
        switch = self.uniform_integer
        if switch and self.lookup(switch.name) is switch and self.choose.chance(15):
            test = self.choose.pick(("> 1", "== 2", "!= 0", "== 7341"))
            header, is_uniform = f"if ({self.reference(switch).text} {test})", self.at.is_uniform
        else:
            header, is_uniform = f"if ({self.condition().text})", False
        with self.within(is_uniform=is_uniform):
            then = self.body(may_jump=True)
            otherwise = self.body(may_jump=True) if self.choose.chance(45) else []
            if not otherwise and self.budget > 0 and self.choose.chance(15):
                first, *rest = self._if()
                return [*braced(header, then)[:-1], f"}} else {first}", *rest]
        return if_else(header, then, otherwise)

    def _switch(self) -> Lines:
        header = f"switch ({self.selector(4).text})"
        labels, lines = ["case 0:", "case 1:", "default:", "case 2:", "case 3:"], []
        with self.scope(), self.within(is_uniform=False, may_break=True):
            for _ in range(1 + self.choose.below(4)):
                lines.append(labels.pop(self.choose.below(len(labels))))
                if len(labels) > 3 and self.choose.chance(15):
                    lines.append(labels.pop(self.choose.below(len(labels))))
                case = self.body_in_scope(may_jump=True) or ["break;"]
                lines += indented(case + ["break;"] * self.choose.chance(55))
                # Their scope goes on, but a later label jumps past their initializers.
                for variable in self.scopes[-1].values():
                    variable.is_readable = False
        return braced(header, lines)

    def _guarded_jump(self) -> Lines:
        condition = self.condition()
        with self.within(is_uniform=False):
            return [f"if ({condition.text}) {self.jump()}"]

    def jump(self) -> str:
        in_main = self.at.result is None
        word = self.choose.weighted(
            [
                (6 * self.at.may_break, "break"),
                (5 * self.at.in_loop, "continue"),
                (1 if in_main else 5, "return"),
                ((1 if in_main else 3) * (self.dialect.stage == "frag"), "discard"),
            ]
        )
        if word in ("break", "continue"):
            return f"{word};"
        text = "discard;" if word == "discard" else self.returning()
        self.has_diverged = True
        if word == "discard":
            self.writes.add(QUAD)
        if word == "discard" or in_main:  # most invocations should get to the end
            return f"if (fract({self.read(FLOAT).operand} * 5.3) > 0.75) {text}"
        return text

    def returning(self) -> str:
        if self.at.result is None or self.at.result == VOID:
            return "return;"
        return f"return {self.tamed(self.expression(self.at.result, self.depth())).text};"

    def passed_on(self, variables: Iterable[Variable], outside: bool = False) -> Lines:
        """Add most of these to something that lives longer, or faults in them would go unseen."""
        lines, ending = [], list(self.scopes[-1].values()) if outside else []
        for variable in list(variables):
            if digest := self.digest_of(variable):
                lines += self.added(digest, [variable, *ending])
        return lines

    def digest_of(self, variable: Variable) -> Value | None:
        """A float that depends on all of a variable or on a part, or sometimes None."""
        is_usable = variable.is_readable and self.lookup(variable.name) is variable
        if not is_usable or not self.choose.chance(85):
            return None
        if isinstance(variable.type, Opaque):
            texel = self.sampled(variable, FLOAT, 0)
            return texel.wrapped("$0 * 1.5", 1.5) if texel and not texel.writes else None
        terms = self._terms("$0", variable.type)
        value = combine(" + ".join(terms), FLOAT, [self.reference(variable)])
        return self.tamed(value)

    def _terms(self, path: str, type_: Type) -> list[str]:
        if isinstance(type_, Struct):
            parts = [(f"{path}.{member.name}", member.type) for member in type_.fields]
        elif isinstance(type_, Array):
            parts = [(f"{path}[{n}]", part) for n, part in enumerate(parts_of(type_))]
        else:
            assert isinstance(type_, Numeric)
            if not type_.is_matrix:
                return [self._term(path, type_)]
            parts = [(f"{path}[{n}]", numeric("float", type_.rows)) for n in range(type_.columns)]
        if self.choose.chance(25):
            parts = [self.choose.pick(parts)]
        return [term for part in parts for term in self._terms(*part)]

    def _term(self, path: str, type_: Numeric) -> str:
        rows, start = type_.rows, self.choose.below(len(WEIGHTS))
        if rows > 1 and self.choose.chance(25):
            first = self.choose.below(rows)
            lanes = "xyzw"[first : first + 1 + self.choose.below(rows - first)]
            path, rows = f"{path}.{lanes}", len(lanes)
        floats = numeric("float", rows)
        text = path if type_.kind == "float" else f"{floats}({path})"
        weights = ", ".join((WEIGHTS * 2)[start : start + rows])
        return f"{text} * {weights}" if rows == 1 else f"dot({text}, {floats}({weights}))"


def indented(lines: Lines) -> Lines:
    return [line if line.startswith("#") else f"    {line}" for line in lines]


def braced(header: str, lines: Lines) -> Lines:
    return [f"{header} {{".lstrip(), *indented(lines), "}"]


def if_else(header: str, then: Lines, otherwise: Lines) -> Lines:
    return braced(header, then)[:-1] + (braced("} else", otherwise) if otherwise else ["}"])
