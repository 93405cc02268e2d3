"""The verifier in 16 bits: the second shader may be more precise, and never less."""

import pytest

import glslopt
from glslopt.verify import Agreement, Difference, Effort, compare

HEAD = """#version 310 es
precision highp float;
precision highp int;
uniform float h;
uniform mediump float m;
uniform int n;
uniform lowp sampler2D coarse;
in vec2 uv;
out vec4 color;
"""
QUICK = Effort(rows=256, least_rounds=1, most_rounds=1, explains=False)


def program(text):
    text = text if "main" in text else f"void main() {{ float x; {text} color = vec4(x); }}"
    return glslopt.check(HEAD + text, stage="frag")


LOSSES = {
    "digits": ("x = fract(h * 900.0);", "mediump float t = h; x = fract(t * 900.0);"),
    "one rounding": ("x = h;", "mediump float t = h; x = t;"),
    "float range": ("x = fract(m) * 0.01 / 0.0000152587890625;", "x = fract(m) * 0.01 * 65536.0;"),
    "a folded factor": ("x = m * 900.0 * (1.0 / 65536.0);", "x = m * 900.0 / 65536.0;"),
    "integer range": ("x = float(n * 9000);", "mediump int k = n; x = float(k * 9000);"),
    "lowp range": ("x = texture(coarse, uv).r * 0.25;", "x = texture(coarse, uv).r / 4.0;"),
    "shift count": (
        "int top = findMSB(n | 0x20000); x = float(1 << top);",
        "x = float(1 << findMSB(n | 0x20000));",
    ),
    "sampler parameter": (
        """float read(highp sampler2D s) { return texture(s, uv).r * 90000.0; }
        void main() { color = vec4(read(coarse)); }""",
        "x = texture(coarse, uv).r * 90000.0;",
    ),
    "a branch": (
        "x = h + 3000.0 > 3000.5 ? 1.0 : 0.0;",
        "mediump float t = h; x = t + 3000.0 > 3000.5 ? 1.0 : 0.0;",
    ),
    "beside other rounding": (
        "x = m * m + fract(h * 900.0);",
        "mediump float t = h; x = m * m + fract(t * 900.0);",
    ),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_a_difference_and_a_gain_is_none(name):
    fine, coarse = map(program, LOSSES[name])
    found = compare(fine, coarse, effort=QUICK)
    assert isinstance(found, Difference) and "less precise" in found.reason
    assert isinstance(compare(coarse, fine, effort=QUICK), Agreement)


def test_the_witness_shows_the_loss_when_it_is_run():
    fine, coarse = map(program, LOSSES["digits"])
    found = compare(fine, coarse)
    assert found.conditions == ("--precision half",)
    first, second = [
        glslopt.Interpreter(glslopt.to_bytecode(each), precision="half").run(found.inputs)["color"]
        for each in (fine, coarse)
    ]
    assert abs(first - second).max() > 0.001


@pytest.mark.parametrize(
    ("first", "second"),
    [
        # Partly more precise, where the first is chaotic or out of range anyway.
        (
            "x = fract(sin(m * 91.0) * 4000.0);",
            "float t = m; mediump float s = t * 91.0; x = fract(sin(s) * 4000.0);",
        ),
        (
            "mediump int k = n; x = float(k * 9000 / 7 * 5);",
            "mediump int k = n * 9000 / 7; x = float(k * 5);",
        ),
        (
            "\n#ifdef GL_A\nmediump float t;\n#else\nmediump float t;\n#endif\nt = h; x = t;",
            "mediump float t = h; x = t;",
        ),
        ("mediump float t; x = t = h;", "mediump float t = h; x = t;"),
        # Two values pass lowp's limit, and only comparisons see them.
        (
            "lowp float a = h, b = uv.x; x = float(a - 1. > 1.5 && b - 1. < 1.5);",
            "float a = h; lowp float b = uv.x; x = float(a - 1. > 1.5 && b - 1. < 1.5);",
        ),
        ("const lowp float one = 1.0; x = one * 5.0;", "lowp float one = 1.0; x = one * 5.0;"),
    ],
)
def test_what_the_first_already_risks_is_no_difference(first, second):
    assert isinstance(compare(program(first), program(second), effort=QUICK), Agreement)


def test_the_second_may_keep_bits_that_every_rounding_of_the_first_drops():
    odd = "float o = 2.0 * floor(fract(h) * 500.0) + 2049.0; mediump float a = o;"
    text = odd + " {} float t = a - o + 8000.0; float u = t; x = abs(sin(u * 0.78539816));"
    first, second = program(text.format("mediump")), program(text.format("highp"))
    assert isinstance(compare(first, second, effort=QUICK), Agreement)


def test_a_regrouped_sum_may_fall_on_the_side_where_16_bits_overflow():
    rest = "mediump float k = t < 0.3 ? 300.0 : 0.0; x = k * k * floor(abs(sin(m)));"
    first = program(f"float z = fract(h) * 1e-9, t = z + 0.7 + 0.3 - 0.7; {rest}")
    second = program(f"float z = fract(h) * 1e-9, t = z + 0.29999998; {rest}")
    assert isinstance(compare(first, second, exact=False, effort=QUICK), Agreement)


def test_an_overflow_that_only_rounding_keeps_the_first_from_is_no_difference():
    rest = "mediump float k = abs(t - 0.37) < 0.1 ? 300.0 : 0.0; x = k * k;"
    first = program(f"mediump float t = fract(m) + 32768.0; t -= 32768.0; {rest}")
    second = program(f"mediump float t = fract(m); {rest}")
    assert isinstance(compare(first, second, exact=False, effort=QUICK), Agreement)


def test_fast_math_may_round_differently_in_16_bits_too():
    first, second = program("x = m / 3.0;"), program("x = m * 0.33333334;")
    assert isinstance(compare(first, second, exact=False, effort=QUICK), Agreement)


@pytest.mark.parametrize(
    "text",
    [
        "const highp float K = 0.75; float f(mediump float p) { p += K; return p; }"
        "void main() { color = vec4(f(uv.x * 0.002 - K)); }",
        "void f(inout float p) { color = vec4(p); }"
        "void h2(mediump float q) { f(q); } void main() { h2(uv.x); }",
    ],
)
def test_a_parameter_is_rounded_as_the_local_that_takes_its_place(text):
    first = program(text)
    second = glslopt.Pipeline([glslopt.passes.Inliner()]).run(first)
    assert second.statements != first.statements
    assert isinstance(compare(first, second, effort=QUICK), Agreement)


@pytest.mark.parametrize(("version", "is_loss"), [("310 es", True), ("450", False)])
def test_only_es_gives_a_built_in_s_result_a_low_precision(version, is_loss):
    head = f"#version {version}\nprecision highp float; precision highp int;"
    head += "layout(location = 0) flat in int n; layout(location = 0) out float x;"
    bodies = "int k = findLSB(n); x = float(k) * 0.3;", "x = float(findLSB(n)) * 0.3;"
    texts = [f"{head} void main() {{ {body} }}" for body in bodies]
    pair = [glslopt.check(text, stage="frag", vulkan=True) for text in texts]
    assert isinstance(compare(*pair, effort=QUICK), Difference) == is_loss
