"""What a host can notice of code that never runs."""

import pytest

import glslopt
from tests.checking import rows, shader, words
from tests.tools import glslang_complaint


def optimized(heading, code, **options):
    source, stage = shader(heading, code)
    return glslopt.optimize(source, stage=stage, **options).code


@pytest.mark.outside
@pytest.mark.parametrize("options", [{"level": 1}, {}, {"minify": True}])
@pytest.mark.parametrize(
    ("heading", "code", "mention"),
    rows(r"""
    450 frag :: uniform B { vec4 a[]; vec4 b; }; @ vec4 idle = a[1 + 2]; :: a[3];
    450 frag :: buffer B { int a[]; int b; } q[2]; void idle(int i) { q[i].a[4] = 1; } :: .a[4];
    120 vert :: uniform vec4 a[]; @ gl_Position = a[0]; vec4 idle = a[5]; :: a[5];
    330 vert :: out float v[]; float idle() { return v[2]; } @ v[0] = 1.0; :: v[2];
    330 vert :: void idle() { gl_ClipDistance[2] = 1.0; } :: gl_ClipDistance[2];
    450 frag :: int idle() { return gl_SampleID; } :: gl_SampleID;
    """),
)
def test_a_mention_in_dead_code_stays(heading, code, mention, options):
    output = optimized(heading, code, **options)
    assert mention in output and "idle" not in output
    assert glslang_complaint(output, heading.split()[1]) is None


@pytest.mark.parametrize(
    ("code", "body"),
    rows(r"""
    uniform vec4 a[]; @ gl_Position = a[2]; if (false) gl_Position = a[1]; :: gl_Position = a[2];
    uniform vec4 a[]; @ if (false) gl_Position = a[1]; gl_PointSize = 1.0; :: gl_PointSize = 1.0;
    uniform B { int a[]; }; @ int idle = a[GL_X + 1]; :: a[GL_X + 1];
    buffer B { float a[]; }; @ gl_PointSize = true ? a[0] : a[1]; :: gl_PointSize = a[0];
    uniform B { int a[]; }; @\n#ifdef GL_X\nint idle = a[1];\n#endif :: #ifdef GL_X a[1]; #endif
    """),
)
def test_only_a_mention_that_counts_stays(code, body):
    assert words(optimized("450 vert", code)).endswith(words(f"main() {{ {body} }}"))


@pytest.mark.parametrize(
    ("heading", "block", "stays"),
    [
        ("300es vert", "uniform Idle { vec4 a; };", True),
        ("430 comp", "layout(std430) buffer Idle { vec4 a; } b[2];", True),
        ("330 vert", "layout(packed) uniform Idle { vec4 a; };", False),
        ("450 vert", "layout(set = 0, std140) uniform Idle { vec4 a; };", False),
    ],
)
def test_an_unused_block_stays_while_it_is_active(heading, block, stays):
    assert ("Idle" in optimized(heading, block)) == stays


@pytest.mark.parametrize(
    ("instance", "element", "offset"),
    [("", "a[2]", 48), ("q", "q.a[1]", 32), ("", "a[GL_X]", None)],
)
def test_reflection_counts_an_implicit_size(instance, element, offset):
    code = f"layout(std140) uniform B {{ int a[]; int b; }} {instance}; @ int idle = {element};"
    [block] = glslopt.optimize(shader("450 vert", code)[0], stage="vert").reflection["blocks"]
    assert block["members"][1]["offset"] == offset
