"""What an invocation does beyond its own variables: atomics, images, barriers and vertices.

Nothing races. An invocation stores only to its own element of an array and its own texel, reads
another's element only between two barriers, and adds to a common counter without reading it.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from glslopt.language.types import BOOL, FLOAT, INT, Type
from glslopt.testing.generator.conditionals import ConditionalWriter
from glslopt.testing.generator.expressions import Maker
from glslopt.testing.generator.model import QUAD, Value, Variable, combine
from glslopt.testing.generator.statements import Lines, braced

UNCOUNTED_VERTICES = 4  # emitted by `main` outside loops
COUNTED_VERTICES = 3  # emitted anywhere else, while a counter allows
_ATOMICS = ("Add", "Exchange", "Max", "Min", "Or", "And", "Xor")


class EffectWriter(ConditionalWriter):
    outputs: list[Variable]
    canvas: Variable | None = None  # stands for the invocation's texel of the images
    own_counter: Variable | None = None
    common_counter: Variable | None = None
    volatile: Variable | None = None
    has_subgroups = False
    has_sampler_array = False
    neighbours: tuple[tuple[Variable, str], ...] = ()  # an own element, and the next invocation's
    patch_outputs: tuple[Variable, ...] = ()
    vertices_left = UNCOUNTED_VERTICES

    def effectful_values(self, type_: Type) -> list[tuple[int, Maker]]:
        is_float, is_int = type_ == FLOAT, type_ == INT
        return [
            (12 * (is_float and bool(self.canvas)), self._image_load),
            (12 * (is_int and bool(self.own_counter)), self._atomic),
            (12 * (is_float and bool(self.volatile)), self._volatile_reads),
            (12 * ((is_float or is_int) and self.has_subgroups), self._subgroup_sum),
        ]

    def effectful_statements(self, may_declare: bool) -> list[tuple[int, Callable[[], Lines]]]:
        stage = self.dialect.stage
        is_top_of_main = self.at.result is None and self.at.nesting == 0
        may_wait = self.may_take_derivatives and (stage == "comp" or is_top_of_main)
        may_sample = may_declare and self.has_neighbours
        return [
            (10 * bool(self.canvas), self._image_store),
            (10 * (self.has_sampler_array and may_declare), self._chosen_sampler),
            ((30 if stage == "comp" else 5) * may_sample, self._sampled_by_few),
            (6 * bool(self.common_counter), self._count),
            (3 * (stage == "comp"), self._memory_barrier),
            (25 * (may_wait and may_declare and bool(self.neighbours)), self._exchange),
            (25 * (stage == "geom" and self.at.may_call), self.emit),
            (5 * bool(self.patch_outputs), self._patch_store),
        ]

    def _touching(self, value: Value, variable: Variable | None, writes: bool = False) -> Value:
        assert variable is not None
        self.reads.add(variable)
        value = evolve(value, reads=value.reads | {variable})
        if writes:
            self.writes.add(variable)
        return evolve(value, writes=value.writes | {variable}) if writes else value

    def _image_load(self, type_: Type, depth: int) -> Value:
        return self._touching(Value("imageLoad(canvas, texel).x", FLOAT, 1.5, 1), self.canvas)

    def _image_store(self) -> Lines:
        value = self._touching(self.tamed(self.expression(FLOAT, self.depth())), self.canvas, True)
        if self.choose.chance(25):
            return [f"imageAtomicExchange(canvas, texel, {value.text});"]
        return [f"imageStore(canvas, texel, vec4({value.text}));"]

    def _atomic(self, type_: Type, depth: int) -> Value | None:
        assert self.own_counter is not None
        operand = self.small(self.expression(INT, depth))
        if self.own_counter in operand.writes or not self.own_counter.is_readable:
            return None
        pattern = f"atomic{self.choose.pick(_ATOMICS)}($0, $1)"
        value = combine(pattern, INT, [self.reference(self.own_counter), operand], 16, 1)
        return self._touching(value, self.own_counter, True)

    def _count(self) -> Lines:
        assert self.common_counter is not None
        amount = self.small(self.expression(INT, 1))
        return [f"atomicAdd({self.common_counter.name}, {amount.text});"]

    def _volatile_reads(self, type_: Type, depth: int) -> Value:
        assert self.volatile is not None
        pattern = self.choose.pick(("$0", "$0", "max($0, $0)", "$0 - $0", "$0 + $0"))
        return self.reference(self.volatile).wrapped(pattern, 3)

    def _subgroup_sum(self, type_: Type, depth: int) -> Value:
        """Its value depends on which invocations get here, so the two arms of `?:` differ."""
        total = self.small(self.read(INT, -1)).wrapped("subgroupAdd($0) & 7", 7)
        if self.choose.chance(40):
            total = combine("$0 ? $1 : $1", INT, [self._splitting_the_group(), total], 7, 0)
        return total if type_ == INT else combine("float($0) * 0.25", FLOAT, [total], 2, 0)

    def _chosen_sampler(self) -> Lines:
        """An index that differs between invocations is marked, as a value or as a variable."""
        index, lines = self.selector(2), []
        if self.choose.chance(35):
            index = index.wrapped("nonuniformEXT($0)", 2)
        else:
            name = self.choose.pick(("slot", f"slot{next(self.numbers)}"))
            lines = [f"{'nonuniformEXT int ' * (name != 'slot')}{name} = {index.text};"]
            index = Value(name, INT)
        read = combine("textureLod(maps[$0], vec2(0.3), 0.0).x", FLOAT, [index], degree=0)
        return lines + self.added(read)

    def _sampled_by_few(self) -> Lines:
        """All of a derivative group take the sample, and only some use it."""
        value, name = self.tamed(self.from_neighbours(FLOAT)), f"texel{next(self.numbers)}"
        line, condition = f"float {name} = {value.text};", self._splitting_the_group()
        if self.choose.chance(50):
            with self.within(is_uniform=False):
                store = self.added(Value(name, FLOAT, degree=1))
            return [line, *braced(f"if ({condition.text})", store)]
        return [line, *self.added(combine(f"$0 ? {name} : 0.5", FLOAT, [condition], degree=1))]

    def _splitting_the_group(self) -> Value:
        lane = self.lookup("lane")
        return self.on_some_round(lane) if lane and self.choose.chance(75) else self.read(BOOL, -1)

    def _memory_barrier(self) -> Lines:
        return [f"memoryBarrier{self.choose.pick(('', 'Buffer', 'Shared', 'Image'))}();"]

    def _exchange(self) -> Lines:
        """Read what the next invocation has stored, while none is storing."""
        own, theirs = self.choose.pick(self.neighbours)
        self.reads |= {QUAD, own}
        copy = self.declare(Variable(self.fresh_name(), own.type))
        wait = ["memoryBarrier();"] * (self.dialect.stage == "comp") + ["barrier();"]
        lines = [*wait, f"{self.declarator(copy.type, copy.name)} = {theirs};"]
        return lines + (self.loop(wait) if self.choose.chance(60) else wait)

    def _patch_store(self) -> Lines:
        return self.store_for_patch(self.choose.pick(self.patch_outputs))

    def store_for_patch(self, output: Variable) -> Lines:
        with self.within(is_uniform=False):
            value = self.tamed(self.expression(output.type, self.depth()))
        return [f"if (gl_InvocationID == 0) {output.name} = {value.text};"]

    def emit(self) -> Lines:
        """Emitting leaves the outputs undefined, so each is written anew, often from a copy."""
        lines: Lines = []
        with self.scope(), self.within(may_call=False):
            copies: dict[Variable, Variable] = {}
            for output in self.outputs:
                if self.choose.chance(60):
                    copy = self.declare(Variable(self.fresh_name(), output.type, False))
                    lines.append(f"{self.declarator(copy.type, copy.name)} = {output.name};")
                    copies[copy] = output
                output.is_readable = False
            lines += ["EmitVertex();"] + ["EndPrimitive();"] * self.choose.chance(25)
            self.reads.update(self.outputs)
            if copies and self.choose.chance(50):  # its one use is right after the vertex
                copy, output = copies.popitem()
                lines.append(f"{output.name} = {copy.name} * 0.5 + 0.25;")
                copy.is_readable, output.is_readable = False, True
                self.writes.add(output)
            for output in self.outputs:
                lines += [] if output.is_readable else self.first_stores(output)
            lines += self.passed_on(copies, outside=True)
        if self.at.result is None and not self.at.in_loop and self.vertices_left:
            self.vertices_left -= 1
            return braced("", lines)
        return braced(f"if (emitted++ < {COUNTED_VERTICES})", lines)
