"""Depfiles, read by the real build tools, with the manual's recipes."""

import os
import struct
from pathlib import Path

import pytest

from tests.commands import call, fragment, listing, read, run, write
from tests.tools import recipe, require_programs

AWKWARD = "my lib/a $b #c:d.glsl"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "a project").mkdir()
    monkeypatch.chdir(tmp_path / "a project")
    write(
        {
            "shaders/water.frag": fragment("VALUE", '#include "outer.glsl"'),
            "shaders/outer.glsl": f'#include "{AWKWARD}"',
            f"shaders/{AWKWARD}": "#define VALUE 2.0",
        }
    )


def edit(name, text):
    """Everything else is made older, so that the test need not wait for the clock."""
    for other in listing():
        changed = os.stat(other).st_mtime_ns - 10**10
        os.utime(other, ns=(changed, changed))
    write({name: text})


def check_rebuilding(build, output, change=edit):
    build()
    assert "2.0" in read(output)
    first = os.stat(output)
    build()
    assert (os.stat(output).st_ino, os.stat(output).st_mtime_ns) == (
        first.st_ino,
        first.st_mtime_ns,
    )
    change(f"shaders/{AWKWARD}", "#define VALUE 3.0")
    build()
    assert "3.0" in read(output)
    Path(f"shaders/{AWKWARD}").unlink()
    change("shaders/outer.glsl", "#define VALUE 4.0")
    build()
    assert "4.0" in read(output)


def edit_later(name, text):
    """Ninja keeps its own record of times, so here the change is put after all of them."""
    latest = max(os.stat(each).st_mtime_ns for each in listing())
    write({name: text})
    os.utime(name, ns=(latest + 10**7, latest + 10**7))


@pytest.mark.outside
def test_make():
    require_programs("make")
    write({"Makefile": recipe("builds.md", "Make", "make")})
    check_rebuilding(lambda: call("make"), "build/water.frag")


@pytest.mark.outside
def test_ninja():
    require_programs("ninja")
    write({"build.ninja": recipe("builds.md", "Ninja", "ninja")})
    check_rebuilding(lambda: call("ninja"), "build/water.frag", edit_later)


@pytest.mark.outside
@pytest.mark.parametrize(("generator", "tool"), [("Ninja", "ninja"), ("Unix Makefiles", "make")])
def test_cmake(generator, tool):
    require_programs("cmake", "gcc", tool)
    program = '#include <stdio.h>\n#include "shaders.h"\nint main(void) { puts(WATER_FRAG); }'
    write({"shaders/water.vert": "#version 330\nvoid main() { gl_Position = vec4(1); }"})
    write({"CMakeLists.txt": recipe("builds.md", "CMake", "cmake"), "main.c": program})
    name = AWKWARD.replace(":", "") if tool == "make" else AWKWARD  # which CMake would not escape
    write({"shaders/outer.glsl": f'#include "{name}"', f"shaders/{name}": "#define VALUE 2.0"})
    call("cmake", "-G", generator, "-B", "build")
    call("cmake", "--build", "build")
    assert "vec4(2." in call("build/game")
    edit_later(f"shaders/{name}", "#define VALUE 3.0")
    call("cmake", "--build", "build")
    assert "vec4(3." in call("build/game")


@pytest.mark.outside
def test_cmake_to_spirv():
    require_programs("cmake", "ninja", "glslangValidator")
    miss = '#version 460\n#extension GL_EXT_ray_tracing : require\n#include "outer.glsl"\n'
    miss += "layout(location = 0) rayPayloadInEXT float p; void main() { p = VALUE * 2.0; }"
    write({"CMakeLists.txt": recipe("builds.md", "CMake, to SPIR-V", "cmake")})
    write({"shaders/sky.rmiss": miss, "shaders/water.frag": "#version 450\nvoid main() {}"})
    write({"shaders/outer.glsl": "#define VALUE 2.0"})
    call("cmake", "-G", "Ninja", "-B", "build")
    call("cmake", "--build", "build")
    binary = Path("build/shaders/sky.rmiss.spv")
    assert binary.read_bytes()[:4] == b"\x03\x02\x23\x07"
    assert struct.pack("<f", 4.0) in binary.read_bytes()
    assert "no work to do" in call("cmake", "--build", "build")
    edit_later("shaders/outer.glsl", "#define VALUE 3.5")
    assert "water" not in call("cmake", "--build", "build")
    assert struct.pack("<f", 7.0) in binary.read_bytes()


@pytest.mark.outside
def test_make_reads_an_awkward_target():
    require_programs("make")
    assert run("shaders/water.frag -o 'out $1 #2/a b.frag' --depfile a.d")[0] == 0
    edit(f"shaders/{AWKWARD}", "")
    write({"Makefile": "include a.d\n%.frag:\n\t@echo '$@'\n"})
    assert call("make", "-s", "out $1 #2/a b.frag") == "out $1 #2/a b.frag\n"


@pytest.mark.outside
@pytest.mark.parametrize("name", ["it's", "R&D", "a[1]", "a (2).glsl", "a:/b", "a\\ b", "é,+@!~"])
def test_make_follows_an_include_with_punctuation(name):
    require_programs("make")
    write({"Makefile": "out:\n\ttouch out\ninclude out.d\n", name: ""})
    write({"a.frag": fragment("1", f'#include "{name}"')})
    assert run("a.frag -o out --depfile out.d")[0] == 0
    assert "touch" not in call("make")
    edit(name, "")
    assert "touch" in call("make")
    os.unlink(name)
    assert "touch" in call("make")


@pytest.mark.parametrize("name", ["a;b", "a|b", "a%b", "a=b", "a&", "~a", "a(b)", "a*", "[a].frag"])
def test_a_name_that_make_would_misread_is_refused(name):
    write({name: "", "a.frag": fragment("1", f'#include "{name}"')})
    status, _, err = run("a.frag -o out --depfile out.d")
    assert status == 1 and f"cannot hold the name {name!r}" in err
    assert not {"out", "out.d"} & set(listing())


def test_each_output_has_its_own_rule_with_the_prelude_and_the_name_map():
    write(
        {
            "a.frag": fragment("1", '#include "x.glsl"'),
            "b.frag": fragment("1"),
            "x.glsl": "",
            "h": "",
        }
    )
    assert run("a.frag b.frag -o out --depfile all.d --host h --name-map n --source-map")[0] == 0
    assert read("all.d").replace(" \\\n ", "").splitlines() == [
        "out/a.frag: a.frag x.glsl h n",
        "out/b.frag: b.frag h n",
        "x.glsl:",
        "h:",
        "n:",
    ]


def test_a_linked_stage_depends_on_the_others():
    write({"shaders/water.vert": "#version 330\nvoid main() { gl_Position = vec4(1); }"})
    assert run("shaders/water.vert shaders/water.frag --link -o out --depfile all.d")[0] == 0
    rule = read("all.d").replace(" \\\n ", "").splitlines()[0]
    assert rule.startswith(
        "out/water.vert: shaders/water.vert shaders/water.frag shaders/outer.glsl"
    )


def test_a_failure_keeps_the_old_depfile():
    write({"b.frag": fragment("1")})
    line = "shaders/water.frag b.frag -o out --depfile all.d"
    run(line)
    before = read("all.d")
    write({f"shaders/{AWKWARD}": "#error broken"})
    assert run(line)[0] == 1 and read("all.d") == before
