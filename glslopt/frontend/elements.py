"""The pyparsing elements of the grammar. Each decides by lookahead, never by trying."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import pyparsing as pp

from glslopt.frontend.stream import KINDS, Stream

Parsed = tuple[int, Any]


def skip(text: str) -> pp.ParserElement:
    """A keyword or punctuation that adds nothing to the results."""
    return Take(KINDS[text], f"'{text}'", keep=False)


class Element(pp.Token):
    def __init__(self) -> None:
        super().__init__()
        self.mayIndexError = False
        self.callPreparse = False

    def _parse(
        self, instring: Any, loc: int, do_actions: bool = True, callPreParse: bool = True
    ) -> Parsed:
        """Results stay plain lists: wrapping each in a ParseResults took a third of the time."""
        return self.parseImpl(instring, loc)


def _reader(element: pp.ParserElement) -> Callable[[Any, int], Parsed]:
    return (pp.And(_in_sequence(element)) if isinstance(element, pp.And) else element).parseImpl


def _in_sequence(element: pp.ParserElement) -> list[pp.ParserElement]:
    if isinstance(element, pp.And):
        return [part for each in element.exprs for part in _in_sequence(each)]
    return [element]


class Take(Element):
    """One token of any of these kinds, giving its text."""

    def __init__(self, kinds: str, what: str, keep: bool = True) -> None:
        super().__init__()
        self.kinds, self.what, self.keep = kinds, what, keep

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        if instring[loc] not in self.kinds:
            raise instring.expected(loc, self.what)
        return loc + 1, [instring.tokens[loc].text] if self.keep else []


class Build(Element):
    """Calls `make` with the results of an element, and with `span=` its extent."""

    def __init__(self, make: Callable[..., Any], element: pp.ParserElement) -> None:
        super().__init__()
        self.make, self.read = make, _reader(element)

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        end, parts = self.read(instring, loc)
        return end, [self.make(*parts, span=instring.span(loc, end))]


class Choose(Element):
    """The element that `key` picks, which by default is the kind of the next token."""

    def __init__(
        self,
        choices: Mapping[str, pp.ParserElement],
        otherwise: pp.ParserElement,
        key: Callable[[Stream, int], str] = str.__getitem__,
    ) -> None:
        super().__init__()
        self.choices = {name: _reader(element) for name, element in choices.items()}
        self.otherwise, self.key = _reader(otherwise), key

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        return self.choices.get(self.key(instring, loc), self.otherwise)(instring, loc)


class Maybe(Element):
    """An element if the next token is among `first` (or not among `unless`), and else None."""

    def __init__(self, element: pp.ParserElement, first: str = "", unless: str = "") -> None:
        super().__init__()
        self.read, self.kinds, self.wanted = _reader(element), first or unless, bool(first)

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        if (instring[loc] in self.kinds) == self.wanted:
            return self.read(instring, loc)
        return loc, [None]


class Many(Maybe):
    """A tuple of the element's results, for as long as Maybe would take one more."""

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        found: list[Any] = []
        while (instring[loc] in self.kinds) == self.wanted:
            loc, parts = self.read(instring, loc)
            found.extend(parts)
        return loc, [tuple(found)]


class Separated(Element):
    """A tuple of one or more results, with commas between. One may trail before `closer`."""

    def __init__(self, element: pp.ParserElement, closer: str = "") -> None:
        super().__init__()
        self.read, self.closer = _reader(element), closer

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        found: list[Any] = []
        while True:
            loc, parts = self.read(instring, loc)
            found.extend(parts)
            if instring[loc] != ",":
                return loc, [tuple(found)]
            loc += 1
            if instring[loc] == self.closer:
                return loc, [tuple(found)]


class Custom(Element):
    """An element written as a function from a location to the next location and the results."""

    def __init__(self, parse: Callable[[Stream, int], Parsed]) -> None:
        super().__init__()
        self.function = parse

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        return self.function(instring, loc)
