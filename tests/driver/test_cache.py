import os
import subprocess
from pathlib import Path

import pytest

import glslopt
from glslopt.driver.batch import cache, runner
from tests.commands import GLSLOPT, fragment, listing, read, run, write

LINE = "src/a.frag -I first -I second --host host.glsl --cache-dir cache"


@pytest.fixture(autouse=True)
def performed(folder, monkeypatch):
    """The names of the programs that were really optimized."""
    write(
        {
            "src/a.frag": fragment("VALUE * given", '#include "value.glsl"'),
            "second/value.glsl": "#define VALUE 2.0",
            "host.glsl": "uniform float given;",
        }
    )
    names, perform = [], runner.perform

    def counted(task):
        names.extend([task.name] * (not task.surveys_names))
        return perform(task)

    monkeypatch.setattr(runner, "perform", counted)
    return names


@pytest.mark.parametrize(
    "options",
    ["", "--minify --stats", "--emit bytecode", "--source-map --depfile out/a.d", "--verify"],
)
def test_a_hit_gives_all_that_the_miss_gave(performed, options):
    warned = "#extension GL_NOT_known : enable\n// Copyright Zoë\n"
    write({"src/a.frag": fragment("VALUE", f'{warned}#include "value.glsl"')})
    runs = []
    for _ in range(2):
        runs.append([run(f"{LINE} -o out/a.frag {options}")])
        for path in sorted(Path("out").iterdir()):
            runs[-1].append(path.read_bytes())
            path.unlink()
    assert runs[0] == runs[1] and runs[0][0][0] == 0 and len(performed) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"src/a.frag": fragment("3.0 * given")},
        {"second/value.glsl": "#define VALUE 3.0"},
        {"first/value.glsl": "#define VALUE 3.0"},
        {"src/value.glsl": "#define VALUE 3.0"},
        {"host.glsl": "uniform int other;"},
    ],
    ids=["source", "include", "earlier folder", "own folder", "prelude"],
)
def test_any_change_to_what_was_read_is_a_miss(change):
    before = run(LINE)
    write(change)
    assert before[0] == 0 and before != run(LINE) == run(LINE.removesuffix("--cache-dir cache"))


def test_an_include_that_is_gone_is_an_error():
    run(LINE)
    Path("second/value.glsl").unlink()
    assert "cannot find" in run(LINE)[2]


def test_a_copy_in_place_of_a_link_is_a_miss():
    once = "#pragma once\nfloat one() { return 1.0; }"
    write(
        {
            "src/a.frag": fragment("one()", '#include "x.glsl"\n#include "y.glsl"'),
            "src/x.glsl": once,
        }
    )
    Path("src/y.glsl").symlink_to("x.glsl")
    assert run(LINE)[0] == 0
    Path("src/y.glsl").unlink()
    write({"src/y.glsl": once})
    assert run(LINE)[0] == 1


def test_options_and_our_version_are_in_the_key(performed, monkeypatch):
    options = ["", "-O1", "-D A=1", "-D A=2", "--keep x", "--minify", "--fast-math", "--emit ast"]
    for each in options * 2:
        assert run(f"{LINE} {each}")[0] == 0
    assert len(performed) == len(options)
    monkeypatch.setattr(cache, "__version__", "99.0")
    run(LINE)
    assert len(performed) == len(options) + 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-20],
        lambda data: data.replace(b"2.0", b"7.0"),
        lambda data: b"\xff" * 99,
        lambda data: cache.digest("[]").encode() + b"\n[]",
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(performed, damage):
    expected = run(LINE)
    [entry] = [Path("cache", name) for name in listing("cache")]
    entry.write_bytes(damage(entry.read_bytes()))
    assert run(LINE) == run(LINE) == expected and len(performed) == 2


def test_a_cache_that_cannot_be_written_is_only_a_warning():
    write({"cache": "a file"})
    status, out, err = run(LINE)
    assert status == 0 and "2.0" in out and "warning: cannot write to the cache in cache" in err


def test_a_new_name_in_one_shader_leaves_the_others_cached(performed):
    write({"in/a.frag": fragment("x", "uniform float x;"), "in/b.frag": fragment("1")})
    line = "in -o out --name-map names.json --cache-dir cache"
    run(line)
    write({"in/b.frag": fragment("y", "uniform float y;")})
    run(line)
    assert performed == ["in/a.frag", "in/b.frag", "in/b.frag"]
    write({"names.json": '{"version": 1, "names": {"x": "Q9"}}'})
    run(line)
    assert "Q9" in read("out/a.frag")


def test_runs_side_by_side_share_a_cache(performed):
    write({f"in/{n}.frag": fragment(n) for n in range(20)})
    runs = [subprocess.Popen([*GLSLOPT, "in", "-o", out, "--cache-dir", "cache"]) for out in "abc"]
    assert [each.wait() for each in runs] == [0] * 3
    assert run("in -o d --cache-dir cache")[0] == 0
    assert not performed and len(listing("cache")) == 20
    assert len({tuple(read(f"{out}/{n}.frag") for n in range(20)) for out in "abcd"}) == 1


def test_the_entries_that_were_used_least_recently_go_first(tmp_path):
    def run(*numbers, megabytes=1):
        sources = [f"void main() {{ gl_FragColor = vec4({n}.0); }}" for n in numbers]
        glslopt.optimize_many(sources, cache_dir=tmp_path, cache_size=megabytes)
        kept = [path.read_text() for path in tmp_path.glob("??/*")]
        return {n for n in range(10) if any(f"vec4({n}.0)" in text for text in kept)}

    (tmp_path / "notes.txt").write_text("mine" * 1000)
    assert run(1, 2, 3, 4) == {1, 2, 3, 4}
    for path in tmp_path.glob("??/*"):
        os.utime(path, (1, 1))
    run(1)
    assert run(5, megabytes=path.stat().st_size * 3.2e-6) == {1, 5}
    assert (tmp_path / "notes.txt").exists()
