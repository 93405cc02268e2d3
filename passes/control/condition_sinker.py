"""ConditionSinker: work that only some settings of the open macros need."""

from __future__ import annotations

from glslopt.analysis import effects as fx
from glslopt.analysis.cost import CALL, CostModel, is_own_call
from glslopt.analysis.jumps import escapes
from glslopt.analysis.protection import outside_expressions
from glslopt.passes.support.context import Context
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import (
    Holder,
    Statements,
    plain_store,
    single_variable,
    with_statements,
)
from glslopt.tree import building, nodes
from glslopt.tree.conditions import ALWAYS, NEVER, Condition
from glslopt.tree.nodes import Arm, Block, Node, Program, Statement, Variant
from glslopt.tree.symbols import Storage, Symbol

_MOST_ATOMS = 24  # past this a variable counts as always needed
_DEEPEST = 32  # in atoms; code under a longer condition counts as under the start of it


class ConditionSinker(Optimization):
    """Put a statement under the condition that the code which reads its result is under.

    vec3 n = normalize(v);  #ifdef LIT  c *= n.z;  #endif
    ->   #ifdef LIT  vec3 n = normalize(v);  #endif  #ifdef LIT  c *= n.z;  #endif
    """

    repeats = False  # it hides values from the other passes, so it comes after them

    def run(self, program: Program, context: Context | None = None) -> Program:
        return super().run(program, context) if program.conditionals else program

    def rewrite_body(self, body: Block) -> Block:
        # The walk goes backward. For each variable, when later code reads it, and names it.
        self.read: dict[Symbol, Condition] = {}
        self.named: dict[Symbol, Condition] = {}
        return self.block(body, ALWAYS, surely_runs=True)

    def block(self, node: Holder, context: Condition, surely_runs: bool) -> Holder:
        result: list[Statement] = []
        for statement in reversed(node.statements):
            following = result[-1] if result else None
            result += self.sunk(statement, following, context, surely_runs)[::-1]
        return with_statements(node, result[::-1])

    def sunk(
        self, node: Statement, following: Statement | None, context: Condition, surely_runs: bool
    ) -> Statements:
        needed = self.needed_when(node, context)
        is_free = isinstance(following, Variant) and following.arms[0].condition == needed
        if needed in (ALWAYS, NEVER) or not (is_free or _pays(node, needed, self.cost)):
            return (self.statement(node, context, surely_runs),)
        declared: Statements = ()
        if isinstance(node, nodes.Declaration):
            [variable] = node.variables
            assert variable.symbol is not None
            if not self.named.get(variable.symbol, NEVER).implies(context & needed):
                if variable.initializer is None or not _can_split(variable):
                    return (self.statement(node, context, surely_runs),)
                declared = (node.replace(variables=(variable.replace(initializer=None),)),)
                node = building.assign(building.reference(variable.symbol), variable.initializer)
        arm = Arm(needed, (self.statement(node, context & needed, surely_runs),))
        return *declared, Variant((arm,), span=node.span)

    def needed_when(self, node: Statement, context: Condition) -> Condition:
        if not (isinstance(node, (nodes.ExpressionStatement, nodes.If)) or single_variable(node)):
            return ALWAYS
        _, writes, flags = self.effects.of(node)
        if flags & fx.VISIBLE or node in self.protection.nodes or escapes(node):
            return ALWAYS
        needed = NEVER
        for symbol in sorted(writes, key=lambda each: each.name):
            if symbol.storage is not Storage.LOCAL or symbol.pinned:
                return ALWAYS
            needed |= self.read.get(symbol, NEVER)
        if any(isinstance(part, nodes.Loop) for part in outside_expressions(node)):
            return ALWAYS  # it may not end
        return needed.given(context).minimized()

    def statement(self, node: Statement, context: Condition, surely_runs: bool) -> Statement:
        if node in self.protection.nodes or isinstance(node, (nodes.Loop, nodes.Switch)):
            self.note_all(node, context)
        elif isinstance(node, Variant):
            arms, reached = [], context
            for arm in node.arms:
                if reached.size + arm.condition.size > _DEEPEST:
                    self.note(arm, reached)
                    arms.append(arm)
                    continue
                arms.append(self.block(arm, reached & arm.condition, surely_runs))
                reached &= ~arm.condition
            return node if tuple(arms) == node.arms else node.replace(arms=tuple(arms))
        elif surely_runs and (store := plain_store(node)) and type(store.target) is nodes.Reference:
            if (symbol := store.target.symbol) in self.read:
                assert symbol is not None
                self.read[symbol] = _bounded(self.read[symbol] & ~context)
        if node in self.protection.nodes:
            return node
        changes = {}
        for name in reversed(node.child_fields):
            part = getattr(node, name)
            if isinstance(part, Block):
                if (new := self.block(part, context, False)) is not part:
                    changes[name] = new
        if isinstance(node, Block):
            return self.block(node, context, surely_runs)
        for part in node.children():
            if not isinstance(part, Block):
                self.note(part, context)
        return node.replace(**changes) if changes else node

    def note_all(self, node: Node, context: Condition) -> None:
        """Everything in a loop comes after everything else in it."""
        if isinstance(node, Variant):
            for arm in node.arms:
                is_short = context.size + arm.condition.size <= _DEEPEST
                self.note_all(arm, context & arm.condition if is_short else context)
                context &= ~arm.condition if is_short else ALWAYS
        elif isinstance(node, (nodes.Expression, nodes.Declaration, nodes.ExpressionStatement)):
            self.note(node, context)
        else:
            for part in node.children():
                self.note_all(part, context)

    def note(self, node: Node, context: Condition) -> None:
        reads, writes, _ = self.effects.of(node)
        for table, symbols in ((self.read, reads), (self.named, reads | writes)):
            for symbol in symbols:
                known = table.get(symbol, NEVER)
                if symbol.is_local and known != ALWAYS and known != context:
                    table[symbol] = _bounded(known | context)


def _bounded(condition: Condition) -> Condition:
    if condition.size > _MOST_ATOMS:
        condition = condition.minimized()
    return condition if condition.size <= _MOST_ATOMS else ALWAYS


def _pays(node: Statement, condition: Condition, model: CostModel) -> bool:
    """Whether the work saved is worth a line with this condition."""
    cost = sum(CALL if is_own_call(part) else model.own(part) for part in node.walk())
    return cost > 0 and condition.size <= 2 + cost


def _can_split(variable: nodes.Variable) -> bool:
    assert variable.symbol is not None
    is_list = isinstance(variable.initializer, nodes.InitializerList)
    is_sized = "[" in variable.symbol.type.name
    return not (is_list or is_sized or "const" in variable.symbol.qualifiers)
