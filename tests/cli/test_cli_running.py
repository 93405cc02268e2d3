"""`glslopt run`, `glslopt render` and `--emit asm|bytecode`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glslopt.cli.main import main

SCALE = """#version 330
uniform mat2 turn;
uniform bool negate;
in vec2 p;
out vec2 color;
float half_of(float x, out int sign_) { sign_ = int(sign(x)); return x / 2; }
void main() { color = turn * (negate ? -p : p) / p.x; }
"""
PICTURE = """#version 330
uniform sampler2D picture;
in vec2 uv;
out vec4 color;
void main() { color = texture(picture, uv); }
"""


@pytest.fixture
def glslopt(folder, capsys):
    """Runs a command among the files given, and gives its status, output and messages."""
    Path("scale.frag").write_text(SCALE)
    Path("picture.frag").write_text(PICTURE)

    def run(command, **files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)
        try:
            status = main(command.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_cases_override_what_is_set(glslopt):
    cases = json.dumps([{"p": [1, 0.1]}, {"p": [1, 2], "negate": 0}, {"p": [0, 1]}])
    command = "run scale.frag --inputs c.json --set turn=1,0,0,1 --set negate=true"
    status, out, err = glslopt(command, c_json=cases)
    assert status == 0
    assert [case["color"] for case in json.loads(out)] == [[-1, -0.1], [1, 2], ["NaN", "-Infinity"]]
    assert "scale.frag:7:" in err
    assert "warning: a float is divided by zero" in err


def test_a_function(glslopt):
    status, out, _ = glslopt("run scale.frag --function half_of --set x=-3")
    assert (status, json.loads(out)) == (0, [{"result": -1.5, "sign_": -1}])


def test_a_dispatch_and_its_prints(glslopt):
    source = """#version 450
        #extension GL_EXT_debug_printf : enable
        layout(local_size_x = 2) in;
        buffer B { uint total; };
        void main() { if (atomicAdd(total, 1u) == 11u) debugPrintfEXT("last\\n"); }"""
    status, out, err = glslopt("run a.comp --groups 3,2", a_comp=source)
    assert (status, json.loads(out), err) == (0, [{"total": 12}], "last\n")


def test_emitted_vertices(glslopt):
    source = """#version 330
        layout(points) in; layout(points, max_vertices = 2) out; out mat2 m;
        void main() { m = mat2(3); EmitVertex(); }"""
    [case] = json.loads(glslopt("run a.geom", a_geom=source)[1])
    assert (case["m"], case["#vertices"]) == ([[3, 0, 0, 3]], 1)


def test_bytecode_runs_as_its_source_does(glslopt):
    assert glslopt("scale.frag --emit bytecode -o scale.bc")[0] == 0
    values = "--set p=2,3 --set turn=1,2,3,4"
    assert glslopt(f"run scale.bc {values}") == (0, '[{"color": [5.5, 8.0]}]\n', "")
    assert "product    2" in glslopt("scale.frag --emit asm")[1]
    Path("scale.bc").write_bytes(Path("scale.bc").read_bytes()[:-9])
    assert glslopt("run scale.bc") == (1, "", "scale.bc: error: the bytecode file is truncated\n")


def test_a_picture_comes_out_as_it_went_in(glslopt):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 8, 4), np.uint8)
    Image.fromarray(pixels).save("in.png")
    assert glslopt("picture.frag --emit bytecode -o picture.bc")[0] == 0
    for file in ("picture.frag", "picture.bc"):
        command = f"render {file} -o out.png --size 8x4 --texture picture=in.png"
        assert glslopt(command) == (0, "", "")
        assert np.array_equal(Image.open("out.png"), pixels)


ENDLESS = {"a_frag": "void main() {\n  for (;;) gl_FragColor += 1.0;\n}"}


@pytest.mark.parametrize(
    ("command", "files", "status", "message"),
    [
        ("run scale.frag --set trun=1", {}, 1, "the shader takes: mat2 turn, bool negate, vec2 p"),
        ("run scale.frag --set p", {}, 2, "expected a name, '=' and a value"),
        ("run scale.frag --set p=one", {}, 2, "expected numbers"),
        ("run scale.frag --inputs c.json", {"c_json": "[{"}, 1, "c.json is not JSON"),
        ("run scale.frag --inputs c.json", {"c_json": "{}"}, 1, "a list of cases"),
        ("run scale.frag --inputs c.json", {"c_json": '[{}, {"p": null}]'}, 1, "in case 2"),
        ("run scale.frag --function half_of", {}, 1, "needs a value for 'x'"),
        ("run scale.frag --groups 2", {}, 1, "only a compute shader"),
        ("run missing.frag", {}, 1, "missing.frag: error:"),
        ("run a.frag", {"a_frag": "void main() { x; }"}, 1, "a.frag:1:15: error:"),
        ("run a.frag --step-limit 99", ENDLESS, 1, "a.frag:2:3: error: still running"),
        ("render a.frag -o out.png --step-limit 99", ENDLESS, 1, "a.frag:2:3: error: still"),
        ("render a.vert -o out.png", {"a_vert": "void main() {}"}, 1, "only a fragment shader"),
        ("render scale.frag -o out.png --size 0x4", {}, 2, "expected a size"),
        ("render scale.frag -o out.png --show depth", {}, 1, "its outputs are: color"),
        ("render scale.frag -o out.png --set negate=0,1", {}, 1, "a picture takes one value"),
        ("render picture.frag -o out.png --texture t=in.png", {}, 1, "the shader has: picture"),
        ("render picture.frag -o out.png --texture picture=scale.frag", {}, 1, "cannot read"),
    ],
)
def test_a_failure_says_why_and_writes_nothing(glslopt, command, files, status, message):
    outcome = glslopt(command, **files)
    assert outcome[:2] == (status, "")
    assert message in outcome[2]
    assert not Path("out.png").exists()


def test_numpy_is_loaded_only_with_the_interpreter():
    script = (
        "import sys, glslopt; glslopt.optimize('void main() {}'); print('numpy' in sys.modules);"
        "glslopt.Interpreter; print('numpy' in sys.modules, 'PIL' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False", "True", "False"]
