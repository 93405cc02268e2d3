"""The -O2 passes, one at a time. Each rewrite is also run against its input."""

import pytest

from glslopt import passes
from tests.rewriting import assert_becomes, assert_unchanged, main_of, one_line, rewritten

CLEAN = "UnusedVariableLocator,NodeRemover"
GLOBAL = "float g = 0.0; float bump() { g += 1.0; return g; }"
LOOP = "for (int i = 0; i < n; i++)"

BECOMES = {
    "StatementFlattener": [
        ("{ float x = a, y = x; color.x = y; }", "float x = a; float y = x; color.x = y;"),
        ("float x; color.x = x = a, color.y = x;", "float x; x = a; color.x = x; color.y = x;"),
        ("const float x = a; color.x = x;", "float x = a; color.x = x;"),
    ],
    "ConstantFolder": [
        ("color.x = a * (2.0 * 3.0) + cos(0.0);", "color.x = a * 6.0 + 1.0;"),
        (
            "color = vec4(vec2(1, 2) * mat2(2.0), 7 / 2, -7 >> 1);",
            "color = vec4(2.0, 4.0, 3.0, -4.0);",
        ),
        ("color.x = float(2147483647 + 2 < 0);", "color.x = 1.0;"),
        ("color.x = 16777216.0 + 1.0 - 16777216.0;", "color.x = 0.0;"),
        ("color = vec4(1.0, 1.0, 1.0, 1.0) * float(list.length());", "color = vec4(4.0);"),
    ],
    f"Propagator,{CLEAN}": [
        ("vec4 t = u; t.z = 2.0; color.x = t.x * t.z;", "color.x = u.x * 2.0;"),
        ("float x = 1.0; if (c) x = 1.0; color.x = x;", "color.x = 1.0;"),
        ("float t[2]; t[0] = a; t[1] = b; color.x = t[1];", "color.x = b;"),
        ("float x = a; if (c) { x = b; return; } color.x = x;", "if (c) return; color.x = a;"),
        ("if (a < b) color.x = float(a < b);", "if (a < b) color.x = float(true);"),
        ("float s = 0.0; s += a; color.x = s;", "color.x = a;"),
        (
            "float t = clamp(a, 0.0, 1.0); color.x = clamp(t * t, 0.0, 1.0);",
            "float t = clamp(a, 0.0, 1.0); color.x = t * t;",
        ),
        ("color = u * vec4(2.0, 2.0, 2.0, 1.0);", "color = vec4(u.xyz * vec3(2.0), u.w);"),
        (
            "color.x = dot(u, v); color.y = dot(v, u) + a;",
            "float u_dot_v = dot(u, v); color.x = u_dot_v; color.y = u_dot_v + a;",
        ),
        (
            "color.x = texture(tex, uv).x; if (c) color.y = texture(tex, uv).y;",
            "vec4 tex_texel = texture(tex, uv); color.x = tex_texel.x; if (c) "
            "color.y = tex_texel.y;",
        ),
        (
            "vec4 t = u * v; color = t; color.x = u.y * v.y;",
            "vec4 t = u * v; color = t; color.x = t.y;",
        ),
    ],
    "SwizzleSimplifier": [
        ("color.x = (u * v + a).y;", "color.x = u.y * v.y + a;"),
        ("color = vec4(u.x, u.y, vec2(u.z, 1.0));", "color = vec4(u.xyz, 1.0);"),
        ("color.xyz = vec3(u) * vec3(a);", "color.xyz = u.xyz * a;"),
        ("color = vec4(a) * vec4(b);", "color = vec4(a * b);"),
        ("color = u.wzyx.wzyx;", "color = u;"),
        ("color.x = vec3(a, b, 1.0)[1];", "color.x = b;"),
        ("color.x = (u * m).z;", "color.x = dot(u, m[2]);"),
        ("color.x = float(lessThan(u, v).y);", "color.x = float(u.y < v.y);"),
    ],
    "AlgebraicSimplifier": [
        ("color.x = a * 1.0 + -b / 4.0;", "color.x = a - b * 0.25;"),
        ("color = u; color *= 1.0; color /= 2.0;", "color = u; color *= 0.5;"),
        ("color.x = float(n * 0 + (n + 1) + 2);", "color.x = float(n + 3);"),
    ],
    "FastMath": [
        ("color = m * m * u;", "color = m * (m * u);"),
        ("color = u * a * b;", "color = u * (a * b);"),
        ("color.x = pow(a, 2.0) / 5.0;", "color.x = a * a * 0.2;"),
        ("color = u * v + u * a;", "color = u * (v + a);"),
    ],
    "DeadBranchRemover,StatementFlattener": [
        ("if (false) color = u; else color = v;", "color = v;"),
        ("color = true ? u : v; while (false) color = v;", "color = u;"),
        ("do { color = u; } while (false);", "color = u;"),
        ("color = u; for (int i = 4; i < 2; i++) color = v;", "color = u;"),
        (
            "switch (1) { case 0: color = v; case 1: color = u; case 2: color.x = a; "
            "break; default: discard; }",
            "color = u; color.x = a;",
        ),
        ("if (!c) color = u; else color = v;", "if (c) color = v; else color = u;"),
    ],
    "UnreachableCodeRemover": [
        ("color = u; return; color = v;", "color = u;"),
        (f"color = u; {LOOP} {{ color += v; continue; }}", f"color = u; {LOOP} color += v;"),
        (
            "switch (n) { case 0: break; color = v; default: color = u; }",
            "switch (n) { case 0: break; default: color = u; }",
        ),
    ],
    "DeclarationSinker": [
        (
            "float t; color = u; if (c) { t = a; color.x = t; }",
            "color = u; if (c) { float t = a; color.x = t; }",
        ),
        (f"float t; {LOOP} {{ t = a; color.x = t; }}", f"{LOOP} {{ float t = a; color.x = t; }}"),
    ],
    "TemporaryFolder": [
        ("vec4 h = u + v; color = normalize(h);", "color = normalize(u + v);"),
        ("float t = a + b; color.x = t * a;", "color.x = (a + b) * a;"),
    ],
    f"DeadLaneRemover,VectorNarrower,DeclarationSinker,{CLEAN}": [
        (
            "vec4 t = u * v; vec4 w = t + u; color.x = w.y * w.y;",
            "float t = u.y * v.y; float w = t + u.y; color.x = w * w;",
        ),
        (
            "vec4 t = texture(tex, uv); color.xy = t.yx;",
            "vec2 t = texture(tex, uv).xy; color.xy = t.yx;",
        ),
        ("color = u * v; color.w = 1.0;", "color.xyz = u.xyz * v.xyz; color.w = 1.0;"),
    ],
    "Vectorizer": [
        ("color.x = u.x * a; color.y = u.y * a;", "color.xy = u.xy * a;"),
        (
            "color.xy = vec2(sin(u.z) + 1.0, sin(u.w) + 2.0);",
            "color.xy = vec2(sin(u.zw) + vec2(1.0, 2.0));",
        ),
    ],
    "StoreGatherer": [
        ("color.w = 1.0; color.xyz = u.xyz * a;", "color = vec4(u.xyz * a, 1.0);"),
        (
            "mat2 t; t[1] = uv; float k = a * b; t[0] = u.xy * k; color.xy = t * uv;",
            "mat2 t; float k = a * b; t = mat2(u.xy * k, uv); color.xy = t * uv;",
        ),
    ],
    "VectorSplitter": [
        (
            "vec3 t; t.xy = uv; t.z = dot(t.xy, t.yx); color.xyz = t;",
            "vec2 t_xy; float t_z; t_xy = uv; t_z = dot(t_xy, t_xy.yx); "
            "color.xyz = vec3(t_xy, t_z);",
        ),
    ],
    "ProductRecognizer": [
        ("color.xyz = u.yzx * v.zxy - u.zxy * v.yzx;", "color.xyz = cross(u.xyz, v.xyz);"),
        ("color = m[0] * u.x + m[1] * u.y + u.z * m[2] + m[3] * u.w;", "color = m * u;"),
    ],
    "BranchHoister": [
        (
            "if (c) color.x = a / b + 1.0; else color.y = u.x - a / b;",
            "float a_over_b = a / b; "
            "if (c) color.x = a_over_b + 1.0; else color.y = u.x - a_over_b;",
        ),
    ],
    "AggregateSplitter": [
        (
            "float t[2] = float[2](a, b); color.x = t[0] + t[1];",
            "float t_0 = a; float t_1 = b; color.x = t_0 + t_1;",
        ),
        (
            "struct S { float x; int k; }; S s; s.x = a; S r = s; color.x = r.x;",
            "struct S { float x; int k; }; float s_x; int s_k; s_x = a; "
            "float r_x = s_x; int r_k = s_k; color.x = r_x;",
        ),
    ],
    "InvariantHoister": [
        (
            f"color = u; {LOOP} color += normalize(v) * float(i);",
            f"color = u; vec4 v_dir = normalize(v); {LOOP} color += v_dir * float(i);",
        ),
        (
            f"color = u; {LOOP} {{ float k = a * b; color *= k; }}",
            f"color = u; float k = a * b; {LOOP} color *= k;",
        ),
    ],
    f"LoopUnroller,StatementFlattener,ConstantFolder,{CLEAN}": [
        (
            "color = u; for (int i = 1; i < 3; i++) color.x *= exp2(float(i));",
            "color = u; color.x *= 2.0; color.x *= 4.0;",
        ),
    ],
}

