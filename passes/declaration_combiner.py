"""DeclarationCombiner: one declaration where the source has several for the same thing."""

from __future__ import annotations

from glslopt.backends.glsl.expressions import ExpressionPrinter
from glslopt.language.layout_qualifiers import MODES
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import UNKNOWN, builtin_type
from glslopt.tree import nodes
from glslopt.tree.comparing import nodes_in
from glslopt.tree.nodes import Declaration, Function, Program, QualifierStatement, Statement
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.visitor import Pass

_SPELLER = ExpressionPrinter()


class DeclarationCombiner(Pass):
    """Join prototypes with their definitions, and merge redeclarations.

    float f(float);  float f(float x) {...}     ->   float f(float x) {...}
    out vec4 v[];  out vec4 v[2];  invariant v;  ->   invariant out vec4 v[2];
    layout(triangles) in;  layout(ccw) in;       ->   layout(triangles, ccw) in;

    It runs before names are bound, so it goes by spelling. It leaves both declarations where code
    between them may need the first, or where only their types can tell whether they agree.
    """

    tolerates_errors = True

    def run(self, program: Program) -> Program:
        if program.lacks_declarations:
            return program
        report = Report(program)
        with deep_recursion():
            statements = _Combiner(program, report).combine()
        if statements != program.statements:
            program = program.replace(statements=statements, unused=frozenset())
        return report.attach(program)


