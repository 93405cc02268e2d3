"""Checks that a module is well formed: operands in range, regions nested, the stack well typed."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from glslopt.backends.bytecode import instructions
from glslopt.backends.bytecode.flat import MOST_CELLS
from glslopt.backends.bytecode.instructions import FORMS, KIND_NAMES, Instruction, region_ends
from glslopt.backends.bytecode.module import Module, Routine
from glslopt.backends.bytecode.port_checks import check_ports
from glslopt.backends.bytecode.precisions import LETTERS, ROUNDING
from glslopt.backends.bytecode.slots import are_below, are_text, require
from glslopt.backends.bytecode.type_checker import check_types
from glslopt.language.builtins.kernels import KERNELS
from glslopt.language.dialect import STAGES
from glslopt.language.types import Opaque, builtin_type
from glslopt.language.values import fit
from glslopt.tree.recursion import deep_recursion

_CHOICES = {
    "space": ("local", "global"),
    "kind": KIND_NAMES,
    "builtin": KERNELS,
    "atomic": instructions.ATOMIC_OPERATIONS,
    "derivative": instructions.DERIVATIVES,
    "texture": instructions.TEXTURE_ACTIONS,
    "image": instructions.IMAGE_ACTIONS,
}


def validate(module: Module) -> None:
    require(module.stage in STAGES, "an unknown stage")
    require(_are_kinds(module.global_kinds), "an unknown kind of global")
    require(len(module.group_size) == 3 and all(module.group_size), "a bad group size")
    require(are_below([*module.group_size, module.max_vertices], MOST_CELLS), "a bad layout")
    require(module.routines and are_below([module.main or 0], len(module.routines)), "no main")
    require(are_below(module.output_cells, len(module.global_kinds)), "a bad output")
    for memory in module.memories:
        require(memory.scope in ("buffer", "group", "patch"), "an unknown kind of memory")
        require(are_below([memory.size, memory.tail_stride], MOST_CELLS + 1), "a bad memory")
        require(memory.scope == "buffer" or not memory.tail_stride, "a bad memory")
    ranges = sorted([(routine.start, routine.end) for routine in module.routines])
    starts, ends = zip(*ranges, strict=True)
    require((*starts, len(module.code)) == (0, *ends), "code that is not in one routine")
    check_ports(module)
    require(_has_good_precisions(module), "bad precisions")
    for number in (0, module.main or 0):
        routine = module.routines[number]
        require(not routine.takes + routine.gives, f"'{routine.name}' cannot be an entry point")
    with deep_recursion():
        for routine in module.routines:
            require(are_text([routine.name, routine.signature]), "a routine with no name")
            require(are_below([+routine.returns], len(routine.gives) + 1), "a bad result")
            _RoutineValidator(module, routine).run()
        check_types(module)


class _RoutineValidator:
    def __init__(self, module: Module, routine: Routine) -> None:
        self.module = module
        self.routine = routine

    def run(self) -> None:
        routine, code = self.routine, self.module.code
        require(0 <= routine.start <= routine.end <= len(code), "a routine outside the code")
        require(are_below([routine.frame_size], 16 * MOST_CELLS), "a frame too large")
        height = self._region(routine.start, routine.end, len(routine.takes), frozenset())
        refuses = self.module.refuses(routine)
        require(refuses or height == len(routine.gives), f"'{routine.name}' unbalances the stack")

    def _region(self, address: int, end: int, height: int, exits: frozenset[str]) -> int:
        """The height of the stack at the end. `exits` holds the jumps that have a target."""
        while address < end:
            instruction = self.module.code[address]
            op, operands, _ = instruction
            where = f"at instruction {address}"
            require(op in FORMS and self._has_good_operands(instruction), f"bad operands {where}")
            pops, pushes = self.module.stack_effect(instruction)
            require(pops <= height, f"too few values on the stack {where}")
            require(op not in _JUMPS or op in exits, f"'{op}' has nothing to leave {where}")
            height += pushes - pops
            address += 1
            if op in _OPENS:
                cuts = [address, *region_ends(op, operands)]
                require(cuts == sorted(cuts) and cuts[-1] <= end, f"regions overlap {where}")
                for start, stop in pairwise(cuts):
                    left = self._region(start, stop, 0, exits | _OPENS[op])
                    require(not left, f"a region unbalances the stack {where}")
                address = cuts[-1]
        return height

    def _has_good_operands(self, instruction: Instruction) -> bool:
        op, operands, _ = instruction
        module, frame = self.module, self.routine.frame_size
        checks: dict[str, Callable[[Any], bool]] = {
            "kinds": _are_kinds,
            "values": lambda values: _are_values(operands[0], values),
            "cells": lambda cells: are_below(
                cells, frame if operands[0] == "local" else len(module.global_kinds)
            ),
            "components": lambda numbers: are_below(numbers, MOST_CELLS + 1),
            "labels": lambda labels: are_below(labels, len(module.code) + 1),
            "live": lambda count: are_below([count], frame + 1),
            "memory": lambda number: are_below([number], len(module.memories)),
            "routine": lambda number: are_below([number], len(module.routines)),
            "handle": lambda name: isinstance(builtin_type(name), Opaque),
            "arguments": lambda names: set(names) <= set(instructions.TEXTURE_ARGUMENTS),
            "subgroup": lambda name: bool(instructions.SUBGROUP_OPERATION.fullmatch(name)),
            "text": lambda text: isinstance(text, str),
        }
        kinds = FORMS[op].operands
        return len(kinds) == len(operands) and all(
            operand in _CHOICES[kind] if kind in _CHOICES else checks.get(kind, _is_count)(operand)
            for kind, operand in zip(kinds, operands, strict=True)
        )


_JUMPS = ("break", "continue", "while", "return")
_OPENS = {
    "if": frozenset[str](),
    "loop": frozenset({"break", "continue", "while"}),
    "switch": frozenset({"break"}),
    "body": frozenset({"return"}),
}


def _has_good_precisions(module: Module) -> bool:
    letters = module.precisions
    if not isinstance(letters, str) or len(letters) != len(module.code):
        return letters is None
    return all(
        letter == "h" or (letter in LETTERS.values() and instruction.op in ROUNDING)
        for letter, instruction in zip(letters, module.code, strict=True)
    )


def _is_count(number: Any) -> bool:
    return are_below([number], 1 << 31)


def _are_kinds(kinds: Any) -> bool:
    return isinstance(kinds, str) and set(kinds) <= set(KIND_NAMES)


def _are_values(kinds: str, values: Any) -> bool:
    return len(kinds) == len(values) and all(
        isinstance(value, (int, float)) and repr(fit(value, KIND_NAMES[kind])) == repr(value)
        for kind, value in zip(kinds, values, strict=True)
    )
