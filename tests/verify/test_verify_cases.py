"""What the verifier's cases reach, what it leaves out as undefined, and how it reports."""

import json

import pytest

from glslopt.verify import Agreement, Difference, Effort, Unverified
from tests.verify.test_verify import fragment, verdict

BRIEF = Effort(rows=256, explains=False)


def differs(before, after, stage="frag"):
    found = verdict(before, after, stage, effort=BRIEF)
    assert not isinstance(found, Unverified), found
    return isinstance(found, Difference)


def compute(declarations, body, size=4):
    return f"""#version 450
layout(local_size_x = {size}) in;
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"""


@pytest.mark.parametrize(
    "spoiler",
    [
        "float u = log(k);",
        "float u = 1.0 / max(k, 0.0);",
        "int u = 7 % int(sign(k));",
        "uint u = uint(floor(k));",
        "float u = table[int(floor(k))];",
        "vec4 u = texelFetch(image, ivec2(floor(k)), 0);",
        "float u = sqrt(k) > 1.0 ? 1.0 : 2.0;",
        "int u = 0; for (float x = sqrt(k); x < 9.0; x += 4.0) { if (x > 8.0) break; u++; }",
        "float u, v; if (u > 0.0) v = 1.0;",
    ],
)
def test_an_undefined_value_that_goes_nowhere_hides_nothing(spoiler):
    assert differs(f"{spoiler} color = vec4(abs(k));", f"{spoiler} color = vec4(k);")


def test_an_undefined_component_spoils_no_other():
    before = "color = sqrt(vec4(k, abs(k), 1, 1));"
    assert differs(before, "color = sqrt(vec4(k, max(k, 0.0), 1, 1));")
    assert not differs(before, "color = sqrt(vec4(abs(k), abs(k), 1, 1));")


@pytest.mark.parametrize(
    "body",
    [
        "color = vec4(X > 0.1 && X < 0.2);",
        "color = p; if (X > 0.3) color.x = 2.0;",
        "color = p; if (X > 0.3) discard;",
        "color = p; if (X > 0.3) return; color = -p;",
        "color = p; for (int i = 0; i < 3; i++) { if (X > 0.3) continue; color.y++; }",
        "color = p; switch (int(X)) { case 1: color.y++; }",
        "color = vec4(table[int(X) & 3]);",
        "color = p; color[int(X) & 3] = 0.0;",
        "color = vec4(dFdx(X));",
        "color = texture(image, vec2(X));",
        "vec4 v = vec4(X, p.yzw); color = vec4(v[mode & 3]);",
    ],
)
def test_all_that_depends_on_an_undefined_value_is_left_out(body):
    before, after = [body.replace("X", x) for x in ("sqrt(p.x)", "sqrt(abs(p.x))")]
    assert not differs(before, after)
    assert differs(after, before)


def test_an_undefined_value_is_followed_through_memory():
    def program(value):
        body = f"s[i % 4] = {value}; barrier(); imageStore(m, ivec2(i), vec4(s[3 - i % 4]));"
        body += "a[i] = imageLoad(m, ivec2(i)).x; atomicAdd(n, int(a[i]));"
        held = "shared float s[4]; layout(r32f) uniform image2D m; buffer B { int n; float a[]; };"
        return compute(held, body)

    assert not differs(program("sqrt(a[i])"), program("sqrt(abs(a[i]))"), "comp")
    assert differs(program("sqrt(abs(a[i]))"), program("sqrt(a[i])"), "comp")


@pytest.mark.parametrize(
    "body, name",
    [
        ("float haze; color = p * haze;", "haze"),
        ("vec3 sum; sum += p.xyz; color = vec4(sum, 1.0);", "sum"),
        ("color = p; for (int i; i < 4; i++) color *= 2.0;", "i"),
        ("bool gone; if (gone) discard; color = p;", "gone"),
        ("color += p;", "color"),
    ],
)
def test_results_that_all_depend_on_an_unwritten_variable_prove_nothing(body, name):
    found = verdict(body, body, effort=Effort(rows=32))
    assert isinstance(found, Unverified) and f"'{name}', which was never written" in str(found)


