"""Code that needs an extension we have no tables for comes out valid, and as it was written."""

import pytest

import glslopt
from tests.checking import errors, shader
from tests.tools import glslang_complaint

BALLOT = """
layout(binding = 0) buffer Counts { uint counts[]; };
@ uint spare = 2u; counts[0] = addInvocationsAMD(spare);
"""


@pytest.mark.outside
def test_output_is_valid():
    source, stage = shader("460 comp AMD_shader_ballot", BALLOT)
    result = glslopt.optimize(source, stage=stage)
    assert "unknown extension 'GL_AMD_shader_ballot'" in result.diagnostics[0].message
    assert "addInvocationsAMD(spare);" in result.code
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
