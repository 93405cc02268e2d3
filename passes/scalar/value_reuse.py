"""The Propagator's work on expressions: replacing each by what already has its value."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import Factory, define

from glslopt.analysis.constants import operands_of
from glslopt.analysis.lanes import is_lanewise, size
from glslopt.analysis.numbering import Numbering
from glslopt.analysis.places import Place, expression_for, place_of
from glslopt.analysis.value_numbers import Numbers
from glslopt.language.types import BOOL, Numeric, Pointer, Struct
from glslopt.passes.scalar.constant_folder import as_literal
from glslopt.passes.support.function_pass import (
    Optimization,
)
from glslopt.passes.support.temporaries import name_for
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Statement
from glslopt.tree.symbols import Storage, Symbol

_COPIES = (Storage.LOCAL, Storage.PARAMETER, Storage.GLOBAL, Storage.OUT)
_LEAST_SAVING = 2  # in operations, for which a value gets a variable
_REACH = 8  # how many statements a value is kept for, for each operation in it


@define(eq=False)
class Sighting:
    """Where a value was first computed, in case it is needed again."""

    node: Expression
    numbers: Numbers
    position: int  # of the statement that last needed it
    saving: int = 0  # the work of its repeats so far
    symbol: Symbol | None = None  # the temporary, once it is


@define(eq=False)
class Slot:
    """A statement, which temporaries can still be put in front of while its block is open."""

    statement: Statement | None
    sightings: list[Sighting] = Factory(list)


class ValueReuse(Optimization):
    def start_function(self) -> None:
        self.numbering = Numbering(self.effects, self.precisions, self.protection, self.cost)
        self.state = self.numbering.state
        self.available: dict[int, Sighting] = {}  # by the number of each lane
        self.truths: dict[int, bool] = {}  # conditions that the branches around have decided
        self.slot: Slot | None = None  # where a temporary may go, if the code surely runs
        self.plain_indices = self.dialect.allows("100-100es")
        self.only_constants = False
        self.position = 0  # of the statement, in the order of the text
        self.declared: nodes.Variable | None = None  # by that statement

    def target(self, node: Expression) -> Expression:
        """A place that is written, or passed as itself: only its indices are values."""
        if not isinstance(node, nodes.Accessor):
            return node
        old = operands_of(node)
        new = [self.target(old[0]), *map(self.index, old[1:])]
        return node if new == old else self.with_operands(node, old, new)

    def index(self, node: Expression) -> Expression:
        outer, self.only_constants = self.only_constants, self.only_constants or self.plain_indices
        result = self.value(node)
        self.only_constants = outer
        return result

    def value(self, node: Expression) -> Expression:
        if type(node) is nodes.Constant:
            return node
        known = self.known(node)
        if known is not None:
            return known
        if not node.child_fields or not (old := operands_of(node)):
            return node
        new = self.operands(node, old)
        result = node if new == old else self.with_operands(node, old, new)
        numbers, cost, constant = self.numbering.of(node)
        if self.slot and cost and not constant and not self.only_constants and _does_work(node):
            sighting = Sighting(result, numbers, self.position)
            self.slot.sightings.append(sighting)
            for number in numbers:
                earlier = self.available.get(number)
                if earlier is None or not self.is_near(earlier, cost):
                    self.available[number] = sighting
        return result

    def operands(self, node: Expression, old: list[Expression]) -> list[Expression]:
        if type(node) is nodes.Binary and not nodes.short_circuits(node):
            return [self.value(node.left), self.value(node.right)]
        if isinstance(node, nodes.Index):
            return [self.value(old[0]), self.index(old[1])]
        if isinstance(node, nodes.Swizzle) and place_of(old[0]):
            return [self.target(old[0])]  # the lanes that matter have been looked up already
        if isinstance(node, (nodes.Assign, nodes.Increment, nodes.Length)):
            return [self.target(old[0]), *map(self.value, old[1:])]
        if isinstance(node, nodes.Call) and node.function and node.function.formals:
            by_reference = getattr(node.function, "by_reference", False)
            return [
                self.value(argument)
                if formal.direction == "in" and (i or not by_reference)
                else self.target(argument)
                for i, (formal, argument) in enumerate(zip(node.function.formals, old, strict=True))
            ]
        if not nodes.short_circuits(node):
            return [self.value(operand) for operand in old]
        first = self.value(old[0])
        slot, self.slot = self.slot, None
        others = [self.value(operand) for operand in old[1:]]
        self.slot = slot
        return [first, *others]

    def known(self, node: Expression) -> Expression | None:
        """A literal, a variable or a temporary that has this expression's value."""
        numbers, cost, constant = self.numbering.of(node)
        type_ = node.type
        if constant or not isinstance(type_, (Numeric, Struct, Pointer)):
            return None
        place = place_of(node) if not cost else None
        value = self.state.value(numbers) if isinstance(type_, Numeric) else None
        if value is None and type_ is BOOL and numbers[0] in self.truths:
            value = (self.truths[numbers[0]],)
        found: Expression | None = None
        if value is not None and (cost or place is None or len(set(value)) == 1):
            found = as_literal(node, value)
        elif self.only_constants or (value is not None and place is None):
            return None
        elif cost:
            found = self.held(node, numbers, None) or self.shared(node, numbers)
            found = found or self.partly_known(node, numbers)
        elif place and place.exact and place.symbol.storage in _COPIES:
            found = self.held(node, numbers, place)
        if found is None or found is node:
            return None
        return found if (place and not place.indices) or self.effects.of(node).droppable else None

    def held(self, node: Expression, numbers: Numbers, place: Place | None) -> Expression | None:
        """The first variable to have got this value, if that is not the one that `node` reads."""
        other_precision = None
        for symbol, lanes in self.state.holders(numbers):
            if place and symbol is place.symbol:
                # Reading one lane for all lets `vec3 t = vec3(a * b)` shrink to a float.
                if size(node) > 1 and len(set(numbers)) == 1 and len(set(place.lanes)) > 1:
                    return building.spread(building.swizzle(node, [0]), _numeric(node))
                break
            if symbol.storage is Storage.OUT or not self.numbering.tracks(symbol):
                continue
            # `color` reads better than `lights[2].color`, so the user's copy of that stays.
            if place and not isinstance(symbol.type, Numeric) and not place.symbol.generated:
                if symbol.type != place.symbol.type:
                    continue
            found = expression_for(symbol, lanes, node.type, _alphabet(node))
            # And `uv` than `coordinates.xy`.
            if not node.child_fields and size(node) > 1 and isinstance(found, nodes.Swizzle):
                continue
            if found is not None and self.precisions.same(node, found):
                return found
            other_precision = other_precision or found
        return other_precision

    def partly_known(self, node: Expression, numbers: Numbers) -> Expression | None:
        """`v * vec3(2.0, 2.0, 1.0)` is `vec3(v.xy * 2.0, v.z)`."""
        if not is_lanewise(node):
            return None
        operands = [(operand, self.numbering.of(operand)) for operand in operands_of(node)]
        for operand, known in operands:
            if known.numbers == numbers and operand.type is node.type:
                return operand
        passed = [number for _, known in operands if not known.cost for number in known.numbers]
        if not self.state.has_constant(numbers) and set(numbers).isdisjoint(passed):
            return None
        parts: list[Expression | None] = []
        for lane, number in enumerate(numbers):
            value = self.state.value((number,))
            part = value and building.literal(_numeric(node).scalar, value)
            for operand, known in operands:
                if not part and not known.cost and known.numbers[lane : lane + 1] == (number,):
                    part = self.lanes.select(operand, [lane])
            parts.append(part or None)
        needed = [lane for lane, part in enumerate(parts) if part is None]
        if not 0 < len(needed) < len(parts) or needed[-1] - needed[0] >= len(needed):
            return None
        parts[needed[0]] = narrow = self.lanes.select(node, needed)
        result = building.construct(node.type, filter(None, parts), node.span)
        is_less = self.cost.of(narrow) < self.numbering.of(node).cost
        return result if is_less and self.precisions.same(node, result) else None

    def is_near(self, sighting: Sighting, cost: int) -> bool:
        """Whether a value of this cost is worth a register all the way to this statement."""
        return self.position - sighting.position <= cost * _REACH

    def is_worth_sharing(self, sighting: Sighting, cost: int) -> bool:
        """Count one more repeat. Those that were passed over get the variable in the next run."""
        if not self.is_near(sighting, cost):
            return False
        sighting.position, sighting.saving = self.position, sighting.saving + cost
        return sighting.saving >= _LEAST_SAVING

    def shared(self, node: Expression, numbers: Numbers) -> Expression | None:
        sighting = self.available.get(numbers[0])
        if sighting is None or not set(numbers) <= set(sighting.numbers):
            return None
        first = sighting.node
        if not self.is_worth_sharing(sighting, self.numbering.of(node).cost):
            return None
        if not (size(first) and size(node)) and (sighting.numbers, first.type) != (
            numbers,
            node.type,
        ):
            return None
        if sighting.symbol is None:
            fits, precision = self.precisions.for_temporary(first)
            if (
                not fits
                or not isinstance(first.type, Numeric)
                or not self.effects.of(first).droppable
            ):
                return None
            name = name_for(first)
            if self.declared and self.declared.initializer is node and first.type is node.type:
                name = self.declared.name  # which is about to become a mere copy
            sighting.symbol = building.temporary(name, first.type, precision)
        whole = building.reference(sighting.symbol)
        lanes: Sequence[int] = [sighting.numbers.index(number) for number in numbers]
        return (
            whole
            if sighting.numbers == numbers
            else building.swizzle(whole, lanes, _alphabet(node))
        )


def _numeric(node: Expression) -> Numeric:
    assert isinstance(node.type, Numeric)
    return node.type


def _alphabet(node: Expression) -> str:
    return node.alphabet if isinstance(node, nodes.Swizzle) else "xyzw"


def _does_work(node: Expression) -> bool:
    """Whether it is an operation that is worth a variable. A GPU negates an operand for free."""
    if isinstance(node, nodes.Unary):
        return place_of(node.operand) is None or size(node) != 1
    return isinstance(node, (nodes.Binary, nodes.Call, nodes.Ternary))
