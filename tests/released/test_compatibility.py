"""What was written against the last release, or stored by it, still works.

`glow.glslb` and `names.json` are that release's output for `glow.frag`.
"""

import json
import operator
import shutil
from pathlib import Path

import numpy as np
import pytest

import glslopt
import glslopt.backends.bytecode
import glslopt.interpreter
import glslopt.testing
from glslopt.cli.main import main
from tests.released.surface import parameters, printed

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text())
KEYWORDS = {
    "name": "a.frag",
    "stage": "frag",
    "defines": {"A": 1, "B": None},
    "include_dirs": ["."],
    "glsl_version": 330,
    "vulkan": False,
    "webgl": False,
    "host": None,
    "prelude": "uniform float time;",
    "keep_ifdefs": True,
    "keep_macros": ["C"],
    "stage_macros": {},
    "level": 2,
    "fast_math": True,
    "passes": None,
    "keep": ["fog"],
    "keep_interface": False,
    "uniforms": {"fog": 0.5},
    "minify": True,
    "rename_interface": False,
    "name_map": None,
    "verify": False,
    "link": False,
}


def accepts_the_same_calls(old, new):
    (before, _, named_before), (after, _, named_after) = old.partition("*"), new.partition("*")
    before, after = before.split(), after.split()
    kept = [word.rstrip("=") for word in after[: len(before)]] == [w.rstrip("=") for w in before]
    olds, news = before + named_before.split(), after + named_after.split()
    stay = all(word in news or f"{word}=" in news for word in olds)
    return kept and stay and all(word in olds or word[-1] == "=" or "*" in word for word in news)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a b=", "a b= c= * d=", True),
        ("a b=", "a c= b=", False),
        ("a b=", "a b", False),
        ("a * b=", "a * c=", False),
    ],
)
def test_the_comparison_of_arguments(old, new, expected):
    assert accepts_the_same_calls(old, new) == expected


def test_every_public_name_takes_the_same_arguments():
    broken = {}
    for path, old in RELEASED["names"].items():
        thing = operator.attrgetter(path.removeprefix("glslopt."))(glslopt)
        if old and not accepts_the_same_calls(old, parameters(thing)):
            broken[path] = old, parameters(thing)
    assert broken == {}


def test_every_keyword_is_taken():
    source = "uniform float fog; void main() { gl_FragColor = vec4(fog * time); }"
    assert "time" in glslopt.optimize(source, **KEYWORDS).code


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_flag_is_there(command):
    words = printed(*command.split(), "--help").replace("[", " ").replace("]", " ").split()
    assert set(RELEASED["flags"][command].split()) <= set(words)


def test_every_pass_can_be_named():
    assert set(RELEASED["passes"].split()) <= set(printed("passes").split())


def test_a_bytecode_file_gives_the_same_results():
    inputs = ["glow_color=1,0.5,0.25", "ring_count=3", "position=3,4"]
    words = [word for each in inputs for word in ("--set", each)]
    [outputs] = json.loads(printed("run", str(HERE / "glow.glslb"), *words))
    glow = 0.25 / 6 + 0.25 / 5 + 0.25 / 4
    np.testing.assert_allclose(outputs["color"], [glow, glow / 2, glow / 4, 0.3], rtol=1e-6)


def test_a_name_map_gives_the_same_names(tmp_path):
    names = shutil.copy(HERE / "names.json", tmp_path)
    output = tmp_path / "out.frag"
    assert main([str(HERE / "glow.frag"), "--name-map", str(names), "-o", str(output)]) == 0
    stored = json.loads((HERE / "names.json").read_text())
    assert json.loads(Path(names).read_text()) == stored
    assert f"uniform vec3 {stored['names']['glow_color']};" in output.read_text()