class _Combiner:
    def __init__(self, program: Program, report: Report) -> None:
        self.dialect = program.dialect
        self.report = report
        self.source = program.statements
        self.kept: list[Statement | None] = []
        self.functions: dict[tuple[str, ...], int] = {}  # each maps to a place in `kept`
        self.variables: dict[str, int] = {}
        self.last_mention: dict[str, int] = {}
        self.scanned, self.last_chunk = 0, -1

    def combine(self) -> tuple[Statement, ...]:
        for statement in self.source:
            if nodes.is_hosted(statement):
                self.kept.append(statement)
            elif isinstance(statement, Function):
                self.kept.append(self.function(statement))
            elif isinstance(statement, Declaration):
                self.kept.append(self.declaration(statement))
            elif isinstance(statement, QualifierStatement):
                self.kept.append(self.qualifier_statement(statement))
            else:
                self.kept.append(statement)
        return tuple(filter(None, self.kept))

    def mentioned_since(self, name: str, at: int) -> bool:
        """Whether a statement after the one kept at `at` has the name in it."""
        for index in range(self.scanned, len(self.kept)):
            for node in nodes_in(self.source[index]):
                if type(node) is nodes.Reference or type(node) is nodes.Call:
                    self.last_mention[node.name] = index
                elif type(node) is nodes.Verbatim:
                    self.last_mention.update(dict.fromkeys(node.names, index))
                    self.last_chunk = index if node.is_rewritten else self.last_chunk
        self.scanned = len(self.kept)
        return max(self.last_mention.get(name, -1), self.last_chunk) > at

    def function(self, node: Function) -> Function | None:
        key = (node.name, *(_spell_type(p.spec, p.variable.dimensions) for p in node.parameters))
        at = self.functions.setdefault(key, len(self.kept))
        earlier = self.kept[at] if at < len(self.kept) else None
        if not isinstance(earlier, Function) or (earlier.body and node.body):
            return node
        if earlier.attributes or (node.attributes and not node.body):
            return node
        if any(
            qualifier.word == "subroutine" for qualifier in earlier.qualifiers + node.qualifiers
        ):
            return node
        if conflict := self.conflict(earlier, node):
            line = earlier.span.line
            self.report.error(
                node.span, f"'{node.name}' has {conflict} in its declaration on line {line}"
            )
        elif _spell_type(earlier.result) != _spell_type(node.result):
            return node
        if node.body is None:
            return None
        if not self.mentioned_since(node.name, at):
            self.kept[at] = None
        elif conflict:  # reported once is enough
            self.kept[at] = node.replace(body=None)
        self.functions[key] = len(self.kept)
        return node

    def conflict(self, first: Function, second: Function) -> str | None:
        results = first.result, second.result
        if _base_name(results[0]) != _base_name(results[1]):
            return f"the result type '{first.result.name}'"
        for index, (a, b) in enumerate(zip(first.parameters, second.parameters, strict=True), 1):
            words = [{q.word for q in p.qualifiers} for p in (a, b)]
            words = [each | {"in", "out"} if "inout" in each else each for each in words]
            modes = [("const" in each, "out" in each, {"in", "out"} <= each) for each in words]
            if modes[0] != modes[1]:
                return f"other qualifiers for parameter {index}"
            precisions = [each.intersection(PRECISIONS) for each in words]
            if self.dialect.es and all(precisions) and precisions[0] != precisions[1]:
                return f"another precision for parameter {index}"
        return None

    def declaration(self, node: Declaration) -> Declaration | None:
        if len(node.variables) != 1 or node.spec.members:
            return node
        [variable] = node.variables
        at = self.variables.get(variable.name)
        earlier = None if at is None else self.kept[at]
        if at is not None and isinstance(earlier, Declaration):
            if variable.name.startswith("gl_"):
                if _SPELLER.declaration(earlier) == _SPELLER.declaration(node):
                    return None
            elif _only_adds_size(earlier, node) and not self.mentioned_since(variable.name, at):
                self.kept[at] = None
        self.variables[variable.name] = len(self.kept)
        return node

    def qualifier_statement(self, node: QualifierStatement) -> QualifierStatement | None:
        if not node.targets:
            return self.stage_layout(node)
        if [qualifier.word for qualifier in node.qualifiers] != ["invariant"]:
            return node
        targets = tuple(target for target in node.targets if not self.make_invariant(target, node))
        if len(targets) == len(node.targets):
            return node
        return node.replace(targets=targets) if targets else None

    def make_invariant(self, target: nodes.Reference, node: QualifierStatement) -> bool:
        at = self.variables.get(target.name)
        earlier = None if at is None or target.name.startswith("gl_") else self.kept[at]
        if at is None or not isinstance(earlier, Declaration):
            return False
        words = [qualifier.word for qualifier in earlier.qualifiers]
        # Before 4.20 nothing says where `invariant` goes beside a layout, and drivers disagree.
        if not {"out", "varying"}.intersection(words) or {"layout", "precise"}.intersection(words):
            return False
        if self.mentioned_since(target.name, at):
            return False
        if "invariant" not in words:
            self.kept[at] = earlier.replace(qualifiers=node.qualifiers + earlier.qualifiers)
        return True

    def stage_layout(self, node: QualifierStatement) -> QualifierStatement | None:
        """Merge neighbouring input layouts. Those of other kinds set defaults, or add up oddly."""
        at = next((i for i in reversed(range(len(self.kept))) if self.kept[i]), None)
        earlier = None if at is None else self.kept[at]
        if (
            at is None
            or not isinstance(earlier, QualifierStatement)
            or nodes.is_hosted(earlier)
            or self.dialect.stage.has_work_groups
        ):
            return node
        if any([q.word for q in each.qualifiers] != ["layout", "in"] for each in (earlier, node)):
            return node
        arguments = {a.name: a for a in earlier.qualifiers[0].arguments}
        added = node.qualifiers[0].arguments
        if any(a.name in arguments and a.value for a in added) or _alternative_modes(
            arguments, added
        ):
            return node  # the resolver tells whether they agree
        layout = earlier.qualifiers[0].replace(
            arguments=tuple((arguments | {a.name: a for a in added}).values())
        )
        self.kept[at] = earlier.replace(qualifiers=(layout, earlier.qualifiers[1]))
        return None


def _alternative_modes(
    first: dict[str, nodes.QualifierArgument], second: tuple[nodes.QualifierArgument, ...]
) -> bool:
    names = {name.lower() for name in (*first, *(argument.name for argument in second))}
    return any(len(names.intersection(group)) > 1 for group in MODES)


def _base_name(spec: nodes.TypeSpec) -> str:
    type_ = builtin_type(spec.name)
    return spec.name if type_ is UNKNOWN else type_.name  # mat2x2 is mat2


def _spell_type(spec: nodes.TypeSpec, dimensions: tuple[nodes.Dimension, ...] = ()) -> str:
    return (
        _base_name(spec)
        + _SPELLER.template_arguments(spec)
        + _SPELLER.dimensions(dimensions + spec.dimensions)
    )


def _only_adds_size(earlier: Declaration, later: Declaration) -> bool:
    [before], [after] = earlier.variables, later.variables
    return (
        before.initializer is None
        and bool(before.dimensions and after.dimensions)
        and before.dimensions[0].size is None
        and _spell_type(earlier.spec, before.dimensions[1:])
        == _spell_type(later.spec, after.dimensions[1:])
        and _SPELLER.qualifiers(earlier.qualifiers) == _SPELLER.qualifiers(later.qualifiers)
    )
