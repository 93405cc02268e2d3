import pytest

import glslopt

GAIN = '#pragma parameter GAIN "Gain, 0 to 9" 2.0 0.0 9.0 0.5\n'
BIAS = '#pragma parameter BIAS " Bias "-.25 -1.0 1.0\n'
BODY = "uniform float GAIN, BIAS, time; out vec4 color;\n"
BODY += "void main() { color = vec4(time * GAIN + BIAS); }\n"


def optimized(text, stage="frag", **options):
    result = glslopt.optimize(text, stage=stage, default_parameters=True, verify=True, **options)
    return result.code


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "time * 2.0 - 0.25"),
        ({"uniforms": {"GAIN": 3}}, "time * 3.0 - 0.25"),
        ({"keep": ["G*"]}, "time * GAIN - 0.25"),
    ],
)
def test_each_parameter_gets_its_default_unless_it_is_set_or_kept(options, expected):
    code = optimized(f"#version 330\n{GAIN}{BIAS}{BODY}", **options)
    assert expected in code and GAIN in code


def test_only_a_float_uniform_with_a_pragma_is_fixed():
    body = (
        "uniform int GAIN; uniform float time; out vec4 c; void main() { c = vec4(time * GAIN); }"
    )
    assert "time * GAIN" in optimized(f"#version 330\n{GAIN}{BIAS}{body}")
    assert "time * GAIN + BIAS" in optimized(f"#version 330\n// {GAIN}{BODY}")


def test_a_member_of_a_block_is_a_parameter_too():
    text = f"#version 450\n{GAIN}layout(push_constant) uniform Push {{ float t, GAIN; }} params;\n"
    text += "layout(location = 0) out vec4 c; void main() { c = vec4(params.t * params.GAIN); }"
    assert "params.t * 2.0" in optimized(text, vulkan=True)


def test_every_stage_of_one_file_gets_the_default():
    vertex = "uniform float GAIN; void main() { gl_Position = vec4(GAIN); }\n"
    text = f"#version 330\n{GAIN}#ifdef VERTEX\n{vertex}#else\n{BODY}#endif\n"
    code = optimized(text, None, stage_macros={"VERTEX": "vert", "FRAGMENT": "frag"})
    assert "vec4(2.0)" in code and "time * 2.0 + BIAS" in code


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("#pragma parameter BIAS 0.5\n", ":3:.*expected #pragma parameter NAME"),
        (GAIN.replace("2.0", "1.0"), ":3:.*'GAIN' has two defaults, 2.0 and 1.0"),
    ],
)
def test_a_default_that_cannot_be_told_is_an_error(line, message):
    with pytest.raises(glslopt.GlslError, match=message):
        optimized(f"#version 330\n{GAIN}{line}{BODY}")
