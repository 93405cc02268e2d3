"""`glslopt precision`: each fault at its line, with a cure that works."""

import json
import re

import numpy as np
import pytest
from PIL import Image

import glslopt
from tests.commands import read, run, write
from tests.mesa_precision import pixel_errors, raised
from tests.tools import CORPUS, recipe

FAULTY, SOUND = [sorted(CORPUS.glob(f"precision/{kind}/*.frag")) for kind in ("faulty", "sound")]
HEAD = "#version 300 es\nprecision mediump float;\nin vec2 uv;\nout vec4 color;\n"
WAVE = HEAD + "uniform float time;\nvoid main() { color = vec4(sin(time * 0.7)); }\n"


def analysed(text, **options):
    return glslopt.analyze_precision(HEAD + text, stage="frag", **options)


def moved_on_llvmpipe(path):
    source = read(path)
    width = 4096 if path.name == "atlas.frag" and path in FAULTY else 16
    return np.mean(pixel_errors(raised(source), source, 2, width) > 4 / 255)


@pytest.mark.outside
@pytest.mark.parametrize("path", FAULTY, ids=lambda path: path.name)
def test_a_fault_is_reported_at_its_line_and_shows_on_llvmpipe(path):
    [harm] = glslopt.analyze_precision(read(path), name=path.name).harms
    assert harm.diagnostic.source_line.endswith("// fault")
    assert moved_on_llvmpipe(path) > 0.05


@pytest.mark.outside
@pytest.mark.parametrize("path", SOUND, ids=lambda path: path.name)
def test_a_sound_shader_gets_no_warning_and_is_sound_on_llvmpipe(path):
    assert glslopt.analyze_precision(read(path), name=path.name).harms == ()
    assert moved_on_llvmpipe(path) < 0.01


@pytest.mark.parametrize("path", FAULTY, ids=lambda path: path.name)
def test_the_cure_cures(path):
    source = read(path)
    for name in glslopt.analyze_precision(source, name=path.name).harms[0].cure:
        declaration = rf"(mediump )?\b((float|int|i?vec\d|sampler2D) {name})\b"
        source = re.sub(declaration, r"highp \2", source)
    assert glslopt.analyze_precision(source, name=path.name).harms == ()


def test_the_message_gives_the_cause_and_the_cure():
    [warning] = glslopt.analyze_precision(WAVE, ranges={"time": (0, 3600)}).diagnostics
    assert (warning.line, warning.column) == (6, 32)
    assert warning.message == (
        "'time * 0.7' reaches 2,520, where 16 bits step by 2; declare 'time' highp"
    )


def test_the_range_and_the_tolerance_decide():
    assert not glslopt.analyze_precision(WAVE, ranges={"time": (0, 2)}).harms
    assert glslopt.analyze_precision(WAVE, ranges={"time": (0, 2)}, tolerance=1e-4).harms
    assert not glslopt.analyze_precision(WAVE, inputs={"time": 1}).harms


def test_two_faults_get_a_warning_each_and_what_follows_gets_none():
    report = analysed("""uniform float time, far;
        void main() {
            float phase = time * 0.7;
            float doubled = phase * 2.0;
            float squared = far * far;
            color = vec4(sin(doubled), far * inversesqrt(squared), 0, 1);
        }""", ranges={"far": (1, 900)})  # fmt: skip
    assert [(harm.operation, harm.cure) for harm in report.harms] == [
        ("time * 0.7", ("time", "phase", "doubled")),
        ("far * far", ("far", "squared")),
    ]


def test_a_loop_that_never_ends_in_16_bits_is_harm():
    report = analysed("""void main() {
        color = vec4(0);
        for (float x = 2040.0; x < 2060.0; x += 1.0) color += uv.x * 0.01;
    }""")
    assert [harm.cure for harm in report.harms] == [("x",)]


def test_highp_variables_that_could_be_mediump_are_listed():
    report = analysed("""uniform highp float time;
        void main() {
            highp float phase = time * 0.7;
            highp vec2 shade = uv * 0.5;
            color = vec4(shade * shade, sin(phase), 1);
        }""")
    assert [(each.name, each.line) for each in report.lowerings] == [("shade", 8)]
    assert (report.share, report.share_if_lowered) == (2 / 9, 4 / 9)


def test_code_that_no_case_reached_is_named():
    text = "uniform int mode;\nvoid main() { color = uv.xyxy;\nif (mode == 9)\ncolor *= 3.0; }"
    assert analysed(text).untested_lines == (8,)
    assert analysed(text, ranges={"mode": (9, 9)}).untested_lines == ()


def test_a_compute_shader_is_judged_by_its_buffers():
    source = """#version 310 es
        layout(local_size_x = 8) in;
        layout(std430) buffer Data { float items[]; };
        void main() {
            mediump float x = items[gl_LocalInvocationIndex];
            items[gl_LocalInvocationIndex] = fract(x * 500.0);
        }"""
    assert [harm.cure for harm in glslopt.analyze_precision(source).harms] == [("x",)]


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"a.frag": WAVE})
    status, out, err = run("precision a.frag -o both.png")
    assert status == 1 and err.startswith("a.frag:6:32: warning: 'time * 0.7'")
    assert "time: 0 to 3600" in out
    full, half, difference = np.asarray(Image.open("both.png"))[100, [100, 600, 1100]].tolist()
    assert full != half and difference == [255, 0, 0]
    status, out, err = run("precision a.frag --range time=0,1 --json")
    assert (status, err, json.loads(out)["harms"], json.loads(out)["assumed"]) == (0, "", [], {})
    assert json.loads(run("precision a.frag --json")[1])["harms"][0]["line"] == 6
    assert run("precision a.frag -o a.frag")[0] == 1 and read("a.frag") == WAVE
    half, full = [run(f"run a.frag --set time=3000 --precision {p}")[1] for p in ("half", "full")]
    assert half != full


@pytest.mark.parametrize("command", ["precision", "--lower-precision"])
@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--range time", 2, "expected a name, '=' and a value"),
        ("--range time=1", 2, "needs two numbers"),
        ("--range time=a,b", 2, "expected numbers"),
        ("--range time=5,1", 2, "runs backwards"),
        ("--range time=0,inf", 2, "must be finite"),
        ("--range tim=0,1", 1, "'tim', which is no input or uniform (is it 'time'?)"),
        ("--range uv.z=0,1", 1, "'uv.z', which is no input"),
        ("--range time=0,1e40", 1, "cannot take the range"),
        ("--tolerance 0", 2, "above 0"),
    ],
)
def test_a_bad_range_gets_a_clear_error(command, words, status, message, tmp_path):
    write({tmp_path / "a.frag": WAVE})
    found, out, err = run(f"{command} {tmp_path}/a.frag {words}")
    assert (found, out) == (status, "") and message in err


def test_what_cannot_be_judged_is_an_error():
    with pytest.raises(ValueError, match="precision has no effect in GLSL"):
        glslopt.analyze_precision(WAVE.replace("300 es", "330"))
    with pytest.raises(ValueError, match="even in 32 bits"):
        analysed("void main() { color = vec4(sqrt(uv.x - 2.0)); }")


def test_progress_reaches_its_total():
    calls = []
    glslopt.analyze_precision(WAVE, progress=lambda *counts: calls.append(counts))
    assert calls[-1] == (2, 2)


def test_the_manual_s_example_runs():
    exec(recipe("precision.md", "`glslopt precision`", "python"), {})
