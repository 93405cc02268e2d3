"""--keep-ifdefs: choosing a setting in the output behaves as choosing it in the input."""

import re
from itertools import product

import pytest

import glslopt
from glslopt.testing import assert_equivalent
from glslopt.tree.conditions import ALWAYS, atom, defined
from tests.checking import rows
from tests.tools import CORPUS, glslang_complaint

HEADER = "#version 330\nuniform float u, v; uniform vec3 p; out float o;\n"


def source(code):
    before, _, body = code.replace("\\n", "\n").rpartition("@")
    return f"{HEADER}{before}\nvoid main() {{\n{body}\n}}\n"


def kept(code, **options):
    return glslopt.optimize(source(code), stage="frag", keep_ifdefs=True, **options)


def main_of(result):
    return " ".join(result.code.partition("void main() {")[2].split()).removesuffix("}").strip()


def settled(text, setting):
    return glslopt.optimize(text, stage="frag", level=0, defines=setting).code


def assert_right_under_every_setting(code, values=(None, 1, 2), **options):
    text, result = source(code), kept(code, **options)
    macros, valid = sorted(set(re.findall(r"\b[ABN]\b", code))), 0
    for chosen in product(values, repeat=len(macros)):
        setting = dict(zip(macros, chosen, strict=True))
        try:
            before = settled(text, setting)
        except glslopt.GlslError:
            continue
        valid += 1
        assert_equivalent(before, settled(result.code, setting), stage="frag")
    assert valid > 1
    return result


CASES = r"""
    float t = u * v;\n#if A > 1\no = t;\n#elif defined(B)\no = -t;\n#else\no = v;\n#endif
    o = u\n#ifdef A\n+ v\n#endif\n#ifndef B\n* 2.0\n#endif\n;
    o = v;\n#ifdef A\nif (u > v) {\n#endif\no = u;\n#ifdef A\n}\n#endif
    #ifdef A\n#define B 2\n#endif\n@ o = u;\n#if B == 2\no = v;\n#endif
    #ifdef A\n#undef B\n#endif\n@ o = u;\n#ifdef B\no = v;\n#endif
    o = u;\n#ifdef A\no += v;\n#endif\n#undef A\n#ifdef A\no = 0.0;\n#endif
    #ifdef A\nfloat f() { return u; }\n#else\nint f() { return 3; }\n#endif\n@ o = f() / 2;
    float f(\n#ifdef A\nfloat x\n#endif\n) { return u; } @ o = f(\n#ifdef A\nv\n#endif\n);
    #if A == 1\nvec2 t = p.xy;\n#endif\n#if A == 2\nvec3 t = p;\n#endif\n@ o = length(t);
    struct S { float a;\n#ifdef A\nfloat b;\n#endif\n}; uniform S s; @ S t = s; t.a += u; o = t.a;
    struct S { float a;\n#ifdef A\nfloat b;\n#endif\n}; @ o = S(u\n#ifdef A\n, v\n#endif\n).a;
    #ifndef N\nconst float N = 0.5;\n#endif\n@ o = u * N + N;
    #if N > 0\nuniform float w[N];\n#endif\n@ o = u;\n#if N > 0\no = w[N - 1] / N;\n#endif
    float t = u; o = v;\n#ifdef A\nt = sin(v);\n#endif\nt = cos(t);\n#ifdef B\no = t;\n#endif
    float t = sin(u); o = v; for (int i = 0; i < 3; i++) {\n#ifdef A\no += t;\n#endif\nt *= v; }
    float t = sin(u); if (u > v) {\n#ifdef A\nt = v;\n#endif\n} o = t;
"""


@pytest.mark.parametrize("minify", [False, True])
@pytest.mark.parametrize("code", [code for (code,) in rows(CASES)])
def test_every_setting(code, minify):
    assert not assert_right_under_every_setting(code, minify=minify).diagnostics


@pytest.mark.parametrize(
    ("code", "expected"),
    rows(r"""
    #ifndef GUARD\n#define GUARD\n#ifndef K\n#define K 2.0\n#endif\n#endif\n@ o = K; :: o = 2.0;
    #define B\n@\n#if defined(B) && defined(A)\no = u;\n#endif :: #ifdef A o = u; #endif
    \n#if A > 2\n#if A > 1\no = u;\n#endif\n#endif :: #if A > 2 o = u; #endif
    \n#ifdef A\no = u * 1.0;\n#else\no = u;\n#endif :: o = u;
    float t = sin(u);\n#ifdef A\no = t * t;\n#endif :: #ifdef A float t = sin(u); o = t * t; #endif
    float t = 2.0;\n#ifdef A\no = t * 3.0;\n#endif :: #ifdef A o = 6.0; #endif
    """),
)
def test_rewrites(code, expected):
    assert main_of(kept(code)) == expected


