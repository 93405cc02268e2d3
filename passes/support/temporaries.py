"""Names for new variables that say what they hold."""

from __future__ import annotations

import re

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.cost import is_texture_read
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression

_LONGEST = 22
# For each operator, the word between its operands, and the word for its result.
_OPERATORS = {
    "+": ("plus", "sum"),
    "-": ("minus", "diff"),
    "*": ("times", "scaled"),
    "/": ("over", "ratio"),
    "%": ("mod", "rest"),
    "<": ("below", "test"),
    ">": ("above", "test"),
    "==": ("is", "test"),
    "!=": ("is_not", "test"),
    "&&": ("and", "both"),
    "||": ("or", "either"),
}
_AFTER = {"normalize": "dir", "length": "length", "clamp": "clamped", "mix": "mixed"}


def name_for(node: Expression) -> str:
    """`dot(n, l)` gives n_dot_l, `1.0 - t` one_minus_t, and `texture(albedo, uv)` albedo_texel."""
    whole = _spelt_out(node)
    return joined(whole if whole and len(whole) <= _LONGEST else _summary(node))


def joined(*words: str) -> str:
    """An identifier that is not reserved, whatever the words are."""
    name = re.sub(r"[\W_]+", "_", "_".join(words)).strip("_")
    name = re.sub(r"^(?:(?:gl|GL|webgl)_|\d+_?)+", "", name)
    return name if "_" in name else f"{name or 'the'}_value"


def _spelt_out(node: Expression, depth: int = 0) -> str | None:
    """The expression in words, if it is simple enough to have any."""
    match node:
        case nodes.Reference() | nodes.Member():
            return node.name.removeprefix("gl_")
        case nodes.Constant(value):
            return str(int(value)) if value in range(100) else None
        case nodes.Swizzle(nodes.Reference() as base, lanes):
            letters = "".join([node.alphabet[lane] for lane in lanes])
            return _spelt_out(base) if len(lanes) > 1 else f"{_spelt_out(base)}_{letters}"
        case nodes.Binary(op, left, right) if op in _OPERATORS and depth < 2:
            first, second = _spelt_out(left, 2), _spelt_out(right, 2)
            if not (first and second):
                return None
            if first == second:
                return f"{first}_squared" if op == "*" else None
            if first == "1" and op in "-/":
                return f"{'one_minus' if op == '-' else 'inverse'}_{second}"
            if first.isdigit() and op in "+*":
                first, second = second, first
            return None if first.isdigit() else f"{first}_{_OPERATORS[op][0]}_{second}"
        case nodes.Call() if not depth and node.name not in _AFTER and not is_texture_read(node):
            words = [_spelt_out(each, len(node.arguments)) for each in node.arguments]
            if words and None not in words:
                words.insert(1 if node.name == "dot" else 0, node.name)
                return "_".join(filter(None, words))
    return None


def _summary(node: Expression) -> str:
    """The main variable of an expression, and what is done to it last."""
    subject = _subject(node)
    if isinstance(node, nodes.Binary):
        other = "test" if node.type.name == "bool" else "bits"
        is_offset = node.op in "+-" and any(map(is_constant, operands_of(node)))
        return f"{subject}_{'offset' if is_offset else _OPERATORS.get(node.op, ('', other))[1]}"
    if isinstance(node, nodes.Call):
        after = "texel" if is_texture_read(node) else _AFTER.get(node.name)
        return f"{subject}_{after}" if after else f"{node.name}_{subject}"
    if isinstance(node, nodes.Unary):
        return {"-": "negated", "+": "same"}.get(node.op, "not") + f"_{subject}"
    return f"{subject}_{'chosen' if isinstance(node, nodes.Ternary) else node.type.name}"


def _subject(node: Expression) -> str:
    """The first variable or member in an expression, one that the user named if there is any."""
    made_up = []
    for part in node.walk():
        if isinstance(part, (nodes.Member, nodes.Reference)) and not is_constant(part):
            name = part.name.removeprefix("gl_")[:_LONGEST]
            if not (isinstance(part, nodes.Reference) and part.symbol and part.symbol.generated):
                return name
            made_up.append(name.partition("_")[0] or name)
    return made_up[0] if made_up else "value"
