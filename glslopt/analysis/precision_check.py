"""The tree validator's check of precision, which running a shader at highp cannot show."""

from __future__ import annotations

from collections.abc import Iterator

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.precision import Precisions, deciding_operands
from glslopt.language.precision import AnyPrecision, at_least
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Program
from glslopt.tree.source import NO_SPAN, Span
from glslopt.tree.validator import InvalidTree

_Key = tuple[Span, str]


def check_precision_kept(before: Program, after: Program) -> None:
    """Raise InvalidTree if an operation runs at a lower precision than it did. Spans tell."""
    if not (before.resolved and after.dialect.has_precision and _has_qualifiers(after)):
        return
    # A macro, an inlined function or an unrolled loop gives several operations one span.
    matters = _has_qualifiers(before)  # the last one may go with an unused declaration
    earlier: dict[_Key, set[AnyPrecision]] = {}
    for key, _, precision in _operations(before, matters):
        earlier.setdefault(key, set()).add(precision)
    for key, node, precision in _operations(after, matters):
        floors = earlier.get(key)
        if floors and not any(at_least(precision, floor) for floor in floors):
            if precision is not None or not all(map(is_constant, operands_of(node))):
                raise InvalidTree(
                    f"{node!r}: runs at {precision}, and ran at {min(map(str, floors))}"
                )
    if after.dialect.allows("100-100es frag") and _says_highp(after) and not _says_highp(before):
        raise InvalidTree("highp was brought into a fragment shader that may run without it")


def _operations(program: Program, matters: bool) -> Iterator[tuple[_Key, Expression, AnyPrecision]]:
    precisions = Precisions(program.dialect, matters, (None, None))
    for node in program.walk():
        if isinstance(node, (nodes.Binary, nodes.Assign, nodes.Unary, nodes.Call)):
            if node.span is not NO_SPAN and deciding_operands(node):
                name = node.name if isinstance(node, nodes.Call) else node.op.removesuffix("=")
                yield (node.span, name), node, precisions.evaluated_at(node)


def _words(program: Program) -> set[str]:
    qualifiers = (n.word for n in program.walk() if isinstance(n, nodes.Qualifier))
    return {
        *qualifiers,
        *(n.precision for n in program.walk() if isinstance(n, nodes.DefaultPrecision)),
    }


def _has_qualifiers(program: Program) -> bool:
    return program.dialect.es or not _words(program).isdisjoint(("lowp", "mediump", "highp"))


def _says_highp(program: Program) -> bool:
    return "highp" in _words(program)
