"""Describes a shader's interface as plain data, for hosts and build tools."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from glslopt.analysis.constants import is_open, value_of
from glslopt.analysis.globals import with_conditions
from glslopt.analysis.static_uses import with_implicit_sizes
from glslopt.language.block_layout import can_place, placements, stride, vectors_of
from glslopt.language.layout_qualifiers import FORMATS, PACKINGS
from glslopt.language.payloads import payload_of
from glslopt.language.precision import AnyPrecision
from glslopt.language.types import (
    UNKNOWN,
    Array,
    Numeric,
    Opaque,
    Pointer,
    Struct,
    Type,
    contains,
    innermost,
)
from glslopt.tree import nodes
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.nodes import Declaration, InterfaceBlock, Program, Qualifier
from glslopt.tree.symbols import Storage, Symbol

FORMAT_VERSION = 1  # goes up when a field changes its meaning or goes away

Entry = dict[str, Any]
Layout = dict[str, int | None]

_GROUPS = ("inputs", "outputs", "uniforms", "samplers", "images", "blocks", "constants")
_LATER_GROUPS = (
    "acceleration_structures",
    "payloads",
    "references",
)  # listed only where there are any
_NUMBERED = """
    location component index set binding input_attachment_index constant_id
    stream xfb_buffer xfb_offset xfb_stride
""".split()
_WORDS = """
    flat noperspective centroid sample patch invariant
    perprimitiveEXT perprimitiveNV perviewNV taskNV pervertexEXT pervertexNV
    readonly writeonly coherent volatile restrict
