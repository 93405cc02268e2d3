"""Texture and image functions, derived from the properties of each sampler and image type."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.explicit import ORDERED, SCOPES, scope_parameters
from glslopt.language.builtins.families import Family, both
from glslopt.language.dialect import DERIVATIVES
from glslopt.language.keywords import IMAGES, MODERN, TYPE_WORDS
from glslopt.language.types import Opaque, builtin_type, numeric

_SHADER4 = "GL_EXT_gpu_shader4"
_SHADOW_LOD = "GL_EXT_texture_shadow_lod"
_EXTERNAL = "GL_OES_EGL_image_external_essl3 300es"
_SAMPLERLESS = "GL_EXT_samplerless_texture_functions"
_GATHER5 = "400 | GL_ARB_gpu_shader5"
_FREE_OFFSETS = f"{_GATHER5} | 320es | GL_EXT_gpu_shader5"
_SAMPLE_COUNTS = "450 | GL_ARB_shader_texture_image_samples"
# The specification drops `texture2D` and its kin from the core profile at 1.40; drivers at 4.20.
_OLD_DESKTOP = "110-410 !vulkan | compat"
_OLD_LOD = f"vert | 130 | GL_ARB_shader_texture_lod | {_SHADER4}"
_AXES = {"1D": 1, "Buffer": 1, "2D": 2, "2DRect": 2, "ExternalOES": 2, "3D": 3, "Cube": 3}

Rows = Iterator[Family]
_read = partial(Family, "", effects=Effect.READS_TEXELS, precision="first")
_query = partial(Family, "", effects=Effect.NONE, precision="highp")


@cache
def _handles(*families: str) -> list[Opaque]:
    types = [builtin_type(word) for word in TYPE_WORDS]
    return [type_ for type_ in types if isinstance(type_, Opaque) and type_.family in families]


def _vector(kind: str, size: int) -> str:
    return numeric(kind, size).name


def _texel(handle: Opaque) -> str:
    return _vector(handle.kind, 4)


def _axes(handle: Opaque) -> int:
    return _AXES[handle.dimension]


def _has_levels(handle: Opaque) -> bool:
    return not handle.multisample and handle.dimension not in ("2DRect", "Buffer")


def _is_filtered(sampler: Opaque) -> bool:
    return not sampler.multisample and sampler.dimension != "Buffer"


def _coordinates(sampler: Opaque, projective: bool) -> list[str]:
    size = _axes(sampler) + sampler.arrayed
    if projective:
        if sampler.arrayed or sampler.dimension == "Cube":
            return []
        return ["vec4"] if sampler.shadow or size == 3 else [_vector("float", size + 1), "vec4"]
    if sampler.shadow:
        # The depth to compare comes last, and never before the third component.
        return ["vec4, float" if size == 4 else _vector("float", max(size, 2) + 1)]
    return [_vector("float", size)]


def _lookups(sampler: Opaque, form: str, result: str, rule: str) -> Rows:
    """A filtered read. `form` is what the name says of it, such as `ProjLodOffset`."""
    cube, axes = sampler.dimension == "Cube", _axes(sampler)
    # Shadow lookups with three or more coordinates had no operand left for a level.
    crowded = sampler.shadow and axes + sampler.arrayed > 2
    rest = ""
    if "Lod" in form:
        if not _has_levels(sampler):
            return
        rest, rule = ", float", _SHADOW_LOD if crowded else rule
    elif "Grad" in form:
        if cube and sampler.arrayed and sampler.shadow:
            return
        rest = f", {_vector('float', axes)}" * 2
    has_level = bool(rest)
    effects = Effect.READS_TEXELS | (Effect.NONE if has_level else Effect.CONVERGENT)
    if "Offset" in form:
        if cube:
            return
        if crowded and not rest and rule == MODERN:
            rule = f"130 | {_SHADOW_LOD}"
        rest += f", const {_vector('int', axes)}"
    for coordinate in _coordinates(sampler, "Proj" in form):
        start = f"{result} ({sampler}, {coordinate}{rest}"
        yield _read(f"{start})", rule, effects=effects)
        if not has_level and _has_levels(sampler):
            biased = _SHADOW_LOD if crowded and sampler.arrayed else rule
            yield _read(f"{start}, float)", both(biased, DERIVATIVES), effects=effects)


def _texture(form: str) -> Rows:
    for sampler in filter(_is_filtered, _handles("sampler")):
        result = "float" if sampler.shadow else _texel(sampler)
        if sampler.dimension != "ExternalOES":
            yield from _lookups(sampler, form, result, MODERN)
        elif form in ("", "Proj"):
            yield from _lookups(sampler, form, result, _EXTERNAL)


def _old_texture(verb: str, target: str, form: str, vendor: str) -> Rows:
    """The functions with the sampler's type in their name, such as `shadow2DProjLod`."""
    shadow = verb == "shadow"
    for prefix in ("",) if shadow or vendor else ("", "i", "u"):
        sampler = builtin_type(f"{prefix}sampler{target}{'Shadow' * shadow}")
        assert isinstance(sampler, Opaque)
        rule = _old_rule(sampler, form, vendor)
        result = "float" if shadow and vendor == "EXT" else _texel(sampler)
        for family in _lookups(sampler, form, result, rule):
            is_biased = family.rule != rule
            if _SHADOW_LOD not in family.rule and not (is_biased and vendor):
                yield family
    if (verb, target, vendor) == ("texture", "2D", "") and form in ("", "Proj"):
        (external,) = [s for s in _handles("sampler") if s.dimension == "ExternalOES"]
        for family in _lookups(external, form, "vec4", "100-100es"):
            if "frag" not in family.rule:
                yield family


