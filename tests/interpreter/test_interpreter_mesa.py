"""The interpreter against a real driver. The folder shares its kernels, so they need a witness."""

import re
import zlib

import numpy as np
import pytest

from glslopt.interpreter import Sampler, Texture, render, texel_axes
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.builtins.kernels import DTYPES, KERNELS
from glslopt.language.dialect import Dialect
from glslopt.language.types import Opaque, builtin_type
from tests.mesa_drawing import draw
from tests.running import shader
from tests.tools import CORPUS

pytestmark = pytest.mark.outside

SIZE = 48
# Random values would leave these shaders with little to draw.
CHOSEN = {
    "resolution": (SIZE, SIZE),
    "texelSize": (1 / SIZE,) * 2,
    "sunDirection": (0.3, 0.6, 0.2),
    "threshold": 0.02,
    "u_dissolve": 0.3,
    "alphaReference": 0.1,
    "Draw.alphaCutoff": 0.1,
    "wiresOnly": False,
}
# What OpenGL's core profile lacks, or moderngl cannot fill, is spelled as plain variables for Mesa.
RESPELLINGS = [
    (r"(?:layout\(.*\) )?uniform (\w+) ({[^}]*}) \w+;", r"uniform struct \1_ \2 \1;"),
    (
        r"layout\(.*\) uniform \w+ {([^}]*)};",
        lambda block: re.sub(r"(?m)^[ \t]+(?=\w)", "uniform ", block[1]),
    ),
    (r".*uniform sampler .*|layout\((set|constant_id).*?\) ", ""),
    (r"(?<!\w)texture2D (?=\w)", "sampler2D "),
    (r"sampler2D\((\w+), \w+\)", r"\1"),
    (r"\b(lowp|mediump)\b", "highp"),  # or Mesa works in 16 bits
    ("precision highp float;", r"\g<0> precision highp sampler2D;"),
    (r"gl_(Color|SecondaryColor|TexCoord|Fog)", r"old_\1"),
    (
        r"#version 110",
        "\\g<0>\nvarying vec4 old_Color, old_SecondaryColor, old_TexCoord[8];"
        "\nvarying float old_FogFragCoord;"
        "\nuniform struct Fog { vec4 color; float density, start, end, scale; } old_Fog;",
    ),
]


def texture_for(type_, random, sampler=None, mipmaps=False):
    counts = {"faces": 12 if type_.arrayed else 6, "layers": 3, "depth": 4, "height": 8}
    counts["width"] = 8 if type_.dimension == "Cube" else 16
    axes, levels = texel_axes(type_), []
    for level in range(4 if mipmaps else 1):
        shape = [
            counts[a] if a in ("faces", "layers") else max(counts[a] >> level, 1) for a in axes
        ]
        texels = random.random((*shape, 4))
        levels.append(texels if type_.kind == "float" else np.floor(texels * 200) - 100)
    return Texture(levels[0], sampler or Sampler(), levels[1:])


