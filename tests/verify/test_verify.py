"""The equivalence checker, `glslopt verify` and `--verify`."""

import json
import subprocess
import sys

import pytest

import glslopt
from glslopt import api
from glslopt.cli.main import main
from glslopt.passes import NodeRemover, UnusedVariableLocator
from glslopt.testing import assert_equivalent
from glslopt.verify import Agreement, Difference, Effort, Unverified, compare
from tests.broken_passes import DropsAConditionalStore
from tests.tools import CORPUS

HEADER = """#version 450
uniform int mode; uniform float k; uniform sampler2D image; uniform float table[4];
in vec4 p; out vec4 color;
"""


def fragment(body):
    return f"{HEADER}void main() {{\n{body}\n}}\n"


def verdict(before, after, stage="frag", **options):
    texts = [text if text.startswith("#version") else fragment(text) for text in (before, after)]
    return compare(*[glslopt.check(text, stage=stage) for text in texts], **options)


@pytest.mark.parametrize(
    "before, after",
    [
        ("color = p * 2.0;", "color = p + p;"),
        ("color = p * 0.0 + 0.0;", "color = -(p * 0.0);"),
        ("color = vec4(atan(p.x + 0.0, -1.0));", "color = vec4(atan(-(0.0 - p.x), -1.0));"),
        ("color = vec4(sqrt(p.x));", "color = vec4(sqrt(abs(p.x)));"),
        ("color = vec4(table[mode]);", "color = vec4(table[mode & 3]);"),
        ("vec4 v; v.x = p.x; color = v;", "color = p.xxxx;"),
        ("float x; if (k > 0.0) x = k; color = vec4(x);", "color = vec4(k);"),
        ("color = p; if (k > 0.5) discard;", "if (k > 0.5) discard; color = p;"),
        ("color = p; if (k > 0.0) color /= k;", "vec4 q = p / k; color = k > 0.0 ? q : p;"),
        ("color = p; while (mode == 2) color += 1.0;", "color = p;"),
    ],
)
def test_agrees_where_the_original_is_defined(before, after):
    assert isinstance(verdict(before, after), Agreement)


@pytest.mark.parametrize(
    "before, after, reason",
    [
        ("color = p + k + 0.3;", "color = p + (k + 0.3);", "'color'"),
        ("color = p; if (mode == 7341) color.x = 9.0;", "color = p;", "'color'"),
        ("color = p;", "color = p; if (mode == 7341) color.x = 9.0;", "'color'"),
        ("color = p; if (mode * 3 - 1 == 9002) color.x = 9.0;", "color = p;", "'color'"),
        ("color = p; if (k == 77.5 && mode == -913) color.x = 9.0;", "color = p;", "'color'"),
        ("color = p; int m = mode; switch (m) { case 5150: color.x = 9.0; }", "color = p;", "'c"),
        ("color = vec4(k < 0.37);", "color = vec4(k <= 0.37);", "'color'"),
        ("vec4 v = vec4(0.0); color = v;", "vec4 v; color = v;", "'color'"),
        ("bool b = true; color = vec4(b);", "bool b; color = vec4(b);", "'color'"),
        ("color = p; if (k > 3.0) discard;", "color = p;", "discards"),
        ("color = p; gl_FragDepth = k;", "color = p;", "'gl_FragDepth'"),
        ("color = p;", "color = p; gl_FragDepth = k;", "only the second writes"),
        ("color = texture(image, p.xy);", "color = textureLod(image, p.xy, 0.0);", "'color'"),
        ("color = dFdx(p);", "color = dFdy(p);", "'color'"),
        (
            "vec4 d = dFdx(p); color = p.x > 0.5 ? d : p;",
            "color = p.x > 0.5 ? dFdx(p) : p;",
            "derivative",
        ),
        (
            "color = vec4(mode == 1 ? table[mode] : 0.0);",
            "float t = table[mode]; color = vec4(mode == 1 ? t : 0.0);",
            "index",
        ),
    ],
)
def test_finds_the_difference(before, after, reason):
    found = verdict(before, after)
    assert isinstance(found, Difference)
    assert reason in found.reason


def test_finds_a_loop_that_no_longer_ends():
    found = verdict("color = p;", "color = p; while (mode == 2) {}", effort=Effort(step_limit=500))
    assert "step limit" in found.reason


