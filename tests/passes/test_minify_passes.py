"""Each shortening pass on its own: what it does, and where it must hold back."""

import pytest

from tests.rewriting import (
    ES,
    WEBGL,
    assert_becomes,
    assert_unchanged,
    one_line,
    rewritten,
    run,
    source,
)

BUMP = "float g = 0.0; float bump() { return g += 1.0; }"
CLEAN = "UnusedVariableLocator,NodeRemover"


def whole(body, passes, before="", **options):
    return one_line(rewritten(body, passes, before, **options))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("float x = a * b; x -= 1.0; color = vec4(x);", "color = vec4(a * b - 1.0);"),
        ("float x = 0.5; color = u * x + v * x;", "color = u * 0.5 + v * 0.5;"),
        ("float x = a + b; if (c) color = u * x;", "if (c) color = u * (a + b);"),
        ("color = u; color *= a;", "color = u * a;"),
    ],
)
def test_a_value_goes_where_it_is_read(body, expected):
    assert_becomes(body, expected, f"VariableInliner,{CLEAN}")


@pytest.mark.parametrize(
    "body",
    [
        "float x = sin(a * b + 3.0); color = u * x + v * x;",  # longer twice than once
        "float x = g; color = u * bump() + x;",
        "float x = bump(); color = u * g + x;",
        "float x = bump(); g += x; color = u * g * g;",
        "float x = bump(); if (c) color = u * x;",
        "vec4 x = texture(tex, uv); if (uv.x > a) color = x;",
        "vec4 x = normalize(u + v); for (int i = 0; i < n; i++) color += x;",
        "g = a * b + 1.0; color = u * bump(); g = b;",
        "float x = a; for (int i = 0; i < n; i++) { x = b; if (c) break; x = 2.0; } color = u * x;",
    ],
)
def test_a_value_stays_where_moving_it_would_matter(body):
    assert_unchanged(body, "VariableInliner", BUMP)


def test_a_variable_that_raises_precision_stays():
    assert_unchanged("highp float x = a; color = vec4(x * b);", "VariableInliner", header=ES)


def test_constants_lose_their_names_only_when_short():
    constants = "const int N = 3; const vec4 K = vec4(0.11, 0.22, 0.33, 0.44);"
    body = "float t[N]; for (int i = 0; i < N; i++) t[i] = a; color = K * t[1] + K * u + K * v;"
    text = whole(body, f"ConstantInliner,{CLEAN}", constants)
    assert "t[3]" in text and "i < 3" in text and "N" not in text and text.count("K") == 4


def test_only_shorter_values_are_folded():
    body = "color = u * (2.0 * 4.0) + 1.0 / 3.0;"
    assert_becomes(body, "color = u * 8.0 + 1.0 / 3.0;", "ShortFolder")


def test_only_shorter_values_are_propagated():
    body = "float k = 0.123, s = 0.0; k += a * b; color = u * k + v * (a * b + 0.123);"
    assert whole(body, "StatementFlattener,ShortPropagator").count("a * b") == 1
    assert_unchanged("float k = 0.123; color = u * k + v * k;", "ShortPropagator")


def test_functions_are_inlined_by_length():
    functions = """
        float ball(vec4 p) { return length(p) - 1.0; }
        float wave(float x) { return sin(x * 3.7 + 0.25) * cos(x * 1.3 - 0.75) + sqrt(abs(x)); }
        float once(float x) { for (int i = 0; i < n; i++) x = sin(x); return x; }
        float leaves(float x) { for (int i = 0; i < n; i++) if (x > 1.0) return a; return b; }
    """
    body = "color = vec4(ball(u) * ball(v), wave(a) * wave(b), once(a), leaves(2.0));"
    text = whole(body, f"ShortInliner,{CLEAN}", functions)
    assert [f"float {name}(" in text for name in ("ball", "wave", "once", "leaves")] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a * (b * u.x)", "b * u.x * a"),
        ("a - (b - u.x)", "u.x - b + a"),
        ("(a - b) * -3.0", "(b - a) * 3.0"),
        ("c ? a : d ? a : b", "c || d ? a : b"),
        ("a * 0.125", "a / 8.0"),
        ("a / 8.0", "a / 8.0"),
        ("a + -0.7 * b * u.x", "a - 0.7 * b * u.x"),
        ("distance(u, v)", "length(u - v)"),
        ("min(max(a, 0.0), 1.0)", "clamp(a, 0.0, 1.0)"),
        ("min(max(a, 2.0), 1.0)", "min(max(a, 2.0), 1.0)"),
        ("a - (b + u.x)", "a - (b + u.x)"),
        ("float(n <= 4)", "float(n < 5)"),
        ("g * (a * bump())", "g * (a * bump())"),
    ],
)
def test_algebra_that_shortens(before, after):
    assert_becomes(f"color = vec4({before});", f"color = vec4({after});", "ShortAlgebra", BUMP)


