"""Declaring the inputs that a stage takes from the one before without naming their types."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from glslopt.analysis.globals import with_conditions
from glslopt.language.block_layout import has_conditional_members
from glslopt.language.precision import PRECISIONS, AnyPrecision
from glslopt.language.types import Array, Struct, Type, contains, innermost
from glslopt.passes.interface_generator import declaring
from glslopt.passes.interface_generator.redirecting import Redirecter
from glslopt.passes.link.varyings import Side, Varying
from glslopt.passes.support.syntax import map_flat
from glslopt.tree import building, nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import (
    Declaration,
    Expression,
    InterfaceBlock,
    Program,
    Qualifier,
    Statement,
    Variable,
)
from glslopt.tree.source import NO_SPAN, GlslError, Span
from glslopt.tree.visitor import SKIP, Skip

_CARRIED = declaring.INTERPOLATION | {"centroid", "sample", "patch"}
_INVARIANCE_MUST_MATCH = "110-410 | 100-100es"


class Inheritance:
    """`known_as` maps the name of each of the producer's outputs to its name in the source.

    `nameless` lists the blocks that have an instance only in order to be an array.
    """

    def __init__(
        self, outputs: Side, known_as: Mapping[str, str], names: FreshNames, nameless: Iterable[str]
    ) -> None:
        self.outputs, self.known_as, self.names = outputs, known_as, names
        self.nameless = set(nameless)
        self.members: dict[str, Expression | None] = {}  # of those, each with its instance

    def name_of(self, output: Varying) -> str:
        if output.block in self.nameless:
            return output.name
        return self.known_as.get(output.symbol.name, output.symbol.name)

    def declare_inputs(self, program: Program, wants_all: bool) -> Program:
        self.program, self.dialect = program, program.dialect
        self.structs = set(declaring.struct_definitions(program))
        own_blocks = declaring.block_names(program, "in")
        declared, mentioned = (
            declaring.global_names(program) | self.structs,
            declaring.free_names(program),
        )
        wanted = [
            output
            for output in self.outputs.varyings
            if (wants_all or self.name_of(output) in mentioned)
            and self.name_of(output) not in declared
            and output.block not in own_blocks
            and not nodes.is_hosted(output.statement)
        ]
        self.added: list[Statement] = []
        seen: set[Statement] = set()
        for output in wanted:
            if output.block and output.statement in seen:
                continue
            seen.add(output.statement)
            members = [each for each in self.outputs.varyings if each.statement is output.statement]
            line: Statement = self.block(members) if output.block else self.variable(output)
            if output.condition != ALWAYS:
                line = nodes.Variant((nodes.Arm(output.condition, (line,)),))
            self.added.append(line)
        statements = map_flat(program.statements, self.with_locations)
        first_use = {"passthrough", *map(self.name_of, wanted)}
        users = (i for i, s in enumerate(statements) if first_use & declaring.mentions(s))
        at = next(users, len(statements))
        program = program.replace(statements=(*statements[:at], *self.added, *statements[at:]))
        return _MemberIndexer(self.members).run(program) if self.members else program

    def with_locations(self, node: Statement) -> list[Statement]:
        """An input that the stage declares itself still takes the output's location."""
        if declaring.direction_of(node, self.dialect.stage) != "in":
            return [node]
        assert isinstance(node, declaring.Interfacing)
        if declaring.has_location(node):
            return [node]
        if isinstance(node, InterfaceBlock):
            parts: list[declaring.Interfacing] = [node]
            sources = [self.outputs.members_of(node.name)]
        else:
            parts = [node.replace(variables=(variable,)) for variable in node.variables]
            plain = self.outputs.members_of("")
            sources = [[o for o in plain if self.name_of(o) == v.name] for v in node.variables]
        layouts = [declaring.placed(found[0].symbol.layout) if found else [] for found in sources]
        if not any(layouts):
            return [node]
        return [
            part.replace(qualifiers=declaring.ordered([*layout, *part.qualifiers]))
            for part, layout in zip(parts, layouts, strict=True)
        ]

    def is_arrayed(self, output: Varying) -> bool:
        return self.dialect.stage in declaring.ARRAYED_INPUTS and "patch" not in output.qualifiers

    def variable(self, output: Varying) -> Declaration:
        words = [declaring.storage_word("in", self.dialect), *self.words(output)]
        qualifiers = [*map(Qualifier, words), *declaring.placed(output.layout)]
        outer = (nodes.Dimension(),) * self.is_arrayed(output)
        variable = Variable(self.name_of(output), outer + _own_dimensions(output))
        return self.line(qualifiers, output.type, variable, output.variable.span)

    def block(self, members: list[Varying]) -> InterfaceBlock:
        first = members[0]
        head, span = first.statement, first.statement.span
        assert isinstance(head, InterfaceBlock) and head.type
        shared = declaring.words_of(head) & {"patch"}
        lines = []
        for member in members:
            layout = (head.type.find(member.name) or member).layout
            words = [word for word in self.words(member) if word not in shared]
            qualifiers = [*map(Qualifier, words), *declaring.placed(layout)]
            variable = Variable(member.name, _own_dimensions(member))
            line = self.line(qualifiers, member.type, variable, member.variable.span)
            lines.append(line.replace(condition=member.declaration.condition))
        type_, instance = first.symbol.type, None
        if self.outputs.program.dialect.stage == "tesc" and isinstance(type_, Array) and not shared:
            type_ = type_.element
        dimensions = (nodes.Dimension(),) * self.is_arrayed(first)
        if first.has_instance and head.name not in self.nameless:
            instance = Variable(self.name_of(first), dimensions + _dimensions(type_), span=span)
        elif dimensions:
            self.nameless.add(head.name)
            instance = Variable(self.names.like(f"{head.name}_in"), dimensions, span=span)
            names = {each.name for each in members} - declaring.global_names(self.program)
            self.members |= dict.fromkeys(names, nodes.Reference(instance.name))
        own = declaring.placed(first.symbol.layout) if "layout" in declaring.words_of(head) else []
        qualifiers = [*own, *map(Qualifier, [*shared, "in"])]
        return InterfaceBlock(tuple(qualifiers), head.name, tuple(lines), instance, span=span)

    def words(self, output: Varying) -> list[str]:
        written = output.qualifiers
        if len(output.alternatives) > 1:  # their one symbol has the qualifiers of them all
            written = frozenset(
                declaring.words_of(output.statement) | declaring.words_of(output.declaration)
            )
        words = sorted(written & _CARRIED)
        if "invariant" in output.qualifiers and self.dialect.allows(_INVARIANCE_MUST_MATCH):
            words.append("invariant")
        return words + self.precision(output.precision, written)

    def precision(self, precision: AnyPrecision, written: frozenset[str]) -> list[str]:
        if not self.dialect.es or not written.isdisjoint(PRECISIONS):
            return [word for word in PRECISIONS if word in written]
        if precision == "highp" and self.dialect.allows("100-100es frag"):
            return self.best_precision()
        return [str(precision) if precision in PRECISIONS else "mediump"] if precision else []

    def best_precision(self) -> list[str]:
        """highp is only the vertex stage's default, and this fragment stage may run without it."""
        for statement, condition in with_conditions(self.program.statements):
            for node in statement.walk():
                words = getattr(node, "word", None), getattr(node, "precision", None)
                if "highp" in words and node.span is not NO_SPAN:
                    if condition == ALWAYS:
                        return ["highp"]
                    if isinstance(node, nodes.DefaultPrecision) and node.spec.name == "float":
                        return []  # the stage asks the driver, and its answer serves here too
        return ["mediump"]

    def line(
        self, qualifiers: Iterable[Qualifier], type_: Type, variable: Variable, span: Span
    ) -> Declaration:
        base = innermost(type_)
        if isinstance(base, Struct) and base.name not in self.structs:
            self.define(base, span)
        variable = variable.replace(span=span)
        spec = nodes.TypeSpec(base.name, span=span)
        return Declaration(declaring.ordered(qualifiers), spec, (variable,), span=span)

    def define(self, struct: Struct, span: Span) -> None:
        """A struct that only the producer's section has."""
        if has_conditional_members(struct):
            raise GlslError.at(
                span, f"define '{struct}' before the first stage, where all can see it"
            )
        self.structs.add(struct.name)
        members = []
        for field in struct.fields:
            qualifiers = map(Qualifier, self.precision(field.precision, field.qualifiers))
            variable = Variable(field.name, _dimensions(field.type))
            members.append(self.line(qualifiers, field.type, variable, span))
        spec = nodes.TypeSpec(struct.name, tuple(members), span=span)
        self.added.append(Declaration((), spec, span=span))


