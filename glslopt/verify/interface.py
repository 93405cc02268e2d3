"""Lists what a host or another stage can see of a shader without running it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from glslopt.analysis.constants import value_of
from glslopt.analysis.static_uses import with_implicit_sizes
from glslopt.backends.bytecode.setting import Setting
from glslopt.backends.bytecode.storage import INCOMING, payload_role
from glslopt.language.block_layout import location_count, placements, stride, vectors_of
from glslopt.language.layout_qualifiers import FORMATS, MODES, PACKINGS
from glslopt.language.payloads import payload_of
from glslopt.language.types import (
    Array,
    Numeric,
    Opaque,
    Struct,
    Type,
    innermost,
    is_pointer,
    lane_offset,
)
from glslopt.tree import nodes
from glslopt.tree.nodes import Declaration, InterfaceBlock, Program, Qualifier
from glslopt.tree.symbols import Storage, Symbol

Facts = dict[str, object]
Layout = dict[str, int | None]

_VISIBLE = (Storage.IN, Storage.OUT, Storage.UNIFORM, Storage.BUFFER, Storage.PAYLOAD)
_INTERPOLATION = (
    "flat",
    "noperspective",
    "centroid",
    "sample",
    "patch",
    "taskNV",
    *[f"per{each}" for each in ("primitiveEXT", "primitiveNV", "vertexEXT", "vertexNV", "viewNV")],
)
_FIXED_PACKINGS = ("std140", "std430", "scalar")  # the driver lays out the others
_INHERITED = ("stream", "xfb_buffer")  # by the outputs after `layout(...) out;`
# What holds when nothing is said, so that saying it changes nothing.
_USUAL = {
    **dict.fromkeys("component index set binding stream xfb_buffer".split(), 0),
    **dict.fromkeys("local_size_x local_size_y local_size_z invocations".split(), 1),
    **dict.fromkeys("equal_spacing ccw depth_any".split(), None),
}
_DRAW_BUFFERS = 8


class Leaf(NamedTuple):
    """A member that is not a struct, named as the interpreter's port is."""

    name: str
    storage: str  # in, out, uniform, buffer or constant
    # How the other side finds it when not by name: by location, binding or offset.
    slot: tuple[object, ...] | None
    facts: Facts  # what must stay the same
    dimensions: tuple[int | None, ...] = ()  # None where the shader does not set the size
    used: bool = True
    words: frozenset[str] = frozenset()
    block: str = ""
    start: int = 0  # the scalars in its block before its variable


class Interface(NamedTuple):
    leaves: list[Leaf]
    stage: Facts

    def counts(self) -> dict[int, int]:
        """By id, the defaults of the specialization constants that could size a work group."""
        facts = [leaf.facts for leaf in self.leaves if leaf.storage == "constant"]
        pairs = [(each["constant_id"], each["default"]) for each in facts]
        return {n: size for n, size in pairs if type(n) is int and type(size) is int and size > 0}


def interface_of(program: Program, setting: Setting) -> Interface:
    reader = _Reader(program, setting.select(program.statements))
    return Interface(reader.leaves, _unusual(reader.stage))


