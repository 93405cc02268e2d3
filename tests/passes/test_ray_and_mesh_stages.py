"""Ray tracing, task and mesh stages, and the small Vulkan extensions."""

# ruff: noqa: E501

import re

import pytest

import glslopt
from glslopt.language.stages import STAGES
from tests.checking import assert_one_error, rows, shader
from tests.tools import CORPUS, glslang_complaint

FOLDER = CORPUS / "vulkan"
SHADERS = sorted([*FOLDER.glob("paths.*"), *FOLDER.glob("meshlets.[tmf]*")])
both_styles = pytest.mark.parametrize("minify", [False, True], ids=["readable", "minified"])
SHORT = {
    "$scene": "layout(binding = 0) uniform accelerationStructureEXT scene;",
    "$sums": "layout(binding = 1) buffer Sums { float sums[]; };",
    "$p": "layout(location = 0) rayPayloadEXT float p;",
    "$in": "layout(location = 0) rayPayloadInEXT float p;",
    "$trace": "traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 9.0, 0)",
    "$start": "rayQueryInitializeEXT(q, scene, 0, 255, vec3(0), 0.0, vec3(1), 9.0)",
    "$t": "rayQueryGetIntersectionTEXT(q, true)",
    "$mesh": "layout(local_size_x = 4) in; layout(points, max_vertices=4, max_primitives=2) out;",
    "$maps": "layout(binding = 2) uniform sampler2D maps[]; layout(location = 0) flat in int i;"
    " layout(location = 0) out vec4 o;",
}
EXTENSIONS = {"r": "EXT_ray_tracing", "t": "EXT_mesh_shader", "m": "EXT_mesh_shader"}


def spelt(heading, code):
    """A heading is a stage and any extensions besides that stage's own."""
    stage, *others = heading.split()
    own = [] if "NV_" in heading else [EXTENSIONS.get(stage[0], "")]
    full = " ".join(["460", stage, *own, *others])
    return full, re.sub(r"\$\w+", lambda short: SHORT[short[0]], code)


def optimized(heading, code, minify):
    source, stage = shader(*spelt(heading, code))
    result = glslopt.optimize(source, stage=stage, vulkan=True, minify=minify)
    assert not result.diagnostics and not result.stats.as_written
    assert not minify or glslang_complaint(result.code, stage, vulkan=True) is None
    return result.code


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), re.sub(r"\s", "", text))


@pytest.mark.outside
@both_styles
@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_the_corpus_is_understood_with_no_stage_given(path, minify):
    result = glslopt.optimize(path.read_text(), include_dirs=FOLDER, minify=minify, vulkan=True)
    assert result.stage == path.suffix[1:]
    assert not result.diagnostics and not result.stats.as_written
    assert glslang_complaint(result.code, result.stage, vulkan=True) is None


def test_a_stage_is_its_string():
    assert "frag" in STAGES and repr(STAGES[0]) == "'vert'" and len(STAGES) == 14