UNCHANGED = {
    "ConstantFolder": [
        "color = vec4(a / (1.0 / 0.0), sqrt(-1.0), 1e30 * 1e30, 1e-30 * 1e-12);",
        "color.x = float(1 / 0 + (1 << 40));",
        "const float PI = 3.14; color.x = a * PI;",
        "color.x = float(gl_MaxDrawBuffers * 2);",
    ],
    "Propagator": [
        "float x = a; if (c) x = b; color.x = x;",
        f"float x = 1.0; {LOOP} {{ color.x = x; x = a; }}",
        "float x = a * b; color.x = sin(x); x += 1.0; color.y = sin(x);",
        "vec4 t = u * v; t[n] = 0.0; color = t;",
        "if (c) color.x = a / b; color.y = a / b;",
        "color.x = c ? a / b : 0.0; color.y = a / b;",
        "float x = 1.0; switch (n) { case 0: x = 2.0; case 1: color.x = x; }",
        "int i = 7; if (c) color.x = list[i];",
        "color.x = clamp(a * a, 0.0, 1.0);",
    ],
    "SwizzleSimplifier": ["color.x = normalize(u).x;", "color.x = vec2(a, bump()).x;"],
    "AlgebraicSimplifier": [
        "color = vec4(a * 0.0, a - a, a / 3.0, a * 2.0 * 3.0);",
        "color.x = float(int(bump()) * 0);",
        "color.x = float(!(a < b));",
        "color = (m * 1.0) * u + mat4(1.0) * v;",
    ],
    "DeadBranchRemover": ["do { if (c) break; color = u; } while (false);"],
    "UnreachableCodeRemover": ["if (c) { discard; color = u; }"],
    "DeclarationSinker": [f"float t; {LOOP} {{ if (i > 0) color.x = t; t = a; }}"],
    "TemporaryFolder": [
        "float t = g * a; bump(); color.x = t;",
        "float t = g * a; color.x = bump() + t;",
        "float t = bump(); color.x = g + t;",
        "float t = dFdx(uv.x); color.x = uv.y > a ? t : b;",
        "float t = dFdx(uv.x); if (uv.y > a) discard; color.x = t;",
        "vec4 t = texture(tex, uv); if (uv.y > a) return; color = t;",
        f"float t = a * b; {LOOP} color.x += t;",
    ],
    "Vectorizer": ["color.x = color.y * a; color.y = color.x * a;"],
    "StoreGatherer": [
        "color.xy = vec2(g); bump(); color.zw = vec2(g);",
        "color.xy = uv; color.zw = color.xy;",
        "color.xy = uv; if (c) return; color.zw = uv;",
        "color.xy = dFdx(uv); if (uv.x > a) discard; color.zw = uv;",
    ],
    "VectorSplitter": [
        "vec3 t; t.xy = uv; t.yz = uv; color.xyz = t;",
        "vec2 t; t.x = a; t.y = b; color.x = t[n & 1];",
        "vec3 t; t.xy = uv; t.z = a; t *= b; color.xyz = t;",
    ],
    "ProductRecognizer": [
        "color.xyz = u.yzx * v.zxy - u.zxy * v.zxy;",
        "color.xyz = u.xyz * v.x + u.yzw * v.y + u.zzz * u.z;",
    ],
    "BranchHoister": [
        "if (c) { bump(); color.x = g * a; } else color.y = g * a;",
        "if (c) color.x = a * b; else { if (d) return; color.y = a * b; }",
        "if (uv.x > a) color = texture(tex, uv); else color = -texture(tex, uv);",
    ],
    "AggregateSplitter": [
        "float t[2] = float[2](a, b); color.x = t[n];",
        "float t[2] = float[2](a, b); t = float[2](t[1], t[0]); color.x = t[0];",
    ],
    "InvariantHoister": [
        f"{LOOP} {{ if (c) color += normalize(v); }}",
        f"{LOOP} color *= v * list[n];",
        f"{LOOP} {{ color *= v * g * g; bump(); }}",
    ],
    "LoopUnroller": [
        "for (int i = 0; i < 4; i++) color += texture(tex, uv * list[i]);",
        "for (int i = 0; i < 2; i++) { if (c) break; color.x *= exp2(float(i)); }",
        "for (int i = 0; i < 6; i++) { if (i < 4) color.x += list[i]; }",
        "for (int i = 0; i < 4; i++) { color.x *= exp2(float(i)); i++; }",
    ],
}