class _Reader:
    def __init__(self, program: Program, statements: Sequence[nodes.Statement]) -> None:
        self.program, self.dialect = program, program.dialect
        self.leaves: list[Leaf] = []
        self.stage: Facts = {}
        self.defaults: dict[str, Layout] = {}
        self.counter_offsets: dict[int | None, int] = {}
        self.block_names: set[tuple[str, bool]] = set()
        self.used: set[Symbol] = set()
        self.named_qualifiers: dict[str, set[str]] = {}  # by statements such as `invariant a;`
        for statement in statements:
            if isinstance(statement, nodes.QualifierStatement):
                for target in statement.targets:
                    words = self.named_qualifiers.setdefault(target.name, set())
                    words.update(_words(statement.qualifiers))
            else:
                references = [n for n in statement.walk() if isinstance(n, nodes.Reference)]
                self.used.update(node.symbol for node in references if node.symbol)
        for statement in statements:
            self._read(statement)
        self._read_builtins()
        if self.dialect.stage == "frag":
            self._split_colours()
            depths = {each.name for each in self.used} & {"gl_FragDepth", "gl_FragDepthEXT"}
            self.leaves += [Leaf(name, "out", ("depth",), {}) for name in sorted(depths)]

    def _read(self, node: nodes.Statement) -> None:
        if isinstance(node, nodes.Directive):
            if re.match(r"#\s*pragma\s+STDGL\s+invariant\s*\(\s*all", node.text):
                self.stage["invariant(all)"] = None
        elif isinstance(node, nodes.QualifierStatement):
            for word in _words(node.qualifiers) & {"in", "out", "uniform", "buffer"}:
                self._read_defaults(word, _layout(node.qualifiers))
        elif isinstance(node, InterfaceBlock) and node.name.startswith("gl_"):
            for member in node.members:
                self._read(member.replace(qualifiers=(*node.qualifiers, *member.qualifiers)))
        elif isinstance(node, InterfaceBlock):
            if node.symbols and node.type and node.symbols[0].storage in _VISIBLE:
                self._read_block(node, node.type)
        elif isinstance(node, Declaration):
            # From the declaration, as alternatives share a symbol but not a layout.
            words, layout = _words(node.qualifiers), _layout(node.qualifiers)
            if node.spec.name == "atomic_uint" and (start := layout.get("offset")) is not None:
                self.counter_offsets[layout.get("binding")] = start
            for variable in node.variables:
                symbol = variable.symbol
                if variable.name.startswith("gl_"):
                    facts = {**dict.fromkeys(words & {*_INTERPOLATION, "invariant"}), **layout}
                    self.stage |= {f"{k} on {variable.name}": v for k, v in _unusual(facts).items()}
                elif symbol and (symbol.storage in _VISIBLE or "constant_id" in layout):
                    self._read_variable(variable, symbol, words, layout)

    def _read_defaults(self, word: str, layout: Layout) -> None:
        self.defaults[word] = _merged(self.defaults.get(word, {}), layout)
        if word in ("in", "out"):
            self._note_stride(self.defaults[word].get("xfb_buffer"), layout)
            for name in layout.keys() - {*_INHERITED, "xfb_stride"}:
                is_primitive = name in MODES[0] and word == "out"  # `points` may be either
                self.stage[f"{name} out" if is_primitive else name] = layout[name]

    def _note_stride(self, buffer: int | None, layout: Layout) -> None:
        if "xfb_stride" in layout:
            self.stage[f"xfb_stride of buffer {buffer or 0}"] = layout["xfb_stride"]

    def _read_builtins(self) -> None:
        names = {symbol.name for symbol in self.used if symbol.builtin}
        for name, words in self.named_qualifiers.items():
            if name.startswith("gl_") and "invariant" in words:
                self.stage[f"invariant on {name}"] = None
        if self.dialect.stage != "frag":
            return
        is_sampled = any(leaf.storage == "in" and "sample" in leaf.words for leaf in self.leaves)
        if is_sampled or names & {"gl_SampleID", "gl_SamplePosition"}:
            self.stage["a run for each sample"] = None
        colour: Facts = {"type": "vec4", "location": 0}
        if "gl_FragColor" in names:
            self.leaves.append(Leaf("gl_FragColor", "out", None, colour))
        if "gl_FragData" in names:
            self.leaves.append(Leaf("gl_FragData", "out", None, colour, (_DRAW_BUFFERS,)))

    def _split_colours(self) -> None:
        """Each element of an array of colours goes to its own attachment."""
        colours = [leaf for leaf in self.leaves if leaf.storage == "out"]
        self.leaves = [leaf for leaf in self.leaves if leaf.storage != "out"]
        for leaf in colours:
            first = leaf.facts.get("location", 0 if len(colours) == 1 else None)
            for at in range(math.prod([size or 1 for size in leaf.dimensions])):
                facts = leaf.facts | ({"location": first + at} if isinstance(first, int) else {})
                name = f"{leaf.name}[{at}]" if leaf.dimensions else leaf.name
                slot = _location(facts) if "location" in facts else None
                self.leaves.append(leaf._replace(name=name, slot=slot, facts=facts, dimensions=()))

    def _read_variable(
        self, variable: nodes.Variable, symbol: Symbol, words: frozenset[str], layout: Layout
    ) -> None:
        words = words.union(self.named_qualifiers.get(symbol.name, ()))
        root = Leaf(symbol.name, symbol.storage.value, None, {}, (), symbol in self.used, words)
        if symbol.storage is Storage.PAYLOAD:
            self._add_payload(root, symbol, symbol.type)
            return
        if symbol.storage in (Storage.IN, Storage.OUT):
            self._add_varying(root, symbol.type, self._varying_layout(root, layout))
            if "inout" in words:
                self._add_varying(root._replace(storage="in"), symbol.type, layout)
            return
        facts: Facts = {
            "format" if n in FORMATS else n: n if n in FORMATS else v for n, v in layout.items()
        }
        base = innermost(symbol.type)
        if isinstance(base, Opaque) and base.family == "atomic":
            facts["offset"] = start = self.counter_offsets.get(layout.get("binding"), 0)
            self.counter_offsets[layout.get("binding")] = start + 4 * location_count(symbol.type)
        if self.dialect.es and isinstance(base, Numeric) and symbol.precision:
            facts["precision"] = str(symbol.precision)  # stages must agree on it
        slot: tuple[object, ...] | None = None
        if "constant_id" in layout:
            root, slot = root._replace(storage="constant"), (layout["constant_id"],)
            facts["default"] = variable.initializer and _first(variable.initializer)
        elif "binding" in layout and isinstance(base, Opaque):
            slot = base.family, layout.get("set") or 0, layout["binding"], facts.get("offset")
        elif "location" in layout:
            slot = "location", layout["location"]
        for number, (leaf, _) in enumerate(_members(root._replace(facts=facts), symbol.type)):
            self._add(leaf._replace(slot=slot and (*slot, number)))

    def _add_payload(self, root: Leaf, symbol: Symbol, type_: Type) -> None:
        """A stage has one of each kind. One that only goes out with a call is compared there."""
        role, payload = payload_role(symbol, self.dialect.stage), payload_of(symbol.qualifiers)
        if role and payload:
            for storage in (
                ("in", "out") if symbol.qualifiers & INCOMING else (role.removesuffix("put"),)
            ):
                for number, (leaf, _) in enumerate(_members(root._replace(storage=storage), type_)):
                    self._add(leaf._replace(slot=(payload.kind, number)))

    def _varying_layout(self, leaf: Leaf, layout: Layout) -> Layout:
        defaults = self.defaults.get(leaf.storage, {})
        layout = {name: defaults[name] for name in _INHERITED if name in defaults} | layout
        self._note_stride(layout.get("xfb_buffer"), layout)
        layout.pop("xfb_stride", None)
        if "xfb_offset" not in layout:
            layout.pop("xfb_buffer", None)
        return layout

    def _add_varying(self, root: Leaf, type_: Type, layout: Layout) -> None:
        for number, (leaf, _) in enumerate(_members(root, type_)):
            kept = leaf.words & {*_INTERPOLATION, "invariant"}
            facts = {**dict.fromkeys(sorted(kept)), **layout, **leaf.facts}
            slot = (*_location(facts), number) if "location" in facts else None
            # What is captured takes up its room, whether or not it is written.
            self._add(
                leaf._replace(slot=slot, facts=facts, used=leaf.used or "xfb_offset" in facts)
            )

    def _read_block(self, node: InterfaceBlock, block: Struct) -> None:
        storage, instance = node.symbols[0].storage.value, node.instance and node.symbols[0]
        key = node.name, storage == "out"
        name = instance.name if instance and key in self.block_names else node.name
        self.block_names.add(key)
        sizes = _dimensions(instance.type) if instance else ()
        root = Leaf(name, storage, None, {}, sizes, True, _words(node.qualifiers), node.name)
        start, layout = len(self.leaves), _layout(node.qualifiers)
        if storage == "payload":
            self._add_payload(root, node.symbols[0], block)
        elif storage in ("in", "out"):
            self._add_varying_block(root, block, layout)
        else:
            block = with_implicit_sizes(self.program, node, block)
            self._add_memory_block(root, block, layout)
        symbols = {symbol.name: symbol for symbol in node.symbols}
        for at, leaf in enumerate(self.leaves[start:], start):
            own = leaf.name.partition(".")[2]
            member = own.partition(".")[0]
            used = (instance or symbols.get(member)) in self.used or "xfb_offset" in leaf.facts
            if not instance:
                leaf = leaf._replace(name=own, start=lane_offset(block, member))
            self.leaves[at] = leaf._replace(used=used)

    def _add_varying_block(self, root: Leaf, block: Struct, layout: Layout) -> None:
        location = layout.get("location")
        for number, member in enumerate(block.fields):
            own = self._varying_layout(root, layout | dict(member.layout))
            location = member.layout.get("location", location)
            if location is not None:
                own["location"], location = location, location + location_count(member.type)
            if location is None or "xfb_offset" in layout:
                own["position in its block"] = number
            words = root.words.union(member.qualifiers, self.named_qualifiers.get(member.name, ()))
            leaf = root._replace(name=f"{root.name}.{member.name}", words=words)
            self._add_varying(leaf, member.type, own)

    def _add_memory_block(self, root: Leaf, block: Struct, own: Layout) -> None:
        is_pushed = "push_constant" in own
        defaults = self.defaults.get(root.storage, {})
        if is_pushed:  # it takes the matrix order of uniform blocks, but not their packing
            defaults = {name: None for name in defaults if name.endswith("_major")}
        layout = _merged(defaults, own)
        usual = "std140" if root.storage == "uniform" and not is_pushed else "std430"
        packing = next(
            (n for n in layout if n in PACKINGS), usual if self.dialect.vulkan else "shared"
        )
        facts: Facts = {n: layout[n] for n in ("set", "binding", "push_constant") if n in layout}
        is_bound = is_pushed or "binding" in layout or any("shaderrecord" in n for n in layout)
        home = (layout.get("set") or 0, layout.get("binding")) if is_bound else (root.block,)
        placed = _members(root, block, packing, "row_major" in layout, layout.get("align"))
        for number, (leaf, offset) in enumerate(placed):
            where: Facts = {"offset": offset}
            slot: tuple[object, ...] | None = (*home, offset)
            if packing not in _FIXED_PACKINGS:  # the host asks for its offset, by name
                where, slot = {"packing": packing, "position in its block": number}, None
                where["room before it"] = offset
            self._add(leaf._replace(slot=slot, facts=facts | where | leaf.facts))

    def _add(self, leaf: Leaf) -> None:
        memory = dict.fromkeys(sorted(leaf.words & {"coherent", "volatile"}))
        self.leaves.append(leaf._replace(facts=_unusual(leaf.facts | memory)))


