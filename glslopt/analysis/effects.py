"""What a piece of code reads, writes and does. Passes ask here rather than work it out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.types import UNKNOWN
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node, Program, Reference
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

# Plain integers, because arithmetic on flags is slow and these are tested on every node.
READS_MEMORY = int(Effect.READS_MEMORY)
WRITES_MEMORY = int(Effect.WRITES_MEMORY)
EMITS = int(Effect.EMITS)
DISCARDS = int(Effect.DISCARDS)
CONVERGENT = int(Effect.CONVERGENT)
ANYTHING = int(Effect.UNKNOWN)
VISIBLE = WRITES_MEMORY | int(Effect.BARRIER) | EMITS | DISCARDS | ANYTHING
OPAQUE = ANYTHING << 1  # there is an opaque statement in it

# Merely mentioning one of these makes the shader run once for each sample.
_PER_SAMPLE = ("gl_SampleID", "gl_SamplePosition")
# These may read what an output or `demote` has just changed.
_CHANGING = ("gl_HelperInvocation", "gl_LastFragData", "gl_LastFragColorARM")


class Effects(NamedTuple):
    reads: frozenset[Symbol] = frozenset()
    writes: frozenset[Symbol] = frozenset()
    flags: int = 0  # of Effect

    @property
    def droppable(self) -> bool:
        """Whether nothing is lost by not running the code, if its value is not needed."""
        return not self.writes and not self.flags & VISIBLE

    @property
    def pure(self) -> bool:
        """Whether its value depends on nothing but variables, so it may run anywhere."""
        return not self.writes and not self.flags

    def union(self, other: Effects) -> Effects:
        return Effects(
            self.reads | other.reads, self.writes | other.writes, self.flags | other.flags
        )

    def conflicts(self, other: Effects) -> bool:
        """Whether the order of two pieces of code can matter."""
        return self._disturbs(other) or other._disturbs(self)

    def _disturbs(self, other: Effects) -> bool:
        if self.flags & VISIBLE and other.flags:
            return True
        if self.flags & (EMITS | ANYTHING) and any(
            not symbol.is_local for symbol in other.reads | other.writes
        ):
            return True
        return not (self.writes.isdisjoint(other.reads) and self.writes.isdisjoint(other.writes))


class _Direct(NamedTuple):
    """The effects of code apart from those of the functions that it calls."""

    effects: Effects
    callees: tuple[FunctionSymbol, ...]


# The effects of these are put together from their parts', which are mostly known already.
_COMPOUND = frozenset(
    {nodes.Block, nodes.If, nodes.Loop, nodes.Switch, nodes.Variant, nodes.Arm, nodes.Function}
)
_PLAIN = frozenset({nodes.Binary, nodes.Swizzle, nodes.Member, nodes.Construct})


def is_memory(symbol: Symbol, stage: str) -> bool:
    """Whether other invocations can see or change the variable."""
    storage = symbol.storage
    if storage is Storage.OUT:
        return stage == "tesc"
    return storage is Storage.BUFFER or storage is Storage.SHARED


class EffectAnalysis:
    def __init__(self, program: Program, earlier: EffectAnalysis | None = None) -> None:
        """What `earlier` knew of code without calls is still true, and is taken over."""
        self.stage = program.dialect.stage
        self.definitions: dict[FunctionSymbol, list[Function]] = {}
        for statement in nodes.flatten(program.statements):
            if isinstance(statement, Function) and statement.body and statement.symbol:
                self.definitions.setdefault(statement.symbol, []).append(statement)
        self._functions: dict[FunctionSymbol, Effects] = {}
        self._nodes: dict[Node, Effects] = {}
        self._scans: dict[Node, _Direct] = earlier._scans if earlier else {}
        self._outward: dict[Node, _Direct] = earlier._outward if earlier else {}

    def of(self, node: Node) -> Effects:
        """A declaration counts as a write of what it declares."""
        direct = self._scans.get(node) or self._scanned(node)
        if not direct.callees:
            return direct.effects
        if node not in self._nodes:
            self._nodes[node] = self._with_callees(direct)
        return self._nodes[node]

    def _scanned(self, node: Node) -> _Direct:
        direct = self._scans.get(node)
        if direct is None:
            if isinstance(node, nodes.Statement) and node.is_opaque:
                direct = self._opaque(node)
            elif type(node) is nodes.ExpressionStatement:
                direct = self._scanned(node.expression)
            elif type(node) in _COMPOUND:
                parts = [self._scanned(child) for child in node.children()]
                callees = tuple([callee for part in parts for callee in part.callees])
                direct = _Direct(_union([part.effects for part in parts]), callees)
            else:
                direct = _scan(node, self.stage)
            self._scans[node] = direct
        return direct

    def _opaque(self, node: Node) -> _Direct:
        """It may do anything to what it names, and call any overload of what it calls."""
        (reads, writes, _), callees = _scan(node, self.stage)
        names = {part.name for part in node.walk() if isinstance(part, nodes.Call)}
        callees += tuple([function for function in self.definitions if function.name in names])
        flags = OPAQUE | READS_MEMORY | WRITES_MEMORY | DISCARDS | CONVERGENT | EMITS
        flags |= ANYTHING * any(type(part) is nodes.SubroutineCall for part in node.walk())
        return _Direct(Effects(reads | writes, reads | writes, flags), callees)

    def of_all(self, parts: Sequence[Node]) -> Effects:
        return _union([self.of(part) for part in parts])

    def of_function(self, function: FunctionSymbol) -> Effects:
        """As its callers see it: parameters and locals are left out."""
        effects = self._functions.get(function)
        if effects is None:
            self._functions[function] = effects = Effects(flags=ANYTHING)  # if defined elsewhere
            if definitions := self.definitions.get(function):
                effects = _union([self._with_callees(self._direct(d)) for d in definitions])
                self._functions[function] = effects
        return effects

    def of_call(self, call: nodes.Call) -> Effects:
        """What the callee does, apart from its arguments."""
        if isinstance(call.function, FunctionSymbol):
            return self.of_function(call.function)
        return Effects(
            flags=_builtin_flags(call.function, self.stage) if call.function else ANYTHING
        )

    def callees(self, definition: Function) -> tuple[FunctionSymbol, ...]:
        """One for each call in the body."""
        return self._direct(definition).callees

    def globals_used_by(self, definition: Function) -> Effects:
        """What the body itself does, without its callees."""
        return self._direct(definition).effects

    def _direct(self, definition: Function) -> _Direct:
        direct = self._outward.get(definition)
        if direct is None:
            (reads, writes, flags), callees = self._scanned(definition)
            outer = [frozenset([s for s in group if not s.is_local]) for group in (reads, writes)]
            direct = self._outward[definition] = _Direct(
                Effects(outer[0], outer[1], flags), callees
            )
        return direct

    def _with_callees(self, direct: _Direct) -> Effects:
        if not direct.callees:
            return direct.effects
        return _union(
            [direct.effects, *[self.of_function(callee) for callee in set(direct.callees)]]
        )


def _union(parts: list[Effects]) -> Effects:
    if len(parts) == 1:
        return parts[0]
    flags = 0
    for part in parts:
        flags |= part.flags
    empty: frozenset[Symbol] = frozenset()
    return Effects(
        empty.union(*[p.reads for p in parts]), empty.union(*[p.writes for p in parts]), flags
    )


def _builtin_flags(builtin: Builtin, stage: str) -> int:
    flags = int(builtin.effects)
    if flags and stage != "frag" and builtin.name.startswith(("texture", "shadow")):
        return flags & ~CONVERGENT  # only fragments have neighbours to take a level of detail from
    return flags


def _scan(root: Node, stage: str) -> _Direct:
    reads: set[Symbol] = set()
    writes: set[Symbol] = set()
    callees, flags = [], 0
    pending = [root]

    def store(place: Expression, also_read: bool) -> None:
        while isinstance(place, nodes.Accessor):
            if isinstance(place, nodes.Index):
                pending.append(place.index)
            place = place.base
        if isinstance(place, Reference) and place.symbol:
            writes.add(place.symbol)
            if not also_read:
                return
        pending.append(place)

    while pending:
        node = pending.pop()
        if type(node) is Reference:
            if node.symbol:
                reads.add(node.symbol)
            else:
                flags |= ANYTHING
        elif type(node) is nodes.Constant:
            continue
        elif type(node) in _PLAIN and node.type is not UNKNOWN:  # type: ignore[attr-defined]
            pending += node.children()
        elif isinstance(node, Expression):
            if node.type is UNKNOWN or type(node) is nodes.SubroutineCall:
                flags |= ANYTHING
                for part in node.children():
                    if isinstance(part, Expression):
                        store(part, also_read=True)
            elif type(node) is nodes.Assign:
                store(node.target, node.op != "=")
                pending.append(node.value)
            elif type(node) is nodes.Call and node.function:
                if isinstance(node.function, FunctionSymbol):
                    callees.append(node.function)
                else:
                    flags |= _builtin_flags(node.function, stage)
                pending += node.arguments
                for formal, argument in zip(node.function.formals, node.arguments, strict=False):
                    if formal.direction != "in":
                        store(argument, also_read=False)
            elif type(node) is nodes.Increment:
                store(node.target, also_read=True)
            else:
                pending += node.children()
        else:
            if type(node) is nodes.Variable and node.symbol:
                writes.add(node.symbol)
            elif type(node) is nodes.Discard:
                flags |= DISCARDS
            elif type(node) is nodes.Verbatim:
                flags |= ANYTHING
            pending += node.children()
    for symbol in reads:
        if symbol.storage is not Storage.LOCAL:
            flags |= read_flags(symbol, stage)
    for symbol in writes:
        if symbol.storage is not Storage.LOCAL and is_memory(symbol, stage):
            flags |= WRITES_MEMORY
    return _Direct(Effects(frozenset(reads), frozenset(writes), flags), tuple(callees))


def read_flags(symbol: Symbol, stage: str) -> int:
    """The effects of reading a variable."""
    if symbol.builtin and symbol.name in _PER_SAMPLE:
        return WRITES_MEMORY
    if is_memory(symbol, stage) or (symbol.builtin and symbol.name in _CHANGING):
        return READS_MEMORY
    return 0
