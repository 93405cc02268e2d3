"""ShortInliner: the Inliner, for the functions that cost more text than they save."""

from __future__ import annotations

from collections import Counter

from glslopt.analysis.jumps import escapes
from glslopt.language.operators import BINARY_PRECEDENCE
from glslopt.language.types import BOOL
from glslopt.passes.functions.inliner import Inliner
from glslopt.passes.functions.returns import ReturnLowering
from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.support.syntax import Statements
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Call, Function, Statement
from glslopt.tree.symbols import Symbol

_TEMPORARY = len("T a=;")
_FACTOR = BINARY_PRECEDENCE["*"]


class ShortInliner(ShorteningPass, Inliner):
    """Inline a function that is called once, or whose copies are shorter than it and its calls.

    float ball(vec3 p, float r) { return length(p) - r; }  min(ball(p, 1.0), ball(q, s))
    ->   min(length(p) - 1.0, length(q) - s)
    """

    def rewrite_globals(self, statements: Statements) -> Statements:
        self.sites: dict[object, list[Call]] = {}
        for definitions in self.effects.definitions.values():
            for definition in definitions:
                if self.effects.callees(definition):
                    for node in definition.walk():
                        if type(node) is Call:
                            self.sites.setdefault(node.function, []).append(node)
        self.verdicts: dict[Function, bool] = {}
        return super().rewrite_globals(statements)

    def callee_of(self, call: Call) -> Function | None:
        definitions = self.effects.definitions.get(call.function)  # type: ignore[arg-type]
        if not definitions:
            return None
        callee = self.done.get(definitions[0], definitions[0])
        assert isinstance(callee, Function)
        if callee not in self.verdicts:
            self.verdicts[callee] = self.is_shorter(callee)
        return super().callee_of(call) if self.verdicts[callee] else None

    def pays(self, call: Call, callee: Function, copies: int) -> bool:
        return True  # `is_shorter` has judged

    def is_shorter(self, callee: Function) -> bool:
        assert callee.symbol is not None and callee.body is not None
        if nodes.is_hosted(callee) or not self.program.require_interface(self).may_drop(
            callee.symbol
        ):
            return False
        calls = self.sites.get(callee.symbol, [])
        if len(calls) < 2:
            return True
        uses = Counter([n.symbol for n in callee.body.walk() if type(n) is nodes.Reference])
        written = self.effects.of(callee.body).writes
        match callee.body.statements:
            case [nodes.Return(nodes.Expression() as value)]:
                body = self.size_model.width(value) + isinstance(
                    value, (nodes.Binary, nodes.Ternary)
                )
            case statements:
                body = self.size_model.length(*statements)
        growth = 0
        for call in calls:
            growth += body - self.size_model.width(call)
            for parameter, argument in zip(callee.parameters, call.arguments, strict=True):
                symbol, width = parameter.variable.symbol, self.size_model.width(argument)
                assert symbol is not None
                in_place = uses[symbol] * (self.size_model.width(argument, _FACTOR) - 1)
                is_copied = symbol in written and not symbol.qualifiers & {"out", "inout"}
                growth += width + _TEMPORARY if is_copied else min(in_place, width + _TEMPORARY)
        return growth < self.size_model.length(callee)

    def inline(
        self, call: Call, target: Symbol | None
    ) -> tuple[list[Statement], Symbol | None] | None:
        callee = self.callee_of(call)
        if callee and callee.body and escapes(callee.body, (nodes.Return,)):
            lowering = ReturnLowering(None, building.temporary("done", BOOL, None))
            lowering.lower(callee.body.statements)
            if lowering.needs_flag:
                return None
        return super().inline(call, target)
