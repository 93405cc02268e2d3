"""StatementFlattener: the plain form that the other passes look for."""

from __future__ import annotations

from attrs import evolve

from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.substitution import Substituter
from glslopt.passes.support.syntax import Holder, with_statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Block, Declaration, Statement
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import SKIP, Skip


class StatementFlattener(Optimization):
    """Give each declaration and each effect a statement of its own, and drop idle braces.

    { float a = f(), b; }  x = y = a, g();   ->   float a = f(); float b; y = a; x = y; g();
    """

    is_local = True
    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        self.no_longer_const: dict[Symbol, nodes.Expression] = {}
        body = self.transform(body)
        return Substituter(self.no_longer_const).transform(body) if self.no_longer_const else body

    def leave_block(self, node: Holder) -> Holder:
        flat: list[Statement] = []
        for statement in node.statements:
            if isinstance(statement, Block) and statement not in self.protection.nodes:
                flat += statement.statements
            else:
                flat.append(statement)
        return with_statements(node, flat)

    leave_arm = leave_block

    def enter_loop(self, node: nodes.Loop) -> Skip:
        return SKIP

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        body = self.transform(node.body)
        return node if body is node.body else node.replace(body=body)

    def without_const(self, node: nodes.Variable) -> nodes.Variable:
        """A `const` with a run-time value would become a true constant if its value became one."""
        symbol = node.symbol
        if (
            symbol is None
            or symbol.constant
            or "const" not in symbol.qualifiers
            or not self.is_free(symbol)
        ):
            return node
        plain = evolve(symbol, qualifiers=symbol.qualifiers - {"const"})
        self.no_longer_const[symbol] = building.reference(plain)
        return node.replace(symbol=plain)

    def leave_declaration(self, node: Declaration) -> Declaration | list[Declaration]:
        if node.spec.members or not node.variables:
            return node
        plain = tuple(qualifier for qualifier in node.qualifiers if qualifier.word != "const")
        result = [
            Declaration(
                node.qualifiers if v.symbol and "const" in v.symbol.qualifiers else plain,
                node.spec,
                (v,),
                span=v.span,
            )
            for v in map(self.without_const, node.variables)
        ]
        return node if len(result) == 1 and result[0].qualifiers == node.qualifiers else result

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> list[Statement]:
        statements: list[Statement] = []
        pending = [node.expression]
        while pending:
            match pending.pop():
                case nodes.Comma(left, right):
                    pending += [right, left]
                case nodes.Assign(
                    _, target, nodes.Assign(_, nodes.Reference() as inner) as first
                ) as last if (
                    not self.effects.of(target).conflicts(self.effects.of(first))
                    and inner.symbol
                    and inner.symbol.is_local
                ):
                    pending += [last.replace(value=building.reference(inner.symbol)), first]
                case expression:
                    same = expression is node.expression
                    statements.append(
                        node
                        if same
                        else nodes.ExpressionStatement(expression, span=expression.span)
                    )
        return statements
