"""What an engine's build asks for: variants, strictness, and RetroArch's slang files."""

import json

import pytest

from tests.commands import fragment, listing, read, run, write
from tests.tools import glslang_complaint

UNKNOWN = fragment("shade(1.0)", "#extension GL_X_new : enable\nfloat shade(float x) { return y; }")
SLANG = """#version 450
layout(push_constant) uniform Push { float GAIN; float SPARE; } params;
layout(set = 0, binding = 0) uniform UBO { mat4 MVP; } global;
#pragma parameter GAIN "Gain" 1.5 0.0 2.0 0.1
#if 0
#include "more.inc"
#endif
#include "vertex.inc"
#pragma stage fragment
#pragma name Glow
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 FragColor;
void main() { float unused = 2.0; FragColor = gl_FragCoord * params.GAIN; }
"""
VERTEX = """#pragma stage vertex
layout(location = 0) in vec4 Position;
layout(location = 1) in vec2 TexCoord;
layout(location = 0) out vec2 uv;
void main() { gl_Position = global.MVP * Position; uv = TexCoord; }
"""


@pytest.fixture(autouse=True)
def project(folder):
    variants = {"low": {"N": 1, "K": 0.5}, "high": ["N=8"], "none": {"N": None}}
    write(
        {
            "s/a.frag": fragment("N * K", "#ifndef N\n#define N 3\n#endif"),
            "v.json": "\ufeff" + json.dumps(variants),
            "new.frag": UNKNOWN,
            "crt/glow.slang": SLANG,
            "crt/vertex.inc": VERTEX,
            "crt/more.inc": '#pragma parameter SPARE "Spare" 0.0 0.0 1.0 1.0\nnot GLSL',
            "crt/other.slang": "float4 main() : SV_Target { return 0; }",
        }
    )


def test_each_variant_is_written_under_its_name():
    assert run("s -o out --variants v.json -DK=2 -DN=5 --depfile out.d --cache-dir cache")[0] == 0
    assert listing("out") == ["a.high.frag", "a.low.frag", "a.none.frag"]
    for name, value in (("low", "0.5"), ("high", "16"), ("none", "6")):
        assert f"vec4({value}" in read(f"out/a.{name}.frag")
    assert read("out.d").count("v.json") == 4 and len(listing("cache")) >= 3


def test_an_error_names_its_variant_and_stops_no_other():
    status, _, err = run("s/a.frag -o out --variants v.json")
    assert status == 1 and "in the variant 'high'" in err and "'low'" not in err
    assert listing("out") == ["a.low.frag"]
    assert run("check s --variants v.json")[0] == 1


def test_each_variant_is_linked_on_its_own():
    write({"s/a.vert": "#version 330\nout float v; void main() { v = float(gl_VertexID); }"})
    write({"s/a.frag": fragment("V", "in float v;"), "v.json": '{"on":["V=v"],"off":["V=1"]}'})
    assert run("s --link -o out --variants v.json")[0] == 0
    assert "out float v" in read("out/a.on.vert") and "out float" not in read("out/a.off.vert")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "line 1"),
        ("[]", "expected an object"),
        ('{"../up": {}}', "cannot be part of a file's name"),
        ('{"a": {}, "a": {}}', "given twice"),
        ('{"a": 1}', "must be an object of macros"),
        ('{"a": {"2X": 1}}', "not a macro's name"),
        ('{"a": {"X": [1]}}', "must be a number"),
    ],
)
def test_a_bad_variants_file_is_named(text, message):
    write({"v.json": text})
    status, _, err = run("s -o out --variants v.json")
    assert status == 1 and "v.json" in err and message in err


def test_the_variants_file_is_not_overwritten():
    assert "is an input" in run("s -o out --variants v.json -DK=1 --depfile v.json")[2]


def test_a_function_left_as_written_is_named():
    status, _, err = run("new.frag --stats")
    assert status == 0 and "new.frag:3:1: warning: the function 'shade' is left as written" in err
    assert "left as written: shade, main" in err


def test_w_hides_warnings_but_not_errors():
    assert run("new.frag -w --keep nothing")[::2] == (0, "")
    write({"bad.frag": UNKNOWN + "void f() { vec2(1) + vec3(1); }"})
    status, _, err = run("bad.frag -w")
    assert status == 1 and "error" in err and "warning" not in err


@pytest.mark.parametrize(
    ("before", "flags", "message"),
    [
        ("#extension GL_X_new : enable", "", "unknown extension"),
        ("void f(); void g() { f(); }", "--keep g", "'g' is left as written"),
        ("", "--keep nothing", "--keep"),
        ("float f() { float unset; return unset; }", "--verify", "not verify"),
    ],
)
def test_strict_makes_it_an_error(before, flags, message):
    write({"a.frag": fragment("f()" if "--verify" in flags else "1", before)})
    assert run(f"a.frag {flags} --cache-dir cache")[0] == 0
    status, _, err = run(f"a.frag -o b.frag --strict -w {flags} --cache-dir cache")
    assert status == 1 and message in err and "error" in err and "b.frag" not in listing()


def test_strict_passes_a_clean_shader():
    assert run("s/a.frag -DK=1 --strict --verify")[0] == 0


@pytest.mark.outside
@pytest.mark.parametrize("flags", ["", "--minify --link --verify"])
def test_a_slang_file_is_written_in_its_own_form(flags):
    assert run(f"crt -o out {flags}")[0] == 0
    assert listing("out") == ["glow.slang"]
    text = read("out/glow.slang")
    shared, rest = text.split("#pragma stage vertex\n")
    vertex, fragment_ = rest.split("#pragma stage fragment\n")
    assert shared.startswith("#version 450\n") and text.count("#pragma") == 5
    assert '#pragma parameter SPARE "Spare" 0.0 0.0 1.0 1.0\n' in shared and "name Glow" in shared
    assert "TexCoord" in vertex and "unused" not in text and ("uv" in vertex) == (not flags)
    assert glslang_complaint(shared + vertex, "vert", vulkan=True) is None
    assert glslang_complaint(shared + fragment_, "frag", vulkan=True) is None
    assert run(f"out/glow.slang {flags}")[0] == 0


def test_one_stage_of_a_slang_file_is_plain_glsl():
    status, out, _ = run("crt/glow.slang -S frag --default-parameters")
    assert status == 0 and "gl_FragCoord * 1.5" in out and "stage" not in out


def test_an_error_in_a_slang_file_has_its_own_line():
    write({"crt/glow.slang": SLANG.replace("gl_FragCoord", "oops")})
    assert "glow.slang:13:47: error: 'oops'" in run("check crt")[2]
    write({"crt/vertex.inc": ""})
    assert "there is no '#pragma stage vertex'" in run("crt/glow.slang")[2]


def test_a_folder_may_hold_headers_that_are_not_valid_alone():
    write({"h/a.frag": fragment("N", '#include "a.glsl"'), "h/a.glsl": "const uint N = 1u;"})
    assert run("h -o out --link")[::2] == run("check h")[::2] == (0, "")
    assert listing("out") == ["a.frag"]
    assert run("check h/a.frag h/a.glsl")[0] == 1
    write({"h/a.glsl": "const uint N = oops;"})
    assert "a.glsl:1:16: error" in run("check h")[2]
