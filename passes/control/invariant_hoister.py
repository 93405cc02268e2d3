"""InvariantHoister: work that a loop repeats with the same result."""

from __future__ import annotations

from collections import Counter

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.cost import is_fused
from glslopt.language.builtins.entries import Builtin
from glslopt.language.types import Numeric
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import head_of, single_variable, with_head, with_statements
from glslopt.passes.support.temporaries import name_for
from glslopt.tree import building, nodes
from glslopt.tree.comparing import nodes_in
from glslopt.tree.nodes import Expression, Node, Statement
from glslopt.tree.symbols import Symbol

_LEAST_COST = 2


class InvariantHoister(Optimization):
    """Move what is the same in every iteration of a loop to before it.

    for (...) sum += w[i] * normalize(n);
    ->   vec3 n_dir = normalize(n); for (...) sum += w[i] * n_dir;

    Only from statements that no branch guards, and only what is harmless if the loop never runs.
    """

    is_local = True
    sees_expressions = False

    def leave_loop(self, node: nodes.Loop) -> Statement | list[Statement]:
        self.varying = set(self.effects.of(node).writes)
        stores = Counter(
            part.symbol
            for part in nodes_in(node)
            if type(part) is nodes.Reference and part.access is not nodes.Access.READ
        )
        hoisted: list[Statement] = []
        kept: list[Statement] = []
        for statement in node.body.statements:
            head = None if statement.is_opaque else head_of(statement)
            variable = single_variable(statement)
            symbol = variable.symbol if variable else None
            self.found: list[Expression] = []
            cost = self.search(head) if head and not (symbol and symbol.constant) else None
            if head and cost is not None:
                if (
                    symbol
                    and cost
                    and self.is_free(symbol)
                    and not stores[symbol]
                    and self.is_outer(statement)
                ):
                    self.varying.discard(symbol)
                    hoisted.append(statement)
                    continue
                self.offer(head, cost, statement)
            for part in self.found:
                statement = self.hoist(part, statement, hoisted)
            kept.append(statement)
        return [*hoisted, node.replace(body=with_statements(node.body, kept))] if hoisted else node

    def hoist(self, part: Expression, statement: Statement, hoisted: list[Statement]) -> Statement:
        fits, precision = self.precisions.for_temporary(part)
        head = head_of(statement)
        if not fits or head is None:
            return statement
        symbol = building.temporary(name_for(part), part.type, precision)
        new = self.replace_within(head, {part: building.reference(symbol)})
        if new is not head:
            hoisted.append(self.declaration_of(symbol, part))
        return with_head(statement, new)

    def offer(self, node: Expression, cost: int, parent: Node) -> None:
        if is_fused(node, parent):  # it is free where it is, and would need registers outside
            for factor in operands_of(node):
                self.offer(factor, self.cost.of(factor), node)
        elif cost >= _LEAST_COST and isinstance(node.type, Numeric) and not is_constant(node):
            if not isinstance(node, nodes.InitializerList) and self.is_outer(node):
                self.found.append(node)

    def is_outer(self, node: Node) -> bool:
        """Whether it names nothing of the loop's own, such as a constant in an array's size."""
        return self.varying.isdisjoint(self.effects.of(node).reads)

    def search(self, node: Expression) -> int | None:
        """The cost of an invariant expression. Of any other, the largest such parts are offered."""
        if isinstance(node, nodes.Reference):
            return 0 if self.is_steady(node.symbol, node) else None
        operands = operands_of(node)
        if nodes.short_circuits(node) or (
            isinstance(node, nodes.Index) and self.dialect.allows("100-100es")
        ):
            searched = operands[
                :1
            ]  # the rest may not run, or must keep the form that WebGL 1 asks for
        else:
            searched = operands
        costs = [self.search(operand) for operand in searched]
        rest_is_constant = all(map(is_constant, operands[len(searched) :]))
        if None not in costs and rest_is_constant and _is_harmless(node):
            return self.cost.own(node) + sum(filter(None, costs))
        for operand, cost in zip(searched, costs, strict=True):
            if cost is not None:
                self.offer(operand, cost, node)
        return None

    def is_steady(self, symbol: Symbol | None, node: Node) -> bool:
        if symbol is None or symbol in self.varying or symbol.storage.value == "out":
            return False
        return self.effects.of(node).pure


def _is_harmless(node: Expression) -> bool:
    if isinstance(node, nodes.Call):
        return isinstance(node.function, Builtin) and node.function.constant
    if isinstance(node, nodes.Index):
        return is_constant(node.index)
    if isinstance(node, nodes.Binary) and node.op in ("/", "%") and isinstance(node.type, Numeric):
        return node.type.is_floating or is_constant(node.right)
    return not isinstance(
        node, (nodes.Assign, nodes.Increment, nodes.Comma, nodes.Text, nodes.Length)
    )
