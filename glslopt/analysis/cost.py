"""What code costs. Time is counted in scalar operations as written, and moving data is free."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from glslopt.language.builtins.entries import Builtin
from glslopt.language.types import Numeric, Opaque, Type, lane_count
from glslopt.language.values import is_linear_product
from glslopt.tree import nodes
from glslopt.tree.nodes import Function, Node, Program
from glslopt.tree.symbols import FunctionSymbol

TEXTURE_READ = 16  # what a pass should take one to be worth
CALL = 8  # and a call of the shader's own function
_SLOW = 4
_PER_LANE = {
    **dict.fromkeys(("mix", "clamp", "cross"), 2),
    "reflect": 3,
    "refract": 5,
    "smoothstep": 6,
    **dict.fromkeys(
        ("mod", "pow", "exp", "exp2", "log", "log2", "sqrt", "inversesqrt", "inverse"), _SLOW
    ),
    **{
        f"{a}{name}{h}": _SLOW
        for name in ("sin", "cos", "tan")
        for a in ("", "a")
        for h in ("", "h")
    },
}
_NO_TEXELS = ("atomic", "scene", "query", "hit")
_WITH_ROOT = {"length": 1, "distance": 2, "normalize": 2}


class Cost(NamedTuple):
    operations: int = 0
    texture_reads: int = 0


def is_texture_read(node: Node) -> bool:
    if not (isinstance(node, nodes.Call) and isinstance(node.function, Builtin) and node.arguments):
        return False
    handle = node.arguments[0].type
    is_query = any(word in node.name for word in ("Size", "Query", "Samples", "Store"))
    return isinstance(handle, Opaque) and handle.family not in _NO_TEXELS and not is_query


def is_own_call(node: Node) -> bool:
    return isinstance(node, nodes.Call) and isinstance(node.function, FunctionSymbol)


def is_fused(node: Node, parent: Node) -> bool:
    """Whether it is a product that a GPU does for free as part of the sum that it is in."""
    if not (isinstance(node, nodes.Binary) and node.op == "*"):
        return False
    left, right = node.left.type, node.right.type
    if not (isinstance(left, Numeric) and isinstance(right, Numeric)):
        return False
    is_sum = isinstance(parent, (nodes.Binary, nodes.Assign)) and parent.op[0] in "+-"
    return is_sum and left.is_floating and not is_linear_product(left, right)


def own_cost(node: Node) -> int:
    """Of one operation, without its operands. A call of the shader's own function is 0."""
    if isinstance(node, nodes.Binary):
        return _operator_cost(node.op, node.left.type, node.right.type, node.type)
    if isinstance(node, nodes.Assign):
        op = node.op[:-1]
        return _operator_cost(op, node.target.type, node.value.type, node.type) if op else 0
    if isinstance(node, (nodes.Unary, nodes.Increment)):
        return lane_count(node.type)
    if not (isinstance(node, nodes.Call) and isinstance(node.function, Builtin)):
        return 0
    if is_texture_read(node):
        return TEXTURE_READ
    widest = max(lane_count(each.type) for each in (node, *node.arguments[:1]))
    if node.name in _WITH_ROOT:
        return widest * _WITH_ROOT[node.name] + _SLOW
    return widest * _PER_LANE.get(node.name, 1)


def _operator_cost(op: str, left: Type, right: Type, result: Type) -> int:
    if op == "*" and isinstance(left, Numeric) and isinstance(right, Numeric):
        if is_linear_product(left, right):
            return lane_count(result) * right.rows
    return lane_count(left if op in ("==", "!=") else result) * (_SLOW if op in ("/", "%") else 1)


class CostModel(Protocol):
    """The judge of whether a rewrite pays. One measures time, and another size."""

    def of(self, node: Node) -> int:
        """Of an expression or a statement, with all that is in it."""

    def own(self, node: Node) -> int:
        """Of one operation, without its operands."""


class OperationCount:
    def of(self, node: Node) -> int:
        return sum(map(own_cost, node.walk()))

    def own(self, node: Node) -> int:
        return own_cost(node)


def program_cost(program: Program) -> Cost:
    """From `main`, or of every function when there is none."""
    statements = list(nodes.flatten(program.statements))
    functions = {s.symbol: s for s in statements if isinstance(s, Function) and s.body}
    known: dict[Node, Cost] = {}

    def cost_of(root: Node) -> Cost:
        if root not in known:
            operations = reads = 0
            for node in root.walk():
                callee = node.function if isinstance(node, nodes.Call) else None
                if isinstance(callee, FunctionSymbol) and callee in functions:
                    inner = cost_of(functions[callee])
                    operations, reads = operations + inner.operations, reads + inner.texture_reads
                elif is_texture_read(node):
                    reads += 1
                else:
                    operations += own_cost(node)
            known[root] = Cost(operations, reads)
        return known[root]

    entries = [f for f in functions.values() if f.name == "main"] or list(functions.values())
    costs = [cost_of(s) for s in statements if isinstance(s, nodes.Declaration) or s in entries]
    return Cost(sum(c.operations for c in costs), sum(c.texture_reads for c in costs))