@pytest.mark.parametrize(
    ("passes", "body", "expected"), [(p, *case) for p, cases in BECOMES.items() for case in cases]
)
def test_rewrites(passes, body, expected):
    assert_becomes(body, expected, passes)


@pytest.mark.parametrize(
    ("passes", "body"), [(p, b) for p, bodies in UNCHANGED.items() for b in bodies]
)
def test_what_is_not_safe_or_does_not_pay_is_left(passes, body):
    assert_unchanged(body, passes, GLOBAL)


def test_a_specialization_constant_is_not_a_constant():
    header = (
        "#version 450\nlayout(constant_id = 0) const int K = 2; layout(location = 0) "
        "out vec4 color;"
    )
    assert_unchanged(
        "const int twice = K * 2; if (twice > 3) color = vec4(K * 2 + 1);", 2, header=header
    )


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        (
            "float sq(float x) { return x * x; }",
            "color.x = sq(a + b);",
            "float x = a + b; color.x = x * x;",
        ),
        (
            "vec4 look(sampler2D s, vec2 p) { p *= a; return texture(s, p); }",
            "color = look(tex, uv);",
            "color = texture(tex, uv * a);",
        ),
        (
            "void swap(vec2 from, out vec2 to) { to.x = from.y; to.y = from.x; }",
            "vec2 p = u.xy; swap(p, p); color = p.xyxy;",
            "color = u.yxyx;",
        ),
        (
            "float pick(float x) { if (x < 0.0) return a; return b; }",
            "color.x = pick(u.x);",
            "float pick_result; if (u.x < 0.0) pick_result = a; else pick_result = b; "
            "color.x = pick_result;",
        ),
        (
            "float level; float lift(inout float p) { p += 5.0; return level; }",
            "level = a; color.x = lift(level); color.y = level;",
            "color.x = a; color.y = a + 5.0;",
        ),
        (
            "float scaled(float x) { float t = x * a; return t * t; }",
            "float a = b * b; color.x = scaled(a) + a;",
            "float a_2 = b * b; float t = a_2 * a; color.x = t * t + a_2;",
        ),
    ],
)
def test_inlining(before, body, expected):
    assert_becomes(body, expected, 2, before)


