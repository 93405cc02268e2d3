"""Which words are keywords or reserved in which dialect. Rules are those of `Dialect.allows`."""

from __future__ import annotations

from functools import cache

from attrs import evolve, frozen

from glslopt.language.dialect import Dialect
from glslopt.language.explicit_types import TYPE_KEYWORDS
from glslopt.language.payloads import RAY_TRACING

ALWAYS = "110 | 100es"
MODERN = "130 | 300es"
DOUBLES = "400 | GL_ARB_gpu_shader_fp64 | GL_ARB_vertex_attrib_64bit"
IMAGES = "420 | 310es | GL_ARB_shader_image_load_store"
COUNTERS = "420 | 310es | GL_ARB_shader_atomic_counters"
COMPUTE = "430 | 310es | GL_ARB_compute_shader"
STORAGE_BUFFERS = "430 | 310es | GL_ARB_shader_storage_buffer_object"
WORK_GROUPS = "comp/task/mesh"
TESSELLATION = "400 | 320es | GL_ARB_tessellation_shader | GL_EXT_tessellation_shader"
SCOPED_MEMORY = tuple(
    """devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent shadercallcoherent
    nonprivate""".split()
)
# Types that take arguments in angle brackets.
TEMPLATES = {
    "coopmat": "GL_KHR_cooperative_matrix",
    "fcoopmatNV": "GL_NV_cooperative_matrix",
    **dict.fromkeys(("icoopmatNV", "ucoopmatNV"), "GL_NV_integer_cooperative_matrix"),
}

_SHADER4 = "GL_EXT_gpu_shader4"
_DESKTOP_IMAGES = "420 | GL_ARB_shader_image_load_store"
_CUBE_ARRAYS = "400 | 320es | GL_ARB_texture_cube_map_array | GL_EXT_texture_cube_map_array"
_IMAGE_SHAPES = "1D 2D 3D Cube 2DRect Buffer 1DArray 2DArray CubeArray 2DMS 2DMSArray"
_MULTISAMPLE = "150 | GL_ARB_texture_multisample"


def _of_every_kind(names: str) -> str:
    return " ".join([f"{name} i{name} u{name}" for name in names.split()])


_TYPES = {
    "void bool int float vec2 vec3 vec4 bvec2 bvec3 bvec4 ivec2 ivec3 ivec4": ALWAYS,
    "mat2 mat3 mat4 sampler2D samplerCube": ALWAYS,
    "mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4": "120 | 300es",
    "uint uvec2 uvec3 uvec4": f"{MODERN} | {_SHADER4}",
    "double dvec2 dvec3 dvec4 dmat2 dmat3 dmat4": DOUBLES,
    "dmat2x2 dmat2x3 dmat2x4 dmat3x2 dmat3x3 dmat3x4 dmat4x2 dmat4x3 dmat4x4": DOUBLES,
    "atomic_uint": "420 !vulkan | 310es !vulkan | GL_ARB_shader_atomic_counters",
    # Rectangles are core from 1.40, but drivers have their extension on from the start.
    "sampler1D sampler1DShadow sampler2DRect sampler2DRectShadow": "110",
    "sampler3D": "110 | 300es | GL_OES_texture_3D",
    "sampler2DShadow": "110 | 300es | GL_EXT_shadow_samplers",
    "samplerCubeShadow": f"{MODERN} | {_SHADER4}",
    "sampler1DArray sampler1DArrayShadow": f"130 | GL_EXT_texture_array | {_SHADER4}",
    "sampler2DArray sampler2DArrayShadow": f"{MODERN} | GL_EXT_texture_array | {_SHADER4}",
    "isampler1D usampler1D isampler1DArray usampler1DArray": f"130 | {_SHADER4}",
    "isampler2D usampler2D isampler2DArray usampler2DArray": f"{MODERN} | {_SHADER4}",
    "isampler3D usampler3D isamplerCube usamplerCube": f"{MODERN} | {_SHADER4}",
    "isampler2DRect usampler2DRect": f"140 | {_SHADER4}",
    "samplerExternalOES": "GL_OES_EGL_image_external | GL_OES_EGL_image_external_essl3",
    "samplerCubeArrayShadow": _CUBE_ARRAYS,
    _of_every_kind("samplerCubeArray"): _CUBE_ARRAYS,
    _of_every_kind("samplerBuffer"): f"140 | 320es | GL_EXT_texture_buffer | {_SHADER4}",
    _of_every_kind("sampler2DMS"): f"{_MULTISAMPLE} | 310es",
    _of_every_kind("sampler2DMSArray"): (
        f"{_MULTISAMPLE} | 320es | GL_OES_texture_storage_multisample_2d_array"
    ),
    _of_every_kind("image2D image3D imageCube image2DArray"): IMAGES,
    _of_every_kind("image1D image1DArray image2DRect image2DMS image2DMSArray"): _DESKTOP_IMAGES,
    _of_every_kind("imageBuffer"): f"{_DESKTOP_IMAGES} | 320es | GL_EXT_texture_buffer",
    _of_every_kind("imageCubeArray"): f"{_DESKTOP_IMAGES} | 320es | GL_EXT_texture_cube_map_array",
    "sampler samplerShadow": "vulkan",
    _of_every_kind("texture2D texture3D textureCube texture2DArray textureCubeArray"): "vulkan",
    _of_every_kind("texture2DMS texture2DMSArray textureBuffer"): "vulkan",
    _of_every_kind("texture1D texture1DArray texture2DRect"): "vulkan 110",
    _of_every_kind("subpassInput subpassInputMS"): "vulkan",
    **TYPE_KEYWORDS,
    **TEMPLATES,
    " ".join([f"{sign}64image{shape}" for sign in "iu" for shape in _IMAGE_SHAPES.split()]): (
        "GL_EXT_shader_image_int64"
    ),
    "accelerationStructureEXT accelerationStructureNV": (
        f"{RAY_TRACING} | GL_EXT_ray_query | GL_NV_displacement_micromap"
    ),
    "rayQueryEXT": "GL_EXT_ray_query",
    "hitObjectEXT": "GL_EXT_shader_invocation_reorder",
    "hitObjectNV": "GL_NV_shader_invocation_reorder",
}

