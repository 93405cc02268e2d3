"""Linking varyings that have a location."""

import re

import pytest

import glslopt
from tests.tools import CORPUS, glslang_complaint


def linked(outputs, stores, inputs, value):
    """What is left of each stage's varyings, by the names in the source. It is verified."""
    outputs, inputs = [re.sub(r"@(\d)", r"layout(location = \1)", s) for s in (outputs, inputs)]
    vertex = f"layout(location = 0) in vec4 p; {outputs} void main() {{ {stores} }}"
    fragment = f"{inputs} layout(location = 0) out vec4 o; void main() {{ o = vec4({value}); }}"
    sources = {"vert": f"#version 450\n{vertex}", "frag": f"#version 450\n{fragment}"}
    sources["vert"] = sources["vert"].replace("main() {", "main() { gl_Position = p;")
    results = glslopt.link(sources, vulkan=True, verify=True)
    assert results["frag"].verdict.cases
    groups = results["vert"].reflection["outputs"], results["frag"].reflection["inputs"]
    return [
        " ".join(f"{v['type']} {v['name']}" for each in group for v in each.get("members", [each]))
        for group in groups
    ]


PLAIN = "@0 out vec4 a; @1 out vec4 b;", "a = p * 2.0; b = p * 3.0;"
BLOCK = "@0 out V { vec4 a; vec4 b; };", PLAIN[1]
BOTH = "vec4 a vec4 b"


@pytest.mark.parametrize(
    ("producer", "inputs", "value", "left"),
    [
        (PLAIN, "@0 in vec4 a; @1 in vec4 b;", "b", ["vec4 b", "vec4 b"]),
        (PLAIN, "@1 in vec4 other;", "other.xy, 0, 0", ["vec2 b", "vec2 other"]),
        (PLAIN, "@0 in vec4 b; @1 in vec4 a;", "a", ["vec4 b", "vec4 a"]),
        (PLAIN, "@1 in vec2 part;", "part, part", ["vec4 b", "vec2 part"]),
        (PLAIN, "@0 in V { vec4 x; vec4 y; };", "y", [BOTH, "vec4 x vec4 y"]),
        (BLOCK, "@0 in V { vec4 a; vec4 b; };", "b", ["vec4 b", "vec4 b"]),
        (BLOCK, "@0 in W { vec4 a; vec4 b; };", "b", [BOTH, BOTH]),
        (BLOCK, "@1 in V { vec4 b; };", "b", [BOTH, "vec4 b"]),
        (BLOCK, "@1 in vec4 b;", "b", [BOTH, "vec4 b"]),
        (BLOCK, "", "1", ["", ""]),
        (("@0 out mat2 m;", "m = mat2(p);"), "@1 in vec2 c;", "c, c", ["mat2 m", "vec2 c"]),
        (("@0 out vec4 a;", "a = vec4(1);"), "@0 in vec4 z;", "z", ["", ""]),
    ],
)
def test_only_what_nothing_reads_at_its_location_goes(producer, inputs, value, left):
    assert linked(*producer, inputs, value) == left


def test_an_input_of_each_vertex_is_not_merged_with_an_interpolated_one():
    inputs = "\n#extension GL_EXT_fragment_shader_barycentric : require\n"
    inputs += "layout(location = 0) in vec4 a; layout(location = 1) pervertexEXT in vec4 b[];"
    vertex = "layout(location = 0) in vec4 p; layout(location = 0) out vec4 a;"
    vertex += "layout(location = 1) out vec4 b; void main() { a = p; b = p; }"
    fragment = f"{inputs} layout(location = 0) out vec4 o; void main() {{ o = a + b[1]; }}"
    results = glslopt.link({"vert": f"#version 450\n{vertex}", "frag": f"#version 450{fragment}"})
    assert "a + b[1]" in results["frag"].code


@pytest.mark.outside
def test_a_mesh_loses_the_outputs_that_its_fragments_do_not_read():
    folder = CORPUS / "vulkan"
    sources = {path.name: path.read_text() for path in folder.glob("meshlets.[tmf]*")}
    results = glslopt.link(sources, include_dirs=folder, verify=True)
    mesh = results["mesh"].code
    assert "outDepth" not in mesh and "outPosition[i]" in mesh and "outTint[i]" in mesh
    assert glslang_complaint(mesh, "mesh", vulkan=True) is None
