"""The built-ins of small extensions: clocks, barycentrics, shading rates, more of subgroups."""

from __future__ import annotations

from functools import partial

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.families import Family, spell

_BALLOT = "GL_ARB_shader_ballot"
_ROTATE = "GL_KHR_shader_subgroup_rotate"
_PARTITIONED = "GL_NV_shader_subgroup_partitioned"
_RATE = "GL_EXT_fragment_shading_rate"
_SCOPES = """
    ScopeDevice=1 ScopeWorkgroup=2 ScopeSubgroup=3 ScopeInvocation=4 ScopeQueueFamily=5
    SemanticsRelaxed=0 SemanticsAcquire=2 SemanticsRelease=4 SemanticsAcquireRelease=8
    SemanticsMakeAvailable=8192 SemanticsMakeVisible=16384 SemanticsVolatile=32768
    StorageSemanticsNone=0 StorageSemanticsBuffer=64 StorageSemanticsShared=256
    StorageSemanticsImage=2048 StorageSemanticsOutput=4096
"""
_MATRICES = """
    MatrixUseA=0 MatrixUseB=1 MatrixUseAccumulator=2 MatrixOperandsSaturatingAccumulation=16
    CooperativeMatrixLayoutRowMajor=0 CooperativeMatrixLayoutColumnMajor=1
    CooperativeMatrixLayoutRowBlockedInterleavedARM=4202
    CooperativeMatrixLayoutColumnBlockedInterleavedARM=4203
"""
_RATE_FLAGS = """
    2VerticalPixelsEXT=1 4VerticalPixelsEXT=2 2HorizontalPixelsEXT=4 4HorizontalPixelsEXT=8
"""

_clock = partial(Family, effects=Effect.READS_MEMORY | Effect.WRITES_MEMORY, precision="highp")
_shared = partial(Family, effects=Effect.COLLECTIVE, precision="highp")
_shared_lanes = partial(_shared, lanewise=True, precision="first")


def _partitioned(operations: str) -> str:
    forms = spell("subgroupPartitioned*", "*NV Inclusive*NV Exclusive*NV")
    return spell(forms, operations)


FUNCTIONS = (
    _clock("clock2x32ARB", "uvec2 ()", "GL_ARB_shader_clock"),
    _clock("clockARB", "uint64_t ()", "GL_ARB_shader_clock"),
    _clock("clockRealtime2x32EXT", "uvec2 ()", "GL_EXT_shader_realtime_clock"),
    _clock("clockRealtimeEXT", "uint64_t ()", "GL_EXT_shader_realtime_clock"),
    _shared("ballotARB", "uint64_t (bool)", _BALLOT),
    _shared_lanes("readInvocationARB", "genT (genT, uint)", _BALLOT, "FIU"),
    _shared_lanes("readFirstInvocationARB", "genT (genT)", _BALLOT, "FIU"),
    _shared_lanes("subgroupRotate", "genT (genT, uint)", _ROTATE, "FDIUB"),
    _shared_lanes("subgroupClusteredRotate", "genT (genT, uint, const uint)", _ROTATE, "FDIUB"),
    _shared("subgroupQuadAll subgroupQuadAny", "bool (bool)", "GL_EXT_shader_quad_control"),
    _shared("subgroupPartitionNV", "uvec4 (genT)", _PARTITIONED, "FDIUB"),
    _shared_lanes(_partitioned("Add Mul Min Max"), "genT (genT, uvec4)", _PARTITIONED, "FDIU"),
    _shared_lanes(_partitioned("And Or Xor"), "genT (genT, uvec4)", _PARTITIONED, "IUB"),
)

# As in `variables`.
VARIABLES = (
    *[
        (f"in vec3 gl_BaryCoord{vendor} gl_BaryCoordNoPersp{vendor}", "frag", rule)
        for vendor in ("EXT", "NV")
        for rule in [f"GL_{vendor}_fragment_shader_barycentric"]
    ],
    ("in int gl_ShadingRateEXT", "frag", _RATE),
    ("out int gl_PrimitiveShadingRateEXT", "vert/geom", _RATE),
    (
        "const int " + spell("gl_ShadingRateFlag*", _RATE_FLAGS),
        "",
        _RATE,
    ),
    (f"const int {spell('gl_*', _SCOPES)}", "", "GL_KHR_memory_scope_semantics"),
    (f"const int {spell('gl_*', _MATRICES)}", "", "GL_KHR_cooperative_matrix"),
    ("const int gl_ScopeShaderCallEXT=6", "", "460 vulkan | GL_KHR_memory_scope_semantics"),
    ("in ivec2 gl_FragSizeEXT", "frag", "GL_EXT_fragment_invocation_density"),
    ("in int gl_FragInvocationCountEXT", "frag", "GL_EXT_fragment_invocation_density"),
    ("in ivec2 gl_FragmentSizeNV", "frag", "GL_NV_shading_rate_image"),
    ("in int gl_InvocationsPerPixelNV", "frag", "GL_NV_shading_rate_image"),
    ("in bool gl_FragFullyCoveredNV", "frag", "GL_NV_conservative_raster_underestimation"),
    ("in uint gl_SubGroupSizeARB gl_SubGroupInvocationARB", "", _BALLOT),
    ("in uint64_t " + spell("gl_SubGroup*MaskARB", "Eq Ge Gt Le Lt"), "", _BALLOT),
    (
        "in uint " + spell("gl_*NV", "WarpsPerSM SMCount WarpID SMID"),
        "",
        "GL_NV_shader_sm_builtins",
    ),
    (
        "in uint " + spell("gl_*ARM", "CoreID CoreCount CoreMaxID WarpID WarpMaxID"),
        "",
        "GL_ARM_shader_core_builtins",
    ),
)
