"""A whole shader: its interface, globals, functions and `main`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from glslopt.language.dialect import Dialect, parse_version
from glslopt.language.types import (
    FLOAT,
    INT,
    VOID,
    Array,
    Field,
    Numeric,
    Struct,
    Type,
    array_of,
    builtin_type,
    numeric,
)
from glslopt.testing.generator.choices import Choices
from glslopt.testing.generator.conditionals import ConditionalWriter
from glslopt.testing.generator.context import Situation
from glslopt.testing.generator.model import QUAD, Function, Variable, combine, kind_of
from glslopt.testing.generator.statements import Lines, braced

VERSIONS = ("330", "450", "300es", "100", "120")
STAGES = ("frag", "vert")
_VEC4, _SAMPLER = numeric("float", 4), builtin_type("sampler2D")
SWITCHES = ("USE_A", "USE_B", "MODE")  # as an engine would set at run time
_EXTENSIONS = ("GL_EXT_shadow_samplers", "GL_ARB_shader_stencil_export")


@frozen(repr=False)
class Shader:
    """A generated shader. Pass `stage` along with `source`, since the text may not tell it."""

    source: str
    stage: str

    def __repr__(self) -> str:
        return f'Shader(stage={self.stage!r}, source="""\\\n{self.source}""")'

    @property
    def is_webgl(self) -> bool:
        """Whether it keeps to the loop and index forms of WebGL 1, as its optimized form must."""
        return self.source.startswith("#version 100")

    @property
    def switches(self) -> tuple[str, ...]:
        """The macros that it tests and leaves open. It is valid with each undefined, 1 or 2."""
        return tuple([name for name in SWITCHES if re.search(rf"\b{name}\b", self.source)])


def generate(
    choices: Choices,
    versions: Sequence[str] = VERSIONS,
    stages: Sequence[str] = STAGES,
    size: int = 12,
) -> Shader:
    """`size` is roughly the most statements in `main`."""
    version, es = parse_version(choices.pick(versions))
    stage = choices.weighted([(2 if each == "frag" else 1, each) for each in stages])
    lines = _ProgramWriter(choices, Dialect(version, es, stage)).program(size)
    return Shader("\n".join(lines) + "\n", stage)


class _ProgramWriter(ConditionalWriter):
    def program(self, size: int) -> Lines:
        self.unset: list[Variable] = []  # globals that `main` must write first
        lines = self._preamble()
        for make, percent, most in ((self._struct, 35, 2), (self._uniform, 60, 3)):
            lines += self._several(make, percent, most)
        lines += self._interface()
        lines += self._several(self._global, 60, 4)
        lines += self._several(lambda: self._function(size // 3), 70, 4)
        lines += self._main(size)
        return self._without_idle_declarations(lines)

    def _several(self, make: Callable[[], Lines], percent: int, most: int) -> Lines:
        lines: Lines = []
        for _ in range(most):
            if not (more := self.choose.part(lambda: self.choose.chance(percent) and make())):
                break
            lines += more
        return lines

    def _without_idle_declarations(self, lines: Lines) -> Lines:
        """Inputs cost no choices, so shrinking could never take them away."""
        text = "\n".join(lines)
        idle = {
            line for name, line in self.given.items() if len(re.findall(rf"\b{name}\b", text)) < 2
        }
        return [line for line in lines if line not in idle]

    def _preamble(self) -> Lines:
        dialect, is_fragment = self.dialect, self.dialect.stage == "frag"
        lines = [f"#version {dialect.version}{' es' * (dialect.es and self.is_modern)}"]
        self.has_derivatives = is_fragment and (dialect.version != 100 or self.choose.chance(30))
        if self.has_derivatives and dialect.version == 100:
            lines.append("#extension GL_OES_standard_derivatives : enable")
        if dialect.es:
            default = self.choose.pick(("highp", "mediump"))
            lacks_highp = is_fragment and dialect.version == 100 and default != "highp"
            self.precisions = ("mediump", "lowp", "highp")[: 2 if lacks_highp else 3]
            lines.append(f"precision {default} float;")
        self.open_macros = self.choose.weighted([(14, ()), (1, _EXTENSIONS), (5, SWITCHES)])
        if self.open_macros == SWITCHES and self.choose.chance(50):
            lines += [self.conditional(), "#define SCALE 0.5", "#else", "#define SCALE (-1.5)"]
            lines.append("#endif")
            self.declare(Variable("SCALE", FLOAT, False, True, True, 0))
        return lines

    def _struct(self) -> Lines:
        members = [
            Field(name, self.any_type(arrays=False) if name != "c" else self._member_type())
            for name in "abc"[: 1 + self.choose.below(3)]
        ]
        struct = Struct(f"S{len(self.structs)}", tuple(members))
        self.structs.append(struct)
        text = " ".join([f"{self.declarator(member.type, member.name)};" for member in members])
        return [f"struct {struct.name} {{ {text} }};"]

    def _member_type(self) -> Type:
        has_arrays = self.is_modern and self.choose.chance(50)
        return array_of(self.numeric_type(), 2) if has_arrays else self.numeric_type()

    def _uniform(self) -> Lines:
        variable = Variable(f"u{len(self.scopes[0])}", self.any_type(), False, degree=0)
        return [f"uniform {self.declarator(self.declare(variable).type, variable.name)};"]

    def _interface(self) -> Lines:
        is_fragment = self.dialect.stage == "frag"
        old_input = "varying" if is_fragment else "attribute"
        into, out = ("in", "out") if self.is_modern else (old_input, "varying")
        self.given: dict[str, str] = {}
        for storage, type_, name in (
            ("uniform", _SAMPLER, "image"),
            ("uniform", _SAMPLER, "detail"),
            ("uniform", numeric("int", 3), "cell"),
            ("uniform", INT, "mode"),
            ("uniform", numeric("float", 3), "tint"),
            (into, numeric("float", 2), "uv"),
            (into, _VEC4, "point"),
        ):
            self.declare(Variable(name, type_, is_writable=False, degree=0))
            self.given[name] = f"{storage} {self.declarator(type_, name)};"
        self.uniform_integer = self.lookup("mode")
        lines = list(self.given.values())
        name = "gl_Position" if not is_fragment else "color" if self.is_modern else "gl_FragColor"
        self.outputs = [Variable(name, _VEC4)]
        if name == "color":
            lines.append("layout(location = 0) out vec4 color;")
        if name != "gl_FragColor" and self.choose.chance(40):
            self.outputs.append(Variable("extra", numeric("float", 1 + self.choose.below(4))))
            prefix = "layout(location = 1) " * is_fragment
            if not is_fragment and self.choose.chance(25):
                prefix = "precise " if self.dialect.allows("400") else "invariant "
            lines.append(f"{prefix}{out} {self.outputs[1].type} extra;")
        if is_fragment and self.dialect.version != 100 and self.choose.chance(10):
            self.outputs.append(Variable("gl_FragDepth", numeric("float")))
        for output in self.outputs:  # glslang takes a fragment output's lanes for an array
            output.takes_dynamic_index = not (is_fragment and self.dialect.es)
        self.unset += map(self.declare, self.outputs)
        return lines

    def _global(self, prefix: str = "g") -> Lines:
        type_ = self.any_type()
        name = f"{prefix}{sum(each.startswith(prefix) for each in self.scopes[0])}"
        text = self.declarator(type_, name)
        if not self.is_copyable(type_) or self.choose.chance(25):
            self.unset.append(self.declare(Variable(name, type_)))
            return [f"{text};"]
        is_constant = self.choose.chance(35)
        with self.within(is_constant=True):
            value = self.tamed(self.expression(type_, self.choose.below(3)))
        self.declare(
            Variable(name, type_, not is_constant, True, is_constant, int(not is_constant))
        )
        return [f"{'const ' * is_constant}{text} = {value.text};"]

    def _function(self, size: int) -> Lines:
        self.begin_function()
        self.budget = size
        # A global that only this function uses: it carries state between calls, or is scratch.
        own = self.choose.chance(20)
        before = self._global("own") if own else []
        private = list(self.scopes[0].values())[-1] if own else None
        result = VOID if self.choose.chance(20) else self._common_type(self.is_modern)
        parameters, texts, lines = [], [], []
        with self.scope(), self.within(result=result):
            for _ in range(self.choose.weighted([(1, 0), (4, 1), (4, 2), (2, 3)])):
                direction, variable, text = self._parameter()
                parameters.append((direction, variable.type))
                texts.append(text)
            name = self.function_name = self._function_name([type_ for _, type_ in parameters])
            unwritten = [v for v in self.scopes[-1].values() if not v.is_readable]
            if private is not None and private in self.unset:
                self.unset.remove(private)
                private.is_readable = False
                unwritten.insert(0, private)
            for variable in unwritten:
                lines += self.first_stores(variable)
            lines += self.statements(80)
            lines += self._ending(result, [private] if private else [])
        self.function_name = ""
        if private:
            private.is_readable = False
        shared = {QUAD, *self.scopes[0].values()}
        reads, writes = frozenset(self.reads & shared), frozenset(self.writes & shared)
        self.functions.append(
            Function(name, result, tuple(parameters), reads, writes, self.most_repeats)
        )
        returned = (
            f"{result} {name}" if isinstance(result, Array) else self.declarator(result, name)
        )
        header = f"{returned}({', '.join(texts)})"
        return before + [f"{header};"] * self.choose.chance(10) + braced(header, lines)

    def _common_type(self, arrays: bool) -> Type:
        """Mostly a type that callers have at hand."""
        if self.choose.chance(45):
            return self.any_type(arrays)
        return numeric("float", self.choose.pick((1, 1, 2, 3, 4)))

    def _parameter(self) -> tuple[str, Variable, str]:
        word = self.choose.weighted(
            [(9, ""), (4, "inout "), (3, "out "), (1, "const "), (1, "in ")]
        )
        is_sampler = not word and self.choose.chance(10)
        type_ = _SAMPLER if is_sampler else self._common_type(self.dialect.version != 100)
        is_writable = word != "const " and not is_sampler
        variable = self.declare(Variable(self.fresh_name(), type_, is_writable, word != "out "))
        direction = word.strip() if "out" in word else "in"
        return direction, variable, word + self.declarator(type_, variable.name)

    def _function_name(self, types: list[Type]) -> str:
        """Often that of another function, when the parameters tell them apart."""
        taken = {f.name for f in self.functions if [type_ for _, type_ in f.parameters] == types}
        return self.choose.pick([name for name in ("f", "h", "k", "m") if name not in taken])

    def _ending(self, result: Type, extra: list[Variable]) -> Lines:
        variables = [*self.scopes[-1].values(), *extra]
        if not isinstance(result, Numeric) or kind_of(result) != "float":
            return self.passed_on(variables) + [self.returning()] * (result != VOID)
        total = self.tamed(self.expression(result, self.depth()))
        for variable in variables:
            digest = self.digest_of(variable)
            if digest and not digest.clashes_with(total):
                total = combine(f"{total.operand} + $1", result, [total, digest])
                total = evolve(total, is_primary=True)
        return [f"return {total.text};"]

    def _main(self, size: int) -> Lines:
        self.begin_function()
        self.at, self.budget = Situation(), size
        lines: Lines = []
        # Any function may read these, so none is called until they are all written.
        functions, self.functions = self.functions, []
        for variable in self.unset:
            variable.is_readable = False
        for variable in self.unset:
            lines += self.first_stores(variable)
        self.functions = functions
        with self.scope():
            lines += self.statements(95)
            for function in reversed(functions):
                if function not in self.called and self.may_call(function):
                    lines += self.call_and_keep(function) if self.choose.chance(95) else []
            written = [v for v in self.scopes[0].values() if v.is_writable]
            for variable in [*self.scopes[1].values(), *written]:
                if variable not in self.outputs and (digest := self.digest_of(variable)):
                    lines.append(
                        f"{self.outputs[0].name}.{self.choose.pick('xyzw')} += {digest.text};"
                    )
        return braced("void main()", lines)
