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
BALLOT = """
layout(binding = 0) buffer Counts { uint counts[]; };
@ uint spare = 2u; counts[0] = addInvocationsAMD(spare);
"""


@pytest.mark.parametrize(
    ("extension", "code", "kept"),
    [
        ("EXT_buffer_reference", POINTERS, "sum.total = total * second.items[1].weight;"),
        ("AMD_shader_ballot", BALLOT, "addInvocationsAMD(spare);"),
    ],
    ids=["pointers", "ballot"],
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
    output = glslopt.optimize(shader("460 any X_rays", code)[0], vulkan=True).code
    assert "struct Hit" in output and "const int SLOT" in output and "Unused" not in output
    assert "layout(location = SLOT) rayPayloadInEXT Hit hit;" in output


def test_errors_that_no_extension_explains_are_still_reported():
    assert len(errors(shader("460 comp X_rays", "@ vec2(1) + vec3(1);")[0])) == 1
