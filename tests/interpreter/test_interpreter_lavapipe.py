"""The interpreter shares its kernels with the folder, so a real driver judges both."""

import numpy as np
import pytest

import glslopt
from glslopt.language.builtins.kernels import DTYPES
from glslopt.language.kinds import KINDS
from tests import lavapipe
from tests.running import shader

pytestmark = pytest.mark.outside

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


EXPLICIT = HEAD + "".join(
    f"#extension GL_EXT_shader_{name} : require\n"
    for name in (
        "explicit_arithmetic_types",
        *[f"subgroup_extended_types_{each}" for each in ("int8", "int16", "int64", "float16")],
    )
)


@pytest.mark.parametrize("kind", [f"{u}int{bits}_t" for bits in (8, 16, 64) for u in ("", "u")])
def test_integers_wrap_at_their_width(kind):
    bits, positive = KINDS[kind].bits, "(a & T(127))"
    # Where both operands are constants, the optimizer's folder is judged too.
    operators = [
        f"{a} {op} {b}" for op in "+-*&|^" for a, b in (("a", "b"), ("T(-100)", "T(0x7FFFFF77)"))
    ]
    assert_all_agree(
        kind,
        [
            *operators,
            *["-a", "~a", "a / (b & T(7) | T(2))", f"{positive} % T(9)", "a < b", "a * b >> 3"],
            *[f"a << i % {bits}", f"a >> i % {bits}", f"T(-77) >> {bits - 2}"],
            *["min(a, b)", "max(a, b)", "clamp(a, T(3), T(99))", "mix(a, b, a > b)"],
            *["int(a) >> 20", "uint8_t(a)", "int16_t(a)", "int64_t(a) >> 60", "bool(a & T(1))"],
            *[f"float({positive}) / 2", f"float16_t({positive})", "subgroupAdd(a)"],
        ],
        EXPLICIT,
    )


def test_halves_round_at_each_step():
    """No product has three factors, since Mesa reorders those."""
    exact = [
        *[
            "a + b",
            "a * 1.3701171875hf",
            "a * 333.0hf + b",
            "-a",
            "a * 6e4hf",
            "1023.0hf * 3.0hf",
        ],
        *["min(a, b)", "abs(a)", "floor(a)", "fract(a)", "step(a, b)", "float(a) * 1.001"],
        *["int16_t(a)", "float16BitsToUint16(a) >> 8", "unpackFloat2x16(0x3555u + i).x"],
        "packFloat2x16(f16vec2(a, b)) >> 22",
    ]
    assert_all_agree("float16_t", exact, EXPLICIT)
    close = ["a / 3.0hf", "sqrt(abs(a))", "sin(a)", "exp2(a)", "length(f16vec2(a, b))"]
    assert_all_agree("float16_t", close, EXPLICIT, tolerance=1 / 128)


def test_packing_and_bit_patterns():
    assert_all_agree(
        "uint64_t",
        [
            *["pack64(u32vec2(a, b))", "unpack32(a).y", "unpack16(uint(a)).y", "unpack8(int(a)).z"],
            *["pack32(u8vec4(a, b, i, n))", "pack16(i8vec2(a, b))", "packInt2x32(ivec2(a, b))"],
            *["doubleBitsToUint64(double(a >> 12))", "floatBitsToUint(float(int(a)))"],
            *["abs(int64_t(a))", "sign(int16_t(a))", "pack32(u16vec2(258, 65535))"],
        ],
        EXPLICIT,
    )


def test_scoped_atomics():
    steps = """
        const int S = gl_ScopeDevice, B = gl_StorageSemanticsBuffer, R = gl_SemanticsRelaxed;
        atomicAdd(first[i], b, S, B, R);
        T added = atomicLoad(first[i], S, B, R);
        atomicStore(first[i], b, S, B, R);
        T old = atomicCompSwap(first[i], i % 2 == 0 ? b : a, added, S, B, R, B, R);
        controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, B, gl_SemanticsAcquireRelease);"""
    head = HEAD + "#extension GL_KHR_memory_scope_semantics : require\n"
    assert_all_agree("uint", ["added", "old"], head, steps)
