"""What would make a driver's code larger, or a reviewer object."""

import pytest

import glslopt
from tests.rewriting import (
    ES,
    assert_becomes,
    assert_unchanged,
    main_of,
    one_line,
    rewritten,
    run,
    source,
)

CLEAN = "UnusedVariableLocator,NodeRemover"
PICK = "float pick(float x) { if (x < 0.0) return a; return x * b; }"
LOOP = "for (int i = 0; i < n; i++)"


@pytest.mark.parametrize(
    ("passes", "body"),
    [
        ("BranchHoister", "if (c) color.x = a * b + 1.0; else color.y -= a * b;"),
        (
            "BranchHoister",
            "if (c) color = textureLod(tex, uv, a); else color = -textureLod(tex, uv, a);",
        ),
        ("BranchHoister", "if (c) { color = sin(u); return; } color = sin(u) * a;"),
        ("BranchHoister", "vec4 t = u; if (c) color = sin(t); t = v; color *= sin(t);"),
        ("BranchHoister", "if (c) discard; else if (d) color.x = a - b; else color.y = a - b;"),
        ("InvariantHoister", f"color = u; {LOOP} color += v * a;"),
        ("SwizzleSimplifier", "color.xyz = (m * u).xyz; color.xy += (u * m).xy;"),
        ("AlgebraicSimplifier", "color.x = clamp(dot(reflect(-u, v), v), 0.0, 1.0);"),
        ("Propagator", "color.x = sin(1.0 - a); color.y = cos(1.0 - a);"),
        ("Propagator", f"color.xy = uv * a; {'color = sin(color); ' * 17} color.zw *= uv * a;"),
        (
            "Propagator",
            "if (c) color = u; else if (sin(a) > b) color = v; else if (sin(a) > a) discard;",
        ),
        ("TemporaryFolder", f"vec4 t = texture(tex, uv); {'color = sin(color); ' * 7} color *= t;"),
        ("TemporaryFolder", "float t = c ? a : b; color = u; color.x *= t;"),
        ("VectorNarrower", "vec4 t = texture(tex, uv); color.x = t.r * t.b;"),
        (
            "LoopUnroller",
            "for (int i = 0; i < 3; i++) for (int j = 0; j < n; j++) color *= exp2(float(j + i));",
        ),
        ("LoopUnroller", "for (int i = 0; i < 3; i++) { float t = 2.0; t += a; color *= sin(t); }"),
        ("BranchJoiner", "float t = a; if (t > b) t = 0.0; if (t > b) color = u;"),
        ("BranchJoiner", "if (c) color = u; color *= a; if (c) color += v;"),
        ("BranchJoiner", "if (a < b) color = u; if (a >= b) color = v;"),
    ],
)
def test_what_does_not_pay_is_left(passes, body):
    assert_unchanged(body, passes)


@pytest.mark.parametrize(
    ("passes", "body", "expected"),
    [
        ("DeadBranchRemover", "if (a < b) {} else color = u;", "if (!(a < b)) color = u;"),
        ("DeadBranchRemover", "if (n < 2) {} else color = u;", "if (n >= 2) color = u;"),
        (
            "BranchJoiner",
            "if (c) color = u; float t; if (c) t = a; if (!c) t = b; color.x = t;",
            "float t; if (c) { color = u; t = a; } else { t = b; } color.x = t;",
        ),
        (
            "BranchJoiner",
            "if (n == 1) { float t = a; color.x = t; } if (n != 1) color = u; "
            "else { float t = b; color.y = t; }",
            "if (n == 1) { float t = a; color.x = t; float t_2 = b; color.y = t_2; } "
            "else { color = u; }",
        ),
        (
            "BranchHoister,Propagator",
            "color = v; if (c) color = sin(u); color *= sin(u);",
            "color = v; vec4 sin_u = sin(u); if (c) color = sin_u; color *= sin_u;",
        ),
        (
            "InvariantHoister",
            f"color = u; {LOOP} color += sin(v) * a;",
            f"color = u; vec4 sin_v = sin(v); {LOOP} color += sin_v * a;",
        ),
        (
            "Propagator",
            "color = vec4(sin(1.0 - a), cos(1.0 - a), tan(1.0 - a), 1.0);",
            "float one_minus_a = 1.0 - a; "
            "color = vec4(sin(one_minus_a), cos(one_minus_a), tan(one_minus_a), 1.0);",
        ),
        (
            f"Propagator,{CLEAN}",
            "color = sin(u - v); vec4 gap = u - v; color *= gap;",
            "vec4 gap = u - v; color = sin(gap); color *= gap;",
        ),
        (
            "Propagator",
            "if (n == 0 || c) return; color.x = float(n != 0); color.y = float(c);",
            "if (n == 0 || c) return; color.x = 1.0; color.y = 0.0;",
        ),
    ],
)
def test_rewrites(passes, body, expected):
    assert_becomes(body, expected, f"{passes},ConstantFolder")