def _members(
    leaf: Leaf, type_: Type, packing: str = "", row_major: bool = False, align: int | None = None
) -> Iterator[tuple[Leaf, int]]:
    """Each leaf of a type, with its offset. Strides are facts only under a `packing`."""
    facts, dimensions = dict(leaf.facts), leaf.dimensions + _dimensions(type_)
    while isinstance(type_, Array):
        if packing:
            outer = facts.get("array strides", ())
            assert isinstance(outer, tuple)
            facts["array strides"] = (*outer, stride(type_, packing, row_major))
        type_ = type_.element
    if isinstance(type_, Struct):
        for member, offset, _, by_rows in placements(type_, packing, row_major, align):
            name, words = f"{leaf.name}.{member.name}", leaf.words | member.qualifiers
            part = leaf._replace(name=name, facts=facts, dimensions=dimensions, words=words)
            for inner, further in _members(part, member.type, packing, by_rows):
                yield inner, offset + further
        return
    if packing and isinstance(type_, Numeric) and type_.is_matrix:
        facts["matrix stride"] = stride(vectors_of(type_, row_major), packing, row_major)
        facts |= {"row_major": None} if row_major else {}
    yield (
        leaf._replace(
            facts={"type": "reference" if is_pointer(type_) else type_.name} | facts,
            dimensions=dimensions,
        ),
        0,
    )


