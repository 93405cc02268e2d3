"""Maps are read back by the library that JavaScript's bundlers use."""

import json
import re
from pathlib import Path

import pytest

import glslopt
from glslopt.backends.source_map import source_map
from glslopt.tree.source import NO_SPAN, Source, Span
from tests.commands import call, fragment, listing, read, run, write
from tests.tools import CORPUS, WEB, require_npm_packages

MAIN = """#version 330
/* Copyright 🎨
   over two lines */
#include "my lib/light.glsl"
#define SET(x) color.x
uniform float gain;
out vec4 color;

void main() {
    color = vec4(0);
    if (gain > 11.0) {
        discard;
    } else if (gain > 12.0) {
        /* 🎨 */ color.g = light(gain);
    }
    do {
        SET(r) += light(color.r + 13.0);
    }
    while (color.r < 14.0);
}
"""
LIGHT = "\n\nfloat light(float x) {\n\treturn sin(x * 15.0);\n}\n"


@pytest.fixture(autouse=True)
def shaders(folder):
    write({"src/a.frag": MAIN, "src/my lib/light.glsl": LIGHT})


def origins(map_file, code, pieces):
    """Where each piece of the code came from: a file, a line from 1 and a column from 0."""
    require_npm_packages()
    heads = [code[: code.index(piece)].split("\n") for piece in pieces]
    places = [
        {"line": len(each), "column": len(each[-1].encode("utf-16-le")) // 2} for each in heads
    ]
    script = """const [library, file, places] = process.argv.slice(1);
        const { TraceMap, originalPositionFor } = require(library);
        const map = new TraceMap(require("fs").readFileSync(file, "utf8"));
        console.log(JSON.stringify(JSON.parse(places).map(at => originalPositionFor(map, at))));"""
    library = WEB / "node_modules" / "@jridgewell" / "trace-mapping"
    found = json.loads(call("node", "-e", script, library, map_file, json.dumps(places)))
    return [(each["source"], each["line"], each["column"]) for each in found]


@pytest.mark.outside
@pytest.mark.parametrize("options", ["-O0", "-O0 --minify"])
def test_statements_lead_back_through_includes_and_macros(options):
    assert run(f"src/a.frag -o out/a.frag --source-map {options}")[0] == 0
    main, light = "../src/a.frag", "../src/my%20lib/light.glsl"
    code = read("out/a.frag")
    green = re.search(r"color\.[gyt]", code)[0]
    found = origins("out/a.frag.map", code, ["15", "11", "discard", "12", green, "13"])
    assert found == [
        (light, 4, 1),
        (main, 11, 4),
        (main, 12, 8),
        (main, 13, 11),
        (main, 14, 17),
        (main, 17, 8),
    ]
    content = json.loads(read("out/a.frag.map"))
    assert dict(zip(content["sources"], content["sourcesContent"], strict=True)) == {
        main: MAIN,
        light: LIGHT,
    }


@pytest.mark.outside
@pytest.mark.parametrize("options", ["", "--minify"])
def test_optimized_statements_keep_their_lines(options):
    assert run(f"src/a.frag -o a.frag --source-map {options}")[0] == 0
    found = origins("a.frag.map", read("a.frag"), ["discard", "14"])
    assert found[0][:2] == ("src/a.frag", 12) and found[1][1] in (16, 17, 19)


def test_an_embedded_shader_gets_a_map_of_its_glsl():
    run("src/a.frag -o a.frag --source-map")
    assert run("src/a.frag -o all.js --format js --source-map")[0] == 0
    assert read("all.js.A_FRAG.map") == read("a.frag.map") and "all.js.map" not in listing()


def test_a_failure_leaves_no_map():
    Path("src/my lib/light.glsl").unlink()
    assert run("src/a.frag -o out/a.frag --source-map")[0] == 1 and listing("out") == []


@pytest.mark.outside
def test_large_steps_backwards_and_forwards():
    source = Source("far", "\n" * 70_000 + " " * 2_000 + "x")
    marks = [(0, Span(source, 72_000, 0)), (1, NO_SPAN), (40, Span(source, 3, 0))]
    code = "a" + " " * 39 + "b"
    write({"far.map": json.dumps(source_map(code, marks))})
    assert origins("far.map", code, "ab") == [("far", 70_001, 2_000), ("far", 4, 0)]


def test_nearly_every_statement_of_a_real_shader_is_mapped():
    result = glslopt.optimize(read(CORPUS / "pbr.frag"))
    lines = zip(
        result.code.split("\n"), glslopt.to_source_map(result)["mappings"].split(";"), strict=True
    )
    in_main = [mapping for line, mapping in lines if line.startswith("\t") and "=" in line]
    assert len(in_main) > 20 and sum(map(bool, in_main)) >= 0.95 * len(in_main)


@pytest.mark.outside
def test_the_members_of_a_block_lead_to_the_block_and_keep_their_conditions():
    block = "uniform Light {\n\tfloat gain;\n#ifdef FOG\n\tfloat near;\n\tfloat far;\n#endif\n};\n"
    write({"b.frag": fragment("gain", block)})
    assert run("b.frag -o c.frag --keep-ifdefs --source-map")[0] == 0
    assert block in read("c.frag")
    assert origins("c.frag.map", read("c.frag"), ["float far"]) == [("b.frag", 2, 0)]
