"""The built-in variables, and the struct types that they have."""

from __future__ import annotations

from functools import cache

from glslopt.language.builtins import device_features, mesh_shading, ray_tracing
from glslopt.language.builtins.entries import BuiltinVariable
from glslopt.language.builtins.families import both
from glslopt.language.builtins.limits import (
    CLIP_DISTANCES,
    COMPATIBILITY,
    CULL_DISTANCES,
    GEOMETRY,
    LIMITS,
    least_value,
)
from glslopt.language.dialect import Dialect
from glslopt.language.keywords import ALWAYS, COMPUTE, TESSELLATION, WORK_GROUPS, words
from glslopt.language.precision import PRECISIONS, Precision
from glslopt.language.types import (
    UNKNOWN,
    Field,
    Numeric,
    Struct,
    Type,
    array_of,
    builtin_type,
    innermost,
    numeric,
)

_BEFORE_RASTER = "vert/tese/geom"
_SAMPLES = "400 | 320es | GL_ARB_sample_shading | GL_OES_sample_variables"
_SAMPLE_MASK_IN = "400 | 320es | GL_ARB_gpu_shader5 | GL_OES_sample_variables"
_FETCH = "GL_EXT_shader_framebuffer_fetch | GL_EXT_shader_framebuffer_fetch_non_coherent"
_LAYER_ARRAY = "vert/tese GL_ARB_shader_viewport_layer_array"
_DRAW_PARAMETERS = "GL_ARB_shader_draw_parameters"
_SUBGROUP = "GL_KHR_shader_subgroup_basic"
# The specification drops gl_FragColor from the core profile at 1.40; drivers at 4.20.
_OLD_OUTPUTS = f"110-410 | 100-100es | {COMPATIBILITY}"
_COLORS = "gl_FrontColor gl_BackColor gl_FrontSecondaryColor gl_BackSecondaryColor"


def _planes(kind: str) -> str:
    return " ".join([f"gl_{kind}Plane{axis}" for axis in "STRQ"])


def _matrices(stem: str) -> str:
    return f"{stem} {stem}Inverse {stem}Transpose {stem}InverseTranspose"


