"""InterfaceGenerator, UnusedVariableLocator and NodeRemover."""

import pytest

import glslopt
from tests.rewriting import assert_becomes, assert_unchanged, main_of, one_line, run, source

COUNTER = "int count = 0; int next() { return ++count; }"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("float x = a, y = x * b; color = u;", "color = u;"),
        ("float x = a; x += 1.0; x++; x = x * x; color = u;", "color = u;"),
        ("float x = a; x = b; color = vec4(x);", "float x; x = b; color = vec4(x);"),
        ("color = v; color = u;", "color = u;"),
        ("vec2 p; p.x = a; p.y = b; color = p.xxxx;", "vec2 p; p.x = a; color = p.xxxx;"),
        ("float x; if (c) x = a; else x = b; color = u;", "color = u;"),
        ("float s = 0.0; for (int i = 0; i < n; i++) s += a; color = u;", "color = u;"),
        ("float x, y; x = y = a; color = vec4(x);", "float x; x = a; color = vec4(x);"),
        ("struct S { float x; }; S s = S(a); color = u;", "color = u;"),
        ("float w; modf(a, w); color = u;", "color = u;"),
        (
            "float x = a; if (c) { x = b; return; } color = vec4(x);",
            "float x = a; if (c) return; color = vec4(x);",
        ),
    ],
)
def test_what_is_not_needed_goes(body, expected):
    assert_becomes(body, expected, 1)


@pytest.mark.parametrize(
    "body",
    [
        "float x = a; if (c) x = b; color = vec4(x);",
        "vec4 p = u; p.x = a; color = p;",
        "vec4 p = u; p[n] = a; color = p;",
        "float x = a; c && (x = b) > 0.0; color = vec4(x);",
        "float last = 0.0; for (int i = 0; i < n; i++) { color += last; last = a; }",
        "float x = a; for (int i = 0; i < n; i++) x = b; color = vec4(x);",
        "float x = a; while (c) { if (d) break; x = b; } color = vec4(x);",
        "float x; do { x = a; if (c) continue; x = b; } while (x > 0.0); color = u;",
        "float x = a; switch (n) { case 0: x = b; case 1: color = vec4(x); }",
        "float x = a; switch (n) { case 0: x = b; } color = vec4(x);",
        "color = v; if (c) return; color = u;",
        "float x = a; while (x > 0.0) x -= b; color = u;",
        "const int size = 2; float pair[size]; pair[n] = a; color = vec4(pair[0]);",
        "float x = a;\n#ifdef GL_EXT_gpu_shader4\nx = b;\n#endif\ncolor = vec4(x);",
        "gl_SampleID; color = u;",
    ],
)
def test_what_may_be_needed_stays(body):
    assert_unchanged(body, 1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("int x = next() * 2;", "next();"),
        ("int x; x = next() + next();", "next(); next();"),
        ("int x[4]; x[next()] = 1;", "next();"),
        ("int x; if (next() > 0) x = 1;", "next();"),
        ("bool x = c && next() > 0;", "c && next() > 0;"),
        (
            "int x = next(), y = next(), z = next(); color.xy = vec2(x, z);",
            "int x = next(); next(); int z = next(); color.xy = vec2(x, z);",
        ),
    ],
)
def test_side_effects_stay_in_their_order(body, expected):
    tail = " color.w = float(count);"
    assert_becomes(body + tail, expected + tail, 1, COUNTER)


def test_a_global_that_only_feeds_itself_goes_with_its_callers():
    assert_becomes("count = 3; next(); color = u;", "color = u;", 1, COUNTER)


def test_a_store_that_a_callee_reads_stays():
    before = "float g; float peek() { return g; } float through() { return peek(); }"
    assert_unchanged("g = a; color.x = through(); g = b; color.y = through();", 1, before)


def test_a_call_that_may_discard_stays():
    before = "float checked(float x) { if (x < 0.0) discard; return x; }"
    assert_becomes("float x = checked(a); color = u;", "checked(a); color = u;", 1, before)


