"""The message for a fault in glslopt itself."""

from __future__ import annotations

from glslopt.version import __version__


def describe_fault(error: BaseException, name: str = "glslopt") -> str:
    import traceback
    from pathlib import Path

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{name}: internal error: {type(error).__name__}: {error}"
        f" ({Path(frame.filename).name}:{frame.lineno})\n"
        f"This is a fault in glslopt {__version__}. Please report it, with the shader."
    )
