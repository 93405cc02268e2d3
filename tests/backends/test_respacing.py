"""`host="unknown"`: any piece of a shader, shortened without being parsed."""

import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import glslopt


def short(text, **options):
    return glslopt.optimize(text, host="unknown", minify=True, **options).code


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("\n  x = y * 0.50 + 1.0; // why\n  } else {\n", "\nx=y*.5+1.;}else{\n"),
        ("\na - -b + +c; d = 0x1e + 1; e = f < = g;", "\na- -b+ +c;d=0x1e +1;e=f< =g;"),
        ("\nreturn 0.5;\nelse\nx = 1000.0;", "\nreturn .5;else x=1e3;"),
        (
            "\n#if defined( A ) && ! defined( B )\nx;\n#endif",
            "\n#if defined(A) && !defined(B)\nx;\n#endif",
        ),
        (
            "\n  #define F( a, b ) ( a + b )\n#define G ( 1.0 )\n",
            "\n#define F(a,b) (a+b)\n#define G (1.0)\n",
        ),
        ("#define A 1 + \\\n   2\nx;", "#define A 1+2\nx;"),
        ("#pragma  maplibre: define lowp float a\n", "#pragma maplibre: define lowp float a\n"),
        ("#include<light>[0..n]\n#nonsense a, b\n", "#include<light>[0..n]\n#nonsense a, b\n"),
        (
            "\n}\nuniform  vec2 a;\nuniform vec2 b; //\nf( a );",
            "\n}\nuniform vec2 a;\nuniform vec2 b;\nf(a);",
        ),
        ("\nuniform B\n{\n  vec4 a;\n};\nx;\ny;", "\nuniform B\n{\nvec4 a;\n};\nx;y;"),
        ("\nvoid f( in float a,\n out float b ) { }", "\nvoid f(in float a,out float b){}"),
        ("\nvoid main() {\n  x = 1;\n  y = 2;\n}", "\nvoid main() {\nx=1;y=2;}"),
        (
            "\na;\n  {{main}}\n{{type}} b = light{X}.c + {X}.0;",
            "\na;\n{{main}}\n{{type}} b=light{X}.c+ {X}.0;",
        ),
        ("\na;\n  @import  b . c\nd = $e - 1.0;\n", "\na;\n@import b . c\nd = $e - 1.0;\n"),
        ("\na;\nINSERT_HERE\nb;", "\na;\nINSERT_HERE\nb;"),
        ("1.0 + a\nb; c;\nd = 1.0", "1.0+a\nb;c;d=1.0"),
        ("\na; // open", "\na; //"),
        ("\na; /* open  ", "\na; /* open  "),
        ("still  open */ a = 1.0;", "still  open */ a = 1.0;"),
        ("\na; // dos \\\nb = 1.0;\nc;", "\na; // dos \\\nb = 1.0;\nc;"),
        ("/*! mine */\nx = 1;", "/*! mine */\nx=1;"),
        (
            "\nx = 1;\n// glslopt off\ny  =  1.0; // so\n// glslopt on\nz = 1;",
            "\nx=1;\n// glslopt off\ny  =  1.0; // so\n// glslopt on\nz=1;",
        ),
    ],
)
def test_a_piece_is_respaced(text, expected):
    assert short(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\nx = ( @ ) - @ * @.0 + 1.@;", "\nx=(@)- @*@.0+ 1.@;"),
        ("\na;\n@\nb;\nc = @;\nd;\ne;", "\na;\n@\nb;c=@;\nd;e;"),
        ("\na; // @  octaves\nb;", "\na; // @  octaves\nb;"),
        ("#define N ( @ + 1 )\n@ (x) y\n", "#define N ( @ + 1 )\n@ (x)y\n"),
    ],
)
def test_holes_keep_their_neighbours(text, expected):
    assert short(text.replace("@", "__hole7__")).replace("__hole7__", "@") == expected


def test_without_minify_only_the_comments_go():
    text = "// note\nif (a) { // why\n\t// so\n\tb/**/=  1.0;\n"
    assert glslopt.optimize(text, host="unknown").code == "\nif (a) {\n\tb =  1.0;\n"


PARTS = [
    "float f(){float name",
    *'+-*/<>=&|.(){}[];,#\n \\"',
    "a",
    "in",
    "1.0",
    "e",
    "define",
    "if",
    "__hole1__",
    "//",
]


@seed(0)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_nothing_is_refused_and_nothing_grows(text):
    code = short(text)
    assert len(code) <= len(text)
    assert re.findall(r"__hole\d+__", code) == re.findall(r"__hole\d+__", text)


def test_the_locals_of_a_function_that_is_all_in_sight_get_short_names():
    text = """\n#define GAIN 2.0\nstruct Ray { vec3 total; }; uniform float level;
        float sum(Ray ray) { const float total = level, extra[2] = float[2](0.5, GAIN);
            for (int index = 0; index < 2; index++) { float part = extra[index] * ray.total.x; }
            return total; }"""
    assert short(text).endswith(
        "float sum(Ray ray){const float a=level,b[2]=float[2](.5,GAIN);"
        "for(int c=0;c<2;c++){float d=b[c]*ray.total.x;}return a;}"
    )


@pytest.mark.parametrize(
    "text",
    [
        "float f() { float total = 1.0; return total + PERHAPS_A_MACRO; }",
        "#define TWICE total * 2.0\nuniform int n; float f() { float total = 1.0; return TWICE; }",
        "float total; float f() { float total = total; return total; }",
        "float f() { { float total = 1.0; } return total; }",
        "float f() {\n#ifdef A\nfloat total = 1.0;\n#endif\nreturn total; }",
        "float f() { float total = 1.0;\n#include <chunk>\nreturn total; }",
        "float f() { float total = __hole0__; return total; }",
        "float f() { float total = 1.0; if (total > 0.0) { return total; }",
        "#define inline\nfloat f() { float total = 1.0; return total; }",
        "float f(float total) { return total; }",
        "void main() { float total = 1.0; gl_FragColor = vec4(total); }",
    ],
)
def test_a_name_that_other_text_could_mean_stays(text):
    assert short(text).count("total") == text.count("total")


def test_minified_text_is_never_longer_than_the_input_without_its_spaces():
    text = """#version 330\n#define T( v ) if ( x > v ) { c.x += x; discard; } c.y *= v;
        uniform float x, y; out vec4 c; // unused: y
        void main() { c = vec4( x ); T( 1.5 ) T( 2.5 ) T( 3.5 ) T( 4.5 ) T( 5.5 ) T( 6.5 ) }\n"""
    result = glslopt.optimize(text, minify=True, verify=True)
    assert result.code == (
        "#version 330\n#define T(v)if(x>v){c.x+=x;discard;}c.y*=v;\nuniform float x,y;out vec4 c;"
        "void main(){c=vec4(x);T(1.5)T(2.5)T(3.5)T(4.5)T(5.5)T(6.5)}"
    )
    assert [each["name"] for each in result.reflection["uniforms"]] == ["x", "y"]
    assert "#define" not in glslopt.optimize(text, minify=True, defines={"y": "z"}).code
