"""The kernels that spare a small run from loading NumPy, against those that use it."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glslopt.language.builtins.float_kernels import NAMES, evaluate_on_floats
from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.builtins.kernels import evaluate_builtin
from glslopt.language.dialect import Dialect

FLOATS = (
    st.floats(0.125, 1, width=32)
    | st.floats(-4, 4, width=32)
    | st.floats(width=32, allow_nan=False)
)


@pytest.mark.parametrize("name", NAMES)
def test_both_give_the_same(name):
    compared = []

    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(st.lists(FLOATS, min_size=12, max_size=12))
    def check(numbers):
        for builtin in builtin_functions(name, Dialect(100, es=True)):
            values = [tuple(numbers[4 * i :][: each.size]) for i, each in enumerate(builtin.types)]
            if (result := evaluate_on_floats(builtin, values)) is not None:
                assert result == evaluate_builtin(builtin, values)
                compared.append(result)

    check()
    assert len(compared) > 5


def test_folding_a_call_loads_no_numpy():
    script = """import glslopt, sys
print(glslopt.optimize("void main() { gl_FragColor = vec4(sqrt(4.0)); }").code, *sys.modules)"""
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "vec4(2.0);" in words and "numpy" not in words
