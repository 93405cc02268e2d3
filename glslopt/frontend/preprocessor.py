"""Directives. Conditionals that only the driver can settle come out as Regions."""

from __future__ import annotations

import re
from collections.abc import Mapping

from attrs import Factory, define

from glslopt.frontend import if_expression
from glslopt.frontend.includes import Includes
from glslopt.frontend.macros import Macro, Macros
from glslopt.frontend.numbers import integer_value
from glslopt.frontend.tokens import DirectiveToken, Item, Region, Token, is_name, strip, tokenize
from glslopt.language import extensions
from glslopt.language.dialect import Dialect
from glslopt.language.types import PRECISIONS
from glslopt.tree.conditions import ALWAYS, NEVER, Condition, defined
from glslopt.tree.report import Report
from glslopt.tree.source import GlslError, Source, Span

MAX_INCLUDE_DEPTH = 64
MAX_INCLUDES = 10_000

_DIRECTIVE = re.compile(r"^[ \t\f\v]*(#)[ \t]*(\w*)(.*)", re.MULTILINE)
_PREDEFINED = ("__LINE__", "__FILE__", "__VERSION__", "GL_ES")
# These only switch on directives that we resolve, and many drivers lack them.
_RESOLVED_EXTENSIONS = (
    "GL_GOOGLE_include_directive",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_ARB_shading_language_include",
)


@define
class _Line:
    """One directive."""

    word: str
    span: Span
    text: str  # of the whole file, stripped
    start: int  # of the operands

    @property
    def rest(self) -> str:
        return self.text[self.start : self.span.end].strip()

    def tokens(self) -> list[Token]:
        return tokenize(self.span.source, self.text, self.start, self.span.end)


@define
class _Conditional:
    """An `#if` whose `#endif` is still to come."""

    span: Span
    outer: Condition
    output: list[Item]
    untaken: Condition = ALWAYS
    arms: list[tuple[Condition, list[Item]]] = Factory(list)
    seen_else: bool = False


