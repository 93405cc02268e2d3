"""Outputs that plain GLSL cannot declare: those inside functions, and an old fragment stage's."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from glslopt.analysis.constants import fixed_integer
from glslopt.backends.glsl.expressions import ExpressionPrinter
from glslopt.language.types import INT
from glslopt.passes.interface_generator.declaring import PREFIXES, global_names, words_of
from glslopt.passes.interface_generator.redirecting import Redirecter
from glslopt.tree import nodes
from glslopt.tree.fresh_names import FreshNames
from glslopt.tree.nodes import Declaration, Expression, Function, Node, Program, Statement
from glslopt.tree.source import GlslError
from glslopt.tree.visitor import REMOVE, Remove


def function_output_names(program: Program) -> set[str]:
    return {
        variable.name
        for function in nodes.flatten(program.statements)
        if isinstance(function, Function)
        for node in function.walk()
        if isinstance(node, Declaration) and "out" in words_of(node)
        for variable in node.variables
    }


class FunctionOutputHoister(Redirecter):
    """Turn an `out` declaration in a function into a global output and an assignment.

    void main() { out float h = p.y; }   ->   out float h; void main() { h = p.y; }

    It runs before names are bound. An output whose name also means something else, such as one of
    the `inherited` inputs, is declared under a new name: see `declared_as`.
    """

    def __init__(self, names: FreshNames, inherited: Collection[str]) -> None:
        self.names, self.inherited = names, inherited
        self.declared_as: dict[str, str] = {}

    def start(self, program: Program) -> None:
        self.stage = program.dialect.stage
        self.global_outputs = global_names(program, "out")
        self.taken = {*self.inherited, *global_names(program)}
        for node in program.walk():
            if isinstance(node, nodes.Parameter):
                self.taken.add(node.variable.name)
            elif isinstance(node, Declaration) and "out" not in words_of(node):
                self.taken.update(variable.name for variable in node.variables)
        self.scopes = []
        self.forms: dict[str, str] = {}
        self.hoisted: list[Statement] = []

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if isinstance(node, Declaration) and self.scopes and "out" in words_of(node):
            return [each for variable in node.variables for each in self.hoist(node, variable)]
        result = super().rewrite(node)
        if self.scopes or not self.hoisted:
            return result
        assert isinstance(result, Node)
        hoisted, self.hoisted = self.hoisted, []
        return [*hoisted, result]

    def hoist(self, node: Declaration, variable: nodes.Variable) -> list[Statement]:
        name, span = variable.name, variable.span
        bare = variable.replace(initializer=None)
        form = ExpressionPrinter().declaration(node.replace(variables=(bare,)))
        if name in self.global_outputs:
            raise GlslError.at(span, f"the output '{name}' is already declared outside functions")
        if self.forms.setdefault(name, form) != form:
            raise GlslError.at(span, f"'{name}' was declared before as '{self.forms[name]}'")
        is_arrayed = self.stage == "tesc" and "patch" not in words_of(node)
        if name not in self.declared_as:
            own = self.names.like(f"{PREFIXES[self.stage]}_{name}") if name in self.taken else name
            self.declared_as[name] = own
            dimensions = (nodes.Dimension(),) * is_arrayed + variable.dimensions
            declared = bare.replace(name=own, dimensions=dimensions)
            self.hoisted.append(node.replace(variables=(declared,)))
        value = variable.initializer and self.transform(variable.initializer)
        target: Expression = nodes.Reference(self.declared_as[name], span=span)
        if is_arrayed:
            target = nodes.Index(target, nodes.Reference("gl_InvocationID", span=span), span=span)
        self.scopes[-1][name] = target
        if value is None:
            return []
        return [nodes.ExpressionStatement(nodes.Assign("=", target, value, span=span), span=span)]


class FragmentOutputReplacer(Redirecter):
    """Write to the built-in outputs, in a version that has no others.

    out vec4 color; ... color = c;   ->   gl_FragColor = c;

    Several outputs go to `gl_FragData`, by their locations or else in order.
    """

    def start(self, program: Program) -> None:
        self.scopes = [{}]
        self.lines = [
            each
            for each in program.statements
            if isinstance(each, Declaration) and words_of(each) & {"out", "varying"} == {"out"}
        ]
        self.count, self.next = sum([len(line.variables) for line in self.lines]), 0

    def rewrite(self, node: Node) -> Node | Remove | Sequence[Node]:
        if not isinstance(node, Declaration) or node not in self.lines:
            return super().rewrite(node)
        arguments = [each for qualifier in node.qualifiers for each in qualifier.arguments]
        for argument in arguments:
            if argument.name == "location" and argument.value:
                self.next = fixed_integer(argument.value) or 0
        for variable in node.variables:
            if node.spec.name != "vec4" or node.spec.dimensions or variable.dimensions:
                raise GlslError.at(
                    variable.span, "in this version a fragment output must be a vec4"
                )
            target: Expression = nodes.Reference("gl_FragColor", span=variable.span)
            if self.count > 1 or self.next:
                data = nodes.Reference("gl_FragData", span=variable.span)
                target = nodes.Index(data, nodes.Constant(self.next, type=INT))
            self.scopes[0][variable.name] = target
            self.next += 1
        return REMOVE