def test_a_return_from_nested_loops_is_inlined_with_a_flag():
    before = (
        f"int find(int k) {{ {LOOP} for (int j = 0; j < 3; j++) if (i * j == k) return i; "
        f"return -1; }}"
    )
    output = rewritten("color.x = float(find(4));", 2, before)
    assert "find(" not in output and "find_done" in output


@pytest.mark.parametrize(
    "body",
    ["color.x = g + bump();", "color.x = c ? bump() : a;", "while (bump() < a) color.x = g;"],
)
def test_a_call_does_not_move_past_what_it_affects(body):
    assert_unchanged(body, "Inliner", GLOBAL)


def test_a_callee_cannot_bring_a_later_global_above_its_declaration():
    text = (
        "float late(); float early() { return late() + late(); } uniform float k; "
        "float late() { float t = k; return t * t; }"
    )
    assert "k * k" in main_of(rewritten("color.x = early();", 2, text))


def test_a_function_that_stays_is_specialized_and_trimmed():
    before = "float f(float x, float k, float spare) { color += x * k; return x; }"
    output = one_line(
        rewritten("color = u; f(a, 3.0, b); f(b, 3.0, a);", f"SignatureTrimmer,{CLEAN}", before)
    )
    assert "void f(float x) { float k = 3.0; color += x * k; return; }" in output
    assert "f(a); f(b);" in output


