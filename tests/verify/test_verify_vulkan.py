"""Verifying subgroup operations, explicit types, references, and the mesh and ray stages."""

import pytest

import glslopt
from glslopt.verify import Agreement, Difference, Effort, Unverified, compare

QUICK = Effort(rows=64, explains=False)


def verdict(stage, source, old, new, effort=QUICK, **options):
    """Of the shader with `old` in place of STEPS, against the one with `new`."""
    texts = ["#version 460\n" + source.replace("STEPS", steps) for steps in (old, new)]
    programs = [glslopt.check(text, stage=stage, vulkan=True) for text in texts]
    return compare(*programs, effort=effort, **options)


SUBGROUPS = """#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
"""
SUMS = f"""{SUBGROUPS}layout(local_size_x = 16) in;
layout(binding = 0) buffer B {{ int data[]; }};
void main() {{ uint i = gl_GlobalInvocationID.x; int x = data[i], y; STEPS data[i] = y; }}"""
VERTEX_SUMS = f"""{SUBGROUPS}layout(location = 0) in int x; layout(location = 0) out int y;
void main() {{ STEPS }}"""


@pytest.mark.parametrize(("stage", "source"), [("comp", SUMS), ("vert", VERTEX_SUMS)])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("y = subgroupAdd(x) * 2;", "y = subgroupAdd(x + x);", Agreement),
        ("y = x > 0 ? subgroupAdd(1) : subgroupAdd(1);", "y = subgroupAdd(1);", Difference),
        ("int z; if (x > 0) z = x; y = subgroupMin(z);", "y = subgroupMin(x);", Agreement),
        ("y = 0; if (x > 0) y = subgroupShuffle(1, 0);", "y = int(x > 0);", Agreement),
        ("y = int(x > 0);", "y = 0; if (x > 0) y = subgroupShuffle(1, 0);", Difference),
        ("y = subgroupShuffle(x, 200);", "y = 0;", Unverified),
    ],
)
def test_subgroup_operations(stage, source, old, new, expected):
    assert isinstance(verdict(stage, source, old, new), expected)


def test_a_difference_names_the_subgroup_size_that_shows_it():
    found = verdict("comp", SUMS, "y = subgroupAdd(1);", "y = 16;", Effort(rows=8))
    assert "--subgroup-size 8" in found.conditions


HIT = """#extension GL_EXT_ray_tracing : require
struct Hit { vec3 colour; uint depth; };
layout(location = 0) rayPayloadInEXT Hit hit;
layout(location = 1) rayPayloadEXT float shadow;
layout(location = 2) rayPayloadEXT float other;
layout(location = 0) callableDataEXT vec3 material;
hitAttributeEXT vec2 where;
layout(binding = 0) uniform accelerationStructureEXT scenes[2];
layout(shaderRecordEXT) buffer Record { float gain; };
#define TRACE(scene, far, payload) traceRayEXT(scenes[scene], gl_RayFlagsOpaqueEXT, 255, 0, 0, 1, \\
    gl_WorldRayOriginEXT, 0.1, gl_WorldRayDirectionEXT, far, payload);
void main() { STEPS }"""
LIT = "hit.colour *= shadow;"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (f"TRACE(0, gain * 2, 1) {LIT}", f"TRACE(0, gain + gain, 1) {LIT}", Agreement),
        (f"TRACE(0, 9, 1) {LIT}", "TRACE(0, 9, 2) hit.colour *= other;", Agreement),
        ("hit.depth = hit.depth;", "", Agreement),
        ("if (sqrt(-abs(gain) - 1) > 0) TRACE(0, 9, 1)", "", Unverified),
        ("TRACE(0, 9, 1)", "", Difference),
        ("", "TRACE(0, 9, 1)", Difference),
        ("TRACE(0, 9, 1)", "TRACE(0, 8, 1)", Difference),
        ("TRACE(0, 9, 1)", "TRACE(1, 9, 1)", Difference),
        ("shadow = 1; TRACE(0, 9, 1)", "TRACE(0, 9, 1)", Difference),
        (f"shadow = 1; TRACE(0, 9, 1) {LIT}", "shadow = 1; TRACE(0, 9, 1)", Difference),
        ("TRACE(0, 9, 1) TRACE(0, 9, 1)", "TRACE(0, 9, 1)", Difference),
        (
            f"TRACE(0, 9, 1) TRACE(0, 9, 2) {LIT}",
            f"TRACE(0, 9, 2) TRACE(0, 9, 1) {LIT}",
            Difference,
        ),
        (
            "for (int i = 0; i < 99; i++) TRACE(0, i, 1)",
            "for (int i = 0; i < 99; i++) TRACE(0, min(i, 97), 1)",
            Difference,
        ),
        ("executeCallableEXT(hit.depth, 0);", "executeCallableEXT(0, 0);", Difference),
        ("hit.colour.xy = where;", "hit.colour.xy = where.yx;", Difference),
        ("hit.depth++;", "", Difference),
    ],
)
def test_traces_and_payloads(old, new, expected):
    assert isinstance(verdict("rchit", HIT, old, new), expected)


