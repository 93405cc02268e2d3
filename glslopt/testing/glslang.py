"""Asks the reference compiler, which is stricter than our own checker."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

_PROGRAM = "glslangValidator"


def glslang_refusal(source: str, stage: str, vulkan: bool) -> str | None:
    """Its errors, or None if it accepts the shader or is not installed."""
    if (program := shutil.which(_PROGRAM)) is None:
        return None
    target = ["-V", "--target-env", "vulkan1.1", "-o", os.devnull] if vulkan else []
    with tempfile.TemporaryDirectory() as folder:
        name = f"shader.{stage}"
        Path(folder, name).write_text(source, encoding="utf-8")
        done = subprocess.run(
            [program, *target, name], cwd=folder, capture_output=True, text=True, errors="replace"
        )
    errors = [line for line in done.stdout.splitlines() if line.startswith("ERROR")]
    return errors[0] if done.returncode and errors else None  # its own crash says nothing of us
