"""Fixing Vulkan's specialization constants. Types depend on them, so this comes before checking."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from glslopt.backends.glsl.expressions import ExpressionPrinter
from glslopt.language.types import INT, Numeric, builtin_type
from glslopt.passes.link.fixed_numbers import Uniforms, as_value, check_count
from glslopt.passes.support.syntax import map_flat
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, Program, Qualifier, QualifierArgument, Statement
from glslopt.tree.source import Span

_SIZE_IDS = ("local_size_x_id", "local_size_y_id", "local_size_z_id")


def constant_choices(program: Program) -> dict[str, str]:
    """How to describe each name that can be given. A constant also goes by its id."""
    choices: dict[str, str] = {}
    for statement in nodes.flatten(program.statements):
        for argument in _ids(statement):
            number = _spelling(argument)
            if isinstance(statement, Declaration):
                for variable in statement.variables:
                    text = f"{statement.spec.name} {variable.name}"
                    choices |= {variable.name: text, number: text}
            else:
                choices.setdefault(number, f"{number} ({argument.name})")
    return choices


def with_constants(program: Program, uniforms: Uniforms) -> Program:
    """`layout(constant_id = 0) const int N = 4;` with N=8 gives `const int N = 8;`."""
    if not (uniforms and program.dialect.vulkan):
        return program
    ids = [(s, argument) for s in nodes.flatten(program.statements) for argument in _ids(s)]
    names = {name: name for name in uniforms}  # by id, which a group's size may share
    for statement, argument in ids:
        for variable in statement.variables if isinstance(statement, Declaration) else ():
            if variable.name in uniforms:
                names[_spelling(argument)] = variable.name
    fixed = [argument for _, argument in ids if _spelling(argument) in names]
    defaults = {argument.name.removesuffix("_id") for argument in fixed}

    def constant(argument: QualifierArgument, type_: Numeric, at: Span) -> nodes.Constant:
        name = names[_spelling(argument)]
        check_count(name, type_.name, 1, uniforms[name], at)
        return nodes.Constant(as_value(name, type_, uniforms[name], at)[0], type=type_, span=at)

    def sized(argument: QualifierArgument) -> QualifierArgument | None:
        if argument not in fixed:
            return None if argument.name in defaults else argument
        size = constant(argument, INT, argument.span)
        return argument.replace(name=argument.name.removesuffix("_id"), value=size)

    def fix(node: Statement) -> list[Statement]:
        if isinstance(node, nodes.QualifierStatement):
            qualifiers = _with_arguments(node.qualifiers, sized)
            is_emptied = len(qualifiers) == 1 < len(node.qualifiers)
            return [] if is_emptied else [node.replace(qualifiers=qualifiers)]
        own = [argument for argument in _ids(node) if argument in fixed]
        if own and isinstance(node, Declaration) and len(node.variables) == 1:
            [variable], type_ = node.variables, builtin_type(node.spec.name)
            if isinstance(type_, Numeric) and type_.is_scalar:  # or checking will report it
                variable = variable.replace(initializer=constant(own[0], type_, variable.span))
                qualifiers = _with_arguments(node.qualifiers, lambda a: None if a in own else a)
                return [node.replace(qualifiers=qualifiers, variables=(variable,))]
        return [node]

    return program.replace(statements=map_flat(program.statements, fix)) if fixed else program


def _ids(statement: Statement) -> Iterator[QualifierArgument]:
    if isinstance(statement, (Declaration, nodes.QualifierStatement)):
        for qualifier in () if nodes.is_hosted(statement) else statement.qualifiers:
            for argument in qualifier.arguments:
                if argument.value and argument.name in ("constant_id", *_SIZE_IDS):
                    yield argument


def _spelling(argument: QualifierArgument) -> str:
    assert argument.value is not None
    if isinstance(argument.value, nodes.Constant):
        return str(argument.value.value)
    return ExpressionPrinter().expression(argument.value)


def _with_arguments(
    qualifiers: tuple[Qualifier, ...],
    change: Callable[[QualifierArgument], QualifierArgument | None],
) -> tuple[Qualifier, ...]:
    """A layout with nothing left in it goes."""
    changed = [
        q.replace(arguments=tuple(filter(None, map(change, q.arguments)))) for q in qualifiers
    ]
    return tuple([each for each in changed if each.arguments or each.word != "layout"])
