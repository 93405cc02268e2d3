"""The interpreter shares its kernels with the folder, so a real driver judges both."""

import numpy as np

import glslopt
from glslopt.language.builtins.kernels import DTYPES
from tests import lavapipe
from tests.running import shader

GROUP, GROUPS = 20, 2  # a group ends in a subgroup that is not full
COUNT = GROUP * GROUPS
HEAD = "#version 460\n" + "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : require\n"
    for name in "basic vote ballot arithmetic shuffle shuffle_relative quad".split()
)


def numbers(kind, seed):
    """Integers from the whole range, and floats whose sums and products are exact."""
    random, dtype = np.random.default_rng(seed), np.dtype(DTYPES[kind])
    if dtype.kind == "f":
        return (random.integers(-24, 25, COUNT) / 4).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, COUNT, dtype, endpoint=True)


def assert_all_agree(kind, expressions, head=HEAD, before="", tolerance=0):
    """Each expression may use `a` and `b`, which are of type `T`, and the indices `i` and `n`."""
    stores = "\n".join(
        f"if (i % 7 != {at % 9}) c[{at * COUNT} + i] = T({each});"
        for at, each in enumerate(expressions)
    )
    source = f"""{head}#define T {kind}
        layout(local_size_x = {GROUP}) in;
        layout(binding = 0) buffer A {{ T first[]; }};
        layout(binding = 1) buffer B {{ T second[]; }};
        layout(binding = 2) buffer C {{ T c[]; }};
        void main() {{
            uint i = gl_GlobalInvocationID.x, n = gl_SubgroupInvocationID;
            T a = first[i], b = second[i];
            {before}
            {stores}
        }}"""
    arrays = [numbers(kind, 1), numbers(kind, 2), np.zeros(len(expressions) * COUNT, DTYPES[kind])]
    expected = lavapipe.dispatch(source, arrays, GROUPS)
    optimized = glslopt.optimize(source, stage="comp", vulkan=True).code
    interpreter = shader(source, "comp", subgroup_size=lavapipe.subgroup_size())
    names = "first", "second", "c"
    result = interpreter.run(dict(zip(names, arrays, strict=True)), groups=[GROUPS], track=True)
    assert not result.warnings
    for judged, found in (
        ("optimized", lavapipe.dispatch(optimized, arrays, GROUPS)),
        ("interpreted", [result[name] for name in names]),
    ):
        pairs = zip(found[2].reshape(-1, COUNT), expected[2].reshape(-1, COUNT), strict=True)
        wrong = [
            expression
            for expression, (ours, theirs) in zip(expressions, pairs, strict=True)
            if not np.array_equal(ours, theirs)
            and not (tolerance and np.allclose(ours, theirs, tolerance, tolerance))
        ]
        assert not wrong, judged
        assert np.array_equal(found[0], expected[0]), judged


def scans(*operations):
    return [f"subgroup{way}{op}(a)" for way in ("", "Inclusive", "Exclusive") for op in operations]


def test_subgroup_arithmetic_on_integers():
    assert_all_agree("uint", scans("Add", "Mul", "Min", "Max", "And", "Or", "Xor"))
    assert_all_agree("int", scans("Min", "Max"))


def test_subgroup_arithmetic_on_floats():
    assert_all_agree("float", [*scans("Add", "Min", "Max"), "subgroupAdd(vec2(a, b)).y"])


def test_votes_and_ballots():
    ballot = "subgroupBallot(a > b || n == 1 || n == 2)"
    counts = "BitCount InclusiveBitCount ExclusiveBitCount FindLSB FindMSB".split()
    assert_all_agree(
        "uint",
        [
            *[f"subgroupBallot{name}({ballot})" for name in counts],
            *[f"gl_Subgroup{name}Mask.x" for name in ("Eq", "Ge", "Gt", "Le", "Lt")],
            *[f"{ballot}.x", f"subgroupInverseBallot({ballot})"],
            f"subgroupBallotBitExtract({ballot}, 3)",
            *["subgroupElect()", "subgroupAll(i != 9)", "subgroupAny(i == 9)"],
            *["subgroupAllEqual(uvec2(1, i / 10))", "subgroupBroadcastFirst(a)"],
            "gl_SubgroupID",
        ],
    )


def test_shuffles():
    moves = [
        *["subgroupBroadcast(a, 2)", "subgroupShuffle(a, b % 4)", "subgroupShuffleXor(a, 3)"],
        *["subgroupShuffleUp(a, 0)", "subgroupShuffleDown(a, 0)", "subgroupQuadBroadcast(a, 1)"],
        *[f"subgroupQuadSwap{way}(a)" for way in ("Horizontal", "Vertical", "Diagonal")],
    ]
    # Every invocation must take part, so they come before the branches.
    before = f"T moved[] = {{ {', '.join(moves)} }};"
    assert_all_agree("uint", [f"moved[{at}]" for at in range(len(moves))], before=before)