def test_a_trace_may_be_given_floats_that_round_differently():
    old, new = f"TRACE(0, gain / 3, 1) {LIT}", f"TRACE(0, gain * (1.0 / 3), 1) {LIT}"
    assert isinstance(verdict("rchit", HIT, old, new), Difference)
    assert isinstance(verdict("rchit", HIT, old, new, exact=False), Agreement)


def test_a_difference_shows_the_first_call_that_differs():
    old, new = [f"TRACE(0, 5, 1) TRACE(0, {far}, 1)" for far in (9, 8)]
    found = verdict("rchit", HIT, old, new, Effort(rows=8))
    [[before], [after]] = found.before["#events"], found.after["#events"]
    assert before["call"] == "traceRayEXT"
    assert (before["arguments"][9], after["arguments"][9]) == (9, 8)


ANY_HIT = """#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT float alpha;
void main() { STEPS }"""
INTERSECTION = """#extension GL_EXT_ray_tracing : require
hitAttributeEXT float side;
#define REPORT(t) reportIntersectionEXT(t, 0);
void main() { STEPS }"""
QUERIES = """#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) in vec3 p; layout(location = 0) out float y;
#define START(q, far) rayQueryInitializeEXT(q, scene, 0, 255, p, 0, p.zyx, far);
#define T(q) rayQueryGetIntersectionTEXT(q, true)
void finish(rayQueryEXT q) { while (rayQueryProceedEXT(q)) {} }
void main() { rayQueryEXT a, b; START(a, 1) START(b, 2) STEPS }"""
MESH = """#extension GL_EXT_mesh_shader : require
layout(local_size_x = 4) in;
layout(triangles, max_vertices = 4, max_primitives = 4) out;
taskPayloadSharedEXT vec4 corners[4];
layout(location = 0) perprimitiveEXT out uint id[];
void main() { uint i = gl_LocalInvocationIndex; SetMeshOutputsEXT(4, 4); STEPS }"""
TASK = """#extension GL_EXT_mesh_shader : require
layout(local_size_x = 4) in;
taskPayloadSharedEXT uint ids[4];
void main() { uint i = gl_LocalInvocationIndex; STEPS }"""
CLOCKS = """#extension GL_ARB_shader_clock : require
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D a; layout(binding = 1) uniform sampler2D b;
layout(location = 0) in vec2 p; layout(location = 0) out vec4 y;
void main() { STEPS }"""
POSITION, EMIT = "gl_MeshVerticesEXT[i].gl_Position", "EmitMeshTasksEXT(2, 1, 1);"


@pytest.mark.parametrize(
    ("stage", "source", "old", "same", "other"),
    [
        (
            "rahit",
            ANY_HIT,
            "alpha *= 2; if (alpha < 1) ignoreIntersectionEXT; alpha = 0;",
            "alpha += alpha; if (alpha >= 1) alpha = 0; else ignoreIntersectionEXT;",
            "alpha *= 2; if (alpha < 1) terminateRayEXT; alpha = 0;",
        ),
        (
            "rint",
            INTERSECTION,
            "side = 1; REPORT(0.5) REPORT(gl_RayTmaxEXT)",
            "side = 1; REPORT(0.5) side = 1; REPORT(gl_RayTmaxEXT)",
            "side = 1; float t = gl_RayTmaxEXT; REPORT(0.5) REPORT(t)",
        ),
        (
            "frag",
            QUERIES,
            "finish(a); y = T(a);",
            "while (rayQueryProceedEXT(a)) {} y = T(a);",
            "y = T(a); finish(a);",
        ),
        ("frag", QUERIES, "y = T(a) + T(a);", "y = 2 * T(a);", "y = T(a) + T(b);"),
        (
            "mesh",
            MESH,
            f"{POSITION} = corners[i]; id[i] = gl_GlobalInvocationID.x;",
            f"{POSITION} = corners[i]; id[3 - i] = gl_WorkGroupID.x * 4 + 3 - i;",
            f"{POSITION} = corners[i]; id[i] = i;",
        ),
        ("task", TASK, f"ids[i] = i; {EMIT}", f"ids[i] = i; {EMIT} ids[i] = 0;", EMIT),
        ("task", TASK, EMIT, EMIT, "EmitMeshTasksEXT(1, 2, 1);"),
        (
            "frag",
            CLOCKS,
            "y = vec4(clock2x32ARB(), clock2x32ARB());",
            "uvec2 t = clock2x32ARB(); y = vec4(t, clock2x32ARB());",
            "y = vec4(clock2x32ARB(), 0, 0).xyxy; clock2x32ARB();",
        ),
        (
            "frag",
            CLOCKS,
            "sparseTextureLodARB(b, p, 0.0, y);",
            "sparseTextureLodARB(a, p, 0.0, y); sparseTextureLodARB(b, p, 0.0, y);",
            "sparseTextureLodARB(a, p, 0.0, y);",
        ),
    ],
)
def test_a_rewrite_passes_and_a_fault_shows(stage, source, old, same, other):
    assert isinstance(verdict(stage, source, old, same), Agreement)
    assert isinstance(verdict(stage, source, old, other), Difference)


