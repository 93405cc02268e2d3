"""Whatever happens around a run, it leaves no partial file and no traceback."""

import contextlib
import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import GLSLOPT, fragment, listing, read, run, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and signals")

# Each worker says who it is and then waits, so that a test acts at a known point in the run.
STALLED = """
import os, signal, sys
import glslopt.driver.batch.tasks, glslopt.cli.main

def stall(*_):
    os.write(1, b"%d\\n" % os.getpid())
    signal.pause()

glslopt.driver.batch.tasks.build = stall
signal.signal(signal.SIGINT, signal.default_int_handler)
if __name__ == "__main__":
    sys.exit(glslopt.cli.main.main())
"""


@pytest.fixture(autouse=True)
def shaders(folder, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    padding = "// enough text to be worth a worker\n" * 200
    write({f"in/{n}.frag": fragment(n, padding) for n in range(8)} | {"out/0.frag": "old"})


@contextlib.contextmanager
def stalled(jobs):
    write({"stalled.py": STALLED})
    command = [sys.executable, "stalled.py", "in", "-o", "out", "-j", str(jobs)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield process, [int(process.stdout.readline()) for _ in range(jobs)]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert listing("out") == ["0.frag"] and read("out/0.frag") == "old"


def ending(process):
    """The pipes close only when every worker has gone too."""
    error = process.communicate(timeout=120)[1]
    return process.returncode, error


@pytest.mark.parametrize(("jobs", "send"), [(1, os.killpg), (2, os.killpg), (2, os.kill)])
def test_ctrl_c(jobs, send):
    with stalled(jobs) as (process, _):
        send(process.pid, signal.SIGINT)
        assert ending(process) == (130, "")


def test_a_killed_worker():
    with stalled(2) as (process, workers):
        os.kill(workers[0], signal.SIGKILL)
        status, error = ending(process)
    assert status == 3 and error.startswith("glslopt: error: a worker was killed")
    assert len(error.splitlines()) == 1


def test_workers_do_not_outlive_a_killed_run():
    with stalled(2) as (process, _):
        process.kill()
        assert ending(process) == (-signal.SIGKILL, "")


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), 1, "out/0.frag: error: No space left\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_write_that_stops_half_way(monkeypatch, failure, status, message):
    whole = Path.write_bytes

    def half(path, data):
        whole(path, data[:9])
        raise failure

    monkeypatch.setattr(Path, "write_bytes", half)
    assert run("in/0.frag -o out/0.frag") == (status, "", message)
    assert listing("out") == ["0.frag"] and read("out/0.frag") == "old"


def test_a_full_device_as_the_output():
    assert run("in/0.frag -o /dev/full") == (1, "", "/dev/full: error: No space left on device\n")


@pytest.mark.parametrize(
    ("redirection", "message"),
    [(">/dev/full", "No space left on device"), (">&-", "Bad file descriptor")],
)
def test_a_standard_output_that_takes_nothing(redirection, message):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *GLSLOPT, "in/0.frag"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"glslopt: error: {message}\n")


@pytest.mark.parametrize(("stream", "option"), [("stdout", "-O0"), ("stderr", "--stats")])
def test_a_closed_pipe(stream, option):
    reader, writer = os.pipe()
    os.close(reader)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    done = subprocess.run([*GLSLOPT, "in/0.frag", option], **pipes)
    os.close(writer)
    assert done.returncode == 1 and not done.stdout and not done.stderr


def test_an_unwritable_folder_stops_no_other_file(monkeypatch):
    write({"in/locked/a.frag": fragment(1)})
    Path("out/locked").mkdir(mode=0o555)
    whole = Path.write_bytes

    def guarded(path, data):
        if path.parent.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        whole(path, data)

    if os.geteuid() == 0:  # whom no folder refuses
        monkeypatch.setattr(Path, "write_bytes", guarded)
    assert run("in -o out -j1") == (1, "", "out/locked/a.frag: error: Permission denied\n")
    assert listing("out") == [f"{n}.frag" for n in range(8)]


def test_no_output_is_newer_than_a_depfile_that_could_not_be_written():
    assert run("in/0.frag -o out/0.frag --depfile /dev/full")[0] == 1
    assert read("out/0.frag") == "old"


def test_a_loop_of_links_as_the_output():
    Path("loop").symlink_to("loop")
    status, _, error = run("in -o loop/out -j1")
    assert status == 1 and "internal" not in error


@pytest.mark.parametrize("output", ["in/made", "./in/../in/made/", "link/made"])
def test_an_output_folder_inside_the_input_is_not_read_back(output):
    Path("link").symlink_to("in")
    for _ in range(2):
        assert run(f"in -o {output} -O0 -j1")[0] == 0
    assert listing("in/made") == [f"{n}.frag" for n in range(8)]


def on_a_terminal(*words, **variables):
    import termios

    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    environment = {
        **os.environ,
        "TERM": "xterm",
        "NO_COLOR": "",
        "TQDM_MININTERVAL": "0",
        **variables,
    }
    with subprocess.Popen([*GLSLOPT, *words], stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # which is how a terminal says that it has closed
            while piece := os.read(reader, 4096):
                shown += piece
    os.close(reader)
    return shown.decode()


def test_progress_is_for_terminals():
    assert "8/8" in on_a_terminal("in", "-o", "out", "-j2")
    done = subprocess.run([*GLSLOPT, "in", "-o", "out", "-j2"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_colour_is_for_terminals_that_want_it():
    write({"bad.frag": fragment("missing /* a: error: b */")})
    coloured = on_a_terminal("bad.frag")
    assert coloured.count("\x1b[1;31merror:\x1b[0m") == 1 and "\x1b[1;32m^" in coloured
    assert on_a_terminal("bad.frag", NO_COLOR="1").replace("\r", "") == run("bad.frag")[2]
