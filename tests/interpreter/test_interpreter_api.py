"""Inputs, results, `call` and tracking."""

import numpy as np
import pytest

import glslopt
from glslopt.interpreter import Hazard, InputError, Interpreter, Texture, Unsupported
from tests.running import compiled, shader

LIGHTS = """
struct Light { vec2 color; float power; };
uniform Light lights[2];
uniform Scene { mat2 turn; bool lit; } scene;
uniform float gain = 2.0;
in vec2 uv;
out vec2 color;
void main() {
    color = scene.turn * uv + (scene.lit ? lights[1].color * lights[1].power * gain : vec2(0));
}
"""


def test_ports_describe_structs_member_by_member():
    ports = {port.name: (port.role, port.shape) for port in shader(LIGHTS).inputs}
    assert ports == {
        "lights.color": ("uniform", (2, 2)),
        "lights.power": ("uniform", (2,)),
        "Scene.turn": ("uniform", (2, 2)),
        "Scene.lit": ("uniform", ()),
        "gain": ("uniform", ()),
        "uv": ("input", (2,)),
    }


@pytest.mark.parametrize(
    "lights",
    [
        {"lights.color": [[0, 0], [1, 2]], "lights.power": [0, 3]},
        {"lights[1].color": (1, 2), "lights[1].power": 3},
        {"lights": [{"power": 9}, {"color": (1, 2), "power": 3}]},
        {"lights": {"color": [0, 0, 1, 2], "power": [0, 3]}},
        {"lights": [0, 0, 0, 1, 2, 3]},
        {"lights[1]": [1, 2, 3]},
    ],
)
def test_ways_to_give_a_struct(lights):
    assert shader(LIGHTS).run({"scene.lit": True, **lights})["color"].tolist() == [[6, 12]]


def test_uniforms_may_differ_between_rows():
    result = shader(LIGHTS).run({"uv": (1, 0), "Scene.turn": [[1, 2, 3, 4], [5, 6, 7, 8]]})
    assert result["color"].tolist() == [[1, 2], [5, 6]]
    assert result["color"].dtype == np.float32


@pytest.mark.parametrize(
    ("inputs", "complaint"),
    [
        ({"gian": 1}, "nothing is named 'gian'; is it 'gain'"),
        ({"uv": (1, 2, 3)}, r"'vec2 uv' needs the shape \(2\)"),
        ({"uv": "up"}, "needs a number"),
        ({"uv": [[1, 2], [3]]}, "equally long"),
        ({"scene.lit": 2}, "cannot hold 2"),
        ({"lights[2].power": 1}, "has no element 2"),
        ({"lights[0].power": [1, 2], "lights[1].power": [1, 2, 3]}, "number of rows"),
        ({"uv": np.zeros((3, 2)), "gain": [1, 2]}, "'uv' has 3 but 'gain' has 2"),
    ],
)
def test_a_bad_input_lists_what_the_shader_takes(inputs, complaint):
    with pytest.raises(InputError, match=complaint) as caught:
        shader(LIGHTS).run(inputs)
    assert "the shader takes: vec2 lights[2].color, float lights[2].power" in str(caught.value)


def test_specialization_constants_can_be_set_unless_they_size_something():
    program = shader("""
        layout(constant_id = 0) const int steps = 2;
        layout(constant_id = 1) const int size = 3;
        const int twice = 2 * steps;
        layout(location = 0) out int r;
        void main() { int a[size]; r = twice + a.length(); }""")
    assert program.run()["r"] == 7
    assert program.run({"steps": 5})["r"] == 13
    assert [port.name for port in program.inputs] == ["steps"]


def test_open_conditionals_follow_the_macros_named():
    source = """#version 100
        void main() {
        #ifdef GL_FRAGMENT_PRECISION_HIGH
            gl_FragColor = vec4(1);
        #elif GL_OES_standard_derivatives > 0
            gl_FragColor = vec4(2);
        #else
            gl_FragColor = vec4(3);
        #endif
        }"""
    settings = [None, ["GL_OES_standard_derivatives"], []]
    colours = [Interpreter(compiled(source, defined=d)).run()["gl_FragColor"] for d in settings]
    assert [colour[0, 0] for colour in colours] == [1, 2, 3]


FUNCTIONS = """
bool elsewhere();
uniform float scale;
struct Hit { float at; ivec2 cell; };
float size(float x) { return abs(x) * scale; }
float size(vec3 v) { return length(v); }
int size(int n) { return -n; }
Hit step_on(Hit hit, inout int count, out bool far) {
    count++; far = hit.at > 1; return Hit(hit.at + 1, hit.cell.yx);
}
float red(sampler2D image) { return texelFetch(image, ivec2(0), 0).r; }
bool first() { return elsewhere(); }
"""