def _old_rule(sampler: Opaque, form: str, vendor: str) -> str:
    if vendor == "ARB":
        return "GL_ARB_shader_texture_lod"
    if vendor == "EXT":
        if sampler.shadow:
            return "GL_EXT_shadow_samplers 100-100es"
        return "GL_EXT_shader_texture_lod !300es"
    is_cube_shadow = sampler.dimension == "Cube" and sampler.shadow
    if sampler.kind != "float" or "Grad" in form or "Offset" in form or is_cube_shadow:
        return _SHADER4
    if sampler.dimension == "2DRect":
        return "110 !vulkan"
    rule = f"GL_EXT_texture_array | {_SHADER4}" if sampler.arrayed else _OLD_DESKTOP
    es = "100-100es"
    if "Lod" in form:
        rule, es = both(rule, _OLD_LOD), f"{es} vert"
    return rule if sampler.arrayed or sampler.shadow else f"{rule} | {es}"


def _unfiltered(rule: str, target: str | None) -> Iterator[tuple[Opaque, str]]:
    """The handles that fetches and queries take, each with its rule."""
    for handle in _handles("sampler", "texture"):
        if target is not None:
            if handle.name.lstrip("iu") == f"sampler{target}":
                yield handle, _SHADER4
        elif handle.family == "texture":
            yield handle, _SAMPLERLESS
        else:
            yield handle, _EXTERNAL if handle.dimension == "ExternalOES" else rule


def _fetch(offset: bool, target: str | None = None) -> Rows:
    for handle, rule in _unfiltered(MODERN, target):
        if handle.shadow or handle.dimension == "Cube":
            continue
        if offset and (not _is_filtered(handle) or handle.dimension == "ExternalOES"):
            continue
        if handle.family == "texture" and handle.dimension == "Buffer":
            rule = "vulkan"
        parameters = f"{handle}, {_vector('int', _axes(handle) + handle.arrayed)}"
        parameters += ", int" * (handle.multisample or _has_levels(handle))
        parameters += f", const {_vector('int', _axes(handle))}" * offset
        yield _read(f"{_texel(handle)} ({parameters})", rule)


def _size_of(handle: Opaque) -> str:
    return _vector("int", (2 if handle.dimension == "Cube" else _axes(handle)) + handle.arrayed)


def _texture_size(target: str | None = None) -> Rows:
    for handle, rule in _unfiltered(MODERN, target):
        yield _query(f"{_size_of(handle)} ({handle}{', int' * _has_levels(handle)})", rule)


def _query_levels() -> Rows:
    for handle, rule in _unfiltered("430 | GL_ARB_texture_query_levels", None):
        if _has_levels(handle) and handle.dimension != "ExternalOES":
            yield _query(f"int ({handle})", f"110 {rule}" if rule == _SAMPLERLESS else rule)


def _texture_samples() -> Rows:
    for handle, rule in _unfiltered(_SAMPLE_COUNTS, None):
        if handle.multisample:
            yield _query(f"int ({handle})", f"110 {rule}" if rule == _SAMPLERLESS else rule)


def _query_lod(rule: str) -> Rows:
    for sampler in _handles("sampler"):
        if _has_levels(sampler) and sampler.dimension != "ExternalOES":
            signature = f"vec2 ({sampler}, {_vector('float', _axes(sampler))})"
            yield _query(signature, both(rule, DERIVATIVES), effects=Effect.CONVERGENT)


def _samples_identical() -> Rows:
    for sampler in _handles("sampler"):
        if sampler.multisample:
            signature = f"bool ({sampler}, {_vector('int', 2 + sampler.arrayed)})"
            yield _read(signature, "GL_EXT_shader_samples_identical")


def _gather(form: str) -> Rows:
    # Where the offset may vary, that overload comes first and hides the constant one.
    offsets = {
        "": [("", "")],
        "Offset": [(", ivec2", _FREE_OFFSETS), (", const ivec2", "")],
        "Offsets": [(", const ivec2[4]", _FREE_OFFSETS)],
    }[form]
    for sampler in filter(_is_filtered, _handles("sampler")):
        if sampler.dimension not in ("2D", "2DRect", "" if form else "Cube"):
            continue
        full = f"{_GATHER5} | 310es"
        is_basic = not sampler.shadow and sampler.dimension != "2DRect"
        basic = f"{full} | GL_ARB_texture_gather" if is_basic else full
        coordinate = _vector("float", _axes(sampler) + sampler.arrayed) + ", float" * sampler.shadow
        for offset, rule in offsets:
            start = f"{_texel(sampler)} ({sampler}, {coordinate}{offset}"
            yield _read(f"{start})", rule or basic)
            if not sampler.shadow:
                yield _read(f"{start}, const int)", rule or full)