def test_rounding_changes_only_with_fast_math():
    body = "color = u - (v + a);"
    assert_becomes(body, "color = u - v - a;", "ShortFastMath")


def test_algebra_leaves_a_compound_assignment_whole():
    assert_unchanged("color = u; color *= a * b;", "ShortAlgebra")


def test_lanes_are_gathered_unless_one_reads_another():
    body = "color.w = a; color.x = b; color.yz = u.xy;"
    assert_becomes(body, "color = vec4(b, u.xy, a);", "LaneGatherer")
    assert_unchanged("color.xy = u.xy; color.zw = color.xy;", "LaneGatherer")
    assert_unchanged("color.xyz = vec3(l); color.w = 300.5;", "LaneGatherer", header=ES)


def test_compound_assignments():
    body = "color = u; color = a * color; color.x = color.x + 1.0; color = m * color;"
    expected = "color = u; color *= a; color.x++; color = m * color;"
    assert_becomes(body, expected, "CompoundAssigner")
    assert_unchanged("g = g + bump(); color = u * g;", "CompoundAssigner", BUMP)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (c) color = u; else color = v;", "color = c ? u : v;"),
        ("if (!c) color = u; else color = v;", "color = c ? v : u;"),
        ("if (c) { if (d) color = u; }", "if (c && d) color = u;"),
        ("if (a < b) {} else color = u;", "if (!(a < b)) color = u;"),  # either may be NaN
        ("if (n < 2) {} else color = u;", "if (n >= 2) color = u;"),
        ("if (c) return; if (d) return; color = u;", "if (c || d) return; color = u;"),
        ("vec4 x = u; if (c) x = v; color = x;", "vec4 x = c ? v : u; color = x;"),
    ],
)
def test_branches_become_operators(body, expected):
    assert_becomes(body, expected, "BranchShortener")


def test_a_literal_does_not_take_the_precision_of_the_other_arm():
    assert_unchanged("if (c) color.x = l; else color.x = 300.5;", "BranchShortener", header=ES)


def test_structs_are_not_chosen_between():
    body = "S s; if (c) s = S(a); else s = S(b); color = vec4(s.x);"
    assert_unchanged(body, "BranchShortener", "struct S { float x; };", ES)


def test_jumps_and_their_elses():
    body = "if (c) { color = u; return; } else { float x = a; color = v * x; } color.x = b;"
    assert "else" not in whole(body, "JumpShortener").partition("return")[2]
    loop = "color = u; for (int i = 0; i < 3; i++) {{ {} }}"
    expected = loop.format("if (!c) color += v;")
    assert_becomes(loop.format("if (c) continue; color += v;"), expected, "JumpShortener")


def test_a_dead_variable_is_used_again():
    body = "float x = a; color = u * x; float y = b; color += y * y;"
    assert_becomes(body, "float x = a; color = u * x; x = b; color += x * x;", "VariableReuser")