def test_d_and_u_settle_a_macro():
    code = r"\n#if defined(A) && !defined(B) && defined(C)\no = u;\n#endif"
    assert main_of(kept(code, defines={"A": 1, "B": None})) == "#ifdef C o = u; #endif"


def test_a_condition_that_an_inlined_function_repeats_goes():
    code = r"""float f() {\n#ifdef A\nreturn u;\n#else\nreturn v;\n#endif\n}
        @\n#ifdef A\no = f();\n#endif"""
    assert main_of(kept(code)) == "#ifdef A o = u; #endif"


@pytest.mark.parametrize(
    "default",
    [
        r"#ifndef N\n#define N 3\n#endif",
        r"#ifndef N\n#define N (1 + 2)\n#endif",
        r"#ifndef N\n#define N 3\n#define OTHER\n#endif",
    ],
)
def test_a_kept_macro_with_a_default(default):
    code = rf"""{default}\nuniform float w[N]; @ o = 0.0; for (int i = 0; i < N; i++) o += w[i];
        \n#ifdef OTHER\no *= u;\n#endif"""
    result = assert_right_under_every_setting(code, (None, 1, 5), keep_macros=["N"])
    assert "w[N]" in result.code and not result.diagnostics


def test_keep_macro_opens_only_that_one():
    text = source(r"#define K 0.5\n@ o = u * K * 1.0;\n#ifdef A\no = v;\n#endif")
    result = glslopt.optimize(text, stage="frag", keep_macros=["K"])
    assert main_of(result) == "o = u * K;"
    assert result.code.startswith("#version 330\n#ifndef K\n#define K 0.5\n#endif\n")


def test_d_gives_a_kept_macro_its_type():
    result = kept("o = u * K + 1.0 * v;", keep_macros=["K"], defines={"K": "0.5"})
    assert (main_of(result), result.diagnostics) == ("o = u * K + v;", ())


def test_a_value_of_unknown_type_keeps_only_its_statement():
    result = kept("float t = u * 1.0; o = t * K * 1.0; o += v * 1.0;", keep_macros=["K"])
    assert main_of(result) == "float t = u; o = t * K * 1.0; o += v;"
    assert "'K' is set at run time" in result.diagnostics[0].message


def test_an_invalid_arm_keeps_what_it_names_and_the_rest_is_optimized():
    code = r"""float twice(float x) { return x + x; }
        @ vec3 t = p * 1.0; o = t.x;\n#ifdef A\no = twice(absent(t.yz));\n#endif"""
    result = kept(code)
    assert main_of(result) == "vec3 t = p; o = p.x; #ifdef A o = twice(absent(t.yz)); #endif"
    assert "float twice(float x)" in result.code
    assert (result.stats.conditionals, result.stats.kept_as_text) == (1, 1)
    assert "open conditionals: 1, kept as text: 1" in str(result.stats)


def test_an_arm_of_garbled_text_becomes_an_error_and_its_function_is_optimized():
    code = "o = u * 1.0;\n#ifdef A\no = \x1b v;\n#endif"
    assert main_of(kept(code)).startswith("o = u; #ifdef A #error")
    assert kept(code).stats.kept_as_text == 0
    assert "o = $ { scale };" in kept(r"#ifdef A\no = ${scale};\n#endif").code.replace("\n", " ")
    with pytest.raises(glslopt.GlslError, match=r"U\+001B"):
        kept("o = \x1b v;")


@pytest.mark.parametrize(
    ("functions", "is_typed"),
    [
        ("float f(float x, const int n) { return x + float(n); }", True),
        ("float f(float x, float n) { return x + n; }", False),
        ("float f(float x, int n) { return x; } float f(float x, float n) { return n; }", False),
    ],
)
def test_a_macro_is_an_int_where_only_an_int_can_be_passed(functions, is_typed):
    code = rf"{functions} @ o = v;\n#ifdef N\nf(v, N); o = f(u, N);\n#endif"
    assert kept(code).stats.kept_as_text == (not is_typed)
    assert_right_under_every_setting(code)


