import re

import pytest
from attrs import evolve

import glslopt
from glslopt.driver.building import build
from glslopt.driver.verification import verify_program
from glslopt.frontend.options import ParseOptions
from glslopt.options import Goals, SourceText
from glslopt.testing.properties import QUICK
from glslopt.tree.validator import validate
from glslopt.verify import Agreement

OPEN = "GL_EXT_shadow_samplers"  # only the driver knows whether it is defined


def link(stages, verify=True, reading=ParseOptions(), **goals):  # noqa: B008
    """The code of each stage on one line. The tree is checked after each pass."""
    sources = [
        SourceText(text, evolve(reading, name=f"p.{stage}")) for stage, text in stages.items()
    ]
    built = build(sources, Goals(**goals), [lambda step, before, after: validate(after)])
    results = [result for each in built for result in each]
    if verify:
        assert isinstance(verify_program(results, reading, QUICK), Agreement)
    return {result.stage: " ".join(result.code.split()) for result in results}


def pair(outputs, stores, inputs, color, version="330"):
    """`inputs` of None mirrors the outputs."""
    inputs = re.sub(r"\bout\b", "in", outputs) if inputs is None else inputs
    head = f"#version {version}\n" + "precision mediump float;\n" * ("es" in version)
    return {
        "vert": f"{head}in vec4 p; uniform float k;\n{outputs}\n"
        f"void main() {{ gl_Position = p;\n{stores}\n}}",
        "frag": f"{head}out vec4 color;\n{inputs}\nvoid main() {{\ncolor = vec4({color});\n}}",
    }


def varyings(code, word="out"):
    return re.findall(rf"\b{word} (?:\w+p )?(\w+ \w+)", code.replace("out vec4 color", ""))


@pytest.mark.parametrize(
    ("outputs", "stores", "color", "expected"),
    [
        ("out float a, b;", "a = p.x; b = sin(p.y);", "a", ["float a"]),
        ("out float a, b;", "b = sin(p.y); a = b * k;", "a", ["float a"]),
        ("out mat2 a; out float b[2];", "a = mat2(p); b[0] = b[1] = k;", "1", []),
        ("out float a;", "a = k;", "false ? a : 1.0", []),
        ("out vec4 a;", "a = p * k;", "a.w, a.yy, 1", ["vec2 a"]),
        ("out vec4 a;", "a.xy = p.zw; a.zw = p.xy; a.yz *= k;", "a.z", ["float a"]),
        ("out vec4 a;", "a = p; a.yz *= mat2(p);", "a.yz, 0, 1", ["vec2 a"]),
        ("out vec4 a;", "a = p; a[int(k) & 3] = 1.0;", "a.x", ["vec4 a"]),
        ("out vec4 a;", "a = vec4(p.xy, 0, 1);", "a", ["vec2 a"]),
        ("flat out int a;", "a = 3;", "a", []),
        ("out vec2 a; const float c = 0.123456;", "a = vec2(c, k * c);", "a, a", ["float a"]),
        ("out float a;", "a = 1.0; if (k > 0.5) a = 2.0;", "a", ["float a"]),
        ("out float a;", "a = 1.0; a += p.x;", "a", ["float a"]),
        ("out vec2 a, b;", "a = p.xy * k; b = p.xy * k;", "a, b", ["vec2 a"]),
        ("out vec2 a, b;", "a = p.xy * k; b = a;", "a, b", ["vec2 a"]),
        ("out vec2 a; out vec3 b;", "a = p.zy; b = p.xyz;", "a, b.xz + b.y", ["vec3 b"]),
        ("out vec2 a; out vec3 b;", "a = p.zy * k; b = vec3(k, a);", "a, b.xz + b.y", ["vec3 b"]),
        ("out float a; flat out float b;", "a = b = p.x;", "a, b, 0, 0", ["float a", "float b"]),
        ("out float a; centroid out float b;", "a = k; b = k;", "a * b", ["float a", "float b"]),
        (
            "out float a, b;",
            "float t = k; a = t; t += p.x; b = t;",
            "a * b",
            ["float a", "float b"],
        ),
    ],
)
def test_what_passes_between_the_stages(outputs, stores, color, expected):
    code = link(pair(outputs, stores, None, color))
    found = varyings(re.sub(r"(float|vec\d) (\w), ", r"\1 \2; out \1 ", code["vert"]))
    assert found == expected


