"""`keep_comments`, `legal_comments` and `// glslopt off`."""

import pytest

import glslopt
from glslopt.cli.main import main
from glslopt.verify import Agreement

HEAD = "#version 330\nout vec4 color;\n"
both_styles = pytest.mark.parametrize("minify", [False, True])


def verified(text, **options):
    result = glslopt.optimize(HEAD + text, stage="frag", verify=True, **options)
    assert isinstance(result.verdict, Agreement)
    return result.code


def lines(code):
    return [line.strip() for line in code.splitlines()]


@both_styles
def test_a_kept_comment_stays_with_its_declaration(minify):
    text = """uniform float gain; // range 0 1\nuniform float idle; // range 2 3
        // range 4 5\nuniform float bias; // other\nuniform float gone;\nuniform float last;
        void main() { color = vec4(gain + bias * 1.0 + last); }"""
    code = verified(text, keep_comments="range", minify=minify)
    assert lines(code)[2:7] == [
        "uniform float gain; // range 0 1",
        "uniform float idle; // range 2 3",
        "// range 4 5",
        "uniform float bias;",
        "uniform float last;",
    ]


@both_styles
@pytest.mark.parametrize(
    "body",
    [
        "color = vec4(x, /*@*/ 1, 2, 3);",
        "if (x > 0.0) /*@*/ color = vec4(1); else color = vec4(x);",
        "if (x > 0.0) { color = vec4(1); } /*@*/ else color = vec4(x);",
        "color = vec4(0); do { color.x += 1.0; } /*@*/ while (color.x < 3.0);",
        "color = vec4(0); for (int i = 0; /*@*/ i < int(x) % 4; i++) color += x;",
        "struct S { float a; /*@*/ float b; } s = S(x, x); color = vec4(s.b);",
        "color = vec4(0); switch (int(x)) { /*@*/ case 1: color.x = x; }",
        "\n#define TWO 1.0 /*@*/ + 1.0\n /*@ again*/ #if 1\ncolor = vec4(TWO);\n#endif\n",
    ],
)
def test_a_kept_comment_may_stand_anywhere(body, minify):
    code = verified(f"uniform float x; void main() {{ {body} }}", keep_comments="@", minify=minify)
    assert code.count("/*@*/") == 1 and code.index("/*@*/") > code.index("main")


def test_a_kept_comment_stays_in_its_arm_and_its_function():
    text = (
        "void idle() { /*@1*/ } void main() {\n#ifdef A\n/*@2*/\n#endif\n#if 0\n/*@3*/\n#endif\n}"
    )
    code = glslopt.optimize(HEAD + text, keep_comments="@", keep_ifdefs=True, minify=True).code
    assert "/*@1*/" in code and "#ifdef A\n/*@2*/\n#endif" in code and "@3" not in code


def test_a_bad_pattern_is_named():
    with pytest.raises(ValueError, match="not a regular expression"):
        glslopt.optimize("void main() {}", keep_comments="(")


LICENSED = "// Copyright Someone\n// All of it.\n\nvoid main() {} /*! and this */"


@pytest.mark.parametrize("host", [None, "unknown"])
@pytest.mark.parametrize("mode", ["inline", "none", "external"])
def test_legal_comments(mode, host):
    result = glslopt.optimize(LICENSED, legal_comments=mode, host=host, minify=True)
    for part in ("// Copyright Someone\n// All of it.\n", "/*! and this */"):
        assert (part in result.code) == (mode == "inline")
        assert (part in result.legal_comments) == (mode == "external")


def test_external_licences_go_beside_the_output(tmp_path):
    (tmp_path / "a.frag").write_text(LICENSED)
    words = [str(tmp_path / "a.frag"), "--legal-comments", "external"]
    assert main([*words, "-o", str(tmp_path / "b.frag")]) == 0
    assert "Someone" in (tmp_path / "b.frag.LEGAL.txt").read_text()
    with pytest.raises(SystemExit):
        main(words)


OFF = """// glslopt off
float  same(float x) { // why
  return GAIN * helper(x) * 1.0; }
// glslopt on"""


@both_styles
def test_code_that_is_switched_off_stays_with_all_that_it_needs(minify):
    text = f"""#define ONE 1.5\n#define GAIN (ONE + EXTRA)\n#define IDLE 3\nuniform float level;
        float helper(float x) {{ return x * 1.0 + level; }}\n{OFF}
        void main() {{ color = vec4(same(level * 1.0)); }}"""
    code = verified(text, minify=minify, defines={"EXTRA": "2.0"})
    assert OFF in code and code.count("1.0") == 1 and "IDLE" not in code
    glslopt.check(code)


@both_styles
def test_switching_off_in_a_function_keeps_that_function(minify):
    function = (
        "float f(float x) {\n x += 0.0;\n // glslopt off\n x *= 1.0;\n // glslopt on\n return x; }"
    )
    text = f"""uniform float a; void never_called() {{ discard; }}\n{function}
        void main() {{ color = vec4(f(a) + 0.0 * 2.0); }}"""
    code = verified(text, minify=minify)
    assert function in code and "2." not in code


def test_a_region_may_cross_a_conditional_or_never_end():
    text = """#ifdef A\nfloat f() { return 1.0; }\n// glslopt off
        #else\nfloat f() { return 2.0; }\n#endif\nvoid main()  { color = vec4(f()); }"""
    assert text in verified(text, keep_ifdefs=True)


def test_a_region_in_an_open_arm_is_printed_once():
    text = f"""#define GAIN 2.0\n#define helper\n#ifdef A\n{OFF}\n#endif
        void main() {{ color = vec4(1); }}"""
    assert verified(text, keep_ifdefs=True).count("same") == 1


def test_code_that_is_switched_off_is_still_checked():
    with pytest.raises(glslopt.GlslError, match=r"2:15: error: 'x'"):
        glslopt.optimize("// glslopt off\nvoid main() { x; }")
