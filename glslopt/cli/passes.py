"""`glslopt passes`"""

from __future__ import annotations

from glslopt.cli.arguments import new_parser
from glslopt.cli.failures import OK
from glslopt.pipeline import known_passes


def main(words: list[str]) -> int:
    new_parser("passes", "List the passes, a line each.").parse_args(words)
    for name, step in known_passes().items():
        summary = (step.__doc__ or "").partition("\n")[0]
        print(f"{name:26} {summary}")
    return OK
