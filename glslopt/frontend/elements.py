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


class _Element(pp.Token):
    def __init__(self) -> None:
        super().__init__()
        self.mayIndexError = False
        self.callPreparse = False


class Take(_Element):
    """One token of any of these kinds, giving its text."""

    def __init__(self, kinds: str, what: str, keep: bool = True) -> None:
        super().__init__()
        self.kinds, self.what, self.keep = kinds, what, keep

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        if instring[loc] not in self.kinds:
            raise instring.expected(loc, self.what)
        return loc + 1, instring.tokens[loc].text if self.keep else None


class Build(_Element):
    """Calls `make` with the results of an element, and with `span=` its extent."""

    def __init__(self, make: Callable[..., Any], element: pp.ParserElement) -> None:
        super().__init__()
        self.make, self.element = make, element.streamline()

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        end, parts = self.element._parse(instring, loc)
        return end, [self.make(*parts, span=instring.span(loc, end))]


class Choose(_Element):
    """The element that `key` picks, which by default is the kind of the next token."""

    def __init__(
        self,
        choices: Mapping[str, pp.ParserElement],
        otherwise: pp.ParserElement,
        key: Callable[[Stream, int], str] = str.__getitem__,
    ) -> None:
        super().__init__()
        self.choices = {name: element.streamline() for name, element in choices.items()}
        self.otherwise, self.key = otherwise.streamline(), key

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        return self.choices.get(self.key(instring, loc), self.otherwise)._parse(instring, loc)


class Maybe(_Element):
    """An element if the next token is among `first` (or not among `unless`), and else None."""

    def __init__(self, element: pp.ParserElement, first: str = "", unless: str = "") -> None:
        super().__init__()
        self.element, self.kinds, self.wanted = element.streamline(), first or unless, bool(first)

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        if (instring[loc] in self.kinds) == self.wanted:
            return self.element._parse(instring, loc)
        return loc, [None]


class Many(Maybe):
    """A tuple of the element's results, for as long as Maybe would take one more."""

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        found: list[Any] = []
        while (instring[loc] in self.kinds) == self.wanted:
            loc, parts = self.element._parse(instring, loc)
            found.extend(parts)
        return loc, [tuple(found)]


class Separated(_Element):
    """A tuple of one or more results, with commas between. One may trail before `closer`."""

    def __init__(self, element: pp.ParserElement, closer: str = "") -> None:
        super().__init__()
        self.element, self.closer = element.streamline(), closer

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        found: list[Any] = []
        while True:
            loc, parts = self.element._parse(instring, loc)
            found.extend(parts)
            if instring[loc] != ",":
                return loc, [tuple(found)]
            loc += 1
            if instring[loc] == self.closer:
                return loc, [tuple(found)]


class Custom(_Element):
    """An element written as a function from a location to the next location and the results."""

    def __init__(self, parse: Callable[[Stream, int], Parsed]) -> None:
        super().__init__()
        self.function = parse

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:
        return self.function(instring, loc)
