"""Telling what a text from another program is, without parsing it."""

from __future__ import annotations

import re

from glslopt.language.keywords import ALL_WORDS, TYPE_WORDS

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.MULTILINE)
_TYPE = rf"(?:{'|'.join(TYPE_WORDS)})"
_VECTOR = r"(?:[biu]?vec[234]|mat[234]|[iu]?sampler[23C]\w+)"
# C has most of GLSL's syntax, so one of these must be there too.
_GLSL = re.compile(
    rf"""\b{_VECTOR}(?:[ \t]+\w+\s*[(=;,)\[]|\s*\()
    | \b(?:uniform|varying|attribute|precision)\s+(?:\w+p\s+)?(?:{_TYPE}\b|\w+\s*\{{)
    | \bgl_[A-Z]\w+ | \btexture2D\s*\( | \bvoid\s+main\s*\( | \bdiscard\s*;
    | \bfloat\s+\w+\s*[(=]
    | ^[ \t]*\#[ \t]*(?:version[ \t]+\d+|include[ \t]*<\w+>)
    | ^[ \t]*\#[ \t]*(?:ifn?def[ \t]+[A-Z]|if[ \t!(]+defined)""",
    re.VERBOSE | re.MULTILINE,
)
_OTHER_LANGUAGE = re.compile(
    r"""["'`] | </ | => | [a-z][ ][a-z]+[.!](?:\s|\Z)
    # WGSL
    | \bfn\s+\w+\s*\( | \b(?:var|let)\b\s*[<\w] | @[a-z_]+[\s(] | \b[fiu]32\b
    | \b(?:vec[234]|mat[234]x[234])(?:[fiuh]\b|<) | \btextureSample\w*\s*\(
    | \b(?:uniforms|vertexInputs|vertexOutputs|fragmentInputs|fragmentOutputs)\.
    # HLSL, Metal, C and JavaScript
    | \b(?:float|half)[234]\b | :: | -> | \b(?:char|function)\b | \bint\s+main\b""",
    re.VERBOSE,
)
_WORDS_IN_A_ROW = re.compile(r"\b[A-Za-z]\w*(?:[ \t]+[A-Za-z]\w*){2,}")
_DECLARED = re.compile(r"\b(?!return\b|else\b)\w+\s+(?=([A-Za-z_]\w*))")
_USED = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_INCLUDE = re.compile(
    rf"{_COMMENT.pattern}|^[ \t]*#[ \t]*"
    r'(?:include[ \t]*"(?P<name>[^"\n]+)"|(?P<once>pragma[ \t]+once\b))',
    re.MULTILINE,
)


def without_comments(text: str) -> str:
    return _COMMENT.sub(" ", text)


def may_be_glsl(code: str) -> bool:
    """Whether nothing shows this text, less its comments, to be prose or another language."""
    statements = _DIRECTIVE.sub("", code)
    return not (
        _OTHER_LANGUAGE.search(statements)
        or any(_is_prose(run.split()) for run in _WORDS_IN_A_ROW.findall(statements))
    )


def _is_prose(words: list[str]) -> bool:
    """A declaration has a type and a name of its own, and perhaps macros."""
    return sum(word not in ALL_WORDS and word.islower() and "_" not in word for word in words) > 2


def shows_glsl(code: str) -> bool:
    """A message that quotes a declaration goes on after it, where code ends."""
    is_finished = re.search(r"[;{}](?![ \t]*[a-z ]+[.!]?\Z)|^[ \t]*#", code, re.MULTILINE)
    return bool(is_finished and _GLSL.search(code))


def declared_names(code: str) -> set[str]:
    """Roughly: each name that follows a word, or a comma in a line that starts with a type."""
    listed = re.findall(r",\s*(\w+)\s*(?=[=;,\[])", " ".join(re.findall(rf"\b{_TYPE} .*", code)))
    return {*_DECLARED.findall(code), *listed} - ALL_WORDS


def used_names(code: str) -> set[str]:
    return set(_USED.findall(code)) - ALL_WORDS


def split_at_includes(text: str) -> tuple[list[str], list[str], bool]:
    """The text around each `#include "name"`, those names, and whether it has `#pragma once`.

    `#include <name>` stays, since engines have chunks of their own by such names.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    parts, names, once, at = [""], [], False, 0
    for match in _INCLUDE.finditer(text):
        if match.lastgroup:
            parts[-1] += text[at : match.start()]
            once, at = once or bool(match["once"]), match.end()
        if match["name"]:
            names.append(match["name"])
            parts.append("")
    parts[-1] += text[at:]
    return parts, names, once