class _MemberIndexer(Redirecter):
    """Let the members of a nameless block be indexed by vertex, as plain inputs are.

    uv[i]   ->   Surface_in[i].uv
    """

    def __init__(self, instances: dict[str, Expression | None]) -> None:
        self.scopes = [instances]

    def enter_declaration(self, node: Declaration | InterfaceBlock) -> Skip | None:
        return SKIP if len(self.scopes) == 1 else None

    enter_interface_block = enter_declaration

    def leave_reference(self, node: nodes.Reference) -> Expression:
        return node

    def leave_index(self, node: nodes.Index) -> Expression:
        if isinstance(node.base, nodes.Reference) and (instance := self.meaning(node.base.name)):
            return nodes.Member(node.replace(base=instance), node.base.name, span=node.span)
        return node


def _own_dimensions(output: Varying) -> tuple[nodes.Dimension, ...]:
    """For one vertex. A size that the host or the driver chooses stays as it is written."""
    sizes = _dimensions(output.type)
    if sizes and contains(output.type, lambda part: isinstance(part, Array) and part.is_open):
        return (output.variable.dimensions + output.declaration.spec.dimensions)[-len(sizes) :]
    return sizes


def _dimensions(type_: Type) -> tuple[nodes.Dimension, ...]:
    if isinstance(type_, Array) and type_.size is None:
        return (nodes.Dimension(), *_dimensions(type_.element))
    return building.dimensions_of(type_)
