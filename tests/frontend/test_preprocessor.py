import pytest

import glslopt
from tests.checking import errors, preprocessed, rows

EXPANSIONS = r"""
    #define A 1 + 2\nA * A :: 1 + 2 * 1 + 2
    #define F(a, b) b a\nF((1, 2), x) :: x ( 1 , 2 )
    #define F(a) [a]\nF\n(1) F :: [ 1 ] F
    #define F (a)\nF(1) :: ( a ) ( 1 )
    #define F() 1\nF() :: 1
    #define F(a) <a>\nF() :: < >
    #define A A + B\n#define B A\nA :: A + A
    #define F(a) a\nF(F(F(1))) :: 1
    #define G F\n#define F(a) a a\nG(1) :: 1 1
    #define F(a) a * G\n#define G(a) F(a)\nF(2)(9) :: 2 * 9 * G
    #define P(a, b) a##b\n#define N 2\nP(vec, N) P(1, 5) P(, x) P(<, =) :: vecN 15 x <=
    #define P(a, b) a##b\n#define Q(a, b) P(a, b)\n#define N 2\nQ(vec, N) :: vec2
    #define A 1\n#undef A\n#define A 2\nA :: 2
    #define A 1 /* one */ + 2\n#define A 1  +  2\nA :: 1 + 2
    #define A 1 /* over\ntwo lines */ 2\nA :: 1 2
    #define A 1 \\n2\nA lo\\nng :: 1 2 long
    a // goes on \\nb\nc :: a c
    #define M -\n-M x :: - - x
    \n\n__LINE__ __VERSION__ __FILE__ :: 3 330 0
    #line 40 7\n__LINE__ __FILE__ :: 40 7
    #\n # if 0\n#nonsense ' $\n#elif 1\na\n#else\nb\n#endif :: a
    #if 1\na\n#elif 1 / 0\nb\n#endif :: a
    #if 0\n#if 1\na\n#else\nb\n#endif\n#else\nc\n#endif :: c
    #define A\n#ifdef A\na\n#endif\n#ifndef A\nb\n#endif :: a
"""

TRUTHS = [
    "1 + 2 * 3 == 7",
    "(1 + 2) * 3 == 9",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "010 == 8 && 0x1F == 31 && 3u == 3",
    "(1 << 4 | 3 & 2 ^ 1) == 19",
    "~0 == -1 && !0 && !!5 == 1",
    "10 - 3 - 2 == 5",
    "defined TWO && defined(TWO) && !defined(OTHER)",
    "TWO * TWO == 4 && OTHER == 0",
    "1 || 1 / 0",
]

ERRORS = r"""
    #if 1 :: has no #endif
    #endif :: #endif has no #if
    #if 1\n#else\n#elif 1\n#endif :: #elif comes after #else
    #if\n#endif :: unexpected end of
    #if 1 2\n#endif :: unexpected '2'
    #if 1.5\n#endif :: unexpected '1.5'
    #if 1 / 0\n#endif :: division by zero
    #if defined(\n#endif :: 'defined' needs the name
    #ifdef\n#endif :: #ifdef needs the name
    #define :: #define needs a name
    #define F(a, a) a :: repeats a parameter
    #define F(a b) a :: bad parameter list
    #define F(a) ## a :: '##' cannot start or end
    #define A 1\n#define A 2 :: 'A' is already defined differently
    #define GL_MINE 1 :: 'GL_MINE' is reserved
    #undef __LINE__ :: cannot be undefined
    #define F(a) a\nF(1, 2) :: takes 1 argument, but got 2
    #define F(a) a\nF(1 :: no closing ')'
    #define P(a, b) a##b\nP(+, /) :: gives no single token
    #error no good :: #error no good
    #defin A :: unknown directive '#defin'
    #extension GL_foo :: expected '#extension NAME
    #extension all : enable :: can only warn or disable
    #line x :: #line needs a line number
    a\n#version 330 :: #version must come first
    /* open :: unterminated comment
"""


@pytest.mark.parametrize(("text", "tokens"), rows(EXPANSIONS))
def test_expansion(text, tokens):
    assert preprocessed(text) == tokens


@pytest.mark.parametrize("expression", TRUTHS)
def test_if_expression(expression):
    text = f"#if {expression}\nyes\n#endif\n#if !({expression})\nno\n#endif"
    assert preprocessed(text, defines={"TWO": "2"}) == "yes"


@pytest.mark.parametrize(("text", "message"), rows(ERRORS))
def test_error(text, message):
    with pytest.raises(glslopt.GlslError) as caught:
        preprocessed(text)
    assert message in caught.value.diagnostics[0].message


def test_line_gives_its_own_number_in_old_versions():
    assert preprocessed("#line 40\n__LINE__", version=120) == "41"


def test_es_defines_its_macro_and_forbids_undefined_names():
    assert preprocessed("GL_ES", version=300, es=True) == "1"
    with pytest.raises(glslopt.GlslError, match="'A' is not a macro"):
        preprocessed("#if A\n#endif", version=300, es=True)


def test_undefining_a_drivers_macro_settles_its_conditionals():
    assert preprocessed("#ifdef GL_A\na\n#else\nb\n#endif", defines={"GL_A": None}) == "b"


@pytest.mark.parametrize("line", ["331", "300", "330 es", "120 core", "100 es", "", "9" * 5000])
def test_bad_version(line):
    [message] = errors(f"#version {line}\nvoid main() {{}}")
    assert "version" in message


def test_an_error_inside_a_macro_points_at_its_use():
    with pytest.raises(glslopt.GlslError) as caught:
        glslopt.check("\ufeff#define BAD nowhere\r\nfloat a = \\\r\n  BAD;")
    [diagnostic] = caught.value.diagnostics
    assert (diagnostic.line, diagnostic.column, diagnostic.source_line) == (3, 3, "  BAD;")
