"""The last changes to printed text, for a host that reads it with a parser of its own."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from glslopt.backends.glsl.respacing import interface_declarations
from glslopt.backends.glsl.statements import Mark
from glslopt.frontend.lexemes import Kind, Lexeme, code_of, read_lines
from glslopt.tree.text_needs import TextNeeds


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def finished(text: str, marks: Sequence[Mark], needs: TextNeeds) -> tuple[str, Sequence[Mark]]:
    code = code_of(read_lines(text, {}, has_holes=False)[0])
    edits = [*_spellings(code, dict(needs.spellings)), *_plain_calls(code, needs.plain_calls, text)]
    if needs.separate_declarations:
        edits += _line_breaks(code, text)
    for name in needs.switches:
        if not re.search(rf"(?m)^#ifn?def {name}$", text):
            start = "" if text.endswith("\n") else "\n"
            edits.append(Edit(len(text), len(text), f"{start}#ifdef {name}\n#endif\n"))
    text, marks = _edited(text, marks, edits)
    for pattern, new in needs.replacements:
        edits = [Edit(*match.span(), match.expand(new)) for match in re.finditer(pattern, text)]
        text, marks = _edited(text, marks, edits)
    return text, marks


def _edited(text: str, marks: Sequence[Mark], edits: Iterable[Edit]) -> tuple[str, Sequence[Mark]]:
    edits = sorted(dict.fromkeys(edits), key=lambda edit: edit[:2])
    pieces: list[str] = []
    at = 0
    for edit in edits:
        pieces += text[at : edit.start], edit.text
        at = edit.end
    ends = [edit.end for edit in edits]
    growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]
    moved = [Mark(offset + growth[bisect_right(ends, offset)], span) for offset, span in marks]
    return "".join(pieces) + text[at:], moved


def _spellings(code: Sequence[Lexeme], spellings: dict[str, str]) -> Iterator[Edit]:
    depth = 0
    for lexeme in code:
        depth += (lexeme.text == "(") - (lexeme.text == ")")
        is_of_parameter = depth and lexeme.text in ("in", "out")
        if lexeme.kind is Kind.TOKEN and lexeme.text in spellings and not is_of_parameter:
            yield Edit(lexeme.start, lexeme.end, spellings[lexeme.text])


def _line_breaks(code: Sequence[Lexeme], text: str) -> Iterator[Edit]:
    for first, *_, last in filter(lambda each: len(each) > 1, interface_declarations(code)):
        if first.gap != "\n" and first.start:
            yield Edit(first.start, first.start, "\n")
        if not re.match(r"\n| /|\Z", text[last.end : last.end + 2]):
            yield Edit(last.end, last.end, "\n")


def _plain_calls(code: Sequence[Lexeme], functions: Sequence[str], text: str) -> Iterator[Edit]:
    """`READ(image, f(a, b))` becomes `READ0(f(a, b))`, with a macro that puts the call back."""
    macros: dict[str, str] = {}
    unused = (f"M{number}" for number in count() if f"M{number}" not in text)
    for at, name in enumerate(code):
        if name.text not in functions or [each.text for each in code[at + 1 : at + 2]] != ["("]:
            continue
        arguments = _arguments(code, at + 1)
        if any(each.text in ("(", ",") for argument in arguments for each in argument):
            # A first argument that is one word stays in the call, where the host can see it.
            fixed = arguments[0] if len(arguments) > 1 and len(arguments[0]) == 1 else []
            free = [f"p{number}_" for number in range(len(arguments) - len(fixed))]
            call = f"{name.text}({','.join([each.text for each in fixed] + free)})"
            if (body := f"({','.join(free)}) {call}") not in macros:
                macros[body] = next(unused)
            yield Edit(name.start, arguments[len(fixed)][0].start, f"{macros[body]}(")
    if macros:
        lines = "".join([f"#define {macro}{body}\n" for body, macro in macros.items()])
        start = _first_statement(text)
        yield Edit(start, start, lines)


def _first_statement(text: str) -> int:
    """Past the comments and the #version line at the top."""
    head = re.match(r"(\s*(//.*|/\*(?s:.*?)\*/|#version.*)\n)*", text)
    return head.end() if head else 0


def _arguments(code: Sequence[Lexeme], bracket: int) -> list[list[Lexeme]]:
    arguments: list[list[Lexeme]] = [[]]
    depth = 0
    for lexeme in code[bracket + 1 :]:
        depth += (lexeme.text in ("(", "[")) - (lexeme.text in (")", "]"))
        if depth < 0:
            break
        if lexeme.text == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(lexeme)
    return arguments
