"""Choosing the command, and turning every way it can end into an exit status."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib import import_module

from glslopt.cli.failures import FAULT, INPUT_ERROR, CommandError, describe_os_error
from glslopt.cli.terminal import report
from glslopt.driver.faults import describe_fault
from glslopt.tree.source import GlslError

# Each is a module here with `main(words) -> int`, imported only when it is the one asked for.
COMMANDS = {
    "check": "report errors and warnings, and write nothing",
    "run": "run a shader in the interpreter, and print its results",
    "render": "draw a fragment shader as a PNG",
    "verify": "test whether two shaders compute the same",
    "precision": "report where 16 bits harm a result, and where they would not",
    "fuzz": "try the passes on generated shaders",
    "passes": "list the passes",
    "serve": "answer JSON requests, a line each, for other tools",
}


def dispatch(words: list[str]) -> int:
    # A stream that was closed before we started is None. Writing to this standard output fails.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    try:
        return _run(words)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            with suppress(OSError):
                report(describe_os_error(error))
        _drop_what_cannot_be_written()
        return INPUT_ERROR


def _run(words: list[str]) -> int:
    command = words.pop(0) if words and words[0] in COMMANDS else "optimize"
    try:
        status: int = import_module(f"glslopt.cli.{command}").main(words)
        return status
    except (GlslError, CommandError) as error:
        report(error)
        return error.status if isinstance(error, CommandError) else INPUT_ERROR
    except OSError:
        raise
    except Exception as error:
        report(describe_fault(error))
        return FAULT
    finally:
        sys.stdout.flush()


def _drop_what_cannot_be_written() -> None:
    """Python flushes these again as it exits, and would complain then."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
