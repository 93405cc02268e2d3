"""One file that holds several stages under macros comes out as one such file."""

import json

import pytest

import glslopt
from glslopt.cli.main import main
from glslopt.verify import Agreement
from tests.tools import glslang_complaint

MACROS = {"VERTEX": "vert", "FRAGMENT": "frag"}
SOURCE = """#pragma parameter CURVE "Screen curve" 0.5 0.0 1.0 0.05
#if __VERSION__ >= 130
#define PASS_OUT out
#define PASS_IN in
#define SAMPLE texture
#else
#define PASS_OUT varying
#define PASS_IN varying
#define SAMPLE texture2D
#endif
#if defined(VERTEX)
attribute vec4 VertexCoord;
PASS_OUT vec2 place;
PASS_OUT float spare;
void main() { gl_Position = VertexCoord; place = VertexCoord.xy * 1.0; spare = sin(place.x); }
#elif defined(FRAGMENT)
#ifdef PARAMETER_UNIFORM
uniform float CURVE;
#else
#define CURVE 0.5
#endif
uniform sampler2D Texture;
PASS_IN vec2 place;
void main() { gl_FragColor = SAMPLE(Texture, place * CURVE); }
#endif
"""


@pytest.mark.outside
@pytest.mark.parametrize("more", [{}, {"link": True}, {"link": True, "rename_interface": True}])
def test_each_stage_is_valid_and_verified_under_each_setting(more):
    result = glslopt.optimize(SOURCE, stage_macros=MACROS, keep_ifdefs=True, verify=True, **more)
    assert isinstance(result.verdict, Agreement) and result.verdict.settings > 1
    assert not result.diagnostics and not result.verdict.gaps
    assert result.code.startswith(SOURCE.partition("\n")[0]) and result.code.count("#pragma") == 1
    assert ("sin(" in result.code) == (not more)
    assert "uniform float CURVE;" in result.code
    for version in (110, 130):
        for macro, stage in MACROS.items():
            text = f"#version {version}\n#define {macro}\n#define PARAMETER_UNIFORM\n{result.code}"
            assert glslang_complaint(text, stage) is None


def test_the_command_line_gives_one_file_with_its_reflection_stats_and_map(tmp_path, capsys):
    (tmp_path / "crt.glsl").write_text(f"#version 120\n{SOURCE}")
    words = [str(tmp_path / "crt.glsl"), "--stage-macros", "VERTEX=vert,FRAGMENT=frag", "--link"]
    assert main([*words, "-o", str(tmp_path / "out.glsl"), "--source-map", "--stats"]) == 0
    lines = (tmp_path / "out.glsl").read_text().splitlines()
    assert [line for line in lines if line.startswith("#") and "pragma" not in line] == [
        *("#version 120", "#if defined(VERTEX)", "#elif defined(FRAGMENT)", "#endif")
    ]
    mapped = json.loads((tmp_path / "out.glsl.map").read_text())["mappings"].split(";")
    assert mapped[next(at for at, line in enumerate(lines) if "gl_FragColor" in line)]
    assert "VaryingPruner" in capsys.readouterr().err
    assert main([*words, "--emit", "reflect"]) == 0
    assert json.loads(capsys.readouterr().out).keys() == {"vert", "frag"}


def test_link_gives_the_stages_apart():
    stages = glslopt.link(SOURCE, stage_macros=MACROS)
    assert "gl_Position" in stages["vert"].code and "gl_Position" not in stages["frag"].code