@pytest.mark.parametrize(
    ("stage", "before", "body"),
    [
        (
            "geom",
            "layout(points) in; layout(points, max_vertices = 2) out; out float o;",
            "o = 1.0; EmitVertex(); o = 2.0; EmitVertex();",
        ),
        ("comp", "layout(local_size_x = 2) in; shared int s;", "s = 1; barrier(); s = 2;"),
        (
            "comp",
            "layout(local_size_x = 2) in; buffer B { int k; };",
            "k = 1; k = 2; atomicAdd(k, 1);",
        ),
        ("tesc", "layout(vertices = 3) out; patch out float o;", "o = 1.0; barrier(); o = 2.0;"),
    ],
)
@pytest.mark.parametrize("level", [1, 2])
def test_stores_that_others_can_see_stay(stage, before, body, level):
    assert main_of(run(source(body, before, "#version 450\n"), level, stage)) == body


def declarations(text, stage="frag", **options):
    code = glslopt.optimize(
        f"#version 450\n{text}\nvoid main() {{}}", stage=stage, level=1, **options
    ).code
    return one_line(code.removeprefix("#version 450").removesuffix("void main() {\n}\n"))


@pytest.mark.parametrize(
    "unused",
    [
        "uniform float k; in vec2 uv; uniform sampler2D tex;",
        "struct S { float x; }; uniform S s; const int N = 2; float f(S t) { return t.x; }",
        "layout(packed) uniform Lights { vec4 tint; } lights; layout(packed) buffer B { int k; };",
        "in Surface { vec3 normal; } surface;",
        "layout(set = 0, binding = 0) uniform sampler2D tex;",
    ],
)
def test_unused_declarations_go(unused):
    assert declarations(unused) == ""


@pytest.mark.parametrize(
    ("stage", "relied_on"),
    [
        ("vert", "out vec2 uv;"),
        ("vert", "struct S { float x; }; out S s;"),
        ("frag", "layout(location = 3) uniform float k;"),
        ("frag", "layout(binding = 3) uniform sampler2D tex;"),
        ("frag", "uniform float k = 2.0;"),
        ("frag", "sample in vec2 uv;"),
        ("frag", "layout(origin_upper_left) in vec4 gl_FragCoord;"),
        ("frag", "subroutine void T(); subroutine(T) void f() { } subroutine uniform T t;"),
        ("comp", "layout(binding = 0) uniform atomic_uint first;"),
        ("geom", "layout(points) in; in vec4 first[];"),
    ],
)
def test_what_the_outside_relies_on_stays(stage, relied_on):
    assert declarations(relied_on, stage) == relied_on


def test_keep_and_keep_interface():
    text = "uniform float uA, b; in vec2 uv; float uHelper() { return 1.0; } float g;"
    assert (
        declarations(text, keep=["u[A-Z]*"]) == "uniform float uA; float uHelper() { return 1.0; }"
    )
    assert declarations(text, keep_interface=True) == "uniform float uA, b; in vec2 uv;"


def test_a_block_keeps_all_its_members():
    block = "layout(std140) uniform B { float spare; vec4 tint; };"
    assert block in one_line(run(source("color = tint;", block), 2))


def test_the_interface_is_listed():
    interface = glslopt.check(source("", "buffer B { int k; };"), stage="frag").interface
    names = [
        [symbol.name for symbol in group]
        for group in (interface.inputs, interface.outputs, interface.buffers)
    ]
    assert names == [["uv"], ["color"], ["k"]]
    assert interface.may_drop(interface.uniforms[0]) and not interface.may_drop(
        interface.outputs[0]
    )


def test_a_file_with_no_main_keeps_its_functions_or_those_named():
    text = "float one() { return 1.0; } float two() { return 2.0; }"
    assert one_line(glslopt.optimize(text).code) == text
    assert one_line(glslopt.optimize(text, keep=["two"]).code) == "float two() { return 2.0; }"


def test_a_unit_that_calls_into_another_shares_its_globals():
    text = (
        "float g; float helper() { return g; } void other(); void main() { g = 1.0; "
        "other(); g = 2.0; }"
    )
    assert one_line(glslopt.optimize(text).code) == text
