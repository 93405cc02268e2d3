import pytest

import glslopt
from glslopt.passes import DeclarationCombiner
from tests.checking import assert_one_error, rows, words

MERGED = """
    float f(float); float f(float x) { return x; } :: float f(float x) { return x; }
    void f() {} void f(); :: void f() {}
    void f(mat2x2); void f(mat2 m) {} :: void f(mat2 m) {}
    void f(); void f(); void g() { f(); } :: void f(); void g() { f(); }
    out vec4 v[]; out vec4 v[2]; :: out vec4 v[2];
    out vec4 v; invariant v, gl_Position; :: invariant out vec4 v; invariant gl_Position;
    layout(triangles) in; layout(ccw) in; :: layout(triangles, ccw) in;
    out float gl_ClipDistance[2]; out float gl_ClipDistance[2]; :: out float gl_ClipDistance[2];
"""

UNCHANGED = """
    void f(); void g() { f(); } void f() {}
    void f(int); void f(float x) {}
    float a[]; float g() { return a[0]; } float a[2];
    layout(location = 0) out vec4 v; invariant v;
    layout(triangles) in; layout(quads) in;
    layout(std140) uniform; layout(row_major) uniform;
"""

CONFLICTS = """
    330 vert :: int f(); float f() { return 1.0; } :: 'f' has the result type 'int'
    330 vert :: void f(out int a); void f(int a) {} :: other qualifiers for parameter 1
    300es vert :: void f(lowp int a); void f(highp int a) {} :: another precision for parameter 1
    330 vert :: void f() {} void f() {} :: 'void f()' is already defined
    330 vert :: float a[2]; float a[3]; :: 'a' is already declared
    400 tese :: layout(cw) in; layout(ccw) in; :: 'ccw' conflicts with the earlier 'cw'
"""


def parsed(code):
    return glslopt.parse(f"#version 400\n{code}", stage="tese")


@pytest.mark.parametrize(("before", "after"), rows(MERGED))
def test_merged(before, after):
    combined = DeclarationCombiner().run(parsed(before))
    assert words(glslopt.to_glsl(combined)) == words(f"#version 400 {after}")


@pytest.mark.parametrize("code", [code for (code,) in rows(UNCHANGED)])
def test_unchanged(code):
    program = parsed(code)
    assert DeclarationCombiner().run(program) is program


@pytest.mark.parametrize(("heading", "code", "message"), rows(CONFLICTS))
def test_conflict(heading, code, message):
    assert_one_error(heading, code, message)