def test_call_picks_the_overload_from_the_arguments():
    library = shader(FUNCTIONS)
    assert library.call("size", -2.0, inputs={"scale": 3}) == 6
    assert library.call("size", 2) == -2
    assert library.call("size", (2, 3, 6)) == 7
    assert library.call("float size(float)", (2, 3, 6), inputs={"scale": 1}).tolist() == [2, 3, 6]


def test_call_takes_and_gives_structs_out_parameters_and_textures():
    library = shader(FUNCTIONS)
    hit, count, far = library.call("step_on", {"at": 2, "cell": (4, 5)}, 7)
    assert (hit["at"], hit["cell"].tolist(), count, far) == (3, [5, 4], 8, True)
    assert library.call("red", Texture([[0.25]])) == 0.25


def test_bad_calls():
    library = shader(FUNCTIONS)
    with pytest.raises(InputError, match=r"the shader has: float size\(float\)"):
        library.call("area", 1.0)
    with pytest.raises(InputError, match="takes 2 arguments, not 0"):
        library.call("step_on")
    with pytest.raises(InputError, match="no 'main'"):
        library.run()
    with pytest.raises(Unsupported, match="elsewhere"):
        library.call("first")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("#extension GL_X_y : enable\nout float y; void main() { y = magicX(1); }", "'magicX'"),
        ("float f(); out float y; void main() { y = f(); }", "'f' has no definition"),
        ("subroutine void S(); subroutine uniform S s; void main() { s(); }", "subroutine"),
        ("void main() { float big[100000000]; }", "too large"),
    ],
)
def test_what_cannot_run_is_refused_by_name(source, name):
    with pytest.raises(Unsupported, match=name) as caught:
        compiled(source)
    assert isinstance(caught.value, glslopt.GlslError)


@pytest.mark.parametrize(
    ("statement", "hazard"),
    [
        ("y = vec2(1)[n + 1];", Hazard.INDEX),
        ("y = vec2(1)[-n];", Hazard.INDEX),
        ("y = 1 / (n - 1);", Hazard.INTEGER_DIVISION),
        ("y = -n % 2;", Hazard.INTEGER_DIVISION),
        ("y = 1.0 / (n - 1);", Hazard.FLOAT_DIVISION),
        ("y = 1 << 32 * n;", Hazard.SHIFT),
        ("y = uint(-2.0 * n);", Hazard.CONVERSION),
        ("y = sqrt(-n);", Hazard.DOMAIN),
        ("if (n == 1) y = dFdx(y);", Hazard.DERIVATIVE),
        ("if (n == 0) discard; y = dFdx(y);", Hazard.DERIVATIVE),
        ("while (n == 1) y++; for (int i = 0; i < 3; i++) y++;", Hazard.STEP_LIMIT),
        ("if (n != 1) y = 1 / (n - 1);", 0),
    ],
)
def test_tracking_marks_only_the_rows_that_meet_a_hazard(statement, hazard):
    source = f"flat in int n; out float y; void main() {{\n{statement} }}"
    result = shader(source, step_limit=500).run({"n": [0, 1]}, track=True)
    assert result.hazards.tolist() == [0, hazard]
    assert [warning.line for warning in result.warnings.values()] == [3] * bool(hazard)


def test_a_derivative_carries_a_hazard_through_its_quad():
    program = shader("in float x; out float y; void main() { y = dFdx(sqrt(x)); }")
    hazards = program.run({"x": [1, 1, 1, -1, 1, 1, 1, 1]}, track=True).hazards
    assert hazards.tolist() == [Hazard.DOMAIN] * 4 + [0] * 4


def test_tracking_tells_which_branches_were_taken():
    program = shader("""
        flat in int n; out int r;
        void unused() { if (n > 0) r = 9; }
        void main() { if (n > 5) r = 1; switch (n) { case 0: r = 2; case 7: r = 3; } }""")
    assert len(program.branches) == 5
    assert len(program.run({"n": 0}, track=True).branches) == 2
    assert program.run({"n": [0, 7, 3]}, track=True).branches == program.branches


def test_the_fill_shows_only_where_unwritten_storage_matters():
    program = shader("""
        out vec4 color; float stale;
        float nothing(out float o) { if (stale > 99) return 1.0; }
        void main() { vec2 v; v.x = 1; vec2 copy = v; color.xy = copy; nothing(color.z); }""")
    assert program.run(fill=7)["color"].tolist() == [[1, 7, 7, 7]]
    private = shader("out float y; float g; void main() { y = g; }")
    assert private.run(fill=7)["y"] == 7


def test_debug_prints_come_in_order_of_invocation():
    result = shader(r"""
        #extension GL_EXT_debug_printf : enable
        in vec2 p;
        void main() {
            debugPrintfEXT("p = %.1v2f, 100%%", p);
            if (p.x < 2) debugPrintfEXT("%d is %x", -1, 255u);
        }""").run({"p": [(1, 2), (3, 4)]})
    assert result.prints == (
        (0, "p = 1.0, 2.0, 100%"),
        (0, "-1 is ff"),
        (1, "p = 3.0, 4.0, 100%"),
    )
