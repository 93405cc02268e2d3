"""Compute, geometry and tessellation shaders, and what the other two have of their own."""

import numpy as np
import pytest

from glslopt.interpreter import Hazard
from tests.running import shader


def test_a_reduction_through_shared_memory():
    program = shader(
        """
        layout(local_size_x = 8) in;
        buffer Data { uint count; float values[]; } data;
        buffer Sums { float sums[]; };
        shared float partial[8];
        void main() {
            uint i = gl_LocalInvocationIndex;
            partial[i] = data.values[gl_GlobalInvocationID.x];
            for (uint half_ = gl_WorkGroupSize.x / 2; half_ > 0; half_ /= 2) {
                barrier();
                if (i < half_) partial[i] += partial[i + half_];
            }
            if (i == 0) sums[gl_WorkGroupID.x] = partial[0];
            data.count = data.values.length();
        }""",
        "comp",
    )
    groups = 3000  # more than one batch
    values = np.arange(8 * groups)
    result = program.run({"data.values": values, "sums": np.zeros(groups)}, groups=[groups])
    assert np.array_equal(result["sums"], values.reshape(-1, 8).sum(axis=1))
    assert result["Data.count"] == len(values)


def test_invocation_ids():
    program = shader(
        """
        layout(local_size_x = 2, local_size_y = 3) in;
        layout(rgba32ui) uniform uimage2D ids;
        void main() {
            uvec4 id = uvec4(gl_WorkGroupID.xy, gl_LocalInvocationIndex, gl_NumWorkGroups.x);
            imageStore(ids, ivec2(gl_GlobalInvocationID), id);
        }""",
        "comp",
    )
    ids = program.run({"ids": np.zeros((6, 7, 4))}, groups=(4, 2))["ids"]
    assert ids[5, 6].tolist() == [3, 1, 4, 4]
    assert ids[1, 3].tolist() == [1, 0, 3, 4]


@pytest.mark.parametrize(
    ("call", "found", "final"),
    [
        ("atomicAdd(word, i)", [5, 5, 6, 8], 11),
        ("atomicMin(word, 6 - 3 * i)", [5, 5, 3, 0], -3),
        ("atomicXor(word, 1 << i)", [5, 4, 6, 2], 10),
        ("atomicExchange(word, i)", [5, 0, 1, 2], 3),
        ("atomicCompSwap(word, 4 + i, 7)", [5, 5, 7, 7], 7),
        ("i > 1 ? atomicAdd(word, 0x7fffffff) : 0", [0, 0, 5, -2147483644], 3),
    ],
)
def test_atomics_take_turns(call, found, final):
    result = shader(
        "layout(local_size_x = 4) in; buffer B { int word; int found[4]; };"
        f"void main() {{ int i = int(gl_LocalInvocationID.x); found[i] = {call}; }}",
        "comp",
    ).run({"word": 5})
    assert (result["found"].tolist(), result["word"]) == (found, final)


def test_atomic_counters():
    result = shader("""
        layout(binding = 0) uniform atomic_uint up[2];
        layout(binding = 1) uniform atomic_uint down;
        out uvec3 r;
        uint bump(atomic_uint counter) { return atomicCounterIncrement(counter); }
        void main() { r = uvec3(bump(up[1]), atomicCounterDecrement(down), atomicCounter(up[0])); }
    """).run({"up": (4, 10), "down": 9}, rows=2)
    assert result["r"].tolist() == [[10, 8, 4], [11, 7, 4]]
    assert (result["up"].tolist(), result["down"]) == ([4, 12], 7)


