"""Original and minified shaders draw the same in a real browser.

Each test starts Chromium once for all of its shaders, since starting costs more than drawing.
"""

import numpy as np
import pytest

import glslopt
from tests.browser import draw
from tests.commands import read
from tests.tools import CORPUS, WEB, require_npm_packages, require_programs

pytestmark = pytest.mark.outside

SIZE = 48
QUAD = [-1, -1, 1, -1, -1, 1, 1, 1]
QUAD_100 = """attribute vec2 corner; varying vec2 v_uv; varying vec4 v_tint;
void main() { v_uv = corner * .5 + .5; v_tint = v_uv.xyyx; gl_Position = vec4(corner, 0, 1); }
"""
QUAD_300 = """#version 300 es
in vec2 corner; out vec2 vUv;
void main() { vUv = corner * .5 + .5; gl_Position = vec4(corner, 0, 1); }
"""
# For each fragment shader, the inputs that cannot be left to chance.
WEBGL = {
    "metaballs": {"resolution": [SIZE, SIZE]},
    "demos/greetings": {"resolution": [SIZE, SIZE]},
    "sprite": {"u_texelSize": [0.1, 0.1], "u_flash": [1, 1, 1, 0.1], "u_dissolve": [0.4]},
    "text": {"a_origin": [0, 0, 48, 0, 0, 48, 48, 48], "u_viewport": [SIZE, SIZE]},
    "tonemap": {},
    "water": {
        "aGrid": [5 * each for each in QUAD],
        "uViewProjection": [0.2, 0, 0, 0, 0, 0, 0.1, 0, 0, 0.2, 0, 0, 0, 0, 0, 1],
        "uEye": [0, 3, 4],
    },
    "skinning": {
        "aPosition": QUAD,
        "aNormal": [-1, -1, 0.2, 1, -1, 0.5, -1, 1, 0.1, 1, 1, 1],
        "uMorphWeight": [0.1],
        "Skeleton": [
            1,
            0.1,
            0,
            0,
            -0.1,
            1,
            0,
            0,
            0,
            0,
            1,
            -0.5,
            0.8,
            0,
            0,
            0,
            0,
            0.9,
            0,
            0,
            0,
            0,
            1,
            -0.4,
        ],
    },
}
TOY_BEFORE = """#version 300 es
#define HW_PERFORMANCE 0
precision highp float;
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
"""
TOY_AFTER = """
out vec4 page_pixel;
void main() { mainImage(page_pixel, gl_FragCoord.xy); page_pixel.a = 1.; }
"""
LIT = {"lights": True, "fog": True}
MATERIALS = {
    "ripple": {},
    "toon": LIT,
    "clay": LIT,
    "confetti": {
        "glslVersion": "300 es",
        "vertexColors": True,
        "instances": 4,
        "defines": {"STRIPES": 9, "HOLES": ""},
    },
}


@pytest.fixture(autouse=True)
def browser():
    require_programs("chromium")  # before any time goes on minifying


def versions(stages, link=True, **options):
    """The program as written, minified stage by stage, and linked with its interface renamed."""
    yield "original", stages | {"names": {}}
    apart = {
        stage: glslopt.optimize(text, stage=stage, minify=True, **options).code
        for stage, text in stages.items()
    }
    yield "minified", apart | {"names": {}}
    if not link:
        return
    linked = glslopt.link(stages, rename_interface=True, **options)
    names = {old: new for result in linked.values() for old, new in result.names.items()}
    yield "linked", {stage: result.code for stage, result in linked.items()} | {"names": names}


def assert_alike(scenes, folder):
    """`scenes` has one for each pair of a shader's name and a version, the original first."""
    faults, originals = [], {}
    for (name, version), result in zip(scenes, draw(list(scenes.values()), folder), strict=True):
        if "error" in result:
            faults.append(f"{name}, {version}: {result['error']}")
            continue
        pixels = np.array(result["pixels"]).reshape(-1, 4)
        if len(np.unique(pixels, axis=0)) < 100:
            faults.append(f"{name}, {version}: nearly blank")
        # The driver may round differently, which can tip a pixel or two over an edge.
        apart = np.abs(pixels - originals.setdefault(name, pixels)).max(axis=1)
        if (apart > 1).sum() > 2:
            faults.append(
                f"{name}, {version}: {(apart > 1).sum()} pixels differ, by up to {apart.max()}"
            )
    assert not faults, "\n".join(faults)


def toy_scenes():
    """The page wraps what glslopt wrote, as the site does."""
    toy = read(WEB / "toy.frag")
    values = {"corner": QUAD, "iResolution": [SIZE, SIZE, 1]}
    common = {"page": "webgl", "api": "webgl2", "values": values, "vert": QUAD_300, "names": {}}
    codes = {
        "original": toy,
        "detected": glslopt.optimize(toy, minify=True).code,
        "renamed": glslopt.optimize(toy, host="shadertoy", rename_interface=True).code,
    }
    return {
        ("toy", version): common | {"frag": TOY_BEFORE + code + TOY_AFTER}
        for version, code in codes.items()
    }


def test_webgl_1_and_2_and_a_shadertoy(tmp_path):
    scenes = toy_scenes()
    for name, values in WEBGL.items():
        frag, vert = read(CORPUS / f"{name}.frag"), CORPUS / f"{name}.vert"
        api, quad = ("webgl2", QUAD_300) if frag.startswith("#version 300") else ("webgl", QUAD_100)
        stages = {"vert": read(vert) if vert.exists() else quad, "frag": frag}
        common = {"page": "webgl", "api": api, "values": {"corner": QUAD, **values}}
        for version, program in versions(stages, link=vert.exists(), webgl=True):
            scenes[name, version] = common | program
    assert {scene["api"] for scene in scenes.values()} == {"webgl", "webgl2"}
    assert_alike(scenes, tmp_path)


def test_threejs_materials(tmp_path):
    require_npm_packages()
    scenes = {}
    for name, settings in MATERIALS.items():
        stages = {each: read(CORPUS / "threejs" / f"{name}.{each}") for each in ("vert", "frag")}
        macros = ["STRIPES", "HOLES"] if "defines" in settings else []
        for version, program in versions(stages, host="threejs", keep_macros=macros):
            scenes[name, version] = {"page": "material", "values": settings, **program}
    assert_alike(scenes, tmp_path)
