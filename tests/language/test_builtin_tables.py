"""The tables of keywords, extensions and built-ins, mostly checked against glslang."""

import subprocess
import sys

import pytest

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.functions import (
    builtin_functions,
    function_names,
    function_rules,
    is_builtin_function,
)
from glslopt.language.builtins.variables import (
    builtin_struct,
    builtin_variable,
    variable_names,
    variable_rules,
)
from glslopt.language.dialect import Dialect, parse_version
from glslopt.language.extensions import KNOWN, enabled_by
from glslopt.language.keywords import ALL_WORDS, TEMPLATES, needs, words
from glslopt.language.layout_qualifiers import FORMATS
from glslopt.language.types import UNKNOWN, Array, Opaque, Struct, builtin_type
from tests.tools import glslang_complaint


def dialect(text):
    """Read `VERSION STAGE`, then any of `compatibility`, `vulkan` and extensions."""
    version, stage, *rest = text.split()
    return Dialect(
        *parse_version(version),
        stage,
        "compatibility" if "compatibility" in rest else "",
        frozenset().union(*[enabled_by(name) for name in rest if name.startswith("GL_")]),
        vulkan="vulkan" in rest,
    )


def preamble(text):
    target = dialect(text)
    suffix = "es" if target.es and target.version > 100 else target.profile
    lines = [f"#version {target.version} {suffix}"]
    lines += [f"#extension {name} : enable" for name in text.split() if name.startswith("GL_")]
    if target.es:
        lines.append("precision highp float;")
    if target.stage == "comp":
        lines.append("layout(local_size_x = 1) in;")
    if target.stage == "geom":
        lines.append("layout(points) in; layout(points, max_vertices = 1) out;")
    if target.stage == "tesc":
        lines.append("layout(vertices = 1) out;")
    return lines


def handle(type_, target):
    """The declaration of a uniform of an opaque type."""
    layout, qualifier = [], "highp" if target.es else ""
    if type_.family == "image":
        layout.append(
            next(f for f in ("r32f", "r32i", "r32ui", "r64i", "r64ui") if FORMATS[f] == type_.kind)
        )
    if type_.family == "subpass":
        layout.append("input_attachment_index = 0")
    if target.vulkan or type_.family == "atomic":
        layout.append("binding = 0")
    prefix = f"layout({', '.join(layout)})" if layout else ""
    return f"{prefix} uniform {qualifier} {type_} u_{type_};"


def call(overload, target):
    """A statement that compiles only if the overload exists, and the globals that it needs."""
    declared, body, arguments = [], [], []
    for index, formal in enumerate(overload.formals):
        type_ = formal.type
        if isinstance(type_, Opaque):
            declared.append(handle(type_, target))
            arguments.append(f"u_{type_}")
        elif overload.name.startswith("interpolateAt") and index == 0:
            declared.append(f"in {type_} in_{type_};")
            declared[-1] = (
                f"layout(location = {type_.size + type_.kind.bits // 4}) " * target.vulkan
                + declared[-1]
            )
            arguments.append(f"in_{type_}")
        elif overload.by_reference and index == 0:
            declared.append(
                f"layout(std430, binding = 0) buffer B_{type_} {{ {type_} b_{type_}; }};"
            )
            arguments.append(f"b_{type_}")
        elif isinstance(type_, Array):
            arguments.append(f"{type_}({', '.join([f'{type_.element}(1)'] * type_.size)})")
        elif formal.constant:
            arguments.append(f"{type_}({int(type_.name != 'int')})")
        else:
            body.append(f"{type_} a{index};")
            arguments.append(f"a{index}")
    result = "" if overload.result.name == "void" else f"{overload.result} r = "
    return f"{{ {' '.join(body)} {result}{overload.name}({', '.join(arguments)}); }}", declared


