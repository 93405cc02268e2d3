"""Types, calls and statements. Each invalid case must draw exactly one error."""

import pytest

import glslopt
from glslopt.tree import nodes
from tests.checking import assert_one_error, assert_valid, errors, rows, shader

PRELUDE = """
struct S { vec2 p; float a[3]; };
uniform S s; uniform mat2x3 m; uniform vec3 v; uniform int i; uniform uint n; uniform double d;
int f(int x) { return x; } float f(float x) { return x; } double f(double x) { return x; }
"""
TYPES = """
    m * s.p :: vec3
    v * m :: vec2
    m * transpose(m) :: mat3
    i + n :: uint
    i * v :: vec3
    d * v :: dvec3
    ivec2(1) << n :: ivec2
    v == v :: bool
    v.zzxy.ba :: vec2
    d.xx :: dvec2
    m[1] :: vec3
    s.a.length() :: int
    float[](1, 2.0) :: float[2]
    true ? i : 1.0 :: float
    (v, i) :: int
    f(i) :: int
    f(n) :: float
    mix(v, v, i) :: vec3
"""

INVALID = """
    330 :: @ vec3(1) + vec2(1); :: '+' cannot be applied to vec3 and vec2
    330 :: @ mat2x3(1) * vec3(1); :: '*' cannot be applied to mat2x3 and vec3
    330 :: @ 1.0 % 2.0; :: '%' cannot be applied
    330 :: @ !1; :: '!' cannot be applied to int
    330 :: @ vec2(1) < vec2(2); :: '<' cannot be applied
    330 :: @ float x; x *= vec2(1); :: gives vec2, which cannot be stored in float
    330 :: @ true ? 1 : false; :: differ in type: int and bool
    120 :: @ 1 << 2; :: '<<' needs GLSL 1.30 or GL_EXT_gpu_shader4
    110 :: @ float x = 1; :: must be float, but '1' is int
    300es :: @ 1.0 + 1; :: cannot be applied to float and int
    330 :: @ vec2(1).z; :: 'z' is not a swizzle of vec2
    330 :: @ vec2(1).xg; :: 'xg' is not a swizzle
    330 :: @ float x; x.x; :: needs GLSL 4.20 or GL_ARB_shading_language_420pack
    330 :: @ vec2 v; v.xx = v; :: repeats a component
    330 :: @ 1++; :: cannot write to '1'
    330 :: uniform int u; @ u = 1; :: 'u' is a uniform
    330 :: in float a; void f(out float x) {} @ f(a); :: 'a' is an input
    330 :: const int k = 2; @ float a[k]; a[k]; :: index 2 is out of range for 'a'
    330 :: @ vec2 v; v[0.0]; :: an index must be an integer
    330 :: uniform int n; float a[n]; @ a[0]; :: must be a constant integer, but 'n'
    330 :: float a[int(cos(0.0)) - 1]; :: at least 1, but this is 0
    330 :: float a[2][2]; :: needs GLSL 4.30 or GL_ARB_arrays_of_arrays
    330 :: float a[]; uniform int i; @ a[i]; :: 'a' has no size
    330 :: uniform sampler2D t[2]; uniform int i; @ t[i]; :: a variable sampler index needs
    330 :: @ vec3(1, 2); :: needs 3 components, but got 2
    330 :: @ vec2(1, 2, 3); :: too many arguments
    330 :: struct S { int a; }; @ S(1.0); :: must be int, but '1.0' is float
    330 :: @ int[2](1); :: int[2] takes 2 values, but got 1
    420 :: vec2 v = {1.0, 2.0, 3.0}; :: vec2 takes 2 values, but got 3
    330 :: @ dot(1.0); :: 'dot(float)' matches no overload
    330 :: void f(int a, float b); void f(float a, int b); @ f(1, 1); :: is ambiguous
    330 :: @ dFdx(1.0); :: 'dFdx' is not available in a vertex shader
    330 :: @ bitCount(1); :: 'bitCount' needs GLSL 4.00 or GL_ARB_gpu_shader5
    330 :: @ float sin; sin(1.0); :: 'sin' is not a function here
    330 :: void g(); void f() { g(); } void g() { f(); } :: recursive
    300es :: float sin(int x) { return 0.0; } :: 'sin' is a built-in function
    330 :: int f() {} :: has no return
    330 :: @ return 1; :: 'main' is void
    330 :: @ if (1) {} :: a condition must be bool
    330 :: @ break; :: 'break' must be in a loop or a switch
    330 :: @ switch (1) { default: continue; } :: 'continue' must be in a loop
    330 :: @ switch (1) { case 1: case 2 - 1: break; } :: repeats an earlier one
    330 :: @ switch (1) { case 1: } :: needs a statement after it
    330 :: @ switch (1.0) { default: break; } :: a switch needs an integer
    330 :: @ discard; :: not available in a vertex shader
    330 :: @ int a; float a; a + 1; :: 'a' is already declared
    330 :: @ { int inner; } inner; inner; :: 'inner' is not declared
    330 :: uniform vec3 normal; @ nromal; :: did you mean 'normal'?
    330 :: @ normalise(1.0); :: did you mean 'normalize'?
    330 :: @ Vec3 v; v.x; :: did you mean 'vec3'?
    330 :: @ gl_position; :: did you mean 'gl_Position'?
    330 :: struct S { int color; } s; @ s.colour; :: did you mean 'color'?
    330 :: @ gl_FragCoord; :: 'gl_FragCoord' is not available in a vertex shader
    330 :: @ gl_DrawID; :: 'gl_DrawID' needs GLSL 4.60
    330 :: @ vec2 v = vec2(sin(-absent.x[0]) + 1.0).xy; v.x; :: 'absent' is not declared
    430 :: buffer B { writeonly int w; }; @ w + 1; :: cannot read 'w'
    430 :: readonly buffer B { int r; } b; @ b.r = 1; :: it is readonly
    430 :: @ int x; atomicAdd(x, 1); :: needs a buffer or shared variable
    430 :: writeonly uniform image1D t; @ imageLoad(t, 0); :: 't', which is writeonly
    430 :: writeonly uniform image1D t; void f(image1D p) {} @ f(t); :: 'f' cannot take 't'
    400 :: subroutine int T(); subroutine(T) void f() {} :: does not match the subroutine type
"""

