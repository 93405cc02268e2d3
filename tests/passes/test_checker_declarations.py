"""Qualifiers, layouts, blocks and redeclarations. Each invalid case must draw exactly one error."""

import pytest

from tests.checking import assert_one_error, assert_valid, errors, rows, shader

QUALIFIERS = """
    450 vert :: flat smooth out float a; :: 'smooth' cannot go with 'flat'
    450 vert :: in out float a; :: 'out' cannot go with 'in'
    450 vert :: const uniform float a = 1.0; :: 'uniform' cannot go with 'const'
    450 vert :: out out float a; :: 'out' is given twice
    330 vert :: out flat int a; @ a = 1; :: 'flat' must come before 'out' in GLSL 3.30
    330 vert :: void f(const out int a) {} :: 'out' cannot go with 'const'
    330 vert :: void f(uniform int a) {} :: a parameter cannot be 'uniform'
    330 vert :: const int f() { return 1; } :: a function's result cannot be 'const'
    330 vert :: struct S { flat int a; }; :: a member of a struct cannot be 'flat'
    330 vert :: @ in float a; a = 1.0; :: a local variable cannot be 'in'
    120 vert :: in float a; :: a global 'in' needs GLSL 1.30
    120 frag :: attribute float a; :: not available in a fragment shader
    300es frag :: inout vec4 a; :: needs GL_EXT_shader_framebuffer_fetch
    450 vert :: shared float a; :: not available in a vertex shader
    330 vert :: flat in int a; :: 'flat' is only for what passes
    330 frag :: centroid out vec4 a; :: 'centroid' is only for what passes
    400 vert :: patch out float a; :: 'patch' is for tessellation
    330 vert :: uniform float a; invariant a; :: 'invariant' is only for outputs
    300es frag :: invariant in float a; :: 'invariant' is only for outputs
    330 vert :: @ invariant gl_Position; :: must be at global scope
    330 vert :: out float a; void f() { a = 1.0; } invariant a; :: before it is used
    330 vert :: out float a; flat a; :: 'flat' cannot be added to 'a'
    450 vert :: readonly uniform float a; :: only for images and buffers
    300es vert :: lowp bool a; :: bool cannot be 'lowp'
    300es vert :: uniform sampler3D a; :: add 'precision mediump sampler3D;'
    300es vert :: precision lowp vec2; :: not vec2
"""

TYPES = """
    330 vert :: in bvec2 a; :: the vertex input 'a' cannot be or hold a bool
    120 vert :: attribute int a; :: an integer as the vertex input 'a' needs GLSL 1.30
    140 vert :: in vec4 a[2]; :: an array as the vertex input 'a' needs GLSL 1.50
    330 frag :: out mat2 a; :: cannot be or hold a matrix
    120 vert :: struct S { float x; }; varying S a; :: a struct as the vertex output 'a' needs
    300es vert :: struct S { float x[2]; }; out S a; :: is not available in GLSL ES 3.00
    330 frag :: struct S { int x; }; in S a; :: must be 'flat', since it is or holds an integer
    430 comp :: in float a; :: a compute shader cannot declare the input 'a'
    330 vert :: struct S { sampler2D t; }; @ S a; :: 'a' must be a uniform
    430 vert :: buffer float a; :: must be in a block
    330 vert :: out float a = 1.0; :: cannot have an initial value
    110 vert :: uniform float a = 1.0; :: needs GLSL 1.20
    330 vert :: const float a; :: needs a value
    300es vert :: float a[]; :: needs a size in GLSL ES 3.00
    430 vert :: uniform float a[2][]; :: only the first dimension
    420 vert :: uniform atomic_uint a; :: needs 'layout(binding = ...)'
    310es comp :: readonly uniform lowp image2D a; :: needs a format
    310es comp :: layout(rgba8) uniform lowp image2D a; :: must be readonly or writeonly
    150 geom :: in float a; :: must be an array
    150 geom :: in float a[2], b[3]; :: 'b' has 3 vertices, but 'a' has 2
    150 geom :: in float a[2]; layout(triangles) in; :: but the layout has 3
    400 tesc :: out float a[]; @ a[0] = 1.0; :: only at gl_InvocationID
"""

LAYOUTS = """
    330 vert :: layout(locaton = 0) in float a; :: did you mean 'location'?
    330 vert :: layout(location) in float a; :: 'location' needs a value
    330 vert :: layout(std140 = 1) uniform; :: 'std140' takes no value
    450 vert :: layout(location = -1) in float a; :: must be at least 0, but is -1
    330 vert :: layout(location = 0) out float a; :: needs GLSL 4.10 or GL_ARB_separate_shader
    330 vert :: layout(row_major) uniform mat4 a; :: does not apply to 'uniform' variables
    450 vert :: layout(binding = 0) uniform float a; :: only for blocks, samplers
    450 vert :: layout(component = 1) in float a; :: needs a 'location'
    450 vert :: layout(location = 0, component = 2) in vec3 a; :: leaves no room for a vec3
    450 vert :: layout(location = 0, component = 1) in double a; :: must be 0 or 2
    450 frag :: layout(location = 0, index = 2) out vec4 a; :: must be 0 or 1
    450 frag :: layout(r32i) uniform image2D a; :: 'r32i' is no format for image2D
    450 frag :: layout(depth_less) out float a; :: only for gl_FragDepth
    450 vert :: layout(xfb_offset = 4) out double a; :: multiple of 8
    450 vert :: layout(constant_id = 0) const vec2 a = vec2(0); :: only for const scalars
    450 geom :: layout(points) flat in; :: 'flat' needs a variable
    450 vert :: layout(triangles) in; :: not available in a vertex shader
    450 geom :: layout(line_strip) in; :: does not apply to the defaults for 'in'
    450 geom :: layout(points) in; layout(lines) in; :: 'lines' conflicts with the earlier 'points'
    450 tesc :: layout(vertices = 3) out; layout(vertices = 4) out; :: earlier 'vertices = 3'
    450 comp :: layout(local_size_x = 0) in; :: must be at least 1
    450 comp :: uvec3 a = gl_WorkGroupSize; layout(local_size_x = 1) in; :: before it
"""