WIDE = """#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
layout(binding = 0) buffer B { uint64_t total; uint8_t small; float16_t h; };
void main() { STEPS }"""


@pytest.mark.parametrize(
    ("old", "same", "other"),
    [
        ("total |= 1ul << 63 | 1;", "total |= 1; total |= 1ul << 63;", "total |= 1ul << 63;"),
        (
            "atomicAdd(total, 1ul << 62 | 1);",
            "atomicAdd(total, (1ul << 62) + 1);",
            "atomicAdd(total, 1ul << 62);",
        ),
        ("total = small * uint8_t(200);", "total = small * 200 & 255;", "total = small * 200;"),
        ("h = h + 1024.0hf - 1024.0hf;", "h += 1024.0hf; h -= 1024.0hf;", ""),
    ],
)
def test_explicit_types_keep_every_bit_of_their_width(old, same, other):
    test_a_rewrite_passes_and_a_fault_shows("comp", WIDE, old, same, other)


REFERENCES = """#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint count; float weights[]; };
layout(push_constant) uniform Roots { Node p, q; };
layout(binding = 0) buffer B { float y, unused[2], z; };
void main() { STEPS }"""
MATRICES = """#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define MATRIX(use) coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
layout(local_size_x = 32) in;
layout(binding = 0) buffer B { float data[]; };
void main() {
    MATRIX(A) a; MATRIX(B) b; MATRIX(Accumulator) c = MATRIX(Accumulator)(1);
    coopMatLoad(a, data, 0, 16, 0); coopMatLoad(b, data, 1, 16, 0);
    STEPS
    coopMatStore(c, data, 2, 16, 0);
}"""


@pytest.mark.parametrize(
    ("source", "old", "same", "other"),
    [
        (
            REFERENCES,
            "y = p.next.weights[1];",
            "Node n = p.next; y = n.weights[1];",
            "y = p.weights[1];",
        ),
        (REFERENCES, "p.count = 1; p.count = 2;", "p.count = 2;", "q.count = 2;"),
        (REFERENCES, "atomicAdd(p.count, 1);", "atomicAdd(Node(p).count, 1);", ""),
        (
            REFERENCES,
            "p.count = 1; q.count = 2;",
            "p.count = 1; q.count = 2;",
            "q.count = 2; p.count = 1;",
        ),
        (
            REFERENCES,
            "p.weights[0] = 9; y = z; z = p.weights[0];",
            "p.weights[0] = 9; float t = z; y = t; z = p.weights[0];",
            "float t = z; p.weights[0] = 9; y = t; z = p.weights[0];",
        ),
        (
            MATRICES,
            "c = coopMatMulAdd(a, b, c) * 2.0;",
            "c = coopMatMulAdd(a, b, c); for (int i = 0; i < c.length(); i++) c[i] += c[i];",
            "c = coopMatMulAdd(a * 2.0, b, c);",
        ),
    ],
)
def test_references_and_cooperative_matrices(source, old, same, other):
    test_a_rewrite_passes_and_a_fault_shows("comp", source, old, same, other)


SPECIALIZED = """layout(constant_id = 0) const uint SIZE = 4; layout(local_size_x_id = 0) in;
shared float parts[SIZE]; layout(binding = 0) buffer B { float data[]; };
void main() { uint i = gl_LocalInvocationIndex; parts[i] = data[i]; barrier(); STEPS }"""


def test_a_constant_sizes_its_group_and_a_literal_infinity_is_defined():
    old, same = "data[i] = min(parts[3], 1.0 / 0.0);", "data[i] = parts[3];"
    test_a_rewrite_passes_and_a_fault_shows("comp", SPECIALIZED, old, same, "data[i] = parts[2];")
