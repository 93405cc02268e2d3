"""`glslopt serve`, and what it makes of the strings that a bundler finds."""

import json
import subprocess

import pytest

import glslopt
from glslopt.driver.serving.requests import answer
from tests.commands import GLSLOPT, fragment
from tests.tools import glslang_complaint, recipe

WHOLE = """precision mediump float;
uniform float time;
uniform float spare;
float twice(float amount) { return amount * 2.0; } // why not
void main() {
    gl_FragColor = vec4(twice(time));
}"""


def ask(**request):
    return json.loads(answer(json.dumps(request)))


def shorten(*parts, **options):
    return ask(command="shorten", parts=parts, options=options)


def test_each_line_is_answered_before_the_next_is_read():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*GLSLOPT, "serve"], **pipes) as server:

        def exchange(line):
            server.stdin.write(line + b"\r\n\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        assert exchange(b"\xff{")["kind"] == "request"
        source = "/*! \u00a9 \u2028 */" + WHOLE
        reply = exchange(json.dumps({"id": [7], "source": source}, ensure_ascii=False).encode())
        assert reply["id"] == [7] and reply["outputs"][0]["code"] == glslopt.optimize(source).code
        assert server.communicate() == (b"", b"") and server.returncode == 0


def test_the_manual_s_exchange():
    request, reply = recipe("web.md", "glslopt serve", "json").splitlines()
    assert answer(request) == reply


@pytest.mark.parametrize(
    "request_, complaint",
    [
        ([], "a JSON object"),
        ({"command": "fly"}, "unknown command 'fly'"),
        ({}, '"source" must be a string'),
        ({"source": "", "options": []}, '"options" must be an object'),
        ({"source": "", "options": {"plugins": ["x.py"]}}, "unknown option 'plugins'"),
        ({"source": "", "options": {"stage": "pixel"}}, "'pixel'"),
        ({"source": "", "options": {"level": 9}}, "level"),
        ({"source": "", "options": {"passes": ["Nothing"]}}, "unknown pass"),
        ({"command": "shorten", "parts": [1]}, "list of one or more strings"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(request_, complaint):
    reply = json.loads(answer(json.dumps(request_)))
    assert reply["kind"] == "request" and complaint in reply["error"]


def test_errors_have_places():
    reply = ask(source=fragment("nothing"))
    assert reply["kind"] == "shader"
    assert [(each["line"], each["column"]) for each in reply["diagnostics"]] == [(4, 28)]


@pytest.mark.parametrize("minify, inliner", [(False, "Inliner"), (True, "ShortInliner")])
def test_steps_show_what_each_pass_changed(minify, inliner):
    steps = ask(source=WHOLE, steps=True, options={"minify": minify})["steps"]
    step = next(each for each in steps if each["name"] == inliner)
    assert "twice(time)" in step["before"] and "twice(time)" not in step["after"]
    assert all(each["before"] != each["after"] and each["summary"] for each in steps)


def test_a_verdict():
    assert ask(source=WHOLE, options={"verify": True})["verdict"]["kind"] == "agreement"


@pytest.mark.outside
@pytest.mark.parametrize(
    "source",
    [
        "precision mediump float; varying vec2 uv; varying float unread;\n"
        "void main() { gl_FragColor = uv.xyxy; }",
        "#version 300 es\nprecision highp float; flat in ivec2 n; in mat2 m; in vec2 a[2];\n"
        "out vec4 c; void main() { c = vec4(n, m * a[1]); }",
        "uniform float iTime;\nvoid mainImage(out vec4 c, vec2 p) { c = iMouse * iTime; }",
    ],
)
def test_a_drawing_has_valid_shaders(source):
    drawing = ask(source=source, drawing=True)["drawing"]
    assert glslang_complaint(drawing["vertex"], "vert") is None
    assert [glslang_complaint(drawing[each], "frag") for each in ("before", "after")] == [None] * 2


def test_what_webgl_cannot_draw():
    assert "GLSL ES" in ask(source=fragment("1"), drawing=True)["drawing"]["reason"]


@pytest.mark.parametrize(
    "text",
    [
        "uniform float time; is missing from the shader",
        "expected: uniform vec3 color; found none",
        "<script>void main() { gl_FragColor = vec4(1.0); }</script>",
        '{"shader": "void main() { gl_FragColor = vec4(1.0); }"}',
        "@fragment fn main() -> vec4<f32> { return vec4(1.0); }",
        "#ifdef FOG\nlet depth = vec4(1.0);\n#endif",
        "float4 main() : SV_Target { float x = 1.0; return x; }",
        "#include <stdio>\nint main() { float x = 1; }",
        ".card { float: left; color: #fff; }",
        "function  f(a) { return vec3(a, a, a); }",
        "# Shaders\nEach needs void main() and writes gl_FragColor; see below.",
        "vec3 __hole0__ = vec3( 1.0 );",
    ],
)
def test_other_text_is_no_shader(text):
    assert shorten(text)["parts"] is None


def test_holes_stay_between_the_parts():
    reply = shorten("float r = ", ";  // the radius\nr *= ", ".0 * 2.50;")
    assert list(map(str.strip, reply["parts"])) == ["float r=", ";\nr*=", ".0*2.5;"]
    assert reply["whole"] is None


def test_a_whole_shader_keeps_its_interface_and_the_line_breaks_at_its_ends():
    reply = shorten(f"\n{WHOLE}\n")
    assert reply["whole"][0] == reply["whole"][-1] == "\n"
    assert "spare" in reply["whole"] and "twice" not in reply["whole"]
    assert {"twice", "amount"} <= set(reply["hidden"]) and "time" not in reply["hidden"]


@pytest.mark.parametrize("defines", [{}, {"GAIN": "3.0"}, {"FLIP": "1"}])
def test_a_whole_shader_takes_any_macros_in_front(defines):
    source = WHOLE.replace("2.0;", "\n#ifdef FLIP\n-\n#endif\nGAIN;")
    source = "#ifndef GAIN\n#define GAIN 2.0\n#endif\n" + source
    whole = shorten(source)["whole"]
    assert "twice" not in whole
    before, after = (glslopt.optimize(e, defines=defines, minify=True) for e in (source, whole))
    assert before.code == after.code


@pytest.mark.parametrize(
    "text",
    [
        WHOLE.replace("precision mediump float;", ""),
        WHOLE.replace("{ return amount * 2.0; }", ";"),
        WHOLE.replace("main", "other"),
        WHOLE + "\n#pragma engine(end)",
        "attribute highp vec4 p;\nvoid main() {\n  gl_Position = p * 1.0;\n}",
    ],
)
def test_what_may_be_completed_by_others_is_only_respaced(text):
    reply = shorten(text)
    assert reply["whole"] is None and len(reply["parts"][0]) < len(text)


def test_only_what_starts_as_a_whole_shader_has_errors():
    broken = WHOLE.replace("(time)", "(tim)")
    assert [each["line"] for each in shorten(broken)["diagnostics"]] == [6]
    assert shorten(broken.replace("precision mediump float;", ""))["diagnostics"] == []


def test_a_host_completes_a_shader():
    text = "void main() {\n  vec4 place = vec4(position, 1.0);\n  gl_Position = place;\n}"
    assert shorten(text)["whole"] is None
    assert "place" not in shorten(text, host="threejs")["whole"]


def test_a_statement_needs_the_names_that_it_does_not_declare():
    assert shorten("float a = 1.0, b = a; tint.rgb *= b; }")["needs"] == ["tint"]


def test_includes():
    source = '\ufeff#pragma once\r\n #include "a.glsl" // x\n/*\n#include "b"*/\n#include <c>'
    reply = ask(command="includes", source=source)
    assert (reply["names"], reply["once"]) == (["a.glsl"], True)
    assert reply["parts"] == ["\n", ' // x\n/*\n#include "b"*/\n#include <c>']
