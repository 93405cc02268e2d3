"""VariantSimplifier: open conditionals that say more than they need to."""

from __future__ import annotations

from glslopt.passes.support.context import Context
from glslopt.passes.support.syntax import Holder, Statements, with_statements
from glslopt.tree import nodes
from glslopt.tree.comparing import same_code
from glslopt.tree.conditions import ALWAYS, NEVER, Condition
from glslopt.tree.nodes import Arm, Node, Program, Statement, Variant
from glslopt.tree.visitor import SKIP, Skip, Transformer


class VariantSimplifier(Transformer):
    """Settle what the conditionals around decide, join neighbours, and share what all arms have.

    #ifdef A  f(); g();  #else  f();  #endif  #ifdef A  h();  #endif
    ->   f();  #ifdef A  g(); h();  #endif
    """

    repeats = True

    def run(self, program: Program, context: Context | None = None) -> Program:
        if not program.conditionals:
            return program
        self.condition = ALWAYS
        self.fixed: dict[Node, bool] = {}
        analyses = (context or Context()).analyses(program, self)
        self.done: dict[Node, Condition] = analyses.memory(self._key)
        return super().run(program)

    def enter_expression(self, node: Node) -> Skip:
        return SKIP

    enter_declaration = enter_expression_statement = enter_variant = enter_expression

    def enter_function(self, node: nodes.Function) -> Skip | None:
        is_done = self.done.get(node) == self.condition
        self.done[node] = self.condition  # if it changes, it is another node
        return SKIP if is_done or nodes.is_hosted(node) else None

    def leave_program(self, node: Program) -> Program:
        statements = self.joined(node.statements)
        return node if statements == node.statements else node.replace(statements=statements)

    def leave_block(self, node: Holder) -> Holder:
        return with_statements(node, self.joined(node.statements))

    leave_arm = leave_block

    def leave_variant(self, node: Variant) -> Statement | list[Statement]:
        if self.is_fixed(node):
            return node
        outer = reached = self.condition
        arms: list[Arm] = []
        for arm in node.arms:
            condition = arm.condition.given(reached)
            if condition != NEVER and reached.is_possible:
                self.condition = reached & condition
                arm = self.transform(arm)
                is_shorter = condition.size < arm.condition.size
                arms.append(arm.replace(condition=condition) if is_shorter else arm)
                reached &= ~condition
        self.condition = outer
        before, arms, after = _factored(arms)
        arms = _tidied(arms)
        if arms and arms[0].condition == ALWAYS:
            return [*before, *arms[0].statements, *after]
        same = tuple(arms) == node.arms
        middle = [node if same else node.replace(arms=tuple(arms))] if arms else []
        return [*before, *middle, *after]

    def is_fixed(self, node: Statement) -> bool:
        """A line that the host expands may define a macro, and so change what a condition means."""
        if not isinstance(node, Variant):
            is_directive = isinstance(node, nodes.Directive) and _defines(node)
            return is_directive or isinstance(node, nodes.Verbatim)
        if node not in self.fixed:
            inner = [self.is_fixed(each) for arm in node.arms for each in arm.statements]
            self.fixed[node] = nodes.is_hosted(node) or any(inner)
        return self.fixed[node]

    def joined(self, statements: Statements) -> Statements:
        result: list[Statement] = []
        for statement in statements:
            last = result[-1] if result else None
            if isinstance(statement, Variant) and isinstance(last, Variant):
                if not (self.is_fixed(last) or self.is_fixed(statement)) and (
                    arms := _merged(last, statement)
                ):
                    statement = result.pop().replace(arms=arms)
            result.append(statement)
        return tuple(result)


def _defines(directive: nodes.Directive) -> bool:
    return directive.text.startswith(("#define", "#undef"))


def _factored(arms: list[Arm]) -> tuple[Statements, list[Arm], Statements]:
    """What every arm starts with, the rest of each, and what every arm ends with."""
    if len(arms) < 2 or arms[-1].condition != ALWAYS:
        return (), arms, ()
    first = arms[0].statements
    start = _in_common([arm.statements for arm in arms])
    end = _in_common([arm.statements[start:][::-1] for arm in arms])
    rests = [with_statements(arm, arm.statements[start : -end or None]) for arm in arms]
    return first[:start], rests, first[len(first) - end :]


def _in_common(lists: list[Statements]) -> int:
    for count, (first, *others) in enumerate(zip(*lists, strict=False)):
        if not all(same_code(first, other) for other in others):
            return count
    return min(map(len, lists))


def _tidied(arms: list[Arm]) -> list[Arm]:
    while arms and not arms[-1].statements:
        arms = arms[:-1]
    match arms:
        case [*earlier, Arm(condition, [Variant() as inner])] if earlier and condition == ALWAYS:
            return [*earlier, *inner.arms]
        case [Arm(condition, []), Arm(other, statements) as arm]:
            return [arm.replace(condition=~condition & other, statements=statements)]
    return arms


def _merged(first: Variant, second: Variant) -> tuple[Arm, ...]:
    """The arms of both together, if they test the same things."""
    ours, theirs = _complete(first), _complete(second)
    if len(ours) == len(theirs) == 2 and _are_opposite(ours[0].condition, theirs[0].condition):
        theirs = Arm(ours[0].condition, theirs[1].statements), Arm(ALWAYS, theirs[0].statements)
    if [arm.condition for arm in ours] != [arm.condition for arm in theirs]:
        return ()
    arms = [
        with_statements(a, a.statements + b.statements) for a, b in zip(ours, theirs, strict=True)
    ]
    return tuple(arms if arms[-1].statements else arms[:-1])


def _are_opposite(first: Condition, second: Condition) -> bool:
    """As `N == 1` and `N != 1` are. Most pairs differ in their macros, which is quick to see."""
    if set(first.macros) != set(second.macros):
        return False
    return first == ~second or (first.implies(~second) and (~first).implies(second))


def _complete(node: Variant) -> tuple[Arm, ...]:
    return node.arms if node.is_exhaustive else (*node.arms, Arm())
