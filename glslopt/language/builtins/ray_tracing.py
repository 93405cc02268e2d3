"""The built-ins of ray tracing stages, ray queries and hit objects.

Payloads, queries and hit objects count as memory. So whatever changes one writes memory, and
whatever asks one reads it, also through a parameter, which stands for the caller's own object.
"""

from __future__ import annotations

from functools import partial

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.families import Family, spell
from glslopt.language.payloads import RAY_TRACING, REORDERING

_EXT, _NV, _QUERY = "GL_EXT_ray_tracing", "GL_NV_ray_tracing", "GL_EXT_ray_query"
_MOTION = "GL_NV_ray_tracing_motion_blur"
_POSITIONS = "GL_EXT_ray_tracing_position_fetch"
_CLUSTERS = "GL_NV_cluster_acceleration_structure"
_SPHERES = "GL_NV_linear_swept_spheres"
_MICROMAPS = "GL_NV_displacement_micromap"
_REORDER_EXT, _REORDER_NV = REORDERING.split(" | ")

_ALL = "rgen/rint/rahit/rchit/rmiss/rcall"
_TRACERS, _CALLERS = "rgen/rchit/rmiss", "rgen/rchit/rmiss/rcall"
_WITH_RAY, _WITH_OBJECT, _WITH_HIT = "rint/rahit/rchit/rmiss", "rint/rahit/rchit", "rahit/rchit"

_SCENE = "accelerationStructureEXT"
_RAY = "vec3, float, vec3, float"  # origin, least distance, direction, greatest distance
_TRACE = f"{_SCENE}, uint, uint, uint, uint, uint, {_RAY}"
_LOCATION = "const int"

_UPDATES = Effect.READS_MEMORY | Effect.WRITES_MEMORY
# Another shader runs, which may use any memory, and invocations may be regrouped around it.
_calls = partial(Family, effects=_UPDATES | Effect.BARRIER, precision="highp")
_changes = partial(Family, effects=_UPDATES, precision="highp")
_asks = partial(Family, effects=Effect.READS_MEMORY, precision="highp")

# The built-ins whose last argument is a payload's location, with the payloads that it is among.
LOCATION_ARGUMENTS = {
    name: chosen_by
    for chosen_by, names in {
        "ray": "traceRayEXT traceNV traceRayMotionNV "
        + spell("hitObject*EXT hitObject*NV", "TraceRay TraceRayMotion ExecuteShader")
        + spell(" hitObject*ReorderExecuteEXT", "Trace TraceMotion")
        + " hitObjectReorderExecuteEXT",
        "callable": "executeCallableEXT executeCallableNV",
        "hit object": "hitObjectGetAttributesEXT hitObjectGetAttributesNV "
        + spell("hitObjectRecord*NV", "Hit HitMotion HitWithIndex HitWithIndexMotion"),
    }.items()
    for name in names.split()
}


