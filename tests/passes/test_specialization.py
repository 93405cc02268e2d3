import numpy as np
import pytest

import glslopt
from glslopt.driver.verification import VerificationError
from glslopt.frontend.options import ParseOptions
from glslopt.passes.link import specializer
from tests.mesa_drawing import draw
from tests.passes.test_linking import OPEN, link, pair, varyings
from tests.tools import CORPUS, glslang_complaint

LIGHT = "struct L { vec2 at; float power; };"


def shader(declarations, color, version="330"):
    head = f"#version {version}\n" + "precision mediump float;\n" * (version in ("100", "300 es"))
    out = "gl_FragColor" if version in ("100", "110") else "color"
    head += "layout(location = 0) out vec4 color;\n" * (out == "color")
    return f"{head}{declarations}\nvoid main() {{ {out} = vec4({color}); }}"


def fixed(text, uniforms, level=2):
    """Verified against the original, of which alone the uniforms are set."""
    values = {name: tuple(np.ravel(value).tolist()) for name, value in uniforms.items()}
    return link({"frag": text}, uniforms=values, level=level)["frag"]


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize(
    ("declarations", "color", "uniforms", "expected"),
    [
        ("uniform float a, b;", "a * 2.0", {"a": 1.5}, "vec4(3.0)"),
        ("uniform bool a; uniform uint n;", "a ? n : 0u", {"a": 1, "n": 7}, "vec4(7"),
        ("uniform mat2 m = mat2(1);", "m[1].x", {"m": [1, 2, 3, 4]}, "vec4(3.0)"),
        ("uniform float w[3];", "w[1] * w.length()", {"w[1]": 2}, "vec4(6.0)"),
        ("uniform float w[2];", "w[0] + w[1]", {"w": [1, 2], "w[0]": 5}, "vec4(7.0)"),
        ("uniform float w[3]; uniform int i;", "w[i]", {"w[1]": 2}, "i == 1 ? "),
        ("uniform float w[3]; int i = 0;", "w[++i] + float(i)", {"w[1]": 2}, "vec4("),
        ("uniform float w[2]; uniform int i;", "w[i]", {"w": [1, 2]}, "[i]"),
        (f"{LIGHT} uniform L l;", "l.at, l.power, 1", {"l.power": 2}, "l.at, 2.0"),
        (f"{LIGHT} uniform L l[2];", "l[1].at.y", {"l[1]": [1, 2, 3]}, "vec4(2.0)"),
        (
            f"{LIGHT} uniform L l[2]; uniform int i; float f(L x) {{ return x.power + x.at.x; }}",
            "f(l[i])",
            {"l[0].power": 3},
            "i == 0 ? ",
        ),
        (
            "struct M { sampler2D t; float k; }; uniform M m;"
            "vec4 f(M x) { return texture(x.t, vec2(x.k)); }",
            "f(m)",
            {"m.k": 0.5},
            "vec2(0.5)",
        ),
        (
            "uniform B { float a, b; };",
            "a + b",
            {"B.a": 2},
            "B { float a, b; }; void main() { color = vec4(2.0 + b)",
        ),
        ("uniform B { float a, b; } u;", "u.a + u.b", {"B.b": 2}, "u.a + 2.0"),
        ("uniform B { float a, b; } u[2];", "u[0].a + u[1].a", {"u[1].a": 2}, "u[0].a + 2.0"),
        (
            f"#ifdef {OPEN}\nuniform float a = 1.0;\n#else\nuniform float a;\n#endif",
            "a",
            {"a": 2},
            "a = 2.0",
        ),
    ],
)
def test_every_read_sees_the_fixed_value(declarations, color, uniforms, expected, level):
    code = fixed(shader(declarations, color), uniforms, level)
    assert level == 0 or expected in code


@pytest.mark.outside
@pytest.mark.parametrize("version", ["100", "110"])
def test_arrays_are_fixed_in_versions_without_array_constructors(version):
    function = "float f() { float s = 0.0; for (int i = 0; i < 3; i++) s += w[i]; return s; }"
    text = shader(f"uniform float w[3]; {function}", "f()", version)
    assert "vec4(7.0)" in fixed(text, {"w": [1, 2, 4]})
    code = glslopt.optimize(text, uniforms={"w": [1, 2, 4]}, level=1).code
    assert glslang_complaint(code, "frag", webgl=version == "100") is None and "uniform" not in code


def test_one_shader_is_verified_with_its_values_given_in_any_nesting():
    text = shader("uniform mat2 m; in vec2 v;", "m * v, 0, 1")
    result = glslopt.optimize(text, stage="frag", uniforms={"m": np.eye(2)[::-1]}, verify=True)
    assert "uniform" not in result.code and result.verdict.cases


