"""The backward walker: which lanes of which variables a function still needs at each point.

The whole state is one integer with a bit for each lane, so a branch copies nothing. A read counts
only if the code around it is needed, which is why `x += 1.0` alone does not keep `x` alive.
"""

from __future__ import annotations

from glslopt.analysis import effects as fx
from glslopt.analysis.constants import operands_of
from glslopt.analysis.loops import counter_of
from glslopt.analysis.places import Place, mask_of, place_of, width
from glslopt.language.types import UNKNOWN, Numeric, Pointer, Struct, innermost, is_unsized
from glslopt.tree import nodes
from glslopt.tree.interface import Declared
from glslopt.tree.nodes import Assign, Expression, Function, Node, Statement
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

ALL = -1  # a mask with every lane
_GLOBAL = Storage.GLOBAL


class Liveness:
    """The analysis of one function. Nodes may be shared, so each result is a union over places."""

    def __init__(self, effects: fx.EffectAnalysis, read_later: frozenset[Symbol]) -> None:
        """`read_later` has the private globals that may be read once the function has returned."""
        self.effects = effects
        self.read_later = read_later
        self.mentioned: set[Declared | str] = set()  # by needed code; a str is an unbound name
        self.globals_read: set[Symbol] = set()
        self.stored_lanes: dict[Node, int] = {}  # of each store's value, those that are read
        # A node that is droppable and nowhere needed can go, once the effects below it are saved.
        self.droppable: set[Node] = set()
        self.needed: set[Node] = set()
        self._offsets: dict[Symbol, int] = {}
        self._bits: dict[Symbol, int] = {}
        self._next_offset = 0
        self._globals = self._outputs = self._at_exit = 0
        self._at_break = self._at_continue = self._at_labels = 0
        self._at_loop_heads: dict[Node, int] = {}
        self.live = 0

    def analyse(self, function: Function) -> Liveness:
        assert function.body is not None and function.symbol is not None
        for symbol in self.effects.of_function(function.symbol).writes:
            bits = self.bits(symbol)
            self._globals |= bits
            self._outputs |= bits if symbol.storage is Storage.OUT else 0
            self._at_exit |= (
                bits if symbol.storage is Storage.OUT or symbol in self.read_later else 0
            )
        for formal, parameter in zip(function.symbol.formals, function.parameters, strict=True):
            if formal.direction != "in" and parameter.variable.symbol:
                self._at_exit |= self.bits(parameter.variable.symbol)
        self.live = self._at_exit
        self.statements(function.body.statements)
        for part in (*function.qualifiers, function.result, *function.parameters):
            self.use_all_of(part)
        return self

    def offset(self, symbol: Symbol) -> int:
        offset = self._offsets.get(symbol)
        if offset is None:
            offset = self._offsets[symbol] = self._next_offset
            self._next_offset += width(symbol.type)
        return offset

    def bits(self, symbol: Symbol) -> int:
        bits = self._bits.get(symbol)
        if bits is None:
            bits = self._bits[symbol] = (1 << width(symbol.type)) - 1 << self.offset(symbol)
        return bits

    def verdict(self, node: Node, needed: bool) -> bool:
        (self.needed if needed else self.droppable).add(node)
        return needed

    # Statements. Each method returns whether its statement is needed.

    def statements(self, statements: tuple[Statement, ...]) -> bool:
        needed = False
        for statement in reversed(statements):
            needed = self.statement(statement) or needed
        return needed

    def statement(self, node: Statement) -> bool:
        match node:
            case _ if node.is_opaque:
                self.use_all_of(node)
                self.live |= self._globals
                self.mentioned |= self.effects.of(node).writes
            case nodes.ExpressionStatement():
                return self.drop(node.expression)
            case nodes.Declaration():
                return self.declaration(node)
            case nodes.If():
                return self.branch(node)
            case nodes.Return():
                self.live = self._at_exit
                if node.value:
                    self.use(node.value)
            case nodes.Block():
                return self.verdict(node, self.statements(node.statements))
            case nodes.Loop():
                return self.verdict(node, self.loop(node))
            case nodes.Break():
                self.live = self._at_break
            case nodes.Continue():
                self.live = self._at_continue
            case nodes.Switch():
                self.switch(node)
            case nodes.Case():
                self._at_labels |= self.live
                self.use_all_of(node)
            case nodes.Variant():
                return self.variant(node)
            case nodes.Verbatim():  # it may hold any jump, or a label
                self.live |= self._at_exit | self._at_break | self._at_continue | self._globals
                self._at_labels |= self.live
                self.mentioned |= node.names
            case _:  # `discard` falls through here: neighbours may still need its derivatives
                self.use_all_of(node)
        return True

    def declaration(self, node: nodes.Declaration) -> bool:
        """A declaration is needed for its initializers' effects, not for the names it declares."""
        needed = any_stays = False
        for variable in reversed(node.variables):
            symbol, value = variable.symbol, variable.initializer
            assert symbol is not None
            stays = self.verdict(variable, symbol.pinned or symbol in self.mentioned)
            any_stays = any_stays or stays
            lanes = (self.live & self.bits(symbol)) >> self.offset(symbol)
            if value is not None:
                # Its size or its being constant may rest on the initializer.
                fixed = "const" in symbol.qualifiers or variable.dimensions or node.spec.dimensions
                lanes = ALL if symbol.pinned or (stays and fixed) else lanes
                self.live &= ~self.bits(symbol)
                self.stored_lanes[variable] = self.stored_lanes.get(variable, 0) | lanes
                if lanes:
                    self.needed.add(value)
                    self.use_stored(value, lanes)
                    needed = True
                else:
                    needed = self.drop(value) or needed
            if stays:
                for dimension in variable.dimensions:
                    self.use_all_of(dimension)
        if self.verdict(node, any_stays or self.defines_what_is_used(node.spec)):
            self.use_all_of(node.spec)
        return needed

    def defines_what_is_used(self, spec: nodes.TypeSpec) -> bool:
        return bool(spec.members) and any(
            innermost(part.type) in self.mentioned or part.name in self.mentioned
            for part in spec.walk()
            if isinstance(part, nodes.TypeSpec) and part.members
        )

    def branch(self, node: nodes.If) -> bool:
        after = self.live
        needed = self.statements(node.then.statements)
        before_then, self.live = self.live, after
        if node.otherwise:
            needed = self.statements(node.otherwise.statements) or needed
        self.live |= before_then
        if not self.verdict(node, needed):
            return self.drop(node.condition)
        self.use(node.condition)
        return True

    def variant(self, node: nodes.Variant) -> bool:
        after, needed = self.live, False
        before = 0 if node.is_exhaustive else after
        for arm in node.arms:
            self.live = after
            needed = self.statements(arm.statements) or needed
            before |= self.live
        self.live = before
        return needed

    def loop(self, node: nodes.Loop) -> bool:
        after, outer = self.live, (self._at_break, self._at_continue)
        # An inner loop starts from its last answer, which keeps nesting from being exponential.
        before_body = self._at_loop_heads.get(node, 0)
        while True:
            self.live = before_body | (after if node.condition else 0)
            if node.condition:
                self.use(node.condition)
            before_test = self.live
            if node.step:
                self.use(node.step)
            self._at_break, self._at_continue = after, self.live
            needed = self.statements(node.body.statements)
            if not self.live & ~before_body:
                break
            before_body |= self.live
        self._at_loop_heads[node] = before_body
        self._at_break, self._at_continue = outer
        if not needed and (counter := counter_of(node, self.effects)) and counter.terminates():
            self.live = after
            return False
        self.live = before_body if node.form == "do" else before_test
        if node.init:  # kept whole, as GLSL ES 1.00 is strict about the form of a header
            self.use_all_of(node.init)
        return True

    def switch(self, node: nodes.Switch) -> None:
        outer = self._at_break, self._at_labels
        has_default = any(type(s) is nodes.Case and not s.value for s in node.body.statements)
        self._at_break, self._at_labels = self.live, 0 if has_default else self.live
        self.statements(node.body.statements)
        self.live = self._at_labels
        self._at_break, self._at_labels = outer
        self.use(node.selector)

    # Expressions

    def drop(self, node: Expression) -> bool:
        """Go over an expression whose value is not needed. Returns whether any of it is."""
        if node.type is UNKNOWN:
            keep = True
        elif isinstance(node, (Assign, nodes.Increment)):
            return self.store(node)
        elif isinstance(node, nodes.Call):
            keep = self.has_needed_effects(node) or any(map(self.is_volatile, node.arguments[:1]))
        elif self.is_volatile(node):
            keep = True
        elif isinstance(node, nodes.Reference) or nodes.short_circuits(node):
            keep = not self.effects.of(node).droppable
        elif isinstance(node, nodes.Index) and is_unsized(node.base.type):
            root = nodes.root_of(node)  # this index may be what gives the array its length
            keep = bool(root and root.symbol and root.symbol.pinned)
        else:
            keep = isinstance(node, nodes.SubroutineCall)
        if self.verdict(node, keep):
            self.use(node)
            return True
        needed = False
        for operand in reversed(operands_of(node)):
            needed = self.drop(operand) or needed
        return needed

    def is_volatile(self, place: Expression) -> bool:
        """Whether reading it is an effect in itself."""
        root = nodes.root_of(place)
        return bool(root and root.symbol and self.effects.read_flags(root.symbol) & fx.VISIBLE)

    def has_needed_effects(self, call: nodes.Call) -> bool:
        _, writes, flags = self.effects.of_call(call)
        if flags & fx.VISIBLE or any(s.pinned or self.live & self.bits(s) for s in writes):
            return True
        assert call.function is not None
        return any(
            formal.direction != "in" and self.lanes_read(place_of(argument))
            for formal, argument in zip(call.function.formals, call.arguments, strict=False)
        )

    def lanes_read(self, place: Place | None) -> int:
        """Which lanes of a value stored here are read later."""
        if place is None or place.symbol.pinned or self.effects.is_memory(place.symbol):
            return ALL
        live = self.live >> self.offset(place.symbol)
        if not place.exact:
            return ALL if live & mask_of(place.lanes) else 0
        if type(place.lanes) is range:
            return (live & mask_of(place.lanes)) >> place.lanes.start
        read = 0
        for lane in reversed(place.lanes):
            read = read << 1 | live >> lane & 1
        return read

    def store(self, node: Assign | nodes.Increment) -> bool:
        place = place_of(node.target)
        lanes = self.lanes_read(place)
        self.stored_lanes[node] = self.stored_lanes.get(node, 0) | lanes
        if not self.verdict(node, lanes != 0):
            needed = isinstance(node, Assign) and self.drop(node.value)
            return self.drop(node.target) or needed
        if place is None or not isinstance(node, Assign):
            self.use(node)
            return True
        if node.op == "=":
            if place.exact:
                self.live &= ~(mask_of(place.lanes) << self.offset(place.symbol))
            self.use_place_of_store(place)
            self.use_stored(self.past_dead_links(node, node.value), lanes)
        else:
            self.use_update(node, lanes)
        return True

    def past_dead_links(self, whole: Assign, value: Expression) -> Expression:
        """In `a = b = c`, skip `b` if nothing reads it, and it does not round the value."""
        while (
            isinstance(value, Assign)
            and value.op == "="
            and isinstance(value.target, nodes.Reference)
        ):
            symbol = value.target.symbol
            if symbol is None or symbol.precision or "precise" in symbol.qualifiers:
                break
            read_here = symbol in self.effects.of(whole.target).reads
            if self.verdict(value, read_here or self.lanes_read(place_of(value.target)) != 0):
                break
            value = value.value
        return value

    def use_stored(self, value: Expression, mask: int) -> None:
        """A stored value, of which only the lanes in `mask` are read. As written, all are used."""
        self.use(value)

    def use_update(self, node: Assign, mask: int) -> None:
        self.use(node.target)
        self.use(node.value)

    def use_target(self, target: Expression) -> None:
        place = place_of(target)
        if place is None:
            return self.use(target)
        self.use_place_of_store(place)

    def use_place_of_store(self, place: Place) -> None:
        self.mentioned.add(place.symbol)
        for index in place.indices:
            self.use(index)

    def use(self, node: Expression) -> None:
        """Go over an expression whose value is needed. Stores within it end no earlier value."""
        if type(node) is nodes.Reference and node.symbol:
            return self.read(node.symbol, self.bits(node.symbol))
        if type(node) is nodes.Binary:
            self.use(node.left)
            return self.use(node.right)
        if type(node) is nodes.Constant:
            return
        place = place_of(node)
        if place is not None:
            return self.read_place(place)
        if isinstance(node, Assign):
            self.needed.add(node)  # an earlier iteration of a loop may have found it dead
            if node.op == "=":
                self.use_target(node.target)
                return self.use(node.value)
        if isinstance(node, (nodes.Call, nodes.SubroutineCall)):
            self.call(node)
        elif isinstance(node, nodes.Construct):
            self.use_all_of(node.spec)
        elif isinstance(node, nodes.Binding):
            self.use_all_of(node.declaration)
        elif isinstance(node, nodes.Reference):
            self.mentioned.add(node.name)
        for operand in operands_of(node):
            self.use(operand)

    def read(self, symbol: Symbol, bits: int) -> None:
        self.mentioned.add(symbol)
        if symbol.storage is _GLOBAL:
            self.globals_read.add(symbol)
        self.live |= bits

    def read_place(self, place: Place) -> None:
        self.read(place.symbol, mask_of(place.lanes) << self.offset(place.symbol))
        for index in place.indices:
            self.use(index)

    def call(self, node: nodes.Call | nodes.SubroutineCall) -> None:
        if isinstance(node, nodes.SubroutineCall) or node.function is None:
            self.live |= self._globals
            if isinstance(node, nodes.Call):
                self.mentioned.add(node.name)
            return
        if isinstance(node.function, FunctionSymbol):
            self.mentioned.add(node.function)
        elif not node.function.effects:
            if isinstance(node.type, Pointer):
                self.mentioned.add(node.name)
            return
        reads, _, flags = self.effects.of_call(node)
        for symbol in reads:
            self.live |= self.bits(symbol)
        if flags & (fx.ANYTHING | fx.EMITS):
            self.live |= self._globals if flags & fx.ANYTHING else self._outputs

    def use_all_of(self, node: Node) -> None:
        """Everything in a node that stays as it is."""
        if isinstance(node, Expression):
            return self.use(node)
        if isinstance(node, nodes.TypeSpec):
            if type(node.type) is Numeric:
                return
            base = innermost(node.type)
            if isinstance(base, (Struct, Pointer)) or base is UNKNOWN or node.type is UNKNOWN:
                self.mentioned.add(base if isinstance(base, Struct) else node.name)
        for part in node.children():
            self.use_all_of(part)
