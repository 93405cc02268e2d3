import math
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glslopt
from glslopt import NodeGatherer, nodes
from glslopt.backends.glsl.literals import spell_constant
from glslopt.language.types import DOUBLE, FLOAT, INT
from tests.rewriting import assert_becomes, main_of, run, source


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("x = ((a) + (b * a));", "x = a + b * a;"),
        ("x = a - (b - a) - (a + b);", "x = a - (b - a) - (a + b);"),
        ("x = (a + b) * -(a * b);", "x = (a + b) * -(a * b);"),
        ("x = - -a + +(+b) - -1.0;", "x = -(-a) + +(+b) - -1.0;"),
        ("x = a - --x + x++;", "x = a - --x + x++;"),
        ("x = (c ? d : c) ? a : (c ? a : b);", "x = (c ? d : c) ? a : c ? a : b;"),
        ("c ? x = a : (x = b);", "c ? (x = a) : (x = b);"),
        ("x = max((x = a, b), a);", "x = max((x = a, b), a);"),
        ("x = (u + v).x + (1.0).x;", "x = (u + v).x + (1.0).x;"),
        ("x = u.rgb.g + v.stp[1];", "x = u.rgb.g + v.stp[1];"),
        ("x = float(017 + 0xFF + int(3U));", "x = float(15 + 0xFF + int(3u));"),
        ("x = 1. + .5f + 25e-1 + 1e10 + 1e-7;", "x = 1.0 + 0.5 + 2.5 + 1e10 + 1e-7;"),
        ("x = a * 2 + n / a + pow(a, n);", "x = a * 2.0 + n / a + pow(a, float(n));"),
        ("if (c) { if (d) x = a; } else x = b;", "if (c) { if (d) x = a; } else { x = b; }"),
        ("if (c) x = a; else { if (d) x = b; }", "if (c) x = a; else if (d) x = b;"),
        ("for (;;) break;", "for (;;) break;"),
        ("do x++; while (x < a);", "do { x++; } while (x < a);"),
        ("while (bool more = x < a) x++;", "while (bool more = x < a) x++;"),
    ],
)
def test_statements(written, printed):
    output = run(source(f"float x = a; {written}"), 0)
    assert main_of(output) == f"float x = a; {printed}"
    assert run(output, 0) == output


def read_back(text):
    program = glslopt.parse(f"#version 450\nconst double x = {text};")
    [constant] = NodeGatherer(nodes.Constant).gather(program)
    return constant.value


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 0x7F7FFFFF))
def test_a_float_reads_back_to_the_same_bits(bits):
    [value] = struct.unpack("f", struct.pack("I", bits))
    assert read_back(spell_constant(value, FLOAT)) == value


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(min_value=0, allow_infinity=False))
def test_a_double_reads_back_to_the_same_bits(value):
    assert read_back(spell_constant(abs(value), DOUBLE)) == value


def test_literals_at_the_ends_of_their_range():
    assert read_back(spell_constant(-(2**31), INT)) == -(2**31)
    assert read_back(spell_constant(math.inf, FLOAT)) == math.inf
    assert spell_constant(-0.0, FLOAT) == "-0.0"


def test_licence_comments_stay_below_the_version():
    text = (
        "// Copyright Zoë\n// MIT\n#version 300 es\n// helper\n"
        "/* SPDX-License-Identifier: 0BSD */\nvoid main() {}"
    )
    output = glslopt.optimize(text, stage="vert").code
    head = "#version 300 es\n// Copyright Zoë\n// MIT\n\n/* SPDX-License-Identifier: 0BSD */\n\n"
    assert output == head + "void main() {\n}\n"
    assert glslopt.optimize(output, stage="vert").code == output


def test_a_label_is_never_left_last_in_its_switch():
    body = "float x; switch (n) { case 0: color = u; default: x = a; }"
    assert_becomes(body, "switch (n) { case 0: color = u; default: break; }", 1)


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        (
            "",
            "float t = a; { float t = b; color.x = t; } color.y = t;",
            "float t = a; float t_2 = b; color.x = t_2; color.y = t;",
        ),
        (
            "",
            "{ float a = b; color.x = a; } color.y = a;",
            "float a_2 = b; color.x = a_2; color.y = a;",
        ),
        (
            "",
            "{ float sin = b; color.x = sin; } color.y = sin(a);",
            "float sin_2 = b; color.x = sin_2; color.y = sin(a);",
        ),
        (
            "struct S { float x; };",
            "{ float S = b; color.x = S; } color.y = S(a).x;",
            "float S_2 = b; color.x = S_2; color.y = S(a).x;",
        ),
    ],
)
def test_the_namer_settles_clashes_that_passes_make(before, body, expected):
    assert_becomes(body, expected, "StatementFlattener", before)
