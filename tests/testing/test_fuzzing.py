"""The generator, the fuzzer and `glslopt fuzz`."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import glslopt
from glslopt import Transformer, nodes
from glslopt.cli import fuzz as fuzz_command
from glslopt.cli.main import main
from glslopt.driver.levels import known_passes, named_passes
from glslopt.language.types import INT
from glslopt.testing import Shader, assert_sound, fuzz, shaders
from glslopt.testing.generator import STAGES, VERSIONS, SeededChoices, dialects, generate
from glslopt.testing.portability import lost_range, new_form
from glslopt.testing.properties import Subject, crash_on
from glslopt.testing.stand_ins import with_stand_ins
from glslopt.verify import Baseline, Effort
from tests.broken_passes import BROKEN, RegroupsSums, SkipsCopyBack
from tests.tools import glslang_complaint, require_programs

BUDGET = 200  # examples in which a broken pass must be caught
SEEDED = settings(derandomize=True, database=None, deadline=None)
LARGE_SAMPLE = [generate(SeededChoices(seed)) for seed in range(200)]
SAMPLE = LARGE_SAMPLE[:40]


def runnable(shader):
    text = with_stand_ins(shader.source, shader)
    return glslopt.check(text, stage=shader.stage, webgl=shader.is_webgl)


@pytest.mark.outside
@pytest.mark.parametrize("stage", STAGES)
def test_glslang_accepts_generated_shaders_of_every_dialect(stage):
    for version in [version for version in VERSIONS if dialects([version], stage)]:
        shader = generate(SeededChoices(version + stage), [version], [stage])
        number = "460" if "GL_EXT_ray_query" in shader.source else version[:3]
        assert (shader.source.split()[1], shader.is_vulkan) == (number, "vk" in version)
        assert glslang_complaint(shader.source, stage, shader.is_vulkan, shader.is_webgl) is None


def test_generated_shaders_do_nothing_undefined():
    assert {shader.stage for shader in SAMPLE} == set(STAGES)
    for shader in SAMPLE:
        program = runnable(shader)
        verdict = Baseline(program, Effort(rows=64, most_rounds=1)).compare(program)
        assert (verdict.left_out, verdict.gaps) == (0, ()), shader


def test_generated_shaders_read_nothing_unwritten_and_stay_finite():
    random = np.random.default_rng(0)
    for shader in [shader for shader in SAMPLE if shader.stage in ("vert", "frag")]:
        module = glslopt.to_bytecode(runnable(shader))
        inputs = {
            port.name: random.uniform(-2, 2, (16, *port.shape))
            for port in module.inputs
            if port.role == "input"
        }
        runs = [glslopt.Interpreter(module).run(inputs, fill=fill) for fill in (0, float("nan"))]
        for name, value in runs[0].items():
            assert np.isfinite(value).all() and np.array_equal(value, runs[1][name]), shader


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            r"\bout \w+ \w+[,)]",
            r"\binout ",
            r"\(highp sampler2D \w",
            r"\bstruct ",
            r"\bmat[23] \w",
        ),
        *(r"\bconst ", r"\bprecise ", r"\blowp ", r"\bswitch ", r"\bdo \{", r"\bwhile \("),
        *(r"\bcontinue;", r"\bdiscard;", r"\) return ", r"dFd[xy]", r"\btexture", r"#if"),
        *(r"\.[xyzw]{2,3} = ", r"\] \+= ", r"\* 1\.0", r"(?s)^\w+ (\w)\(.*\{.*^\w+ \1\(.*\{"),
        *(r"^\s+struct ", r"^\s+const ", r"\[N\d\]", r"\bconstant_id\b", r"^uniform float step;"),
        *(r"\buniform Block", r"\bvec4 m\w+\[\];", r"^shared ", r"\bvolatile ", r"\bimageStore"),
        *(r"= atomic\w+\(", r"\bbarrier\(\);\n\s+(while|for) ", r"EmitVertex", r"\bpatch out "),
    ],
)
def test_the_sample_covers(pattern):
    assert any(re.search(pattern, shader.source, re.MULTILINE) for shader in LARGE_SAMPLE)


@pytest.mark.parametrize("broken", BROKEN, ids=lambda broken: broken.__name__)
def test_the_fuzzer_catches(broken):
    finding = fuzz([broken()], examples=BUDGET, shrinks=False).finding
    assert finding is not None
    assert finding.problem.startswith("different behaviour"), finding


@pytest.mark.parametrize("name", ["bumped", "rayQueryProceedEXT"])
def test_the_fuzzer_sees_through_references_and_ray_queries(name):
    class DropsCall(glslopt.Transformer):
        def leave_call(self, node):
            return node.arguments[1] if node.name == name == "bumped" else node

        def leave_expression_statement(self, node):
            return glslopt.REMOVE if getattr(node.expression, "name", "") == name else node

    only = {"versions": ["450vk"], "stages": ["comp"]}
    finding = fuzz([DropsCall()], examples=BUDGET, shrinks=False, **only).finding
    assert finding.problem.startswith("different behaviour"), finding


def test_a_call_inlined_under_its_own_conditional_prints_stably():
    guarded = "\n#ifdef GL_A\n{}\n#endif\n"
    text = f"void q() {{ {guarded.format('discard;')} }} void main() {{ {guarded.format('q();')} }}"
    assert_sound(Shader(f"#version 100\n{text}", "frag"), named_passes(["Inliner"]))


def test_a_finding_shrinks_to_a_few_lines_and_one_pass():
    finding = fuzz([*named_passes(["ConstantFolder"]), SkipsCopyBack()], examples=BUDGET).finding
    assert finding.passes == ("SkipsCopyBack",)
    assert len(finding.shader.source.splitlines()) <= 18, finding
    with pytest.raises(AssertionError, match="different behaviour"):
        assert_sound(finding.shader, [SkipsCopyBack()])


def test_a_pass_that_says_it_is_inexact_may_change_rounding():
    class Inexact(RegroupsSums):
        exact = False

        def run(self, program):  # regrouping may also lower a precision, which no pass may do
            return program if program.dialect.has_precision else super().run(program)

    report = fuzz([Inexact()], examples=50)
    assert report.finding is None
    assert report.compared > 3


class Mistypes(Transformer):
    def leave_binary(self, node):
        return node.replace(type=INT)


class NeverSettles(Transformer):
    repeats = True

    def leave_block(self, node):
        return node.replace()


class Crashes(Transformer):
    def leave_binary(self, node):
        raise KeyError("lost")


class WritesNonsense(Transformer):
    def leave_function(self, node):
        return [node, nodes.Directive("#nonsense")]


@pytest.mark.parametrize(
    "broken, problem",
    [
        (Mistypes, "invalid tree"),
        (NeverSettles, "does not settle"),
        (Crashes, "KeyError"),
        (WritesNonsense, "invalid output"),
    ],
)
def test_each_property_is_checked(broken, problem):
    assert fuzz([broken()], examples=5, shrinks=False).finding.problem.startswith(problem)


class Rewrites(Transformer):
    """Gives the tree of the shader with one piece of its text replaced."""

    def __init__(self, shader, old, new):
        assert old in shader.source
        self.result = glslopt.check(shader.source.replace(old, new), stage=shader.stage)

    def run(self, program):
        return self.result


def problem_after(stage, source, old, new):
    shader = Shader(source, stage, is_generated=True)
    assert Subject(shader).violation([]) is None
    return str(Subject(shader).violation([Rewrites(shader, old, new)]))


COMPUTE = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 2, local_size_y = 2) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 1) volatile buffer Clock { float ticks; };
layout(r32f, binding = 2) uniform image2D canvas;
layout(binding = 3) uniform sampler2D mirror;
void main() {
    int me = int(gl_LocalInvocationIndex);
    ivec2 texel = ivec2(me, 0);
    float x = 0.0;
    STEPS
    if (gl_WorkGroupID == uvec3(0)) results[me] = x;
}"""
FETCH, STORE = "x = texelFetch(mirror, texel, 0).x;", "imageStore(canvas, texel, vec4(9.0));"
SAMPLED = "texture(mirror, vec2(me)).x"


