"""What one stage declares on one side of a link, and every place where its code uses that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from attrs import Factory, define

from glslopt.analysis.globals import with_conditions
from glslopt.language.block_layout import has_conditional_members
from glslopt.language.precision import AnyPrecision
from glslopt.language.types import UNKNOWN, Array, Numeric, Struct, Type, contains, innermost
from glslopt.passes.resolver.stage_layouts import PER_VERTEX, is_per_vertex
from glslopt.tree import nodes
from glslopt.tree.conditions import Condition
from glslopt.tree.nodes import Access, Declaration, Expression, InterfaceBlock, Node, Program
from glslopt.tree.symbols import Storage, Symbol

Key = tuple[str, str]  # the block's name or nothing, and the variable's


class Use(NamedTuple):
    node: Expression  # `whole`, or a swizzle of it
    whole: Expression  # the varying of one vertex: `v`, `v[i]`, `block.v` or `block[i].v`
    indices: tuple[Expression, ...]
    access: Access
    store: nodes.ExpressionStatement | None  # when it is the target of that statement
    position: int  # of the global statement that holds it

    @property
    def lanes(self) -> Sequence[int]:
        if isinstance(self.node, nodes.Swizzle):
            return self.node.lanes
        return range(self.node.type.rows) if isinstance(self.node.type, Numeric) else ()

    @property
    def assignment(self) -> nodes.Assign:
        assert self.store and isinstance(self.store.expression, nodes.Assign)
        return self.store.expression

    @property
    def has_plain_indices(self) -> bool:
        """Whether the indices may be dropped or repeated."""
        return all(map(is_plain, self.indices))


@define(eq=False)
class Varying:
    """A variable, or one member of a block, that passes between stages."""

    statement: Declaration | InterfaceBlock
    declaration: Declaration  # the statement, or the member's line in the block
    variable: nodes.Variable
    symbol: Symbol  # the instance, for a member of a block that has one
    type: Type  # for one vertex
    precision: AnyPrecision
    qualifiers: frozenset[str]
    layout: Mapping[str, int | None]
    position: int
    depth: int  # how many indices come between `symbol` and one vertex's value
    condition: Condition  # the settings of open macros under which it is declared
    is_unsure: bool = False  # we cannot tell all that is declared under its name
    is_bound: bool = False  # the host relies on it
    is_kept: bool = False  # for either reason, or because of how it is used
    has_fixed_shape: bool = False
    matched_key: Key | None = None  # of an input: that of the output at its location
    uses: list[Use] = Factory(list)  # of its symbol, listed on the first declaration only
    # Every declaration of the name, in the arms of open conditionals, this one included.
    alternatives: list[Varying] = Factory(list)

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def block(self) -> str:
        return self.statement.name if isinstance(self.statement, InterfaceBlock) else ""

    @property
    def key(self) -> Key:
        return self.matched_key or (self.block, self.name)

    @property
    def has_instance(self) -> bool:
        return self.variable.symbol is not self.symbol

    @property
    def writes(self) -> list[Use]:
        return [use for use in self.uses if use.access & Access.WRITE]

    @property
    def interpolation(self) -> str:
        return min(self.qualifiers & {"flat", "noperspective"}, default="smooth")

    @property
    def has_parts(self) -> bool:
        return not isinstance(self.type, Numeric) or self.type.is_matrix

    @property
    def is_reshapable(self) -> bool:
        """Whether it is a plain scalar or vector whose lanes may be taken apart."""
        return (
            not (self.has_parts or self.is_kept or self.has_fixed_shape)
            and all(alternative.symbol is self.symbol for alternative in self.alternatives)
            and self.qualifiers.isdisjoint(("invariant", "precise"))
            and all(use.has_plain_indices for use in self.uses)
        )


class Side:
    """The inputs or the outputs of a stage. `keep` holds globs for the names that must stay."""

    def __init__(self, program: Program, storage: Storage, keep: Sequence[str] = ()) -> None:
        self.program, self.storage = program, storage
        self.varyings: list[Varying] = []
        # Names in code that we could not parse or bind, which may declare or use anything.
        self.loose_names = set(program.reserved)
        self._by_symbol: dict[Symbol, list[Varying]] = {}
        self._has_streams = self._all_invariant = False
        statements = list(with_conditions(program.statements))
        self.statements = [statement for statement, _ in statements]
        for position, (statement, condition) in enumerate(statements):
            self._declare(statement, position, condition)
        for position, statement in enumerate(self.statements):
            self._survey(statement, position)
        self.index()
        for varying in self.varyings:
            self._judge(varying, keep)

    def index(self) -> None:
        self.by_key: dict[Key, Varying] = {}  # the first of its alternatives
        for varying in self.varyings:
            varying.alternatives = []
            varying.alternatives = self.by_key.setdefault(varying.key, varying).alternatives
            varying.alternatives.append(varying)

    def depth(self, varying: Varying) -> int:
        """How many of its dimensions only choose a vertex or a primitive."""
        return int(is_per_vertex(self.program.dialect.stage, varying.symbol))

    def members_of(self, block: str) -> list[Varying]:
        return [varying for varying in self.varyings if varying.block == block]

    def _declare(self, statement: nodes.Statement, position: int, condition: Condition) -> None:
        if isinstance(statement, nodes.QualifierStatement):
            names = (a.name.lower() for q in statement.qualifiers for a in q.arguments)
            self._has_streams |= "stream" in names
        elif isinstance(statement, nodes.Directive):
            self._all_invariant |= "invariant" in statement.text
        if not isinstance(statement, (Declaration, InterfaceBlock)):
            return
        instance = statement.instance if isinstance(statement, InterfaceBlock) else None
        lines = statement.members if isinstance(statement, InterfaceBlock) else (statement,)
        for line in lines:
            for variable in line.variables:
                symbol = (instance or variable).symbol
                if not symbol or symbol.storage is not self.storage or symbol.name[:3] == "gl_":
                    continue
                type_, precision, depth = symbol.type, symbol.precision, 0
                words, layout = symbol.qualifiers, symbol.layout
                block = innermost(type_)
                if instance and isinstance(block, Struct) and (field := block.find(variable.name)):
                    depth = symbol.type.name.count("[")
                    type_, precision = field.type, field.precision
                    words, layout = words | field.qualifiers, {**layout, **field.layout}
                elif isinstance(type_, Array) and not symbol.block:
                    if is_per_vertex(self.program.dialect.stage, symbol):
                        type_, depth = type_.element, 1
                parts = statement, line, variable, symbol, type_, precision, words, layout
                varying = Varying(*parts, position, depth, condition)
                self.varyings.append(varying)
                self._by_symbol.setdefault(symbol, []).append(varying)

    def _survey(self, root: nodes.Statement, position: int) -> None:
        if nodes.is_hosted(root):
            for node in root.walk():
                for varying in self._varyings_of(node):
                    varying.is_bound = True
            return
        pending: list[tuple[Node, nodes.ExpressionStatement | None]] = [(root, None)]
        while pending:
            node, store = pending.pop()
            parts = node.children()
            if isinstance(node, nodes.ExpressionStatement):
                if isinstance(node.expression, nodes.Assign):
                    pending.append((node.expression.target, node))
                    parts = [node.expression.value]
            elif isinstance(node, nodes.QualifierStatement):
                continue
            elif isinstance(node, nodes.Verbatim):
                self.loose_names |= node.names
            elif isinstance(node, nodes.Call) and node.name.startswith("interpolateAt"):
                sampled = nodes.root_of(node.arguments[0]) if node.arguments else None
                for varying in self._varyings_of(sampled):
                    varying.has_fixed_shape = True
            elif isinstance(node, Expression) and (use := self._use(node, store, position)):
                parts = list(use.indices)
            elif isinstance(node, nodes.Reference):
                if node.symbol is None:
                    self.loose_names.add(node.name)
                for varying in self._varyings_of(node):  # used as a whole array or block
                    varying.is_kept = True
            pending += [(part, None) for part in reversed(parts)]

    def _varyings_of(self, node: Node | None) -> list[Varying]:
        symbol = node.symbol if isinstance(node, nodes.Reference) else None
        return self._by_symbol.get(symbol, []) if symbol else []

    def _use(
        self, node: Expression, store: nodes.ExpressionStatement | None, position: int
    ) -> Use | None:
        whole = root = node.base if isinstance(node, nodes.Swizzle) else node
        member, indices = None, list[Expression]()
        if isinstance(root, nodes.Member):
            member, root = root.name, root.base
        while isinstance(root, nodes.Index):
            indices.insert(0, root.index)
            root = root.base
        for varying in self._varyings_of(root):
            wanted = varying.name if varying.has_instance else None
            if member == wanted and len(indices) == varying.depth:
                assert isinstance(root, nodes.Reference)
                varying.uses.append(Use(node, whole, tuple(indices), root.access, store, position))
                return varying.uses[-1]
        return None

    def _judge(self, varying: Varying, keep: Sequence[str]) -> None:
        symbol = varying.symbol
        names = {varying.name, symbol.name, varying.block or varying.name}
        varying.is_unsure |= (
            symbol.pinned
            or any(other.block != varying.block for other in self._by_symbol[symbol])
            or (bool(varying.block) and self._is_declared_twice(varying))
            or innermost(varying.type) is UNKNOWN
            or contains(symbol.block or symbol.type, has_conditional_members)
            or not names.isdisjoint(self.loose_names)
        )
        names.add(f"{varying.block}.{varying.name}" if varying.block else varying.name)
        varying.is_bound |= (
            self._has_streams  # all but the first stream can only be captured
            or nodes.is_hosted(varying.statement)
            or _has_binding_layout(varying.statement)
            or any(fnmatchcase(name, glob) for glob in keep for name in names)
        )
        varying.is_kept |= (
            varying.is_unsure
            or varying.is_bound
            # Even unread, such an input makes the shader run once for each sample.
            or (self.storage is Storage.IN and "sample" in varying.qualifiers)
            or bool(varying.declaration.spec.members)
        )
        # `--verify` cannot follow these from one stage into the next, so they are only pruned.
        is_apart = self.program.dialect.stage == "mesh" or bool(varying.qualifiers & {*PER_VERTEX})
        varying.has_fixed_shape |= self._all_invariant or is_apart

    def _is_declared_twice(self, member: Varying) -> bool:
        """Each arm may give the block other members."""
        return any(
            other.statement is not member.statement for other in self.members_of(member.block)
        )


def _has_binding_layout(statement: Declaration | InterfaceBlock) -> bool:
    """A stream, a capture or a component."""
    return any(
        node.name.lower() != "location"
        for node in statement.walk()
        if isinstance(node, nodes.QualifierArgument)
    )


def is_plain(node: Expression) -> bool:
    """Whether an expression surely has no effects."""
    risky = nodes.Assign, nodes.Increment, nodes.Call, nodes.SubroutineCall
    return not any(isinstance(part, risky) for part in node.walk())