def test_the_work_behind_an_unread_output_goes_with_it():
    code = link(pair("out float a, b;", "a = p.x; b = sin(k);", "in float a;", "a"))
    assert "sin" not in code["vert"] and "uniform" not in code["vert"]


@pytest.mark.parametrize(
    ("outputs", "stores", "color", "declared", "has_sine"),
    [
        ("out float a[3];", "a[0] = sin(k); a[1] = k; a[2] = sin(p.x);", "a[1]", "a[2];", False),
        ("out float a[2];", "a[0] = k; a[1] = sin(k);", "a[int(a[0]) & 1]", "a[2];", True),
        ("out float a[2];", "a[0] = k; a[1] = sin(k);", "a[0] * a.length()", "a[1];", False),
        ("out float a[2];", "a[0] = k; a[1] = k; a[int(k) & 1] = sin(k);", "a[0]", "a[2];", True),
        ("out mat2 a;", "a[0] = p.xy; a[1] = p.zw; a[0].y = sin(k);", "a[1].x", "mat2 a;", False),
        ("struct S { float x, y; }; out S a;", "a.x = k; a.y = sin(k);", "a.x", "S a;", False),
    ],
)
def test_unread_parts_are_not_computed(outputs, stores, color, declared, has_sine):
    code = link(pair(outputs, stores, None, color))
    assert declared in code["vert"] and declared in code["frag"]
    assert ("sin" in code["vert"]) == has_sine


def test_every_element_that_an_unrolled_loop_reads_stays():
    inputs = """in float a[3]; float f() { float s = 0.0;
        for (int i = 0; i < 2; i++) s += a[i] * exp2(float(i)); return s; }"""
    stores = "a[0] = p.x; a[1] = p.y; a[2] = p.z;"
    assert "a[2];" in link(pair("out float a[3];", stores, inputs, "f()"))["frag"]


def test_an_array_is_trimmed_within_each_vertex():
    stages = pair("out float a[2];", "a[0] = k; a[1] = p.x;", "in float d;", "d", "430")
    stages["geom"] = """#version 430
        layout(lines) in; layout(points, max_vertices = 1) out; in float a[][2]; out float d;
        void main() { d = a[1][0]; EmitVertex(); }"""
    assert "in float a[][1];" in link(stages)["geom"]


def test_the_effects_in_an_unread_store_stay():
    code = link(pair("out vec2 a;", "float t = k; a.x = t++; a.y = t;", None, "a.y"))
    assert varyings(code["vert"]) == ["float a"]


def test_a_constant_can_free_another_varying():
    stages = pair(
        "flat out int mode; out float a, b;",
        "mode = 1; a = p.x; b = sin(p.y);",
        None,
        "mode == 1 ? a : b",
    )
    assert varyings(link(stages)["vert"]) == ["float a"]


def test_a_forwarded_constant_keeps_the_precision_of_the_input():
    stages = pair(
        "out highp float a; out float m;", "a = 4096.5; m = p.x;", None, "m + a", "300 es"
    )
    assert "highp" in link(stages)["frag"]


def test_a_forwarded_index_is_not_made_a_constant_out_of_range():
    stages = pair(
        "flat out int i;", "i = 7;", "flat in int i; uniform float w[2], n;", "n > 0.5 ? w[i] : 0.0"
    )
    assert "w[7]" not in link(stages)["frag"]


@pytest.mark.parametrize("instance", ["got", ""])
def test_block_members_are_dropped_and_narrowed_on_both_sides(instance):
    block = "B { vec4 a; vec2 b; float c; }"
    dot = instance and f"{instance}."
    stores = "o.a = p; o.b = p.xy * k; o.c = o.b.x;"
    code = link(pair(f"out {block} o;", stores, f"in {block} {instance};", f"{dot}a.zw, {dot}c, 1"))
    assert all("B { vec2 a; float c; }" in text for text in code.values())


@pytest.mark.parametrize(
    ("output", "goals"),
    [
        ("layout(location = 3, component = 0) out vec4 a;", {}),
        ("layout(xfb_offset = 0) out vec4 a;", {}),
        ("out vec4 a;", {"keep": ("a",)}),
        ("out vec4 a;", {"keep_interface": True}),
        ("out vec4 a;", {"level": 0}),
    ],
)
def test_outputs_that_the_host_may_rely_on_stay(output, goals):
    code = link(pair(output, "a = p * k; gl_PointSize = k;", "", "1", "440"), **goals)
    assert "a = p * k; gl_PointSize = k;" in code["vert"]


