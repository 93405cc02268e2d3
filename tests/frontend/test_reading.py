"""Valid shaders in unusual forms: each is accepted, and read as a driver reads it."""

import re

import pytest

import glslopt
from tests.checking import assert_one_error, assert_valid, preprocessed, rows, shader, words

both_styles = pytest.mark.parametrize("minify", [False, True])


def optimized(heading, code, **options):
    source, stage = shader(heading, code)
    return glslopt.optimize(source, stage=stage, **options)


@pytest.mark.parametrize(
    ("heading", "code"),
    rows(r"""
    130 frag :: uniform float, u; const int, N = 2; @ for (int, i = 0; i < N; i++) { float, x = u; }
    130 frag :: struct S { float a; }, s; S, g; uniform S, h; @ const S, t = S(1.0); S, v;
    130 frag :: struct S { float a; }; struct T { S s; }; uniform T; @ float S = 1.0, t; S, t = 2.0;
    450 frag :: uniform sampler2D s; @ textureQueryLOD(s, vec2(0));
    300es frag :: uniform int n; @ switch (n) { case 0: break; case 1: ;; }
    330 frag :: uniform int n; @ switch (n) { default: ; }
    330 frag :: void f(inout float x); void f(in out float x) {}
    450 frag :: restrict readonly uniform B { coherent vec4 a; } b[2];
    450 vert :: layout(push_constant) readonly uniform P { vec4 a; };
    140 frag :: layout(set = 0) uniform B { vec4 a; }; @ gl_FragData[0] = a;
    330 frag :: layout(set = 0) uniform B { vec4 a; }; @ gl_FragColor = a;
    450 frag KHR_shader_subgroup_quad :: flat in uint id; @ subgroupQuadBroadcast(1.0, id);
    450 frag KHR_shader_subgroup_ballot :: flat in uint id; @ subgroupBroadcast(1.0, id + 1u);
    450 frag EXT_nonuniform_qualifier :: uniform sampler2D s; @ textureSize(nonuniformEXT(s), 0);
    450 frag EXT_nonuniform_qualifier :: buffer B { int v[]; } b; @ nonuniformEXT(b).v.length();
    """),
)
def test_it_is_accepted(heading, code):
    assert_valid(heading, code)


def test_a_comma_after_a_variable_is_still_an_operator():
    code = optimized("330 frag", "out float o; @ float a; a, o = 2.0;").code
    assert "o = 2.0;" in code


def test_a_variable_declared_in_a_condition_shares_the_scope_of_the_body():
    assert_one_error("330 vert", "@ while (bool more = true) int more;", "already declared")


def test_a_global_may_start_from_a_uniform_only_as_browsers_allow():
    result = optimized("100 vert", "uniform vec4 u; vec4 a = abs(u), b = a; @ gl_Position = b;")
    assert "abs(u)" in result.code and "browsers allow" in result.diagnostics[0].message
    assert_one_error("100 vert", "attribute vec4 p; vec4 a = p;", "run-time initial value")
    assert_one_error("100 vert", "float f() { return 1.0; } float a = f();", "run-time initial")
    assert_one_error("300es vert", "uniform vec4 u; vec4 a = u;", "run-time initial value")


@pytest.mark.parametrize("comment", ["// a \\", "// \udc95\\", "// a\n// b \\"])
@pytest.mark.parametrize(
    ("heading", "continues"),
    [
        ("none vert", False),
        ("100 vert", False),
        ("410 vert", False),
        ("420 vert", True),
        ("300es vert", True),
        ("330 vert ARB_shading_language_420pack", True),
    ],
)
def test_a_backslash_continues_a_comment_only_where_lines_continue(heading, continues, comment):
    result = optimized(heading, f"@ gl_Position = vec4(0); {comment}\ngl_PointSize = 7.0;")
    assert ("gl_PointSize" not in result.code) == continues
    assert len(result.diagnostics) == (not continues)


def test_a_backslash_in_an_include_follows_the_version(tmp_path):
    (tmp_path / "size.glsl").write_text("// \\\n#define SIZE 3.0 \\\n + 4.0\n// \\\n\n")
    code = '#include "size.glsl"\n@ gl_PointSize = SIZE;'
    result = optimized("330 vert", code, include_dirs=[tmp_path])
    assert "= 7.0" in result.code and [each.line for each in result.diagnostics] == [1]


@both_styles
def test_a_kept_comment_that_ends_in_a_backslash_swallows_no_code(minify):
    code = optimized("330 vert", "// Copyright \udc95\\\n", minify=minify).code
    assert "// Copyright \udc95\\\n\n" in code


@both_styles
def test_comments_with_an_exclamation_mark_stay(minify):
    text = "// plain\n//!PARAM gain\n//!\n// plain\n/*!tight*/ /* plain\n//! */"
    code = optimized("330 vert", text, minify=minify).code
    assert "\n//!PARAM gain\n//!\n" in code and "/*!tight*/" in code and "plain" not in code


@pytest.mark.parametrize(
    ("directive", "expected"),
    rows(r"""
    #line 3 * (1 + 3) :: 12 0
    #define N 4\n#line N + 1 N * 2 :: 5 8
    #line (7) (1 << 2) :: 7 4
    #line 9 "other.glsl" :: 9 0
    """),
)
def test_line_takes_expressions(directive, expected):
    assert preprocessed(f"{directive}\n__LINE__ __FILE__") == expected


