"""What the tables say about one built-in function or variable."""

from __future__ import annotations

from enum import IntFlag, StrEnum

from attrs import frozen

from glslopt.language.precision import AnyPrecision, Precision
from glslopt.language.signatures import Signature
from glslopt.language.types import Type
from glslopt.language.values import Value


class Effect(IntFlag):
    """What running a piece of code does, beyond reading and writing variables."""

    NONE = 0
    READS_MEMORY = 1  # images, buffers, counters: what other invocations may change
    WRITES_MEMORY = 2  # also clocks and debug output: never dropped, merged or reordered
    BARRIER = 4
    EMITS = 8  # reads every output, and leaves them undefined
    DISCARDS = 16
    CONVERGENT = 32  # derivatives and implicit LOD: defined only where its neighbours run it too
    UNKNOWN = 64  # may do anything, to any global
    COLLECTIVE = 128  # votes and subgroup operations: the result tells who else ran it
    READS_TEXELS = 256  # of a texture, which may be the same memory as an image or a buffer
    MARKS = 512  # `nonuniformEXT`: on a descriptor or its index: it must stay just there


class Follows(StrEnum):
    """Where a result takes its precision from."""

    ARGUMENTS = "arguments"  # their highest
    FIRST = "first"  # the first argument, such as a sampler


@frozen(eq=False, repr=False)
class Builtin(Signature):
    """One overload of a built-in function."""

    effects: Effect = Effect.UNKNOWN
    precision: Precision | Follows = Follows.ARGUMENTS  # of the result
    # Each lane of the result depends only on the same lane of each vector argument.
    lanewise: bool = False
    # With constant arguments the call is a constant expression, and has a kernel.
    constant: bool = False
    # The first argument names a place (an atomic's memory, an interpolant), and is not a copy.
    by_reference: bool = False


@frozen(eq=False)
class BuiltinVariable:
    name: str
    type: Type
    storage: str  # in, out, uniform or const
    precision: AnyPrecision = None
    # Of a constant: the least that the specification allows. Drivers may have more.
    value: Value | None = None
    qualifiers: frozenset[str] = frozenset()  # such as patch
    is_fixed: bool = False  # `value` is the same on every driver
