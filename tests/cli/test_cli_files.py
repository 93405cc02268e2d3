"""Finding files, and never writing over one that a run reads."""

import os
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.commands import fragment, listing, read, run, write

HEADER = "#define VALUE 2.0\nfloat twice(float x) { return x + x; }\n"


@pytest.fixture(autouse=True)
def project(folder):
    uses = '#include "inc/k.glsl"\n#ifdef NEVER\n#include "rare.glsl"\n#endif\nuniform sampler2D t;'
    write({"src/a.frag": fragment("VALUE", uses), "src/inc/k.glsl": HEADER, "src/rare.glsl": ""})
    write({"b.frag": fragment("1. + 2."), "host.glsl": "uniform float time;"})


def contents():
    return {name: Path(name).read_bytes() for name in listing()}


@pytest.mark.parametrize(
    "line",
    [
        "src/a.frag -o out --depfile src/a.frag",
        "src/a.frag -o out --depfile soft",
        "src/a.frag -o out --depfile hard",
        "src/a.frag -o out --depfile linked/../src/a.frag",
        "src/a.frag -o src/inc/k.glsl",
        "src/a.frag -o src/rare.glsl",
        "src/a.frag -o out --name-map src/rare.glsl",
        "src/a.frag -o host.glsl --host host.glsl",
        "src/a.frag -o src/a.frag --emit reflect",
        "src/a.frag -o src/a.frag --emit bytecode",
        "src/a.frag -o src/a.frag --format c",
        "src -o src --emit asm",
        "b.frag src/a.frag -o b.frag --format js",
        "b.frag -o b --source-map --host b.map",
        "computed.frag -o src/inc/k.glsl",
        "broken.frag src/a.frag -o inc",
        "stages.frag -o ./",
        "render src/a.frag -o src/a.frag",
        "render src/a.frag -o hard",
        "render computed.frag -o src/inc/k.glsl",
        "render src/a.frag -o host.glsl --host host.glsl",
        "render src/a.frag -o t.png --texture t=t.png",
    ],
)
def test_no_output_replaces_what_the_run_reads(line):
    stages = "#version 330\n" + "".join(
        f"#pragma shader_stage({stage})\nvoid main() {{}}\n" for stage in ("vertex", "fragment")
    )
    write({"b.map": "", "stages.frag": stages, "inc/a.frag": ""})
    write({"broken.frag": '#include "inc/a.frag"\n#error'})
    write({"computed.frag": fragment("VALUE", '#define FILE "src/inc/k.glsl"\n#include FILE')})
    Image.new("RGB", (2, 2)).save("t.png")
    os.symlink("src/a.frag", "soft")
    os.symlink("src", "linked")
    os.link("src/a.frag", "hard")
    before = contents()
    status, _, err = run(line)
    assert status == 1 and "is an input" in err
    assert contents() == before


def test_standard_input_may_be_a_file_that_is_protected(monkeypatch):
    with open("b.frag") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "is an input" in run("- -o b.frag --emit ast")[2]


def test_two_outputs_do_not_share_a_file_through_a_link():
    os.symlink("out.frag", "out.d")
    status, _, err = run("b.frag -o out.frag --depfile out.d")
    assert status == 1 and "two outputs" in err and not os.path.exists("out.frag")
    assert run("b.frag -o out.frag --name-map out.d")[0] == 1 and not os.path.exists("out.frag")
    assert run(f"b.frag -o {os.devnull} --depfile {os.devnull}")[0] == 0


@pytest.mark.parametrize("line", ["b.frag -o b.frag", "b.frag -o ./", ". -o ."])
def test_a_shader_is_optimized_in_place(line):
    os.symlink("b.frag", "alias.frag")
    assert run(line)[0] == 0
    assert "vec4(3.0)" in read("b.frag") and os.path.islink("alias.frag")


def test_headers_stay_when_their_folder_is_optimized_in_place():
    write({"src/spare.glsl": HEADER, "src/rare.glsl": "float f() { return needs_its_user; }"})
    before = contents()
    status, _, err = run("src -o src")
    assert status == 0 and err.count("warning: this is a header") == 3
    assert [name for name, data in contents().items() if data != before[name]] == ["src/a.frag"]


def test_a_library_that_is_named_alone_is_optimized_in_place():
    assert run("src/inc/k.glsl -o src/inc/k.glsl")[0] == 0
    assert "VALUE" not in read("src/inc/k.glsl")


def test_linked_folders_are_followed_but_not_round_a_cycle():
    write({"top/own.frag": fragment("1"), "lib/c.frag": fragment("1")})
    for link, target in {"top/lib": "../lib", "lib/top": "../top", "top/up": ".."}.items():
        os.symlink(target, link)
    os.symlink("../out", "top/built")
    os.mkdir("out")
    for _ in range(2):
        assert run("top -o out") == (0, "", "")
        assert listing("out") == ["lib/c.frag", "own.frag"]


def test_a_dangling_link_is_reported_and_companion_files_are_not():
    write({"top/a.frag": fragment("1"), "top/._a.frag": "\0\5\26\7"})
    os.symlink("user@host.1", "top/.#a.frag")
    assert run("check top") == (0, "", "")
    os.symlink("gone", "top/lib")
    assert run("check top") == (0, "", "top/lib: warning: a dangling link to gone\n")
    os.symlink("gone.frag", "top/b.frag")
    status, _, err = run("top -o out")
    assert status == 1 and "top/b.frag: error: a dangling link to gone.frag" in err
    assert listing("out") == ["a.frag"]


@pytest.mark.parametrize("tail", ["\0", "\0\0\0", "\0\r\n"])
def test_a_trailing_nul_is_no_part_of_a_file(tail):
    clean = run("src/a.frag")
    write({name: read(name) + tail for name in ("src/a.frag", "src/inc/k.glsl")})
    assert run("src/a.frag") == clean
    write({"src/a.frag": read("src/a.frag") + "float more;"})
    assert run("src/a.frag")[0] == 1


@pytest.mark.parametrize("name", [r'"inc\k.glsl"', r'".\inc\\k.glsl"', r"<inc\k.glsl>"])
def test_an_include_may_have_backslashes(name):
    write({"src/w.frag": fragment("VALUE", f"#include {name}")})
    assert run("src/w.frag -I src -o out --depfile out.d")[0] == 0
    assert "vec4(2.0)" in read("out") and "src/inc/k.glsl" in read("out.d")


@pytest.mark.parametrize(
    "line", ["-", "check -", "render - -o a.png", "verify b.frag -", "run b.frag --inputs -"]
)
def test_a_closed_standard_input_is_wrong_usage(line, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    status, _, err = run(line)
    assert status == 2 and "standard input, which is closed" in err


def test_outputs_and_their_depfile_fail_together():
    os.makedirs("out/b.frag")
    assert run("b.frag -o out --depfile deps/b.d")[0] == 1 and listing("deps") == []
    assert run("b.frag -o new.frag --depfile out")[0] == 1 and not os.path.exists("new.frag")
