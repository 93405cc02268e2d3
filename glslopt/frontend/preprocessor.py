"""Directives. Conditionals that only the driver can settle come out as Regions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from attrs import Factory, define, evolve

from glslopt.frontend import if_expression
from glslopt.frontend.includes import Includes
from glslopt.frontend.macros import UNDEFINED, Macro, Macros
from glslopt.frontend.open_macros import OpenMacros, literal_type
from glslopt.frontend.tokens import (
    DIRECTIVE_LINE,
    DirectiveToken,
    HostToken,
    Item,
    Region,
    Token,
    inert_backslashes,
    is_name,
    strip,
    tokenize,
    tokens_in,
)
from glslopt.language import extensions
from glslopt.language.dialect import Dialect
from glslopt.language.precision import PRECISIONS
from glslopt.language.types import UNKNOWN
from glslopt.tree.conditions import ALWAYS, NEVER, Condition, defined
from glslopt.tree.report import Report
from glslopt.tree.source import GlslError, Source, Span

MAX_INCLUDE_DEPTH = 64
MAX_INCLUDES = 10_000
MAX_TOKENS = 1_000_000

_ENDIF = re.compile(r"\s*#\s*endif\b")
_CODE = re.compile(r"[ \t]*\S")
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


class _Numbering:
    """What `#line` has made of `__LINE__` and `__FILE__`."""

    def __init__(self) -> None:
        self.line_shifts: dict[Source, int] = {}
        self.file = 0

    def line(self, span: Span) -> int:
        return span.line + self.line_shifts.get(span.source, 0)


class Preprocessor:
    def __init__(
        self,
        dialect: Dialect,
        defines: Mapping[str, str | None],
        includes: Includes,
        report: Report,
        open_macros: OpenMacros,
    ) -> None:
        self.output: list[Item] = []
        self.defaults: list[Item] = []  # of open macros, to go ahead of all else
        self.conditionals: list[Span] = []  # those that stay open
        self.forbidden: dict[
            str, tuple[Span, str]
        ] = {}  # open macros that make it invalid, and why
        self.chunks: Sequence[re.Pattern[str]] = ()  # the host rewrites these; each #define stays
        self.tested_alone: set[str] = set()  # by #ifdef or #ifndef
        self._open_macros = open_macros
        self._undefined: set[str] = set()  # open macros that the source undefines
        self.sure_extensions: set[str] = set()  # those outside every open conditional
        self.extensions: set[str] = set()
        self._dialect = dialect
        self._includes = includes
        self._report = report
        self._context = ALWAYS  # NEVER in an arm that is skipped
        self._unexpanded: list[Token] = []
        self._open: list[_Conditional] = []
        self._depth = self._include_count = self._token_count = 0
        self._once: dict[Source, Condition] = {}  # when `#pragma once` has been met
        self._numbering = _Numbering()
        self._macros = Macros(open_macros.test)
        self._predefine(defines)

    def _predefine(self, defines: Mapping[str, str | None]) -> None:
        macros, dialect, numbering = self._macros, self._dialect, self._numbering
        macros.set("__LINE__", Macro(None, (), numbering.line))
        macros.set("__FILE__", Macro(None, (), lambda _: numbering.file))
        # With no #version, an engine that sets macros may well add one too.
        if not (dialect.maybe_es and self._open_macros.keep_all):
            macros.set("__VERSION__", Macro(None, (str(dialect.version),)))
            if dialect.maybe_es:
                macros.set("__VERSION__", Macro(None, ("100",)), defined("GL_ES"))
        if dialect.es:
            macros.set("GL_ES", Macro(None, ("1",)))
        if dialect.vulkan:
            macros.set("VULKAN", Macro(None, ("100",)))
        for name, value in defines.items():
            macro = UNDEFINED
            if value is not None:
                text = f"{name} {value}"
                span = Span(Source("<command line>", text), 0, len(text))
                name, macro = self._read_definition(_Line("define", span, text, 0))
            if name not in self._open_macros.kept:
                macros.set(name, macro)
            elif macro is not UNDEFINED:
                self._open_macros.examples[name] = macro.body

    def is_macro(self, name: str) -> bool:
        return any(each not in (None, UNDEFINED) for _, each in self._macros.choices(name, ALWAYS))

    def read(self, source: Source, text: str, at: int = 0) -> None:
        """Preprocess a file, given its stripped text. The main file is read from past #version."""
        self._open_macros.note_file(text)
        self._warn_of_backslashes(source, text)
        outer, self._open = self._open, []
        self._read_file(source, text, at)
        self._close(outer)

    def _read_file(self, source: Source, text: str, at: int) -> None:
        self._read_lines(source, text, at, len(text))

    def _close(self, outer: list[_Conditional]) -> None:
        if self._open:
            raise self._report.fatal(self._open[-1].span, "this conditional has no #endif")
        self._open = outer
        self._flush()

    def _read_lines(self, source: Source, text: str, at: int, stop: int) -> int:
        """Read up to `stop`, or past it in a directive. Returns where the last token ends."""
        while (match := DIRECTIVE_LINE.search(text, at)) and match.start(1) < stop:
            if self._context is not NEVER:
                self._take(tokenize(source, text, at, match.start()))
            at = match.end()
            line = _Line(match[2], Span(source, match.start(1), at), text, match.start(3))
            if line.word in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                self._conditional(line)
            elif self._context is not NEVER and (line.word or line.rest):
                self._flush()
                if end := self._leave_to_host(line):
                    at = end
                else:
                    self._directive(line)
        if self._context is not NEVER:
            self._take(tokenize(source, text, at, stop))
        return at + len(text[at:stop].rstrip())

    def _dialect_so_far(self) -> Dialect:
        return evolve(self._dialect, extensions=frozenset(self.extensions))

    def _warn_of_backslashes(self, source: Source, text: str) -> None:
        """Mesa continues a comment in every version, so it loses the code on the next line."""
        for at in inert_backslashes(source.text, self._dialect_so_far()):
            if _CODE.match(text, at + 2):
                message = f"in {self._dialect} this backslash does not continue the comment"
                self._report.warn(Span(source, at, at + 1), f"{message}, but some drivers let it")

    def _take(self, tokens: list[Token]) -> None:
        self._token_count += len(tokens)
        if self._token_count > MAX_TOKENS:
            span = tokens[MAX_TOKENS - self._token_count].span
            raise self._report.fatal(span, f"the shader has more than {MAX_TOKENS:,} tokens")
        self._unexpanded += tokens

    def _flush(self) -> None:
        if self._unexpanded:
            expanded = self._macros.expand(self._unexpanded, self._context)
            for name, span in tokens_in(expanded) if self._undefined else ():
                if (
                    name in self._undefined
                    and UNDEFINED in dict(self._macros.choices(name, self._context)).values()
                ):
                    message = f"'{name}' is both an open macro and a name; settle it with -U {name}"
                    raise self._report.fatal(span, message)
            self.output += expanded
            self._unexpanded = []

    def _leave_to_host(self, line: _Line) -> int | None:
        """Keep text that the host rewrites, and return where it ends."""
        matches = (chunk.match(line.text, line.span.start) for chunk in self.chunks)
        rewritten = next(filter(None, matches), None)
        if rewritten:
            lines = [each.strip() for each in rewritten[0].split("\n")]
            self.output.append(HostToken("\n".join(filter(None, lines)), line.span))
        return rewritten.end() if rewritten else None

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
                self.conditionals.append(group.span.through(line.span))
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
            self.tested_alone.add(tokens[0].text)
            test = self._macros.defined_when(tokens[0].text, reached)
            test = ~test if line.word == "ifndef" else test
        else:
            raise self._report.fatal(line.span, f"#{line.word} needs the name of a macro")
        self._open_macros.note_condition(test)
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
        return name, Macro(parameters, tuple(body), span=tokens[0].span)

    def _define(self, line: _Line) -> None:
        name, macro = self._read_definition(line)
        if name.startswith("GL_") or name in _PREDEFINED or name == "defined":
            self._error(line.span, f"the macro name '{name}' is reserved")
            return self._keep(line)
        if self._context != ALWAYS and {name, *macro.body} <= set(PRECISIONS):
            # Expanding `#define highp mediump` would double every declaration, for no gain.
            return self._keep(line)
        if name in self._open_macros.kept and self._is_default(line, name, macro):
            default = DirectiveToken(" ".join(["#define", *line.rest.split()]), line.span)
            self.defaults.append(Region(line.span, [(~defined(name), [default])]))
            if macro.body:
                self._open_macros.examples[name] = macro.body
            return self._macros.set(name, Macro(None, (name,), is_open=True))
        choices = self._macros.choices(name, self._context)
        if name in self._open_macros.kept and (self._context, choices) == (
            ALWAYS,
            [(ALWAYS, None)],
        ):
            if not self.chunks:  # it is expanded only where the engine sets nothing
                return self._macros.set(name, macro, ~defined(name))
        for condition, old in choices:
            if old not in (None, UNDEFINED, macro):
                message = f"macro '{name}' is already defined differently"
                when = self._context & (condition if len(choices) > 1 else ALWAYS)
                self._report.error(line.span, message, when)
                if (macro_name := when.given(ALWAYS).tested_macro) in self._open_macros.met:
                    self.forbidden.setdefault(str(macro_name), (line.span, message))
        self._macros.set(name, macro, self._context)
        if self.chunks and not line.span.source.hosted:
            self._keep(line)
        else:
            self._note_change(name, macro, line.span)

    def _note_change(self, name: str, macro: Macro | None, span: Span) -> None:
        """A `#define` or an `#undef` has been read, and left out of the output."""

    def _is_default(self, line: _Line, name: str, macro: Macro) -> bool:
        """Whether the definition could as well stand first in the file, under `#ifndef`."""
        guards = self._context == ~defined(name) and bool(self._open)
        if guards:
            before = line.text[self._open[-1].span.end : line.span.start]
            guards = before.isspace() and bool(_ENDIF.match(line.text, line.span.end))
        return (
            (guards or self._context == ALWAYS)
            and self._open_macros.tests[name] == guards
            and self._macros.choices(name, ALWAYS) == [(ALWAYS, None)]
            and macro.parameters is None
            and (not macro.body or literal_type(macro.body, self._dialect) is not UNKNOWN)
        )

    def _undefine(self, line: _Line) -> None:
        name = line.rest
        if not is_name(name):
            self._error(line.span, "#undef needs the name of one macro")
        elif name in _PREDEFINED or (name.startswith("GL_") and self._dialect.es):
            self._error(line.span, f"the predefined macro '{name}' cannot be undefined")
        else:
            if name in PRECISIONS or self.chunks:
                self._keep(line)
            else:
                self._note_change(name, None, line.span)
            if self._open_macros.tests[name]:
                self._undefined.add(name)
            is_open = self._open_macros.may_be_open(name)
            self._macros.set(name, UNDEFINED if is_open else None, self._context)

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
        self.read(source, strip(source, self._dialect_so_far()))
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
                self.extensions |= extensions.KNOWN if self._dialect.vulkan else extensions.IN_ALL
        elif behaviour != "disable":
            self.extensions |= extensions.enabled_by(name) | {name}
            if self._context is ALWAYS:
                self.sure_extensions |= extensions.enabled_by(name)
            if name not in extensions.KNOWN:
                message = f"unknown extension '{name}'; code that needs it is kept as written"
                self._report.warn(line.span, message)
        if name not in _RESOLVED_EXTENSIONS:
            self._keep(line, f"#extension {name} : {behaviour}")

    def _renumber(self, line: _Line) -> None:
        items = self._macros.expand(line.tokens(), self._context)
        numbers = if_expression.integers(items, line.span, self._macros, self._context)
        if not numbers:
            return self._error(line.span, "#line needs a line number")
        # Older versions give the number of the directive's own line, newer ones that of the next.
        own_line = numbers[0] - self._dialect.allows("330 | 100es")
        self._numbering.line_shifts[line.span.source] = own_line - line.span.line
        if numbers[1:]:
            self._numbering.file = numbers[1]