def test_a_macro_that_makes_the_file_invalid_is_refused_by_the_output_too():
    code = r"#ifdef A\n#define K 1.0\n#endif\n#define K 2.0\n@ o = K;\n#ifdef A\no = x;\n#endif"
    result = kept(code)
    assert main_of(result) == "o = 2.0;"
    with pytest.raises(glslopt.GlslError, match="A must not be defined"):
        settled(result.code, {"A": 1})


def test_an_open_macro_that_becomes_a_name_is_an_error():
    with pytest.raises(glslopt.GlslError, match="settle it with -U A"):
        kept(r"#ifdef A\n#undef A\n#endif\nuniform float A; @ o = A;")


def test_minifying_takes_no_name_that_a_macro_has():
    tests = "".join(rf"\n#ifdef {name}\no += first;\n#endif" for name in "abcdefinrtxyz")
    result = kept(
        f"float first = sin(u), second = cos(v); o = first / second + second; {tests}", minify=True
    )
    assert settled(result.code, dict.fromkeys("abcdefinrtxyz", 1))
    assert not re.search(r"float [abcdefinrtxyz]\b", result.code)


@pytest.mark.outside
def test_a_file_with_no_version_may_test_for_one():
    text = """#if __VERSION__ >= 130\n#define read texture\nout vec4 color;\n#else
        #define read texture2D\n#define color gl_FragColor\n#endif
        uniform sampler2D s; void main() { color = read(s, vec2(0.5)) * 1.0; }"""
    result = glslopt.optimize(text, stage="frag", keep_ifdefs=True)
    assert not result.diagnostics and "1.0" not in result.code
    for version in (110, 330):
        assert glslang_complaint(f"#version {version}\n{result.code}", "frag") is None


def test_comparisons_of_one_macro_are_reasoned_about_together():
    assert not (atom("M == 1") & atom("M == 2")).is_possible
    assert atom("M > 2").implies(atom("M") & defined("M"))
    assert (atom("M < 1") & ~defined("M")).is_possible
    assert (atom("M >= 4") & defined("A") & ~defined("B")).example() == {"M": 4, "A": 1, "B": None}


def test_minimizing_keeps_the_test_that_makes_a_comparison_valid():
    a, b, guarded = defined("A"), defined("B"), defined("M") & atom("M > 1")
    assert ((a & b) | (a & ~b)).minimized() == a
    assert ((guarded & a) | (guarded & ~a)).minimized() == guarded
    assert (a | ~a).minimized() == ALWAYS


@pytest.mark.outside
def test_the_uber_shader_is_modelled_whole_and_valid_either_way():
    text = (CORPUS / "uber.frag").read_text()
    switches = set(re.findall(r"#ifdef (\w+)", text))
    result = glslopt.optimize(text, stage="frag", keep_ifdefs=True, keep_macros=["LIGHT_COUNT"])
    assert (len(switches), result.stats.kept_as_text, result.diagnostics) == (40, 0, ())
    assert result.code.count("struct Surface") == result.code.count("uniform Material") == 1
    for on in (sorted(switches)[::2], sorted(switches)[1::2]):
        lines = "".join(f"#define {name}\n" for name in on)
        assert glslang_complaint(result.code.replace("\n", f"\n{lines}", 1), "frag") is None


def test_verifying_reaches_every_arm_with_values_too():
    code = r"""#if N > 2\nuniform float w[N];\n#endif
        @ o = u * K;\n#if N > 2\no += w[N - 1];\n#elif defined(A)\no = v;\n#endif"""
    verdict = kept(code, keep_macros=["K"], defines={"K": "1.5"}, verify=True).verdict
    assert (verdict.settings, verdict.gaps) == (3, ())


class DropsLastArms(glslopt.Transformer):
    def leave_variant(self, node):
        return node.replace(arms=node.arms[:1])


def test_verifying_reports_the_setting_with_a_difference(monkeypatch):
    monkeypatch.setattr("glslopt.driver.levels.optimizing_passes", lambda *_: [DropsLastArms()])
    with pytest.raises(glslopt.GlslError, match="at fault: DropsLastArms\n  macros: -DN=5\n"):
        kept(r"o = 0.0;\n#ifdef A\no = u;\n#elif N == 5\no = v;\n#endif", verify=True)
