"""Conditionals on macros that only the driver knows stay in the output, and mean the same."""

import re
from itertools import product

import pytest

import glslopt
from tests.checking import errors, rows, shader

PRELUDE = "uniform float u, v; out float o;\n"
CASES = r"""
    @ \n#ifdef GL_A\no = u;\n#elif GL_B > 1\no = v;\n#else\no = 0.0;\n#endif
    @ o = u\n#ifdef GL_A\n+ v\n#endif\n#ifndef GL_B\n* 2.0\n#endif\n;
    @ o = max(u,\n#if defined(GL_A) && !defined(GL_B)\nv\n#else\n1.0\n#endif\n);
    @ \n#ifdef GL_A\nif (u > v)\n#endif\no = u;
    @ if (u > v) o = u;\n#ifdef GL_A\nelse o = v;\n#endif
    @ \n#ifdef GL_A\nif (u > v) o = u; else\n#endif\no = v;
    @ if (u > v)\n#ifdef GL_A\no = u;\n#endif\no = v;
    @ if (u > v) o = u;\n#ifdef GL_A\nelse if (u > 0.0) o = 1.0;\n#endif\nelse o = v;
    @ \n#ifdef GL_A\nif (u > v) {\n#else\nif (u < v) {\n#endif\no = u; }
    @ \n#ifdef GL_A\nif (u > v) {\n#endif\no = u;\n#ifdef GL_A\n}\n#endif
    @ if (u > v) { o = u;\n#ifdef GL_A\n} else {\n#endif\no += v; }
    @ for (int i = 0;\n#ifdef GL_A\ni < 2\n#else\ni < 3\n#endif\n; i++) o += u;
    @ switch (int(u)) { case 0: o = u;\n#ifdef GL_A\nbreak; case 1:\n#endif\no += v; }
    struct S { float a;\n#ifdef GL_A\nfloat b;\n#endif\n}; uniform S s; @ o = s.a;
    uniform B {\n#ifdef GL_A\nvec2 a;\n#else\nvec3 a;\n#endif\n}; @ o = a.x;
    void f(float a\n#ifdef GL_A\n, float b\n#endif\n) {} @ f(u\n#ifdef GL_A\n, v\n#endif\n);
    #ifdef GL_A\nflat\n#endif\nin float x; @ o = x;
    #ifdef GL_A\n#define K 1.0\n#else\n#define K v\n#endif\n@ o = K * K;
    #ifdef GL_A\n#define F(x) (x * x)\n#else\n#define F sin\n#endif\n@ o = F(u);
    #ifdef GL_A\n#define ON\n#endif\n@ \n#ifdef ON\no = u;\n#endif
    #define N 1\n#ifdef GL_A\n#undef N\n#define N 2\n#endif\n@ \n#if N + GL_B == 4\no = u;\n#endif
    #ifdef GL_A\n#define T vec2\n#else\n#define T vec3\n#endif\n@ T t = T(u); o = t.x;
    #ifdef GL_A\nconst int n = 2;\n#else\nconst int n = 3;\n#endif\n@ float a[n]; o = a.length();
    #ifdef GL_A\nuniform int x;\n#else\nuniform float x;\n#endif\n@ o = x / 2;
    #ifdef GL_A\nfloat f(int x) { return u; }\n#endif\nfloat f(float x) { return v; } @ o = f(1);
    @ \n#ifdef GL_A\nfloat u = 2.0;\n#endif\no = u;
    @ float t = u;\n#ifdef GL_A\nt = v;\n#endif\no = t;
    #ifdef GL_A\n#extension GL_ARB_gpu_shader5 : enable\n#endif\n@ o = u;
"""


def settled(source, setting):
    return glslopt.optimize(source, stage="frag", level=0, defines=setting).code


@pytest.mark.parametrize("code", [code for (code,) in rows(CASES)])
def test_choosing_in_the_output_equals_choosing_in_the_input(code):
    source, _ = shader("330 frag", PRELUDE + code)
    result = glslopt.optimize(source, stage="frag", level=0)
    assert not result.diagnostics
    macros = sorted(set(re.findall(r"\bGL_[AB]\b", code)))
    outcomes = set()
    for values in product((None, "1", "2"), repeat=len(macros)):
        setting = dict(zip(macros, values, strict=True))
        outcomes.add(expected := settled(source, setting))
        assert settled(result.code, setting) == expected, setting
    assert len(outcomes) > 1


def test_an_error_in_one_arm_is_a_warning_and_the_arm_is_kept():
    result = glslopt.optimize("void main() {\n#ifdef GL_A\ngl_FragColor = absent;\n#endif\n}")
    [warning] = result.diagnostics
    assert "only when defined(GL_A)" in warning.message
    assert "gl_FragColor = absent;" in result.code


def test_errors_in_every_arm_are_an_error():
    assert errors("#ifdef GL_A\nfloat a = x;\n#else\nfloat a = y;\n#endif")


def test_a_guarded_error_directive_stays():
    code = glslopt.optimize("#ifndef GL_A\n#error needs A\n#endif\nvoid main() {}").code
    assert code.startswith("#ifndef GL_A\n#error needs A\n#endif")


def test_stage_layouts_in_different_arms_do_not_conflict():
    arms = "#ifdef GL_A\nlayout(local_size_x = 8) in;\n#else\nlayout(local_size_x = 4) in;\n#endif"
    assert not glslopt.check(shader("430 comp", arms)[0], stage="comp").diagnostics


def test_gl_es_is_open_only_without_a_version():
    source = "#ifdef GL_ES\nprecision mediump float;\n#endif\nvoid main() {}"
    assert "#ifdef GL_ES" in glslopt.optimize(source).code
    assert "#if" not in glslopt.optimize("#version 100\n" + source).code


def test_a_statement_cut_too_often_is_kept_as_text():
    terms = "".join(f"\n#ifdef GL_M{i}\n+ {i}.0\n#endif" for i in range(30))
    source, _ = shader("330 frag", f"{PRELUDE} @ float t = v; o = t {terms}\n;")
    result = glslopt.optimize(source, stage="frag")
    assert "too many conditionals" in result.diagnostics[0].message
    setting = {f"GL_M{i}": "1" if i in (3, 29) else None for i in range(30)}
    assert "o = t + 3.0 + 29.0;" in settled(result.code, setting)


def test_a_statement_with_too_many_alternatives_in_it_is_kept_as_text():
    alternative = "#ifdef GL_M{0}\nuniform int x{0};\n#else\nuniform float x{0};\n#endif\n"
    total = " + ".join(f"x{i}" for i in range(20))
    code = "".join(map(alternative.format, range(20))) + f"out float o; @ o = {total};"
    result = glslopt.optimize(shader("330 frag", code)[0], stage="frag", level=1)
    assert "too many conditionals" in result.diagnostics[0].message
    assert f"o = {total};" in settled(result.code, {f"GL_M{i}": None for i in range(20)})
