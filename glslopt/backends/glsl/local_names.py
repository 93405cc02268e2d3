"""Short names for the local variables of functions in text that was not parsed.

A name that the text does not declare may be a macro that uses or declares a local variable, so a
function that has one is left alone. So is `main`, to which engines add code. Parameters keep their
names, by which some engines pass arguments.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from string import ascii_lowercase

from attrs import Factory, define

from glslopt.frontend.lexemes import Kind, Lexeme, Line, is_directive
from glslopt.frontend.tokens import is_name
from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.keywords import ALL_WORDS, TYPE_WORDS

_QUALIFIERS = ("const", "highp", "mediump", "lowp", "precise")
_ARMS = ("#if", "#else", "#endif")
_CONDITIONALS = {"ifdef": "#if", "ifndef": "#if", "elif": "#else"}
# Capitals are often macros.
_SHORT_NAMES = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]


def shorten_locals(lines: Sequence[Line]) -> None:
    code = [lexeme for line in lines for lexeme in _as_code(line)]
    words = [each.text for each in code]
    in_directives = {each.text for line in lines if is_directive(line) for each in line}
    taken = {*words, *in_directives, *ALL_WORDS}
    free = [name for name in _SHORT_NAMES if name not in taken]
    known = _global_names(words) - in_directives | _constant_macros(lines)
    for start, body, end in _functions(words):
        if all(each.kind is Kind.TOKEN for each in code[start:end]):
            parameters = {word for word, after in pairwise(words[start:body]) if after in ",)["}
            uses = _Scopes(words).local_uses(body, end, known | parameters)
            counts = Counter([words[at] for at in uses if words[at] not in in_directives])
            # In the order of their first use, so that like functions read alike and compress.
            names = dict(zip([name for name in counts if len(name) > 2], free, strict=False))
            for at in uses:
                code[at].text = names.get(words[at], words[at])


def _as_code(line: Line) -> Line:
    """A directive becomes one lexeme, which is a plain token only if it is a conditional."""
    if not is_directive(line):
        return line
    word = line[1].text if len(line) > 1 else ""
    text = _CONDITIONALS.get(word, f"#{word}")
    is_plain = text in _ARMS and all(each.kind is Kind.TOKEN for each in line[1:])
    return [Lexeme(text, 0, 0, "", Kind.TOKEN if is_plain else Kind.FOREIGN)]


def _is_identifier(word: str) -> bool:
    return is_name(word) and word not in ALL_WORDS


def _is_type(word: str) -> bool:
    return word in TYPE_WORDS or _is_identifier(word)


def _global_names(words: Sequence[str]) -> set[str]:
    """Those that come after a type or `struct`, outside all brackets."""
    names, depth = set(), 0
    for before, word in pairwise(words):
        depth += (before in ("(", "[", "{")) - (before in (")", "]", "}"))
        if not depth and _is_identifier(word) and (_is_type(before) or before in ("struct", ",")):
            names.add(word)
    return names


def _constant_macros(lines: Sequence[Line]) -> set[str]:
    """Those that the text defines, and never with a name or a statement in the body."""
    plain, others = set[str](), set[str]()
    for line in lines:
        if is_directive(line) and len(line) > 2 and line[1].text == "define":
            is_plain = all(
                each.kind is Kind.TOKEN and not _is_identifier(each.text) and each.text not in "{};"
                for each in line[3:]
            )
            (plain if is_plain else others).add(line[2].text)
    return plain - others


def _functions(words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where each whole function's parameters and body start, and where it ends."""
    for at in range(2, len(words)):
        name = words[at - 1]
        if words[at] == "(" and _is_identifier(name) and name != "main" and _is_type(words[at - 2]):
            body = _past_brackets(words, at)
            # An engine may inline a function that a #define marks, and mix its names with others.
            if words[body : body + 1] == ["{"] and "#define" not in words[max(at - 4, 0) : at]:
                if (end := _past_brackets(words, body)) <= len(words):
                    yield at, body, end


def _past_brackets(words: Sequence[str], at: int) -> int:
    """Past the end of the words, if the brackets or the conditionals among them do not nest."""
    closing = {"(": ")", "[": "]", "{": "}", "#if": "#endif"}
    expected: list[str] = []
    for end in range(at, len(words)):
        word = words[end]
        if word in closing:
            expected.append(closing[word])
        elif word == "#else" and expected[-1] != "#endif":
            break
        elif word in closing.values():
            if expected.pop() != word:
                break
            if not expected:
                return end + 1
    return len(words) + 1


@define
class _Scopes:
    """It errs on the side of a scope that ends early, which only keeps a name."""

    words: Sequence[str]
    open: list[tuple[int, set[str]]] = Factory(list)  # where each ends, and its names

    def local_uses(self, start: int, end: int, known: set[str]) -> list[int]:
        """The places of the names that mean a local variable wherever they stand in a body."""
        words = self.words
        if "struct" in words[start:end]:
            return []
        declarators: dict[int, int] = {}  # where each ends, and where its name is
        uses, others = [], set()
        for at in range(start, end):
            word = words[at]
            self.open = [scope for scope in self.open if scope[0] > at]
            if at in declarators:
                self.open[-1][1].add(words[declarators[at]])
            if word in ("{", "#if"):
                self.open.append((_past_brackets(words, at), set()))
            elif word == "#else":
                self.open[-1][1].clear()
            elif word == "for":
                self.open.append((self._end_of_loop(at), set()))
            if word in (";", "{", "}", *_ARMS) or words[at - 1 : at + 1] == ["for", "("]:
                declarators |= self._declarators(at + 1, end)
            if not _is_identifier(word) or words[at - 1] == ".":
                continue
            if at in declarators.values() or any(word in names for _, names in self.open):
                uses.append(at)
            elif word in known or word.startswith("gl_") or is_builtin_function(word):
                others.add(word)
            else:
                return []
        return [at for at in uses if words[at] not in others and words[at] not in known]

    def _end_of_loop(self, at: int) -> int:
        body = _past_brackets(self.words, at + 1) if self.words[at + 1] == "(" else at + 1
        if self.words[body] == "{":
            return _past_brackets(self.words, body)
        ends = (at for at in range(body, len(self.words)) if self.words[at] in (";", "}", *_ARMS))
        return next(ends, body)

    def _declarators(self, at: int, end: int) -> dict[int, int]:
        words, found = self.words, {}
        while at < end and words[at] in _QUALIFIERS:
            at += 1
        if at + 2 >= end or not _is_type(words[at]):
            return {}
        at = _past_brackets(words, at + 1) if words[at + 1] == "[" else at + 1
        while at < end and _is_identifier(words[name := at]) and words[at + 1] in "=,;[":
            while at < end and words[at] not in (",", ";", "}", *_ARMS):
                at = _past_brackets(words, at) if words[at] in "([{" else at + 1
            if at >= end or words[at] not in ",;":
                break
            found[at] = name
            if words[at] == ";":
                break
            at += 1
        return found
