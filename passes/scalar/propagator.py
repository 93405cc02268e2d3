"""Propagator: the forward walk, which uses what is known instead of working it out again."""

from __future__ import annotations

from glslopt.analysis.constants import operands_of
from glslopt.analysis.effects import Effects
from glslopt.analysis.jumps import always_jumps
from glslopt.analysis.places import place_of
from glslopt.analysis.value_numbers import Changes
from glslopt.language.types import Numeric
from glslopt.passes.scalar.value_reuse import Slot, ValueReuse
from glslopt.passes.support.syntax import Statements, head_of, with_head, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Block, Expression, Node, Statement


class Propagator(ValueReuse):
    """Propagate constants and copies by lane, and compute each repeated expression once.

    vec3 n = v; n.z = 1.0; a = n.x * n.z + dot(p, q); b = dot(q, p);
    ->   float p_dot_q = dot(p, q); a = v.x * 1.0 + p_dot_q; b = p_dot_q;
    """

    def rewrite_body(self, body: Block) -> Block:
        self.start_function()
        self.chained: Statement | None = None  # the `if` of the latest `else if`
        for parameter in self.function.parameters:
            if parameter.variable.symbol:
                self.state.read(parameter.variable.symbol)
        return self.block(body)

    # Statements

    def block(self, node: Block) -> Block:
        result = with_statements(node, self.sequence(node.statements))
        for statement in nodes.flatten(node.statements):
            self.end_scope(statement)
        return result

    def end_scope(self, statement: Statement | None) -> None:
        if isinstance(statement, nodes.Declaration):
            for variable in statement.variables:
                assert variable.symbol is not None
                self.state.forget(variable.symbol)

    def sequence(self, statements: Statements) -> list[Statement]:
        slots: list[Slot] = []
        mark, truths, open_from = self.state.mark(), self.truths, 0
        for statement in statements:
            if isinstance(
                statement, nodes.Case
            ):  # nothing since the switch began is sure to have run
                self.state.undo(mark)
                self.truths = truths
                self.withdraw(slots[open_from:])
                open_from = len(slots)
            self.position += 1
            slots.append(slot := Slot(statement))
            slot.statement = self.statement(statement, slot)
        self.truths = truths
        self.withdraw(slots[open_from:])
        return [statement for slot in slots for statement in self.finish_slot(slot)]

    def withdraw(self, slots: list[Slot]) -> None:
        for slot in slots:
            for sighting in slot.sightings:
                for number in sighting.numbers:
                    if self.available.get(number) is sighting:
                        del self.available[number]

    def finish_slot(self, slot: Slot) -> list[Statement]:
        """The statement, after the temporaries for what later code turned out to need of it."""
        result: list[Statement] = []
        moved: dict[Node, Expression] = {}
        for sighting in slot.sightings:
            if sighting.symbol:
                result.append(
                    self.declaration_of(sighting.symbol, self.replace_within(sighting.node, moved))
                )
                moved[sighting.node] = building.reference(sighting.symbol)
        if slot.statement is not None:
            head = head_of(slot.statement) if moved else None
            result.append(
                with_head(slot.statement, self.replace_within(head, moved))
                if head
                else slot.statement
            )
        return result

    def statement(self, node: Statement, slot: Slot) -> Statement | None:
        if node not in self.protection.nodes:
            match node:
                case nodes.ExpressionStatement(nodes.Assign() | nodes.Increment() as store):
                    stored = self.store(store, slot)
                    return with_head(node, stored) if stored else None
                case nodes.Declaration(variables=[variable]):
                    return self.declaration(node, variable, slot)
                case nodes.If():
                    # A temporary in front of it would break the chain into nested blocks.
                    return self.branch(node, None if node is self.chained else slot)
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

    def begin(self, expression: Expression, slot: Slot | None) -> Effects:
        """Returns the effects that come before the final store, if there is one."""
        effects = self.effects_before_store(expression)
        self.state.invalidate(effects.writes)
        self.numbering.start_statement(expression, effects)
        self.slot = slot
        return effects

    def whole(self, expression: Expression, slot: Slot | None) -> Expression:
        self.begin(expression, slot)
        result = self.value(expression)
        self.state.invalidate(self.effects.of(expression).writes)
        return result

    def declaration(
        self, node: nodes.Declaration, variable: nodes.Variable, slot: Slot | None
    ) -> Statement:
        symbol, value = variable.symbol, variable.initializer
        assert symbol is not None
        self.state.forget(symbol)
        if value is None or symbol.constant:
            self.state.read(symbol)
            return node
        self.declared = variable
        new = self.whole(value, slot)
        self.state.write(symbol, self.numbering.stored(value, self.precisions.of_symbol(symbol)))
        return with_head(node, new)

    def store(self, node: nodes.Assign | nodes.Increment, slot: Slot) -> Expression | None:
        effects = self.begin(node, slot)
        place = place_of(target := self.target(node.target))
        value = self.stored_value(node)
        if place is None or value is None or not self.numbering.tracks(place.symbol):
            result = self.with_target(node, target)
            self.state.invalidate(self.effects.of(node).writes)
            return result
        numbers = self.numbering.stored(value, self.precisions.of(target))
        if place.exact and numbers == self.numbering.of(node.target).numbers:
            if effects.droppable:
                return None  # it holds that already
        if isinstance(node, nodes.Assign) and node.op == "=":
            result = self.with_target(node, target)
        else:
            result = self.update(node, target, value)
        self.state.invalidate(effects.writes)
        held = numbers if place.exact else self.state.fresh(len(place.lanes))
        self.state.write_lanes(place.symbol, place.lanes, held)
        return result

    def stored_value(self, node: nodes.Assign | nodes.Increment) -> Expression | None:
        if isinstance(node, nodes.Assign) and node.op == "=":
            return node.value
        if not self.effects.of(node.target).droppable or not isinstance(node.type, Numeric):
            return None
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
        return self.with_target(node, target)

    def with_target(self, node: nodes.Assign | nodes.Increment, target: Expression) -> Expression:
        old = operands_of(node)
        return self.with_operands(node, old, [target, *map(self.value, old[1:])])

    def branch(self, node: nodes.If, slot: Slot | None) -> Statement:
        condition = self.whole(node.condition, slot)
        [number] = self.numbering.of(node.condition).numbers
        facts = {truth: self.implied_by(node.condition, truth) for truth in (True, False)}
        outer, arms, reached = self.truths, [], {}
        for truth, arm in ((True, node.then), (False, node.otherwise)):
            self.truths = facts[truth] | outer
            mark = self.state.mark()
            if arm and not truth and len(arm.statements) == 1:
                self.chained = arm.statements[0]
            arms.append(arm and self.block(arm))
            changes = self.state.undo(mark)
            leaves = arm and always_jumps(arm)
            decided = self.state.value((number,))
            if not leaves and (decided is None or decided[0] == truth):
                reached[truth] = changes
        # After a guard clause, the rest of the block knows how the test came out.
        self.truths = facts[next(iter(reached))] | outer if len(reached) == 1 else outer
        self.state.join([*reached.values()])
        if (condition, *arms) == (node.condition, node.then, node.otherwise):
            return node
        return node.replace(condition=condition, then=arms[0], otherwise=arms[1])

    def implied_by(self, condition: Expression, truth: bool) -> dict[int, bool]:
        """The truth of each value number that follows from the condition's."""
        facts = {}
        pending, has_parts = [(condition, truth)], self.effects.of(condition).droppable
        while pending:
            node, holds = pending.pop()
            facts[self.numbering.of(node).numbers[0]] = holds
            match node if has_parts else None:
                case nodes.Unary("!", inner):
                    pending.append((inner, not holds))
                case nodes.Binary("&&" | "||" as op, left, right) if holds == (op == "&&"):
                    pending += [(left, holds), (right, holds)]
                case nodes.Binary("==" | "!="):
                    facts[self.numbering.of(building.opposite(node)).numbers[0]] = not holds
        return facts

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
        self.end_scope(node.init)
        if (init, condition, step, body) == (node.init, node.condition, node.step, node.body):
            return node
        return node.replace(init=init, condition=condition, step=step, body=body)

    def switch(self, node: nodes.Switch, slot: Slot) -> Statement:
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
