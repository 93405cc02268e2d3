"""What lavapipe cannot judge: other sizes, other stages, clusters and undefined results."""

import numpy as np
import pytest

from glslopt.backends.bytecode import dumps, loads
from glslopt.interpreter import Hazard, Interpreter
from tests.running import compiled

HEAD = "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : require\n"
    for name in "basic ballot arithmetic shuffle shuffle_relative clustered quad".split()
)


def run(body, size, count=6):
    source = f"""{HEAD}layout(local_size_x = {count}) in;
        layout(binding = 0) buffer B {{ uint y[{count}]; }};
        void main() {{ uint i = gl_LocalInvocationIndex; {body} }}"""
    module = loads(dumps(compiled(source, "comp")))
    return Interpreter(module, subgroup_size=size).run(track=True)


@pytest.mark.parametrize(
    ("body", "size", "expected"),
    [
        ("y[i] = subgroupAdd(i);", 1, [0, 1, 2, 3, 4, 5]),
        ("y[i] = subgroupAdd(i);", 4, [6, 6, 6, 6, 9, 9]),
        ("y[i] = subgroupAdd(i);", 128, [15] * 6),
        ("if (i != 1) y[i] = subgroupExclusiveAdd(1u);", 4, [0, 0, 1, 2, 0, 1]),
        ("y[i] = subgroupClusteredMax(i, 2);", 4, [1, 1, 3, 3, 5, 5]),
        ("y[i] = gl_NumSubgroups * 10 + gl_SubgroupSize;", 4, [24] * 6),
        ("for (uint n = 0; n < i; n++) y[i] += subgroupAdd(1u);", 8, [0, 5, 9, 12, 14, 15]),
        (
            "y[i] = uint(anyInvocation(i == 5)) + 2 * uint(allInvocations(i < 5));",
            4,
            [2] * 4 + [1] * 2,
        ),
    ],
)
def test_results_follow_the_size(body, size, expected):
    result = run(body, size)
    assert result["y"].tolist() == expected and not result.warnings


def test_a_ballot_of_128_fills_four_words():
    assert run("y[i] = subgroupBallot(i % 33 == 0)[i % 4];", 128, 128)["y"][:4].tolist() == [
        1,
        2,
        4,
        8,
    ]


@pytest.mark.parametrize(
    "body",
    [
        "y[i] = subgroupShuffleUp(i, 1);",
        "if (i > 0) y[i] = subgroupBroadcast(i, 0);",
        "y[i] = subgroupClusteredAdd(i, 8);",
        "y[i] = subgroupBallotFindLSB(uvec4(16));",
    ],
)
def test_reading_an_absent_invocation_is_a_hazard(body):
    assert list(run(body, 4).warnings) == [Hazard.SUBGROUP]


def test_rows_make_up_subgroups_and_a_discarded_fragment_leaves():
    source = (
        f"{HEAD}in float x; out float y; void main() {{ if (x == 2) discard; y = subgroupAdd(x); }}"
    )
    result = Interpreter(compiled(source), subgroup_size=4).run({"x": np.arange(6.0)})
    assert result["y"].tolist() == [4, 4, 0, 4, 9, 9]


def test_a_size_is_a_power_of_two():
    with pytest.raises(ValueError, match="power of two"):
        run("", 3)
