"""Macro definitions and their expansion.

A definition carries the condition it was made under, so one name may have several. Using such a
name gives a Region with an arm for each.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import field, frozen

from glslopt.frontend.tokens import Item, Region, Token, tokenize
from glslopt.tree.conditions import ALWAYS, NEVER, Condition, defined
from glslopt.tree.source import GlslError, Source, Span

MAX_EXPANDED_TOKENS = 1_000_000

Active = set[str]  # the macros being expanded


@frozen
class Macro:
    parameters: tuple[str, ...] | None  # None for an object-like macro
    body: tuple[str, ...]
    compute: Callable[[Span], int] | None = None  # for __LINE__ and __FILE__
    is_open: bool = False  # surely defined, but with a value that is set at run time
    span: Span | None = field(default=None, eq=False)


# An open macro after `#undef`, which no setting defines.
UNDEFINED = Macro(None, (), lambda _: 0)


class _Finished(Token):
    """A name met inside its own expansion, which is never expanded again."""


class _Fork(Exception):
    """Expansion reached a macro whose definition depends on an open conditional."""

    def __init__(self, conditions: list[Condition]) -> None:
        self.conditions = conditions


class Macros:
    def __init__(self, is_open: Callable[[str], bool]) -> None:
        self._is_open = is_open
        # For each name, exclusive conditions that cover every setting. None is "not defined by us".
        self._table: dict[str, list[tuple[Condition, Macro | None]]] = {}
        self._budget = MAX_EXPANDED_TOKENS

    def set(self, name: str, macro: Macro | None, when: Condition = ALWAYS) -> None:
        """Define a macro. None leaves it to the driver or the engine, if it is open to them."""
        merged: dict[Macro | None, Condition] = {}
        if when != ALWAYS:
            for condition, old in self._table.get(name, [(ALWAYS, None)]):
                if (rest := condition & (~when).given(condition)).is_possible:
                    merged[old] = rest
        merged[macro] = merged.get(macro, NEVER) | when
        self._table[name] = [(condition, each) for each, condition in merged.items()]

    def choices(self, name: str, context: Condition) -> list[tuple[Condition, Macro | None]]:
        entries = self._table.get(name, [(ALWAYS, None)])
        if len(entries) == 1:
            return entries
        return [entry for entry in entries if (entry[0] & context).is_possible]

    def is_open(self, name: str, context: Condition) -> bool:
        """Whether a name's meaning is decided at run time, in some setting."""
        macros = [macro for _, macro in self.choices(name, context)]
        return any(macro is None or macro.is_open for macro in macros) and self._is_open(name)

    def defined_when(self, name: str, context: Condition) -> Condition:
        choices = self.choices(name, context)
        ours = lost = NEVER
        for condition, macro in choices:
            if macro is UNDEFINED:
                lost |= condition
            elif macro is not None:
                ours |= condition if len(choices) > 1 else ALWAYS
        return (defined(name) & ~lost) | ours if self.is_open(name, context) else ours

    def expand(self, tokens: list[Token], context: Condition) -> list[Item]:
        if self._table.keys().isdisjoint([token.text for token in tokens]):
            return [*tokens]
        output: list[Item] = []
        pending: list[Token | str] = [*tokens[::-1]]
        while pending:
            token = pending.pop()
            assert isinstance(token, Token)
            if token.text not in self._table:
                output.append(token)
                continue
            start = len(tokens) - len(pending) - 1
            try:
                output += self._expand_use(token, pending, set(), context)
            except _Fork as fork:
                end = _end_of_use(tokens, start)
                pending = [*tokens[end:][::-1]]
                arms = [(c, self.expand(tokens[start:end], context & c)) for c in fork.conditions]
                arms[-1] = (ALWAYS, arms[-1][1])
                output.append(Region(token.span, arms))
        return output

    def _expand_use(
        self, token: Token, pending: list[Token | str], active: Active, context: Condition
    ) -> list[Token]:
        """Expand one token fully. In `pending`, a bare name marks where that macro's body ends."""
        output = []
        outer = len(active)
        while True:
            if token.text not in self._table or type(token) is _Finished:
                output.append(token)
            elif token.text in active:
                output.append(_Finished(*token))
            elif (replacement := self._replace(token, pending, active, context)) is None:
                output.append(token)
            else:
                self._spend(len(replacement) + 1, token.span)
                active.add(token.text)
                pending.append(token.text)
                pending += replacement[::-1]
            _drop_ends(pending, active)
            if len(active) == outer:
                return output
            following = pending.pop()
            assert isinstance(following, Token)
            token = following

    def _replace(
        self, name: Token, pending: list[Token | str], active: Active, context: Condition
    ) -> list[Token] | None:
        choices = self.choices(name.text, context)
        if len(choices) > 1:
            raise _Fork([condition for condition, _ in choices])
        macro = choices[0][1]
        if macro is None or macro is UNDEFINED:
            return None
        if macro.compute:
            return [Token(str(macro.compute(name.span)), name.span)]
        if macro.span:
            name.span.source.expansions.setdefault(name.span, {})[name.text] = macro.span
        arguments: dict[str, list[Token]] = {}
        if macro.parameters is not None:
            following = next((item for item in reversed(pending) if isinstance(item, Token)), None)
            if following is None or following.text != "(":
                return None
            given = _take_arguments(name, pending, active)
            self._spend(sum(map(len, given)), name.span)
            if given == [[]] and not macro.parameters:
                given = []
            if len(given) != len(macro.parameters):
                wanted = len(macro.parameters)
                counts = f"takes {wanted} argument{'s' * (wanted != 1)}, but got {len(given)}"
                raise GlslError.at(name.span, f"macro '{name.text}' {counts}")
            arguments = dict(zip(macro.parameters, given, strict=True))
        return self._substitute(macro.body, arguments, name.span, active, context)

    def _substitute(
        self,
        body: tuple[str, ...],
        arguments: dict[str, list[Token]],
        span: Span,
        active: Active,
        context: Condition,
    ) -> list[Token]:
        result: list[Token] = []
        expanded: dict[str, list[Token]] = {}
        left_is_empty = True
        for at, text in enumerate(body):
            if text == "##":
                continue
            pasted_to_left = at > 0 and body[at - 1] == "##"
            if text not in arguments:
                tokens = [Token(text, span)]
            elif pasted_to_left or body[at + 1 : at + 2] == ("##",):
                tokens = arguments[text]
            else:
                if text not in expanded:
                    expanded[text] = self._expand_argument(arguments[text], active, context)
                tokens = expanded[text]
            if pasted_to_left and tokens and not left_is_empty:
                tokens = [*_paste(result.pop(), tokens[0], span), *tokens[1:]]
                self._spend(len(tokens[0].text), span)  # pasting can double a name too
            left_is_empty = not tokens and (left_is_empty or not pasted_to_left)
            result += tokens
        return result

    def _expand_argument(
        self, argument: list[Token], active: Active, context: Condition
    ) -> list[Token]:
        output: list[Token] = []
        pending: list[Token | str] = [*argument[::-1]]
        while pending:
            token = pending.pop()
            assert isinstance(token, Token)
            self._spend(1, token.span)
            output += self._expand_use(token, pending, active, context)
        return output

    def _spend(self, tokens: int, span: Span) -> None:
        self._budget -= tokens
        if self._budget < 0:
            raise GlslError.at(span, f"macros expand to more than {MAX_EXPANDED_TOKENS:,} tokens")


