"""What names refer to. After resolving, a symbol is the identity and its name only a hint."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

from attrs import define, field, frozen

from glslopt.language.precision import AnyPrecision
from glslopt.language.signatures import Signature
from glslopt.language.types import Struct, Type
from glslopt.language.values import Value


class Storage(Enum):
    LOCAL = "local"
    PARAMETER = "parameter"
    GLOBAL = "global"  # private to one invocation; global constants too
    IN = "in"  # also `attribute`, and `varying` in a fragment shader
    OUT = "out"
    UNIFORM = "uniform"
    BUFFER = "buffer"
    SHARED = "shared"
    PAYLOAD = "payload"  # of a ray, a callable, a hit or a task; its qualifier tells which


_LOCAL = (Storage.LOCAL, Storage.PARAMETER)  # naming a member of an Enum is slow


@define(eq=False, repr=False)
class Symbol:
    """A variable. Only the resolver changes one, as it meets redeclarations."""

    name: str
    type: Type
    storage: Storage
    precision: AnyPrecision = None  # with defaults applied
    qualifiers: frozenset[str] = frozenset()  # the words as written: const, flat, inout...
    layout: Mapping[str, int | None] = field(factory=dict)
    # Set when the variable is a constant expression. See `analysis.constants` for its value.
    constant: Constancy | None = None
    block: Struct | None = None  # the nameless interface block that it is a member of
    builtin: bool = False
    # Code that we could not type mentions it, so it keeps its name and all its stores.
    pinned: bool = False
    # Arms of an open conditional declare it more than once, perhaps with other qualifiers.
    has_alternatives: bool = False
    generated: bool = False  # made by a pass, so its name may give way to the user's

    def __repr__(self) -> str:
        return f"<{self.storage.value} {self.type} {self.name}>"

    @property
    def has_rivals(self) -> bool:
        """The released name of `has_alternatives`."""
        return self.has_alternatives

    @property
    def is_local(self) -> bool:
        return self.storage in _LOCAL


@define(eq=False)
class Constancy:
    """What is known of a constant. Its value is worked out from `initializer` on first use."""

    initializer: object = None  # an Expression
    value: Value | None = None
    # The value is only a default: of a specialization constant, a driver's limit, one arm of an
    # open conditional, or something computed from those. Never fold an open constant.
    is_open: bool = False


@frozen(eq=False, repr=False)
class FunctionSymbol(Signature):
    """A function of the shader's own, shared by its prototypes and its definitions."""

    precision: AnyPrecision = None  # of the result
    formal_precisions: tuple[AnyPrecision, ...] = ()
