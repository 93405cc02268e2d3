"""The global variables that hold fixed values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from glslopt.language.block_layout import has_conditional_members
from glslopt.language.precision import PRECISIONS, AnyPrecision
from glslopt.language.types import Array, Numeric, Struct, Type, contains, innermost
from glslopt.passes.link.uniform_paths import Leaves, Path, leaves_of, parts_of, spell
from glslopt.tree import building, nodes
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import Declaration, Expression, Program, Qualifier, Statement, Variable
from glslopt.tree.symbols import Constancy, Storage, Symbol

_ARRAY_CONSTRUCTORS = "120 | 300es"


class Holders:
    """Each is declared just after its uniform, or in its place."""

    def __init__(self, program: Program, fixed: Mapping[Symbol, Leaves]) -> None:
        self.program, self.fixed = program, fixed
        self.replaced: set[Symbol] = set()
        self._names = FreshNames([program])
        self._made: dict[tuple[Symbol, Path], Symbol] = {}
        self._beside: dict[Symbol | None, list[tuple[Symbol, Expression | None]]] = {}
        found = list(program.walk())
        self._in_indices = {
            part.symbol
            for node in found
            for part in (node.index.walk() if isinstance(node, nodes.Index) else ())
            if isinstance(part, nodes.Reference)
        }
        hosted = [n for s in program.statements if nodes.is_hosted(s) for n in s.walk()]
        self.hosted = {node.symbol for node in hosted if isinstance(node, Variable)}

    def try_replacing(self, uniform: Symbol) -> None:
        """A plain uniform that is fixed as a whole gives its name and its place to its value."""
        if not uniform.block and uniform not in self.hosted and self.can_hold(uniform, ()):
            self.replaced.add(uniform)
            self.of(uniform, ())

    def can_construct(self, type_: Type) -> bool:
        has_arrays = self.program.dialect.allows(_ARRAY_CONSTRUCTORS)

        def is_awkward(part: Type) -> bool:
            lacks_constructor = isinstance(part, Array) and not has_arrays
            return (
                lacks_constructor or has_conditional_members(part) or not building.can_spell(part)
            )

        return not contains(type_, is_awkward)

    def can_hold(self, uniform: Symbol, path: Path) -> bool:
        type_ = _describe(uniform, path)[0]
        known = self.fixed[uniform]
        return self.can_construct(type_) and all(
            (*path, *rest) in known for rest, _ in leaves_of(type_)
        )

    def of(self, uniform: Symbol, path: Path) -> Symbol:
        if (uniform, path) not in self._made:
            type_, precision, words = _describe(uniform, path)
            value = self._value(uniform, path, type_)
            name = uniform.name
            if uniform not in self.replaced:
                name = self._names.like(spell(name, path or ("value",)))
            if path and self.program.dialect.es and precision in PRECISIONS:
                words |= {str(precision)}  # a struct may have been defined under another default
            holder = Symbol(name, type_, Storage.GLOBAL, precision, words, generated=True)
            holder.pinned, holder.has_alternatives = uniform.pinned, uniform.has_alternatives
            # An index that is out of range where it never runs would not compile as a constant.
            if uniform not in self._in_indices and not uniform.pinned:
                holder.qualifiers |= {"const"}
                holder.constant = Constancy(value, None, uniform.has_alternatives)
            self._made[uniform, path] = holder
            self._beside.setdefault(uniform, []).append((holder, value))
        return self._made[uniform, path]

    def index(self, uniform: Symbol, type_: Type, precision: AnyPrecision) -> Symbol:
        """A variable to keep an index in."""
        words = frozenset(
            {str(precision)}.intersection(PRECISIONS) if self.program.dialect.es else ()
        )
        name = self._names.like(f"{uniform.name}_index")
        symbol = Symbol(name, type_, Storage.GLOBAL, precision, words, generated=True)
        self._beside.setdefault(uniform, []).append((symbol, None))
        return symbol

    def _value(self, uniform: Symbol, path: Path, type_: Type) -> Expression:
        if isinstance(type_, Numeric):
            return building.literal(type_, self.fixed[uniform][path])
        parts = [self._value(uniform, (*path, step), part) for step, part in parts_of(type_)]
        return building.construct(type_, parts)

    def declare(self, node: Statement) -> list[Statement]:
        """A global statement, with the holders for what it declares."""
        if isinstance(node, nodes.InterfaceBlock):
            return [node, *[d for symbol in node.symbols for d in self._lines(symbol, node)]]
        if not isinstance(node, Declaration) or not any(
            variable.symbol in self._beside for variable in node.variables
        ):
            return [node]
        kept = tuple([each for each in node.variables if each.symbol not in self.replaced])
        rest = node.replace(variables=kept, qualifiers=node.qualifiers if kept else ())
        added = [line for each in node.variables for line in self._lines(each.symbol, node)]
        return [rest, *added] if kept or node.spec.members else [*added]

    def _lines(
        self, uniform: Symbol | None, after: Declaration | nodes.InterfaceBlock
    ) -> Iterator[Declaration]:
        for holder, value in self._beside.get(uniform, ()):
            words = [word for word in ("const", *PRECISIONS) if word in holder.qualifiers]
            if holder.has_alternatives and isinstance(
                after, Declaration
            ):  # each with its own precision
                written = [q.word for q in after.qualifiers if q.word in PRECISIONS]
                words = [word for word in words if word == "const"] + written
            variable = Variable(holder.name, building.dimensions_of(holder.type), value, holder)
            spec = building.type_spec(innermost(holder.type))
            line = Declaration(tuple(map(Qualifier, words)), spec, (variable,))
            yield line if nodes.is_hosted(after) else line.replace(span=after.span)


def _describe(uniform: Symbol, path: Path) -> tuple[Type, AnyPrecision, frozenset[str]]:
    """The type of a part, its precision, and that precision if it was written."""
    type_, precision, words = uniform.type, uniform.precision, uniform.qualifiers
    for step in path:
        if isinstance(type_, Struct) and (member := type_.find(str(step))):
            type_, precision, words = member.type, member.precision, member.qualifiers
        elif isinstance(type_, Array):
            type_ = type_.element
    return type_, precision, words.intersection(PRECISIONS)
