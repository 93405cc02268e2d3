"""`glslopt serve`"""

from __future__ import annotations

import sys

from glslopt.cli.arguments import new_parser
from glslopt.cli.failures import OK
from glslopt.driver.serving.requests import answer


def main(words: list[str]) -> int:
    description = "Answer one JSON request a line on standard input, until it ends."
    new_parser("serve", description).parse_args(words)
    for line in sys.stdin.buffer:
        if line.strip():
            print(answer(line), flush=True)
    return OK
