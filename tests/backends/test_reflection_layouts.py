"""Offsets and strides of the explicit types and of buffer references, beside SPIRV-Cross's."""

import json
import subprocess

import pytest

import glslopt
from tests.tools import require_programs

SOURCE = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
struct Small { uint8_t tag; f16vec3 normal; int8_t last; };
struct Bytes { u8vec3 rgb; };
struct Link { uint16_t kind; Node to; };
#define MEMBERS \\
    uint8_t a; float16_t b; u8vec3 c; int64_t d; i16vec3 e; Small f; uint8_t g; Small h[3]; \\
    f16mat3x2 i; layout(row_major) f16mat2x3 j; Bytes k[2]; int8_t l[5]; u64vec3 m; \\
    float16_t n[2][3]; Node o; uint8_t p; Link q[2]; vec3 r; Node s[2]; int16_t t;
layout(buffer_reference, PACKING, buffer_reference_align = 32) buffer Node { MEMBERS };
layout(set = 0, binding = 0, PACKING) buffer Data { MEMBERS } data;
void main() { data.o.t = data.t; }
"""


def ours(members, start=0):
    for member in members:
        stride = member.get("array_strides", [None])[0]
        yield member["name"], member["offset"] - start, stride, member.get("matrix_stride")
        yield from ours(member.get("members", ()), member["offset"])


def theirs(types, key):
    for member in types[key]["members"]:
        yield (
            member["name"],
            member["offset"],
            member.get("array_stride"),
            member.get("matrix_stride"),
        )
        if member["type"] in types and types[member["type"]]["name"] != "Node":
            yield from theirs(types, member["type"])


@pytest.mark.outside
@pytest.mark.parametrize("packing", ["std140", "std430", "scalar"])
def test_spirv_cross_agrees(packing, tmp_path):
    require_programs("glslangValidator", "spirv-cross")
    source = SOURCE.replace("PACKING", packing)
    (tmp_path / "a.comp").write_text(source)
    subprocess.run(["glslangValidator", "-V", "a.comp"], cwd=tmp_path, check=True)
    reported = json.loads(
        subprocess.check_output(["spirv-cross", tmp_path / "comp.spv", "--reflect"])
    )
    [buffer] = reported["ssbos"]
    reflection = glslopt.optimize(source, stage="comp").reflection
    [block], [node] = reflection["blocks"], reflection["references"]
    assert list(ours(block["members"])) == list(theirs(reported["types"], buffer["type"]))
    assert block["size"] == node["size"] == buffer["block_size"]
    assert node["members"] == block["members"]


def test_a_reference_is_named_and_its_block_listed():
    reflection = glslopt.optimize(SOURCE.replace("PACKING", "scalar"), stage="comp").reflection
    [node] = reflection["references"]
    assert (node["name"], node["alignment"], node["packing"]) == ("Node", 32, "scalar")
    assert "set" not in node
    members = {member["name"]: member for member in reflection["blocks"][0]["members"]}
    assert (members["o"]["type"], members["o"]["reference"], members["o"]["size"]) == (
        "Node",
        True,
        8,
    )
    assert (members["e"]["type"], members["e"]["size"]) == ("i16vec3", 6)
