"""The instruction set. docs/bytecode.md says what each instruction does.

A stack slot holds one whole GLSL value, flat. Control flow is structured: an instruction names
the ends of the regions that follow it, so lanes that part ways always meet again.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from glslopt.language.kinds import Kind
from glslopt.language.types import Opaque, builtin_type
from glslopt.tree.source import Span

# The letter that stands for each kind of scalar in a `kinds` operand. Handles are ints.
KIND_NAMES = {
    "b": Kind.BOOL,
    "i": Kind.INT,
    "u": Kind.UINT,
    "f": Kind.FLOAT,
    "d": Kind.DOUBLE,
    "c": Kind.INT8,
    "C": Kind.UINT8,
    "s": Kind.INT16,
    "S": Kind.UINT16,
    "l": Kind.INT64,
    "L": Kind.UINT64,
    "e": Kind.FLOAT16,
}
LETTERS: dict[str, str] = {kind: letter for letter, kind in KIND_NAMES.items()}
INTEGERS = "".join([letter for letter, kind in KIND_NAMES.items() if kind.is_integer])
FLOATS = "".join([letter for letter, kind in KIND_NAMES.items() if kind.is_floating])
ATOMIC_OPERATIONS = ("Add", "Subtract", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap")
TEXTURE_ACTIONS = ("sample", "project", "fetch", "gather", "size", "levels", "samples", "lod")
TEXTURE_ARGUMENTS = (
    *("position", "reference", "bias", "level", "dx", "dy"),
    *("offset", "offsets", "channel", "sample"),
)
IMAGE_ACTIONS = ("Load", "Store", "Size", "Samples", *ATOMIC_OPERATIONS)
DERIVATIVES = ("x", "y", "coarse_x", "coarse_y")
# Ports that stand for no variable of the shader's.
EVENT_COUNTER, MESH_COUNTS, TASK_COUNTS = "#seed", "#mesh_outputs", "#mesh_tasks"
REFERENCED = "#memory_"  # and the name of a kind of scalar
# A subgroup operation is named as its function is, without "subgroup".
SUBGROUP_REDUCTION = re.compile("(|Inclusive|Exclusive|Clustered)(Add|Mul|Min|Max|And|Or|Xor)")
SUBGROUP_OPERATION = re.compile(
    f"{SUBGROUP_REDUCTION.pattern}|Elect|AllEqual|(Quad)?(All|Any|Broadcast)|BroadcastFirst"
    "|Shuffle(|Xor|Up|Down)|(Clustered)?Rotate|QuadSwap(Horizontal|Vertical|Diagonal)"
    "|InverseBallot|Ballot(|BitExtract|(|Inclusive|Exclusive)BitCount|Find[LM]SB)"
)


class Instruction(NamedTuple):
    op: str
    operands: tuple[Any, ...]
    span: Span


class Form(NamedTuple):
    """What an instruction's operands are, and how many values it pops and pushes.

    It pops one more for each that an `arity` operand counts or an `arguments` operand names.
    """

    operands: tuple[str, ...]
    pops: int
    pushes: int


def _forms(ops: str, operands: str, pops: int, pushes: int) -> dict[str, Form]:
    return dict.fromkeys(ops.split(), Form(tuple(operands.split()), pops, pushes))


FORMS = {
    # Values
    **_forms("const", "kinds values", 0, 1),
    **_forms("unset", "kinds", 0, 1),
    **_forms("dup", "", 1, 2),
    **_forms("swap", "", 2, 2),
    **_forms("pop", "", 1, 0),
    **_forms("pick", "components", 1, 1),
    **_forms("pick_at", "components", 2, 1),
    **_forms("join", "arity", 0, 1),
    **_forms("convert", "kind", 1, 1),
    # Variables
    **_forms("load", "space cells", 0, 1),
    **_forms("load_at", "space cells", 1, 1),
    **_forms("set store", "space cells", 1, 0),
    **_forms("store_at", "space cells", 2, 0),
    **_forms("index", "number number", 1, 1),
    # Memory that invocations share
    **_forms("read", "memory components kinds", 1, 1),
    **_forms("write", "memory components", 2, 0),
    **_forms("length", "memory", 0, 1),
    **_forms("index_tail", "memory", 1, 1),
    **_forms("locate", "memory number number", 1, 1),
    **_forms("atomic", "memory atomic arity", 1, 1),
    **_forms("barrier", "", 0, 0),
    # Arithmetic
    **_forms("neg not", "", 1, 1),
    **_forms("add sub mul div idiv rem shl shr and or xor lt le gt ge eq ne", "", 2, 1),
    **_forms("product", "number", 2, 1),
    **_forms("builtin", "builtin arity number", 0, 1),
    # Control
    **_forms("if", "label label", 1, 0),
    **_forms("loop", "live label label", 0, 0),
    **_forms("while", "", 1, 0),
    **_forms("switch", "labels label label", 2, 0),
    **_forms("body", "live label", 0, 0),
    **_forms("break continue return discard demote terminate", "", 0, 0),
    **_forms("call", "routine", 0, 0),  # and what the routine takes and gives
    **_forms("refuse", "text", 0, 0),
    # The rest of the pipeline
    **_forms("derivative", "derivative", 1, 1),
    **_forms("subgroup", "subgroup arity", 0, 1),
    **_forms("is_helper", "", 0, 1),
    **_forms("texture", "texture handle arguments", 1, 1),
    **_forms("image", "image handle arity", 1, 1),
    **_forms("emit end_primitive", "", 1, 0),
    **_forms("print event", "text arity", 0, 0),
    **_forms("uninterpreted", "text kinds arity", 0, 1),
}


def region_ends(op: str, operands: tuple[Any, ...]) -> list[int]:
    """Where each region that follows an instruction ends."""
    if op == "switch":
        return [*sorted([*operands[0], operands[1]]), operands[2]]
    return list(operands if op == "if" else operands[1:] if op in ("loop", "body") else ())


def opaque_type(name: str) -> Opaque:
    """The type that a `handle` operand names."""
    type_ = builtin_type(name)
    assert isinstance(type_, Opaque)
    return type_
