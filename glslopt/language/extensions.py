"""The extensions whose keywords, functions and variables are all in the tables."""

from __future__ import annotations

EXPLICIT = "GL_EXT_shader_explicit_arithmetic_types"
PARTS = ("int8", "int16", "int32", "int64", "float16", "float32", "float64")


def _named(prefix: str, names: str) -> list[str]:
    return [prefix + name for name in names.split()]


# Published under both GL_EXT_ and GL_OES_. Availability rules name only the first.
_TWINS = """
    geometry_point_size geometry_shader gpu_shader5 primitive_bounding_box shader_io_blocks
    tessellation_point_size tessellation_shader texture_buffer texture_cube_map_array
"""
_SUBGROUPS = _named(
    "GL_KHR_shader_subgroup_",
    "arithmetic ballot clustered quad rotate shuffle shuffle_relative vote",
)
_FOR_TYPES = [
    *_named("GL_AMD_", "gcn_shader gpu_shader_half_float gpu_shader_int16"),
    *_named("GL_EXT_", "buffer_reference expect_assume integer_dot_product"),
    *_named("GL_EXT_shader_", "8bit_storage 16bit_storage atomic_float atomic_int64 image_int64"),
    *_named("GL_NV_shader_atomic_", "fp16_vector int64"),
    *_named(f"{EXPLICIT}_", " ".join(PARTS)),
    *_named("GL_EXT_", "bfloat16 float_e4m3 float_e5m2"),
    "GL_ARB_gpu_shader_int64",
    *_named("GL_KHR_", "cooperative_matrix memory_scope_semantics"),
    "GL_NV_cooperative_matrix",
]
_BY_VENDOR = {
    "GL_AMD_": """
        conservative_depth shader_stencil_export shader_trinary_minmax texture_texture4
        vertex_shader_layer vertex_shader_viewport_index
    """,
    "GL_ANDROID_": "extension_pack_es31a",
    "GL_ANGLE_": "base_vertex_base_instance_shader_builtin clip_cull_distance multi_draw",
    "GL_APPLE_": "clip_distance",
    "GL_ARB_": """
        ES3_1_compatibility arrays_of_arrays compatibility compute_shader
        compute_variable_group_size conservative_depth cull_distance derivative_control
        draw_buffers draw_instanced enhanced_layouts explicit_attrib_location
        explicit_uniform_location fragment_coord_conventions fragment_layer_viewport
        fragment_shader_interlock gpu_shader5 gpu_shader_fp64 post_depth_coverage sample_shading
        separate_shader_objects shader_atomic_counter_ops shader_atomic_counters
        shader_bit_encoding shader_draw_parameters shader_group_vote shader_image_load_store
        shader_image_size shader_precision shader_stencil_export shader_storage_buffer_object
        shader_subroutine shader_texture_image_samples shader_texture_lod
        shader_viewport_layer_array shading_language_420pack shading_language_include
        shading_language_packing shadow tessellation_shader texture_cube_map_array texture_gather
        texture_multisample texture_query_levels texture_query_lod texture_rectangle
        uniform_buffer_object vertex_attrib_64bit viewport_array
    """,
    "GL_ARM_": "shader_framebuffer_fetch shader_framebuffer_fetch_depth_stencil",
    "GL_EXT_": """
        blend_func_extended clip_cull_distance conservative_depth control_flow_attributes
        debug_printf demote_to_helper_invocation device_group draw_buffers draw_instanced
        frag_depth gpu_shader4 multiview nonuniform_qualifier post_depth_coverage
        samplerless_texture_functions scalar_block_layout separate_shader_objects
        shader_framebuffer_fetch shader_framebuffer_fetch_non_coherent shader_group_vote
        shader_image_load_formatted shader_implicit_conversions shader_integer_mix
        shader_non_constant_global_initializers shader_samples_identical shader_texture_lod
        shadow_samplers terminate_invocation texture_array texture_query_lod texture_shadow_lod
    """,
    "GL_GOOGLE_": "cpp_style_line_directive include_directive",
    "GL_KHR_": "blend_equation_advanced shader_subgroup_basic",
    "GL_MESA_": "shader_integer_functions",
    "GL_NV_": "fragment_shader_interlock image_formats shader_noperspective_interpolation",
    "GL_OES_": """
        EGL_image_external EGL_image_external_essl3 sample_variables shader_image_atomic
        shader_multisample_interpolation standard_derivatives texture_3D
        texture_storage_multisample_2d_array viewport_array
    """,
    "GL_OVR_": "multiview multiview2",
}

