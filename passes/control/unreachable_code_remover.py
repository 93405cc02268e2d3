"""UnreachableCodeRemover: code after a jump, and jumps to where control goes anyway."""

from __future__ import annotations

from glslopt.analysis.jumps import always_jumps
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import with_statements
from glslopt.tree import nodes
from glslopt.tree.nodes import Block, Statement


class UnreachableCodeRemover(Optimization):
    """Remove statements that cannot run, and a last `return;` or `continue;`.

    for (...) { a(); continue; b(); }   ->   for (...) { a(); }

    Code after `discard` stays, since a discarded fragment may run on for its neighbours' sake.
    """

    is_local = True
    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        return self.without_last(self.transform(body), nodes.Return)

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        body = self.without_last(node.body, nodes.Continue)
        return node if body is node.body else node.replace(body=body)

    def leave_block(self, node: Block) -> Block:
        has_labels = nodes.Case in map(type, node.statements)
        kept: list[Statement] = []
        reachable = True
        for statement in node.statements:
            reachable = reachable or isinstance(statement, nodes.Case)
            # Under a later label, an unreachable declaration is still in scope.
            declares = has_labels and isinstance(statement, (nodes.Declaration, nodes.Variant))
            if reachable or declares or isinstance(statement, nodes.Directive):
                kept.append(statement)
            reachable = reachable and not always_jumps(statement)
        return with_statements(node, kept)

    def without_last(self, block: Block, jump: type[Statement]) -> Block:
        if not block.statements or block.statements[-1] in self.protection.nodes:
            return block
        *others, last = block.statements
        if isinstance(last, jump) and not last.children():
            return with_statements(block, others)
        if isinstance(last, nodes.If):
            then = self.without_last(last.then, jump)
            otherwise = last.otherwise and self.without_last(last.otherwise, jump)
            if (then, otherwise) != (last.then, last.otherwise):
                return with_statements(
                    block, [*others, last.replace(then=then, otherwise=otherwise)]
                )
        return block