def _image_place(image: Opaque) -> str:
    # The faces of a cube array are numbered along with its layers.
    size = min(_axes(image) + image.arrayed, 3)
    return f"{image}, {_vector('int', size)}{', int' * image.multisample}"


def _image_load() -> Rows:
    for image in _handles("image"):
        yield _read(f"{_texel(image)} ({_image_place(image)})", IMAGES, effects=Effect.READS_MEMORY)


def _image_store() -> Rows:
    for image in _handles("image"):
        signature = f"void ({_image_place(image)}, {_texel(image)})"
        yield _read(signature, IMAGES, effects=Effect.WRITES_MEMORY)


def _image_atomic(operation: str) -> Rows:
    es = "320es | GL_OES_shader_image_atomic"
    for image in _handles("image"):
        rule: str | None = f"420 | GL_ARB_shader_image_load_store | {es}"
        if image.kind.is_floating:
            rule = {
                "Exchange": f"450 | GL_ARB_ES3_1_compatibility | {es}",
                **dict.fromkeys(("Add", "Load", "Store"), "GL_EXT_shader_atomic_float"),
                **dict.fromkeys(("Min", "Max"), "GL_EXT_shader_atomic_float2"),
            }.get(operation)
        if rule is None:
            continue
        data = f", {image.kind}" * {"CompSwap": 2, "Load": 0}.get(operation, 1)
        start = f"{'void' if operation == 'Store' else image.kind} ({_image_place(image)}{data}"
        if operation not in ("Load", "Store"):
            yield _query(f"{start})", rule, effects=Effect.READS_MEMORY | Effect.WRITES_MEMORY)
        yield _query(f"{start}{scope_parameters(operation)})", both(rule, SCOPES), effects=ORDERED)


def _image_size() -> Rows:
    for image in _handles("image"):
        yield _query(f"{_size_of(image)} ({image})", "430 | 310es | GL_ARB_shader_image_size")


def _image_samples() -> Rows:
    for image in _handles("image"):
        if image.multisample:
            yield _query(f"int ({image})", _SAMPLE_COUNTS)


def _subpass_load() -> Rows:
    for handle in _handles("subpass"):
        yield _read(f"{_texel(handle)} ({handle}{', int' * handle.multisample})", "vulkan frag")


def _makers() -> dict[str, Callable[[], Rows]]:
    makers: dict[str, Callable[[], Rows]] = {
        "texelFetch": partial(_fetch, False),
        "texelFetchOffset": partial(_fetch, True),
        "textureSize": _texture_size,
        "textureQueryLevels": _query_levels,
        "textureSamples": _texture_samples,
        "textureSamplesIdenticalEXT": _samples_identical,
        # The extension spells it with capitals; glslang takes either name for both.
        "textureQueryLod": partial(_query_lod, "400 | GL_ARB_texture_query_lod"),
        "textureQueryLOD": partial(
            _query_lod, "400 | GL_ARB_texture_query_lod | GL_EXT_texture_query_lod"
        ),
        "imageLoad": _image_load,
        "imageStore": _image_store,
        "imageSize": _image_size,
        "imageSamples": _image_samples,
        "subpassLoad": _subpass_load,
    }
    for form in ("", "Offset", "Offsets"):
        makers[f"textureGather{form}"] = partial(_gather, form)
    for operation in "Add Min Max And Or Xor Exchange CompSwap Load Store".split():
        makers[f"imageAtomic{operation}"] = partial(_image_atomic, operation)
    forms = [a + b + c for a in ("", "Proj") for b in ("", "Lod", "Grad") for c in ("", "Offset")]
    for form in forms:
        makers[f"texture{form}"] = partial(_texture, form)

    def add_old(verb: str, target: str, form: str, vendor: str = "") -> None:
        makers[verb + target + form + vendor] = partial(_old_texture, verb, target, form, vendor)

    for target in ("1D", "2D", "3D", "Cube", "2DRect", "1DArray", "2DArray", "Buffer"):
        makers[f"textureSize{target}"] = partial(_texture_size, target)
        makers[f"texelFetch{target}"] = partial(_fetch, False, target)
        makers[f"texelFetch{target}Offset"] = partial(_fetch, True, target)
        if target == "Buffer":
            continue
        for verb in ("texture",) if target == "3D" else ("texture", "shadow"):
            for form in forms:
                add_old(verb, target, form)
            if "Array" not in target and verb + target != "shadowCube":
                add_old(verb, target, "Grad", "ARB")
                add_old(verb, target, "ProjGrad", "ARB")
    for level in ("Lod", "Grad"):
        add_old("texture", "2D", level, "EXT")
        add_old("texture", "2D", f"Proj{level}", "EXT")
        add_old("texture", "Cube", level, "EXT")
    add_old("shadow", "2D", "", "EXT")
    add_old("shadow", "2D", "Proj", "EXT")
    return makers


# What lists the overloads of each name. Names such as `textureCubeProj` turn out to have none.
TEXTURE_FUNCTIONS = _makers()