""".split()
_FIXED_PACKINGS = ("std140", "std430", "scalar")  # the driver lays out the others
_GROUP_OF = {
    Storage.IN: "inputs",
    Storage.OUT: "outputs",
    Storage.UNIFORM: "uniforms",
    Storage.PAYLOAD: "payloads",
}


def reflect(before: Program, after: Program, names: Mapping[str, str]) -> Entry:
    """The interface of `after`, and what only `before` had. `names` gives the renamed ones."""
    dialect = after.dialect
    now, earlier = _Reflector(after, names), _Reflector(before, {})
    removed = {}
    listed = [*_GROUPS, *[group for group in _LATER_GROUPS if earlier.groups[group]]]
    for group in listed:
        staying = set(_listed(now.groups[group]))
        own = [entry for entry in earlier.groups[group] if "hosted" not in entry]
        gone = [name for name in _listed(own) if name not in staying]
        removed[group] = list(dict.fromkeys(gone))
    return {
        "version": FORMAT_VERSION,
        "stage": dialect.stage,
        "glsl": {"version": dialect.version, "es": dialect.es, "vulkan": dialect.vulkan},
        **{group: now.groups[group] for group in listed},
        **now.workgroup(),
        **now.mesh(),
        "removed": removed,
    }


def _listed(entries: list[Entry]) -> Iterator[str]:
    """Names in the source. Linking may drop some members of a block between stages."""
    for entry in entries:
        yield (name := str(entry.get("source_name", entry["name"])))
        for member in entry["members"] if entry.get("type") == "block" else ():
            yield f"{name}.{member.get('source_name', member['name'])}"


class _Reflector:
    def __init__(self, program: Program, names: Mapping[str, str]) -> None:
        program.require_resolved(self)
        self.program, self.dialect, self.names = program, program.dialect, names
        self.groups: dict[str, list[Entry]] = {group: [] for group in _GROUPS + _LATER_GROUPS}
        # What statements such as `layout(std140) uniform;` have set, and whether for certain.
        self.defaults: dict[str, Layout] = {}
        self.unsure_defaults: set[str] = set()
        self.counter_offsets: dict[int | None, int | None] = {}
        for statement, condition in with_conditions(program.statements):
            for group, entry in self.entries(statement):
                if condition != ALWAYS:
                    entry["when"] = str(condition)
                if nodes.is_hosted(statement):
                    entry["hosted"] = True
                self.groups[group].append(entry)
            if isinstance(statement, nodes.Verbatim) and "local_size_" in statement.text:
                self.unsure_defaults.add("in")
            if isinstance(statement, nodes.QualifierStatement) and not statement.targets:
                for word in [qualifier.word for qualifier in statement.qualifiers]:
                    layout = self.defaults.get(word, {})
                    self.defaults[word] = _layout(statement.qualifiers, layout)
                    self.unsure_defaults.update([word] * (condition != ALWAYS))

    def workgroup(self) -> Entry:
        layout = self.defaults.get("in", {})
        if not self.dialect.stage.has_work_groups or "local_size_variable" in layout:
            return {"workgroup_size": None}
        is_known = "in" not in self.unsure_defaults
        sizes = [layout.get(f"local_size_{axis}", 1) for axis in "xyz"] if is_known else None
        ids = [layout.get(f"local_size_{axis}_id") for axis in "xyz"]
        sizes = None if sizes is None or None in sizes else sizes
        return {"workgroup_size": sizes} | ({"workgroup_size_ids": ids} if {*ids} != {None} else {})

    def mesh(self) -> Entry:
        if self.dialect.stage != "mesh":
            return {}
        layout = {} if "out" in self.unsure_defaults else self.defaults.get("out", {})
        shape = next((name for name in ("points", "lines", "triangles") if name in layout), None)
        limits = {name: layout.get(name) for name in ("max_vertices", "max_primitives")}
        return {"mesh": {"primitive": shape, **limits}}

    def entries(self, node: nodes.Statement) -> Iterator[tuple[str, Entry]]:
        if isinstance(node, InterfaceBlock):
            if node.symbols and node.type and not node.name.startswith("gl_"):
                storage = node.symbols[0].storage
                if storage in (Storage.IN, Storage.OUT):
                    yield _GROUP_OF[storage], self.varying_block(node, node.type)
                elif payload := payload_of(node.symbols[0].qualifiers):
                    yield "payloads", self.varying_block(node, node.type) | {"kind": payload.kind}
                elif storage is Storage.SHARED:
                    return
                else:
                    yield "blocks", self.memory_block(node, node.type, storage.value)
            if node.pointee and node.type:
                yield "references", self.referenced_block(node, node.type)
        elif isinstance(node, Declaration):
            # From the declaration, as alternatives share a symbol but not a layout.
            layout = _layout(node.qualifiers)
            base = innermost(node.spec.type)
            is_counter = isinstance(base, Opaque) and base.family == "atomic"
            if is_counter and "offset" in layout:
                self.counter_offsets[layout.get("binding")] = layout["offset"]
            for variable in node.variables:
                symbol = variable.symbol
                if symbol and not symbol.builtin and (group := _group(symbol, base, layout)):
                    entry = self.variable(node, variable, symbol, layout)
                    if is_counter:
                        entry["offset"] = self.place_counter(layout, entry.get("array", []))
                    elif payload := payload_of(symbol.qualifiers):
                        entry["kind"] = payload.kind
                    yield group, entry

    def place_counter(self, layout: Layout, sizes: list[int | None]) -> int | None:
        """A counter with no offset follows the last one of its binding."""
        if (binding := layout.get("binding")) is None:  # so it may be that of any other
            self.counter_offsets = dict.fromkeys([None, *self.counter_offsets])
            return layout.get("offset")
        start = self.counter_offsets.get(binding, self.counter_offsets.get(None, 0))
        size = 4 * math.prod([each or 0 for each in sizes])
        self.counter_offsets[binding] = start + size if size and start is not None else None
        return start

    def name(self, name: str) -> Entry:
        return (
            {"name": self.names[name], "source_name": name}
            if name in self.names
            else {"name": name}
        )

    def shape(self, name: str, type_: Type, precision: AnyPrecision) -> Entry:
        base = innermost(type_)
        entry = self.name(name) | {"type": self.names.get(base.name, base.name)} | _array(type_)
        if base is UNKNOWN:
            entry["type"] = None
        if isinstance(base, Pointer):
            entry["reference"] = True
        if self.dialect.es and precision:
            entry["precision"] = str(precision)
        return entry

    def members(self, type_: Type) -> Entry:
        base = innermost(type_)
        if not isinstance(base, Struct):
            return {}
        return {
            "members": [
                self.shape(each.name, each.type, each.precision)
                | _qualifiers(each.qualifiers, each.layout)
                | ({"conditional": True} if each.conditional else {})
                | self.members(each.type)
                for each in base.fields
            ]
        }

    def variable(
        self, node: Declaration, variable: nodes.Variable, symbol: Symbol, layout: Layout
    ) -> Entry:
        words = {q.word for q in node.qualifiers} if symbol.has_alternatives else symbol.qualifiers
        entry = self.shape(variable.name, symbol.type, symbol.precision)
        entry["type"] = entry["type"] or node.spec.name
        if symbol.type is UNKNOWN and (dimensions := variable.dimensions + node.spec.dimensions):
            entry["array"] = [None] * len(dimensions)
        entry |= _qualifiers(words, layout) | self.members(symbol.type)
        for name in filter(FORMATS.__contains__, layout):
            entry["format"] = name
        if self.dialect.vulkan and isinstance(innermost(node.spec.type), Opaque):
            entry.setdefault("set", 0)
        written = variable.initializer
        value = value_of(written) if written and not is_open(written) else None
        if value and all(map(math.isfinite, value)):
            is_scalar = isinstance(symbol.type, Numeric) and symbol.type.is_scalar
            entry["default"] = value[0] if is_scalar else list(value)
        return entry

    def head(self, node: InterfaceBlock) -> Entry:
        entry = self.name(node.name)
        if node.instance and node.instance.symbol:
            entry["instance"] = self.names.get(node.instance.name, node.instance.name)
            entry |= _array(node.instance.symbol.type)
            if node.instance.symbol.type is UNKNOWN:
                entry["array"] = [None] * len(node.instance.dimensions)
        return entry | _qualifiers({q.word for q in node.qualifiers}, _layout(node.qualifiers))

    def varying_block(self, node: InterfaceBlock, block: Struct) -> Entry:
        return self.head(node) | {"type": "block"} | self.members(block)

    def referenced_block(self, node: InterfaceBlock, block: Struct) -> Entry:
        entry = self.memory_block(node.replace(instance=None), block, "buffer")
        layout = _layout(node.qualifiers, self.defaults.get("buffer"))
        unbound = {key: value for key, value in entry.items() if key not in ("set", "binding")}
        return unbound | {"alignment": layout.get("buffer_reference_align", 16)}

    def memory_block(self, node: InterfaceBlock, block: Struct, storage: str) -> Entry:
        own = _layout(node.qualifiers)
        block = with_implicit_sizes(self.program, node, block) if node.symbols else block
        kind = "push_constant" if "push_constant" in own else storage
        if any(name.startswith("shaderrecord") for name in own):
            kind = "shader_record"
        defaults = self.defaults.get(storage, {})
        if kind == "push_constant":  # it takes every default for uniforms but their packing
            defaults = {name: value for name, value in defaults.items() if name not in PACKINGS}
        layout = _layout(node.qualifiers, defaults)
        usual = "shared" if not self.dialect.vulkan else "std140" if kind == "uniform" else "std430"
        packing = [usual, *[name for name in layout if name in PACKINGS]][-1]
        entry = self.head(node) | {"storage": kind, "packing": packing}
        if self.dialect.vulkan and kind == storage:
            entry.setdefault("set", 0)
        if storage in self.unsure_defaults and not _is_complete(own, block):
            return entry | {"packing": None} | self.members(block)
        is_unknown = layout.get("align", 1) is None or contains(block, lambda part: part is UNKNOWN)
        if packing not in _FIXED_PACKINGS or is_unknown:
            return entry | self.members(block)
        row_major = [False, *[name == "row_major" for name in layout if name.endswith("_major")]][
            -1
        ]
        members = self.placed(block, 0, packing, row_major, layout.get("align"))
        if any(member["offset"] is None for member in members):
            return entry | {"members": members}
        size = max([member["offset"] + member["size"] for member in members], default=0)
        return entry | {"size": size, "members": members}

    def placed(
        self, struct: Struct, start: int, packing: str, row_major: bool, align: int | None = None
    ) -> list[Entry]:
        """Offsets are from the start of the block, to the first element of each array."""
        entries: list[Entry] = []
        for member, offset, size, by_rows in placements(struct, packing, row_major, align):
            if not can_place(member):
                rest = self.members(struct)["members"][len(entries) :]
                return entries + [entry | {"offset": None} for entry in rest]
            entry = self.shape(member.name, member.type, member.precision)
            entry |= _qualifiers(member.qualifiers, {})
            is_runtime_sized = entry.get("array", [1])[0] is None
            entry |= {"offset": start + offset, "size": 0 if is_runtime_sized else size}
            type_ = member.type
            while isinstance(type_, Array):
                entry.setdefault("array_strides", []).append(stride(type_, packing, by_rows))
                type_ = type_.element
            if isinstance(type_, Numeric) and type_.is_matrix:
                entry["matrix_stride"] = stride(vectors_of(type_, by_rows), packing, by_rows)
                entry["row_major"] = by_rows
            elif isinstance(type_, Struct):
                entry["members"] = self.placed(type_, start + offset, packing, by_rows)
            entries.append(entry)
        return entries


def _group(symbol: Symbol, base: Type, layout: Layout) -> str | None:
    if isinstance(base, Opaque) and base.family in ("scene", "query", "hit"):
        return "acceleration_structures" if base.family == "scene" else None
    if isinstance(base, Opaque) and base.family not in ("atomic", "subroutine"):
        return "images" if base.family in ("image", "subpass") else "samplers"
    return "constants" if "constant_id" in layout else _GROUP_OF.get(symbol.storage)


def _layout(qualifiers: Sequence[Qualifier], inherited: Layout | None = None) -> Layout:
    """In the order written, so that of two that exclude each other the last one can win."""
    layout = dict(inherited or {})
    for qualifier in qualifiers:
        for argument in qualifier.arguments if qualifier.word == "layout" else ():
            value = value_of(argument.value) if argument.value else None
            layout.pop(argument.name.lower(), None)
            layout[argument.name.lower()] = int(value[0]) if value else None
    return layout


def _is_complete(layout: Layout, block: Struct) -> bool:
    """Whether a block's own layout leaves nothing to the defaults."""
    has_matrices = contains(block, lambda part: isinstance(part, Numeric) and part.is_matrix)
    has_order = "row_major" in layout or "column_major" in layout
    return not layout.keys().isdisjoint(PACKINGS) and (has_order or not has_matrices)


def _array(type_: Type) -> Entry:
    sizes = []
    is_open = False
    while isinstance(type_, Array):
        sizes.append(None if type_.is_unknown else type_.size)
        is_open, type_ = is_open or type_.is_open, type_.element
    return ({"array": sizes} if sizes else {}) | ({"array_is_default": True} if is_open else {})


def _qualifiers(words: Set[str], layout: Mapping[str, int | None]) -> Entry:
    entry: Entry = {name: layout[name] for name in _NUMBERED if name in layout}
    if found := [word for word in _WORDS if word in words]:
        entry["qualifiers"] = found
    return entry
