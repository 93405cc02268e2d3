import pytest

import glslopt
from glslopt.tree import nodes
from tests.checking import assert_one_error, errors, reprinted, rows, shader, words

GROUPINGS = """
    a + b * c - d :: ((a + (b * c)) - d)
    a << b + c < d == e :: (((a << (b + c)) < d) == e)
    a | b ^ c & d :: (a | (b ^ (c & d)))
    a || b ^^ c && d :: (a || (b ^^ (c && d)))
    a = b += c :: (a = (b += c))
    a ? b : c ? d : e :: (a ? b : (c ? d : e))
    a ? b, c : d = e :: (a ? (b, c) : (d = e))
    a = b, c = d :: ((a = b), (c = d))
    -a.b[c]++ * !d :: ((-(a.b[c]++)) * (!d))
    a+++b :: ((a++) + b)
"""

KEPT_AS_WRITTEN = """
    layout(location = 1, component = 2) flat out highp ivec2 a[2], b;
    struct S { float a, b[2]; vec3[2] c; } s, t[2];
    uniform B { layout(row_major) mat4 m; } b[2];
    invariant gl_Position;
    layout(std140) uniform;
    precision highp int;
    float[2] f(const in float, out vec2[3] b);
    subroutine float T(float x); subroutine uniform T t;
    float a[2][1] = {{1.0}, {2.0}};
    void f() { S[2] a = S[2](S(1), S(2)); a[0].x = float[](1.0)[a.length()]; }
    void f() { for (;;) break; while (bool b = g()) continue; do { discard; } while (true); }
    void f() { switch (a) { case 1: default: return; } }
    void f() { [[unroll]] for (int i = 0, j; i < 2; i++, j--) g(); }
"""

ERRORS = """
    330 :: @ float a = 1.0 :: expected ';', found '}'
    330 :: @ float a = ; :: expected an expression, found ';'
    330 :: @ float a = (1.0; :: expected ')', found ';'
    330 :: @ if true {} :: expected '(', found 'true'
    330 :: struct S {}; :: expected a type, found '}'
    330 :: float class; :: 'class' is a reserved word
    330 :: @ int a = 09; :: '09' is not a valid number
    330 :: @ int a = 4294967296; :: does not fit in 32 bits
    330 :: @ float a = 1.0lf; :: is a double
    330 :: @ int a = 1 $ 2; :: unexpected character '$'
    330 :: int a; a = 1; :: expected a declaration, found 'a'
    330 :: } :: unmatched '}'
    120 :: @ int a = 1u; :: is unsigned
    120 :: flat varying float a; :: 'flat' needs GLSL 1.30 or GL_EXT_gpu_shader4
    120 :: @ switch (1) {} :: needs GLSL 1.30
    100 :: @ float a = 1.0f; :: write '1.0'
"""


def grouped(node):
    match node:
        case nodes.Binary(op, left, right) | nodes.Assign(op, left, right):
            return f"({grouped(left)} {op} {grouped(right)})"
        case nodes.Comma(left, right):
            return f"({grouped(left)}, {grouped(right)})"
        case nodes.Ternary(condition, then, otherwise):
            return f"({grouped(condition)} ? {grouped(then)} : {grouped(otherwise)})"
        case nodes.Unary(op, operand):
            return f"({op}{grouped(operand)})"
        case nodes.Increment(op, target):
            return f"({grouped(target)}{op})"
    return node.span.text


def first_statement(code):
    return glslopt.parse(f"#version 460\nvoid f() {{ {code} }}").statements[0].body.statements[0]


@pytest.mark.parametrize(("text", "expected"), rows(GROUPINGS))
def test_precedence(text, expected):
    assert grouped(first_statement(f"{text};").expression) == expected


@pytest.mark.parametrize(
    ("text", "type_", "value"),
    [
        ("017", "int", 15),
        ("0xFFFFFFFF", "int", -1),
        ("0xFFFFFFFFu", "uint", 2**32 - 1),
        ("1e2", "float", 100.0),
        (".5F", "float", 0.5),
        ("16777217.", "float", 16777216.0),
        ("16777217.lf", "double", 16777217.0),
    ],
)
def test_literal(text, type_, value):
    constant = first_statement(f"{text};").expression
    assert (constant.type.name, constant.value) == (type_, value)


@pytest.mark.parametrize("text", [text for (text,) in rows(KEPT_AS_WRITTEN)])
def test_every_form_survives_parsing(text):
    source = f"#version 460\n{text}"
    assert reprinted(source) == words(source)


def test_else_goes_with_the_nearest_if():
    outer = first_statement("if (a) if (b) c(); else d();")
    assert outer.otherwise is None and outer.then.statements[0].otherwise


@pytest.mark.parametrize(("version", "code", "message"), rows(ERRORS))
def test_syntax_error(version, code, message):
    assert_one_error(f"{version} vert", code, message)


def test_parsing_goes_on_after_an_error_with_no_noise():
    source, _ = shader("330 vert", "@ float a = 1.0 +; a += 1.0; int b = ); b++; bool c = 1;")
    assert [message.split(",")[0] for message in errors(source)] == [
        "expected an expression",
        "expected an expression",
        "the initial value of 'c' must be bool",
    ]
