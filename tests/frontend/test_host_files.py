"""Hosts as data: users' own descriptions, and those of PixiJS, ISF and Iris."""

import re

import pytest

import glslopt
from glslopt.cli.main import main
from glslopt.frontend.hosts.description import HOSTS, description_of
from glslopt.verify import Agreement

both_styles = pytest.mark.parametrize("minify", [False, True])


def verified(text, **options):
    result = glslopt.optimize(text, verify=True, **options)
    assert isinstance(result.verdict, Agreement), result.verdict
    return result.code


def lines(code):
    return [line.strip() for line in code.splitlines()]


@pytest.fixture
def host(tmp_path):
    def write(text, name="engine.toml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", HOSTS)
def test_each_of_our_descriptions_is_valid(name):
    assert description_of(name)


ENGINE = """
version = "330"
entry_points = ["shade"]
keep = ["user_*"]
keep_parameters = true
separate_declarations = true
aliases = { varying = "in", texture2D = "texture" }
open_macros = { "LIGHT_*" = "1" }
prelude = "out vec4 result; vec4 shade(in vec2 where);"
epilogue = "void main() { result = shade(gl_FragCoord.xy); }"
"""


def test_a_description_says_what_stays(host):
    text = """uniform float b; uniform sampler2D map; uniform float a; varying vec2 uv;
        uniform float idle; float user_spare = 1.0;
        vec4 shade(in vec2 position) { float total = a * 1.0 + b + float(LIGHT_COUNT);
            return texture2D(map, uv + position) * total; }"""
    code = verified(text, host=host(ENGINE), minify=True)
    declarations = ["uniform float b;", "uniform sampler2D map;", "uniform float a;"]
    assert lines(code)[:4] == [*declarations, "varying vec2 uv;"]
    assert all(word in code for word in ("user_spare", "position", "texture2D(", "LIGHT_COUNT"))
    assert "idle" not in code and "total" not in code


def test_hosts_combine(host, tmp_path, capsys):
    extra = host("uniform float uBeat;", "extra.glsl")
    rule = host('keep_comments = ["@slider"]')
    text = "// @slider\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(uBeat * iTime * 1.0); }"
    code = verified(text, host=["shadertoy", extra, rule])
    assert "@slider" in code and "uBeat * iTime)" in code
    (tmp_path / "a.glsl").write_text(text)
    flags = [f"--host={each}" for each in ("shadertoy", extra, rule)]
    assert main([str(tmp_path / "a.glsl"), *flags]) == 0
    assert capsys.readouterr().out == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prelud = 'x'", "unknown key 'prelud'"),
        ("keep = 'x'", "'keep' takes a list, each item a string"),
        ("keep_comments = ['(']", "'keep_comments': missing \\)"),
        ("[[when]]\nif_stage = ['pixel']", "'pixel' is not one of"),
        ("open_macros = { A = 1 }", "must be a string"),
        ("replace = { a = '\\2' }", "invalid group"),
        ("version = ", "line 1|end of document"),
    ],
)
def test_a_bad_description_is_explained(host, text, message):
    with pytest.raises(ValueError, match=rf"engine\.toml: .*({message})"):
        glslopt.optimize("void main() {}", host=host(text))


def test_the_cache_sees_a_changed_description(host, tmp_path, capsys):
    (tmp_path / "a.frag").write_text("void main() { gl_FragColor = vec4(N); }")
    for value in ("2.0", "3.0"):
        flags = ["--host", str(host(f"prelude = '#define N {value}'"))]
        assert main([str(tmp_path / "a.frag"), *flags, "--cache-dir", str(tmp_path / "c")]) == 0
        assert value[0] in capsys.readouterr().out


# three.js


@both_styles
@pytest.mark.parametrize(
    "own",
    [
        "",
        "float luminance(vec3 c) { return c.g; } float saturate(float x) { return min(x, 1.0); }",
        "float luminance(vec4 c) { return c.g; }\n#define saturate(x) x\n",
    ],
)
def test_threejs_helpers_are_typed_and_give_way(own, minify):
    text = f"""{own} varying vec3 tint; void main() {{
        gl_FragColor = linearToOutputTexel(
            vec4(toneMapping(tint * 1.0), saturate(luminance(tint)))); }}"""
    code = verified(text, host="threejs", minify=minify)
    assert "toneMapping(tint)" in code and "linearToOutputTexel(" in code


def test_threejs_has_the_extensions_that_a_material_can_ask_for():
    text = "void main() { gl_ClipDistance[0] = 1.0; gl_Position = vec4(position, gl_DrawID); }"
    assert "#extension" not in glslopt.optimize(text, host="threejs").code


@pytest.mark.parametrize("name", ["threejs", "threejs-raw"])
def test_a_raw_material_stays_in_its_own_version(name):
    text = """uniform mat4 projectionMatrix; attribute vec3 position;
        void main() { gl_Position = projectionMatrix * vec4(position, NUM_DIR_LIGHTS); }"""
    assert "attribute vec3 position;" in verified(text, host=name)


# PixiJS


@both_styles
def test_pixi_keeps_the_words_that_it_rewrites(minify):
    fragment = """in vec2 vAt; out vec4 finalColor; uniform sampler2D uTexture;
        uniform float uA, uB;
        void main() { vec4 sampled = texture(uTexture, vAt); finalColor = sampled * uA * uB; }"""
    code = verified(fragment, host="pixi", minify=minify)
    assert {"in vec2 vAt;", "out vec4 finalColor;"} <= set(lines(code))
    assert not re.search("gl_FragColor|texture2D|sampled|precision", code)
    vertex = "in vec2 aAt; out vec2 vAt; void main() { vAt = aAt; gl_Position = aAt.xyxy * 1.0; }"
    code = verified(vertex, host="pixi", minify=minify)
    assert lines(code)[:2] == ["in vec2 aAt;", "out vec2 vAt;"]


