"""Which macros are left to be set at run time, and what type each has as a value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate

from glslopt.frontend.numbers import read_number
from glslopt.frontend.tokens import DIRECTIVE_LINE, Token, is_name, tokenize
from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.dialect import Dialect
from glslopt.language.types import BOOL, INT, UNKNOWN, Numeric, Type, builtin_type
from glslopt.tree.conditions import Condition
from glslopt.tree.source import NO_SPAN

_TESTS_ONE = re.compile(r"if(n)?def\s+(\w+)\s*|if\s*(!)?\s*defined[\s(]+(\w+)[\s)]*")
# Places where only an integer can stand, with {} for the macro.
_INTEGER_PLACES = (
    r"\[ (?:\w+ [-+*] )*{} (?:[-+*] \w+ )*\]"
    r"|for \( (?:\w+p )?int (\w+) = \w+ ; \1 <=? {} ;"
    r"|layout \( [^()]*= {} [,)]"
)
_RESULT = r"(?:\]|(?<![#\w])(?!(?:return|else|do) )\w+)"  # what comes before a function's name
_INT_PARAMETER = re.compile(r" ?(?:const |in |\w+p )*int (?:\w+ )?")


class OpenMacros:
    """The driver's macros are always open. With `keep_all`, so is each that nothing settles."""

    def __init__(
        self, dialect: Dialect, keep: Iterable[str], keep_all: bool, keep_defaults: bool
    ) -> None:
        self._dialect, self.keep_all, self._keep_defaults = dialect, keep_all, keep_defaults
        self.kept = set(keep)  # open whatever the source says
        self.met = set(self.kept)  # the open ones so far, apart from the driver's
        self.tests: Counter[str] = Counter()
        self.examples: dict[str, Sequence[str]] = {}  # a default, or what -D gave
        self.asked: set[str] = set()  # every name that was tested while we did not define it
        self.settled: Container[str] = ()  # by -D or -U
        self.globs: dict[str, str] = {}  # for the host's macros, each with an example or ""
        self._compared: set[str] = set()
        self._defaulted: set[str] = set()

    def is_drivers(self, name: str) -> bool:
        if name == "GL_ES":
            return self._dialect.maybe_es
        return name.startswith(("GL_", "__")) or name == "VULKAN"

    def may_be_open(self, name: str) -> bool:
        if self.is_drivers(name) or name in self.met:
            return True
        return self.keep_all and name != "GL_ES" and name not in self._defaulted

    def keep(self, name: str, example: str = "") -> None:
        """Leave a macro open from here on, unless the user has settled it."""
        if name not in self.settled:
            self.kept.add(name)
            self.met.add(name)
            if words := tokenize(NO_SPAN.source, example, 0, len(example)):
                self.examples.setdefault(name, [word.text for word in words])

    def test(self, name: str) -> bool:
        """Whether a macro that a conditional tests is open."""
        self.asked.add(name)
        if self.may_be_open(name) and not self.is_drivers(name):
            self.met.add(name)
            self.tests[name] += 1
        return self.may_be_open(name)

    def note_file(self, text: str) -> None:
        """A default under `#ifndef` settles its macro, and so does an include guard."""
        for name in set(re.findall(r"\w+", text)) if self.globs else ():
            for glob in [glob for glob in self.globs if fnmatchcase(name, glob)][:1]:
                self.keep(name, self.globs[glob])
        lacking: list[tuple[str | None, ...]] = []  # in the current arm, and in the `#else`
        for line in DIRECTIVE_LINE.finditer(text) if self.keep_all else ():
            word = line[2]
            if word.startswith("if"):
                test = _TESTS_ONE.fullmatch(word + line[3])
                arms = (test and (test[2] or test[4]), None)
                lacking.append(arms if test and (test[1] or test[3]) else arms[::-1])
            elif lacking and word in ("else", "elif"):
                lacking[-1] = (lacking[-1][1] if word == "else" else None, None)
            elif lacking and word == "endif":
                lacking.pop()
            elif lacking and word == "define" and (name := lacking[-1][0]):
                if self._keep_defaults and re.match(rf"\s*{name}\s+\S", line[3]):
                    self.kept.add(name)
                    self.met.add(name)
                elif re.match(rf"\s*{name}\b", line[3]):
                    self._defaulted.add(name)

    def note_condition(self, condition: Condition) -> None:
        for fact in condition.atoms:
            if not fact.tested_macro:
                self._compared.update(fact.macros)

    def types(self, tokens: Iterable[Token]) -> dict[str, Type]:
        text = " ".join([token.text for token in tokens]) if self.met else ""
        return {name: self._type_of(name, text) for name in sorted(self.met)}

    def _type_of(self, name: str, text: str) -> Type:
        if name in self.examples:
            return literal_type(self.examples[name], self._dialect)
        if name in self._compared:
            return INT
        if name not in text:
            return UNKNOWN
        is_integer = re.search(_INTEGER_PLACES.replace("{}", name), text)
        return INT if is_integer or _is_passed_as_int(name, text) else UNKNOWN


def _is_passed_as_int(name: str, text: str) -> bool:
    """Whether it is a whole argument, where every overload of the function takes an `int`."""
    for function, before in re.findall(rf"(\w+) \( ((?:[^(),;]+, )*){name} [,)]", text):
        position = before.count(",")
        headers = re.findall(rf"{_RESULT} {function} \( ([^()]*)\) [{{;]", text)
        taken = [part for header in headers for part in header.split(",")[position : position + 1]]
        if (
            taken
            and not is_builtin_function(function)
            and all(map(_INT_PARAMETER.fullmatch, taken))
        ):
            return True
    return False


def literal_type(body: Sequence[str], dialect: Dialect) -> Type:
    """Of `4`, `(-0.5)`, `(1.0 / 3.0)` or `vec2(0, 1)`. It is UNKNOWN for any other text."""
    words = list(body)
    depths = list(accumulate([(word == "(") - (word == ")") for word in words]))
    if len(words) > 3 and words[0] == "(" and depths.count(0) == 1 and depths[-1] == 0:
        operands = [word for word in words if word not in ("(", ")", "+", "-", "*", "/")]
        types = {literal_type([operand], dialect) for operand in operands}
        if len(types) == 1 and UNKNOWN not in types:
            return types.pop()
    while words[:1] == ["("] and words[-1] == ")":
        words = words[1:-1]
    if words[1:2] == ["("] and words.index(")" if ")" in words else "(") == len(words) - 1:
        type_ = builtin_type(words[0])
        return type_ if isinstance(type_, Numeric) and not any(map(is_name, words[1:])) else UNKNOWN
    if len(words) != 1 + (words[:1] in (["-"], ["+"])):
        return UNKNOWN
    if words[-1] in ("true", "false"):
        return BOOL
    try:
        return UNKNOWN if is_name(words[-1]) else read_number(words[-1], NO_SPAN, dialect).type
    except ValueError:
        return UNKNOWN
