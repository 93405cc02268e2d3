"""From a source's text to its untyped Program."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from pathlib import PurePath

from attrs import evolve

from glslopt.frontend import detection, slang
from glslopt.frontend.alignment import align
from glslopt.frontend.comments import COMMENT, as_written, legal_comments, matching_comments
from glslopt.frontend.grammar import parse_statements
from glslopt.frontend.hosts.combining import Combiner, Host, is_shadertoy
from glslopt.frontend.hosts.declarations import give_way, names_read
from glslopt.frontend.includes import Includes, make_source
from glslopt.frontend.keeper import Keeper
from glslopt.frontend.kept_text import Keeping, Placer
from glslopt.frontend.members import mark_members
from glslopt.frontend.open_macros import OpenMacros
from glslopt.frontend.options import ParseOptions
from glslopt.frontend.stream import MAX_NESTING, Stream
from glslopt.frontend.tokens import (
    DirectiveToken,
    HostToken,
    KeptToken,
    Region,
    inert_backslashes,
    is_name,
    strip,
    tokens_in,
)
from glslopt.language.dialect import Dialect, parse_version
from glslopt.language.stages import Stage
from glslopt.tree.conditions import defined
from glslopt.tree.nodes import Program, Verbatim
from glslopt.tree.recursion import deep_recursion
from glslopt.tree.report import Report
from glslopt.tree.source import GlslError, Source, Span
from glslopt.tree.text_needs import TextNeeds

_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_VERSION = re.compile(r"\s*(#[ \t]*version\b(.*))")


def read_program(text: str, options: ParseOptions) -> Program:
    """Errors that we can recover from are left in the Program's diagnostics; others are raised."""
    source = make_source(options.name, text)
    if options.takes_pieces:
        return _read_piece(source, options)
    if is_slang := slang.is_slang(source.text, options):
        options = evolve(options, stage=_named_stage(options) or "frag", vulkan=True)
    stripped = strip(source)
    host, dialect, version_line, start = _read_head(source, stripped, options)
    if inert_backslashes(source.text, dialect):
        stripped = strip(source, dialect)
        host, dialect, version_line, start = _read_head(source, stripped, options)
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
        if isinstance(preprocessor, slang.SectionReader) and not preprocessor.has_section:
            name = Stage(options.stage or "frag").long_name
            raise report.fatal(Span(source, 0, 0), f"there is no '#pragma stage {name}'")
        tokens = align(mark_members(reading.items))
        stage, guessed = host.stage or _named_stage(options), False
        if stage is None:
            stage, guessed = detection.stage_of_text(tokens, dialect.es)
        extensions = frozenset(preprocessor.extensions)
        dialect = evolve(dialect, stage=stage, stage_is_guess=guessed, extensions=extensions)
        dialect = evolve(dialect, conditional_extensions=extensions - preprocessor.sure_extensions)
        dialect = _shared(dialect)
        if dialect.webgl:
            from glslopt.frontend import webgl

            webgl.check(
                tokens, dialect, Span(source, max(start - len(version_line), 0), start), report
            )
        end = len(source.text.rstrip())
        open_macros = reading.open_macros.types(tokens)
        stream = Stream.of(tokens, Span(source, end, end), dialect, report, open_macros)
        _check_nesting(stream)
        statements = parse_statements(stream)
        reserved = frozenset(stream.open_macros) | reading.host_names()
        if is_slang and stage == "vert":
            reserved |= set(slang.vertex_inputs(statements))
        if host.optional:
            words = frozenset(t.text for t in tokens if t.span.source not in host.optional)
            statements, offered = give_way(statements, host.optional, words)
            reserved |= offered
        reserved |= set(names_read(statements, host, KeptToken in map(type, tokens)))
    comments = preprocessor.top_comments
    licences = tuple([text for text, is_licence in comments.items() if is_licence])
    is_inline = options.legal_comments == "inline"
    program = Program(
        statements,
        dialect,
        source,
        version_line,
        tuple([text for text in comments if is_inline or text not in licences]),
        reserved=reserved,
        needs=reading.needs(),
        external_licences=licences * (options.legal_comments == "external"),
        open_macros=stream.open_macros,
        conditionals=tuple([span for span in preprocessor.conditionals if not span.source.hosted]),
        lookups=tuple(reading.includes.lookups.items()),
        span=Span(source, 0, end),
    )
    return report.attach(program)


@lru_cache(maxsize=256)
def _shared(dialect: Dialect) -> Dialect:
    """The first equal one. It has its answers ready, and tables find it by identity."""
    return dialect


def _read_piece(source: Source, options: ParseOptions) -> Program:
    """Text that need not be a whole shader is one statement, which may do anything."""
    names, span = frozenset(_NAME.findall(source.text)), Span(source, 0, len(source.text))
    stage = _named_stage(options) or ("vert" if "gl_Position" in names else "frag")
    text = Verbatim(source.text, names, is_rewritten=True, span=span)
    licences = [as_written([line[0] for line in each]) for each in legal_comments(source.text)]
    return Program(
        (text,),
        Dialect(stage=stage, maybe_es=True),
        source,
        reserved=names,
        external_licences=tuple(licences) * (options.legal_comments == "external"),
        span=span,
    )