@pytest.mark.parametrize(
    "before, after, agrees",
    [
        ("color = p + k + 0.3;", "color = p + (k + 0.3);", True),
        ("color = (p + 4096.0) - 4096.0;", "color = p;", True),
        ("color = floor(p / 3.0 * 3.0);", "color = floor(p);", True),
        (
            "color = p * 0.1; if (k / 10.0 > 0.03) discard;",
            "color = p / 10.0; if (k > 0.3) discard;",
            True,
        ),
        (  # whichever way the sum rounds, it is a whole number of these periods
            "color = abs(sin((fract(p) * 0.01 + 4096.0 - 4096.0) * 12867.9635));",
            "color = abs(sin(fract(p) * 0.01 * 12867.9635));",
            True,
        ),
        (
            "float t = fract(k) * 0.01; color = vec4(t + 4096.0 - 4096.0 == t);",
            "float t = fract(k) * 0.01, u = t; color = vec4(u == t);",
            True,
        ),
        ("color = vec4(floor(k) == 2.0);", "color = vec4(0.0);", False),
        ("color = p * 1.001;", "color = p;", False),
        ("color = floor(p);", "color = ceil(p);", False),
    ],
)
def test_allows_only_what_rounding_explains(before, after, agrees):
    assert isinstance(verdict(before, after, exact=False), Agreement) == agrees


def test_an_invariant_output_may_never_round_differently():
    text = "#version 330\nin float a, b; invariant out float o; void main() {{ o = {}; }}"
    pair = text.format("a + b + 0.3"), text.format("a + (b + 0.3)")
    assert isinstance(verdict(*pair, "vert", exact=False), Difference)


COMPUTE = """#version 450
layout(local_size_x = 4) in;
layout(std430) buffer Data { uint total; float items[]; };
layout(r32f) uniform image2D picture;
void main() {
    uint i = gl_LocalInvocationIndex;
    items[i] *= 2.0; atomicAdd(total, 3u); imageStore(picture, ivec2(i, 5), vec4(items[i]));
}"""
GEOMETRY = """#version 450
layout(points) in; layout(line_strip, max_vertices = 3) out;
void main() {
    gl_Position = gl_in[0].gl_Position; EmitVertex(); EndPrimitive();
    gl_Position = vec4(2.0); if (gl_in[0].gl_Position.x > 0.5) EmitVertex();
}"""
PATCH = """#version 450
layout(vertices = 3) out; in float a[]; out float b[];
void main() { b[gl_InvocationID] = a[gl_InvocationID]; gl_TessLevelOuter[1] = a[2]; }"""
DEFAULTS = "#version 330\nuniform float k = 2.0; out float o; void main() { o = k; }"


@pytest.mark.parametrize(
    "stage, source, old, new, reason",
    [
        ("comp", COMPUTE, "2.0", "2.5", "items"),
        ("comp", COMPUTE, "3u", "4u", "total"),
        ("comp", COMPUTE, "i, 5", "i, 6", "picture"),
        ("comp", COMPUTE, "x = 4", "x = 2", "local_size_x"),
        ("geom", GEOMETRY, "> 0.5", "> 0.75", "numbers of vertices"),
        ("geom", GEOMETRY, "EndPrimitive();", "", "strips"),
        ("geom", GEOMETRY, "2.0", "3.0", "gl_Position"),
        ("tesc", PATCH, "a[2]", "a[1]", "gl_TessLevelOuter"),
        ("frag", DEFAULTS, "2.0", "3.0", "'o'"),
        ("frag", DEFAULTS, "float k = 2.0", "int k = 2", "type = int"),
    ],
    ids=lambda value: value[:12],
)
def test_compares_all_that_is_observable(stage, source, old, new, reason):
    assert isinstance(verdict(source, source, stage), Agreement)
    assert reason in verdict(source, source.replace(old, new), stage).reason


def test_runs_each_arm_of_an_open_conditional():
    source = fragment(
        "color = p;\n#ifdef GL_A_one\ncolor.x++;\n#elif defined(GL_B_two)\ncolor.y = 2.0;\n#endif"
    )
    assert verdict(source, source).settings == 3
    found = verdict(source, source.replace("2.0", "3.0"))
    assert found.macros == ("-UGL_A_one", "-DGL_B_two")


def test_says_which_arms_it_could_not_reach():
    source = fragment("color = p;\n#if GL_A_one > 4\ncolor.x = 1.0;\n#endif")
    assert "not tested" in str(verdict(source, source))


def test_counts_the_branches_reached():
    source = "color = p; if (k > 0.5) color.x = 1.0; if (k * k < 0.0) color.y = 1.0;"
    found = verdict(source, source)
    assert (found.branches_reached, found.branches) == (3, 4)


@pytest.mark.parametrize(
    "source, reason",
    [
        (fragment("color = vec4(sqrt(-1.0 - k * k));"), "domain"),
        (fragment("color = p; while (true) {}"), "step limit"),
        (f"{HEADER}vec4 f(); void main() {{ color = f(); }}", "no definition"),
        (f"{HEADER}void f() {{}}", "main"),
    ],
    ids=["undefined", "endless", "unsupported", "library"],
)
def test_what_cannot_run_is_not_agreement(source, reason):
    found = verdict(source, source, effort=Effort(step_limit=500))
    assert isinstance(found, Unverified)
    assert reason in found.reason