def test_buffers_of_structs_with_a_copy_for_each_row():
    program = shader(
        """
        layout(local_size_x = 3) in;
        struct Body { vec2 at; int hits; };
        buffer World { Body bodies[]; };
        uniform vec2 wind;
        void main() { uint i = gl_LocalInvocationID.x; bodies[i].at += wind; bodies[i].hits++; }""",
        "comp",
    )
    inputs = {"bodies.at": np.ones((2, 2, 2)), "bodies.hits": [5, 6], "wind": [(1, 0), (0, 2)]}
    result = program.run(inputs, track=True)
    assert result["bodies.at"].tolist() == [[[2, 1], [2, 1]], [[1, 3], [1, 3]]]
    assert result["bodies.hits"].tolist() == [[6, 7], [6, 7]]  # the third invocation hit nothing
    assert result.hazards.tolist() == [Hazard.INDEX] * 2


def test_an_array_of_blocks_that_end_in_an_unsized_array():
    result = shader(
        """
        layout(local_size_x = 2) in;
        buffer Row { vec2 scale; vec2 items[]; } rows[2];
        void main() {
            uint i = gl_LocalInvocationID.x;
            rows[i].items[rows[i].items.length() - 1].yx = rows[1 - i].scale * rows[0].items[i];
        }""",
        "comp",
    ).run({"Row.scale": [(1, 2), (3, 4)], "Row.items": np.arange(12).reshape(2, 3, 2)})
    assert result["Row.items"][:, 2].tolist() == [[4, 0], [6, 2]]
    assert result["Row.items"][1, 0].tolist() == [6, 7]


def test_a_barrier_that_part_of_the_group_skips_is_a_hazard():
    program = shader(
        "layout(local_size_x = 4) in; uniform uint n;"
        "void main() { if (gl_LocalInvocationIndex < n) barrier(); }",
        "comp",
    )
    assert program.run({"n": [0, 2, 4]}, track=True).hazards.tolist() == [0, Hazard.BARRIER, 0]


def test_images_round_to_their_format_and_ignore_what_is_outside():
    result = shader(
        """
        layout(local_size_x = 3) in;
        layout(rg8) uniform image1D colours;
        layout(r32i) uniform iimage2DArray counts;
        buffer B { vec4 seen[3]; ivec3 size; };
        void main() {
            int i = int(gl_LocalInvocationID.x);
            imageStore(colours, i, vec4(0.3, 7, 1, 0));
            seen[i] = imageLoad(colours, i);
            imageAtomicAdd(counts, ivec3(0, 1, i / 2), i + 1);
            size = imageSize(counts);
        }""",
        "comp",
    ).run({"colours": np.zeros((2, 2)), "counts": np.zeros((4, 2, 1, 1))})
    assert np.allclose(result["seen"], [[76 / 255, 1, 0, 1]] * 2 + [[0] * 4])
    assert result["counts"][:2, 1].ravel().tolist() == [3, 3]
    assert result["size"].tolist() == [1, 2, 4]


def test_geometry_emits_strips():
    program = shader(
        """
        layout(lines, invocations = 2) in;
        layout(line_strip, max_vertices = 3) out;
        in int count[];
        out float tag;
        void main() {
            for (int i = 0; i < count[gl_InvocationID]; i++) {
                gl_Position = gl_in[i % 2].gl_Position;
                if (i == 0) tag = gl_PrimitiveIDIn * 10 + gl_InvocationID;
                EmitVertex();
                if (i == 1) { EndPrimitive(); EndPrimitive(); }
            }
        }""",
        "geom",
    )
    inputs = {"count": [(1, 2), (4, 0)], "gl_in.gl_Position": [[1] * 4, [2] * 4]}
    result = program.run(inputs, track=True, fill=-1)
    assert result.vertices.count.tolist() == [3, 3]
    assert result.vertices.starts_strip.tolist() == [[True, True, False], [True, False, True]]
    assert result["gl_Position"][..., 0].tolist() == [[1, 1, 2], [1, 2, 1]]
    assert result["tag"].tolist() == [[0, 1, -1], [10, -1, -1]]
    assert result.hazards.tolist() == [0, Hazard.VERTEX_LIMIT]