# A declaration is its qualifiers, a type and names. The precision is that in ES, highp unless
# given. An array is unsized, or has a fixed size, or an open one: that of a limit, or `1+`.
# A constant has its value after its name: `gl_Name=1`.
# Each row is a declaration, its stages and its rule. The first row that holds for a name is taken.
_VARIABLES = (
    # Vertices
    ("in int gl_VertexID", "vert !vulkan", "130 | 300es | GL_EXT_gpu_shader4"),
    (
        "in int gl_InstanceID",
        "vert !vulkan",
        "140 | 300es | GL_EXT_gpu_shader4 | GL_ARB_draw_instanced",
    ),
    ("in int gl_InstanceIDARB", "vert", "GL_ARB_draw_instanced"),
    ("in int gl_InstanceIDEXT", "vert", "GL_EXT_draw_instanced"),
    ("in int gl_VertexIndex gl_InstanceIndex", "vert", "vulkan"),
    ("in int gl_DrawID", "vert", "460 | GL_ANGLE_multi_draw"),
    (
        "in int gl_BaseVertex gl_BaseInstance",
        "vert",
        "460 | GL_ANGLE_base_vertex_base_instance_shader_builtin",
    ),
    ("in int gl_DrawIDARB gl_BaseVertexARB gl_BaseInstanceARB", "vert", _DRAW_PARAMETERS),
    ("in int gl_DrawID", "task/mesh", "460"),
    ("in int gl_DrawIDARB", "task/mesh", _DRAW_PARAMETERS),
    ("out vec4 gl_Position", _BEFORE_RASTER, ALWAYS),
    ("out mediump float gl_PointSize", _BEFORE_RASTER, "100-100es"),
    ("out float gl_PointSize", _BEFORE_RASTER, ALWAYS),
    ("out float[] gl_ClipDistance", _BEFORE_RASTER, CLIP_DISTANCES),
    ("out float[] gl_CullDistance", _BEFORE_RASTER, CULL_DISTANCES),
    # Tessellation and geometry
    ("in gl_PerVertex[] gl_in", "tesc/tese/geom", ALWAYS),
    ("out gl_PerVertex[] gl_out", "tesc", ALWAYS),
    ("in int gl_PatchVerticesIn gl_PrimitiveID", "tesc/tese", TESSELLATION),
    ("in int gl_InvocationID", "tesc", TESSELLATION),
    ("in vec3 gl_TessCoord", "tese", TESSELLATION),
    ("patch out float[4] gl_TessLevelOuter", "tesc", TESSELLATION),
    ("patch out float[2] gl_TessLevelInner", "tesc", TESSELLATION),
    ("patch in float[4] gl_TessLevelOuter", "tese", TESSELLATION),
    ("patch in float[2] gl_TessLevelInner", "tese", TESSELLATION),
    ("patch out vec4[2] gl_BoundingBox", "tesc", "320es"),
    (
        "patch out vec4[2] gl_BoundingBoxEXT gl_BoundingBoxOES",
        "tesc",
        "GL_EXT_primitive_bounding_box",
    ),
    ("in int gl_PrimitiveIDIn", "geom", GEOMETRY),
    ("in int gl_InvocationID", "geom", "400 | 320es | GL_ARB_gpu_shader5 | GL_EXT_geometry_shader"),
    ("out int gl_PrimitiveID gl_Layer", "geom", GEOMETRY),
    ("out int gl_ViewportIndex", "geom", "410 | GL_ARB_viewport_array | GL_OES_viewport_array"),
    ("out int gl_Layer", "", f"{_LAYER_ARRAY} | vert GL_AMD_vertex_shader_layer"),
    ("out int gl_ViewportIndex", "", f"{_LAYER_ARRAY} | vert GL_AMD_vertex_shader_viewport_index"),
    # Fragments
    ("in mediump vec4 gl_FragCoord", "frag", "100-100es"),
    ("in vec4 gl_FragCoord", "frag", ALWAYS),
    ("in bool gl_FrontFacing", "frag", ALWAYS),
    ("in mediump vec2 gl_PointCoord", "frag", "120 | 100es"),
    ("in float[] gl_ClipDistance", "frag", "130 | GL_EXT_clip_cull_distance"),
    ("in float[] gl_CullDistance", "frag", CULL_DISTANCES),
    ("in int gl_PrimitiveID", "frag", f"{GEOMETRY} | GL_EXT_gpu_shader4"),
    (
        "in int gl_Layer",
        "frag",
        "430 | 320es | GL_ARB_fragment_layer_viewport | GL_EXT_geometry_shader",
    ),
    (
        "in int gl_ViewportIndex",
        "frag",
        "430 | GL_ARB_fragment_layer_viewport | GL_OES_viewport_array",
    ),
    ("in bool gl_HelperInvocation", "frag", "450 | 310es | GL_ARB_ES3_1_compatibility"),
    ("in lowp int gl_SampleID", "frag", _SAMPLES),
    ("in mediump vec2 gl_SamplePosition", "frag", _SAMPLES),
    ("in int[1+] gl_SampleMaskIn", "frag", _SAMPLE_MASK_IN),
    ("out int[1+] gl_SampleMask", "frag", _SAMPLES),
    ("uniform lowp int gl_NumSamples", "!vulkan", _SAMPLES),
    ("out mediump vec4 gl_FragColor", "frag", _OLD_OUTPUTS),
    ("out mediump vec4[gl_MaxDrawBuffers] gl_FragData", "frag", _OLD_OUTPUTS),
    ("out float gl_FragDepth", "frag", "110 | 300es"),
    ("out float gl_FragDepthEXT", "frag", "GL_EXT_frag_depth"),
    ("out int gl_FragStencilRefARB", "frag", "GL_ARB_shader_stencil_export"),
    ("out int gl_FragStencilRefAMD", "frag", "GL_AMD_shader_stencil_export"),
    ("out mediump vec4 gl_SecondaryFragColorEXT", "frag 100-100es", "GL_EXT_blend_func_extended"),
    (
        "out mediump vec4[gl_MaxDualSourceDrawBuffersEXT] gl_SecondaryFragDataEXT",
        "frag 100-100es",
        "GL_EXT_blend_func_extended",
    ),
    ("in mediump vec4[gl_MaxDrawBuffers] gl_LastFragData", "frag !130 !300es", _FETCH),
    ("in mediump vec4 gl_LastFragColorARM", "frag", "GL_ARM_shader_framebuffer_fetch"),
    ("in float gl_LastFragDepthARM", "frag", "GL_ARM_shader_framebuffer_fetch_depth_stencil"),
    ("in lowp int gl_LastFragStencilARM", "frag", "GL_ARM_shader_framebuffer_fetch_depth_stencil"),
    # Compute
    ("in uvec3 gl_NumWorkGroups gl_WorkGroupID", WORK_GROUPS, COMPUTE),
    ("in uvec3 gl_LocalInvocationID gl_GlobalInvocationID", WORK_GROUPS, COMPUTE),
    ("in uint gl_LocalInvocationIndex", WORK_GROUPS, COMPUTE),
    ("const uvec3 gl_WorkGroupSize", WORK_GROUPS, COMPUTE),
    ("in uvec3 gl_LocalGroupSizeARB", "comp", "GL_ARB_compute_variable_group_size"),
    # Any stage
    ("uniform gl_DepthRangeParameters gl_DepthRange", "", "!vulkan"),
    ("in uint gl_ViewID_OVR", "!comp", "GL_OVR_multiview"),
    ("in int gl_ViewIndex", "!comp", "GL_EXT_multiview"),
    ("in int gl_DeviceIndex", "", "GL_EXT_device_group"),
    ("in mediump uint gl_SubgroupSize gl_SubgroupInvocationID", "", _SUBGROUP),
    ("in uint gl_NumSubgroups gl_SubgroupID", WORK_GROUPS, _SUBGROUP),
    (
        "in uvec4 gl_SubgroupEqMask gl_SubgroupGeMask gl_SubgroupGtMask gl_SubgroupLeMask"
        " gl_SubgroupLtMask",
        "",
        "GL_KHR_shader_subgroup_ballot",
    ),
    *device_features.VARIABLES,
    *mesh_shading.VARIABLES,
    *ray_tracing.VARIABLES,
    # The fixed pipeline
    *[
        (declaration, stages, COMPATIBILITY)
        for declaration, stages in (
            ("in vec4 gl_Vertex gl_Color gl_SecondaryColor", "vert"),
            ("in vec4 " + " ".join([f"gl_MultiTexCoord{unit}" for unit in range(8)]), "vert"),
            ("in vec3 gl_Normal", "vert"),
            ("in float gl_FogCoord", "vert"),
            (f"out vec4 gl_ClipVertex {_COLORS}", _BEFORE_RASTER),
            ("out vec4[] gl_TexCoord", _BEFORE_RASTER),
            ("out float gl_FogFragCoord", _BEFORE_RASTER),
            ("in vec4 gl_Color gl_SecondaryColor", "frag"),
            ("in vec4[] gl_TexCoord", "frag"),
            ("in float gl_FogFragCoord", "frag"),
            (f"uniform mat4 {_matrices('gl_ModelViewMatrix')}", ""),
            (f"uniform mat4 {_matrices('gl_ProjectionMatrix')}", ""),
            (f"uniform mat4 {_matrices('gl_ModelViewProjectionMatrix')}", ""),
            (f"uniform mat4[gl_MaxTextureCoords] {_matrices('gl_TextureMatrix')}", ""),
            ("uniform mat3 gl_NormalMatrix", ""),
            ("uniform float gl_NormalScale", ""),
            ("uniform vec4[gl_MaxClipPlanes] gl_ClipPlane", ""),
            ("uniform vec4[gl_MaxTextureUnits] gl_TextureEnvColor", ""),
            (f"uniform vec4[gl_MaxTextureCoords] {_planes('Eye')} {_planes('Object')}", ""),
            ("uniform gl_PointParameters gl_Point", ""),
            ("uniform gl_MaterialParameters gl_FrontMaterial gl_BackMaterial", ""),
            ("uniform gl_LightSourceParameters[gl_MaxLights] gl_LightSource", ""),
            ("uniform gl_LightModelParameters gl_LightModel", ""),
            ("uniform gl_LightModelProducts gl_FrontLightModelProduct", ""),
            ("uniform gl_LightModelProducts gl_BackLightModelProduct", ""),
            ("uniform gl_LightProducts[gl_MaxLights] gl_FrontLightProduct gl_BackLightProduct", ""),
            ("uniform gl_FogParameters gl_Fog", ""),
        )
    ],
)

