"""What a piece of code reads, writes and does. Passes ask here rather than work it out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.keywords import SCOPED_MEMORY
from glslopt.language.payloads import PAYLOADS, payload_of
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import UNKNOWN, VOID, Cooperative, Struct, innermost
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Function, Node, Program, Reference
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

# Plain integers, because arithmetic on flags is slow and these are tested on every node.
READS_MEMORY = int(Effect.READS_MEMORY)
WRITES_MEMORY = int(Effect.WRITES_MEMORY)
BARRIER = int(Effect.BARRIER)
EMITS = int(Effect.EMITS)
DISCARDS = int(Effect.DISCARDS)
CONVERGENT = int(Effect.CONVERGENT)
MARKS = int(Effect.MARKS)
ANYTHING = int(Effect.UNKNOWN)
# Code with one of these is never dropped, repeated, merged with its like or reordered.
VISIBLE = WRITES_MEMORY | BARRIER | EMITS | DISCARDS | int(Effect.COLLECTIVE) | ANYTHING
OPAQUE = max(Effect) << 1  # there is an opaque statement in it
_READS_TEXELS = int(Effect.READS_TEXELS)
_LOCAL = Storage.LOCAL

# What all textures hold, as one variable: a lookup reads it, and whatever may change an image or a
# buffer writes it. So the passes order the two as they order any read and write.
TEXELS = Symbol("texels", VOID, Storage.UNIFORM, builtin=True)

# What each qualifier adds to a use of its variable. One that is not listed may mean anything.
_QUALIFIERS: dict[str, int] = {
    **dict.fromkeys(
        """const in out inout uniform buffer shared attribute varying layout subroutine
        flat smooth noperspective centroid sample patch invariant precise
        coherent restrict readonly writeonly nontemporal
        perprimitiveEXT perprimitiveNV perviewNV taskNV pervertexEXT pervertexNV""".split(),
        0,
    ),
    **dict.fromkeys([*map(str, PRECISIONS), *SCOPED_MEMORY, *PAYLOADS], 0),
    "volatile": READS_MEMORY | WRITES_MEMORY,
    "nonuniformEXT": 0,  # the checker states it again where it matters
}
_BUILTIN_READS = {
    # Merely mentioning one of these makes the shader run once for each sample.
    **dict.fromkeys(("gl_SampleID", "gl_SamplePosition"), WRITES_MEMORY),
    # These may show what an output or `demote` has just changed.
    **dict.fromkeys(
        ("gl_HelperInvocation", "gl_LastFragData", "gl_LastFragColorARM"), READS_MEMORY
    ),
}
# A trace may move the invocation to another subgroup or core, and a report shortens the ray.
_CHANGED_BY_SHADER_CALLS = ("gl_Subgroup", "gl_SubGroup", "gl_SMID", "gl_WarpID", "gl_CoreID")
_CHANGED_BY_REPORTS = ("gl_RayTmaxEXT", "gl_RayTmaxNV")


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

    def names_any(self, symbols: Mapping[Any, object]) -> bool:
        keys = symbols.keys()
        return not (keys.isdisjoint(self.reads) and keys.isdisjoint(self.writes))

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


_NONE, _ANYTHING, _EMPTY = Effects(), Effects(flags=ANYTHING), frozenset[Symbol]()
_new = tuple.__new__  # twice as fast as the constructor


class _Direct(NamedTuple):
    """The effects of code apart from those of the functions that it calls."""

    effects: Effects
    callees: tuple[FunctionSymbol, ...]


# The effects of these are put together from their parts', which are mostly known already.
_COMPOUND = frozenset(
    {nodes.Block, nodes.If, nodes.Loop, nodes.Switch, nodes.Variant, nodes.Arm, nodes.Function}
)
_PLAIN = frozenset({nodes.Binary, nodes.Swizzle, nodes.Member, nodes.Construct})


class EffectAnalysis:
    def __init__(self, program: Program, earlier: EffectAnalysis | None = None) -> None:
        """`earlier` is the analysis of an earlier state of the program, whose work is reused."""
        self.definitions: dict[FunctionSymbol, list[Function]] = {}
        for statement in nodes.flatten(program.statements):
            if isinstance(statement, Function) and statement.body and statement.symbol:
                self.definitions.setdefault(statement.symbol, []).append(statement)
        self._functions: dict[FunctionSymbol, Effects] = {}
        self._nodes: dict[Node, Effects] = {}
        self._scans: dict[Node, _Direct] = earlier._scans if earlier else {}
        self._outward: dict[Node, _Direct] = earlier._outward if earlier else {}
        self._read_flags: dict[Symbol, int] = earlier._read_flags if earlier else {}
        self._stand_ins: dict[Struct, Symbol] = earlier._stand_ins if earlier else {}
        dialect = program.dialect
        self._dialect, self._stage = dialect, dialect.stage
        self._has_derivatives = dialect.has_derivatives
        self._shares_outputs = dialect.shares_outputs

    def is_memory(self, symbol: Symbol) -> bool:
        """Whether other invocations, or shaders that this one calls, can see or change it."""
        storage = symbol.storage
        if storage is _LOCAL:
            return False
        if storage is Storage.PAYLOAD:
            payload = payload_of(symbol.qualifiers)
            return payload is None or self._dialect.allows(payload.writers)
        if storage is Storage.OUT:
            return self._shares_outputs
        return storage is Storage.BUFFER or storage is Storage.SHARED

    def read_flags(self, symbol: Symbol) -> int:
        """The effects of reading a variable."""
        flags = self._read_flags.get(symbol)
        if flags is None:
            flags = _qualifier_flags(symbol) | _BUILTIN_READS.get(symbol.name, 0)
            # Emitting a vertex leaves the outputs undefined.
            if self.is_memory(symbol) or (symbol.storage is Storage.OUT and self._stage == "geom"):
                flags |= READS_MEMORY
            elif symbol.builtin and self._stage.is_ray_tracing:
                reports = _CHANGED_BY_REPORTS if self._stage == "rint" else ()
                flags |= READS_MEMORY * symbol.name.startswith(_CHANGED_BY_SHADER_CALLS + reports)
            self._read_flags[symbol] = flags
        return flags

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
                parts = []
                callees: list[FunctionSymbol] = []
                for child in node.children():
                    effects, called = self._scans.get(child) or self._scanned(child)
                    parts.append(effects)
                    callees += called
                direct = _new(_Direct, (_union(parts), tuple(callees)))
            else:
                direct = self._scan(node)
            self._scans[node] = direct
        return direct

    def _opaque(self, node: Node) -> _Direct:
        """It may do anything to what it names, and call any overload of what it calls."""
        (reads, writes, own_flags), callees = self._scan(node)
        names = {part.name for part in node.walk() if isinstance(part, nodes.Call)}
        callees += tuple([function for function in self.definitions if function.name in names])
        flags = OPAQUE | READS_MEMORY | WRITES_MEMORY | DISCARDS | CONVERGENT | EMITS
        flags |= ANYTHING * any(type(part) is nodes.SubroutineCall for part in node.walk())
        named = reads | writes | {TEXELS}
        return _Direct(Effects(named, named, flags | own_flags & MARKS), callees)

    def of_all(self, parts: Sequence[Node]) -> Effects:
        return _union([self.of(part) for part in parts])

    def of_function(self, function: FunctionSymbol) -> Effects:
        """As its callers see it: parameters and locals are left out."""
        effects = self._functions.get(function)
        if effects is None:
            self._functions[function] = effects = _ANYTHING  # if defined elsewhere
            if definitions := self.definitions.get(function):
                effects = _union([self._with_callees(self._direct(d)) for d in definitions])
                self._functions[function] = effects
        return effects

    def of_call(self, call: nodes.Call) -> Effects:
        """What the callee does, apart from its arguments."""
        if isinstance(call.function, FunctionSymbol):
            return self.of_function(call.function)
        return self._of_builtin(call.function) if call.function else _ANYTHING

    def _of_builtin(self, builtin: Builtin) -> Effects:
        flags = int(builtin.effects)
        if not flags:
            return _NONE
        if flags & _READS_TEXELS:
            idle = _READS_TEXELS | (0 if self._has_derivatives else CONVERGENT)
            return Effects(frozenset([TEXELS]), flags=flags & ~idle)
        writes = [TEXELS] if flags & (WRITES_MEMORY | BARRIER) else []
        return Effects(writes=frozenset(writes), flags=flags)

    def callees(self, node: Node) -> tuple[FunctionSymbol, ...]:
        """One for each call in it."""
        return (self._scans.get(node) or self._scanned(node)).callees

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

    def _stand_in(self, struct: Struct) -> Symbol:
        """A variable that the definition writes and each mention reads, to keep those in scope."""
        if struct not in self._stand_ins:
            self._stand_ins[struct] = Symbol(struct.name, VOID, Storage.LOCAL)
        return self._stand_ins[struct]

    def _scan(self, root: Node) -> _Direct:
        reads: set[Symbol] = set()
        writes: set[Symbol] = set()
        callees, flags = [], 0
        pending = [root]
        stored: list[Node] = []  # passes ask about these on their own, and move them about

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
                if type(node.type) is Cooperative:  # type: ignore[attr-defined]
                    flags |= CONVERGENT  # all of its scope must work on a matrix together
                pending += node.children()
            elif isinstance(node, Expression):
                if node.type is UNKNOWN or type(node) is nodes.SubroutineCall:
                    flags |= ANYTHING
                    for part in node.children():
                        if isinstance(part, Expression):
                            store(part, also_read=True)
                elif type(node) is nodes.Assign:
                    store(node.target, node.op != "=")
                    (stored if node is root else pending).append(node.value)
                elif type(node) is nodes.Call and node.function:
                    if isinstance(node.function, FunctionSymbol):
                        callees.append(node.function)
                    elif (own := self._of_builtin(node.function)) is not _NONE:
                        reads |= own.reads
                        writes |= own.writes
                        flags |= own.flags
                    pending += node.arguments
                    for formal, argument in zip(
                        node.function.formals, node.arguments, strict=False
                    ):
                        if formal.direction != "in":
                            store(argument, also_read=False)
                elif type(node) is nodes.Increment:
                    store(node.target, also_read=True)
                else:
                    flags |= CONVERGENT * (type(node.type) is Cooperative)
                    pending += node.children()
            elif type(node) is nodes.Variable:
                if node.symbol:
                    writes.add(node.symbol)
                if node.initializer:
                    stored.append(node.initializer)
                pending += node.dimensions
            else:
                if type(node) is nodes.TypeSpec and type(base := innermost(node.type)) is Struct:
                    (writes if node.members else reads).add(self._stand_in(base))
                elif type(node) is nodes.Discard:
                    flags |= DISCARDS
                elif type(node) is nodes.Verbatim:
                    flags |= ANYTHING
                elif type(node) is nodes.Qualifier:
                    flags |= _QUALIFIERS.get(node.word, ANYTHING) & ANYTHING
                pending += node.children()
        for symbol in reads:
            if symbol.storage is not _LOCAL:
                flags |= self.read_flags(symbol)
        for symbol in [*writes]:
            if symbol.storage is not _LOCAL:
                flags |= self.read_flags(symbol) & ANYTHING
                flags |= WRITES_MEMORY * self.is_memory(symbol)
                if symbol.storage is Storage.BUFFER:
                    writes.add(TEXELS)
        for value in stored:
            own, called = self._scans.get(value) or self._scanned(value)
            reads |= own.reads
            writes |= own.writes
            flags |= own.flags
            callees += called
        effects = _new(Effects, (frozenset(reads), frozenset(writes) if writes else _EMPTY, flags))
        return _new(_Direct, (effects, tuple(callees)))


def _union(parts: list[Effects]) -> Effects:
    if len(parts) == 1:
        return parts[0]
    if not parts:
        return _NONE
    reads, writes, flags = zip(*parts, strict=True)
    return _new(Effects, (_EMPTY.union(*reads), _EMPTY.union(*writes), reduce(or_, flags)))


def _qualifier_flags(symbol: Symbol) -> int:
    """A qualifier on any member counts for the whole variable."""
    base, flags = innermost(symbol.type), 0
    members = base.fields if isinstance(base, Struct) else ()
    for word in symbol.qualifiers.union(*[member.qualifiers for member in members]):
        flags |= _QUALIFIERS.get(word, ANYTHING)
    return flags
