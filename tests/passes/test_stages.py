import re

import numpy as np
import pytest

import glslopt
from glslopt.frontend.options import ParseOptions
from glslopt.verify import Agreement
from tests.mesa_drawing import _context
from tests.passes.test_linking import OPEN, link, varyings
from tests.tools import CORPUS, glslang_complaint, require

PROGRAMS = CORPUS / "programs"
EXAMPLE = """
uniform mat4 mvp;
#pragma shader_stage(vertex)
in vec4 position; in vec3 tint; in vec2 spare;
void main() { out float height = position.y; gl_Position = mvp * position; passthrough; }
#pragma shader_stage(fragment)
precision mediump float;
out vec4 color;
void main() { color = vec4(tint, height); }
"""


def source(version="330", shared="", **stages):
    sections = [f"#pragma shader_stage({stage})\n{text}\n" for stage, text in stages.items()]
    return f"#version {version}\n{shared}\n{''.join(sections)}"


def plain(text, vulkan=False, **options):
    """Each stage on one line, once the reference compiler has accepted it."""
    results = glslopt.link(text, vulkan=vulkan, **options)
    for stage, result in results.items():
        assert glslang_complaint(result.code, stage, vulkan) is None, result.code
    return {stage: " ".join(result.code.split()) for stage, result in results.items()}