def test_tessellation_control_sees_its_whole_patch():
    result = shader(
        """
        layout(vertices = 2) out;
        in float height[];
        out float raised[];
        patch out float total;
        void main() {
            raised[gl_InvocationID] = height[gl_InvocationID] + height[gl_PatchVerticesIn - 1];
            gl_out[gl_InvocationID].gl_Position = vec4(gl_InvocationID);
            barrier();
            if (gl_InvocationID == 0) gl_TessLevelOuter[1] = total = raised[0] + raised[1];
        }""",
        "tesc",
    ).run({"height": [(1, 2, 10), (3, 4, 20)]})
    assert result["raised"].tolist() == [[11, 12], [23, 24]]
    assert result["total"].tolist() == result["gl_TessLevelOuter"][:, 1].tolist() == [23, 47]
    assert result["gl_out.gl_Position"][0, :, 0].tolist() == [0, 1]


def test_tessellation_evaluation():
    result = shader(
        """
        layout(isolines) in;
        patch in float lift;
        void main() {
            gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x) + lift;
        }""",
        "tese",
    ).run(
        {
            "gl_in": [{"gl_Position": [0] * 4}, {"gl_Position": [8] * 4}],
            "gl_TessCoord": [(0.25, 0, 0), (1, 0, 0)],
            "lift": 1,
        }
    )
    assert result["gl_Position"][:, 0].tolist() == [3, 9]


def test_the_fixed_pipeline_s_state():
    result = shader(
        """#version 120
        varying float weights[];
        void main() {
            gl_Position = ftransform();
            gl_TexCoord[1] = gl_LightSource[2].diffuse;
            weights[2] = gl_MaxLights;
        }""",
        "vert",
    ).run(
        {
            "gl_Vertex": (1, 2, 3, 4),
            "gl_ModelViewProjectionMatrix": 2 * np.eye(4),
            "gl_LightSource[2].diffuse": (5, 6, 7, 8),
        }
    )
    assert result["gl_Position"].tolist() == [[2, 4, 6, 8]]
    assert result["gl_TexCoord"][0, 1].tolist() == [5, 6, 7, 8]
    assert result["weights"].tolist() == [[0, 0, 8]]


def test_derivatives_by_quads_and_depth():
    result = shader("""
        in float v; out vec4 d;
        void main() {
            if (v == 1) discard;
            d.xyz = vec3(dFdxFine(v), dFdyFine(v), fwidthCoarse(v));
            d.w = interpolateAtOffset(v, vec2(0.5, 0));
            gl_FragDepth = v;
        }""").run({"v": [1, 2, 4, 8]})
    assert result["d"][1:].tolist() == [[1, 6, 4, 2.5], [4, 3, 4, 6], [4, 6, 4, 10]]
    assert result["gl_FragDepth"].tolist() == [0, 2, 4, 8]


def test_a_demoted_lane_feeds_derivatives_and_writes_nothing():
    result = shader("""
        #extension GL_EXT_demote_to_helper_invocation : enable
        in float v; out float d; buffer B { int count; };
        void main() {
            if (v == 1) demote;
            d = dFdx(float(helperInvocationEXT()));
            atomicAdd(count, 1);
        }""").run({"v": [1, 2, 3, 4, 5]}, track=True)
    assert (result["d"][1], result["count"], result.hazards.any()) == (-1, 4, False)


def test_the_lanes_that_fill_up_a_quad_leave_a_retry_loop_with_it():
    result = shader(
        """
        in float v; out float d; buffer B { int top; };
        void main() { d = dFdx(v); while (atomicCompSwap(top, 5, 6) != 5) {} }""",
        step_limit=1000,
    ).run({"top": 5})
    assert result["top"] == 6


def test_there_are_more_draw_buffers_than_the_least_that_a_driver_offers():
    result = shader("#version 110\nvoid main() { gl_FragData[3] = vec4(2.0); }").run(track=True)
    assert not result.hazards.any()
    assert result["gl_FragData"][0, 3, 0] == 2
