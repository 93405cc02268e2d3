"""Specializer: variables with fixed values in place of uniforms, or of parts of them."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import reduce

from glslopt.analysis.constants import fixed_integer
from glslopt.analysis.effects import EffectAnalysis
from glslopt.analysis.precision import Precisions
from glslopt.language.types import BOOL, Array, Numeric, Struct, Type
from glslopt.passes.link.fixed_numbers import Uniforms
from glslopt.passes.link.fixed_variables import Holders
from glslopt.passes.link.uniform_paths import Path, fixed_leaves, parts_of, spell
from glslopt.passes.support.syntax import map_flat
from glslopt.tree import building, nodes
from glslopt.tree.nodes import Expression, Node, Program, Statement
from glslopt.tree.source import GlslError
from glslopt.tree.symbols import Symbol
from glslopt.tree.visitor import Remove, Transformer

Step = str | int | Expression  # a member, a constant index, or an index known only at run time


class CannotFix(GlslError):
    """A fixed value is read in a way that GLSL gives no means to replace."""


class Specializer(Transformer):
    """Replace every read of what is fixed, so that the host need not set it.

    gain=2:    uniform float gain;   ->   const float gain = 2.0;
    w[1]=0.5:  w[1] + w[i]           ->   w_1 + (i == 1 ? w_1 : w[i])

    The values are variables, as a literal would not have the uniform's precision. A block, an array
    or a struct that is fixed only in part keeps its declaration, so nothing moves.
    """

    def __init__(
        self, uniforms: Uniforms, keep: Sequence[str] = (), keep_interface: bool = False
    ) -> None:
        self.uniforms, self.keep, self.keep_interface = uniforms, keep, keep_interface

    def run(self, program: Program) -> Program:
        program.require_resolved(self)
        self.fixed = fixed_leaves(program, self.uniforms)
        return super().run(program) if self.fixed else program

    def start(self, program: Program) -> None:
        self.effects = EffectAnalysis(program)
        self.precisions = Precisions(program.dialect, program.dialect.has_precision, (None, None))
        self.holders = Holders(program, self.fixed)
        for symbol in self.fixed:
            stays = self.keep_interface or any(fnmatchcase(symbol.name, g) for g in self.keep)
            if not (stays or "location" in symbol.layout):  # which the host sets by number
                self.holders.try_replacing(symbol)
        for statement in nodes.flatten(program.statements):
            self.check_reach(statement, program)

    def check_reach(self, statement: Statement, program: Program) -> None:
        for node in statement.walk():
            symbol = node.symbol if isinstance(node, (nodes.Reference, nodes.Variable)) else None
            if symbol in self.fixed and symbol and symbol not in self.holders.replaced:
                is_hosted = nodes.is_hosted(statement) and isinstance(node, nodes.Reference)
                is_exposed = symbol.name in program.reserved and symbol not in self.holders.hosted
                if is_hosted or is_exposed or symbol.pinned:
                    message = f"cannot fix '{symbol.name}': code that stays as written may read it"
                    raise GlslError.at(node.span, message)

    def finish(self, program: Program) -> Program:
        statements = map_flat(program.statements, self.holders.declare)
        return program.replace(statements=statements, interface=None)

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if isinstance(node, nodes.Length) and isinstance(node.base.type, Array):
            root = nodes.root_of(node.base)
            if root and root.symbol in self.fixed and root.symbol not in self.holders.replaced:
                return node  # which reads no value
        if not isinstance(node, (nodes.Reference, nodes.Member, nodes.Index)):
            return super().rewrite(node)
        chain: list[nodes.Member | nodes.Index] = []
        root_node: Expression = node
        while isinstance(root_node, (nodes.Member, nodes.Index)):
            if not isinstance(root_node.base.type, (Array, Struct)):
                break
            chain.insert(0, root_node)
            root_node = root_node.base
        symbol = root_node.symbol if isinstance(root_node, nodes.Reference) else None
        if symbol is None or symbol not in self.fixed:
            return super().rewrite(node)
        steps = [e.name if isinstance(e, nodes.Member) else self.index(e.index) for e in chain]
        return self.read(symbol, steps, node)

    def index(self, node: Expression) -> Step:
        known = fixed_integer(node)
        return self.transform(node) if known is None else known

    def read(self, symbol: Symbol, steps: list[Step], node: Expression) -> Expression:
        """An index may be needed several times, so one with effects is stored first."""
        stores: list[Expression] = []
        if self.matches(symbol, steps) and self.held_prefix(symbol, steps) is None:
            for at, step in enumerate(steps):
                if isinstance(step, Expression) and not self.effects.of(step).droppable:
                    index = self.holders.index(symbol, step.type, self.precisions.of(step))
                    steps[at] = building.reference(index)
                    stores.append(building.assign(building.reference(index), step).expression)
        value = self.value(symbol, steps, node.type, node)
        for store in reversed(stores):
            value = nodes.Comma(store, value, type=value.type)
        return value.replace(span=node.span)

    def matches(self, symbol: Symbol, steps: Sequence[Step]) -> list[Path]:
        """The fixed leaves that a place may be or hold."""
        return [
            path
            for path in self.fixed[symbol]
            if all(isinstance(a, Expression) or a == b for a, b in zip(steps, path, strict=False))
        ]

    def held_prefix(self, symbol: Symbol, steps: Sequence[Step]) -> Path | None:
        """The start of the steps, if one variable can stand for all that it leads to."""
        if symbol in self.holders.replaced:
            return ()
        path: Path = ()
        for step in steps:
            if isinstance(step, Expression):
                break
            path += (step,)
        return path if self.holders.can_hold(symbol, path) else None

    def value(self, symbol: Symbol, steps: Sequence[Step], type_: Type, at: Node) -> Expression:
        if (prefix := self.held_prefix(symbol, steps)) is not None:
            return _place(self.holders.of(symbol, prefix), steps[len(prefix) :])
        paths, original = self.matches(symbol, steps), _place(symbol, steps)
        if not paths:
            return original
        if isinstance(type_, Numeric):
            return self.choice(symbol, steps, paths, original)
        if not self.holders.can_construct(type_):
            name = spell(symbol.name, paths[0])
            raise CannotFix.at(at.span, f"cannot fix '{name}': here it is used within a {type_}")
        parts = [self.value(symbol, [*steps, step], part, at) for step, part in parts_of(type_)]
        return building.construct(type_, parts)

    def choice(
        self, symbol: Symbol, steps: Sequence[Step], paths: list[Path], original: Expression
    ) -> Expression:
        values = [building.reference(self.holders.of(symbol, path)) for path in paths]
        result: Expression = values.pop() if len(paths) == _element_count(original) else original
        for path, value in reversed(list(zip(paths, values, strict=False))):
            tests = [
                nodes.Binary("==", step, nodes.Constant(int(index), type=step.type), type=BOOL)
                for step, index in zip(steps, path, strict=True)
                if isinstance(step, Expression)
            ]
            condition = reduce(lambda a, b: nodes.Binary("&&", a, b, type=BOOL), tests)
            result = nodes.Ternary(condition, value, result, type=original.type)
        return result


def _place(symbol: Symbol, steps: Sequence[Step]) -> Expression:
    node: Expression = building.reference(symbol)
    for step in steps:
        if isinstance(step, Expression):
            assert isinstance(node.type, Array)
            node = nodes.Index(node, step, type=node.type.element)
        else:
            node = (
                building.member(node, step)
                if isinstance(step, str)
                else building.element(node, step)
            )
    return node


def _element_count(place: Expression) -> int:
    """How many things the run-time indices of a place choose among, or 0 if that is not known."""
    count = 1
    while isinstance(place, (nodes.Member, nodes.Index)):
        whole = place.base.type
        if isinstance(place, nodes.Index) and not isinstance(place.index, nodes.Constant):
            count *= (whole.size or 0) if isinstance(whole, Array) and not whole.is_open else 0
        place = place.base
    return count