def _query_functions() -> list[Family]:
    start = f"void (rayQueryEXT, {_SCENE}, uint, uint, {_RAY})"
    of_ray = {
        "float": "RayTMin",
        "uint": "RayFlags",
        "vec3": "WorldRayOrigin WorldRayDirection",
        "bool": "IntersectionCandidateAABBOpaque",
    }
    # These take whether to ask of the committed intersection or of the candidate.
    of_hit = (
        ("uint", "*EXT", "Type InstanceShaderBindingTableRecordOffset", _QUERY),
        ("float", "*EXT", "T", _QUERY),
        ("int", "*EXT", "InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex", _QUERY),
        ("vec2", "*EXT", "Barycentrics", _QUERY),
        ("bool", "*EXT", "FrontFace", _QUERY),
        ("vec3", "*EXT", "ObjectRayOrigin ObjectRayDirection", _QUERY),
        ("mat4x3", "*EXT", "ObjectToWorld WorldToObject", _QUERY),
        ("int", "*NV", "ClusterId", _CLUSTERS),
        ("vec3", "*NV", "SpherePosition", _SPHERES),
        ("float", "*NV", "SphereRadius LSSHitValue", _SPHERES),
    )
    arrays = (
        ("vec3[3]", "TriangleVertexPositionsEXT", _POSITIONS),
        ("vec3[2]", "LSSPositionsNV", _SPHERES),
        ("float[2]", "LSSRadiiNV", _SPHERES),
    )
    get, which = "rayQueryGetIntersection", "rayQueryEXT, const bool"
    return [
        _changes("rayQueryInitializeEXT", start, _QUERY),
        _changes("rayQueryProceedEXT", "bool (rayQueryEXT)", _QUERY),
        _changes(
            "rayQueryTerminateEXT rayQueryConfirmIntersectionEXT", "void (rayQueryEXT)", _QUERY
        ),
        _changes("rayQueryGenerateIntersectionEXT", "void (rayQueryEXT, float)", _QUERY),
        _asks("rayQueryIsSphereHitNV rayQueryIsLSSHitNV", f"bool ({which})", _SPHERES),
        *[
            _asks(spell("rayQueryGet*EXT", names), f"{result} (rayQueryEXT)", _QUERY)
            for result, names in of_ray.items()
        ],
        *[
            _asks(spell(get + pattern, names), f"{result} ({which})", rule)
            for result, pattern, names, rule in of_hit
        ],
        *[_asks(get + name, f"void ({which}, out {type_})", rule) for type_, name, rule in arrays],
    ]


def _hit_object_functions(vendor: str, extension: str) -> list[Family]:
    """What the two extensions for reordering have in common."""
    hit, rule = f"hitObject{vendor}", f"{_TRACERS} {extension}"
    miss = f"{hit}, {'uint, ' * (vendor == 'EXT')}uint, {_RAY}"
    answers = {
        "bool": "IsEmpty IsMiss IsHit",
        "float": "GetRayTMin GetRayTMax GetCurrentTime",
        "vec3": spell("Get*Origin Get*Direction", "WorldRay ObjectRay"),
        "mat4x3": "GetWorldToObject GetObjectToWorld",
        "int": "GetInstanceCustomIndex GetInstanceId GetGeometryIndex GetPrimitiveIndex",
        "uint": "GetHitKind GetShaderBindingTableRecordIndex",
        "uvec2": "GetShaderRecordBufferHandle",
    }
    return [
        _calls(f"hitObjectTraceRay{vendor}", f"void ({hit}, {_TRACE}, {_LOCATION})", rule),
        _calls(
            f"hitObjectTraceRayMotion{vendor}", f"void ({hit}, {_TRACE}, float, {_LOCATION})", rule
        ),
        _calls(f"hitObjectExecuteShader{vendor}", f"void ({hit}, {_LOCATION})", rule),
        _calls(
            f"reorderThread{vendor}",
            f"void (uint, uint); void ({hit}); void ({hit}, uint, uint)",
            f"rgen {extension}",
        ),
        _changes(f"hitObjectRecordEmpty{vendor}", f"void ({hit})", rule),
        _changes(f"hitObjectRecordMiss{vendor}", f"void ({miss})", rule),
        _changes(f"hitObjectRecordMissMotion{vendor}", f"void ({miss}, float)", rule),
        _changes(f"hitObjectGetAttributes{vendor}", f"void ({hit}, {_LOCATION})", rule),
        *[
            _asks(spell(f"hitObject*{vendor}", names), f"{result} ({hit})", rule)
            for result, names in answers.items()
        ],
    ]


