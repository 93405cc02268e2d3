"""What the programs that run a shader put around its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from glslopt.frontend.includes import make_source
from glslopt.tree import nodes
from glslopt.tree.nodes import Statement
from glslopt.tree.source import Source

HOSTS = ("shadertoy", "threejs", "unknown")


class Host(NamedTuple):
    before: Source
    after: Source | None = None
    version: str | None = None  # for a shader that names none
    stage: str | None = None
    entry_points: tuple[str, ...] = ()
    # Macros that it sets at run time, each with a value of the right type.
    macros: tuple[tuple[str, str], ...] = ()
    untyped: tuple[str, ...] = ()  # what else it may define
    is_threejs: bool = False  # which rewrites chunks and loops, and lets a material set any macro
    optional: Source | None = None  # declarations that give way to the shader's own


def find_host(
    name: str | None, prelude: tuple[str, str] | None, text: str, stage: str | None
) -> Host | None:
    """`text` is the shader without its comments."""
    if prelude:
        return Host(make_source(*prelude, hosted=True))
    if name == "threejs":
        return _threejs(text, stage)
    is_toy = "mainImage" in text and _defines(text, "mainImage") and not _defines(text, "main")
    return _shadertoy(text) if name == "shadertoy" or is_toy else None


def _defines(text: str, function: str) -> bool:
    return re.search(rf"\b{function}\s*\(", text) is not None


def give_way(
    statements: tuple[Statement, ...], optional: Source
) -> tuple[tuple[Statement, ...], frozenset[str]]:
    """Drop the optional declarations whose names the shader takes. Also gives the others' names."""
    own: set[str] = set()
    offered: set[str] = set()
    for statement in nodes.flatten(statements):
        if statement.span.source is optional:
            offered.update(_names_declared(statement))
        elif not nodes.is_hosted(statement):
            own.update(_names_declared(statement))

    def without_taken(statements: tuple[Statement, ...]) -> Iterator[Statement]:
        for each in statements:
            if each.span.source is optional and isinstance(each, nodes.Variant):
                arms = [a.replace(statements=(*without_taken(a.statements),)) for a in each.arms]
                yield each.replace(arms=tuple(arms))
            elif each.span.source is not optional or own.isdisjoint(_names_declared(each)):
                yield each

    return tuple(without_taken(statements)), frozenset(offered - own)


def _names_declared(node: Statement) -> list[str]:
    if isinstance(node, nodes.Declaration):
        return [each.name for each in node.variables] + [node.spec.name] * bool(node.spec.members)
    if isinstance(node, nodes.InterfaceBlock):
        members = [each for member in node.members for each in member.variables]
        return [node.name, *[each.name for each in ([node.instance] if node.instance else members)]]
    return [node.name] if isinstance(node, nodes.Function) else []


def _source(name: str, lines: list[str]) -> Source:
    return Source(f"<{name}>", "\n".join(lines), hosted=True)


# Shadertoy

_TOY_PRECISIONS = """
#ifdef GL_ES
precision highp float;
precision highp int;
#if __VERSION__ >= 300
precision mediump sampler3D;
#endif
#endif"""
_TOY_UNIFORMS = """
uniform vec3 iResolution;
uniform float iTime;
uniform float iTimeDelta;
uniform float iFrameRate;
uniform int iFrame;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform vec4 iMouse;
uniform vec4 iDate;
uniform float iSampleRate;
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform sampler2D iChannel2;
uniform sampler2D iChannel3;"""
_TOY_CHANNEL = "uniform struct { sampler2D sampler; vec3 size; float time; int loaded; } NAME;"
# A failed assertion paints the pixel: red, green, blue or yellow, by its second argument.
_TOY_ASSERTIONS = """
vec4 shadertoy_out_color = vec4(1.0);
void st_assert(bool toy_holds, int toy_kind) {
    bvec3 toy_is = equal(ivec3(toy_kind), ivec3(0, 1, 2));
    if (!toy_holds) shadertoy_out_color -= 2.0 * vec4(toy_is, !any(toy_is));
}
void st_assert(bool toy_holds) { st_assert(toy_holds, 0); }"""
_TOY_PAINT = """
    bvec4 toy_failed = lessThan(shadertoy_out_color, vec4(0.0));
    if (any(toy_failed)) toy_color = vec4(
        toy_failed.w ? vec3(1, 1, 0) : toy_failed.z ? vec3(0, 0, 1) :
        toy_failed.y ? vec3(0, 1, 0) : vec3(1, 0, 0), 1);"""
_RAY = "vec3(0.0), normalize(vec3(2.0 * toy_pixel - iResolution.xy, iResolution.y))"
_SAMPLE = "int(toy_pixel.x) + 512 * int(toy_pixel.y)"
_TIME = "(toy_pixel.x + 512.0 * toy_pixel.y) / 44100.0"
# A `main` that calls the first entry point that the shader has, so that it can be run.
_TOY_CALLS = {
    r"mainImage": "mainImage(toy_color, toy_pixel);",
    r"mainCubemap": f"mainCubemap(toy_color, toy_pixel, {_RAY});",
    r"mainVR": f"mainVR(toy_color, toy_pixel, {_RAY});",
    r"mainSound(?=\s*\([^),]*,)": f"toy_color.xy = mainSound({_SAMPLE}, {_TIME});",
    r"mainSound": f"toy_color.xy = mainSound({_TIME});",
}
_TOY_MAIN = """
#if __VERSION__ >= 130
out vec4 toy_output;
#else
#define toy_output gl_FragColor
#endif
void main() {
    vec4 toy_color = vec4(0.0, 0.0, 0.0, 1.0);
    vec2 toy_pixel = gl_FragCoord.xy;
    CALL
    toy_output = toy_color;
}"""


