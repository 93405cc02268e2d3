"""The mesh and ray tracing stages, buffer references, and built-ins that cannot be computed."""

import json

import numpy as np
import pytest

import glslopt
from glslopt.backends.bytecode import disassemble, dumps, loads, to_bytecode
from glslopt.cli.main import main
from glslopt.interpreter import Hazard, Interpreter, Unsupported


def shader(source, stage, **options):
    """By way of a file, so that the loader checks the code."""
    module = to_bytecode(glslopt.check(f"#version 460\n{source}", stage=stage, vulkan=True))
    assert disassemble(module)
    return Interpreter(loads(dumps(module)), **options)


def test_a_row_of_a_task_shader_is_a_work_group():
    source = """#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 3) in;
        struct Task { uint count, ids[3]; };
        taskPayloadSharedEXT Task task;
        void main() {
            task.count = 0;
            barrier();
            uint id = gl_GlobalInvocationID.x;
            if (id % 2 == 1) task.ids[atomicAdd(task.count, 1)] = id;
            barrier();
            EmitMeshTasksEXT(task.count, gl_NumWorkGroups.x, 1);
            task.count = 9;
        }"""
    result = shader(source, "task").run(rows=2)
    assert result["task.ids"].tolist() == [[1, 0, 0], [3, 5, 0]]
    assert result["task.count"].tolist() == [1, 2]
    assert result["#mesh_tasks"].tolist() == [[1, 2, 1], [2, 2, 1]]


def test_a_mesh_shader_gives_its_vertices_and_primitives():
    source = """#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 3) in;
        layout(triangles, max_vertices = 3, max_primitives = 2) out;
        taskPayloadSharedEXT float scale;
        layout(location = 0) perprimitiveEXT out uint id[];
        void main() {
            uint i = gl_LocalInvocationIndex;
            SetMeshOutputsEXT(3, 1);
            gl_MeshVerticesEXT[i].gl_Position = vec4(i * scale);
            gl_PrimitiveTriangleIndicesEXT[0][i] = 2 - i;
            id[0] = gl_WorkGroupID.y;
        }"""
    result = shader(source, "mesh").run({"scale": [2, 3], "gl_WorkGroupID": [0, 7, 0]})
    assert result["gl_MeshVerticesEXT.gl_Position"][..., 0].tolist() == [[0, 2, 4], [0, 3, 6]]
    assert result["gl_PrimitiveTriangleIndicesEXT"][0].tolist() == [[2, 1, 0], [0, 0, 0]]
    assert result["id"].tolist() == [[7, 0]] * 2
    assert result["#mesh_outputs"].tolist() == [[3, 1]] * 2


def test_an_any_hit_shader_keeps_its_payload_when_it_ends():
    source = """#extension GL_EXT_ray_tracing : require
        layout(location = 0) rayPayloadInEXT float light;
        hitAttributeEXT float alpha;
        void test() { if (alpha < 0.5) ignoreIntersectionEXT; }
        void main() { light *= alpha; test(); light = 0; }"""
    result = shader(source, "rahit").run({"light": 8, "alpha": [1, 0.25]})
    assert result["light"].tolist() == [0, 2]
    assert result.events == ((1, "ignoreIntersectionEXT", ()),)


RAYS = """#extension GL_EXT_ray_tracing : require
    layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(binding = 1) buffer B { vec2 found[4]; };
    layout(location = 3) rayPayloadEXT vec2 payload;
    void main() {
        payload = vec2(5, 6);
        traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(gl_LaunchIDEXT), 0, vec3(0, 0, 1), 9, 3);
        found[gl_LaunchIDEXT.x] = payload;
    }"""


def test_results_are_made_up_only_on_request():
    with pytest.raises(Unsupported, match="cannot compute 'traceRayEXT'"):
        shader(RAYS, "rgen").run()
    rays = shader(RAYS, "rgen", make_up=True)
    result = rays.run({"gl_LaunchIDEXT": [[0, 0, 0], [1, 0, 0], [1, 0, 0]], "scene": 2**63 + 1})
    assert [event.row for event in result.events] == [0, 1, 2]
    assert result.events[1].arguments[::5] == ((2**63 + 1,), (0,), (5, 6))
    assert len(np.unique(result["found"][:2])) == 4
    assert not np.array_equal(rays.run({"#seed": 1})["found"], rays.run()["found"])


