"""GlobalMerger: one declaration for the globals and members that share a type and qualifiers."""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.analysis.constants import is_constant
from glslopt.analysis.protection import outside_expressions
from glslopt.language.types import Array, Opaque, Struct, innermost
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.minify.runs import map_runs
from glslopt.passes.support.syntax import Statements, map_flat, root_symbol
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, Statement
from glslopt.tree.symbols import Storage, Symbol

# Here no stage can be a program of its own, so varyings are matched by name and not by order.
_MATCHED_BY_NAME = (
    "110-400 !GL_ARB_separate_shader_objects | 100-300es !GL_EXT_separate_shader_objects"
)


class GlobalMerger(ShorteningPass):
    """Merge global declarations, and neighbouring members of structs and blocks.

    uniform vec3 a; uniform float t; uniform vec3 b;   ->   uniform vec3 a, b; uniform float t;

    Attributes, fragment outputs and whatever else may be numbered by its order keep that order.
    """

    def rewrite_globals(self, statements: Statements) -> Statements:
        # Shipped shaders read just outside a uniform array, and get whatever lies beside it.
        self.uniforms_keep_order = any(map(_may_overrun_uniform, self.program.walk()))
        return map_runs(map_flat(statements, lambda each: [self.with_members(each)]), self.merged)

    def with_members(self, node: Statement) -> Statement:
        if nodes.is_hosted(node) or self.is_scanned(node):
            return node
        if isinstance(node, nodes.InterfaceBlock):
            members = self.side_by_side(node.members)
            return node if members == node.members else node.replace(members=members)
        if isinstance(node, Declaration):
            members = self.side_by_side(node.spec.members)
            if members != node.spec.members:
                return node.replace(spec=node.spec.replace(members=members))
        return node

    def is_scanned(self, node: Statement) -> bool:
        return self.program.needs.separate_declarations and nodes.declares_interface(node)

    def side_by_side(self, members: Sequence[Declaration]) -> tuple[Declaration, ...]:
        result: list[Declaration] = []
        for member in members:
            if result and self.kind_of(member) and self.kind_of(member) == self.kind_of(result[-1]):
                result[-1] = _joined(result[-1], member)
            else:
                result.append(member)
        return tuple(result)

    def kind_of(self, node: Statement) -> object:
        if not isinstance(node, Declaration) or node.spec.members or not node.variables:
            return None
        if node.spec.dimensions or any(each.arguments for each in node.qualifiers):
            return None
        words = tuple([each.word for each in node.qualifiers])
        return node.spec.name, node.spec.type, words, node.condition

    def merged(self, run: list[Statement]) -> list[Statement]:
        result: list[Statement] = []
        for statement in run:
            kind = None if self.is_scanned(statement) else self.kind_of(statement)
            for position in reversed(range(len(result) if kind else 0)):
                earlier = result[position]
                assert isinstance(statement, Declaration)
                if isinstance(earlier, Declaration) and self.kind_of(earlier) == kind:
                    result[position] = _joined(earlier, statement)
                    kind = _MERGED
                if kind is _MERGED or not self.can_pass(statement, earlier):
                    break
            if kind is not _MERGED:
                result.append(statement)
        return result

    def can_pass(self, node: Declaration, earlier: Statement) -> bool:
        if isinstance(earlier, nodes.Function):
            return False
        own, other = self.effects.of(node), self.effects.of(earlier)
        if own.conflicts(other) or not own.reads.isdisjoint(_declared_by(earlier)):
            return False
        if isinstance(earlier, Declaration) and earlier.spec.members:
            if any(
                isinstance(innermost(getattr(n, "type", node.spec.type)), Struct)
                for n in node.walk()
            ):
                return False
        return self.sequence_of(node) is None or self.sequence_of(node) != self.sequence_of(earlier)

    def sequence_of(self, node: Statement) -> object:
        """Declarations with the same answer keep their order."""
        for symbol in _declared_by(node):
            base = innermost(symbol.type)
            if isinstance(base, Opaque) and base.family in ("atomic", "subroutine"):
                return base.family
            if symbol.storage is Storage.UNIFORM and self.uniforms_keep_order:
                return symbol.storage
            if symbol.storage is Storage.PAYLOAD:
                return symbol.storage
            if symbol.storage in (Storage.IN, Storage.OUT):
                varying = "vert" if symbol.storage is Storage.OUT else "frag"
                if self.dialect.stage != varying or not self.dialect.allows(_MATCHED_BY_NAME):
                    return symbol.storage
        return None


_MERGED = object()


def _may_overrun_uniform(node: nodes.Node) -> bool:
    if not isinstance(node, nodes.Index) or not isinstance(node.base.type, Array):
        return False
    array = root_symbol(node)
    if array is None or array.storage is not Storage.UNIFORM:
        return False
    return not is_constant(node.index)


def _joined(first: Declaration, second: Declaration) -> Declaration:
    return first.replace(variables=first.variables + second.variables)


def _declared_by(node: Statement) -> list[Symbol]:
    parts = outside_expressions(node)
    return [part.symbol for part in parts if isinstance(part, nodes.Variable) and part.symbol]