def test_the_verdict_counts_what_was_compared():
    body = "float z; color.rgb = p.rgb; gl_FragDepth = z;"
    found = verdict(body, body, effort=Effort(rows=32))
    assert (found.cases, found.values, found.undefined_values) == (96, 288, 96)
    assert "not tested: 'gl_FragDepth' always depends on 'z'" in str(found)
    assert isinstance(verdict("color.rgb = vec3(1);", "color.rgb = vec3(1);"), Agreement)


@pytest.mark.parametrize(
    "test",
    [
        "(mode ^ 0x1234) * 5 == 99990",
        "uint(mode) * 2654435761u == 12345u",
        "(~mode >> 3 & 0xFFFF) == 4242",
        "abs(k - 73.41) < 0.001",
        "distance(p.xy, vec2(300, -70)) < 0.01",
        "mode * mode == 1522756",
        "bitfieldExtract(mode, 8, 16) == 31000",
        "ivec2(gl_FragCoord.xy) == ivec2(321, 1234)",
        "mode % 100000 == 54321",
        "hash(uint(mode)) == 0xDEADBEEFu",
        "mode + int(k) * 3 == 777777",
        "floatBitsToInt(k) == 0x42F6E979",
        "ivec2(p.xy) + 11 == ivec2(4000, -5000)",
    ],
)
def test_a_branch_that_one_input_takes_is_entered(test):
    helper = "uint hash(uint h) { h ^= h >> 16; h *= 0x7FEB352Du; return h ^ (h >> 15); }\nvoid "
    before = fragment(f"color = vec4(0); if ({test}) color.x = 1.0;").replace("void ", helper)
    assert differs(before, before.replace("x = 1.0", "x = 0.5"))


@pytest.mark.parametrize(
    "before, after",
    [
        ("max(texture(image, p.xy), 0.0)", "texture(image, p.xy)"),
        ("min(texelFetch(image, ivec2(p.xy), 0), 1e3)", "texelFetch(image, ivec2(p.xy), 0)"),
        ("min(texelFetch(image, ivec2(0), 0).r, 2.0)", "texelFetch(image, ivec2(0), 0).r"),
        ("textureSize(image, 0).xyxy", "textureSize(image, 0).yxyx"),
        ("max(textureSize(image, 0).x, textureSize(image, 0).y)", "textureSize(image, 0).x"),
        ("textureSize(image, 0).x", "textureSize(other, 0).x"),
        ("textureSize(stack, 0).z", "3"),
        ("imageSize(store).x", "imageSize(store).y"),
        ("min(imageLoad(store, ivec2(p.xy)), 1.0)", "imageLoad(store, ivec2(p.xy))"),
        ("texelFetch(image, ivec2(0), 2)", "textureLod(image, 1.0 / textureSize(image, 1), 1.0)"),
    ],
)
def test_textures_and_images_have_any_shape_and_contents(before, after):
    more = "uniform sampler2D other; uniform sampler2DArray stack; "
    more += "layout(rgba32f) uniform image2D store; in "
    texts = [fragment(f"color = vec4({x});").replace("\nin ", more) for x in (before, after)]
    assert differs(*texts)


@pytest.mark.parametrize(
    "before, after",
    [
        ("gl_LocalInvocationID.x", "i"),
        ("gl_WorkGroupID.z", "0u"),
        ("gl_NumWorkGroups.x", "gl_NumWorkGroups.y"),
        ("a.length()", "b.length()"),
    ],
)
def test_a_dispatch_has_several_groups(before, after):
    held = "restrict buffer A { uint a[]; }; restrict buffer B { uint b[]; };"
    assert differs(*[compute(held, f"a[i] = {x};") for x in (before, after)], "comp")


