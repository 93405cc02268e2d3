"""From a source's text to its untyped Program."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import accumulate
from pathlib import PurePath

from attrs import evolve

from glslopt.frontend import detection
from glslopt.frontend.alignment import align
from glslopt.frontend.grammar import parse_statements
from glslopt.frontend.hosts import Host, find_host, give_way
from glslopt.frontend.includes import Includes, make_source
from glslopt.frontend.members import mark_members
from glslopt.frontend.open_macros import OpenMacros
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.preprocessor import Preprocessor
from glslopt.frontend.stream import MAX_NESTING, Stream
from glslopt.frontend.tokens import DirectiveToken, Region, inert_backslashes, strip, tokens_in
from glslopt.language.dialect import Dialect, parse_version
from glslopt.language.types import UNKNOWN
from glslopt.tree.conditions import defined
from glslopt.tree.nodes import Program, Verbatim
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.source import GlslError, Source, Span

_THREEJS_REWRITES = re.compile(r"#include +<|#pragma unroll_loop_start")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_VERSION = re.compile(r"\s*(#[ \t]*version\b(.*))")


def read_program(text: str, options: ParseOptions) -> Program:
    """Errors that we can recover from are left in the Program's diagnostics; others are raised."""
    source = make_source(options.name, text)
    if options.host == "unknown":
        return _read_piece(source, options)
    stripped = strip(source)
    host, dialect, version_line, start = _read_head(source, stripped[0], options)
    if inert_backslashes(source.text, dialect):
        stripped = strip(source, dialect)
        host, dialect, version_line, start = _read_head(source, stripped[0], options)
    with deep_recursion():
        reading = _Reading(source, stripped, start, dialect, options, host)
        may_be_vulkan = dialect.allows("140 !vulkan | 310es !vulkan")
        if may_be_vulkan and detection.looks_like_vulkan(reading.items):
            dialect = evolve(dialect, vulkan=True)
            reading = _Reading(source, stripped, start, dialect, options, host)
        if forbidden := reading.preprocessor.forbidden:
            settled = evolve(options, defines={**options.defines, **dict.fromkeys(forbidden)})
            reading = _Reading(source, stripped, start, dialect, settled, host)
            reading.forbid(forbidden)
        report, preprocessor = reading.report, reading.preprocessor
        tokens = align(mark_members(reading.items))
        stage, guessed = (host and host.stage) or _named_stage(options), False
        if stage is None:
            stage, guessed = detection.stage_of_text(tokens, dialect.es)
        extensions = frozenset(preprocessor.extensions)
        dialect = evolve(dialect, stage=stage, stage_is_guess=guessed, extensions=extensions)
        dialect = evolve(dialect, conditional_extensions=extensions - preprocessor.sure_extensions)
        if dialect.webgl:
            from glslopt.frontend import webgl

            webgl.check(
                tokens, dialect, Span(source, max(start - len(version_line), 0), start), report
            )
        end = len(source.text.rstrip())
        open_macros = dict.fromkeys(host.untyped if host else (), UNKNOWN)
        open_macros |= reading.open_macros.types(tokens)
        stream = Stream.of(tokens, Span(source, end, end), dialect, report, open_macros)
        _check_nesting(stream)
        statements, offered = parse_statements(stream), frozenset[str]()
        if host and host.optional:
            statements, offered = give_way(statements, host.optional)
    program = Program(
        statements,
        dialect,
        source,
        version_line,
        tuple(preprocessor.licences),
        reserved=frozenset(stream.open_macros) | reading.host_names() | offered,
        open_macros=stream.open_macros,
        conditionals=tuple([span for span in preprocessor.conditionals if not span.source.hosted]),
        lookups=tuple(reading.includes.lookups.items()),
        span=Span(source, 0, end),
    )
    return report.attach(program)


def _read_piece(source: Source, options: ParseOptions) -> Program:
    """Text that need not be a whole shader is one statement, which may do anything."""
    names, span = frozenset(_NAME.findall(source.text)), Span(source, 0, len(source.text))
    stage = _named_stage(options) or ("vert" if "gl_Position" in names else "frag")
    text = Verbatim(source.text, names, is_rewritten=True, span=span)
    return Program((text,), Dialect(stage=stage, maybe_es=True), source, reserved=names, span=span)


def _read_head(
    source: Source, text: str, options: ParseOptions
) -> tuple[Host | None, Dialect, str, int]:
    """The host, and what `_read_version` gives once the host has had its say."""
    host = find_host(options.host, options.prelude, text, _named_stage(options))
    dialect, version_line, start = _read_version(source, text, options)
    if host and not version_line:
        given = evolve(options, glsl_version=options.glsl_version or host.version)
        dialect = _read_version(host.before, strip(host.before)[0], given)[0]
    return host, dialect, version_line, start


