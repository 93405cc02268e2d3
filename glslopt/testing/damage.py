"""Damages a shader's text, to see that bad input gets an error and never a crash."""

from __future__ import annotations

import re
from random import Random

TOKEN = re.compile(r"\d*\.\d+|\w+|[-+*/<>=!&|^]=|\+\+|--|&&|\|\||<<|>>|\s+|.")
_INTRUDERS = (
    *'( ) [ ] { } ; , . ? : = - ++ ! % << /* // \\ " # ## [] [0] [-1] .x .xyzwx .length()'.split(),
    *"void float int uint bool vec2 mat3 dvec2 sampler2D struct const in out inout uniform".split(),
    *"if else for while do switch case default break continue return discard main".split(),
    *"highp precise invariant layout gl_Position gl_FragCoord __LINE__ defined".split(),
    *"0 0.0 1e39 1e 09 0x 4294967296 2147483648 1u 1.0lf 1.0f true".split(),
    *("\n#if 0\n", "\n#ifdef GL_X\n", "\n#else\n", "\n#endif\n", "\n#define a ", "\n#define f(a"),
    *("\n#version 300 es\n", "\n#line ", "\n#include ", "\0", "\N{GREEK SMALL LETTER PI}", "\r"),
)


def damaged(source: str, random: Random) -> str:
    tokens = TOKEN.findall(source)
    for _ in range(random.choice((1, 1, 1, 2, 3, 8))):
        solid = [number for number, token in enumerate(tokens) if not token.isspace()]
        if not solid:
            break
        at, other, how = random.choice(solid), random.choice(solid), random.randrange(12)
        if how < 5:  # a token of the same sort often gets past the parser, to the later stages
            sort = _sort(tokens[at])
            tokens[at] = tokens[random.choice([n for n in solid if _sort(tokens[n]) == sort])]
        elif how < 7:
            tokens[at] = random.choice(_INTRUDERS)
        elif how < 9:
            tokens.insert(at, f" {random.choice(_INTRUDERS)} ")
        elif how == 9:
            del tokens[at : at + random.choice((1, 1, 3, 10, len(tokens)))]
        else:
            tokens[at:at] = tokens[other : other + random.randrange(1, 12)]
    return "".join(tokens)


def _sort(token: str) -> tuple[bool, bool, bool]:
    return token.isidentifier(), token[0].isdigit(), token in "()[]{};,."