# Of present-day Vulkan: ray tracing, mesh shading, and small features of a device.
_PIPELINES = {
    "GL_ARB_": "shader_ballot shader_clock sparse_texture2 sparse_texture_clamp",
    "GL_ARM_": "shader_core_builtins",
    "GL_EXT_": """
        control_flow_attributes2 fragment_invocation_density
        fragment_shader_barycentric fragment_shading_rate maximal_reconvergence mesh_shader
        nontemporal_keyword null_initializer opacity_micromap ray_cull_mask
        ray_flags_primitive_culling ray_query ray_tracing ray_tracing_position_fetch
        shader_invocation_reorder shader_quad_control shader_realtime_clock shared_memory_block
        subgroup_uniform_control_flow texture_offset_non_const
    """,
    "GL_KHR_": "compute_shader_derivatives",
    "GL_NV_": """
        cluster_acceleration_structure compute_shader_derivatives
        conservative_raster_underestimation displacement_micromap fragment_shader_barycentric
        linear_swept_spheres mesh_shader ray_tracing ray_tracing_motion_blur
        shader_invocation_reorder shader_sm_builtins shading_rate_image
    """,
}

_IMPLIES = {
    "GL_ARB_sparse_texture_clamp": ["GL_ARB_sparse_texture2"],
    "GL_NV_shader_subgroup_partitioned": ["GL_KHR_shader_subgroup_basic"],
    "GL_AMD_conservative_depth": ["GL_ARB_conservative_depth"],
    "GL_ANDROID_extension_pack_es31a": [
        "GL_KHR_blend_equation_advanced",
        *_named("GL_OES_", "sample_variables shader_image_atomic shader_multisample_interpolation"),
        "GL_OES_texture_storage_multisample_2d_array",
        *_named("GL_EXT_", "geometry_shader gpu_shader5 primitive_bounding_box shader_io_blocks"),
        *_named("GL_EXT_", "tessellation_shader texture_buffer texture_cube_map_array"),
    ],
    "GL_ANGLE_clip_cull_distance": ["GL_EXT_clip_cull_distance"],
    "GL_EXT_geometry_point_size": ["GL_EXT_geometry_shader"],
    "GL_EXT_geometry_shader": ["GL_EXT_shader_io_blocks"],
    "GL_EXT_tessellation_point_size": ["GL_EXT_tessellation_shader"],
    "GL_EXT_tessellation_shader": ["GL_EXT_shader_io_blocks"],
    "GL_GOOGLE_include_directive": ["GL_GOOGLE_cpp_style_line_directive"],
    "GL_EXT_buffer_reference2": ["GL_EXT_buffer_reference"],
    "GL_EXT_buffer_reference_uvec2": ["GL_EXT_buffer_reference"],
    "GL_NV_integer_cooperative_matrix": ["GL_NV_cooperative_matrix"],
    "GL_EXT_shader_atomic_float2": ["GL_EXT_shader_atomic_float"],
    EXPLICIT: [f"{EXPLICIT}_{part}" for part in PARTS],
    **{
        f"GL_EXT_shader_subgroup_extended_types_{part}": [f"{EXPLICIT}_{part}"]
        for part in ("int8", "int16", "int64", "float16")
    },
    "GL_OVR_multiview2": ["GL_OVR_multiview"],
    **{name: ["GL_KHR_shader_subgroup_basic"] for name in _SUBGROUPS},
}
for _name in _TWINS.split():
    _IMPLIES.setdefault(f"GL_EXT_{_name}", []).append(f"GL_OES_{_name}")
    _IMPLIES[f"GL_OES_{_name}"] = [f"GL_EXT_{_name}"]

_FOR_VULKAN = _FOR_TYPES + [name for item in _PIPELINES.items() for name in _named(*item)]
KNOWN: frozenset[str] = frozenset(_IMPLIES).union(
    _FOR_VULKAN, *[_named(*item) for item in _BY_VENDOR.items()]
)
# What `#extension all : warn` turns on in OpenGL. The others would take names and change overloads.
IN_ALL = frozenset(
    [name for name in KNOWN.difference(_FOR_VULKAN) if not name.startswith(EXPLICIT)]
)


def enabled_by(name: str) -> frozenset[str]:
    """The extension itself, and all that enabling it enables."""
    enabled = [name]
    for extension in enabled:
        enabled += [other for other in _IMPLIES.get(extension, ()) if other not in enabled]
    return frozenset(enabled)
