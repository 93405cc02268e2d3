"""FunctionOrderer: functions in an order that needs no prototypes and compresses well."""

from __future__ import annotations

from glslopt.passes.minify.base import ShorteningPass
from glslopt.passes.minify.runs import map_runs
from glslopt.passes.support.syntax import Statements
from glslopt.tree.nodes import Function, Statement


class FunctionOrderer(ShorteningPass):
    """Put the declarations first, and each function after those that it calls.

    float f(float); void main() { f(a); } float f(float x) {...}
    ->   float f(float x) {...} void main() { f(a); }

    With `by_likeness`, functions with like headers stand together, which suits a compressor.
    """

    def __init__(self, by_likeness: bool = False) -> None:
        self.by_likeness = by_likeness

    def rewrite_globals(self, statements: Statements) -> Statements:
        return map_runs(statements, self.ordered)

    def ordered(self, run: list[Statement]) -> list[Statement]:
        functions = [each for each in run if isinstance(each, Function)]
        waiting = {each.symbol: each for each in functions if each.body}
        result = [each for each in run if not isinstance(each, Function)]
        result += [each for each in functions if not each.body and each.symbol not in waiting]

        def place(function: Function) -> None:
            if waiting.pop(function.symbol, None):
                for callee in self.effects.callees(function):
                    if callee in waiting:
                        place(waiting[callee])
                result.append(function)

        order = list(waiting.values())
        if self.by_likeness:
            order.sort(key=lambda each: (each.name == "main", self.size_model.text_of([each])))
        for function in order:
            place(function)
        return result