def test_locations_match_across_names():
    outputs, inputs = "layout(location = 1) out vec4 a;", "layout(location = 1) in vec4 b;"
    assert "a = p" in link(pair(outputs, "a = p;", inputs, "b.x", "410"))["vert"]


def test_an_input_that_is_resampled_or_sets_the_shading_rate_stays_whole():
    outputs = "out vec4 a; sample out vec4 b;"
    stages = pair(outputs, "a = vec4(1); b = p;", None, "interpolateAtCentroid(a).x", "400")
    assert varyings(link(stages, verify=False)["frag"], "in") == ["vec4 a", "vec4 b"]


GEOMETRY = """#version 330
layout(points) in; layout(points, max_vertices = 1) out;
in vec4 a[]; in float b[]; out vec4 c; out float d;
void main() { gl_Position = gl_in[0].gl_Position; c = a[0]; d = b[0]; EmitVertex(); }"""


def test_pruning_reaches_back_through_a_geometry_stage():
    stages = pair("out vec4 a; out float b;", "a = p; b = k;", "in vec4 c; in float d;", "c.y")
    code = link(stages | {"geom": GEOMETRY})
    assert (varyings(code["vert"]), varyings(code["geom"])) == (["float a"], ["float c"])


def test_the_outputs_of_the_last_stage_given_stay():
    vertex = pair("out vec4 a; out float b, e;", "a = p; b = k; e = k * k;", "", "")["vert"]
    code = link({"vert": vertex, "geom": GEOMETRY})
    assert varyings(code["geom"]) == ["vec4 c", "float d"] and "k * k" not in code["vert"]


def test_a_control_stage_keeps_what_its_invocations_read_from_each_other():
    control = """#version 400
        layout(vertices = 2) out; out float a[], b[];
        void main() { float x = gl_in[gl_InvocationID].gl_Position.x;
            a[gl_InvocationID] = b[gl_InvocationID] = x;
            barrier(); gl_TessLevelOuter[gl_InvocationID] = a[1 - gl_InvocationID]; }"""
    evaluation = "#version 400\nlayout(isolines) in; void main() { gl_Position = vec4(1); }"
    assert varyings(link({"tesc": control, "tese": evaluation})["tesc"]) == ["float a"]


def test_a_stage_in_two_units_is_left_unlinked():
    stages = pair("out float a;", "a = k;", "float elsewhere();", "elsewhere()")
    assert varyings(link(stages, verify=False)["vert"]) == ["float a"]


def test_a_varying_stays_while_any_setting_reads_it():
    stages = pair("out vec4 a;", "a = p;", None, f"\n#ifdef {OPEN}\na.y\n#else\na.w\n#endif\n")
    assert varyings(link(stages)["vert"]) == ["vec2 a"]


@pytest.mark.parametrize(("color", "expected"), [("1", []), ("a.y", ["float a"] * 2)])
def test_alternative_declarations_change_together(color, expected):
    outputs = f"#ifdef {OPEN}\nflat out vec4 a;\n#else\nout vec4 a;\n#endif"
    code = link(pair(outputs, "a = p; gl_Position += a.y;", None, color))
    assert varyings(code["vert"]) == varyings(code["frag"], "in") == expected


def test_a_constant_under_one_setting_only_is_not_forwarded():
    stages = pair("out float a;", f"#ifdef {OPEN}\na = 1.0;\n#else\na = 2.0;\n#endif", None, "a")
    assert varyings(link(stages)["frag"], "in") == ["float a"]


def test_a_conditional_varying_never_stands_in_for_one_that_is_always_there():
    outputs = f"#ifdef {OPEN}\nout float a;\n#endif\nout float b;"
    color = f"b\n#ifdef {OPEN}\n* a\n#endif\n"
    code = link(pair(outputs, f"#ifdef {OPEN}\na = k;\n#endif\nb = k;", None, color))
    assert "float b" in varyings(code["frag"], "in")


