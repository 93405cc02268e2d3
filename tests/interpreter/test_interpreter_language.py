"""Expressions, statements and calls. Expected values are worked out from the specification."""

import numpy as np
import pytest

from glslopt.interpreter import StepLimitExceeded
from tests.running import shader

N = [0, 1, 2, 3]


def results(body, declarations="", n=N):
    """`r` after the body, for each `n`. Lanes must agree with invocations that run alone."""
    program = shader(f"flat in int n; out int r; {declarations} void main() {{ r = 0; {body} }}")
    together = program.run({"n": n})["r"].tolist()
    assert [program.run({"n": each})["r"][0] for each in n] == together
    # So many that loops and functions go on with only the lanes still running.
    assert program.run({"n": n * 300})["r"].tolist() == together * 300
    return together


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(n - 7) / 2", [-3, -3, -2, -2]),
        ("2147483646 + n", [2147483646, 2147483647, -2147483648, -2147483647]),
        ("int((uint(n) - 1u) / 2147483648u)", [1, 0, 0, 0]),
        ("-8 >> n", [-8, -4, -2, -1]),
        ("int(0x80000000u >> (n + 28))", [8, 4, 2, 1]),
        ("1 << uint(n)", [1, 2, 4, 8]),
        ("~n & 3 ^ 1 | 8", [10, 11, 8, 9]),
        ("int(16777216.0 + float(n)) - 16777216", [0, 0, 2, 4]),
        ("int(16777216.0lf + n) - 16777216", N),
        ("int(-0.9 * n)", [0, 0, -1, -2]),
        ("int(bool(n) ^^ n > 1)", [0, 1, 0, 0]),
        ("int(ivec2(n, 1) == ivec2(2, 1)) + 2 * int(vec2(n, 1) != vec2(1))", [2, 0, 3, 2]),
        ("ivec4(4, 5, 6, 7).wzyx[n]", [7, 6, 5, 4]),
        ("int[](9, n, 7, 6)[n]", [9, 1, 7, 6]),
        ("ivec3(1.9, bvec2(n, 0)).y", [0, 1, 1, 1]),
        ("int(mat4(mat2(2, 3, 4, 5))[n][n])", [2, 5, 1, 1]),
        ("int(mat2(mat3(n + 1))[1].y + mat2(vec4(n))[1].x)", [1, 3, 5, 7]),
        ("int((mat3x2(1, 2, 3, 4, 5, 6) * vec3(n, 1, 0)).y)", [4, 6, 8, 10]),
        ("int((vec2(n, 1) * mat3x2(1, 2, 3, 4, 5, 6)).z)", [6, 11, 16, 21]),
        ("int((mat2(1, 2, 3, 4) * mat2(n, 1, 0, 1))[0].y)", [4, 6, 8, 10]),
        ("mat2x3(1).length() + mat2x3(1)[n & 1].length()", [5] * 4),
    ],
)
def test_expression(expression, expected):
    assert results(f"r = {expression};") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (n > 1 && ++r > 0) r += 10;", [0, 0, 11, 11]),
        ("if (n > 1 || ++r > 5) r += 10;", [1, 1, 10, 10]),
        ("int a = 0, b = 0; n < 2 ? a++ : b--; r = 10 * a + b;", [10, 10, -1, -1]),
        ("int a = n; r = a++ * 10; r += --a;", [0, 11, 22, 33]),
        ("int a; r = (a = n, a + 1);", [1, 2, 3, 4]),
        ("for (int i = 0; i < n; i++) r += i + 1;", [0, 1, 3, 6]),
        ("int i; for (i = 0; i < 9; i++) if (i == n) break; r = i;", N),
        ("for (int i = 0; i < 4; i++) { if (i == n) continue; r += i; }", [6, 5, 4, 3]),
        ("do { r++; if (n == 3) continue; r++; } while (r < n);", [2, 2, 2, 3]),
        ("while (bool more = r < n) r += int(more);", N),
        ("for (;;) { for (;;) { if (r++ >= n) break; if (r == 3) return; } r *= 10; break; }",
         [10, 20, 30, 3]),
        ("switch (n) { case 1: r += 1; default: r += 10; case 2: r += 100; break; case 3: r = 7; }",
         [110, 111, 100, 7]),
        ("switch (n) { case 0: case 2: r = 1; }", [1, 0, 1, 0]),
        ("switch (n) { case 0: int a = 5; r = a; case 1: a = 2; r += a; }", [7, 2, 0, 0]),
        ("for (int i = 0; i < 4; i++) { switch (i - n) { case 0: continue; case 1: break;"
         " default: r += 10; } r++; }", [23, 23, 23, 33]),
        ("ivec4 v = ivec4(0); v.wx = ivec2(n, 5); v.zy[n & 1] = 7; r = v.x + v.y * 10 + v.w * 100;",
         [5, 175, 205, 375]),
        ("int a[4] = int[](1, 2, 3, 4); int i = n; a[i++] *= 10; r = a[n] + i;", [11, 22, 33, 44]),
        ("int a[2][2] = {{1, 2}, {3, 4}}; a[n / 2][n % 2]++; r = a[1][0] * 10 + a[n / 2][1];",
         [32, 33, 44, 35]),
        ("mat2 m = mat2(1); m[n / 2][n % 2] = 5; r = int(determinant(m));", [5, 1, 1, 5]),
        ("vec2 v = vec2(n, 1); v *= mat2(0, 1, 1, 0); r = int(v.y);", N),
        ("float whole; r = int(4 * modf(n * 0.75, whole)) + 10 * int(whole);", [0, 3, 12, 21]),
        ("uint hi, lo; umulExtended(uint(n), 0x80000001u, hi, lo); r = int(hi * 10 + (lo & 7));",
         [0, 1, 12, 13]),
    ],
)  # fmt: skip
def test_statements(body, expected):
    assert results(body) == expected


