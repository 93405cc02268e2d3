"""Names for new variables that say what they hold."""

from __future__ import annotations

import re

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.cost import is_texture_read
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression

_LONGEST = 28
_BETWEEN = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "over",
    "%": "mod",
    "&&": "and",
    "||": "or",
}
_AGAINST_CONSTANT = {"+": "offset", "-": "offset", "*": "scaled", "/": "scaled"}
_AFTER = {"normalize": "dir", "length": "length", "clamp": "clamped", "mix": "mixed"}


def name_for(node: Expression) -> str:
    """`dot(n, l)` gives n_dot_l, and `texture(albedo, uv)` albedo_texel."""
    subjects = [_subject(operand) for operand in operands_of(node) if not is_constant(operand)]
    first = subjects[0] if subjects else "value"
    if isinstance(node, nodes.Binary):
        if len(subjects) < 2 or node.op not in _BETWEEN:
            return joined(
                first,
                _AGAINST_CONSTANT.get(node.op, "test" if node.type.name == "bool" else "bits"),
            )
        if node.op == "*" and first == subjects[1]:
            return joined(first, "squared")
        return joined(first, _BETWEEN[node.op], subjects[1])
    if isinstance(node, nodes.Call):
        if is_texture_read(node):
            return joined(first, "texel")
        if node.name == "dot" and len(subjects) == 2:
            return joined(first, "dot", subjects[1])
        return joined(first, _AFTER[node.name]) if node.name in _AFTER else joined(node.name, first)
    if isinstance(node, nodes.Unary):
        return joined({"-": "negated", "+": "same"}.get(node.op, "not"), first)
    return joined(first, "chosen" if isinstance(node, nodes.Ternary) else node.type.name)


def joined(*words: str) -> str:
    """An identifier that is not reserved, whatever the words are."""
    name = re.sub(r"[\W_]+", "_", "_".join(words)).strip("_")
    name = re.sub(r"^(?:(?:gl|GL|webgl)_|\d+_?)+", "", name)
    return name if "_" in name else f"{name or 'the'}_value"


def _subject(node: Expression) -> str:
    """The name of the first variable or member in an expression."""
    for part in node.walk():
        if isinstance(part, nodes.Member) or (
            isinstance(part, nodes.Reference) and not is_constant(part)
        ):
            return part.name.removeprefix("gl_")[: _LONGEST // 2 + 4]
    return "value"
