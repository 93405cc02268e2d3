"""GLSL's types. Compare them with `==`; `is` works too, but for arrays and cooperative matrices."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache

from attrs import evolve, field, frozen

from glslopt.language.kinds import Kind
from glslopt.language.precision import AnyPrecision


@frozen(eq=False, repr=False)
class Type:
    name: str

    def __repr__(self) -> str:
        return self.name


@frozen(eq=False, repr=False)
class Numeric(Type):
    """A scalar, vector or matrix. A vector is one column."""

    kind: Kind
    rows: int
    columns: int
    size: int

    @property
    def scalar(self) -> Numeric:
        return _SHAPES[self.kind, 1, 1]

    @property
    def column(self) -> Numeric:
        return _SHAPES[self.kind, self.rows, 1]

    @property
    def is_scalar(self) -> bool:
        return self.size == 1

    @property
    def is_vector(self) -> bool:
        return self.columns == 1 and self.rows > 1

    @property
    def is_matrix(self) -> bool:
        return self.columns > 1

    @property
    def is_integer(self) -> bool:
        return self.kind.is_integer

    @property
    def is_floating(self) -> bool:
        return self.kind.is_floating

    def of_kind(self, kind: str) -> Numeric:
        return _SHAPES[kind, self.rows, self.columns]


@frozen(eq=False, repr=False)
class Opaque(Type):
    """A handle: `family` is sampler, image, texture, subpass, state, atomic or subroutine.

    For rays there are scene (an acceleration structure), query and hit.
    """

    family: str
    kind: Kind = Kind.FLOAT  # of the texels
    dimension: str = ""  # 1D, 2D, 3D, Cube, 2DRect, Buffer or ExternalOES
    arrayed: bool = False
    multisample: bool = False
    shadow: bool = False


@frozen(repr=False)
class Array(Type):
    """`size` is None while unsized. An open size is a default that host or driver may change."""

    element: Type
    size: int | None
    is_open: bool = field(default=False, eq=False)
    is_unknown: bool = field(default=False, eq=False)  # open with no default: `size` means nothing


@frozen(eq=False)
class Field:
    name: str
    type: Type
    precision: AnyPrecision = None
    qualifiers: frozenset[str] = frozenset()
    layout: Mapping[str, int | None] = field(factory=dict)
    conditional: bool = False  # it exists only under some settings of the open macros


@frozen(eq=False, repr=False)
class Struct(Type):
    """A struct, or the members of an interface block."""

    fields: tuple[Field, ...]
    is_block: bool = False

    def find(self, name: str) -> Field | None:
        for member in self.fields:
            if member.name == name:
                return member
        return None


@frozen(eq=False, repr=False)
class Pointer(Type):
    """A buffer reference: the 64-bit address of a block of this name. See `nodes.pointer_of`."""


@frozen(repr=False)
class Cooperative(Type):
    """A matrix that the invocations of a scope hold between them."""

    element: Numeric
    sizes: tuple[int | None, ...]  # the scope, rows and columns; None for one that is open
    use: int | None  # None in the NV extension
    constants: frozenset[object]  # those that the open sizes name

    def has_shape_of(self, other: Cooperative) -> bool:
        """Open sizes may be equal under the real values."""
        pairs = zip(self.sizes, other.sizes, strict=True)
        return self.use == other.use and all(a == b or None in (a, b) for a, b in pairs)

    def may_equal(self, other: Type) -> bool:
        if not isinstance(other, Cooperative):
            return False
        return other.element is self.element and self.has_shape_of(other)


VOID = Type("void")
# The type of what is not resolved yet, has an error, or comes from an unknown extension.
UNKNOWN = Type("<unknown>")

_SHAPES: dict[tuple[str, int, int], Numeric] = {}
_NAMED: dict[str, Type] = {"void": VOID}


def _add(name: str, kind: Kind, rows: int, columns: int) -> None:
    made = Numeric(name, kind, rows, columns, rows * columns)
    _NAMED[name] = _SHAPES.setdefault((kind, rows, columns), made)


_SPELLINGS = [
    *[(kind, kind.value, kind.prefix) for kind in Kind],
    (Kind.INT, "int32_t", "i32"),
    (Kind.UINT, "uint32_t", "u32"),
    (Kind.FLOAT, "float32_t", "f32"),
    (Kind.DOUBLE, "float64_t", "f64"),
]
for _kind, _scalar, _prefix in _SPELLINGS:
    _add(_scalar, _kind, 1, 1)
    for _rows in (2, 3, 4):
        _add(f"{_prefix}vec{_rows}", _kind, _rows, 1)
        if _kind.is_floating and not _kind.is_minifloat:
            _add(f"{_prefix}mat{_rows}", _kind, _rows, _rows)
            for _columns in (2, 3, 4):
                _add(f"{_prefix}mat{_columns}x{_rows}", _kind, _rows, _columns)

_NAMED["unsigned int"] = _NAMED["uint"]  # as GL_EXT_gpu_shader4 spells it
_NAMED["atomic_uint"] = Opaque("atomic_uint", "atomic", Kind.UINT)
_NAMED["accelerationStructureEXT"] = Opaque("accelerationStructureEXT", "scene")
_NAMED["accelerationStructureNV"] = _NAMED["accelerationStructureEXT"]
_NAMED["rayQueryEXT"] = Opaque("rayQueryEXT", "query")
_NAMED["hitObjectEXT"] = Opaque("hitObjectEXT", "hit")
_NAMED["hitObjectNV"] = Opaque("hitObjectNV", "hit")
_NAMED["sampler"] = Opaque("sampler", "state")
_NAMED["samplerShadow"] = Opaque("samplerShadow", "state", shadow=True)

BOOL, INT, UINT, FLOAT, DOUBLE = (_SHAPES[kind, 1, 1] for kind in list(Kind)[:5])


def numeric(kind: str, rows: int = 1, columns: int = 1) -> Numeric:
    return _SHAPES[kind, rows, columns]


def array_of(element: Type, size: int | None, is_open: bool = False) -> Array:
    base, bracket, inner = element.name.partition("[")
    return Array(f"{base}[{size or ''}]{bracket}{inner}", element, size, is_open)


def array_of_unknown_size(element: Type) -> Array:
    return evolve(array_of(element, 1, is_open=True), is_unknown=True)


@cache
def builtin_type(name: str) -> Type:
    """The type that a keyword names. Whether a dialect has the keyword is not checked here."""
    if name in _NAMED:
        return _NAMED[name]
    parts = re.fullmatch(
        r"([iu]?|[iu]64)(sampler|image|texture|subpass)(?:Input)?"
        r"(1D|2DRect|2D|3D|Cube|Buffer|ExternalOES|)(MS)?(Array)?(Shadow)?",
        name,
    )
    if not parts:
        return UNKNOWN
    kind = next(kind for kind in Kind if kind.prefix == parts[1])
    return Opaque(name, parts[2], kind, parts[3], bool(parts[5]), bool(parts[4]), bool(parts[6]))


def innermost(type_: Type) -> Type:
    """The type with every array dimension taken off."""
    while type(type_) is Array:
        type_ = type_.element
    return type_


def contains(type_: Type, wanted: Callable[[Type], bool]) -> bool:
    """Whether the type itself, or any element or member at any depth, is wanted."""
    pending, seen = [type_], set()
    while pending:
        part = pending.pop()
        if wanted(part):
            return True
        if isinstance(part, Array):
            pending.append(part.element)
        elif isinstance(part, Struct) and part not in seen:
            seen.add(part)
            pending += [member.type for member in part.fields]
    return False


def is_array(type_: Type) -> bool:
    return isinstance(type_, Array)


def is_vector(type_: Type) -> bool:
    return isinstance(type_, Numeric) and type_.is_vector


def is_opaque(type_: Type) -> bool:
    return isinstance(type_, Opaque)


def is_stateful(type_: Type) -> bool:
    """Whether it is or holds a ray query or a hit object, which built-ins change."""
    return contains(
        type_, lambda part: isinstance(part, Opaque) and part.family in ("query", "hit")
    )


def is_pointer(type_: Type) -> bool:
    return isinstance(type_, Pointer)


def is_cooperative(type_: Type) -> bool:
    return isinstance(type_, Cooperative)


def is_unsized(type_: Type) -> bool:
    return isinstance(type_, Array) and type_.size is None


def lane_count(type_: Type) -> int:
    """How many scalars a value holds when laid out flat. A handle or an unsized array is one."""
    if isinstance(type_, Numeric):
        return type_.size
    if isinstance(type_, Array) and type_.size:
        return type_.size * lane_count(type_.element)
    if isinstance(type_, Struct):
        return _struct_lanes(type_)
    return 1


@lru_cache(maxsize=1024)  # or structs that each hold two of the one before take exponential time
def _struct_lanes(struct: Struct) -> int:
    return sum([lane_count(member.type) for member in struct.fields])


def lane_offset(struct: Struct, name: str) -> int:
    """Where a member's scalars start in the flat layout of its struct."""
    offset = 0
    for member in struct.fields:
        if member.name == name:
            break
        offset += lane_count(member.type)
    return offset