def reads(name, type_):
    """Statements that read every part of a variable at its type."""
    if isinstance(type_, Array):
        last = type_.size - 1 if type_.size and not type_.is_open else 0
        return reads(f"{name}[{last}]", type_.element)
    if isinstance(type_, Struct):
        return [line for f in type_.fields for line in reads(f"{name}.{f.name}", f.type)]
    return [f"{{ {type_} r = {name}; }}"]


def use_of_everything(text, left_out):
    target = dialect(text)
    declared, body = {}, []
    for name in function_names():
        for overload in builtin_functions(name, target) if name not in left_out else ():
            statement, needed = call(overload, target)
            body.append(statement)
            declared.update(dict.fromkeys(needed))
    for name in variable_names():
        variable = builtin_variable(name, target)
        if variable and name not in left_out:
            body += reads(name, variable.type)
    return "\n".join([*preamble(text), *declared, "void main() {", *body, "}"])


def overloads(name, text):
    return [repr(overload) for overload in builtin_functions(name, dialect(text))]


def first(name, text="460 frag"):
    return builtin_functions(name, dialect(text))[0]


SUBGROUPS = " ".join(  # glslang 12 lacks the rotations
    sorted(n for n in KNOWN if n.startswith("GL_KHR_shader_subgroup") and "rotate" not in n)
)
DROPPED = "texture2DRect texture2DRectProj shadow2DRect shadow2DRectProj gl_MaxVaryingFloats"


# The second column is what the specification or Mesa has there, and glslang lacks.
@pytest.mark.outside
@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("110 vert GL_ARB_texture_rectangle GL_ARB_shader_texture_lod", ""),
        ("120 frag GL_ARB_texture_rectangle GL_ARB_shader_texture_lod", ""),
        ("330 frag", "textureOffset gl_MinProgramTexelOffset gl_MaxProgramTexelOffset"),
        ("450 geom compatibility", "gl_NumSamples"),
        ("460 frag", DROPPED),
        ("460 tesc", f"{DROPPED} gl_NumSamples"),
        ("100 vert", ""),
        ("100 frag GL_EXT_shader_texture_lod GL_EXT_shadow_samplers GL_OES_texture_3D", ""),
        ("300es frag GL_OES_EGL_image_external_essl3 GL_OVR_multiview2", ""),
        ("310es comp", ""),
        ("320es tese GL_EXT_tessellation_point_size", "gl_NumSamples"),
        ("450 frag vulkan GL_EXT_samplerless_texture_functions", DROPPED),
        (f"450 comp vulkan {SUBGROUPS} GL_EXT_nonuniform_qualifier", DROPPED),
        (
            "450 comp vulkan GL_EXT_shader_explicit_arithmetic_types GL_EXT_shader_image_int64"
            " GL_EXT_shader_atomic_float GL_EXT_shader_atomic_float2 GL_EXT_shader_atomic_int64",
            f"{DROPPED} bitfieldReverse halfBitsToInt16",
        ),
    ],
    ids=lambda text: text[:24],
)
def test_glslang_has_every_overload_and_variable(text, left_out):
    source, target = use_of_everything(text, left_out.split()), dialect(text)
    assert glslang_complaint(source, target.stage, vulkan=target.vulkan) is None


@pytest.mark.parametrize(
    ("word", "text", "role"),
    [
        ("attribute", "100 vert", "qualifiers"),
        ("attribute", "300es vert", "reserved"),
        ("sample", "330 frag", None),
        ("sample", "300es frag", "reserved"),
        ("sample", "330 frag GL_ARB_gpu_shader5", "qualifiers"),
        ("switch", "120 frag", "reserved"),
        ("switch", "130 frag", "others"),
        ("sampler2DRect", "110 frag", "types"),
        ("samplerBuffer", "310es frag GL_OES_texture_buffer", "types"),
        ("texture2D", "450 frag", None),
        ("texture2D", "450 frag vulkan", "types"),
    ],
)
def test_the_role_of_a_word(word, text, role):
    found = words(dialect(text))
    roles = [r for r in ("types", "qualifiers", "others", "reserved") if word in getattr(found, r)]
    assert roles == [role] * bool(role)


