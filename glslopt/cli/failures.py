"""Exit statuses, and messages for failures that have no place in a shader."""

from __future__ import annotations

import traceback
from pathlib import Path

from glslopt.version import __version__

OK, INPUT_ERROR, USAGE, FAULT, UNVERIFIED = range(5)


def describe_os_error(error: OSError, name: object = None) -> str:
    return f"{name or error.filename or 'glslopt'}: error: {error.strerror or error}"


def describe_fault(error: BaseException, name: str = "glslopt") -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{name}: internal error: {type(error).__name__}: {error}"
        f" ({Path(frame.filename).name}:{frame.lineno})\n"
        f"This is a fault in glslopt {__version__}. Please report it, with the shader."
    )
