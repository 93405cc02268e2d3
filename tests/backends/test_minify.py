"""Minifying as a whole: the text, its names, and that it computes the same."""

import json
import re
from pathlib import Path

import pytest

import glslopt
from glslopt.backends.glsl import minified as output
from glslopt.backends.glsl.compact_expressions import squeezed
from glslopt.backends.glsl.minified import to_minified
from glslopt.backends.glsl.short_literals import shortest
from glslopt.backends.glsl.size_model import SizeModel
from glslopt.driver.minifier import Minifier
from glslopt.driver.pipeline import Pipeline
from glslopt.language.types import FLOAT
from glslopt.language.values import round_to_float
from glslopt.passes import ConstructorShortener
from glslopt.testing.generator import SeededChoices, generate
from glslopt.testing.properties import QUICK
from glslopt.tree.recursion import deep_recursion
from glslopt.verify import Agreement, Baseline, Difference
from tests.tools import CORPUS, glslang_complaint

HEAD = "#version 330\nuniform float a, b; uniform int n; uniform bool c; out vec4 color;\n"


def printed(text, **options):
    """With no pass run."""
    return glslopt.optimize(text, stage="frag", minify=True, level=0, **options).code


def minified(text, **options):
    return glslopt.optimize(text, **{"stage": "frag", "minify": True, **options}).code


def body_of(body, head=HEAD):
    return printed(f"{head}void main() {{ {body} }}").partition("main(){")[2][:-1]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.5, ".5"), (1000.0, "1e3"), (0.000015, "15e-6"), (10.0, "10."), (-0.0, "-0."), (0.0, "0.")],
)
def test_literals(value, text):
    assert shortest(round_to_float(value), FLOAT) == text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("color = vec4(1.0, -2.0, 0.5, -0.0);", "color=vec4(1,-2,.5,-0.);"),
        ("color = vec4(1.0 / 2.0 * max(a, 0.0));", "color=vec4(1/2.*max(a,0));"),
        ("color = vec4(float(n) / float(n + 1));", "color=vec4(float(n)/(n+1));"),
        ("color = vec4(a - -b + +a);", "color=vec4(a- -b+ +a);"),
        (
            "if (c) { if (a > b) discard; } else { color = vec4(a); }",
            "if(c){if(a>b)discard;}else color=vec4(a);",
        ),
    ],
)
def test_printing(body, expected):
    assert body_of(body) == expected


def test_es_converts_nothing_by_itself():
    head = HEAD.replace("330\n", "300 es\nprecision highp float;")
    assert body_of("color = vec4(max(a, 0.0) * 2.0, 1.0, a, b);", head) == (
        "color=vec4(max(a,0.)*2.,1,a,b);"
    )


def test_a_float_beside_an_open_macro_stays_a_float():
    text = HEAD + "void main() { color = vec4(SCALE / 2.0 + a); }"
    assert "SCALE/2." in printed(text, keep_macros=["SCALE"])


def test_conditions_are_squeezed():
    assert squeezed("#if defined(A) && !defined(B) || C > 1") == "#if defined(A)&&!defined(B)||C>1"
    assert squeezed("#elif A - -1 < B") == "#elif A- -1<B"


@pytest.mark.outside
def test_a_loop_variable_does_not_capture_the_next_word():
    text = """#version 100
        precision mediump float; uniform float u;
        void main() {
            vec3 i = vec3(0); float r = 0.0;
            for (int i = 0; i < 4; i++) { if (u > r) r++; }
            i = vec3(r); gl_FragColor = vec4(i, 1);
        }"""
    code = to_minified(glslopt.check(text, stage="frag"), reserved=["i"]).code
    assert "++;;i=" in code and glslang_complaint(code, "frag") is None


def test_private_names_shrink_and_public_ones_stay():
    code = printed(
        HEAD
        + """struct Light { vec3 tint; }; uniform Light sun; struct Hit { float depth; };
        layout(std140) uniform Frame { float clock; } frame;
        Hit trace(float reach) { return Hit(reach * frame.clock); }
        void main() { color = vec4(sun.tint, trace(a).depth); }"""
    )
    words = set(re.findall(r"\w+", code))
    assert words >= {"Light", "tint", "sun", "Frame", "clock", "color"}
    assert words.isdisjoint({"Hit", "depth", "trace", "reach", "frame"})


def test_names_are_shared_by_scope_and_by_overloading():
    types = ("float", "vec2", "vec3", "vec4")
    functions = [
        f"{t} twice{i}({t} value) {{ return value + value; }}" for i, t in enumerate(types)
    ]
    calls = " + ".join(f"length(twice{i}({t}(a)))" for i, t in enumerate(types))
    code = printed(f"{HEAD}{''.join(functions)} void main() {{ color = vec4({calls}); }}")
    assert len(set(re.findall(r"(?:float|vec\d) (\w)\(", code))) == 1


@pytest.mark.outside
def test_more_names_than_letters():
    declared = "".join(f"float value{i} = a * {i}.5;" for i in range(120))
    total = "+".join(f"value{i}" for i in range(120))
    code = printed(f"{HEAD}void main() {{ {declared} color = vec4({total}); }}", verify=True)
    assert "value" not in code and glslang_complaint(code, "frag") is None


