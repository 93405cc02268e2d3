"""Shortening a string from another program's source, which may be a shader or a piece of one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

from glslopt.analysis.globals import is_whole_stage
from glslopt.driver.building import build
from glslopt.driver.builds import Result
from glslopt.driver.faults import describe_fault
from glslopt.driver.serving.recognition import (
    declared_names,
    may_be_glsl,
    shows_glsl,
    used_names,
    without_comments,
)
from glslopt.options import goals_of, reading_of, texts_of
from glslopt.tree.source import Diagnostic, GlslError, Source, Span

_HOLE = re.compile(r"__hole(\d+)__")
_MAIN = re.compile(r"\bvoid\s+main\w*\s*\(")
_STARTS_A_SHADER = re.compile(r"\s*(#\s*version|precision)\b")
# Whoever compiles the text may act on these, or define the macro before its default.
_HOSTS_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:pragma|include)\b", re.MULTILINE)
_TESTED_MACRO = re.compile(r"(?:#[ \t]*ifn?def|\bdefined)[ \t(]+(?!GL_|__)(\w+)")
_INCLUDE_GUARD = re.compile(r"#[ \t]*ifndef[ \t]+(\w+)\s+#[ \t]*define[ \t]+\1[ \t]*\n")
_HIGHP_VARIABLE = re.compile(r"(?<!precision )\bhighp\b")


@frozen(kw_only=True)
class Shortened:
    parts: Sequence[str] | None = None  # respaced, which is safe for any piece; None if not GLSL
    whole: str | None = None  # optimized, if nothing is missing from it
    hidden: Sequence[str] = ()  # the names that `whole` may have lost
    needs: Sequence[str] = ()  # the names that the text takes from elsewhere
    diagnostics: Sequence[Diagnostic] = ()  # why what was meant as a whole shader is not one


def shorten(parts: Sequence[str], options: Mapping[str, Any], is_shader: bool) -> Shortened:
    """`parts` are the texts around the holes, which are filled in when the program runs."""
    text = parts[0] + "".join(f"__hole{at}__{part}" for at, part in enumerate(parts[1:]))
    code = without_comments(text)
    if any("__hole" in part or "\0" in part for part in parts):
        return Shortened()
    if not (is_shader or may_be_glsl(code)):
        return Shortened()
    needs = sorted(used_names(code) - declared_names(code)) if re.search("[=(].*;", code) else []
    if not (is_shader or shows_glsl(code)):
        return Shortened(needs=needs)
    piece = Shortened(parts=_respaced(text, len(parts) - 1, options), needs=needs)
    host = options.get("host")
    if len(parts) > 1 or reading_of(options, with_goals=True).takes_pieces:
        return piece
    if not _MAIN.search(code) or not (host or _may_stand_alone(code)):
        return piece
    try:
        whole = _optimized(text, code, options)
    except GlslError as error:
        is_meant_whole = host or _STARTS_A_SHADER.match(code)
        return evolve(piece, diagnostics=error.diagnostics if is_meant_whole else ())
    except Exception as error:
        start = Span(Source("<source>", text), 0, 0)
        return evolve(piece, diagnostics=[Diagnostic.at(start, describe_fault(error))])
    if whole is None or len(whole) >= len("".join(piece.parts or parts)):
        return piece
    survivors = {name for name in used_names(whole) if len(name) > 2}  # short ones may be new
    return Shortened(
        parts=piece.parts, whole=whole, hidden=sorted(declared_names(code) - survivors)
    )


def _minified(text: str, options: Mapping[str, Any]) -> list[Result]:
    options = {**options, "minify": True}
    return build(texts_of(text, options), goals_of(options))[0]


def _respaced(text: str, holes: int, options: Mapping[str, Any]) -> list[str] | None:
    hosts = [*reading_of(options, with_goals=True).hosts, "unknown"]
    [result] = _minified(text, {**options, "host": hosts, "prelude": None, "verify": False})
    found = _HOLE.split(result.code)
    return found[::2] if found[1::2] == [str(number) for number in range(holes)] else None


def _may_stand_alone(code: str) -> bool:
    # Text with no #version may get other default precisions in front, where highp is not idle.
    takes_defaults = "#version" not in code and _HIGHP_VARIABLE.search(code)
    is_toy = not re.search(r"\bmain\b", code)
    return not (takes_defaults or is_toy or _HOSTS_DIRECTIVE.search(code))


def _optimized(text: str, code: str, options: Mapping[str, Any]) -> str | None:
    """It stays right under any `#define` lines that an engine puts in front. Raises GlslError."""
    careful = {
        "webgl": not options.get("host"),
        "keep_interface": True,
        "keep_ifdefs": True,
        "keep_macros": sorted(set(_TESTED_MACRO.findall(code)) - set(_INCLUDE_GUARD.findall(code))),
    }
    result, *others = _minified(text, {**careful, **options})
    is_whole = options.get("host") or (is_whole_stage(result.program) and not result.diagnostics)
    if others or not is_whole:
        return None
    # Other lines may be joined to either end.
    before = "\n" * bool(re.match(r"\s*\n", text) and not result.program.version_line)
    return before + result.code.rstrip("\n") + "\n" * bool(re.search(r"\n\s*\Z", text))
