"""Collects instructions, and hands out the cells of the frame being compiled."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from glslopt.backends.bytecode.instructions import FLOATS, LETTERS, Instruction
from glslopt.backends.bytecode.precisions import ROUNDING
from glslopt.language.values import Scalar, fit
from glslopt.tree.nodes import Node
from glslopt.tree.source import NO_SPAN


class Assembler:
    """Rearranging a literal is done here and now, so that a table is one instruction."""

    def __init__(self) -> None:
        self.code: list[Instruction] = []
        self.span = NO_SPAN  # given to what is emitted
        self.top = 0  # the first free cell
        self.frame_size = 0
        self.sites: dict[int, Node] = {}  # by address, the node that gives an instruction precision

    @property
    def here(self) -> int:
        return len(self.code)

    def emit(self, op: str, *operands: Any) -> int:
        self.code.append(Instruction(op, operands, self.span))
        return len(self.code) - 1

    def completes(self, node: Node) -> None:
        """Tie the last instruction to a node, unless it is the work of a node inside that one."""
        if self.code and self.code[-1].op in ROUNDING:
            self.sites.setdefault(len(self.code) - 1, node)

    def patch(self, address: int, *operands: Any) -> None:
        """Give a control instruction its operands, once the ends of its regions are known."""
        op, _, span = self.code[address]
        self.code[address] = Instruction(op, operands, span)

    def allocate(self, count: int) -> tuple[int, ...]:
        self.top += count
        self.frame_size = max(self.frame_size, self.top)
        return tuple(range(self.top - count, self.top))

    def constant(self, kind: str, *values: Scalar) -> None:
        self.emit(
            "const", LETTERS[kind] * len(values), tuple([fit(value, kind) for value in values])
        )

    def pick(self, components: Iterable[int]) -> None:
        chosen = tuple(components)
        if self.code[-1].op != "const":
            self.emit("pick", chosen)
            return
        kinds, values = self.code.pop().operands
        self.emit("const", "".join([kinds[i] for i in chosen]), tuple([values[i] for i in chosen]))

    def join(self, count: int) -> None:
        if count == 1:
            return
        parts = self.code[-count:]
        if any(part.op != "const" for part in parts):
            self.emit("join", count)
            return
        del self.code[-count:]
        kinds = "".join([part.operands[0] for part in parts])
        self.emit("const", kinds, tuple([value for part in parts for value in part.operands[1]]))

    def convert(self, kind: str) -> None:
        if LETTERS[kind] in FLOATS and self.code[-1].op == "const":
            self.constant(kind, *self.code.pop().operands[1])
        else:
            self.emit("convert", LETTERS[kind])

    def divide(self) -> None:
        """Of floats. `1.0 / 0.0` is the way to write infinity, and so is no hazard."""
        match [instruction[:2] for instruction in self.code[-2:]]:
            case [("const", (kinds, (dividend,))), ("const", (_, (0,)))] if dividend:
                divisor = self.code.pop().operands[1][0]
                self.code.pop()
                self.emit("const", kinds, (dividend * math.copysign(math.inf, divisor),))
            case _:
                self.emit("div")

    def negate(self, kind: str) -> None:
        if self.code[-1].op == "const":
            self.constant(kind, *[-value for value in self.code.pop().operands[1]])
        else:
            self.emit("neg")
