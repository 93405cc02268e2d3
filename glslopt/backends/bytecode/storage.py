"""Gives every global variable its cells or its memory, and describes it to the host."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from glslopt.analysis.constants import value_of
from glslopt.backends.bytecode.flat import MOST_CELLS, Leaf, kinds_of, leaves, offsets_of
from glslopt.backends.bytecode.module import PATCH_CAPACITY, Memory, Port, Unsupported
from glslopt.language.payloads import PAYLOADS
from glslopt.language.stages import Stage
from glslopt.language.types import (
    UINT,
    Array,
    Numeric,
    Opaque,
    Struct,
    Type,
    array_of,
    contains,
    innermost,
    is_unsized,
    lane_count,
)
from glslopt.language.values import Value
from glslopt.tree.nodes import Index, Member, Reference, Statement
from glslopt.tree.source import Span
from glslopt.tree.symbols import Storage, Symbol

_ROLES = {
    Storage.IN: "input",
    Storage.OUT: "output",
    Storage.UNIFORM: "uniform",
    Storage.BUFFER: "buffer",
}
# The inputs that the interpreter sets, each with its number of components.
SYSTEM_VALUES = {
    **dict.fromkeys(["gl_NumWorkGroups", "gl_WorkGroupID"], 3),
    **dict.fromkeys(["gl_LocalInvocationID", "gl_GlobalInvocationID"], 3),
    **dict.fromkeys(["gl_LocalInvocationIndex", "gl_InvocationID"], 1),
    **dict.fromkeys(["gl_SubgroupSize", "gl_SubgroupInvocationID"], 1),
    **dict.fromkeys(["gl_NumSubgroups", "gl_SubgroupID"], 1),
    **dict.fromkeys([f"gl_Subgroup{each}Mask" for each in ("Eq", "Ge", "Gt", "Le", "Lt")], 4),
}
# In these a row is one work group, so the host says which.
MESH_STAGES = ("task", "mesh")
_GROUP_NUMBERS = ("gl_WorkGroupID", "gl_NumWorkGroups")
INCOMING = frozenset(word for word, payload in PAYLOADS.items() if payload.kind.endswith("_in"))
_IN_AND_OUT = INCOMING | {"inout"}
_DESCRIPTOR_COUNT = 8  # in an array that the host sizes, and that is indexed by a variable
_BUILTIN_ARRAY_SIZE = 8  # of gl_TexCoord, gl_ClipDistance and the like, unless redeclared
IMAGE_FORMAT = re.compile(r"(r|rg|rgba?)\d\w*")


class Home(NamedTuple):
    """Where a variable lives. `space` is local, global, or the number of a memory."""

    space: str | int
    offset: int
    type: Type  # with implicit sizes filled in
    # For a local, how deep in branches and loops it was declared, or -1 if lanes that are not
    # running may still need their value.
    depth: int = -1


class GlobalStorage:
    def __init__(
        self, stage: str, statements: Sequence[Statement], layout: Mapping[str, int]
    ) -> None:
        self.stage = stage
        self.statements = statements
        self.layout = layout
        self.kinds = ""
        self.memories: list[Memory] = []
        self.homes: dict[Symbol | str, Home] = {}  # built-in variables go by name
        self.ports: list[tuple[Symbol | str, Port]] = []
        self.counter_memory: int | None = None
        self.counter_addresses: dict[int, int] = {}  # for each cell that holds an atomic_uint
        self.outputs: list[int] = []  # cells

    def add(
        self, symbol: Symbol, span: Span, default: Value | None = None, role: str | None = None
    ) -> Home:
        key = symbol.name if symbol.builtin else symbol
        role = role or self._role(symbol)
        type_ = self._sized(symbol)
        kinds = kinds_of(type_, span)
        found = list(leaves(type_, self._host_name(symbol, role)))
        memory = None
        if scope := self._scope(symbol):
            memory = len(self.memories)
            found = self._add_memory(scope, type_, found)
            home = Home(memory, 0, type_)
        else:
            home = Home("global", len(self.kinds), type_)
            self.kinds += kinds
            if len(self.kinds) > MOST_CELLS:
                raise Unsupported.at(span, "the globals are too large for the interpreter")
            if role == "output":
                self.outputs += range(home.offset, len(self.kinds))
        self.homes[key] = home
        for leaf in found if role else ():
            port = self._port(symbol, role or "", leaf, home.offset, memory, default)
            self.ports.append((key, port))
            if role == "output" and symbol.qualifiers & _IN_AND_OUT:
                self.ports.append((key, evolve(port, role="input")))
        return home

    def _role(self, symbol: Symbol) -> str | None:
        if symbol.builtin and symbol.name in SYSTEM_VALUES:
            is_given = self.stage in MESH_STAGES and symbol.name in _GROUP_NUMBERS
            return "input" if is_given else "system"
        if symbol.storage is not Storage.PAYLOAD:
            return _ROLES.get(symbol.storage)
        return payload_role(symbol, self.stage)

    def is_private(self, symbol: Symbol) -> bool:
        return self._role(symbol) is None and self._scope(symbol) is None

    def _port(
        self,
        symbol: Symbol,
        role: str,
        leaf: Leaf,
        start: int,
        memory: int | None,
        default: Value | None,
    ) -> Port:
        path, type_, dimensions, offset, strides = leaf
        counts = tuple([size or 0 for size in dimensions])
        if isinstance(type_, Opaque) and type_.family == "atomic":
            return self._counter_port(leaf, offsets_of(start + offset, (*counts, 1), strides))
        if default is not None and isinstance(type_, Numeric):
            default = tuple(
                [default[i] for i in offsets_of(offset, (*counts, type_.size), strides)]
            )
        if self._is_patch_input(symbol):
            dimensions = (None, *dimensions[1:])
        return Port(
            path,
            role,
            type_,
            dimensions,
            start + offset,
            strides,
            memory,
            default,
            alias="" if re.split(r"[.\[]", path)[0] == symbol.name else symbol.name,
            format=next(filter(IMAGE_FORMAT.fullmatch, symbol.layout), ""),
            qualifiers=symbol.qualifiers,
        )

    def _counter_port(self, leaf: Leaf, cells: list[int]) -> Port:
        """Counters can be passed to functions, so they share a memory and cells hold addresses."""
        if self.counter_memory is None:
            self.counter_memory = len(self.memories)
            self.memories.append(Memory("buffer", 0))
        start = len(self.counter_addresses)
        self.counter_addresses.update({cell: start + i for i, cell in enumerate(cells)})
        self.memories[self.counter_memory] = Memory("buffer", len(self.counter_addresses))
        path, _, dimensions, _, strides = leaf
        return Port(path, "buffer", UINT, dimensions, start, strides, self.counter_memory)

    def _add_memory(self, scope: str, type_: Type, found: list[Leaf]) -> list[Leaf]:
        tail = _tail_of(type_)
        if tail is None:
            self.memories.append(Memory(scope, lane_count(type_)))
            return found
        block = innermost(type_) if type_ is not tail else type_
        copies = interleaved_blocks(type_)
        stride = lane_count(tail.element) * copies
        self.memories.append(Memory(scope, (lane_count(block) - 1) * copies, stride))
        outer = found[0].path.partition(".")[0].count("[]") if type_ is not tail else 0
        return [
            leaf._replace(
                offset=leaf.offset * copies,
                strides=(
                    *[stride // lane_count(block) for stride in leaf.strides[:outer]],
                    *[stride * copies for stride in leaf.strides[outer:]],
                ),
            )
            for leaf in found
        ]

    def _scope(self, symbol: Symbol) -> str | None:
        if self._role(symbol) == "output" and Stage(self.stage).shares_outputs:
            return "patch"
        return {Storage.BUFFER: "buffer", Storage.SHARED: "group"}.get(symbol.storage)

    def _host_name(self, symbol: Symbol, role: str | None) -> str:
        """A block goes by its own name, as in OpenGL: its instance name is the shader's affair."""
        block = innermost(symbol.type)
        if not isinstance(block, Struct) or not block.is_block or symbol.name.startswith("gl_"):
            return symbol.name
        taken = any(
            port.name.startswith(f"{block.name}.") and (port.role == "output") == (role == "output")
            for _, port in self.ports
        )
        return symbol.name if taken else block.name

    def _is_patch_input(self, symbol: Symbol) -> bool:
        return (
            self.stage in ("tesc", "tese")
            and symbol.storage is Storage.IN
            and isinstance(symbol.type, Array)
            and "patch" not in symbol.qualifiers
            and not symbol.name.startswith("gl_TessLevel")
        )

    def _sized(self, symbol: Symbol) -> Type:
        type_ = symbol.type
        if isinstance(type_, Array):
            if self._is_patch_input(symbol):
                type_ = array_of(type_.element, PATCH_CAPACITY)
            elif symbol.name == "gl_PrimitiveIndicesNV":
                type_ = array_of(type_.element, 3 * self.layout.get("max_primitives", 1))
            elif type_.size is None and self._scope(symbol) == "patch":
                type_ = array_of(type_.element, self.layout.get("vertices", 1))
            elif symbol.builtin and type_.is_open and isinstance(type_.element, Numeric):
                # Its size is the least that a driver may offer, and shaders count on more.
                type_ = array_of(type_.element, max(type_.size or 0, _BUILTIN_ARRAY_SIZE))
        if symbol.storage is not Storage.BUFFER:
            return self.with_sizes(type_, symbol.name)
        is_last = symbol.block is None or symbol.block.fields[-1].name == symbol.name
        if symbol.block is None and isinstance(type_, Array) and type_.size is None:
            type_ = array_of(type_.element, self._implicit_size(symbol.name))
        return self.with_sizes(type_, symbol.name, _tail_of(type_) if is_last else None)

    def with_sizes(self, type_: Type, name: str, tail: Array | None = None) -> Type:
        """The type with a size for every array but `tail`."""
        if type_ is tail or not contains(type_, is_unsized):
            return type_
        if isinstance(type_, Array):
            size = type_.size or self._implicit_size(name)
            return array_of(self.with_sizes(type_.element, name, tail), size)
        assert isinstance(type_, Struct)
        fields = [evolve(f, type=self.with_sizes(f.type, f.name, tail)) for f in type_.fields]
        return Struct(type_.name, tuple(fields), type_.is_block)

    def _implicit_size(self, name: str) -> int:
        if name.startswith("gl_SampleMask"):
            return 1
        least = _BUILTIN_ARRAY_SIZE if name.startswith("gl_") else 1
        return max(least, self._highest_indices.get(name, 0) + 1)

    @cached_property
    def _highest_indices(self) -> dict[str, int]:
        highest: dict[str, int] = {}
        for node in (node for statement in self.statements for node in statement.walk()):
            if not isinstance(node, Index) or not is_unsized(node.base.type):
                continue
            base = node.base
            if isinstance(base, (Reference, Member)):
                index = value_of(node.index) or (_DESCRIPTOR_COUNT - 1,)
                name = (
                    base.symbol.name if isinstance(base, Reference) and base.symbol else base.name
                )
                highest[name] = max(highest.get(name, 0), int(index[0]))
        return highest


def payload_role(symbol: Symbol, stage: str) -> str | None:
    """None for one that only goes out with a trace, a call or a report."""
    if symbol.qualifiers & INCOMING or stage == "task":
        return "output"
    return "input" if stage == "mesh" or (stage != "rint" and _is_attribute(symbol)) else None


def _is_attribute(symbol: Symbol) -> bool:
    return not symbol.qualifiers.isdisjoint(("hitAttributeEXT", "hitAttributeNV"))


def interleaved_blocks(type_: Type) -> int:
    """How many blocks an array holds, if they end in an array that the host sizes, or else 1.

    Such blocks have no size to step by, so their words alternate: the block is the fastest axis.
    """
    if is_unsized(type_) or _tail_of(type_) is None:
        return 1
    return lane_count(type_) // lane_count(innermost(type_))


def _tail_of(type_: Type) -> Array | None:
    if not is_unsized(type_):
        block = innermost(type_)
        type_ = block.fields[-1].type if isinstance(block, Struct) else block
    return type_ if isinstance(type_, Array) and type_.size is None else None