def test_a_varying_that_the_host_declares_stays():
    stages = {
        "vert": "attribute vec4 p; void main() { gl_Position = a = p; }",
        "frag": "void main() { gl_FragColor = vec4(a.x); }",
    }
    code = link(stages, reading=ParseOptions(prelude=("host", "varying vec4 a;")))
    assert "a.x" in code["frag"] and "varying" not in code["vert"]


@pytest.mark.parametrize("renames", [False, True])
def test_minified_stages_still_fit(renames):
    stages = pair("out vec4 first, second;", "first = p * k; second = p;", None, "first.zw, 0, 1")
    results = glslopt.link(stages, minify=True, rename_interface=renames, verify=True)
    assert isinstance(results["frag"].verdict, Agreement)
    assert results["vert"].code.count("out ") == 1 and "second" not in results["vert"].code


@pytest.mark.parametrize(
    ("outputs", "inputs", "version", "message"),
    [
        ("", "in float a;", "330", "no output matches the input 'a'"),
        ("out vec2 a;", "in float a;", "330", "'a' has the type 'float' here, but 'vec2'"),
        ("flat out float a;", "in float a;", "330", "'a' is smooth here, but flat"),
        ("out B { float a, b; };", "in B { float b, a; };", "330", "has the members b, a here"),
        ("out B { vec2 a; };", "in B { float a; };", "330", "'a' has the type 'float' here"),
        (
            "layout(location = 0) out float a;",
            "layout(location = 1) in float a;",
            "410",
            "'a' has location 1 here, but 0",
        ),
        ("out B { float a; } b[2];", "in B { float a; };", "330", "has no size here, but [2]"),
        (
            "layout(location = 0) out float b[1];",
            "layout(location = 1) in float a;",
            "410",
            "no output matches the input 'a' (location 1)",
        ),
        (
            "layout(location = 0) uniform float b[2];",
            "layout(location = 1) uniform float a;",
            "430",
            "'a' takes location 1, as does 'b'",
        ),
        (
            "layout(std140, row_major) uniform U { mat2 a; };",
            "layout(std140) uniform U { mat2 a; };",
            "330",
            "has 'a' column_major here, but row_major",
        ),
        (
            "layout(std140) uniform U { float a; };",
            "layout(std140) uniform U { layout(offset = 4) float a; };",
            "440",
            "has 'a' at offset 4 here, but at offset 0",
        ),
        ("uniform vec2 a;", "uniform float a;", "330", "the uniform 'a' has the type 'float'"),
        ("uniform float a = 1.0;", "uniform float a = 2.0;", "330", "one initial value"),
        ("uniform highp float a;", "uniform float a;", "300 es", "the precision mediump here"),
        ("uniform U { float a, b; };", "uniform U { float a; };", "330", "uniform block 'U'"),
        (
            "layout(binding = 0) uniform U { float a; };",
            "layout(binding = 1) uniform U { float a; };",
            "420",
            "binding 1 here, but binding 0",
        ),
    ],
)
def test_a_mismatch_is_reported_with_both_places(outputs, inputs, version, message):
    with pytest.raises(glslopt.GlslError) as caught:
        link(pair(outputs, "", inputs, "a", version))
    [problem] = caught.value.diagnostics
    assert message in problem.message
    assert problem.file == "p.frag" and re.search(r"at p\.vert:\d+:\d+$", problem.message)


@pytest.mark.parametrize(
    ("outputs", "inputs", "color", "version"),
    [
        ("", "in float a;", "1", "330"),
        ("", "in float a; float idle() { return a; }", "1", "330"),
        ("", "in float a;", f"\n#ifdef {OPEN}\na\n#else\n1\n#endif\n", "330"),
        (f"#ifdef {OPEN}\nout vec2 a;\n#else\nout float a;\n#endif", "in float a;", "a", "330"),
        ("out float a;", "in float a;", "a", "330"),
        ("flat out float a;", "in float a;", "a", "440"),
        ("centroid out float a;", "in float a;", "a", "330"),
        ("out highp float a;", "in lowp float a;", "a", "300 es"),
    ],
)
def test_what_drivers_link_is_accepted(outputs, inputs, color, version):
    link(pair(outputs, "", inputs, color, version), verify=False)


def test_reading_what_is_never_written_is_a_warning():
    [warning] = glslopt.link(pair("out float a;", "", None, "a"))["frag"].diagnostics
    assert "never writes it" in warning.message
