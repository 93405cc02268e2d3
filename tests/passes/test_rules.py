"""Every algebraic rule, tried on operands of each type that it can be written for."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glslopt
from glslopt.passes import AlgebraicSimplifier, ConstantFolder, FastMath
from glslopt.passes.scalar.algebraic_rules import RULES
from glslopt.passes.support.rules import exact

# For x, then for y and z, then for the scalars s and t, and the constants.
OPERANDS = [
    ("float", "float", "float"),
    ("vec3", "vec3", "float"),
    ("vec3", "float", "float"),
    ("int", "int", "int"),
    ("uvec2", "uvec2", "uint"),
]
CONSTANTS = {"float": ["4.0", "-0.3"], "int": ["7", "-2147483600"], "uint": ["12u", "4000000000u"]}
FLOATS = st.floats(width=32, allow_nan=False, allow_subnormal=False)
MODEST = st.floats(0.25, 8, width=32)
ROWS = 8


def instances(rule):
    """Each typed shader in which the rule fires, before and after."""
    step = (AlgebraicSimplifier if rule.is_exact else FastMath)([rule])
    folder = glslopt.Pipeline([ConstantFolder()])
    for (x, y, scalar), shift in product(OPERANDS, (0, 1)):
        text = re.sub(r"(?<![\w.#])\d+(?![\w.])", rf"{scalar}(\g<0>)", rule.pattern)
        text = re.sub(r"-(\w+)\((\d+)\)", r"\1(-\2)", text)
        for position, name in enumerate("abc"):
            text = text.replace(
                f"#{name}", f"{scalar}({CONSTANTS[scalar][(position + shift) % 2]})"
            )
        uniforms = f"uniform {x} x; uniform {y} y, z; uniform {scalar} s, t; uniform bool p;"
        for result in dict.fromkeys((x, scalar, "bool")):
            source = f"#version 450\n{uniforms} {result} f() {{ return {text}; }}"
            try:
                before = folder.run(glslopt.check(source, stage="frag"))
            except glslopt.GlslError:
                continue
            after = glslopt.Pipeline([step], validate=True).run(before)
            if after is not before:
                shown = result.replace("bool", "int")
                output = f"flat out {shown} o; void main() {{ o = {shown}(f()); }}"
                yield [machine(glslopt.to_glsl(each) + output) for each in (before, after)]
            break


def machine(source):
    return glslopt.Interpreter(glslopt.to_bytecode(glslopt.check(source, stage="vert")))


def values_for(port, is_exact):
    kind = re.match(r"bool|u|i|", str(port.type))[0]
    lane = {
        "bool": st.booleans(),
        "u": st.integers(0, 2**32 - 1),
        "i": st.integers(-(2**31), 2**31 - 1),
        "": FLOATS if is_exact else MODEST,
    }[kind]
    count = ROWS * int(np.prod(port.shape))
    return st.lists(lane, min_size=count, max_size=count).map(
        lambda v: np.reshape(v, (ROWS, *port.shape))
    )


def check_rule(rule):
    pairs = list(instances(rule))
    assert pairs, "the rule never fires"

    @settings(derandomize=True, max_examples=8, deadline=None, database=None, phases=["generate"])
    @given(st.data())
    def agrees(data):
        for before, after in pairs:
            ports = [port for port in before.inputs if port.used]
            inputs = {port.name: data.draw(values_for(port, rule.is_exact)) for port in ports}
            old, new = before.run(inputs, rows=ROWS, track=True), after.run(inputs, rows=ROWS)
            defined = old.hazards == 0
            tolerance = {"rtol": 0, "atol": 0} if rule.is_exact else {"rtol": 1e-4, "atol": 1e-4}
            np.testing.assert_allclose(new["o"][defined], old["o"][defined], **tolerance)

    agrees()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"{rule.pattern} -> {rule.replacement}")
def test_rule(rule):
    check_rule(rule)


@pytest.mark.parametrize(
    "wrong", [exact("x * y", "x + y"), exact("x / #c", "x * (1 / c)"), exact("(x + y) - y", "x")]
)
def test_a_wrong_rule_is_caught(wrong):
    with pytest.raises(AssertionError, match="Not equal"):
        check_rule(wrong)
