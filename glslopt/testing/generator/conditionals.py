"""Preprocessor conditionals that stay open: around statements, and cutting through them."""

from __future__ import annotations

from collections.abc import Callable

from glslopt.language.types import BOOL, FLOAT, numeric
from glslopt.testing.generator.loops import LoopWriter
from glslopt.testing.generator.model import Variable
from glslopt.testing.generator.statements import Lines, braced


class ConditionalWriter(LoopWriter):
    def conditional(self) -> str:
        macro, other = self.choose.pick(self.open_macros), self.choose.pick(self.open_macros)
        lines = [f"#ifdef {macro}", f"#ifndef {macro}"]
        lines += [f"#if defined({macro}) {op} !defined({other})" for op in ("&&", "||")]
        lines += [f"#if defined({macro}) && {macro} > 1"] * self._has_switches
        return self.choose.pick(lines)

    @property
    def _has_switches(self) -> bool:
        """A driver's macro is 1 or undefined, where an engine's may have any value."""
        return not self.open_macros[0].startswith("GL_")

    def open_conditional(self, may_declare: bool) -> Lines:
        makers: list[tuple[int, Callable[[], Lines]]] = [
            (8, self._around_statements),
            (3 * may_declare, self._alternatives),
            (2 * may_declare, self._alternatives_of_other_types),
            (8 * may_declare, self._needed_in_one_arm),
            (2, self._within_an_expression),
            (2, self._half_a_branch),
            (2 * self._has_switches, self._invalid_arm),
        ]
        with self.within(nesting=self.at.nesting + 1):
            return self.choose.weighted(makers)()

    def _around_statements(self) -> Lines:
        lines = [self.conditional(), *self.statement(False), *self.statements(30, False)]
        if self.choose.chance(20):
            lines += [f"#elif defined({self.choose.pick(self.open_macros)})"]
            lines += self.statement(False)
        if self.choose.chance(50):
            lines += ["#else", *self.statement(False)]
        return [*lines, "#endif"]

    def _alternatives(self) -> Lines:
        type_, name = self.numeric_type(), self.fresh_name()
        values = [self.tamed(self.expression(type_, 1)) for _ in range(2)]
        first, second = [f"{type_} {name} = {value.text};" for value in values]
        self.declare(Variable(name, type_))
        return [self.conditional(), first, "#else", second, "#endif"]

    def _alternatives_of_other_types(self) -> Lines:
        types, name = [numeric("float", rows) for rows in (2, 3)], self.fresh_name()
        first, second = [f"{t} {name} = {self.tamed(self.expression(t, 1)).text};" for t in types]
        self.declare(Variable(name, types[0], is_writable=False, is_readable=False))
        return [self.conditional(), first, "#else", second, "#endif", *self._add([f"{name}.y"])]

    def _needed_in_one_arm(self) -> Lines:
        name, value = self.fresh_name(), self.tamed(self.expression(FLOAT, 2))
        self.declare(Variable(name, FLOAT, is_writable=False, is_readable=False))
        lines = [f"float {name} = {value.text};", *self.statements(40, False)]
        return [*lines, self.conditional(), *self._add([f"{name} - 0.5 * {name}"]), "#endif"]

    def _within_an_expression(self) -> Lines:
        first, second = [[self.conditional(), term, "#endif"] for term in ("+ 0.25", "* -0.5")]
        return self._add(["1.5", *first, *second])

    def _half_a_branch(self) -> Lines:
        with self.within(is_constant=True):
            head = f"if ({self.expression(BOOL, 1).text})"
        body = braced("", self.body())
        if self.choose.chance(50):
            return [self.conditional(), head, "#endif", *body]
        return [head, *body, self.conditional(), *braced("else", self.body()), "#endif"]

    def _invalid_arm(self) -> Lines:
        macro = self.choose.pick(self.open_macros)
        return [f"#if defined({macro}) && {macro} == 7", *self._add(["absent"]), "#endif"]

    def _add(self, value: Lines) -> Lines:
        """Add the value to something, or merely state it if there is nothing to add it to."""
        place = self.target(FLOAT, -1)
        if place is None or place.indices.reads or place.indices.writes:
            return [*value, ";"]
        return [f"{place.value.text} +=", *value, ";"]