VALID = """
    none vert :: uniform lowp vec4 c; @ gl_Position = gl_ModelViewMatrix * c;
    none vert :: uniform float precision; @ gl_PointSize = precision;
    110 vert :: @ int least = min(1, 2);
    120 frag EXT_gpu_shader4 :: varying out unsigned int id; @ id = unsigned int(1) << 2;
    100 vert :: float a[(1, 2)];
    330 vert :: int x = 1; @ int x = x; { struct x { int a; }; x(1); }
    330 vert :: float a[]; void f() { a[3]; } float a[4]; @ a.length();
    330 vert :: float sin(int x) { return 0.0; } @ sin(1) + sin(1.0);
    430 vert :: const int a[][2] = {{1, 2}, {3, 4}}; float b[a[1][0]]; @ b[2];
    430 vert :: writeonly uniform image1D t; void f(writeonly image1D p) {} @ f(t); imageSize(t);
    400 vert :: subroutine void T(); subroutine(T) void f() {} subroutine uniform T t[2]; @ t[1]();
"""


@pytest.mark.parametrize(("expression", "type_"), rows(TYPES))
def test_type(expression, type_):
    program = glslopt.check(shader("450 vert", f"{PRELUDE} @ {expression};")[0], stage="vert")
    assert program.statements[-1].body.statements[0].expression.type.name == type_


@pytest.mark.parametrize(("version", "code", "message"), rows(INVALID))
def test_invalid(version, code, message):
    assert_one_error(f"{version} vert", code, message)


@pytest.mark.parametrize(("heading", "code"), rows(VALID))
def test_valid(heading, code):
    assert_valid(heading, code)


def test_one_run_reports_every_independent_error():
    source, stage = shader("330 frag", "in int a; out bool b; @ c = 1; float d = true; break;")
    assert len(errors(source, stage=stage)) == 5


def test_targets_are_marked():
    source, _ = shader("330 vert", "@ float a, b[2], c; int i; b[i] += modf(a, c);")
    references = glslopt.NodeGatherer(nodes.Reference).gather(glslopt.check(source))
    marks = {reference.name: reference.access.name for reference in references}
    assert marks == {"b": "READ_WRITE", "i": "READ", "a": "READ", "c": "WRITE"}


def test_a_call_that_drivers_type_differently_stays_as_written():
    source, _ = shader("120 frag", "@ gl_FragColor = vec4(max(1, 3) / 2);")
    assert "max(1, 3) / 2)" in glslopt.optimize(source).code