@both_styles
@pytest.mark.parametrize("definition", ["#define M", "#ifndef M\n#define M\n#endif"])
def test_a_kept_macro_with_no_value_keeps_its_default(definition, minify):
    code = f"{definition}\n@\n#ifdef M\ngl_PointSize = 7.0;\n#endif"
    result = optimized("330 vert", code, keep_macros=["M"], minify=minify, verify=True)
    assert "#ifndef M\n#define M\n#endif" in result.code and "gl_PointSize" in result.code


@pytest.mark.parametrize(
    ("value", "expected"), [("(1.0 / 4.0)", "#define M (1.0 / 4.0)"), ("1.0 / 4.0", "= 0.25")]
)
def test_a_kept_macro_stays_open_whatever_its_default(value, expected):
    code = optimized("330 vert", f"#define M {value}\n@ gl_PointSize = M;", keep_macros=["M"]).code
    assert expected in code and "gl_PointSize = M;" in code


@both_styles
@pytest.mark.parametrize(
    "use",
    [
        "f(T(2.0));",
        "d = T(2.0)[0];",
        "if (d > 0.0) m = m * T(d); else m = -T(1.0);",
        "for (T each = m; d < 1.0;) f(each);",
        "T pair[2] = T[2](m, m);",
    ],
)
def test_a_template_keeps_its_parameters(use, minify):
    template = "coopmat<float, gl_ScopeSubgroup, ROWS, 8, 2>"
    code = f"""#define T {template}
        const int ROWS = 16; shared float d; buffer B {{ float o[]; }};
        void f(T a) {{ coopMatStore(a, o, 0, 8, 0); }}
        @ T m = T(d); {use} f(m * d);"""
    heading = "450 comp KHR_cooperative_matrix KHR_memory_scope_semantics"
    output = optimized(heading, code, minify=minify).code
    assert len(set(re.findall(r"coopmat<.*?>", output))) == 1
    glslopt.check(output, stage="comp")


@both_styles
def test_a_function_that_an_unknown_extension_takes_as_an_argument_stays_whole(minify):
    code = "float larger(float a, float idle) { return a; } shared float m; @ reduceNV(m, larger);"
    output = optimized("450 comp NV_cooperative_matrix2", code, minify=minify).code
    assert re.search(r"larger\(float \w+, ?float \w+\)", output)


def test_a_comparison_is_no_template():
    code = "uniform int a, b; out bvec2 o; @ o = bvec2(a < 1 + 1, gl_PrimitiveID < b);"
    assert "a < 2" in optimized("450 frag NV_unheard_of", code).code


@both_styles
def test_a_constant_in_an_attribute_stays(minify):
    code = """const int APART = 4; uniform int n; out float o;
        @ [[dependency_length(APART)]] for (int i = 0; i < n; i++) o += 1.0;"""
    output = optimized("450 frag EXT_control_flow_attributes", code, minify=minify).code
    assert "APART = 4" in words(output)


EXPLICIT = "450 comp EXT_shader_explicit_arithmetic_types"


@pytest.mark.parametrize(
    ("layouts", "size"),
    [
        ("const int16_t N = 8s; layout(local_size_y = N) in;", [1, 8, 1]),
        ("layout(local_size_y = int(8l)) in; layout(local_size_x = 2) in;", [2, 8, 1]),
        ("layout(local_size_y = 9 + -7 % 4) in;", None),  # drivers differ on this remainder
    ],
)
def test_a_group_size_is_known_only_if_we_can_evaluate_it(layouts, size):
    code = "shared uint s[gl_WorkGroupSize.y]; buffer B { uint o; }; @ o = gl_WorkGroupSize.y;"
    result = optimized(EXPLICIT, layouts + code)
    assert ("o = 8u" if size else "o = gl_WorkGroupSize.y") in result.code
    assert result.reflection["workgroup_size"] == size


def test_a_vertex_count_may_be_an_open_macro():
    code = "layout(vertices = N) out; patch out int n; @ n = gl_out.length();"
    assert "n = gl_out.length()" in optimized("450 tesc", code, keep_macros=["N"]).code


@pytest.mark.parametrize(
    "member", ["float b[N];", "layout(offset = N) float b;", "layout(align = N) float b;"]
)
def test_reflection_gives_no_offset_that_it_cannot_know(member):
    code = f"layout(std140) uniform B {{ float a; {member} float c; }};"
    [block] = optimized("450 vert", code, keep_macros=["N"]).reflection["blocks"]
    assert [each["offset"] for each in block["members"]] == [0, None, None] and "size" not in block
    assert block["members"][1].get("array", [None]) == [None]


def test_reflection_gives_no_size_that_it_cannot_know():
    code = """const int N = 9 + -7 % 4; layout(binding = 0) uniform sampler2D maps[N];
        layout(binding = 0) uniform atomic_uint many[N], last;"""
    found = optimized(EXPLICIT, code, keep_interface=True).reflection
    assert found["samplers"][0]["array"] == [None]
    assert [each["offset"] for each in found["uniforms"]] == [0, None]


def test_push_constants_take_the_default_order_and_not_the_default_packing():
    code = """layout(row_major, std140) uniform; layout(push_constant) uniform P { mat2 m; };
        @ gl_Position.xy = m[0];"""
    [block] = optimized("450 vert", code).reflection["blocks"]
    assert (block["packing"], block["size"], block["members"][0]["row_major"]) == (
        "std430",
        16,
        True,
    )
