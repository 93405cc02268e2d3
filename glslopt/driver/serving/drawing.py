"""What WebGL needs beside a fragment shader, to draw it over a whole canvas."""

from __future__ import annotations

import re
from typing import Any

from glslopt.backends.reflection import reflect
from glslopt.driver.builds import Result
from glslopt.driver.serving.recognition import declared_names, without_comments

_TOY_UNIFORMS = """vec3 iResolution, float iTime, float iTimeDelta, float iFrameRate, int iFrame,
    vec4 iMouse, vec4 iDate, float iSampleRate, float[4] iChannelTime, vec3[4] iChannelResolution,
    sampler2D iChannel0, sampler2D iChannel1, sampler2D iChannel2, sampler2D iChannel3"""
_TOY = """#version 300 es
#define HW_PERFORMANCE 1
precision highp float; precision highp int;
{uniforms}
#line 1
{text}
out vec4 toy_output;
void main() {{
    vec4 toy_color = vec4(0, 0, 0, 1);
    mainImage(toy_color, gl_FragCoord.xy);
    toy_output = vec4(toy_color.rgb, 1);
}}"""
_VERTEX = """{version}
{attribute} vec2 glslopt_corner;
{declarations}
void main() {{
    vec4 glslopt_place = vec4(glslopt_corner * 0.5 + 0.5, 0.5, 1.0);
    {stores}
    gl_Position = vec4(glslopt_corner, 0.0, 1.0);
}}"""


def drawing(source: str, result: Result) -> dict[str, str]:
    """A `vertex` shader and the fragment shader `before` and `after`, or the `reason` why not.

    The vertex shader takes corners from -1 to 1, and gives each varying the place from 0 to 1.
    """
    original, code = result.history[0][1], without_comments(source)
    dialect, before, after = original.dialect, source.lstrip(), result.code
    if result.stage != "frag":
        return {"reason": "Only fragment shaders are drawn."}
    if not re.search(r"\bmain\s*\(", code):
        if not re.search(r"\bmainImage\s*\(", code):
            return {"reason": "This shader has no main function."}
        return {"vertex": _vertex(True, []), "before": _toy(before), "after": _toy(after)}
    if original.version_line and not (dialect.es and dialect.version <= 300):
        return {"reason": "WebGL draws only GLSL ES 1.00 and 3.00."}
    inputs = [each for each in reflect(original, original, {})["inputs"] if "members" not in each]
    is_modern = bool(original.version_line) and dialect.version == 300
    return {"vertex": _vertex(is_modern, inputs), "before": before, "after": after}


def _toy(text: str) -> str:
    own = declared_names(without_comments(text))
    missing = [each for each in _TOY_UNIFORMS.split(",") if each.split()[1] not in own]
    text = re.sub(r"(?m)^[ \t]*#[ \t]*version.*", "", text)
    return _TOY.format(uniforms="".join(f"uniform {each};" for each in missing), text=text)


def _vertex(is_modern: bool, inputs: list[dict[str, Any]]) -> str:
    declarations, stores = [], []
    for each in inputs:
        kind, name = each["type"], each["name"]
        sizes = "".join(f"[{size}]" for size in each.get("array", ()))
        qualifiers = " ".join([*each.get("qualifiers", ()), "out" if is_modern else "varying"])
        declarations.append(f"{qualifiers} {kind} {name}{sizes};")
        value = "1.0" if kind.startswith("mat") else "glslopt_place"
        stores += [] if sizes else [f"{name} = {kind}({value});"]
    return _VERTEX.format(
        version="#version 300 es" * is_modern,
        attribute="in" if is_modern else "attribute",
        declarations="\n".join(declarations),
        stores="\n".join(stores),
    )
