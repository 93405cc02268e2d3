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
from glslopt.testing.generator import STAGES, VERSIONS, SeededChoices, generate
from glslopt.testing.properties import crash_on
from glslopt.verify import Baseline, Effort
from tests.broken_passes import BROKEN, RegroupsSums, SkipsCopyBack
from tests.tools import glslang_complaint

BUDGET = 200  # examples in which a broken pass must be caught
SEEDED = settings(derandomize=True, database=None, deadline=None)
LARGE_SAMPLE = [generate(SeededChoices(seed)) for seed in range(200)]
SAMPLE = LARGE_SAMPLE[:80]


def test_the_sample_has_every_dialect_and_stage():
    seen = {(shader.source.split()[1], shader.stage) for shader in SAMPLE}
    assert len(seen) == len(VERSIONS) * len(STAGES)


def test_glslang_accepts_generated_shaders():
    for shader in SAMPLE[:50]:
        complaint = glslang_complaint(shader.source, shader.stage, webgl=shader.is_webgl)
        assert complaint is None, shader


def test_generated_shaders_do_nothing_undefined():
    for shader in SAMPLE:
        program = glslopt.check(shader.source, stage=shader.stage, webgl=shader.is_webgl)
        verdict = Baseline(program, Effort(rows=64, most_rounds=1)).compare(program)
        assert (verdict.left_out, verdict.gaps) == (0, ()), shader


def test_generated_shaders_read_nothing_unwritten_and_stay_finite():
    random = np.random.default_rng(0)
    for shader in SAMPLE:
        module = glslopt.to_bytecode(glslopt.check(shader.source, stage=shader.stage))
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
        *(r"\bout \w+ \w+[,)]", r"\binout ", r"\(sampler2D \w", r"\bstruct ", r"\bmat[23] \w"),
        *(r"\bconst ", r"\bprecise ", r"\blowp ", r"\bswitch ", r"\bdo \{", r"\bwhile \("),
        *(r"\bcontinue;", r"\bdiscard;", r"\) return ", r"dFd[xy]", r"\btexture", r"#if"),
        *(r"\.[xyzw]{2,3} = ", r"\] \+= ", r"\* 1\.0", r"(?s)^\w+ (\w)\(.*\{.*^\w+ \1\(.*\{"),
    ],
)
def test_the_sample_covers(pattern):
    assert any(re.search(pattern, shader.source, re.MULTILINE) for shader in LARGE_SAMPLE)


@pytest.mark.parametrize("broken", BROKEN, ids=lambda broken: broken.__name__)
def test_the_fuzzer_catches(broken):
    finding = fuzz([broken()], examples=BUDGET, shrinks=False).finding
    assert finding is not None
    assert finding.problem.startswith("different behaviour"), finding


def test_a_finding_shrinks_to_a_few_lines_and_one_pass():
    finding = fuzz([*named_passes(["ConstantFolder"]), SkipsCopyBack()], examples=BUDGET).finding
    assert finding.passes == ("SkipsCopyBack",)
    assert len(finding.shader.source.splitlines()) <= 18, finding
    with pytest.raises(AssertionError, match="different behaviour"):
        assert_sound(finding.shader, [SkipsCopyBack()])


def test_a_pass_that_says_it_is_inexact_may_change_rounding():
    class Inexact(RegroupsSums):
        exact = False

    report = fuzz([Inexact()], examples=12)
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


@pytest.fixture(scope="module")
def report():
    return fuzz(examples=80, seed=0)


def test_the_passes_survive(report):
    assert report.finding is None, str(report.finding)
    assert report.compared >= 75


def test_every_pass_fires(report):
    assert report.fired.keys() >= {type(step).__name__ for step in named_passes(known_passes())}
    for name in [name for name, count in report.fired.items() if not count]:
        alone = fuzz(named_passes([name]), examples=BUDGET // 2)  # random orders may have missed it
        assert alone.finding is None and alone.fired[name]


@settings(SEEDED, max_examples=10)
@given(shaders(versions=["300es"], stages=["vert"]))
def test_the_strategy_keeps_to_what_is_asked(shader):
    assert (shader.source.splitlines()[0], shader.stage) == ("#version 300 es", "vert")
    glslopt.check(shader.source, stage=shader.stage)


def test_the_strategy_refuses_an_unknown_version():
    with pytest.raises(ValueError, match="must be one of"):
        shaders(versions=["200"])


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


@pytest.mark.parametrize("words", [["--passes", "Nothing"], ["--examples", "0"], ["--seed", "x"]])
def test_the_command_refuses_bad_options(words, capsys):
    with pytest.raises(SystemExit) as raised:
        main(["fuzz", *words])
    assert raised.value.code == 2


def test_the_manual_s_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "fuzzing.md").read_text()
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    names["test_mirroring"]()
    names["test_mirroring_with_the_fuzzer"]()
