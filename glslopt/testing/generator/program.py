"""A whole shader: its interface, globals, functions and `main`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from attrs import evolve, field, frozen

from glslopt.language.dialect import Dialect, parse_version
from glslopt.language.types import FLOAT, INT, VOID, Array, Numeric, Type, numeric
from glslopt.testing.generator.choices import Choices
from glslopt.testing.generator.context import HIDEABLE, HIDEABLE_CALL, Situation
from glslopt.testing.generator.indirect import QUERIES
from glslopt.testing.generator.interface import InterfaceWriter
from glslopt.testing.generator.model import QUAD, Function, Variable, combine, kind_of
from glslopt.testing.generator.statements import Lines, braced

VERSIONS = ("330", "450", "300es", "100", "120", "320es", "450vk", "320esvk")  # vk: for Vulkan
_STAGES = {  # each with its weight, and the versions that have it
    "frag": (6, ""),
    "vert": (2, ""),
    "comp": (4, "430 | 310es"),
    "geom": (2, "150 | 320es"),
    "tesc": (2, "400 | 320es"),
    "tese": (1, "400 | 320es"),
}
STAGES = tuple(_STAGES)
SWITCHES = ("USE_A", "USE_B", "MODE")  # as an engine would set at run time
_EXTENSIONS = ("GL_EXT_shadow_samplers", "GL_ARB_shader_stencil_export")


@frozen(repr=False)
class Shader:
    """A generated shader. Pass `stage` along with `source`, since the text may not tell it."""

    source: str
    stage: str
    # Whether its names are the generator's, so that the fuzzer may put stand-ins in their place.
    is_generated: bool = field(default=False, kw_only=True, eq=False)

    def __repr__(self) -> str:
        return f'Shader(stage={self.stage!r}, source="""\\\n{self.source}""")'

    @property
    def is_webgl(self) -> bool:
        """Whether it keeps to the loop and index forms of WebGL 1, as its optimized form must."""
        return self.source.startswith("#version 100")

    @property
    def is_vulkan(self) -> bool:
        return re.search(r"layout\([^)]*\b(set|constant_id) = ", self.source) is not None

    @property
    def switches(self) -> tuple[str, ...]:
        """The macros that it tests and leaves open. It is valid with each undefined, 1 or 2."""
        tests = " ".join(re.findall(r"#\s*(?:el)?if.*", self.source))
        return tuple([name for name in SWITCHES if re.search(rf"\b{name}\b", tests)])


def generate(
    choices: Choices,
    versions: Sequence[str] = VERSIONS,
    stages: Sequence[str] = STAGES,
    size: int = 12,
    has_resources: bool = True,
) -> Shader:
    """`size` is roughly the most statements in `main`.

    Without resources, it has nothing that could clash with another stage's blocks or bindings.
    """
    found = {stage: dialects(versions, stage) for stage in stages}
    stage = choices.weighted([(_STAGES[each][0] * bool(found[each]), each) for each in stages])
    lines = _ProgramWriter(choices, choices.pick(found[stage])).program(size, has_resources)
    return Shader("\n".join(lines) + "\n", stage, is_generated=True)


def targets(versions: Iterable[str], stages: Iterable[str]) -> tuple[Sequence[str], Sequence[str]]:
    """What a user asked `generate` for. Raises ValueError unless it can be written."""
    chosen = _among(versions, VERSIONS, "version"), _among(stages, STAGES, "stage")
    if not any(dialects(chosen[0], stage) for stage in chosen[1]):
        raise ValueError(f"none of the versions {', '.join(chosen[0])} has one of these stages")
    return chosen


def _among(given: Iterable[str], known: tuple[str, ...], what: str) -> tuple[str, ...]:
    chosen = (str(given),) if isinstance(given, (str, int)) else tuple(map(str, given))
    if not chosen or not set(chosen) <= set(known):
        raise ValueError(f"each {what} must be one of {', '.join(known)}, not {given!r}")
    return chosen


def dialects(versions: Sequence[str], stage: str) -> list[Dialect]:
    """Those of the versions that have the stage."""
    found = [
        Dialect(*parse_version(version.removesuffix("vk")), stage, vulkan=version.endswith("vk"))
        for version in versions
    ]
    return [dialect for dialect in found if dialect.allows(_STAGES[stage][1])]


class _ProgramWriter(InterfaceWriter):
    def program(self, size: int, has_resources: bool) -> Lines:
        self.begin_interface(has_resources)
        self.getters = {}
        self.called_builtins: list[str] = []
        lines = self._preamble()
        lines += self._several(lambda: self.size_constant(2 + self.choose.below(3)), 20, 1)
        lines += self._several(lambda: self.struct(f"S{len(self.structs)}"), 35, 2)
        lines += self._several(self.uniform, 60, 3)
        lines += self.interface()
        lines += self._several(self._global, 60, 4)
        lines += self._getters()
        lines += self._several(lambda: self._function(size // 3), 75, 4)
        lines += self._several(self._table, 15, 1)
        lines += self._several(self._hiding_global, 55, 2)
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
        lines += self.extensions()
        if self.indirect_extensions == QUERIES:
            lines[0] = "#version 460"
        if dialect.vulkan and not dialect.es and self.choose.chance(50):
            self.precisions = ("mediump", "highp")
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

    def _global(self, prefix: str = "g") -> Lines:
        type_ = self.any_type() if self.choose.chance(60) else FLOAT
        name = f"{prefix}{sum(each.startswith(prefix) for each in self.scopes[0])}"
        text = self.declarator(type_, name)
        if not self.is_copyable(type_) or self.choose.chance(25):
            self.unset.append(self.declare(Variable(name, type_)))
            return [f"{text};"]
        is_constant = prefix == "g" and self.choose.chance(30)
        sees_inputs = not (is_constant or self.dialect.es) and self.choose.chance(50)
        with self.within(is_constant=True, sees_inputs=sees_inputs):
            value = self.tamed(self.expression(type_, self.choose.below(3)))
        is_writable = not is_constant and (prefix != "g" or self.choose.chance(75))
        self.declare(Variable(name, type_, is_writable, True, is_constant, int(not is_constant)))
        return [f"{'const ' * is_constant}{text} = {value.text};"]

    def _hiding_global(self) -> Lines:
        """It takes the name of a built-in function, mostly of one that the code above calls."""
        if self.dialect.allows("300es"):  # where the built-ins are in the global scope
            return []
        is_called = self.called_builtins and self.choose.chance(85)
        name = self.choose.pick(self.called_builtins if is_called else HIDEABLE)
        if name not in HIDEABLE or self.lookup(name):
            return []
        if self.has_resources and not self.dialect.vulkan and self.choose.chance(70):
            return [f"uniform float {self.input(name, FLOAT).name};"]
        self.declare(Variable(name, FLOAT))
        return [f"float {name} = {self.literal(FLOAT).text};"]

    def _function(self, size: int) -> Lines:
        self.begin_function()
        is_tiny = self.choose.chance(25)
        self.budget = 0 if is_tiny else size
        # A global that only this function uses: it carries state between calls, or is scratch.
        own = not is_tiny and self.choose.chance(35)
        before = self._global("own") if own else []
        private = list(self.scopes[0].values())[-1] if own else None
        result = VOID if self.choose.chance(20) else self._common_type(self.is_modern)
        parameters, texts = [], []
        with self.scope(), self.within(result=result):
            for _ in range(self.choose.weighted([(2, 0), (4, 1), (4, 2), (2, 3)])):
                direction, variable, text = self._parameter()
                parameters.append((direction, variable.type))
                texts.append(text)
            name = self.function_name = self._function_name([type_ for _, type_ in parameters])
            lines = self._body(result, private, is_tiny)
        self.function_name = ""
        shared = {QUAD, *self.scopes[0].values()}
        reads, writes = frozenset(self.reads & shared), frozenset(self.writes & shared)
        self.functions.append(
            Function(name, result, tuple(parameters), reads, writes, self.most_repeats)
        )
        self.called_builtins += HIDEABLE_CALL.findall("\n".join(lines))
        returned = (
            f"{result} {name}" if isinstance(result, Array) else self.declarator(result, name)
        )
        header = f"{returned}({', '.join(texts)})"
        lines = braced(header, lines)
        if self.choose.chance(5):
            lines = ["#pragma optimize(off)", *lines, "#pragma optimize(on)"]
        return before + [f"{header};"] * self.choose.chance(10) + lines

    def _getters(self) -> Lines:
        lines = []
        for root in self.writable():
            if kind_of(root.type) == "float" and self.choose.chance(50):
                name, text = f"get{next(self.numbers)}", self.part_of(root, FLOAT, -1).value.text
                self.getters[root] = Function(name, FLOAT, (), frozenset([root]), frozenset(), 1)
                lines.append(self._optional(name, f"float {name}() {{ return {text} * 0.75; }}"))
        return lines

    def _table(self) -> Lines:
        """A flat list of early returns, which may be longer than a driver lets code be nested."""
        count = self.choose.weighted([(1, 4), (1, 130)])
        lines = [f"if (n == {n}) return {self.literal(FLOAT).text};" for n in range(count)]
        self.functions.append(Function("table", FLOAT, (("in", INT),), frozenset(), frozenset(), 1))
        return braced("float table(int n)", [*lines, "return 0.5;"])

    def _body(self, result: Type, private: Variable | None, is_tiny: bool) -> Lines:
        lines: Lines = []
        unwritten = [v for v in self.scopes[-1].values() if not v.is_readable]
        if private is not None and private in self.unset:
            self.unset.remove(private)
            private.is_readable = False
            unwritten.insert(0, private)
        elif private is not None and self.choose.chance(60):
            # What the last call left is read once, into something that outlives this one.
            lines += self.passed_on([private], outside=True)
            private.is_readable = False
            unwritten.insert(0, private)
        for variable in unwritten:
            lines += self.first_stores(variable)
        lines += self.statements(80)
        if not is_tiny and self.choose.chance(25):
            lines += self.search()
        lines += self._ending(result, [private] if private else [])
        if private:
            private.is_readable = False
        return lines

    def _common_type(self, arrays: bool) -> Type:
        """Mostly a type that callers have at hand."""
        if self.choose.chance(45):
            return self.any_type(arrays)
        return numeric("float", self.choose.pick((1, 1, 2, 3, 4)))

    def _parameter(self) -> tuple[str, Variable, str]:
        word = self.choose.weighted(
            [(9, ""), (4, "inout "), (3, "out "), (1, "const "), (1, "in ")]
        )
        is_sampler = not word and self.choose.chance(60 if len(self.sampler_types) > 1 else 20)
        type_ = (
            self.choose.pick(self.sampler_types)
            if is_sampler
            else self._common_type(self.dialect.version != 100)
        )
        is_writable = word != "const " and not is_sampler
        variable = self.declare(Variable(self.fresh_name(), type_, is_writable, word != "out "))
        direction = word.strip() if "out" in word else "in"
        return direction, variable, word + self.declarator(type_, variable.name)

    def _function_name(self, types: list[Type]) -> str:
        """Often that of another function, when the parameters tell them apart."""
        taken = {f.name for f in self.functions if [type_ for _, type_ in f.parameters] == types}
        return self.choose.pick([name for name in "fhkmqr" if name not in taken])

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
        lines = [*self.opening]
        if (
            self.has_mirror
        ):  # a sampler need not see what is stored to its texture, so it goes first
            lines.append("highp float before = texelFetch(mirror, texel, 0).x;")
        with self.within(may_call=False):
            for variable in self.unset:
                variable.is_readable = False
            for variable in self.unset:
                lines += self.first_stores(variable)
        for output in self.patch_outputs:
            lines += self.store_for_patch(output)
        for read in self.idle_reads:
            forms = (f"if (1 > 2) {self._added_to_output(read)}", f"{{ float idle = {read}; }}")
            lines.append(self.choose.pick(forms))
        with self.scope():
            lines += self.statements(95)
            lines += self._remaining_calls()
            written = [v for v in self.scopes[0].values() if v.is_writable]
            for variable in [*self.scopes[1].values(), *written]:
                if variable not in self.outputs and (digest := self.digest_of(variable)):
                    lines.append(self._added_to_output(digest.text))
        if self.has_mirror:
            lines += ["imageStore(canvas, texel, vec4(0.5));", "memoryBarrier();"]
            lines.append(self._added_to_output("before"))
        return braced("void main()", lines + ["EmitVertex();"] * (self.dialect.stage == "geom"))

    def _added_to_output(self, text: str) -> str:
        return f"{self.outputs[0].name}.{self.choose.pick('xyzw')} += {text};"

    def _remaining_calls(self) -> Lines:
        """Most functions are called. One that writes a global is often called again."""
        lines: Lines = []
        for function in reversed(self.functions):
            count = int(function not in self.called and self.choose.chance(95))
            if count and function.writes and self.choose.chance(60):
                lines += self.repeated_call(function)
                continue
            for _ in range(count + bool(function.writes and self.choose.chance(50))):
                lines += self.call_and_keep(function) if self.may_call(function) else []
        return lines
