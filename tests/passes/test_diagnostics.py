"""The trail behind a message, and what `check` warns of."""

import pytest

import glslopt
from glslopt.cli.main import main
from glslopt.passes import MistakeFinder
from tests.checking import rows

HEADER = "#version 330\nuniform float u; uniform sampler2D s; in vec2 uv; flat in int k;\n"


def warnings(code):
    before, _, body = code.rpartition("@")
    program = glslopt.check(f"{HEADER}{before}\nvoid main() {{ {body} }}", stage="frag")
    return [each.message for each in MistakeFinder().run(program).diagnostics]


@pytest.mark.parametrize(
    ("code", "expected"),
    rows("""
    float t; float x = t + t; :: 't' is read before anything is stored in it
    float t; t += u; :: 't' is read before
    float t; t = t * u; :: 't' is read before
    void f(out float x) { x *= 2.0; } @ :: 'x' is read before
    out vec4 color; @ :: the output 'color' is never written
    out vec4 color; void idle() { color = vec4(u); } @ :: the output 'color' is never written
    if (uv.x > u) dFdx(uv); :: 'dFdx' takes a derivative
    float t = uv.x; for (int i = 0; i < t; i++) texture(s, uv); :: 'texture' takes a level
    void f(float x) { if (x > u) fwidth(x); } @ f(uv.y); :: 'fwidth' takes a derivative
    vec4 f() { return texture(s, uv); } @ if (uv.x > u) f(); :: 'f' takes a derivative
    """),
)
def test_a_likely_mistake(code, expected):
    [warning] = warnings(code)
    assert warning.startswith(expected)


@pytest.mark.parametrize(
    "code",
    [
        "float t; if (u > 0.0) t = u; float x = t;",
        "float t; for (int i = 0; i < 2; i++) { if (i > 0) u * t; t = u; }",
        "void f(out float x) { x = u; } @ float t; f(t); t * t;",
        "float t[2]; t.length();",
        "out vec4 color; void f() { color.x = u; } @ f();",
        "if (u > 0.0 && k > 0) texture(s, uv);",
        "if (dFdx(uv.x) > u) textureLod(s, uv, 0.0);",
        "void f(float x) { if (x > u) fwidth(uv); } @ f(u);",
    ],
)
def test_no_false_alarm(code):
    assert warnings(code) == []


def test_check_warns_and_optimizing_does_not(tmp_path, capsys):
    (tmp_path / "a.frag").write_text("#version 330\nout vec4 color;\nvoid main() {}")
    assert main([str(tmp_path / "a.frag")]) == 0
    assert capsys.readouterr().err == ""
    assert main(["check", str(tmp_path / "a.frag")]) == 0
    assert "a.frag:2:10: warning: the output 'color'" in capsys.readouterr().err


def test_an_error_shows_the_macros_and_includes_that_led_to_it(tmp_path):
    (tmp_path / "outer.h").write_text('#define INNER absent\n#include "inner.h"\n')
    (tmp_path / "inner.h").write_text("#define OUTER INNER\nfloat x = OUTER;\n")
    with pytest.raises(glslopt.GlslError) as raised:
        glslopt.check('\n#include "outer.h"', include_dirs=[tmp_path])
    assert str(raised.value).replace(f"{tmp_path}/", "").splitlines() == [
        "inner.h:2:11: error: 'absent' is not declared",
        "float x = OUTER;",
        "          ^",
        "inner.h:1:9: note: in the expansion of 'OUTER'",
        "outer.h:1:9: note: in the expansion of 'INNER'",
        "outer.h:2:1: note: included from here",
        "<source>:2:1: note: included from here",
    ]
