"""Forms that are valid GLSL and that a driver or a scope gets wrong. No pass makes them.

| form | what goes wrong | refused by |
| --- | --- | --- |
| a bare read beside an operand that writes it | Mesa reads it too late | `racing_operands` |
| a tree over 256 nodes deep, as 126 `else if` are | ANGLE refuses it | `is_too_deep` |
| a built-in call where a global has that name | the global hides it | `calls_hidden_builtin` |
| `const` on a call, or on a specialization constant | glslang folds only some | GlobalLocalizer |
| an int argument that fits two overloads | Mesa ranks them only from 4.00 | the compact printer |
| overloads that differ only in a sampler's type | Adreno takes them for one | the renamer |
| `nonuniformEXT` taken off its index | the descriptor counts as uniform | `loosens_mark` |
| `EmitMeshTasksEXT` beside a comma | it ends a SPIR-V block | ShorteningPass |
| a barrier in a loop's header | glslang counts it as control flow | LoopShortener |
| work on a kind that can only be stored | it does not compile | `misuses_storage` |

What the input already has stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.storage_only import forbidden_use, is_unspecified_use
from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.explicit_types import maybe_storage_only_kinds
from glslopt.language.types import Numeric
from glslopt.tree import nodes
from glslopt.tree.comparing import nodes_in
from glslopt.tree.nodes import Expression, Node, Program
from glslopt.tree.symbols import FunctionSymbol, Symbol

_SIMPLE = (nodes.ExpressionStatement, nodes.Declaration, Expression)
_DEEPEST = 120  # about half of ANGLE's limit, and within Direct3D's 64 nested branches
_REFUSED = 1 << 32


class Hazards:
    """What is worked out for a node stays true, so one of these serves a program's every state."""

    def __init__(self, program: Program) -> None:
        self._heights: dict[Node, int] = {}
        self._stores: dict[Node, bool] = {}
        self.storage_only = maybe_storage_only_kinds(program.dialect)
        self._misuses: dict[Node, int] = {}
        names = {*_global_names(program), *program.open_macros}
        self._hidden = set(filter(is_builtin_function, names))

    def is_too_deep(self, old: Node, new: Node) -> bool:
        return self.height(new) > _DEEPEST and self.height(new) > self.height(old)

    def height(self, node: Node) -> int:
        """Only that of statements is kept, since few of them change at a time."""
        height = self._heights.get(node)
        if height is None:
            if isinstance(node, _SIMPLE):
                height, level = 1, node.children()
                while level:
                    height += 1
                    level = [part for n in level if n.child_fields for part in n.children()]
            else:
                height = 1 + max([self.height(part) for part in node.children()], default=0)
            self._heights[node] = height
        return height

    def misuses_storage(self, old: Node, new: Node) -> bool:
        return bool(self.storage_only) and self._count_misuses(new) > self._count_misuses(old)

    def _count_misuses(self, node: Node) -> int:
        count = self._misuses.get(node)
        if count is None:
            # What glslang refuses must not pass for what the input had and glslang takes.
            count = _REFUSED if forbidden_use(node, self.storage_only) else 0
            count += is_unspecified_use(node, self.storage_only)
            for part in node.children():
                count += self._count_misuses(part)
            self._misuses[node] = count
        return count

    def calls_hidden_builtin(self, old: Node, new: Node) -> bool:
        """A call that `old` makes shows that its overload can be reached from there."""
        return bool(self._hidden) and not self._hidden_calls(new) <= self._hidden_calls(old)

    def _hidden_calls(self, root: Node) -> set[Builtin]:
        called = [node.function for node in nodes_in(root) if isinstance(node, nodes.Call)]
        return {each for each in called if isinstance(each, Builtin) and each.name in self._hidden}

    def loosens_mark(self, new: Node) -> bool:
        """Whether a mark that the checker put on a descriptor's index is now somewhere else."""
        loose = 0
        for node in new.walk():
            loose += _marks_index(node) - (type(node) is nodes.Index and _marks_index(node.index))
        return loose > 0

    def racing_operands(self, operands: Sequence[Expression], effects: EffectAnalysis) -> set[int]:
        """The positions of those that read, outside any call, what another of them writes."""
        racing = set()
        for writer in operands:
            if self._may_store(writer) and (writes := effects.of(writer).writes):
                for position, reader in enumerate(operands):
                    if reader is not writer and not writes.isdisjoint(_bare_reads(reader)):
                        racing.add(position)
        return racing

    def _may_store(self, node: Node) -> bool:
        if not node.child_fields:
            return False
        found = self._stores.get(node)
        if found is None:
            found = isinstance(node, (nodes.Assign, nodes.Increment))
            if isinstance(node, nodes.Call):
                found = not (isinstance(node.function, Builtin) and node.function.constant)
            for part in node.children():
                found = found or self._may_store(part)
            self._stores[node] = found
        return found


def _marks_index(node: Node) -> bool:
    if type(node) is not nodes.Call or not isinstance(node.function, Builtin):
        return False
    return bool(node.function.effects & Effect.MARKS) and isinstance(node.type, Numeric)


def _bare_reads(root: Expression) -> Iterator[Symbol]:
    pending: list[Node] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Reference) and node.symbol:
            yield node.symbol
        elif not (isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol)):
            pending += node.children()


def _global_names(program: Program) -> Iterator[str]:
    for statement in nodes.flatten(program.statements):
        if isinstance(statement, nodes.Function):
            yield statement.name
        elif isinstance(statement, nodes.InterfaceBlock):
            yield from (statement.name, *[symbol.name for symbol in statement.symbols])
        elif isinstance(statement, nodes.Declaration):
            yield from (statement.spec.name, *[variable.name for variable in statement.variables])
