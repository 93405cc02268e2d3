"""When the copies of a function are worth their text. Drivers inline whatever is left."""

from __future__ import annotations

from glslopt.analysis.constants import is_constant
from glslopt.analysis.cost import CostModel
from glslopt.analysis.folding import folded_share
from glslopt.analysis.protection import outside_expressions
from glslopt.tree import nodes
from glslopt.tree.comparing import same_shape
from glslopt.tree.nodes import Call, Expression, Function

# In nodes.
_LARGEST_WRAPPER = 16
_GROWTH_WITH_OUTPUTS = 160
_GROWTH_WITH_FOLDING = 900

_WORTHWHILE = 0.25  # the share of a copy's work that has to fold


def copies_pay(
    call: Call, callee: Function, caller: Function, size: int, copies: int, cost: CostModel
) -> bool:
    """Whether to inline this call, if that leaves `copies` more bodies of this size."""
    assert callee.body is not None
    if size <= _LARGEST_WRAPPER and _operation_count(callee) <= 1:
        return True
    # No pass can follow a value through an `out` parameter.
    if has_outputs(callee) and size * copies <= _GROWTH_WITH_OUTPUTS:
        return True
    if size * copies <= _GROWTH_WITH_FOLDING and _repeats_a_test(callee, caller):
        return True
    given = zip(callee.parameters, call.arguments, strict=True)
    fixed = [p.variable.symbol for p, a in given if p.variable.symbol and is_constant(a)]
    share = folded_share(callee.body, fixed, cost) if fixed else 0
    return share >= _WORTHWHILE and size * (1 - share) * copies <= _GROWTH_WITH_FOLDING


def has_outputs(function: Function) -> bool:
    assert function.symbol is not None
    return any(formal.direction != "in" for formal in function.symbol.formals)


def _operation_count(function: Function) -> int:
    return sum(isinstance(part, (nodes.Binary, Call, nodes.Ternary)) for part in function.walk())


def _repeats_a_test(callee: Function, caller: Function) -> bool:
    """A branch within one on the same condition folds here, and drivers often miss that."""
    inner = _conditions(callee)
    outer = _conditions(caller) if inner else []
    return any(same_shape(first, second) for first in inner for second in outer)


def _conditions(function: Function) -> list[Expression]:
    return [part.condition for part in outside_expressions(function) if isinstance(part, nodes.If)]