def _host_of(source: Source, code: str, options: ParseOptions) -> Host:
    """`code` is the source without its comments. The user's `keep_comments` are in the result."""
    hosts = options.hosts or ("shadertoy",) * is_shadertoy(code)
    written = re.match(r"\s*#[ \t]*version[ \t]+(\d+)", code)
    version = written[1] if written else options.glsl_version
    host = Combiner(source.text, code, _named_stage(options), version).combine(hosts)
    host.keep_comments += options.keep_comments
    # A comment that is for the host speaks of one declaration.
    host.separate_declarations |= bool(options.keep_comments)
    return host


def kept_spans(source: Source, options: ParseOptions) -> dict[int, int]:
    """The start and the end of each text that stays where it is, when nothing is parsed."""
    code = COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
    host = _host_of(source, code, options)
    comments = [*matching_comments(source.text, host.keep_comments)]
    if options.legal_comments == "inline":
        comments += [line for licence in legal_comments(source.text) for line in licence]
    others = Keeping(text=[*host.keep_text, *host.chunks]).host_text(source.text, code)
    return dict([*[each.span() for each in comments], *[(each.start, each.end) for each in others]])


def _read_head(source: Source, text: str, options: ParseOptions) -> tuple[Host, Dialect, str, int]:
    """The host, and what `_read_version` gives once the host has had its say."""
    dialect, version_line, start = _read_version(source, text, options)
    host = _host_of(source, text, options)
    if not version_line:
        given = evolve(options, glsl_version=options.glsl_version or host.version)
        versioned = [each for each in host.prelude if _VERSION.match(strip(each))]
        first = versioned[0] if versioned else source
        dialect = _read_version(first, strip(first) if versioned else "", given)[0]
    return host, dialect, version_line, start


def _named_stage(options: ParseOptions) -> str | None:
    return options.stage or detection.stage_of_name(options.name)


class _Reading:
    """One run of the preprocessor, over a source and what its host puts around it."""

    def __init__(
        self,
        source: Source,
        stripped: str,
        start: int,
        dialect: Dialect,
        options: ParseOptions,
        host: Host,
    ) -> None:
        self.host, self.report = host, Report()
        keep_ifdefs = options.keep_ifdefs or host.keep_ifdefs
        self.open_macros = macros = OpenMacros(
            dialect, options.keep_macros, keep_ifdefs, host.keep_defaults
        )
        macros.settled = options.defines.keys() - set(options.keep_macros)
        for name, example in host.open_macros.items():
            if is_name(name):
                macros.keep(name, example)
            else:
                macros.globs[name] = example
        self.includes = Includes(options.include_dirs, source, options.folder, host.include_root)
        keeping = Keeping(host.keep_comments, host.keep_text)
        given = dialect, options.defines, self.includes, self.report, macros, keeping
        stage = options.stage if slang.is_slang(source.text, options) else None
        self.preprocessor = preprocessor = (
            slang.SectionReader(stage, *given) if stage else Keeper(*given)
        )
        aliases = "".join([f"#define {name} {word}\n" for name, word in host.aliases.items()])
        self.words = frozenset(_NAME.findall(stripped)) if aliases else frozenset()
        for each in (*host.prelude, *host.optional, Source("<aliases>", aliases, hosted=True)):
            text = strip(each, dialect)
            version = _VERSION.match(text)
            preprocessor.read(each, text, version.end() if version else 0)
        if host.undeclared_names:
            preprocessor.output.append(
                HostToken(
                    "#include <what the host declares>", Span(Source("<host>", "", True), 0, 0)
                )
            )
        if any(re.search(pattern, stripped) for pattern in host.chunks):
            preprocessor.chunks = [re.compile(pattern) for pattern in host.chunks]
        preprocessor.read(source, stripped, start)
        for name in filter(preprocessor.is_macro, host.entry_points):
            message = f"the host calls '{name}', so it must be a function and not a macro"
            raise self.report.fatal(Span(source, *[max(0, source.text.find(name))] * 2), message)
        for each in host.epilogue:
            preprocessor.read(each, strip(each))
        self.items = preprocessor.defaults + preprocessor.output
        if host.keep_comments or host.keep_text:
            self.items = Placer().place(self.items)

    def needs(self) -> TextNeeds:
        host, preprocessor = self.host, self.preprocessor
        return TextNeeds(
            host.separate_declarations,
            tuple([(word, name) for name, word in host.aliases.items() if name in self.words]),
            tuple(host.plain_calls),
            tuple(sorted(preprocessor.switches & preprocessor.tested_alone)),
            tuple(host.replace.items()),
        )

    def forbid(self, macros: Mapping[str, tuple[Span, str]]) -> None:
        """With one of these defined the input does not compile, so neither may the output."""
        for name, (span, problem) in macros.items():
            self.report.error(span, problem, defined(name), "the output refuses that too")
            error = DirectiveToken(f"#error {name} must not be defined", span)
            self.items.insert(0, Region(span, [(defined(name), [error])]))

    def host_names(self) -> frozenset[str]:
        """Those in the host's text, and in the lines that are left for it to see."""
        sources = [*self.host.prelude, *self.host.epilogue, *self.includes.lookups.values()]
        texts = [strip(source) for source in sources if source and source.hosted]
        if texts or self.preprocessor.kept_names or self.preprocessor.chunks:
            texts += [
                token.text for token in tokens_in(self.items) if token.text.startswith("#def")
            ]
        names = _NAME.findall(" ".join([*texts, *self.host.aliases]))
        return frozenset([*names, *self.host.entry_points, *self.preprocessor.kept_names])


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