def test_globals_become_constants_and_locals():
    before = (
        "float k = 2.0; float scratch; float total = 0.0; void add(float x) "
        "{ scratch = x * k; total += scratch; color.x = total; }"
    )
    output = one_line(rewritten("add(a); add(b);", "GlobalLocalizer", before))
    assert "const float k = 2.0; float total = 0.0; void add(float x) { float scratch;" in output


def test_an_unused_inout_parameter_stays_if_copying_it_back_matters():
    before = "float f(inout vec2 spare) { color = u; return a; }"
    assert_unchanged("color = v; f(color.zx); color.y += f(color.xw);", "SignatureTrimmer", before)


def test_propagation_settles_on_an_element_whose_lanes_are_equal():
    body = "vec4 t[2]; t[0] = sin(u.yyyy); color = t[0];"
    assert "vec4(vec4" not in rewritten(body, "Propagator")


def test_a_shared_value_may_turn_out_to_have_only_constant_operands():
    body = "if (a < b) color.x = float(a < b && true && (a < b && true));"
    assert main_of(rewritten(body, "Propagator")).count("a < b") == 1


@pytest.mark.parametrize(
    "body",
    [
        "color.x = float((g < 0.5 ? (g = 1.0) > 0.5 : true) && g < 0.5);",
        "color.x = twice() + (g += 1.0) + twice();",
        "vec3 t = vec3(same(), g += 1.0, same()); color.xy = t.xz * b;",
    ],
)
@pytest.mark.parametrize("steps", ["GlobalLocalizer,Propagator", "Inliner,Propagator", 2])
def test_one_node_in_two_places_has_two_values_across_a_store(body, steps):
    helpers = "float twice() { return g * 2.0; } float same() { return g; }" * ("()" in body)
    assert "void main" in rewritten(f"g = a; {body}", steps, f"float g; {helpers}")


def test_a_pass_is_found_by_its_name_and_nothing_else_is():
    assert passes.DeadBranchRemover.__module__ == "glslopt.passes.control.dead_branch_remover"
    assert not any(hasattr(passes, name) for name in ("Missing", "Returns", "A.B", "lambda"))


@pytest.mark.parametrize("steps", [1, 2])
def test_a_link_that_looks_dead_on_the_first_look_at_a_loop_stays(steps):
    loop = "for (;;) { if (++i > 2) break; t = color.w = a; }"
    body = f"color = u; int i = 0; float t = 0.0; {loop} color.z = t;"
    assert "color.w = a" in rewritten(body, steps)