@pytest.mark.parametrize(
    "body",
    [
        "float x = a; color = v * x; float y = b; color += y * x;",
        "float x = a; for (int i = 0; i < 3; i++) { color = v * x; float y = b; color += y; }",
        "float x = a; color = v * x; float y = b; x = a; color += y;",  # a dead store still stores
        "lowp float x = a; color = v * x; float y = b; color += y;",
        "float x = a; color = v * x; float y; y += b; color += y;",  # zero, in WebGL
    ],
)
def test_a_variable_is_not_used_again(body):
    assert_unchanged(body, "VariableReuser", header=ES)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "float x = a; color = u; float y = b; color *= x + y;",
            "float x = a, y = b; color = u; color *= x + y;",
        ),
        (
            "float x = a; color = u * x; float y = color.x; color *= y;",
            "float x = a, y; color = u * x; y = color.x; color *= y;",
        ),
        (
            "float x = a; if (n > 3) return; float y = list[n]; color = u * x * y;",
            "float x = a, y; if (n > 3) return; y = list[n]; color = u * x * y;",
        ),
    ],
)
def test_declarations_are_merged(body, expected):
    assert_becomes(body, expected, "DeclarationMerger")


def test_a_variable_that_webgl_zeroes_stays_in_its_loop():
    body = "float x = a; for (int i = 0; i < 3; i++) { float y; y += x; color += y; }"
    assert_unchanged(body, "DeclarationMerger", header=ES)


def test_loop_headers_are_filled():
    body = "int i = 0; while (true) { if (i == 3) break; if (c) color += u; i++; }"
    expected = "for (int i = 0; i != 3; i++) { if (c) color += u; }"
    assert_becomes(f"color = v; {body}", f"color = v; {expected}", "LoopShortener")


def test_a_loop_start_is_taken_out():
    loop = "i < 3; i++) color += v;"
    before, after = f"for (i = 1; {loop}", f"i = 1; for (; {loop}"
    assert_becomes(f"int i; color = u; {before}", f"int i; color = u; {after}", "LoopOpener")


def test_uniforms_keep_their_order_beside_an_array_that_may_be_overrun():
    assert "uniform float a, b, list[4];" in whole("color = u * list[1];", "GlobalMerger")
    assert "uniform float list[4];" in whole("color = u * list[n - 1];", "GlobalMerger")


def test_what_names_a_struct_of_the_loop_stays_out_of_the_step():
    body = "for (; color.x < a;) { struct S { float x; }; color.x += S(b).x; }"
    assert_unchanged(f"color = u; if (c) {body}", "LoopShortener")


def test_a_kind_that_can_only_be_stored_gets_no_variable():
    header = "#version 450\n#extension GL_EXT_shader_16bit_storage : require\nout vec4 color;"
    body = "float(float16_t(0.5)) + float(float16_t(0.5)); float(float16_t(0.5));"
    output = run(source(body, header=header), "Outliner")
    assert "float shared_value = float(float16_t(0.5));" in output


def test_what_continue_skips_stays_out_of_the_step():
    body = "color = u; for (int i = 0; i < 3; i++) { if (c) continue; color += v; }"
    assert_unchanged(body, "LoopShortener")


@pytest.mark.parametrize("step", ["LoopShortener", "DeclarationMerger", "VariableReuser"])
def test_webgl_1_loops_keep_their_headers(step):
    body = "int k = 2; color = v; for (int i = 0; i < 8; i++) { if (c) break; color += list[i]; }"
    assert_unchanged(body, step, header=WEBGL)


def test_commas_replace_braces():
    assert_becomes(
        "color = u; if (c) { color.x = a; color.y = b; }",
        "color = u; if (c) color.x = a, color.y = b;",
        "CommaJoiner",
    )
    assert_becomes(
        "color = u; if (c) color.x = a; else color.y = b;",
        "color = u; c ? (color.x = a) : (color.y = b);",
        "CommaJoiner",
    )


def test_webgl_2_gets_no_void_beside_a_comma():
    body = "color = v; if (c) { f(); color.y = b; }"
    assert_unchanged(body, "CommaJoiner", "void f() { color.x = a; }", ES)


def test_a_store_moves_into_its_one_sure_read():
    start = "float x = 0.0; color = u;"
    assert_becomes(f"{start} x = a; color += x;", f"{start} color += x = a;", "StoreEmbedder")
    for reader in ("color += x * x;", "color = c ? u * x : v;", "color += x + bump();"):
        assert_unchanged(f"{start} x = g; {reader}", "StoreEmbedder", BUMP)


