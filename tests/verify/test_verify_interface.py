"""What a host or another stage can see must stay, and nothing else has to."""

import pytest

import glslopt
from glslopt.verify import Agreement, Difference, Effort, compare

BRIEF = Effort(rows=64, least_rounds=2, most_rounds=2, explains=False)


def shader(stage, declarations, body, version="450"):
    return stage, f"#version {version}\n{declarations}\nvoid main() {{ {body} }}\n"


def verdict(case, *edits):
    stage, source = case
    changed = source
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in changed
        changed = changed.replace(old, new)
    stage, _, vulkan = stage.partition(".")
    options = {"stage": stage, "vulkan": bool(vulkan)}
    return compare(*[glslopt.check(text, **options) for text in (source, changed)], effort=BRIEF)


PAINT = shader(
    "frag",
    """layout(location = 2) in vec2 st; layout(location = 3) in vec2 far;
    layout(location = 0) out vec4 lit; layout(location = 1) out vec4 dim;
    layout(binding = 1) uniform sampler2D wood; layout(binding = 2) uniform sampler2D moss;
    layout(location = 5) uniform float gain; uniform float idle;
    layout(std140, binding = 3) uniform Scene { float fog[2]; mat3 turn; vec4 sun; };""",
    "lit = texture(wood, st) * gain + sun; dim = texture(moss, far) * turn[0].y * fog[1];",
)
SKIN = shader(
    "vert",
    """in vec4 at; layout(xfb_buffer = 1, xfb_offset = 0) out vec4 kept;
    out Data { vec2 a; float b; } data; uniform Bones { mat4 bone; vec4 lift; };""",
    "gl_Position = bone * at + lift; kept = at; data.a = at.xy; data.b = at.z;",
)
SUM = shader(
    "comp.vk",
    """layout(local_size_x = 2, local_size_y_id = 4) in; layout(constant_id = 7) const int N = 3;
    layout(set = 1, binding = 0) buffer Sums { vec4 sums[]; };
    layout(binding = 2, rgba8) uniform image2D spare;
    layout(push_constant) uniform Push { float by; float more; };""",
    "sums[gl_GlobalInvocationID.x] += by * N + more;",
)
COUNT = shader(
    "frag",
    "layout(binding = 0) uniform atomic_uint hits, misses; layout(r32f) uniform image2D heat;",
    "atomicCounterIncrement(misses); imageStore(heat, ivec2(1), vec4(2)); gl_FragDepth = 0.5;",
)
PATCH = shader("tese", "layout(triangles) in;", "gl_Position = gl_TessCoord.xyzz;")
STRIP = shader(
    "geom",
    "layout(points) in; layout(points, max_vertices = 2) out;",
    "gl_Position = gl_in[0].gl_Position; EmitVertex();",
)
OLD = shader("frag", "varying vec4 tint;", "gl_FragColor = tint;", "120")
LOOSE = shader(
    "frag",
    "layout(std140) uniform Look { vec4 a[]; vec4 b; }; out vec4 c;",
    "c = a[0] + b; if (false) c = a[3];",
)
MANY = shader("frag", "in vec4 t; layout(location = 0) out vec4 c[2];", "c[0] = t; c[1] = -t;")


