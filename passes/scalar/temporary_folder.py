"""TemporaryFolder: a variable that is set once and read once goes back into the expression."""

from __future__ import annotations

from typing import NamedTuple

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import operands_of
from glslopt.analysis.cost import is_texture_read
from glslopt.analysis.jumps import escapes
from glslopt.analysis.places import place_of
from glslopt.language.types import Numeric, Struct
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import (
    Holder,
    head_of,
    plain_store,
    single_variable,
    with_head,
    with_statements,
)
from glslopt.tree import nodes
from glslopt.tree.comparing import size_of
from glslopt.tree.nodes import Expression, Reference, Statement
from glslopt.tree.symbols import Symbol

# In nodes. A name that the user chose explains its value, so it gives way only in a short line.
_LONGEST_WITH_USER_NAME = 14
_LONGEST = 30

_FURTHEST_TEXTURE_READ = 6  # in statements


class _Definition(NamedTuple):
    position: int
    value: Expression
    effects: fx.Effects


class TemporaryFolder(Optimization):
    """Fold a variable that is read only once into the place where it is read.

    vec3 h = l + v; vec3 n = normalize(h);   ->   vec3 n = normalize(l + v);
    """

    sees_expressions = False

    def leave_block(self, node: Holder) -> Holder:
        result: list[Statement | None] = []
        self.waiting: dict[Symbol, _Definition] = {}
        self.last_write: dict[Symbol, int] = {}
        self.last_barrier = -1  # the last statement with a visible effect or a jump
        for statement in node.statements:
            if isinstance(statement, nodes.Case):
                self.waiting.clear()
            elif (
                self.waiting
                and statement not in self.protection.nodes
                and (head := head_of(statement))
            ):
                statement = with_head(statement, self.fold_into(statement, head, result))
            self.note(statement, len(result))
            result.append(statement)
        return with_statements(node, [statement for statement in result if statement])

    leave_arm = leave_block

    def note(self, statement: Statement, position: int) -> None:
        variable = single_variable(statement)
        if (
            variable
            and variable.symbol
            and variable.initializer
            and self.uses(variable.symbol) == 1
        ):
            symbol, value = variable.symbol, variable.initializer
            if (
                self.is_free(symbol)
                and not symbol.constant
                and isinstance(symbol.type, (Numeric, Struct))
                and not isinstance(value, nodes.InitializerList)
                and not self.precisions.is_inherited(value)
            ):
                self.waiting[symbol] = _Definition(position, value, self.effects.of(value))
        if self.waiting:
            effects = self.effects.of(statement)
            self.last_write.update(dict.fromkeys(effects.writes, position))
            if effects.flags & fx.VISIBLE or escapes(statement):
                self.last_barrier = position

    def fold_into(
        self, statement: Statement, head: Expression, result: list[Statement | None]
    ) -> Expression:
        if self.waiting.keys().isdisjoint(self.effects.of(head).reads):
            return head
        for use, conditional in _reads(head, self.waiting):
            assert use.symbol is not None
            definition = self.waiting.pop(use.symbol)
            store = plain_store(statement)
            is_whole = use is (store.value if store else head)
            if self.can_move(definition, head, is_whole, conditional, len(result)):
                if is_whole or self.reads_well(use.symbol, definition.value, head):
                    new = self.replace_within(head, {use: definition.value})
                    if new is not head and not any(node is use for node in new.walk()):
                        head, result[definition.position] = new, None
        return head

    def can_move(
        self,
        definition: _Definition,
        head: Expression,
        is_whole: bool,
        conditional: bool,
        position: int,
    ) -> bool:
        effects, around = definition.effects, self.effects_before_store(head)
        if not effects.droppable:
            is_next = definition.position == position - 1
            target = (
                self.effects.of(head.target) if isinstance(head, nodes.Assign) else fx.Effects()
            )
            return is_whole and is_next and not effects.conflicts(target)
        if not _may_travel(definition.value, position - definition.position):
            return False
        if any(self.last_write.get(symbol, -1) > definition.position for symbol in effects.reads):
            return False
        if effects.flags and (conditional or self.last_barrier > definition.position):
            return False
        return not effects.conflicts(around)

    def reads_well(self, symbol: Symbol, value: Expression, head: Expression) -> bool:
        if place_of(value) is not None or type(value) is nodes.Constant:
            return True
        longest = _LONGEST if symbol.generated else _LONGEST_WITH_USER_NAME
        return size_of(value, longest) + size_of(head, longest) <= longest


def _may_travel(value: Expression, distance: int) -> bool:
    """Drivers keep branches and texture reads in about the order that they are written in."""
    for part in value.walk() if distance > 1 else ():
        if isinstance(part, Expression) and nodes.short_circuits(part):
            return False
        if distance > _FURTHEST_TEXTURE_READ and is_texture_read(part):
            return False
    return True


def _reads(head: Expression, wanted: dict[Symbol, _Definition]) -> list[tuple[Reference, bool]]:
    """The plain reads of these variables, each with whether it may be skipped."""
    found, pending = [], [(head, False)]
    while pending:
        node, conditional = pending.pop()
        if isinstance(node, Reference):
            if node.symbol in wanted and node.access is nodes.Access.READ:
                found.append((node, conditional))
        elif not isinstance(node, nodes.Length):
            skips = nodes.short_circuits(node)
            pending += [
                (o, conditional or (skips and i > 0)) for i, o in enumerate(operands_of(node))
            ][::-1]
    return found
