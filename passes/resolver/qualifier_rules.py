"""Which qualifiers go together, in which order, and on what."""

from __future__ import annotations

from glslopt.language.dialect import NEVER
from glslopt.language.keywords import SCOPED_MEMORY, WORK_GROUPS
from glslopt.language.payloads import PAYLOADS
from glslopt.language.precision import PRECISIONS
from glslopt.passes.resolver.context import Context
from glslopt.tree.nodes import Qualifier
from glslopt.tree.symbols import Storage

MEMORY = frozenset(
    {"coherent", "volatile", "restrict", "readonly", "writeonly", "nontemporal", *SCOPED_MEMORY}
)
_INTERPOLATION = ("flat", "smooth", "noperspective")
_AUXILIARY = ("centroid", "sample", "patch")
_STORAGE = ("in", "out", "inout", "attribute", "varying", "uniform", "buffer", "shared", *PAYLOADS)

# A declaration has at most one word from each group. Older versions want them in this order.
_GROUPS = (
    ("precise",),
    ("invariant",),
    _INTERPOLATION,
    _AUXILIARY,
    ("const",),
    _STORAGE,
    PRECISIONS,
)
_RANKS = {word: rank for rank, group in enumerate(_GROUPS) for word in group}
_ANY_ORDER = "420 | 310es | GL_ARB_shading_language_420pack | GL_EXT_gpu_shader4"
_GLOBAL_IN_OUT = (
    "130 | 300es | GL_EXT_gpu_shader4 | GL_ARB_explicit_attrib_location"
    " | GL_ARB_separate_shader_objects | GL_EXT_separate_shader_objects"
    " | GL_ARB_fragment_coord_conventions | GL_ARB_compute_shader"
)
_FETCH = "frag GL_EXT_shader_framebuffer_fetch | frag GL_EXT_shader_framebuffer_fetch_non_coherent"
# What each word needs at global scope, beyond being a keyword.
_AT_GLOBAL_SCOPE = {
    "attribute": "vert",
    "varying": "!comp",
    "in": _GLOBAL_IN_OUT,
    "out": _GLOBAL_IN_OUT,
    "inout": _FETCH,
    "shared": WORK_GROUPS,
    **{word: payload.stages for word, payload in PAYLOADS.items()},
}
# The only inputs and outputs that these words are for, as the rules for `in` and for `out`.
_ONLY_BETWEEN = {
    **dict.fromkeys(("perprimitiveEXT", "perprimitiveNV"), ("frag", "mesh")),
    **dict.fromkeys(("pervertexEXT", "pervertexNV"), ("frag", NEVER)),
    "perviewNV": (NEVER, "mesh"),
    "taskNV": ("mesh", "task"),
}

_ANYWHERE = frozenset({*PRECISIONS, "precise", "nonuniformEXT"})
LOCAL, PARAMETER = "a local variable", "a parameter"
RESULT, STRUCT_MEMBER = "a function's result", "a member of a struct"
_ALLOWED_ON = {
    LOCAL: _ANYWHERE | MEMORY | {"const"},
    PARAMETER: _ANYWHERE | MEMORY | {"const", "in", "out", "inout"},
    RESULT: _ANYWHERE | {"subroutine", "layout", "restrict"},
    STRUCT_MEMBER: _ANYWHERE,
}


def check_on(context: Context, written: tuple[Qualifier, ...], place: str) -> bool:
    """For everything but globals. `place` is one of this module's constants."""
    for qualifier in written:
        if qualifier.word not in _ALLOWED_ON[place]:
            context.doubt(qualifier, f"{place} cannot be '{qualifier.word}'")
            return False
    return _check_combination(context, written, place is PARAMETER)


def check_global(context: Context, written: tuple[Qualifier, ...], storage: Storage) -> bool:
    """For globals, blocks and their members."""
    if not _check_combination(context, written, False):
        return False
    for qualifier in written:
        word = qualifier.word
        if word in _AT_GLOBAL_SCOPE:
            if not context.require(qualifier, _AT_GLOBAL_SCOPE[word], f"a global '{word}'"):
                return False
        elif problem := _mismatch(context, word, storage):
            context.doubt(qualifier, f"'{word}' {problem}")
            return False
    return True


def check_defaults(context: Context, written: tuple[Qualifier, ...], storage: Storage) -> bool:
    """For a statement such as `layout(points) in;`."""
    for qualifier in written:
        if qualifier.word in _RANKS and qualifier.word not in _STORAGE:
            context.doubt(qualifier, f"'{qualifier.word}' needs a variable to apply to")
            return False
    return check_global(context, written, storage)


def _mismatch(context: Context, word: str, storage: Storage) -> str | None:
    stage = context.dialect.stage
    is_input, is_output = storage is Storage.IN, storage is Storage.OUT
    if word == "patch":
        fits = (stage == "tesc" and is_output) or (stage == "tese" and is_input)
        return None if fits else "is for tessellation control outputs and evaluation inputs"
    if word in _ONLY_BETWEEN:
        fits = (is_input or is_output) and context.dialect.allows(_ONLY_BETWEEN[word][is_output])
        place = f"'{storage.value}' in a {stage.long_name} shader"
        return None if fits else f"cannot go with {place}"
    if word in _INTERPOLATION or word in _AUXILIARY:
        fits = (is_input and stage != "vert") or (is_output and stage != "frag")
        return None if fits else "is only for what passes from one stage to the next"
    if word == "invariant":
        fits = is_output or (is_input and context.dialect.allows("!vert !frag | frag !300es"))
        return None if fits else "is only for outputs"
    if word == "subroutine" and storage is not Storage.UNIFORM:
        return "is only for uniforms and functions"
    return None


def _check_combination(context: Context, written: tuple[Qualifier, ...], parameter: bool) -> bool:
    for at, later in enumerate(written):
        for earlier in written[:at]:
            if problem := _clash(context, earlier.word, later.word, parameter):
                context.doubt(later, problem)
                return False
    return True


def _clash(context: Context, earlier: str, later: str, parameter: bool) -> str | None:
    if earlier == later:
        repeats = later == "layout" or later in MEMORY
        return None if repeats else f"'{later}' is given twice"
    if earlier not in _RANKS or later not in _RANKS:
        return None
    pair = {earlier, later}
    if parameter and pair == {"in", "out"}:
        return None
    if pair == {"varying", "out"} and context.dialect.allows("frag GL_EXT_gpu_shader4"):
        return None
    stored_constant = "const" in pair and not pair.isdisjoint(_STORAGE)
    if _RANKS[earlier] == _RANKS[later] or (stored_constant and not (parameter and "in" in pair)):
        return f"'{later}' cannot go with '{earlier}'"
    if earlier in PRECISIONS and not context.dialect.es:  # where glslang ignores them
        return None
    if _RANKS[earlier] > _RANKS[later] and not context.dialect.allows(_ANY_ORDER):
        return f"'{later}' must come before '{earlier}' in {context.dialect}"
    return None
