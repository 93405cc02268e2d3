"""The kernels of built-ins. `test_interpreter_mesa.py` compares them with Mesa."""

import pytest

from glslopt.language.builtins.entries import Builtin
from glslopt.language.builtins.kernels import evaluate_builtin
from glslopt.language.signatures import Formal
from glslopt.language.types import UNKNOWN, builtin_type
from glslopt.language.values import Undefined, round_to_float


def evaluate(signature, arguments):
    name, *types = signature.split()
    builtin = Builtin(name, UNKNOWN, tuple(Formal(builtin_type(t)) for t in types))
    return evaluate_builtin(builtin, [a if isinstance(a, tuple) else (a,) for a in arguments])


@pytest.mark.parametrize(
    ("signature", "arguments", "expected"),
    [
        ("sqrt float", [2.0], (round_to_float(2**0.5),)),
        ("sqrt double", [2.0], (2**0.5,)),
        ("pow vec2 vec2", [(2.0, 9.0), (10.0, 0.5)], (1024.0, 3.0)),
        ("atan float", [0.0], (0.0,)),
        ("mod vec2 float", [(-1.0, 7.0), 3.0], (2.0, 1.0)),
        ("clamp ivec2 int int", [(-5, 9), 0, 3], (0, 3)),
        ("mix vec2 vec2 bvec2", [(1.0, 2.0), (3.0, 4.0), (True, False)], (3.0, 2.0)),
        ("step float vec2", [1.0, (1.0, 0.5)], (1.0, 0.0)),
        ("smoothstep float float float", [0.0, 4.0, 1.0], (0.15625,)),
        ("roundEven vec2", [(2.5, -3.5)], (2.0, -4.0)),
        ("frexp vec2", [(8.0, 3.0)], (0.5, 0.75, 4, 2)),
        ("refract vec2 vec2 float", [(1.0, 0.0), (0.0, 1.0), 2.0], (0.0, 0.0)),
        ("transpose mat2x3", [(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)], (1.0, 4.0, 2.0, 5.0, 3.0, 6.0)),
        ("inverse mat2", [(1.0, 2.0, 3.0, 4.0)], (-2.0, 1.0, 1.5, -0.5)),
        ("outerProduct vec2 vec2", [(1.0, 2.0), (3.0, 5.0)], (3.0, 6.0, 5.0, 10.0)),
        ("notEqual ivec2 ivec2", [(1, 2), (1, 3)], (False, True)),
        ("floatBitsToUint float", [1.0], (0x3F800000,)),
        ("packSnorm2x16 vec2", [(-1.0, 1.0)], (0x7FFF8001,)),
        ("unpackSnorm4x8 uint", [0x7F008081], (-1.0, -1.0, 0.0, 1.0)),
        ("packHalf2x16 vec2", [(1.0, -2.0)], (0xC0003C00,)),
        ("unpackHalf2x16 uint", [0xC0003C00], (1.0, -2.0)),
        ("packDouble2x32 uvec2", [(0, 0x3FF00000)], (1.0,)),
        ("bitfieldExtract int int int", [0xF0, 4, 4], (-1,)),
        ("bitfieldExtract uint int int", [0xFFFFFFFF, 0, 32], (0xFFFFFFFF,)),
        ("bitfieldInsert int int int int", [-1, 0, 4, 4], (~0xF0,)),
        ("bitfieldReverse int", [1], (-(2**31),)),
        ("bitCount int", [-1], (32,)),
        ("findLSB ivec3", [(0, 12, -(2**31))], (-1, 2, 31)),
        ("findMSB ivec3", [(-1, 12, -3)], (-1, 3, 1)),
        ("imulExtended int int", [-2, 3], (-1, -6)),
    ],
)
def test_result_and_its_kind(signature, arguments, expected):
    result = evaluate(signature, arguments)
    assert result == expected
    assert list(map(type, result)) == list(map(type, expected))


@pytest.mark.parametrize(
    ("signature", "arguments"),
    [
        ("pow float float", [-2.0, 2.0]),
        ("pow float float", [0.0, 0.0]),
        ("atan float float", [0.0, 0.0]),
        ("exp float", [100.0]),
        ("round vec2", [(1.0, 2.5)]),
        ("clamp int int int", [0, 2, 1]),
        ("smoothstep float float float", [1.0, 0.0, 0.5]),
        ("normalize vec2", [(0.0, 0.0)]),
        ("inverse mat2", [(1.0, 2.0, 2.0, 4.0)]),
        ("bitfieldExtract int int int", [1, 30, 3]),
    ],
)
def test_undefined_results_are_declined(signature, arguments):
    with pytest.raises(Undefined):
        evaluate(signature, arguments)