class Preprocessor:
    def __init__(
        self,
        dialect: Dialect,
        defines: Mapping[str, str | None],
        includes: Includes,
        report: Report,
    ) -> None:
        self.output: list[Item] = []
        self.extensions: set[str] = set()
        self.licences: dict[str, None] = {}
        self._dialect = dialect
        self._includes = includes
        self._report = report
        self._context = ALWAYS  # NEVER in an arm that is skipped
        self._unexpanded: list[Token] = []
        self._open: list[_Conditional] = []
        self._depth = self._include_count = 0
        self._once: dict[Source, Condition] = {}  # when `#pragma once` has been met
        self._line_shift: dict[Source, int] = {}
        self._file_number = 0
        self._macros = Macros(self._is_drivers)
        self._predefine(defines)

    def _is_drivers(self, name: str) -> bool:
        if name == "GL_ES":
            return self._dialect.maybe_es
        return name.startswith(("GL_", "__")) or name == "VULKAN"

    def _predefine(self, defines: Mapping[str, str | None]) -> None:
        macros, dialect = self._macros, self._dialect
        macros.set("__LINE__", Macro(None, (), self._line_number))
        macros.set("__FILE__", Macro(None, (), lambda _: self._file_number))
        macros.set("__VERSION__", Macro(None, (str(dialect.version),)))
        if dialect.maybe_es:
            macros.set("__VERSION__", Macro(None, ("100",)), defined("GL_ES"))
        if dialect.es:
            macros.set("GL_ES", Macro(None, ("1",)))
        if dialect.vulkan:
            macros.set("VULKAN", Macro(None, ("100",)))
        for name, value in defines.items():
            if value is None:
                macros.set(name, None)
            else:
                text = f"{name} {value}"
                span = Span(Source("<command line>", text), 0, len(text))
                macros.set(*self._read_definition(_Line("define", span, text, 0)))

    def _line_number(self, span: Span) -> int:
        return span.line + self._line_shift.get(span.source, 0)

    def read(self, source: Source, stripped: tuple[str, list[str]], at: int = 0) -> None:
        """Preprocess a file from an offset: the main file is read from past its #version."""
        text, licences = stripped
        self.licences.update(dict.fromkeys(licences))
        outer, self._open = self._open, []
        for match in _DIRECTIVE.finditer(text, at):
            if self._context is not NEVER:
                self._unexpanded += tokenize(source, text, at, match.start())
            at = match.end()
            line = _Line(match[2], Span(source, match.start(1), at), text, match.start(3))
            if line.word in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                self._conditional(line)
            elif self._context is not NEVER and (line.word or line.rest):
                self._flush()
                self._directive(line)
        if self._open:
            raise self._report.fatal(self._open[-1].span, "this conditional has no #endif")
        self._open = outer
        self._unexpanded += tokenize(source, text, at, len(text))
        self._flush()

    def _flush(self) -> None:
        if self._unexpanded:
            self.output += self._macros.expand(self._unexpanded, self._context)
            self._unexpanded = []

    def _error(self, span: Span, message: str) -> None:
        self._report.error(span, message, self._context)

    def _keep(self, line: _Line, text: str | None = None) -> None:
        self.output.append(DirectiveToken(text or f"#{line.word} {line.rest}".strip(), line.span))

    # Conditionals

    def _conditional(self, line: _Line) -> None:
        if line.word.startswith("if"):
            self._open.append(_Conditional(line.span, self._context, self.output))
        elif not self._open or (self._open[-1].seen_else and line.word != "endif"):
            problem = "comes after #else" if self._open else "has no #if"
            raise self._report.fatal(line.span, f"#{line.word} {problem}")
        group = self._open[-1]
        if group.arms:
            self._flush()
        self.output = group.output
        if line.word == "endif":
            self._context = self._open.pop().outer
            if group.arms:
                self.output.append(Region(group.span, group.arms))
            return
        group.seen_else = line.word == "else"
        reached = group.outer & group.untaken
        condition = self._test(line, reached) if reached.is_possible else NEVER
        group.untaken &= ~condition
        if condition == NEVER:
            self._context = NEVER
        elif condition == ALWAYS and not group.arms:
            self._context = group.outer
        else:
            self._context = group.outer
            self._flush()
            self._context = reached & condition
            self.output = []
            group.arms.append((condition, self.output))

    def _test(self, line: _Line, reached: Condition) -> Condition:
        if line.word == "else":
            return ALWAYS
        tokens = line.tokens()
        if line.word in ("if", "elif"):
            strict = self._dialect.es
            test = if_expression.evaluate(tokens, line.span, self._macros, reached, strict)
        elif tokens and is_name(tokens[0].text):
            test = self._macros.defined_when(tokens[0].text, reached)
            test = ~test if line.word == "ifndef" else test
        else:
            raise self._report.fatal(line.span, f"#{line.word} needs the name of a macro")
        return test.given(reached)

    # Other directives

    def _directive(self, line: _Line) -> None:
        match line.word:
            case "define":
                self._define(line)
            case "undef":
                self._undefine(line)
            case "include":
                self._include(line)
            case "extension":
                self._extension(line)
            case "line":
                self._renumber(line)
            case "pragma" if line.rest == "once":
                source = line.span.source
                self._once[source] = self._once.get(source, NEVER) | self._context
            case "pragma":
                self._keep(line)
            case "error" if self._report.rule_out(self._context):
                self._keep(line)
            case "error":
                self._report.error(line.span, f"#error {line.rest}".strip())
            case "version":
                self._report.error(line.span, "#version must come first in the file")
            case _:
                self._error(line.span, f"unknown directive '#{line.word or line.rest}'")
                self._keep(line)

    def _read_definition(self, line: _Line) -> tuple[str, Macro]:
        tokens = line.tokens()
        if not tokens or not is_name(tokens[0].text):
            raise GlslError.at(line.span, "#define needs a name")
        name, *body = [token.text for token in tokens]
        parameters = None
        if body[:1] == ["("] and tokens[1].span.start == tokens[0].span.end:
            end = body.index(")") if ")" in body else 0
            parameters = tuple(body[1:end:2])
            well_formed = end and " ".join(body[1:end]) == " , ".join(parameters)
            if not (well_formed and all(map(is_name, parameters))):
                raise GlslError.at(tokens[1].span, f"bad parameter list for macro '{name}'")
            if len(set(parameters)) < len(parameters):
                raise GlslError.at(tokens[1].span, f"macro '{name}' repeats a parameter")
            body = body[end + 1 :]
        if "##" in body[:1] + body[-1:]:
            raise GlslError.at(line.span, "'##' cannot start or end a macro")
        return name, Macro(parameters, tuple(body))

    def _define(self, line: _Line) -> None:
        name, macro = self._read_definition(line)
        if name.startswith("GL_") or name in _PREDEFINED or name == "defined":
            self._error(line.span, f"the macro name '{name}' is reserved")
            return self._keep(line)
        if self._context != ALWAYS and {name, *macro.body} <= set(PRECISIONS):
            # Expanding `#define highp mediump` would double every declaration, for no gain.
            return self._keep(line)
        choices = self._macros.choices(name, self._context)
        for condition, old in choices:
            if old is not None and old != macro:
                message = f"macro '{name}' is already defined differently"
                when = self._context & (condition if len(choices) > 1 else ALWAYS)
                self._report.error(line.span, message, when)
        self._macros.set(name, macro, self._context)

    def _undefine(self, line: _Line) -> None:
        name = line.rest
        if not is_name(name):
            self._error(line.span, "#undef needs the name of one macro")
        elif name in _PREDEFINED or (name.startswith("GL_") and self._dialect.es):
            self._error(line.span, f"the predefined macro '{name}' cannot be undefined")
        else:
            if name in PRECISIONS or (self._context != ALWAYS and self._is_drivers(name)):
                self._keep(line)
            self._macros.set(name, None, self._context)

    def _include(self, line: _Line) -> None:
        self._include_count += 1
        if self._depth == MAX_INCLUDE_DEPTH:
            message = f"includes nest more than {MAX_INCLUDE_DEPTH} deep; is there a cycle?"
            raise self._report.fatal(line.span, message)
        if self._include_count > MAX_INCLUDES:
            raise self._report.fatal(line.span, f"more than {MAX_INCLUDES:,} includes")
        written = line.rest if line.rest[:1] in '"<' else "".join(self._expanded(line))
        source = self._includes.load(written, line.span)
        unread = (~self._once.get(source, NEVER)).given(self._context)
        if unread == NEVER:
            return
        context, output = self._context, self.output
        if unread != ALWAYS:
            self._context, self.output = context & unread, []
            output.append(Region(line.span, [(unread, self.output)]))
        self._depth += 1
        self.read(source, strip(source))
        self._depth -= 1
        self._context, self.output = context, output

    def _expanded(self, line: _Line) -> list[str]:
        items = self._macros.expand(line.tokens(), self._context)
        return [item.text if isinstance(item, Token) else "?" for item in items]

    def _extension(self, line: _Line) -> None:
        parts = re.fullmatch(r"(\w+)\s*:\s*(require|enable|warn|disable)", line.rest)
        if not parts:
            self._error(line.span, "expected '#extension NAME : require, enable, warn or disable'")
            return self._keep(line)
        name, behaviour = parts.groups()
        if name == "all":
            if behaviour in ("require", "enable"):
                self._error(line.span, "'#extension all' can only warn or disable")
            elif behaviour == "warn":
                self.extensions |= extensions.KNOWN
        elif behaviour != "disable":
            self.extensions |= extensions.enabled_by(name) | {name}
            if name not in extensions.KNOWN:
                message = f"unknown extension '{name}'; code that needs it is kept as written"
                self._report.warn(line.span, message)
        if name not in _RESOLVED_EXTENSIONS:
            self._keep(line, f"#extension {name} : {behaviour}")

    def _renumber(self, line: _Line) -> None:
        words = [word for word in self._expanded(line) if word not in "()"]
        if not words or (number := integer_value(words[0])) is None:
            return self._error(line.span, "#line needs a line number")
        # Older versions give the number of the directive's own line, newer ones that of the next.
        own_line = number - self._dialect.allows("330 | 100es")
        self._line_shift[line.span.source] = own_line - line.span.line
        if words[1:] and (file_number := integer_value(words[1])) is not None:
            self._file_number = file_number
