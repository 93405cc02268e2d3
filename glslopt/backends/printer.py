"""Readable GLSL. Printing what this prints, once parsed, gives the same text."""

from __future__ import annotations

import re
from itertools import accumulate, filterfalse, groupby

from glslopt.backends.expression_printer import ExpressionPrinter
from glslopt.backends.naming import settle_names
from glslopt.language.dialect import STAGE_NAMES
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS, Condition
from glslopt.tree.interface import Declared
from glslopt.tree.nodes import Arm, Block, If, Statement, Variant
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.source import NO_SPAN, Span

_INDENT = "\t"
_NEEDS_NO_BRACES = (
    nodes.ExpressionStatement,
    nodes.Return,
    nodes.Break,
    nodes.Continue,
    nodes.Discard,
)


def to_glsl(program: nodes.Program) -> str:
    """The program as GLSL source."""
    if program.sections:
        head = program.replace(sections=())
        return to_glsl(head).lstrip() + "".join(map(_section, program.sections))
    return "\n".join(_printed(program).lines).strip("\n") + "\n"


def _section(program: nodes.Program) -> str:
    name = STAGE_NAMES[program.dialect.stage].replace("tessellation ", "tess")
    body = to_glsl(program.replace(version_line="", licences=()))
    return f"#pragma shader_stage({name.replace('evaluation', 'eval')})\n{body}"


def statement_marks(program: nodes.Program) -> list[tuple[int, Span]]:
    """Where each statement starts in `to_glsl(program)`, and where the user wrote it."""
    printer = _printed(program)
    lines = printer.lines
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    return [
        (starts[at] + indent.end(), _origin(node))
        for at, node in printer.marks
        for indent in re.finditer(r"(?m)^\t*", lines[at])  # a struct is several lines in one
    ]


def _origin(node: nodes.Node) -> Span:
    """A statement that a pass made up is traced to the first part of it that the user wrote."""
    return next((part.span for part in node.walk() if part.span is not NO_SPAN), NO_SPAN)


def _printed(program: nodes.Program) -> _Printer:
    with deep_recursion():
        printer = _Printer(settle_names(program))
        printer.lines += [program.version_line] if program.version_line else []
        for licence in program.licences:
            printer.lines += [licence, ""]
        printer.statements(tuple(filterfalse(nodes.is_hosted, program.statements)), "")
    return printer


