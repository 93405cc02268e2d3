"""The precision of each instruction, which a module records as one letter for each."""

from __future__ import annotations

from collections.abc import Mapping

from glslopt.language.precision import Precision
from glslopt.tree.nodes import Node

LETTERS = {precision: precision[0] for precision in Precision}

# What an instruction below highp rounds. The rest move no number, or only compute an address.
ROUNDS_BOTH = frozenset(
    "neg not add sub mul div idiv rem shl shr and or xor lt le gt ge eq ne".split()
    + "product builtin convert derivative".split()
)
ROUNDS_RESULT = frozenset("load load_at read pick pick_at join texture image".split())
ROUNDS_OPERAND = {"set": 1, "store": 1, "dup": 1, "store_at": 2, "write": 2}  # the value's depth
ROUNDING = ROUNDS_BOTH | ROUNDS_RESULT | ROUNDS_OPERAND.keys()


def spelled(length: int, sites: Mapping[int, Node], reduced: Mapping[Node, Precision]) -> str:
    """`sites` has the node whose work each instruction completes, by address."""
    letters = [LETTERS[Precision.HIGH]] * length
    for address, node in sites.items():
        if node in reduced:
            letters[address] = LETTERS[reduced[node]]
    return "".join(letters)