def _own_hit_object_functions() -> list[Family]:
    """What only one of the two has."""
    ext, nv = f"{_TRACERS} {_REORDER_EXT}", f"{_TRACERS} {_REORDER_NV}"
    spheres = f"{nv} {_SPHERES}"
    record = f"hitObjectNV, {_SCENE}, int, int, int, uint, uint"
    reordering = {
        "": "hitObjectEXT",
        "Trace": f"hitObjectEXT, {_TRACE}",
        "TraceMotion": f"hitObjectEXT, {_TRACE}, float",
    }
    from_query = f"hitObjectEXT, rayQueryEXT, uint, {_LOCATION}"
    return [
        *[
            _changes(
                f"hitObjectRecordHit{index}{motion}NV",
                f"void ({record}{', uint' * (not index)}, {_RAY}{time}, {_LOCATION})",
                nv,
            )
            for index in ("", "WithIndex")
            for motion, time in (("", ""), ("Motion", ", float"))
        ],
        _asks("hitObjectGetClusterIdNV", "int (hitObjectNV)", f"{nv} {_CLUSTERS}"),
        _asks("hitObjectIsSphereHitNV hitObjectIsLSSHitNV", "bool (hitObjectNV)", spheres),
        _asks("hitObjectGetSpherePositionNV", "vec3 (hitObjectNV)", spheres),
        _asks("hitObjectGetSphereRadiusNV", "float (hitObjectNV)", spheres),
        _asks("hitObjectGetLSSPositionsNV", "void (hitObjectNV, out vec3[2])", spheres),
        _asks("hitObjectGetLSSRadiiNV", "void (hitObjectNV, out float[2])", spheres),
        *[
            _calls(
                f"hitObject{form}ReorderExecuteEXT",
                f"void ({start}, {_LOCATION}); void ({start}, uint, uint, {_LOCATION})",
                f"rgen {_REORDER_EXT}",
            )
            for form, start in reordering.items()
        ],
        _changes(
            "hitObjectRecordFromQueryEXT", f"void ({from_query}); void ({from_query}, uint)", ext
        ),
        _changes("hitObjectSetShaderBindingTableRecordIndexEXT", "void (hitObjectEXT, uint)", ext),
        _asks("hitObjectGetRayFlagsEXT", "uint (hitObjectEXT)", ext),
        _asks(
            "hitObjectGetIntersectionTriangleVertexPositionsEXT",
            "void (hitObjectEXT, out vec3[3])",
            ext,
        ),
    ]


_MICRO_VERTEX = f"({_SCENE}, int, int, int, ivec2)"
FUNCTIONS = (
    _calls("traceRayEXT", f"void ({_TRACE}, {_LOCATION})", f"{_TRACERS} {_EXT}"),
    _calls("traceNV", f"void ({_TRACE}, {_LOCATION})", f"{_TRACERS} {_NV}"),
    _calls("traceRayMotionNV", f"void ({_TRACE}, float, {_LOCATION})", f"{_TRACERS} {_MOTION}"),
    _calls("executeCallableEXT", f"void (uint, {_LOCATION})", f"{_CALLERS} {_EXT}"),
    _calls("executeCallableNV", f"void (uint, {_LOCATION})", f"{_CALLERS} {_NV}"),
    _calls("reportIntersectionEXT", "bool (float, uint)", f"rint {_EXT}"),
    _calls("reportIntersectionNV", "bool (float, uint)", f"rint {_NV}"),
    Family(
        "ignoreIntersectionNV terminateRayNV", "void ()", f"rahit {_NV}", effects=Effect.DISCARDS
    ),
    _asks("fetchMicroTriangleVertexPositionNV", f"vec3 {_MICRO_VERTEX}", _MICROMAPS),
    _asks("fetchMicroTriangleVertexBarycentricNV", f"vec2 {_MICRO_VERTEX}", _MICROMAPS),
    *_query_functions(),
    *_hit_object_functions("EXT", _REORDER_EXT),
    *_hit_object_functions("NV", _REORDER_NV),
    *_own_hit_object_functions(),
)

