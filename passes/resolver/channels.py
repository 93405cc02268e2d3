"""Shadertoy's channels. The page, not the text, says what kind of texture each one is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from glslopt.language.builtins.functions import builtin_functions
from glslopt.language.signatures import Signature
from glslopt.language.types import Type, builtin_type
from glslopt.tree import nodes
from glslopt.tree.nodes import Call, Declaration, Function, Program, Statement

_KINDS = ("sampler2D", "samplerCube", "sampler3D")


def alternatives(program: Program) -> Iterator[Callable[[Program], Program]]:
    """Other kinds for the channels that each call takes."""
    channels = _channels(program)
    calls = _calls_in(program) if channels else []
    groups = {tuple(sorted(set(_passed(call, channels).values()))) for call in calls}
    for group in sorted(groups - {()}, key=lambda group: (len(group), group)):
        for kinds in list(product(_KINDS, repeat=len(group)))[1:] if len(group) <= 4 else ():
            yield partial(_with_kinds, dict(zip(group, kinds, strict=True)))


def keep_open(program: Program) -> Program:
    """Leave as written each function with a call that another kind of channel would change."""
    channels = _channels(program)
    if not channels:
        return program
    own = [each for each in nodes.flatten(program.statements) if isinstance(each, Function)]
    possible = {name: set(map(builtin_type, _KINDS)) for name in channels}
    changes: list[tuple[Call, str, Type]] = []  # the call, and the channel and kind that change it
    for call in _calls_in(program):
        overloads: list[Signature] = [f.symbol for f in own if f.name == call.name and f.symbol]
        builtins = builtin_functions(call.name, program.dialect)
        passed = _passed(call, channels) if call.function else {}
        fitting = [each for each in (*overloads, *builtins) if _fits(each, call, passed)]
        for at, name in passed.items():
            if not program.conditionals:  # or the call may be there for one kind only
                possible[name] &= {each.types[at] for each in fitting}
            for other in fitting:
                if other is not call.function and (overloads or other.result != call.type):
                    changes.append((call, name, other.types[at]))
    unsure = {call for call, name, kind in changes if kind in possible[name]}

    def marked(node: Statement) -> Statement:
        if isinstance(node, nodes.Variant):
            arms = [arm.replace(statements=tuple(map(marked, arm.statements))) for arm in node.arms]
            return node.replace(arms=tuple(arms))
        is_unsure = isinstance(node, Function) and not unsure.isdisjoint(node.walk())
        return node.replace(fully_typed=False) if is_unsure else node

    if not unsure:
        return program
    reserved = program.reserved | {call.name for call in unsure}
    return program.replace(statements=tuple(map(marked, program.statements)), reserved=reserved)


def _fits(overload: Signature, call: Call, passed: dict[int, str]) -> bool:
    """Whether it takes the call's other arguments."""
    return len(overload.formals) == len(call.arguments) and all(
        at in passed or formal.type == argument.type
        for at, (formal, argument) in enumerate(zip(overload.formals, call.arguments, strict=True))
    )


def _channels(program: Program) -> set[str]:
    return set(filter(None, map(_channel_declared, program.statements)))


def _channel_declared(node: Statement) -> str | None:
    if isinstance(node, Declaration) and node.span.source.name == "<shadertoy>":
        sampler = node.spec.members[0] if node.spec.members else node
        return node.variables[0].name if sampler.spec.name in _KINDS else None
    return None


def _calls_in(program: Program) -> list[Call]:
    return [node for node in program.walk() if isinstance(node, Call)]


def _passed(call: Call, channels: set[str]) -> dict[int, str]:
    """The channel in each position that has one: `iChannel0`, or `iCh0.sampler`."""
    found = {}
    for at, argument in enumerate(call.arguments):
        if isinstance(argument, nodes.Member) and argument.name == "sampler":
            argument = argument.base
        if isinstance(argument, nodes.Reference) and argument.name in channels:
            if not (argument.symbol and argument.symbol.is_local):
                found[at] = argument.name
    return found


def _with_kinds(kinds: dict[str, str], program: Program) -> Program:
    def retyped(node: Declaration, kind: str) -> Declaration:
        if members := node.spec.members:
            members = (retyped(members[0], kind), *members[1:])
            return node.replace(spec=node.spec.replace(members=members))
        return node.replace(spec=node.spec.replace(name=kind))

    statements = list(program.statements)
    for at, node in enumerate(statements):
        if isinstance(node, Declaration) and (kind := kinds.get(_channel_declared(node) or "")):
            statements[at] = retyped(node, kind)
    return program.replace(statements=tuple(statements))
