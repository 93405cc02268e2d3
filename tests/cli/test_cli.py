import hashlib
import io
import os
import re
import subprocess
import sys

import pytest

import glslopt
from glslopt.cli.dispatch import COMMANDS
from glslopt.driver.levels import known_passes
from tests.commands import GLSLOPT, call, fragment, read, run, write
from tests.tools import CORPUS, recipe

SHADER = """#version 330
// Café lighting
uniform float gain, spare;
out vec4 color;
void main() {
\tfloat unused = spare;
\tcolor = vec4(gain * 1.0);
}
"""
CLEAN = """#version 330
uniform float gain;
out vec4 color;

void main() {
\tcolor = vec4(gain);
}
"""
BROKEN = "#version 330\nout vec4 color;\nvoid main() {\n\tcolor = missing;\n\tint n = 1.5;\n}\n"


@pytest.fixture(autouse=True)
def shaders(folder):
    (folder / "in.glsl").write_text(SHADER, encoding="utf-8")
    (folder / "bad.frag").write_text(BROKEN)
    return folder


@pytest.mark.parametrize(
    "saved",
    [
        SHADER.encode(),
        b"\xef\xbb\xbf" + SHADER.replace("\n", "\r\n").encode(),
        SHADER.replace("\n", "\r").encode(),
        SHADER.rstrip().encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it(folder, saved):
    (folder / "in.glsl").write_bytes(saved)
    assert run("in.glsl -o out.glsl") == (0, "", "")
    assert (folder / "out.glsl").read_bytes() == CLEAN.encode()


def test_a_licence_that_is_not_utf8_comes_through_whole(folder):
    (folder / "in.glsl").write_bytes(b"// Copyright Zo\xeb\n" + SHADER.encode())
    assert run("in.glsl -o out.glsl")[0] == 0
    assert b"// Copyright Zo\xeb\n" in (folder / "out.glsl").read_bytes()


def test_utf16_gets_a_message_that_names_the_cause(folder):
    (folder / "in.glsl").write_text(SHADER, encoding="utf-16")
    status, _, err = run("in.glsl")
    assert status == 1 and "UTF-16" in err.splitlines()[0]


def test_standard_streams(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SHADER.encode())))
    assert run("-") == (0, CLEAN, "")


def test_errors_are_located_and_all_reported():
    status, out, err = run("bad.frag")
    assert (status, out) == (1, "")
    first = "bad.frag:4:10: error: 'missing' is not declared\n\tcolor = missing;\n\t        ^\n"
    assert err.startswith(first + "bad.frag:5:10: error: ")
    assert run("check bad.frag in.glsl") == (1, "", err)
    assert run("check in.glsl") == (0, "", "")


@pytest.mark.parametrize("output", ["in.glsl", "bad.frag"])
def test_an_error_leaves_the_output_as_it_was(folder, output):
    before = (folder / output).read_bytes()
    assert run(f"bad.frag -o {output}")[0] == 1
    assert (folder / output).read_bytes() == before
    assert sorted(path.name for path in folder.iterdir()) == ["bad.frag", "in.glsl"]


def test_a_file_can_be_optimized_in_place(folder):
    (folder / "in.glsl").chmod(0o640)
    assert run("in.glsl -o in.glsl")[0] == 0
    assert (folder / "in.glsl").read_text() == CLEAN
    assert (folder / "in.glsl").stat().st_mode & 0o777 == 0o640


def test_a_folder_keeps_its_layout_and_one_bad_file_stops_no_other(folder):
    (folder / "deep").mkdir()
    (folder / "deep" / "a.frag").write_text(SHADER, encoding="utf-8")
    (folder / "notes.txt").write_text("not a shader")
    for _ in range(2):  # the second run must not read the first one's output
        assert run(". -o out")[0] == 1
        made = sorted(str(path.relative_to(folder / "out")) for path in folder.glob("out/**/*.*"))
        assert made == ["deep/a.frag", "in.glsl"]


def test_the_output_depends_on_neither_workers_nor_hash_seed(folder):
    results = []
    for jobs in ("1", "3"):
        inputs = sorted(CORPUS.glob("*.frag"))
        command = [*GLSLOPT, *inputs, "-o", folder / jobs, "-j", jobs]
        subprocess.run(command, check=True, env={**os.environ, "PYTHONHASHSEED": jobs})
        results.append({path.name: path.read_bytes() for path in (folder / jobs).iterdir()})
    assert results[0] == results[1] and len(results[0]) == len(inputs)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in.glsl bad.frag", "need -o FOLDER"),
        ("in.glsl --passes Nope", "unknown pass 'Nope'"),
        ("in.glsl -O1 --print-after Inliner", "not in this pipeline"),
        ("in.glsl --glsl-version 42", "unknown GLSL version"),
        ("in.glsl -D 1x", "not a macro's name"),
        ("in.glsl -j 0", "from 1 up"),
        ("in.glsl --source-map", "--source-map needs -o"),
        ("in.glsl --depfile in.d", "--depfile needs -o"),
        ("in.glsl --format c --emit ast", "not for --emit ast"),
        ("in.glsl ./in.glsl -o out", "would both be written"),
    ],
)
def test_wrong_usage(line, message):
    status, _, err = run(line)
    assert status == 2 and message in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nope.frag", "nope.frag: error: No such file"),
        ("in.glsl -o bad.frag/x", "bad.frag/x: error: "),
    ],
)
def test_files_that_cannot_be_used(line, message):
    status, _, err = run(line)
    assert status == 1 and err.startswith(message)