def _shadertoy(text: str) -> Host:
    call = next((call for entry, call in _TOY_CALLS.items() if _defines(text, entry)), None)
    channels = sorted(set(re.findall(r"\biCh[0-3]\b", text)))
    optional = [_TOY_UNIFORMS, *[_TOY_CHANNEL.replace("NAME", name) for name in channels]]
    if re.search(r"\b(st_assert|shadertoy_out_color)\b", text):
        optional.append(_TOY_ASSERTIONS)
        call = call and call + _TOY_PAINT
    return Host(
        _source("shadertoy", [_TOY_PRECISIONS]),
        _source("shadertoy", [_TOY_MAIN.replace("CALL", call)]) if call else None,
        "300es",
        "frag",
        tuple(filter(str.isidentifier, _TOY_CALLS)),
        (("HW_PERFORMANCE", "1"),),
        optional=_source("shadertoy", optional),
    )


# three.js, as its ShaderMaterial is built for WebGL 2

_THREE_TYPES = """float int sampler2D samplerCube sampler3D sampler2DArray sampler2DShadow
samplerCubeShadow sampler2DArrayShadow isampler2D isampler3D isamplerCube isampler2DArray usampler2D
usampler3D usamplerCube usampler2DArray""".split()
_THREE_SHARED = """
#define texture2D texture
uniform mat4 viewMatrix;
uniform vec3 cameraPosition;
uniform bool isOrthographic;"""
_THREE_STAGES = {
    "vert": """
#define attribute in
#define varying out
uniform mat4 modelMatrix, modelViewMatrix, projectionMatrix;
uniform mat3 normalMatrix;
in vec3 position, normal;
in vec2 uv;""",
    "frag": """
#define varying in
#define gl_FragDepthEXT gl_FragDepth
#define textureCube texture
#define texture2DProj textureProj
#define texture2DLodEXT textureLod
#define texture2DProjLodEXT textureProjLod
#define textureCubeLodEXT textureLod
#define texture2DGradEXT textureGrad
#define texture2DProjGradEXT textureProjGrad
#define textureCubeGradEXT textureGrad""",
}
# These exist only for some materials, so a shader may declare them for itself.
_THREE_ATTRIBUTES = """
in mat4 instanceMatrix;
in vec3 instanceColor;
uniform sampler2D morphTexture;
in vec2 uv1;
in vec2 uv2;
in vec2 uv3;
in vec4 tangent;
in vec4 skinIndex;
in vec4 skinWeight;
#ifdef USE_COLOR_ALPHA
in vec4 color;
#else
in vec3 color;
#endif"""
# Functions and macros of the fragment prelude that depend on the renderer's settings.
_THREE_HELPERS = """saturate luminance toneMapping toneMappingExposure linearToOutputTexel
LinearTransferOETF sRGBTransferEOTF sRGBTransferOETF LinearToneMapping ReinhardToneMapping
CineonToneMapping ACESFilmicToneMapping AgXToneMapping NeutralToneMapping
CustomToneMapping""".split()
_THREE_COUNTS = """DIR_LIGHTS POINT_LIGHTS SPOT_LIGHTS SPOT_LIGHT_MAPS SPOT_LIGHT_COORDS HEMI_LIGHTS
RECT_AREA_LIGHTS DIR_LIGHT_SHADOWS POINT_LIGHT_SHADOWS SPOT_LIGHT_SHADOWS CLIPPING_PLANES
SPOT_LIGHT_SHADOWS_WITH_MAPS SUN_LIGHTS SUN_LIGHT_SHADOWS LIGHT_PROBE_GRIDS""".split()


def _threejs(text: str, stage: str | None) -> Host:
    is_vertex = re.search(r"\bgl_(Position|PointSize)\b|\battribute\b|_vertex>", text)
    stage = "vert" if stage == "vert" or (stage is None and is_vertex) else "frag"
    lines = []
    for test, precision in (("ifdef LOW", "low"), ("elif defined MEDIUM", "medium")):
        lines += [f"#{test}_PRECISION", *[f"precision {precision}p {t};" for t in _THREE_TYPES]]
    lines += ["#else", *[f"precision highp {type_};" for type_ in _THREE_TYPES], "#endif"]
    lines += [_THREE_SHARED, _THREE_STAGES[stage]]
    optional = None
    if stage == "vert":
        optional = _source("threejs", [_THREE_ATTRIBUTES])
    elif "pc_fragColor" in text and not re.search(r"vec4\s+pc_fragColor", text):
        lines += ["out highp vec4 pc_fragColor;", "#define gl_FragColor pc_fragColor"]
    elif "gl_FragColor" in text:
        lines.append("layout(location = 0) out highp vec4 gl_FragColor;")
    counts = [*(f"NUM_{each}" for each in _THREE_COUNTS), "UNION_CLIPPING_PLANES"]
    macros = tuple([(name, "1") for name in counts])
    helpers = tuple(_THREE_HELPERS) if stage == "frag" else ()
    return Host(
        _source("threejs", lines), None, "300es", stage, (), macros, helpers, True, optional
    )
