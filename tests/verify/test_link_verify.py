import pytest
from hypothesis import HealthCheck, given, settings

import glslopt
from glslopt.driver.verification import VerificationError
from glslopt.passes.link import constant_forwarder as forwarding
from glslopt.passes.link import varying_merger as merging
from glslopt.testing.pairs import Pair, check_pair, check_seeded_pair, pairs
from glslopt.testing.properties import QUICK
from glslopt.verify import Agreement, Difference
from glslopt.verify.programs import compare_programs
from tests.passes.test_linking import GEOMETRY, pair
from tests.tools import glslang_complaint

BOTH = "out float a; out float b;", "a = p.x; b = p.x;", None, "a, b, 0, 1"


def compared(before, after, **options):
    order = [stage for stage in ("vert", "geom", "frag") if stage in before]
    old, new = [[glslopt.check(each[s], stage=s) for s in order] for each in (before, after)]
    return compare_programs(old, new, effort=QUICK, **options)


def test_programs_may_differ_in_what_passes_between_their_stages():
    after = pair("out vec2 c;", "c = p.xx;", None, "c, 0, 1")
    assert isinstance(compared(pair(*BOTH), after), Agreement)


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        (pair("out float a;", "a = p.x;", None, "a, 0, 0, 1"), "fragment stage, 'color' differs"),
        (pair("out vec2 c;", "c = p.xy;", None, "c, 0, 1"), "'color' differs"),
        (pair("flat out vec2 c;", "c = p.xx;", None, "c, 0, 1"), "'color' differs"),
        (pair("noperspective out vec2 c;", "c = p.xx;", None, "c, 0, 1"), "'color' differs"),
        (pair("out vec2 c;", "", None, "c, 0, 1"), "'color' differs"),
        (pair("", "", "in vec2 c;", "c, 0, 1"), "no output matches"),
        (pair(BOTH[0], BOTH[1] + "gl_Position.x = k;", *BOTH[2:]), "vertex stage, 'gl_Position'"),
    ],
)
def test_a_change_anywhere_in_the_program_shows(after, reason):
    verdict = compared(pair(*BOTH), after)
    assert isinstance(verdict, Difference) and reason in verdict.reason


def test_an_input_that_only_the_second_reads_may_have_another_type():
    before = pair("out vec4 a; out float b;", "a = p; b = p.x;", None, "b")
    after = pair("out float a;", "a = p.x;", None, "a")
    assert isinstance(compared(before, after), Agreement)


def test_an_unwritten_varying_spoils_only_what_depends_on_it():
    color = "a > b, a, 0, 1"
    before = pair(BOTH[0], "if (p.x > 0.0) { a = k; b = 2.0; }", None, color)
    after = pair(BOTH[0], "if (p.x > 0.0) a = k; b = 2.0;", None, color)
    verdict = compared(before, after)
    assert isinstance(verdict, Agreement) and verdict.undefined_values > 0
    changed = after | {"frag": after["frag"].replace("a, 0, 1", "a, 0, 0.5")}
    assert isinstance(compared(before, changed), Difference)


def test_losing_a_kept_output_shows():
    before, after = pair("out float a;", "a = k;", "", "1"), pair("", "", "", "1")
    assert isinstance(compared(before, after), Agreement)
    assert isinstance(compared(before, after, keep=["a"]), Difference)


def test_values_travel_through_a_geometry_stage():
    def program(outputs, stores, geometry):
        return pair(outputs, stores, "in vec4 c;", "c") | {"geom": geometry}

    before = program("out vec4 a; out float b;", "a = p; b = k;", GEOMETRY)
    renamed = GEOMETRY.replace("a[", "e[")
    assert isinstance(
        compared(before, program("out vec4 e; out float b;", "e = p; b = k;", renamed)), Agreement
    )
    assert isinstance(
        compared(before, program("out vec4 e; out float b;", "e = -p; b = k;", renamed)), Difference
    )


def test_verify_refuses_the_work_of_a_faulty_link_pass(monkeypatch):
    monkeypatch.setattr(merging, "_can_stand_in", lambda *arguments: True)
    stages = pair("out float a; flat out float b;", *BOTH[1:])
    with pytest.raises(VerificationError, match="VaryingMerger"):
        glslopt.link(stages, verify=True)


def test_the_fuzzer_finds_and_shrinks_a_fault(monkeypatch):
    monkeypatch.setattr(
        forwarding,
        "_constant_lanes",
        lambda output: {0: 1.0} if output.type.kind == "float" else {},
    )
    stages = pair("out float a;\nout float b;", "a = p.x;\nb = p.y;", None, "a")
    monkeypatch.setattr(
        "glslopt.testing.pairs.generate_pair", lambda *_, size: Pair(*stages.values())
    )
    shrunk = check_seeded_pair(0, 0)
    assert shrunk.violation.kind == "different behaviour"
    assert "a = p.x" in shrunk.pair.vertex and "b = p.y" not in shrunk.pair.vertex


def test_generated_pairs_link_soundly():
    outcomes = [check_seeded_pair(1, number) for number in (0, 1, 3, 6)]
    assert [outcome for outcome in outcomes if outcome.violation or not outcome.was_compared] == []
    fired = set().union(*[outcome.fired for outcome in outcomes])
    assert fired >= {"VaryingPruner", "VaryingNarrower", "ConstantForwarder", "VaryingMerger"}


@settings(
    max_examples=2,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(pairs(size=0))
@pytest.mark.outside
def test_the_strategy_gives_valid_pairs(drawn):
    assert glslang_complaint(drawn.vertex, "vert") is None
    assert glslang_complaint(drawn.fragment, "frag") is None
    assert check_pair(drawn).violation is None


def test_each_linked_stage_gets_its_own_noise_in_16_bits():
    vertex = "attribute vec4 p; varying float v; void main() { v = p.x; gl_Position = p; }"
    fragment = "precision mediump float; varying float v;"
    fragment += "void main() { gl_FragColor = vec4(sin(v) / 3.0 + 0.1 + 0.2, cos(v) / 7.0, 0, 1); }"
    texts = {"vert": f"#version 100\n{vertex}", "frag": f"#version 100\n{fragment}"}
    results = glslopt.link(texts, fast_math=True, verify=True)
    assert str(results["frag"].verdict).startswith("no difference")


def test_an_overflow_that_a_conversion_hides_spoils_the_next_stage_too():
    vertex = """#version 300 es
    in vec4 p; flat out int n;
    void main() { gl_Position = p; %s n = int(a - 1. > 1.5 && b - 1. < 1.5); }"""
    fragment = "#version 300 es\nflat in highp int n; out highp int o; void main() { o = n; }"
    before = "lowp float a = 5.0 + fract(p.x), b = 5.0 + fract(p.y);"
    after = "highp float a = 5.0 + fract(p.x); lowp float b = 5.0 + fract(p.y);"
    before, after = [{"vert": vertex % each, "frag": fragment} for each in (before, after)]
    assert isinstance(compared(before, after), Agreement)


def test_a_loss_of_precision_in_a_later_stage_has_a_witness():
    vertex = "#version 100\nattribute vec4 p; varying float v; void main() { v = p.x; }"
    fragment = "#version 100\nvarying highp float v; void main() { %s float t = v;"
    fragment += " gl_FragColor = vec4(fract(t * 900.0)); }"
    before, after = [{"vert": vertex, "frag": fragment % each} for each in ("highp", "mediump")]
    assert "less precise" in compared(before, after).reason
