"""Huge or mangled input gives a result or a located error, and nothing else."""

import contextlib
import random
import re

import pytest

import glslopt
from tests.checking import shader
from tests.tools import CORPUS


def in_main(body):
    return shader("450 frag", f"uniform float u; out float o; @ {body}")[0]


DOUBLINGS = "".join(f"#define A{i + 1} A{i} A{i}\n" for i in range(45))
TOO_BIG = {
    "doubling macros": (f"{DOUBLINGS}A45", "macros expand"),
    "doubling arguments": ("#define F(x) x x\n" + "F(" * 45 + "a" + ")" * 45, "macros expand"),
    "doubling a name": (
        "#define P(x) x##x\n#define F(x) P(x)\n" + "F(" * 45 + "a" + ")" * 45,
        "macros expand",
    ),
    "nested macro calls": ("#define F(x) x\n" + "F(" * 20_000 + ")" * 20_000, "macros expand"),
    "file": (" " * 4_000_001, "longer than"),
    "tokens": ("; " * 1_000_001, "more than 1,000,000 tokens"),
    "parentheses": (in_main("o = " + "(" * 200_000 + "u" + ")" * 200_000 + ";"), "brackets nest"),
    "branches": (in_main("if (u > 0.0) " * 2_001 + ";"), "statements nest"),
    "swizzles": (in_main("o = vec2(u)" + ".yx" * 100_000 + ".x;"), "256 selections"),
    "signs": (in_main("o = " + "- " * 100_000 + "u;"), "256 selections or prefixes"),
    "array": (in_main("float a[2000000000] = {u};"), "takes 2000000000 values"),
    "errors": (in_main("o = true;" * 500), "too many errors"),
}


@pytest.mark.parametrize("name", TOO_BIG)
def test_too_big(name):
    source, message = TOO_BIG[name]
    with pytest.raises(glslopt.GlslError, match=rf"<source>:\d+:\d+: error: .*{message}"):
        glslopt.optimize(source)


def test_a_long_sum():
    code = glslopt.optimize(in_main("o = u" + " + u" * 14_999 + ";")).code
    assert code.count(" + u") == 14_999


def test_a_long_chain_of_else_if():
    arms = [f"if (u < {i}.0) o = {i}.0;" for i in range(2_100)]
    code = glslopt.optimize(in_main(" else ".join(arms))).code
    assert code.count("\n\telse if") == 2_099


def test_a_long_chain_of_else_if_is_minified():
    arms = [f"if (u < {i}.0) o = {i}.0;" for i in range(2_000)]
    code = glslopt.optimize(in_main(" else ".join(arms)), minify=True).code
    assert code.count("u<") == 2_000


def test_functions_that_each_call_the_last_twice_are_not_inlined_into_a_flood():
    step = "float f{1}(float x) {{ return f{0}(x) + f{0}(x * u); }}"
    functions = "".join(step.format(i, i + 1) for i in range(45))
    code = f"uniform float u; out float o; float f0(float x) {{ return x * u; }} {functions}"
    assert len(glslopt.optimize(shader("450 frag", f"{code} @ o = f45(u);")[0]).code) < 20_000


def test_structs_that_double():
    structs = "".join(f"struct S{i + 1} {{ S{i} a, b; }};" for i in range(60))
    block = "layout(std140, align = 16) uniform B { S60 s; }; out float o;"
    code = f"struct S0 {{ float a; }}; {structs} {block} @ o = s{'.a' * 61};"
    assert ".a" * 61 in glslopt.optimize(shader("450 frag", code)[0], level=1).code


def test_mangled_shaders():
    noise = [*'{}()[];,.=?\\"\0é', "##", "\n#ifdef GL_A\n", "\n#else\n", "\n#endif\n", " void "]
    paths = sorted([*CORPUS.rglob("*.vert"), *CORPUS.rglob("*.comp"), *CORPUS.rglob("*.geom")])
    chance, accepted = random.Random(0), 0
    for path in chance.choices(paths, k=150):
        tokens = re.findall(r"\s*(?:\w+|\S)", path.read_text(encoding="utf-8"))
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.randrange(3)] = [chance.choice(chance.choice([noise, tokens]))]
        with contextlib.suppress(glslopt.GlslError):
            accepted += bool(glslopt.optimize("".join(tokens), name=path.name, level=1).code)
    assert 0 < accepted < 150
