import pytest

from glslopt.language.kinds import Kind
from glslopt.language.types import FLOAT, builtin_type
from glslopt.language.values import Undefined, binary, convert, fit


def test_a_kind_still_compares_with_its_name():
    assert FLOAT.kind == "float" and {"float": 1}[FLOAT.kind] and Kind("uint8_t") is Kind.UINT8


def test_the_sized_names_of_the_usual_types_are_only_spellings():
    assert builtin_type("f32vec3") is builtin_type("vec3")
    assert builtin_type("f64mat2x2") is builtin_type("dmat2")


@pytest.mark.parametrize(
    ("number", "kind", "expected"),
    [
        (200, "int8_t", -56),
        (-1, "uint16_t", 65535),
        (2**63, "int64_t", -(2**63)),
        (2049.0, "float16_t", 2048.0),
        (70000, "float16_t", float("inf")),
        (2**60 + 2**36 + 1, "float", 2.0**60 + 2.0**37),
    ],
)
def test_a_value_is_held_at_its_own_width(number, kind, expected):
    assert fit(number, kind) == expected


def test_what_is_undefined_depends_on_the_width():
    short, long = builtin_type("int16_t"), builtin_type("int64_t")
    assert binary("<<", long, (1,), long, (40,)) == (2**40,)
    for op, a, b in [("<<", 1, 16), ("/", -32768, -1)]:
        with pytest.raises(Undefined):
            binary(op, short, (a,), short, (b,))
    with pytest.raises(Undefined):
        convert(256.0, "uint8_t")
