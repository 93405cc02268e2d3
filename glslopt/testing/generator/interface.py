"""What a shader shares with the host and the other stages: uniforms, blocks, inputs and outputs."""

from __future__ import annotations

import itertools

from glslopt.language.types import (
    BOOL,
    FLOAT,
    INT,
    Array,
    Struct,
    Type,
    builtin_type,
    numeric,
)
from glslopt.testing.generator.effects import COUNTED_VERTICES, UNCOUNTED_VERTICES
from glslopt.testing.generator.explicit import ARITHMETIC, STORAGE, STORED_MEMBERS
from glslopt.testing.generator.indirect import CELL, QUERIES, REFERENCES, IndirectWriter
from glslopt.testing.generator.model import Variable
from glslopt.testing.generator.statements import Lines, braced

BUFFERS = "430 | 310es"
VEC2, VEC4, SAMPLER = numeric("float", 2), numeric("float", 4), builtin_type("sampler2D")
_PATCH_SIZE = 3


class InterfaceWriter(IndirectWriter):
    def begin_interface(self, has_resources: bool) -> None:
        self.has_resources = has_resources
        self.unset: list[Variable] = []  # globals that `main` must write first
        self.given: dict[str, str] = {}  # declarations that go if nothing uses their name
        self.opening: Lines = []  # of `main`
        self.idle_reads: list[str] = []  # floats that matter though only dead code reads them
        self.group_size = 1
        self.sampler_types = [SAMPLER]  # of `image` and of `detail`, if that has another
        self.has_mirror = False  # a sampler on the texture that is also bound as `canvas`
        self._bindings = itertools.count()
        self._locations = {"in": itertools.count(), "out": itertools.count()}

    def extensions(self) -> Lines:
        names = []
        if self.dialect.allows("450 comp"):
            self.has_subgroups = self.choose.chance(60)
            self.samples_implicitly = self.choose.chance(45)
            names += ["GL_KHR_shader_subgroup_arithmetic"] * self.has_subgroups
            names += ["GL_NV_compute_shader_derivatives"] * self.samples_implicitly
        if self.dialect.allows("450 vulkan") and self.choose.chance(25):
            self.has_sampler_array = True
            names.append("GL_EXT_nonuniform_qualifier")
        if self.dialect.allows("450 vulkan") and self.has_resources:
            self.explicit_extensions = self.choose.weighted(
                [(4, ()), (4, ARITHMETIC), (2, STORAGE)]
            )
            names += self.explicit_extensions
        if self.dialect.allows("450 vulkan comp") and self.has_resources:
            self.indirect_extensions = self.choose.weighted(
                [(1, ()), (2, REFERENCES), (1, QUERIES)]
            )
            names += self.indirect_extensions
        if self.dialect.version == 330 and self.has_resources and self.choose.chance(75):
            names.append("GL_ARB_gpu_shader_fp64")  # which adds overloads
        if self.dialect.allows("100-100es frag") and self.has_resources and self.choose.chance(50):
            self.sampler_types.append(builtin_type("samplerExternalOES"))
            names.append("GL_OES_EGL_image_external")
        return [f"#extension {name} : require" for name in names]

    def input(self, name: str, type_: Type, is_fixed: bool = True) -> Variable:
        return self.declare(Variable(name, type_, False, degree=0, is_input=is_fixed))

    def _layout(self, *words: str) -> str:
        """For a resource. It always has a set in Vulkan, which also marks the shader as such."""
        if self.dialect.allows("420 | 310es") and self.has_resources:
            words += ("set = 0",) * self.dialect.vulkan + (f"binding = {next(self._bindings)}",)
        return f"layout({', '.join(words)}) " if words else ""

    def _located(self, storage: str) -> str:
        is_target = storage == "out" and self.dialect.stage == "frag"
        if self.dialect.vulkan or is_target:
            return f"layout(location = {next(self._locations[storage])}) {storage}"
        return storage

    def uniform(self) -> Lines:
        is_block = self.has_resources and self.is_modern and self.choose.chance(40)
        if self.dialect.vulkan and self.choose.chance(50):
            return self._specialization_constant()
        if is_block or self.dialect.vulkan:
            return self._block()
        variable = self.input(f"u{len(self.scopes[0])}", self.any_type())
        return [f"uniform {self.declarator(variable.type, variable.name)};"]

    def _specialization_constant(self) -> Lines:
        number, type_ = len(self.scopes[0]), self.choose.pick((FLOAT, FLOAT, INT, BOOL))
        variable = self.input(f"u{number}", type_)
        text = f"{self.declarator(type_, variable.name)} = {self.literal(type_).text};"
        lines = [f"layout(constant_id = {number}) const {text}"]
        if type_ == FLOAT and not self.dialect.es and self.choose.chance(75):
            value = self.tamed(self.reference(variable), degree=-1)  # always through a built-in
            lines.append(f"float {self.input(f'u{number + 1}', FLOAT).name} = {value.text};")
        if type_ == INT and self.choose.chance(50):
            lines.append(f"const int {self.input(f'u{number + 1}', INT).name} = u{number} + 1;")
        return lines

    def _block(self) -> Lines:
        """Read-only. It stays in the interface even when, as happens, nothing can read it."""
        number = next(self.numbers)
        is_buffer = self.dialect.allows(BUFFERS) and self.choose.chance(30)
        instance, is_read = f"block{number}" * self.choose.chance(50), not self.choose.chance(15)
        members: Lines = []
        for letter in "abc"[: 1 + self.choose.below(3)]:
            name, type_ = f"m{number}{letter}", self.any_type()
            path = f"{instance}.{name}" if instance else name
            parts = [(path, type_)]
            if letter != "c" and self._has_implicit_sizes(is_buffer) and self.choose.chance(50):
                members.append(f"vec4 {name}[];")  # its highest constant index gives its size
                parts = [(f"{path}[{index}]", VEC4) for index in range(2)]
                self.idle_reads.append(f"{path}[3].x")
            else:
                members.append(f"{self.declarator(type_, name)};")
            for part in parts * is_read:
                self.input(*part, is_fixed=not is_buffer)
        words = ["std430" if is_buffer else "std140"] + ["row_major"] * self.choose.chance(15)
        storage = "readonly buffer" if is_buffer else "uniform"
        *lines, _ = braced(f"{self._layout(*words)}{storage} Block{number}", members)
        return [*lines, f"}} {instance};".replace(" ;", ";")]

    def _has_implicit_sizes(self, is_buffer: bool) -> bool:
        return not (is_buffer or self.dialect.es or self.dialect.vulkan)

    def interface(self) -> Lines:
        lines = self._usual_uniforms()
        if self.explicit_extensions == STORAGE:
            lines.append(f"{self._layout('std140')}uniform Stored {{ {STORED_MEMBERS} }};")
        lines += CELL * (self.indirect_extensions == REFERENCES)
        if self.indirect_extensions == QUERIES:
            lines.append(f"{self._layout()}uniform accelerationStructureEXT scene;")
        lines += {
            "vert": self._vertex,
            "tesc": self._control,
            "tese": self._evaluation,
            "geom": self._geometry,
            "frag": self._fragment,
            "comp": self._compute,
        }[self.dialect.stage]()
        self.unset += map(self.declare, self.outputs)
        if self.has_resources and self.dialect.allows(BUFFERS):
            lines += self._counters()
        return lines

    def _optional(self, name: str, line: str) -> str:
        self.given[name] = line
        return line

    def _usual_uniforms(self) -> Lines:
        lines = []
        for name, type_ in (("image", SAMPLER), ("detail", self.sampler_types[-1])):
            text = self.declarator(self.input(name, type_).type, name)
            lines.append(self._optional(name, f"{self._layout()}uniform {text};"))
        if self.has_resources and self.is_modern and self.choose.chance(45):
            lines += self._volume()
        if self.has_sampler_array:
            lines += [f"{self._layout()}uniform sampler2D maps[2];", "nonuniformEXT int slot;"]
        plain = {"cell": numeric("int", 3), "mode": INT, "tint": numeric("float", 3)}
        texts = {
            name: f"{self.declarator(self.input(name, type_).type, name)};"
            for name, type_ in plain.items()
        }
        self.uniform_integer = self.lookup("mode")
        if self.dialect.vulkan:
            return [*lines, f"{self._layout()}uniform Usual {{ {' '.join(texts.values())} }};"]
        return lines + [self._optional(name, f"uniform {text}") for name, text in texts.items()]

    def _volume(self) -> Lines:
        """Of types that have no default precision in GLSL ES."""
        lines, word = [], "texture3D" if self.dialect.vulkan else "sampler3D"
        words = [word] + ["sampler3D"] * (self.dialect.vulkan and self.choose.chance(25))
        for each in words if self.dialect.es else ():
            lines.append(f"precision {self.choose.pick(self.precisions)} {each};")
        lines.append(f"{self._layout()}uniform {word} volume;")
        if self.dialect.vulkan:
            lines.append(f"{self._layout()}uniform highp sampler smooth3;")
        name = "sampler3D(volume, smooth3)" if self.dialect.vulkan else "volume"
        self.input(name, builtin_type("sampler3D"))
        return lines

    def _inputs(self, *indices: str) -> Lines:
        """With indices, each is an array with an element for each vertex."""
        old = "varying" if self.dialect.stage == "frag" else "attribute"
        lines = []
        for name, type_ in (("uv", VEC2), ("point", VEC4)):
            for index in indices or ("",):
                self.input(f"{name}[{index}]" if index else name, type_)
            storage = self._located("in") if self.is_modern else old
            text = self.declarator(type_, name + "[]" * bool(indices))
            lines.append(self._optional(name, f"{storage} {text};"))
        return lines

    def _extra_output(self) -> Lines:
        if not self.choose.chance(40):
            return []
        self.outputs.append(Variable("extra", numeric("float", 1 + self.choose.below(4))))
        prefix = ""
        if self.dialect.stage != "frag" and self.choose.chance(25):
            prefix = "precise " if self.dialect.allows("400") else "invariant "
        storage = self._located("out") if self.is_modern else "varying"
        return [f"{prefix}{storage} {self.outputs[-1].type} extra;"]

    def _vertex(self, *indices: str) -> Lines:
        self.outputs = [Variable("gl_Position", VEC4)]
        return self._inputs(*indices) + self._extra_output()

    def _fragment(self) -> Lines:
        self.outputs = [Variable("color" if self.is_modern else "gl_FragColor", VEC4)]
        lines = self._inputs()
        if self.is_modern:
            lines += [f"{self._located('out')} vec4 color;", *self._extra_output()]
        if self.dialect.version != 100 and self.choose.chance(10):
            self.outputs.append(Variable("gl_FragDepth", FLOAT))
        for output in self.outputs:  # glslang takes a fragment output's lanes for an array
            output.takes_dynamic_index = not self.dialect.es
        return lines

    def _evaluation(self) -> Lines:
        self.input("gl_TessCoord", numeric("float", 3))
        self.input("gl_in[1].gl_Position", VEC4)
        lines = [f"layout({self.choose.pick(('triangles', 'quads', 'isolines'))}) in;"]
        lines += self._vertex("0", "2")
        return [*lines, f"patch {self._located('in')} vec2 {self.input('whole', VEC2).name};"]

    def _geometry(self) -> Lines:
        self.input("gl_in[1].gl_Position", VEC4)
        primitive = self.choose.pick(("points", "line_strip", "triangle_strip"))
        most = UNCOUNTED_VERTICES + COUNTED_VERTICES + 1
        return [
            "layout(triangles) in;",
            f"layout({primitive}, max_vertices = {most}) out;",
            *self._vertex("0", "2"),
            self._optional("emitted", "int emitted = 0;"),
        ]

    def _control(self) -> Lines:
        self.input("gl_InvocationID", INT)
        lines = [f"layout(vertices = {_PATCH_SIZE}) out;", *self._inputs("0", "gl_InvocationID")]
        type_ = numeric("float", 1 + self.choose.below(4))
        self.outputs = [
            Variable("gl_out[gl_InvocationID].gl_Position", VEC4),
            Variable("extra[gl_InvocationID]", type_),
        ]
        theirs = f"(gl_InvocationID + 1) % {_PATCH_SIZE}"
        self.neighbours = tuple(
            [(each, each.name.replace("gl_InvocationID", theirs)) for each in self.outputs]
        )
        self.patch_outputs = (Variable("whole", VEC2), Variable("gl_TessLevelOuter[0]", FLOAT))
        lines.append(f"{self._located('out')} {type_} extra[];")
        return [*lines, f"patch {self._located('out')} vec2 whole;"]

    def _compute(self) -> Lines:
        """Only the first two work groups run, so that small buffers and images are enough."""
        width, height = self.choose.pick(((1, 1), (2, 1), (4, 1), (2, 2)))
        width, height = (2, 2) if self.samples_implicitly or self.has_subgroups else (width, height)
        size = self.group_size = width * height
        lines = [f"layout(local_size_x = {width}, local_size_y = {height}) in;"]
        lines += ["layout(derivative_group_quadsNV) in;"] * self.samples_implicitly
        lines += ["int me, lane;", self._optional("texel", "ivec2 texel;")]
        self.opening = [
            "if (gl_WorkGroupID.x > 1u || gl_WorkGroupID.yz != uvec2(0u)) return;",
            "lane = int(gl_LocalInvocationIndex);",
            f"me = int(gl_WorkGroupID.x) * {size} + lane;",
        ]
        self.input("lane", INT, is_fixed=False).limit = size
        self.input("vec2(gl_LocalInvocationID.xy)", VEC2)
        self.input("points[me]", VEC4, is_fixed=False)
        lines.append(f"{self._layout('std430')}readonly buffer Points {{ vec4 points[]; }};")
        self.outputs = []
        lines += self._own_element("results", VEC4, is_shared=False)
        self.outputs.append(self.unset.pop())
        for name, percent in (("state", 60), ("tile", 70), ("counts", 50)):
            if self.choose.chance(percent):
                type_ = INT if name == "counts" else self.any_type(arrays=False)
                is_shared = name == "tile" or (name == "counts" and self.choose.chance(50))
                lines += self._own_element(name, type_, is_shared)
                self.own_counter = self.unset[-1] if name == "counts" else None
                if not is_shared and self.choose.chance(50):
                    self.unset.pop()  # it starts with what the host put there
        return lines + (self._canvas() if self.choose.chance(50) else [])

    def _own_element(self, name: str, type_: Type, is_shared: bool) -> Lines:
        """An array in memory. The second way to spell the index hides that it is the same."""
        size, index = self.group_size, "lane" if is_shared else "me"
        alias = f"{name}[{index} + lane - int(gl_LocalInvocationIndex)]"
        variable = self.declare(Variable(f"{name}[{index}]", type_, alias=alias))
        self.unset.append(variable)
        theirs = f"{name}[{index} - lane + (lane + 1) % {size}]"
        self.neighbours += ((variable, theirs),)
        precision = "" if isinstance(type_, (Struct, Array)) or "b" in type_.name else "highp "
        if is_shared:
            return [f"shared {precision}{type_} {name}[{size}];"]
        header = f"{self._layout('std430')}coherent buffer {name.title()}"
        return [f"{header} {{ {precision}{type_} {name}[]; }};"]

    def _canvas(self) -> Lines:
        self.canvas = self.declare(Variable("canvas", FLOAT, False, is_readable=False))
        self.opening.append("texel = ivec2(lane, gl_WorkGroupID.x);")
        word = self.choose.pick(("", "coherent "))
        lines = [f"{self._layout('r32f')}{word}uniform highp image2D canvas;"]
        self.has_mirror = self.choose.chance(50)
        return lines + [f"{self._layout()}uniform highp sampler2D mirror;"] * self.has_mirror

    def _counters(self) -> Lines:
        lines = []
        if self.choose.chance(25):
            self.common_counter = Variable("total", INT)
            lines.append(f"{self._layout('std430')}buffer Total {{ highp int total; }};")
        if self.choose.chance(20):
            self.volatile = self.declare(Variable("ticks", FLOAT, False, degree=0))
            header = f"{self._layout('std430')}volatile buffer Clock"
            lines.append(f"{header} {{ highp float ticks; }};")
        return lines
