"""What the generator knows of the variables, functions and expressions that it has written."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import define, evolve, frozen

from glslopt.language.types import FLOAT, Numeric, Type


@define(eq=False)
class Variable:
    name: str
    type: Type
    is_writable: bool = True
    is_readable: bool = True
    is_constant: bool = False
    degree: int = 1  # see Value
    takes_dynamic_index: bool = True
    limit: int | None = None  # a loop's counter is at least 0 and less than this
    is_input: bool = False  # set from outside before any code runs, and never changed
    alias: str = ""  # another way to spell the same place


# Stands for the other invocations of the quad or the work group: a derivative or a barrier reads
# it, and `discard` writes it.
QUAD = Variable("", FLOAT)


@frozen(eq=False)
class Function:
    name: str
    result: Type
    parameters: tuple[tuple[str, Type], ...]  # each with its direction
    reads: frozenset[Variable]
    writes: frozenset[Variable]
    repeats: int  # how often its busiest statement may run in one call


@frozen
class Value:
    """An expression.

    `size` estimates its magnitude. `degree` is the power to which it raises variables: feeding
    back anything above 1 would soon overflow.
    """

    text: str
    type: Type
    size: float = 1.0
    degree: int = 0
    is_primary: bool = True
    reads: frozenset[Variable] = frozenset()
    writes: frozenset[Variable] = frozenset()
    mentions: frozenset[Variable | Function] = frozenset()

    @property
    def operand(self) -> str:
        return self.text if self.is_primary else f"({self.text})"

    def clashes_with(self, other: Value) -> bool:
        """Whether it matters which of the two is evaluated first."""
        return bool(self.writes & (other.reads | other.writes) or other.writes & self.reads)

    def wrapped(self, pattern: str, size: float, degree: int = 0) -> Value:
        text = fill(pattern, [self])
        return evolve(self, text=text, size=size, degree=degree, is_primary=is_primary(pattern))


def combine(
    pattern: str, type_: Type, parts: Iterable[Value], size: float = 1.0, degree: int | None = None
) -> Value:
    parts = list(parts)
    return Value(
        fill(pattern, parts),
        type_,
        size,
        max([part.degree for part in parts], default=0) if degree is None else degree,
        is_primary(pattern),
        frozenset().union(*[part.reads for part in parts]),
        frozenset().union(*[part.writes for part in parts]),
        frozenset().union(*[part.mentions for part in parts]),
    )


def fill(pattern: str, parts: list[Value]) -> str:
    """Put the parts in place of `$0`, `$1`..., in parentheses unless they are whole arguments."""
    first, *pieces = pattern.split("$")
    text = first
    for piece in pieces:
        digits = 2 if piece[1:2].isdigit() else 1
        part, rest = parts[int(piece[:digits])], piece[digits:]
        is_whole = text.endswith(("(", "[", ", ", " = ")) and rest[:1] in ("", ")", "]", ",")
        text += (part.text if is_whole else part.operand) + rest
    return text


def is_primary(pattern: str) -> bool:
    depth = 0
    for character in pattern:
        depth += (character in "([") - (character in ")]")
        if depth == 0 and character in " +-!~":
            return False
    return True


def slots(count: int) -> str:
    return ", ".join([f"${number}" for number in range(count)])


def kind_of(type_: Type) -> str:
    return type_.kind if isinstance(type_, Numeric) else ""