BLOCKS = """
    130 vert :: uniform B { float a; }; :: needs GLSL 1.40 or GL_ARB_uniform_buffer_object
    330 vert :: in B { float a; }; :: a vertex shader cannot have an 'in' block
    330 vert :: uniform B { sampler2D a; }; :: cannot hold a sampler2D
    330 vert :: uniform B { in float a; }; :: cannot be 'in' in this uniform block
    330 vert :: uniform B { layout(std140) float a; }; :: does not apply to the members of
    330 vert :: uniform B { float a; }; uniform B { float b; }; :: 'B' is already declared
    330 vert :: uniform B { float a; }; float B; :: 'B' is already declared
    330 frag :: in B { int a; }; :: must be 'flat'
    330 geom :: in B { float a; }; :: 'B' must be an array
    450 vert :: layout(std430) uniform B { float a; }; :: needs GL_EXT_scalar_block_layout
    310es vert :: buffer B { float a[]; float b; }; :: 'a' needs a size
    450 vert :: uniform B { layout(offset = 0) float a; }; :: to be std140 or std430
    450 vert :: layout(std140) uniform B { layout(offset = 8) vec3 a; }; :: multiple of 16
    450 vert :: layout(std140) buffer B { mat2 a; layout(offset = 16) int b; }; :: at least 32
    450 vert :: layout(std140, align = 12) uniform B { float a; }; :: a power of two
    450 vert :: out B { layout(location = 0) float a; float b; }; :: 'B' needs a location
    450 geom :: layout(stream = 1) out B { layout(stream = 2) float a; }; :: 'stream' must be 1
    450 vert :: out gl_PerVertex { vec4 gl_Position; } v; :: with no instance name
    450 geom :: in gl_PerVertex { vec4 gl_Position; } v[]; :: as 'gl_in[]'
    450 geom :: in gl_PerVertex { vec4 mine; } gl_in[]; :: has no member 'mine'
    330 vert :: in int gl_VertexID; :: cannot be redeclared
    330 frag :: in vec3 gl_FragCoord; :: must be redeclared as 'in vec4'
    330 frag :: void f() { gl_FragCoord; } in vec4 gl_FragCoord; :: before it is used
    420 frag :: layout(depth_any) out float gl_FragDepth; out float gl_FragDepth; :: another layout
    330 vert :: float gl_mine; :: are reserved
"""

VALID = """
    420 vert :: out flat highp layout(location = 0) invariant int a;
    330 vert :: in layout(location = 0) vec4 a; void f(in out int b, const in int c) {}
    100 frag :: invariant varying vec2 a;
    300es frag EXT_shader_framebuffer_fetch :: layout(location = 0) inout vec4 a;
    330 vert ARB_separate_shader_objects :: layout(location = 1) out float a;
    330 geom :: layout(points) in; in B { float a; } i[]; out B { float a; } o;
    450 geom :: layout(stream = 1) out; out B { layout(stream = 1) float a; };
    450 vert :: layout(std430) buffer; buffer B { mat2 a; layout(offset = 16) int b; int c[]; };
    450 vert :: layout(std140) uniform B { vec3 a; layout(offset = 12) float b; };
    450 vert :: layout(push_constant, std430) uniform B { layout(offset = 16) float a; };
    450 vert :: layout(location = 0) out B { layout(component = 2) vec2 a; };
    450 frag :: layout(r32i, rgba8) uniform image2D a;
    450 tesc :: layout(vertices = 3) out; patch out float a[2]; @ a[1] = gl_out[0].gl_PointSize;
    450 comp :: layout(local_size_x = 4) in; shared float a[gl_WorkGroupSize.x]; @ a[3];
    320es geom :: layout(lines) in; in B { vec2 a; } b[]; in float c[]; @ c[1];
"""


@pytest.mark.parametrize(
    ("heading", "code", "message"), rows(QUALIFIERS + TYPES + LAYOUTS + BLOCKS)
)
def test_invalid(heading, code, message):
    assert_one_error(heading, code, message)


@pytest.mark.parametrize(("heading", "code"), rows(VALID))
def test_valid(heading, code):
    assert_valid(heading, code)


def test_an_es_fragment_shader_is_told_once_to_give_floats_a_precision():
    [message] = errors("#version 100\nfloat a; vec2 b;", stage="frag")
    assert "add 'precision mediump float;'" in message


def test_an_unknown_extension_may_allow_a_declaration():
    code = "layout(bindless_sampler) uniform B { sampler2D a; }; @ sampler2D b = a;"
    assert errors(shader("450 frag", code)[0])
    assert_valid("450 frag ARB_bindless_texture", code)
