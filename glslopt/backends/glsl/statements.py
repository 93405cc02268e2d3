"""Statements as text. A subclass gives the style: where lines break, and which braces stay."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, groupby
from typing import NamedTuple

from glslopt.backends.glsl.expressions import ExpressionPrinter
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, NEVER, Condition
from glslopt.tree.nodes import Arm, Block, Expression, If, Loop, Node, Statement, Variant
from glslopt.tree.source import NO_SPAN, Span
from glslopt.tree.text_needs import NO_NEEDS

SIMPLE = (nodes.ExpressionStatement, nodes.Return, nodes.Break, nodes.Continue, nodes.Discard)


class Mark(NamedTuple):
    """The statement that the user wrote at `span` starts `offset` characters into the output."""

    offset: int
    span: Span


class StatementPrinter(ExpressionPrinter):
    # The style

    def begin(self, node: Node) -> None:
        """A statement starts here."""
        raise NotImplementedError

    def directive(self, text: str) -> None:
        raise NotImplementedError

    def body(self, block: Block, braces: bool) -> None:
        raise NotImplementedError

    def resume(self, node: Node, after_brace: bool) -> None:
        """An `else`, or the `while` of a `do`, comes next."""
        raise NotImplementedError

    def braces_for(self, blocks: Sequence[Block]) -> list[bool]:
        """For the body of a loop, or the arms of an `if` and its chain of `else if`."""
        raise NotImplementedError

    def result(self, value: Expression) -> str:
        return self.expression(value)

    def parameter(self, node: nodes.Parameter, function: nodes.Function) -> str:
        return self.spaced(self.typed(node.qualifiers, node.spec), self.variable(node.variable))

    # The text

    def restart(self) -> None:
        self.marks: list[Mark] = []
        self.pieces: list[str] = []
        self.written = 0

    def write(self, text: str) -> None:
        self.pieces.append(text)
        self.written += len(text)

    def text_of(self, statements: Iterable[Statement], header: Iterable[str] = ()) -> str:
        self.restart()
        for line in header:
            self.directive(line)
        self.statements(tuple(statements))
        return "".join(self.pieces)

    def statements(self, statements: tuple[Statement, ...]) -> None:
        for statement in tidy_variants(statements):
            self.begin(statement)
            self.statement(statement)

    def statement(self, node: Statement) -> None:
        match node:
            case If():
                self.branch(node)
            case Loop():
                self.loop(node)
            case Block():
                self.body(node, braces=True)
            case nodes.Function():
                self.function(node)
            case nodes.Switch():
                self.write(self.head(node.attributes, "switch", self.expression(node.selector)))
                # It is an error to end with a label, as it may once a pass has emptied the last.
                is_open = _may_end_with_label(tidy_variants(node.body.statements))
                self.body(Block(node.body.statements + (nodes.Break(),) * is_open), braces=True)
            case nodes.Case(value):
                self.write(
                    (self.spaced("case", self.expression(value)) if value else "default") + ":"
                )
            case Variant():
                for index, arm in enumerate(node.arms):
                    self.directive(self.conditional(_arm_line(arm.condition, first=not index)))
                    self.statements(arm.statements)
                self.directive("#endif")
            case nodes.Directive() | nodes.Verbatim():
                self.directive(node.text)
            case _:
                self.write(self.clause(node) + ";")

    def conditional(self, line: str) -> str:
        return line

    def clause(self, node: Statement | None) -> str:
        """A statement that ends in a semicolon, without it."""
        match node:
            case nodes.ExpressionStatement():
                return self.expression(node.expression)
            case nodes.Declaration():
                return self.declaration(node)
            case nodes.Return():
                return self.spaced("return", self.result(node.value) if node.value else "")
            case nodes.Break():
                return "break"
            case nodes.Continue():
                return "continue"
            case nodes.Discard():
                return node.keyword
            case nodes.DefaultPrecision():
                return f"precision {node.precision} {self.type_spec(node.spec)}"
            case nodes.QualifierStatement():
                targets = self.listed(map(self.expression, node.targets))
                return self.spaced(self.qualifiers(node.qualifiers), targets)
            case nodes.InterfaceBlock():
                head = self.spaced(self.qualifiers(node.qualifiers), self.block_name(node))
                head += self.gap + self.members(node.members, node.type)
                return self.spaced(head, self.variable(node.instance) if node.instance else "")
            case None:
                return ""
        raise TypeError(f"{node!r} cannot be printed here")

    def block_name(self, node: nodes.InterfaceBlock) -> str:
        return node.name

    def head(self, attributes: str, keyword: str, inside: str) -> str:
        return f"{self.spaced(attributes, keyword)}{self.gap}({inside})"

    def branch(self, node: If) -> None:
        arms: list[tuple[Node, str, Block]] = []
        keyword = "if"
        while True:
            arms.append(
                (
                    node,
                    self.head(node.attributes, keyword, self.expression(node.condition)),
                    node.then,
                )
            )
            rest = tidy_variants(node.otherwise.statements) if node.otherwise else ()
            if len(rest) != 1 or not isinstance(rest[0], If) or rest[0].attributes:
                break
            node, keyword = rest[0], "else if"
        if rest and node.otherwise:
            arms.append((node.otherwise, "else", node.otherwise))
        braces = self.braces_for([block for _, _, block in arms])
        for index, (start, head, block) in enumerate(arms):
            if index:
                self.resume(start, braces[index - 1])
            self.write(head)
            self.body(block, braces[index])

    def loop(self, node: Loop) -> None:
        inside = self.expression(node.condition) if node.condition else ""
        [braces] = self.braces_for([node.body])
        if node.form == "do":
            self.write(self.spaced(node.attributes, "do"))
            self.body(node.body, braces := braces or bool(self.gap))
            self.resume(node.condition or node, braces)
            return self.write(self.head("", "while", inside) + ";")
        if node.form == "for":
            later = inside, self.expression(node.step) if node.step else ""
            inside = self.clause(node.init) + "".join(
                [f";{part and self.gap}{part}" for part in later]
            )
        self.write(self.head(node.attributes, node.form, inside))
        self.body(node.body, braces)

    def function(self, node: nodes.Function) -> None:
        parameters = self.listed([self.parameter(each, node) for each in node.parameters])
        name = self.name(node.symbol, node.name)
        self.write(f"{self.spaced(self.typed(node.qualifiers, node.result), name)}({parameters})")
        if node.attributes:
            self.write(self.gap + node.attributes)
        if node.body:
            self.body(node.body, braces=True)
        else:
            self.write(";")


def own_statements(program: nodes.Program) -> tuple[Statement, ...]:
    return tuple(_not_hosted(program.statements))


def _not_hosted(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    for each in filterfalse(nodes.is_hosted, statements):
        if isinstance(each, Variant):
            arms = [Arm(arm.condition, tuple(_not_hosted(arm.statements))) for arm in each.arms]
            each = Variant(tuple(arms), span=each.span)
        yield each


def for_host(
    text: str, marks: Sequence[Mark], program: nodes.Program
) -> tuple[str, Sequence[Mark]]:
    if program.needs == NO_NEEDS:
        return text, marks
    from glslopt.backends.glsl.finishing import finished

    return finished(text, marks, program.needs)


def origin(node: Node) -> Span:
    """What a pass made up is traced to the first part of it that the user wrote."""
    if node.span is not NO_SPAN:
        return node.span
    return next((part.span for part in node.walk() if part.span is not NO_SPAN), NO_SPAN)


def _may_end_with_label(statements: tuple[Statement, ...]) -> bool:
    for statement in reversed(statements):
        if isinstance(statement, Variant):
            if any(_may_end_with_label(arm.statements) for arm in statement.arms):
                return True
        elif not isinstance(statement, nodes.Directive):
            return isinstance(statement, nodes.Case)
    return False


def _arm_line(condition: Condition, first: bool) -> str:
    if not first:
        return "#else" if condition == ALWAYS else f"#elif {condition}"
    return condition.directive


def member_groups(
    members: tuple[nodes.Declaration, ...],
) -> Iterator[tuple[str, list[nodes.Declaration]]]:
    """Each run of members that have one condition, after the directive that it needs, if any."""
    taken = NEVER  # by the arms of the conditional that is open
    for condition, group in groupby(members, key=lambda member: member.condition):
        if taken != NEVER and (~taken).is_possible and condition.implies(~taken):
            line = _arm_line(condition.given(~taken), first=False)
        else:
            if taken != NEVER:
                yield "#endif", []
            line, taken = "" if condition == ALWAYS else condition.directive, NEVER
        yield line, [*group]
        taken |= condition if line else NEVER
    if taken != NEVER:
        yield "#endif", []


def tidy_variants(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """Drop empty arms, and join neighbours with the same conditions, as widening leaves them."""
    if Variant not in map(type, statements):
        return statements
    result: list[Statement] = []
    for statement in statements:
        if isinstance(statement, Variant):
            arms = [arm if _has_code(arm) else Arm(arm.condition) for arm in statement.arms]
            while arms and not arms[-1].statements:
                arms.pop()
            if not arms:
                continue
            if len(arms) == 2 and not arms[0].statements and arms[1].condition == ALWAYS:
                arms = [Arm(~arms[0].condition, arms[1].statements)]
            before = result[-1] if result else None
            if isinstance(before, Variant) and _conditions(before.arms) == _conditions(tuple(arms)):
                result.pop()
                pairs = zip(before.arms, arms, strict=True)
                arms = [Arm(a.condition, a.statements + b.statements) for a, b in pairs]
            statement = Variant(tuple(arms))
        result.append(statement)
    return tuple(result)


def _has_code(arm: Arm) -> bool:
    return next(nodes.flatten(arm.statements), None) is not None


def _conditions(arms: tuple[Arm, ...]) -> list[Condition]:
    return [arm.condition for arm in arms]
