"""Giving textures to a shader, and rendering. The filters are checked against Mesa elsewhere."""

import numpy as np
import pytest

from glslopt.interpreter import Hazard, InputError, Sampler, Texture, render
from tests.running import shader


def look_up(declarations, expression, inputs, **options):
    source = f"{declarations} layout(location = 0) out vec4 c; void main() {{ c = {expression}; }}"
    return shader(source).run(inputs, **options)


def test_generated_mipmaps_average_and_bytes_are_normalized():
    texels = np.uint8([[0, 255, 0, 0], [255, 0, 0, 0]])
    inputs = {"s": Texture(texels, mipmaps=True), "level": [0, 0.5, 1, 2, 9]}
    result = look_up(
        "uniform sampler2D s; uniform float level;",
        "textureLod(s, vec2(0.125, 0.25), level)",
        inputs,
    )
    assert result["c"][:, 0].tolist() == [0, 0.1875, 0.375, 0.25, 0.25]


def test_an_unbound_sampler_is_opaque_black():
    assert look_up("uniform samplerCube s;", "texture(s, vec3(1))", {})["c"].tolist() == [
        [0, 0, 0, 1]
    ]


def test_each_row_may_pick_its_own_sampler_even_inside_a_struct():
    result = look_up(
        "struct M { float gain; sampler2D map; }; uniform M m[3]; uniform int i;",
        "texture(m[i].map, vec2(0)) * m[i].gain",
        {"m": [{"gain": g, "map": [[g + 1]]} for g in (1, 2, 3)], "i": [2, 0, 1]},
    )
    assert result["c"][:, 0].tolist() == [12, 2, 6]


def test_a_separate_sampler_overrides_the_texture_s_own():
    inputs = {"t": [[0.0, 1.0]], "sharp": Sampler("nearest"), "smooth_": {"wrap": "clamp"}}
    result = look_up(
        "layout(set = 0, binding = 0) uniform texture2D t;"
        "layout(set = 0, binding = 1) uniform sampler sharp;"
        "layout(set = 0, binding = 2) uniform sampler smooth_;",
        "vec4(texture(sampler2D(t, sharp), vec2(0.375)).r,"
        " texture(sampler2D(t, smooth_), vec2(0.375)).r, 0, 0)",
        inputs,
    )
    assert result["c"][0, :2].tolist() == [0, 0.25]


def test_a_fetch_names_a_sample_and_is_a_hazard_outside():
    texels = np.arange(8).reshape(2, 2, 2)
    result = look_up(
        "uniform usampler2DMS s; uniform int x;",
        "vec4(texelFetch(s, ivec2(x, 1), 1).r, textureSamples(s), 0, 0)",
        {"s": texels, "x": [0, 2]},
        track=True,
    )
    assert result["c"][:, :2].tolist() == [[6, 2], [0, 2]]
    assert result.hazards.tolist() == [0, Hazard.INDEX]


def test_the_old_shadow_functions_give_luminance():
    program = shader("""#version 120
        uniform sampler2DShadow s; uniform float z;
        void main() { gl_FragColor = shadow2D(s, vec3(0, 0, z)); }""")
    result = program.run({"s": Texture([[0.5]], Sampler(compare=">")), "z": [0.25, 0.75]})
    assert result["gl_FragColor"].tolist() == [[0, 0, 0, 1], [1, 1, 1, 1]]


@pytest.mark.parametrize(
    ("type_", "given", "complaint"),
    [
        ("sampler2D", [1, 2], r"needs the shape \(height, width, 1 to 4 channels\)"),
        ("sampler2D", np.zeros((2, 2, 5)), "needs the shape"),
        ("sampler2D", np.zeros((0, 2, 4)), "needs the shape"),
        ("samplerCube", np.zeros((5, 2, 2, 4)), "six square faces"),
        ("isampler2D", [[0.5]], "cannot hold 0.5"),
        ("sampler2D", Texture(np.zeros((4, 4)), mipmaps=[np.zeros((3, 2))]), "level 1"),
        ("sampler2D", {"texels": [[1]], "wrap": "tile"}, "unknown wrap mode 'tile'"),
        ("sampler2D", {"texel": [[1]]}, "no setting 'texel'"),
    ],
)
def test_bad_textures(type_, given, complaint):
    with pytest.raises(InputError, match=complaint):
        look_up(f"uniform {type_} s;", "vec4(0)", {"s": given})


def test_tiles_join_up_at_any_size():
    program = shader("""
        in vec2 uv; uniform vec2 resolution; out vec4 c;
        void main() { c = vec4(gl_FragCoord.xy, dFdx(uv.x) * resolution.x, uv.y); }""")
    done = []
    picture = render(program, (131, 259), progress=done.append)
    y, x = np.indices((259, 131)) + 0.5
    assert np.allclose(picture, np.stack([x, y, x * 0 + 1, y / 259], axis=-1), atol=1e-4)
    assert (len(done), sum(done)) == (6, 131 * 259)


def test_rendering_follows_the_layout_of_frag_coord():
    program = shader("""
        layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
        out float c;
        void main() { if (gl_FragCoord.y == 1) discard; c = gl_FragCoord.y; }""")
    assert render(program, (1, 3))[:, 0].tolist() == [[2, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 1]]