def test_assert_equivalent_fails_on_a_difference_and_on_doubt():
    assert assert_equivalent(fragment("color = p * 2.0;"), fragment("color = p + p;")).cases > 100
    undefined = fragment("color = vec4(sqrt(-1.0 - k * k));")
    for pair, message in [
        ((fragment("color = p;"), fragment("color = -p;")), "'color' differs"),
        ((fragment("color = p;"), fragment("color = q;")), "not valid"),
        ((undefined, undefined), "could not verify"),
    ]:
        with pytest.raises(AssertionError, match=message):
            assert_equivalent(*pair)


def files(folder, **sources):
    for name, source in sources.items():
        (folder / f"{name}.frag").write_text(source)
    return [str(folder / f"{name}.frag") for name in sources]


@pytest.mark.parametrize(
    "before, after",
    [
        ("color = p; if (mode == 7341) color.x = k + 9.0;", "color = p;"),
        ("color = texture(image, p.xy) + dFdx(p);", "color = texture(image, p.xy) + dFdy(p);"),
    ],
)
def test_run_repeats_a_printed_difference(before, after, tmp_path, capsys):
    paths = files(tmp_path, a=fragment(before), b=fragment(after))
    assert main(["verify", *paths]) == 1
    shown = dict(line.strip().split(":", 1) for line in capsys.readouterr().out.splitlines()[1:])
    (tmp_path / "case.json").write_text(shown["inputs"])
    assert json.loads(shown["before"]) != json.loads(shown["after"])
    for path, side in zip(paths, ("before", "after"), strict=True):
        assert main(["run", path, "--inputs", str(tmp_path / "case.json")]) == 0
        assert json.loads(capsys.readouterr().out) == [json.loads(shown[side])]


def test_the_command_has_a_status_for_each_answer(tmp_path, capsys):
    plain, regrouped, undefined, invalid = files(
        tmp_path,
        a=fragment("color = p + k + 0.3;"),
        b=fragment("color = p + (k + 0.3);"),
        c=fragment("color = vec4(sqrt(-1.0 - k * k));"),
        d=fragment("color = q;"),
    )
    assert main(["verify", plain, regrouped, "--fast-math"]) == 0
    assert capsys.readouterr().out.startswith("no difference in ")
    assert main(["verify", plain, regrouped]) == 1
    assert main(["verify", undefined, undefined]) == 4
    assert "could not verify" in capsys.readouterr().err
    assert main(["verify", plain, invalid]) == 1
    assert main(["verify", plain, str(tmp_path / "missing.frag")]) == 1
    assert "Traceback" not in capsys.readouterr().err


GUARDED = fragment("float unused = k; color = p; if (mode == 7341) color = -p;")


@pytest.fixture
def broken_pipeline(monkeypatch):
    steps = [UnusedVariableLocator(), NodeRemover(), DropsAConditionalStore()]
    monkeypatch.setattr("glslopt.driver.levels.optimizing_passes", lambda *_, **__: steps)


def test_verify_names_the_pass_at_fault_and_writes_nothing(broken_pipeline, tmp_path, capsys):
    (path,) = files(tmp_path, a=GUARDED)
    assert main([path, "--verify", "-o", str(tmp_path / "out.frag")]) == 1
    assert not (tmp_path / "out.frag").exists()
    assert "first at fault: DropsAConditionalStore" in capsys.readouterr().err
    with pytest.raises(glslopt.GlslError) as raised:
        glslopt.optimize(GUARDED, verify=True)
    assert raised.value.difference.inputs["mode"] == 7341


def test_verify_runs_the_printed_text(monkeypatch):
    monkeypatch.setattr(api.Result, "code", fragment("color = p;"))
    with pytest.raises(glslopt.GlslError, match="first at fault: the printer"):
        glslopt.optimize(GUARDED, verify=True)


def test_verify_writes_the_output_and_its_verdict(tmp_path, capsys):
    good, undefined = files(tmp_path, a=GUARDED, b=fragment("color = vec4(sqrt(-1.0 - k * k));"))
    for path, message in ((good, "no difference in"), (undefined, "could not verify")):
        assert main([path, "--verify"]) == 0
        written = capsys.readouterr()
        assert "void main" in written.out
        assert message in written.err


@pytest.mark.parametrize(
    "name", ["pbr.frag", "skinning.vert", "particles.comp", "wireframe.geom", "terrain.tese"]
)
def test_optimized_corpus_shaders_agree(name):
    result = glslopt.optimize((CORPUS / name).read_text(), name=name, verify=True)
    assert isinstance(result.verdict, Agreement)


def test_plain_optimizing_loads_no_checker():
    script = (
        f"import sys, glslopt; glslopt.optimize({GUARDED!r}, level=1).code;"
        "print([m for m in sys.modules if m.startswith(('numpy', 'hypothesis', 'glslopt.interp'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