def _drop_ends(pending: list[Token | str], active: Active) -> None:
    while pending and isinstance(end := pending[-1], str):
        active.discard(end)
        pending.pop()


def _take_arguments(name: Token, pending: list[Token | str], active: Active) -> list[list[Token]]:
    arguments: list[list[Token]] = [[]]
    depth = 0
    while pending:
        token = pending.pop()
        if isinstance(token, str):
            active.discard(token)
            continue
        depth += (token.text == "(") - (token.text == ")")
        if depth == 0:
            return arguments
        if depth == 1 and token.text == ",":
            arguments.append([])
        elif depth > 1 or token.text != "(":
            arguments[-1].append(token)
    raise GlslError.at(name.span, f"the arguments of macro '{name.text}' have no closing ')'")


def _paste(left: Token, right: Token, span: Span) -> list[Token]:
    text = left.text + right.text
    if len(tokenize(Source("", text), text, 0, len(text))) != 1:
        raise GlslError.at(span, f"pasting '{left.text}' and '{right.text}' gives no single token")
    return [Token(text, span)]


def _end_of_use(tokens: list[Token], start: int) -> int:
    """Past a macro's name and the parentheses after it, which some definition may take."""
    end, depth = start + 1, 0
    while end < len(tokens) and (depth or tokens[end].text == "("):
        depth += (tokens[end].text == "(") - (tokens[end].text == ")")
        end += 1
    return end
