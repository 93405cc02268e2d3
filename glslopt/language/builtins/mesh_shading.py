"""The built-ins of task and mesh shaders, beyond those that they share with compute shaders."""

from __future__ import annotations

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.families import Family

_EXT, _NV = "GL_EXT_mesh_shader", "GL_NV_mesh_shader"

FUNCTIONS = (
    Family(
        "EmitMeshTasksEXT",
        "void (uint, uint, uint)",
        f"task {_EXT}",
        effects=Effect.BARRIER | Effect.DISCARDS,
    ),
    # Outputs are memory in this stage, so no store to one moves ahead of these.
    Family("SetMeshOutputsEXT", "void (uint, uint)", f"mesh {_EXT}", effects=Effect.BARRIER),
    Family(
        "writePackedPrimitiveIndices4x8NV",
        "void (uint, uint)",
        f"mesh {_NV}",
        effects=Effect.WRITES_MEMORY,
    ),
)

# As in `variables`.
VARIABLES = (
    ("out gl_MeshPerVertexEXT[] gl_MeshVerticesEXT", "mesh", _EXT),
    ("perprimitiveEXT out gl_MeshPerPrimitiveEXT[] gl_MeshPrimitivesEXT", "mesh", _EXT),
    ("perprimitiveEXT out uint[] gl_PrimitivePointIndicesEXT", "mesh", _EXT),
    ("perprimitiveEXT out uvec2[] gl_PrimitiveLineIndicesEXT", "mesh", _EXT),
    ("perprimitiveEXT out uvec3[] gl_PrimitiveTriangleIndicesEXT", "mesh", _EXT),
    ("out gl_MeshPerVertexNV[] gl_MeshVerticesNV", "mesh", _NV),
    ("perprimitiveNV out gl_MeshPerPrimitiveNV[] gl_MeshPrimitivesNV", "mesh", _NV),
    ("out uint[] gl_PrimitiveIndicesNV", "mesh", _NV),
    ("out uint gl_PrimitiveCountNV", "mesh", _NV),
    ("out uint gl_TaskCountNV", "task", _NV),
    ("in uint gl_MeshViewCountNV", "task/mesh", _NV),
    ("in uint[4] gl_MeshViewIndicesNV", "task/mesh", _NV),
)

_VERTEX = "vec4 gl_Position; float gl_PointSize; float[] gl_ClipDistance gl_CullDistance"
_PRIMITIVE = "int gl_PrimitiveID gl_Layer gl_ViewportIndex"
BLOCKS = {
    "gl_MeshPerVertexEXT": _VERTEX,
    "gl_MeshPerPrimitiveEXT": (
        f"{_PRIMITIVE}; bool gl_CullPrimitiveEXT; int gl_PrimitiveShadingRateEXT"
    ),
    "gl_MeshPerVertexNV": (
        f"{_VERTEX}; vec4[] gl_PositionPerViewNV;"
        " float[][] gl_ClipDistancePerViewNV gl_CullDistancePerViewNV"
    ),
    "gl_MeshPerPrimitiveNV": (
        f"{_PRIMITIVE}; int[] gl_ViewportMask gl_LayerPerViewNV; int[][] gl_ViewportMaskPerViewNV"
    ),
}
