"""Outside programs that tests check us against."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

CORPUS = Path(__file__).parent.parent / "corpus"
WEB = Path(__file__).parent / "web"
_LOOP_AND_INDEX_LIMITS = (
    "nonInductiveForLoops whileLoops doWhileLoops generalUniformIndexing "
    "generalAttributeMatrixVectorIndexing generalVaryingIndexing generalSamplerIndexing "
    "generalVariableIndexing generalConstantMatrixVectorIndexing"
).split()
is_marked_outside = True  # for the test that is running; conftest.py sets it


def require(present, what):
    """Skip without a tool, except in CI, where a skipped check would pass unseen."""
    assert is_marked_outside, f"a test that needs {what} must have pytest.mark.outside"
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def glslang_complaint(source, stage, vulkan=False, webgl=False):
    """What the reference compiler says against a shader, or None when it is valid."""
    require(shutil.which("glslangValidator"), "glslangValidator")
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder, f"shader.{stage}")
        shader.write_text(source, encoding="utf-8")
        command = ["glslangValidator", shader]
        if vulkan:
            is_recent = stage[0] == "r" or re.search("mesh_shader|shared_memory_block", source)
            command += ["-V", "--target-env", f"vulkan1.{2 if is_recent else 1}", "-o", os.devnull]
        if webgl:
            limits = subprocess.check_output(["glslangValidator", "-c"], text=True)
            for name in _LOOP_AND_INDEX_LIMITS:
                limits = limits.replace(f"\n{name} 1", f"\n{name} 0")
            Path(folder, "webgl.conf").write_text(limits)
            command.append(Path(folder, "webgl.conf"))
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return done.stdout if done.returncode else None


def require_programs(*names):
    for name in names:
        require(shutil.which(name), name)


def require_npm_packages():
    """`npm ci --prefix tests/web` installs them."""
    require_programs("node")
    require((WEB / "node_modules").is_dir(), "tests/web/node_modules")


def recipe(page, heading, language):
    """The first block of code in that language under a heading of the manual."""
    text = (CORPUS.parent / "docs" / page).read_text(encoding="utf-8")
    return text.split(f"# {heading}\n")[1].split(f"```{language}\n")[1].split("```")[0]
