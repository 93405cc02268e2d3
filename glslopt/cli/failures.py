"""Exit statuses, and messages for failures that have no place in a shader."""

from __future__ import annotations

OK, INPUT_ERROR, USAGE, FAULT, UNVERIFIED = range(5)
INTERRUPTED = 130


class CommandError(Exception):
    """Ends the command with this message."""

    def __init__(self, message: object, status: int = INPUT_ERROR) -> None:
        super().__init__(f"glslopt: error: {message}")
        self.status = status


def describe_os_error(error: OSError, name: object = None) -> str:
    return f"{name or error.filename or 'glslopt'}: error: {error.strerror or error}"
