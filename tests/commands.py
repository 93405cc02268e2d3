"""Running glslopt's command line, and other programs, from tests."""

import contextlib
import io
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from glslopt.cli.main import main

GLSLOPT = [sys.executable, "-m", "glslopt"]


def run(line):
    """The status, standard output and standard error of `glslopt LINE`, in this process."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
    return status, out.buffer.getvalue().decode(), err.getvalue()


def call(*command):
    """The output of a program that must succeed. It finds this environment's glslopt on PATH."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PATH": path})
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def read(name):
    return Path(name).read_text(encoding="utf-8")


def listing(folder="."):
    """Every file below a folder, hidden ones too."""
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return sorted(path.relative_to(folder).as_posix() for path in files)


def fragment(value, before=""):
    """A shader that writes `value`."""
    return f"#version 330\n{before}\nout vec4 color;\nvoid main() {{ color = vec4({value}); }}\n"