# Members are written as a type and names, with semicolons between.
_STRUCTS = {
    "gl_DepthRangeParameters": "float near far diff",
    "gl_PointParameters": (
        "float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation"
        " distanceLinearAttenuation distanceQuadraticAttenuation"
    ),
    "gl_MaterialParameters": "vec4 emission ambient diffuse specular; float shininess",
    "gl_LightSourceParameters": (
        "vec4 ambient diffuse specular position halfVector; vec3 spotDirection;"
        " float spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation"
        " quadraticAttenuation"
    ),
    "gl_LightModelParameters": "vec4 ambient",
    "gl_LightModelProducts": "vec4 sceneColor",
    "gl_LightProducts": "vec4 ambient diffuse specular",
    "gl_FogParameters": "vec4 color; float density start end scale",
}
_PER_VERTEX = {
    "vec4 gl_Position; float gl_PointSize": ALWAYS,
    "float[] gl_ClipDistance": CLIP_DISTANCES,
    "float[] gl_CullDistance": CULL_DISTANCES,
    f"vec4 gl_ClipVertex {_COLORS}; vec4[] gl_TexCoord; float gl_FogFragCoord": COMPATIBILITY,
}
_Row = tuple[frozenset[str], str, str, str, str]  # qualifiers, type, stages, rule and value
_STORAGES = ("in", "out", "uniform", "const")


