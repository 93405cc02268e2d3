"""What a host's own parser needs of the text that we print."""

from __future__ import annotations

from typing import NamedTuple


class TextNeeds(NamedTuple):
    separate_declarations: bool = False  # of the interface: each on its line, and in its order
    spellings: tuple[tuple[str, str], ...] = ()  # a word, and the host's macro to write for it
    plain_calls: tuple[str, ...] = ()  # the host rewrites these, if no argument has brackets
    switches: tuple[str, ...] = ()  # macros that it offers as options if an #ifdef names them
    replacements: tuple[tuple[str, str], ...] = ()  # as for `re.sub`


NO_NEEDS = TextNeeds()