@pytest.mark.parametrize(
    "old, new",
    [
        ("x = max(ticks, ticks);", "x = ticks;"),
        (FETCH + STORE, STORE + FETCH),
        ("x = me < 1 ? subgroupAdd(1) : subgroupAdd(1);", "x = subgroupAdd(1);"),
        (f"float y = {SAMPLED}; if (me < 1) x = y;", f"if (me < 1) x = {SAMPLED};"),
    ],
)
def test_a_stand_in_shows_what_running_would_not(old, new):
    problem = problem_after("comp", COMPUTE.replace("STEPS", old), old, new)
    assert problem.startswith("different behaviour")


FRAGMENT = """#version 320 es
precision mediump float;
uniform lowp float dim;
uniform highp int far;
uniform lowp int near;
out vec4 color;
float level;
float raised() { return level += 1.0; }
float doubled() { return level * 2.0; }
void main() { level = 1.0; color = vec4(VALUE); }"""


@pytest.mark.parametrize(
    "old, new, problem",
    [
        ("doubled(), raised(), 0, 0", "level * 2.0, raised(), 0, 0", "which a later one writes"),
        ("dim * 0.25", "dim / 4.00", "a lowp '/' was given the constant 4.0"),
        ("1 << far ", "1 << near", "went from highp to lowp"),
    ],
)
def test_a_form_that_a_driver_gets_wrong_is_a_finding(old, new, problem):
    source = FRAGMENT.replace("VALUE", old)
    before, after = [glslopt.check(text) for text in (source, source.replace(old, new))]
    assert new_form(after, after) is None
    assert problem in (new_form(before, after) or lost_range(before, with_spans(after, before)))


