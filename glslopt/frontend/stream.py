"""Tokens in the form that pyparsing reads: a string with one character for each token.

A location is then a token's index, lookahead is a string operation, and nothing is lexed twice.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise
from types import MappingProxyType

from pyparsing import ParseSyntaxException

from glslopt.frontend.tokens import DirectiveToken, KeptToken, Marker, Token, is_name
from glslopt.language import keywords
from glslopt.language.dialect import NEVER, Dialect, unavailable
from glslopt.language.extensions import KNOWN
from glslopt.language.operators import ASSIGNMENTS, BINARY_PRECEDENCE
from glslopt.language.types import Type
from glslopt.tree.conditions import ALWAYS
from glslopt.tree.report import Report
from glslopt.tree.source import Span

MAX_NESTING = 2_000

NAME, TYPE, QUALIFIER, NUMBER, STRING, OPERATOR = "n", "t", "q", "0", '"', "o"
RESERVED, DIRECTIVE, INVALID, END = "r", "#", "x", "$"
_WORDS = (
    "if else for while do switch case default break continue return discard demote "
    "terminateInvocation ignoreIntersectionEXT terminateRayEXT "
    "struct precision true false #if #elif #endif"
)
KINDS = {word: chr(ord("A") + index) for index, word in enumerate(_WORDS.split())}
KINDS |= dict.fromkeys([*BINARY_PRECEDENCE, *ASSIGNMENTS, "++", "--", "!", "~"], OPERATOR)
KINDS |= {mark: mark for mark in "()[]{}.,;:?="}
# Keywords of GLSL ES 1.00 that are names in 1.10, the other language of a file with no version.
_ES_ONLY_WORDS = frozenset({"invariant", "precision", "lowp", "mediump", "highp"})


@cache
def _kinds(dialect: Dialect) -> dict[str, str]:
    words = keywords.words(dialect)
    return (
        {text: kind for text, kind in KINDS.items() if text in words.others or not is_name(text)}
        | dict.fromkeys(words.reserved, RESERVED)
        | dict.fromkeys(words.types, TYPE)
        | dict.fromkeys(words.qualifiers, QUALIFIER)
    )


def _kind_of(text: str) -> str:
    if is_name(text):
        return NAME
    if text[0] in ".0123456789":
        return NUMBER
    return {'"': STRING, "#": DIRECTIVE}.get(text[0], INVALID) if text.strip("#")[1:] else INVALID


def _join_unsigned_int(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if token.text == "int" and joined and joined[-1].text == "unsigned":
            token = Token("unsigned int", joined.pop().span.through(token.span))
        joined.append(token)
    return joined


def _templates(texts: list[str]) -> set[str]:
    """Names such as `coopmat`, which always come before `<`. A variable is also declared."""
    pairs = set(pairwise([*texts, ""]))
    others = {text for text, after in pairs if after != "<"}
    others.update([text for before, text in pairs if before == "."])
    return {text for text in set(texts) - others if is_name(text) and text[:3].lower() != "gl_"}


class Stream(str):
    """The kinds of the tokens, with END after the last, and the state of one parse."""

    tokens: list[Token]
    dialect: Dialect
    report: Report
    open_macros: Mapping[str, Type]
    in_function = False
    depth = 0  # of branches and loops
    context = ALWAYS  # the condition of the arm being parsed

    @classmethod
    def of(
        cls,
        tokens: list[Token],
        end: Span,
        dialect: Dialect,
        report: Report,
        open_macros: Mapping[str, Type] = MappingProxyType({}),
    ) -> Stream:
        known = _kinds(dialect)
        if "unsigned int" in known:
            tokens = _join_unsigned_int(tokens)
        texts = [token.text for token in tokens]
        kinds = {text: known.get(text) or _kind_of(text) for text in set(texts)}
        kinds |= {token.text: DIRECTIVE for token in tokens if type(token) is KeptToken}
        if dialect.maybe_es and not kinds.keys().isdisjoint(_ES_ONLY_WORDS):
            for before, text in pairwise(texts):
                if text in _ES_ONLY_WORDS and kinds[before] == TYPE:  # as in `float precision;`
                    kinds[text] = NAME
        if not dialect.extensions <= KNOWN:  # as a type, a template is never read as a comparison
            kinds |= dict.fromkeys(_templates(texts) - open_macros.keys(), TYPE)
        stream = cls("".join([kinds[text] for text in texts]) + END * 3)
        stream.tokens = [*tokens, *[Token("", end)] * 3]
        stream.dialect = dialect
        stream.report = report
        stream.open_macros = open_macros
        return stream

    @cached_property
    def struct_names(self) -> frozenset[str]:
        """Those that name nothing else. With no scopes at hand, the others count as variables."""
        pairs = list(zip(self, self.tokens[1:], strict=False))
        structs = {token.text for before, token in pairs if before == KINDS["struct"]}
        return frozenset(structs - {token.text for before, token in pairs if before in NAME + TYPE})

    def span(self, start: int, end: int) -> Span:
        return self.tokens[start].span.through(self.tokens[end - 1].span)

    def past_brackets(self, at: int) -> int:
        """The location after the bracket that closes the one at `at`."""
        depth = 0
        while (kind := self[at]) != END:
            depth += (kind in "([{") - (kind in ")]}")
            at += 1
            if depth == 0:
                break
        return at

    def is_template(self, at: int) -> bool:
        tokens = self.tokens
        return (
            tokens[at].text in keywords.TEMPLATES
            and self[at] == TYPE
            and tokens[at + 1].text == "<"
        )

    def past_template(self, at: int) -> int:
        """The location after the `>` that closes the arguments of the template named at `at`."""
        while self[at] not in ";" + END and self.tokens[at].text != ">":
            at = self.past_brackets(at)
        return at + (self[at] != END)

    def expected(self, at: int, what: str) -> ParseSyntaxException:
        return ParseSyntaxException(self, at, f"Expected {what}")

    def explain(self, at: int, message: str) -> tuple[Span, str]:
        """Turn pyparsing's complaint into ours."""
        token, kind = self.tokens[at], self[at]
        if not message.startswith("Expected "):
            return token.span, message
        if kind == INVALID:
            return token.span, _invalid_character(token.text)
        if kind == RESERVED:
            message = f"'{token.text}' is a reserved word in {self.dialect}"
            remedy = unavailable(self.dialect, [keywords.needs(token.text) or NEVER])
            return token.span, f"{message}, and {remedy}" if remedy.startswith("needs") else message
        for word, span in self.tokens[max(at - 2, 0) : at + 1]:
            if keywords.needs(word) and word not in _kinds(self.dialect):
                rules = [keywords.needs(word) or ""]
                return span, f"'{word}' {unavailable(self.dialect, rules)}"
        found = "the end of the file" if kind == END else f"'{token.text}'"
        span = token.span
        if message == "Expected ';'" and not isinstance(token, (Marker, DirectiveToken)):
            before = self.tokens[at - 1].span
            span = Span(before.source, before.end, before.end)
        return span, f"e{message[1:]}, found {found}"


def _invalid_character(text: str) -> str:
    if text in ("\0", "\udcff", "\udcfe"):
        return "the file is not UTF-8 text; if it is UTF-16, save it as UTF-8"
    if "\udc80" <= text <= "\udcff":
        return f"the byte 0x{ord(text) - 0xDC00:02X} is not UTF-8 text"
    return (
        f"unexpected character '{text}'" if text.isprintable() else f"unexpected U+{ord(text):04X}"
    )
