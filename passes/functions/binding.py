"""The Inliner's work on parameters: what stands for each in a copy of the body."""

from __future__ import annotations

from glslopt.analysis.effects import Effects
from glslopt.analysis.places import place_of
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import (
    contains,
    is_array,
    is_opaque,
)
from glslopt.passes.support.function_pass import Optimization
from glslopt.passes.support.syntax import (
    indices_of,
    root_symbol,
)
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Access, Call, Expression, Function, Statement
from glslopt.tree.symbols import Symbol

# A parameter's qualifiers that only limit what the function may do with it.
_UNMARKED = frozenset(
    {"const", "in", "out", "inout", "readonly", "writeonly", "restrict", *PRECISIONS}
)


class ParameterBinding(Optimization):
    def can_hold(self, symbol: Symbol) -> bool:
        type_ = symbol.type
        copyable = self.dialect.allows("120 | 300es") or not contains(type_, is_array)
        return (
            copyable
            and building.can_spell(type_)
            and not contains(type_, is_opaque)
            and self.precisions.can_declare(symbol.precision, type_)
        )

    def bind(
        self, call: Call, callee: Function
    ) -> tuple[dict[Symbol, Expression], list[Statement], list[Statement]] | None:
        """What stands for each parameter, and the statements that copy values in and back."""
        assert callee.symbol is not None and callee.body is not None
        places: dict[Symbol, Expression] = {}
        before: list[Statement] = []
        after: list[Statement] = []
        body, whole = self.effects.of(callee.body), self.effects.of(call)
        outputs = [
            root_symbol(a)
            for a, f in zip(call.arguments, callee.symbol.formals, strict=True)
            if f.direction != "in"
        ]
        for parameter, formal, argument in zip(
            callee.parameters, callee.symbol.formals, call.arguments, strict=True
        ):
            symbol = parameter.variable.symbol
            assert symbol is not None
            if self.protection.covers(symbol) or argument.type != symbol.type:
                return None
            # An index is evaluated once, at the call, so nothing in between may change it.
            indices = self.effects.of_all(indices_of(argument))
            is_steady = indices.pure and indices.reads.isdisjoint(whole.writes)
            if is_steady and self.can_stand_for(
                argument, symbol, formal.direction, call, body, outputs
            ):
                places[symbol] = nodes.with_access(argument, Access.READ)
                continue
            copy = building.temporary(symbol.name or "unused", symbol.type, symbol.precision)
            if not self.can_hold(copy) or (formal.direction != "in" and not is_steady):
                return None
            places[symbol] = building.reference(copy)
            value = (
                None
                if formal.direction == "out"
                else argument
                if formal.direction == "in"
                else nodes.with_access(argument, Access.READ)
            )
            before.append(self.declaration_of(copy, value))
            if formal.direction != "in":
                after.append(building.assign(argument, building.reference(copy)))
        return places, before, after

    def can_stand_for(
        self,
        argument: Expression,
        parameter: Symbol,
        direction: str,
        call: Call,
        body: Effects,
        outputs: list[Symbol | None],
    ) -> bool:
        """Whether the body can use the argument itself, and not be able to tell."""
        place = place_of(argument)
        if place is None:
            return False
        root = place.symbol
        if not self.is_marked_as(argument, parameter):
            return False
        if contains(argument.type, is_opaque):
            return parameter not in body.writes
        if not place.exact or root.constant or self.protection.covers(root):
            return False
        if direction == "in":
            unchanged = parameter not in body.writes and root not in self.effects.of(call).writes
            return unchanged and self.effects.of(argument).pure and root.storage.value != "out"
        arguments = self.effects.of_all(list(call.arguments))
        return root.is_local and outputs.count(root) == 1 and root not in arguments.writes

    def is_marked_as(self, argument: Expression, parameter: Symbol) -> bool:
        """Whether a use of the argument says all that a use of the parameter did."""
        root = root_symbol(argument)
        if root is None or parameter.qualifiers - _UNMARKED - root.qualifiers:
            return False
        return self.precisions.of(argument) == self.precisions.of_symbol(parameter)
