"""What a name such as `lights[1].color` stands for, down to scalars, vectors and matrices."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from glslopt.language.block_layout import has_conditional_members
from glslopt.language.types import (
    FLOAT,
    Array,
    Numeric,
    Struct,
    Type,
    contains,
    innermost,
    lane_count,
)
from glslopt.language.values import Value
from glslopt.passes.link.fixed_numbers import Uniforms, as_value, check_count
from glslopt.tree import nodes
from glslopt.tree.nodes import Program
from glslopt.tree.source import GlslError, Span
from glslopt.tree.symbols import Storage, Symbol

Path = tuple[str | int, ...]  # members and elements, from a variable down
Leaves = dict[Path, Value]

_NAME = re.compile(r"\w+(?:\.\w+|\[\d{1,9}\])*", re.ASCII)
_STEP = re.compile(r"\[(\d+)\]|(\w+)")


class _Target(NamedTuple):
    symbol: Symbol
    path: Path
    type: Type
    span: Span


def fixed_leaves(program: Program, uniforms: Uniforms) -> dict[Symbol, Leaves]:
    """A later name overrides an earlier one where they overlap. Raises GlslError."""
    found: dict[Symbol, Leaves] = {}
    for name, numbers in uniforms.items():
        for symbol, path, type_, span in _targets(program, name):
            if contains(type_, _has_no_value):
                parts = ", ".join(_choices(name, type_).values())
                message = f"'{name}' is of type {type_}, which cannot be given as numbers"
                raise GlslError.at(span, message + f"; choose from {parts}" * bool(parts))
            check_count(name, type_.name, lane_count(type_), numbers, span)
            start = 0
            for rest, leaf in leaves_of(type_):
                value = as_value(name, leaf, numbers[start : start + leaf.size], span)
                found.setdefault(symbol, {})[(*path, *rest)] = value
                start += leaf.size
    return found


def is_uniform(program: Program, name: str) -> bool:
    return any(_targets(program, name))


def uniform_choices(program: Program) -> dict[str, str]:
    """How to describe each name that can be given."""
    choices: dict[str, str] = {}
    for symbol, _ in _uniforms(program):
        choices |= _choices(symbol.name, symbol.type)
    return choices


def float_uniforms(program: Program) -> Iterator[tuple[str, str]]:
    """Each plain uniform or block member that is one float, with the name that fixes it."""
    for symbol, _ in _uniforms(program):
        if symbol.type is FLOAT:
            yield symbol.name, symbol.name
        elif isinstance(symbol.type, Struct) and symbol.type.is_block:
            members = [member.name for member in symbol.type.fields if member.type is FLOAT]
            yield from [(member, spell(symbol.name, (member,))) for member in members]


def leaves_of(type_: Type) -> Iterator[tuple[Path, Numeric]]:
    if isinstance(type_, Numeric):
        yield (), type_
    for step, part in parts_of(type_):
        for rest, leaf in leaves_of(part):
            yield (step, *rest), leaf


def parts_of(type_: Type) -> list[tuple[str | int, Type]]:
    if isinstance(type_, Array):
        return [(index, type_.element) for index in range(type_.size or 0)]
    return [(f.name, f.type) for f in type_.fields] if isinstance(type_, Struct) else []


def spell(name: str, path: Path) -> str:
    return name + "".join([f"[{step}]" if isinstance(step, int) else f".{step}" for step in path])


def _has_no_value(type_: Type) -> bool:
    if isinstance(type_, Array):
        return type_.size is None or type_.is_open
    return not isinstance(type_, (Numeric, Struct)) or has_conditional_members(type_)


def _uniforms(program: Program) -> Iterator[tuple[Symbol, Span]]:
    for statement in nodes.flatten(program.statements):
        if isinstance(statement, (nodes.Declaration, nodes.InterfaceBlock)):
            for node in statement.walk():
                if isinstance(node, nodes.Variable) and node.symbol:
                    if node.symbol.storage is Storage.UNIFORM:
                        yield node.symbol, node.span


def _targets(program: Program, name: str) -> Iterator[_Target]:
    """More than one if the arms of an open conditional each declare it."""
    if not _NAME.fullmatch(name):
        return
    steps: Path = tuple([word or int(index) for index, word in _STEP.findall(name)])
    for symbol, span in _uniforms(program):
        block = innermost(symbol.type)
        roots: list[Path] = [(symbol.name,)]
        if symbol.block:
            roots.append((symbol.block.name, symbol.name))
        elif isinstance(block, Struct) and block.is_block:
            roots.append((block.name,))
        for root in roots:
            if steps[: len(root)] == root and (type_ := _type_at(symbol.type, steps[len(root) :])):
                yield _Target(symbol, steps[len(root) :], type_, span)
                break


def _type_at(type_: Type, path: Path) -> Type | None:
    for step in path:
        if isinstance(type_, Array) and isinstance(step, int):
            if type_.size and not type_.is_open and step >= type_.size:
                return None
            type_ = type_.element
        elif isinstance(type_, Struct) and (member := type_.find(str(step))):
            type_ = member.type
        else:
            return None
    return type_


def _choices(name: str, type_: Type) -> dict[str, str]:
    if isinstance(type_, Array):
        last = (type_.size or 0) - 1 if type_.size else ""
        inner = _choices(f"{name}[0..{last}]", type_.element)
        return {key.replace(f"[0..{last}]", "[0]"): text for key, text in inner.items()}
    if isinstance(type_, Struct):
        parts = [_choices(f"{name}.{member.name}", member.type) for member in type_.fields]
        return {key: text for part in parts for key, text in part.items()}
    return {name: f"{type_} {name}"} if isinstance(type_, Numeric) else {}
