"""What cannot be done with a value whose kind the dialect can only store.

Under GL_EXT_shader_16bit_storage alone, a `float16_t` may be loaded, stored and converted. It may
not be computed with, held in a variable, or written as a literal. The checker reports such code,
and `Hazards` keeps the passes from making any.
"""

from __future__ import annotations

from collections.abc import Set

from glslopt.language.builtins.entries import Builtin
from glslopt.language.kinds import Kind
from glslopt.language.types import Numeric, Type, contains
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression, Node
from glslopt.tree.symbols import Storage

_MAY_HOLD = (Storage.UNIFORM, Storage.BUFFER)


def kind_in(type_: Type, kinds: Set[Kind]) -> Kind | None:
    """One of these kinds that the type is made of."""
    if isinstance(type_, Numeric):
        return type_.kind if type_.kind in kinds else None
    found: list[Kind] = []

    def is_wanted(part: Type) -> bool:
        found.extend([part.kind] if isinstance(part, Numeric) and part.kind in kinds else [])
        return bool(found)

    return found[0] if contains(type_, is_wanted) else None


def forbidden_use(node: Node, kinds: Set[Kind]) -> tuple[str, Kind] | None:
    """What this one node does that compilers refuse, and the kind that it does it to."""
    what, parts = _use(node)
    is_operator = isinstance(node, (nodes.Binary, nodes.Unary, nodes.Increment))
    for type_ in parts:
        # A minifloat has no operators either, but may be held and rearranged.
        if (kind := kind_in(type_, kinds)) and (is_operator or not kind.is_minifloat):
            return what, kind
    return None


def _use(node: Node) -> tuple[str, list[Type]]:
    match node:
        case nodes.Binary(op) | nodes.Unary(op) | nodes.Increment(op):
            return f"'{op}' on", _operand_types(node)
        case nodes.Assign() | nodes.Construct() if not isinstance(node.type, Numeric):
            return "a whole array or struct with", [node.type]
        case nodes.Construct() | nodes.Convert() if crossing := _crossing(node):
            return f"a conversion to {node.type} from", crossing
        case nodes.Construct(_, [_, _, *_]):
            return "a vector put together from parts, of", [node.type]
        case nodes.Swizzle(_, [_, _, *_]):
            return "a swizzle of", [node.type]
        case nodes.Index(Expression(type=Numeric())):
            return "an index into a vector of", [node.type]
        case nodes.Call(function=Builtin(by_reference=False)) if not node.name.startswith("coop"):
            return "an argument of", _operand_types(node)
        case nodes.Variable(symbol=symbol) if symbol and not symbol.block:
            is_block = getattr(symbol.type, "is_block", False) or symbol.storage in _MAY_HOLD
            return "a variable with", [] if is_block else [symbol.type]
    return "", []


def _crossing(node: Expression) -> list[Type]:
    """The operands that become 32-bit floats from integers, or the like."""
    to = node.type
    if not isinstance(to, Numeric) or to.kind.bits < 32:
        return []
    return [t for t in _operand_types(node) if isinstance(t, Numeric) and not _are_alike(t, to)]


def _are_alike(first: Numeric, second: Numeric) -> bool:
    return first.is_integer == second.is_integer and first.is_floating == second.is_floating


def _operand_types(node: Node) -> list[Type]:
    """As written: an implicit conversion does not make an operand acceptable."""
    operands = [each for each in node.children() if isinstance(each, Expression)]
    return [(each.operand if isinstance(each, nodes.Convert) else each).type for each in operands]


def is_unspecified_use(node: Node, kinds: Set[Kind]) -> bool:
    """Whether the extensions leave it out, though glslang may take it. No pass makes one."""
    if isinstance(node, (nodes.Constant, nodes.Ternary, nodes.InitializerList)):
        return kind_in(node.type, kinds) is not None
    if isinstance(node, nodes.Assign) and node.op != "=":
        return any(kind_in(type_, kinds) for type_ in _operand_types(node))
    if not isinstance(node, (nodes.Construct, nodes.Convert)):
        return False
    types = [node.type, *[each.type for each in node.children() if isinstance(each, Expression)]]
    if not any(isinstance(type_, Numeric) and type_.kind in kinds for type_ in types):
        return False
    match types:
        case [Numeric() as to, Numeric() as given]:  # only to and from 32 bits, lane for lane
            is_plain = to.size == given.size and 32 in (to.kind.bits, given.kind.bits)
            return not (is_plain and _are_alike(to, given))
    return True