@pytest.mark.parametrize(
    "body",
    [
        "if (d) { if (c) return; } color.x = float(c);",
        f"{LOOP} {{ if (c) break; color = u; }} color.x = float(c);",
        "switch (n) { case 0: if (c) break; case 1: color.x = float(c); }",
        "if (c && d) return; color.x = float(c);",
        "bool t = c; if (t) return; t = a < b; if (t) color = u;",
    ],
)
def test_a_guard_says_nothing_of_code_that_is_reached_another_way(body):
    output = rewritten(body, "Propagator")
    assert "true" not in output and "false" not in output


def test_branches_that_store_to_shared_memory_keep_their_order():
    head = "#version 450\nlayout(local_size_x = 2) in; shared float s[2];\n"
    body = "bool c = gl_LocalInvocationID.x > 0u; if (c) s[0] = 1.0; if (!c) s[1] = s[0];"
    assert run(source(body, header=head), "BranchJoiner", "comp").count("if") == 2


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("1.0 / uv", "inverse_uv"),
        ("2.0 * uv", "uv_times_2"),
        ("uv * 0.3", "uv_scaled"),
        ("abs(uv - u.xy)", "abs_uv_minus_u"),
        ("max(uv, b)", "max_uv_b"),
        ("u.xy - u.zw", "u_diff"),
        ("vec2(sin(u.y))", "sin_u_y"),
        ("(uv + a) * b + v.xy", "uv_sum"),
    ],
)
def test_a_new_variable_is_named_for_its_value(value, name):
    assert f" {name} = " in run(source(f"color = vec4({value}, {value});"), "Propagator")


@pytest.mark.parametrize(
    ("before", "body", "calls"),
    [
        (PICK, "color.xy = vec2(pick(u.x), pick(u.y));", 2),
        ("vec4 at(float x) { return sin(u * x) + v; }", "color = at(1.5) * at(2.5);", 2),
        ("vec4 at(float x) { return u * exp2(x + 1.0); }", "color = at(1.5) * at(2.5);", 0),
        (PICK, "color.xy = vec2(pick(-1.0), pick(2.0));", 0),
        ("float luma(vec4 x) { return dot(x, v); }", "color.x = luma(u) * luma(-u);", 0),
        (
            "float on(float x) { if (c) return x; return sin(x) * b; }",
            "if (c) return; color.xy = vec2(on(u.x), on(u.y));",
            0,
        ),
        (
            "vec4 tap(float x) { return texture(tex, uv + x) * b; }",
            "color = tap(a) * tap(b) + tap(a);",
            2,
        ),
    ],
)
def test_a_function_that_is_called_again_stays_unless_its_copies_fold(before, body, calls):
    name = before.split()[1].partition("(")[0]
    assert main_of(rewritten(body, 2, before)).count(f"{name}(") == calls


def test_an_inlined_result_goes_straight_to_the_users_variable():
    body = "float level = pick(u.x); color = u * level + level;"
    assert "float level; if (u.x < 0.0) level = a;" in main_of(rewritten(body, 2, PICK))


def test_a_result_is_still_rounded_on_its_way_to_a_wider_variable():
    before = "lowp float pick() { if (c) return h; return a; }"
    assert "lowp float pick_result" in rewritten(
        "highp float t = pick(); color.x = t;", "Inliner", before, ES
    )


def test_the_returns_of_a_call_that_is_returned_stay():
    before = f"{PICK} float outer(float y) {{ return pick(y + a); }}"
    output = one_line(rewritten("color.xy = vec2(outer(u.x), outer(u.y));", 2, before))
    assert "if (x < 0.0) return a; return x * b;" in output and "pick" not in output


def test_an_inlined_guard_clause_leaves_no_empty_arm():
    before = "void shade() { if (a < b) return; color = u; }"
    assert_becomes("color = v; shade();", "color = v; if (!(a < b)) color = u;", 2, before)


@pytest.mark.parametrize(
    "value",
    ["(c && d) || a < b", "(n & (1 << n)) > 0", "(n >> (n + 1)) > 0", "c ? (d ? c : d) : a < b"],
)
def test_parentheses_that_a_reader_needs_are_printed(value):
    assert f"float({value})" in run(source(f"color.x = float({value});"), 0)


def with_open_macros(body, before=""):
    text = source(body, before)
    return one_line(glslopt.optimize(text, stage="frag", keep_ifdefs=True, verify=True).code)


def test_opposite_conditionals_become_the_arms_of_one():
    code = with_open_macros("\n#if N == 1\ncolor = u;\n#endif\n#if N != 1\ncolor = v;\n#endif\n")
    assert "#if N == 1 color = u; #else color = v; #endif" in code


def test_the_members_of_a_block_keep_their_arms():
    members = "\n#if A\nvec4 p;\n#elif B\nvec3 q;\n#else\nvec2 r;\n#endif\n#if C\nint s;\n#endif\n"
    block = f"layout(std140) uniform Block {{{members}float w; }};"
    assert one_line(members) in with_open_macros("color.x = w;", block)


def test_a_statement_is_printed_once_whichever_declaration_it_means():
    before = "\n#if A\nuniform vec2 k;\n#else\nuniform vec3 k;\n#endif\n"
    assert "void main() { color.x = k.y; }" in with_open_macros("color.x = k.y;", before)