@pytest.mark.parametrize(
    "declarations, read, write",
    [
        ("buffer A { float a[]; }; Q buffer B { float b[]; };", "a[i]", "b[i] = 9.0"),
        ("buffer A { int n; float a; } x; Q buffer B { int m; float b; };", "x.a", "b = 9.0"),
        (
            "layout(r32f) uniform image2D a; layout(r32f) Q uniform image2D b;",
            "imageLoad(a, ivec2(i)).x",
            "imageStore(b, ivec2(i), vec4(9))",
        ),
        (
            "uniform sampler2D a; layout(r32f) Q uniform image2D b;",
            "texelFetch(a, ivec2(i), 0).x",
            "imageStore(b, ivec2(i), vec4(9))",
        ),
    ],
    ids=["buffers", "members", "images", "sampler"],
)
def test_resources_may_be_the_same_memory_unless_restricted(declarations, read, write):
    bodies = f"float t = {read}; {write}; r[i] = t;", f"{write}; r[i] = {read};"
    for word in ("", "restrict"):
        held = declarations.replace("Q", word) + " restrict buffer R { float r[]; };"
        assert differs(*[compute(held, body) for body in bodies], "comp") == (not word)


def test_reading_an_overlapping_float_as_an_integer_raises_no_alarm():
    held = "buffer A { float a; }; buffer B { int b; int c; };"
    first, second = compute(held, "a = 0.5; b += 0; c = 1;"), compute(held, "a = 0.5; c = 1;")
    assert not differs(first, second, "comp")


@pytest.mark.parametrize(
    "declaration, read",
    [
        ("Q buffer V { int v; };", "v"),
        ("layout(r32i) Q uniform iimage2D v;", "imageLoad(v, ivec2(0)).x"),
    ],
)
def test_a_volatile_value_may_change_between_reads(declaration, read):
    for word in ("", "volatile"):
        held = declaration.replace("Q", word) + " restrict buffer R { int r[]; };"
        pair = [compute(held, f"r[i] = {x};") for x in (f"{read} + {read}", f"2 * {read}")]
        assert differs(*pair, "comp") == bool(word)


def test_outputs_are_undefined_after_a_vertex_is_emitted():
    def program(again):
        return f"""#version 450
layout(points) in; layout(points, max_vertices = 2) out; out float t;
void main() {{ t = 0.0; gl_Position = vec4(1); EmitVertex(); {again} EmitStreamVertex(0); }}"""

    assert differs(program("t = 0.0;"), program(""), "geom")
    assert not differs(program(""), program("t = 3.0;"), "geom")


def test_a_witness_is_small_and_shows_only_what_differs():
    held = "uniform float k; uniform sampler2D t; buffer A { vec2 a[]; }; buffer B { float b[]; };"
    body = "b[i] = k; a[i] += texelFetch(t, ivec2(0), 0).xy; if (a[i].x > 0.9) a[i].y = X;"
    found = verdict(*[compute(held, body.replace("X", x), 1) for x in ("2.0", "3.0")], "comp")
    assert list(found.before) == list(found.after) == ["a"]
    assert "k" not in found.inputs and len(json.dumps(found.inputs)) < 120


def test_a_long_result_shows_only_the_elements_that_differ():
    pair = [compute("buffer A { int a[64]; };", f"a[37] = {x};", 1) for x in (1, 2)]
    found = verdict(*pair, "comp")
    assert (found.inputs, found.before, found.after) == ({}, {"a[37]": 1}, {"a[37]": 2})


def test_an_array_of_textures_shrinks_too():
    held = "uniform sampler2D t[3]; buffer A { float a; };"
    pair = [compute(held, f"a = texelFetch(t[{at}], ivec2(0), 0).x;", 1) for at in (1, 2)]
    assert len(json.dumps(verdict(*pair, "comp").inputs)) < 250


def test_undefined_values_survive_a_loop_that_few_cases_stay_in():
    body = """float u = X + table[mode]; color = p;
    for (int i = 0; i < mode; i++) { u += table[i]; color.x += table[mode - i]; }
    color.y = u + table[mode - 1];"""
    before, after = [body.replace("X", x) for x in ("sqrt(k)", "sqrt(abs(k))")]
    assert isinstance(verdict(before, after), Agreement)
    assert isinstance(verdict(after, before, effort=Effort(explains=False)), Difference)


def test_cases_that_write_nothing_do_not_stand_in_for_undefined_ones():
    source = compute("uniform bool on; buffer A { int a[]; };", "if (on) a[i + 99999u] = 1;")
    assert "out of range" in verdict(source, source, "comp", effort=BRIEF).reason
