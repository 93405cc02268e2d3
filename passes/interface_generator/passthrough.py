"""PassthroughExpander: `passthrough;` and `passthrough[i];`."""

from __future__ import annotations

from collections.abc import Collection

from glslopt.passes.interface_generator import declaring
from glslopt.passes.support.syntax import map_flat
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import (
    Declaration,
    Expression,
    Function,
    InterfaceBlock,
    Program,
    Reference,
    Statement,
    Variable,
)
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import Transformer

_WORD = "passthrough"
_LEFT_BEHIND = ("in", "attribute", "varying", "layout", "patch", "invariant")


def _is_passthrough(node: nodes.Node) -> bool:
    if not isinstance(node, nodes.ExpressionStatement):
        return False
    named = node.expression.base if isinstance(node.expression, nodes.Index) else node.expression
    return isinstance(named, Reference) and named.name == _WORD


def has_passthrough(program: Program) -> bool:
    """A stage that declares the name has an ordinary variable."""
    found = list(program.walk())
    is_declared = any(isinstance(node, Variable) and node.name == _WORD for node in found)
    return not is_declared and any(map(_is_passthrough, found))


class PassthroughExpander(Transformer):
    """Declare an output for each input that the stage does not output itself, and copy them.

    in vec3 tint; ... passthrough;   ->   in vec3 tint; out vec3 v_tint; ... v_tint = tint;

    It runs before names are bound, so the copies go in a function, where no local hides an input.
    """

    def __init__(
        self,
        names: FreshNames,
        own_outputs: Collection[str],
        nameless: Collection[str],
        has_position: bool,
    ) -> None:
        """`has_position` tells whether the stage before sets `gl_Position`."""
        self.names, self.own_outputs = names, own_outputs
        self.nameless, self.has_position = nameless, has_position
        self.declared_as: dict[str, str] = {}

    def start(self, program: Program) -> None:
        self.stage = program.dialect.stage
        self.is_arrayed = self.stage in declaring.ARRAYED_INPUTS
        self.function, self.vertex = self.names.like("forward_inputs"), self.names.like("vertex")
        self.span = next(filter(_is_passthrough, program.walk())).span
        self.copies: dict[Statement, list[Statement]] = {}
        self.own_blocks = declaring.block_names(program, "out")

    def leave_expression_statement(self, node: nodes.ExpressionStatement) -> Statement:
        if not _is_passthrough(node):
            return node
        index = node.expression.index if isinstance(node.expression, nodes.Index) else None
        stage, span = f"a {self.stage.long_name} shader", node.span
        if self.stage in ("frag", "comp"):
            raise GlslError.at(span, f"{stage} has no later stage for 'passthrough' to feed")
        if self.stage == "tesc":
            index = index or Reference("gl_InvocationID", span=span)
        if self.is_arrayed and index is None:
            raise GlslError.at(span, f"in {stage}, say which vertex: 'passthrough[i];'")
        if index and not self.is_arrayed:
            raise GlslError.at(span, f"{stage} has one vertex; write 'passthrough;'")
        cast = nodes.TypeSpec("int", span=span)
        arguments = (nodes.Construct(cast, (index,), span=span),) if index else ()
        return node.replace(expression=nodes.Call(self.function, arguments, span=span))

    def finish(self, program: Program) -> Program:
        statements = map_flat(program.statements, self.with_outputs)
        body = map_flat(program.statements, lambda node: self.copies.get(node, []))
        if self.has_position and not sets_position(program):
            target = self.output("gl_out") if self.stage == "tesc" else None
            position = nodes.Member(target, "gl_Position") if target else Reference("gl_Position")
            body += (self.copy(position, nodes.Member(self.input("gl_in"), "gl_Position")),)
        parameters = (nodes.Parameter((), nodes.TypeSpec("int"), Variable(self.vertex)),)
        prototype = Function(
            (), nodes.TypeSpec("void"), self.function, parameters * self.is_arrayed, span=self.span
        )
        at = next(
            at
            for at, statement in enumerate(statements)
            if any(isinstance(n, nodes.Call) and n.name == self.function for n in statement.walk())
        )
        definition = prototype.replace(body=nodes.Block(body))
        return program.replace(
            statements=(*statements[:at], prototype, *statements[at:], definition)
        )

    def with_outputs(self, node: Statement) -> list[Statement]:
        if declaring.direction_of(node, self.stage) != "in":
            return [node]
        assert isinstance(node, declaring.Interfacing)
        is_arrayed = self.is_arrayed and "patch" not in declaring.words_of(node)
        kept = [qualifier for qualifier in node.qualifiers if qualifier.word not in _LEFT_BEHIND]
        qualifiers = declaring.ordered([*kept, nodes.Qualifier("out")])
        copies = self.copies[node] = []
        if isinstance(node, InterfaceBlock):
            return [node, *self.block(node, qualifiers, is_arrayed)]
        outputs = []
        for variable in node.variables:
            if variable.name not in self.own_outputs:
                spec = node.spec.replace(members=())
                if is_arrayed and not variable.dimensions:  # as in `in vec3[] tint;`
                    spec = spec.replace(dimensions=spec.dimensions[1:])
                twin = self.twin(variable, is_arrayed)
                outputs.append(Declaration(qualifiers, spec, (twin,), span=node.span))
                copies.append(
                    self.copy(self.output(twin.name), self.input(variable.name, is_arrayed))
                )
        return [node, *outputs]

    def block(
        self, node: InterfaceBlock, qualifiers: tuple[nodes.Qualifier, ...], is_arrayed: bool
    ) -> list[Statement]:
        instance = node.instance
        if node.name in self.own_blocks or not instance or instance.name in self.own_outputs:
            return []
        if len(instance.dimensions) > is_arrayed:
            raise GlslError.at(
                self.span, f"'passthrough' cannot forward the array of '{node.name}'"
            )
        stays_nameless = node.name in self.nameless and self.stage != "tesc"
        twin = None if stays_nameless else self.twin(instance, is_arrayed)
        members = []
        for line in node.members:
            kept = tuple([each for each in line.qualifiers if each.word not in _LEFT_BEHIND])
            members.append(line.replace(qualifiers=kept))
            for name in declaring.names_of(line):
                target = nodes.Member(self.output(twin.name), name) if twin else Reference(name)
                source = nodes.Member(self.input(instance.name, is_arrayed), name)
                copy = self.copy(target, source)
                if line.condition != ALWAYS:
                    copy = nodes.Variant((nodes.Arm(line.condition, (copy,)),))
                self.copies[node].append(copy)
        return [InterfaceBlock(qualifiers, node.name, tuple(members), twin, span=node.span)]

    def twin(self, variable: Variable, is_arrayed: bool) -> Variable:
        name = variable.name
        if name not in self.declared_as:  # arms of an open conditional may each declare it
            self.declared_as[name] = self.names.like(f"{declaring.PREFIXES[self.stage]}_{name}")
        outer = (nodes.Dimension(),) * (self.stage == "tesc")
        dimensions = outer + variable.dimensions[is_arrayed:]
        return variable.replace(name=self.declared_as[name], dimensions=dimensions)

    def input(self, name: str, is_arrayed: bool = True) -> Expression:
        whole = Reference(name, span=self.span)
        return nodes.Index(whole, Reference(self.vertex), span=self.span) if is_arrayed else whole

    def output(self, name: str) -> Expression:
        whole = Reference(name, span=self.span)
        if self.stage != "tesc":
            return whole
        return nodes.Index(whole, Reference("gl_InvocationID"), span=self.span)

    def copy(self, target: Expression, source: Expression) -> Statement:
        store = nodes.Assign("=", target, source, span=self.span)
        return nodes.ExpressionStatement(store, span=self.span)


def sets_position(program: Program) -> bool:
    for node in program.walk():
        if isinstance(node, Function) and "gl_Position" in declaring.mentions(node):
            return True
        if isinstance(node, nodes.Member) and node.name == "gl_Position":
            if (root := nodes.root_of(node)) and root.name == "gl_out":
                return True
    return False
