"""The types that operations take and give. Each rule gives None for operands that do not fit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from glslopt.backends.bytecode.instructions import (
    FLOATS,
    FORMS,
    INTEGERS,
    KIND_NAMES,
    LETTERS,
    SUBGROUP_REDUCTION,
    opaque_type,
)
from glslopt.language.builtins.functions import every_overload
from glslopt.language.builtins.kernels import KERNELS
from glslopt.language.types import Numeric, Opaque

# The kinds that each operator takes.
_OPERATORS = {
    **dict.fromkeys(["neg", "add", "sub", "mul", "lt", "le", "gt", "ge"], INTEGERS + FLOATS),
    **dict.fromkeys(["div", "product", "derivative"], FLOATS),
    **dict.fromkeys(["idiv", "rem", "shl", "shr"], INTEGERS),
    **dict.fromkeys(["not", "and", "or", "xor"], "b" + INTEGERS),
}
# The first that a subgroup operation's name matches gives its arguments, and its result where
# that is not like its first argument.
_SUBGROUP_TYPES = (
    ("Elect", ("", "b")),
    ("AllEqual", (r"\w+", "b")),
    ("All|Any", ("b", "b")),
    ("InverseBallot", ("uuuu", "b")),
    ("BitExtract", ("uuuu u", "b")),
    ("Ballot.", ("uuuu", "u")),
    ("Ballot", ("b", "uuuu")),
    ("First|Swap", (r"\w+", "")),
    ("ClusteredRotate", (r"\w+ u u", "")),
    ("", (r"\w+ u", "")),
)
_MATRIX_SIDES = (1, 2, 3, 4)


def result_of(op: str, operands: tuple[Any, ...], values: list[str]) -> list[str] | None:
    """The kinds of what an instruction pushes, from those of what it pops.

    The offset into a memory, or the handle that comes first, is not among `values`.
    """
    if op == "pop":
        return []
    if not set("".join(values)) <= set(KIND_NAMES):
        return None
    if not FORMS[op].pushes:
        return [] if _takes(op, operands, values) else None
    result = _result(op, operands, values)
    return None if result is None else [result]


def _takes(op: str, operands: tuple[Any, ...], values: list[str]) -> bool:
    match op:
        case "if" | "while":
            return values == ["b"]
        case "switch":
            return values[0] in set(INTEGERS) and values[1] == values[0] * len(operands[0])
        case "emit" | "end_primitive":
            return values in (["i"], ["u"])
        case "write":
            return len(values[0]) == len(operands[1])
    return op in ("print", "event") or not values


def _result(op: str, operands: tuple[Any, ...], values: list[str]) -> str | None:
    match op:
        case "unset":
            return str(operands[0])
        case "uninterpreted":
            return str(operands[1])
        case "convert":
            return str(operands[0]) * len(values[0])
        case "read":
            return str(operands[2]) if len(operands[1]) == len(operands[2]) else None
        case "length":
            return "i"
        case "is_helper":
            return "b"
        case "eq" | "ne":
            return "b" if values[0] and values[0] == values[1] else None
        case "builtin":
            return _overloads(operands[0]).get((*values, _rows(operands[0], operands[2])))
        case "subgroup":
            return _subgroup_result(operands[0], values)
        case "atomic":
            return _atomic_result(operands[1], values)
        case "texture":
            arguments = dict(zip(operands[2], values, strict=True))
            return _texture_result(operands[0], opaque_type(operands[1]), arguments)
        case "image":
            return _image_result(operands[0], opaque_type(operands[1]), values)
        case "product":
            return _operator_result(op, values, operands[0])
    return _operator_result(op, values) if op in _OPERATORS else None


def _operator_result(op: str, operands: Sequence[str], inner: int = 0) -> str | None:
    left, right = operands[0], operands[-1]
    kinds = set(left + right)
    if not (left and right and kinds <= set(_OPERATORS[op])):
        return None
    if len(set(left if op in ("shl", "shr") else kinds)) > 1:
        return None
    if op == "product":
        sides = [len(left) / (inner or 1), inner, len(right) / (inner or 1)]
        is_product = all(side in _MATRIX_SIDES for side in sides)
        return left[0] * int(sides[0] * sides[2]) if is_product else None
    if op in ("lt", "le", "gt", "ge"):
        return "b" if len(left) == len(right) == 1 else None
    fits = len(left) == len(right) or 1 in (len(left), len(right))
    return left[0] * max(len(left), len(right)) if fits else None


def _rows(name: str, rows: int) -> int:
    """The height of a built-in's first argument, where it tells overloads apart."""
    return rows if KERNELS[name].needs_rows else 0