def builtin_variable(name: str, dialect: Dialect) -> BuiltinVariable | None:
    """The variable or constant of this name in a dialect and stage."""
    return _variable(name, dialect) if name.startswith("gl_") else None


def builtin_struct(name: str, dialect: Dialect) -> Struct | None:
    """The struct type of this name. `gl_PerVertex` is a block, and names no type."""
    rule = "!vulkan" if name == "gl_DepthRangeParameters" else COMPATIBILITY
    return _struct(name, _STRUCTS[name]) if name in _STRUCTS and dialect.allows(rule) else None


def variable_rules(name: str) -> tuple[str, ...]:
    """The availability rules of a name, one for each way that it is declared."""
    if name in LIMITS:
        return (LIMITS[name][0],)
    return tuple([both(stages, rule) for _, _, stages, rule, _ in _by_name().get(name, ())])


def variable_names() -> list[str]:
    """Every name that is a variable or constant in some dialect."""
    return [*_by_name(), *LIMITS]


@cache
def _by_name() -> dict[str, list[_Row]]:
    rows: dict[str, list[_Row]] = {}
    for declaration, stages, rule in _VARIABLES:
        parts = declaration.split()
        at = next(i for i, part in enumerate(parts) if part in _STORAGES) + 1
        at += parts[at] in PRECISIONS
        for name in parts[at + 1 :]:
            name, _, value = name.partition("=")
            row = frozenset(parts[:at]), parts[at], stages, rule, value
            rows.setdefault(name, []).append(row)
    return rows


@cache
def _variable(name: str, dialect: Dialect) -> BuiltinVariable | None:
    if name in LIMITS:
        if not dialect.allows(LIMITS[name][0]):
            return None
        value = least_value(name, dialect)
        precision = _precision("mediump" if len(value) == 1 else "highp", dialect)
        return BuiltinVariable(name, numeric("int", len(value)), "const", precision, value)
    for qualifiers, type_name, stages, rule, number in _by_name().get(name, ()):
        if dialect.allows(stages) and dialect.allows(rule):
            type_ = _type(type_name, dialect)
            if type_name == "uint64_t" and type_name not in words(dialect).types:
                type_ = UNKNOWN  # it may be read, but no pass may write its type
            (storage,) = qualifiers.intersection(_STORAGES)
            (stated,) = qualifiers.intersection(PRECISIONS) or {"highp"}
            base = innermost(type_)
            is_number = isinstance(base, Numeric) and base.kind != "bool"
            precision = _precision(stated, dialect) if is_number else None
            rest = qualifiers - {storage, stated}
            fixed = (int(number),) if number else None
            return BuiltinVariable(name, type_, storage, precision, fixed, rest, bool(fixed))
    return None


def _precision(in_es: str, dialect: Dialect) -> Precision | None:
    if dialect.es or dialect.maybe_es:
        return Precision(in_es)
    return Precision.HIGH if dialect.vulkan else None


def _type(text: str, dialect: Dialect) -> Type:
    name, is_array, size = text.removesuffix("]").partition("[")
    element: Type
    if name == "gl_PerVertex":
        members = "; ".join([m for m, rule in _PER_VERTEX.items() if dialect.allows(rule)])
        element = _struct(name, members)
    elif name in mesh_shading.BLOCKS:
        element = _struct(name, mesh_shading.BLOCKS[name])
    else:
        element = _struct(name, _STRUCTS[name]) if name in _STRUCTS else builtin_type(name)
    if size in LIMITS:
        return array_of(element, least_value(size, dialect)[0], is_open=True)
    if size:
        return array_of(element, int(size.removesuffix("+")), is_open=size.endswith("+"))
    return array_of(element, None) if is_array else element


@cache
def _struct(name: str, members: str) -> Struct:
    fields = []
    for declaration in members.split(";"):
        type_name, *names = declaration.split()
        type_ = builtin_type(type_name.partition("[")[0])
        for _ in range(type_name.count("[]")):
            type_ = array_of(type_, None)
        fields += [Field(member, type_, Precision.HIGH) for member in names]
    return Struct(name, tuple(fields), is_block=name not in _STRUCTS)
