"""The expression of an `#if`, evaluated as far as the macros that we know allow."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from glslopt.frontend.macros import Macro, Macros
from glslopt.frontend.numbers import integer_value
from glslopt.frontend.tokens import Item, Region, Token, is_name, tokenize
from glslopt.language import values
from glslopt.language.operators import BINARY_PRECEDENCE
from glslopt.language.types import INT
from glslopt.tree.conditions import ALWAYS, NEVER, Condition, atom
from glslopt.tree.source import NO_SPAN, GlslError, Source, Span

# A known number, a truth that depends on open macros, or the text of a number that does.
_Operand = int | Condition | str


class _Defined(Token):
    """Stands for `defined NAME`, whose name must not be expanded. Its text is no macro's name."""


def evaluate(
    tokens: list[Token], span: Span, macros: Macros, context: Condition, strict: bool
) -> Condition:
    """When `strict`, as in GLSL ES, a name that is not a macro is an error rather than 0."""
    return _evaluate(macros.expand(_guard_defined(tokens), context), span, macros, context, strict)


def integers(items: list[Item], span: Span, macros: Macros, context: Condition) -> list[int]:
    """The values of expressions in a row, as in `#line`, up to the first that is not known."""
    tokens = [item if isinstance(item, Token) else Token("", span) for item in items]
    evaluator = _Evaluator([*tokens, Token("", span)], macros, context, strict=True)
    found = []
    with suppress(GlslError):
        while isinstance(value := evaluator.binary(0, live=True), int):
            found.append(value)
    return found


def holds(condition: Condition, values: Mapping[str, int | None]) -> bool:
    """With these macros defined, and no others."""
    if condition.op:
        parts = [holds(part, values) for part in condition.parts]
        return all(parts) if condition.op == "&&" else any(parts) == (condition.op == "||")
    if condition.tested_macro:
        return values.get(condition.tested_macro) is not None
    macros, text = Macros(lambda _: False), condition.text
    for name in condition.macros:
        if (value := values.get(name)) is not None:
            macros.set(name, Macro(None, ("-", str(-value)) if value < 0 else (str(value),)))
    tokens = tokenize(Source("<condition>", text), text, 0, len(text))
    return evaluate(tokens, NO_SPAN, macros, ALWAYS, False) == ALWAYS


def _evaluate(
    items: list[Item], span: Span, macros: Macros, context: Condition, strict: bool
) -> Condition:
    for at, item in enumerate(items):
        if isinstance(item, Region):
            result, untaken = NEVER, ALWAYS
            for condition, arm in item.arms:
                line, taken = [*items[:at], *arm, *items[at + 1 :]], untaken & condition
                if (context & taken).is_possible:
                    result |= taken & _evaluate(line, span, macros, context & taken, strict)
                untaken &= ~condition
            return result
    tokens = _guard_defined([item for item in items if isinstance(item, Token)])
    return _Evaluator([*tokens, Token("", span)], macros, context, strict).run()


def _guard_defined(tokens: list[Token]) -> list[Token]:
    result, at = [], 0
    while at < len(tokens):
        token = tokens[at]
        at += 1
        if token.text == "defined":
            words = [following.text for following in tokens[at : at + 3]]
            wrapped = words[::2] == ["(", ")"]
            if not words or not is_name(words[wrapped]):
                raise GlslError.at(token.span, "'defined' needs the name of a macro")
            token = _Defined(f"defined {words[wrapped]}", token.span)
            at += 3 if wrapped else 1
        result.append(token)
    return result


class _Evaluator:
    def __init__(
        self, tokens: list[Token], macros: Macros, context: Condition, strict: bool
    ) -> None:
        self.pending = tokens[::-1]
        self.macros = macros
        self.context = context
        self.strict = strict

    def run(self) -> Condition:
        result = self.binary(0, live=True)
        if self.pending[-1].text:
            raise self.unexpected(self.pending[-1])
        return _truth(result)

    def unexpected(self, token: Token) -> GlslError:
        found = f"unexpected '{token.text}' in" if token.text else "unexpected end of"
        return GlslError.at(token.span, f"{found} the preprocessor expression")

    def binary(self, floor: int, live: bool) -> _Operand:
        """What a short circuit skips is not `live`, and cannot be an error."""
        left = self.unary(live)
        while (level := BINARY_PRECEDENCE.get(self.pending[-1].text, 0)) > floor:
            op = self.pending.pop()
            if op.text == "^^":
                raise self.unexpected(op)
            if op.text in ("&&", "||"):
                first = _truth(left)
                reached = first if op.text == "&&" else ~first
                second = _truth(self.binary(level, live and self.context.implies(reached)))
                left = _operand(first & second if op.text == "&&" else first | second)
            else:
                left = self.apply(op, left, self.binary(level, live), live)
        return left

    def apply(self, op: Token, left: _Operand, right: _Operand, live: bool) -> _Operand:
        if not (isinstance(left, int) and isinstance(right, int)):
            return f"{_text(left)} {op.text} {_text(right)}"
        if op.text in ("==", "!="):
            return int((left == right) == (op.text == "=="))
        if op.text == "%" and right:
            return abs(left) % abs(right) * (-1 if left < 0 else 1)
        try:
            return int(values.binary(op.text, INT, (left,), INT, (right,))[0])
        except values.Undefined:
            if live:
                problem = "division by zero" if right == 0 else f"'{op.text}' overflows"
                raise GlslError.at(op.span, f"{problem} in the preprocessor expression") from None
            return 0

    def unary(self, live: bool) -> _Operand:
        token = self.pending.pop()
        text = token.text
        if isinstance(token, _Defined):
            return _operand(self.macros.defined_when(text.split()[1], self.context))
        if text == "!":
            return _operand(~_truth(self.unary(live)))
        if text in ("-", "+", "~"):
            operand = self.unary(live)
            if isinstance(operand, int):
                return int(values.unary(text, INT, (operand,))[0])
            return f"{text}{_text(operand)}"
        if text == "(":
            inner = self.binary(0, live)
            if (closer := self.pending.pop()).text != ")":
                raise self.unexpected(closer)
            return inner
        if is_name(text):
            if self.macros.is_open(text, self.context):
                return text
            if self.strict and live:
                raise GlslError.at(
                    token.span, f"'{text}' is not a macro, which GLSL ES forbids here"
                )
            return 0
        if (number := integer_value(text.rstrip("uU"))) is None:
            raise self.unexpected(token)
        return number


def _truth(operand: _Operand) -> Condition:
    if isinstance(operand, int):
        return ALWAYS if operand else NEVER
    return atom(operand) if isinstance(operand, str) else operand


def _operand(truth: Condition) -> _Operand:
    return 1 if truth == ALWAYS else 0 if truth == NEVER else truth


def _text(operand: _Operand) -> str:
    if isinstance(operand, Condition) and not operand.op and not operand.tested_macro:
        return f"({_text(operand.text)} != 0)"  # a truth is 0 or 1; an atom may be any number
    text = str(operand)
    return text if text.isdigit() or text.isidentifier() else f"({text})"