class _Printer(ExpressionPrinter):
    def __init__(self, names: dict[Declared, str]) -> None:
        super().__init__(names)
        self.lines: list[str] = []
        self.marks: list[tuple[int, nodes.Node]] = []  # each with an index into `lines`
        self.indent = ""  # of the statement being printed

    def members(self, members: tuple[nodes.Declaration, ...]) -> str:
        outer = self.indent
        self.indent += _INDENT
        text = ""
        for condition, group in groupby(members, key=lambda member: member.condition):
            lines = "".join([f"{self.indent}{self.declaration(member)};\n" for member in group])
            text += lines if condition == ALWAYS else f"{condition.directive}\n{lines}#endif\n"
        self.indent = outer
        return f"{{\n{text}{outer}}}"

    def statements(self, statements: tuple[Statement, ...], indent: str) -> None:
        for statement in _tidy_variants(statements):
            if not indent:
                self.separate(statement)
            self.statement(statement, indent)

    def separate(self, statement: Statement) -> None:
        """A blank line before and after each function definition."""
        last = self.lines[-1] if self.lines else ""
        defines = isinstance(statement, nodes.Function) and statement.body is not None
        if last == "}" or (defines and last and not last.startswith(("#if", "#el"))):
            self.lines.append("")

    def statement(self, node: Statement, indent: str) -> None:
        self.indent = indent
        self.marks.append((len(self.lines), node))
        match node:
            case nodes.ExpressionStatement() | nodes.Declaration():
                self.lines.append(f"{indent}{self.clause(node)};")
            case If():
                self.branch(node, indent)
            case nodes.Loop():
                self.loop(node, indent)
            case Block():
                self.braced("", node, indent)
            case nodes.Function():
                self.function(node, indent)
            case nodes.Switch():
                self.switch(node, indent)
            case nodes.Case():
                label = f"case {self.expression(node.value)}" if node.value else "default"
                self.lines.append(f"{indent.removesuffix(_INDENT)}{label}:")
            case Variant():
                self.variant(node, indent)
            case nodes.Directive():
                self.lines.append(node.text)
            case nodes.Verbatim():
                lines = node.text.split("\n")
                self.marks += [(len(self.lines) + at, node) for at in range(1, len(lines))]
                self.lines += [line if line.startswith("#") else indent + line for line in lines]
            case _:
                self.lines.append(f"{indent}{self.clause(node)};")

    def clause(self, node: Statement | None) -> str:
        """A statement that ends in a semicolon, without it."""
        match node:
            case nodes.ExpressionStatement():
                return self.expression(node.expression)
            case nodes.Declaration():
                return self.declaration(node)
            case nodes.Return():
                return f"return {self.expression(node.value)}" if node.value else "return"
            case nodes.Break():
                return "break"
            case nodes.Continue():
                return "continue"
            case nodes.Discard():
                return node.keyword
            case nodes.DefaultPrecision():
                return f"precision {node.precision} {self.type_spec(node.spec)}"
            case nodes.QualifierStatement():
                targets = ", ".join(map(self.expression, node.targets))
                return f"{self.qualifiers(node.qualifiers)}{targets}".rstrip()
            case nodes.InterfaceBlock():
                head = f"{self.qualifiers(node.qualifiers)}{node.name} {self.members(node.members)}"
                return f"{head} {self.variable(node.instance)}" if node.instance else head
            case None:
                return ""
        raise TypeError(f"{node!r} cannot be printed here")

    def braced(self, head: str, block: Block, indent: str) -> None:
        self.lines.append(f"{indent}{head} {{" if head else indent + "{")
        self.statements(block.statements, indent + _INDENT)
        self.lines.append(indent + "}")

    def body(self, head: str, block: Block, indent: str, braces: bool) -> None:
        if braces:
            self.braced(head, block, indent)
        else:
            self.lines.append(indent + head)
            self.statements(block.statements, indent + _INDENT)

    def branch(self, node: If, indent: str) -> None:
        """An `if` and its chain of `else if`, all with braces or all without."""
        arms = [(f"{node.attributes} if ({self.expression(node.condition)})".lstrip(), node.then)]
        origins: list[nodes.Node] = [node]
        while node.otherwise and (rest := _tidy_variants(node.otherwise.statements)):
            if len(rest) > 1 or not isinstance(rest[0], If) or rest[0].attributes:
                arms.append(("else", node.otherwise))
                origins.append(node.otherwise)
                break
            node = rest[0]
            arms.append((f"else if ({self.expression(node.condition)})", node.then))
            origins.append(node)
        braces = any(_needs_braces(block) for _, block in arms)
        for index, (head, block) in enumerate(arms):
            if braces and index:
                head = f"{self.lines.pop().lstrip()} {head}"
            if index:
                self.marks.append((len(self.lines), origins[index]))
            self.body(head, block, indent, braces)

    def loop(self, node: nodes.Loop, indent: str) -> None:
        keyword = f"{node.attributes} {node.form}".lstrip()
        condition = self.expression(node.condition) if node.condition else ""
        if node.form == "do":
            self.braced(keyword, node.body, indent)
            self.lines[-1] += f" while ({condition});"
            self.marks.append((len(self.lines) - 1, node.condition or node))
            return
        if node.form == "for":
            step = self.expression(node.step) if node.step else ""
            condition = f"{self.clause(node.init)}; {condition}".rstrip() + f"; {step}".rstrip()
        self.body(f"{keyword} ({condition})", node.body, indent, _needs_braces(node.body))

    def switch(self, node: nodes.Switch, indent: str) -> None:
        body, flat = node.body, _tidy_variants(node.body.statements)
        if flat and _may_end_with_label(flat):  # which is an error, once a pass has emptied it
            body = Block((*body.statements, nodes.Break()))
        head = f"{node.attributes} switch ({self.expression(node.selector)})".lstrip()
        self.braced(head, body, indent)

    def function(self, node: nodes.Function, indent: str) -> None:
        parameters = [
            f"{self.qualifiers(p.qualifiers)}{self.type_spec(p.spec)} {self.variable(p.variable)}"
            for p in node.parameters
        ]
        name = self.name(node.symbol, node.name)
        head = f"{self.qualifiers(node.qualifiers)}{self.type_spec(node.result)} {name}"
        head += f"({', '.join(map(str.rstrip, parameters))})"
        if node.body:
            self.braced(head, node.body, indent)
        else:
            self.lines.append(f"{indent}{head};")

    def variant(self, node: Variant, indent: str) -> None:
        for index, arm in enumerate(node.arms):
            self.lines.append(_arm_line(arm.condition, first=index == 0))
            self.statements(arm.statements, indent)
        self.lines.append("#endif")


def _needs_braces(block: Block) -> bool:
    statements = _tidy_variants(block.statements)
    return len(statements) != 1 or not isinstance(statements[0], _NEEDS_NO_BRACES)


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


def _tidy_variants(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """Drop empty arms, and join neighbours with the same conditions, as widening leaves them."""
    if Variant not in map(type, statements):
        return statements
    result: list[Statement] = []
    for statement in statements:
        if isinstance(statement, Variant):
            arms = [Arm(arm.condition, _tidy_variants(arm.statements)) for arm in statement.arms]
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


def _conditions(arms: tuple[Arm, ...]) -> list[Condition]:
    return [arm.condition for arm in arms]
