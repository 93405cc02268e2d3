"""NodeRemover: takes out what UnusedVariableLocator marked."""

from __future__ import annotations

from glslopt.analysis.constants import operands_of
from glslopt.tree import nodes
from glslopt.tree.nodes import Assign, Declaration, Expression, Program, Statement
from glslopt.tree.visitor import REMOVE, SKIP, Remove, Skip, Transformer


class NodeRemover(Transformer):
    """Remove unused declarations and dead stores, and keep their side effects.

    float unused = next() * 2.0;   ->   next();
    """

    repeats = True

    def run(self, program: Program) -> Program:
        if not program.unused:
            return program
        self.unused = program.unused
        return super().run(program).replace(unused=frozenset())

    def enter_expression(self, node: Expression) -> Skip:
        return SKIP

    def enter_statement(self, node: Statement) -> Skip | None:
        return SKIP if node in self.unused else None

    def leave_statement(self, node: Statement) -> Statement | Remove:
        return REMOVE if node in self.unused else node

    def leave_if(self, node: nodes.If) -> Statement | list[Statement]:
        if node in self.unused:
            return self.effects_of(node.condition)
        if node.otherwise and not node.otherwise.statements:
            return node.replace(otherwise=None)
        return node

    def enter_loop(self, node: nodes.Loop) -> Skip:
        return SKIP

    def leave_loop(self, node: nodes.Loop) -> Statement | Remove:
        if node in self.unused:
            return REMOVE
        body = self.transform(node.body)  # the header stays whole
        return node if body is node.body else node.replace(body=body)

    def leave_variant(self, node: nodes.Variant) -> Statement | Remove:
        return node if any(arm.statements for arm in node.arms) else REMOVE

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> list[Statement]:
        kept = self.effects_of(node.expression)
        return [node] if len(kept) == 1 and kept[0].children() == [node.expression] else kept

    def enter_declaration(self, node: Declaration) -> Skip:
        return SKIP

    def leave_declaration(self, node: Declaration) -> list[Statement]:
        """Effects of a dropped initializer stay in their place, between the other variables."""
        result: list[Statement] = []
        group: list[nodes.Variable] = []
        spec = node.spec

        def flush() -> None:
            nonlocal spec
            if group or (spec.members and node not in self.unused):
                same = not result and tuple(group) == node.variables
                qualifiers = node.qualifiers if group else ()
                result.append(
                    node if same else Declaration(qualifiers, spec, tuple(group), span=node.span)
                )
                spec = spec.replace(members=()) if spec.members else spec
                group.clear()

        for variable in node.variables:
            value = variable.initializer
            is_unused = variable in self.unused
            if value and (is_unused or value in self.unused):
                if effects := [] if _is_global(variable) else self.effects_of(value):
                    flush()
                    result += effects
                variable = variable.replace(initializer=None)
            if not is_unused:
                group.append(variable)
        flush()
        return result

    def effects_of(self, root: Expression) -> list[Statement]:
        """The parts of an expression that must still run, as statements."""
        kept: list[Statement] = []
        pending = [root]
        while pending:
            node = pending.pop()
            if node in self.unused:
                pending += reversed(operands_of(node))
            else:
                kept.append(
                    nodes.ExpressionStatement(self.without_dead_links(node), span=node.span)
                )
        return kept

    def without_dead_links(self, node: Expression) -> Expression:
        if not (isinstance(node, Assign) and node.op == "="):
            return node
        value = node.value
        while isinstance(value, Assign) and value in self.unused:
            value = value.value
        return node if value is node.value else node.replace(value=value)


def _is_global(variable: nodes.Variable) -> bool:
    return variable.symbol is not None and not variable.symbol.is_local
