"""Code that needs an extension we have no tables for comes out valid, and as it was written."""

import pytest

import glslopt
from tests.checking import errors, shader
from tests.tools import glslang_complaint

POINTERS = """
const int COUNT = 2;
struct Item { float weight; };
layout(buffer_reference) buffer List;
layout(buffer_reference, std430) buffer List { List next; Item items[COUNT]; float total; };
layout(buffer_reference, std430) buffer Sum { float total; };
layout(push_constant) uniform Roots { List list; Sum sum; };
@ float total = 2.0; List second = list.next; sum.total = total * second.items[1].weight;
"""
RAY_QUERY = """
layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
@ rayQueryEXT query; float near = 0.5;
rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 255, vec3(0), near, vec3(1), 9.0);
rayQueryProceedEXT(query);
"""


@pytest.mark.parametrize(
    ("extension", "code", "kept"),
    [
        ("EXT_buffer_reference", POINTERS, "sum.total = total * second.items[1].weight;"),
        ("EXT_ray_query", RAY_QUERY, "rayQueryProceedEXT(query);"),
    ],
    ids=["pointers", "ray query"],
)
def test_output_is_valid(extension, code, kept):
    source, stage = shader(f"460 comp {extension}", code)
    result = glslopt.optimize(source, stage=stage)
    assert f"unknown extension 'GL_{extension}'" in result.diagnostics[0].message
    assert kept in result.code
    assert glslang_complaint(result.code, stage, vulkan=True) is None


def test_a_declaration_that_does_not_parse_keeps_what_it_names():
    code = """
    struct Hit { vec3 color; }; struct Unused { int a; }; const int SLOT = 1;
    layout(location = SLOT) rayPayloadInEXT Hit hit; @ hit.color = vec3(gl_HitTEXT);
    """
    output = glslopt.optimize(shader("460 any EXT_ray_tracing", code)[0], vulkan=True).code
    assert "struct Hit" in output and "const int SLOT" in output and "Unused" not in output
    assert "layout(location = SLOT) rayPayloadInEXT Hit hit;" in output


def test_errors_that_no_extension_explains_are_still_reported():
    assert len(errors(shader("460 comp EXT_ray_query", "@ vec2(1) + vec3(1);")[0])) == 1