def _named_stage(options: ParseOptions) -> str | None:
    return options.stage or detection.stage_of_name(options.name)


class _Reading:
    """One run of the preprocessor, over a source and what its host puts around it."""

    def __init__(
        self,
        source: Source,
        stripped: tuple[str, list[str]],
        start: int,
        dialect: Dialect,
        options: ParseOptions,
        host: Host | None,
    ) -> None:
        self.host, self.report = host, Report()
        is_threejs = bool(host and host.is_threejs)
        given = dict(host.macros if host else ())
        kept = [*options.keep_macros, *(given.keys() - options.defines.keys())]
        self.open_macros = OpenMacros(dialect, kept, options.keep_ifdefs or is_threejs, is_threejs)
        self.includes = Includes(options.include_dirs, source, options.folder)
        self.preprocessor = preprocessor = Preprocessor(
            dialect, {**given, **options.defines}, self.includes, self.report, self.open_macros
        )
        if host:
            before = strip(host.before, dialect)
            version = _VERSION.match(before[0])
            preprocessor.read(host.before, before, version.end() if version else 0)
        if host and host.optional:
            preprocessor.read(host.optional, strip(host.optional))
        preprocessor.leaves_to_host = is_threejs and bool(_THREEJS_REWRITES.search(stripped[0]))
        preprocessor.read(source, stripped, start)
        if host and host.after:
            for name in filter(preprocessor.is_macro, host.entry_points):
                message = f"the host calls '{name}', so it must be a function and not a macro"
                raise self.report.fatal(
                    Span(source, *[max(0, source.text.find(name))] * 2), message
                )
            preprocessor.read(host.after, strip(host.after))
        self.items = preprocessor.defaults + preprocessor.output

    def forbid(self, macros: Mapping[str, tuple[Span, str]]) -> None:
        """With one of these defined the input does not compile, so neither may the output."""
        for name, (span, problem) in macros.items():
            self.report.error(span, problem, defined(name), "the output refuses that too")
            error = DirectiveToken(f"#error {name} must not be defined", span)
            self.items.insert(0, Region(span, [(defined(name), [error])]))

    def host_names(self) -> frozenset[str]:
        """Those in the host's text, and in the `#define` lines that are left for it to see."""
        if self.host is None:
            return frozenset()
        sources = [self.host.before, self.host.after, *self.includes.lookups.values()]
        texts = [strip(source)[0] for source in sources if source and source.hosted]
        texts += [token.text for token in tokens_in(self.items) if token.text.startswith("#def")]
        names = _NAME.findall(" ".join(texts))
        return frozenset([*names, *self.host.entry_points])


def _read_version(source: Source, text: str, options: ParseOptions) -> tuple[Dialect, str, int]:
    """The dialect so far, the #version line to print, and where the rest of the text starts."""
    vulkan = options.vulkan or ".vk." in PurePath(options.name).name
    dialect = Dialect(vulkan=vulkan, webgl=options.webgl)
    line = _VERSION.match(text)
    if not line:
        given = options.glsl_version or ("450" if vulkan else "100" if options.webgl else None)
        if given is None:
            return evolve(dialect, maybe_es=True), "", 0
        version, es = parse_version(given)
        return evolve(dialect, version=version, es=es), "", 0
    span, words = Span(source, *line.span(1)), line[2].split()
    try:
        version, es = parse_version(words[0] if words else "")
    except ValueError as error:
        raise GlslError.at(span, str(error)) from None
    profile = " ".join(words[1:])
    allowed = ["es"] if es and version > 100 else [""]
    if not es and version >= 150:
        allowed += ["core", "compatibility"]
    if profile not in allowed:
        choices = " or ".join(f"'#version {version} {word}".rstrip() + "'" for word in allowed)
        raise GlslError.at(span, f"expected {choices}")
    dialect = evolve(dialect, version=version, es=es, profile="" if es else profile)
    return dialect, f"#version {version} {profile}".rstrip(), line.end()


def _check_nesting(stream: Stream) -> None:
    if sum(map(stream.count, "([{")) > MAX_NESTING:
        for at, depth in enumerate(accumulate((k in "([{") - (k in ")]}") for k in stream)):
            if depth > MAX_NESTING:
                message = f"brackets nest more than {MAX_NESTING:,} deep"
                raise stream.report.fatal(stream.tokens[at].span, message)
