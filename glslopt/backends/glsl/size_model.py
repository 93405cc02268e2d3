"""How long code will be once it is minified, before its names are chosen."""

from __future__ import annotations

from typing import Any

from glslopt.backends.glsl.compact import CompactPrinter
from glslopt.backends.glsl.expressions import Printed
from glslopt.backends.glsl.visibility import is_external
from glslopt.language.dialect import Dialect
from glslopt.language.operators import ASSIGNMENT
from glslopt.language.types import Struct
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Statement
from glslopt.tree.symbols import Symbol

# A long text is remembered by its two ends and its length, with one mark for this many characters.
# Otherwise a sum of thousands of terms, with all its partial sums, would take gigabytes.
_STRETCH, _STRETCH_MARK = 500, "\x01"


def _length(text: str) -> int:
    return len(text) + (_STRETCH - 1) * text.count(_STRETCH_MARK)


class SizeModel(CompactPrinter):
    """The cost model for size. It counts one letter for each name that will be shortened."""

    def __init__(self, dialect: Dialect, short_interface: bool = False) -> None:
        super().__init__(dialect)
        self.short_interface = short_interface
        self._known: dict[Expression, Printed] = {}

    def name(self, declared: Any, written: str) -> str:
        if isinstance(declared, Symbol):
            if declared.builtin or (is_external(declared) and not self.short_interface):
                return written
        return "a"

    def field(self, struct: Struct, name: str) -> str:
        return "a"

    def declared_in(self, header: nodes.Node) -> set[str]:
        return set()  # here all names are alike, and in the output they seldom are

    def letters(self, node: nodes.Swizzle) -> str:
        return "xyzw"

    def printed(self, node: Expression) -> Printed:
        known = self._known.get(node)
        if known is None:
            text, level = self._METHODS[type(node)](self, node)
            if len(text) > _STRETCH:
                stretches, rest = divmod(_length(text) - 2, _STRETCH)
                text = text[0] + _STRETCH_MARK * stretches + "a" * rest + text[-1]
            known = self._known[node] = text, level
        return known

    def of(self, node: nodes.Node) -> int:
        if isinstance(node, Expression):
            return self.width(node)
        return self.length(node) if isinstance(node, Statement) else 0

    def own(self, node: nodes.Node) -> int:
        is_printed = isinstance(node, (Expression, Statement))
        return self.of(node) - sum(map(self.of, node.children())) if is_printed else 0

    def width(self, node: Expression, floor: int = ASSIGNMENT) -> int:
        text, level = self.printed(node)
        return _length(text) + 2 * (level < floor)

    def saving(self, old: Expression, new: Expression) -> int:
        """Not knowing what is around them, it counts parentheses that only `new` may need."""
        text, level = self.printed(old)
        return _length(text) - self.width(new, level)

    def length(self, *statements: Statement) -> int:
        return _length(self.text_of(statements))


class Sketch(SizeModel):
    """For code whose declarations are still to be merged, after which few locals need a type."""

    def declaration(self, node: nodes.Declaration, owner: Struct | None = None) -> str:
        symbol = node.variables[0].symbol if node.variables else None
        if symbol is None or not symbol.is_local or node.spec.members:
            return super().declaration(node, owner)
        variables = ",".join([self.variable(variable) for variable in node.variables])
        return ("qual " if node.qualifiers else "T ") + variables
