"""The storage qualifiers for what ray tracing stages, or a task and its meshes, hand each other."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

RAY_TRACING = "GL_EXT_ray_tracing | GL_NV_ray_tracing"
REORDERING = "GL_EXT_shader_invocation_reorder | GL_NV_shader_invocation_reorder"
MESH_SHADING = "GL_EXT_mesh_shader | GL_NV_mesh_shader"


class Payload(NamedTuple):
    kind: str  # as reflection names it
    stages: str  # that may declare one, as a term of an availability rule
    writers: str  # those of them that may write it, or empty for all
    # Which built-ins choose it by its location: ray, callable, hit object, or none.
    chosen_by: str = ""
    is_single: bool = False  # a stage has at most one


_TRACERS, _CALLERS = "rgen/rchit/rmiss", "rgen/rchit/rmiss/rcall"
_HANDLERS = "rahit/rchit/rmiss"
_BY_STEM = {
    "rayPayload": Payload("ray_payload", "rgen/rahit/rchit/rmiss", "", "ray"),
    "rayPayloadIn": Payload("ray_payload_in", _HANDLERS, "", "ray", is_single=True),
    "callableData": Payload("callable_data", _CALLERS, "", "callable"),
    "callableDataIn": Payload("callable_data_in", "rcall", "", "callable", is_single=True),
    "hitAttribute": Payload("hit_attribute", "rint/rahit/rchit", "rint", is_single=True),
    "hitObjectAttribute": Payload("hit_object_attribute", _TRACERS, "", "hit object"),
}
PAYLOADS = {stem + vendor: each for stem, each in _BY_STEM.items() for vendor in ("EXT", "NV")}
PAYLOADS["taskPayloadSharedEXT"] = Payload("task_payload", "task/mesh", "task", is_single=True)


def payload_of(qualifiers: Iterable[str]) -> Payload | None:
    return next(filter(None, map(PAYLOADS.get, qualifiers)), None)
