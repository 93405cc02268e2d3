"""`glslopt passes`"""

from __future__ import annotations

from glslopt.cli.arguments import add_options, new_parser
from glslopt.cli.failures import OK
from glslopt.driver.levels import known_passes
from glslopt.driver.plugins import load_plugins
from glslopt.options import Goals


def main(words: list[str]) -> int:
    parser = new_parser("passes", "List the passes, a line each.")
    add_options(parser, Goals, "plugins")
    try:
        plugged = [type(step) for step in load_plugins(parser.parse_args(words).plugins or ())]
    except ValueError as error:
        parser.error(str(error))
    for step in [*known_passes().values(), *plugged]:
        summary = (step.__doc__ or "").partition("\n")[0]
        print(f"{step.__name__:26} {summary}".rstrip())
    return OK