# Each row has the parts that the output must hold, in their order.
KEPT = """
rgen :: $scene $sums $p @ p = 1.0; $trace; sums[0] = p; p = 2.0; $trace; :: p=1 traceRay =p p=2 traceRay
rgen :: $scene $sums $p @ float old = p; $trace; sums[0] = old - p; :: =p traceRay -p
rgen :: $scene $p @ $trace; :: rayPayloadEXT traceRay
rgen :: $sums layout(location = 3) callableDataEXT float c; @ c = 1.0; executeCallableEXT(0, 3); sums[0] = c; :: c=1 executeCallable =c
rahit :: $in @ p = 1.0; if (gl_HitTEXT > 2.0) ignoreIntersectionEXT; p = 2.0; :: p=1 ignoreIntersectionEXT p=2
rahit :: $in void stop() { terminateRayEXT; } @ p = 1.0; if (gl_HitTEXT > 2.0) stop(); p = 2.0; :: p=1 p=2
rahit NV_ray_tracing :: layout(location = 0) rayPayloadInNV float p; @ p = 1.0; if (gl_HitTNV > 2.0) terminateRayNV(); p = 2.0; :: p=1 terminateRayNV p=2
rint :: hitAttributeEXT float h; @ h = 1.0; reportIntersectionEXT(1.0, 0); h = 2.0; reportIntersectionEXT(2.0, 0); :: h=1 report h=2 report
rint :: $sums @ float far = gl_RayTmaxEXT * 2.0; reportIntersectionEXT(1.0, 0); sums[0] = far + gl_RayTmaxEXT * 2.0; :: gl_RayTmax report gl_RayTmax
rgen KHR_shader_subgroup_basic :: $scene $sums $p @ uint lane = gl_SubgroupInvocationID; $trace; sums[lane] = gl_SubgroupInvocationID; :: gl_SubgroupInv traceRay gl_SubgroupInv
comp EXT_ray_query :: $scene $sums @ rayQueryEXT q; $start; float a = $t; rayQueryProceedEXT(q); sums[0] = a + $t; :: GetIntersectionT Proceed GetIntersectionT
comp EXT_ray_query :: $scene $sums @ rayQueryEXT q; for (int i = 0; i < int(sums[0]); i++) { if (i == 0) $start; rayQueryProceedEXT(q); } :: rayQueryEXT for( Initialize
comp EXT_ray_query :: $scene $sums void step(rayQueryEXT q) { rayQueryProceedEXT(q); } @ rayQueryEXT q; $start; step(q); step(q); sums[0] = $t; :: Initialize GetIntersectionT
task :: taskPayloadSharedEXT uint n; @ n = 3u; if (gl_WorkGroupID.x > 1u) { n++; EmitMeshTasksEXT(1, 1, 1); } n = 4u; EmitMeshTasksEXT(2, 1, 1); :: n=3 ;EmitMeshTasksEXT n=4 ;EmitMeshTasksEXT
mesh :: $mesh layout(location = 0) out float v[]; @ SetMeshOutputsEXT(4, 2); v[0] = 1.0; barrier(); v[0] = 2.0; :: SetMesh v[0]=1 barrier v[0]=2
mesh NV_mesh_shader :: $mesh taskNV in Task { uint n; } task; layout(location = 0) perviewNV out float v[][]; @ gl_PrimitiveCountNV = task.n; gl_PrimitiveIndicesNV[task.n] = 1u; v[0][gl_MeshViewIndicesNV[0]] = 1.0; :: gl_PrimitiveCountNV gl_PrimitiveIndicesNV
comp NV_compute_shader_derivatives :: layout(local_size_x = 4, derivative_group_linearNV) in; $sums layout(binding = 0) uniform sampler2D s; @ float x = texture(s, vec2(gl_LocalInvocationID)).x; if (gl_LocalInvocationIndex > 1u) sums[0] = x; :: texture( if(
comp ARB_shader_clock :: $sums @ uint t = clock2x32ARB().x; sums[1] = 1.0; sums[0] = clock2x32ARB().x - t; :: clock2x32 sums[1] clock2x32
comp EXT_null_initializer :: $sums shared float s[4] = {}; @ vec2 v = {}; v.x += s[1]; sums[0] = v.x + v.y; :: s[4]={} v={}
comp EXT_shared_memory_block :: $sums shared A { float a; }; shared B { uint b; }; @ uint old = b; a = 1.0; sums[0] = old + b; :: =b a=1 +b
frag ARB_sparse_texture2 ARB_sparse_texture_clamp :: layout(binding = 0) uniform sampler2D s; layout(location = 0) out vec4 o; @ vec4 c; if (sparseTexelsResidentARB(sparseTextureClampARB(s, vec2(1), 2.0, c))) o = c; :: sparseTextureClampARB o=
frag EXT_fragment_shader_barycentric :: layout(location = 0) pervertexEXT in int v[]; layout(location = 0) out vec4 o; @ for (int i = 0; i < 3; i++) o[i] = v[i] * gl_BaryCoordEXT[i]; :: pervertexEXT gl_BaryCoordEXT
frag EXT_nonuniform_qualifier :: $maps @ int k = i * 2; o = texture(maps[nonuniformEXT(k)], vec2(0)) + texture(maps[nonuniformEXT(k)], vec2(1)); :: maps[nonuniformEXT( maps[nonuniformEXT(
frag EXT_nonuniform_qualifier :: $maps @ nonuniformEXT int k = i; o = texture(maps[k + 1], vec2(0)); :: maps[nonuniformEXT(
frag EXT_nonuniform_qualifier :: $maps nonuniformEXT int pick() { return i; } @ o = texture(maps[pick()], vec2(0)); :: maps[nonuniformEXT(
frag EXT_nonuniform_qualifier :: $maps vec4 at(sampler2D s) { vec4 c = texture(s, vec2(0)); return c * c; } @ for (int n = 0; n < i; n++) o += at(maps[1 + nonuniformEXT(i)]); :: maps[nonuniformEXT(
frag EXT_nonuniform_qualifier :: $maps @ if (i > 3) o = texture(maps[nonuniformEXT(i)], vec2(0)); else o = texture(maps[nonuniformEXT(-i)], vec2(0)); :: maps[nonuniformEXT(
"""


