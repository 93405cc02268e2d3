"""Which names are private to a shader, which the host sees, and which must stay as they are."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

from glslopt.language.types import UNKNOWN, Array, Struct, Type, innermost
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import Node, Program
from glslopt.tree.symbols import FunctionSymbol, Storage, Symbol

_EXTERNAL = (Storage.IN, Storage.OUT, Storage.UNIFORM, Storage.BUFFER, Storage.PAYLOAD)
_WORD = re.compile(r"\b[A-Za-z_]\w*")


def is_external(symbol: Symbol) -> bool:
    return symbol.storage in _EXTERNAL or symbol.block is not None or "constant_id" in symbol.layout


class Visibility:
    """Names in code that we cannot type are matched by spelling, since nothing binds them."""

    def __init__(
        self, program: Program, keep: Iterable[str] = (), reserved: Iterable[str] = ()
    ) -> None:
        self.observable = program.require_interface(self).observable
        self.fixed: set[str] = {
            *reserved,
            *program.reserved,
        }  # spellings that are neither changed nor taken
        self.host_names: Counter[str] = Counter()  # what a name map may shorten, with its uses
        self.public_structs: set[Struct] = set()
        self.instances: set[Symbol] = set()  # of blocks: the host knows only the block's name
        self.overloaded: set[str] = set()
        self.not_ours: set[str] = set()  # built-in or pinned variables, and macros used as values
        self._keep = tuple(keep)
        self._blocks: set[str] = set()
        self._functions: dict[str, FunctionSymbol] = {}
        for statement in nodes.flatten(program.statements):
            self._global(statement)
        for item in self.observable:
            if isinstance(item, FunctionSymbol):
                self.fixed.add(item.name)
                self._publish([item.result, *item.types], fix=True)
            elif isinstance(item, Struct) or not is_external(item):
                self.fixed.add(item.name)
                self._publish([item if isinstance(item, Struct) else item.type], fix=True)
        for node in program.walk():
            self._note(node)
        self.fixed.update(name for name in self.host_names if self._is_kept(name))
        self.overloaded |= self.fixed & self._functions.keys()

    def _is_kept(self, name: str) -> bool:
        return name.startswith("gl_") or any(fnmatchcase(name, glob) for glob in self._keep)

    def _global(self, node: nodes.Statement) -> None:
        if nodes.is_hosted(node):
            self._fix_all(node)
        if isinstance(node, nodes.Function):
            if node.symbol and self._functions.setdefault(node.name, node.symbol) != node.symbol:
                self.overloaded.add(node.name)
            is_subroutine = any(each.word == "subroutine" for each in node.qualifiers)
            if is_subroutine:
                self.fixed.add(node.name)
            if not node.fully_typed or node.symbol is None:
                self._fix_all(node)
        elif isinstance(node, nodes.InterfaceBlock):
            self.host_names[node.name] += 1
            if node.type and node.pointee:  # one name is both the block's and a type's
                self._publish([node.type], fix=True)
            if node.type is None or any(each.pinned for each in node.symbols):
                self._fix_all(node)
            else:
                self._publish([node.type])
            if node.instance and node.instance.symbol:
                self.instances.add(node.instance.symbol)
                # Of two blocks with one name, tools tell the second by its instance's.
                if self._is_kept(node.instance.name) or node.name in self._blocks:
                    self.fixed.add(node.instance.name)
            self._blocks.add(node.name)
        elif isinstance(node, nodes.Declaration):
            if any(each.symbol is None or each.symbol.pinned for each in node.variables):
                self._fix_all(node)

    def _note(self, node: Node) -> None:
        if isinstance(node, (nodes.Reference, nodes.Variable)):
            symbol = node.symbol
            if symbol is None:
                if isinstance(node, nodes.Reference):
                    self.fixed.add(node.name)
            elif symbol.pinned or symbol.builtin:
                self.fixed.add(node.name)
                self.not_ours.add(node.name)
                self._publish([symbol.type], fix=True)
            elif is_external(symbol) and symbol not in self.instances:
                self.host_names[node.name] += 1
                self._publish([symbol.type])
        elif isinstance(node, nodes.Call):
            if node.function is None:
                self.fixed.add(node.name)
        elif isinstance(node, nodes.Member):
            if not isinstance(node.base.type, Struct):
                self.fixed.add(node.name)
            elif node.base.type in self.public_structs:
                self.host_names[node.name] += 1
        elif isinstance(node, nodes.TypeSpec):
            if innermost(node.type) is UNKNOWN:
                self._fix_all(node)
        elif isinstance(node, nodes.QualifierArgument):
            self.fixed.add(node.name)
        elif isinstance(node, (nodes.Directive, nodes.Verbatim, nodes.Text)):
            self.fixed.update(_WORD.findall(node.text), getattr(node, "names", ()))
        elif isinstance(node, (nodes.Arm, nodes.Declaration)):
            if node.condition != ALWAYS:
                self.fixed.update(_WORD.findall(str(node.condition)))
        elif isinstance(node, (nodes.If, nodes.Loop, nodes.Switch)) and node.attributes:
            self.fixed.update(_WORD.findall(node.attributes))

    def _fix_all(self, root: Node) -> None:
        self.fixed.update(getattr(node, "name", "") for node in root.walk())

    def _publish(self, types: list[Type], fix: bool = False) -> None:
        """Stages match a struct by its name and those of its members, and hosts use the latter."""
        seen: set[Type] = set()
        while types:
            type_ = types.pop()
            if isinstance(type_, Array):
                types.append(type_.element)
            elif isinstance(type_, Struct) and type_ not in seen:
                if fix or type_ not in self.public_structs:
                    seen.add(type_)
                    self.public_structs.add(type_)
                    names = [type_.name, *(member.name for member in type_.fields)]
                    (self.fixed if fix else self.host_names).update(names)
                    types += [member.type for member in type_.fields]
