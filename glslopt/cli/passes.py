"""`glslopt passes`"""

from __future__ import annotations

from glslopt.cli.arguments import add_plugins, new_parser
from glslopt.cli.failures import OK
from glslopt.pipeline import known_passes
from glslopt.plugins import load_plugins


def main(words: list[str]) -> int:
    parser = new_parser("passes", "List the passes, a line each.")
    add_plugins(parser, "also list the passes in this file or module")
    plugged = [type(step) for step in load_plugins(parser.parse_args(words).plugins)]
    for step in [*known_passes().values(), *plugged]:
        summary = (step.__doc__ or "").partition("\n")[0]
        print(f"{step.__name__:26} {summary}".rstrip())
    return OK