def _dimensions(type_: Type) -> tuple[int | None, ...]:
    if not isinstance(type_, Array):
        return ()
    return None if type_.is_open else type_.size, *_dimensions(type_.element)


def _location(facts: Facts) -> tuple[object, ...]:
    return facts["location"], facts.get("component", 0), facts.get("index", 0)


def _unusual(facts: Mapping[str, object]) -> Facts:
    return {name: value for name, value in facts.items() if (name, value) not in _USUAL.items()}


def _words(qualifiers: Sequence[Qualifier]) -> frozenset[str]:
    return frozenset(qualifier.word for qualifier in qualifiers)


def _first(expression: nodes.Expression) -> object:
    return (value_of(expression) or (None,))[0]


def _layout(qualifiers: Sequence[Qualifier]) -> Layout:
    layout: Layout = {}
    for argument in [a for q in qualifiers if q.word == "layout" for a in q.arguments]:
        value = value_of(argument.value) if argument.value else None
        layout = _merged(layout, {argument.name.lower(): int(value[0]) if value else None})
    return layout


def _merged(earlier: Layout, later: Layout) -> Layout:
    """Of two names that exclude each other, the later stays."""
    for alternatives in (PACKINGS, ("row_major", "column_major"), FORMATS):
        if not later.keys().isdisjoint(alternatives):
            earlier = {name: value for name, value in earlier.items() if name not in alternatives}
    return earlier | later
