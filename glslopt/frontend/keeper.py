"""The preprocessor's part in keeping comments, a host's options and `glslopt off` code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from attrs import evolve

from glslopt.frontend.comments import as_written, legal_comments
from glslopt.frontend.includes import Includes
from glslopt.frontend.kept_text import Keeping, Kept, Why
from glslopt.frontend.macros import Macro
from glslopt.frontend.open_macros import OpenMacros
from glslopt.frontend.preprocessor import Preprocessor
from glslopt.frontend.tokens import DirectiveToken, Item, KeptToken, Region, tokens_in
from glslopt.language.dialect import Dialect
from glslopt.tree.conditions import ALWAYS, NEVER, Condition
from glslopt.tree.report import Report
from glslopt.tree.source import Source, Span

_END_OF_ARM = re.compile(r"\s*#\s*(endif|else|elif)")
_INCLUDE = re.compile(r"#[ \t]*include\b.*")


class Keeper(Preprocessor):
    """Kept text is not expanded, so the `#define` lines that it needs go to the output too."""

    def __init__(
        self,
        dialect: Dialect,
        defines: Mapping[str, str | None],
        includes: Includes,
        report: Report,
        open_macros: OpenMacros,
        keeping: Keeping,
    ) -> None:
        super().__init__(dialect, defines, includes, report, open_macros)
        self.top_comments: dict[str, bool] = {}  # for each, whether it is there only as a licence
        self.kept_names: set[str] = set()  # those in kept code
        self.switches: set[str] = set()  # the host's options that have no value
        self._keeping = keeping
        self._options: set[Span] = set()  # the lines so far, as a file may be included again
        self._needed: dict[str, Condition] = {}  # when each name's definition is in the output

    def _read_file(self, source: Source, text: str, at: int) -> None:
        for kept in () if source.hosted else self._after_top_comments(source, text, at):
            at = self._read_lines(source, text, at, kept.start)
            if self._context is NEVER:
                continue
            span = Span(source, kept.start, kept.end)
            if kept.why is Why.COMMENT:
                before = text[text.rfind("\n", 0, kept.start) + 1 : kept.start].strip()
                trails = bool(before) and not before.startswith("#")
                self._take([KeptToken(" " * trails + as_written([span.text]), span)])
            elif kept.start >= at and self._keep_code(kept, span, text):
                if kept.why is Why.OFF:
                    self._read_off_region(span, text, at)
                at = kept.end
        super()._read_file(source, text, at)

    def _after_top_comments(self, source: Source, text: str, at: int) -> list[Kept]:
        """Note the licences, and the kept comments that come before any code. Gives the rest."""
        code_start = 0 if self._depth else max(at, len(text) - len(text.lstrip()))
        found = self._keeping.find(source, text, at)
        top = [each for each in found if each.why is Why.COMMENT and each.start < code_start]
        top = [kept for kept, first in zip(top, found, strict=False) if kept is first]
        comments = [(each.start, [source.text[each.start : each.end]], False) for each in top]
        for licence in legal_comments(source.text):
            free = [c for c in licence if not any(k.start <= c.start() < k.end for k in found)]
            if free:
                comments.append((free[0].start(), [each[0] for each in free], True))
        for _, lines, is_licence in sorted(comments):
            self.top_comments[as_written(lines)] = is_licence
        return found[len(top) :]

    def _keep_code(self, kept: Kept, span: Span, text: str) -> bool:
        """False if it turns out to be an ordinary `#define`."""
        name, type_, value = [kept.groups.get(key) or "" for key in ("name", "type", "value")]
        macros = self._open_macros
        if name in macros.settled and not type_:
            return True
        if name and text.startswith("#", kept.start) and span not in self._options:
            # A line that guards an include, or overrides a macro, is not for the user to set.
            is_tested = macros.tests[name] or (name in macros.asked and not value)
            if is_tested or any(macro for _, macro in self._macros.choices(name, self._context)):
                return False
            self._options.add(span)
        self._flush()
        if name:
            self._open_option(name, type_, value, span)
        if not self.chunks:
            self.output += self._definitions(span.text, span)
        self.output.append(KeptToken(as_written([span.text]), span))
        self.kept_names.update(re.findall(r"\w+", text[kept.start : kept.end]))
        return True

    def _open_option(self, name: str, type_: str, value: str, span: Span) -> None:
        """The host may rewrite the line, so its value is known only at run time."""
        is_tested = not type_ and name in self._context.macros
        if is_tested and not _END_OF_ARM.match(span.source.text, span.end):
            message = f"the option '{name}' is set in the middle of a conditional that tests it"
            raise self._report.fatal(span, message)
        self._open_macros.keep(name, f"{type_}(0)" if type_ else value)
        if value and self._context == ALWAYS:
            self._macros.set(name, Macro(None, (name,), is_open=True))
        elif not (type_ or value):
            self.switches.add(name)

    def _read_off_region(self, span: Span, text: str, at: int) -> None:
        """As the host's text, it is checked and run, but neither changed nor printed."""
        for include in _INCLUDE.finditer(text, span.start, span.end):
            if not any(chunk.match(include[0]) for chunk in self.chunks):
                where = Span(span.source, *include.span())
                raise self._report.fatal(where, "an #include cannot stay as written")
        words = [token.text for token in tokens_in(self.output)] if self._depth else []
        if words.count("{") > words.count("}"):
            message = "'glslopt off' cannot be in a file that is included inside braces"
            raise self._report.fatal(span, message)
        outer, self._open = self._open, []
        self._read_lines(evolve(span.source, hosted=True), text, at, span.end)
        self._close(outer)

    def _definitions(self, text: str, span: Span, within: tuple[str, ...] = ()) -> Iterator[Item]:
        """Those that the text needs, and that the output does not have yet."""
        for name in dict.fromkeys(re.findall(r"\w+", text)):
            had = self._needed.get(name, NEVER)
            is_open = name in self._open_macros.kept
            if name in within or (had is not NEVER and self._context.implies(had) and not is_open):
                continue
            self._needed[name] = had | self._context
            for condition, macro in self._macros.choices(name, self._context):
                if macro and macro.span and not macro.span.source.hosted:
                    yield from self._definitions(" ".join(macro.body), span, (*within, name))
                    lines: list[Item] = [_line(name, None, span)] * is_open
                    lines.append(_line(name, macro, span))
                    when = condition.given(self._context)
                    yield from lines if when == ALWAYS else [Region(span, [(when, lines)])]

    def _note_change(self, name: str, macro: Macro | None, span: Span) -> None:
        # Our conditions speak of an open macro's first value, which must therefore last.
        if name in self._needed and name not in self._open_macros.kept and not span.source.hosted:
            if macro:
                self.output += self._definitions(" ".join(macro.body), span)
            self.output.append(_line(name, macro, span))


def _line(name: str, macro: Macro | None, span: Span) -> DirectiveToken:
    if macro is None:
        return DirectiveToken(f"#undef {name}", span)
    parameters = "" if macro.parameters is None else f"({','.join(macro.parameters)})"
    return DirectiveToken(" ".join(["#define", name + parameters, *macro.body]), span)