_RAY_STORAGES = ("rayPayload", "rayPayloadIn", "hitAttribute", "callableData", "callableDataIn")
_QUALIFIERS = {
    "const in out inout uniform": ALWAYS,
    "attribute varying": "110 | 100-100es",
    "invariant": "120 | 100es",
    "lowp mediump highp": "130 | 100es",
    "centroid": f"120 | 300es | {_SHADER4}",
    "flat": f"{MODERN} | {_SHADER4}",
    "smooth": MODERN,
    "noperspective": f"130 | {_SHADER4} | GL_NV_shader_noperspective_interpolation",
    "sample": "400 | 320es | GL_ARB_gpu_shader5 | GL_OES_shader_multisample_interpolation",
    "precise": "400 | 320es | GL_ARB_gpu_shader5 | GL_EXT_gpu_shader5",
    "patch": TESSELLATION,
    "subroutine": "400 | GL_ARB_shader_subroutine",
    "buffer": STORAGE_BUFFERS,
    "shared": COMPUTE,
    "coherent volatile restrict readonly writeonly": (
        f"{IMAGES} | GL_ARB_shader_storage_buffer_object"
    ),
    " ".join(SCOPED_MEMORY): "GL_KHR_memory_scope_semantics",
    "nonuniformEXT": "GL_EXT_nonuniform_qualifier",
    "nontemporal": "GL_EXT_nontemporal_keyword",
    **{
        " ".join([stem + vendor for stem in _RAY_STORAGES]): f"GL_{vendor}_ray_tracing"
        for vendor in ("EXT", "NV")
    },
    "hitObjectAttributeEXT": "GL_EXT_shader_invocation_reorder",
    "hitObjectAttributeNV": "GL_NV_shader_invocation_reorder",
    "taskPayloadSharedEXT perprimitiveEXT": "GL_EXT_mesh_shader",
    "taskNV perprimitiveNV perviewNV": "GL_NV_mesh_shader",
    "pervertexEXT": "GL_EXT_fragment_shader_barycentric",
    "pervertexNV": "GL_NV_fragment_shader_barycentric",
    "layout": (
        "140 | 300es | GL_ARB_explicit_attrib_location | GL_ARB_explicit_uniform_location"
        " | GL_ARB_uniform_buffer_object | GL_ARB_separate_shader_objects"
        " | GL_ARB_shading_language_420pack | GL_ARB_fragment_coord_conventions"
        " | GL_ARB_conservative_depth | GL_ARB_post_depth_coverage | GL_ARB_compute_shader"
        " | GL_ARB_tessellation_shader | GL_ARB_shader_image_load_store"
        " | GL_ARB_shader_atomic_counters | GL_EXT_separate_shader_objects"
        " | GL_EXT_shader_framebuffer_fetch_non_coherent | GL_KHR_blend_equation_advanced"
        " | GL_OVR_multiview"
    ),
}