def test_our_own_fault_asks_for_a_report(monkeypatch):
    monkeypatch.setattr(glslopt.passes.NodeRemover, "run", lambda self, program: 1 / 0)
    status, out, err = run("in.glsl")
    assert (status, out) == (3, "") and "Please report it" in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("options", "kept", "gone"),
    [
        ("-O0", "float unused = spare;", "Café"),
        ("-O1", "gain * 1.0", "spare"),
        ("--passes AlgebraicSimplifier", "unused", "1.0"),
        ("--keep sp*", "spare", "unused"),
        ("--keep-interface", "spare", "unused"),
        ("-D gain=g -D spare=s -U spare -O0", "float g, spare;", "gain"),
    ],
)
def test_options(options, kept, gone):
    status, out, _ = run(f"in.glsl {options}")
    assert status == 0 and kept in out and gone not in out


def test_a_given_version_is_used_and_not_printed(folder):
    (folder / "in.glsl").write_text(SHADER.removeprefix("#version 330\n"), encoding="utf-8")
    assert run("in.glsl --glsl-version 330") == (0, CLEAN.removeprefix("#version 330\n"), "")
    assert run("in.glsl")[0] == 1


def test_print_after_and_stats_go_to_standard_error():
    _, out, err = run("in.glsl -O1 --print-after VariableResolver")
    assert "float unused" in err and "float unused" not in out
    _, out, err = run("in.glsl --stats")
    rows = {line.split()[0]: line.split()[1:] for line in err.splitlines()[2:]}
    assert rows["before"] == ["1", "0", str(len(SHADER.encode()))]
    assert rows["after"] == ["0", "0", str(len(out))]
    assert "-1" in [row[0] for name, row in rows.items() if name in known_passes()]


def test_the_tree_dump_has_types_scopes_and_a_checksum():
    _, out, _ = run("in.glsl -O0 --emit ast")
    assert hashlib.sha256(SHADER.encode()).hexdigest() in out
    assert "scope: float unused#4" in out and "Reference color#3 (write) : vec4 @7:2" in out


def test_passes_are_listed_a_line_each():
    _, out, _ = run("passes")
    assert [line.split()[0] for line in out.splitlines()] == list(known_passes())
    assert all(len(line.split()) > 3 for line in out.splitlines())


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_manual_has_every_option(command):
    manual = read(CORPUS.parent / "docs" / "command-line.md")
    usage = run(f"{command} --help")[1].partition("\n\n")[0]
    options = set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", usage))
    assert f"glslopt {command}" in manual
    assert {each for each in options if not re.search(rf"[` ]{each}\b", manual)} == set()


def test_the_manuals_first_examples_work(folder):
    (folder / "shaders").mkdir()
    for name in ("water.vert", "water.frag"):
        (folder / "shaders" / name).write_bytes((CORPUS / name).read_bytes())
    for line in recipe("command-line.md", "The command line", "sh").splitlines():
        assert run(line.removeprefix("glslopt").partition("#")[0])[0] == 0, line
    assert "void main()" in read("build/shaders/water.vert")


def test_a_plain_run_loads_nothing_that_it_does_not_need():
    script = (
        "import sys, glslopt.cli.main as m; m.main(['in.glsl', '-o', 'o']); print(*sys.modules)"
    )
    loaded = set(call(sys.executable, "-c", script).split())
    slow = {
        "numpy",
        "PIL",
        "tqdm",
        "multiprocessing",
        "glslopt.driver.minifier",
        "glslopt.interpreter",
    }
    assert "glslopt.driver.building" in loaded and not loaded & slow


def test_every_public_name_can_be_had():
    assert all(getattr(glslopt, name) is not None for name in glslopt.__all__)
    assert not hasattr(glslopt, "nothing")


def test_linking_groups_a_folder_by_stem():
    vertex = (
        "#version 330\nin vec4 at; out float fade; void main() { gl_Position = at; fade = at.z; }"
    )
    write({"in/a.vert": vertex, "in/a.frag.glsl": fragment("1")})
    write({"in/b.vert": vertex, "in/b.frag": fragment("fade", "in float fade;")})
    status, _, err = run("in -o out --link --print-after VaryingPruner")
    assert status == 0 and "after VaryingPruner" in err
    assert "fade" not in read("out/a.vert") and "fade" in read("out/b.vert")
    write({"in/b.frag": fragment("fade, fade", "in vec2 fade;")})
    assert run("check in")[0] == 0 and run("check in --link")[0] == 1
