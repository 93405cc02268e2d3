"""What optimizing must never do, and a comparison of results cannot show."""

import pytest

import glslopt
from glslopt import Pipeline, Transformer, nodes
from glslopt.tree.validator import InvalidTree
from tests.rewriting import (
    ES,
    WEBGL,
    assert_becomes,
    assert_unchanged,
    main_of,
    one_line,
    run,
    source,
)
from tests.tools import glslang_complaint


@pytest.mark.parametrize(
    "body",
    [
        "const highp float k = 4096.5; color.x = a + k;",
        "highp float k = 4096.5; color.x = a + k;",
        "highp float wide = a; color.x = wide * wide;",
        "float narrow = h; color.x = narrow * narrow;",
        "const highp float one = 1.0; color.x = a * one * b;",
        "float low = h * h; color.x = low * low;",
        "highp float t = float(c) * 0.3; color.x = t * a;",
    ],
)
def test_no_operation_changes_its_precision(body):
    assert_unchanged(body, 2, header=ES)


def test_a_rounded_copy_does_not_stand_in_for_the_value():
    assert_becomes(
        "float low = sin(h); color.x = low * low; color.y = sin(h);",
        "highp float sin_h = sin(h); float low = sin_h; color.x = low * low; color.y = sin_h;",
        2,
        header=ES,
    )


def test_the_index_of_a_target_is_not_shared_with_itself():
    assert_unchanged("int i; color[i = n & 3] *= a;", "Propagator")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("float k = 2.5; color.x = a * k;", "color.x = a * 2.5;"),
        ("highp float wide = a; color.x = wide * h;", "color.x = a * h;"),
        ("highp float k = 3.0; color.x = k * k;", "color.x = 9.0;"),
        (
            "color.x = h / a; color.y = sin(h / a);",
            "highp float h_over_a = h / a; color.x = h_over_a; color.y = sin(h_over_a);",
        ),
    ],
)
def test_what_keeps_the_precision_is_done(body, expected):
    assert_becomes(body, expected, 2, header=ES)


def test_an_inlined_parameter_keeps_its_precision():
    before = "highp float wide(highp float x, highp float y) { return x * y; }"
    assert_becomes("color.x = wide(a, b);", "highp float y = b; color.x = a * y;", 2, before, ES)


def test_the_validator_sees_a_loss_of_precision():
    class Careless(Transformer):
        def leave_reference(self, node):
            return nodes.Constant(4096.5, type=node.type) if node.name == "k" else node

    program = glslopt.check(
        source("highp float k = 4096.5; color.x = a + k;", header=ES), stage="frag"
    )
    with pytest.raises(InvalidTree, match="runs at mediump, and ran at highp"):
        Pipeline([Careless()], validate=True).run(program)


@pytest.mark.outside
@pytest.mark.parametrize(
    "header",
    [
        WEBGL,
        WEBGL.replace(
            "#version 100\nprecision mediump float;",
            "#ifdef GL_ES\nprecision mediump float;\n#endif",
        ),
    ],
)
def test_no_qualifier_comes_in_that_some_driver_may_lack(header):
    body = (
        "color = texture2D(tex, v.xy) * (gl_DepthRange.far * a) + texture2D(tex, v.xy) "
        "/ (gl_DepthRange.far * a);"
    )
    output = run(source(body, header=header), 2)
    assert "highp" not in output and output.count("texture2D") in (1, 2)
    assert glslang_complaint(output, "frag") is None


def test_a_default_precision_that_the_driver_chooses_is_not_taken_for_either():
    header = ES.replace(
        "precision mediump float;",
        "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\n"
        "precision mediump float;\n#endif",
    )
    assert_unchanged("mediump float t = a; color.x = t * t;", 2, header=header)
    assert_becomes("float t = a; color.x = t * t;", "color.x = a * a;", 2, header=header)


@pytest.mark.outside
@pytest.mark.parametrize(
    "body",
    [
        "for (int i = 0; i < 3; i++) color += list[i * 2 + 1] * float(i * 2 + 1);",
        "for (int i = 0; i < 3; i++) { int j = i * 2; color += float(j) + list[i * 2]; }",
        "const int last = 3; for (int i = last - 1; i >= 0; i -= 1) color += list[i] * sin(a);",
        "for (int i = 0; i < 2; i++) for (int j = 0; j < 4; j++) color += list[i * 4 + j] * a;",
        "for (float x = 0.5; x < 40.0; x += 1.0) color += x * a;",
        "float t[2]; for (int i = 0; i < 2; i++) t[i] = list[i]; color = vec4(t[0], t[1], a, b);",
        "for (int i = 0; i < 8; i++) { if (list[i] > a) break; color += at(list[i], float(i)); }",
    ],
)
@pytest.mark.parametrize("fast_math", [False, True])
def test_loops_and_indices_keep_the_forms_of_webgl_1(body, fast_math):
    before = "float at(float x, float y) { if (x > y) return x; return y * 2.0; }"
    text = source(f"color = v; {body}", before, WEBGL)
    assert glslang_complaint(text, "frag", webgl=True) is None
    output = glslopt.optimize(text, stage="frag", fast_math=fast_math, verify=True).code
    assert glslang_complaint(output, "frag", webgl=True) is None


def test_what_feeds_precise_is_left_and_the_rest_is_not():
    exact = "float t = a * 1.0; precise float p = t * 2.0 * 3.0 / 5.0;"
    text = source(f"{exact} color.x = p; color.y = b * 1.0;")
    assert (
        main_of(glslopt.optimize(text, fast_math=True).code) == f"{exact} color.x = p; color.y = b;"
    )


@pytest.mark.parametrize("marking", ["invariant gl_Position;", "#pragma STDGL invariant(all)"])
def test_what_feeds_an_invariant_output_is_left_through_calls(marking):
    helper = "vec4 place(vec4 p) { vec4 q = p * 1.0; return m * m * q; }"
    body = "vec4 t = point; if (point.x > 0.0) t.y *= 1.0; gl_Position = place(t);"
    text = (
        f"#version 330\n{marking}\nuniform mat4 m; in vec4 point; {helper} void main() {{ {body} }}"
    )
    output = glslopt.optimize(text, stage="vert", fast_math=True).code
    assert helper in one_line(output) and main_of(output) == body


def test_memory_is_read_again_after_a_barrier_or_a_store():
    body = "int x = s * 2; barrier(); r = s * 2 + x; int y = k + 1; other = 0; r += y * (k + 1);"
    before = (
        "layout(local_size_x = 2) in; shared int s; buffer A { int r, k; }; "
        "buffer B { int other; };"
    )
    assert main_of(run(source(body, before, "#version 450\n"), 2, "comp")) == body


@pytest.mark.outside
@pytest.mark.parametrize("version", ["110", "100"])
def test_the_output_needs_no_newer_version(version):
    text = f"""#version {version}
    uniform mat4 m; attribute vec4 p;
    float sum(float x[2]) {{ x[0] += 1.0; return x[0] + x[1]; }}
    void main() {{ float t[2]; t[0] = p.x; t[1] = p.y;
    gl_Position = vec4((m * p).xyz, sum(t)); }}"""
    assert glslang_complaint(glslopt.optimize(text, stage="vert", verify=True).code, "vert") is None