@pytest.mark.outside
@both_styles
@pytest.mark.parametrize(("heading", "code", "parts"), rows(KEPT), ids=lambda text: text[-24:])
def test_what_must_stay_does(heading, code, parts, minify):
    text = optimized(heading, code, minify)
    assert in_order(text, *parts.split()), text
    assert not re.search(r"maps\[(?!nonuniformEXT|\])", text)


@pytest.mark.outside
def test_the_code_around_a_trace_is_optimized():
    code = "$scene $p float twice(float x) { return x * 2.0; } @ p = twice(3.0); $trace;"
    assert in_order(optimized("rgen", code, False), "voidmain(){p=6.0;traceRayEXT")


def test_a_pass_cannot_take_a_mark_off_its_index():
    class Loosener(glslopt.FunctionPass):
        def leave_call(self, node):
            if node.name == "nonuniformEXT":
                return self.build("max(x, 0)", x=node)

    code = "$maps @ o = texture(maps[nonuniformEXT(i)], vec2(0));"
    source, _ = shader(*spelt("frag EXT_nonuniform_qualifier", code))
    assert "maps[nonuniformEXT(i)]" in glslopt.optimize(source, extra_passes=[Loosener()]).code


@pytest.mark.outside
@both_styles
@pytest.mark.parametrize("head", ["void main() [[{}]]", "[[{}]] void main()"])
def test_a_function_keeps_its_attributes(head, minify):
    name = "subgroup_uniform_control_flow"
    source = f"#version 460\n#extension GL_EXT_{name} : require\n{head.format(name)} {{}}"
    text = glslopt.optimize(source, stage="comp", vulkan=True, minify=minify).code
    assert in_order(text, f"main()[[{name}]]{{")
    assert glslang_complaint(text, "comp", vulkan=True) is None