_IN_BOTH_SPELLINGS = (
    ("uvec3", "LaunchID LaunchSize", _ALL),
    ("vec3", "WorldRayOrigin WorldRayDirection", _WITH_RAY),
    ("float", "RayTmin RayTmax", _WITH_RAY),
    ("uint", "IncomingRayFlags", _WITH_RAY),
    ("int", "InstanceCustomIndex", _WITH_OBJECT),
    ("vec3", "ObjectRayOrigin ObjectRayDirection", _WITH_OBJECT),
    ("mat4x3", "ObjectToWorld WorldToObject", _WITH_OBJECT),
    ("float", "HitT", _WITH_HIT),
    ("uint", "HitKind", _WITH_HIT),
)
_FLAGS = """
    None*=0 Opaque*=1 NoOpaque*=2 TerminateOnFirstHit*=4 SkipClosestHitShader*=8
    CullBackFacingTriangles*=16 CullFrontFacingTriangles*=32 CullOpaque*=64 CullNoOpaque*=128
"""
_CONSTANTS = (
    spell(spell("gl_RayFlags*", _FLAGS), "EXT NV"),
    "gl_RayFlagsSkipTrianglesEXT=256 gl_RayFlagsSkipBuiltinPrimitivesNV=256",
    "gl_RayFlagsSkipAABBEXT=512 gl_RayFlagsForceOpacityMicromap2StateEXT=1024",
    "gl_HitKindFrontFacingTriangleEXT=254 gl_HitKindBackFacingTriangleEXT=255",
    spell("gl_RayQueryCandidateIntersection*", "EXT=0 TriangleEXT=0 AABBEXT=1"),
    spell("gl_RayQueryCommittedIntersection*", "EXT=1 NoneEXT=0 TriangleEXT=1 GeneratedEXT=2"),
)
# As in `variables`.
VARIABLES = (
    *[
        (f"in {type_} {spell('gl_*' + vendor, names)}", stages, rule)
        for type_, names, stages in _IN_BOTH_SPELLINGS
        for vendor, rule in (("EXT", _EXT), ("NV", _NV))
    ],
    ("in int gl_PrimitiveID gl_InstanceID", _WITH_OBJECT, RAY_TRACING),
    ("in int gl_GeometryIndexEXT", _WITH_OBJECT, _EXT),
    ("in mat3x4 gl_ObjectToWorld3x4EXT gl_WorldToObject3x4EXT", _WITH_OBJECT, _EXT),
    ("in uint gl_CullMaskEXT", _WITH_RAY, "GL_EXT_ray_cull_mask"),
    ("in float gl_CurrentRayTimeNV", _WITH_RAY, _MOTION),
    ("in vec3[3] gl_HitTriangleVertexPositionsEXT", _WITH_HIT, _POSITIONS),
    ("in vec3[3] gl_HitMicroTriangleVertexPositionsNV", _WITH_HIT, _MICROMAPS),
    ("in vec2[3] gl_HitMicroTriangleVertexBarycentricsNV", _WITH_HIT, _MICROMAPS),
    ("in uint " + spell("gl_HitKind*FacingMicroTriangleNV", "Front Back"), "", "460 vulkan"),
    ("in int gl_ClusterIDNV", _WITH_HIT, _CLUSTERS),
    ("in bool gl_HitIsSphereNV gl_HitIsLSSNV", _WITH_HIT, _SPHERES),
    ("in vec3 gl_HitSpherePositionNV", _WITH_HIT, _SPHERES),
    ("in float gl_HitSphereRadiusNV", _WITH_HIT, _SPHERES),
    ("in vec3[2] gl_HitLSSPositionsNV", _WITH_HIT, _SPHERES),
    ("in float[2] gl_HitLSSRadiiNV", _WITH_HIT, _SPHERES),
    # glslang has the constants in every stage, whatever extensions are on.
    (f"const uint {' '.join(_CONSTANTS)}", "", f"460 vulkan | {RAY_TRACING} | {_QUERY}"),
    ("const int gl_ClusterIDNoneNV=-1", "", f"460 vulkan | {_CLUSTERS}"),
)
