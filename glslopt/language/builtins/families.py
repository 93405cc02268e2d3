"""The notation that built-in functions are listed in, and its expansion into overloads.

A signature reads `genT (genT, T, out genI, const int)`. Its placeholders vary together:

    T                  a scalar of each of the family's kinds
    genT, vecT         a scalar or vector, and a vector only, of that kind
    genF genI genU genB, vecB      the same size, of a fixed kind
    matT, squareT      any matrix, and a square one
    columnT, rowT, transposedT     a column, a row and the transpose of matT
    signedT            genT, but signed

The letters of the explicit kinds are H for float16_t, and c, s and l for the signed integers of 8,
16 and 64 bits, with capitals for the unsigned ones.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from glslopt.language.builtins.entries import Builtin, Effect, Follows
from glslopt.language.keywords import ALWAYS
from glslopt.language.kinds import Kind, integer_kind
from glslopt.language.precision import Precision
from glslopt.language.signatures import Formal
from glslopt.language.types import Type, array_of, builtin_type, numeric

_KINDS = dict(zip("BIUFDcCsSlLH", Kind, strict=False))
_PRECISIONS: dict[str, Precision | Follows] = {each: each for each in Precision}
_PRECISIONS |= {each: each for each in Follows}


class Family(NamedTuple):
    """Overloads that share their signatures, availability and behaviour. See `Builtin`."""

    names: str
    signatures: str  # separated by semicolons
    rule: str = ALWAYS
    kinds: str = "F"  # what T stands for, as letters
    effects: Effect = Effect.UNKNOWN  # a barrier to everything, until its row says less
    precision: str = "arguments"  # a Precision or a Follows, as it is spelt
    lanewise: bool = False
    constant: bool = False
    by_reference: bool = False


@cache
def both(first: str, second: str) -> str:
    """The availability rule that holds where two others do."""
    pairs = [(a.split(), b.split()) for a in first.split("|") for b in second.split("|")]
    return " | ".join([" ".join(dict.fromkeys(a + b)) for a, b in pairs])


def spell(pattern: str, *parts: str) -> str:
    """The names that the pattern gives with each word of the parts in place of `*`."""
    return " ".join([pattern.replace("*", part) for group in parts for part in group.split()])


def expand(name: str, family: Family) -> Iterator[Builtin]:
    for signature in family.signatures.split(";"):
        result, _, rest = signature.strip().removesuffix(")").partition(" (")
        parameters = [parameter.rpartition(" ") for parameter in rest.split(", ") if parameter]
        for kind in family.kinds:
            for rows, columns in _shapes(signature):
                shape = (_KINDS[kind], rows, columns)
                formals = [_formal(_type(word, *shape), mark) for mark, _, word in parameters]
                yield Builtin(
                    name,
                    _type(result, *shape),
                    tuple(formals),
                    family.effects,
                    _PRECISIONS[family.precision],
                    family.lanewise,
                    family.constant,
                    family.by_reference,
                )


def _shapes(signature: str) -> list[tuple[int, int]]:
    sizes = (2, 3, 4)
    if "matT" in signature:
        return [(rows, columns) for columns in sizes for rows in sizes]
    if "squareT" in signature or "vecT" in signature or "vecB" in signature:
        return [(size, size) for size in sizes]
    return [(size, 1) for size in (1, *sizes)] if "gen" in signature else [(1, 1)]


@cache
def _formal(type_: Type, mark: str) -> Formal:
    return Formal(type_, mark if mark in ("out", "inout") else "in", mark == "const")


def _type(word: str, kind: Kind, rows: int, columns: int) -> Type:
    stem, letter = word[:-1], word[-1]
    if letter == "]":
        element, _, size = stem.partition("[")
        return array_of(builtin_type(element), int(size))
    if stem in ("gen", "vec") and letter.isalpha():
        return numeric(_KINDS.get(letter, kind), rows)
    if letter != "T" or word.endswith("EXT"):
        return builtin_type(word)
    if stem == "signed":
        return numeric(integer_kind(kind.bits, signed=True), rows)
    shapes = {"": (1, 1), "column": (rows, 1), "row": (columns, 1), "transposed": (columns, rows)}
    return numeric(kind, *shapes.get(stem, (rows, columns)))