def with_spans(program, like):
    """The operations get the spans of those in `like`, as if a pass had made them from those."""
    spans = iter([node.span for node in like.walk() if isinstance(node, nodes.Binary)])

    class Respanning(Transformer):
        def leave_binary(self, node):
            return node.replace(span=next(spans))

    return Respanning().run(program)


@pytest.mark.outside
def test_an_output_that_only_glslang_refuses_is_a_finding(monkeypatch):
    require_programs("glslangValidator")
    source = """#version 400
    layout(vertices = 3) out;
    void main() { barrier(); for (; false; ) {} gl_TessLevelInner[0] = 1.0; }"""
    change = "barrier(); for (;", "for (barrier();"
    assert problem_after("tesc", source, *change).startswith("glslang refuses the output")
    monkeypatch.setenv("PATH", "")
    assert problem_after("tesc", source, *change) == "None"


@pytest.fixture(scope="module")
def report():
    return fuzz(examples=12, seed=0)


def test_the_passes_survive(report):
    assert report.finding is None, str(report.finding)
    assert report.compared >= 11


def test_every_pass_fires(report):
    assert report.fired.keys() >= {type(step).__name__ for step in named_passes(known_passes())}
    for name in report.never_fired:  # random orders may have missed it
        runs = (fuzz(named_passes([name]), first=number, examples=1) for number in range(BUDGET))
        assert next(alone for alone in runs if alone.fired[name]).finding is None


@settings(SEEDED, max_examples=10)
@given(shaders(versions=["300es"], stages=["vert"]))
def test_the_strategy_keeps_to_what_is_asked(shader):
    assert (shader.source.splitlines()[0], shader.stage) == ("#version 300 es", "vert")
    glslopt.check(shader.source, stage=shader.stage)


def test_the_strategy_refuses_an_unknown_version():
    with pytest.raises(ValueError, match="must be one of"):
        shaders(versions=["200"])
    with pytest.raises(ValueError, match="none of the versions 100 has"):
        shaders(versions=["100"], stages=["comp"])


def test_hypothesis_shrinks_to_a_few_lines():
    quick = settings(SEEDED, phases=[Phase.generate, Phase.shrink])
    shader = find(
        shaders(size=4, versions=["120"], stages=["frag"]),
        lambda shader: "if (" in shader.source,
        settings=quick,
    )
    assert len(shader.source.splitlines()) <= 12, shader


@settings(SEEDED, max_examples=150)
@given(st.text() | st.text("#version 30es\n{}()[];,.=+*/xif_ "), st.sampled_from(STAGES))
def test_any_text_gives_a_result_or_an_error(text, stage):
    assert crash_on(Shader(text, stage)) is None


def test_the_command_reports_a_clean_run(capsys):
    words = ["fuzz", "--seed", "3", "--examples", "6", "--passes", "NodeRemover", "--stats"]
    assert main(words) == 0
    alone = capsys.readouterr().out
    assert alone.endswith("nothing found in 6 shaders with seed 3\n")
    assert main([*words, "-j", "2"]) == 0
    assert capsys.readouterr().out == alone


def test_the_command_prints_a_finding_and_how_to_repeat_it(monkeypatch, capsys):
    monkeypatch.setattr(fuzz_command, "named_passes", lambda _: [Crashes()])
    assert main(["fuzz", "--seed", "5", "--first", "7", "--passes", "Crashes"]) == 3
    written = capsys.readouterr()
    assert "seed 5, example 7" in written.out
    assert main(written.err.partition("To repeat: glslopt ")[2].split()) == 3
    assert capsys.readouterr().out == written.out


@pytest.mark.parametrize(
    "words",
    [
        *("--passes Nothing", "--examples 0", "--seed x", "--plugin missing.py"),
        *("--seeds missing", "--versions 200", "--versions 100 --stages comp"),
    ],
)
def test_the_command_refuses_bad_options(words, capsys):
    with pytest.raises(SystemExit) as raised:
        main(["fuzz", *words.split()])
    assert raised.value.code == 2


def test_the_manual_s_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "fuzzing.md").read_text()
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    names["test_mirroring"]()
    names["test_mirroring_with_the_fuzzer"]()