def test_a_file_with_no_version_has_the_keywords_and_names_of_both_languages():
    found = words(Dialect(maybe_es=True))
    assert "highp" in found.qualifiers and "sampler1D" in found.types
    assert "flat" not in found.reserved


def test_every_type_keyword_names_a_type():
    everything = Dialect(460, extensions=KNOWN, vulkan=True)
    assert UNKNOWN not in map(builtin_type, words(everything).types - TEMPLATES.keys())


def test_rules_name_only_known_extensions():
    rules = [needs(word) or "" for word in ALL_WORDS]
    rules += [rule for name in function_names() for rule in function_rules(name)]
    rules += [rule for name in variable_names() for rule in variable_rules(name)]
    named = {term for rule in rules for term in rule.split() if term.startswith("GL_")}
    assert named.union(*map(enabled_by, KNOWN)) == KNOWN


def test_an_extension_enables_what_its_twin_does():
    assert "GL_EXT_shader_io_blocks" in enabled_by("GL_OES_geometry_shader")
    assert enabled_by("GL_X_unheard_of") == {"GL_X_unheard_of"}


def test_overloads_depend_on_version_stage_and_extensions():
    assert overloads("texture2D", "100 vert") == ["vec4 texture2D(sampler2D, vec2)"]
    assert not overloads("texture2D", "300es frag")
    assert not overloads("texture2DLod", "120 frag")
    assert not overloads("dFdx", "100 frag")
    assert overloads("dFdx", "100 frag GL_OES_standard_derivatives")
    assert "double sqrt(double)" not in overloads("sqrt", "330 frag")
    assert is_builtin_function("shadow2DProj") and not is_builtin_function("textureCubeProj")


def test_an_overload_is_one_object_in_every_dialect():
    assert first("sin", "100 vert") is first("sin", "460 comp")


def test_a_gather_offset_must_be_constant_only_in_older_dialects():
    assert first("textureGatherOffset", "310es frag").formals[2].constant
    assert not first("textureGatherOffset", "320es frag").formals[2].constant


@pytest.mark.parametrize(
    ("name", "effects"),
    [
        ("texture", Effect.CONVERGENT | Effect.READS_TEXELS),
        ("textureLod", Effect.READS_TEXELS),
        ("textureGradOffset", Effect.READS_TEXELS),
        ("textureQueryLod", Effect.CONVERGENT),
        ("imageLoad", Effect.READS_MEMORY),
        ("imageAtomicAdd", Effect.READS_MEMORY | Effect.WRITES_MEMORY),
        ("atomicCounter", Effect.READS_MEMORY),
        ("memoryBarrier", Effect.BARRIER),
    ],
)
def test_effects(name, effects):
    assert {o.effects for o in builtin_functions(name, dialect("460 frag"))} == {effects}


def test_variables_depend_on_the_dialect():
    assert builtin_variable("gl_FragCoord", dialect("100 frag")).precision == "mediump"
    assert builtin_variable("gl_FragCoord", dialect("300es frag")).precision == "highp"
    assert builtin_variable("gl_MaxDrawBuffers", dialect("300es frag")).value == (4,)
    assert builtin_variable("gl_FragData", dialect("100 frag")).type.is_open
    assert builtin_variable("gl_FragColor", dialect("300es frag")) is None
    assert builtin_variable("gl_VertexID", dialect("450 vert vulkan")) is None


def test_a_struct_is_one_object_in_every_dialect():
    fog = builtin_variable("gl_Fog", dialect("110 vert")).type
    assert fog is builtin_struct("gl_FogParameters", dialect("450 frag compatibility"))
    assert builtin_struct("gl_FogParameters", dialect("450 frag")) is None


def test_the_tables_do_not_import_numpy():
    modules = "sys, glslopt.language.builtins.functions, glslopt.language.builtins.variables"
    subprocess.run(
        [sys.executable, "-c", f"import {modules}; assert 'numpy' not in sys.modules"], check=True
    )
