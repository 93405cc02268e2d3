"""Shaders as string constants of another language. The result is always ASCII."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

_NOTICE = "Written by glslopt. Do not edit."
# MSVC refuses a piece of a string literal that is longer than about 16,000 bytes.
_C_PIECE = re.compile(r"[^\n]{0,1000}\n|[^\n]{1,1000}")


class EmbeddingError(ValueError):
    """Two things would get one constant."""


class Language(NamedTuple):
    suffix: str
    constant: str  # to be filled with a name and a literal
    literal: Callable[[str], str]
    frame: Callable[[str], str]  # from the constants to the file
    sole: str = ""  # what to add, given its name, when the file has one shader


def embed(shaders: Mapping[str, str], language: str, names: Mapping[str, str] | None = None) -> str:
    """A file of "c", "js", "rust" or "python" with a constant for each shader and each name.

    The code for "fx/glow.frag" is FX_GLOW_FRAG, and the entry of `names` for "time" is NAME_time.
    """
    if language not in LANGUAGES:
        raise ValueError(f"unknown language {language!r}; choose from {', '.join(LANGUAGES)}")
    rules = LANGUAGES[language]
    owners: dict[str, str] = {}

    def constant(name: str, owner: str, text: str) -> str:
        if name in owners:
            raise EmbeddingError(f"'{owners[name]}' and '{owner}' would both be {name}")
        owners[name] = owner
        return rules.constant.format(name, rules.literal(text)) + "\n"

    parts = [constant(constant_name(title), title, code) for title, code in shaders.items()]
    if len(parts) == 1:
        parts[0] += rules.sole.format(*owners)
    if names:
        entries = sorted(names.items())
        parts.append("".join(constant(f"NAME_{_word(old)}", old, new) for old, new in entries))
    return rules.frame("\n".join(parts))


def constant_name(title: str) -> str:
    """In capitals, which keeps it clear of every language's keywords."""
    name = _word(title).strip("_").upper()
    return name if name[:1].isalpha() else f"SHADER_{name}".rstrip("_")


def _word(text: str) -> str:
    """A letter that is not ASCII is spelled as its code point, so that such names stay apart."""
    text = re.sub(r"[^\W\x00-\x7f]", lambda letter: f"u{ord(letter[0]):04x}", text)
    return re.sub(r"\W+", "_", text)


def _escaped(text: str, quoted: str, spell: Callable[[int], str]) -> str:
    """Put a backslash before what matches `quoted`, and `spell` what is not printable ASCII."""
    pattern = rf"(\\|{quoted})|[^\t\n -~]"
    return re.sub(
        pattern, lambda found: f"\\{found[1]}" if found[1] else spell(ord(found[0])), text
    )


def _unicode(text: str) -> str:
    """Only C's strings can hold the bytes of a comment that was not UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _c_literal(text: str) -> str:
    data = text.encode("utf-8", "surrogateescape").decode("latin-1")
    # Unlike a hex escape, one of three octal digits cannot run on. "??" could start a trigraph.
    pieces = [_escaped(each, r'"|(?<=\?)\?', "\\{:03o}".format) for each in _C_PIECE.findall(data)]
    pieces = ['"' + each.replace("\n", r"\n").replace("\t", r"\t") + '"' for each in pieces]
    return "\n    ".join(pieces) or '""'


def _c_frame(body: str) -> str:
    guard = f"GLSLOPT_{zlib.crc32(body.encode()):08X}"
    return f"/* {_NOTICE} */\n#ifndef {guard}\n#define {guard}\n\n{body}\n#endif\n"


def _js_literal(text: str) -> str:
    # "</script" and "<!--" would disturb a page that has the module inline.
    return "`" + _escaped(_unicode(text), r"`|\$(?=\{)|(?<=<)[/!]", "\\u{{{:x}}}".format) + "`"


def _rust_literal(text: str) -> str:
    return '"' + _escaped(_unicode(text), '"', "\\u{{{:x}}}".format) + '"'


def _python_literal(text: str) -> str:
    body = _escaped(_unicode(text), '"', lambda code: ascii(chr(code))[1:-1])
    return f'"""\\\n{body}"""' if "\n" in body else f'"{body}"'


def _headed(comment: str) -> Callable[[str], str]:
    return lambda body: f"{comment} {_NOTICE}\n\n{body}"


LANGUAGES = {
    "c": Language(".h", "static const char {}[] = {};", _c_literal, _c_frame),
    "js": Language(
        ".js", "export const {} = {};", _js_literal, _headed("//"), "export default {};\n"
    ),
    "rust": Language(
        ".rs",
        "#[allow(dead_code, non_upper_case_globals)]\npub const {}: &str = {};",
        _rust_literal,
        _headed("//"),
    ),
    "python": Language(".py", "{} = {}", _python_literal, _headed("#")),
}
