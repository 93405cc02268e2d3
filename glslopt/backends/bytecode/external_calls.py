"""Compiles the built-ins whose work is done outside the shader, or that we cannot compute.

A call that has effects is an event, which the host sees with its arguments. Whatever a call gives
back is an uninterpreted function of its arguments, and of the events that came before it.
"""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.analysis.constants import value_of
from glslopt.backends.bytecode import places
from glslopt.backends.bytecode.expressions import direction_of
from glslopt.backends.bytecode.flat import carrier, kinds_of
from glslopt.backends.bytecode.instructions import EVENT_COUNTER
from glslopt.backends.bytecode.module import Unsupported
from glslopt.backends.bytecode.places import Place
from glslopt.backends.bytecode.statements import StatementCompiler
from glslopt.language.builtins.entries import Builtin, Effect
from glslopt.language.builtins.ray_tracing import LOCATION_ARGUMENTS
from glslopt.language.payloads import payload_of
from glslopt.language.types import FLOAT, UINT, VOID, Array, Opaque, Type, is_stateful, lane_count
from glslopt.tree.nodes import Call, Expression, Index
from glslopt.tree.symbols import Storage, Symbol

_EVENT = Effect.WRITES_MEMORY | Effect.BARRIER | Effect.DISCARDS | Effect.EMITS | Effect.UNKNOWN
_Cells = tuple[int, ...]


class ExternalCallCompiler(StatementCompiler):
    payloads: Sequence[Symbol]

    def system_place(self, name: str, type_: Type, storage: Storage, node: Expression) -> Place:
        """Of a variable that the shader need not name."""
        return Place.of(self.home_of(Symbol(name, type_, storage, builtin=True), node))

    def external_call(self, node: Call, builtin: Builtin) -> list[_Cells]:
        """Push the result, if any. Gives the cells that hold each `in` argument."""
        out, is_event = self.out, bool(builtin.effects & _EVENT)
        given: list[_Cells] = []
        shown: list[_Cells] = []
        targets: list[Place] = []
        for direction, argument in self._operands(node, builtin, is_event):
            if isinstance(argument, Place):
                targets += [argument] * (direction != "in")
                places.load(out, argument)
                shown.append(self._kept(argument.type))
            elif direction == "in":
                self.value(argument)
                given.append(self._kept(self._without_handle(argument.type)))
                shown.append(given[-1])
            else:
                targets.append(self.target(argument))
                if direction == "inout":
                    places.load(out, targets[-1])
                    shown.append(self._kept(argument.type))
        if is_event:
            self._load_all(shown)
            out.emit("event", builtin.name, len(shown))
        # What is passed in and out is often unwritten at first, and must not spoil the results.
        self._results(node, builtin, given, targets)
        if builtin.effects & Effect.DISCARDS:
            out.emit("terminate")
        return given

    def _operands(
        self, node: Call, builtin: Builtin, is_event: bool
    ) -> list[tuple[str, Expression | Place]]:
        """Each argument with its direction, and the payloads that the call uses unnamed."""
        operands: list[tuple[str, Expression | Place]] = [
            (direction_of(formal) if is_event else formal.direction, argument)
            for formal, argument in zip(builtin.formals, node.arguments, strict=True)
        ]
        if chosen_by := LOCATION_ARGUMENTS.get(builtin.name):
            at = max([at for at, formal in enumerate(builtin.formals) if formal.constant])
            chosen = self._payloads_at(chosen_by, node.arguments[at])
            operands[at : at + 1] = [("inout", Place.of(self.home_of(s, node))) for s in chosen]
        if builtin.name.startswith(("coopMatLoad", "coopMatStore")):
            # Its first element stands for all the memory that the matrix covers.
            array, index = node.arguments[1:3]
            assert isinstance(array.type, Array)
            first = Index(array, index, type=array.type.element, span=array.span)
            operands[1:3] = [("in" if "Load" in builtin.name else "out", first)]
        if builtin.name.startswith("reportIntersection"):
            operands += [("in", Place.of(self.home_of(each, node))) for each in self.payloads]
        return operands

    def _payloads_at(self, chosen_by: str, location: Expression) -> list[Symbol]:
        """One variable, or the members of a block that has no name."""
        wanted = (value_of(location) or (None,))[0]
        chosen = [
            symbol
            for symbol in self.payloads
            if (payload := payload_of(symbol.qualifiers))
            and payload.chosen_by == chosen_by
            and symbol.layout.get("location", wanted) == wanted
        ]
        if not chosen:
            raise Unsupported.at(location.span, "the interpreter cannot tell which payload this is")
        return chosen

    def _results(
        self, node: Call, builtin: Builtin, given: list[_Cells], targets: list[Place]
    ) -> None:
        out, types = self.out, [node.type] * (node.type is not VOID)
        kinds = "".join([kinds_of(each, node.span) for each in types + [t.type for t in targets]])
        if not kinds:
            return
        is_event = bool(builtin.effects & _EVENT)
        self._load_all(given)
        # A query or a hit object has its own history in it.
        if counts := is_event or (builtin.effects and not any(map(is_stateful, builtin.types))):
            counter = self.system_place(EVENT_COUNTER, UINT, Storage.UNIFORM, node)
            places.load(out, counter)
        out.emit("uninterpreted", builtin.name, kinds, len(given) + bool(counts))
        if is_event:
            places.load(out, counter)
            out.constant("uint", 1)
            out.emit("add")
            places.store(out, counter, self.depth)
        self.hand_out(node.type, [(target.type, target) for target in targets])

    def hand_out(self, result: Type, outputs: Sequence[tuple[Type, Place]]) -> None:
        """Leave the result of one value that also holds what goes to each of these places."""
        out = self.out
        start = size = 0 if result is VOID else lane_count(result)
        for type_, target in outputs:
            out.emit("dup")
            out.pick(range(start, start + lane_count(type_)))
            self.copy_back(type_, target)
            start += lane_count(type_)
        if not size:
            out.emit("pop")
        elif outputs:
            out.pick(range(size))

    def _without_handle(self, type_: Type) -> Type:
        """Handles are numbered anew in each shader, so a texture is known by its width."""
        if not isinstance(handle := carrier(type_), Opaque):
            return type_
        if handle.family == "image":
            self.out.emit("image", "Size", handle.name, 0)
        elif handle.family in ("sampler", "texture"):
            self.out.emit("texture", "size", handle.name, ())
        else:
            self.out.emit("pop")
            self.out.constant("int", 0)
        self.out.pick((0,))
        return UINT

    def stash(self, node: Expression) -> _Cells:
        self.value(node)
        return self._kept(node.type)

    def _kept(self, type_: Type) -> _Cells:
        cells = self.out.allocate(len(kinds_of(type_, self.out.span)))
        self.out.emit("set", "local", cells)
        return cells

    def _load_all(self, values: Sequence[_Cells]) -> None:
        for cells in values:
            self.out.emit("load", "local", cells)

    def report_intersection(self, node: Call, builtin: Builtin, vendor: str) -> None:
        """A hit that is accepted shortens the ray."""
        out, (distance, _) = self.out, self.external_call(node, builtin)
        accepted = self._kept(node.type)
        limit = self.system_place(f"gl_RayTmax{vendor}", FLOAT, Storage.IN, node)
        places.load(out, limit)
        self._load_all([distance, accepted])
        out.emit("builtin", "mix", 3, 1)
        places.store(out, limit, self.depth)
        self._load_all([accepted])
