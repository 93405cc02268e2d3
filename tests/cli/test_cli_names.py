import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from glslopt.driver.batch import naming
from tests.commands import GLSLOPT, fragment, listing, read, run, write


@pytest.fixture(autouse=True)
def shaders(folder):
    write(
        {
            "in/a.frag": fragment("gain * tint, tint", "uniform float gain; uniform vec2 tint;"),
            "in/b.frag": fragment("tint, size", "uniform ivec2 size; uniform vec2 tint;"),
        }
    )


def names():
    return json.loads(read("names.json"))["names"]


def declared(path, type_):
    return re.search(rf"uniform {type_} (\w+)", read(path))[1]


@pytest.mark.parametrize("option", ["--rename-interface", "--name-map names.json"])
def test_a_name_is_the_same_in_every_file_and_names_nothing_else(option):
    assert run(f"in -o out {option}") == (0, "", "")
    tint = declared("out/a.frag", "vec2")
    assert tint == declared("out/b.frag", "vec2") and len(tint) == 1
    assert len({tint, declared("out/a.frag", "float"), declared("out/b.frag", "ivec2")}) == 3


def test_the_order_of_the_inputs_does_not_matter():
    run("in/a.frag in/b.frag -o one --rename-interface")
    run("in/b.frag in/a.frag -o two --rename-interface")
    assert read("one/a.frag") == read("two/a.frag") and read("one/b.frag") == read("two/b.frag")


def test_names_last_between_builds():
    _, first, _ = run("in/b.frag --name-map names.json")
    before = names()
    assert before.keys() == {"color", "size", "tint"}
    run("in -o out --name-map names.json")
    assert names().items() > before.items() and names()["gain"] == declared("out/a.frag", "float")
    assert read("out/b.frag") == first
    run("in/b.frag --name-map names.json")
    assert "gain" in names()


def test_a_map_that_gains_nothing_is_left_alone():
    run("in -o out --name-map names.json")
    os.utime("names.json", (1, 1))
    run("in -o out --name-map names.json")
    assert Path("names.json").stat().st_mtime == 1


def test_a_name_that_one_shader_must_keep_stays_in_the_others():
    write({"in/c.frag": fragment("tint, tint", "#pragma anything tint\nuniform vec2 tint;")})
    assert run("in -o out --name-map names.json")[0] == 0
    assert {declared(f"out/{each}.frag", "vec2") for each in "abc"} == {names()["tint"]} == {"tint"}


def test_names_that_the_survey_misses_are_still_shared(monkeypatch):
    survey = naming._survey
    monkeypatch.setattr(
        naming, "_survey", lambda task: naming.evolve(survey(task), surveys_names=False)
    )
    assert run("in -o out --name-map names.json")[0] == 0
    assert declared("out/a.frag", "vec2") == declared("out/b.frag", "vec2") == names()["tint"]
    assert declared("out/b.frag", "ivec2") == names()["size"]


def test_reflection_uses_the_same_names():
    write({"names.json": '{"version": 1, "names": {"tint": "Q9"}}'})
    assert '"Q9"' in run("in/a.frag --name-map names.json --emit reflect")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 1, "names": {"tint": "a"', "names.json is damaged: it is not JSON"),
        ("", "names.json is damaged"),
        ('{"version": 1, "names": {"tint": "if"}}', "not a name that GLSL allows"),
        ('{"version": 1, "names": {"tint": "a", "gain": "a"}}', "both become 'a'"),
        ('{"version": 99, "names": {}}', "has version 99"),
        ('{"version": 1, "names": {"gain": "size"}}', "'size' has to stay"),
    ],
)
def test_a_map_that_cannot_be_used_is_an_error_and_stays_as_it_is(text, message):
    write({"names.json": text})
    status, _, err = run("in -o out --name-map names.json --keep size")
    assert status == 1 and message in err and len(err.splitlines()) == 1
    assert read("names.json") == text and listing("out") == []


def test_no_shader_is_written_when_the_map_cannot_be():
    status, _, err = run("in -o out --name-map in/a.frag/names.json")
    assert status == 1 and "names.json" in err and listing("out") == []


def test_runs_side_by_side_share_one_map():
    write({f"{n}.frag": fragment(f"own{n}", f"uniform float own{n};") for n in range(4)})
    runs = [
        subprocess.Popen([*GLSLOPT, f"{n}.frag", "-o", f"{n}.out", "-O1", "--name-map=names.json"])
        for n in range(4)
    ]
    assert [each.wait() for each in runs] == [0] * 4
    assert [declared(f"{n}.out", "float") for n in range(4)] == [
        names()[f"own{n}"] for n in range(4)
    ]
    assert len(set(names().values())) == 5


def test_workers_and_the_hash_seed_change_nothing():
    padding = "// enough text to be worth a worker\n" * 100
    for n in range(6):
        write(
            {
                f"in/{n}.frag": fragment(
                    f"u{n} + u{n + 1}", f"{padding}uniform float u{n}, u{n + 1};"
                )
            }
        )
    for jobs in "13":
        options = ["-j", jobs, "--name-map", f"{jobs}/names.json", "--source-map"]
        environment = {**os.environ, "PYTHONHASHSEED": jobs}
        subprocess.run([*GLSLOPT, "in", "-o", jobs, *options], check=True, env=environment)
    assert len(listing("1")) == 17
    assert {n: read(f"1/{n}") for n in listing("1")} == {n: read(f"3/{n}") for n in listing("3")}
