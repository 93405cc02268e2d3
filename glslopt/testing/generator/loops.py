"""Loops that end. In GLSL ES 1.00 they keep to the forms of its Appendix A."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from glslopt.language.types import FLOAT, INT, VOID
from glslopt.testing.generator.context import MOST_REPEATS
from glslopt.testing.generator.model import Function, Variable
from glslopt.testing.generator.statements import Lines, braced, indented
from glslopt.testing.generator.traps import TrapWriter


class LoopWriter(TrapWriter):
    def loop(self, lead: Sequence[str] = ()) -> Lines:
        """`lead` comes right before the loop, and names nothing."""
        count = self.choose.weighted([(4, 2), (4, 3), (3, 4), (1, 1), (1, 0), (1, 7)])
        if self.at.repeats * count > MOST_REPEATS // 2:
            count = 1
        is_free = self.dialect.version != 100
        make = self.choose.weighted(
            [(6, self._counted), (3 * is_free, self._irregular), (2 * is_free, self._while)]
        )
        if lead:
            make = partial(self._while, lead=lead)
        # A loop that takes derivatives must not lose fragments on the way round.
        is_calm = make == self._counted and self.may_take_derivatives and self.choose.chance(30)
        with (
            self.scope(),
            self.within(
                in_loop=True,
                may_break=True,
                repeats=self.at.repeats * max(count, 1),
                is_uniform=is_calm,
                must_stay_uniform=is_calm or self.at.must_stay_uniform,
            ),
        ):
            return make(self.fresh_name(), count)

    def repeated_call(self, function: Function) -> Lines:
        """A short loop around a call, whose result only some rounds use."""
        count = 2 + self.choose.below(2)
        inside = {"in_loop": True, "is_uniform": False, "repeats": self.at.repeats * count}
        with self.scope(), self.within(**inside):
            counter = self.declare(Variable("round1", INT, False, degree=0, limit=count))
            call = self.call(function, 0) if self.may_call(function) else None
            if call is None:
                return []
            body = [f"{call.text};"]
            if function.result != VOID:
                result = self.declare(Variable("result", function.result, is_writable=False))
                body = [f"{self.declarator(result.type, result.name)} = {call.text};"]
                test = f"if ({self.on_some_round(counter).text})"
                body += braced(test, self.passed_on([result], outside=True))
        return braced(f"for (int round1 = 0; round1 < {count}; round1++)", body)

    def search(self) -> Lines:
        """A loop that returns from its function, which few inliners can take in."""
        count = 3
        with self.scope(), self.within(in_loop=True, is_uniform=False, repeats=count):
            self.declare(Variable("tries", INT, False, degree=0))
            self.has_diverged = True
            body = [*self._assignment(), f"if ({self.condition().text}) {self.returning()}"]
        test = f"tries < {count}" + " && tries <= mode" * (self.dialect.version != 100)
        return braced(f"for (int tries = 0; {test}; tries++)", body)

    def _loop_body(self) -> Lines:
        skips = not self.at.must_stay_uniform and self.choose.chance(20)
        first = [f"if ({self.condition().text}) continue;"] if skips else []
        if self.choose.chance(30):  # what is the same in every round, yet names the loop's own
            first += self.choose.pick((self._local_struct, self._local_size))()
        return first + self.body_in_scope()

    def _counted(self, name: str, count: int) -> Lines:
        header, limit = self.choose.weighted(
            [
                (8, (f"int # = 0; # < {count}; #++", count)),
                (2, (f"int # = 1; # <= {count}; #++", count + 1)),
                (2, (f"int # = {count - 1}; # >= 0; #--", count)),
                (1, (f"int # = 0; # != {count}; # += 1", count)),
                (1, (f"int # = -1; # < {2 * count - 2}; # += 2", None)),
                (1, (f"int # = {3 * count}; # > 0; # -= 3", None)),
                (1, (f"float # = 0.0; # < {count * 0.25}; # += 0.25", None)),
                (1, (f"float # = 0.1; # < {count * 0.3:.1f}; # += 0.3", None)),
            ]
        )
        type_ = INT if header.startswith("int") else FLOAT
        self.declare(Variable(name, type_, is_writable=False, degree=0, limit=limit))
        return braced(f"for ({header.replace('#', name)})", self._loop_body())

    def _irregular(self, name: str, count: int) -> Lines:
        """A bound that is not constant, side effects in the header, or a counter that skips."""
        start = self.selector(2).text if self.choose.chance(25) else "0"
        self.declare(Variable(name, INT, is_writable=False, degree=0, limit=max(count, 2)))
        condition, step = f"{name} < {count}", f"++{name}"
        if self.choose.chance(40):
            condition = f"{name} < {self.selector(max(count, 2)).operand}"
        if self.choose.chance(35):
            condition += f" && {self.condition().operand}"
        if self.choose.chance(45) and (place := self.any_target(0)):
            step = f"{self.assignment(place, 1).text}, {step}"
        body = self._loop_body()
        if self.choose.chance(25):
            body.append(f"if ({self.condition().text}) {name}++;")
        return braced(f"for (int {name} = {start}; {condition}; {step})", body)

    def _while(self, name: str, count: int, lead: Sequence[str] = ()) -> Lines:
        """The counter is declared before the loop and read after it."""
        counter = self.declare(Variable(name, INT, is_writable=False, degree=0))
        extra = f" && {self.condition().operand}" if self.choose.chance(35) else ""
        form = self.choose.below(4)
        with self.scope():
            body = self._loop_body()
        if form == 0:
            loop = braced(f"while ({name}++ < {count}{extra})", body)
        elif form == 1:
            loop = ["do {", *indented(body), f"}} while (++{name} < {count}{extra});"]
        elif form == 2:
            loop = braced(f"for (; {name} < {count}{extra}; {name}++)", body)
        else:
            leave = f"if (++{name} > {count}) break;"
            loop = braced(
                self.choose.pick(("for (;;)", "while (true)")), [leave, *braced("", body)]
            )
        after = self.passed_on([counter], outside=True)
        return braced("", [f"int {name} = 0;", *lead, *loop, *after])