@pytest.mark.parametrize(
    "case, edits, reason",
    [
        (PAINT, ("location = 3", "location = 4"), "location = 4"),
        (PAINT, ("2) in", "9) in", "3) in", "2) in", "9) in", "3) in"), "differs"),
        (PAINT, ("location = 3", "location = 3, component = 2"), "component"),
        (PAINT, ("location = 1", "location = 0, index = 1"), "index"),
        (PAINT, ("location = 5", "location = 6"), "'gain'"),
        (PAINT, ("in vec2 st", "noperspective in vec2 st"), "noperspective"),
        (PAINT, ("in vec2 st", "centroid in vec2 st"), "centroid"),
        (PAINT, ("uniform float idle", "sample in float idle"), "each sample"),
        (PAINT, ("D wood", "D x", "D moss", "D wood", "D x", "D moss"), "differs"),
        (PAINT, ("binding = 3", "binding = 4"), "binding"),
        (PAINT, ("vec4 sun", "layout(offset = 128) vec4 sun"), "offset = 128"),
        (PAINT, ("mat3 turn", "layout(row_major) mat3 turn"), "row_major"),
        (PAINT, ("std140, ", ""), "packing"),
        (PAINT, ("fog[2]", "fog[3]"), "float[3]"),
        (SKIN, ("in vec4 at;", "in vec4 at; layout(row_major) uniform;"), "row_major"),
        (SKIN, ("in vec4 at;", "in vec4 at; invariant gl_Position;"), "invariant"),
        (SKIN, ("data;", "data; invariant kept;"), "invariant"),
        (SKIN, ("in vec4 at;", "#pragma STDGL invariant(all)\nin vec4 at;"), "invariant"),
        (SKIN, ("xfb_buffer = 1", "xfb_buffer = 2"), "xfb_buffer"),
        (SKIN, ("xfb_buffer = 1", "xfb_buffer = 1, xfb_stride = 32"), "xfb_stride"),
        (SKIN, ("float b", "flat float b"), "flat"),
        (SKIN, ("vec2 a; float b;", "float b; vec2 a;"), "position"),
        (SKIN, ("mat4 bone; vec4 lift;", "vec4 lift; mat4 bone;"), "position"),
        (SUM, ("set = 1", "set = 2"), "set"),
        (SUM, ("constant_id = 7", "constant_id = 8"), "constant_id"),
        (SUM, ("N = 3", "N = 4"), "default"),
        (SUM, ("_id = 4", "_id = 5"), "local_size_y_id"),
        (SUM, ("float by; float more;", "float more; float by;"), "differs"),
        (SUM, ("{ sums[", "{ imageStore(spare, ivec2(0), vec4(1)); sums["), "second writes"),
        (COUNT, ("hits, misses", "misses, hits"), "'misses'"),
        (COUNT, ("r32f", "rg32f"), "format"),
        (COUNT, ("heat;", "heat; layout(depth_less) out float gl_FragDepth;"), "depth_less"),
        (COUNT, ("heat;", "heat; layout(origin_upper_left) in vec4 gl_FragCoord;"), "origin"),
        (PATCH, ("triangles", "quads"), "quads"),
        (PATCH, ("triangles", "triangles, cw"), "cw"),
        (PATCH, ("triangles", "triangles, fractional_odd_spacing"), "spacing"),
        (STRIP, ("points, max", "line_strip, max"), "line_strip"),
        (STRIP, ("= 2", "= 3"), "max_vertices"),
        (STRIP, ("(points) in", "(lines) in"), "lines"),
        (LOOSE, ("a[3]", "b"), "offset = 64"),
        (OLD, ("gl_FragColor", "gl_FragData[1]"), "gl_FragColor"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_visible_change_is_a_difference(case, edits, reason):
    found = verdict(case, *edits)
    assert isinstance(found, Difference) and reason in found.reason


@pytest.mark.parametrize(
    "case, edits",
    [
        (PAINT, ("lit", "a", "far", "b", "wood", "c", "gain", "d", "Scene", "E", "sun", "f")),
        (PAINT, ("lit", "x", "dim", "lit", "x;", "dim;", "x =", "dim =")),
        (PAINT, ("uniform float idle;", "")),
        (PAINT, ("in vec2 st", "smooth in vec2 st", "std140", "std140, column_major")),
        (PAINT, ("vec4 sun", "layout(offset = 80) vec4 sun")),
        (SKIN, ("data", "passed")),
        (PAINT, ("sun; }", "sun; } u", "turn[0]", "u.turn[0]", "+ sun", "+ u.sun", "* f", "* u.f")),
        (SUM, ("set = 1", "std140, set = 1", "sums", "totals", "N", "M")),
        (SUM, ("layout(binding = 2, rgba8) uniform image2D spare;", "")),
        (SUM, ("x = 2", "x = 2, local_size_z = 1")),
        (COUNT, ("0) uniform atomic_uint hits,", "0, offset = 4) uniform atomic_uint")),
        (PATCH, ("triangles", "triangles, ccw, equal_spacing")),
        (OLD, ("gl_FragColor", "gl_FragData[0]")),
        (OLD, ("120", "330", "varying", "out vec4 c; in", "gl_FragColor", "c")),
        (MANY, ("c[2]", "a; layout(location = 1) out vec4 b", "c[0]", "a", "c[1]", "b")),
    ],
    ids=lambda value: value[-1][:20] if len(value[-1]) < 60 else "",
)
def test_another_spelling_of_the_same_interface_agrees(case, edits):
    assert isinstance(verdict(case, *edits), Agreement)


def test_interfaces_are_compared_even_where_the_code_cannot_run():
    case = shader("frag", "layout(location = 0) out vec4 c; vec4 elsewhere();", "c = elsewhere();")
    assert isinstance(verdict(case, "location = 0", "location = 1"), Difference)


@pytest.mark.parametrize("case", [PAINT, SKIN, SUM, COUNT], ids=["paint", "skin", "sum", "count"])
def test_our_own_changes_raise_no_alarm(case):
    stage, _, vulkan = case[0].partition(".")
    options = {"stage": stage, "vulkan": bool(vulkan), "minify": True, "rename_interface": True}
    assert isinstance(glslopt.optimize(case[1], verify=True, **options).verdict, Agreement)
