"""Precision in GLSL ES and Vulkan, and the guard that every substitution goes through.

An operation runs at the highest precision among its operands. A literal has none, so `m + k` with
`const highp float k` is computed at highp, and `m + 4096.5` at the precision of `m`.
"""

from __future__ import annotations

from collections.abc import Sequence

from glslopt.analysis.constants import is_constant, operands_of
from glslopt.analysis.storage_only import kind_in
from glslopt.language.builtins.entries import Builtin, Follows
from glslopt.language.dialect import Dialect
from glslopt.language.explicit_types import maybe_storage_only_kinds
from glslopt.language.precision import (
    PRECISIONS,
    AnyPrecision,
    OpenPrecision,
    Precision,
    at_least,
    highest,
)
from glslopt.language.types import Numeric, Struct, Type, innermost
from glslopt.language.typing_rules import SHIFTS
from glslopt.tree import nodes
from glslopt.tree.nodes import Expression
from glslopt.tree.symbols import Symbol

_OPTIONAL_HIGH = OpenPrecision.between(Precision.MEDIUM, Precision.HIGH, "the device")


def has_precision(type_: Type) -> bool:
    base = innermost(type_)
    return isinstance(base, Numeric) and base.kind.has_precision


def deciding_operands(node: Expression) -> Sequence[Expression]:
    """The operands whose highest precision an operation runs at. Moving a value has none."""
    match node:
        case nodes.Binary():
            return (node.left,) if node.op in SHIFTS else (node.left, node.right)
        case nodes.Assign():
            return () if node.op in ("=", "<<=", ">>=") else (node.target, node.value)
        case nodes.Ternary():
            return node.then, node.otherwise
        case nodes.Call(function=Builtin() as builtin):
            return node.arguments[:1] if _follows_first(builtin) else node.arguments
        case nodes.Unary() | nodes.Convert() | nodes.Construct() if has_precision(node.type):
            return operands_of(node)
    return ()


def _follows_first(builtin: Builtin) -> bool:
    takes_handle = bool(builtin.formals) and not isinstance(builtin.formals[0].type, Numeric)
    return takes_handle or builtin.precision is Follows.FIRST


class Precisions:
    """Answers for one function. Where precision has no meaning, every answer is None or yes."""

    def __init__(
        self, dialect: Dialect, matters: bool, defaults: tuple[AnyPrecision, AnyPrecision]
    ) -> None:
        self.matters = matters
        self._dialect = dialect
        self._defaults = defaults
        self._storage_only = maybe_storage_only_kinds(dialect)
        self._known: dict[Expression, AnyPrecision] = {}
        # These devices may lack highp, and then their built-in variables do too.
        self._highp_is_optional = dialect.allows("100-100es frag")

    def of_symbol(self, symbol: Symbol) -> AnyPrecision:
        if not self.matters or symbol.precision is None:
            return None
        if symbol.has_alternatives:
            return OpenPrecision.between(Precision.LOW, Precision.HIGH, symbol.name)
        return self._as_provided(symbol.precision) if symbol.builtin else symbol.precision

    def _as_provided(self, precision: AnyPrecision) -> AnyPrecision:
        return (
            _OPTIONAL_HIGH if self._highp_is_optional and precision is Precision.HIGH else precision
        )

    def of(self, node: Expression) -> AnyPrecision:
        """The precision that an expression brings to the operation around it."""
        if not self.matters or type(node) is nodes.Constant:
            return None
        if node not in self._known:
            self._known[node] = self._work_out(node)
        return self._known[node]

    def _work_out(self, node: Expression) -> AnyPrecision:
        match node:
            case nodes.Reference():
                return self.of_symbol(node.symbol) if node.symbol else None
            case nodes.Swizzle() | nodes.Index():
                return self.of(node.base)
            case nodes.Member(base=Expression(type=Struct() as struct)):
                found = struct.find(node.name)
                precision = found.precision if found else None
                return self._as_provided(precision) if struct.name.startswith("gl_") else precision
            case nodes.Assign() | nodes.Increment():
                return self.of(node.target)
            case nodes.Comma():
                return self.of(node.right)
            case _ if not has_precision(node.type):
                return None
            case nodes.Call(function=Builtin(precision=Precision() as fixed)):
                if fixed is Precision.HIGH or self._dialect.es or self._dialect.maybe_es:
                    return fixed  # only ES declares `findLSB` lowp, or `unpackHalf2x16` mediump
            case nodes.Call(function=Builtin(precision=Follows.FIRST)):
                return self.of(node.arguments[0])
            case nodes.Call(function=function) if function and not isinstance(function, Builtin):
                return function.precision
        return self.evaluated_at(node)

    def evaluated_at(self, node: Expression) -> AnyPrecision:
        """None when the operands have none, and it is left to what uses the result."""
        if not self.matters:
            return None
        return highest([self.of(operand) for operand in deciding_operands(node)])

    def same(self, old: Expression, new: Expression) -> bool:
        return self.of(old) == self.of(new)

    def is_inherited(self, node: Expression) -> bool:
        """Whether an expression such as `float(flag) * 0.3` takes its precision from its place."""
        return (
            self.matters
            and has_precision(node.type)
            and not self.of(node)
            and not is_constant(node)
        )

    def permitted(
        self,
        node: Expression,
        old: Sequence[Expression],
        new: Sequence[Expression],
        may_rise: bool = False,
    ) -> Sequence[Expression]:
        """The guard: the new operands for a node, less those that would change its precision."""
        deciding = deciding_operands(node) if self.matters else ()
        if not deciding:
            return new
        before = self.evaluated_at(node)
        if before is None:  # as in `1 << n`, where some drivers then go by the other operands
            deciding, before = old, highest(map(self.of, old))
        after = [now for was, now in zip(old, new, strict=True) if was in deciding]
        precision = highest([self.of(operand) for operand in after])
        if precision == before or (may_rise and at_least(precision, before)):
            return new
        if all(is_constant(operand) and self.of(operand) is None for operand in new):
            return new  # a compiler folds these at full precision; the guard one level up decides
        return [
            now if was not in deciding or self.same(was, now) else was
            for was, now in zip(old, new, strict=True)
        ]

    def default_for(self, type_: Type) -> AnyPrecision:
        base = innermost(type_)
        return self._defaults[not (isinstance(base, Numeric) and base.kind == "float")]

    def can_declare(self, precision: AnyPrecision, type_: Type) -> bool:
        """Whether a new variable can be given exactly this precision here."""
        if self._storage_only and kind_in(type_, self._storage_only):
            return False
        if not self.matters or not has_precision(type_):
            return True
        if precision is not None and precision == self.default_for(type_):
            return True
        return precision in PRECISIONS and not self._dialect.maybe_es  # GLSL 1.10 has no such words

    def for_temporary(self, node: Expression) -> tuple[bool, AnyPrecision]:
        """Whether a new variable can hold the expression without loss, and its precision if so."""
        if not self.matters or not has_precision(node.type):
            return self.can_declare(None, node.type), None
        precision, default = self.of(node), self.default_for(node.type)
        if self.can_declare(precision, node.type):
            return True, precision
        return precision is not None and at_least(default, precision), default

    def qualifiers(self, precision: AnyPrecision, type_: Type) -> tuple[nodes.Qualifier, ...]:
        if not self.matters or precision in (None, self.default_for(type_)):
            return ()
        return (nodes.Qualifier(str(precision)),)