def test_the_ruler_measures_what_it_does_not_keep():
    total = "+".join(f"a*{i}.5" for i in range(1, 400))
    program = glslopt.check(f"{HEAD}void main() {{ color = vec4({total}); }}")
    with deep_recursion():
        [store] = program.statements[-1].body.statements
        assert SizeModel(program.dialect).length(store) == len(f"color=vec4({total});")


def test_reserved_names_are_neither_changed_nor_taken():
    program = glslopt.check(
        HEAD + "void main() { float t = a, long_ = b; color = vec4(t, long_, t, t); }"
    )
    words = re.findall(r"\w+", to_minified(program, reserved=["t", "e"]).code)
    assert words.count("t") == 4 and "e" not in words and "long_" not in words


def test_open_conditionals_keep_their_lines_and_share_names():
    text = """#version 330
        uniform float a; out vec4 color;
        struct Surface { float rough;
        #ifdef WET
            float wet;
        #endif
            float metal; };
        uniform Surface surface;
        void main() {
        #if defined(WET) && !defined(FLAT)
            float level = sin(a) * surface.wet;
        #else
            float level = cos(a);
        #endif
            color = vec4(level * level, surface.rough, surface.metal, level);
        }"""
    code = minified(text, keep_ifdefs=True, verify=True)
    assert "\n#if defined(WET)&&!defined(FLAT)\n" in code and "level" not in code
    assert "float rough;\n#ifdef WET\nfloat wet;\n#endif\nfloat metal;" in code


def test_what_a_host_supplies_is_left_out_and_keeps_its_names():
    text = """void mainImage(out vec4 colour, in vec2 where) {
        vec2 scaled = where / iResolution.xy; colour = vec4(scaled, scaled * iTime); }"""
    code = minified(text, host="shadertoy", rename_interface=True, verify=True)
    assert code.startswith("void mainImage(") and "iTime" in code and "scaled" not in code


def test_a_library_keeps_its_functions():
    code = minified("#version 330\nfloat glow(const float amount) { return amount * amount; }")
    assert re.fullmatch(r"#version 330\nfloat glow\(const float (\w)\)\{return \1\*\1;\}", code)


def test_what_feeds_an_invariant_output_is_not_rewritten():
    text = """#version 330
        in vec4 p; uniform float s, t; invariant gl_Position;
        void main() { gl_Position = p * (s * t) * 0.25; }"""
    assert "p*(s*t)*.25" in minified(text, stage="vert")


def test_marks_point_at_statements():
    text = HEAD + "void main() {\ncolor = vec4(a);\nif (c) {\ncolor.x = b;\ncolor *= b;\n}\n}"
    code, marks = glslopt.optimize(text, stage="frag", minify=True).minified
    starts = {mark.span.line: code[mark.offset :] for mark in marks}
    assert starts[5].startswith("if(c)") and starts[7] == "color*=b;}"


@pytest.mark.parametrize("rename_interface", [False, True])
def test_verifying_reads_the_minified_text(monkeypatch, rename_interface):
    text = HEAD + "void main() { color = vec4(a - b); }"
    options = {"minify": True, "verify": True, "rename_interface": rename_interface}
    assert isinstance(glslopt.optimize(text, stage="frag", **options).verdict, Agreement)

    def damaged(program, real=output.to_minified, **given):
        code, marks = real(program, **given)
        return output.Minified(code.replace("-", "+"), marks)

    monkeypatch.setattr("glslopt.backends.glsl.minified.to_minified", damaged)
    with pytest.raises(glslopt.GlslError, match="the printer"):
        glslopt.optimize(text, stage="frag", **options)


def test_verifying_names_the_pass_inside_the_search(monkeypatch):
    def swapped(self, node):
        return node.replace(op="+") if node.op == "-" else node

    monkeypatch.setattr(ConstructorShortener, "_hooks", {})
    monkeypatch.setattr(ConstructorShortener, "leave_binary", swapped, raising=False)
    with pytest.raises(glslopt.GlslError, match="ConstructorShortener"):
        minified(HEAD + "void main() { color = vec4(a - b); }", verify=True)


@pytest.mark.parametrize("seed", range(16))
def test_generated_shaders_compute_the_same(seed):
    shader = generate(SeededChoices(f"minify {seed}"), size=8)
    options = {"stage": shader.stage, "webgl": shader.is_webgl}
    program = glslopt.check(shader.source, **options)
    [validate] = Pipeline([], validate=True).observers
    code = to_minified(Minifier(observer=validate).run(program)).code
    verdict = Baseline(program, QUICK).compare(glslopt.check(code, **options))
    assert not isinstance(verdict, Difference), f"{verdict}\n{code}"


@pytest.mark.outside
@pytest.mark.parametrize("name", ["demos/greetings.frag", "demos/marbles.frag", "water.vert"])
def test_the_corpus_stays_valid_and_small(name):
    recorded = json.loads((Path(__file__).parents[2] / "benchmarks/sizes.json").read_text())
    text = (CORPUS / name).read_text()
    code = glslopt.optimize(text, name=name, minify=True, rename_interface=True).code
    is_webgl = text.startswith("#version 100")
    assert glslang_complaint(code, name.rpartition(".")[2], webgl=is_webgl) is None
    assert len(code) <= recorded[name]["bytes"] * 1.03
