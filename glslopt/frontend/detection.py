"""Telling a shader's stage, and whether it is Vulkan GLSL, from its name or its text."""

from __future__ import annotations

import re
from pathlib import PurePath

from glslopt.frontend.tokens import Item, KeptToken, Token
from glslopt.language.stages import STAGES, Stage

STAGE_SUFFIXES: dict[str, str] = {stage: stage for stage in STAGES} | {
    **dict.fromkeys(("vs", "vsh", "vertex", "glslv"), "vert"),
    **dict.fromkeys(("fs", "fsh", "fragment", "glslf"), "frag"),
    **dict.fromkeys(("gs", "gsh", "geometry"), "geom"),
    **dict.fromkeys(("csh", "compute"), "comp"),
    "tcs": "tesc",
    "tes": "tese",
}
# The names in `#pragma shader_stage(...)`, as shaderc has them.
PRAGMA_NAMES = {stage: stage.long_name for stage in STAGES} | {
    Stage.TESS_CONTROL: "tesscontrol",
    Stage.TESS_EVALUATION: "tesseval",
    Stage.RAY_GENERATION: "raygen",
    Stage.INTERSECTION: "intersect",
    Stage.ANY_HIT: "anyhit",
    Stage.CLOSEST_HIT: "closest",
    Stage.MISS: "miss",
}
PRAGMA_STAGES = STAGE_SUFFIXES | {name: stage for stage, name in PRAGMA_NAMES.items()}
# The first stage with a match wins, so a sign may be one that earlier stages show too.
_SIGNS = {
    "task": r"EmitMeshTasksEXT|gl_TaskCountNV|taskNV out|out taskNV",
    "mesh": r"SetMeshOutputsEXT|gl_Mesh(Vertices|Primitives)\w+|[(,] max_primitives =",
    "rint": r"reportIntersection(EXT|NV)",
    "rahit": r"(ignoreIntersection|terminateRay)(EXT|NV)",
    "rcall": r"callableDataIn(EXT|NV)",
    "rchit": r"hitAttribute(EXT|NV)|gl_(Hit|InstanceCustom|Object|WorldToObject)\w+",
    "rmiss": r"rayPayloadIn(EXT|NV)|gl_WorldRay\w+",
    "rgen": r"gl_Launch(ID|Size)(EXT|NV)|(rayPayload|callableData)(EXT|NV)",
    "comp": r"local_size_[xyz](_id)? =|gl_(Global|Local)Invocation\w+|gl_(Num)?WorkGroup\w+",
    "geom": r"Emit(Stream)?Vertex|gl_PrimitiveIDIn|[(,] max_vertices =",
    "tesc": r"gl_out|[(,] vertices =|patch out",
    "tese": r"gl_TessCoord|patch in|[(,] (quads|isolines|\w+_spacing) [,)].{0,60} in ;",
    "frag": r"gl_Frag\w+|gl_FrontFacing|gl_PointCoord|gl_Sample\w+|discard|dFd[xy]\w*|fwidth \(",
    "vert": r"gl_Position|gl_PointSize|gl_Vertex\w*|gl_Instance\w+|attribute|gl_MultiTexCoord\d",
}
_AMBIGUOUS = ("rchit", "rmiss", "rgen")  # other ray stages may show their signs too
_VULKAN_SIGNS = (
    r"layout \( ([^()]* )?(set =|push_constant|constant_id =|input_attachment_index|\w+_size_._id)"
    r"|gl_VertexIndex|gl_InstanceIndex|uniform (\w+p )?(sampler|[iu]?texture[123C]\w+) \w+"
    r"|extension GL_(EXT|NV)_ray_(tracing|query)"
)


def stage_of_name(name: str) -> str | None:
    """From `a.frag`, `a.fsh`, `a.frag.glsl` and the like."""
    path = PurePath(name.lower())
    suffix = path.with_suffix("").suffix if path.suffix == ".glsl" else path.suffix
    return STAGE_SUFFIXES.get(suffix[1:])


def stage_of_text(tokens: list[Token], es: bool) -> tuple[str, bool]:
    """The stage, and whether that is only a guess because nothing in the text needs one."""
    text = " ".join([token.text for token in tokens if type(token) is not KeptToken])
    pragma = re.search(r"#pragma shader_stage\s*\(\s*(\w+)\s*\)", text)
    if pragma and pragma[1] in PRAGMA_STAGES:
        return PRAGMA_STAGES[pragma[1]], False
    for stage, signs in _SIGNS.items():
        if re.search(rf"(?<!\w)({signs})(?!\w)", text):
            if stage == "vert" and re.search(r"\bgl_in\b", text):  # which three stages have
                return "tese", True
            return stage, stage in _AMBIGUOUS
    # An ES fragment shader has to give its floats a precision.
    return "vert" if es and not re.search(r"\b(low|medium|high)p\b", text) else "frag", True


def looks_like_vulkan(items: list[Item]) -> bool:
    """Whether code outside open conditionals uses syntax that only Vulkan GLSL has."""
    text = " ".join(
        [item.text for item in items if isinstance(item, Token) and type(item) is not KeptToken]
    )
    return re.search(rf"(?<!\w)({_VULKAN_SIGNS})(?!\w)", text) is not None
