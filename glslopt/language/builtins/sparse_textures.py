"""Lookups that tell whether their texels are resident, or that clamp their level of detail.

Each is an ordinary lookup with one or two more parameters, so it is derived from that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from glslopt.language.builtins.entries import Effect
from glslopt.language.builtins.families import Family, both
from glslopt.language.builtins.textures import TEXTURE_FUNCTIONS

_SPARSE, _CLAMP = "GL_ARB_sparse_texture2", "GL_ARB_sparse_texture_clamp"
_CLAMPED = ("texture", "textureOffset", "textureGrad", "textureGradOffset")
_OTHERS = """
    textureLod textureLodOffset texelFetch texelFetchOffset imageLoad
    textureGather textureGatherOffset textureGatherOffsets
""".split()


def _derived(name: str, is_sparse: bool, is_clamped: bool) -> Iterator[Family]:
    required: dict[str, int] = {}  # by handle: a bias or a component may follow these parameters
    for family in TEXTURE_FUNCTIONS[name]():
        result, _, rest = family.signatures.removesuffix(")").partition(" (")
        parameters = rest.split(", ")
        handle = parameters[0]
        at = required.setdefault(handle, len(parameters))
        lacking = ["External", "Buffer", *["1D"] * is_sparse, *["Rect"] * is_clamped]
        if not any(word in handle for word in lacking):
            parameters[at:at] = ["float"] * is_clamped + [f"out {result}"] * is_sparse
            rule = "" if "texture" in handle else family.rule  # it needs no sampler
            yield family._replace(
                signatures=f"{'int' if is_sparse else result} ({', '.join(parameters)})",
                rule=both(rule, _CLAMP if is_clamped else _SPARSE),
                precision="highp" if is_sparse else family.precision,
            )


def _is_resident() -> Iterator[Family]:
    yield Family("", "bool (int)", _SPARSE, effects=Effect.NONE)


def _sparse(name: str) -> str:
    return f"sparse{name[0].upper()}{name[1:]}"


SPARSE_FUNCTIONS: dict[str, Callable[[], Iterator[Family]]] = {
    "sparseTexelsResidentARB": _is_resident,
    **{
        f"{_sparse(name)}ARB": partial(_derived, name, True, False)
        for name in (*_CLAMPED, *_OTHERS)
    },
    **{f"{_sparse(name)}ClampARB": partial(_derived, name, True, True) for name in _CLAMPED},
    **{f"{name}ClampARB": partial(_derived, name, False, True) for name in _CLAMPED},
}