def test_run_prints_events(tmp_path, capsys):
    (path := tmp_path / "rays.rgen").write_text(f"#version 460\n{RAYS}")
    assert main(["run", str(path), "--vulkan"]) == 1
    assert "--make-up" in capsys.readouterr().err
    assert main(["run", str(path), "--vulkan", "--make-up"]) == 0
    [event] = json.loads(capsys.readouterr().out)[0]["#events"]
    assert event["call"] == "traceRayEXT" and event["arguments"][-3:] == [[0, 0, 1], 9, [5, 6]]


def test_run_takes_a_subgroup_size(tmp_path, capsys):
    (path := tmp_path / "size.comp").write_text("""#version 460
        #extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer B { uint size; };
        void main() { size = gl_SubgroupSize; }""")
    assert main(["run", str(path), "--subgroup-size", "64"]) == 0
    assert json.loads(capsys.readouterr().out) == [{"size": 64}]


def test_a_descriptor_array_with_no_size_has_eight():
    source = """#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 1) uniform sampler2D images[];
        layout(location = 0) flat in int which; layout(location = 0) out vec4 y;
        void main() {
            y = texelFetch(images[nonuniformEXT(which)], ivec2(0), 0);
        }"""
    inputs = {"images[7]": [[[10, 20, 30, 40]]], "which": 7}
    assert shader(source, "frag").run(inputs)["y"].tolist() == [[10, 20, 30, 40]]


def test_atomics_on_explicit_types_are_exact():
    source = """#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_atomic_int64 : require
        #extension GL_EXT_shader_atomic_float2 : require
        #extension GL_NV_shader_atomic_fp16_vector : require
        layout(local_size_x = 3) in;
        layout(binding = 0) buffer B { uint64_t total; int64_t least; float16_t h; f16vec2 v; };
        void main() {
            atomicAdd(total, 1ul << 62 | 1);
            atomicMin(least, -int64_t(gl_LocalInvocationIndex) - (1l << 60));
            atomicAdd(h, 1.0hf);
            atomicAdd(v, f16vec2(1, 2));
        }"""
    result = shader(source, "comp").run({"total": 2**62 + 5, "h": 2047})
    assert [result[name].tolist() for name in result] == [8, -(2**60) - 2, 2048, [3, 6]]


REFERENCES = """#extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    struct Part { float a; vec3 b; };
    layout(buffer_reference, LAYOUT) buffer Data { float x; mat2x3 m; Part parts[]; };
    layout(buffer_reference, buffer_reference_align = 8) buffer Triple { float f[3]; };
    layout(binding = 0) buffer B { Data data; int n; float y; };
    void main() { STEPS }"""


def through_references(steps, layout="std430", **options):
    source = REFERENCES.replace("LAYOUT", layout).replace("STEPS", steps)
    inputs = {"data": 400, "n": 1, "#memory_float": np.arange(200.0) - 100}
    return shader(source, "comp", **options).run(inputs, track=True)


@pytest.mark.parametrize(
    ("value", "layout", "word"),
    [
        ("data.x", "std430", 0),
        ("data.m[n].z", "std430", 10),
        ("data.m[n].z", "scalar", 6),
        ("data.m[n][2]", "std430, row_major", 7),
        ("(data.m * 1.0)[1].z", "std140, row_major", 13),
        ("data.parts[n].b.zyx[n + 1]", "std430", 24),
        ("Part[](data.parts[2])[0].b.y", "scalar", 17),
        ("Triple(data)[n + 1].f[n]", "std430", 9),
        ("(n + Triple(uint64_t(data) - 4) - 2).f[0]", "std430", -5),
        ("Triple(uvec2(data) + uvec2(8, 0)).f[0]", "std430", 2),
        ("data.x + float(Triple(data) - Triple(496ul))", "std430", -6),
    ],
)
def test_a_reference_follows_its_layout(value, layout, word):
    result = through_references(f"y = {value};", layout)
    assert result["y"] == word and not result.warnings


def test_stores_through_references_alias():
    result = through_references("Triple t = Triple(data); t += n; t.f[1] += 1; y = data.m[0].y;")
    assert result["y"] == result["#memory_float"][105] == 6


def test_an_address_outside_the_given_memory_is_a_hazard():
    assert list(through_references("y = data.parts[99].a;").warnings) == [Hazard.INDEX]
    assert not through_references("y = data.parts[99].a;", make_up=True).warnings
