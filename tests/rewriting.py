"""One-line cases for passes: a body of `main`, and what it should become."""

import re

import glslopt
from glslopt.driver.levels import checking_passes, named_passes, optimizing_passes
from glslopt.testing import assert_equivalent

DESKTOP = """#version 450
uniform float a, b; uniform int n; uniform bool c, d; uniform vec4 u, v; uniform mat4 m;
uniform float list[4]; uniform sampler2D tex; in vec2 uv; out vec4 color;
"""
ES = """#version 300 es
precision mediump float;
uniform highp float h; uniform float a, b; uniform lowp float l; uniform bool c;
uniform highp vec4 hv; uniform vec4 v; uniform sampler2D tex; out highp vec4 color;
"""
WEBGL = """#version 100
precision mediump float;
uniform float a, b; uniform bool c; uniform vec4 v; uniform float list[8]; uniform sampler2D tex;
#define color gl_FragColor
"""


def source(body, before="", header=DESKTOP):
    return f"{header}{before}\nvoid main() {{ {body} }}\n"


def run(text, passes, stage="frag"):
    """`passes` is a level, or names with commas between. Each tree on the way is validated."""
    steps = (
        optimizing_passes(passes) if isinstance(passes, int) else named_passes(passes.split(","))
    )
    pipeline = glslopt.Pipeline(checking_passes() + steps, validate=True)
    return glslopt.to_glsl(pipeline.run(glslopt.parse(text, stage=stage)))


def one_line(text):
    return " ".join(text.split())


def main_of(text):
    return one_line(re.search(r"^void main\(\) \{$(.*?)^\}", text, re.S | re.M)[1])


def rewritten(body, passes, before="", header=DESKTOP):
    """The whole output, once it has been seen to compute the same as the input."""
    text = source(body, before, header)
    output = run(text, passes)
    assert_equivalent(text, output, stage="frag", exact="FastMath" not in str(passes))
    return output


def assert_becomes(body, expected, passes, before="", header=DESKTOP):
    assert main_of(rewritten(body, passes, before, header)) == expected


def assert_unchanged(body, passes, before="", header=DESKTOP):
    text = source(body, before, header)
    assert main_of(run(text, passes)) == main_of(run(text, 0))
