"""Carrying on after a syntax error, by keeping the statement as text."""

from __future__ import annotations

import pyparsing as pp

from glslopt.frontend.stream import END, INVALID, KINDS, NAME, Stream
from glslopt.frontend.tokens import HostToken, Marker, spell
from glslopt.language.extensions import KNOWN
from glslopt.tree.nodes import Directive, Statement, Verbatim

_IF, _ELIF, _ENDIF = KINDS["#if"], KINDS["#elif"], KINDS["#endif"]


def recover(
    stream: Stream, start: int, error: pp.ParseBaseException
) -> tuple[int, list[Statement]]:
    span, message = stream.explain(error.loc, error.msg)
    end = _end_of_statement(stream, start)
    if end is None:
        # With brackets out of step, whatever we said about the rest would be noise.
        raise stream.report.fatal(span, message) from None
    tokens = stream.tokens[start:end]
    names = frozenset(stream.tokens[at].text for at in range(start, end) if stream[at] == NAME)
    is_rewritten = any(isinstance(token, HostToken) for token in tokens)
    if stream[error.loc] == _IF and isinstance(stream.tokens[error.loc], Marker):
        stream.report.warn(span, "too many conditionals cut this statement; kept as written")
    elif is_rewritten:
        stream.report.warn(span, "a chunk cuts this statement; kept as written")
    elif _is_garbled(stream, start, end) and stream.report.rule_out(stream.context):
        stream.report.error(span, message, stream.context, "the output refuses that too")
        return end, [Directive("#error this is not GLSL", span=stream.span(start, end))]
    elif macros := sorted(names & stream.open_macros.keys()):
        stream.report.warn(span, f"{message}; kept as written, as it depends on '{macros[0]}'")
    elif stream.dialect.extensions <= KNOWN:
        stream.report.error(span, message, stream.context)
    else:
        stream.report.warn(span, f"{message}; kept as written, as it may need an unknown extension")
    return end, [Verbatim(spell(tokens), names, is_rewritten, span=stream.span(start, end))]


def _is_garbled(stream: Stream, start: int, end: int) -> bool:
    """Whether no macro, extension or template engine could make the statement valid."""
    odd = "".join([stream.tokens[at].text for at in range(start, end) if stream[at] == INVALID])
    return _IF not in stream[start:end] and not (odd.isascii() and odd.isprintable())


def _end_of_statement(stream: Stream, start: int) -> int | None:
    if stream.count("{") != stream.count("}"):
        return None
    braces: list[bool] = []  # for each open brace, whether it starts code rather than members
    conditionals = 0
    in_header = False  # of a for loop, where semicolons end nothing
    for at in range(start, len(stream)):
        kind, ends = stream[at], False
        if (
            kind == END
            or (kind == "}" and not braces)
            or (kind in _ELIF + _ENDIF and not conditionals)
        ):
            return at if at > start and not braces else None
        if kind == KINDS["for"] and not braces:
            in_header = True
        elif kind == "{":
            braces.append(stream[at - 1] not in NAME + INVALID + "=" + KINDS["struct"])
        elif kind == "}":
            ends = braces.pop()
        elif kind == ";":
            ends = not in_header
        elif kind == ")" and in_header:
            header = stream[stream.rfind(KINDS["for"], 0, at) : at + 1]
            in_header = header.count("(") > header.count(")")
        conditionals += (kind == _IF) - (kind == _ENDIF)
        goes_on = stream[at + 1] == KINDS["else"] or (
            stream[start] == KINDS["do"] and stream[at + 1] == KINDS["while"] and kind == "}"
        )
        if ends and not braces and not conditionals and not goes_on:
            return at + 1
    return None
