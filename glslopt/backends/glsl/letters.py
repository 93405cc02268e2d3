"""Short identifiers, in order of length."""

from __future__ import annotations

import itertools
import string
from collections.abc import Container, Iterator

from glslopt.language.builtins.functions import is_builtin_function
from glslopt.language.keywords import ALL_WORDS

# Those that GLSL's own words use most come first, since they cost a compressor least.
LETTERS = "etavcrnoixlsfmydzpuhgbwkqj" + string.ascii_uppercase


def short_names(taken: Container[str], letters: str = LETTERS) -> Iterator[str]:
    for length in itertools.count(1):
        for parts in itertools.product(letters, repeat=length):
            name = "".join(parts)
            if name not in taken and is_available(name):
                yield name


def is_available(name: str) -> bool:
    """Whether the name is an identifier that no version of GLSL or WebGL claims."""
    return (
        name.isascii()
        and name.isidentifier()
        and name not in ALL_WORDS
        and name not in ("main", "defined")
        and "__" not in name
        and not name.startswith(("gl_", "GL_", "webgl_", "_webgl_"))
        and not is_builtin_function(name)
    )
