"""Turning the sections of one source into ordinary stages that fit each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from glslopt.passes import DeclarationCombiner, VariableResolver
from glslopt.passes.interface_generator import declaring
from glslopt.passes.interface_generator.function_outputs import (
    FragmentOutputReplacer,
    FunctionOutputHoister,
    function_output_names,
)
from glslopt.passes.interface_generator.inheriting import Inheritance
from glslopt.passes.interface_generator.locations import with_locations, written_locations
from glslopt.passes.interface_generator.passthrough import (
    PassthroughExpander,
    has_passthrough,
    sets_position,
)
from glslopt.passes.interface_generator.shared_part import fit_shared_part
from glslopt.passes.link.variable_renamer import VariableRenamer
from glslopt.passes.link.varyings import Side
from glslopt.passes.support.syntax import map_flat
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import Declaration, InterfaceBlock, Node, Program, Qualifier, Statement
from glslopt.tree.report import raise_errors
from glslopt.tree.source import NO_SPAN
from glslopt.tree.symbols import Storage
from glslopt.tree.visitor import Remove, Transformer


def declare_varyings(sections: Sequence[Program]) -> list[Program]:
    """From untyped stages in pipeline order to typed ones. Raises GlslError."""
    names, done = FreshNames(sections), list[Program]()
    # The host binds these, so an earlier stage's output of the same name is the one to give way.
    bound = {n for s in sections if s.dialect.stage == "frag" for n in function_output_names(s)}
    before: Inheritance | None = None
    for program, following in zip_longest(fit_shared_part(sections), sections[1:]):
        stage = program.dialect.stage
        own_blocks = declaring.block_names(program, "out")
        program, known_as = _expand(program, None if stage == "comp" else before, names)
        if program.dialect.vulkan:
            asked = written_locations(following) if following else {}
            program = with_locations(program, asked, known_as)
        program = VariableResolver().run(DeclarationCombiner().run(_SpanFiller().run(program)))
        raise_errors(program)
        renames: dict[str, str] = {}
        if before and stage != "comp":
            inputs = {each.name for each in Side(program, Storage.IN).members_of("")}
            plain = {before.name_of(each): each.name for each in before.outputs.members_of("")}
            renames = {name: own for name, own in plain.items() if name in inputs and name != own}
        if stage == "frag":
            others = declaring.global_names(program) - renames.keys()
            renames |= {own: name for own, name in known_as.items() if name not in others}
        else:
            for name in sorted(bound & {v.name for v in Side(program, Storage.OUT).members_of("")}):
                renames[name] = names.like(f"{declaring.PREFIXES[stage]}_{name}")
                known_as[renames[name]] = name
        done.append(VariableRenamer(renames).run(program))
        nameless = before.nameless - own_blocks if before else set()
        before = Inheritance(Side(done[-1], Storage.OUT), known_as, names, nameless)
    return done


class _SpanFiller(Transformer):
    """Give what we wrote the place of what it was written for, so that errors point somewhere."""

    tolerates_errors = True

    def start(self, program: Program) -> None:
        self.span = program.span

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        outer = self.span
        if node.span is not NO_SPAN:
            self.span = node.span
        elif getattr(node, "word", "") != "layout":  # which shows that the location is ours to drop
            node = node.replace(span=outer)
        result = super().rewrite(node)
        self.span = outer
        return result


def _expand(
    program: Program, before: Inheritance | None, names: FreshNames
) -> tuple[Program, dict[str, str]]:
    """The stage as plain GLSL, and the name in the source of each output that has another."""
    inherited = set(map(before.name_of, before.outputs.varyings)) if before else set()
    hoister = FunctionOutputHoister(names, inherited)
    program = hoister.run(program)
    declared_as, forwards = hoister.declared_as, has_passthrough(program)
    if before:
        program = before.declare_inputs(program, wants_all=forwards)
    if forwards:
        expander = PassthroughExpander(
            names,
            {*declared_as, *declaring.global_names(program, "out")},
            before.nameless if before else (),
            bool(before and sets_position(before.outputs.program)),
        )
        program = expander.run(program)
        declared_as |= expander.declared_as
    program = _completed(program)
    if program.dialect.stage == "frag" and not program.dialect.allows(declaring.IN_AND_OUT):
        program = FragmentOutputReplacer().run(program)
    return program, {own: name for name, own in declared_as.items() if own != name}


def _completed(program: Program) -> Program:
    """Add `flat` where it is needed, and use the words that the version has for in and out."""
    dialect, structs = program.dialect, declaring.struct_definitions(program)
    faces_the_host = {"vert": "in", "frag": "out"}.get(dialect.stage)

    def flat(line: Declaration, outer: set[str]) -> Declaration:
        words = outer | declaring.words_of(line)
        if words & {*declaring.INTERPOLATION, "patch"} or not dialect.allows("130 | 300es"):
            return line
        if not declaring.holds_integers(line.spec, structs):
            return line
        return line.replace(qualifiers=declaring.ordered([Qualifier("flat"), *line.qualifiers]))

    def complete(node: Statement) -> list[Statement]:
        direction = declaring.direction_of(node, dialect.stage)
        if direction and isinstance(node, InterfaceBlock):
            members = [flat(member, declaring.words_of(node)) for member in node.members]
            return [node.replace(members=tuple(members))]
        if direction and isinstance(node, Declaration):
            word = declaring.storage_word(direction, dialect)
            spelt = [q.replace(word=word) if q.word == direction else q for q in node.qualifiers]
            line = node.replace(qualifiers=tuple(spelt))
            return [line if direction == faces_the_host else flat(line, set())]
        return [node]

    return program.replace(statements=map_flat(program.statements, complete))
