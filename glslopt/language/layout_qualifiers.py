"""The names that `layout(...)` takes, and where each may stand."""

from __future__ import annotations

from typing import NamedTuple

from glslopt.language.builtins.limits import GEOMETRY
from glslopt.language.keywords import ALWAYS, COMPUTE, COUNTERS, STORAGE_BUFFERS, WORK_GROUPS
from glslopt.language.payloads import MESH_SHADING


class Use(NamedTuple):
    """One way to use a layout qualifier."""

    storages: str
    forms: str  # of variable, block, member, function, and default for `layout(...) in;`
    rule: str = ALWAYS
    stages: str = ""

    def fits(self, storage: str, form: str) -> bool:
        return storage in self.storages.split() and form in self.forms.split()


def _formats(channels: str, widths: str) -> str:
    return " ".join([stem + width for stem in channels.split() for width in widths.split()])


_ALL = "variable block member default"
_RAY_STAGES = "rgen/rint/rahit/rchit/rmiss/rcall"
_ENHANCED = "440 | GL_ARB_enhanced_layouts"
_VARYING_LOCATIONS = (
    "410 | 310es | vulkan | GL_ARB_separate_shader_objects | GL_EXT_separate_shader_objects"
)
_LOCATIONS = f"330 | 300es | GL_ARB_explicit_attrib_location | {_VARYING_LOCATIONS}"
_BINDINGS = f"{COUNTERS} | {STORAGE_BUFFERS} | vulkan | GL_ARB_shading_language_420pack"
_INTERLOCKS = (
    "pixel_interlock_ordered pixel_interlock_unordered"
    " sample_interlock_ordered sample_interlock_unordered"
)
_DERIVATIVE_GROUPS = "derivative_group_quads{0} derivative_group_linear{0}"
_BLEND_MODES = """
    multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference
    exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity all_equations
"""

PACKINGS = ("shared", "packed", "std140", "std430", "scalar")
DEPTH_LAYOUTS = ("depth_any", "depth_greater", "depth_less", "depth_unchanged")
ORIGIN_LAYOUTS = ("origin_upper_left", "pixel_center_integer")
# Each image format, with the kind of its texels.
FORMATS = {
    name: kind
    for kind, names in {
        "float": _formats("r rg rgba", "8 16 8_snorm 16_snorm 16f 32f")
        + " r11f_g11f_b10f rgb10_a2",
        "int": _formats("r rg rgba", "8i 16i 32i"),
        "uint": _formats("r rg rgba", "8ui 16ui 32ui") + " rgb10_a2ui",
        "int64_t": "r64i",
        "uint64_t": "r64ui",
    }.items()
    for name in names.split()
}
PRIMITIVE_VERTICES = {
    "points": 1,
    "lines": 2,
    "triangles": 3,
    "lines_adjacency": 4,
    "triangles_adjacency": 6,
}
# A stage's inputs, or its outputs, may have only one name from each of these.
MODES = (
    (*PRIMITIVE_VERTICES, "quads", "isolines", "line_strip", "triangle_strip"),
    ("equal_spacing", "fractional_even_spacing", "fractional_odd_spacing"),
    ("cw", "ccw"),
    tuple(_DERIVATIVE_GROUPS.format("nv").split()),
    tuple(_DERIVATIVE_GROUPS.format("khr").split()),
    tuple(_INTERLOCKS.split()),
)

# The names that take a value, with the least and the most that it may be.
RANGES: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(
        """
        location index binding offset set constant_id input_attachment_index stream max_vertices
        max_primitives xfb_buffer xfb_offset xfb_stride
        local_size_x_id local_size_y_id local_size_z_id
        """.split(),
        (0, None),
    ),
    **dict.fromkeys(
        "align invocations vertices num_views local_size_x local_size_y local_size_z".split(),
        (1, None),
    ),
    "component": (0, 3),
    "buffer_reference_align": (1, None),
}

