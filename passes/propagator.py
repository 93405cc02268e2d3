"""Propagator: the forward walk, which uses what is known instead of working it out again."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import Factory, define

from glslopt.analysis.constants import operands_of
from glslopt.analysis.lanes import size
from glslopt.analysis.numbering import Numbering
from glslopt.analysis.places import Place, expression_for, place_of
from glslopt.analysis.value_numbers import Changes, Numbers
from glslopt.language.types import BOOL, Numeric, Struct
from glslopt.passes.base import (
    FunctionPass,
    Statements,
    head_of,
    with_head,
    with_statements,
)
from glslopt.passes.constant_folder import as_literal
from glslopt.passes.substitution import replace_within
from glslopt.passes.temporaries import name_for
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Block, Expression, Node, Statement
from glslopt.tree.symbols import Storage, Symbol

_JUMPS = (nodes.Return, nodes.Break, nodes.Continue)


@define(eq=False)
class _Sighting:
    """Where a value was first computed, in case it is needed again."""

    node: Expression
    numbers: Numbers
    symbol: Symbol | None = None  # the temporary, once it is


@define(eq=False)
class _Slot:
    statement: Statement | None
    sightings: list[_Sighting] = Factory(list)


class Propagator(FunctionPass):
    """Propagate constants and copies by lane, and compute each repeated expression once.

    vec3 n = v; n.z = 1.0; a = n.x * n.z + dot(p, q); b = dot(q, p);
    ->   float p_dot_q = dot(p, q); a = v.x * 1.0 + p_dot_q; b = p_dot_q;
    """

    def rewrite_body(self, body: Block) -> Block:
        self.numbering = Numbering(self.effects, self.precisions, self.protection)
        self.state = self.numbering.state
        self.available: dict[int, _Sighting] = {}  # by the number of each lane
        self.truths: dict[int, bool] = {}  # conditions that the branches around have decided
        self.slot: _Slot | None = None  # where a temporary may go, if the code surely runs
        self.plain_indices = self.dialect.allows("100-100es")
        for parameter in self.function.parameters:
            if parameter.variable.symbol:
                self.state.read(parameter.variable.symbol)
        return self.block(body)

    # Statements

    def block(self, node: Block) -> Block:
        result = with_statements(node, self.sequence(node.statements))
        for statement in nodes.flatten(node.statements):
            self.leave_scope(statement)
        return result

    def leave_scope(self, statement: Statement | None) -> None:
        if isinstance(statement, nodes.Declaration):
            for variable in statement.variables:
                assert variable.symbol is not None
                self.state.forget(variable.symbol)

    def sequence(self, statements: Statements) -> list[Statement]:
        slots: list[_Slot] = []
        mark, open_from = self.state.mark(), 0
        for statement in statements:
            if isinstance(
                statement, nodes.Case
            ):  # nothing since the switch began is sure to have run
                self.state.undo(mark)
                self.withdraw(slots[open_from:])
                open_from = len(slots)
            slots.append(slot := _Slot(statement))
            slot.statement = self.statement(statement, slot)
        self.withdraw(slots[open_from:])
        return [statement for slot in slots for statement in self.finish_slot(slot)]

    def withdraw(self, slots: list[_Slot]) -> None:
        for slot in slots:
            for sighting in slot.sightings:
                for number in sighting.numbers:
                    if self.available.get(number) is sighting:
                        del self.available[number]

    def finish_slot(self, slot: _Slot) -> list[Statement]:
        """The statement, after the temporaries for what later code turned out to need of it."""
        result: list[Statement] = []
        moved: dict[Node, Expression] = {}
        for sighting in slot.sightings:
            if sighting.symbol:
                result.append(
                    self.declare(sighting.symbol, replace_within(self, sighting.node, moved))
                )
                moved[sighting.node] = building.reference(sighting.symbol)
        if slot.statement is not None:
            head = head_of(slot.statement) if moved else None
            result.append(
                with_head(slot.statement, replace_within(self, head, moved))
                if head
                else slot.statement
            )
        return result

    def statement(self, node: Statement, slot: _Slot) -> Statement | None:
        if node not in self.protection.nodes:
            match node:
                case nodes.ExpressionStatement(nodes.Assign() | nodes.Increment() as store):
                    stored = self.store(store, slot)
                    return with_head(node, stored) if stored else None
                case nodes.Declaration(variables=[variable]):
                    return self.declaration(node, variable, slot)
                case nodes.If():
                    return self.branch(node, slot)
                case nodes.Loop():
                    return self.loop(node)
                case nodes.Switch():
                    return self.switch(node, slot)
                case nodes.Variant():
                    return self.variant(node)
                case Block():
                    return self.block(node)
                case nodes.ExpressionStatement() | nodes.Return() if head := head_of(node):
                    return with_head(node, self.whole(head, slot))
        self.state.invalidate(self.effects.of(node).writes)
        return node

    def begin(self, expression: Expression, slot: _Slot | None) -> None:
        unstable = self.effects_before_store(expression).writes
        self.state.invalidate(unstable)
        self.numbering.start_statement(unstable)
        self.slot = slot

    def whole(self, expression: Expression, slot: _Slot | None) -> Expression:
        self.begin(expression, slot)
        result = self.value(expression)
        self.state.invalidate(self.effects.of(expression).writes)
        return result

    def declaration(
        self, node: nodes.Declaration, variable: nodes.Variable, slot: _Slot | None
    ) -> Statement:
        symbol, value = variable.symbol, variable.initializer
        assert symbol is not None
        self.state.forget(symbol)
        if value is None or symbol.constant:
            self.state.read(symbol)
            return node
        new = self.whole(value, slot)
        self.state.write(symbol, self.numbering.stored(value, self.precisions.of_symbol(symbol)))
        return with_head(node, new)

    def store(self, node: nodes.Assign | nodes.Increment, slot: _Slot) -> Expression | None:
        self.begin(node, slot)
        place = place_of(target := self.target(node.target))
        value = self.stored_value(node)
        if place is None or value is None or not self.numbering.tracks(place.symbol):
            result = self.value(node)
            self.state.invalidate(self.effects.of(node).writes)
            return result
        numbers = self.numbering.stored(value, self.precisions.of(target))
        if place.exact and numbers == self.numbering.of(node.target).numbers:
            if self.effects_before_store(node).droppable:
                return None  # it holds that already
        if isinstance(node, nodes.Assign) and node.op == "=":
            result = self.with_operands(
                node, [node.target, node.value], [target, self.value(value)]
            )
        else:
            result = self.update(node, target, value)
        self.state.invalidate(self.effects_before_store(node).writes)
        held = numbers if place.exact else self.state.fresh(len(place.lanes))
        self.state.write_lanes(place.symbol, place.lanes, held)
        return result

    def stored_value(self, node: nodes.Assign | nodes.Increment) -> Expression | None:
        if isinstance(node, nodes.Assign) and node.op == "=":
            return node.value
        if not self.effects.of(node.target).droppable:
            return None
        assert isinstance(node.type, Numeric)
        one = building.literal(node.type.scalar, (1 if node.type.is_integer else 1.0,))
        op, operand = (
            (node.op[:-1], node.value) if isinstance(node, nodes.Assign) else (node.op[0], one)
        )
        return building.binary(op, nodes.with_access(node.target, Access.READ), operand, node.span)

    def update(
        self, node: nodes.Assign | nodes.Increment, target: Expression, value: Expression
    ) -> Expression:
        """`x += y` becomes `x = ...` if x's value, or the sum, is to be had elsewhere."""
        assert isinstance(value, nodes.Binary)
        slot, self.slot = self.slot, None
        new = self.known(value)
        if new is None and self.known(value.left) is not None:
            new = self.value(value)
            new = None if isinstance(new, nodes.Binary) and new.left is value.left else new
        self.slot = slot
        if new is not None:
            return building.assign(target, new).expression
        old = operands_of(node)
        return self.with_operands(node, old, [target, *map(self.value, old[1:])])

    def branch(self, node: nodes.If, slot: _Slot) -> Statement:
        condition = self.whole(node.condition, slot)
        [number] = self.numbering.of(node.condition).numbers
        outer, arms, reached = self.truths.get(number), [], []
        for truth, arm in ((True, node.then), (False, node.otherwise)):
            self.truths[number] = truth if outer is None else outer
            mark = self.state.mark()
            arms.append(arm and self.block(arm))
            changes = self.state.undo(mark)
            leaves = arm and arm.statements and isinstance(arm.statements[-1], _JUMPS)
            decided = self.state.value((number,))
            if not leaves and (decided is None or decided[0] == truth):
                reached.append(changes)
        if outer is None:
            del self.truths[number]
        self.state.join(reached)
        if (condition, *arms) == (node.condition, node.then, node.otherwise):
            return node
        return node.replace(condition=condition, then=arms[0], otherwise=arms[1])

    def variant(self, node: nodes.Variant) -> Statement:
        arms = []
        reached: list[Changes] = [] if node.is_exhaustive else [{}]
        for arm in node.arms:
            mark = self.state.mark()
            arms.append(with_statements(arm, self.sequence(arm.statements)))
            reached.append(self.state.undo(mark))
        self.state.join(reached)
        return node if tuple(arms) == node.arms else node.replace(arms=tuple(arms))

    def loop(self, node: nodes.Loop) -> Statement:
        # WebGL 1 is strict about the form of a header, so there only constants go in.
        self.only_constants = self.plain_indices
        init = node.init
        if isinstance(init, nodes.Declaration) and len(init.variables) == 1:
            init = self.declaration(init, init.variables[0], None)
        elif init:
            self.state.invalidate(self.effects.of(init).writes)
        written = self.effects.of(node).writes
        self.state.invalidate(written)
        mark = self.state.mark()
        condition = node.condition and self.whole(node.condition, None)
        step = node.step and self.whole(node.step, None)
        self.only_constants = False
        body = self.block(node.body)
        self.state.undo(mark)
        self.state.invalidate(written)
        self.leave_scope(node.init)
        if (init, condition, step, body) == (node.init, node.condition, node.step, node.body):
            return node
        return node.replace(init=init, condition=condition, step=step, body=body)

    def switch(self, node: nodes.Switch, slot: _Slot) -> Statement:
        selector = self.whole(node.selector, slot)
        written = self.effects.of(node.body).writes
        self.state.invalidate(written)
        body = self.block(node.body)
        self.state.invalidate(written)
        return (
            node
            if (selector, body) == (node.selector, node.body)
            else node.replace(selector=selector, body=body)
        )

    # Expressions

    only_constants = False

    def target(self, node: Expression) -> Expression:
        """A place that is written, or passed as itself: only its indices are values."""
        if not isinstance(node, nodes.Member | nodes.Swizzle | nodes.Index):
            return node
        old = operands_of(node)
        new = [self.target(old[0]), *map(self.index, old[1:])]
        return node if new == old else self.with_operands(node, old, new)

    def index(self, node: Expression) -> Expression:
        outer, self.only_constants = self.only_constants, self.only_constants or self.plain_indices
        result = self.value(node)
        self.only_constants = outer
        return result

    def value(self, node: Expression) -> Expression:
        if type(node) is nodes.Constant:
            return node
        known = self.known(node)
        if known is not None:
            return known
        old = operands_of(node)
        if not old:
            return node
        new = self.operands(node, old)
        result = node if new == old else self.with_operands(node, old, new)
        numbers, cost, constant = self.numbering.of(node)
        if self.slot and cost and not constant and not self.only_constants and _does_work(node):
            sighting = _Sighting(result, numbers)
            self.slot.sightings.append(sighting)
            for number in numbers:
                self.available.setdefault(number, sighting)
        return result

    def operands(self, node: Expression, old: list[Expression]) -> list[Expression]:
        if isinstance(node, nodes.Index):
            return [self.value(old[0]), self.index(old[1])]
        if isinstance(node, nodes.Assign | nodes.Increment | nodes.Length):
            return [self.target(old[0]), *map(self.value, old[1:])]
        if isinstance(node, nodes.Call) and node.function and node.function.formals:
            by_reference = getattr(node.function, "by_reference", False)
            return [
                self.value(argument)
                if formal.direction == "in" and (i or not by_reference)
                else self.target(argument)
                for i, (formal, argument) in enumerate(zip(node.function.formals, old, strict=True))
            ]
        if not nodes.short_circuits(node):
            return [self.value(operand) for operand in old]
        first = self.value(old[0])
        slot, self.slot = self.slot, None
        others = [self.value(operand) for operand in old[1:]]
        self.slot = slot
        return [first, *others]

    def known(self, node: Expression) -> Expression | None:
        """A literal, a variable or a temporary that has this expression's value."""
        numbers, cost, constant = self.numbering.of(node)
        type_ = node.type
        if constant or not isinstance(type_, Numeric | Struct):
            return None
        place = place_of(node) if not cost else None
        value = self.state.value(numbers) if isinstance(type_, Numeric) else None
        if value is None and type_ is BOOL and numbers[0] in self.truths:
            value = (self.truths[numbers[0]],)
        found: Expression | None = None
        if value is not None and (cost or place is None or len(set(value)) == 1):
            found = as_literal(node, value)
        elif self.only_constants or (value is not None and place is None):
            return None
        elif cost:
            found = self.held(node, numbers, None) or self.shared(node, numbers)
        elif place and place.exact and place.symbol.storage in _COPIES:
            found = self.held(node, numbers, place)
        if found is None or found is node:
            return None
        return found if (place and not place.indices) or self.effects.of(node).droppable else None

    def held(self, node: Expression, numbers: Numbers, place: Place | None) -> Expression | None:
        """The first variable to have got this value, if that is not the one that `node` reads."""
        other_precision = None
        for symbol, lanes in self.state.holders(numbers):
            if place and symbol is place.symbol:
                break
            if symbol.storage is Storage.OUT or not self.numbering.tracks(symbol):
                continue
            # `color` reads better than `lights[2].color`, so the user's copy of that stays.
            if place and not isinstance(symbol.type, Numeric) and not place.symbol.generated:
                if symbol.type != place.symbol.type:
                    continue
            found = expression_for(symbol, lanes, node.type, _alphabet(node))
            if found is not None and self.precisions.same(node, found):
                return found
            other_precision = other_precision or found
        return other_precision

    def shared(self, node: Expression, numbers: Numbers) -> Expression | None:
        sighting = self.available.get(numbers[0])
        if sighting is None or not set(numbers) <= set(sighting.numbers):
            return None
        first = sighting.node
        if not (size(first) and size(node)) and (sighting.numbers, first.type) != (
            numbers,
            node.type,
        ):
            return None
        if sighting.symbol is None:
            fits, precision = self.precisions.for_temporary(first)
            if (
                not fits
                or not isinstance(first.type, Numeric)
                or not self.effects.of(first).droppable
            ):
                return None
            sighting.symbol = building.temporary(name_for(first), first.type, precision)
        whole = building.reference(sighting.symbol)
        lanes: Sequence[int] = [sighting.numbers.index(number) for number in numbers]
        return (
            whole
            if sighting.numbers == numbers
            else building.swizzle(whole, lanes, _alphabet(node))
        )


_COPIES = (Storage.LOCAL, Storage.PARAMETER, Storage.GLOBAL, Storage.OUT)


def _alphabet(node: Expression) -> str:
    return node.alphabet if isinstance(node, nodes.Swizzle) else "xyzw"


def _does_work(node: Expression) -> bool:
    """Whether it is an operation that is worth a variable. A GPU negates an operand for free."""
    if isinstance(node, nodes.Unary):
        return place_of(node.operand) is None or size(node) != 1
    return isinstance(node, nodes.Binary | nodes.Call | nodes.Ternary)
