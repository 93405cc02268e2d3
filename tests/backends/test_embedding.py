import json
import runpy
import sys

import pytest

import glslopt
from tests.commands import call, fragment, listing, read, run, write
from tests.tools import recipe, require_programs

TEXTS = [
    "",
    "\n",
    '"quotes" and \'single\' and """ three, and one at the end: "',
    "back\\slash \\n \\\n \\u0041 \\x41 at the end \\",
    "`ticks` ${alert(1)} $${x} \\${y} {braces} {0} %s",
    "trigraphs ??/\n??= ???! ??' and ?",
    "\x001 \x7f \x1b[0m \r\n \r \t tab \x0c\x85",
    "é1 \xffF ☃ \u2028\u2029 \ufeff \u202e 🎨",
    '</script> <!-- */ /* // r#"raw"# \n#endif\n   leading and trailing  \n\n',
    "?" * 2_500 + "\\é" * 9_000,
]
NAMES = {"time": "a", "Time": "b", "class": "c", "type": "d"}


@pytest.fixture(autouse=True)
def shaders(folder):
    write(
        {
            "in/glow.frag": fragment("time", "uniform float time;"),
            "in/2d/flat shade.frag": fragment("time * gain", "uniform float time, gain;"),
        }
    )


def from_c(text, constants, compiler=("gcc", "-std=c99")):
    require_programs(compiler[0])
    shown = "".join([f"show({name}, sizeof {name} - 1);" for name in constants])
    program = f"""#include <stdio.h>
        #include "made.h"
        #include "made.h"
        static void show(const char *text, size_t size) {{
            while (size--) printf("%02x", (unsigned char) *text++);
            puts("");
        }}
        int main(void) {{ {shown} return 0; }}"""
    write({"made.h": text, "main.c": program})
    call(*compiler, "-Wall", "-Wextra", "-Werror", "main.c", "-o", "main")
    return [bytes.fromhex(line) for line in call("./main").splitlines()]


def from_cpp(text, constants):
    return from_c(text, constants, ("g++", "-std=c++11"))


def from_js(text, constants):
    require_programs("node")
    shown = (
        f'for (const n of {json.dumps(constants)}) console.log(Buffer.from(m[n]).toString("hex"))'
    )
    write({"made.mjs": text, "main.mjs": f'import * as m from "./made.mjs"; {shown}'})
    return [bytes.fromhex(line) for line in call("node", "main.mjs").splitlines()]


def from_rust(text, constants):
    require_programs("rustc")
    shown = 'for byte in text.bytes() { print!("{:02x}", byte); } println!();'
    program = (
        f"mod made; use made::*; fn main() {{ for text in [{', '.join(constants)}] {{ {shown} }} }}"
    )
    write({"made.rs": text, "main.rs": program})
    call("rustc", "--edition=2021", "-Dwarnings", "main.rs")
    return [bytes.fromhex(line) for line in call("./main").splitlines()]


def from_python(text, constants):
    write({"made.py": text})
    call(sys.executable, "-Werror", "made.py")
    values = runpy.run_path("made.py")
    return [values[name].encode() for name in constants]


@pytest.mark.parametrize(
    ("language", "values_of"),
    [
        pytest.param("c", from_c, marks=pytest.mark.outside),
        pytest.param("c", from_cpp, marks=pytest.mark.outside),
        pytest.param("js", from_js, marks=pytest.mark.outside),
        pytest.param("rust", from_rust, marks=pytest.mark.outside),
        ("python", from_python),
    ],
)
def test_any_text_survives(language, values_of):
    shaders = {f"t{number}": text for number, text in enumerate(TEXTS)} | {"latin": "Zo\udceb"}
    made = glslopt.embed(shaders, language, NAMES)
    assert made.isascii()
    constants = [*map(str.upper, shaders), *[f"NAME_{name}" for name in NAMES]]
    latin = b"Zo\xeb" if language == "c" else "Zo\ufffd".encode()
    assert values_of(made, constants) == [*map(str.encode, TEXTS), latin, b"a", b"b", b"c", b"d"]


def test_a_module_can_stand_inside_a_page():
    made = glslopt.embed({"a": "</script><!--"}, "js")
    assert "</" not in made and "<!" not in made


@pytest.mark.parametrize(
    ("title", "constant"),
    [
        ("fx/glow.frag", "FX_GLOW_FRAG"),
        ("2d.vert", "SHADER_2D_VERT"),
        ("-", "SHADER"),
        ("水.fs", "U6C34_FS"),
    ],
)
def test_a_constant_is_named_after_its_file(title, constant):
    assert f'{constant} = "x"' in glslopt.embed({title: "x"}, "python").splitlines()


def test_several_inputs_go_into_one_file_with_their_names():
    assert run("in -o text --rename-interface")[0] == 0
    assert run("in -o made.py --rename-interface --format python") == (0, "", "")
    made = runpy.run_path("made.py")
    assert made["GLOW_FRAG"] == read("text/glow.frag")
    assert made["SHADER_2D_FLAT_SHADE_FRAG"] == read("text/2d/flat shade.frag")
    assert f"uniform float {made['NAME_time']};" in made["GLOW_FRAG"] and "NAME_gain" in made
    assert run("in --rename-interface --format python")[1] == read("made.py")


@pytest.mark.parametrize(
    ("language", "files"),
    [
        ("c", ["2d/flat shade.frag.h", "glow.frag.h"]),
        ("python", ["2d/flat shade_frag.py", "glow_frag.py"]),
    ],
)
def test_a_folder_gets_a_file_for_each_input(language, files):
    assert run(f"in -o out --format {language}")[0] == 0
    assert listing("out") == files and "FLAT" not in read(f"out/{files[1]}")


def test_a_source_with_two_stages_gives_two_constants():
    vertex = "#pragma shader_stage(vertex)\nvoid main() { gl_Position = vec4(1); }\n"
    rest = "#pragma shader_stage(fragment)\nout vec4 color; void main() { color = vec4(1); }\n"
    write({"both.glsl": f"#version 330\n{vertex}{rest}"})
    assert run("both.glsl --format python -o made.py")[0] == 0
    made = runpy.run_path("made.py")
    assert "gl_Position" in made["BOTH_VERT"] and "color" in made["BOTH_FRAG"]
    assert "needs -o FOLDER/" in run("both.glsl -o one.glsl")[2]
    write({"both.frag": fragment("1")})
    assert "two outputs would both be written" in run("both.glsl both.frag -o out")[2]


def test_one_bad_input_leaves_a_shared_file_as_it_was():
    write({"in/bad.frag": fragment("missing"), "made.h": "old"})
    assert run("in -o made.h --format c")[0] == 1 and read("made.h") == "old"


def test_two_files_cannot_share_a_constant():
    write({"in/2d/flat-shade.frag": fragment("1")})
    status, _, err = run("in --format js")
    assert status == 1 and "would both be SHADER_2D_FLAT_SHADE_FRAG" in err


def test_the_python_recipe():
    write({"glow.frag": read("in/glow.frag")})
    exec(recipe("embedding.md", "From Python", "python"), {})
    name = glslopt.NameMap.load("names.json").names["time"]
    assert f'NAME_time[] = "{name}";' in read("glow.h")
    assert json.loads(read("glow.map"))["sources"] == ["glow.frag"]


def test_an_unused_name_has_a_constant_only_when_the_interface_is_kept():
    write({"a.frag": fragment("1", "uniform float spare;")})
    line = "a.frag --format c --rename-interface"
    assert "NAME_spare" not in run(line)[1] and "NAME_spare" in run(f"{line} --keep-interface")[1]