def test_a_fixed_value_keeps_its_precision():
    text = shader("uniform highp float k; in float m;", "m + k", "300 es")
    assert "highp" in fixed(text, {"k": 4096.5})


@pytest.mark.outside
def test_an_index_out_of_range_in_a_dead_branch_still_compiles():
    text = shader("uniform int i; uniform float w[2], n;", "n > 0.5 ? w[i] : 0.0")
    assert glslang_complaint(glslopt.optimize(text, uniforms={"i": 5}).code, "frag") is None


def test_a_uniform_with_a_location_stays_declared():
    code = fixed(shader("layout(location = 2) uniform float a;", "a", "430"), {"a": 2})
    assert "uniform float a;" in code and "vec4(2.0)" in code


def test_a_uniform_that_the_host_declares_is_read_no_more():
    reading = ParseOptions(prelude=("host", "uniform float time;"))
    text = "void main() { gl_FragColor = vec4(time * 2.0); }"
    assert "vec4(3.0)" in link({"frag": text}, reading=reading, uniforms={"time": (1.5,)})["frag"]


def test_a_uniform_of_one_stage_frees_the_varyings_of_another():
    stages = pair("out float a;", "a = sin(p.x);", "in float a; uniform bool fog;", "fog ? a : 1.0")
    assert varyings(link(stages, uniforms={"fog": (0,)})["vert"]) == []


COMPUTE = """#version 450
layout(local_size_x = 4, local_size_x_id = 0, local_size_y_id = 2) in;
layout(constant_id = 0) const int N = 4;
layout(constant_id = 1) const float K = 1.0;
layout(binding = 0) buffer B { float a[N]; float b; };
void main() { b = K * float(a.length()) + float(gl_WorkGroupSize.y); }"""


@pytest.mark.outside
@pytest.mark.parametrize(
    ("uniforms", "size", "left"),
    [({"N": 8}, [8, 1, 1], ["K"]), ({"K": 2, "2": 3}, [4, 3, 1], ["N"])],
)
def test_specialization_constants_are_fixed_by_name_or_id(uniforms, size, left):
    result = glslopt.optimize(COMPUTE, uniforms=uniforms, verify=True)
    assert glslang_complaint(result.code, "comp", vulkan=True) is None
    assert result.reflection["workgroup_size"] == size
    assert [each["name"] for each in result.reflection["constants"]] == left
    assert result.reflection["blocks"][0]["members"][1]["offset"] == 4 * size[0]


@pytest.mark.parametrize(
    ("uniforms", "message"),
    [
        (
            {"gian": 1},
            "named 'gian' (is it 'gain'?); choose from float gain, int n, vec2 l[0..1].at",
        ),
        ({"l[2].at": [1, 2]}, "choose from"),
        ({"l.at": [1, 2]}, "choose from"),
        ({"l[0].at": 1}, "'l[0].at' is of type vec2 and takes 2 values, not 1"),
        ({"n": 1.5}, "whole numbers"),
        ({"n": float("nan")}, "whole numbers"),
        ({"gain": 1e39}, "finite"),
        ({"t": 0}, "cannot be given as numbers"),
    ],
)
def test_a_wrong_name_or_shape_is_an_error(uniforms, message):
    text = shader(
        f"uniform float gain; uniform int n; {LIGHT} uniform L l[2]; uniform sampler2D t;", "gain"
    )
    with pytest.raises(glslopt.GlslError) as caught:
        glslopt.optimize(text, uniforms=uniforms)
    assert message in caught.value.diagnostics[0].message


def test_verify_sees_a_read_that_was_left(monkeypatch):
    monkeypatch.setattr(specializer.Specializer, "choice", lambda *arguments: arguments[-1])
    with pytest.raises(VerificationError, match="Specializer"):
        fixed(shader("uniform float w[3]; uniform int i;", "w[i]"), {"w[1]": 2})


@pytest.mark.outside
def test_a_specialized_corpus_shader_draws_as_the_original_on_mesa():
    text = (CORPUS / "raymarch.frag").read_text()
    uniforms = {"resolution": np.float32([24, 16]), "time": np.float32([1.25])}
    result = glslopt.optimize(text, name="raymarch.frag", uniforms=uniforms)
    assert result.reflection["uniforms"] == []
    [expected], [found] = draw(text, (24, 16), uniforms), draw(result.code, (24, 16), {})
    assert expected.std() > 0.05
    np.testing.assert_allclose(found, expected, atol=2e-3)