_USES = (
    ("location", Use("in", "variable", _LOCATIONS, "vert")),
    ("location", Use("out", "variable", _LOCATIONS, "frag")),
    ("location", Use("in out", "variable block", _VARYING_LOCATIONS)),
    ("location", Use("in out", "member", f"{_ENHANCED} | 310es")),
    ("location", Use("uniform", "variable", "430 | 310es | GL_ARB_explicit_uniform_location")),
    ("component", Use("in out", "variable member", _ENHANCED)),
    ("index", Use("out", "variable", "110 | GL_EXT_blend_func_extended", "frag")),
    ("index", Use("global", "function", "430 | GL_ARB_explicit_uniform_location")),
    ("binding", Use("uniform buffer", "variable block", _BINDINGS)),
    ("offset", Use("uniform", "variable", COUNTERS)),
    ("offset align", Use("uniform buffer", "block member", f"{_ENHANCED} | vulkan")),
    ("align", Use("uniform buffer", "default", _ENHANCED)),
    ("shared packed std140", Use("uniform buffer", "block default")),
    ("std430", Use("uniform buffer", "block default", f"{STORAGE_BUFFERS} | vulkan")),
    ("scalar", Use("uniform buffer", "block default", "GL_EXT_scalar_block_layout")),
    (
        "buffer_reference buffer_reference_align",
        Use("buffer", "block default", "GL_EXT_buffer_reference"),
    ),
    ("row_major column_major", Use("uniform buffer", "block member default")),
    (" ".join(FORMATS), Use("uniform", "variable")),
    ("xfb_buffer xfb_stride", Use("out", _ALL, _ENHANCED, "!frag/task/mesh")),
    ("xfb_offset", Use("out", "variable block member", _ENHANCED, "!frag/task/mesh")),
    # Using one of these makes a shader Vulkan GLSL, unless an open conditional guards it.
    ("set", Use("uniform buffer", "variable block")),
    ("push_constant", Use("uniform", "block")),
    ("input_attachment_index", Use("uniform", "variable", stages="frag")),
    ("constant_id", Use("global", "variable")),
    ("local_size_x_id local_size_y_id local_size_z_id", Use("in", "default", stages=WORK_GROUPS)),
    # One stage's own
    ("num_views", Use("in", "default", "GL_OVR_multiview", "vert")),
    ("vertices", Use("out", "default", stages="tesc")),
    ("triangles quads isolines point_mode cw ccw", Use("in", "default", stages="tese")),
    (" ".join(MODES[1]), Use("in", "default", stages="tese")),
    (" ".join(PRIMITIVE_VERTICES), Use("in", "default", GEOMETRY, "geom")),
    ("invocations", Use("in", "default", "400 | 310es | GL_ARB_gpu_shader5", "geom")),
    ("points line_strip triangle_strip max_vertices", Use("out", "default", GEOMETRY, "geom")),
    ("stream", Use("out", _ALL, "150", "geom")),
    (
        " ".join(ORIGIN_LAYOUTS),
        Use("in", "variable", "150 | GL_ARB_fragment_coord_conventions", "frag"),
    ),
    (
        " ".join(DEPTH_LAYOUTS),
        Use("out", "variable", "420 | GL_ARB_conservative_depth | GL_EXT_conservative_depth"),
    ),
    ("early_fragment_tests", Use("in", "default", stages="frag")),
    (
        "post_depth_coverage",
        Use("in", "default", "GL_ARB_post_depth_coverage | GL_EXT_post_depth_coverage", "frag"),
    ),
    (
        _INTERLOCKS,
        Use(
            "in",
            "default",
            "GL_ARB_fragment_shader_interlock | GL_NV_fragment_shader_interlock",
            "frag",
        ),
    ),
    (
        " ".join([f"blend_support_{mode}" for mode in _BLEND_MODES.split()]),
        Use("out", "default variable", "320es | GL_KHR_blend_equation_advanced", "frag"),
    ),
    (
        "noncoherent",
        Use("out global", "variable", "GL_EXT_shader_framebuffer_fetch_non_coherent", "frag"),
    ),
    ("local_size_x local_size_y local_size_z", Use("in", "default", COMPUTE, WORK_GROUPS)),
    ("local_size_variable", Use("in", "default", "GL_ARB_compute_variable_group_size", "comp")),
    *[
        (
            _DERIVATIVE_GROUPS.format(vendor.lower()),
            Use("in", "default", f"GL_{vendor}_compute_shader_derivatives", WORK_GROUPS),
        )
        for vendor in ("NV", "KHR")
    ],
    ("quad_derivatives", Use("in", "default", "GL_EXT_shader_quad_control")),
    ("full_quads", Use("in", "default", "GL_EXT_shader_quad_control", "frag")),
    (
        "std140 std430 scalar row_major column_major offset align",
        Use("shared", "block member default", "GL_EXT_shared_memory_block"),
    ),
    # Meshes and rays
    (
        "points lines triangles max_vertices max_primitives",
        Use("out", "default", MESH_SHADING, "mesh"),
    ),
    ("std140 std430 scalar offset align", Use("in out", "block member", "GL_NV_mesh_shader")),
    ("location", Use("payload", "variable block")),
    ("shaderrecordext", Use("buffer", "block", "GL_EXT_ray_tracing", _RAY_STAGES)),
    ("shaderrecordnv", Use("buffer", "block", "GL_NV_ray_tracing", _RAY_STAGES)),
    ("hitobjectshaderrecordext", Use("buffer", "block", "GL_EXT_shader_invocation_reorder")),
    ("hitobjectshaderrecordnv", Use("buffer", "block", "GL_NV_shader_invocation_reorder")),
    ("primitive_culling", Use("global", "default", "GL_EXT_ray_flags_primitive_culling")),
)

USES: dict[str, list[Use]] = {}
for _names, _use in _USES:
    for _name in _names.split():
        USES.setdefault(_name, []).append(_use)
