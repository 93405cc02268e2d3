"""The `gl_Max` and `gl_Min` constants, each with the least value that its specification allows."""

from __future__ import annotations

from glslopt.language.dialect import Dialect
from glslopt.language.keywords import ALWAYS, COMPUTE, COUNTERS, IMAGES, TESSELLATION

COMPATIBILITY = "compat | GL_ARB_compatibility"
GEOMETRY = "150 | 320es | GL_EXT_geometry_shader"
CLIP_DISTANCES = "130 | GL_EXT_clip_cull_distance | GL_APPLE_clip_distance"
CULL_DISTANCES = "450 | GL_ARB_cull_distance | GL_EXT_clip_cull_distance"

_DESKTOP_IMAGES = "420 | GL_ARB_shader_image_load_store"
_ES_GEOMETRY = "320es | GL_EXT_geometry_shader"
_ES_TESSELLATION = "320es | GL_EXT_tessellation_shader"
_DESKTOP_COUNTERS = "420 | GL_ARB_shader_atomic_counters"

# By the rule under which they exist: `gl_Max` names and their values. The values after the first
# are for the versions that they name, and the first of those that holds is taken.
_MAXIMA = {
    ALWAYS: """
        VertexAttribs 16 100-100es:8
        VertexTextureImageUnits 0 130:16 300es:16
        CombinedTextureImageUnits 2 430:96 400:80 150:48 130:16 320es:96 310es:48 300es:32 100es:8
        TextureImageUnits 2 130:16 300es:16 100es:8
        DrawBuffers 1 130:8 300es:4
    """,
    "110": """
        VertexUniformComponents 512 130:1024
        FragmentUniformComponents 64 130:1024
        VaryingFloats 32 150:60 130:64
    """,
    COMPATIBILITY: """
        Lights 8
        ClipPlanes 6 130:8
        TextureUnits 2
        TextureCoords 2 130:8
    """,
    "410 | 100es": """
        VertexUniformVectors 256 100-100es:128
        FragmentUniformVectors 256 100-100es:16 300-310es:224
    """,
    "410 | 100-100es": "VaryingVectors 15 100es:8",
    "300es": """
        VertexOutputVectors 16
        FragmentInputVectors 15
    """,
    "130": "VaryingComponents 64 150:60",
    "130 | 300es | GL_EXT_gpu_shader4": "ProgramTexelOffset 7",
    CLIP_DISTANCES: "ClipDistances 8",
    CULL_DISTANCES: """
        CullDistances 8
        CombinedClipAndCullDistances 8
    """,
    "150": """
        VertexOutputComponents 64
        FragmentInputComponents 128
        GeometryVaryingComponents 64
    """,
    GEOMETRY: """
        GeometryInputComponents 64
        GeometryOutputComponents 128 100es:64
        GeometryTextureImageUnits 16
        GeometryOutputVertices 256
        GeometryTotalOutputComponents 1024
        GeometryUniformComponents 1024
    """,
    TESSELLATION: """
        TessControlInputComponents 128 100es:64
        TessControlOutputComponents 128 100es:64
        TessControlTextureImageUnits 16
        TessControlUniformComponents 1024
        TessControlTotalOutputComponents 4096 100es:2048
        TessEvaluationInputComponents 128 100es:64
        TessEvaluationOutputComponents 128 100es:64
        TessEvaluationTextureImageUnits 16
        TessEvaluationUniformComponents 1024
        TessPatchComponents 120
        PatchVertices 32
        TessGenLevel 64
    """,
    "410 | GL_ARB_viewport_array | GL_OES_viewport_array": "Viewports 16",
    IMAGES: """
        ImageUnits 8 100es:4
        VertexImageUniforms 0
        FragmentImageUniforms 8 100es:0
        CombinedImageUniforms 8 100es:4
    """,
    _DESKTOP_IMAGES: """
        CombinedImageUnitsAndFragmentOutputs 8
        ImageSamples 0
    """,
    f"{_DESKTOP_IMAGES} | {_ES_GEOMETRY}": "GeometryImageUniforms 0",
    f"{_DESKTOP_IMAGES} | {_ES_TESSELLATION}": """
        TessControlImageUniforms 0
        TessEvaluationImageUniforms 0
    """,
    "430 | 310es | GL_ARB_ES3_1_compatibility": "CombinedShaderOutputResources 8 100es:4",
    COUNTERS: """
        VertexAtomicCounters 0
        FragmentAtomicCounters 8 100es:0
        CombinedAtomicCounters 8
        AtomicCounterBindings 1
    """,
    "420 | 310es": """
        VertexAtomicCounterBuffers 0
        FragmentAtomicCounterBuffers 1 100es:0
        CombinedAtomicCounterBuffers 1
        AtomicCounterBufferSize 32
    """,
    f"{_DESKTOP_COUNTERS} | {_ES_GEOMETRY}": "GeometryAtomicCounters 0",
    f"420 | {_ES_GEOMETRY}": "GeometryAtomicCounterBuffers 0",
    f"{_DESKTOP_COUNTERS} | {_ES_TESSELLATION}": """
        TessControlAtomicCounters 0
        TessEvaluationAtomicCounters 0
    """,
    f"420 | {_ES_TESSELLATION}": """
        TessControlAtomicCounterBuffers 0
        TessEvaluationAtomicCounterBuffers 0
    """,
    COMPUTE: """
        ComputeWorkGroupCount 65535,65535,65535
        ComputeWorkGroupSize 1024,1024,64 100es:128,128,64
        ComputeUniformComponents 512
        ComputeTextureImageUnits 16
        ComputeImageUniforms 8 100es:4
        ComputeAtomicCounters 8
        ComputeAtomicCounterBuffers 1
    """,
    "440 | GL_ARB_enhanced_layouts": """
        TransformFeedbackBuffers 4
        TransformFeedbackInterleavedComponents 64
    """,
    "450 | 320es | GL_OES_sample_variables | GL_ARB_ES3_1_compatibility": "Samples 4",
    "460 vulkan | GL_NV_mesh_shader": """
        MeshOutputVerticesNV 256
        MeshOutputPrimitivesNV 256
        MeshWorkGroupSizeNV 32,1,1
        TaskWorkGroupSizeNV 32,1,1
        MeshViewCountNV 1
    """,
    "GL_EXT_blend_func_extended": "DualSourceDrawBuffersEXT 1",
}

# Each constant's availability rule, and its values.
LIMITS = {
    f"gl_Max{name}": (rule, values)
    for rule, lines in _MAXIMA.items()
    for line in lines.strip().splitlines()
    for name, values in [line.split(maxsplit=1)]
}
LIMITS["gl_MinProgramTexelOffset"] = (LIMITS["gl_MaxProgramTexelOffset"][0], "-8")


def least_value(name: str, dialect: Dialect) -> tuple[int, ...]:
    value, *others = LIMITS[name][1].split()
    for other in others:
        rule, _, candidate = other.partition(":")
        if dialect.allows(rule):
            value = candidate
            break
    return tuple(map(int, value.split(",")))
