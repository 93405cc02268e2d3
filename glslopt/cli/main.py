"""Choosing the command, and turning every way it can end into an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from glslopt.cli.failures import FAULT, INPUT_ERROR, describe_fault, describe_os_error
from glslopt.tree.source import GlslError

# Each is a module here with `main(words) -> int`, imported only when it is the one asked for.
COMMANDS = {
    "check": "report errors and warnings, and write nothing",
    "run": "run a shader in the interpreter, and print its results",
    "render": "draw a fragment shader as a PNG",
    "verify": "test whether two shaders compute the same",
    "fuzz": "try the passes on generated shaders",
    "passes": "list the passes",
}
_INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    command = words.pop(0) if words and words[0] in COMMANDS else "optimize"
    try:
        status: int = import_module(f"glslopt.cli.{command}").main(words)
        sys.stdout.flush()
        return status
    except GlslError as error:
        print(error, file=sys.stderr)
        return INPUT_ERROR
    except BrokenPipeError:
        # Python flushes standard output again as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return INPUT_ERROR
    except OSError as error:
        print(describe_os_error(error), file=sys.stderr)
        return INPUT_ERROR
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        print(describe_fault(error), file=sys.stderr)
        return FAULT
