"""Verifying subgroup operations, explicit types, references, and the mesh and ray stages."""

import pytest

import glslopt
from glslopt.verify import Agreement, Difference, Effort, Unverified, compare

QUICK = Effort(rows=64, explains=False)


def verdict(stage, source, old, new, effort=QUICK, **options):
    """Of the shader with `old` in place of STEPS, against the one with `new`."""
    texts = ["#version 460\n" + source.replace("STEPS", steps) for steps in (old, new)]
    programs = [glslopt.check(text, stage=stage, vulkan=True) for text in texts]
    return compare(*programs, effort=effort, **options)


SUBGROUPS = """#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
"""
SUMS = f"""{SUBGROUPS}layout(local_size_x = 16) in;
layout(binding = 0) buffer B {{ int data[]; }};
void main() {{ uint i = gl_GlobalInvocationID.x; int x = data[i], y; STEPS data[i] = y; }}"""
VERTEX_SUMS = f"""{SUBGROUPS}layout(location = 0) in int x; layout(location = 0) out int y;
void main() {{ STEPS }}"""


@pytest.mark.parametrize(("stage", "source"), [("comp", SUMS), ("vert", VERTEX_SUMS)])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("y = subgroupAdd(x) * 2;", "y = subgroupAdd(x + x);", Agreement),
        ("y = x > 0 ? subgroupAdd(1) : subgroupAdd(1);", "y = subgroupAdd(1);", Difference),
        ("int z; if (x > 0) z = x; y = subgroupMin(z);", "y = subgroupMin(x);", Agreement),
        ("y = 0; if (x > 0) y = subgroupShuffle(1, 0);", "y = int(x > 0);", Agreement),
        ("y = int(x > 0);", "y = 0; if (x > 0) y = subgroupShuffle(1, 0);", Difference),
        ("y = subgroupShuffle(x, 200);", "y = 0;", Unverified),
    ],
)
def test_subgroup_operations(stage, source, old, new, expected):
    assert isinstance(verdict(stage, source, old, new), expected)


def test_a_difference_names_the_subgroup_size_that_shows_it():
    found = verdict("comp", SUMS, "y = subgroupAdd(1);", "y = 16;", Effort(rows=8))
    assert "--subgroup-size 8" in found.conditions