def test_pixi_still_adds_its_precision():
    text = "\nprecision highp int; uniform int n; void main() { gl_FragColor = vec4(n); }"
    assert verified(text, host="pixi", minify=True).startswith(" precision highp int;")


def test_pixi_with_a_version_has_no_macros():
    text = """#version 300 es\nuniform sampler3D uCube; out vec4 finalColor;
        void main() { finalColor = texelFetch(uCube, ivec3(0), 0); }"""
    assert verified(text, host="pixi", minify=True).startswith("#version 300 es\n")


# ISF

ISF_HEADER = """/*{ "CREDIT": "Copyright Someone", "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"}, {"TYPE": "point2D", "DEFAULT": [0, 1], "NAME": "at"},
    {"NAME": "mode", "TYPE": "long"}, {"NAME": "on", "TYPE": "event"}],
  "PASSES": [{"TARGET": "before"}], "IMPORTED": {"grain": {"PATH": "grain.png"}} }*/"""


@both_styles
def test_isf_reads_its_header_and_keeps_lookups_plain(minify):
    text = f"""{ISF_HEADER}\n/*! licence */ void main() {{
        vec2 place = vec2(sin(TIME), at.y * 1.0); vec2 other = isf_FragNormCoord;
        vec4 colour = IMG_NORM_PIXEL(inputImage, place) + IMG_PIXEL(grain, other);
        gl_FragColor = on && mode > 0 ? colour : IMG_THIS_PIXEL(before) / IMG_SIZE(before).x; }}"""
    code = verified(text, host="isf", minify=minify)
    assert code.startswith(ISF_HEADER) and code.count("Someone") == 1
    calls = re.findall(r"IMG_(?:NORM_)?PIXEL\((.+?)\)", code)
    assert len(calls) == 2 and all(re.fullmatch(r"(inputImage|grain), ?\w+", c) for c in calls)


def test_an_isf_vertex_shader_may_use_inputs_that_it_does_not_declare():
    text = "varying vec2 left; void main() { isf_vertShaderInit(); left = RENDERSIZE * spread; }"
    code = glslopt.optimize(text, host="isf", minify=True).code
    assert code.endswith("{isf_vertShaderInit();left=RENDERSIZE*spread;}")


# Iris

SETTINGS = """#ifndef SETTINGS\n#define SETTINGS\n#define SOFT 2\n#define PLAIN 3.0
#define BLOOM // Glow\n//#define GRAIN\n#define STYLE SOFT // [SOFT 1]
#define GAIN 1.5 // How bright [1.0 1.5 2.0]
const float shadowDistance = 96.0; // [64.0 96.0]
const bool colortex1Clear = false;\n/*\nconst int colortex0Format = RGBA16F;\n*/
#endif"""
COMPOSITE = """#version 120\n#include "/lib/settings.glsl"\n#include "/lib/settings.glsl"
uniform sampler2D gdepth; varying vec2 at;
void main() { float level = GAIN * PLAIN * shadowDistance * MC_HAND_DEPTH;
#ifdef BLOOM\n#ifdef GRAIN\nlevel += at.x;\n#endif\n#endif
/* DRAWBUFFERS:0 */\ngl_FragData[0] = vec4(level);
#if STYLE == SOFT && MC_VERSION >= 11300
/* DRAWBUFFERS:01 */\ngl_FragData[1] = at.xyxy;\n#endif\n}"""


@both_styles
def test_iris_options_constants_and_comments_stay(tmp_path, minify):
    (tmp_path / "shaders/lib").mkdir(parents=True)
    (tmp_path / "shaders/world0").mkdir()
    (tmp_path / "shaders/lib/settings.glsl").write_text(SETTINGS)
    place = {"name": "composite.fsh", "folder": tmp_path / "shaders/world0"}
    code = verified(COMPOSITE, host="iris", minify=minify, **place)
    kept = [line for line in SETTINGS.splitlines()[2:-1] if "PLAIN" not in line]
    assert all(lines(code).count(line) == 1 for line in kept), code
    assert {"#ifdef BLOOM", "#ifdef GRAIN", "uniform sampler2D gdepth;"} <= set(lines(code))
    assert re.search(r"(?s)DRAWBUFFERS:0 .*#if [^\n]*STYLE[^\n]*\n\s*/\* DRAWBUFFERS:01", code)
    assert code.count("GAIN") == code.count("shadowDistance") == 2 and "SETTINGS" not in code


@pytest.mark.parametrize("first", ["#define A", "//#define A"])
@pytest.mark.parametrize(
    "override",
    ["#ifdef A\n#undef A\n#define N 2\n#endif", "#ifndef A\n#define N 2\n#define A\n#endif"],
)
def test_an_iris_option_that_the_pack_overrides_is_right_either_way(first, override):
    text = f"""#version 120\n#define A\n{override}\nvoid main() {{ gl_FragColor = vec4(0);
        #ifdef N\ngl_FragColor.x = 1.0;\n#endif\n#ifdef A\ngl_FragColor.y = 1.0;\n#endif\n}}"""
    code = glslopt.optimize(text, host="iris", minify=True).code
    as_played = [each.replace("#define A", first, 1) for each in (text, code)]
    assert len({glslopt.optimize(each, stage="frag").code for each in as_played}) == 1


def test_no_pass_looks_into_a_hosts_function():
    text = "void main() { gl_FragColor = vec4(luminance(vec3(1)), toneMapping(vec3(0))); }"
    for minify in (False, True):
        code = glslopt.optimize(text, host="threejs", minify=minify, fast_math=True).code
        assert "luminance(" in code and "toneMapping(" in code
