"""VariableInliner: a value written where it is read, and not stored first."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import operands_of
from glslopt.analysis.cost import is_own_call, is_texture_read
from glslopt.analysis.jumps import JUMPS, escapes
from glslopt.language.types import Numeric, Struct
from glslopt.passes.minify.base import LONGEST_EXPRESSION, ShorteningPass, has_labels, whole_store
from glslopt.passes.minify.lifetimes import Lifetimes
from glslopt.passes.support.syntax import (
    Holder,
    head_of,
    single_variable,
    with_head,
    with_statements,
)
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Block, Expression, Node, Reference, Statement
from glslopt.tree.symbols import Storage, Symbol

_TYPE_SHARE = 3  # what a variable's type costs on average, once declarations are merged
_MOST_IN_LOOP = 6  # operations that may move into a loop
_FARTHEST = 200  # statements between a store and a read


class _Refused(Exception):
    pass


class VariableInliner(ShorteningPass):
    """Put a stored value in place of all its reads, where that is shorter.

    float d = length(p); d -= r; return d * d;   ->   float d = length(p) - r; return d * d;

    No call or texture read is ever repeated, or moved into a loop.
    """

    sees_expressions = False

    def rewrite_body(self, body: Block) -> Block:
        self.lifetimes = Lifetimes(self.effects, self.function)
        self.originals: list[tuple[Statement, ...]] = []
        return self.transform(body)

    def enter_block(self, node: Holder) -> None:
        self.originals.append(node.statements)  # lifetimes are known for these only

    def leave_block(self, node: Holder) -> Holder:
        originals = self.originals.pop()
        if has_labels(originals):
            return node
        result: list[Statement | None] = list(node.statements)
        mentioned: dict[Symbol, list[int]] = {}
        for position, each in enumerate(node.statements):
            for symbol in self.mentions(each):
                mentioned.setdefault(symbol, []).append(position)
        for position, statement in enumerate(result):
            definition = self.definition(statement) if statement else None
            if statement is None or definition is None:
                continue
            places = mentioned.get(definition[0], [])
            if bisect_right(places, position) == bisect_right(places, position + _FARTHEST):
                continue
            ends_here = isinstance(statement, nodes.Declaration) and isinstance(node, Block)
            saved = self.cost_of_storing(statement)
            try:
                # Most are refused, so the first time round nothing is built.
                for builds in (False, True):
                    move = _Move(self, *definition, ends_here, saved, builds)
                    changes = move.through(result, originals, position)
            except _Refused:
                continue
            before = [old for index in changes if (old := result[index])]
            if move.count > 1:
                if (
                    self.size_model.length(*changes.values()) - self.size_model.length(*before)
                    > saved
                ):
                    continue
            for index, new in changes.items():
                result[index] = new
            result[position] = None
            if isinstance(statement, nodes.Declaration):
                later = [each for each in result[position + 1 :] if each]
                if not move.ends_here or any(move.symbol in self.mentions(s) for s in later):
                    bare = statement.variables[0].replace(initializer=None)
                    result[position] = statement.replace(variables=(bare,))
        return with_statements(node, [statement for statement in result if statement])

    enter_arm, leave_arm = enter_block, leave_block

    def definition(self, statement: Statement) -> tuple[Symbol, Expression] | None:
        symbol = value = None
        if variable := single_variable(statement):
            symbol, value = variable.symbol, variable.initializer
        elif found := whole_store(statement):
            symbol, value = found[0], _stored_by(found[1])
        if symbol is None or value is None or not self.can_change(statement):
            return None
        is_plain = symbol.is_local or symbol.storage in (Storage.GLOBAL, Storage.OUT)
        if (
            not is_plain
            or self.effects.is_memory(symbol)
            or symbol.constant
            or self.protection.covers(symbol)
            or not isinstance(symbol.type, (Numeric, Struct))
            or isinstance(value, nodes.InitializerList)
            or self.precisions.is_inherited(value)
            or symbol in self.effects.of(value).writes
            or self.size_model.width(value) > LONGEST_EXPRESSION
        ):
            return None
        return symbol, value

    def cost_of_storing(self, store: Statement) -> int:
        head = head_of(store)
        assert head is not None
        if isinstance(store, nodes.Declaration):
            return (
                self.size_model.width(head) + len("a=;") + _TYPE_SHARE * (1 + len(store.qualifiers))
            )
        return self.size_model.width(head) + 1

    def reads_in(self, root: Expression) -> _Reads:
        known: dict[Expression, _Reads] = self.analyses.memory(_Reads)
        if root not in known:
            known[root] = _Reads(root)
        return known[root]


class _Reads:
    """Where an expression reads each variable."""

    def __init__(self, root: Expression) -> None:
        self.counts: Counter[Symbol | None] = Counter()
        self.skippable: set[Symbol | None] = set()
        self.calls: list[nodes.Call] = []
        pending = [(root, False)]
        while pending:
            node, may_skip = pending.pop()
            if type(node) is Reference:
                self.counts[node.symbol] += 1
                if may_skip:
                    self.skippable.add(node.symbol)
            elif type(node) is not nodes.Constant:
                if type(node) is nodes.Call:
                    self.calls.append(node)
                operands = operands_of(node)
                may_skip = may_skip or type(node) is nodes.Length
                pending += [(operand, may_skip) for operand in operands[:1]]
                may_skip = may_skip or nodes.short_circuits(node)
                pending += [(operand, may_skip) for operand in operands[1:]]


def _stored_by(store: nodes.Assign) -> Expression | None:
    if store.op == "=":
        return store.value
    current = nodes.with_access(store.target, Access.READ)
    return building.binary(store.op[:-1], current, store.value, store.span)


class _Move:
    """One value on its way to the reads that it reaches. Raises _Refused."""

    def __init__(
        self,
        owner: VariableInliner,
        symbol: Symbol,
        value: Expression,
        ends_here: bool,
        saved: int,
        builds: bool,
    ) -> None:
        self.owner, self.symbol, self.value = owner, symbol, value
        self.ends_here = ends_here  # the variable goes out of scope with this block
        self.saved, self.builds = saved, builds
        self.effects = owner.effects.of(value)
        self.count = 0
        self.is_stale = False  # the value could no longer be computed here
        self.is_conditional = False

    @cached_property
    def cost(self) -> int | None:
        """In operations. None if it has to be computed no more often than it was."""
        calls = self.owner.reads_in(self.value).calls
        if not self.effects.pure or any(is_own_call(c) or is_texture_read(c) for c in calls):
            return None
        return self.owner.cost.of(self.value)

    @property
    def can_loop(self) -> bool:
        return self.cost is not None and (self.cost <= _MOST_IN_LOOP or not self.effects.reads)

    def through(
        self, statements: Sequence[Statement | None], originals: Sequence[Statement], start: int
    ) -> dict[int, Statement]:
        """The new form of each statement that reads the value, by position."""
        owner, symbol, changes = self.owner, self.symbol, {}
        outlives = not symbol.is_local or symbol.qualifiers & {"out", "inout"}
        jumps = JUMPS if outlives else (nodes.Break, nodes.Continue)
        for index in range(start + 1, min(len(statements), start + _FARTHEST)):
            statement = statements[index]
            if statement is None:
                continue
            effects = owner.effects.of(statement)
            self.is_stale = self.is_stale or isinstance(statement, nodes.Directive)
            if not symbol.is_local and effects.flags & fx.VISIBLE:
                raise _Refused
            if symbol in effects.writes:
                changes[index] = self.overwriting(statement)
                break
            if not self.ends_here and escapes(statement, jumps):
                raise _Refused
            new = self.statement(statement)
            if symbol in effects.reads:
                changes[index] = new
                if not owner.lifetimes.is_read_after(originals[index], symbol):
                    break
        else:
            raise _Refused
        if not self.count:
            raise _Refused
        return changes

    def overwriting(self, statement: Statement) -> Statement:
        found = whole_store(statement)
        value = _stored_by(found[1]) if found and found[0] is self.symbol else None
        if not found or value is None or not self.owner.can_change(statement):
            raise _Refused
        if self.symbol in self.owner.effects.of(value).writes:
            raise _Refused
        new = self.expression(value)
        if new is value:
            return statement
        return building.assign(found[1].target, new).replace(span=statement.span)

    def passing(self, node: Node) -> None:
        if self.is_stale:
            return
        self.is_stale = self.effects.conflicts(self.owner.effects.of(node))
        if not self.effects.pure and isinstance(node, Statement) and escapes(node):
            self.is_stale = True

    def statement(self, node: Statement) -> Statement:
        owner, effects = self.owner, self.owner.effects.of(node)
        new = node
        if self.symbol not in effects.reads:
            pass
        elif not owner.can_change(node):
            raise _Refused
        elif head := head_of(node):
            new = with_head(node, self.expression(head))
            self.passing(head)
            if isinstance(new, nodes.If):
                then, otherwise = self.arm(new.then), new.otherwise and self.arm(new.otherwise)
                new = new.replace(then=then, otherwise=otherwise)
            elif isinstance(new, nodes.Switch):
                self.passing(node)
                new = new.replace(body=self.arm(new.body))
        else:
            self.passing(node)
            if not (self.can_loop if isinstance(node, nodes.Loop) else self.effects.pure):
                raise _Refused
            new = self.anywhere(node)
        self.passing(node)
        return new

    def arm(self, block: Block) -> Block:
        outer = self.is_stale, self.is_conditional
        self.is_conditional = True
        statements = [self.statement(statement) for statement in block.statements]
        self.is_stale, self.is_conditional = outer
        return with_statements(block, statements)

    def anywhere(self, node: Statement) -> Statement:
        """In a statement that changes nothing that the value reads."""

        def within(part: Node) -> Node:
            if self.symbol not in self.owner.effects.of(part).reads:
                return part
            if isinstance(part, Expression):
                return self.expression(part)
            if isinstance(part, nodes.Loop) and not self.can_loop:
                raise _Refused
            changes: dict[str, object] = {}
            for name in part.child_fields:
                if old := getattr(part, name):
                    changes[name] = tuple(map(within, old)) if type(old) is tuple else within(old)
            return part.replace(**changes)

        new = within(node)
        assert isinstance(new, Statement)
        return new

    def expression(self, root: Expression) -> Expression:
        owner = self.owner
        if self.symbol not in owner.effects.of(root).reads:
            return root
        around = owner.effects_before_store(root)  # evaluated with the reads, in no known order
        if isinstance(root, (nodes.Assign, nodes.Increment)) and self.effects.writes:
            around = around.union(owner.effects.of(root.target))
        if self.is_stale or self.effects.conflicts(around):
            raise _Refused
        reads = owner.reads_in(root)
        if not self.effects.pure and (self.is_conditional or self.symbol in reads.skippable):
            raise _Refused
        if not self.symbol.is_local:
            if any(self.symbol in owner.effects.of_call(call).reads for call in reads.calls):
                raise _Refused
        self.count += reads.counts[self.symbol]
        width = owner.size_model.width(self.value)
        if self.count > 1 and (self.count * (width - 1) > self.saved or self.cost is None):
            raise _Refused
        if width > 1 and owner.size_model.width(root) + width > 2 * LONGEST_EXPRESSION:
            raise _Refused
        return self.substituted(root) if self.builds else root

    def substituted(self, node: Expression) -> Expression:
        if type(node) is Reference and node.symbol is self.symbol:
            return self.value.replace()  # a node of its own, for passes that go by identity
        old = operands_of(node)
        new = [self.substituted(operand) for operand in old]
        if new == old:
            return node
        result = self.owner.with_operands(node, old, new)
        if operands_of(result) != new:
            raise _Refused  # by a guard
        return result
