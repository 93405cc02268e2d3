"""The bytecode file, its validator and the disassembler."""

import re
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import glslopt
from glslopt.backends.bytecode import BytecodeError, disassemble, dumps, loads, to_bytecode
from glslopt.backends.bytecode.instructions import FORMS
from glslopt.interpreter import Interpreter
from tests.running import compiled
from tests.tools import CORPUS

SHADERS = sorted(path for path in CORPUS.glob("*.*") if path.suffix != ".md")
SMALL = """
in float x;
out float y;
void main() {
    for (int i = 0; i < 3; i++)
        if (x > 0.5) y += 0.1;
}
"""


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_a_loaded_module_is_the_module_that_was_saved(path):
    module = to_bytecode(glslopt.check(path.read_text(), stage=path.suffix[1:]))
    loaded = loads(dumps(module))
    assert disassemble(loaded) == disassemble(module)
    assert dumps(loaded) == dumps(module)
    before, after = Interpreter(module).run(), Interpreter(loaded).run()
    assert before
    np.testing.assert_equal(dict(after), dict(before))


def test_every_truncation_and_every_changed_byte_is_refused():
    data = dumps(compiled(SMALL))
    for length in range(1, len(data)):
        with pytest.raises(BytecodeError, match="truncated"):
            loads(data[:length])
    for at in range(len(data)):
        with pytest.raises(BytecodeError):
            loads(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
    with pytest.raises(BytecodeError, match="altered"):
        loads(data + b"\0")


def test_a_newer_version_is_named():
    data = dumps(compiled(SMALL))
    with pytest.raises(BytecodeError, match="format version 200"):
        loads(data[:8] + bytes([200]) + data[9:])


@pytest.mark.parametrize(
    ("old", "op", "operands", "complaint"),
    [
        ("add", "exec", (), "bad operands"),
        ("add", "builtin", ("eval", 2, 1), "bad operands"),
        ("add", "join", (3,), "too few values"),
        ("add", "swap", (), "unbalances"),
        ("load", "load", ("local", (99,)), "bad operands"),
        ("const", "const", ("u", (-1,)), "bad operands"),
        ("const", "const", ("f", (10**400,)), "malformed"),
        ("const", "const", ("i", (float("inf"),)), "malformed"),
        ("if", "if", (0, 1), "overlap"),
        ("const", "continue", (), "nothing to leave"),
    ],
)
def test_bad_code_is_refused_though_its_checksum_is_right(old, op, operands, complaint):
    module = compiled(SMALL)
    code = list(module.code)
    at = [instruction.op for instruction in code].index(old)
    code[at] = code[at]._replace(op=op, operands=operands)
    with pytest.raises(BytecodeError, match=complaint):
        loads(dumps(evolve(module, code=tuple(code))))


@pytest.mark.parametrize(
    "change", [{"path": 7}, {"path": "x{"}, {"role": None}, {"strides": (-1,)}, {"default": ("x",)}]
)
def test_a_bad_port_is_refused_though_its_checksum_is_right(change):
    module = compiled(SMALL)
    bad = (evolve(module.ports[0], **change),)
    routines = evolve(module.routines[0], takes=(bad,)), *module.routines[1:]
    for forged in (evolve(module, ports=bad), evolve(module, routines=routines)):
        with pytest.raises(BytecodeError, match="bad port"):
            loads(dumps(forged))


def test_code_outside_every_routine_is_refused():
    module = compiled(SMALL)
    stray = module.code[0]._replace(op="exec")
    with pytest.raises(BytecodeError, match="not in one routine"):
        loads(dumps(evolve(module, code=(*module.code, stray))))


def test_the_listing_has_labels_and_source_lines():
    listing = disassemble(compiled(SMALL))
    assert ".input float x @ global 0" in listing
    assert "; 7: if (x > 0.5) y += 0.1;" in listing
    assert re.search(r"const +\(0\.1\)", listing)
    used, placed = re.findall(r" (L\d+)", listing), re.findall(r"^(L\d+):", listing, re.M)
    assert placed
    assert set(used) == set(placed)


def test_the_manual_lists_every_instruction():
    manual = (Path(__file__).parents[2] / "docs" / "bytecode.md").read_text()
    assert [op for op in FORMS if not re.search(rf"^\|[^|]*`{op}\b", manual, re.M)] == []
