import pytest

import glslopt
from tests.checking import errors, rows, shader

STAGES = """
    comp :: layout(local_size_x = 8) in;
    geom :: layout(points) in; layout(points, max_vertices = 1) out; @ gl_Position = vec4(0);
    tesc :: layout(vertices = 3) out;
    tese :: layout(quads, equal_spacing) in; @ gl_Position = vec4(0);
    frag :: @ discard;
    vert :: @ gl_Position = vec4(0);
    geom :: #pragma shader_stage(geometry)
    vert :: /* gl_FragCoord */ uniform float my_gl_FragCoord; @ gl_PointSize = 1.0;
"""

# Nothing in these is a sign of one stage, and none is a valid fragment shader.
GUESSES = """
    120 :: vert :: varying float v; @ v = 1.0;
    330 :: vert :: in ivec2 id; flat out int x; @ x = id.x;
    330 :: vert :: in vec4 p; out mat2 m; @ m = mat2(p);
    300es :: vert :: in highp vec2 p; out vec2 uv; @ uv = p;
    430 :: comp :: shared float s; @ s = 1.0;
    330 :: geom :: layout(lines) in; @ gl_Position = gl_in[1].gl_Position;
"""


@pytest.mark.parametrize(
    ("name", "stage"),
    [("a.vert", "vert"), ("a.FSH", "frag"), ("a.tese.glsl", "tese"), ("x.frag/a.vs", "vert")],
)
def test_stage_from_the_name(name, stage):
    dialect = glslopt.parse("void main() { gl_in; discard; }", name=name).dialect
    assert (dialect.stage, dialect.stage_is_guess) == (stage, False)


def test_the_option_beats_the_name():
    assert glslopt.parse("", name="a.vert", stage="frag").dialect.stage == "frag"


@pytest.mark.parametrize(("stage", "code"), rows(STAGES))
def test_stage_from_the_text(stage, code):
    dialect = glslopt.check(shader("450 any", code)[0]).dialect
    assert (dialect.stage, dialect.stage_is_guess) == (stage, False)


@pytest.mark.parametrize(("version", "stage", "code"), rows(GUESSES))
def test_a_guess_gives_way_to_a_stage_that_fits(version, stage, code):
    source, _ = shader(f"{version} any", code)
    assert errors(source, stage="frag")
    assert glslopt.check(source).dialect.stage == stage


def test_errors_are_those_of_the_stage_that_fits_best():
    source, _ = shader("330 any", "in ivec2 id; out mat2 m; @ m = absent;")
    assert errors(source) == ["'absent' is not declared"]


@pytest.mark.parametrize(
    ("code", "vulkan"),
    [
        ("layout(set = 0, binding = 0) uniform B { float x; };", True),
        ("layout(push_constant) uniform B { float x; };", True),
        ("layout(constant_id = 1) const int n = 2;", True),
        ("layout(binding = 0) uniform texture2D t;", True),
        ("@ int i = gl_VertexIndex;", True),
        ("layout(binding = 0) uniform sampler2D set; @ int sampler = 1;", False),
        ("#ifdef VULKAN\nlayout(push_constant) uniform B { float x; };\n#endif", False),
    ],
)
def test_vulkan_from_the_text(code, vulkan):
    assert glslopt.check(shader("450 vert", code)[0], stage="vert").dialect.vulkan == vulkan


def test_vulkan_from_the_name_defines_its_macro():
    source = "#version 450\n#ifdef VULKAN\nfloat a;\n#endif"
    assert glslopt.to_glsl(glslopt.parse(source, name="a.vk.frag")) == "#version 450\nfloat a;\n"
