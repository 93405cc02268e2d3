"""Runs mediump and lowp instructions in 16 bits. Between them, values keep their 32-bit types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from glslopt.backends.bytecode.module import Module
from glslopt.backends.bytecode.precisions import LETTERS, ROUNDS_BOTH, ROUNDS_OPERAND
from glslopt.interpreter.control import Step
from glslopt.language.builtins.kernels_linear import Component
from glslopt.language.precision import Precision

# Gives a component what a device makes of it. A float may come in, and go out, with 16 bits or 32.
Narrow = Callable[[Component], Component]
_SHORT = {np.dtype(np.int32): np.int16, np.dtype(np.uint32): np.uint16}


def to_half(component: Component) -> Component:
    """A float becomes a float16, so that the steps inside a built-in round too. Integers wrap."""
    if component.dtype == np.float32:
        return component.astype(np.float16)
    short = _SHORT.get(component.dtype)
    return component.astype(short).astype(component.dtype) if short else component


def in_half(
    module: Module,
    steps: Sequence[Step],
    precisions: str | None = None,
    mediump: Narrow = to_half,
    lowp: Narrow = to_half,
) -> list[Step]:
    """`precisions` takes the place of the module's own."""
    narrows = {LETTERS[Precision.MEDIUM]: mediump, LETTERS[Precision.LOW]: lowp}
    made = list(steps)
    for address, letter in enumerate(precisions or module.precisions or ""):
        if letter in narrows:
            made[address] = narrowed(module, address, steps[address], narrows[letter])
    return made


def narrowed(module: Module, address: int, step: Step, narrow: Narrow) -> Step:
    instruction, handler = module.code[address], step.handler
    depth = ROUNDS_OPERAND.get(instruction.op)
    count = module.stack_effect(instruction)[0] if instruction.op in ROUNDS_BOTH else 0

    def rounded(component: Component) -> Component:
        component = narrow(component)
        return component.astype(np.float32) if component.dtype == np.float16 else component

    def store(machine: Any, *operands: Any) -> None:
        assert depth is not None
        machine.stack[-depth] = tuple(map(rounded, machine.stack[-depth]))
        handler(machine, *operands)

    def compute(machine: Any, *operands: Any) -> None:
        stack = machine.stack
        for at in range(-count, 0):
            stack[at] = tuple(map(narrow, stack[at]))
        handler(machine, *operands)
        stack[-1] = tuple(map(rounded, stack[-1]))

    return step._replace(handler=store if depth else compute)