def test_constructors_convert_and_cut_by_themselves():
    assert_becomes("color = vec4(float(n), u.xyz);", "color = vec4(n, u);", "ConstructorShortener")
    assert_unchanged("color = vec4(u.xy, v.yz);", "ConstructorShortener")
    assert_unchanged("color = vec4(int(a), u.yzw);", "ConstructorShortener")


def test_const_stays_only_where_it_is_needed():
    before = """const int A = 1; const int N = A + 1; const ivec2 O = ivec2(1); const float K = 0.3;
        float f(const in highp float x) { return x; }"""
    body = "float t[N]; t[0] = f(K); color = textureOffset(tex, uv, O) * t[0];"
    text = whole(body, "QualifierTrimmer", before)
    assert text.count("const") == 3 and "; float K" in text and "f(float x)" in text


def test_the_commonest_precision_becomes_the_default():
    before = (
        "uniform highp vec2 p; uniform highp vec3 q; uniform highp mat2 r; uniform highp mat3 s;"
    )
    header = "#version 300 es\nprecision mediump float; precision mediump int; uniform float a;"
    header += "out highp vec4 color;"
    text = whole("color = vec4(r * p, s * q) * a;", "PrecisionChooser", before, header=header)
    assert text.count("highp") == 1 and text.count("mediump") == 1 and "mediump float a" in text


def test_a_default_that_an_operation_leans_on_is_not_lowered():
    header = "#version 300 es\nprecision highp float; uniform bool c; out lowp vec4 color;"
    body = "color = vec4(0); if (float(c) * 300.1 > 300.0) color = vec4(1);"
    assert "precision highp float" in whole(body, "PrecisionChooser", header=header)
    assert "precision" not in whole("color = vec4(c);", "PrecisionChooser", header=header)


def test_prototypes_go():
    text = source("color = u * f(a);", "float f(float);") + "float f(float x) { return x; }"
    assert one_line(run(text, "FunctionOrderer")).count("float f(") == 1


def test_a_global_that_would_hide_a_built_in_stays_below():
    before = "float f() { return step(a, b); } uniform float step;"
    text = whole("color = u * f() * step;", "FunctionOrderer,GlobalMerger", before)
    assert text.index("step(") < text.index("float step")


def test_globals_merge_but_attributes_keep_their_order():
    text = """#version 330
        in vec4 p; uniform float s; in vec2 t; uniform mat4 m; in vec4 q; uniform float w;
        void main() { gl_Position = m * p * s + q * w + t.x; }"""
    output = one_line(run(text, "GlobalMerger", "vert"))
    assert "uniform float s, w;" in output and "in vec2 t; uniform mat4 m; in vec4 q;" in output


TURNS = " ".join(
    f"color.{lanes} *= mat2(cos({x}), sin({x}), -sin({x}), cos({x}));"
    for lanes, x in (("xy", "a"), ("yz", "b"), ("zw", "a * b"), ("xz", "v.x"))
)


def test_what_a_macro_repeats_becomes_a_function():
    assert whole(f"color = v; {TURNS}", "Outliner").count("mat2(") == 1


def test_outlining_keeps_precision_and_effects():
    mixed = TURNS.replace("(b)", "(h)").replace("(v.x)", "(l)")
    assert "mat2(cos(h)" in whole(f"color = v; {mixed}", "Outliner", header=ES)
    bumping = TURNS.replace("(b)", "(bump())")
    assert whole(f"color = v; {bumping}", "Outliner", BUMP).count("bump()") == 5


def test_a_library_gets_no_new_names():
    text = source(f"color = v; {TURNS}").replace("main", "paint")
    assert run(text, "Outliner") == run(text, 0)


def test_dead_stores_to_globals_are_left_to_the_whole_program():
    assert_becomes("float x = a; g = b; color = u;", "g = b; color = u;", "DeadStoreRemover", BUMP)