_OTHERS = {
    "if else for while do break continue return discard struct true false": ALWAYS,
    "switch case default": MODERN,
    "precision": "130 | 100es",
    "demote": "GL_EXT_demote_to_helper_invocation",
    "terminateInvocation": "GL_EXT_terminate_invocation",
    "ignoreIntersectionEXT terminateRayEXT": "GL_EXT_ray_tracing",
}

# A word that is also a keyword is reserved only where it is not one. Words that the specification
# reserves but Mesa or glslang takes as a name, such as `highp` in 1.20, are left free.
_RESERVED = {
    "asm class union enum typedef template this goto switch default inline noinline": ALWAYS,
    "volatile public static extern external interface long short half fixed": ALWAYS,
    "unsigned input output sizeof cast namespace using attribute varying": ALWAYS,
    "hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 sampler3DRect": ALWAYS,
    "sampler1D sampler1DShadow sampler2DShadow sampler3D sampler2DRect sampler2DRectShadow": ALWAYS,
    "packed": "110-130 | 100-100es",
    "flat": "100es",
    "double superp": "130 | 100es",
    "common partition active filter samplerBuffer": MODERN,
    _of_every_kind("image1D image2D image3D imageCube image1DArray image2DArray"): MODERN,
    _of_every_kind("imageBuffer image2DRect"): MODERN,
    "resource atomic_uint": "420 | 300es",
    "coherent restrict readonly writeonly noperspective patch sample": "300es",
    "subroutine sampler1DArrayShadow isampler1D usampler1D isampler2DRect usampler2DRect": "300es",
    "isamplerBuffer usamplerBuffer": "300es",
    _of_every_kind("sampler1DArray sampler2DMS sampler2DMSArray"): "300es",
    "dmat2 dmat3 dmat4": "300es",
    "dmat2x2 dmat2x3 dmat2x4 dmat3x2 dmat3x3 dmat3x4 dmat4x2 dmat4x3 dmat4x4": "300es",
    "precise samplerCubeArrayShadow": "310es",
    _of_every_kind("samplerCubeArray imageCubeArray image2DMS image2DMSArray"): "310es",
}

_NEEDS = {
    word: rule
    for table in (_TYPES, _QUALIFIERS, _OTHERS)
    for names, rule in table.items()
    for word in names.split()
}
TYPE_WORDS = tuple(" ".join(_TYPES).split())
ALL_WORDS = frozenset(_NEEDS).union(*[names.split() for names in _RESERVED])


@frozen(eq=False)
class Words:
    """The words of a dialect that are not identifiers. No word is in two of the sets."""

    types: frozenset[str]
    qualifiers: frozenset[str]
    others: frozenset[str]
    reserved: frozenset[str]


@cache
def words(dialect: Dialect) -> Words:
    types, qualifiers, others = (_select(t, dialect) for t in (_TYPES, _QUALIFIERS, _OTHERS))
    if dialect.allows(_SHADER4):
        types |= {"unsigned int"}
    # Of the two languages that a file with no version may be in, the desktop reserves less.
    reserved = _select(_RESERVED, evolve(dialect, maybe_es=False) if dialect.maybe_es else dialect)
    return Words(types, qualifiers, others, reserved - types - qualifiers - others)


def needs(word: str) -> str | None:
    """The rule under which a word is a keyword, or None when it never is."""
    return _NEEDS.get(word)


def _select(table: dict[str, str], dialect: Dialect) -> frozenset[str]:
    return frozenset(" ".join([n for n, rule in table.items() if dialect.allows(rule)]).split())
