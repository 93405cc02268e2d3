"""JumpShortener: an `else` that a jump makes needless, and a jump that an `if` does."""

from __future__ import annotations

from glslopt.analysis.jumps import always_jumps
from glslopt.passes.minify.base import ShorteningPass, has_labels
from glslopt.passes.support.syntax import with_statements
from glslopt.tree import nodes
from glslopt.tree.building import opposite
from glslopt.tree.comparing import size_of
from glslopt.tree.nodes import Block, If, Statement

_LARGEST_MEASURED = 600  # in nodes, or a long `else if` chain would cost its square


class JumpShortener(ShorteningPass):
    """Drop `else` after a jump, and a `return;` or `continue;` that only skips the rest.

    if (c) return a; else { f(); g(); }   ->   if (c) return a; f(); g();
    for (...) { if (c) continue; f(); }   ->   for (...) { if (!c) f(); }
    """

    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        return self.without_skip(self.transform(body), nodes.Return)

    def leave_loop(self, node: nodes.Loop) -> nodes.Loop:
        body = self.without_skip(node.body, nodes.Continue)
        return node if body is node.body else node.replace(body=body)

    def leave_switch(self, node: nodes.Switch) -> nodes.Switch:
        match node.body.statements:
            case [*others, last, nodes.Break()] if not isinstance(
                last, (nodes.Case, nodes.Variant)
            ):
                return node.replace(body=with_statements(node.body, [*others, last]))
        return node

    def leave_if(self, node: If) -> Statement | list[Statement]:
        then, otherwise = node.then, node.otherwise
        if otherwise is None or node.attributes:
            return node
        choices: list[list[Statement]] = []
        if always_jumps(then):
            choices.append([node.replace(otherwise=None), *otherwise.statements])
        if size_of(otherwise, _LARGEST_MEASURED) == _LARGEST_MEASURED:
            return choices[0] if choices else node
        if always_jumps(otherwise):
            flipped = If(opposite(node.condition), otherwise, span=node.span)
            choices.append([flipped, *then.statements])
        if not choices:  # the other way round may need no braces, or no `!`
            choices = [[node], [If(opposite(node.condition), otherwise, then, span=node.span)]]
        best = min(choices, key=lambda statements: self.size_model.length(*statements))
        return best[0] if len(best) == 1 else best

    def without_skip(self, block: Block, jump: type[Statement]) -> Block:
        """For a block at whose end control goes where the jump would take it."""
        statements = block.statements
        if has_labels(statements) or not self.can_change(*statements):
            return block
        if any(isinstance(each, (nodes.Variant, nodes.Directive)) for each in statements):
            return block
        for position in reversed(range(len(statements))):
            match statements[position]:
                case If(condition, Block([*before, last]), None, "") as branch:
                    if not isinstance(last, jump) or last.children():
                        continue
                    rest = Block(statements[position + 1 :])
                    if before:
                        new = If(condition, Block(tuple(before)), rest, span=branch.span)
                    else:
                        new = If(opposite(condition), rest, span=branch.span)
                    if self.size_model.length(new) < self.size_model.length(*statements[position:]):
                        statements = (*statements[:position], new)
        return with_statements(block, statements)