@cache
def _overloads(name: str) -> dict[tuple[str | int, ...], str]:
    found: dict[tuple[str | int, ...], str] = {}
    for overload in every_overload(name):
        parts = [(overload.result, "out"), *[(f.type, f.direction) for f in overload.formals]]
        taken = [t for t, direction in parts if isinstance(t, Numeric) and direction != "out"]
        given = [t for t, direction in parts if isinstance(t, Numeric) and direction != "in"]
        if all(type_.kind in KIND_NAMES.values() for type_ in taken + given):
            found[*map(_kinds, taken), _rows(name, taken[0].rows)] = "".join(map(_kinds, given))
    return found


def _kinds(type_: Numeric) -> str:
    return LETTERS[type_.kind] * type_.size


def _subgroup_result(operation: str, values: list[str]) -> str | None:
    value = values[0] if values else ""
    if reduction := SUBGROUP_REDUCTION.fullmatch(operation):
        kinds = _OPERATORS["and" if reduction[2] in ("And", "Or", "Xor") else "add"]
        rule = f"[{kinds}]+" + " u" * (reduction[1] == "Clustered"), value
    else:
        rule = next(each for name, each in _SUBGROUP_TYPES if re.search(name, operation))
    return rule[1] or value if re.fullmatch(rule[0], " ".join(values)) else None


def _atomic_result(operation: str, operands: Sequence[str]) -> str | None:
    kinds = INTEGERS + FLOATS * (operation not in ("And", "Or", "Xor"))
    count = 2 if operation == "CompSwap" else 1
    return next((kind for kind in kinds if list(operands) == [kind] * count), None)


def _texture_result(action: str, type_: Opaque, arguments: dict[str, str]) -> str | None:
    axes, texel = _axes(type_), LETTERS[type_.kind] * 4
    is_cube = type_.dimension == "Cube"
    point = axes + is_cube
    if action in ("sample", "project", "gather", "lod"):
        least = point + (action != "lod" and type_.arrayed) + (action == "project")
        shapes = dict.fromkeys(["reference", "bias", "level"], "f")
        shapes |= dict.fromkeys(["dx", "dy"], "f" * point)
        shapes |= {"position": f"f{{{least},4}}" if least <= 4 else "(?!)", "channel": "[iu]"}
        shapes |= {"offset": "i" * axes, "offsets": "i" * 8}
        fits = "position" in arguments and ("dx" in arguments) == ("dy" in arguments)
        fits &= action != "gather" or axes == 2
    else:
        shapes = {"position": "i" * (axes + type_.arrayed), "offset": "i" * axes}
        shapes |= {"level": "i", "sample": "i"}
        fits = action != "fetch" or ("position" in arguments and not is_cube)
    if not fits or type_.family not in ("sampler", "texture"):
        return None
    if not all(re.fullmatch(shapes.get(name, "(?!)"), kinds) for name, kinds in arguments.items()):
        return None
    if action in ("sample", "project"):
        return "f" if type_.shadow else texel
    queries = {"size": "i" * (axes + type_.arrayed), "levels": "i", "samples": "i", "lod": "ff"}
    return queries.get(action, texel)


def _image_result(action: str, type_: Opaque, arguments: Sequence[str]) -> str | None:
    axes, texel = _axes(type_), LETTERS[type_.kind] * 4
    if type_.family != "image":
        return None
    if action == "Size":
        return None if arguments else "i" * (axes + type_.arrayed)
    if action == "Samples":
        return None if arguments or not type_.multisample else "i"
    has_layers = type_.arrayed or type_.dimension == "Cube"
    place = ["i" * (axes + has_layers), *["i"] * type_.multisample]
    data = list(arguments[len(place) :])
    if list(arguments[: len(place)]) != place:
        return None
    if action == "Load":
        return None if data else texel
    if action == "Store":
        return "" if data == [texel] else None
    return _atomic_result(action, data)


def _axes(type_: Opaque) -> int:
    return {"1D": 1, "Buffer": 1, "3D": 3}.get(type_.dimension, 2)