def draw(stages):
    context = _context()
    require(context, "Mesa's OpenGL 4.5 through moderngl and EGL")
    keywords = "vertex tess_control tess_evaluation geometry fragment".split()
    names = dict(zip("vert tesc tese geom frag".split(), keywords, strict=True))
    random = np.random.default_rng(1)
    corners = [(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]
    attributes = {
        "position": np.float32([(0.9 * x, 0.9 * y, 0.1 * x, 1) for x, y in corners]),
        "tint": random.random((6, 3), np.float32),
    }
    tilt = np.float32([[1, 0, 0, 0.1], [0, 1, 0, 0.2], [0, 0, 0.5, 0], [0, 0, 0, 1]])
    uniforms = {"view_projection": tuple(tilt.flat), "sun": (0.3, 0.4, 0.8), "wind": 0.7}
    with context:
        program = context.program(**{f"{names[s]}_shader": text for s, text in stages.items()})
        for name in [name for name in uniforms if program.get(name, None) is not None]:
            program[name].value = uniforms[name]
        frame = context.framebuffer([context.renderbuffer((48, 48), 4, dtype="f4")])
        frame.use()
        frame.clear()
        buffers = [
            (context.buffer(a.tobytes()), f"{a.shape[1]}f", n) for n, a in attributes.items()
        ]
        context.patch_vertices = 3
        mode = context.PATCHES if "tese" in stages else context.TRIANGLES
        context.vertex_array(program, buffers).render(mode)
        assert context.error == "GL_NO_ERROR"
        return np.frombuffer(frame.read(components=4, dtype="f4"), np.float32).reshape(-1, 4)


@pytest.mark.outside
@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("name", ["dunes", "shards", "cloth"])
def test_a_source_draws_as_its_plumbed_twin_on_mesa(name, level):
    twin = {path.suffix[1:]: path.read_text() for path in PROGRAMS.glob(f"{name}_plumbed.*")}
    results = glslopt.link((PROGRAMS / f"{name}.glsl").read_text(), level=level)
    assert results.keys() == twin.keys()
    expected = draw(twin)
    assert len(np.unique(expected.round(3), axis=0)) > 200
    found = draw({stage: result.code for stage, result in results.items()})
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert ("lightmap_uv" in results["vert"].code) == (level == 0)


@pytest.mark.parametrize("name", ["shards", "cloth"])
def test_a_source_is_verified_as_a_whole(name):
    link({"glsl": (PROGRAMS / f"{name}.glsl").read_text()})


@pytest.mark.outside
@pytest.mark.parametrize("version", ["100", "300 es", "310 es", "330", "460"])
def test_the_output_is_plain_glsl_of_the_same_version(version):
    code = plain(f"#version {version}{EXAMPLE}")
    assert all(
        text.startswith(f"#version {version} ") and "spare" not in text for text in code.values()
    )
    into, out = ("attribute", "varying") if version == "100" else ("in", "out")
    assert varyings(code["vert"], into) == ["vec4 position", "vec3 tint"]
    assert varyings(code["vert"], out) == varyings(code["frag"], out if version == "100" else into)
    assert len(varyings(code["vert"], out)) == 2


@pytest.mark.outside
def test_an_old_fragment_stage_writes_the_built_in_outputs():
    vertex = "void main() { out float a = gl_Vertex.x; gl_Position = gl_Vertex; }"
    one = "void main() { out vec4 c = vec4(a); { float c = a; if (c > 1.0) discard; } }"
    assert "gl_FragColor = vec4(a)" in plain(source("110", vertex=vertex, fragment=one))["frag"]
    two = "out vec4 c, d; void main() { d = vec4(a); c = -d; }"
    assert "gl_FragData[1] = " in plain(source("120", vertex=vertex, fragment=two))["frag"]


@pytest.mark.outside
def test_qualifiers_are_carried_over_and_integers_are_flat():
    vertex = """in vec4 p; void main() { gl_Position = p;
        centroid out lowp float a = p.x; out float b = p.y; out uvec2 c = uvec2(p); }"""
    code = plain(
        source(
            "300 es", vertex=vertex, fragment="out lowp vec4 o; void main() { o = vec4(a, b, c); }"
        )
    )
    assert "centroid in lowp float a; in highp float b; flat in highp uvec2 c;" in code["frag"]
    assert "flat out uvec2 c" in code["vert"]


@pytest.mark.outside
def test_highp_is_not_brought_into_a_fragment_stage_that_may_lack_it():
    assert "highp" not in plain(f"#version 100{EXAMPLE}")["frag"]
    asking = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\n\\g<0>\n#endif"
    text = re.sub("precision mediump float;", asking, f"#version 100{EXAMPLE}")
    assert "varying float height;" in plain(text)["frag"]


@pytest.mark.outside
def test_a_shared_uniform_has_one_precision():
    vertex, fragment = (
        "void main() { gl_Position = vec4(n); }",
        "out lowp vec4 o; void main() { o = vec4(n); }",
    )
    assert (
        "uniform highp int n"
        in plain(source("300 es", "uniform int n;", vertex=vertex, fragment=fragment))["frag"]
    )


@pytest.mark.outside
def test_an_output_may_take_the_name_of_an_input_and_the_host_names_stay():
    vertex = """in vec4 color;
        void main() { gl_Position = color; out vec4 color = color * 2.0; color.x++; }"""
    code = plain(source(vertex=vertex, fragment="void main() { out vec4 color = color.wzyx; }"))
    assert "in vec4 color; out vec4 v_color;" in code["vert"]
    assert "out vec4 color;" in code["frag"] and "color = v_color.wzyx" in code["frag"]


@pytest.mark.outside
def test_a_forwarded_name_avoids_names_in_use_and_reaches_a_declared_input():
    vertex = "in vec4 p; void main() { float p = 1.0; gl_Position = vec4(p); passthrough; }"
    fragment = "uniform vec4 v_p; in vec4 p; out vec4 o; void main() { o = p + v_p; }"
    code = plain(source(vertex=vertex, fragment=fragment))
    assert "v_p_2 = p;" in code["vert"] and "o = v_p_2 + v_p;" in code["frag"]


@pytest.mark.outside
def test_a_local_is_not_taken_for_an_input():
    vertex = "in vec4 p; void main() { out float a = p.x; }"
    fragment = "out vec4 o; void main() { float a = 1.0; o = vec4(a); }"
    assert varyings(plain(source(vertex=vertex, fragment=fragment), level=0)["frag"], "in") == []


@pytest.mark.outside
def test_structs_arrays_and_matrices_are_inherited():
    vertex = """struct S { float x; int n; }; in mat2 m; out S s; out float w[2];
        void main() { s = S(m[0].x, 1); w = float[](m[0].y, m[1].x); passthrough; }"""
    geometry = """layout(points) in; layout(points, max_vertices = 1) out;
        void main() { passthrough[0]; EmitVertex(); }"""
    fragment = "out vec4 o; void main() { o = vec4(s.x, w[s.n], m[1]); }"
    text = source("430", vertex=vertex, geometry=geometry, fragment=fragment)
    assert "in float w[][2];" in plain(text)["geom"]
    assert isinstance(glslopt.link(text, verify=True)["frag"].verdict, Agreement)


@pytest.mark.outside
def test_passthrough_forwards_the_position_unless_the_stage_sets_it():
    vertex = "in vec4 p; void main() { gl_Position = p; }"
    geometry = """layout(points) in; layout(points, max_vertices = 1) out;
        void main() { %s passthrough[0]; EmitVertex(); }"""
    copy = "gl_Position = gl_in[0].gl_Position"
    assert copy in plain(source(vertex=vertex, geometry=geometry % ""))["geom"]
    assert (
        copy
        not in plain(source(vertex=vertex, geometry=geometry % "gl_Position = vec4(1);"))["geom"]
    )


@pytest.mark.outside
def test_vulkan_stages_get_matching_locations():
    vertex = """layout(location = 0) in vec4 p;
        void main() { out mat2 m = mat2(p); out float idle = p.x; gl_Position = p; passthrough; }"""
    code = plain(
        source("450", vertex=vertex, fragment="void main() { out vec4 o = p + vec4(m); }"), True
    )
    placed = [
        sorted(re.findall(rf"location = (\d)\) {w} \w+ (m|v_p)", code[s]))
        for s, w in (("vert", "out"), ("frag", "in"))
    ]
    assert placed[0] == placed[1] and len({location for location, _ in placed[0]}) == 2
    assert "idle" not in code["vert"]


def test_an_output_takes_the_location_that_its_input_asks_for():
    vertex = "layout(location = 0) in vec4 p; void main() { out float a = p.x, b = p.y; }"
    fragment = "layout(location = 0) in float b; void main() { out vec4 o = vec4(a * b); }"
    code = link(
        {"glsl": source("450", vertex=vertex, fragment=fragment)}, reading=ParseOptions(vulkan=True)
    )
    assert "layout(location = 0) out float b" in code["vert"]
    assert "layout(location = 1) in float a" in code["frag"]


@pytest.mark.outside
def test_the_members_of_a_nameless_block_keep_their_names_through_arrayed_stages():
    text = source(
        "400",
        vertex="in vec4 p; out B { vec2 uv; int n; }; void main() { uv = p.xy; n = int(p.z); }",
        tesscontrol="layout(vertices = 2) out; void main() { passthrough; }",
        tesseval="layout(isolines) in; void main() { gl_Position = uv[1].xyxy; passthrough[0]; }",
        fragment="void main() { out vec4 o = vec4(uv, n, 1); }",
    )
    assert "[1].uv.xyxy" in plain(text)["tese"]
    link({"glsl": text})


@pytest.mark.outside
def test_a_chosen_location_stays_when_an_input_of_another_name_reads_it():
    vertex = "void main() { out float a = float(gl_VertexIndex); }"
    fragment = "layout(location = 0) in float b; void main() { out vec4 o = vec4(b); }"
    assert "out float a" in plain(source("450", vertex=vertex, fragment=fragment), True)["vert"]


@pytest.mark.outside
def test_shared_code_need_only_be_valid_where_it_is_used():
    shared = "uniform float k; void clip(float x) { if (x < k) discard; }"
    fragment = """#extension GL_ARB_derivative_control : enable
        void main() { clip(a); out vec4 o = vec4(dFdxFine(a)); }"""
    code = plain(
        source("400", shared, vertex="void main() { out float a = k; }", fragment=fragment), level=0
    )
    assert code["frag"].startswith("#version 400 #extension") and "#extension" not in code["vert"]


def test_an_input_is_declared_under_the_condition_of_its_output():
    vertex = f"""#ifdef {OPEN}\nflat out float a;\n#else\nout float a;\n#endif
        in vec4 p; void main() {{ a = p.x; }}"""
    code = link({"glsl": source(vertex=vertex, fragment="void main() { out vec4 o = vec4(a); }")})
    assert code["frag"].count("in float a;") == 2 and code["frag"].count("flat") == 1


def test_in_a_one_stage_file_passthrough_is_a_name():
    text = source(vertex="uniform vec4 passthrough; void main() { gl_Position = passthrough; }")
    assert "gl_Position = passthrough" in glslopt.optimize(text).code
    with pytest.raises(glslopt.GlslError, match="'passthrough' is not declared"):
        glslopt.optimize("#version 330\nvoid main() { passthrough; }", stage="vert")


@pytest.mark.parametrize(
    ("stages", "line", "message"),
    [
        ({"fragment": "void main() { passthrough; }"}, 6, "no later stage"),
        ({"geometry": "layout(points) in; void main() { passthrough; }"}, 6, "say which vertex"),
        ({"fragment": "void main() { out vec4 o = vec4(b); }"}, 6, "'b' is not declared"),
        ({"fragment": "void main() { a = 1.0; }"}, 6, "'a'"),
        ({"fragment": "void f() { out int o; } void main() { out vec2 o; }"}, 6, "declared before"),
        ({"geometry": "void main() { passthrough[0]; }"}, 6, "has no size"),
        ({"pixel": "void main() {}"}, 5, "unknown stage 'pixel'"),
    ],
)
def test_errors_point_into_the_source(stages, line, message):
    with pytest.raises(glslopt.GlslError, match=message) as caught:
        glslopt.link(source(vertex="void main() { out float a = 1.0; }", **stages))
    assert caught.value.diagnostics[0].line == line
