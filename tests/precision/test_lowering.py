"""`--lower-precision`: what it lowers, and what it leaves alone."""

import numpy as np
import pytest

import glslopt
from glslopt.verify import Agreement
from tests.commands import read
from tests.mesa_precision import pixel_errors, raised
from tests.tools import CORPUS, glslang_complaint

HEAD = """#version 300 es
precision highp float;
uniform highp sampler2D image;
uniform vec4 tint;
uniform float time;
in vec2 uv;
in vec4 shade;
out vec4 color;
"""
SHADING = "vec4 c = texture(image, uv * 0.5) * tint + shade; color = c * c * 0.25;"


def lowered(source, stage="frag", **options):
    code = glslopt.optimize(source, stage=stage, lower_precision=True, **options).code
    assert glslang_complaint(code, stage, vulkan=options.get("vulkan", False)) is None
    return code


@pytest.mark.outside
def test_colours_are_lowered_and_shared_declarations_and_coordinates_stay():
    source = f"{HEAD}void main() {{ {SHADING} }}"
    code = lowered(source)
    assert "mediump vec4 c " in code and "in mediump vec4 shade;" in code
    assert "uniform highp sampler2D image;\nuniform vec4 tint;\nin vec2 uv;" in code
    assert glslopt.analyze_precision(code).share == 16 / 18
    assert "mediump" not in glslopt.optimize(source).code


@pytest.mark.outside
@pytest.mark.parametrize("options", [{"level": 0}, {"minify": True}, {"verify": True}])
def test_it_goes_with_other_options(options):
    helper = "vec4 twice(vec4 x);\nvec4 twice(vec4 x) { vec4 a = x * x, b = a * x; return a + b; }"
    code = lowered(f"{HEAD}{helper}void main() {{ {SHADING} color = twice(color); }}", **options)
    assert glslopt.analyze_precision(code, stage="frag").share > 0.8


@pytest.mark.outside
def test_highp_that_depends_on_the_device_is_lowered_too():
    source = """#version 100
        #ifdef GL_FRAGMENT_PRECISION_HIGH
        precision highp float;
        #else
        precision mediump float;
        #endif
        varying vec4 shade;
        void main() { gl_FragColor = shade * shade * 0.5; }"""
    assert "varying mediump vec4 shade" in lowered(source)


@pytest.mark.outside
def test_the_ranges_decide():
    source = HEAD + "void main() { color = sin(shade + time * 0.7) * cos(shade) * 0.5; }"
    shares = [
        glslopt.analyze_precision(lowered(source, ranges={"time": (0, most)})).share
        for most in (1, 3600)
    ]
    assert shares[0] == 1 and shares[1] < 0.6


@pytest.mark.outside
def test_nothing_is_lowered_where_conversions_eat_the_gain():
    body = (
        "vec4 big = fract(shade + time); vec4 half_ = big * 0.5; color = fract(big * time + half_);"
    )
    assert "mediump vec4 half_" not in lowered(f"{HEAD}void main() {{ {body} }}", level=0)
    report = glslopt.analyze_precision(f"{HEAD}void main() {{ {body} }}")
    assert "half_" in [each.name for each in report.lowerings]


@pytest.mark.outside
@pytest.mark.parametrize(
    ("stage", "declarations", "use"),
    [
        ("frag", "", "gl_FragDepth = v.x;"),
        ("frag", "", "color = texture(image, v.xy);"),
        ("frag", "", "if (time < 0.0) color = v * 9.0;"),
        ("frag", "", "\n#ifdef GL_OES_anything\ncolor = v * 9.0;\n#endif\n"),
        ("vert", "", "gl_Position = v;"),
        ("vert", "out vec4 next;", "next = v;"),
        ("vert", "invariant out mediump vec4 next;", "next = v;"),
    ],
)
def test_what_feeds_these_stays(stage, declarations, use):
    head = HEAD.replace("out vec4 color", "out mediump vec4 color") + declarations

    def code(rest):
        body = f"vec4 v = shade * shade * 0.5; color = v * v; {rest}"
        return lowered(f"{head}void main() {{ {body} }}", stage, level=1)

    assert "mediump vec4 v" in code("") and "mediump vec4 v" not in code(use)


@pytest.mark.outside
def test_vulkan_is_lowered_and_separable_inputs_keep_their_precision():
    rest = """precision highp float;
        layout(location = 0) in vec4 shade;
        layout(location = 0) out vec4 color;
        layout(std140, binding = 0) uniform Look { vec4 tint; };
        void main() { vec4 c = shade * tint + shade; color = c * c * 0.25; }"""
    for code, declaration in [
        (lowered(f"#version 450\n{rest}", vulkan=True), "in mediump vec4 shade"),
        (lowered(f"#version 310 es\n{rest}"), "in vec4 shade"),
    ]:
        assert declaration in code and "\tvec4 tint;" in code
        assert glslopt.analyze_precision(code, vulkan="450" in code).share == 1


def test_a_linked_program_is_lowered_and_still_fits():
    sources = {stage: raised(read(CORPUS / f"text.{stage}")) for stage in ("vert", "frag")}
    results = glslopt.link(sources, lower_precision=True, verify=True)
    assert "mediump" in results["frag"].code and isinstance(results["frag"].verdict, Agreement)


def test_desktop_glsl_is_left_with_a_warning():
    source = f"{HEAD}void main() {{ {SHADING} }}".replace("300 es", "330")
    result = glslopt.optimize(source, lower_precision=True)
    assert result.code == glslopt.optimize(source).code
    assert "no precision was lowered" in result.diagnostics[0].message


@pytest.mark.outside
def test_llvmpipe_draws_the_lowered_shader_within_twice_the_tolerance():
    source = raised(read(CORPUS / "precision" / "sound" / "lambert.frag"))
    errors = pixel_errors(source, lowered(source), 4)
    assert errors.max() > 1e-4 and np.mean(errors <= 2 / 255) >= 0.99
