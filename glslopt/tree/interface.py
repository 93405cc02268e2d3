"""A stage's interface: what it exchanges with the host and with other stages."""

from __future__ import annotations

from attrs import frozen

from glslopt.language.types import Struct
from glslopt.tree.conditions import Condition
from glslopt.tree.symbols import FunctionSymbol, Symbol

Declared = Symbol | FunctionSymbol | Struct


@frozen(eq=False)
class StaticUse:
    """A mention that counts even where it never runs, as an index into an array with no size."""

    subject: tuple[object, ...]
    index: int  # of the mentions of one subject, that with the highest stands for all
    when: Condition
    expression: object  # an Expression that makes the same mention, and has no effect


@frozen(eq=False)
class Interface:
    """Variables in source order. A nameless block is listed as its members."""

    inputs: tuple[Symbol, ...]
    outputs: tuple[Symbol, ...]
    uniforms: tuple[Symbol, ...]
    buffers: tuple[Symbol, ...]
    # What the host, another stage or another compilation unit relies on, used here or not.
    observable: frozenset[Declared]
    static_uses: tuple[StaticUse, ...] = ()
    # Blocks that the host may ask about. They stay declared, but nothing else of them is relied on.
    active: frozenset[Declared] = frozenset()

    def may_drop(self, declared: Declared) -> bool:
        """Whether a declaration can go once nothing in this stage uses it."""
        return declared not in self.observable and declared not in self.active
