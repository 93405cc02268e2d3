"""Bytecode as text, with labels and the source lines that it came from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from glslopt.backends.bytecode.instructions import FORMS, KIND_NAMES, Instruction
from glslopt.backends.bytecode.module import Module, Port
from glslopt.backends.bytecode.precisions import LETTERS

_QUOTED_WIDTH = 100
_PRECISIONS = {letter: f"@{precision}" for precision, letter in LETTERS.items()}


def disassemble(module: Module) -> str:
    lines = [f".stage {module.stage}"]
    if module.group_size != (1, 1, 1):
        lines.append(".group {} {} {}".format(*module.group_size))
    for number, memory in enumerate(module.memories):
        tail = f" + {memory.tail_stride} * n" if memory.tail_stride else ""
        lines.append(f".memory m{number} {memory.scope} {memory.size}{tail}")
    lines += map(_port, module.ports)
    targets = sorted({target for instruction in module.code for target in _targets(instruction)})
    labels = {target: f"L{number}" for number, target in enumerate(targets)}
    for routine in sorted(module.routines, key=lambda routine: routine.start):
        lines += ["", f".routine {routine.signature}  ; {routine.frame_size} cells"]
        lines += _listing(module, routine.start, routine.end, labels)
    return "\n".join(lines) + "\n"


def _port(port: Port) -> str:
    space = "global" if port.memory is None else f"m{port.memory}"
    return f".{port.role} {port} @ {space} {port.offset}"


def _targets(instruction: Instruction) -> Iterator[int]:
    for kind, operand in zip(FORMS[instruction.op].operands, instruction.operands, strict=True):
        yield from operand if kind == "labels" else [operand] * (kind == "label")


def _listing(module: Module, start: int, end: int, labels: Mapping[int, str]) -> Iterator[str]:
    targets = {target for instruction in module.code[start:end] for target in _targets(instruction)}
    shown = None
    for address in range(start, end + 1):
        if address in targets:
            yield f"{labels[address]}:"
        if address == end:
            return
        op, operands, span = module.code[address]
        text = span.source.text
        line_start = text.rfind("\n", 0, span.start) + 1
        if text and shown != (span.source, line_start):
            shown = span.source, line_start
            line = text[line_start : line_start + 2 * _QUOTED_WIDTH].partition("\n")[0]
            yield f"  ; {span.line}: {line.strip()[:_QUOTED_WIDTH]}"
        if op == "const":
            words = [f"({', '.join(map(_literal, *operands))})"]
        else:
            kinds = FORMS[op].operands
            words = [_operand(module, *pair, labels) for pair in zip(kinds, operands, strict=True)]
        if module.precisions and module.precisions[address] != "h":
            words.append(_PRECISIONS[module.precisions[address]])
        yield f"{address:7}  {op:10} {' '.join(words)}".rstrip()


def _operand(module: Module, kind: str, operand: Any, labels: Mapping[int, str]) -> str:
    match kind:
        case "label":
            return labels[operand]
        case "labels":
            return f"[{' '.join([labels[target] for target in operand])}]"
        case "cells" | "components":
            return _runs(operand)
        case "arguments":
            return f"[{' '.join(operand)}]"
        case "routine":
            return str(module.routines[operand].name)
        case "memory":
            return f"m{operand}"
        case "text":
            return f'"{operand}"'
    return str(operand)


def _literal(kind: str, value: float) -> str:
    text = str(np.float32(value)) if kind == "f" else str(value).lower()
    return text + KIND_NAMES[kind].suffix


def _runs(numbers: Sequence[int]) -> str:
    """`0, 1, 2, 7` as `0..2,7`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join([str(first) if first == last else f"{first}..{last}" for first, last in runs])