INVALID = """
rgen :: $in :: a global 'rayPayloadInEXT' is not available in a ray generation shader
rgen :: $scene @ $trace; :: no ray payload has location 0
rgen :: $p @ executeCallableEXT(0, 0); :: no callable data has location 0
rgen :: $p layout(location = 0) rayPayloadEXT int other; :: 'p' has location 0 too
rgen :: layout(location = 0) rayPayloadEXT float p = 1.0; :: cannot have an initial value
rgen :: @ rayPayloadEXT float p; :: a local variable cannot be 'rayPayloadEXT'
rgen :: shared float s; :: is not available in a ray generation shader
rgen :: @ gl_HitTEXT; :: is not available in a ray generation shader
rgen :: layout(shaderRecordEXT) buffer R { float r; }; @ r = 1.0; :: it is in the shader record
rgen :: layout(shaderRecordEXT, binding = 0) buffer R { float r; }; :: cannot have a 'binding'
rahit :: $scene $in @ $trace; :: is not available in a ray any-hit shader
rchit :: hitAttributeEXT vec2 h; @ h.x = 1.0; :: can only read 'h'
rchit :: @ terminateRayEXT; :: is not available in a ray closest-hit shader
comp EXT_ray_query :: @ rayQueryEXT a, b; a = b; :: cannot be assigned
comp EXT_ray_query :: @ rayQueryEXT q; bool c = true; rayQueryGetIntersectionTEXT(q, c); :: must be a constant
comp EXT_ray_query :: @ accelerationStructureEXT(1.0); :: is made from an address
mesh :: $mesh taskPayloadSharedEXT uint n; @ n = 1u; :: a mesh shader can only read 'n'
mesh :: $mesh layout(location = 0) out float v; :: with an element for each vertex
mesh :: $mesh layout(location = 0) perprimitiveEXT out float v[4]; :: has 4 primitives, but the layout has 2
mesh :: $mesh @ gl_MeshVerticesEXT[4].gl_Position = vec4(0); :: out of range
mesh :: $mesh @ EmitMeshTasksEXT(1, 1, 1); :: is not available in a mesh shader
frag EXT_mesh_shader :: layout(location = 0) perprimitiveEXT out vec4 o; :: cannot go with 'out'
comp :: @ float x = {}; :: needs GL_EXT_null_initializer
"""


@pytest.mark.parametrize(("heading", "code", "message"), rows(INVALID), ids=lambda text: text[-24:])
def test_an_invalid_use_is_an_error(heading, code, message):
    assert_one_error(*spelt(heading, code), message, vulkan=True)


DOUBTFUL = """
rgen :: layout(location = 0) rayPayloadEXT float p[]; :: needs a size
rgen :: layout(location = 0) out vec4 o; :: a ray generation shader cannot declare the output
rchit :: hitAttributeEXT vec2 a; hitAttributeEXT vec2 b; :: is already this stage's
comp EXT_ray_query :: shared rayQueryEXT q; :: cannot be 'shared'
mesh :: $mesh layout(location = 0) in float v; :: a mesh shader cannot declare the input
"""


@pytest.mark.parametrize(
    ("heading", "code", "message"), rows(DOUBTFUL), ids=lambda text: text[-24:]
)
def test_what_only_glslang_allows_is_a_warning(heading, code, message):
    source, stage = shader(*spelt(heading, code))
    [warning] = glslopt.check(source, stage=stage, vulkan=True).diagnostics
    assert message in warning.message


def reflected(name):
    return glslopt.optimize((FOLDER / name).read_text(), name=name, include_dirs=FOLDER).reflection


def test_reflection_lists_payloads_scenes_and_records():
    found = reflected("paths.rchit")
    assert [(each["name"], each["kind"], each.get("location")) for each in found["payloads"]] == [
        ("bounce", "ray_payload_in", 0),
        ("lit", "ray_payload", 1),
        ("pattern", "callable_data", 0),
        ("barycentrics", "hit_attribute", None),
    ]
    assert [each["name"] for each in found["payloads"][2]["members"]] == ["uv", "color"]
    assert [each["binding"] for each in found["acceleration_structures"]] == [0]
    record = found["blocks"][-1]
    assert (record["storage"], record["size"], "set" in record) == ("shader_record", 32, False)


def test_reflection_describes_a_mesh():
    found = reflected("meshlets.mesh")
    assert found["mesh"] == {"primitive": "triangles", "max_vertices": 64, "max_primitives": 124}
    assert found["workgroup_size"] == [32, 1, 1]
    assert [each["array"] for each in found["outputs"]] == [[64], [64], [124]]
    assert found["payloads"][0]["kind"] == "task_payload"