@pytest.mark.parametrize(
    ("declarations", "body", "expected"),
    [
        ("int f(int x) { x *= 2; if (x > 2) return x; return -1; }", "int a = n; r = f(a) + a;",
         [-1, 0, 6, 9]),
        ("void f(out int a, out int b) { b = 2; a = 1; }", "f(r, r);", [2] * 4),
        ("void f(inout int a) { a += 5; r = 100; }", "r = n; f(r);", [5, 6, 7, 8]),
        ("void f(inout int a) { a = 1; if (n < 2) return; a = 2; }", "f(r);", [1, 1, 2, 2]),
        ("int i = n; void f(out int a) { i = 0; a = 9; }",
         "int v[4] = int[](1, 2, 3, 4); f(v[i]); r = v[0] * 10 + v[3];", [94, 14, 14, 19]),
        ("void f(out int a) { a = n; }", "float x; f(x); r = int(x / 2 * 4);", [0, 2, 4, 6]),
        ("int g = 0; int next() { return ++g; } int f(int a, int b) { return a * 10 + b; }",
         "if (n > 1) next(); r = f(next(), next());", [12, 12, 23, 23]),
        ("int f(int x) { return 1; } int f(float x) { return 2; }", "r = f(n) * 10 + f(1.0 * n);",
         [12] * 4),
        ("struct S { float f; ivec2 v[2]; };"
         "S make() { return S(1.5, ivec2[](ivec2(1, 2), ivec2(3, 4))); }",
         "S s[2] = S[](make(), make()); s[n / 2].v[n % 2].y = 0;"
         "r = s[1].v[1].y + make().v[n % 2].x + 10 * int(s[0] == make());", [5, 7, 15, 13]),
        ("const int base = 3; int g = base * n;", "r = g;", [0, 3, 6, 9]),
        ("int f(int x) { int s = 0; for (int i = 0; i < 9; i++) { s += i; if (s > x * x) return i;"
         " s += (s ^ i) & (s | 1) & (i << 1) & (s >> 1) & (i * s) & (s - i) & 0; } return -1; }",
         "if (n == 3) r = f(n); else if (n == 1) r = f(n + 9);", [0, -1, 0, 4]),
    ],
)  # fmt: skip
def test_calls(declarations, body, expected):
    assert results(body, declarations) == expected


def test_discard_in_a_called_function_ends_the_invocation():
    result = shader(
        "in float x; out float y; float f() { if (x < 0) discard; return x; }"
        "void main() { y = 1 + f(); }"
    ).run({"x": [-1, 2]})
    assert result.discarded.tolist() == [True, False]
    assert result["y"].tolist() == [0, 3]


def test_a_loop_that_only_discard_ends_terminates_beside_derivatives():
    result = shader(
        "in float x; out float y; void main() { while (x < 0) { y = dFdx(x); discard; } y = x; }"
    ).run({"x": [-1, 2, 3, 4]})
    assert result["y"].tolist() == [0, 2, 3, 4]


def test_the_step_limit_points_at_the_loop():
    endless = shader("out int r;\nvoid main() {\n  while (r >= 0) r ^= 1;\n}", step_limit=1000)
    with pytest.raises(StepLimitExceeded, match=r":4:3: error: still running"):
        endless.run()


def test_the_step_limit_ends_a_tree_of_calls_too():
    doubling = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}" for i in range(40))
    with pytest.raises(StepLimitExceeded):
        shader(f"void f0() {{}} {doubling} void main() {{ f40(); }}", step_limit=1000).run()


def test_deep_trees():
    assert results("r = n" + " + 1" * 15000 + ";", n=[1]) == [15001]
    chain = "".join(f"if (n == {i}) r = {-i}; else " for i in range(3000))
    assert results(f"{chain} r = 1;", n=[2999, 5000]) == [-2999, 1]


def test_more_rows_than_one_batch_holds():
    doubled = shader("in float x; out float y; void main() { y = 2 * x + gl_VertexID; }", "vert")
    x = np.arange(40001)
    assert np.array_equal(doubled.run({"x": x})["y"], 3 * x)