def pixel_grid():
    """u and v for each pixel, a quad at a time, and the way back to a picture."""
    quad_y, quad_x, y, x = np.indices((SIZE // 2, SIZE // 2, 2, 2)).reshape(4, -1)
    x, y = 2 * quad_x + x, 2 * quad_y + y
    return x + 0.5, y + 0.5, np.argsort(y * SIZE + x).reshape(SIZE, SIZE)


def elements(port, value):
    """OpenGL names each element of an array of structs."""
    outer = port.path.rpartition(".")[0].count("[]")
    pattern = port.path.replace("[]", "[{}]", outer).replace("[]", "").replace("gl_", "old_")
    return {pattern.format(*at): value[at] for at in np.ndindex(value.shape[:outer])}


def choose_inputs(program, random, x, y):
    """The same values three ways: for the interpreter, and as Mesa's uniforms and planes."""
    inputs, uniforms, planes = {}, {}, {}
    for port in [port for port in program.inputs if port.used and port.role != "constant"]:
        if isinstance(port.type, Opaque):
            if port.type.family != "state":
                inputs[port.name] = texture_for(port.type, random)
                uniforms[port.name] = port.type, inputs[port.name]
        elif port.name == "gl_FragCoord":
            inputs[port.name] = np.stack([x, y, 0 * x + 0.5, 0 * x + 1], axis=1)
        elif port.role == "uniform":
            value = random.uniform(0.2, 1 if port.type.is_floating else 3, port.shape)
            inputs[port.name] = np.array(CHOSEN.get(port.name, value)).astype(
                DTYPES[port.type.kind]
            )
            uniforms |= elements(port, inputs[port.name])
        elif port.name != "gl_FrontFacing":
            shape = (*port.dimensions, port.type.size, 3)
            plane = random.uniform((0.1, -0.1, -0.1), (0.5, 0.6, 0.6), shape)
            if "flat" in port.qualifiers:
                plane[...] = (2, 0, 0)
            values = plane @ np.stack([0 * x + 1, x / SIZE, y / SIZE])
            inputs[port.name] = np.moveaxis(values, -1, 0).reshape(len(x), -1)
            name = re.sub(r"^\w+", port.alias or r"\g<0>", port.name).replace("gl_", "old_")
            for at in np.ndindex(port.dimensions):
                planes[name + "".join(f"[{i}]" for i in at)] = port.type, plane[at]
    return inputs, uniforms, planes


def respelled(source, program):
    for port in program.inputs:
        if port.alias and port.role == "uniform":
            source = re.sub(rf"\b{port.alias}\.", port.name.partition(".")[0] + ".", source)
    for pattern, replacement in RESPELLINGS:
        source = re.sub(pattern, replacement, source)
    return source


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*.frag")), ids=lambda path: path.name)
def test_corpus_pixels(path):
    source, random = path.read_text(), np.random.default_rng(zlib.crc32(path.name.encode()))
    program = shader(source[source.index("#version") :])
    x, y, order = pixel_grid()
    inputs, uniforms, planes = choose_inputs(program, random, x, y)
    result = program.run(inputs, rows=len(x))
    pictures = draw(respelled(source, program), (SIZE, SIZE), uniforms, planes, len(result))
    for values, picture in zip(result.values(), pictures, strict=True):
        ours = values.reshape(len(x), -1)[order]
        agree = np.isclose(ours, picture[..., : ours.shape[-1]], 0.001, 0.001).all(axis=-1)
        assert agree.mean() > 0.99  # on an edge, rounding decides
    assert len(np.unique(pictures[0].round(3))) > 20, "these inputs draw too little to compare"


LOOKUPS = [
    ("sampler1D", "texture(s, p.x)"),
    ("sampler1DArray", "texture(s, p.xy * vec2(1, 2))"),
    ("sampler2D", "texture(s, p.xy)"),
    ("sampler2D", "texture(s, p.xy * 3, 0.7)"),
    ("sampler2D", "textureLodOffset(s, p.xy, p.z + 1, ivec2(-3, 2))"),
    ("sampler2D", "textureProj(s, vec4(p, 0.7))"),
    ("sampler2D", "textureGrad(s, p.xy, vec2(0.2, 0), vec2(0, 0.1))"),
    ("sampler2D", "textureGather(s, p.xy, 2)"),
    ("sampler2D", "textureGatherOffset(s, p.xy, ivec2(p.zx * 3))"),
    ("sampler2D", "textureGatherOffsets(s, p.xy, corners)"),
    ("sampler2D", "texelFetchOffset(s, ivec2(uv * 3), 1, ivec2(2, 1))"),
    ("sampler2D", "vec4(textureSize(s, 2), textureQueryLevels(s), 0)"),
    ("sampler2D", "vec4(textureQueryLod(s, p.xy * 3), 0, 0) / 4"),
    ("isampler2D", "vec4(texture(s, p.xy))"),
    ("sampler2DRect", "texture(s, p.xy * 9)"),
    ("sampler2DArray", "texture(s, p * vec3(1, 1, 2))"),
    ("sampler2DArray", "texelFetch(s, ivec3(uv * 3, uv.x * 3), 1) + textureSize(s, 0).z"),
    ("sampler3D", "texture(s, p)"),
    ("samplerCube", "texture(s, d)"),
    ("samplerCube", "textureLod(s, d, 0.0)"),
    ("samplerCube", "textureGrad(s, d, vec3(0.5, 0, 0), vec3(0, 0.5, 0))"),
    ("samplerCubeArray", "textureLod(s, vec4(d, p.x), 0.0) + textureSize(s, 0).z"),
    ("sampler2DShadow", "vec4(texture(s, vec3(p.xy, uv.x)))"),
    ("sampler2DShadow", "vec4(textureProj(s, vec4(p.xy, uv.x, 2)))"),
    ("sampler2DShadow", "textureGather(s, p.xy, uv.y)"),
    ("sampler1DShadow", "vec4(texture(s, vec3(p.xy, uv.y)))"),
    ("sampler2DArrayShadow", "vec4(texture(s, vec4(p, uv.x)))"),
    ("samplerCubeShadow", "vec4(texture(s, vec4(d, uv.x)))"),
    ("samplerCubeArrayShadow", "vec4(texture(s, vec4(d, p.x), uv.x))"),
]
SAMPLERS = [
    Sampler("nearest", "nearest", ("mirror", "clamp", "repeat")),
    Sampler("linear", "linear", ("repeat", "border", "mirror")),
]


@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: sampler.filter)
@pytest.mark.parametrize(("type_name", "lookup"), LOOKUPS)
def test_texture_lookups(type_name, lookup, sampler):
    source = f"""#version 450
        uniform {type_name} s;
        const ivec2 corners[] = ivec2[](ivec2(1), ivec2(2, 0), ivec2(-1), ivec2(0));
        out vec4 color;
        void main() {{
            vec2 uv = gl_FragCoord.xy / {SIZE};
            vec3 p = vec3(uv * 3.13 - 1.07, uv.x * 1.9 - uv.y * 0.83);
            vec2 angle = uv * vec2(6.3, 3.1);
            vec3 d = vec3(vec2(cos(angle.x), sin(angle.x)) * sin(angle.y), cos(angle.y));
            color = {lookup};
        }}"""
    type_ = builtin_type(type_name)
    if type_.kind != "float":
        sampler = SAMPLERS[0]
    texture = texture_for(type_, np.random.default_rng(1), sampler, "Rect" not in type_name)
    ours = render(shader(source), (SIZE, SIZE), {"s": texture})
    (theirs,) = draw(source, (SIZE, SIZE), {"s": (type_, texture)})
    # Mesa approximates the logarithm that picks a level, and averages at a cube's corners.
    assert np.isclose(ours, theirs, rtol=0, atol=0.04).all(axis=-1).mean() > 0.95


def overloads(name):
    """One overload for each kind of first argument, the widest."""
    found = builtin_functions(name, Dialect(450))
    return {(f.types[0].kind, f.types[-1].kind, len(f.types)): f for f in found}.values()


@pytest.mark.parametrize("name", [name for name in KERNELS if overloads(name)])
def test_kernels(name):
    for builtin in overloads(name):
        random, declarations, uniforms, outputs = np.random.default_rng(2), [], {}, []
        arguments = [f"a{i}" for i in range(len(builtin.formals))]
        for argument, formal in zip(arguments, builtin.formals, strict=True):
            type_ = formal.type
            if formal.direction == "out":
                declarations.append(f"{type_} {argument};")
                outputs.append((argument, type_))
                continue
            count = (SIZE, type_.size)
            is_count = type_.kind == "int" and argument != "a0" and name[:3] in ("lde", "bit")
            is_bits = type_.is_integer and not is_count
            values = (
                random.integers(-(2**31), 2**31, count)
                if is_bits
                else random.integers(0, 16, count)
            )
            if type_.is_floating:
                values = (
                    (random.normal(2 if name == "acosh" else 0.3, 1.2, count))
                    .astype(np.float32)
                    .view(np.int32)
                )
            uniforms[f"u{argument}"] = (values % 2 if type_.kind == "bool" else values).astype(
                np.int32
            )
            cast = "intBitsToFloat" if type_.is_floating else ""
            lanes = [f"{cast}(u{argument}[i * {type_.size} + {k}])" for k in range(type_.size)]
            declarations.append(f"{type_} {argument} = {type_}({', '.join(lanes)});")
        call = f"{name}({', '.join(arguments)});"
        if builtin.result.name != "void":
            call = f"{builtin.result} r = {call}"
            outputs.append(("r", builtin.result))
        # An integer is split in two, since a float cannot hold all its bits.
        parts = [
            f"vec2(uint({x}) >> 16, uint({x}) & 65535u)" if type_.is_integer else f"vec2({x})"
            for variable, type_ in outputs
            for x in scalars_of(variable, type_)
        ]
        source = f"""#version 450
            {"".join(f"uniform int {u}[{value.size}];" for u, value in uniforms.items())}
            out vec2 color;
            void main() {{
                int i = int(gl_FragCoord.x);
                {" ".join(declarations)} {call}
                color = vec2[]({", ".join(parts)})[int(gl_FragCoord.y)];
            }}"""
        y, x = np.indices((len(parts), SIZE)).reshape(2, -1)
        inputs = {u: value.ravel() for u, value in uniforms.items()}
        result = shader(source).run(
            inputs | {"gl_FragCoord": np.stack([x, y, x, y], 1)}, track=True
        )
        theirs = draw(source, (SIZE, len(parts)), uniforms)[0].reshape(-1, 4)[:, :2]
        defined = result.hazards == 0
        tolerance = 1e-3 if outputs[-1][1].is_floating else 0
        assert defined.any(), builtin
        assert np.allclose(result["color"][defined], theirs[defined], tolerance, tolerance, True), (
            builtin
        )


def scalars_of(variable, type_):
    if type_.is_matrix:
        return [f"{variable}[{c}][{r}]" for c in range(type_.columns) for r in range(type_.rows)]
    return [f"{variable}[{r}]" for r in range(type_.rows)] if type_.is_vector else [variable]
